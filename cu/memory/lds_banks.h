/* Bank conflicts in LDS. */
#pragma once

#include "cu/isa/isa.h"

struct lds_conflicts {
    uint32_t bank_passes;   /* passes over the banks beyond those of a conflict-free access */
    uint32_t atomic_passes; /* of an atomic: further passes for lanes that name the same word */
};

enum {
    LDS_MEMO_BITS = 5
};

/*
 * The answers for recent patterns of addresses, since every wave of a kernel has much the same
 * ones. It belongs to a host thread and starts zeroed. What it holds never changes a result.
 */
struct lds_memo {
    struct lds_pattern {
        vgpr distances; /* in bytes, from the word of the first active lane */
        uint64_t exec;
        uint32_t kind;
        struct lds_conflicts conflicts;
    } patterns[1 << LDS_MEMO_BITS];
};

/* A wide access counts as one word, of 2^n bytes, of banks that are as wide as it is. */
static inline unsigned lds_word_shift(const struct inst *inst)
{
    return inst->memory.bytes <= 4 ? 2 : inst->memory.bytes == 8 ? 3 : 4;
}

/*
 * For an INST_LDS that is about to run, and whose registers the wave has. `banks` is 2^n, up to 64.
 */
typedef struct lds_conflicts lds_conflicts_function(const struct wave_state *wave,
                                                    const struct inst *inst, unsigned banks,
                                                    struct lds_memo *memo);

lds_conflicts_function lds_find_conflicts_portable, lds_find_conflicts_avx2;
