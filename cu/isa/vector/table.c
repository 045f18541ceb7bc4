/* Expands the tables into rows, by their VOP3 codes. The files *.multi.c compile the expressions.
 */
#include "cu/isa/vector/row.h"
#include "cu/isa/vector/special.h"
#include "cu/isa/vector/vector_isa.h"

#define ROW(form, code, name, ...)                                                                 \
    extern const struct vector_code name##_portable, name##_avx2, name##_avx512;
#define VOPC(code, name, ...) ROW(VOPC, code, v_cmp_##name, )
#include "cu/isa/vector/compare.def"
#include "cu/isa/vector/float.def"
#include "cu/isa/vector/integer.def"
#undef ROW
#undef VOPC

#ifdef __x86_64__
#define CODE_OF(name) .code = {&name##_portable, &name##_avx2, &name##_avx512}
#else
#define CODE_OF(name) .code = {&name##_portable}
#endif

/* The rows that gfx900 lacks, some with the codes of rows that it has, lie in a second half. */
#define HALF_OF(traits) (TARGETS_IN(traits) & ON_GFX900 ? 0 : LONG_CODES)
#define ENTRY(form, code, name, D, A, B, C, rate, traits, is_executable, ...)                      \
    [HALF_OF(traits) + LONG_##form + (code)] = &(const struct vector_opcode){                      \
        {#name, code, ENCODING_##form, TARGETS_IN(traits), is_executable},                         \
        SIGNATURE(D, A, B, C, traits),                                                             \
        RATE_##rate,                                                                               \
        __VA_ARGS__,                                                                               \
    },
#define ROW(form, code, name, D, A, B, C, rate, traits, result)                                    \
    ENTRY(form, code, name, D, A, B, C, rate, traits, true, CODE_OF(name))
#undef MOVED
#define MOVED(...) ROW(__VA_ARGS__, )
#define VOPC(code, name, A, B, rate, traits, result)                                               \
    ROW(VOPC, code, v_cmp_##name, MASK, A, B, NO, rate, traits, result)                            \
    ENTRY(VOPC, (code) + ((traits)&RAW ? 1 : 16), v_cmpx_##name, MASK, A, B, NO, rate,             \
          (traits) | SETS_EXEC, true, CODE_OF(v_cmp_##name))
#define SPECIAL(form, code, name, D, A, B, C, rate, traits, handler)                               \
    ENTRY(form, code, name, D, A, B, C, rate, traits, true, .special = (handler))
#define INTERPOLATION(form, code, name, D, B, C, traits)                                           \
    ENTRY(form, code, name, D, NO, B, C, FULL, (traits) | ONLY(UP_TO_GFX908), false,               \
          .special = NULL)

static const struct vector_opcode *const ROWS[2 * LONG_CODES] = {
#include "cu/isa/vector/compare.def"
#include "cu/isa/vector/float.def"
#include "cu/isa/vector/integer.def"
#include "cu/isa/vector/special.def"
};

const struct vector_opcode *vector_find_row(unsigned long_code, enum isa_target target)
{
    const struct vector_opcode *row = ROWS[long_code];

    if (!row || !opcode_is_on(&row->head, target)) {
        row = ROWS[LONG_CODES + long_code];
    }
    return row && opcode_is_on(&row->head, target) ? row : NULL;
}

const struct opcode *vector_opcode_at(size_t *index)
{
    for (unsigned place = 0; place < 2 * LONG_CODES; place++) {
        if (ROWS[place] && (*index)-- == 0) {
            return &ROWS[place]->head;
        }
    }
    return NULL;
}
