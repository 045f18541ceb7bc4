/*
 * What cu/issue/early.h needs to know of a program, for each place where a wave can be.
 *
 * A stretch is a row of ALU instructions that all see one EXEC, or else any one instruction.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "cu/kernel/upcoming.h"

/* What a stretch needs that something other than its wave's own instructions could change. */
#define NEEDS_ITS_CYCLE (UINT64_C(1) << 63) /* it is never executed early */
#define NEEDS_LDS (UINT64_C(1) << 62)

/* The other bits stand for vector registers, given a mask of their numbers modulo 64. */
static inline uint64_t needs_registers(uint64_t numbers)
{
    return (numbers | numbers >> 62) & ~(NEEDS_ITS_CYCLE | NEEDS_LDS);
}

enum {
    MOST_TWIN_DISTANCE = 7
};

/* What instructions add to the counters. `flops` are for each lane. */
struct alu_work {
    uint16_t vector_slots, scalar_slots, flops;
};

/* From an instruction to the end of its stretch. */
struct stretch {
    uint64_t needs;
    int16_t vgpr_end, agpr_end;
    struct alu_work work;
    uint8_t alu_length; /* in instructions; 0 for one of another kind */
    bool writes_exec;   /* in its last instruction */
    bool may_write_lds; /* a wave that is here may do so before its next barrier */

    /* Of an LDS read: how many LDS instructions later one has the same conflicts. 0 if none. */
    uint8_t twin_distance;
    struct upcoming upcoming;
};

/* After the instructions have their timing, in which it sets `writes_exec`. */
void find_stretches(struct program *program);
