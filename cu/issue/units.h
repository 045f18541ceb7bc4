/* What happens when a wave has been picked, and is no longer ready, for each unit. Part of loop.h.
 */
#pragma once

#include "cu/issue/wakeup.h"

/* Each build of the loop says what the host does there. It has no effect on the model. */
static force_inline void between_instructions(struct cu *cu);

/* Returns ISA_FAULT if the wave has faulted. */
static force_inline uint32_t execute(struct cu *cu, struct wave *wave, const struct inst *inst,
                                     uint64_t now)
{
    uint32_t result = isa_execute(&wave->state, inst, &cu->scratch->isa);

    if (!is_unhooked(cu) && unlikely(cu->model->params->keeps_ieee_floats)) {
        host_float_use(&cu->scratch->isa.host_float, HOST_FLOAT_IEEE);
    }
    if (unlikely(result == ISA_FAULT)) {
        cu_fault(cu, wave, fault_described(cu->scratch->isa.fault), now);
    } else if (!is_unhooked(cu) && wave->is_observed) {
        cu_announce_executed(cu, wave, now);
    }
    return result;
}

/* As the wave issues: whether its instruction has been executed early, or now is. */
static force_inline bool is_early(const struct cu *cu, struct wave *wave)
{
    return is_unhooked(cu) &&
           (likely(--wave->early.left >= 0) || VERSIONED(early_start_run)(cu, wave));
}

static force_inline uint32_t take_early_outcome(struct wave *wave)
{
    return wave->early_log.outcomes[wave->early.outcome++];
}

/* Executes and counts an ALU instruction, in the wave's slot `now`. False if the wave faulted. */
static force_inline bool run_alu(struct cu *cu, struct wave *wave, const struct inst *inst,
                                 enum pipe pipe, uint64_t now)
{
    if (unlikely(!is_early(cu, wave))) {
        const uint64_t exec = wave_exec(&wave->state);

        cu->simds[wave->simd].in_order &= ~ready_bit_for(inst, wave);
        if (execute(cu, wave, inst, now) == ISA_FAULT) {
            return false;
        }
        count_alu_work(counters_of(wave), alu_work_on(pipe, inst), exec);
    } else if (!COUNTS_EARLY) {
        count_alu_work(counters_of(wave), alu_work_on(pipe, inst),
                       wave->early_log.execs[wave->early.exec]);
        wave->early.exec += inst->timing.writes_exec;
    }
    charge_slot(cu, wave, pipe == PIPE_VALU ? ISSUED_VALU : ISSUED_SCALAR, now);
    between_instructions(cu);
    return true;
}

static force_inline void issue_alu(struct cu *cu, struct simd *simd, struct turn turn,
                                   enum pipe pipe, uint64_t now)
{
    struct wave *wave = turn.wave;
    const struct inst *inst = turn.inst;
    const uint64_t until = now + cycles_of(inst);

    if (!run_alu(cu, wave, inst, pipe, now)) {
        return;
    }
    if (likely(!inst->timing.extra_slots)) {
        go_on(cu, simd, turn, now + SLOT_CYCLES, now);
        return;
    }
    if (pipe == PIPE_VALU) {
        block_pipe(simd, PIPE_VALU, now + SLOT_CYCLES, until);
    }
    wave->inst = inst + inst->dwords;
    wave->last_use = STALL_ALU_DEPENDENCY;
    charge(cu, wave, STALL_ALU_DEPENDENCY, until);
    go_on(cu, simd, turn, until, now);
}

static force_inline void issue_scalar(struct cu *cu, struct simd *simd, struct turn turn,
                                      uint64_t now)
{
    struct wave *wave = turn.wave;
    if (turn.inst->kind != INST_SMEM) {
        issue_alu(cu, simd, turn, PIPE_SCALAR, now);
        return;
    }

    simd->in_order &= ~ready_bit(PIPE_SCALAR, (unsigned)turn.rank);
    if (VERSIONED(memory_start_scalar)(cu, wave, now)) {
        counters_of(wave)->SQ_INSTS_SMEM++;
        charge_slot(cu, wave, ISSUED_SCALAR, now);
        step(cu, simd, turn, now, cycles_of(turn.inst), STALL_ALU_DEPENDENCY);
    }
}

/*
 * The wave was picked `now` for a unit that all SIMDs share, and that takes it at `accepted`. It
 * keeps its place in the meantime, so SIMDs take turns.
 */
static force_inline void charge_shared_issue(struct cu *cu, struct simd *simd, struct wave *wave,
                                             enum pipe pipe, enum slot_use type, uint64_t now,
                                             uint64_t accepted)
{
    uint64_t slot = now;

    if (accepted > now) {
        slot = slot_from(wave->simd, accepted);
        charge(cu, wave, STALL_ARBITER_NOT_WIN, now);
        wave->last_use = STALL_ARBITER_WIN_EX_STALL;
        charge(cu, wave, STALL_ARBITER_WIN_EX_STALL, slot);
        block_pipe(simd, pipe, NEVER, slot + SLOT_CYCLES);
    }
    charge_slot(cu, wave, type, slot);
}

