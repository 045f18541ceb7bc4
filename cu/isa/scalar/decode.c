#include "cu/isa/operand.h"
#include "cu/isa/scalar/control.h"
#include "cu/isa/scalar/row.h"
#include "cu/isa/scalar/scalar_isa.h"

enum {
    PREFIX_SOPK = 0xb,   /* bits 31:28 */
    PREFIX_SOP1 = 0x17d, /* bits 31:23, as are the next two */
    PREFIX_SOPC = 0x17e,
    PREFIX_SOPP = 0x17f,

    SOPP_NOP = 0x00,
    SOPP_SETKILL = 0x0b,
};

static const struct scalar_opcode *row_at(enum encoding encoding, uint32_t code)
{
    if (code >= SCALAR_CODES || !SCALAR_OPCODES[encoding][code].head.mnemonic) {
        return NULL;
    }
    return &SCALAR_OPCODES[encoding][code];
}

static const struct scalar_opcode *find_row(uint32_t word)
{
    switch (bit_field(word, 31, 23)) {
    case PREFIX_SOP1:
        return row_at(ENCODING_SOP1, bit_field(word, 15, 8));
    case PREFIX_SOPC:
        return row_at(ENCODING_SOPC, bit_field(word, 22, 16));
    case PREFIX_SOPP:
        return row_at(ENCODING_SOPP, bit_field(word, 22, 16));
    default:
        return bit_field(word, 31, 28) == PREFIX_SOPK
                   ? row_at(ENCODING_SOPK, bit_field(word, 27, 23))
                   : row_at(ENCODING_SOP2, bit_field(word, 29, 23));
    }
}

static uint32_t source_field(enum encoding encoding, uint32_t word, unsigned index)
{
    if (encoding == ENCODING_SOPK) {
        return bit_field(word, 22, 16);
    }
    return index == 0 ? bit_field(word, 7, 0) : bit_field(word, 15, 8);
}

static uint64_t immediate_value(const struct scalar_opcode *row, enum scalar_type type,
                                uint32_t word)
{
    if (row->head.encoding == ENCODING_SOPC) {
        return bit_field(word, 15, 8);
    }
    return type == SCALAR_SIMM ? (uint64_t)(int16_t)word : (uint16_t)word;
}

static bool decode_source(struct inst *inst, unsigned index, const uint32_t *words,
                          size_t word_count)
{
    const struct scalar_opcode *row = scalar_row(inst);
    enum scalar_type type = row->source[index];
    unsigned dwords = scalar_dwords(type);
    uint64_t *constant = &inst->scalar.constant[index];

    inst->scalar.slot[index] = (uint8_t)(SLOT_ZERO / dwords);
    if (type == SCALAR_NO) {
        return true;
    }
    if (type > SCALAR_LITERAL) {
        *constant = immediate_value(row, type, words[0]);
        return true;
    }

    unsigned code = type == SCALAR_LITERAL ? OPERAND_LITERAL
                                           : source_field(row->head.encoding, words[0], index);
    inst->scalar.code[index] = (uint8_t)code;
    if (code >= SGPR_COUNT && (type == SCALAR_R32 || type == SCALAR_R64)) {
        return false;
    }
    if (code == OPERAND_LITERAL) {
        if (word_count < 2) {
            return false;
        }
        *constant = type == SCALAR_I64 ? (uint64_t)(int32_t)words[1] : words[1];
        inst->dwords = 2;
    } else if (!operand_is_scalar_source(code, dwords)) {
        return false;
    } else if (code < SGPR_COUNT) {
        inst->scalar.slot[index] = (uint8_t)(code / dwords);
    } else if (!operand_is_flag(code)) {
        *constant = operand_fixed_value(code, 32 * dwords);
    }
    return true;
}

/* Handlers read only registers and constants, so a flag is made a constant for the occasion. */
static uint32_t execute_with_flags(struct wave_state *wave, const struct inst *inst,
                                   struct isa_thread *thread)
{
    struct inst resolved = *inst;

    for (unsigned index = 0; index < 2; index++) {
        if (operand_is_flag(inst->scalar.code[index])) {
            resolved.scalar.constant[index] = operand_read(wave, inst->scalar.code[index], 32);
        }
    }
    return scalar_row(inst)->execute(wave, &resolved, thread);
}

static enum inst_rate rate_of(const struct scalar_opcode *row)
{
    bool is_slow = row->effect == EFFECT_SAVE_EXEC || row->effect == EFFECT_WRITE_EXEC ||
                   row->execute == scalar_set_register;

    return is_slow ? RATE_SCALAR_SLOW : RATE_SCALAR;
}

/* llvm.debugtrap. Without a debugger, the runtime's trap handler returns at once. */
enum {
    TRAP_DEBUG = 3
};

static bool decode_sopp(struct inst *inst, uint32_t word)
{
    unsigned code = inst->opcode->code;
    bool is_debug_trap = inst->kind == INST_TRAP && (uint8_t)word == TRAP_DEBUG;

    if (is_debug_trap || (code == SOPP_SETKILL && !(word & 1))) {
        inst->kind = INST_NOP;
    }
    if (inst->kind == INST_NOP && code != SOPP_NOP) {
        inst->immediate = 0;
    }
    return scalar_row(inst)->source[0] != SCALAR_NO || (uint16_t)word == 0;
}

bool scalar_decode(struct inst *inst, const uint32_t *words, size_t word_count)
{
    const struct scalar_opcode *row = find_row(words[0]);

    if (!row) {
        return false;
    }
    inst->opcode = &row->head;
    inst->kind = row->kind;
    inst->rate = rate_of(row) & 31;
    inst->dwords = 1;
    inst->immediate = (int16_t)words[0];

    if (row->destination != SCALAR_NO) {
        unsigned code = bit_field(words[0], 22, 16);
        unsigned dwords = scalar_dwords(row->destination);

        if (operand_first_sgpr(code, dwords) < 0) {
            return false;
        }
        inst->scalar.destination = (uint8_t)(code / dwords);
    }
    if (!decode_source(inst, 0, words, word_count) || !decode_source(inst, 1, words, word_count)) {
        return false;
    }

    bool reads_flag =
        operand_is_flag(inst->scalar.code[0]) || operand_is_flag(inst->scalar.code[1]);
    inst->execute = reads_flag && row->execute ? execute_with_flags : row->execute;
    return row->head.encoding != ENCODING_SOPP || decode_sopp(inst, words[0]);
}
