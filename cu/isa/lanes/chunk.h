/*
 * A chunk is as many lanes as fit a host vector, and expressions work on one chunk at a time. C's
 * operators apply to each lane, and a comparison gives all ones or zero. This is the rest of what
 * they need from the host, for *.multi.c files.
 */
#pragma once

#include <math.h>
#include <stddef.h>

#include "base/host_vectors.h"
#include "cu/isa/lanes/mask.h"
#include "cu/isa/wave_state.h"

/* AVX2_OR takes its first argument for AVX-512 too. X86 names an intrinsic of a chunk's width. */
#if defined(BUILT_FOR_AVX512)
#define CHUNK_BYTES 64
#define LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define X86(name) _mm512_##name
#define AVX512_OR(avx512, others) (avx512)
#elif defined(BUILT_FOR_AVX2)
#define CHUNK_BYTES 32
#define LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7
#define X86(name) _mm256_##name
#define AVX512_OR(avx512, others) (others)
#else
#define CHUNK_BYTES 16
#define LANE_NUMBERS 0, 1, 2, 3
#define AVX512_OR(avx512, others) (others)
#endif

#ifdef BUILT_FOR_AVX2
#include <immintrin.h>
#define AVX2_OR(avx2, portable) (avx2)
typedef long long x86_ints __attribute__((vector_size(CHUNK_BYTES)));
#else
#define AVX2_OR(avx2, portable) (portable)
#endif

enum {
    CHUNK_LANES = CHUNK_BYTES / 4,
    WAVE_CHUNKS = WAVE_LANES / CHUNK_LANES
};

typedef uint32_t u32s __attribute__((vector_size(CHUNK_BYTES)));
typedef int32_t i32s __attribute__((vector_size(CHUNK_BYTES)));
typedef float f32s __attribute__((vector_size(CHUNK_BYTES)));

typedef uint8_t u8s __attribute__((vector_size(CHUNK_BYTES)));
typedef uint16_t u16s __attribute__((vector_size(CHUNK_BYTES)));
typedef uint32_t unaligned_u32s __attribute__((vector_size(CHUNK_BYTES), aligned(1)));

/* These hold half of a chunk's lanes. */
typedef uint64_t u64s __attribute__((vector_size(CHUNK_BYTES)));
typedef int64_t i64s __attribute__((vector_size(CHUNK_BYTES)));
typedef double f64s __attribute__((vector_size(CHUNK_BYTES)));

#define FOR_EACH_CHUNK(first)                                                                      \
    for (unsigned(first) = 0; (first) < WAVE_LANES; (first) += CHUNK_LANES)

#define FOR_EACH_CHUNK_UNROLLED(first) _Pragma("GCC unroll 16") FOR_EACH_CHUNK (first)

/* A vector whose element `i` is `value`. */
#define EACH(type, value)                                                                          \
    ({                                                                                             \
        type each_ = {0};                                                                          \
        for (unsigned i = 0; i < sizeof each_ / sizeof each_[0]; i++) {                            \
            each_[i] = (value);                                                                    \
        }                                                                                          \
        each_;                                                                                     \
    })

/* mask ? a : b, in each lane. */
#define choose(mask, a, b) ((typeof(a))blend((u32s)(mask), (u32s)(a), (u32s)(b)))

/* What an expression knows besides its sources. */
struct env {
    i32s mask_in;
    i32s mask_out;
    u32s lane;        /* the numbers of the lanes */
    uint32_t control; /* the float control; it keeps denormals if the host is flushing them */
    bool clamp;
    bool ieee;
    bool saturates_f16; /* FP16_OVFL; not set for WARM rows */
};

static force_inline u32s load_chunk(const vgpr *from, size_t first)
{
    return *(const u32s *)&from->lane[first];
}

static force_inline void store_chunk(vgpr *to, size_t first, u32s value)
{
    *(u32s *)&to->lane[first] = value;
}

