#include "cu/internal.h"

enum {
    LONG_ENOUGH = 4096 /* instructions of a run */
};

struct run {
    struct wave *wave;
    struct isa_thread *thread;
    struct cu_counters *counters; /* or NULL, if the issue loop counts */
    const struct inst *inst;
    unsigned length, outcomes, execs;

    /* A byte for each of the next LDS instructions: its outcome plus one, if a twin has told. */
    uint64_t foretold;
};

static force_inline uint32_t execute_next(struct run *run)
{
    const struct inst *inst = run->inst;
    const uint32_t result = inst->execute(&run->wave->state, inst, run->thread);

    run->inst += inst->dwords;
    return result;
}

static force_inline void run_alu(struct run *run, const struct stretch *stretch)
{
    unsigned left = stretch->alu_length;

    run->wave->early_log.execs[run->execs] = wave_exec(&run->wave->state);
    run->execs += stretch->writes_exec;
    run->length += left;
    if (run->counters) {
        count_alu_work(run->counters, stretch->work, wave_exec(&run->wave->state));
    }
    do {
        execute_next(run);
    } while (--left > 0);
}

static force_inline void run_branch(struct run *run)
{
    const struct inst *inst = run->inst;
    const bool is_taken = execute_next(run);

    run->length++;
    run->wave->early_log.outcomes[run->outcomes++] = is_taken;
    if (is_taken) {
        run->inst += inst->immediate;
    }
}

/* False if its outcome does not fit the log. */
static force_inline bool run_lds(const struct cu *cu, struct run *run,
                                 const struct stretch *stretch)
{
    const uint8_t foretold = (uint8_t)run->foretold;
    const uint64_t cycles =
        foretold ? foretold - 1U : lds_conflict_cycles(cu, run->wave, run->inst);

    if (cycles >= UINT8_MAX) {
        return false;
    }
    run->foretold = (run->foretold | (cycles + 1) << 8 * stretch->twin_distance) >> 8;
    run->length++;
    run->wave->early_log.outcomes[run->outcomes++] = (uint8_t)cycles;
    execute_next(run);
    return true;
}

/* What could still change before the wave issues it. */
static force_inline uint64_t unsettled_for(const struct wave *wave)
{
    return NEEDS_ITS_CYCLE | needs_registers(wave->loading_vgprs) |
           (wave->has_steady_lds ? 0 : NEEDS_LDS);
}

/* Then none of its instructions faults, or needs isa_execute_guarded. */
static force_inline bool has_registers(const struct wave_state *state,
                                       const struct stretch *stretch)
{
    return stretch->vgpr_end <= state->fast_vgpr_count && stretch->agpr_end <= state->agpr_count;
}

static force_inline bool has_room(const struct run *run)
{
    return run->outcomes < EARLY_OUTCOMES && run->execs + 1 < EARLY_EXECS &&
           run->length < LONG_ENOUGH;
}

static never_inline unsigned run_from_here(const struct cu *cu, struct wave *wave)
{
    const struct stretch *stretches = wave->dispatch->stretches;
    const uint64_t unsettled = unsettled_for(wave);
    struct run run = {.wave = wave,
                      .thread = &cu->scratch->isa,
                      .counters = cu_counts_early(cu) ? counters_of(wave) : NULL,
                      .inst = wave->inst};

    host_prefetch_upcoming(&stretch_of(wave, run.inst)->upcoming, wave->state.vgprs);
    while (has_room(&run)) {
        const struct stretch *stretch = &stretches[run.inst->code_offset / 4];

        if (stretch->needs & unsettled || !has_registers(&wave->state, stretch)) {
            break;
        }
        if (stretch->alu_length > 0) {
            run_alu(&run, stretch);
        } else if (run.inst->kind == INST_BRANCH) {
            run_branch(&run);
        } else if (run.inst->kind != INST_LDS) {
            run.inst += run.inst->dwords; /* s_waitcnt or s_nop */
        } else if (!run_lds(cu, &run, stretch)) {
            break;
        }
    }
    wave->early_log.execs[run.execs] = wave_exec(&wave->state);
    wave->early_run.start = wave->inst->code_offset / 4;
    wave->early_run.end = run.inst->code_offset / 4;
    wave->early_run.length = (uint16_t)run.length;
    return run.length;
}

bool VERSIONED(early_start_run)(const struct cu *cu, struct wave *wave)
{
    /* Nothing says which registers a scalar load will write. */
    const bool may_start =
        !(stretch_of(wave, wave->inst)->needs & unsettled_for(wave)) && !wave->lgkmcnt.pending;
    const unsigned length = may_start ? run_from_here(cu, wave) : 0;

    wave->early_run.number++;
    wave->early = (struct early_cursor){.left = (int16_t)(length - (length > 0))};
    return length > 0;
}
