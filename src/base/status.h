/* How an engine operation ended. Each face turns these into its own standard's errors. */
#pragma once

enum status {
    STATUS_OK,
    STATUS_PENDING,    /* not finished: step it again */
    STATUS_CANCELLED,  /* withdrawn before it was matched */
    STATUS_TRUNCATED,  /* more data came than the buffer holds; the rest was dropped */
    STATUS_MISMATCHED, /* the ranks of a collective disagree about it in some other way */
    STATUS_DECLINED,   /* no enabled provider serves this call */
    STATUS_OVERFLOW,   /* a size or a value does not fit its type */
};
