#include "mem/space/space.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/bits.h"
#include "base/pages.h"

/*
 * Beyond twice the capacity, which allows for fragmentation and guards: room for code and scratch.
 */
#define EXTRA_RANGE_BYTES (UINT64_C(16) << 30)

enum {
    /* An access just below the first buffer is still inside the range, and is diagnosed alike. */
    FIRST_OFFSET = HUGE_PAGE_BYTES,
    APART_OFFSET = 1 << 30,
    HUGE_PAGES_UP_TO_BYTES = 512 << 20,
    LEAST_RANGE_BYTES = 64 << 20,
};

static size_t table_bytes(const struct space *space)
{
    return (space->range_bytes >> SPACE_PAGE_SHIFT) + 2;
}

static uint8_t *reserve_at_base(size_t bytes)
{
    void *base = (void *)(uintptr_t)SPACE_BASE; // NOLINT(performance-no-int-to-ptr)
    void *host = mmap(base, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);

    return host == MAP_FAILED ? NULL : host;
}

/*
 * A host that limits address space, as clusters do, gives a shorter range. Allocation is first-fit,
 * so whatever still fits has the same addresses. A quarter of what was to be had is given back.
 */
static void reserve_range(struct space *space, bool at_device_addresses)
{
    uint64_t bytes = space->full_range_bytes;

    space->range_bytes = bytes;
    while (!(space->host = at_device_addresses ? reserve_at_base(bytes) : pages_reserve(bytes))) {
        if (errno != ENOMEM || bytes < LEAST_RANGE_BYTES) {
            return;
        }
        bytes -= round_up(bytes / 8, HUGE_PAGE_BYTES);
    }
    if (bytes < space->full_range_bytes) {
        space->range_bytes = bytes - round_up(bytes / 4, HUGE_PAGE_BYTES);
        pages_release(space->host + space->range_bytes, bytes - space->range_bytes);
    }
}

int space_init(struct space *space, uint64_t capacity_bytes, uint64_t guard_bytes,
               bool at_device_addresses)
{
    *space = (struct space){
        .full_range_bytes = min64(2 * capacity_bytes + EXTRA_RANGE_BYTES, SPACE_MOST_RANGE_BYTES),
        .capacity_bytes = capacity_bytes,
        .guard_bytes = round_up(guard_bytes, SPACE_PAGE_BYTES),
    };

    reserve_range(space, at_device_addresses);
    space->page_rights = space->host ? pages_reserve(table_bytes(space)) : NULL;
    if (!space->page_rights) {
        int cause = errno;

        space_destroy(space);
        return cause;
    }
    madvise(space->host, space->range_bytes, MADV_DONTDUMP);
    return 0;
}

void space_destroy(struct space *space)
{
    while (space->allocations) {
        struct allocation *root = space->allocations;

        space->allocations = allocation_tree_remove(root, root);
        free(root);
    }
    pages_release(space->host, space->range_bytes);
    pages_release(space->page_rights, table_bytes(space));
    pages_release(space->page_generations, table_bytes(space));
    *space = (struct space){0};
}

void space_begin_change(const struct space *space)
{
    if (space->listener) {
        space->listener->before(space->listener->user);
    }
}

void space_end_change(const struct space *space, const struct space_change *change)
{
    if (space->listener) {
        space->listener->after(space->listener->user, change);
    }
}

bool space_wants_huge_pages(uint64_t bytes)
{
    return bytes >= HUGE_PAGE_BYTES && bytes <= HUGE_PAGES_UP_TO_BYTES;
}

static void set_rights(struct space *space, uint64_t address, uint64_t bytes, unsigned rights)
{
    uint64_t first = (address - SPACE_BASE) >> SPACE_PAGE_SHIFT;
    uint64_t end = divide_up(address - SPACE_BASE + bytes, SPACE_PAGE_BYTES);

    if (bytes > 0) {
        memset(space->page_rights + first, (int)rights, end - first);
    }
}

struct allocation *space_allocate_at(struct space *space, uint64_t address, uint64_t bytes,
                                     uint64_t guard_bytes, enum space_use use, const char *label)
{
    const bool counted = use == SPACE_COUNTED;
    const uint64_t guarded_bytes = space_mapped_bytes(bytes) + guard_bytes;
    struct allocation *allocation = malloc(sizeof *allocation + strlen(label) + 1);

    if (!allocation) {
        return NULL;
    }
    *allocation = (struct allocation){
        .address = address, .bytes = bytes, .end = address + guarded_bytes, .counted = counted};
    memcpy(allocation->label, label, strlen(label) + 1);

    space_begin_change(space);
    space->allocations = allocation_tree_insert(space->allocations, allocation);
    space->allocation_count++;
    space->used_bytes += counted ? bytes : 0;

    set_rights(space, address, space_mapped_bytes(bytes), PAGE_READ | PAGE_WRITE);
    if (counted && space_wants_huge_pages(bytes)) {
        pages_prefer_huge(space_host(space, address),
                          min64(guarded_bytes, SPACE_BASE + space->range_bytes - address));
    }
    space_end_change(space, &(struct space_change){SPACE_ALLOCATED, use, address, bytes});
    return allocation;
}

