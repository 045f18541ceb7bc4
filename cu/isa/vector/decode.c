/* The second step of decoding: checks and resolves the operands, and chooses the handler. */
#include "cu/isa/operand.h"
#include "cu/isa/vector/fields.h"
#include "cu/isa/vector/modifiers.h"
#include "cu/isa/vector/sources.h"
#include "cu/isa/vector/vector_isa.h"

#define SIGN_BIT UINT32_C(0x80000000)

static bool name_registers(struct inst *inst, const struct vector_fields *fields, unsigned first,
                           enum vector_type type)
{
    unsigned dwords = operand_dwords(&fields->row->signature, type);
    int16_t *highest = type == VECTOR_AGPR ? &inst->agpr_end : &inst->vgpr_end;
    int end = (int)(first + dwords);

    if (end > *highest) {
        *highest = (int16_t)end;
    }
    return end <= VGPR_LIMIT && is_aligned_tuple(fields->target, first, dwords);
}

static bool resolve_destinations(struct inst *inst, const struct vector_fields *fields)
{
    const struct signature *signature = &fields->row->signature;

    if (operand_first_sgpr(fields->mask_out, 2) < 0 || operand_first_sgpr(fields->mask_in, 2) < 0) {
        return false;
    }
    inst->vector.mask_out = (uint8_t)(fields->mask_out / 2);
    inst->vector.mask_in = (uint8_t)(fields->mask_in / 2);

    if (signature->result == VECTOR_SCALAR) {
        inst->vector.destination = (uint8_t)fields->destination;
        return operand_first_sgpr(fields->destination, 1) >= 0;
    }
    if (writes_vgprs(signature) || signature->result == VECTOR_AGPR) {
        inst->vector.destination = (uint8_t)fields->destination;
        return name_registers(inst, fields, fields->destination, signature->result);
    }
    return true;
}

static bool is_valid_scalar(unsigned code, enum vector_type type,
                            const struct vector_fields *fields)
{
    const struct signature *signature = &fields->row->signature;
    unsigned dwords = operand_dwords(signature, type);

    if (code == OPERAND_LDS_DIRECT) {
        return dwords == 1 && !(signature->traits & SWAPS) && !moves_agprs(signature) &&
               target_has(fields->target, HAS_LDS_DIRECT);
    }
    if (type == VECTOR_U128) {
        return operand_first_sgpr(code, 4) >= 0;
    }
    return type != VECTOR_VGPR && type != VECTOR_AGPR &&
           (code == OPERAND_LITERAL || operand_is_scalar_source(code, dwords));
}

/* Returns whether the slot and the constant, which are what fast handlers read, give its value. */
static bool resolve_scalar(struct vector_source *source, enum vector_type type, unsigned dwords,
                           uint32_t literal)
{
    if (source->code < SGPR_COUNT) {
        source->code = (uint8_t)operand_first_sgpr(source->code, dwords);
        source->slot = (uint8_t)(source->code / dwords);
        return !source->abs;
    }
    if (source->code == OPERAND_LITERAL) {
        source->constant = literal;
        return type != VECTOR_U64 || !(literal & SIGN_BIT);
    }
    if (operand_is_flag(source->code) || source->code == OPERAND_LDS_DIRECT) {
        return false;
    }

    uint64_t value = operand_fixed_value(source->code, source_constant_bits(source, type));
    uint32_t constant = (uint32_t)(type == VECTOR_F64 ? value >> 32 : value);

    source->constant = source->abs ? constant & ~SIGN_BIT : constant;
    return dwords == 1 || long_constant(constant, type) == value;
}

/* Clears *is_fast if a fast handler could not read the source. */
static bool resolve_source(struct inst *inst, const struct vector_fields *fields, unsigned index,
                           uint32_t literal, bool *is_fast)
{
    const struct signature *signature = &vector_row(inst)->signature;
    struct vector_source *source = &inst->vector.source[index];
    enum vector_type type = signature->source[index];
    unsigned dwords = operand_dwords(signature, type);
    unsigned code = fields->source[index];

    source->slot = (uint8_t)(SLOT_ZERO / dwords);
    if (code >= OPERAND_VGPR) {
        source->code = SOURCE_VGPR;
        source->vgpr = (uint8_t)code;
        if (type == VECTOR_SCALAR || !name_registers(inst, fields, source->vgpr, type)) {
            return false;
        }
    } else if (is_valid_scalar(code, type, fields)) {
        bool fits_destination =
            writes_vgprs(signature) && type_dwords(type) <= type_dwords(signature->result);

        /* The destination is about to be in the host's cache anyway. */
        source->code = (uint8_t)code;
        source->vgpr = fits_destination ? inst->vector.destination : 0;
        *is_fast &= resolve_scalar(source, type, dwords, literal);
    } else {
        return false;
    }

    source->constant ^= source->neg ? SIGN_BIT : 0;
    *is_fast &= source->part == PART_DWORD;
    return true;
}

