#include "engine/sampling/long_launch.h"

#include <stdlib.h>
#include <string.h>

#include "engine/sampling/gaps.h"
#include "engine/sampling/scaled_counters.h"
#include "engine/system/functional/side_run.h"
#include "engine/system/machine_state.h"
#include "engine/system/timed/tally.h"
#include "engine/system/warming.h"

enum {
    LEAST_FILLS = 6,
    LEAST_MARK_CYCLES = 400, /* so that a window outlasts several trips to DRAM */
    LEAST_LOOK_CYCLES = 128,
    LOOKS_PER_MARK = 16,
    MOST_RETRY_CYCLES = 4096,
};

struct long_launch {
    struct machine *machine;
    const struct run_request *request;
    struct dispatch *dispatch;
    struct grid *grid;
    struct functional_run *side;
    enum side_state side_state;
    bool has_waited; /* a group on the side, for the waves on the CUs */
    uint64_t first_cycle, look_cycles;
    uint64_t first_tail_wave; /* the first to be dispatched after the last gap */
    struct mark stragglers;   /* from when only waves older than that were left; or cycle 0 */
    struct access_log log_at_start;
    struct work skipped;
    struct gaps gaps;
};

static uint64_t groups_in_fill(const struct model *model, const struct occupancy *occupancy)
{
    return max64((uint64_t)model->gpu.cus * occupancy->waves_per_cu / occupancy->waves_per_group,
                 1);
}

bool is_long_launch(const struct model *model, const struct launch *launch)
{
    struct occupancy occupancy = occupancy_of(model, launch);
    struct kernel_run run = {0};

    for (unsigned i = 0; i < 3; i++) {
        run.groups[i] = (uint32_t)divide_up(launch->grid[i], launch->group[i]);
    }
    return kernel_run_group_count(&run) / LEAST_FILLS >= groups_in_fill(model, &occupancy);
}

static uint64_t groups_left(const struct long_launch *run)
{
    const struct group_place *next = &run->grid->next_group;
    const uint32_t *groups = run->dispatch->run.groups;
    uint64_t taken = ((uint64_t)next->id[2] * groups[1] + next->id[1]) * groups[0] + next->id[0];

    return next->waves ? kernel_run_group_count(&run->dispatch->run) - taken : 0;
}

/* A CU counts a wave's cycles when it ends, which would put a cold start into the first window. */
static uint64_t sum_ages(const struct cu *cu, const struct cu_dispatch *dispatch, uint64_t cycle)
{
    uint64_t sum = 0;

    for (uint64_t slots = cu_slots_of(cu, dispatch); slots; slots &= slots - 1) {
        sum += cycle - min64(cycle, cu->waves[lowest_bit(slots)].start_cycle);
    }
    return sum;
}

static struct mark mark_now(const struct long_launch *run)
{
    const struct parts *parts = &run->machine->parts;
    unsigned number = run->dispatch->run.number;
    struct mark mark = {.cycle = run->machine->cycle};

    for (unsigned i = 0; i < parts->cu_count; i++) {
        const struct cu_dispatch *cu = parts_dispatch_on(parts, i, number);

        if (cu) {
            const struct cu_counters own = cu_dispatch_counters(parts_active_cu(parts, i), cu);

            add_words(&mark.counters.cus, &own, sizeof own);
            mark.counters.cus.wave_cycles += sum_ages(parts_active_cu(parts, i), cu, mark.cycle);
        }
    }
    for (unsigned i = 0; i < parts->slice_count; i++) {
        const struct slice *slice = parts_active_slice(parts, i);

        if (slice) {
            add_words(&mark.counters.slices, &slice->accounts[number].counters,
                      sizeof mark.counters.slices);
        }
    }
    for (unsigned i = 0; i < parts->tlb_count; i++) {
        const struct shared_tlb *tlb = parts_active_tlb(parts, i);

        if (tlb) {
            add_words(&mark.counters.tlbs, &tlb->accounts[number], sizeof mark.counters.tlbs);
        }
    }
    parts_policy_counters_so_far(parts, run->dispatch->request.share.gpu, number,
                                 mark.counters.policies);
    return mark;
}

/* ---- Functional work. Here and below, a function returns false if the run is over. ---- */

