/* Device memory: its allocations at their addresses, their rights, homes and bytes. */
#include "engine/capture/state/state.h"

#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"

enum {
    MOST_LABEL_BYTES = 1 << 16
};

enum use {
    USE_OTHER,
    USE_BUFFER,         /* it comes out of the capacity */
    USE_PRIVATE_MEMORY, /* of this launch */
};

/* Its payload is its label. `placed_bytes` are those that private memory has dealt to chiplets. */
BYTES_SECTION(allocation, address, size, guard_bytes, use, gpu, placed_bytes, generation);
TABLE_SECTION(rights, address, size, can_read, can_write, is_pinned, is_hosts);
TABLE_SECTION(first_touches, address, chiplet);
BYTES_SECTION(memory, address); /* what no such section has is zero */

/* ---- Saving ---- */

static uint64_t end_of(const struct allocation *allocation)
{
    return allocation->address + space_mapped_bytes(allocation->bytes);
}

static void save_allocation(const struct saving *saving, const struct allocation *allocation)
{
    const struct machine *machine = saving->gpu->machine;
    const struct scratch_memory *scratch = &machine->scratch[saving->number];
    const bool is_scratch = allocation->address == scratch->address;
    const struct allocation_row row = {
        .address = allocation->address,
        .size = allocation->bytes,
        .guard_bytes = allocation->end - end_of(allocation),
        .use = is_scratch            ? USE_PRIVATE_MEMORY
               : allocation->counted ? USE_BUFFER
                                     : USE_OTHER,
        .gpu = machine_gpu_of(machine, allocation->address),
        .placed_bytes = is_scratch ? scratch->homed_bytes : 0,
        .generation = allocation->generation,
    };

    capture_put_bytes(saving->writer, &allocation_section, &row, allocation->label,
                      min64(strlen(allocation->label), MOST_LABEL_BYTES));
}

static unsigned rights_at(const struct space *space, uint64_t address)
{
    return space->page_rights[(address - SPACE_BASE) >> SPACE_PAGE_SHIFT];
}

static unsigned is_used_at(const struct space *space, uint64_t address)
{
    return !bytes_are_zero(space_host(space, address), SPACE_PAGE_BYTES);
}

/* The end of the run of pages from `address` on of which `kind_at` says the same. */
static uint64_t end_of_run(const struct space *space, uint64_t address, uint64_t end,
                           unsigned (*kind_at)(const struct space *space, uint64_t address))
{
    const unsigned kind = kind_at(space, address);

    do {
        address += SPACE_PAGE_BYTES;
    } while (address < end && kind_at(space, address) == kind);
    return address;
}

static void save_rights(const struct saving *saving, const struct allocation *allocation)
{
    const struct space *space = &saving->gpu->space;

    for (uint64_t start = allocation->address, end; start < end_of(allocation); start = end) {
        unsigned rights = rights_at(space, start);

        end = end_of_run(space, start, end_of(allocation), rights_at);
        PUT_ROW(saving->writer, rights, start, end - start, !!(rights & PAGE_READ),
                !!(rights & PAGE_WRITE), !!(rights & PAGE_PINNED), !!(rights & PAGE_UNHASHED));
    }
}

static bool is_placed_by_touch(const struct homes *homes, uint32_t block)
{
    return homes->of_page && homes->of_page[block >> PAGE_BLOCKS_SHIFT] & HOME_BY_TOUCH;
}

static void save_touches(const struct saving *saving, const struct allocation *allocation)
{
    const struct homes *homes = &saving->parts->homes;
    const uint64_t granule_bytes = (uint64_t)BLOCK_BYTES << homes->granule_shift;
    uint32_t block;

    for (uint64_t address = allocation->address; homes->of_page && address < end_of(allocation);
         address = round_up(address + 1, granule_bytes)) {
        if (block_at(address, &block) && is_placed_by_touch(homes, block) &&
            homes_find(homes, block, NEVER) != NO_HOME) {
            PUT_ROW(saving->writer, first_touches, address, homes_find(homes, block, NEVER));
        }
    }
}

static void save_bytes(const struct saving *saving, const struct allocation *allocation)
{
    const struct space *space = &saving->gpu->space;

    for (uint64_t start = allocation->address, end; start < end_of(allocation); start = end) {
        end = end_of_run(space, start, end_of(allocation), is_used_at);
        if (is_used_at(space, start)) {
            capture_put_bytes(saving->writer, &memory_section, &(struct memory_row){start},
                              space_host(space, start), end - start);
        }
    }
}