static enum fast_shape shape_of(const struct inst *inst)
{
    const struct signature *signature = &vector_row(inst)->signature;
    enum fast_shape shape = SHAPE_VECTORS;

    for (unsigned index = 0; index < named_sources(signature); index++) {
        const struct vector_source *source = &inst->vector.source[index];

        if (source->code != SOURCE_VGPR && index == 0) {
            shape = SHAPE_SCALAR_FIRST;
        } else if (source->code != SOURCE_VGPR || source->abs || source->neg) {
            return SHAPE_ANY;
        }
    }
    return shape;
}

static inst_handler *choose_handler(const struct inst *inst, bool has_fast_sources,
                                    enum host_vectors vectors)
{
    const struct vector_opcode *row = vector_row(inst);
    const struct vector_operands *operands = &inst->vector;
    inst_handler *handler = row->special;

    if (!handler && has_fast_sources && operands->form != FORM_DPP && !operands->clamp &&
        !operands->omod && operands->part == PART_DWORD && !(row->signature.traits & SETS_EXEC)) {
        const struct vector_code *code = row->code[vectors] ? row->code[vectors] : row->code[0];

        handler = code->fast[shape_of(inst)];
        handler = handler ? handler : code->fast[SHAPE_ANY];
    }
    return handler ? handler : CHOOSE_VERSION(vectors, vector_execute);
}

static uint8_t flops_of(const struct vector_opcode *row)
{
    unsigned each = row->signature.traits & FMA ? 2 : (row->signature.traits & FLOP) != 0;
    bool is_double = is_packed(row) || row->signature.source[0] == VECTOR_HALVES;

    return (uint8_t)(is_double ? 2 * each : each);
}

/* Its sources must be registers. */
static bool is_valid_interpolation(const struct vector_fields *fields)
{
    for (unsigned index = 1; index < 3; index++) {
        unsigned code = fields->source[index];

        if (fields->row->signature.source[index] != VECTOR_NO && code < OPERAND_VGPR &&
            operand_first_sgpr(code, 1) < 0) {
            return false;
        }
    }
    return true;
}

bool vector_decode(struct inst *inst, const uint32_t *words, size_t word_count,
                   enum isa_target target, enum host_vectors vectors)
{
    const uint32_t padded[2] = {words[0], word_count > 1 ? words[1] : 0};
    struct vector_fields fields;
    bool is_fast = true;

    if (!vector_read_fields(&fields, padded, target) || fields.dwords > word_count) {
        return false;
    }

    const struct vector_opcode *row = fields.row;
    inst->opcode = &row->head;
    inst->kind = is_interpolation(row) ? INST_UNSUPPORTED : INST_VALU;
    inst->rate = row->rate & 31U;
    inst->dwords = (uint8_t)fields.dwords;
    inst->flops = flops_of(row) & 7U;
    inst->vector = fields.operands;
    if (row->signature.traits & C_IS_D) {
        fields.source[2] = OPERAND_VGPR + fields.destination;
    }

    if (!resolve_destinations(inst, &fields)) {
        return false;
    }
    for (unsigned index = 0; index < 3; index++) {
        if (row->signature.source[index] != VECTOR_NO &&
            !resolve_source(inst, &fields, index, padded[1], &is_fast)) {
            return false;
        }
    }

    if (is_interpolation(row)) {
        /* The attribute and the parameter, which only the text needs. */
        inst->vector.source[0].constant = fields.source[0];
        inst->vector.source[1].constant = fields.source[1];
        return is_valid_interpolation(&fields);
    }
    inst->execute = choose_handler(inst, is_fast || packs_dwords(&row->signature), vectors);
    return true;
}