static bool note_status(struct long_launch *run, enum run_status status)
{
    run->dispatch->result.status = status;
    return status == RUN_COMPLETE;
}

static bool continue_side(struct long_launch *run, uint64_t groups)
{
    struct group_place *next = &run->grid->next_group;
    uint64_t first_wave = next->first_wave_id, left = groups;
    enum run_status status = side_run_continue(run->side, next, &left, &run->side_state);

    run->dispatch->groups_elsewhere += groups - left;
    run->dispatch->waves_elsewhere += next->first_wave_id - first_wave;
    run->has_waited |= run->side_state == SIDE_WAITING;
    if (status == RUN_COMPLETE && !supervisor_serve_host(run->machine)) {
        status = RUN_INTERRUPTED;
    }
    return note_status(run, status);
}

/* The group on the side may need the waves on the CUs, and they it, so the two take turns. */
static bool finish_group(struct long_launch *run)
{
    for (uint64_t cycles = LEAST_LOOK_CYCLES; run->side_state != SIDE_IDLE;
         cycles = min64(2 * cycles, MOST_RETRY_CYCLES)) {
        if (!dispatch_run_until(run->machine, run->dispatch, run->machine->cycle + cycles) ||
            !continue_side(run, 0)) {
            return false;
        }
    }
    return true;
}

static uint64_t elapsed_cycles(const struct long_launch *run)
{
    return run->machine->cycle - run->first_cycle;
}

/* Hands the plan what the side has done since it last did. */
static bool note_chunk(struct long_launch *run, const struct access_log *before)
{
    const struct access_log *log = run->request->method->log;
    uint64_t limit = run->request->cycle_limit;
    struct work total = work_of_functional(side_run_counters(run->side), log, &run->log_at_start);
    struct chunk chunk = {
        .work = total,
        .fresh_blocks = log->fresh_blocks - before->fresh_blocks,
        .longest_wave = side_run_longest_wave(run->side),
        .has_polled = log->polls > before->polls,
        .has_waited = run->has_waited,
        .timed_cycles = elapsed_cycles(run),
    };

    subtract_words(&chunk.work, &run->skipped, sizeof total);
    run->skipped = total;
    run->dispatch->instructions_elsewhere = total.instructions;
    if (chunk.work.waves > 0 && !gaps_add_chunk(&run->gaps, &chunk)) {
        return note_status(run, RUN_NO_MEMORY);
    }
    if (limit != NEVER) {
        run->dispatch->cycle_limit =
            max64(limit - min64(limit, run->gaps.cycles), run->machine->cycle + 1);
    }
    return true;
}

static bool skip_chunk(struct long_launch *run, uint64_t groups)
{
    const struct access_log before = *run->request->method->log;
    bool goes_on = continue_side(run, groups) && finish_group(run);

    if (!goes_on && (run->dispatch->result.status == RUN_DEADLOCK ||
                     run->dispatch->result.status == RUN_COMPLETE)) {
        enum run_status status = side_run_finish(run->side);

        run->dispatch->result.status =
            status == RUN_COMPLETE ? run->dispatch->result.status : status;
    }
    return note_chunk(run, &before) && goes_on;
}

static bool run_gap(struct long_launch *run)
{
    uint64_t groups;

    while ((groups = gaps_next_chunk(&run->gaps, groups_left(run), elapsed_cycles(run),
                                     run->dispatch->cycle_limit - run->machine->cycle)) > 0) {
        if (!skip_chunk(run, groups)) {
            return false;
        }
        run->first_tail_wave = run->grid->next_group.first_wave_id;
    }
    warm_l2(run->machine, run->request->method->log);
    return true;
}

/* ---- Timed work ---- */

static bool time_to_next_mark(struct long_launch *run)
{
    uint64_t groups = divide_up(run->gaps.fill, MARKS_PER_FILL);
    uint64_t target = (run->grid->shown.groups_done / groups + 1) * groups;
    uint64_t start = run->machine->cycle;

    while (run->grid->shown.groups_done < target ||
           run->machine->cycle < start + LEAST_MARK_CYCLES) {
        uint64_t look = max64((run->machine->cycle - start) / LOOKS_PER_MARK, LEAST_LOOK_CYCLES);

        if (!dispatch_run_until(run->machine, run->dispatch, run->machine->cycle + look)) {
            return false;
        }
    }
    return true;
}

