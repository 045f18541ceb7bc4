/*
 * Early execution, a trick for the host's speed. It changes no result.
 *
 * Waves take turns every few instructions, and each turn would drag a wave's registers through the
 * host's caches. But most instructions touch nothing outside their wave, so it does not matter when
 * they are executed. When a wave issues one, all that follow are executed with it, up to the first
 * that could tell the difference: see cu/kernel/stretches.h. That is a run. The issue loop then
 * only times those instructions, and takes what it needs to know of them from the run's log.
 *
 * So a wave's registers can be ahead of its clock. Nothing is executed early on a CU where an
 * observer or a scheduler might look at them. The fastest loops also leave it to a run to count the
 * work of the ALUs, and early_uncount takes back what has not been issued.
 */
#pragma once

#include <stdint.h>

enum {
    EARLY_OUTCOMES = 32,
    EARLY_EXECS = 20,
};

/* How far the issue loop has come in a run. */
struct early_cursor {
    int16_t left; /* instructions, not counting s_waitcnt and s_nop */
    uint8_t outcome, exec;
};

/* A wave's latest. */
struct early_run {
    uint32_t start, end; /* in dwords of the program */
    uint16_t length;
    uint16_t number; /* it grows whenever the wave has executed something that it had not before */
};

struct early_log {
    /* Of each branch, whether it was taken, and of each LDS instruction, what conflicts cost. */
    uint8_t outcomes[EARLY_OUTCOMES];
    uint64_t execs[EARLY_EXECS]; /* at the start, and after each instruction that writes EXEC */
};
