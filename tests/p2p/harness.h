/* Test cases that register themselves, and what they share. */
#pragma once

#include "answers.h"

#include <stdbool.h>

/* MPI_COMM_WORLD, or with --duplicate a duplicate, which in a job with threads is in a side lane. */
extern MPI_Comm test_world;
#define WORLD test_world

/* Sizes that take each protocol: one cell, several cells, pooled pieces, rendezvous. */
enum { TINY = 8, SMALL = 700, MEDIUM = 20000, LONG = 300000 };
extern const int protocol_sizes[4];

/* `sender` is the first rank and `receiver` the last, so on one rank a case tests sends to self. */
extern int rank, ranks, left, right, sender, receiver;

void test_register(const char *file, const char *name, int fewest_ranks, void (*run)(void));

#define TEST_ON(fewest_ranks, name)                                                                          \
    static void name(void);                                                                                  \
    static __attribute__((constructor)) void register_##name(void) {                                         \
        test_register(__FILE__, #name, fewest_ranks, name);                                                  \
    }                                                                                                        \
    static void name(void)

#define TEST(name) TEST_ON(1, name)

/* Makes errors on the predefined communicators return, until the end of the case. */
void return_errors(void);

int bytes_in(const MPI_Status *status);
bool was_cancelled(const MPI_Status *status);

/* A status that no call has filled. */
MPI_Status stale_status(void);

#define CHECK_STATUS(status, source, tag, bytes)                                                             \
    do {                                                                                                     \
        CHECK_EQUAL((status).MPI_SOURCE, source);                                                            \
        CHECK_EQUAL((status).MPI_TAG, tag);                                                                  \
        CHECK_EQUAL(bytes_in(&(status)), bytes);                                                             \
        CHECK(!was_cancelled(&(status)));                                                                    \
    } while (0)

#define CHECK_EMPTY_STATUS(status) CHECK_STATUS(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0)
#define CHECK_NULL_PEER_STATUS(status) CHECK_STATUS(status, MPI_PROC_NULL, MPI_ANY_TAG, 0)

/* Whether a request is still incomplete, or a message still absent, after some polling. */
bool stays_pending(MPI_Request request);
bool stays_absent(int source, int tag, MPI_Comm comm);

/* Stays outside MPI, as a rank that computes does, until another rank calls this one back. */
void stay_away(void);
void call_back(int absent_rank);

/* Stays outside MPI for long enough that a waiting peer falls asleep. */
void outlast_spinning(void);

/* Whether a peer can read this process's memory with process_vm_readv. Collective. */
bool cross_memory_is_allowed(void);
