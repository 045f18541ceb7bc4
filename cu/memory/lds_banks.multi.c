/*
 * The lanes that move 128 bytes together share a pass over the banks: a half wave for 32 bits, 16
 * lanes for 64, and 8 for 96 or 128. A pass repeats until the busiest bank has served each of the
 * words asked of it.
 */
#include "cu/memory/lds_banks.h"

#include "cu/isa/lanes/chunk.h"
#include "cu/isa/memory/encoding/opcodes.h"

enum {
    HALF_WAVE = WAVE_LANES / 2,
    NO_BANK = 0xff,
    NO_WORD = 0xffff,
    WORD_BIAS = 0x3fff, /* makes the distance between two words of 64 KiB a number of 15 bits */
};

struct request {
    const vgpr *bases;
    uint32_t offset;
    uint32_t bank_mask;
    uint64_t exec;
    bool atomic;
};

static force_inline unsigned lanes_of_pass(unsigned word_shift)
{
    return 4 * HALF_WAVE >> word_shift;
}

/* The value of the address register that would name the start of this lane's word. */
static force_inline uint32_t word_start(struct request request, unsigned lane, unsigned word_shift)
{
    uint32_t base = request.bases->lane[lane];

    return base - ((base + request.offset) & ((1U << word_shift) - 1));
}

/*
 * Two patterns cover most accesses: the words of a pass lie within one row of the banks from its
 * first lane's on, or its lanes use one bank after another. Inactive lanes are looked at too.
 */
static force_inline bool is_clearly_free(struct request request, unsigned word_shift)
{
    unsigned pass_lanes = lanes_of_pass(word_shift);
    u32s distances = {0};
    u32s out_of_turn = {0};

    FOR_EACH_CHUNK_UNROLLED (lane) {
        uint32_t leader = word_start(request, lane & ~(pass_lanes - 1), word_shift);
        u32s own = load_chunk(request.bases, lane);
        u32s turn = lane_numbers(lane % pass_lanes);

        distances |= own - leader;
        out_of_turn |= (own - leader) ^ turn << word_shift;
    }

    distances &= 0 - ((request.bank_mask + 1) << word_shift);
    if (!request.atomic && is_all_zero(distances)) {
        return true;
    }
    out_of_turn &= request.bank_mask << word_shift;
    return request.bank_mask + 1 >= pass_lanes && is_all_zero(out_of_turn);
}

/* Both arrays have HALF_WAVE entries of padding before lane 0, for comparing with lanes below. */
struct lane_keys {
    _Alignas(64) uint16_t words[HALF_WAVE + WAVE_LANES];
    _Alignas(64) uint8_t banks[HALF_WAVE + WAVE_LANES];
};

/* A bit above each key tells a pass from the one before it, and no comparison reaches further. */
static force_inline void find_keys(struct lane_keys *restrict keys,
                                   const struct lds_pattern *pattern, uint32_t bank_mask,
                                   unsigned word_shift, unsigned pass_lanes)
{
    memset(keys->words, 0xff, sizeof(uint16_t[HALF_WAVE]));
    memset(keys->banks, 0xff, sizeof(uint8_t[HALF_WAVE]));
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        uint32_t word = (pattern->distances.lane[lane] >> word_shift) + WORD_BIAS;
        uint32_t odd_pass = lane / pass_lanes & 1;

        keys->words[HALF_WAVE + lane] = (uint16_t)((word & 0x7fff) | odd_pass << 15);
        keys->banks[HALF_WAVE + lane] = (uint8_t)((word & bank_mask) | odd_pass << 6);
    }
    FOR_EACH_LANE (idle, ~pattern->exec) {
        keys->words[HALF_WAVE + idle] = NO_WORD;
        keys->banks[HALF_WAVE + idle] = NO_BANK;
    }
}

/* Takes the bank from each lane whose word a lower lane of its pass asks for too. */
static force_inline void drop_repeated_words(struct lane_keys *keys, unsigned pass_lanes)
{
    _Alignas(64) uint16_t repeated[WAVE_LANES];

#pragma GCC unroll 8
    for (unsigned lane = 0; lane < WAVE_LANES; lane += CHUNK_BYTES / 2) {
        const uint16_t *own = &keys->words[HALF_WAVE + lane];
        unsigned reach = lane % pass_lanes + CHUNK_BYTES / 2;
        u16s found = {0};

        reach = reach < pass_lanes ? reach : pass_lanes;
#pragma GCC unroll 32
        for (unsigned below = 1; below < reach; below++) {
            found |= (u16s)(*(const u16s *)own == (u16s)load_unaligned(own - below));
        }
        *(u16s *)&repeated[lane] = found;
    }
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        keys->banks[HALF_WAVE + lane] |= (uint8_t)repeated[lane];
    }
}

