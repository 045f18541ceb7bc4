/*
 * The cycle loop of a CU, and arbitration. The files named *.multi.c beside this one each build it
 * for a case of their own, and all give the same results.
 */
#pragma once

#include "cu/issue/matrix.h"

static uint32_t highest_priority(const struct simd *simd, uint32_t candidates)
{
    uint32_t by_level[4] = {0};
    unsigned level = 3;

    for (; candidates; candidates &= candidates - 1) {
        by_level[simd->by_age[lowest_bit(candidates)]->state.priority] |= candidates & -candidates;
    }
    while (!by_level[level]) {
        level--;
    }
    return by_level[level];
}

static force_inline unsigned ask_policy(struct cu *cu, enum pipe pipe, uint32_t candidates,
                                        uint64_t now)
{
    struct scheduling *scheduling = cu->scheduling;
    vegasim_scheduler_choice *choice = &scheduling->choices[now % CU_SIMDS];
    uint32_t rank;

    choice->candidates = candidates;
    choice->pipe = shown_pipe(pipe);
    choice->cycle = scheduling->now = now;
    rank = cu->scheduler->choose(scheduling->instance, choice);
    if (unlikely(rank >= SIMD_MAX_WAVES || !(candidates >> rank & 1))) {
        return scheduling_correct(cu, candidates, rank);
    }
    return rank;
}

static void hold_back(struct cu *cu, const struct simd *simd, uint32_t ranks, uint64_t now)
{
    for (; ranks; ranks &= ranks - 1) {
        struct wave *wave = simd->by_age[lowest_bit(ranks)];

        charge_wait(cu, wave, STALL_ARBITER_NOT_WIN, now);
        charge_wait(cu, wave, STALL_OTHER_WAIT, now + SLOT_CYCLES);
    }
}

/* With priorities and hooks. Returns a rank, or VEGASIM_HOLD_BACK. */
static force_inline unsigned arbitrate_here(struct cu *cu, struct simd *simd, enum pipe pipe,
                                            uint32_t candidates, uint64_t now)
{
    uint32_t offered = unlikely(simd->raised) ? highest_priority(simd, candidates) : candidates;
    unsigned rank = picks_oldest(cu) ? lowest_bit(offered) : ask_policy(cu, pipe, offered, now);

    if (unlikely(rank == VEGASIM_HOLD_BACK)) {
        hold_back(cu, simd, candidates, now);
    } else if (cu->scheduler->on_issue || simd->by_age[rank]->is_observed) {
        cu_announce_issue(cu, simd->by_age[rank], now);
    }
    return rank;
}

/* The same by a call, for where it is rare. */
static never_inline unsigned arbitrate(struct cu *cu, struct simd *simd, enum pipe pipe,
                                       uint32_t candidates, uint64_t now)
{
    return arbitrate_here(cu, simd, pipe, candidates, now);
}

static force_inline struct turn turn_at(const struct simd *simd, size_t rank)
{
    return (struct turn){simd->by_age[rank], simd->insts[rank], rank};
}

/* Takes one of the eligible waves out of those that are ready for the pipe. False if there is none.
 */
static force_inline bool pick(struct cu *cu, struct simd *simd, uint64_t eligible, enum pipe pipe,
                              uint64_t now, struct turn *turn)
{
    uint64_t candidates = eligible & pipe_field(pipe);
    unsigned rank;

    if (!candidates) {
        return false;
    }
    if (!is_unhooked(cu) || unlikely(simd->raised)) {
        rank = is_unhooked(cu) ? arbitrate(cu, simd, pipe, ranks_in(eligible, pipe), now)
                               : arbitrate_here(cu, simd, pipe, ranks_in(eligible, pipe), now);
        if (rank == VEGASIM_HOLD_BACK) {
            return false;
        }
    } else if (picks_oldest(cu)) {
        simd->ready ^= candidates & -candidates;
        *turn = turn_at(simd, (size_t)lowest_bit(candidates) - pipe * SIMD_MAX_WAVES);
        return true;
    } else {
        rank = ask_policy(cu, pipe, ranks_in(eligible, pipe), now);
    }
    simd->ready ^= ready_bit(pipe, rank);
    *turn = turn_at(simd, rank);
    return true;
}

