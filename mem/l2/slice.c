#include "mem/l2/slice.h"

#include "mem/l2/host_prefetch.h"
#include "mem/l2/written_lines.h"

uint64_t l2_capacity_bytes(const struct mem_params *params)
{
    uint64_t share = (uint64_t)params->l2.size_kib * 1024 / params->l2.slices;

    return cache_bytes_in_sets(share, params->l2.ways, params->l2.line_bytes) * params->l2.slices;
}

uint64_t infinity_cache_capacity_bytes(const struct mem_params *params)
{
    const struct infinity_cache_params *cache = &params->infinity_cache;
    uint64_t share = (uint64_t)cache->size_kib * 1024 / params->l2.slices;

    return cache_bytes_in_sets(share, cache->ways, cache->line_bytes) * params->l2.slices;
}

/* Only a few slices that share a vast memory have more lines each than a tag can number. */
static struct cache_shape shape_of(const struct slice_model *model)
{
    const struct mem_params *params = model->params;
    const bool is_l2 = !has_infinity_cache(params);
    uint32_t line_bytes = is_l2 ? params->l2.line_bytes : params->infinity_cache.line_bytes;
    uint64_t share_bytes = is_l2 ? model->space->full_range_bytes / model->slices.over.places +
                                       params->l2.interleave_bytes
                                 : (uint64_t)model->chiplet_pages * params->system.gpu_chiplets *
                                       model->page_blocks * BLOCK_BYTES;

    return (struct cache_shape){.ways = is_l2 ? params->l2.ways : params->infinity_cache.ways,
                                .line_bytes = line_bytes,
                                .tags_blocks = share_bytes / line_bytes >= UINT32_MAX};
}

/* With a layout that only measures, nothing but `*slice` is written. */
static void lay_out(struct slice *slice, const struct slice_model *model, struct layout *layout)
{
    const struct mem_params *params = model->params;
    const bool is_l2 = !has_infinity_cache(params);
    uint64_t capacity =
        (is_l2 ? l2_capacity_bytes(params) : infinity_cache_capacity_bytes(params)) /
        params->l2.slices;
    uint32_t index = slice->number - model->to_cus.from->first;
    struct slice_job *jobs;

    layout_take(layout, sizeof *slice);
    slice->channels = layout_take(layout, model->channels.over.places * sizeof *slice->channels);

    for (unsigned i = 0; i < model->channels.over.places; i++) {
        struct dram_channel channel = {.next_choice = NEVER, .timing = &model->dram};

        channel.banks = layout_take(layout, params->dram.banks * sizeof *channel.banks);
        channel.backlog =
            layout_take(layout, (model->dram.backlog_mask + 1) * sizeof *channel.backlog);
        channel.policy =
            policy_lay_out(&params->dram.policy, layout, index * model->channels.over.places + i);
        if (layout->base) {
            slice->channels[i].dram = channel;
        }
    }

    cache_lay_out(&slice->tags, layout, capacity, shape_of(model),
                  is_l2 ? &params->l2.policy : NULL, index);
    if (is_l2) {
        cache_add_prefetcher(&slice->tags, layout, &params->l2.prefetcher, index);
    }
    slice->dirty_ways = layout_take(layout, dirty_words(&slice->tags) * sizeof(uint16_t));
    jobs = layout_take(layout, params->l2.misses * sizeof *jobs);
    slice->partial_ways = layout_take(layout, dirty_words(&slice->tags) * sizeof(uint16_t));
    slice->written_bytes = layout_take(layout, capacity / LINE_BYTES * sizeof(uint64_t));
    slice->chiplet_l2 = is_l2 ? NULL : chiplet_l2_lay_out(params, layout, index);
    slice->clean_rank = max32(slice->tags.ways * params->l2.dirty_percent / 100, 1);
    for (uint32_t i = params->l2.misses; jobs && i > 0; i--) {
        slice_free_job(slice, &jobs[i - 1]);
    }
}

size_t slice_bytes(const struct slice_model *model)
{
    struct slice scratch = {0};
    struct layout layout = {0};

    lay_out(&scratch, model, &layout);
    return layout.bytes;
}

static void init(struct slice *slice, const struct slice_model *model, unsigned number)
{
    const uint64_t golden_ratio = 0x9e3779b1;
    struct layout layout = {(uint8_t *)slice, 0};

    slice->model = model;
    slice->number = number;
    slice->next_choice = NEVER;
    lay_out(slice, model, &layout);

    /* Channels refresh at different times. */
    for (unsigned i = 0; i < model->channels.over.places; i++) {
        uint32_t phase = (uint32_t)((number * model->channels.over.places + i + 1) * golden_ratio);

        slice->channels[i].dram.next_refresh = (model->dram.refi >> 8) * (phase >> 24);
    }
}

/* A slice keeps its lines and its queues from launch to launch. */
static void activate(const struct part *part)
{
    struct slice *slice = part->state;

    if (!slice->model) {
        init(slice, part->shared, part->number);
    }
}

static uint64_t next_event(const struct part *part)
{
    const struct slice *slice = part->state;

    return slice->model ? slice->next_choice : NEVER;
}

void slice_restart_meters(const struct slice_model *model, unsigned index, uint64_t cycle)
{
    struct meter *meters = model->meters[index].of;

    meter_restart(&meters[METER_L2_BUSY], 1, cycle);
    meter_restart(&meters[METER_L2_BYTES], model->params->l2.bytes_per_cycle, cycle);
    meter_restart(&meters[METER_DRAM_READS], TICKS_PER_CYCLE, cycle);
    meter_restart(&meters[METER_DRAM_WRITES], TICKS_PER_CYCLE, cycle);
    meter_restart(&meters[METER_FABRIC], TICKS_PER_CYCLE, cycle);
    meter_restart(&meters[METER_INFINITY_BUSY], 1, cycle);
}

