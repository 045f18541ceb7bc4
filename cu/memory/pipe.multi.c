/*
 * Scalar and vector memory instructions, from issue to result. The cache is looked up at issue, and
 * its pipeline is counted as time on the way. A wave's vector results land in the order of issue,
 * and its scalar ones in any order.
 */
#include "cu/issue/wakeup.h"
#include "cu/memory/l1_prefetch.h"

enum {
    HEAD_LINES = sizeof(struct transaction) / POOL_LINE_BYTES,
    LINES_PER_VGPR = VGPR_BYTES / POOL_LINE_BYTES,
    QUAD_LANES = 4,
};

_Static_assert(HEAD_LINES + ACCESS_MAX_BYTES / POOL_LINE_BYTES <= POOL_MAX_LINES, "a record fits");

/* The registers that the instruction will write, by number modulo 64. */
static uint64_t result_mask(const struct inst *inst)
{
    return rotate_right(bit(inst->memory.result_vgprs) - 1, -(unsigned)inst->memory.result_vgpr);
}

/* A load goes straight into its register unless an earlier one, still pending, is to write that. */
static force_inline struct transaction *new_transaction(struct cu *cu, struct wave *wave,
                                                        uint64_t now)
{
    const struct inst *inst = wave->inst;
    bool in_place = inst->memory.loads_in_place && !(wave->loading_vgprs & result_mask(inst));
    bool has_buffer = returns_data(inst) && !in_place;
    unsigned buffer_vgprs = has_buffer ? inst->memory.lane_dwords : 0;
    unsigned lines = HEAD_LINES + buffer_vgprs * LINES_PER_VGPR;
    struct transaction *transaction;

    if (unlikely(!pool_reserve(&cu->port->pool, lines))) {
        return NULL;
    }
    transaction = pool_take(&cu->port->pool, lines);
    transaction->next = NULL;
    transaction->wave = wave;
    transaction->inst = inst;
    transaction->issued = now;
    transaction->outstanding = 0;
    transaction->host_lines = (uint8_t)lines;
    transaction->is_scalar = inst->kind == INST_SMEM;
    if (in_place) {
        transaction->data = (uint8_t *)&wave->state.vgprs[inst->memory.result_vgpr];
    } else {
        transaction->data = has_buffer ? transaction->buffer : cu->scratch->buffer;
    }
    return transaction;
}

static bool atomics_are_aligned(const struct access *access)
{
    uint64_t misalignment = 0;

    for (uint32_t i = 0; i < access->span_count; i++) {
        misalignment |= access->spans[i].address & (access->spans[i].bytes - 1U);
    }
    return misalignment == 0;
}

/* A load that goes straight into its register is finished then, unless lanes share their data. */
static force_inline void keep_receipt(struct transaction *transaction,
                                      const struct access_receipt *receipt)
{
    const bool has_buffer = transaction->host_lines > HEAD_LINES;

    transaction->has_receipt = returns_data(transaction->inst) &&
                               (has_buffer || receipt->repeats || transaction->wave->is_observed);
    if (transaction->has_receipt) {
        transaction->receipt.exec = receipt->exec;
        transaction->receipt.repeats = receipt->repeats;
        transaction->receipt.detail[0] = receipt->detail[0];
        transaction->receipt.detail[1] = receipt->detail[1];
    }
}

/* Executes the instruction and coalesces its access. NULL if the wave faulted. */
static force_inline struct transaction *begin(struct cu *cu, struct wave *wave, uint64_t now)
{
    struct cu_scratch *scratch = cu->scratch;
    struct access *access = &scratch->isa.access;
    const struct inst *inst = wave->inst;
    unsigned right = inst->memory.transfer == TRANSFER_LOAD ? PAGE_READ : PAGE_WRITE;
    struct transaction *transaction = new_transaction(cu, wave, now);

    if (unlikely(!transaction)) {
        cu_fault(cu, wave, fault_without_memory(), now);
        return NULL;
    }

    access_reset(access, transaction->data);
    scratch->isa.cycle = now;
    if (unlikely(isa_execute(&wave->state, inst, &scratch->isa) == ISA_FAULT)) {
        cu_fault(cu, wave, fault_described(scratch->isa.fault), now);
        return NULL;
    }
    if (unlikely(wave->is_observed)) {
        cu_announce_access(cu, wave, now);
    }

    if (unlikely(!coalesce(&scratch->coalescer, access, cu->model->space, right) ||
                 (is_atomic(inst) && !atomics_are_aligned(access)))) {
        cu_fault(cu, wave, fault_of_access(inst, access, cu->model->space), now);
    } else if (unlikely(
                   !pool_reserve(&cu->port->pool, data_cache_pool_lines(&scratch->coalescer)))) {
        cu_fault(cu, wave, fault_without_memory(), now);
    } else {
        keep_receipt(transaction, &access->receipt);
        return transaction;
    }
    return NULL;
}

