/* From the fields of a memory instruction to a struct inst. */
#include "cu/isa/image/image_isa.h"
#include "cu/isa/memory/encoding/fields.h"
#include "cu/isa/memory/handlers.h"
#include "cu/isa/memory/memory_isa.h"

static enum memory_scope scope_of(const struct memory_fields *fields)
{
    const struct memory_opcode *row = fields->row;
    bool is_atomic = row->action == ACTION_ATOMIC || row->action == ACTION_IMAGE_ATOMIC;

    if (row->head.encoding == ENCODING_DS) {
        return SCOPE_GROUP;
    }
    if (target_has(fields->target, HAS_SCOPES) && !is_atomic &&
        row->head.encoding != ENCODING_SMEM) {
        return (enum memory_scope)(fields->scc << 1 | fields->glc);
    }
    if (fields->scc || (row->bytes == 0 && row->op != L2_NO_OPERATION)) {
        return SCOPE_SYSTEM;
    }
    return is_atomic || fields->glc || row->bytes == 0 ? SCOPE_DEVICE : SCOPE_WAVE;
}

/* The waves of a group share a first-level cache, so only the wider scopes have to pass it by. */
static bool passes_first_level(const struct memory_fields *fields)
{
    if (!target_has(fields->target, HAS_SCOPES) || fields->row->action == ACTION_ATOMIC) {
        return fields->glc;
    }
    return scope_of(fields) >= SCOPE_DEVICE || fields->slc;
}

static enum l2_operation l2_operation_of(const struct memory_fields *fields)
{
    return fields->row->bytes == 0 && scope_of(fields) >= SCOPE_DEVICE ? fields->row->op
                                                                       : L2_NO_OPERATION;
}

static enum transfer transfer_of(const struct memory_fields *fields)
{
    switch (fields->row->action) {
    case ACTION_LOAD:
        return TRANSFER_LOAD;
    case ACTION_STORE:
        return TRANSFER_STORE;
    case ACTION_ATOMIC:
        return fields->result.count ? TRANSFER_ATOMIC_RETURN : TRANSFER_ATOMIC;
    case ACTION_INVALIDATE:
        return scope_of(fields) >= SCOPE_DEVICE ? TRANSFER_INVALIDATE : TRANSFER_NONE;
    default:
        return TRANSFER_NONE;
    }
}

static unsigned larger(unsigned a, unsigned b)
{
    return a > b ? a : b;
}

static unsigned end_of(struct registers operand)
{
    return operand.first + operand.count;
}

static struct memory_operands common_operands(const struct memory_fields *fields)
{
    return (struct memory_operands){
        .transfer = (uint8_t)transfer_of(fields),
        .atomic_op = fields->row->op,
        .lane_dwords = 1,
        .glc = passes_first_level(fields) && fields->row->bytes > 0,
        .scope = scope_of(fields) & 3,
        .l2_operation = l2_operation_of(fields) & 3,
        .data_in_agprs = fields->acc,
        .is_streaming = fields->slc,
        .bytes = fields->row->bytes,
        .addressing = (uint8_t)((fields->base.count ? ADDRESS_HAS_BASE : 0) |
                                (fields->scalar_offset.count ? ADDRESS_HAS_SCALAR_OFFSET : 0) |
                                (fields->idxen ? ADDRESS_HAS_LANE_INDEX : 0) |
                                (fields->offen ? ADDRESS_HAS_LANE_OFFSET : 0) |
                                (fields->lds ? ADDRESS_DATA_IN_LDS : 0)),
        .address_vgpr = (int16_t)fields->address.first,
        .data = (uint8_t)fields->data.first,
        .base_sgpr = (uint8_t)fields->base.first,
        .offset_code = (uint8_t)fields->scalar_offset.first,
        .offset = fields->offset,
        .format = fields->format,
    };
}

static void decode_vgprs(struct inst *inst, const struct memory_fields *fields)
{
    inst->memory.result_vgpr = (uint8_t)fields->result.first;
    inst->memory.result_vgprs = (uint8_t)fields->result.count;
    memory_name_registers(
        inst, end_of(fields->address),
        larger(end_of(fields->result), larger(end_of(fields->data), end_of(fields->second_data))));
}

static void decode_scalar(struct inst *inst, const struct memory_fields *fields)
{
    inst->kind = INST_SMEM;
    if (fields->result.count) {
        inst->memory.data = (uint8_t)fields->result.first;
    }
    inst->execute = scalar_memory_handler(inst);
    inst->memory.finish = scalar_memory_finisher(inst);
}

static enum inst_rate lds_rate(const struct memory_opcode *row)
{
    unsigned bytes = row->traits & PAIR ? 2U * row->bytes : row->bytes;

    switch (row->action) {
    case ACTION_LOAD:
        return bytes <= 4 ? RATE_LDS_READ32 : bytes == 8 ? RATE_LDS_READ64 : RATE_LDS_READ128;
    case ACTION_STORE:
        return bytes <= 4 ? RATE_LDS_WRITE32 : bytes == 8 ? RATE_LDS_WRITE64 : RATE_LDS_WRITE128;
    case ACTION_ATOMIC:
    case ACTION_COUNT_LANES:
        /* The time goes on sending the operands, as for a write. */
        bytes *= row->traits & TWO_DATA && !(row->traits & PAIR) ? 2 : 1;
        return bytes == 4 ? RATE_LDS_ATOMIC32 : bytes == 8 ? RATE_LDS_ATOMIC64 : RATE_LDS_WRITE128;
    case ACTION_SWIZZLE:
        return RATE_LDS_READ32;
    default:
        return RATE_LDS_PERMUTE;
    }
}

