/*
 * A row of the vector opcode tables: integer.def, float.def, compare.def and special.def. Its
 * columns are the code, the mnemonic, the types of the result and of the sources `a`, `b` and `c`,
 * the rate, the traits with the targets, and the result as an expression on a chunk of lanes
 * (lanes/chunk.h).
 *
 * Fetching sources, modifiers, EXEC, flushing and NaNs are not the expression's business. They are
 * done once for all rows in kernel.h and modifiers.multi.c, and for instructions without rare
 * modifiers in fast.h.
 */
#pragma once

#include "cu/isa/opcode.h"

/* What an operand is. The tables leave out the prefix. */
enum vector_type {
    VECTOR_NO,

    /* An expression sees these extended to 32 bits, and F16 as f32. */
    VECTOR_U16,
    VECTOR_I16,
    VECTOR_F16,

    VECTOR_U32,
    VECTOR_I32,
    VECTOR_F32,
    VECTOR_MIX,    /* f32 or f16, as op_sel_hi says */
    VECTOR_INTS,   /* two 16-bit integers, after op_sel and neg */
    VECTOR_HALVES, /* two f16, likewise */
    VECTOR_MASK,   /* the result of a compare */
    VECTOR_VGPR,   /* these three cannot be anything else */
    VECTOR_AGPR,
    VECTOR_SCALAR,

    /* With any of these, an expression's lanes are 64 bits wide. X marks an operand of 32 bits. */
    VECTOR_XU32,
    VECTOR_XI32,
    VECTOR_XF32,
    VECTOR_U64,
    VECTOR_I64,
    VECTOR_F64,
    VECTOR_U128,
};

enum vector_trait {
    /* Rows that compilers often emit get handlers of their own; see fast.h. */
    WARM = 1 << 0,
    HOT = WARM | 1 << 1,

    FLOP = 1 << 2,
    FMA = 1 << 3, /* two floating-point operations */

    /* Operands */
    PACKED = 1 << 4, /* each has two values of its type, as in every VOP3P row of 16 bits */
    EIGHT_BITS =
        1 << 5,       /* a conversion from FP8, which SDWA selects, or to it, which op_sel places */
    MASK_IN = 1 << 6, /* env->mask_in is VCC, or the SGPR pair in src2 */
    VCC_IN = 1 << 7,  /* env->mask_in is always VCC */
    MASK_OUT = 1 << 8,    /* env->mask_out goes to VCC, or to an SGPR pair */
    SETS_EXEC = 1 << 9,   /* the mask goes to EXEC as well */
    C_IS_D = 1 << 10,     /* `c` is the destination's old value */
    LITERAL_B = 1 << 11,  /* `b` is the literal, and `c` the VSRC1 field */
    LITERAL_C = 1 << 12,  /* `c` is the literal */
    SHORT_ONLY = 1 << 13, /* there is no VOP3, SDWA or DPP form */
    SWAPS = 1 << 14,      /* it writes `a` as well */

    /* Modifiers, beyond those that follow from the types */
    SIGNS = 1 << 15,       /* abs and neg, on sources that are only bits */
    CLAMP = 1 << 16,       /* the expression saturates if env->clamp is set */
    OMOD = 1 << 17,        /* omod is accepted, though the result is an integer */
    OP_SEL = 1 << 18,      /* op_sel chooses halves, and the destination's other half is kept */
    LEGACY = 1 << 19,      /* likewise, but writing the low half clears the high one */
    WRITES_LOW = 1 << 20,  /* the destination's high half is kept */
    WRITES_HIGH = 1 << 21, /* the result goes to the high half, and the low one is kept */
    PAIR = 1 << 22,        /* the expression makes the low half from src0 and the high from src1 */

    /* Floating point */
    FLUSHES = 1 << 23,     /* whatever MODE says */
    NEAREST = 1 << 24,     /* likewise */
    TOWARD_ZERO = 1 << 25, /* likewise */
    OWN_NANS = 1 << 26,    /* the expression chooses its NaNs */
    ON_BITS = 1 << 27,     /* the expression would not notice the host's flushing */
    RAW = 1 << 28,         /* the sources are never flushed */
    UNFLUSHED = 1 << 29,   /* likewise, in a row that computes with them */
    X86_NANS = 1 << 30, /* AVX2 gives IEEE mode's NaNs by itself, as for any one operation on `a` */

    MAD = FMA | FLUSHES,
    APPROX = FLOP | NEAREST,
    SELECTS = OWN_NANS | ON_BITS,
    CARRY = MASK_OUT | CLAMP,
};

struct signature {
    uint8_t result; /* enum vector_type */
    uint8_t source[3];
    uint32_t traits;
};

/* One run of an expression over all lanes. A 64-bit operand is two registers in a row. */
struct kernel_call {
    const vgpr *source[3];
    vgpr *result;
    uint64_t mask_in;
    uint32_t mode; /* with the row's traits applied */
    bool clamp;

    uint64_t mask_out;
};

