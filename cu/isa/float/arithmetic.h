/* What the rows of float.def and compare.def are written with. */
#pragma once

#include <float.h>

#include "cu/isa/float/exact_fma.h"
#include "cu/isa/lanes/chunk.h"
#include "cu/isa/mode.h"

#define REAL f32s
#define BITS u32s
#define INTS i32s
#define SCALAR float
#define OF(name) name##_f32
#define FORMAT_BITS 32
#define FRACTION_BITS 23
#define BIAS 127
#define DIVISION_SCALE 64
#define DIVISION_RANGE 96
#include "cu/isa/float/each_type.inc"

#define REAL f64s
#define BITS u64s
#define INTS i64s
#define SCALAR double
#define OF(name) name##_f64
#define FORMAT_BITS 64
#define FRACTION_BITS 52
#define BIAS 1023
#define DIVISION_SCALE 128
#define DIVISION_RANGE 768
#include "cu/isa/float/each_type.inc"

/* As many lanes of 32 bits as a vector has of 64. */
typedef int32_t few_i32s __attribute__((vector_size(CHUNK_BYTES / 2)));
typedef uint32_t few_u32s __attribute__((vector_size(CHUNK_BYTES / 2)));
typedef long long few_x86_ints __attribute__((vector_size(CHUNK_BYTES / 2)));
typedef float few_f32s __attribute__((vector_size(CHUNK_BYTES / 2)));

static force_inline few_u32s low_dwords(u64s a)
{
#if CHUNK_BYTES == 32
    return (few_u32s)_mm_shuffle_ps(_mm256_castps256_ps128((f32s)a),
                                    _mm256_extractf128_ps((f32s)a, 1), 0x88);
#else
    return __builtin_convertvector(a, few_u32s);
#endif
}

static force_inline u64s zero_extended(few_u32s a)
{
    return AVX2_OR((u64s)X86(cvtepu32_epi64)((few_x86_ints)a), __builtin_convertvector(a, u64s));
}

static force_inline f32s f32_from_i32(i32s a)
{
    return __builtin_convertvector(a, f32s);
}

/* Both terms are exact, so that there is one rounding. */
static force_inline f32s f32_from_u32(u32s a)
{
    return f32_from_i32((i32s)(a >> 16)) * 0x1p16F + f32_from_i32((i32s)(a & 0xffff));
}

static force_inline f64s f64_from_i32(i64s a)
{
    few_i32s dwords = (few_i32s)low_dwords((u64s)a);

    return AVX2_OR(X86(cvtepi32_pd)((few_x86_ints)dwords), __builtin_convertvector(dwords, f64s));
}

/* Rounding down would make the sum -0. */
static force_inline f64s f64_from_u32(u64s a)
{
    return abs_f64(f64_from_i32((i64s)(a ^ 0x80000000)) + 0x1p31);
}

static force_inline f64s f64_from_f32(u64s a)
{
    few_f32s floats = (few_f32s)low_dwords(a);

    return AVX2_OR(X86(cvtps_pd)(floats), __builtin_convertvector(floats, f64s));
}

static force_inline f32s narrowed(f64s a)
{
    return (f32s)zero_extended((few_u32s) __builtin_convertvector(a, few_f32s));
}

static force_inline u64s f32_from_f64(f64s a, const struct env *env)
{
    bool keeps = env->control & CONTROL_KEEP_OUTPUTS;

    return (u64s)(keeps ? narrowed(a) : flushed_by_double_f32(narrowed(a), narrowed(a + a)));
}

/* A NaN in the other format, with its sign and the top of its payload; quiet if that is empty. */
static force_inline u64s narrowed_nan(f64s nan)
{
    u64s payload = (u64s)nan << 12 >> 41;

    return ((u64s)nan >> 32 & 0x80000000) | 0x7f800000 | payload |
           ((u64s)(payload == 0) & 0x400000);
}

static force_inline f64s widened_nan(u64s nan)
{
    return (f64s)((nan & 0x80000000) << 32 | 0x7ff0000000000000 | nan << 41 >> 12);
}

/* Conversions to integers truncate and saturate, and make 0 of a NaN. */
static force_inline i32s truncated(f32s a, float lowest, float highest)
{
    return __builtin_convertvector(limited_f32(a, lowest, highest), i32s);
}