static force_inline u32s load_unaligned(const void *from)
{
    return *(const unaligned_u32s *)from;
}

static force_inline void store_unaligned(void *to, u32s value)
{
    *(unaligned_u32s *)to = value;
}

static force_inline u32s lane_numbers(unsigned first)
{
    return (u32s){LANE_NUMBERS} + first;
}

static force_inline u32s all_u32(uint32_t value)
{
    return (u32s){0} | value;
}

static force_inline i32s all_i32(int32_t value)
{
    return (i32s){0} | value;
}

static force_inline f32s all_f32(float value)
{
    return AVX2_OR((f32s)X86(set1_ps)(value), ((f32s){value, value, value, value}));
}

static force_inline f64s all_f64(double value)
{
    return AVX2_OR((f64s)X86(set1_pd)(value), ((f64s){value, value}));
}

static force_inline u32s blend(u32s mask, u32s a, u32s b)
{
    return AVX512_OR(
        (a & mask) | (b & ~mask),
        AVX2_OR((u32s)_mm256_blendv_ps((f32s)b, (f32s)a, (f32s)mask), (a & mask) | (b & ~mask)));
}

/* The chunk's part of a wave's mask. */
static force_inline i32s lanes_of(uint64_t mask, unsigned first)
{
    /* In an unrolled loop, shifting the constant lets chunks share one broadcast of the mask. */
    unsigned shift = __builtin_constant_p(first) ? first % 32 : 0;
    u32s bits = (all_u32(1) << lane_numbers(0)) << shift;

    return AVX512_OR(((void)bits, (i32s)_mm512_movm_epi32((__mmask16)(mask >> first))),
                     (all_u32((uint32_t)(mask >> (first - shift))) & bits) == bits);
}

/* `a` in the chunk's lanes that a wave's mask has, and `b` in the others. */
static force_inline u32s choose_by_mask(uint64_t mask, unsigned first, u32s a, u32s b)
{
#if defined(BUILT_FOR_AVX512)
    u32s chosen = (u32s)_mm512_mask_blend_ps((__mmask16)(mask >> first), (f32s)b, (f32s)a);

    /* Otherwise gcc makes a masked store of it, for which the next load has to wait. */
    __asm__("" : "+v"(chosen));
    return chosen;
#elif defined(BUILT_FOR_AVX2)
    /* A blend goes by the sign of a lane, and a shift puts its bit there. */
    unsigned shift = __builtin_constant_p(first) ? first % 32 : 0;

    return blend(all_u32((uint32_t)(mask >> (first - shift))) << (31 - lane_numbers(shift)), a, b);
#else
    return choose(lanes_of(mask, first), a, b);
#endif
}

/* The reverse of lanes_of, as the low bits of a mask. Only the sign of a lane counts. */
static force_inline uint64_t bits_of(i32s lanes)
{
    lanes = AVX2_OR(lanes, lanes >> 31);
    return (uint32_t)AVX512_OR(
        _mm512_movepi32_mask((x86_ints)lanes),
        AVX2_OR(_mm256_movemask_ps((f32s)lanes),
                (lanes[0] & 1) | (lanes[1] & 2) | (lanes[2] & 4) | (lanes[3] & 8)));
}

#if CHUNK_BYTES == 32
/* Four chunks as signed bytes, saturated. Taking their signs so is cheaper than chunk by chunk. */
static force_inline __m256i packed_to_bytes(const i32s *chunks)
{
    __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32((__m256i)chunks[0], (__m256i)chunks[1]),
                                       _mm256_packs_epi32((__m256i)chunks[2], (__m256i)chunks[3]));

    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

static force_inline uint64_t signs_of_bytes(__m256i low, __m256i high)
{
    uint64_t low_signs = (uint32_t)_mm256_movemask_epi8(low);

    return low_signs | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}
#endif

