/*
 * The simulator's inner loop: handlers for instructions whose only modifiers are abs and neg. They
 * go straight from register to register, and leave flushing to the host. In a mode that the host
 * cannot follow, they hand over to the handler of modifiers.h.
 */
#pragma once

#include "cu/isa/vector/kernel.h"
#include "cu/isa/vector/modifiers.h"

/* A source is (*from & keep) ^ flip, which covers abs, neg and, with nothing kept, a scalar. */
struct fast_source {
    const vgpr *from;
    struct chunk keep;
    struct chunk flip;
};

struct fast_run {
    row_expression *expression;
    const struct signature *signature;
    enum fast_shape shape;
    struct fast_source source[3];
    vgpr *destination;
    struct env env;
    uint64_t exec;
    uint64_t mask_in;
    i32s *masks_out; /* one for each chunk */
};

static force_inline struct fast_source open_source(const struct wave_state *wave,
                                                   const struct inst *inst,
                                                   const struct signature *signature,
                                                   unsigned index)
{
    const struct vector_source *source = &inst->vector.source[index];
    enum vector_type type = signature->source[index];
    uint32_t keep = source->code == SOURCE_VGPR ? UINT32_MAX : 0;
    uint32_t keep_top = takes_signs(signature, index) ? keep >> source->abs : keep;
    struct fast_source opened = {.from = &wave->vgprs[source->vgpr]};

    if (type_dwords(type) == 1) {
        opened.keep.low = all_u32(keep_top);
        opened.flip.low = all_u32(wave->slot[source->slot] ^ source->constant);
    } else {
        uint64_t value = wave->slot_pair[source->slot] ^ long_constant(source->constant, type);

        opened.keep = (struct chunk){all_u32(keep), all_u32(keep_top)};
        opened.flip = (struct chunk){all_u32((uint32_t)value), all_u32((uint32_t)(value >> 32))};
    }
    return opened;
}

static force_inline struct chunk read_source(const struct fast_run *run, unsigned index,
                                             unsigned first)
{
    const struct fast_source *source = &run->source[index];

    if (run->shape == SHAPE_SCALAR_FIRST && index == 0) {
        return source->flip;
    }

    struct chunk chunk = load_operand(source->from, run->signature->source[index], first);
    if (run->shape == SHAPE_ANY) {
        chunk.low = (chunk.low & source->keep.low) ^ source->flip.low;
        chunk.high = (chunk.high & source->keep.high) ^ source->flip.high;
    }
    return chunk;
}

static force_inline void write_chunk(vgpr *to, unsigned first, u32s value, uint64_t exec,
                                     bool is_partial)
{
    store_chunk(to, first,
                is_partial ? choose_by_mask(exec, first, value, load_chunk(to, first)) : value);
}

static force_inline void run_chunk(struct fast_run *run, unsigned first, bool is_partial)
{
    const struct signature *signature = run->signature;
    struct chunk source[3] = {read_source(run, 0, first), read_source(run, 1, first),
                              read_source(run, 2, first)};
    struct outcome outcome =
        evaluate(run->expression, signature, source, run->env, run->mask_in, first);

    if (writes_vgprs(signature)) {
        write_chunk(&run->destination[0], first, outcome.value.low, run->exec, is_partial);
    }
    if (type_dwords(signature->result) == 2) {
        write_chunk(&run->destination[1], first, outcome.value.high, run->exec, is_partial);
    }
    if (writes_mask(signature)) {
        run->masks_out[first / CHUNK_LANES] = outcome.mask;
    }
}

static force_inline void write_at_once(const struct fast_run *run, const f32s *results,
                                       bool has_nans, bool is_partial)
{
    FOR_EACH_CHUNK_UNROLLED (first) {
        u32s result = (u32s)results[first / CHUNK_LANES];

        if (has_nans) {
            result = with_chosen_nans(run->signature, result, read_source(run, 0, first).low,
                                      read_source(run, 1, first).low,
                                      read_source(run, 2, first).low, &run->env);
        }
        write_chunk(run->destination, first, result, run->exec, is_partial);
    }
}

