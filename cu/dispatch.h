/*
 * What a CU keeps of each of the dispatches that share it. A wave points to its own, and all that
 * it does is counted there.
 *
 * Registers, LDS and scratch memory are the dispatcher's to share out. The host's memory for them
 * is the dispatch's own, and a wave's or a group's place in that is its home.
 */
#pragma once

#include "cu/fault.h"
#include "cu/kernel/kernel_run.h"
#include "cu/observe/profile.h"
#include "cu/polls.h"

struct cu_dispatch {
    _Alignas(64) const struct kernel_run *run; /* NULL until its first group comes */
    uint64_t code_start;                       /* counted from SPACE_BASE */
    const struct stretch *stretches;
    uint32_t code_dwords;
    struct cu_counters counters;

    vgpr *vgprs;
    uint8_t *lds;
    uint64_t wave_homes, group_homes; /* those in use */
    uint64_t waves_ended, first_wave_start, last_wave_end, digest;
    struct polls polls;
    struct dispatch_profile profile;
    struct fault fault;
};