static force_inline i32s i32_from_f32(f32s a)
{
    return truncated(a, -0x1p31F, 0x1.fffffep30F) | ((a >= 0x1p31F) & INT32_MAX);
}

static force_inline u32s u32_from_f32(f32s a)
{
    i32s is_high = a >= 0x1p31F;
    i32s low_bits = truncated(choose(is_high, a - 0x1p31F, a), 0, 0x1.fffffep30F);

    return (u32s)(low_bits | (is_high & INT32_MIN) | (a >= 0x1p32F));
}

static force_inline u64s i32_from_f64(f64s a)
{
    f64s limited = limited_f64(a, INT32_MIN, INT32_MAX);

    return zero_extended((few_u32s) __builtin_convertvector(limited, few_i32s));
}

static force_inline u64s u32_from_f64(f64s a)
{
    return i32_from_f64(trunc_f64(limited_f64(a, 0, UINT32_MAX)) - 0x1p31) ^ 0x80000000;
}

static inline f32s round_half_up(f32s a)
{
    f32s below = floor_f32(a);

    return choose(a - below >= 0.5F, below + 1, below);
}

/* A double holds the product exactly. */
static inline i32s normalised_integer(f32s a, float lowest, double scale)
{
    f32s limited = limited_f32(a, lowest, 1);

    return EACH(i32s, (int32_t)roundeven(limited[i] * scale));
}

static inline u32s insert_as_byte(f32s a, u32s position, u32s bytes)
{
    f32s limited = limited_f32(a, 0, UINT8_MAX);
    u32s byte = EACH(u32s, (uint32_t)nearbyintf(limited[i]));
    u32s shift = (position & 3) << 3;

    return (bytes & ~(all_u32(0xff) << shift)) | byte << shift;
}

/* Zero times anything is zero. */
static force_inline f32s mul_legacy(f32s a, f32s b, const struct env *env)
{
    return choose((a == 0) | (b == 0), (f32s){0}, mul_f32(a, b, env));
}

static force_inline f32s min3(f32s a, f32s b, f32s c, const struct env *env)
{
    return min_f32(min_f32(a, b, env), c, env);
}

static force_inline f32s max3(f32s a, f32s b, f32s c, const struct env *env)
{
    return max_f32(max_f32(a, b, env), c, env);
}

static force_inline f32s med3(f32s a, f32s b, f32s c, const struct env *env)
{
    f32s median =
        outer_f32(outer_f32(a, b, false), outer_f32(outer_f32(a, b, true), c, false), true);
    i32s has_nan = either_is_nan_f32(a, b) | is_nan_f32(c);

    if (likely(!any(has_nan))) {
        return median;
    }

    /* min3, in one go: the least of the numbers, unless its first step gives a NaN or `c` signals.
     */
    f32s infinity = all_f32(INFINITY);
    f32s least = outer_f32(lesser_f32(a, infinity), lesser_f32(b, infinity), false);
    least = outer_f32(least, lesser_f32(c, infinity), false);

    i32s takes_c = is_nan_f32(a) & is_nan_f32(b);
    if (env->ieee) {
        takes_c |= has_quiet_bit_f32(signalling_f32(a) | signalling_f32(b) | signalling_f32(c));
        c = choose(is_nan_f32(c), quieted_f32(c), c);
    }
    return choose(has_nan, choose(takes_c, c, least), median);
}

/* Chooses by the axis of a cube map's face: that of the largest of x, y and z. */
static inline f32s by_axis(f32s x, f32s y, f32s z, f32s on_x, f32s on_y, f32s on_z)
{
    i32s is_z = (abs_f32(z) >= abs_f32(x)) & (abs_f32(z) >= abs_f32(y));

    return choose(is_z, on_z, choose(abs_f32(y) >= abs_f32(x), on_y, on_x));
}

static inline f32s face_id(f32s major, float positive_id)
{
    return choose(major < 0, all_f32(positive_id + 1), all_f32(positive_id));
}

static inline f32s mirrored(f32s a, f32s major)
{
    return choose(major < 0, -a, a);
}