static force_inline void land(struct cu *cu, struct transaction *transaction, uint64_t now)
{
    struct wave *wave = transaction->wave;
    const struct inst *inst = transaction->inst;

    if (transaction->has_receipt) {
        inst->memory.finish(&wave->state, inst, transaction->data, &transaction->receipt);
        if (unlikely(wave->is_observed)) {
            cu_announce_load(cu, wave, inst, transaction->receipt.exec, now);
        }
    }

    if (transaction->is_scalar || inst->memory.counts_lgkm) {
        wave->lgkmcnt.pending--;
        lgkmcnt_land(wave, transaction->done, now);
    }
    if (!transaction->is_scalar) {
        wave->vmcnt.pending--;
        vmcnt_land(wave, transaction->done, now);
        cu->vector_accesses--;
        if (inst->memory.transfer == TRANSFER_LOAD) {
            uint64_t latency = wave->vmcnt.newest_done - transaction->issued;

            counters_of(wave)->load_latency_cycles += latency;
            if (unlikely(cu->profile)) {
                profile_counters(wave, inst)->load_latency_cycles += latency;
            }
        }
    }
    pool_give(&cu->port->pool, transaction, transaction->host_lines);
}

/* Nothing of the transaction is outstanding. */
static void complete(struct cu *cu, struct transaction *transaction, uint64_t now)
{
    struct wave *wave = transaction->wave;

    if (transaction->is_scalar) {
        land(cu, transaction, now);
    } else {
        while (wave->oldest_access && wave->oldest_access->outstanding == 0) {
            transaction = wave->oldest_access;
            wave->oldest_access = transaction->next;
            land(cu, transaction, now);
        }
        if (!wave->oldest_access) {
            wave->loading_vgprs = 0;
        }
    }
    if (wave->waiting_for == WAIT_COUNTERS) {
        resume(cu, wave, now);
    }
}

static force_inline void start(struct cu *cu, struct transaction *transaction,
                               uint64_t first_lookup, uint64_t now)
{
    VERSIONED(data_cache_access)(cu, transaction, first_lookup, now);
    if (transaction->outstanding == 0) {
        complete(cu, transaction, now);
    }
}

/* A scalar load that hits needs no transaction. False, having changed nothing, for all else. */
static force_inline bool try_scalar_hit(struct cu *cu, struct wave *wave, uint64_t now)
{
    const struct inst *inst = wave->inst;
    struct cu_scratch *scratch = cu->scratch;
    const struct access *access = &scratch->isa.access;
    const uint8_t *data;

    if (inst->memory.transfer != TRANSFER_LOAD || inst->memory.glc || wave->is_observed) {
        return false;
    }

    scratch->isa.access.data = scratch->buffer;
    scratch->isa.access.span_count = 0;
    if (isa_execute(&wave->state, inst, &scratch->isa) == ISA_FAULT || access->span_count != 1 ||
        access->spans[0].bytes != inst->memory.bytes) {
        return false;
    }
    data = scalar_cache_try(cu, access->spans[0].address, inst->memory.bytes);
    if (!data) {
        return false;
    }

    counters_of(wave)->scalar_cache_hits++;
    inst->memory.finish(&wave->state, inst, data, &access->receipt);
    lgkmcnt_land(wave, now + cu->model->params->scalar_cache.latency_cycles, now);
    return true;
}

static never_inline bool start_scalar(struct cu *cu, struct wave *wave, uint64_t now)
{
    struct transaction *transaction = begin(cu, wave, now);

    if (!transaction) {
        return false;
    }
    if (wave->is_observed && wave->inst->memory.transfer == TRANSFER_NONE) {
        cu_announce_load(cu, wave, wave->inst, 0, now);
    }

    transaction->done = now + cu->model->params->scalar_cache.latency_cycles;
    wave->lgkmcnt.pending++;
    start(cu, transaction, now, now);
    return true;
}

bool VERSIONED(memory_start_scalar)(struct cu *cu, struct wave *wave, uint64_t now)
{
    return try_scalar_hit(cu, wave, now) || start_scalar(cu, wave, now);
}