uint64_t slice_block_address(const struct slice *slice, uint32_t block)
{
    const struct slice_model *model = slice->model;
    const struct address_map *slices = &model->slices;

    if (slice->chiplet_l2) {
        uint32_t page = block / model->page_blocks;

        page = page % model->chiplet_pages * model->params->system.gpu_chiplets +
               page / model->chiplet_pages;
        block = page * model->page_blocks + block % model->page_blocks;
    }

    const struct dealt dealt = {slice_index(slice) % slices->over.places, block};

    return SPACE_BASE + address_map_number_of(slices, dealt) * BLOCK_BYTES;
}

/* It takes no time: that is left to the gap between two launches. */
static void release(struct slice *slice, struct slice_counters *counters, enum release kind)
{
    uint64_t lines = clean_all_lines(slice) * cache_line_sectors(&slice->tags);

    if (kind == RELEASE_COUNTED) {
        counters->TCC_EA_WRREQ += lines;
        counters->l2_released_lines += lines;
    }
}

void slice_close_account(struct slice *slice, struct account *account)
{
    enum release kind = slice->model->releases[account - slice->accounts];

    /* The Infinity Cache lies behind all that use memory, and so need not write back. */
    if (kind != RELEASE_NONE && !slice->chiplet_l2 &&
        account->counters.TCC_HIT + account->counters.TCC_MISS > 0) {
        if (kind == RELEASE_COUNTED && slice->model->logs) {
            request_log_release(slice, (unsigned)(account - slice->accounts));
        }
        release(slice, &account->counters, kind);
    }
}

void slice_count_policies(const struct slice *slice, uint64_t sums[POLICY_COUNTERS], bool empties)
{
    cache_count_policies(slice->chiplet_l2 ? &slice->chiplet_l2->tags : &slice->tags, sums,
                         empties);
    for (unsigned i = 0; i < slice->model->channels.over.places; i++) {
        policy_count(slice->channels[i].dram.policy, sums, empties);
    }
}

static void put_behind_l2(struct slice_model *model, uint32_t gpu_clock_mhz,
                          enum host_vectors vectors)
{
    const struct mem_params *params = model->params;
    const uint32_t slices = model->slices.over.places;
    const uint64_t blocks = model->space->full_range_bytes / BLOCK_BYTES / slices +
                            params->l2.interleave_bytes / BLOCK_BYTES;

    model->kind.run = CHOOSE_VERSION(vectors, slice_run_behind_l2);
    model->first_other = 0;
    model->fabric_line_ticks =
        divide_up((uint64_t)LINE_BYTES * TICKS_PER_CYCLE * gpu_clock_mhz * params->l2.slices,
                  params->infinity_cache.fabric_gb_s * UINT64_C(1000));
    model->page_blocks = max32((1U << model->homes->granule_shift) / slices, 1);
    model->chiplet_pages =
        (uint32_t)divide_up(blocks, (uint64_t)model->page_blocks * params->system.gpu_chiplets);
    for (unsigned lines = 0; lines <= BLOCK_LINES; lines++) {
        model->line_cycles[lines] =
            (uint32_t)divide_up(lines * LINE_BYTES, params->infinity_cache.bytes_per_cycle);
    }
}

struct slice_model slice_model_of(const struct mem_params *params, uint32_t gpu_clock_mhz,
                                  const struct homes *homes, struct slice_links links,
                                  enum host_vectors vectors)
{
    uint64_t channels = divide_up(params->dram.channels, params->l2.slices);
    struct slice_model model = {
        .params = params,
        .space = homes->space,
        .homes = homes,
        .to_slices = links.to_slices,
        .to_dispatchers = links.to_dispatchers,
        .first_other = links.to_tlbs.to->first,
        .kind = {.run = CHOOSE_VERSION(vectors, slice_run),
                 .next_event = next_event,
                 .activate = activate,
                 .host_prefetch = slice_host_prefetch},
        .to_cus = links.to_cus,
        .to_copy_engines = links.to_copy_engines,
        .to_tlbs = links.to_tlbs,
        .to_routers = links.to_routers,
        .first_tlb = links.to_tlbs.to->first,
        .slices = map_to_slices(&params->l2, params->system.chiplet_slices),
        .channels = map_to_channels(&params->dram, (uint32_t)channels),
        .dram = dram_timing_of(&params->dram, gpu_clock_mhz, channels * params->l2.slices,
                               params->l2.misses),
    };

    for (unsigned lines = 0; lines <= BLOCK_LINES; lines++) {
        model.line_cycles[lines] =
            (uint32_t)divide_up(lines * LINE_BYTES, params->l2.bytes_per_cycle);
        model.l2_cycles[false][lines] = model.line_cycles[lines];
        model.l2_cycles[true][lines] =
            (uint32_t)divide_up(lines * LINE_BYTES * 100,
                                (uint64_t)params->l2.bytes_per_cycle * params->l2.write_percent);
    }
    model.has_losses = params->l2.rate_percent < 100 || params->l2.write_percent < 100;
    if (has_infinity_cache(params)) {
        put_behind_l2(&model, gpu_clock_mhz, vectors);
    }
    return model;
}
