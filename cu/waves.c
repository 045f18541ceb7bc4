/* The life of a wave on a CU: its start, its end or fault, and where it stands at a stop. */
#include <string.h>

#include "base/digest.h"
#include "cu/issue/wakeup.h"
#include "cu/observe/observer.h"

/* A dispatch that has the CU to itself gets the homes that match its slots. */
static unsigned take_home(uint64_t *homes, unsigned count, unsigned slot)
{
    unsigned home = slot < count && !(*homes >> slot & 1) ? slot : lowest_bit(~*homes);

    *homes |= bit(home);
    return home;
}

static struct wave_event event_of(const struct cu *cu, const struct wave *wave,
                                  const struct inst *inst, uint64_t now)
{
    return (struct wave_event){
        .run = run_of(wave),
        .state = &wave->state,
        .inst = inst,
        .wave_id = wave->id,
        .cycle = now,
        .cu = cu->number,
        .seat = seat_of(cu->number, wave->slot),
        .is_timed = true,
        .thread = &cu->scratch->isa,
    };
}

static void start_wave(struct cu *cu, struct cu_dispatch *dispatch, const struct group_start *start,
                       uint32_t index, uint8_t *lds, uint64_t now)
{
    const struct kernel_run *run = dispatch->run;
    uint8_t slot = start->wave_slots[index];
    unsigned area = take_home(&dispatch->wave_homes, run->wave_slots, slot);
    struct wave_home home = {dispatch->vgprs + area * run->vgprs, lds, cu->number_in_gpu, slot,
                             area};
    struct wave *wave = &cu->waves[slot];
    struct simd *simd = &cu->simds[slot % CU_SIMDS];

    wave_start(&wave->state, run, &start->place, index, &home);
    wave->dispatch = dispatch;
    wave->home = (uint8_t)area;
    wave->inst = run->launch->entry;
    wave->simd = slot % CU_SIMDS;
    wave->rank = simd->waves++;
    wave->slot = slot;
    wave->group_slot = start->group_slot;
    wave->index_in_group = (uint8_t)index;
    wave->vmcnt = (struct wait_counter){0};
    wave->lgkmcnt = (struct wait_counter){0};
    wave->id = start->place.first_wave_id + index;
    wave->early = (struct early_cursor){0};
    wave->early_run.number = 0;
    wave->has_steady_lds = false;
    wave->in_requests = request_wave(run->number, wave->id);
    wave->is_observed = is_observed(run, wave->id);
    wave->start_cycle = slot_from(wave->simd, now);
    wave->charged_until = wave->start_cycle;

    if (unlikely(cu->profile)) {
        profile_start_wave(cu, wave, now);
    }
    if (unlikely(wave->is_observed)) {
        const struct wave_event event = event_of(cu, wave, wave->inst, now);

        TELL_OBSERVERS(started, &event, &start->place, index);
    }

    simd->by_age[wave->rank] = wave;
    cu->resident |= bit(slot);
    cu->groups[start->group_slot].live |= bit(slot);
    if (cu->scheduling) {
        scheduling_start_wave(cu, wave, now);
    }
    set_out(cu, wave, wave->inst->timing.checks | CHECK_FETCH, now);
}

void cu_start_group(struct cu *cu, const struct group_start *start, uint64_t now)
{
    struct cu_dispatch *dispatch = cu_join(cu, start->dispatch, now);
    const struct kernel_run *run = dispatch->run;
    struct group *group = &cu->groups[start->group_slot];
    uint8_t *lds;

    group->home = take_home(&dispatch->group_homes, run->group_slots, start->group_slot);
    memcpy(group->id, start->place.id, sizeof start->place.id);
    lds = dispatch->lds + group->home * run->lds_bytes;
    memset(lds, 0, run->lds_bytes);

    dispatch->first_wave_start = min64(dispatch->first_wave_start, now);
    dispatch->counters.SQ_WAVES += start->place.waves;
    for (uint32_t index = 0; index < start->place.waves; index++) {
        start_wave(cu, dispatch, start, index, lds, now);
    }
}

void cu_announce_issue(struct cu *cu, const struct wave *wave, uint64_t slot)
{
    if (cu->scheduler->on_issue) {
        scheduling_issue(cu, wave, slot);
    }
    if (unlikely(wave->is_observed)) {
        const struct wave_event event = event_of(cu, wave, wave->inst, slot);

        TELL_OBSERVERS(issuing, &event);
    }
}

void cu_announce_executed(const struct cu *cu, const struct wave *wave, uint64_t now)
{
    const struct wave_event event = event_of(cu, wave, wave->inst, now);

    TELL_OBSERVERS(executed, &event);
}

void cu_announce_access(const struct cu *cu, const struct wave *wave, uint64_t now)
{
    const struct wave_event event = event_of(cu, wave, wave->inst, now);

    observers_tell_access(&event, &cu->scratch->isa.access);
}

void cu_announce_load(const struct cu *cu, const struct wave *wave, const struct inst *inst,
                      uint64_t exec, uint64_t now)
{
    const struct wave_event event = event_of(cu, wave, inst, now);

    TELL_OBSERVERS(loaded, &event, exec);
}

/* `younger` has the bits of the ranks that move up by one. */
static void close_ranks(uint64_t *mask, uint64_t younger)
{
    *mask = (*mask & ~younger) | (*mask & younger) >> 1;
}

