/*
 * How a wave waits and wakes.
 *
 * A resident wave is in one of three states. It is ready, with a bit in its SIMD's mask for the
 * pipe that it needs. Or that bit lies in the SIMD's wheel, at the slot in which it will be ready,
 * or among the distant ones if the wheel does not reach so far. Or it is waiting for a reply or for
 * other waves, and is not looked at until they come.
 *
 * Its slots are charged in runs, when its state changes: a wait as soon as its end is known, and
 * the time that it spent ready when it issues. The fast loop leaves the latter to
 * cu_settle_counters, as all that remains of the waves' lives. SIMD n has its slots in the cycles
 * that are n modulo 4.
 */
#pragma once

#include "cu/internal.h"
#include "cu/observe/profile_charge.h"

/* True in the build of the issue loop that no policy, observer or profile listens to. */
#ifndef IS_FAST
#define IS_FAST false
#endif

/* True in the fast build that asks a policy for its choices. */
#ifndef HAS_POLICY
#define HAS_POLICY false
#endif

/* True in the fast build for SIMDs that issue two vector instructions together. */
#ifndef MAY_PAIR
#define MAY_PAIR false
#endif

/* True in the builds for a CU of which cu_counts_early holds. */
#define COUNTS_EARLY (IS_FAST && !MAY_PAIR)

enum {
    SLOT_CYCLES = CU_SIMDS,
    WHEEL_REACH_CYCLES = (WHEEL_SLOTS - 2) * SLOT_CYCLES,
};

#define RANK_MASK ((UINT64_C(1) << SIMD_MAX_WAVES) - 1)

static inline uint64_t pipe_field(unsigned pipe)
{
    return RANK_MASK << pipe * SIMD_MAX_WAVES;
}

static inline uint32_t ranks_in(uint64_t mask, unsigned pipe)
{
    return (uint32_t)(mask >> pipe * SIMD_MAX_WAVES & RANK_MASK);
}

static inline uint64_t ready_bit(unsigned pipe, unsigned rank)
{
    return bit(pipe * SIMD_MAX_WAVES + rank);
}

static inline uint64_t ready_bit_for(const struct inst *inst, const struct wave *wave)
{
    return bit((unsigned)inst->timing.pipe_shift + wave->rank);
}

/* A vector instruction of one slot, with nothing to check before it. */
static inline bool is_plain(const struct inst *inst)
{
    return memcmp(&inst->timing, &(struct inst_timing){.pipe = PIPE_VALU}, sizeof inst->timing) ==
           0;
}

/* Of a wave that is ready in the last field. */
static inline bool wants_matrix_unit(const struct wave *wave)
{
    return wave->inst->timing.pipe == PIPE_MATRIX && wave->waiting_for != WAIT_FETCH;
}

static inline uint64_t cycles_of(const struct inst *inst)
{
    return SLOT_CYCLES * (inst->timing.extra_slots + UINT64_C(1));
}

/* The SIMD's first slot from `cycle` on. */
static inline uint64_t slot_from(unsigned simd, uint64_t cycle)
{
    return cycle + (simd - cycle) % SLOT_CYCLES;
}

/* No policy or observer listens. A profile may: it needs no order among the SIMDs between samples.
 */
static force_inline bool is_unhooked(const struct cu *cu)
{
    return IS_FAST || likely(cu->is_unhooked);
}

static force_inline bool picks_oldest(const struct cu *cu)
{
    return IS_FAST && !MAY_PAIR ? !HAS_POLICY : cu->picks_oldest;
}

static force_inline bool may_pair(const struct cu *cu)
{
    return IS_FAST ? MAY_PAIR : cu->model->params->simple_per_slot > 1;
}

/* ---- Charging slots ---- */

static force_inline void count_slots(struct wave *wave, enum slot_use use, uint64_t until)
{
    counters_of(wave)->slots[use] += (until - wave->charged_until) / SLOT_CYCLES;
    wave->charged_until = until;
}

/* Charges the wave's slots up to `until`, which is one of them, to its current instruction. */
static force_inline void charge(struct cu *cu, struct wave *wave, enum slot_use reason,
                                uint64_t until)
{
    if (!IS_FAST && cu->profile) {
        profile_wait(cu, wave, reason, until);
    }
    count_slots(wave, reason, until);
}

/* Likewise the slots in which it was ready, and then the one in which it issues. */
static force_inline void charge_slot(struct cu *cu, struct wave *wave, enum slot_use type,
                                     uint64_t slot)
{
    if (!IS_FAST && cu->profile) {
        profile_issue(cu, wave, type, slot);
    }
    if (!IS_FAST) {
        count_slots(wave, STALL_ARBITER_NOT_WIN, slot);
    }
    counters_of(wave)->slots[type]++;
    wave->charged_until = slot + SLOT_CYCLES;
}

/* As charge, for a wait that ends at any cycle, and may be over already. */
static force_inline void charge_wait(struct cu *cu, struct wave *wave, enum slot_use reason,
                                     uint64_t until)
{
    if (until > wave->charged_until) {
        wave->last_use = (uint8_t)reason;
        charge(cu, wave, reason, slot_from(wave->simd, until));
    }
}

