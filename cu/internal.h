/* What the files of a CU call in each other. `now` is always the cycle being simulated. */
#pragma once

#include "cu/cu.h"
#include "cu/inst_facts.h"

/* cu.c: a launch's first group on the CU empties the vector and scalar caches. */
struct cu_dispatch *cu_join(struct cu *cu, unsigned number, uint64_t now);

/* waves.c */
void cu_start_group(struct cu *cu, const struct group_start *start, uint64_t now);
void cu_end_wave(struct cu *cu, struct wave *wave, uint64_t now);

/* Tells the scheduler and the observers that the wave issues its instruction in `slot`. */
void cu_announce_issue(struct cu *cu, const struct wave *wave, uint64_t slot);

/* For a wave that is observed: see observe/observer.h. */
void cu_announce_executed(const struct cu *cu, const struct wave *wave, uint64_t now);
void cu_announce_access(const struct cu *cu, const struct wave *wave, uint64_t now);
void cu_announce_load(const struct cu *cu, const struct wave *wave, const struct inst *inst,
                      uint64_t exec, uint64_t now);

/* Why the wave does not issue at `cycle`. */
enum slot_use cu_stall_reason(const struct cu *cu, const struct wave *wave, uint64_t cycle);

/* Stops the wave for good, and the machine when the dispatcher could have told all CUs. */
void cu_fault(struct cu *cu, struct wave *wave, struct fault fault, uint64_t now);

/* issue/control.c: issues a PIPE_INTERNAL instruction other than s_waitcnt and s_nop. */
void control_issue(struct cu *cu, struct wave *wave, uint64_t now);
void control_check_barrier(struct cu *cu, struct group *group, uint64_t now);
void control_gws_reply(struct cu *cu, struct gws_request *reply, uint64_t now);

/* issue/early.multi.c: as the wave issues. False if its instruction has still to be executed. */
bool VERSIONED(early_start_run)(const struct cu *cu, struct wave *wave);

/* issue/early_uncount.c: takes out of `counters` the work that the wave has yet to issue. */
void early_uncount(const struct wave *wave, struct cu_counters *counters);

/* memory/fetch.c */
bool fetch_finds(struct cu *cu, uint32_t sector);
void fetch_warm(struct cu *cu, uint64_t start, uint32_t bytes); /* counted from SPACE_BASE */
void fetch_miss(struct cu *cu, struct wave *wave, uint64_t now);
void fetch_reply(struct cu *cu, struct request *request, uint64_t now);

/* memory/translation.c. The second takes a request for which small_tlb_try has found nothing. */
void translation_empty_tlbs(struct cu *cu);
void translation_look_up(struct cu *cu, struct miss *miss, enum first_level_tlb tlb,
                         struct cu_counters *counters, uint64_t departure, uint64_t now);
void translation_reply(struct cu *cu, const struct request *reply, uint64_t now);
void translation_warm(struct cu *cu, const struct warm_start *warm, uint64_t now);

/* memory/l1_banks.c: what conflicts add to the time of the address unit. */
uint32_t l1_bank_conflict_cycles(const struct l1_params *l1, const struct inst *inst,
                                 const struct access *access);

/* memory/fences.c. The second is for when the pipe has room again while it is draining. */
void fence_start(struct cu *cu, struct transaction *fence, uint64_t now);
struct transaction *fence_end_draining(struct cu *cu, uint64_t now);

/* ---- cu/memory/routing.c ---- */

/* After pool_reserve for PARKING_POOL_LINES. */
void routing_send(struct cu *cu, struct miss *miss, uint64_t departure, uint64_t now);
void routing_reply(struct cu *cu, const struct request *reply, uint64_t now);

/* Whether a request for the block could leave without waiting for its page to get a home. */
bool routing_knows_home(struct cu *cu, uint32_t block, uint64_t now);

/* A first-level cache has been emptied. */
void routing_acquire(struct cu *cu, uint64_t now);

/*
 * memory/pipe.multi.c. If the wave faults, the first returns false and the second NEVER. Otherwise
 * the second returns the cycle from which the address unit accepts the instruction.
 */
bool VERSIONED(memory_start_scalar)(struct cu *cu, struct wave *wave, uint64_t now);
uint64_t VERSIONED(memory_start_vector)(struct cu *cu, struct wave *wave, uint64_t now);
void VERSIONED(memory_reply)(struct cu *cu, struct request *request, uint64_t now);

static inline const struct kernel_run *run_of(const struct wave *wave)
{
    return wave->dispatch->run;
}

static inline struct cu_counters *counters_of(const struct wave *wave)
{
    return &wave->dispatch->counters;
}

static inline const struct stretch *stretch_of(const struct wave *wave, const struct inst *inst)
{
    return &wave->dispatch->stretches[inst->code_offset / 4];
}

/* Of an LDS instruction that is about to run, and whose registers the wave has. */
static force_inline uint32_t lds_conflict_cycles(const struct cu *cu, const struct wave *wave,
                                                 const struct inst *inst)
{
    const struct lds_params *lds = &cu->model->params->lds;
    const struct lds_conflicts conflicts =
        VERSIONED(lds_find_conflicts)(&wave->state, inst, lds->banks, &cu->scratch->lds_memo);

    return conflicts.bank_passes * lds->conflict_cycles +
           conflicts.atomic_passes * lds->atomic_conflict_cycles;
}
