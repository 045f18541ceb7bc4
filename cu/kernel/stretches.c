#include "cu/kernel/stretches.h"

#include "base/bits.h"
#include "cu/inst_facts.h"
#include "cu/isa/dataflow.h"
#include "cu/issue/pipes.h"
#include "cu/kernel/program.h"
#include "cu/memory/lds_banks.h"

enum {
    MOST_ALU_LENGTH = 64 /* so that a stretch's sums fit */
};

static uint64_t vector_registers_in(const struct register_range *ranges, unsigned count)
{
    uint64_t numbers = 0;

    for (const struct register_range *range = ranges; range < ranges + count; range++) {
        if (range->first >= REGISTER_V0) {
            numbers |= rotate_right(low_bits(range->count), REGISTER_V0 - (unsigned)range->first);
        }
    }
    return numbers;
}

static bool writes_register(const struct dataflow *flow, unsigned first, unsigned count)
{
    for (unsigned i = 0; i < flow->write_count; i++) {
        if (flow->writes[i].first < first + count &&
            flow->writes[i].first + flow->writes[i].count > first) {
            return true;
        }
    }
    return false;
}

/* Whether it may. ds_append and ds_consume have no transfer, and are known by their rate. */
static bool writes_lds(const struct inst *inst)
{
    if (inst->kind != INST_LDS && inst->kind != INST_FLAT && inst->kind != INST_BUFFER) {
        return false;
    }

    const bool writes = inst->memory.transfer == TRANSFER_STORE || is_atomic(inst);

    if (inst->kind == INST_LDS) {
        return writes || inst->rate == RATE_LDS_ATOMIC32;
    }
    return (writes && inst->memory.counts_lgkm) || inst->memory.addressing & ADDRESS_DATA_IN_LDS;
}

static bool reads_lds(const struct inst *inst)
{
    return inst->kind == INST_LDS && inst->memory.transfer == TRANSFER_LOAD;
}

static bool needs_its_cycle(const struct program *program, const struct inst *inst,
                            const struct dataflow *flow)
{
    switch (inst->kind) {
    case INST_VALU:
        return inst->timing.checks & CHECK_IN_ORDER;
    case INST_WAITCNT:
    case INST_NOP:
        return false;
    case INST_SALU: /* those that halt or set MODE write no register, or M0 */
        return flow->write_count == 0 || writes_register(flow, SGPR_M0, 1);
    case INST_BRANCH:
        return branch_target_dword(inst) >= program->dwords || writes_register(flow, SGPR_EXEC, 2);
    case INST_LDS:
        return writes_lds(inst);
    default:
        return true;
    }
}

static struct stretch stretch_of_one(const struct inst *inst, const struct dataflow *flow)
{
    return (struct stretch){
        .needs = needs_registers(vector_registers_in(flow->reads, flow->read_count) |
                                 vector_registers_in(flow->writes, flow->write_count)) |
                 (reads_lds(inst) ? NEEDS_LDS : 0),
        .vgpr_end = inst->vgpr_end,
        .agpr_end =
            (int16_t)(inst->kind == INST_VALU || inst->kind == INST_LDS ? inst->agpr_end : 0),
        .work = alu_work_of(inst),
        .alu_length = inst->kind == INST_VALU || inst->kind == INST_SALU,
        .writes_exec = inst->timing.writes_exec,
    };
}

static void extend(struct stretch *stretch, const struct stretch *rest)
{
    stretch->needs |= rest->needs;
    stretch->vgpr_end = (int16_t)max32((uint32_t)stretch->vgpr_end, (uint32_t)rest->vgpr_end);
    stretch->agpr_end = (int16_t)max32((uint32_t)stretch->agpr_end, (uint32_t)rest->agpr_end);
    stretch->work.vector_slots += rest->work.vector_slots;
    stretch->work.scalar_slots += rest->work.scalar_slots;
    stretch->work.flops += rest->work.flops;
    stretch->writes_exec = rest->writes_exec;
    stretch->alu_length += rest->alu_length;
}

/* Given the same addresses and lanes. Moving every lane by whole words changes no conflict. */
static bool has_same_conflicts(const struct inst *read, const struct inst *other)
{
    return other->opcode == read->opcode &&
           other->memory.address_vgpr == read->memory.address_vgpr &&
           (other->memory.offset - read->memory.offset) % (1 << lds_word_shift(read)) == 0;
}

static uint8_t twin_distance_of(const struct program *program, const struct inst *read)
{
    const struct inst *inst = read;
    uint8_t distance = 0;

    for (unsigned i = 0; i < MOST_ALU_LENGTH && distance < MOST_TWIN_DISTANCE; i++) {
        struct dataflow flow;

        isa_dataflow(&flow, inst, &program->words[inst - program->insts], program->target, NULL);
        if (needs_its_cycle(program, inst, &flow) || inst->kind == INST_BRANCH ||
            writes_register(&flow, SGPR_EXEC, 2) ||
            writes_register(&flow, REGISTER_V0 + (unsigned)read->memory.address_vgpr, 1)) {
            break;
        }
        inst += inst->dwords;
        if (inst->kind == INST_LDS) {
            distance++;
            if (has_same_conflicts(read, inst)) {
                return distance;
            }
        }
    }
    return 0;
}

/* Those of all later places are known. */
static struct stretch stretch_at(struct program *program, size_t index)
{
    struct inst *inst = &program->insts[index];
    struct dataflow flow;

    isa_dataflow(&flow, inst, &program->words[index], program->target, NULL);
    inst->timing.writes_exec = writes_register(&flow, SGPR_EXEC, 2);
    if (needs_its_cycle(program, inst, &flow)) {
        return (struct stretch){.needs = NEEDS_ITS_CYCLE};
    }

    struct stretch stretch = stretch_of_one(inst, &flow);
    const struct stretch *rest = &program->stretches[index + inst->dwords];

    stretch.twin_distance = inst->kind == INST_LDS ? twin_distance_of(program, inst) : 0;
    if (stretch.alu_length > 0 && rest->alu_length > 0 && rest->alu_length < MOST_ALU_LENGTH &&
        !stretch.writes_exec) {
        extend(&stretch, rest);
    }
    return stretch;
}

static bool leads_to_write(const struct program *program, size_t index)
{
    const struct inst *inst = &program->insts[index];

    if (inst->kind == INST_BARRIER || inst->kind == INST_ENDPGM) {
        return false;
    }
    return inst->kind == INST_JUMP || writes_lds(inst) ||
           program->stretches[index + inst->dwords].may_write_lds ||
           (inst->kind == INST_BRANCH && branch_target_dword(inst) < program->dwords &&
            program->stretches[branch_target_dword(inst)].may_write_lds);
}

void find_stretches(struct program *program)
{
    for (size_t index = program->dwords + 1; index-- > 0;) {
        program->stretches[index] = stretch_at(program, index);
    }

    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t index = program->dwords; index-- > 0;) {
            if (!program->stretches[index].may_write_lds && leads_to_write(program, index)) {
                program->stretches[index].may_write_lds = has_changed = true;
            }
        }
    }
}
