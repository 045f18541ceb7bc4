#include "cu/issue/wakeup.h"

#include "cu/memory/l1_cache.h"

static void lay_out_lines(struct data_cache *cache, struct layout *layout, size_t capacity)
{
    size_t slots = capacity / LINE_BYTES;

    cache->fills = layout_take(layout, slots * sizeof(struct miss *));
    cache->lines = layout_take(layout, slots * LINE_BYTES);
}

static size_t lines_bytes(size_t capacity)
{
    struct layout layout = {0};

    lay_out_lines(&(struct data_cache){0}, &layout, capacity);
    return layout.bytes;
}

static size_t pool_bytes(const struct cu_params *params)
{
    return (size_t)(params->lds.size_kib + params->l1.size_kib) * 1024;
}

static void lay_out(struct cu *cu, const struct cu_model *model, struct layout *layout)
{
    const struct cu_params *params = model->params;

    layout_take(layout, sizeof *cu);
    for (enum first_level_tlb tlb = 0; tlb < TLB_COUNT; tlb++) {
        small_tlb_lay_out(&cu->tlbs[tlb], layout, model->tlb->l1_entries);
    }
    cache_lay_out(&cu->instruction_cache, layout, params->instruction_cache.size_kib * 1024,
                  (struct cache_shape){params->instruction_cache.ways,
                                       params->instruction_cache.line_bytes, false, 1},
                  NULL, 0);
    cache_lay_out(
        &cu->scalar_cache.tags, layout, params->scalar_cache.size_kib * 1024,
        (struct cache_shape){params->scalar_cache.ways, params->scalar_cache.line_bytes, true, 1},
        NULL, 0);
    lay_out_lines(&cu->scalar_cache, layout, params->scalar_cache.size_kib * 1024);
    cache_lay_out(&cu->l1.tags, layout, pool_bytes(params),
                  (struct cache_shape){params->l1.ways, params->l1.line_bytes, true,
                                       (uint8_t)params->l1.banks},
                  &params->l1.policy, cu->number);
    cache_add_prefetcher(&cu->l1.tags, layout, &params->l1.prefetcher, cu->number);
    cu->scheduling = scheduling_lay_out(params, layout, cu->number);

    cu->waves = layout_take(layout, CU_SIMDS * params->waves_per_simd * sizeof *cu->waves);
    cu->usual_l1 = layout_take(layout, lines_bytes(params->l1.size_kib * 1024));
}

static size_t lay_out_storage(struct cu_dispatch *dispatch, const struct kernel_run *run,
                              uint8_t *storage)
{
    struct layout layout = {storage, 0};

    dispatch->lds = layout_take(&layout, (size_t)run->group_slots * run->lds_bytes);
    dispatch->vgprs = layout_take(&layout, (size_t)run->wave_slots * run->vgprs * sizeof(vgpr));
    return layout.bytes;
}

size_t cu_storage_bytes(const struct kernel_run *run)
{
    struct cu_dispatch scratch;

    return lay_out_storage(&scratch, run, NULL);
}

size_t cu_most_storage_bytes(const struct cu_params *params, enum isa_target target)
{
    const bool has_two_files =
        target_has(target, HAS_MATRIX_UNIT) && !target_has(target, HAS_UNIFIED_REGISTERS);
    struct kernel_run bound = {
        .group_slots = 1,
        .lds_bytes = (uint32_t)pool_bytes(params),
        .wave_slots = CU_SIMDS,
        .vgprs = has_two_files ? 2 * params->vgprs : params->vgprs,
    };

    return cu_storage_bytes(&bound);
}

size_t cu_bytes(const struct cu_model *model)
{
    struct cu scratch = {0};
    struct layout layout = {0};

    lay_out(&scratch, model, &layout);
    return layout.bytes;
}

void cu_model_lay_out(struct cu_model *model, struct layout *layout)
{
    model->dispatches =
        layout_take(layout, (MAX_DISPATCHES - 1) * model->count * sizeof *model->dispatches);
    model->large_l1s = layout_take(layout, model->count * lines_bytes(pool_bytes(model->params)));
}

