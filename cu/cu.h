/*
 * A compute unit: one part of the machine. It has four SIMDs, looks at the next of them in each
 * cycle, and reaches memory only through messages. One host thread at a time runs it.
 *
 *   cu.c          the CU as a part: its layout, and how dispatches join and leave it
 *   waves.c       the start, the end and the faults of waves
 *   issue/        the cycle loop, arbitration, how a wave waits and wakes, and early execution
 *   memory/       memory instructions, the first-level caches, and their requests to L2
 *   observe/      the observers of waves, and what --profile records
 */
#pragma once

#include "cu/fault.h"
#include "cu/host_prefetch.h"
#include "cu/issue/scheduler.h"
#include "cu/memory/coalescer.h"
#include "cu/memory/lds_banks.h"
#include "cu/observe/profile.h"
#include "mem/cache/cache.h"
#include "mem/map/address_map.h"
#include "mem/network/homes.h"
#include "mem/params.h"
#include "mem/tlb/small_tlb.h"
#include "mem/wait_table.h"
#include "sync/sim/port.h"

struct cu;

typedef uint64_t cu_loop(struct cu *cu, uint64_t end);
cu_loop cu_run_fast_portable, cu_run_prefetching_portable, cu_run_with_policy_portable,
    cu_run_hooked_portable;
cu_loop cu_run_fast_avx2, cu_run_prefetching_avx2, cu_run_with_policy_avx2, cu_run_hooked_avx2;
cu_loop cu_run_pairing_portable, cu_run_pairing_avx2;

/* What all CUs share, read-only. */
struct cu_model {
    const struct cu_params *params;
    struct part_kind kind;
    const struct space *space;
    struct link to_l2, to_pcie, to_dispatcher, to_tlb, to_routers;
    const struct mem_params *memory;
    const struct homes *homes;
    const struct tlb_params *tlb;
    struct address_map slices, tile_slices; /* the first over one chiplet */
    unsigned count; /* they are the first parts, so a CU's own number is its number as a part */
    uint32_t link_cycles[BLOCK_LINES + 1];   /* the link's time for so many lines */
    struct wave_end wave_ends[CU_MAX_WAVES]; /* by slot */
    cu_loop *run_fast, *run_prefetching, *run_with_policy, *run_hooked;

    struct cu_dispatch *dispatches; /* from number 1 on: for each, that of every CU */
    uint8_t *large_l1s;             /* the lines of each CU's, in a split that enlarges it */

    /* These change while the machine stands still. */
    const struct kernel_run *runs[MAX_DISPATCHES];
    const struct profile_plan *profile; /* or NULL */
    uint64_t tlb_flushes;               /* so far */
    bool is_observed;
    bool has_routes; /* not every request goes to its slice by `slices` */
};

/* What a host thread lends to the CU that it is running. */
struct cu_scratch {
    struct isa_thread isa;
    struct coalescer coalescer;
    struct lds_memo lds_memo;
    struct prefetch_backlog prefetch_backlog;
    _Alignas(64) uint8_t buffer[ACCESS_MAX_BYTES];
};

enum {
    WHEEL_SLOTS = 32,
    RECENT_CODE_LINES = 32,
    RECENT_SCALAR_LINES = 4,
    MOST_PREFETCHES = 16, /* none is sent while so many requests for code are on their way */
};

struct pipe_block {
    uint64_t stalls_from, until;
};

/* Its masks have a field for each pipe, and in it a bit for each rank. */
struct simd {
    _Alignas(64) uint64_t ready;
    uint64_t blocked;
    uint64_t open;          /* neither blocked, nor closed for the whole CU */
    uint64_t in_order;      /* waves whose next instruction has CHECK_IN_ORDER */
    uint64_t distant;       /* waves that will be ready later than the wheel reaches */
    uint64_t first_distant; /* the slot in which the first of them will */
    uint64_t alarm;         /* that, or an earlier one in which a blocked unit may be free */
    uint32_t wheel_occupied;
    uint8_t waves;
    uint8_t raised; /* how many of them have a priority above 0 */
    uint8_t at_barrier;
    struct wave *by_age[SIMD_MAX_WAVES];
    const struct inst *insts[SIMD_MAX_WAVES]; /* by rank too: their `inst`, one load sooner */
    struct pipe_block blocks[PIPE_LDS + 1];
    uint64_t wheel[WHEEL_SLOTS];
};

/* When its matrix unit is free. The scalar unit is never blocked, and lends its record. */
#define SIMD_MATRIX_FREE(simd) ((simd)->blocks[PIPE_SCALAR].until)

struct group {
    uint32_t id[3];
    uint32_t home;
    uint64_t live, at_barrier; /* wave slots */
};

/* Code that is on its way. */
struct fetch {
    uint32_t block;
    uint8_t sectors;
    uint8_t asker;  /* the slot of the wave that missed, which cannot end before the reply */
    uint64_t waves; /* the slots of those that wait for it */
};

/* A cache that holds real bytes. It writes through, and is not coherent. */
struct data_cache {
    struct cache tags;
    uint8_t *lines;      /* this and `fills` have a slot for each sector */
    struct miss **fills; /* what will bring its bytes, if they are not here yet */
};

/* A sector of the scalar cache that is there, in the most recently used line of its set. */
struct recent_line {
    uint64_t address; /* 0 for none */
    uint32_t set, slot;
};