/* Of an instruction with CHECK_DELAY. */
static force_inline uint64_t delay_of(const struct inst *inst)
{
    return SLOT_CYCLES * (uint64_t)inst->scalar.delay_slots;
}

static force_inline void charge_delay(struct cu *cu, struct wave *wave, const struct inst *inst)
{
    wave->last_use = STALL_ALU_DEPENDENCY;
    charge(cu, wave, STALL_ALU_DEPENDENCY, wave->charged_until + delay_of(inst));
}

/* The wave issues in `slot`, and is no longer ready. */
static force_inline void charge_issue(struct cu *cu, struct wave *wave, enum slot_use type,
                                      uint64_t slot)
{
    cu->simds[wave->simd].ready &= ~ready_bit_for(wave->inst, wave);
    charge_slot(cu, wave, type, slot);
}

/* A unit that was busy from `from` is free at `slot`: the oldest wave that wants it was picked. */
static inline void charge_busy_unit(struct cu *cu, struct simd *simd, enum pipe pipe, uint64_t from,
                                    uint64_t slot)
{
    for (uint32_t ranks = ranks_in(simd->ready, pipe); ranks && from < slot; ranks &= ranks - 1) {
        struct wave *wave = simd->by_age[lowest_bit(ranks)];

        if (wave->charged_until < slot) {
            charge_wait(cu, wave, STALL_ARBITER_NOT_WIN, from);
            charge_wait(cu, wave, STALL_ARBITER_WIN_EX_STALL, slot);
            return;
        }
    }
}

/* ---- The wheel ---- */

static force_inline void wheel_put(struct simd *simd, uint64_t slot, uint64_t bits)
{
    simd->wheel[slot / SLOT_CYCLES % WHEEL_SLOTS] |= bits;
    simd->wheel_occupied |= 1U << slot / SLOT_CYCLES % WHEEL_SLOTS;
}

static force_inline void wake_at(struct simd *simd, uint64_t bit, uint64_t slot, uint64_t now)
{
    if (likely(slot - now <= WHEEL_REACH_CYCLES)) {
        wheel_put(simd, slot, bit);
    } else {
        simd->distant |= bit;
        simd->first_distant = min64(simd->first_distant, slot);
        simd->alarm = min64(simd->alarm, slot);
    }
}

/* The wave will be ready when its charged slots are over. Returns when its SIMD must next look. */
static force_inline uint64_t become_ready(struct simd *simd, const struct wave *wave, uint64_t bit,
                                          uint64_t now)
{
    const uint64_t slot = wave->charged_until;

    simd->insts[wave->rank] = wave->inst;
    wake_at(simd, bit, slot, now);
    return slot;
}

/* The SIMD, which is issuing now, gives the unit nothing before `until`. From `from` that is a
 * stall. */
static force_inline void block_pipe(struct simd *simd, enum pipe pipe, uint64_t from,
                                    uint64_t until)
{
    simd->blocked |= pipe_field(pipe);
    simd->open &= ~pipe_field(pipe);
    simd->blocks[pipe] = (struct pipe_block){from, until};
    simd->alarm = min64(simd->alarm, until);
}

static inline void set_closed(struct cu *cu, uint64_t closed)
{
    cu->closed = closed;
    for (unsigned number = 0; number < CU_SIMDS; number++) {
        cu->simds[number].open = ~(cu->simds[number].blocked | closed);
    }
}

/* ---- From one instruction to the next ---- */

/* A wave that has been picked. */
struct turn {
    struct wave *wave;
    const struct inst *inst;
    size_t rank;
};

static inline enum slot_use counter_stall(const struct inst *inst)
{
    return inst->timing.pipe == PIPE_INTERNAL ? STALL_WAITCNT : STALL_OTHER_WAIT;
}

/* The 64 bytes of code in which an instruction ends. */
static inline uint64_t sector_to_fetch(const struct wave *wave, const struct inst *inst)
{
    return (wave->dispatch->code_start + inst->code_offset + 4 * inst->dwords - 1) / LINE_BYTES;
}

/* A hit changes nothing in the cache, so SIMDs may ask in any order. */
static force_inline bool has_code(struct cu *cu, const struct wave *wave, uint64_t whole_number)
{
    uint32_t sector = (uint32_t)whole_number;

    if (unlikely(cu->recent_code[sector % RECENT_CODE_LINES] != sector) &&
        !fetch_finds(cu, sector)) {
        return false;
    }
    counters_of(wave)->instruction_cache_hits++;
    return true;
}

