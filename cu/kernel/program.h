/*
 * The code of one loaded code object, decoded once and shared by every thread. There is a record
 * for every dword, as if an instruction started there, so that a PC and a record are a shift apart.
 */
#pragma once

#include "cu/isa/isa.h"
#include "cu/kernel/stretches.h"
#include "cu/params.h"

struct program {
    uint64_t address;
    size_t dwords;
    uint32_t *words;
    struct inst *insts;        /* dwords + 1: running off the end meets an INST_INVALID */
    struct stretch *stretches; /* for each of them */
    enum isa_target target;
};

/* Copies and decodes the code that lies at device `address`. False when memory runs out. */
bool program_init(struct program *program, uint64_t address, const void *code, size_t bytes,
                  enum isa_target target, const struct cu_params *params,
                  enum host_vectors vectors);
void program_destroy(struct program *program);

/* NULL unless `pc` is a dword of this program. */
static inline const struct inst *program_inst_at(const struct program *program, uint64_t pc)
{
    uint64_t offset = pc - program->address;

    return offset % 4 == 0 && offset / 4 < program->dwords ? &program->insts[offset / 4] : NULL;
}

static inline uint64_t program_pc(const struct program *program, const struct inst *inst)
{
    return program->address + inst->code_offset;
}

/* Where a taken INST_BRANCH goes: as an index, which may lie past the program, and as an address.
 */
static inline size_t branch_target_dword(const struct inst *inst)
{
    return inst->code_offset / 4 + inst->dwords + (size_t)inst->immediate;
}

static inline uint64_t program_branch_target(const struct program *program, const struct inst *inst)
{
    return program_pc(program, inst) + 4 * (uint64_t)(inst->dwords + (int64_t)inst->immediate);
}

void program_disassemble(const struct program *program, const struct inst *inst,
                         char text[ISA_TEXT_BYTES]);
