/* One ring of src/transport/shm/ring.h, used for ever by packets of any lengths: marks, wrap and credit.
 *
 * The reader must take exactly the packets that were published, whole, and neither side may get stuck.
 * Positions count cells, and marks repeat after two laps, as the real ones do after 4 GiB. Of a cell only the
 * first word is here, and payload puts there the very mark that the cell is next expected to get. */

#define CELLS 4
#define LONGEST 3 /* a packet that starts near the end runs on past it, and the first cells are skipped */
#define PERIOD (2 * CELLS)

#define FIRST_WORD(position, cell) ((position) % CELLS + (cell))
#define LENGTH_WORD(position) (CELLS + LONGEST - 1 + (position) % CELLS)
#define CONSUMED (2 * CELLS + LONGEST - 1)
#define WORDS (CONSUMED + 1)
#define CPUS 1 /* the reader's only store may as well be late itself */
#define WRITER 0
#include "memory.pml"

#define mark(position) ((position) % PERIOD + 1)
#define payload(position, cell) mark(position + cell + CELLS)

/* Faults. */
bool stale_cell_kept, stale_for_half_a_lap, no_spare_cell, relaxed_mark, early_report, rare_report;

byte published[PERIOD]; /* the length of the packet at each position, until it is read */

#define credit (CELLS - (no_spare_cell -> 0 : 1) - (tail + PERIOD - memory[CONSUMED]) % PERIOD)

/* `room` is limit - tail, and `stale` is stale_until - tail. */
proctype writer() {
    byte tail, room, stale, cells, cell;
    do
    :: select(cells : 1 .. LONGEST);
       if /* ring_find_room */
       :: d_step { room < cells && credit >= cells; room = credit }
       :: room >= cells
       fi;
       for (cell : 1 .. cells - 1) {
           store(WRITER, FIRST_WORD(tail, cell), payload(tail, cell), false)
       }
       /* ring_publish */
       store(WRITER, LENGTH_WORD(tail), cells, false);
       if
       :: cells < stale && !stale_cell_kept -> store(WRITER, FIRST_WORD(tail + cells, 0), 0, false)
       :: else
       fi;
       atomic {
           store(WRITER, FIRST_WORD(tail, 0), mark(tail), !relaxed_mark);
           published[tail] = cells;
           tail = (tail + cells) % PERIOD;
           room = room - cells;
           stale = (cells > 1 -> (stale_for_half_a_lap -> CELLS / 2 : CELLS) : (stale > 0 -> stale - 1 : 0));
           cells = 0;
           cell = 0
       }
    od
}

proctype reader() {
    byte head, unreported, cells, cell;
    do
    :: d_step { /* ring_look */
           memory[FIRST_WORD(head, 0)] == mark(head);
           cells = memory[LENGTH_WORD(head)];
           assert(cells > 0 && cells == published[head]);
           for (cell : 1 .. cells - 1) {
               assert(memory[FIRST_WORD(head, cell)] == payload(head, cell))
           }
           memory[CONSUMED] = (early_report -> (head + cells) % PERIOD : memory[CONSUMED])
       }
       d_step { /* the packet has lasted until ring_consume */
           assert(memory[FIRST_WORD(head, 0)] == mark(head) && memory[LENGTH_WORD(head)] == cells);
           for (cell : 1 .. cells - 1) {
               assert(memory[FIRST_WORD(head, cell)] == payload(head, cell))
           }
           published[head] = 0;
           memory[LENGTH_WORD(head)] = 0; /* so that a length that is late shows */
           head = (head + cells) % PERIOD;
           unreported = unreported + cells;
           if
           :: unreported >= (rare_report -> CELLS - 1 : CELLS / 4) -> memory[CONSUMED] = head; unreported = 0
           :: else
           fi;
           cells = 0;
           cell = 0
       }
    od
}

init {
    atomic {
        READ_VARIANT(stale_cell_kept);
        READ_VARIANT(stale_for_half_a_lap);
        READ_VARIANT(no_spare_cell);
        READ_VARIANT(relaxed_mark);
        READ_VARIANT(early_report);
        READ_VARIANT(rare_report);
        run drain(WRITER);
        run writer();
        run reader()
    }
}
