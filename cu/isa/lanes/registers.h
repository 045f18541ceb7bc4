/* Operations on all the lanes of a register, for *.multi.c files. */
#pragma once

#include "cu/isa/lanes/chunk.h"

/* `to` must be a register, and `from` may be any 256 bytes. */
static force_inline void copy_lanes(vgpr *to, const void *from)
{
    FOR_EACH_CHUNK_UNROLLED (first) {
        store_chunk(to, first, load_unaligned((const uint8_t *)from + 4 * first));
    }
}

static force_inline void merge_lanes(vgpr *to, const vgpr *from, uint64_t lanes)
{
    FOR_EACH_CHUNK_UNROLLED (first) {
        store_chunk(to, first,
                    choose_by_mask(lanes, first, load_chunk(from, first), load_chunk(to, first)));
    }
}

/* Writes some lanes of `dwords` adjacent registers. */
static force_inline void write_lanes(vgpr *to, const vgpr *from, unsigned dwords, uint64_t lanes)
{
    for (unsigned dword = 0; dword < dwords; dword++) {
        if (likely(lanes == ALL_LANES)) {
            copy_lanes(&to[dword], &from[dword]);
        } else {
            merge_lanes(&to[dword], &from[dword], lanes);
        }
    }
}

/* The lanes whose value is from `lowest` to `lowest + range`, modulo 2^32. */
static force_inline uint64_t lanes_within(const vgpr *values, uint32_t lowest, uint32_t range)
{
    i32s excess[WAVE_CHUNKS];

    FOR_EACH_CHUNK_UNROLLED (first) {
        u32s distances = load_chunk(values, first) - lowest;

        excess[first / CHUNK_LANES] = (i32s)(max_u32(distances, all_u32(range)) ^ range);
    }
    return lanes_equal_to(excess, 0);
}

/* Whether the lanes of `exec`, which is not empty, all hold one value. */
static force_inline bool is_uniform(const vgpr *values, uint64_t exec)
{
    return (exec & ~lanes_within(values, values->lane[lowest_bit(exec)], 0)) == 0;
}

/* Whether `low` rises by `step` from each lane to the next, modulo 2^32, and `high` stays. */
static force_inline bool is_progression(const vgpr *low, const vgpr *high, uint32_t step)
{
    u32s expected = low->lane[0] + lane_numbers(0) * step;
    u32s misses = {0};

    FOR_EACH_CHUNK_UNROLLED (first) {
        misses |= (load_chunk(low, first) ^ expected) | (load_chunk(high, first) ^ high->lane[0]);
        expected += CHUNK_LANES * step;
    }
    return is_all_zero(misses);
}

/* For each lane of a chunk, the value of the lane below it. What lane 0 gets means nothing. */
static force_inline u32s load_chunk_below(const vgpr *from, unsigned first)
{
    if (first > 0) {
        return load_unaligned(&from->lane[first - 1]);
    }

    u32s own = load_chunk(from, 0);
    return AVX2_OR((u32s)_mm256_permutevar8x32_epi32((__m256i)own, (__m256i)(lane_numbers(0) - 1)),
                   __builtin_shufflevector(own, own, 3, 0, 1, 2));
}

/* How each lane's address compares with that of the lane below it. Bit 0 means nothing. */
struct neighbours {
    uint64_t same;
    uint64_t adjacent;
};

/* The addresses are high:low. Adjacent ones have the same high half, and are `bytes` apart. */
static force_inline struct neighbours compare_neighbours(const vgpr *low, const vgpr *high,
                                                         uint32_t bytes)
{
    i32s steps[WAVE_CHUNKS];

    FOR_EACH_CHUNK_UNROLLED (first) {
        u32s own = load_chunk(low, first);
        u32s below = load_chunk_below(low, first);
        i32s ascends = own >= below;
        i32s near = load_chunk(high, first) == load_chunk_below(high, first);

        /* One more than the step, so that a lane that is nowhere near can be zero. */
        steps[first / CHUNK_LANES] = (i32s)(own - below - (u32s)ascends) & ascends & near;
    }
    return (struct neighbours){lanes_equal_to(steps, 1), lanes_equal_to(steps, (int)bytes + 1)};
}