static force_inline void check_block(struct cu *cu, struct simd *simd, enum pipe pipe, uint64_t now)
{
    const struct pipe_block *block = &simd->blocks[pipe];

    if (block->until == now) {
        simd->blocked &= ~pipe_field(pipe);
        simd->open = ~(simd->blocked | cu->closed);
        charge_busy_unit(cu, simd, pipe, block->stalls_from, now);
    }
}

static force_inline uint64_t later_than(uint64_t now, uint64_t slot)
{
    return slot > now ? slot : NEVER;
}

static void wake_distant(struct simd *simd, uint64_t now)
{
    uint64_t due = 0, first = NEVER;

    for (uint64_t distant = simd->distant; distant; distant &= distant - 1) {
        uint64_t slot = simd->by_age[lowest_bit(distant) % SIMD_MAX_WAVES]->charged_until;

        due |= slot == now ? distant & -distant : 0;
        first = min64(first, later_than(now, slot));
    }
    simd->distant ^= due;
    simd->ready |= due;
    simd->first_distant = first;
}

static never_inline void attend_to_alarm(struct cu *cu, struct simd *simd, uint64_t now)
{
    check_block(cu, simd, PIPE_VALU, now);
    check_block(cu, simd, PIPE_VMEM, now);
    check_block(cu, simd, PIPE_LDS, now);
    if (simd->first_distant == now) {
        wake_distant(simd, now);
    }
    simd->alarm = min64(min64(simd->first_distant, later_than(now, simd->blocks[PIPE_VALU].until)),
                        min64(later_than(now, simd->blocks[PIPE_VMEM].until),
                              later_than(now, simd->blocks[PIPE_LDS].until)));
}

/* Units before waves, so that a wave which wakes now is not taken to have waited for a unit. */
static force_inline void turn_wheel(struct cu *cu, struct simd *simd, uint64_t now)
{
    unsigned index = now / SLOT_CYCLES % WHEEL_SLOTS;

    if (simd->alarm == now) {
        attend_to_alarm(cu, simd, now);
    }
    simd->ready |= simd->wheel[index];
    simd->wheel[index] = 0;
    simd->wheel_occupied &= ~(1U << index);
}

static force_inline uint64_t eligible_waves(const struct simd *simd)
{
    return simd->ready & simd->open;
}

/* The next slot in which the wheel has something, or NEVER. */
static force_inline uint64_t next_turn(const struct simd *simd, uint64_t now)
{
    unsigned turn = (now / SLOT_CYCLES + 1) % WHEEL_SLOTS;
    uint32_t ahead = simd->wheel_occupied >> turn | simd->wheel_occupied << -turn % WHEEL_SLOTS;

    return min64(simd->alarm, ahead ? now + (1 + lowest_bit(ahead)) * SLOT_CYCLES : NEVER);
}

/* Beside a simple instruction, one of another wave. It adds nothing to the time of the ALU. */
static force_inline void issue_partner(struct cu *cu, struct simd *simd, uint32_t ranks,
                                       uint64_t now)
{
    uint64_t simple = 0;
    struct turn turn;

    for (; ranks; ranks &= ranks - 1) {
        if (simd->by_age[lowest_bit(ranks)]->inst->rate == RATE_PAIRED) {
            simple |= ready_bit(PIPE_VALU, lowest_bit(ranks));
        }
    }
    if (pick(cu, simd, simple, PIPE_VALU, now, &turn)) {
        struct cu_counters *counters = counters_of(turn.wave);
        const uint64_t slots = counters->SQ_ACTIVE_INST_VALU;
        const uint64_t lane_slots = counters->SQ_THREAD_CYCLES_VALU;

        issue_alu(cu, simd, turn, PIPE_VALU, now);
        counters->paired_instructions += counters->SQ_ACTIVE_INST_VALU - slots;
        counters->SQ_ACTIVE_INST_VALU = slots;
        counters->SQ_THREAD_CYCLES_VALU = lane_slots;
    }
}