/* The same for a whole wave. */
static force_inline uint64_t mask_of_chunks(const i32s chunks[WAVE_CHUNKS])
{
#if CHUNK_BYTES == 32
    return signs_of_bytes(packed_to_bytes(chunks), packed_to_bytes(chunks + 4));
#else
    uint64_t mask = 0;

    FOR_EACH_CHUNK_UNROLLED (first) {
        mask |= bits_of(chunks[first / CHUNK_LANES]) << first;
    }
    return mask;
#endif
}

/* The lanes of a wave that hold `small`, which is above -128 and below 127. */
static force_inline uint64_t lanes_equal_to(const i32s chunks[WAVE_CHUNKS], int small)
{
#if CHUNK_BYTES == 32
    __m256i wanted = _mm256_set1_epi8((char)small);

    return signs_of_bytes(_mm256_cmpeq_epi8(packed_to_bytes(chunks), wanted),
                          _mm256_cmpeq_epi8(packed_to_bytes(chunks + 4), wanted));
#else
    i32s are_equal[WAVE_CHUNKS];

    for (unsigned chunk = 0; chunk < WAVE_CHUNKS; chunk++) {
        are_equal[chunk] = chunks[chunk] == small;
    }
    return mask_of_chunks(are_equal);
#endif
}

static force_inline bool is_all_zero(u32s a)
{
    return AVX512_OR(
        !_mm512_test_epi32_mask((x86_ints)a, (x86_ints)a),
        AVX2_OR(_mm256_testz_si256((x86_ints)a, (x86_ints)a), (((u64s)a)[0] | ((u64s)a)[1]) == 0));
}

/* Each lane must be all ones or zero. */
static force_inline bool any(i32s lanes)
{
    return AVX512_OR(bits_of(lanes) != 0, AVX2_OR(!_mm256_testz_ps((f32s)lanes, (f32s)lanes),
                                                  !is_all_zero((u32s)lanes)));
}

/*
 * Two registers become two vectors of 64-bit lanes, and back. The lanes are not in order, since no
 * shuffle crosses 128 bits.
 */
static force_inline u32s join_first(u32s low, u32s high)
{
    return AVX2_OR((u32s)X86(unpacklo_ps)((f32s)low, (f32s)high),
                   __builtin_shufflevector(low, high, 0, 4, 1, 5));
}

static force_inline u32s join_second(u32s low, u32s high)
{
    return AVX2_OR((u32s)X86(unpackhi_ps)((f32s)low, (f32s)high),
                   __builtin_shufflevector(low, high, 2, 6, 3, 7));
}

static force_inline u32s split_low(u32s first, u32s second)
{
    return AVX2_OR((u32s)X86(shuffle_ps)((f32s)first, (f32s)second, 0x88),
                   __builtin_shufflevector(first, second, 0, 2, 4, 6));
}

static force_inline u32s split_high(u32s first, u32s second)
{
    return AVX2_OR((u32s)X86(shuffle_ps)((f32s)first, (f32s)second, 0xdd),
                   __builtin_shufflevector(first, second, 1, 3, 5, 7));
}

static force_inline u32s min_u32(u32s a, u32s b)
{
    return AVX2_OR((u32s)X86(min_epu32)((x86_ints)a, (x86_ints)b), choose(a < b, a, b));
}

static force_inline u32s max_u32(u32s a, u32s b)
{
    return AVX2_OR((u32s)X86(max_epu32)((x86_ints)a, (x86_ints)b), choose(a > b, a, b));
}

static force_inline i32s min_i32(i32s a, i32s b)
{
    return AVX2_OR((i32s)X86(min_epi32)((x86_ints)a, (x86_ints)b), choose(a < b, a, b));
}

static force_inline i32s max_i32(i32s a, i32s b)
{
    return AVX2_OR((i32s)X86(max_epi32)((x86_ints)a, (x86_ints)b), choose(a > b, a, b));
}

