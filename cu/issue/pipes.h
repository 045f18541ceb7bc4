/* What struct inst_timing holds. */
#pragma once

#include <stdint.h>

/* In each of its slots, a SIMD issues at most one instruction to each of the units. */
enum pipe {
    PIPE_VALU,
    PIPE_SCALAR,
    PIPE_VMEM,
    PIPE_LDS,
    PIPE_BRANCH,
    PIPE_INTERNAL, /* needs no unit, so every wave that is ready for one issues it */
    PIPE_MATRIX,
    PIPE_COUNT,
};

/*
 * A mask of waves is one host word, which has room for six fields. The matrix unit shares the last,
 * whose waves are looked at one by one anyway, and so costs nothing on a target without one.
 */
enum {
    PIPE_FIELDS = PIPE_INTERNAL + 1
};

static inline unsigned field_of_pipe(enum pipe pipe)
{
    return pipe == PIPE_MATRIX ? PIPE_INTERNAL : pipe;
}

/* What may hold a wave up on its way to an instruction. */
enum inst_check {
    CHECK_FETCH = 1, /* it is the first to reach into a line of code */
    CHECK_VMCNT = 2, /* it waits for the count that it names; s_endpgm for 0, and for prefetches */
    CHECK_LGKMCNT = 4,
    CHECK_IN_ORDER = 8, /* its pipe is the SIMD's own, but it reads what all SIMDs share */
    CHECK_VM_ROOM = 16, /* it must not overflow vmcnt */
    CHECK_LGKM_ROOM = 32,
    CHECK_AHEAD = 64,  /* it is issued without being picked */
    CHECK_DELAY = 128, /* what runs into it is late: see cu/kernel/delays.h */
    CHECK_COUNTS = CHECK_VMCNT | CHECK_LGKMCNT,
    CHECK_ROOM = CHECK_VM_ROOM | CHECK_LGKM_ROOM,
};

enum {
    VMCNT_LIMIT = 63,
    LGKMCNT_LIMIT = 15,
};

/* The counts in the field of an s_waitcnt. A counter never exceeds its limit, so that is no wait.
 */
static inline unsigned vmcnt_in(uint16_t field)
{
    return (field & 15U) | (unsigned)(field >> 14) << 4;
}

static inline unsigned lgkmcnt_in(uint16_t field)
{
    return field >> 8 & 15U;
}
