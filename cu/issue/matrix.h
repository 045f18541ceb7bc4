/*
 * A SIMD's matrix unit. Part of loop.h.
 *
 * An instruction keeps the unit for all of its passes, and the vector ALU for one slot, in which it
 * reads its operands. Its wave goes on in the next slot: the compiler puts s_nop before whatever
 * needs the result. An instruction that `holds_valu` computes with the vector ALU's multipliers, so
 * it waits for that and keeps it throughout.
 */
#pragma once

#include "cu/issue/units.h"

static unsigned arbitrate(struct cu *cu, struct simd *simd, enum pipe pipe, uint32_t candidates,
                          uint64_t now);

/* Takes the vector ALU as soon as that is free, and returns when the passes start. */
static inline uint64_t take_valu_for_matrix(struct simd *simd, const struct inst *inst,
                                            uint64_t cycles, bool has_used_valu, uint64_t now)
{
    const struct pipe_block block =
        simd->blocked & pipe_field(PIPE_VALU)
            ? simd->blocks[PIPE_VALU]
            : (struct pipe_block){now + SLOT_CYCLES, now + has_used_valu * SLOT_CYCLES};

    if (block.until + cycles > now + SLOT_CYCLES) {
        block_pipe(simd, PIPE_VALU, block.stalls_from, block.until + cycles);
    }
    return inst->matrix.holds_valu ? block.until : now;
}

static inline void start_matrix(struct cu *cu, struct simd *simd, struct wave *wave,
                                bool has_used_valu, uint64_t now)
{
    const struct inst *inst = wave->inst;
    const uint64_t valu_cycles = inst->matrix.holds_valu ? cycles_of(inst) : SLOT_CYCLES;
    struct cu_counters *counters = counters_of(wave);

    simd->ready ^= ready_bit_for(inst, wave);
    if (!is_early(cu, wave) && execute(cu, wave, inst, now) == ISA_FAULT) {
        return;
    }
    SIMD_MATRIX_FREE(simd) =
        take_valu_for_matrix(simd, inst, valu_cycles, has_used_valu, now) + cycles_of(inst);

    counters->SQ_ACTIVE_INST_VALU += valu_cycles / SLOT_CYCLES;
    counters->SQ_THREAD_CYCLES_VALU += valu_cycles / SLOT_CYCLES * WAVE_LANES;
    counters->SQ_VALU_MFMA_BUSY_CYCLES += cycles_of(inst);
    counters->matrix_overlap_cycles += cycles_of(inst) - valu_cycles;
    counters->matrix_operations += inst->matrix.operations;
    if (inst->matrix.input != MATRIX_I8) {
        counters->matrix_flops += inst->matrix.operations;
        counters->flops += inst->matrix.operations;
    }
    charge_slot(cu, wave, ISSUED_MATRIX, now);
    step(cu, simd, turn_of(wave), now, SLOT_CYCLES, STALL_ALU_DEPENDENCY);
}

/* They are ready again when the unit is free. Until then the oldest counts as picked. */
static inline void wait_for_matrix_unit(struct cu *cu, struct simd *simd, uint32_t ranks,
                                        uint64_t now)
{
    enum slot_use reason = STALL_ARBITER_WIN_EX_STALL;

    for (; ranks; ranks &= ranks - 1) {
        struct wave *wave = simd->by_age[lowest_bit(ranks)];
        uint64_t ready = ready_bit_for(wave->inst, wave);

        simd->ready ^= ready;
        charge_wait(cu, wave, STALL_ARBITER_NOT_WIN, now + SLOT_CYCLES);
        charge_wait(cu, wave, reason, SIMD_MATRIX_FREE(simd));
        become_ready(simd, wave, ready, now);
        reason = STALL_ARBITER_NOT_WIN;
    }
}

static never_inline uint32_t issue_matrix(struct cu *cu, struct simd *simd, uint32_t ranks,
                                          bool has_used_valu, uint64_t now)
{
    uint32_t candidates = 0;

    for (uint32_t left = ranks; left; left &= left - 1) {
        candidates |= wants_matrix_unit(simd->by_age[lowest_bit(left)]) ? left & -left : 0;
    }
    ranks ^= candidates;

    if (SIMD_MATRIX_FREE(simd) <= now) {
        unsigned rank = arbitrate(cu, simd, PIPE_MATRIX, candidates, now);

        if (rank >= SIMD_MAX_WAVES) {
            return ranks;
        }
        candidates ^= 1U << rank;
        start_matrix(cu, simd, simd->by_age[rank], has_used_valu, now);
    }
    wait_for_matrix_unit(cu, simd, candidates, now);
    return ranks;
}
