/*
 * The device's address space: one reserved range of host memory, a deterministic allocator, and a
 * table that says which pages a kernel may touch. Pages cost nothing until they are touched.
 *
 * It changes only while the machine stands still. While that runs, every thread may read the page
 * table, and each L2 slice alone touches the bytes behind its addresses.
 *
 * A space may have generations. A buffer that takes the place of a freed one is then known to the
 * program by an address with a number in five bits above the range, so that an old pointer can be
 * told from a new one. Those bits are taken off before an access, which is thus as without them.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/bits.h"
#include "mem/space/allocation_tree.h"

#define SPACE_BASE UINT64_C(0x200000000000)

/* What a request's block number reaches, 1 TiB, less a margin so that a number plus one fits too.
 */
#define SPACE_MOST_RANGE_BYTES ((UINT64_C(1) << 40) - (UINT64_C(32) << 20))

enum {
    SPACE_PAGE_SHIFT = 12,
    SPACE_PAGE_BYTES = 1 << SPACE_PAGE_SHIFT,
    SPACE_GENERATION_SHIFT = 40,
    SPACE_GENERATIONS = 32,
};

enum page_rights {
    PAGE_READ = 1,
    PAGE_WRITE = 2,
    PAGE_PINNED = 4, /* no right: the page lies in the host's memory */
    PAGE_UNHASHED =
        8, /* nor this: it may hold the host's stray bytes, so a journal leaves it out */
};

enum space_change_kind {
    SPACE_ALLOCATED, /* `value` is its enum space_use */
    SPACE_FREED,
    SPACE_PROTECTED, /* with these rights */
    SPACE_PLACED,    /* on this GPU */
    SPACE_PLACED_IN_BLOCKS,
};

struct space_change {
    uint32_t kind, value;
    uint64_t address, bytes;
};

/* For a copy of the space in another process. */
struct space_listener {
    void (*before)(void *user);
    void (*after)(void *user, const struct space_change *change);
    void *user;
};

struct space {
    uint8_t *host; /* where SPACE_BASE is */
    uint8_t *page_rights;
    uint64_t range_bytes; /* it may be less than the capacity */
    uint64_t capacity_bytes, used_bytes, guard_bytes;
    struct allocation *allocations; /* a tree */
    size_t allocation_count;
    uint64_t full_range_bytes; /* had the host allowed it all; results go by this one alone */
    bool has_pinned_pages;     /* or has had */
    bool has_generations;
    uint8_t last_generation;   /* the highest that a buffer has had */
    uint8_t *page_generations; /* one more than that of the last buffer to be freed there, or 0 */
    void (*free_shadow)(void *shadow);     /* of an allocation that has one */
    const struct space_listener *listener; /* or NULL */
};

/* With `at_device_addresses`, host and device pointers are equal. Returns 0 or an errno value. */
int space_init(struct space *space, uint64_t capacity_bytes, uint64_t guard_bytes,
               bool at_device_addresses);
void space_destroy(struct space *space);

enum space_use {
    SPACE_UNCOUNTED, /* code, kernel arguments and scratch */
    SPACE_COUNTED,   /* the user's, which alone comes out of the capacity */
    SPACE_APART, /* the host's own, which must not spread the rest over more pages of the TLBs */
};

/* Returns the address of zeroed, writable pages, or 0 when there is no room. */
uint64_t space_allocate_as(struct space *space, uint64_t bytes, enum space_use use,
                           const char *label);

/* At a place that is known to be free and within the range. NULL without memory. */
struct allocation *space_allocate_at(struct space *space, uint64_t address, uint64_t bytes,
                                     uint64_t guard_bytes, enum space_use use, const char *label);

static inline uint64_t space_allocate(struct space *space, uint64_t bytes, bool counted,
                                      const char *label)
{
    return space_allocate_as(space, bytes, counted ? SPACE_COUNTED : SPACE_UNCOUNTED, label);
}

static inline bool space_is_cut_short(const struct space *space)
{
    return space->range_bytes < space->full_range_bytes;
}

/* False unless `address` came from space_allocate. */
bool space_free(struct space *space, uint64_t address);

/* False without memory. */
bool space_use_generations(struct space *space);

/* Gives a new allocation a generation, if the space has them. Returns its address with that. */
uint64_t space_renew(struct space *space, uint64_t address);

/* Changes the rights of the pages that the range touches. */
void space_protect(struct space *space, uint64_t address, uint64_t bytes, unsigned rights);

/* Around a change that is made elsewhere. */
void space_begin_change(const struct space *space);
void space_end_change(const struct space *space, const struct space_change *change);

/* Of a buffer. A larger one may well be used sparsely, and huge pages would make it costly. */
bool space_wants_huge_pages(uint64_t bytes);

static inline uint64_t space_mapped_bytes(uint64_t bytes)
{
    return round_up(max64(bytes, 1), SPACE_PAGE_BYTES);
}

/* The allocation that holds `address`, or else the one nearest to it; NULL if there are none. */
const struct allocation *space_nearest(const struct space *space, uint64_t address);

/* Goes through the allocations in the order of their addresses, from NULL to NULL. */
const struct allocation *space_next(const struct space *space, const struct allocation *previous);

/* 0 for an address that is far from any buffer. */
static inline uint64_t space_generation_of(const struct space *space, uint64_t address)
{
    uint64_t generation = (address - SPACE_BASE) >> SPACE_GENERATION_SHIFT;

    return generation <= space->last_generation ? generation : 0;
}

static inline uint64_t space_plain_address(const struct space *space, uint64_t address)
{
    return address - (space_generation_of(space, address) << SPACE_GENERATION_SHIFT);
}

static inline uint8_t *space_host(const struct space *space, uint64_t address)
{
    return space->host + (address - SPACE_BASE);
}

static inline bool space_is_pinned(const struct space *space, uint64_t address)
{
    return space->page_rights[(address - SPACE_BASE) >> SPACE_PAGE_SHIFT] & PAGE_PINNED;
}

static inline bool space_is_unhashed(const struct space *space, uint64_t address)
{
    return space->page_rights[(address - SPACE_BASE) >> SPACE_PAGE_SHIFT] & PAGE_UNHASHED;
}

/* Whether a kernel may touch these bytes, of which there are 1 to SPACE_PAGE_BYTES. */
static inline bool space_allows(const struct space *space, uint64_t address, unsigned bytes,
                                unsigned right)
{
    uint64_t offset = address - SPACE_BASE;

    return offset < space->range_bytes &&
           (space->page_rights[offset >> SPACE_PAGE_SHIFT] &
            space->page_rights[(offset + bytes - 1) >> SPACE_PAGE_SHIFT] & right);
}