/* The address unit is fast when each quad of lanes wants adjacent or equal dwords, or less. */
static force_inline bool has_fast_addresses(const struct inst *inst, const struct access *access)
{
    unsigned lanes = 0;

    if (inst->memory.lane_dwords > 1 || is_atomic(inst) ||
        access->span_count > WAVE_LANES / QUAD_LANES) {
        return false;
    }
    for (uint32_t i = 1; i < access->span_count; i++) {
        lanes |= access->spans[i].lane;
    }
    return lanes % QUAD_LANES == 0;
}

static force_inline uint32_t address_unit_cycles(const struct cu *cu, const struct inst *inst)
{
    const struct l1_params *l1 = &cu->model->params->l1;
    uint32_t bytes = cu->scratch->coalescer.line_count * LINE_BYTES;
    bool is_fast = has_fast_addresses(inst, &cu->scratch->isa.access);
    uint32_t cycles = is_fast ? l1->fast_address_cycles : l1->slow_address_cycles;

    if (unlikely(inst->memory.addressing & ADDRESS_IS_SAMPLED)) {
        cycles *= cu->scratch->isa.access.filter_passes;
    } else if (!is_fast && unlikely(l1->banks > 1)) {
        return max32(cycles, WAVE_LANES * 4 * inst->memory.lane_dwords / l1->bytes_per_cycle) +
               l1_bank_conflict_cycles(l1, inst, &cu->scratch->isa.access);
    }
    if (bytes <= cycles * l1->bytes_per_cycle) {
        return cycles;
    }
    return (bytes + l1->bytes_per_cycle - 1) / l1->bytes_per_cycle;
}

/* For the lanes of a flat instruction that went to LDS. Returns when they are done. */
static uint64_t use_lds_pipe(struct cu *cu, const struct wave *wave, uint64_t start)
{
    const struct inst *inst = wave->inst;
    const struct lds_params *lds = &cu->model->params->lds;
    enum inst_rate rate =
        inst->memory.transfer == TRANSFER_LOAD ? RATE_LDS_READ32 : RATE_LDS_WRITE32;
    uint32_t cycles = lds->pipe_cycles[rate] * inst->memory.lane_dwords;

    cu->lds_free = max64(cu->lds_free, start) + cycles;
    counters_of(wave)->lds_busy_cycles += cycles;
    return cu->lds_free + lds->latency_cycles;
}

static bool has_room(const struct cu *cu)
{
    return cu->credits > 0 && cu->vector_accesses < cu->model->params->l1.instructions;
}

static force_inline void enqueue(struct cu *cu, struct wave *wave, struct transaction *transaction)
{
    const struct inst *inst = transaction->inst;

    *(wave->oldest_access ? &wave->newest_access->next : &wave->oldest_access) = transaction;
    wave->newest_access = transaction;
    wave->vmcnt.pending++;
    wave->lgkmcnt.pending += inst->memory.counts_lgkm;
    wave->loading_vgprs |= returns_data(inst) ? result_mask(inst) : 0;
    cu->vector_accesses++;
    count_vector_access(counters_of(wave), inst);
}

uint64_t VERSIONED(memory_start_vector)(struct cu *cu, struct wave *wave, uint64_t now)
{
    const struct l1_params *l1 = &cu->model->params->l1;
    const struct inst *inst = wave->inst;
    struct transaction *transaction = begin(cu, wave, now);
    uint64_t first_lookup = max64(now, cu->address_unit_free);
    uint32_t cycles;

    if (!transaction) {
        return NEVER;
    }

    cycles = address_unit_cycles(cu, inst);
    cu->address_unit_free = first_lookup + cycles;
    counters_of(wave)->TA_TA_BUSY += cycles;
    transaction->done = cu->address_unit_free + l1->latency_cycles;
    if (unlikely(cu->scratch->isa.access.lds_lanes)) {
        transaction->done = max64(transaction->done, use_lds_pipe(cu, wave, first_lookup));
    }

    enqueue(cu, wave, transaction);
    start(cu, transaction, first_lookup, now);
    if (!has_room(cu)) {
        set_closed(cu, pipe_field(PIPE_VMEM));
        cu->closed_since = now + 1;
    }
    return first_lookup - min64(first_lookup, l1->queue_cycles);
}

/* ---- Replies ---- */

static force_inline void settle(struct cu *cu, struct transaction *transaction, uint64_t done,
                                uint64_t now)
{
    transaction->done = max64(transaction->done, done);
    if (--transaction->outstanding == 0) {
        complete(cu, transaction, now);
    }
}

