/*
 * A decoded instruction. It is made once, is read-only from then on, and is shared by all threads.
 */
#pragma once

#include <stdint.h>

#include "cu/isa/alu_operands.h"
#include "cu/isa/matrix_operands.h"
#include "cu/isa/memory_operands.h"

struct inst;
struct isa_thread;
struct opcode;
struct wave_state;

/* What the caller of isa_execute has to do about an instruction, and what the call returns. */
enum inst_kind {
    INST_VALU,
    INST_SALU,
    INST_BRANCH, /* returns whether it is taken; it goes `immediate` dwords past its own end */
    INST_JUMP,   /* leaves the address of the next instruction in thread->jump_target */
    INST_LDS,
    INST_SMEM,   /* these three describe their access in thread->access; see access.h */
    INST_BUFFER, /* MUBUF, MTBUF and MIMG */
    INST_FLAT,   /* flat, global and scratch */

    /* The kinds below are the caller's to carry out: they are never passed to isa_execute. */
    INST_WAITCNT, /* `immediate` is the raw field, here and below */
    INST_NOP,     /* s_nop, and hints without effect (`immediate` is then 0) */
    INST_BARRIER,
    INST_SLEEP,
    INST_WAKEUP,
    INST_SETPRIO,
    INST_SENDMSG,
    INST_GWS, /* `immediate` is an enum gws_operation */
    INST_ICACHE_INV,
    INST_ENDPGM,
    INST_TRAP,
    INST_UNSUPPORTED, /* a real instruction that a compute kernel cannot use */
    INST_INVALID,     /* not an instruction */
};

/* Instructions of one rate cost the same. What they cost is the configuration's business. */
enum inst_rate {
    RATE_FULL,
    RATE_FMA32,
    RATE_FMA16,  /* v_fma_f16, which keeps the other half of its register */
    RATE_TRANS,  /* rcp, rsq, sqrt, exp, log, sin, cos */
    RATE_DIVIDE, /* the f32 and f16 division helpers, and the other quarter-rate instructions */
    RATE_MUL32,
    RATE_MAD64, /* v_mad_u64_u32 and v_mad_i64_i32 */
    RATE_SHIFT64,
    RATE_ADD64, /* f64 add, min, max, compare, convert, round, ldexp, frexp */
    RATE_FMA64, /* f64 FMA, multiply, rcp, rsq, sqrt, division helpers, trig_preop */
    RATE_SCALAR,
    RATE_SCALAR_SLOW, /* saveexec, wrexec, setreg */
    RATE_LDS_READ32,  /* LDS rates go by the bits that a lane moves, both halves of a read2 together
                       */
    RATE_LDS_READ64,
    RATE_LDS_READ128,
    RATE_LDS_WRITE32,
    RATE_LDS_WRITE64,
    RATE_LDS_WRITE128,
    RATE_LDS_ATOMIC32,
    RATE_LDS_ATOMIC64,
    RATE_LDS_PERMUTE,
    RATE_MEMORY,
    RATE_MATRIX, /* an INST_VALU with `matrix` operands, which say what it costs */
    RATE_PAIRED, /* given only by cu/kernel/pairing.c, once the instruction has its timing */
    RATE_COUNT,
};

typedef uint32_t inst_handler(struct wave_state *wave, const struct inst *inst,
                              struct isa_thread *thread);

/* Filled in by cu/kernel/ once the instruction is decoded. Nothing in cu/isa/ reads it. */
struct inst_timing {
    uint8_t extra_slots; /* beyond the one that any instruction takes */
    uint8_t pipe : 7;
    bool writes_exec : 1;
    uint8_t pipe_shift; /* where its pipe's field starts in a mask of waves */
    uint8_t checks;
};

struct inst {
    _Alignas(64) inst_handler *execute;
    const struct opcode *opcode; /* NULL for INST_INVALID */
    uint8_t kind;                /* enum inst_kind */
    uint8_t rate : 5;            /* enum inst_rate */
    uint8_t flops : 3;           /* floating-point operations a lane: 1 for an add, 2 for an FMA */
    uint8_t dwords;              /* its length, 1 or 2 */
    uint8_t
        next_pipe_shift; /* that of the one after it, which the issue loop wants one load sooner */
    int16_t vgpr_end;    /* one past the highest VGPR that it names; AGPRs do not count */
    union {
        int16_t immediate;
        int16_t agpr_end; /* like vgpr_end, in an instruction that names AGPRs */
    };
    struct inst_timing timing;
    uint32_t code_offset; /* bytes from wave->code_address to this instruction */
    union {
        struct scalar_operands scalar;
        struct vector_operands vector;
        struct matrix_operands matrix;
        struct memory_operands memory;
    };
};

_Static_assert(sizeof(struct inst) == 64, "an instruction fills one host cache line");

static inline bool inst_is_matrix(const struct inst *inst)
{
    return inst->rate == RATE_MATRIX;
}
