#include "cu/host_prefetch.h"

#include "cu/issue/wakeup.h"
#include "cu/memory/l1_cache.h"

enum {
    /*
     * With fewer due in a quantum, looking ahead costs more than it saves. Between the two it pays
     * only for CUs that wait for memory, as those keep changing waves.
     */
    MOST_CUS_IN_HOST_CACHE = 32,
    MOST_COMPUTING_CUS_IN_HOST_CACHE = 128,

    /* A wave with more of them left is unlikely to touch a register in its CU's next turn. */
    EARLY_INSTRUCTIONS_A_TURN = 8,
};

static void prefetch_cu(const struct cu *cu)
{
    prefetch_lines(cu, offsetof(struct cu, simds));
    prefetch_lines(&cu->lds_free,
                   offsetof(struct cu, first_dispatch.polls) - offsetof(struct cu, lds_free));
}

static void prefetch_simds(const struct cu *cu, uint64_t end)
{
    for (unsigned number = 0; number < CU_SIMDS; number++) {
        if (cu->next_visit[number] < end || cu->vector_accesses > 0) {
            prefetch_lines(&cu->simds[number], sizeof(struct simd));
        }
    }
}

static void add_blocks(struct prefetch_backlog *backlog, const void *start, size_t bytes)
{
    for (size_t offset = 0; offset < bytes && backlog->count < BACKLOG_BLOCKS;
         offset += VGPR_BYTES) {
        backlog->blocks[backlog->count++] = (const uint8_t *)start + offset;
    }
}

/*
 * The ranks of the waves that are ready or wake soon. Of those that queue to compute, the oldest
 * two, and none that waits for room in the vector cache.
 */
static force_inline uint32_t likely_ranks(const struct cu *cu, const struct simd *simd)
{
    uint64_t computing = simd->ready & pipe_field(PIPE_VALU), younger = computing & (computing - 1);
    uint64_t waves = (simd->ready ^ (younger & (younger - 1))) & ~cu->closed;
    uint32_t ranks = 0;

    for (uint32_t slots = simd->wheel_occupied; slots; slots &= slots - 1) {
        waves |= simd->wheel[lowest_bit(slots)];
    }
#pragma GCC unroll 8
    for (unsigned pipe = 0; pipe < PIPE_FIELDS; pipe++) {
        ranks |= ranks_in(waves, pipe);
    }
    return ranks;
}

static force_inline void prefetch_wave(const struct wave *wave, struct prefetch_backlog *backlog)
{
    __builtin_prefetch(&wave->state.vgprs);
    backlog->blocks[backlog->count++] = &wave->inst;
}

static void prefetch_waves(const struct cu *cu, uint64_t end, struct prefetch_backlog *backlog)
{
    for (unsigned number = 0; number < CU_SIMDS; number++) {
        const struct simd *simd = &cu->simds[number];

        for (uint32_t ranks = cu->next_visit[number] < end ? likely_ranks(cu, simd) : 0; ranks;
             ranks &= ranks - 1) {
            prefetch_wave(simd->by_age[lowest_bit(ranks)], backlog);
        }
    }
}

static force_inline void add_upcoming(struct prefetch_backlog *backlog, const struct wave *wave)
{
    if (wave->early.left > EARLY_INSTRUCTIONS_A_TURN) {
        return;
    }

    const struct stretch *stretch = wave->early.left
                                        ? &wave->dispatch->stretches[wave->early_run.end]
                                        : stretch_of(wave, wave->inst);

    __builtin_prefetch(wave->state.sgpr);
    __builtin_prefetch(&wave->state.sgpr[SGPR_VCC]);
    __builtin_prefetch(&wave->state.sgpr[SGPR_EXEC]);
    for (unsigned i = 0; i < stretch->upcoming.count; i++) {
        backlog->blocks[backlog->count++] = &wave->state.vgprs[stretch->upcoming.vgprs[i]];
    }
}

static void prefetch_registers(const struct cu *cu, uint64_t end, struct prefetch_backlog *backlog)
{
    for (unsigned number = 0; number < CU_SIMDS; number++) {
        const struct simd *simd = &cu->simds[number];

        for (uint32_t ranks = cu->next_visit[number] < end ? likely_ranks(cu, simd) : 0; ranks;
             ranks &= ranks - 1) {
            add_upcoming(backlog, simd->by_age[lowest_bit(ranks)]);
        }
    }
}

/* What the new waves will clear, if their dispatch is alone. */
static void prefetch_group(const struct cu *cu, const struct group_start *start,
                           struct prefetch_backlog *backlog)
{
    const struct kernel_run *run = cu->first_dispatch.run;

    for (uint32_t i = 0; run && start->dispatch == 0 && i < start->place.waves; i++) {
        add_blocks(backlog, &cu->waves[start->wave_slots[i]], offsetof(struct wave, early_log));
        add_blocks(backlog, cu->first_dispatch.vgprs + start->wave_slots[i] * run->vgprs,
                   run->vgprs * sizeof(vgpr));
    }
}

static void prefetch_l1_tags(const struct cu *cu, struct prefetch_backlog *backlog)
{
    const struct cache *tags = &cu->l1.tags;

    if (cu->vector_accesses > 0 && cache_slots(tags) <= 256 && !tags->is_wide) {
        add_blocks(backlog, tags->tags, cache_slots(tags) * sizeof *tags->tags);
        add_blocks(backlog, tags->recency, tags->sets.places * sizeof *tags->recency);
    }
}