static void decode_lds(struct inst *inst, const struct memory_fields *fields)
{
    const struct memory_opcode *row = fields->row;

    inst->kind = INST_LDS;
    inst->rate = lds_rate(row) & 31;
    inst->flops = row->op == LDS_ADD_FLOAT;
    inst->memory.second_data = (uint8_t)fields->second_data.first;
    decode_vgprs(inst, fields);
    if (row->traits & PAIR) {
        int32_t unit = row->traits & STRIDE_64 ? 64 * row->bytes : row->bytes;

        inst->memory.offset = (fields->offset & 0xff) * unit;
        inst->memory.pair_distance = (fields->offset >> 8) * unit - inst->memory.offset;
    }
}

static void decode_vector(struct inst *inst, const struct memory_fields *fields)
{
    const struct memory_opcode *row = fields->row;
    struct memory_operands *memory = &inst->memory;
    bool is_buffer = row->head.encoding == ENCODING_MUBUF || row->head.encoding == ENCODING_MTBUF;
    bool formatted = row->traits & FORMATTED;

    inst->kind = is_buffer ? INST_BUFFER : INST_FLAT;
    decode_vgprs(inst, fields);
    memory->lane_dwords =
        (uint8_t)(formatted ? 4 : larger(1, larger(fields->data.count, fields->result.count)));
    memory->counts_lgkm = row->head.encoding == ENCODING_FLAT;
    memory->loads_in_place =
        row->action == ACTION_LOAD && row->bytes == 4 && !formatted && !fields->lds;
}

static void decode_global_sync(struct inst *inst)
{
    enum {
        FIRST_OPCODE = 152
    };

    inst->kind = INST_GWS;
    inst->immediate = (int16_t)(inst->opcode->code - FIRST_OPCODE);
}

inst_handler *memory_handler(const struct inst *inst, enum host_vectors vectors)
{
    enum memory_action action = memory_row(inst)->action;

    if (inst->opcode->encoding == ENCODING_MIMG) {
        return image_handler(inst);
    }
    if (inst->kind != INST_LDS) {
        return inst->kind == INST_BUFFER ? CHOOSE_VERSION(vectors, buffer_handler)(inst)
                                         : CHOOSE_VERSION(vectors, flat_handler)(inst);
    }
    return action == ACTION_ATOMIC || action == ACTION_COUNT_LANES
               ? lds_atomic_handler(inst)
               : CHOOSE_VERSION(vectors, lds_handler)(inst);
}

load_finisher *memory_finisher(const struct inst *inst, enum host_vectors vectors)
{
    if (inst->kind == INST_LDS) {
        return NULL;
    }
    return inst->opcode->encoding == ENCODING_MIMG && inst->memory.transfer == TRANSFER_LOAD
               ? image_finisher(inst)
               : CHOOSE_VERSION(vectors, vector_finisher)(inst);
}

static void choose_handlers(struct inst *inst, enum host_vectors vectors)
{
    if (inst->memory.data_in_agprs) {
        memory_use_agprs(inst, vectors);
    } else {
        inst->execute = memory_handler(inst, vectors);
        inst->memory.finish = memory_finisher(inst, vectors);
    }
}

bool memory_decode(struct inst *inst, const uint32_t *words, size_t word_count,
                   enum isa_target target, enum host_vectors vectors)
{
    struct memory_fields fields;

    if (!memory_fields_read(&fields, words, word_count, target)) {
        return false;
    }
    inst->opcode = &fields.row->head;
    inst->dwords = 2;
    inst->rate = RATE_MEMORY;
    if (!inst->opcode->executable || (fields.gds && fields.row->action != ACTION_GLOBAL_SYNC)) {
        inst->kind = INST_UNSUPPORTED;
        return true;
    }

    inst->memory = common_operands(&fields);
    if (fields.gds) {
        decode_global_sync(inst);
    } else if (inst->opcode->encoding == ENCODING_SMEM) {
        decode_scalar(inst, &fields);
    } else if (inst->opcode->encoding == ENCODING_DS) {
        decode_lds(inst, &fields);
    } else if (inst->opcode->encoding == ENCODING_MIMG) {
        image_decode(inst, &fields);
    } else {
        decode_vector(inst, &fields);
    }
    if (inst->kind == INST_LDS || inst->kind == INST_BUFFER || inst->kind == INST_FLAT) {
        choose_handlers(inst, vectors);
    }
    return true;
}

void memory_written_registers(const struct wave_state *wave, const struct inst *inst,
                              struct inst_writes *writes)
{
    const struct memory_operands *memory = &inst->memory;

    if (inst->kind != INST_SMEM) {
        unsigned file = memory->data_in_agprs ? wave->vgpr_count : 0;

        mark_registers(writes->vgprs, file + memory->result_vgpr, memory->result_vgprs);
    } else if (memory->transfer != TRANSFER_STORE && memory->transfer != TRANSFER_ATOMIC) {
        mark_registers(writes->sgprs, memory->data, dwords_for(memory->bytes));
    }
}

void isa_finish_load(struct wave_state *wave, const struct inst *inst, uint8_t *data,
                     const struct access_receipt *receipt, struct isa_thread *thread)
{
    (void)thread;
    inst->memory.finish(wave, inst, data, receipt);
}
