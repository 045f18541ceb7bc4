#include "engine/system/timed/tally.h"

#include <string.h>

#include "engine/system/ranks/spread.h"

static void count_groups(const struct machine *machine, const struct dispatch *dispatch,
                         struct tally *tally)
{
    for (unsigned chiplet = 0; chiplet < machine->model.gpu.chiplets; chiplet++) {
        const struct grid *grid =
            parts_grid(&machine->parts, dispatch->request.share.gpu, chiplet, dispatch->run.number);

        if (grid) {
            tally->groups_done += grid->shown.groups_done;
            tally->waves_placed += grid->waves_placed;
            tally->end_cycle = max64(tally->end_cycle, grid->end_cycle);
            tally->has_groups_left |= grid->next_group.waves > 0;
        }
    }
}

/* The oldest of the first CU that has any, since a scheduler is least likely to starve that one. */
static struct wave_sample sample_of(const struct cu *cu, const struct cu_dispatch *own)
{
    const struct wave *oldest = NULL;

    for (uint64_t slots = cu_slots_of(cu, own); slots; slots &= slots - 1) {
        const struct wave *wave = &cu->waves[lowest_bit(slots)];

        if (wave->waiting_for < WAIT_BARRIER && (!oldest || wave->id < oldest->id)) {
            oldest = wave;
        }
    }
    if (!oldest) {
        return (struct wave_sample){0};
    }

    /* Its registers stand still while it issues what was executed early. */
    return supervisor_sample(&oldest->state, oldest->id,
                             cu->is_unhooked ? oldest->early_run.number : oldest->charged_until);
}

static void count_on_cu(const struct cu *cu, struct cu_dispatch *own, unsigned subjects,
                        struct tally *tally)
{
    if (subjects & TALLY_WAVES) {
        tally->waves_ended += own->waves_ended;
        tally->wave_instructions += cu_counters_instructions(&own->counters);
    }
    if (subjects & TALLY_POLLS) {
        tally->polls.count += own->polls.count;
        tally->polls.of_host |= own->polls.of_host;
        own->polls.of_host = false;
    }
    if (subjects & TALLY_TROUBLE) {
        tally->has_fault |= own->fault.kind != FAULT_NONE;
        tally->still_since = max64(tally->still_since, cu_still_since(cu, own));
    }
    if (subjects & TALLY_SAMPLE && !tally->sample.exists) {
        tally->sample = sample_of(cu, own);
    }
}

static void take_changes(const struct parts *parts, unsigned number, struct tally *tally)
{
    for (unsigned owner = 0; owner <= parts->slice_count; owner++) {
        struct account *account = parts_account_with(parts, owner, number);

        if (account) {
            tally->has_memory_changed |= account->memory_changed;
            account->memory_changed = false;
        }
    }
}

static void merge_tallies(void *into, const void *from)
{
    struct tally *tally = into;
    const struct tally *other = from;

    tally->groups_done += other->groups_done;
    tally->waves_placed += other->waves_placed;
    tally->end_cycle = max64(tally->end_cycle, other->end_cycle);
    tally->has_groups_left |= other->has_groups_left;
    tally->waves_ended += other->waves_ended;
    tally->wave_instructions += other->wave_instructions;
    tally->polls.count += other->polls.count;
    tally->polls.of_host |= other->polls.of_host;
    tally->has_memory_changed |= other->has_memory_changed;
    tally->has_fault |= other->has_fault;
    tally->has_misanswer |= other->has_misanswer;
    tally->still_since = max64(tally->still_since, other->still_since);
    tally->sample = tally->sample.exists ? tally->sample : other->sample;
}

struct tally tally_of(const struct machine *machine, const struct dispatch *dispatch,
                      unsigned subjects)
{
    const struct parts *parts = &machine->parts;
    const unsigned number = dispatch->run.number;
    bool asks_cus = subjects & ~(unsigned)(TALLY_GROUPS | TALLY_CHANGES);
    struct tally tally = {.has_misanswer = *machine->misanswer.text.text};

    spread_order(machine, ORDER_TALLY, number, subjects, 0);
    if (subjects & TALLY_GROUPS) {
        count_groups(machine, dispatch, &tally);
    }
    for (unsigned cu = 0; asks_cus && cu < parts->cu_count; cu++) {
        struct cu_dispatch *own = parts_dispatch_on(parts, cu, number);

        if (own) {
            count_on_cu(parts_active_cu(parts, cu), own, subjects, &tally);
        }
    }
    if (subjects & TALLY_CHANGES) {
        take_changes(parts, number, &tally);
    }
    ranks_merge(machine->ranks, &tally, sizeof tally, merge_tallies);
    ranks_release(machine->ranks);
    return tally;
}

/* Returns how many the leader then has. */
static size_t gather_waves(const struct machine *machine, const struct dispatch *dispatch,
                           size_t count)
{
    struct wave_report *waves = machine->waves;

    if (!ranks_is_leader(machine->ranks)) {
        for (size_t i = 0; i < count; i++) {
            waves[i].place.inst = dispatch_inst_for_leader(dispatch, waves[i].place.inst);
        }
        ranks_answer(machine->ranks, waves, count * sizeof *waves);
        return 0;
    }
    for (unsigned rank = 1; rank < ranks_count(machine->ranks); rank++) {
        const struct record_list *answer = ranks_hear(machine->ranks, rank);

        memcpy(&waves[count], answer->items, answer->count);
        count += answer->count / sizeof *waves;
    }
    return count;
}

size_t tally_report_waves(const struct machine *machine, const struct dispatch *dispatch)
{
    const struct parts *parts = &machine->parts;
    size_t count = 0;

    spread_order(machine, ORDER_REPORT_WAVES, dispatch->run.number, 0, 0);
    for (unsigned cu = 0; cu < parts->cu_count; cu++) {
        const struct cu_dispatch *own = parts_dispatch_on(parts, cu, dispatch->run.number);

        if (own) {
            count += cu_report_waves(parts_active_cu(parts, cu), own, machine->cycle,
                                     &machine->waves[count]);
        }
    }
    count = gather_waves(machine, dispatch, count);
    ranks_release(machine->ranks);

    machine_sort_waves(machine, count);
    return count;
}

/* ---- For the supervisor ---- */

static void measure_progress(const struct machine *machine, const struct dispatch *dispatch,
                             struct run_progress *progress)
{
    const struct tally tally = tally_of(machine, dispatch, TALLY_GROUPS | TALLY_WAVES);

    progress->groups_done = tally.groups_done + dispatch->groups_elsewhere;
    progress->waves_ended = tally.waves_ended + dispatch->waves_elsewhere;
    progress->wave_instructions = tally.wave_instructions + dispatch->instructions_elsewhere;
}

static bool has_memory_changed(struct machine *machine, struct dispatch *dispatch)
{
    return tally_of(machine, dispatch, TALLY_CHANGES).has_memory_changed;
}

static struct polls take_polls(struct machine *machine, struct dispatch *dispatch)
{
    return tally_of(machine, dispatch, TALLY_POLLS).polls;
}

static struct wave_sample sample_wave(const struct machine *machine,
                                      const struct dispatch *dispatch)
{
    return tally_of(machine, dispatch, TALLY_SAMPLE).sample;
}

const struct run_mode timing_mode = {measure_progress, has_memory_changed, take_polls, sample_wave,
                                     tally_report_waves};