/* The sum over the passes of the longest queue at a bank, not counting its first lane. */
static force_inline uint32_t count_waits(const struct lane_keys *keys, unsigned pass_lanes)
{
    _Alignas(64) uint8_t ahead[WAVE_LANES];
    uint32_t waits = 0;

    for (unsigned lane = 0; lane < WAVE_LANES; lane += CHUNK_BYTES) {
        const uint8_t *own = &keys->banks[HALF_WAVE + lane];
        u8s count = {0};

#pragma GCC unroll 32
        for (unsigned below = 1; below < pass_lanes; below++) {
            count -= (u8s)(*(const u8s *)own == (u8s)load_unaligned(own - below));
        }
        *(u8s *)&ahead[lane] = count & (u8s)(*(const u8s *)own != NO_BANK);
    }
    for (unsigned first = 0; first < WAVE_LANES; first += pass_lanes) {
        uint8_t longest = 0;

        for (unsigned lane = 0; lane < pass_lanes; lane++) {
            longest = ahead[first + lane] > longest ? ahead[first + lane] : longest;
        }
        waits += longest;
    }
    return waits;
}

/* Puts the request's pattern in its place in the memo, and says whether it was there already. */
static force_inline bool recall(struct lds_pattern **place, struct lds_memo *memo,
                                struct request request, unsigned word_shift)
{
    const uint32_t *bases = request.bases->lane;
    uint32_t start = word_start(request, lowest_bit(request.exec), word_shift);
    uint32_t kind = request.bank_mask << 8 | word_shift << 1 | request.atomic;
    uint64_t sample = (uint64_t)(bases[WAVE_LANES - 1] - start) << 32 | (bases[1] - start) << 16;
    uint64_t hash = (sample + request.exec + kind) * UINT64_C(0x9e3779b97f4a7c15);
    struct lds_pattern *pattern = &memo->patterns[hash >> (64 - LDS_MEMO_BITS)];
    bool is_alike = pattern->exec == request.exec && pattern->kind == kind;
    u32s changes = {0};

    FOR_EACH_CHUNK_UNROLLED (lane) {
        u32s distances = load_chunk(request.bases, lane) - start;

        changes |= load_chunk(&pattern->distances, lane) ^ distances;
        store_chunk(&pattern->distances, lane, distances);
    }
    pattern->exec = request.exec;
    pattern->kind = kind;
    *place = pattern;
    return is_alike && is_all_zero(changes);
}

static force_inline struct lds_conflicts count_conflicts(struct request request,
                                                         unsigned word_shift, struct lds_memo *memo)
{
    unsigned pass_lanes = lanes_of_pass(word_shift);
    struct lds_pattern *pattern;
    struct lane_keys keys;

    if (!(request.exec & (request.exec - 1))) {
        return (struct lds_conflicts){0, 0};
    }
    if (recall(&pattern, memo, request, word_shift)) {
        return pattern->conflicts;
    }

    find_keys(&keys, pattern, request.bank_mask, word_shift, pass_lanes);

    uint32_t every_lane = request.atomic ? count_waits(&keys, pass_lanes) : 0;
    drop_repeated_words(&keys, pass_lanes);
    uint32_t every_word = count_waits(&keys, pass_lanes);

    pattern->conflicts =
        (struct lds_conflicts){every_word, request.atomic ? every_lane - every_word : 0};
    return pattern->conflicts;
}

static force_inline struct request request_of(const struct wave_state *wave,
                                              const struct inst *inst, unsigned banks,
                                              unsigned word_shift)
{
    const struct memory_operands *memory = &inst->memory;

    return (struct request){
        .bases = &wave->vgprs[memory->address_vgpr],
        .offset = memory_row(inst)->traits & SOURCE_2 ? 0 : (uint32_t)memory->offset,
        .bank_mask = (4 * banks - 1) >> word_shift,
        .exec = wave_exec(wave),
        .atomic = memory->transfer > TRANSFER_STORE,
    };
}

/* Not inlined, so that the clear cases need no frame on the stack. */
static __attribute__((noinline)) struct lds_conflicts find_unclear(const struct wave_state *wave,
                                                                   const struct inst *inst,
                                                                   unsigned banks,
                                                                   struct lds_memo *memo)
{
    unsigned bytes = inst->memory.bytes;
    struct lds_conflicts found =
        bytes <= 4   ? count_conflicts(request_of(wave, inst, banks, 2), 2, memo)
        : bytes == 8 ? count_conflicts(request_of(wave, inst, banks, 3), 3, memo)
                     : count_conflicts(request_of(wave, inst, banks, 4), 4, memo);

    /* The second addresses of a pair are the first ones moved by whole words. */
    if (memory_row(inst)->traits & PAIR) {
        found.bank_passes *= 2;
        found.atomic_passes *= 2;
    }
    return found;
}

struct lds_conflicts VERSIONED(lds_find_conflicts)(const struct wave_state *wave,
                                                   const struct inst *inst, unsigned banks,
                                                   struct lds_memo *memo)
{
    unsigned bytes = inst->memory.bytes;

    if (inst->memory.transfer == TRANSFER_NONE || (memory_row(inst)->traits & ADD_TID)) {
        return (struct lds_conflicts){0, 0};
    }
    if (bytes <= 4   ? is_clearly_free(request_of(wave, inst, banks, 2), 2)
        : bytes == 8 ? is_clearly_free(request_of(wave, inst, banks, 3), 3)
                     : is_clearly_free(request_of(wave, inst, banks, 4), 4)) {
        return (struct lds_conflicts){0, 0};
    }
    return find_unclear(wave, inst, banks, memo);
}