/* s_waitcnt and s_nop compete with nothing, so they are issued as soon as their slot is known. */
static force_inline void issue_ahead(struct cu *cu, struct wave *wave)
{
    enum {
        NOP_FIELD = 15
    };
    const struct inst *inst = wave->inst;
    unsigned wait_states = inst->kind == INST_NOP ? inst->immediate & NOP_FIELD : 0;

    if (!is_unhooked(cu)) {
        cu_announce_issue(cu, wave, wave->charged_until);
    }
    charge_slot(cu, wave, ISSUED_OTHER, wave->charged_until);
    wave->inst += inst->dwords;
    if (wait_states) {
        charge_wait(cu, wave, STALL_INTERNAL_INSTRUCTION,
                    wave->charged_until + wait_states * SLOT_CYCLES);
    }
}

/*
 * Takes a wave that is not ready through the `checks` that stand between it and wave->inst. Returns
 * as become_ready does, or NEVER if it has to wait for a reply.
 */
static inline uint64_t approach(struct cu *cu, struct simd *simd, struct wave *wave,
                                unsigned checks, uint64_t now)
{
    if (checks & CHECK_DELAY && !simd->ready) {
        charge_delay(cu, wave, wave->inst);
    }
    for (;; checks = wave->inst->timing.checks) {
        if (checks & CHECK_FETCH &&
            unlikely(!has_code(cu, wave, sector_to_fetch(wave, wave->inst)))) {
            wave->waiting_for = WAIT_FETCH;
            return become_ready(simd, wave, ready_bit(PIPE_INTERNAL, wave->rank), now);
        }
        if (checks & (CHECK_COUNTS | CHECK_ROOM)) {
            uint64_t allowed = counters_allow(wave, checks);

            if (allowed == NEVER) {
                wave->waiting_for = WAIT_COUNTERS;
                return NEVER;
            }
            charge_wait(cu, wave, counter_stall(wave->inst), max64(allowed, now));
        }
        if (!(checks & CHECK_AHEAD)) {
            break;
        }
        issue_ahead(cu, wave);
    }

    if (checks & CHECK_IN_ORDER) {
        simd->in_order |= ready_bit_for(wave->inst, wave);
    }
    return become_ready(simd, wave, ready_bit_for(wave->inst, wave), now);
}

static inline void visit_by(struct cu *cu, unsigned simd, uint64_t slot)
{
    cu->next_visit[simd] = min64(cu->next_visit[simd], slot);
    cu->first_visit = min64(cu->first_visit, slot);
}

/* As approach, for a wave whose SIMD need not be the one that is issuing. */
static inline void set_out(struct cu *cu, struct wave *wave, unsigned checks, uint64_t now)
{
    visit_by(cu, wave->simd, approach(cu, &cu->simds[wave->simd], wave, checks, now));
}

/* Whether nothing stands between a wave and an instruction that needs no counter. */
static force_inline bool is_at_hand(struct cu *cu, const struct wave *wave, const struct inst *inst)
{
    return likely(!inst->timing.checks) ||
           (inst->timing.checks == CHECK_FETCH && has_code(cu, wave, sector_to_fetch(wave, inst)));
}

/*
 * After an issue in the slot `now`: moves to the next instruction, which cannot go before the slot
 * `until`. The wave is charged up to there.
 */
static force_inline void go_on(struct cu *cu, struct simd *simd, struct turn turn, uint64_t until,
                               uint64_t now)
{
    struct wave *wave = turn.wave;
    const struct inst *next = turn.inst + turn.inst->dwords;
    const uint64_t ready = bit(turn.inst->next_pipe_shift + (unsigned)turn.rank);

    wave->inst = simd->insts[turn.rank] = next;
    if (!is_at_hand(cu, wave, next)) {
        if (has_plenty_of_room(wave, next->timing.checks)) {
            simd->in_order |= next->timing.checks & CHECK_IN_ORDER ? ready : 0;
        } else if (next->timing.checks == CHECK_DELAY) {
            if (!simd->ready) {
                until += delay_of(next);
                charge_delay(cu, wave, next);
            }
        } else {
            approach(cu, simd, wave, next->timing.checks, now);
            return;
        }
    }

    if (likely(until == now + SLOT_CYCLES)) {
        simd->ready |= ready;
    } else {
        wake_at(simd, ready, until, now);
    }
}

/* The same for an instruction that takes `cycles`. */
static force_inline void step(struct cu *cu, struct simd *simd, struct turn turn, uint64_t now,
                              uint64_t cycles, enum slot_use reason)
{
    struct wave *wave = turn.wave;

    if (cycles > SLOT_CYCLES) {
        wave->inst = turn.inst + turn.inst->dwords;
        charge_wait(cu, wave, reason, wave->charged_until - SLOT_CYCLES + cycles);
    }
    go_on(cu, simd, turn, wave->charged_until, now);
}

static force_inline struct turn turn_of(struct wave *wave)
{
    return (struct turn){wave, wave->inst, wave->rank};
}

/* The wave has its instruction, and what else it was waiting for may have come. */
static inline void resume(struct cu *cu, struct wave *wave, uint64_t now)
{
    wave->waiting_for = WAIT_NOTHING;
    set_out(cu, wave, wave->inst->timing.checks & ~(unsigned)(CHECK_FETCH | CHECK_DELAY), now);
}