static force_inline void issue_vector_memory(struct cu *cu, struct simd *simd, struct turn turn,
                                             uint64_t now)
{
    struct wave *wave = turn.wave;
    uint64_t accepted = VERSIONED(memory_start_vector)(cu, wave, now);
    enum slot_use type = wave->inst->kind == INST_FLAT ? ISSUED_FLAT : ISSUED_TEX;

    if (accepted != NEVER) {
        charge_shared_issue(cu, simd, wave, PIPE_VMEM, type, now, accepted);
        step(cu, simd, turn, now, SLOT_CYCLES, STALL_ALU_DEPENDENCY);
    }
}

static force_inline void issue_lds(struct cu *cu, struct simd *simd, struct turn turn, uint64_t now)
{
    struct wave *wave = turn.wave;
    const struct lds_params *lds = &cu->model->params->lds;
    const struct inst *inst = turn.inst;
    uint32_t lost_cycles, cycles;
    uint64_t start;

    if (is_early(cu, wave)) {
        lost_cycles = take_early_outcome(wave);
    } else {
        lost_cycles =
            inst->vgpr_end <= wave->state.vgpr_count ? lds_conflict_cycles(cu, wave, inst) : 0;
        if (execute(cu, wave, inst, now) == ISA_FAULT) {
            return;
        }
    }

    between_instructions(cu);
    start = max64(now, cu->lds_free);
    cycles = lds->pipe_cycles[inst->rate] + lost_cycles;
    cu->lds_free = start + cycles;
    counters_of(wave)->SQ_LDS_BANK_CONFLICT += lost_cycles;
    counters_of(wave)->lds_busy_cycles += cycles;
    lgkmcnt_land(wave, start + cycles + lds->latency_cycles, now);

    charge_shared_issue(cu, simd, wave, PIPE_LDS, ISSUED_LDS, now,
                        start - min64(start, lds->queue_cycles));
    step(cu, simd, turn, now, cycles_of(inst), STALL_ALU_DEPENDENCY);
}

/* Where a taken branch or a jump goes. NULL if that makes the wave fault. */
static force_inline const struct inst *find_target(struct cu *cu, struct wave *wave,
                                                   const struct inst *inst, uint64_t now)
{
    if (likely(inst->kind == INST_BRANCH &&
               branch_target_dword(inst) < wave->dispatch->code_dwords)) {
        return inst + inst->dwords + inst->immediate;
    }

    const struct program *program = run_of(wave)->launch->program;
    uint64_t pc = inst->kind == INST_JUMP ? cu->scratch->isa.jump_target
                                          : program_branch_target(program, inst);
    const struct inst *target = program_inst_at(program, pc);

    if (!target) {
        cu_fault(cu, wave, fault_of_jump(pc), now);
    }
    return target;
}

static force_inline void issue_branch(struct cu *cu, struct simd *simd, struct turn turn,
                                      uint64_t now)
{
    struct wave *wave = turn.wave;
    const struct inst *inst = turn.inst, *target;
    uint32_t taken = is_early(cu, wave) ? take_early_outcome(wave) : execute(cu, wave, inst, now);
    bool is_jump = inst->kind == INST_JUMP;

    if (!taken && !is_jump) {
        charge_slot(cu, wave, ISSUED_BRANCH_NOT_TAKEN, now);
        step(cu, simd, turn, now, SLOT_CYCLES, STALL_ALU_DEPENDENCY);
        return;
    }
    if (taken == ISA_FAULT || !(target = find_target(cu, wave, inst, now))) {
        return;
    }

    charge_slot(cu, wave, is_jump ? ISSUED_JUMP : ISSUED_BRANCH_TAKEN, now);
    wave->inst = target;
    charge_wait(cu, wave, STALL_NO_INSTRUCTION_AVAILABLE, now + cu->branch_taken_cycles);

    unsigned checks = (target->timing.checks & ~(unsigned)CHECK_DELAY) | CHECK_FETCH;

    if (checks == CHECK_FETCH && has_code(cu, wave, sector_to_fetch(wave, target))) {
        become_ready(simd, wave, ready_bit_for(target, wave), now);
    } else {
        approach(cu, simd, wave, checks, now);
    }
}

/* In matrix.h. Returns the ranks that are not for the matrix unit. */
static uint32_t issue_matrix(struct cu *cu, struct simd *simd, uint32_t ranks, bool has_used_valu,
                             uint64_t now);

/* Youngest first, since a wave that ends changes the ranks of those younger than itself. */
static force_inline void issue_last_field(struct cu *cu, struct simd *simd, uint64_t eligible,
                                          uint64_t now)
{
    for (uint32_t ranks = ranks_in(eligible, PIPE_INTERNAL); ranks;) {
        unsigned rank = highest_bit(ranks);
        struct wave *wave = simd->by_age[rank];

        if (unlikely(wants_matrix_unit(wave))) {
            ranks = issue_matrix(cu, simd, ranks, eligible & pipe_field(PIPE_VALU), now);
            continue;
        }
        ranks ^= 1U << rank;
        if (wave->waiting_for == WAIT_FETCH) {
            fetch_miss(cu, wave, now);
            continue;
        }
        if (!is_unhooked(cu)) {
            cu_announce_issue(cu, wave, now);
        }
        control_issue(cu, wave, now);
    }
}
