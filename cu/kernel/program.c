#include "cu/kernel/program.h"

#include <stdlib.h>
#include <string.h>

#include "cu/isa/operand.h"
#include "cu/issue/pipes.h"
#include "cu/kernel/delays.h"
#include "cu/kernel/pairing.h"
#include "mem/message.h"

static enum pipe pipe_of(const struct inst *inst)
{
    switch (inst->kind) {
    case INST_VALU:
        return inst_is_matrix(inst) ? PIPE_MATRIX : PIPE_VALU;
    case INST_SALU:
    case INST_SMEM:
        return PIPE_SCALAR;
    case INST_BUFFER:
    case INST_FLAT:
        return PIPE_VMEM;
    case INST_LDS:
        return PIPE_LDS;
    case INST_BRANCH:
    case INST_JUMP:
        return PIPE_BRANCH;
    default:
        return PIPE_INTERNAL;
    }
}

static bool has_lds_operand(const struct inst *inst)
{
    const struct vector_source *source = inst->vector.source;

    return !inst_is_matrix(inst) &&
           (source[0].code == OPERAND_LDS_DIRECT || source[1].code == OPERAND_LDS_DIRECT ||
            source[2].code == OPERAND_LDS_DIRECT);
}

static unsigned checks_of(const struct inst *inst)
{
    switch (inst->kind) {
    case INST_WAITCNT:
        return (vmcnt_in((uint16_t)inst->immediate) < VMCNT_LIMIT ? CHECK_VMCNT : 0) |
               (lgkmcnt_in((uint16_t)inst->immediate) < LGKMCNT_LIMIT ? CHECK_LGKMCNT : 0) |
               CHECK_AHEAD;
    case INST_NOP:
        return CHECK_AHEAD;
    case INST_ENDPGM:
        return CHECK_COUNTS;
    case INST_VALU:
        return has_lds_operand(inst) ? CHECK_IN_ORDER : 0;
    case INST_LDS:
        return CHECK_LGKM_ROOM;
    case INST_SMEM:
        return CHECK_LGKM_ROOM | CHECK_IN_ORDER;
    case INST_BUFFER:
    case INST_FLAT:
        return CHECK_VM_ROOM | (inst->memory.counts_lgkm ? CHECK_LGKM_ROOM : 0);
    default:
        return 0;
    }
}

static uint64_t slots_of(const struct inst *inst, const struct cu_params *params)
{
    if (inst_is_matrix(inst)) {
        return divide_up(inst->matrix.cycles, CU_SIMDS);
    }
    return inst->kind == INST_SMEM ? divide_up(inst->memory.bytes, params->scalar_slot_bytes)
                                   : divide_up(params->cycles[inst->rate], CU_SIMDS);
}

static struct inst_timing timing_of(const struct inst *inst, uint64_t pc,
                                    const struct cu_params *params)
{
    uint64_t last_byte = pc + 4 * inst->dwords - 1;
    bool starts_line = (last_byte ^ (pc - 1)) >= params->instruction_cache.line_bytes;
    unsigned checks = checks_of(inst) | (starts_line ? CHECK_FETCH : 0);

    return (struct inst_timing){
        .extra_slots = (uint8_t)(max64(slots_of(inst, params), 1) - 1),
        .pipe = pipe_of(inst) & 7,
        .pipe_shift = (uint8_t)(field_of_pipe(pipe_of(inst)) * SIMD_MAX_WAVES),
        .checks = (uint8_t)checks,
    };
}

bool program_init(struct program *program, uint64_t address, const void *code, size_t bytes,
                  enum isa_target target, const struct cu_params *params, enum host_vectors vectors)
{
    size_t dwords = bytes / 4;

    *program = (struct program){.address = address, .dwords = dwords, .target = target};
    program->words = calloc(dwords + 1, sizeof *program->words);
    program->insts = aligned_alloc(sizeof(struct inst), (dwords + 1) * sizeof(struct inst));
    program->stretches = calloc(dwords + 1, sizeof *program->stretches);
    if (!program->words || !program->insts || !program->stretches) {
        program_destroy(program);
        return false;
    }
    if (dwords > 0) {
        memcpy(program->words, code, dwords * 4);
    }

    for (size_t i = 0; i <= dwords; i++) {
        struct inst *inst = &program->insts[i];

        if (i < dwords) {
            isa_decode(inst, &program->words[i], dwords - i, target, vectors);
        } else {
            *inst = (struct inst){.kind = INST_INVALID, .dwords = 1};
        }
        inst->code_offset = (uint32_t)(4 * i);
        inst->timing = timing_of(inst, program_pc(program, inst), params);
    }
    for (struct inst *inst = program->insts; inst < program->insts + dwords; inst++) {
        inst->next_pipe_shift = inst[inst->dwords].timing.pipe_shift;
    }
    find_delays(program, params);
    find_paired(program, params);
    find_stretches(program);
    find_upcoming(program);
    return true;
}

void program_destroy(struct program *program)
{
    free(program->words);
    free(program->insts);
    free(program->stretches);
    *program = (struct program){0};
}

void program_disassemble(const struct program *program, const struct inst *inst,
                         char text[ISA_TEXT_BYTES])
{
    static const char past_end[] = "(past the end of the code)";
    size_t index = inst->code_offset / 4;

    if (index < program->dwords) {
        isa_disassemble(text, &program->words[index], program->dwords - index, program->target);
    } else {
        memcpy(text, past_end, sizeof past_end);
    }
}