/* Which sources of a fast instruction are scalar. */
enum fast_shape {
    SHAPE_VECTORS,
    SHAPE_SCALAR_FIRST,
    SHAPE_ANY, /* and any of them may have abs or neg */
    SHAPE_COUNT,
};

/* What a row's expression is compiled to, for one host vector level. */
struct vector_code {
    void (*kernel)(struct kernel_call *call); /* NULL for AVX-512 */
    inst_handler *fast[SHAPE_COUNT];          /* any may be NULL */
};

struct vector_opcode {
    struct opcode head;
    struct signature signature;
    uint8_t rate;                                       /* enum inst_rate */
    const struct vector_code *code[HOST_VECTORS_COUNT]; /* by enum host_vectors */
    inst_handler *special; /* instead of `code`, for the rows of special.def */
};

/* Where the rows of the other encodings lie among the codes of VOP3. */
enum {
    LONG_VOPC = 0x000,
    LONG_VOP3 = 0x000,
    LONG_VOP2 = 0x100,
    LONG_VOP1 = 0x140,
    LONG_VOP1_END = 0x1c0,
    LONG_VINTRP = 0x270,
    LONG_VOP3P = 0x380,
    LONG_CODES = 0x400,
};

/* The row with this VOP3 code, or NULL. */
const struct vector_opcode *vector_find_row(unsigned long_code, enum isa_target target);

/* Whoever includes a table defines ROW. */
#define VOP1(...) ROW(VOP1, __VA_ARGS__)
#define VOP2(...) ROW(VOP2, __VA_ARGS__)
#define VOP3(...) ROW(VOP3, __VA_ARGS__)
#define VOP3P(...) ROW(VOP3P, __VA_ARGS__)

/* A row that some targets have under another code. It runs the expression of the first. */
#define MOVED(form, code, name, D, A, B, C, rate, traits)

#define SIGNATURE(D, A, B, C, traits)                                                              \
    {                                                                                              \
        VECTOR_##D, {VECTOR_##A, VECTOR_##B, VECTOR_##C}, (uint32_t)(traits)                       \
    }

static inline const struct vector_opcode *vector_row(const struct inst *inst)
{
    return (const struct vector_opcode *)inst->opcode;
}

static force_inline bool type_is_short(enum vector_type type)
{
    return type >= VECTOR_U16 && type <= VECTOR_F16;
}

static force_inline bool type_is_float(enum vector_type type)
{
    return type == VECTOR_F16 || type == VECTOR_F32 || type == VECTOR_MIX || type == VECTOR_XF32 ||
           type == VECTOR_F64;
}

static force_inline unsigned type_dwords(enum vector_type type)
{
    if (type == VECTOR_U128) {
        return 4;
    }
    return type >= VECTOR_U64 ? 2 : 1;
}

static force_inline bool packs_dwords(const struct signature *signature)
{
    return (signature->traits & PACKED) && !type_is_short(signature->result);
}

/* The registers of an operand of the row. */
static force_inline unsigned operand_dwords(const struct signature *signature,
                                            enum vector_type type)
{
    return packs_dwords(signature) ? 2 : type_dwords(type);
}

static force_inline bool writes_vgprs(const struct signature *signature)
{
    return signature->result != VECTOR_NO && signature->result != VECTOR_MASK &&
           signature->result != VECTOR_SCALAR && signature->result != VECTOR_AGPR;
}

static force_inline bool writes_mask(const struct signature *signature)
{
    return signature->result == VECTOR_MASK || (signature->traits & MASK_OUT);
}

static inline bool is_packed(const struct vector_opcode *row)
{
    return (row->signature.traits & PACKED) ||
           (row->head.encoding == ENCODING_VOP3P && type_is_short(row->signature.source[0]));
}

static inline bool moves_agprs(const struct signature *signature)
{
    return signature->result == VECTOR_AGPR || signature->source[0] == VECTOR_AGPR;
}

/* Whether a row writes the byte that the top two bits of op_sel name. */
static inline bool places_byte(const struct signature *signature)
{
    return (signature->traits & EIGHT_BITS) && signature->source[1] == VECTOR_U32;
}

static inline bool is_interpolation(const struct vector_opcode *row)
{
    return !row->head.executable;
}

static inline bool takes_signs(const struct signature *signature, unsigned index)
{
    return type_is_float(signature->source[index]) ||
           (signature->source[index] != VECTOR_NO && (signature->traits & SIGNS));
}

/* The sources that an instruction's text lists. */
static inline unsigned named_sources(const struct signature *signature)
{
    unsigned count = 0;

    while (count < 3 && signature->source[count] != VECTOR_NO) {
        count++;
    }
    return signature->traits & C_IS_D ? count - 1 : count;
}

/* What the 32 bits of a vector_source's constant stand for in an operand of 64. */
static force_inline uint64_t long_constant(uint32_t constant, enum vector_type type)
{
    return type == VECTOR_F64 ? (uint64_t)constant << 32 : (uint64_t)(int32_t)constant;
}