/* The wait is charged to the dispatch whose reply ends it, which had held the room. */
static never_inline void reopen(struct cu *cu, const struct wave *wave, uint64_t now)
{
    if (cu->draining_for) {
        settle(cu, fence_end_draining(cu, now), now, now);
        if (!has_room(cu)) {
            return;
        }
    }

    set_closed(cu, 0);
    counters_of(wave)->miss_queue_stall_cycles += now - cu->closed_since;

    for (unsigned number = 0; number < CU_SIMDS; number++) {
        struct simd *simd = &cu->simds[number];
        uint64_t slot = slot_from(number, now);

        if (simd->ready & pipe_field(PIPE_VMEM)) {
            charge_busy_unit(cu, simd, PIPE_VMEM, cu->closed_since, slot);
            visit_by(cu, number, slot);
        }
    }
}

/* `block` is where the reply's block would start. */
static force_inline void meet_claim(struct cu *cu, const uint8_t *block,
                                    struct transaction *transaction, struct claim claim,
                                    uint64_t done, uint64_t now)
{
    copy_data(transaction->data + claim.to, block + claim.from, claim.bytes);
    settle(cu, transaction, done, now);
}

static force_inline const uint8_t *block_of(const struct request *reply)
{
    return reply->data - lowest_bit(reply->lines) * LINE_BYTES;
}

static force_inline void meet_later_claims(struct cu *cu, const struct miss *miss,
                                           const uint8_t *block, uint64_t done, uint64_t now)
{
    for (struct later_claims *later = miss->more_claims, *next; later; later = next) {
        next = later->next;
        for (unsigned i = 0; i < CLAIMS_A_LINE && later->transactions[i]; i++) {
            meet_claim(cu, block, later->transactions[i], later->claims[i], done, now);
        }
        pool_give(&cu->port->pool, later, 1);
    }
}

static never_inline void take_old_values(struct transaction *owner, struct request *request)
{
    for (unsigned i = 0; i < request->atomic.lanes; i++) {
        const struct atomic_lane *lane = &request_atomic_lanes(request)[i];

        copy_bytes(owner->data + lane->to, lane->operands, request->atomic.bytes);
    }
}

/* Returns when the reply to a request of the vector cache is through that. */
static force_inline uint64_t take_in(struct cu *cu, const struct request *reply, uint64_t now)
{
    unsigned lines = count_lines(reply->lines);

    if (reply->kind == MESSAGE_READ) {
        cu->link_in_free = max64(cu->link_in_free, now) + cu->model->link_cycles[lines];
    }
    cu->credits += (int32_t)lines;
    return max64(cu->link_in_free, now) + cu->model->params->l1.miss_cycles;
}

static force_inline void close_miss(struct cu *cu, struct miss *miss, const struct wave *wave,
                                    uint64_t now)
{
    miss_close(cu, miss);
    if (cu->closed && has_room(cu)) {
        reopen(cu, wave, now);
    }
}

static never_inline void prefetch_reply(struct cu *cu, struct request *reply, uint64_t now)
{
    struct miss *miss = miss_of(reply);
    uint64_t done = take_in(cu, reply, now);

    data_cache_keep(&cu->l1, miss, reply);
    meet_later_claims(cu, miss, block_of(reply), done, now);
    l1_prefetch_end(cu, miss, now);
    close_miss(cu, miss, l1_prefetch_wave(cu, miss), now);
}

void VERSIONED(memory_reply)(struct cu *cu, struct request *request, uint64_t now)
{
    struct miss *miss = miss_of(request);
    struct transaction *owner = miss->owner;

    if (unlikely(!owner)) {
        prefetch_reply(cu, request, now);
        return;
    }

    const struct wave *wave = owner->wave;
    enum message_kind kind = request->kind;
    uint64_t done = unlikely(owner->is_scalar) ? now + cu->model->params->scalar_cache.miss_cycles
                                               : take_in(cu, request, now);

    if (kind == MESSAGE_READ) {
        data_cache_keep(owner->is_scalar ? &cu->scalar_cache : &cu->l1, miss, request);
        const uint8_t *block = block_of(request);

        meet_claim(cu, block, owner, miss->claim, done, now);
        meet_later_claims(cu, miss, block, done, now);
    } else {
        if (kind == MESSAGE_ATOMIC && returns_data(owner->inst)) {
            take_old_values(owner, request);
        }
        settle(cu, owner, done, now);
    }
    close_miss(cu, miss, wave, now);
}
