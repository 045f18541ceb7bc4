/* Makes each row of a table that is included after it into a struct vector_code. */
#pragma once

#include "cu/isa/vector/packed.h"

/* The C type that an expression sees for each vector_type. */
typedef u32s value_NO, value_U16, value_U32, value_INTS, value_HALVES;
typedef i32s value_I16, value_I32;
typedef f32s value_F16, value_F32, value_MIX;
typedef u64s value_XU32, value_XF32, value_U64;
typedef i64s value_XI32, value_I64;
typedef f64s value_F64;

/* A handler that its row's traits do not ask for is never referred to, and so never compiled. */
#define FAST_HANDLER(name, shape)                                                                  \
    static inline uint32_t name##_##shape(struct wave_state *wave, const struct inst *inst,        \
                                          struct isa_thread *thread)                               \
    {                                                                                              \
        return packs_dwords(&name##_signature)                                                     \
                   ? run_packed(wave, inst, thread, name, &name##_signature)                       \
                   : run_fast(wave, inst, thread, name, &name##_signature, SHAPE_##shape);         \
    }

#define IF_HOT(traits, handler) AVX2_OR(((traits)&HOT) == HOT, false) ? (handler) : NULL

#define ROW(form, code, name, D, A, B, C, rate, traits, result)                                    \
    static const struct signature name##_signature = SIGNATURE(D, A, B, C, traits);                \
                                                                                                   \
    static force_inline u32s name(u32s a_bits, u32s b_bits, u32s c_bits,                           \
                                  maybe_unused struct env *env)                                    \
    {                                                                                              \
        maybe_unused value_##A a = (value_##A)a_bits;                                              \
        maybe_unused value_##B b = (value_##B)b_bits;                                              \
        maybe_unused value_##C c = (value_##C)c_bits;                                              \
                                                                                                   \
        return (u32s)(result);                                                                     \
    }                                                                                              \
                                                                                                   \
    static inline void name##_kernel(struct kernel_call *call)                                     \
    {                                                                                              \
        run_kernel(name, &name##_signature, call);                                                 \
    }                                                                                              \
                                                                                                   \
    FAST_HANDLER(name, VECTORS)                                                                    \
    FAST_HANDLER(name, SCALAR_FIRST)                                                               \
    FAST_HANDLER(name, ANY)                                                                        \
                                                                                                   \
    const struct vector_code WIDELY_VERSIONED(name) = {                                            \
        AVX512_OR(NULL, name##_kernel),                                                            \
        {                                                                                          \
            [SHAPE_VECTORS] = IF_HOT(traits, name##_VECTORS),                                      \
            [SHAPE_SCALAR_FIRST] = IF_HOT(traits, name##_SCALAR_FIRST),                            \
            [SHAPE_ANY] = (traits)&WARM ? name##_ANY : NULL,                                       \
        },                                                                                         \
    };

#define VOPC(code, name, A, B, rate, traits, result)                                               \
    ROW(VOPC, code, v_cmp_##name, MASK, A, B, NO, rate, traits, result)