void memory_save(const struct saving *saving)
{
    static void (*const steps[])(const struct saving *, const struct allocation *) = {
        save_allocation, save_rights, save_touches, save_bytes};

    for (size_t step = 0; step < sizeof steps / sizeof *steps; step++) {
        for (const struct allocation *next = NULL;
             (next = space_next(&saving->gpu->space, next));) {
            steps[step](saving, next);
        }
    }
}

/* ---- Loading ---- */

static bool refuse_as_too_large(const struct loading *loading)
{
    return capture_refuse(loading->reader, VEGASIM_NO_DEVICE_MEMORY,
                          "the memory of %s does not fit on a GPU of %s; raise dram.size_mib%s",
                          capture_path(loading->reader),
                          text_bytes(model_gpu_memory_bytes(&loading->gpu->model)).text,
                          space_is_cut_short(&loading->gpu->space) ? " or `ulimit -v`" : "");
}

static void place(const struct loading *loading, const struct allocation_row *row, unsigned device)
{
    struct machine *machine = loading->gpu->machine;

    machine_place(machine, row->address, max64(row->size, 1), device);
    if (row->use == USE_PRIVATE_MEMORY) {
        machine->scratch[loading->number] =
            (struct scratch_memory){row->address, row->size, row->placed_bytes};
        machine_place_afresh(machine, row->address, row->placed_bytes, device);
    }
}

static bool load_allocation(struct loading *loading, const void *fields)
{
    const struct allocation_row *row = fields;
    vegasim_gpu *gpu = loading->gpu;
    const unsigned device = (unsigned)(row->gpu % gpu->model.mem.system.gpus);
    const struct allocation *last = allocation_tree_up_to(gpu->space.allocations, UINT64_MAX);
    const uint64_t counted_bytes = row->use == USE_BUFFER ? row->size : 0;

    if (row->address < (last ? last->end : SPACE_BASE) || row->use > USE_PRIVATE_MEMORY ||
        max64(row->address - SPACE_BASE, max64(row->size, row->guard_bytes)) >
            SPACE_MOST_RANGE_BYTES ||
        (row->address | row->guard_bytes) % SPACE_PAGE_BYTES || row->placed_bytes > row->size ||
        row->generation >= SPACE_GENERATIONS) {
        return false;
    }
    if (row->address - SPACE_BASE + space_mapped_bytes(row->size) > gpu->space.range_bytes ||
        gpu->used_bytes[device] + counted_bytes > model_gpu_memory_bytes(&gpu->model)) {
        return refuse_as_too_large(loading);
    }

    char *label = capture_read_whole(loading->reader, MOST_LABEL_BYTES);
    struct allocation *made =
        label ? space_allocate_at(&gpu->space, row->address, row->size, row->guard_bytes,
                                  counted_bytes ? SPACE_COUNTED : SPACE_UNCOUNTED, label)
              : NULL;

    free(label);
    if (made) {
        made->generation = (uint8_t)row->generation;
        gpu->used_bytes[device] += counted_bytes;
        place(loading, row, device);
    }
    return made;
}

static bool load_rights(struct loading *loading, const void *fields)
{
    const struct rights_row *row = fields;

    if (!allocation_holding(&loading->gpu->space, row->address, row->size)) {
        return false;
    }
    space_protect(&loading->gpu->space, row->address, row->size,
                  (row->can_read ? PAGE_READ : 0U) | (row->can_write ? PAGE_WRITE : 0U) |
                      (row->is_pinned ? PAGE_PINNED : 0U) | (row->is_hosts ? PAGE_UNHASHED : 0U));
    return true;
}

static bool load_touch(struct loading *loading, const void *fields)
{
    const struct first_touches_row *row = fields;
    const struct homes *homes = &loading->parts->homes;
    uint32_t block;

    if (!allocation_holding(&loading->gpu->space, row->address, 1) ||
        !block_at(row->address, &block) || row->chiplet >= MODEL_MAX_CHIPLETS) {
        return false;
    }
    if (loading_has_same(loading, "system.gpus gpu.chiplets") && is_placed_by_touch(homes, block)) {
        homes_touch(homes, block, (uint32_t)row->chiplet, 0);
    }
    return true;
}

static bool load_bytes(struct loading *loading, const void *fields)
{
    const struct memory_row *row = fields;
    const struct space *space = &loading->gpu->space;
    uint64_t bytes = capture_bytes_left(loading->reader);

    return allocation_holding(space, row->address, bytes) &&
           capture_read(loading->reader, space_host(space, row->address), bytes);
}

const struct loader memory_loaders[] = {
    {&allocation_section, load_allocation},
    {&rights_section, load_rights},
    {&first_touches_section, load_touch},
    {&memory_section, load_bytes},
    {0},
};
