/* The part of a profile that lies on the path of every instruction. See profile.h. */
#pragma once

#include "cu/internal.h"

/* The row of an instruction, also for the events that no charge tells of. */
static force_inline struct inst_counters *profile_counters(const struct wave *wave,
                                                           const struct inst *inst)
{
    struct dispatch_profile *profile = &wave->dispatch->profile;
    struct inst_row *row = &profile->rows[inst->code_offset / 4];

    if (unlikely(!row->is_used)) {
        row->is_used = true;
        row->next_used = profile->table->first_used;
        profile->table->first_used = row;
    }
    return &row->counters;
}

/* Whether a charge up to `until` may cover a sample, taken or to come. */
static force_inline bool profile_meets_samples(const struct cu_profile *profile,
                                               const struct wave *wave, uint64_t until)
{
    return unlikely(until > profile->next_round ||
                    wave->charged_until < profile->sampled_until[wave->simd]);
}

/* Before wave->charged_until moves on to `until`. */
static force_inline void profile_wait(struct cu *cu, const struct wave *wave, enum slot_use reason,
                                      uint64_t until)
{
    profile_counters(wave, wave->inst)->slots[reason] += (until - wave->charged_until) / CU_SIMDS;
    if (profile_meets_samples(cu->profile, wave, until)) {
        profile_tell_samples(cu->profile, wave, reason, wave->charged_until, until);
    }
}

static force_inline void profile_take_growth(uint64_t *sum, uint64_t *seen, uint64_t counter)
{
    *sum += counter - *seen;
    *seen = counter;
}

/* An instruction goes through its cache or the LDS banks just before its issue is charged. */
static force_inline void profile_take_access(const struct wave *wave, struct inst_counters *row,
                                             enum slot_use type)
{
    struct dispatch_profile *profile = &wave->dispatch->profile;
    const struct cu_counters *own = counters_of(wave);

    if (type == ISSUED_FLAT || type == ISSUED_TEX) {
        profile_take_growth(&row->l1_hits, &profile->seen.l1_hits, own->l1_hits);
        profile_take_growth(&row->l1_misses, &profile->seen.l1_misses, own->l1_misses);
    } else if (type == ISSUED_SCALAR) {
        profile_take_growth(&row->scalar_cache_misses, &profile->seen.scalar_cache_misses,
                            own->scalar_cache_misses);
    } else if (type == ISSUED_LDS) {
        profile_take_growth(&row->lds_conflict_cycles, &profile->seen.lds_conflict_cycles,
                            own->SQ_LDS_BANK_CONFLICT);
    }
}

/* Likewise for a wave that has been ready since then, and has just executed what it issues in
 * `slot`. */
static force_inline void profile_issue(struct cu *cu, const struct wave *wave, enum slot_use type,
                                       uint64_t slot)
{
    struct cu_profile *profile = cu->profile;
    struct inst_counters *row = profile_counters(wave, wave->inst);

    row->slots[STALL_ARBITER_NOT_WIN] += (slot - wave->charged_until) / CU_SIMDS;
    row->slots[type]++;
    if (profile_meets_samples(profile, wave, slot + CU_SIMDS)) {
        profile_tell_samples(profile, wave, STALL_ARBITER_NOT_WIN, wave->charged_until, slot);
        profile_tell_samples(profile, wave, type, slot, slot + CU_SIMDS);
    }

    if (type == ISSUED_VALU || type == ISSUED_LDS || type == ISSUED_FLAT || type == ISSUED_TEX) {
        row->active_lanes += count_bits(profile->exec[wave->slot]);
    } else if (type == ISSUED_MATRIX) {
        row->active_lanes += WAVE_LANES;
    }
    if (type != ISSUED_OTHER) {
        profile->exec[wave->slot] = wave_exec_so_far(wave);
    }
    if (type != ISSUED_SCALAR || wave->inst->kind == INST_SMEM) {
        profile_take_access(wave, row, type);
    }
}
