/* Memory with store buffers, for a model that defines WORDS and CPUS.
 *
 * A store waits in its CPU's buffer, where only that CPU sees it. It may be overtaken by a later load, as on
 * x86, and by a later store to another word unless that one is a release, as on Arm. Loads stay in order, as if
 * each were an acquire. */

#define DEPTH 3

/* A variant of the model is chosen when the verifier runs, by a variable of that name in its environment. */
#define READ_VARIANT(name) c_code { now.name = getenv(#name) != NULL; }

typedef store_buffer {
    byte count;
    byte word[DEPTH], value[DEPTH];
    bool is_release[DEPTH]
}

byte memory[WORDS];
store_buffer buffers[CPUS];
hidden byte i_;

#define waits(cpu, i, at) (i < buffers[cpu].count && buffers[cpu].word[i] == (at))

#define load(cpu, at)                                \
    (waits(cpu, 2, at) -> buffers[cpu].value[2] :    \
     (waits(cpu, 1, at) -> buffers[cpu].value[1] :   \
      (waits(cpu, 0, at) -> buffers[cpu].value[0] : memory[at])))

/* As a statement, it waits until the CPU's stores have arrived. */
#define fence(cpu) (buffers[cpu].count == 0)

inline store(cpu, at, new, release) {
    d_step {
        buffers[cpu].count < DEPTH;
        i_ = buffers[cpu].count;
        buffers[cpu].word[i_] = at;
        buffers[cpu].value[i_] = new;
        buffers[cpu].is_release[i_] = release;
        buffers[cpu].count++
    }
}

#define may_overtake(cpu, i)                                                          \
    (i < buffers[cpu].count && !buffers[cpu].is_release[i] &&                         \
     !waits(cpu, 0, buffers[cpu].word[i]) && (i < 2 || !waits(cpu, 1, buffers[cpu].word[i])))

inline arrive(cpu, which) {
    memory[buffers[cpu].word[which]] = buffers[cpu].value[which];
    buffers[cpu].count--;
    for (i_ : which .. DEPTH - 1) {
        buffers[cpu].word[i_] = (i_ < buffers[cpu].count -> buffers[cpu].word[i_ + 1] : 0);
        buffers[cpu].value[i_] = (i_ < buffers[cpu].count -> buffers[cpu].value[i_ + 1] : 0);
        buffers[cpu].is_release[i_] = (i_ < buffers[cpu].count -> buffers[cpu].is_release[i_ + 1] : 0)
    }
    skip
}

proctype drain(byte cpu) {
end:
    do
    :: d_step { buffers[cpu].count > 0; arrive(cpu, 0) }
    :: d_step { may_overtake(cpu, 1); arrive(cpu, 1) }
    :: d_step { may_overtake(cpu, 2); arrive(cpu, 2) }
    od
}