static void leave_simd(struct simd *simd, unsigned rank)
{
    const uint64_t each_pipe = (bit(PIPE_FIELDS * SIMD_MAX_WAVES) - 1) / RANK_MASK;
    uint64_t younger = (RANK_MASK & ~low_bits(rank + 1)) * each_pipe;

    close_ranks(&simd->ready, younger);
    close_ranks(&simd->in_order, younger);
    close_ranks(&simd->distant, younger);
    for (uint32_t slots = simd->wheel_occupied; slots; slots &= slots - 1) {
        close_ranks(&simd->wheel[lowest_bit(slots)], younger);
    }

    simd->waves--;
    for (; rank < simd->waves; rank++) {
        simd->by_age[rank] = simd->by_age[rank + 1];
        simd->insts[rank] = simd->insts[rank + 1];
        simd->by_age[rank]->rank = (uint8_t)rank;
    }
}

void cu_end_wave(struct cu *cu, struct wave *wave, uint64_t now)
{
    struct group *group = &cu->groups[wave->group_slot];
    struct simd *simd = &cu->simds[wave->simd];
    struct cu_dispatch *dispatch = wave->dispatch;

    if (cu->scheduling) {
        scheduling_end_wave(cu, wave, now);
    }
    simd->raised = (uint8_t)(simd->raised - (wave->state.priority > 0));
    leave_simd(simd, wave->rank);
    cu->resident &= ~bit(wave->slot);
    group->live &= ~bit(wave->slot);
    control_check_barrier(cu, group, now);
    if (unlikely(cu->profile)) {
        profile_end_wave(cu, wave, now);
    }

    dispatch->wave_homes &= ~bit(wave->home);
    dispatch->group_homes &= ~((uint64_t)!group->live << group->home);
    dispatch->counters.wave_cycles += now + SLOT_CYCLES - wave->start_cycle;
    dispatch->waves_ended++;
    dispatch->last_wave_end = now + SLOT_CYCLES;
    dispatch->digest = digest_words(dispatch->digest, wave->id, now);

    port_send(cu->port, &cu->model->to_dispatcher, cu->number, cu->chiplet,
              (void *)&cu->model->wave_ends[wave->slot], now, now);
}

static struct wave_place place_of(const struct cu *cu, const struct wave *wave)
{
    const uint32_t *group = cu->groups[wave->group_slot].id;

    return (struct wave_place){
        wave->id, {group[0], group[1], group[2]}, wave->index_in_group, cu->number, wave->inst};
}

void cu_fault(struct cu *cu, struct wave *wave, struct fault fault, uint64_t now)
{
    cu->simds[wave->simd].ready &= ~ready_bit_for(wave->inst, wave);
    charge_wait(cu, wave, STALL_ARBITER_NOT_WIN, now);
    wave->waiting_for = WAIT_FOREVER;
    if (fault_only_halts(&fault)) {
        return;
    }

    struct fault *first = &wave->dispatch->fault;

    if (first->kind == FAULT_NONE || now < first->cycle ||
        (first->cycle == now && wave->id < first->place.wave_id)) {
        *first = fault;
        first->cycle = now;
        first->place = place_of(cu, wave);
    }
    port_ask_stop(cu->port, STOP_FAULT, now + 2 * cu->model->to_dispatcher.latency_cycles);
}

enum slot_use cu_stall_reason(const struct cu *cu, const struct wave *wave, uint64_t cycle)
{
    uint64_t blocked = cu->simds[wave->simd].blocked | cu->closed;

    switch (wave->waiting_for) {
    case WAIT_FETCH:
        return STALL_NO_INSTRUCTION_AVAILABLE;
    case WAIT_COUNTERS:
        return counter_stall(wave->inst);
    case WAIT_BARRIER:
    case WAIT_GWS:
        return STALL_BARRIER_WAIT;
    case WAIT_FOREVER:
        return STALL_OTHER_WAIT;
    default:
        if (wave->charged_until > slot_from(wave->simd, cycle) && wave->last_use >= FIRST_STALL) {
            return wave->last_use;
        }
        return blocked & ready_bit_for(wave->inst, wave) ? STALL_ARBITER_WIN_EX_STALL
                                                         : STALL_ARBITER_NOT_WIN;
    }
}

uint64_t cu_still_since(const struct cu *cu, const struct cu_dispatch *dispatch)
{
    uint64_t cycle = dispatch->last_wave_end;

    for (uint64_t slots = cu_slots_of(cu, dispatch); slots; slots &= slots - 1) {
        cycle = max64(cycle, cu->waves[lowest_bit(slots)].charged_until);
    }
    return cycle;
}

/* In its latest slot, by the scheduler. */
static bool is_held_back(const struct cu *cu, const struct wave *wave, uint64_t cycle)
{
    return !cu->scheduler->is_local && wave->waiting_for == WAIT_NOTHING &&
           wave->last_use == STALL_OTHER_WAIT && wave->charged_until >= cycle;
}

size_t cu_report_waves(const struct cu *cu, const struct cu_dispatch *dispatch, uint64_t cycle,
                       struct wave_report *reports)
{
    size_t count = 0;

    for (uint64_t slots = cu_slots_of(cu, dispatch); slots; slots &= slots - 1) {
        const struct wave *wave = &cu->waves[lowest_bit(slots)];

        reports[count++] = (struct wave_report){
            .place = place_of(cu, wave),
            .reason =
                is_held_back(cu, wave, cycle) ? STALL_OTHER_WAIT : cu_stall_reason(cu, wave, cycle),
            .vmcnt = vmcnt_at(wave, cycle),
            .lgkmcnt = lgkmcnt_at(wave, cycle),
            .is_halted = wave->waiting_for == WAIT_FOREVER,
        };
    }
    return count;
}