static force_inline void prefetch_behind_request(const struct request *request)
{
    const struct miss *miss = miss_of(request);

    __builtin_prefetch(miss->owner);
    if (request->kind == MESSAGE_READ) {
        __builtin_prefetch(miss->more_claims);
        prefetch_lines(request->data, lines_spanned(request->lines) * (size_t)LINE_BYTES);
    }
}

static force_inline void prefetch_behind_transaction(const struct cu *cu,
                                                     const struct request *request)
{
    const struct miss *miss = miss_of(request);
    const struct transaction *transaction = miss->owner;

    if (unlikely(!transaction)) {
        return;
    }
    if (request->kind == MESSAGE_READ) {
        const struct later_claims *later = miss->more_claims;

        if (later) {
            __builtin_prefetch(later->next);
            for (unsigned i = 0; i < CLAIMS_A_LINE; i++) {
                __builtin_prefetch(later->transactions[i]);
            }
        }
        if (miss->kept_lines && !transaction->is_scalar) {
            __builtin_prefetch(&cu->l1.fills[miss->slots[lowest_bit(miss->kept_lines)]]);
        }
        prefetch_lines(transaction->data + miss->claim.to, miss->claim.bytes);
    }
    if (transaction->outstanding <= 2) {
        const struct wave *wave = transaction->wave;

        __builtin_prefetch(transaction->next);
        prefetch_lines(&wave->inst, offsetof(struct wave, lgkm_done) - offsetof(struct wave, inst));
        __builtin_prefetch(wave->vm_done);
        if (transaction->has_receipt) {
            __builtin_prefetch(&transaction->receipt);
            __builtin_prefetch(&wave->state.vgprs);
        }
    }
}

enum reply_link {
    LINK_MESSAGE,
    LINK_MISS,
    LINK_TRANSACTION,
};

/* Fetches one link of each reply to the part that is so far ahead in the queue. */
static force_inline void prefetch_replies(const struct part_queue *queue, unsigned places,
                                          unsigned cu_count, enum reply_link link,
                                          struct prefetch_backlog *backlog)
{
    if (places >= queue->count || queue->numbers[places] >= cu_count) {
        return;
    }
    for (const struct envelope *envelope = inbox_envelopes_of(queue->inbox, queue->numbers[places]);
         envelope->message; envelope++) {
        if (link == LINK_MESSAGE) {
            __builtin_prefetch(envelope->message, 1);
        } else if (!message_moves_data(envelope->message)) {
            if (link == LINK_TRANSACTION &&
                message_kind_of(envelope->message) == MESSAGE_START_GROUP &&
                queue->parts[envelope->receiver].is_active) {
                prefetch_group(queue->parts[envelope->receiver].state, envelope->message, backlog);
            }
        } else if (link == LINK_MISS) {
            prefetch_behind_request(envelope->message);
        } else {
            prefetch_behind_transaction(queue->parts[envelope->receiver].state, envelope->message);
        }
    }
}

/* The part that is so far ahead in the queue, if it is a CU that has begun this launch. */
static const struct cu *cu_ahead(const struct part_queue *queue, unsigned places, unsigned cu_count)
{
    bool is_cu = places < queue->count && queue->numbers[places] < cu_count;

    return is_cu && queue->parts[queue->numbers[places]].is_active
               ? queue->parts[queue->numbers[places]].state
               : NULL;
}

static bool changes_waves(const struct part_queue *queue, const struct cu *cu)
{
    return queue->inbox->due_count > MOST_COMPUTING_CUS_IN_HOST_CACHE || cu->vector_accesses > 0;
}

void cu_host_prefetch(const struct part_queue *queue, const struct port *port)
{
    unsigned cu_count = ((const struct cu_model *)queue->parts[*queue->numbers].shared)->count;
    struct prefetch_backlog *backlog = &((struct cu_scratch *)port->scratch)->prefetch_backlog;
    const struct cu *cu;

    while (backlog->next < backlog->count) {
        host_prefetch_step(backlog);
    }
    backlog->next = 0;
    backlog->count = 0;

    if (queue->inbox->due_count > MOST_CUS_IN_HOST_CACHE) {
        if ((cu = cu_ahead(queue, 4, cu_count))) {
            prefetch_cu(cu);
        }
        if ((cu = cu_ahead(queue, 3, cu_count)) && changes_waves(queue, cu)) {
            prefetch_simds(cu, port->quantum_end);
        }
        if ((cu = cu_ahead(queue, 2, cu_count)) && changes_waves(queue, cu)) {
            prefetch_waves(cu, port->quantum_end, backlog);
        }
        if ((cu = cu_ahead(queue, 1, cu_count)) && changes_waves(queue, cu)) {
            prefetch_registers(cu, port->quantum_end, backlog);
            prefetch_l1_tags(cu, backlog);
        }
    }
    prefetch_replies(queue, 3, cu_count, LINK_MESSAGE, backlog);
    prefetch_replies(queue, 2, cu_count, LINK_MISS, backlog);
    prefetch_replies(queue, 1, cu_count, LINK_TRANSACTION, backlog);
}
