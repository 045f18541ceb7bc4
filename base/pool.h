/*
 * Memory for short-lived records, in whole host cache lines. Each thread has a pool, and a record
 * may be given back to any of them. What is given back is taken again first, so it is still warm.
 *
 * The pools share a depot. A thread leaves its free records there whenever it stops work, and one
 * that runs out looks there first. So no pool hoards what another keeps allocating.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/hints.h"
#include "base/pages.h"

enum {
    POOL_LINE_BYTES = HOST_LINE_BYTES,
    POOL_MAX_LINES = 138,
};

struct pool_link {
    struct pool_link *next;
    struct pool_link *next_list; /* in the depot */
};

/* Starts as all zeros, and then pool_depot_empty. */
struct pool_depot {
    pthread_mutex_t lock;
    struct pool_link *chunks;
    struct pool_link *lists[POOL_MAX_LINES + 1]; /* by size */
    size_t chunk_count;
};

/* Starts as all zeros but for `depot`. */
struct pool {
    uint8_t *fresh, *end;
    struct pool_link *free[POOL_MAX_LINES + 1]; /* by size */
    struct pool_depot *depot;
    size_t chunk_count;
};

/* The rare parts of pool_reserve and pool_take. */
bool pool_grow(struct pool *pool, size_t lines);
struct pool_link *pool_restock(struct pool *pool, unsigned lines);

/* Leaves the free records at the depot. */
void pool_deposit(struct pool *pool);

/* Frees every record of every pool. Each pool must then start anew. */
void pool_depot_empty(struct pool_depot *depot);

/* Makes sure that so many lines can be taken. False without memory. */
static inline bool pool_reserve(struct pool *pool, size_t lines)
{
    return (size_t)(pool->end - pool->fresh) >= lines * POOL_LINE_BYTES || pool_grow(pool, lines);
}

static inline void *pool_take(struct pool *pool, unsigned lines)
{
    struct pool_link *link = pool->free[lines];

    if (unlikely(!link)) {
        link = pool_restock(pool, lines);
    }
    pool->free[lines] = link->next;
    __builtin_prefetch(link->next, 1);
    return link;
}

static inline void pool_give(struct pool *pool, void *item, unsigned lines)
{
    struct pool_link *link = item;

    link->next = pool->free[lines];
    pool->free[lines] = link;
}