/*
 * The wave has the vector ALU, which nothing else wants before `end`. Issues a row of instructions
 * that were executed early and take one slot each, but for the last, whose slot it returns.
 */
static force_inline uint64_t burst(struct cu *cu, struct turn *turn, uint64_t now, uint64_t end)
{
    struct wave *wave = turn->wave;
    const uint64_t most = min64((uint64_t)wave->early.left, (end - now - 1) / SLOT_CYCLES);
    uint64_t count = 0;

    for (; count < most; count++) {
        const struct inst *next = turn->inst + turn->inst->dwords;

        if (!is_plain(next) && (next->timing.pipe != PIPE_VALU || next->timing.extra_slots ||
                                !is_at_hand(cu, wave, next))) {
            break;
        }
        if (!COUNTS_EARLY) {
            run_alu(cu, wave, turn->inst, PIPE_VALU, now + count * SLOT_CYCLES);
            wave->inst = next;
        }
        turn->inst = next;
    }

    /* This is all that is left of run_alu. */
    if (COUNTS_EARLY) {
        wave->inst = turn->inst;
        wave->early.left = (int16_t)(wave->early.left - (int)count);
        counters_of(wave)->slots[ISSUED_VALU] += count;
    }
    return now + count * SLOT_CYCLES;
}

/* While all eligible waves want the vector ALU, a greedy policy leaves it with one of them. */
static force_inline bool may_burst(const struct cu *cu, const struct inst *inst, uint64_t eligible)
{
    const bool is_alone = !(eligible & (eligible - 1));

    return eligible < ready_bit(PIPE_SCALAR, 0) && is_plain(inst + inst->dwords) &&
           !inst->timing.extra_slots &&
           (is_alone || (!may_pair(cu) && (picks_oldest(cu) || cu->scheduler->is_greedy)));
}

/*
 * One slot, or a burst that ends before `horizon`. Returns the last slot that was used. A wave is
 * ready for one pipe only, so it issues at most once in each.
 */
static force_inline uint64_t issue(struct cu *cu, struct simd *simd, uint64_t eligible,
                                   uint64_t now, uint64_t horizon)
{
    struct turn turn;

    if (pick(cu, simd, eligible, PIPE_VALU, now, &turn)) {
        if (may_burst(cu, turn.inst, eligible)) {
            now = burst(cu, &turn, now, min64(horizon, next_turn(simd, now)));
        }
        issue_alu(cu, simd, turn, PIPE_VALU, now);
        if (may_pair(cu) && turn.inst->rate == RATE_PAIRED) {
            issue_partner(cu, simd, ranks_in(eligible, PIPE_VALU) & ~(1U << turn.rank), now);
        }
    }
    if (pick(cu, simd, eligible, PIPE_SCALAR, now, &turn)) {
        issue_scalar(cu, simd, turn, now);
    }
    if (eligible < ready_bit(PIPE_VMEM, 0)) {
        return now;
    }

    if (pick(cu, simd, eligible, PIPE_VMEM, now, &turn)) {
        issue_vector_memory(cu, simd, turn, now);
    }
    if (pick(cu, simd, eligible, PIPE_LDS, now, &turn)) {
        issue_lds(cu, simd, turn, now);
    }
    if (pick(cu, simd, eligible, PIPE_BRANCH, now, &turn)) {
        issue_branch(cu, simd, turn, now);
    }
    issue_last_field(cu, simd, eligible, now);
    return now;
}

static force_inline uint64_t first_visit(const struct cu *cu)
{
    return min64(min64(cu->next_visit[0], cu->next_visit[1]),
                 min64(cu->next_visit[2], cu->next_visit[3]));
}

