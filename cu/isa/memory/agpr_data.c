/*
 * Memory instructions whose data registers are AGPRs. Where those start differs from kernel to
 * kernel, and code is decoded once for all. So the ordinary handlers run on a view of the wave in
 * which a0 is register 0, and the VGPRs have negative numbers.
 */
#include "cu/isa/memory/handlers.h"

static uint32_t execute(struct wave_state *wave, const struct inst *inst, struct isa_thread *thread,
                        enum host_vectors vectors)
{
    uint16_t vgpr_count = wave->vgpr_count;
    struct inst moved = *inst;

    if (!agprs_are_allocated(wave, inst, thread)) {
        return ISA_FAULT;
    }
    moved.memory.address_vgpr = (int16_t)(inst->memory.address_vgpr - vgpr_count);
    wave->vgprs += vgpr_count;
    wave->vgpr_count = 0;

    uint32_t result = memory_handler(inst, vectors)(wave, &moved, thread);

    wave->vgprs -= vgpr_count;
    wave->vgpr_count = vgpr_count;
    return result;
}

static void finish(struct wave_state *wave, const struct inst *inst, const uint8_t *data,
                   const struct access_receipt *receipt, enum host_vectors vectors)
{
    wave->vgprs += wave->vgpr_count;
    memory_finisher(inst, vectors)(wave, inst, data, receipt);
    wave->vgprs -= wave->vgpr_count;
}

#define WITH_VECTORS(version, vectors)                                                             \
    static uint32_t execute_##version(struct wave_state *wave, const struct inst *inst,            \
                                      struct isa_thread *thread)                                   \
    {                                                                                              \
        return execute(wave, inst, thread, vectors);                                               \
    }                                                                                              \
    static void finish_##version(struct wave_state *wave, const struct inst *inst,                 \
                                 const uint8_t *data, const struct access_receipt *receipt)        \
    {                                                                                              \
        finish(wave, inst, data, receipt, vectors);                                                \
    }

WITH_VECTORS(portable, HOST_VECTORS_PORTABLE)
WITH_VECTORS(avx2, HOST_VECTORS_AVX2)

void memory_use_agprs(struct inst *inst, enum host_vectors vectors)
{
    bool has_avx2 = vectors >= HOST_VECTORS_AVX2;

    inst->execute = has_avx2 ? execute_avx2 : execute_portable;
    inst->memory.finish = has_avx2 ? finish_avx2 : finish_portable;
    inst->memory.loads_in_place = false;
}
