#include "base/pool.h"

#include <stdlib.h>

#include "base/bits.h"
#include "base/pages.h"

enum {
    SPARE_LINES = 4096,

    /* A depot or a pool that needs more gets huge pages, to spare the host's TLB. */
    SMALL_CHUNKS = 32,
    SMALL_CHUNKS_OF_POOL = 2,
};

bool pool_grow(struct pool *pool, size_t lines)
{
    size_t in_depot = __atomic_fetch_add(&pool->depot->chunk_count, 1, __ATOMIC_RELAXED);
    bool is_huge = pool->chunk_count++ >= SMALL_CHUNKS_OF_POOL || in_depot >= SMALL_CHUNKS;
    size_t alignment = is_huge ? HUGE_PAGE_BYTES : POOL_LINE_BYTES;
    size_t bytes = round_up((1 + lines + SPARE_LINES) * POOL_LINE_BYTES, alignment);
    struct pool_link *chunk = aligned_alloc(alignment, bytes);

    if (!chunk) {
        return false;
    }
    if (is_huge) {
        pages_prefer_huge(chunk, bytes);
    }
    pthread_mutex_lock(&pool->depot->lock);
    chunk->next = pool->depot->chunks;
    pool->depot->chunks = chunk;
    pthread_mutex_unlock(&pool->depot->lock);

    pool->fresh = (uint8_t *)chunk + POOL_LINE_BYTES;
    pool->end = (uint8_t *)chunk + bytes;
    return true;
}

struct pool_link *pool_restock(struct pool *pool, unsigned lines)
{
    struct pool_link **lists = &pool->depot->lists[lines], *list = NULL;

    if (__atomic_load_n(lists, __ATOMIC_RELAXED)) {
        pthread_mutex_lock(&pool->depot->lock);
        list = *lists;
        __atomic_store_n(lists, list ? list->next_list : NULL, __ATOMIC_RELAXED);
        pthread_mutex_unlock(&pool->depot->lock);
    }
    if (!list) {
        list = (struct pool_link *)pool->fresh;
        list->next = NULL;
        pool->fresh += lines * POOL_LINE_BYTES;
    }
    return list;
}

void pool_deposit(struct pool *pool)
{
    pthread_mutex_lock(&pool->depot->lock);
    for (unsigned lines = 1; lines <= POOL_MAX_LINES; lines++) {
        struct pool_link **lists = &pool->depot->lists[lines];

        if (pool->free[lines]) {
            pool->free[lines]->next_list = *lists;
            __atomic_store_n(lists, pool->free[lines], __ATOMIC_RELAXED);
            pool->free[lines] = NULL;
        }
    }
    pthread_mutex_unlock(&pool->depot->lock);
}

void pool_depot_empty(struct pool_depot *depot)
{
    while (depot->chunks) {
        struct pool_link *chunk = depot->chunks;

        depot->chunks = chunk->next;
        free(chunk);
    }
    *depot = (struct pool_depot){.lock = PTHREAD_MUTEX_INITIALIZER};
}