enum first_level_tlb {
    TLB_VECTOR,
    TLB_SCALAR,
    TLB_INSTRUCTION,
    TLB_COUNT,
};

struct cu {
    const struct cu_model *model; /* NULL until the CU first runs */
    struct port *port;            /* these two are the running thread's */
    struct cu_scratch *scratch;
    struct cu_profile *profile; /* or NULL */
    unsigned number;
    bool is_unhooked; /* no policy or observer wants to hear of instructions, or to see them in
                         order */
    bool picks_oldest;
    uint8_t draining_for; /* the slot, plus one, of a wave whose buffer_wbl2 waits; see fences.c */

    uint64_t next_visit[CU_SIMDS]; /* the next slot in which each SIMD has something to do */
    uint64_t first_visit;          /* the earliest of those, except while a SIMD runs */
    uint64_t closed;               /* as simd.blocked, for all SIMDs, until replies come */
    uint32_t branch_taken_cycles;
    uint32_t recent_code[RECENT_CODE_LINES]; /* sectors that are known to be in the cache */
    struct simd simds[CU_SIMDS];

    uint64_t lds_free, address_unit_free, link_out_free, link_in_free;
    uint64_t closed_since;
    int32_t credits;          /* the last instruction to issue may overdraw them */
    uint32_t vector_accesses; /* pending */
    struct data_cache l1, scalar_cache;
    struct recent_line recent_scalar[RECENT_SCALAR_LINES];
    uint64_t resident; /* wave slots */
    struct wave *waves;
    uint64_t waves_started;
    uint32_t l1_capacity, page_shift;
    uint32_t dispatches;               /* the numbers of those that have joined */
    struct cu_dispatch first_dispatch; /* number 0, which as a rule is the only one */

    /* What follows is used rarely, or only in part. */
    struct small_tlb tlbs[TLB_COUNT];
    uint64_t tlb_flushes; /* that it has carried out */
    struct wait_table parked;
    unsigned touches_asked; /* and not yet answered */
    unsigned chiplet, tile, number_in_gpu;
    struct fetch fetches[CU_MAX_WAVES + MOST_PREFETCHES];
    unsigned fetch_count;
    uint8_t *usual_l1;
    struct cache instruction_cache;
    const vegasim_scheduler *scheduler;
    struct scheduling *scheduling; /* NULL for oldest-first */
    struct group groups[CU_MAX_WAVES];
    struct cu_counters departed; /* under a profile: of the dispatches that have left */
};

struct cu_links {
    struct link to_l2, to_pcie, to_dispatcher, to_tlb, to_routers;
};

struct cu_model cu_model_of(const struct cu_params *params, const struct mem_params *memory,
                            const struct homes *homes, struct cu_links links,
                            enum host_vectors vectors);

/* The zeroed memory that a CU needs, itself at the start. */
size_t cu_bytes(const struct cu_model *model);

/* Zeroed memory of all CUs together, which is seldom touched. */
void cu_model_lay_out(struct cu_model *model, struct layout *layout);

/* What a dispatch needs on each CU for registers and LDS: at most, and in a given launch. */
size_t cu_most_storage_bytes(const struct cu_params *params, enum isa_target target);
size_t cu_storage_bytes(const struct kernel_run *run);

static inline bool cu_runs_fast(const struct cu *cu)
{
    return cu->is_unhooked && !cu->profile;
}

/* See cu/issue/early.h. A profile, and the pairing of instructions, need each counted at its issue.
 */
static inline bool cu_counts_early(const struct cu *cu)
{
    return cu_runs_fast(cu) && cu->model->params->simple_per_slot == 1;
}

/* NULL unless that dispatch has joined the CU. */
struct cu_dispatch *cu_dispatch_at(const struct cu *cu, unsigned number);

/* Given a copy of a request for memory or of a touch: where the CU that sent it has room for it. */
struct request *cu_original_request(const struct request *copy);

/* The wave slots that a dispatch holds. */
uint64_t cu_slots_of(const struct cu *cu, const struct cu_dispatch *dispatch);

/* ---- While the machine stands still at `cycle` ---- */

/* Of what it has issued: `dispatch->counters` may be ahead. */
struct cu_counters cu_dispatch_counters(const struct cu *cu, const struct cu_dispatch *dispatch);

/* Of the dispatches that have joined, and under a profile of those that have left too. */
struct cu_counters cu_counters_so_far(const struct cu *cu);

/* The end of the last slot in which one of the dispatch's waves did anything. */
uint64_t cu_still_since(const struct cu *cu, const struct cu_dispatch *dispatch);

/* Says where the dispatch's waves are, and how many. */
size_t cu_report_waves(const struct cu *cu, const struct cu_dispatch *dispatch, uint64_t cycle,
                       struct wave_report *reports);

/* Completes its counters, up to `cycle` for waves that have not ended. */
void cu_settle_counters(struct cu *cu, struct cu_dispatch *dispatch, uint64_t cycle);

/* See policy_count. They serve the whole CU, so their counts go to the dispatch that ends next. */
void cu_count_policies(const struct cu *cu, uint64_t sums[POLICY_COUNTERS], bool empties);

/* Forgets it. If it has waves left, the CU must be cleared before it runs again. */
void cu_leave(struct cu *cu, struct cu_dispatch *dispatch);