static void init(struct cu *cu, const struct cu_model *model, unsigned number)
{
    struct layout layout = {(uint8_t *)cu, 0};

    cu->model = model;
    cu->number = number;
    cu->chiplet = number / model->memory->system.chiplet_cus;
    cu->tile = number / model->memory->system.tile_cus;
    cu->number_in_gpu = number % model->memory->system.gpu_cus;
    cu->scheduler = (const vegasim_scheduler *)model->params->scheduler.policy;
    cu->branch_taken_cycles = model->params->branch_taken_cycles;
    cu->page_shift = page_shift_of(model->tlb);
    cu->first_visit = NEVER;
    cu->credits = (int32_t)model->params->credits;
    lay_out(cu, model, &layout);
    translation_empty_tlbs(cu);

    for (unsigned simd = 0; simd < CU_SIMDS; simd++) {
        cu->next_visit[simd] = NEVER;
        cu->simds[simd].open = UINT64_MAX;
        cu->simds[simd].first_distant = cu->simds[simd].alarm = NEVER;
    }
}

/* As the CU first runs since the machine was last idle. */
static void activate(const struct part *part)
{
    const struct cu_model *model = part->shared;
    struct cu *cu = part->state;

    if (!cu->model) {
        init(cu, model, part->number);
    }
    cu->profile = model->profile ? profile_join(model->profile, cu) : NULL;
    cu->picks_oldest = cu->scheduler == &scheduler_oldest_first;
    cu->is_unhooked =
        cu->scheduler->is_local && !model->is_observed && !model->params->keeps_ieee_floats;
    if (cu->profile) {
        cu->departed = (struct cu_counters){0};
    }
}

static uint64_t run_part(const struct part *part, struct port *port)
{
    struct cu *cu = part->state;

    cu->port = port;
    cu->scratch = port->scratch;
    if (!cu_runs_fast(cu)) {
        return cu->model->run_hooked(cu, port->quantum_end);
    }
    if (!cu->picks_oldest) {
        return cu->model->run_with_policy(cu, port->quantum_end);
    }
    return cu->scratch->prefetch_backlog.count ? cu->model->run_prefetching(cu, port->quantum_end)
                                               : cu->model->run_fast(cu, port->quantum_end);
}

struct cu_model cu_model_of(const struct cu_params *params, const struct mem_params *memory,
                            const struct homes *homes, struct cu_links links,
                            enum host_vectors vectors)
{
    struct cu_model model = {
        .params = params,
        .kind = {.run = run_part, .activate = activate, .host_prefetch = cu_host_prefetch},
        .space = homes->space,
        .memory = memory,
        .homes = homes,
        .to_routers = links.to_routers,
        .to_l2 = links.to_l2,
        .to_pcie = links.to_pcie,
        .to_dispatcher = links.to_dispatcher,
        .to_tlb = links.to_tlb,
        .tlb = &memory->tlb,
        .slices = map_to_slices(&memory->l2, memory->system.chiplet_slices),
        .tile_slices = map_to_slices(&memory->l2, memory->system.tile_slices),
        .count = memory->system.cus,
        .run_fast = CHOOSE_VERSION(vectors, cu_run_fast),
        .run_prefetching = CHOOSE_VERSION(vectors, cu_run_prefetching),
        .run_with_policy = CHOOSE_VERSION(vectors, cu_run_with_policy),
        .run_hooked = CHOOSE_VERSION(vectors, cu_run_hooked),
    };

    if (params->simple_per_slot > 1) {
        model.run_fast = CHOOSE_VERSION(vectors, cu_run_pairing);
        model.run_prefetching = model.run_with_policy = model.run_fast;
    }
    for (unsigned lines = 0; lines <= BLOCK_LINES; lines++) {
        model.link_cycles[lines] =
            (uint32_t)divide_up(lines * LINE_BYTES, memory->link.bytes_per_cycle);
    }
    for (unsigned slot = 0; slot < CU_MAX_WAVES; slot++) {
        model.wave_ends[slot] = (struct wave_end){MESSAGE_WAVE_ENDED, (uint8_t)slot};
    }
    return model;
}

/* ---- Dispatches ---- */

static struct cu_dispatch *place_of(const struct cu *cu, unsigned number)
{
    return number == 0 ? (struct cu_dispatch *)&cu->first_dispatch
                       : &cu->model->dispatches[(number - 1) * cu->model->count + cu->number];
}

struct cu_dispatch *cu_dispatch_at(const struct cu *cu, unsigned number)
{
    return cu->dispatches >> number & 1 ? place_of(cu, number) : NULL;
}

/* The dispatcher lets a launch with another split of LDS and L1 only onto an idle CU. */
static void start_afresh(struct cu *cu, const struct kernel_run *run)
{
    const struct cu_params *params = cu->model->params;
    uint8_t *lines = run->l1_capacity <= params->l1.size_kib * 1024
                         ? cu->usual_l1
                         : cu->model->large_l1s + cu->number * lines_bytes(pool_bytes(params));

    lay_out_lines(&cu->l1, &(struct layout){lines, 0}, run->l1_capacity);
    if (cu->scheduling) {
        policy_zero_state(cu->scheduling->instance);
    }
    cu->waves_started = 0;
    cache_resize(&cu->l1.tags, run->l1_capacity);
}

