/* What timing mode and functional mode both need to know about an instruction. */
#pragma once

#include <string.h>

#include "base/bits.h"
#include "base/hints.h"
#include "cu/counters.h"
#include "cu/isa/inst.h"
#include "cu/issue/pipes.h"
#include "cu/kernel/stretches.h"

static inline bool is_atomic(const struct inst *inst)
{
    return inst->memory.transfer == TRANSFER_ATOMIC ||
           inst->memory.transfer == TRANSFER_ATOMIC_RETURN;
}

static inline bool returns_data(const struct inst *inst)
{
    return inst->memory.transfer == TRANSFER_LOAD ||
           inst->memory.transfer == TRANSFER_ATOMIC_RETURN;
}

/* Of an s_sendmsg: whether its message is MSG_INTERRUPT. */
static inline bool calls_host(const struct inst *inst)
{
    return (inst->immediate & 15) == 1;
}

/* Of an s_setprio. */
static inline uint8_t priority_of(const struct inst *inst)
{
    return inst->immediate & 3;
}

/* Of an instruction that needs no unit. */
static inline enum slot_use control_type(const struct inst *inst)
{
    if (inst->kind == INST_BARRIER) {
        return ISSUED_BARRIER;
    }
    return inst->kind == INST_SENDMSG ? ISSUED_MESSAGE : ISSUED_OTHER;
}

/* Of an instruction for PIPE_VALU, or an INST_SALU. */
static force_inline struct alu_work alu_work_on(enum pipe pipe, const struct inst *inst)
{
    const uint16_t slots = inst->timing.extra_slots + 1U;

    return pipe == PIPE_VALU ? (struct alu_work){.vector_slots = slots, .flops = inst->flops}
                             : (struct alu_work){.scalar_slots = slots};
}

/* Of any instruction. */
static inline struct alu_work alu_work_of(const struct inst *inst)
{
    const bool is_alu = inst->timing.pipe == PIPE_VALU || inst->kind == INST_SALU;

    return is_alu ? alu_work_on(inst->timing.pipe, inst) : (struct alu_work){0};
}

static force_inline void count_alu_work(struct cu_counters *counters, struct alu_work work,
                                        uint64_t exec)
{
    const uint64_t lanes = count_bits(exec);

    counters->SQ_ACTIVE_INST_VALU += work.vector_slots;
    counters->SQ_THREAD_CYCLES_VALU += work.vector_slots * lanes;
    counters->flops += work.flops * lanes;
    counters->SQ_INST_CYCLES_SALU += work.scalar_slots;
}

static inline void count_vector_access(struct cu_counters *counters, const struct inst *inst)
{
    counters->SQ_INSTS_VMEM_RD += inst->memory.transfer == TRANSFER_LOAD;
    counters->SQ_INSTS_VMEM_WR += inst->memory.transfer == TRANSFER_STORE || is_atomic(inst);
}

/* At the end of a launch: the counters that follow from the slots. */
static inline void count_instruction_classes(struct cu_counters *counters)
{
    counters->SQ_INSTS_VALU = counters->slots[ISSUED_VALU] + counters->slots[ISSUED_MATRIX];
    counters->SQ_INSTS_MFMA = counters->slots[ISSUED_MATRIX];
    counters->SQ_INSTS_SALU = counters->slots[ISSUED_SCALAR] - counters->SQ_INSTS_SMEM;
    counters->SQ_INSTS_LDS = counters->slots[ISSUED_LDS];
    counters->SQ_INSTS_FLAT = counters->slots[ISSUED_FLAT];
}

/* memcpy, without the call for a single lane's dword. */
static inline void copy_bytes(uint8_t *to, const uint8_t *from, unsigned bytes)
{
    if (bytes == 4) {
        memcpy(to, from, 4);
    } else {
        memcpy(to, from, bytes);
    }
}
