/* The fast handler of the rows whose operands are pairs of dwords: fast.h, for two results at once.
 */
#pragma once

#include "cu/isa/vector/fast.h"
#include "cu/isa/vector/sources.h"

/* What one half of the result reads: a register as it stands, or else `copy`. */
static force_inline const vgpr *open_dword(const struct wave_state *wave,
                                           const struct vector_source *source, bool is_high,
                                           vgpr *copy)
{
    unsigned dword = is_high ? source->op_sel_hi : source->part == PART_WORD_1;
    uint32_t flip = (uint32_t)(is_high ? source->neg_high : source->neg) << 31;

    if (source->code != SOURCE_VGPR) {
        u32s value = all_u32(packed_scalar_dword(wave, source, dword) ^ flip);

        FOR_EACH_CHUNK_UNROLLED (first) {
            store_chunk(copy, first, value);
        }
        return copy;
    }

    const vgpr *from = &wave->vgprs[source->vgpr + dword];

    if (likely(!flip)) {
        return from;
    }
    FOR_EACH_CHUNK (first) {
        store_chunk(copy, first, load_chunk(from, first) ^ flip);
    }
    return copy;
}

struct packed_run {
    row_expression *expression;
    const struct signature *signature;
    const vgpr *source[2][3]; /* for each half of the result */
    vgpr *destination;
    struct env env;
    uint64_t exec;
};

static force_inline u32s packed_half(struct packed_run *run, unsigned half, unsigned first)
{
    const vgpr *const *source = run->source[half];

    if (run->signature->traits & PAIR) {
        return load_chunk(source[half], first);
    }
    return evaluate_narrow(run->expression, run->signature, load_chunk(source[0], first),
                           load_chunk(source[1], first),
                           load_operand(source[2], run->signature->source[2], first).low, &run->env)
        .value.low;
}

/* Both halves of a chunk are read before either is written, since they may trade places. */
static force_inline void run_packed_chunks(struct packed_run *run, bool is_partial)
{
    FOR_EACH_CHUNK (first) {
        u32s low = packed_half(run, 0, first);
        u32s high = packed_half(run, 1, first);

        write_chunk(&run->destination[0], first, low, run->exec, is_partial);
        write_chunk(&run->destination[1], first, high, run->exec, is_partial);
    }
}

static force_inline uint32_t run_packed(struct wave_state *wave, const struct inst *inst,
                                        struct isa_thread *thread, row_expression *expression,
                                        const struct signature *signature)
{
    uint32_t control = control_of_f32(wave->mode);
    vgpr copies[2][3];
    struct packed_run run = {
        .expression = expression,
        .signature = signature,
        .destination = &wave->vgprs[inst->vector.destination],
        .env = {.control = control | CONTROL_KEEP_DENORMALS, .ieee = wave->mode & MODE_IEEE},
        .exec = wave_exec(wave),
    };

    if (computes_floats(signature)) {
        if (AVX2_OR(false, ~control & CONTROL_KEEP_DENORMALS)) {
            return VERSIONED(vector_execute)(wave, inst, thread);
        }
        host_float_use(&thread->host_float, control);
    }

#pragma GCC unroll 3
    for (unsigned index = 0; index < 3; index++) {
        const struct vector_source *source = &inst->vector.source[index];

        if (signature->source[index] != VECTOR_NO) {
            run.source[0][index] = open_dword(wave, source, false, &copies[0][index]);
            run.source[1][index] = signature->traits & PAIR
                                       ? run.source[0][index]
                                       : open_dword(wave, source, true, &copies[1][index]);
        }
    }
    if (likely(run.exec == ALL_LANES)) {
        run_packed_chunks(&run, false);
    } else {
        run_packed_chunks(&run, true);
    }
    return 0;
}