static bool has_tail_waves(const struct long_launch *run)
{
    size_t count = tally_report_waves(run->machine, run->dispatch);

    return count == 0 || run->machine->waves[count - 1].place.wave_id >= run->first_tail_wave;
}

/* Notes when nothing is left but waves from before the last gap, which had that gap to run in. */
static void time_to_end(struct long_launch *run)
{
    uint64_t look = max64(run->gaps.windows.latest.cycle / MARKS_PER_FILL, LEAST_MARK_CYCLES);

    while (run->first_tail_wave > 0 && run->stragglers.cycle == 0) {
        bool were_all_started = groups_left(run) == 0;

        if (!dispatch_run_until(run->machine, run->dispatch, run->machine->cycle + look)) {
            return;
        }
        if (were_all_started && !has_tail_waves(run)) {
            run->stragglers = mark_now(run);
        }
    }
    dispatch_run_until(run->machine, run->dispatch, NEVER);
}

static void run_windows_and_gaps(struct long_launch *run)
{
    while (!run->gaps.groups_wait && groups_left(run) > 0) {
        if (!time_to_next_mark(run)) {
            return;
        }

        struct mark mark = mark_now(run);

        if (groups_left(run) > 0 && gaps_add_mark(&run->gaps, &mark, groups_left(run)) &&
            !run_gap(run)) {
            return;
        }
    }
    time_to_end(run);
}

/* ---- The result ---- */

static void add_gaps(struct long_launch *run, struct run_result *result)
{
    struct machine *machine = run->machine;
    const struct mark *windows = &run->gaps.windows.total;
    struct mark overhang = {result->start_cycle + result->cycles, result->counters};
    struct gap_total total = {run->gaps.cycles, run->gaps.error_cycles};

    if (result->status == RUN_COMPLETE) {
        bool has_overhang = run->stragglers.cycle > 0 && run->stragglers.cycle < overhang.cycle;

        subtract_words(&overhang, &run->stragglers, sizeof overhang);
        total = gaps_total(&run->gaps, result->cycles, has_overhang ? &overhang : NULL);
    } else if (result->status == RUN_LIMIT && machine->cycle < run->request->cycle_limit) {
        total.cycles = run->request->cycle_limit - machine->cycle;
    }

    const struct skipped_work skipped = {side_run_counters(run->side), run->skipped, total.cycles};

    add_scaled_counters(machine, result, &skipped, &windows->counters, windows->cycle);
    result->is_estimate = true;
    result->cycles += total.cycles;
    result->error_cycles = max64(total.error_cycles, 1);
    result->skipped_instructions = run->skipped.instructions;
    machine->cycle += total.cycles;
}

struct work run_long_launch(struct machine *machine, struct dispatch *dispatch)
{
    const struct run_request *request = &dispatch->request;
    struct run_result *result = &dispatch->result;
    struct long_launch *run = calloc(1, sizeof *run);
    struct functional_run *side = run ? side_run_begin(machine, dispatch) : NULL;
    struct work work = {0};

    if (!side) {
        free(run);
        result->status = RUN_NO_MEMORY;
        return work;
    }
    run->machine = machine;
    run->request = request;
    run->dispatch = dispatch;
    run->grid = &parts_dispatcher(&machine->parts, 0, 0)->grids[dispatch->run.number];
    run->side = side;
    run->log_at_start = *request->method->log;
    run->first_cycle = machine->cycle;
    gaps_init(&run->gaps, &machine->model, kernel_run_group_count(&dispatch->run),
              groups_in_fill(&machine->model, &result->occupancy),
              result->occupancy.waves_per_group);

    if (dispatch_begin(machine, dispatch, true)) {
        run_windows_and_gaps(run);
        dispatch_end(machine, dispatch);
        work = work_of_timed(&result->counters);
        add_words(&work, &run->skipped, sizeof work);
    }
    if (run->skipped.waves > 0) {
        add_gaps(run, result);
    }

    side_run_end(side);
    gaps_destroy(&run->gaps);
    free(run);
    return work;
}