/* For f32 arithmetic, whose whole result host registers can hold: it looks for NaNs once. */
static force_inline void run_at_once(const struct fast_run *run)
{
    struct env env = run->env;
    f32s results[WAVE_CHUNKS];
    i32s nans = {0};

    FOR_EACH_CHUNK_UNROLLED (first) {
        results[first / CHUNK_LANES] =
            (f32s)run->expression(read_source(run, 0, first).low, read_source(run, 1, first).low,
                                  read_source(run, 2, first).low, &env);
    }
#pragma GCC unroll 4
    for (unsigned chunk = 0; chunk < WAVE_CHUNKS; chunk += 2) {
        nans |= either_is_nan_f32(results[chunk], results[chunk + 1]);
    }

    if (likely(!any(nans))) {
        if (likely(run->exec == ALL_LANES)) {
            write_at_once(run, results, false, false);
        } else {
            write_at_once(run, results, false, true);
        }
        return;
    }

    /* The sources are to be read again, and not kept from above on the stack. */
    __asm__ volatile("" ::: "memory");
    if (run->exec == ALL_LANES) {
        write_at_once(run, results, true, false);
    } else {
        write_at_once(run, results, true, true);
    }
}

static force_inline bool is_hot(const struct signature *signature)
{
    return AVX2_OR((signature->traits & HOT) == HOT, ((void)signature, false));
}

static force_inline void run_chunks(struct fast_run *run, bool is_partial)
{
    if (is_hot(run->signature)) {
        FOR_EACH_CHUNK_UNROLLED (first) {
            run_chunk(run, first, is_partial);
        }
    } else {
        FOR_EACH_CHUNK (first) {
            run_chunk(run, first, is_partial);
        }
    }
}

static force_inline uint32_t run_fast(struct wave_state *wave, const struct inst *inst,
                                      struct isa_thread *thread, row_expression *expression,
                                      const struct signature *signature, enum fast_shape shape)
{
    uint32_t control = expression_control(signature, mode_for(signature, wave->mode));

    if (has_host_nans(signature) && unlikely(!(wave->mode & MODE_IEEE))) {
        return VERSIONED(vector_execute)(wave, inst, thread);
    }
    if (computes_floats(signature)) {
        bool host_can_flush = AVX2_OR(!(signature->traits & ON_BITS), false);

        if (!host_can_flush && unlikely(~control & CONTROL_KEEP_DENORMALS)) {
            return VERSIONED(vector_execute)(wave, inst, thread);
        }
        if (unlikely(control != thread->host_float.current)) {
            return VERSIONED(vector_switch_and_execute)(wave, inst, thread, control);
        }
    }

    i32s masks_out[WAVE_CHUNKS];
    struct fast_run run = {
        .expression = expression,
        .signature = signature,
        .shape = shape,
        .source = {open_source(wave, inst, signature, 0), open_source(wave, inst, signature, 1),
                   open_source(wave, inst, signature, 2)},
        .destination = &wave->vgprs[inst->vector.destination],
        .env = {.control = control | CONTROL_KEEP_DENORMALS,
                .ieee = has_host_nans(signature) || (wave->mode & MODE_IEEE)},
        .exec = wave_exec(wave),
        .mask_in = wave->sgpr_pair[inst->vector.mask_in],
        .masks_out = masks_out,
    };

    if (is_hot(signature) && signature->result == VECTOR_F32 && follows_nan_rule(signature, true)) {
        run_at_once(&run);
    } else if (!writes_vgprs(signature) || likely(run.exec == ALL_LANES)) {
        run_chunks(&run, false);
    } else {
        run_chunks(&run, true);
    }

    if (writes_mask(signature)) {
        wave->sgpr_pair[inst->vector.mask_out] = mask_of_chunks(masks_out) & run.exec;
    }
    return 0;
}
