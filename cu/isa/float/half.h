/*
 * f16 values are computed with as f32. The second rounding does no harm to a sum, a product or a
 * square root, since f32 has more than twice the precision. Unlike those of base/f16.h, the
 * conversions here take a chunk of lanes at once, and follow MODE.
 */
#pragma once

#include "base/f16.h"
#include "cu/isa/float/arithmetic.h"

#define F16_SMALLEST_NORMAL 0x1p-14F
#define F16_LARGEST 65504.0F

/* Takes the low half of each lane. Unlike a host's conversion, it leaves a NaN signalling. */
static force_inline f32s f32_from_f16(u32s half)
{
#ifdef BUILT_FOR_AVX2
    x86_ints low = (x86_ints)(half & 0xffff);
    f32s result = X86(cvtph_ps)(
        AVX512_OR(_mm512_cvtepi32_epi16(low),
                  _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1))));

    if (unlikely(any(is_nan_f32(result)))) {
        return (f32s)((u32s)result ^ ((u32s)is_nan_f32(result) & (~half & F16_QUIET) << F16_SHIFT));
    }
    return result;
#else
    i32s magnitude = (i32s)(half & (F16_SIGN - 1));
    i32s result = (magnitude << F16_SHIFT) + F16_REBIAS;

    result = choose(magnitude <= F16_FRACTION, (i32s)(f32_from_i32(magnitude) * 0x1p-24F), result);
    result |= (magnitude >= F16_INFINITY) & F32_INFINITY;
    return (f32s)((u32s)result | (half & F16_SIGN) << 16);
#endif
}

static force_inline f32s flushed_f16(f32s a)
{
    return (f32s)((u32s)a & ~((u32s)(abs_f32(a) < F16_SMALLEST_NORMAL) >> 1));
}

/*
 * The f16 that `a` rounds and flushes to, still as an f32. The host must round as `control` says:
 * adding a power of two of the same sign makes it drop the bits that f16 lacks.
 */
static inline f32s rounded_to_f16(f32s a, uint32_t control, bool saturates)
{
    enum rounding rounding = control & CONTROL_ROUNDING;
    bool flushes = !(control & CONTROL_KEEP_OUTPUTS);
    u32s sign = (u32s)a & ~(uint32_t)INT32_MAX;

    i32s exponent = exponent_field_f32(a) - 127;
    exponent = min_i32(max_i32(exponent, all_i32(flushes ? -15 : -14)), all_i32(16));
    f32s shifter = (f32s)((u32s)power_of_two_f32(exponent + F16_SHIFT) | sign);
    f32s result = abs_f32((a + shifter) - shifter);

    i32s reaches_infinity = all_i32(rounding == ROUND_NEAREST_EVEN ? -1 : 0);
    if (rounding == ROUND_UP || rounding == ROUND_DOWN) {
        reaches_infinity = rounding == ROUND_UP ? a > 0 : a < 0;
    }
    reaches_infinity &= saturates ? 0 : -1;
    f32s overflow = choose(reaches_infinity, all_f32(INFINITY), all_f32(F16_LARGEST));

    result = choose(result > F16_LARGEST, overflow, flushes ? flushed_f16(result) : result);
    return choose(exponent_field_f32(a) == 255, a, (f32s)((u32s)result | sign));
}

/* `a` must be what rounded_to_f16 gives. A NaN keeps the top of its payload, or else is quiet. */
static force_inline u32s f16_bits(f32s a)
{
    i32s magnitude = magnitude_f32(a);
    i32s is_denormal = magnitude < (i32s)all_f32(F16_SMALLEST_NORMAL);
    f32s denormal = (f32s)(magnitude & is_denormal) * 0x1p24F;
    i32s half = (magnitude - F16_REBIAS) >> F16_SHIFT;

    half = choose(is_denormal, __builtin_convertvector(denormal, i32s), half);
    half = choose(magnitude >= F32_INFINITY, (half & F16_FRACTION) | F16_INFINITY, half);
    half |= (magnitude > F32_INFINITY) & (half == F16_INFINITY) & F16_QUIET;
    return (u32s)half | (((u32s)a >> 16) & F16_SIGN);
}

#ifdef BUILT_FOR_AVX2
/* The host's conversion, which serves when nothing is flushed, saturated or a signalling NaN. */
static force_inline u32s host_f16_from_f32(f32s a)
{
    return (u32s)X86(cvtepu16_epi32)(X86(cvtps_ph)(a, _MM_FROUND_CUR_DIRECTION));
}
#endif

static inline f32s mad_f16(f32s a, f32s b, f32s c, const struct env *env)
{
    return rounded_to_f16(a * b, env->control, env->saturates_f16) + c;
}

/*
 * Rounding to nearest twice could make a tie of a sum that is not one. So an inexact sum is made
 * odd, on the side where its error lies.
 */
static force_inline f32s fma_f16(f32s a, f32s b, f32s c, const struct env *env)
{
    f32s product = a * b;
    f32s sum = product + c;

    if ((env->control & CONTROL_ROUNDING) != ROUND_NEAREST_EVEN) {
        return sum;
    }

    f32s from_c = sum - product;
    f32s error = (product - (sum - from_c)) + (c - from_c);
    u32s is_too_large = (u32s)(((i32s)error ^ (i32s)sum) >> 31);

    return choose(abs_f32(error) > 0, (f32s)(((u32s)sum + is_too_large) | 1), sum);
}

static inline f32s ldexp_f16(f32s a, i32s exponent)
{
    return a * power_of_two_f32(min_i32(max_i32(exponent, all_i32(-64)), all_i32(64)));
}

static inline f32s dot_f16(u32s a, u32s b, f32s c)
{
    f32s low = f32_from_f16(a) * f32_from_f16(b);
    f32s high = f32_from_f16(a >> 16) * f32_from_f16(b >> 16);

    return (low + high) + c;
}