/* As run_simd, for one slot alone: a hook hears of the SIMDs in the order of their cycles. */
static force_inline uint64_t run_slot(struct cu *cu, uint64_t now)
{
    struct simd *simd = &cu->simds[now % CU_SIMDS];

    __asm__("" : "+r"(simd));
    turn_wheel(cu, simd, now);
    if (eligible_waves(simd)) {
        issue(cu, simd, eligible_waves(simd), now, now + 1);
    }
    cu->next_visit[now % CU_SIMDS] =
        likely(eligible_waves(simd)) ? now + SLOT_CYCLES : next_turn(simd, now);
    return likely(cu->next_visit[(now + 1) % CU_SIMDS] == now + 1) ? now + 1 : first_visit(cu);
}

/*
 * Runs the SIMD whose slot is `now`, the first of all, and returns the next visit to any. While its
 * waves only compute and branch, it goes on ahead of the other SIMDs: that keeps the host's caches
 * and branch predictor on one stream of instructions. Only a barrier lets another SIMD wake its
 * waves.
 */
static force_inline uint64_t run_simd(struct cu *cu, uint64_t now, uint64_t horizon)
{
    const uint64_t shared_pipes =
        pipe_field(PIPE_VMEM) | pipe_field(PIPE_LDS) | pipe_field(PIPE_INTERNAL);
    unsigned number = now % CU_SIMDS;
    struct simd *simd = &cu->simds[number];
    uint64_t others = min64(min64(cu->next_visit[number ^ 1], cu->next_visit[number ^ 2]),
                            cu->next_visit[number ^ 3]);

    /* Otherwise gcc works the SIMD's address out anew at every use. */
    __asm__("" : "+r"(simd));
    if (simd->at_barrier) {
        horizon = min64(horizon, max64(others, others + SLOT_CYCLES));
    }

    do {
        uint64_t eligible;

        turn_wheel(cu, simd, now);
        eligible = eligible_waves(simd);
        if (eligible & (shared_pipes | simd->in_order) && now > others) {
            cu->next_visit[number] = now;
            return others;
        }
        now = issue(cu, simd, eligible, now, horizon);
        now = likely(eligible_waves(simd)) ? now + SLOT_CYCLES : next_turn(simd, now);

        if (eligible & pipe_field(PIPE_INTERNAL)) {
            cu->next_visit[number] = now;
            return first_visit(cu);
        }
    } while (now < horizon);
    cu->next_visit[number] = now;

    /* As a branch, which the host can guess, so that the next SIMD need not wait for `now`. */
    if (others < now) {
        __asm__ volatile("");
        return others;
    }
    return now;
}

static force_inline void receive(struct cu *cu, void *message, uint64_t now)
{
    if (likely(message_moves_data(message))) {
        VERSIONED(memory_reply)(cu, message, now);
    } else if (message_kind_of(message) == MESSAGE_START_GROUP) {
        cu_start_group(cu, message, now);
    } else if (message_kind_of(message) == MESSAGE_GWS) {
        control_gws_reply(cu, message, now);
    } else if (message_kind_of(message) == MESSAGE_TRANSLATE) {
        translation_reply(cu, message, now);
    } else if (message_kind_of(message) == MESSAGE_TOUCH) {
        routing_reply(cu, message, now);
    } else {
        fetch_reply(cu, message, now);
    }
}

/* The messages of a cycle come before its slot. */
static force_inline uint64_t run(struct cu *cu, uint64_t end)
{
    struct cu_profile *profile = IS_FAST ? NULL : cu->profile;

    profile_enter(profile, cu->port->thread);
    for (const struct envelope *envelope = cu->port->envelope;; envelope++) {
        uint64_t arrival = envelope_arrival(envelope);
        uint64_t horizon = min64(arrival, end);
        uint64_t now = cu->first_visit;

        if (now < horizon) {
            do {
                profile_reach(profile, now);
                now = is_unhooked(cu) ? run_simd(cu, now, profile_horizon(profile, horizon))
                                      : run_slot(cu, now);
            } while (now < horizon);
            cu->first_visit = now;
        }
        if (!envelope->message) {
            return now;
        }
        profile_reach(profile, arrival);
        receive(cu, envelope->message, arrival);
        between_instructions(cu);
    }
}
