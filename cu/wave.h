/* A wave in timing mode: its architectural state, and what it is waiting for. */
#pragma once

#include "cu/dispatch.h"
#include "cu/gws.h"
#include "cu/issue/early.h"
#include "cu/issue/pipes.h"
#include "mem/message.h"

/*
 * vmcnt or lgkmcnt. An instruction is pending until its data has landed, which is when the cycle of
 * its completion becomes known; that cycle may still lie ahead. A ring keeps its low half for all
 * but the newest.
 */
struct wait_counter {
    uint32_t pending;
    uint32_t landed; /* since all were last seen to be complete */
    uint64_t newest_done;
};

struct transaction;

/* Dispatcher to CU. */
struct group_start {
    _Alignas(64) uint8_t kind;
    uint8_t dispatch, group_slot;
    struct group_place place;
    uint8_t wave_slots[GROUP_MAX_WAVES];
};

/* CU to dispatcher. All CUs send the same few, which therefore stay in the host's caches. */
struct wave_end {
    uint8_t kind, slot;
};

/* CU to dispatcher, and back when the wave may go on. */
struct gws_request {
    uint8_t kind, slot;
    struct gws_call call;
};

/* What a wave waits for when no cycle is known for it to go on. */
enum wave_wait {
    WAIT_NOTHING,
    WAIT_FETCH,
    WAIT_COUNTERS,
    WAIT_BARRIER,
    WAIT_GWS,
    WAIT_FOREVER, /* it has faulted or halted */
};

struct wave {
    _Alignas(64) struct wave_state state;

    /* What nearly every issue needs lies in one line of the host's. */
    _Alignas(64) const struct inst *inst; /* the next to issue */
    uint64_t charged_until; /* every slot of its life before this cycle is accounted for */
    struct cu_dispatch *dispatch;
    uint8_t simd, rank;  /* rank 0 is the oldest wave of its SIMD */
    uint8_t waiting_for; /* enum wave_wait */
    uint8_t last_use;    /* enum slot_use: that of the slot before charged_until */
    struct early_cursor early;
    struct wait_counter vmcnt, lgkmcnt;

    struct transaction *oldest_access, *newest_access; /* the pending vector ones */
    uint64_t loading_vgprs; /* which they will write, by number modulo 64 */
    uint64_t id;            /* in the order of its launch */
    uint64_t start_cycle;
    uint32_t in_requests; /* see request_wave */
    uint8_t slot, group_slot, index_in_group, home;
    uint8_t fetches; /* its prefetches and requests for code that are on their way */
    bool is_observed;
    bool has_steady_lds; /* nobody can write it before the wave's next barrier */
    struct early_run early_run;

    _Alignas(64) uint32_t lgkm_done[LGKMCNT_LIMIT + 1];
    struct early_log early_log;
    uint32_t vm_done[VMCNT_LIMIT + 1];
};

/* As it was before the wave's next instruction, even if that has been executed early. */
static inline uint64_t wave_exec_so_far(const struct wave *wave)
{
    return wave->early.left > 0 ? wave->early_log.execs[wave->early.exec] : wave_exec(&wave->state);
}

/* `limit` is the counter's, and its ring has one entry more. Completions keep their order. */
static force_inline void counter_land(struct wait_counter *counter, uint32_t *ring, unsigned limit,
                                      uint64_t done, uint64_t now)
{
    if (counter->newest_done > now) {
        ring[(counter->landed++ - 1) & limit] = (uint32_t)counter->newest_done;
    } else {
        counter->landed = 1;
    }
    counter->newest_done = max64(done, counter->newest_done);
}

/* The cycle from which the counter is at most `count`, or NEVER while that is not known. */
static inline uint64_t counter_falls_to(const struct wait_counter *counter, const uint32_t *ring,
                                        unsigned limit, unsigned count)
{
    uint32_t may_remain = count - counter->pending;

    if (counter->pending > count) {
        return NEVER;
    }
    if (counter->landed <= may_remain) {
        return 0;
    }
    if (may_remain == 0) {
        return counter->newest_done;
    }
    return counter->newest_done -
           ((uint32_t)counter->newest_done - ring[(counter->landed - 1 - may_remain) & limit]);
}

static force_inline void lgkmcnt_land(struct wave *wave, uint64_t done, uint64_t now)
{
    counter_land(&wave->lgkmcnt, wave->lgkm_done, LGKMCNT_LIMIT, done, now);
}

static force_inline void vmcnt_land(struct wave *wave, uint64_t done, uint64_t now)
{
    counter_land(&wave->vmcnt, wave->vm_done, VMCNT_LIMIT, done, now);
}

static inline uint64_t lgkmcnt_falls_to(const struct wave *wave, unsigned count)
{
    return counter_falls_to(&wave->lgkmcnt, wave->lgkm_done, LGKMCNT_LIMIT, count);
}

static inline uint64_t vmcnt_falls_to(const struct wave *wave, unsigned count)
{
    return counter_falls_to(&wave->vmcnt, wave->vm_done, VMCNT_LIMIT, count);
}

/* What the counters are at a cycle, as far as is known. */
static inline uint32_t vmcnt_at(const struct wave *wave, uint64_t cycle)
{
    unsigned count = wave->vmcnt.pending;

    while (count < VMCNT_LIMIT && vmcnt_falls_to(wave, count) > cycle) {
        count++;
    }
    return count;
}

static inline uint32_t lgkmcnt_at(const struct wave *wave, uint64_t cycle)
{
    unsigned count = wave->lgkmcnt.pending;

    while (count < LGKMCNT_LIMIT && lgkmcnt_falls_to(wave, count) > cycle) {
        count++;
    }
    return count;
}

/* Whether it could wait only for room in the counters, and neither can be near its limit. */
static force_inline bool has_plenty_of_room(const struct wave *wave, unsigned checks)
{
    return !(checks & ~(unsigned)(CHECK_ROOM | CHECK_IN_ORDER)) &&
           wave->lgkmcnt.pending + wave->lgkmcnt.landed < LGKMCNT_LIMIT &&
           wave->vmcnt.pending + wave->vmcnt.landed < VMCNT_LIMIT;
}

/* The cycle from which the counters let the wave's instruction issue, or NEVER while not known. */
static force_inline uint64_t counters_allow(const struct wave *wave, unsigned checks)
{
    uint16_t field = (uint16_t)wave->inst->immediate;

    if (checks & CHECK_AHEAD) {
        return max64(checks & CHECK_VMCNT ? vmcnt_falls_to(wave, vmcnt_in(field)) : 0,
                     checks & CHECK_LGKMCNT ? lgkmcnt_falls_to(wave, lgkmcnt_in(field)) : 0);
    }
    if (checks & CHECK_COUNTS) {
        return wave->fetches ? NEVER : max64(vmcnt_falls_to(wave, 0), lgkmcnt_falls_to(wave, 0));
    }
    return max64(checks & CHECK_VM_ROOM ? vmcnt_falls_to(wave, VMCNT_LIMIT - 1) : 0,
                 checks & CHECK_LGKM_ROOM ? lgkmcnt_falls_to(wave, LGKMCNT_LIMIT - 1) : 0);
}
