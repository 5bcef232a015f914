/* `tutti status`. A job is found by its segment, among the descriptors of the user's processes in /proc,
 * which the kernel shows to no other user. It is only read, so the job takes no part and may even be stopped.
 */
#include "info/status.h"

#include "base/alloc.h"
#include "common/process.h"
#include "common/text.h"
#include "diagnose/report.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEGMENT_LINK "/memfd:tutti (deleted)"

enum { MOST_RANKS = 1 << 24 };

static struct table seen; /* segments, by their file */
static int job_count;

static bool descends_from(pid_t process, pid_t ancestor) {
    while (process > 0 && process != ancestor) {
        const char *parent = strchr(process_facts(process), ' ');
        process = parent ? (pid_t)strtol(parent, NULL, 10) : 0;
    }
    return process == ancestor;
}

/* That of any rank that has started says how many there are. */
static bool find_record(int segment, struct wait_record *record) {
    for (off_t rank = 0; rank < JOB_MOST_RANKS; rank++) {
        if (pread(segment, record, sizeof *record, rank * (off_t)sizeof(struct job_wait_record)) !=
            sizeof *record)
            return false;
        if (record->magic == RECORD_MAGIC)
            return rank < record->host_size && record->host_size <= record->size &&
                   record->size <= MOST_RANKS;
    }
    return false;
}

static void print_heading(const struct wait_record *record) {
    char name[64];
    snprintf(name, sizeof name, "%.16s", process_file(record->process, "comm"));
    report_make_printable(name, sizeof name);
    printf("%s%s: %d rank%s", job_count++ ? "\n" : "", name, record->size, record->size > 1 ? "s" : "");
    if (record->host_size < record->size)
        printf(", %d on this host", record->host_size);
    printf("; rank %d is process %d", record->rank, record->process);
}

static void print_job(const struct job_wait_record *records, int host_size, int size) {
    struct sighting *sightings = must_calloc((size_t)host_size, sizeof *sightings);
    const struct sighting **by_rank = must_calloc((size_t)size, sizeof(void *));
    struct places places = {0};
    const struct wait_record *first_alive = NULL;
    for (int i = 0; i < host_size; i++) {
        sighting_take(&sightings[i], record_at(records, i), &places);
        int rank = host_size == size ? i : sightings[i].rank;
        if (rank >= 0 && rank < size)
            by_rank[rank] = &sightings[i];
        if (!first_alive && sightings[i].rank >= 0 && sightings[i].phase != PHASE_ENDED)
            first_alive = record_at(records, i);
    }
    if (first_alive) {
        char *text = report_text(by_rank, size, (struct report_style){"", .most_groups = INT_MAX});
        print_heading(first_alive);
        puts(text);
        free(text);
    }
    places_forget(&places);
    free((void *)by_rank);
    free(sightings);
}

static void look_at_segment(int segment) {
    struct stat file;
    struct wait_record record;
    if (fstat(segment, &file) != 0 || table_find(&seen, (struct table_key){file.st_dev, file.st_ino}))
        return;
    struct table_entry entry = {.key = {file.st_dev, file.st_ino}};
    table_insert(&seen, must_copy(&entry, sizeof entry));
    if (!find_record(segment, &record))
        return;
    off_t bytes = record.host_size * (off_t)sizeof(struct job_wait_record);
    void *records = bytes <= file.st_size ? mmap(NULL, bytes, PROT_READ, MAP_SHARED, segment, 0) : MAP_FAILED;
    if (records == MAP_FAILED)
        return;
    print_job(records, record.host_size, record.size);
    munmap(records, bytes);
}

static void look_at_process(pid_t process) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd", process);
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        char link[sizeof SEGMENT_LINK + 1] = "";
        if (readlinkat(dirfd(folder), entry->d_name, link, sizeof link - 1) < 0 ||
            strcmp(link, SEGMENT_LINK) != 0)
            continue;
        int segment = openat(dirfd(folder), entry->d_name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (segment >= 0) {
            look_at_segment(segment);
            close(segment);
        }
    }
    if (folder)
        closedir(folder);
}

int status_print(pid_t ancestor) {
    DIR *processes = opendir("/proc");
    if (!processes)
        refuse(EXIT_FAILURE, "cannot read /proc: %m");
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        struct stat folder;
        if (process > 0 && fstatat(dirfd(processes), entry->d_name, &folder, 0) == 0 &&
            folder.st_uid == geteuid() && (!ancestor || descends_from(process, ancestor)))
            look_at_process(process);
    }
    closedir(processes);
    if (!job_count && ancestor)
        refuse(EXIT_FAILURE, "process %d runs no MPI or OpenSHMEM job of yours on this host", ancestor);
    if (!job_count)
        puts("You have no MPI or OpenSHMEM job running on this host.");
    return EXIT_SUCCESS;
}
