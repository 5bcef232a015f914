/* Draws the traffic matrix within 80 columns, and with no escape sequences: in figures for a few ranks,
 * otherwise in shades, where a cell may stand for a run of ranks. */
#include "diagnose/profile/report.h"

#include "boot/boot.h"

enum {
    MOST_FIGURES = 8,
    SHADES = 4,
    SHADE_BITS = 2, /* each shade is for a quarter of the bytes of the next darker one */
    LABELLED_COLUMNS = 4,
};

struct matrix {
    int side, cell_ranks;
    int64_t cells[PROFILE_MOST_CELLS][PROFILE_MOST_CELLS], most;
};

static void draw_figures(FILE *out, const struct matrix *matrix) {
    fputs("\n ", out);
    for (int to = 0; to < matrix->side; to++)
        fprintf(out, " %8d", to);
    for (int from = 0; from < matrix->side; from++) {
        fprintf(out, "\n%d", from);
        for (int to = 0; to < matrix->side; to++) {
            int64_t bytes = matrix->cells[from][to];
            fprintf(out, " %8s", bytes ? figure_of_bytes(bytes).text : "-");
        }
    }
    fputc('\n', out);
}

/* Shade 0 is the darkest. The lightest takes whatever is more than nothing. */
static int64_t shade_limit(const struct matrix *matrix, int shade) {
    return shade < SHADES ? matrix->most >> shade * SHADE_BITS : 0;
}

static const char *shade_text(int shade, bool utf8) {
    static const char *const texts[2][SHADES + 1] = {{"##", "**", "++", "::", " ."},
                                                     {"██", "▓▓", "▒▒", "░░", " ·"}};
    return texts[utf8][shade];
}

static void draw_shades(FILE *out, const struct matrix *matrix, bool utf8) {
    if (matrix->cell_ranks > 1)
        fprintf(out, ", %d ranks to each", matrix->cell_ranks);
    fputs("\n", out);
    for (int to = 0; to < matrix->side; to += LABELLED_COLUMNS)
        fprintf(out, "%*d", to ? 2 * LABELLED_COLUMNS : 9, to * matrix->cell_ranks);
    for (int from = 0; from < matrix->side; from++) {
        fprintf(out, "\n%6d ", from * matrix->cell_ranks);
        for (int to = 0; to < matrix->side; to++) {
            int shade = 0;
            while (shade < SHADES && matrix->cells[from][to] <= shade_limit(matrix, shade + 1))
                shade++;
            fputs(shade_text(shade, utf8), out);
        }
    }
    fputs("\n Up to", out);
    for (int shade = SHADES - 1; shade >= 0; shade--)
        if (shade_limit(matrix, shade))
            fprintf(out, " %s %s%s", shade_text(shade, utf8),
                    figure_of_bytes(shade_limit(matrix, shade)).text, shade ? " " : "\n");
}

static void list_heaviest(FILE *out, const struct profile_pair *pairs) {
    for (int i = 0; i < PROFILE_HEAVIEST && pairs[i].bytes; i++)
        fprintf(out, "%-9s %9s from rank %d to %d\n",
                i ? "" : "Heaviest:", figure_of_bytes(pairs[i].bytes).text, pairs[i].from, pairs[i].to);
}

void profile_draw_matrix(FILE *out, const struct profile_job *job, bool utf8) {
    struct matrix matrix = {.cell_ranks = profile_cell_ranks(boot.size)};
    matrix.side = (int)divide_up(boot.size, matrix.cell_ranks);
    for (const struct profile_rank *rank = job->ranks; rank < job->ranks + boot.size; rank++) {
        int64_t *row = matrix.cells[rank->rank / matrix.cell_ranks];
        for (int to = 0; to < matrix.side; to++) {
            row[to] += rank->cells[to];
            matrix.most = max64(matrix.most, row[to]);
        }
    }
    fputs(matrix.most ? "\nTraffic from row to column" : "\nNo rank addressed data to one rank of the job.\n",
          out);
    if (matrix.most && boot.size <= MOST_FIGURES) {
        draw_figures(out, &matrix);
    } else if (matrix.most) {
        draw_shades(out, &matrix, utf8);
        list_heaviest(out, job->heaviest);
    }
    if (job->with_other_jobs)
        fprintf(out, "With other jobs: %s\n", figure_of_bytes(job->with_other_jobs).text);
}
