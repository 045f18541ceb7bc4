#include "cu/memory/lds_banks.h"

#include "tests/cu/isa/memory/rig.h"

/* Instructions whose address is in v0. */
static const struct words READ_8 = {{0xd8740000, 0x04000000}};
static const struct words READ_32 = {{0xd86c0000, 0x04000000}};
static const struct words READ_64 = {{0xd8ec0000, 0x04000000}};
static const struct words READ_128 = {{0xd9fe0000, 0x04000000}};
static const struct words READ2_32 = {{0xd86e0100, 0x04000000}};
static const struct words WRITE_96 = {{0xd9bc0000, 0x00000400}};
static const struct words ADD_32 = {{0xd8000000, 0x00000400}};
static const struct words ADD_64 = {{0xd8800000, 0x00000400}};
static const struct words BPERMUTE = {{0xd87e0000, 0x04000400}};

static struct rig rig;

/* They last through a test, so that each trial meets what the earlier ones left. */
static struct lds_memo memos[HOST_VECTORS_COUNT];

static void expect_passes(struct words words, unsigned banks, uint32_t bank_passes,
                          uint32_t atomic_passes)
{
    for (enum host_vectors vectors = HOST_VECTORS_PORTABLE; vectors <= host_vectors_detect();
         vectors++) {
        struct inst inst = rig_decode(words, rig.target, vectors);
        struct lds_conflicts found =
            CHOOSE_VERSION(vectors, lds_find_conflicts)(&rig.wave, &inst, banks, &memos[vectors]);

        if (found.bank_passes != bank_passes || found.atomic_passes != atomic_passes) {
            cr_assert_fail("%s on %u banks takes %u and %u passes, not %u and %u",
                           inst.opcode->mnemonic, banks, found.bank_passes, found.atomic_passes,
                           bank_passes, atomic_passes);
        }
    }
}

static void set_stride(uint32_t bytes)
{
    rig_init(&rig);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        rig.vgprs[0].lane[lane] = lane * bytes;
    }
}

Test(lds_banks, adjacent_lanes_never_conflict)
{
    set_stride(1);
    expect_passes(READ_8, 32, 0, 0);
    set_stride(4);
    expect_passes(READ_32, 32, 0, 0);
    expect_passes(ADD_32, 32, 0, 0);
    set_stride(8);
    expect_passes(READ_64, 32, 0, 0);
    set_stride(16);
    expect_passes(READ_128, 32, 0, 0);
}

Test(lds_banks, conflicts_count_within_each_half_wave_and_for_each_address_of_a_pair)
{
    set_stride(128);
    expect_passes(READ_32, 32, 2 * 31, 0);
    expect_passes(READ2_32, 32, 4 * 31, 0);
    expect_passes(READ_128, 32, 8 * 7, 0);
    expect_passes(BPERMUTE, 32, 0, 0);
    RIG_EXEC(&rig) = UINT64_C(3) << 31;
    expect_passes(READ_32, 32, 0, 0);

    set_stride(0);
    rig.vgprs[0].lane[WAVE_LANES - 2] = 124;
    rig.vgprs[0].lane[WAVE_LANES - 1] = 65532;
    RIG_EXEC(&rig) = UINT64_C(3) << 62 | 1;
    expect_passes(READ_32, 32, 1, 0);

    set_stride(132);
    expect_passes(READ_32, 32, 0, 0);
}

Test(lds_banks, one_word_is_broadcast_to_reads_but_serialises_atomics)
{
    set_stride(0);
    expect_passes(READ_32, 32, 0, 0);
    expect_passes(ADD_32, 32, 0, 2 * 31);
}

/* The longest queue of one pass, of lanes or of different words. */
static uint32_t longest_queue(unsigned first, unsigned word_bytes, uint32_t offset, unsigned banks,
                              bool by_word)
{
    unsigned wide_banks = 4 * banks > word_bytes ? 4 * banks / word_bytes : 1;
    uint32_t queues[64] = {0};
    uint32_t words[WAVE_LANES];
    unsigned count = 0;
    uint32_t longest = 1;

    for (unsigned lane = first; lane < first + 128 / word_bytes; lane++) {
        uint32_t word = (rig.vgprs[0].lane[lane] + offset) / word_bytes;
        bool is_new = RIG_EXEC(&rig) >> lane & 1;

        for (unsigned index = 0; by_word && index < count; index++) {
            is_new &= words[index] != word;
        }
        if (is_new) {
            words[count++] = word;
            longest += ++queues[word % wide_banks] > longest;
        }
    }
    return longest;
}

Test(lds_banks, any_addresses_take_as_many_passes_as_the_busiest_bank_needs)
{
    const struct {
        struct words words;
        unsigned word_bytes;
        bool atomic;
    } cases[] = {{READ_8, 4, false},    {READ_32, 4, false},   {READ_64, 8, false},
                 {READ_128, 16, false}, {WRITE_96, 16, false}, {ADD_32, 4, true},
                 {ADD_64, 8, true}};

    rig_init(&rig);
    for (unsigned trial = 0; trial < 30000; trial++) {
        unsigned word_bytes = cases[trial % 7].word_bytes;
        struct words words = cases[trial % 7].words;
        unsigned banks = rig_below(2) ? 32 : 1U << rig_below(7);
        uint32_t scale = rig_below(2) ? word_bytes : rig_below(140);
        uint32_t offset = rig_below(4096);
        uint32_t by_word = 0;
        uint32_t by_lane = 0;

        RIG_EXEC(&rig) = rig_random_exec();
        rig_random_slots(rig.vgprs[0].lane);
        for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
            rig.vgprs[0].lane[lane] *= scale;
        }
        for (unsigned first = 0; first < WAVE_LANES; first += 128 / word_bytes) {
            by_word += longest_queue(first, word_bytes, offset, banks, true) - 1;
            by_lane += longest_queue(first, word_bytes, offset, banks, false) - 1;
        }
        words.word[0] |= offset;
        expect_passes(words, banks, by_word, cases[trial % 7].atomic ? by_lane - by_word : 0);
    }
}