struct cu_dispatch *cu_join(struct cu *cu, unsigned number, uint64_t now)
{
    const struct kernel_run *run = cu->model->runs[number];
    struct cu_dispatch *dispatch = place_of(cu, number);
    bool has_joined = cu->dispatches >> number & 1;

    if (likely(has_joined && cu->l1_capacity == run->l1_capacity)) {
        return dispatch;
    }
    if (!cu->resident) {
        start_afresh(cu, run);
    }
    cu->l1_capacity = run->l1_capacity;
    data_cache_empty(&cu->l1);
    data_cache_empty(&cu->scalar_cache);
    scalar_cache_forget_recent(cu);
    if (cu->tlb_flushes != cu->model->tlb_flushes) {
        translation_empty_tlbs(cu);
    }

    if (!has_joined) {
        cu->dispatches |= 1U << number;
        dispatch->run = run;
        dispatch->code_start = run->launch->program->address - SPACE_BASE;
        dispatch->code_dwords = (uint32_t)run->launch->program->dwords;
        dispatch->stretches = run->launch->program->stretches;
        dispatch->first_wave_start = NEVER;
        fetch_warm(cu, dispatch->code_start + run->launch->warm.code_offset,
                   run->launch->warm.code_bytes);
        translation_warm(cu, &run->launch->warm, now);
        lay_out_storage(dispatch, run,
                        run->storage + (cu->number - run->first_stored_cu) * run->storage_stride);
        profile_enter(cu->profile, cu->port->thread);
    }
    return dispatch;
}

uint64_t cu_slots_of(const struct cu *cu, const struct cu_dispatch *dispatch)
{
    uint64_t own = 0;

    for (uint64_t slots = cu->resident; slots; slots &= slots - 1) {
        own |= cu->waves[lowest_bit(slots)].dispatch == dispatch ? slots & -slots : 0;
    }
    return own;
}

struct cu_counters cu_dispatch_counters(const struct cu *cu, const struct cu_dispatch *dispatch)
{
    struct cu_counters counters = dispatch->counters;

    for (uint64_t slots = cu_counts_early(cu) ? cu_slots_of(cu, dispatch) : 0; slots;
         slots &= slots - 1) {
        early_uncount(&cu->waves[lowest_bit(slots)], &counters);
    }
    return counters;
}

struct cu_counters cu_counters_so_far(const struct cu *cu)
{
    struct cu_counters sum = cu->departed;

    for (uint32_t numbers = cu->dispatches; numbers; numbers &= numbers - 1) {
        const struct cu_counters own = cu_dispatch_counters(cu, place_of(cu, lowest_bit(numbers)));

        add_words(&sum, &own, sizeof sum);
    }
    return sum;
}

static uint64_t all_slots(const struct cu_counters *counters)
{
    uint64_t slots = 0;

    for (size_t use = 0; use < sizeof counters->slots / sizeof *counters->slots; use++) {
        slots += counters->slots[use];
    }
    return slots;
}

void cu_count_policies(const struct cu *cu, uint64_t sums[POLICY_COUNTERS], bool empties)
{
    policy_count(cu->scheduling ? cu->scheduling->instance : NULL, sums, empties);
    cache_count_policies(&cu->l1.tags, sums, empties);
}

void cu_settle_counters(struct cu *cu, struct cu_dispatch *dispatch, uint64_t cycle)
{
    struct cu_counters *counters = &dispatch->counters;

    *counters = cu_dispatch_counters(cu, dispatch);
    for (uint64_t slots = cu_slots_of(cu, dispatch); slots; slots &= slots - 1) {
        struct wave *wave = &cu->waves[lowest_bit(slots)];

        charge_wait(cu, wave, cu_stall_reason(cu, wave, cycle), cycle);
        counters->wave_cycles += wave->charged_until - wave->start_cycle;
    }

    if (cu_runs_fast(cu)) {
        counters->slots[STALL_ARBITER_NOT_WIN] +=
            counters->wave_cycles / SLOT_CYCLES - all_slots(counters);
    }
    count_instruction_classes(counters);
}

void cu_leave(struct cu *cu, struct cu_dispatch *dispatch)
{
    if (cu->profile) {
        add_words(&cu->departed, &dispatch->counters, sizeof cu->departed);
    }
    cu->dispatches &= ~(1U << dispatch->run->number);
    *dispatch = (struct cu_dispatch){0};
}