uint64_t space_allocate_as(struct space *space, uint64_t bytes, enum space_use use,
                           const char *label)
{
    const uint64_t lowest = SPACE_BASE + (use == SPACE_APART ? APART_OFFSET : FIRST_OFFSET);

    if (bytes >
        (use == SPACE_COUNTED ? space->capacity_bytes - space->used_bytes : space->range_bytes)) {
        return 0;
    }

    uint64_t guarded_bytes = space_mapped_bytes(bytes) + space->guard_bytes;
    uint64_t address = allocation_tree_first_gap(space->allocations, lowest, guarded_bytes);

    if (address + space_mapped_bytes(bytes) > SPACE_BASE + space->range_bytes) {
        return 0;
    }
    return space_allocate_at(space, address, bytes, space->guard_bytes, use, label ?: "a buffer")
               ? address
               : 0;
}

bool space_use_generations(struct space *space)
{
    space->page_generations = pages_reserve(table_bytes(space));
    space->has_generations = space->page_generations;
    return space->has_generations;
}

static uint8_t *generations_of(const struct space *space, const struct allocation *allocation,
                               size_t *pages)
{
    *pages = space->page_generations ? space_mapped_bytes(allocation->bytes) / SPACE_PAGE_BYTES : 0;
    return *pages ? space->page_generations + (allocation->address - SPACE_BASE) / SPACE_PAGE_BYTES
                  : NULL;
}

/* The next after the highest of those that it replaces. Past the last, one that none of them has.
 */
uint64_t space_renew(struct space *space, uint64_t address)
{
    struct allocation *allocation = allocation_tree_up_to(space->allocations, address);
    size_t pages;
    const uint8_t *earlier = generations_of(space, allocation, &pages);
    uint64_t taken = 1;

    for (size_t page = 0; page < pages; page++) {
        taken |= bit(earlier[page]);
    }

    unsigned next = highest_bit(taken);

    allocation->generation =
        (uint8_t)((next < SPACE_GENERATIONS ? next : lowest_bit(~(taken >> 1 | 1))) %
                  SPACE_GENERATIONS);
    space->last_generation = (uint8_t)max32(space->last_generation, allocation->generation);
    return address + ((uint64_t)allocation->generation << SPACE_GENERATION_SHIFT);
}

static void forget(const struct space *space, const struct allocation *allocation)
{
    size_t pages;
    uint8_t *generations = generations_of(space, allocation, &pages);

    if (generations) {
        memset(generations, allocation->generation + 1, pages);
    }
    if (allocation->shadow) {
        space->free_shadow(allocation->shadow);
    }
}

bool space_free(struct space *space, uint64_t address)
{
    struct allocation *allocation = allocation_tree_up_to(space->allocations, address);

    if (!allocation || allocation->address != address) {
        return false;
    }

    forget(space, allocation);
    space_begin_change(space);
    set_rights(space, address, space_mapped_bytes(allocation->bytes), 0);
    pages_clear(space_host(space, address), space_mapped_bytes(allocation->bytes));
    space->used_bytes -= allocation->counted ? allocation->bytes : 0;
    space->allocations = allocation_tree_remove(space->allocations, allocation);
    space->allocation_count--;
    space_end_change(space, &(struct space_change){SPACE_FREED, 0, address, allocation->bytes});
    free(allocation);
    return true;
}

void space_protect(struct space *space, uint64_t address, uint64_t bytes, unsigned rights)
{
    space_begin_change(space);
    set_rights(space, address, bytes, rights);
    space->has_pinned_pages |= (rights & PAGE_PINNED) != 0;
    space_end_change(space, &(struct space_change){SPACE_PROTECTED, rights, address, bytes});
}

const struct allocation *space_nearest(const struct space *space, uint64_t address)
{
    const struct allocation *below = allocation_tree_up_to(space->allocations, address);

    if (below && address < below->address + below->bytes) {
        return below;
    }

    const struct allocation *above = allocation_tree_above(space->allocations, address);

    if (!below || !above) {
        return below ? below : above;
    }
    return address - (below->address + below->bytes) < above->address - address ? below : above;
}

const struct allocation *space_next(const struct space *space, const struct allocation *previous)
{
    return allocation_tree_above(space->allocations, previous ? previous->address : 0);
}