/* Each byte becomes the byte of its own lane that the low two bits of `positions` name. */
static force_inline u8s bytes_at(u32s a, u8s positions)
{
    u8s index = (positions & 3) + (u8s)(lane_numbers(0) % 4 * 0x04040404);

    return AVX2_OR((u8s)X86(shuffle_epi8)((x86_ints)a, (x86_ints)index),
                   EACH(u8s, ((u8s)a)[index[i]]));
}

/* The products of lanes that were extended from 32 bits. */
static force_inline u64s mul_u64(u64s a, u64s b)
{
    return AVX2_OR((u64s)X86(mul_epu32)((x86_ints)a, (x86_ints)b), a * b);
}

static force_inline i64s mul_i64(i64s a, i64s b)
{
    return AVX2_OR((i64s)X86(mul_epi32)((x86_ints)a, (x86_ints)b), a * b);
}

/*
 * Operations that have one right answer on every host. `lesser` and `greater` give `b` for a tie or
 * a NaN. `product` is a * b, given a zero that adds nothing to it: AMD's hosts stall on denormals
 * in a multiplication, but not in a fused one.
 */
#define HOST_OPERATIONS(format, packed, lanes, libm)                                               \
    static force_inline format##s fused_##format(format##s a, format##s b, format##s c)            \
    {                                                                                              \
        return AVX2_OR(X86(fmadd_##packed)(a, b, c),                                               \
                       EACH(format##s, fma##libm(a[i], b[i], c[i])));                              \
    }                                                                                              \
    static force_inline format##s product_##format(format##s a, format##s b, format##s zero)       \
    {                                                                                              \
        return AVX2_OR(X86(fmadd_##packed)(a, b, zero), ((void)zero, a * b));                      \
    }                                                                                              \
    static force_inline format##s sqrt_##format(format##s a)                                       \
    {                                                                                              \
        return AVX2_OR(X86(sqrt_##packed)(a), EACH(format##s, sqrt##libm(a[i])));                  \
    }                                                                                              \
    static force_inline format##s lesser_##format(format##s a, format##s b)                        \
    {                                                                                              \
        return AVX2_OR(X86(min_##packed)(a, b), choose(a < b, a, b));                              \
    }                                                                                              \
    static force_inline format##s greater_##format(format##s a, format##s b)                       \
    {                                                                                              \
        return AVX2_OR(X86(max_##packed)(a, b), choose(a > b, a, b));                              \
    }                                                                                              \
    static force_inline i32s either_is_nan_##format(format##s a, format##s b)                      \
    {                                                                                              \
        return AVX512_OR(                                                                          \
            (i32s)_mm512_movm_##lanes(_mm512_cmp_##packed##_mask(a, b, _CMP_UNORD_Q)),             \
            AVX2_OR((i32s)_mm256_cmp_##packed(a, b, _CMP_UNORD_Q), (i32s)(~(a >= b) & ~(a < b)))); \
    }                                                                                              \
    HOST_ROUNDING(floor, format, packed, libm, _MM_FROUND_TO_NEG_INF)                              \
    HOST_ROUNDING(ceil, format, packed, libm, _MM_FROUND_TO_POS_INF)                               \
    HOST_ROUNDING(trunc, format, packed, libm, _MM_FROUND_TO_ZERO)                                 \
    HOST_ROUNDING(roundeven, format, packed, libm, _MM_FROUND_TO_NEAREST_INT)

/* gcc's own expansion of floor turns +0 into -0 when the host rounds down. */
#define HOST_ROUNDING(name, format, packed, libm, direction)                                       \
    static force_inline format##s name##_##format(format##s a)                                     \
    {                                                                                              \
        return AVX2_OR(AVX512_OR(_mm512_roundscale_##packed(a, (direction) | _MM_FROUND_NO_EXC),   \
                                 _mm256_round_##packed(a, (direction) | _MM_FROUND_NO_EXC)),       \
                       EACH(format##s, copysign##libm(name##libm(a[i]), a[i])));                   \
    }

HOST_OPERATIONS(f32, ps, epi32, f)
HOST_OPERATIONS(f64, pd, epi64, )
