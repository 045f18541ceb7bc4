/*
 * The vector and scalar caches.
 *
 * A load takes a line's slot when it misses, and later loads of that line put in a claim to the
 * same reply. A store or an atomic makes the slot forget a fill in flight, whose bytes would be
 * stale.
 */
#pragma once

#include <string.h>

#include "cu/memory/miss_table.h"
#include "mem/cache/sectors.h"

/* One memory instruction, from its issue until its data has landed. */
struct transaction {
    struct transaction *next; /* of the same wave */
    struct wave *wave;
    const struct inst *inst;
    uint8_t *data;
    uint64_t issued, done; /* `done` is the earliest that it can complete, as far as is known */
    uint32_t outstanding;  /* replies, or shares of them */
    uint8_t host_lines;
    bool is_scalar;
    bool has_receipt; /* its data has yet to be turned into registers, or an observer told */
    _Alignas(64) struct access_receipt receipt;
    _Alignas(64) uint8_t buffer[];
};

/* Carries out what the coalescer holds. The first line is looked up at `start`. */
void VERSIONED(data_cache_access)(struct cu *cu, struct transaction *transaction, uint64_t start,
                                  uint64_t now);

/* The most lines of the pool that data_cache_access takes. */
static inline size_t data_cache_pool_lines(const struct coalescer *coalescer)
{
    return coalescer->block_count * (BLOCK_LINES + 2 + PARKING_POOL_LINES) +
           coalescer->piece_count * BLOCK_LINES;
}

static inline void data_cache_empty(struct data_cache *cache)
{
    cache_empty(&cache->tags);
    memset(cache->fills, 0,
           cache_slots(&cache->tags) * cache_line_sectors(&cache->tags) * sizeof(struct miss *));
}

static inline void data_cache_drop(struct data_cache *cache, uint32_t set, unsigned way)
{
    struct miss **fills = &cache->fills[cache_sector_slot(&cache->tags, set, way)];

    cache_drop(&cache->tags, set, way);
    for (unsigned i = 0; i < cache_line_sectors(&cache->tags); i++) {
        fills[i] = NULL;
    }
}

/* The line at `sector` of the miss's block is to go into a slot. `tags` are the cache's. */
static force_inline void data_cache_expect(struct data_cache *cache, const struct cache *tags,
                                           struct miss *miss, unsigned sector, uint32_t slot)
{
    miss->kept_lines |= (uint8_t)cache_sectors_of(tags, 1U << sector);
    for (unsigned i = 0; i < cache_line_sectors(tags); i++) {
        cache->fills[slot + i] = miss;
        miss->slots[sector + i] = slot + i;
    }
}

/* Before anything but scalar_cache_try uses the scalar cache. */
static inline void scalar_cache_forget_recent(struct cu *cu)
{
    memset(cu->recent_scalar, 0, sizeof cu->recent_scalar);
}

/* Makes `recent` the line at an address, if the cache has it. That uses the line. */
bool VERSIONED(scalar_cache_find)(struct cu *cu, uint64_t line_address, struct recent_line *recent);

/* The bytes at an address, if they lie in one line that is there.  */
static force_inline const uint8_t *scalar_cache_try(struct cu *cu, uint64_t address, unsigned bytes)
{
    struct recent_line *recent = &cu->recent_scalar[address / LINE_BYTES % RECENT_SCALAR_LINES];
    uint64_t offset = address % LINE_BYTES;

    if (offset + bytes > LINE_BYTES || address < SPACE_BASE ||
        (recent->address != address - offset &&
         !VERSIONED(scalar_cache_find)(cu, address - offset, recent))) {
        return NULL;
    }
    return cu->scalar_cache.lines + recent->slot * LINE_BYTES + offset;
}

/* Puts the lines of a read's reply into the slots that still expect them. */
static force_inline void data_cache_keep(const struct data_cache *cache, const struct miss *miss,
                                         const struct request *reply)
{
    const uint8_t *data = reply->data - lowest_bit(reply->lines) * LINE_BYTES;

    for (unsigned lines = miss->kept_lines; lines; lines &= lines - 1) {
        size_t line = lowest_bit(lines), slot = miss->slots[line];

        if (cache->fills[slot] == miss) {
            cache->fills[slot] = NULL;
            copy_line(cache->lines + slot * LINE_BYTES, data + line * LINE_BYTES);
        }
    }
}

/* memcpy, without the call for a dword or for whole lines. */
static force_inline void copy_data(uint8_t *to, const uint8_t *from, unsigned bytes)
{
    if (bytes % LINE_BYTES != 0) {
        copy_bytes(to, from, bytes);
        return;
    }
    for (size_t done = 0; done < bytes; done += LINE_BYTES) {
        copy_line(to + done, from + done);
    }
}
