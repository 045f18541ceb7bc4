/*
 * Watches the launches of both modes, while the machine stands still: whether one waits for
 * somebody else, whether it is stuck, its progress and its trace, and the interrupt.
 *
 * A launch is quiet while none of its waves ends and it changes no memory. That alone is no fault:
 * it may be computing in registers or LDS. It is stuck if it has been quiet for long, and either
 * polls memory, or has a wave that has come back to the very same registers and LDS.
 */
#pragma once

#include "cu/polls.h"
#include "engine/system/machine.h"

/* A wave that is free to run. */
struct wave_sample {
    bool exists;
    uint64_t hash;     /* of its registers and LDS */
    uint64_t position; /* which changes as it runs */
};

struct wave_sample supervisor_sample(const struct wave_state *wave, uint64_t id, uint64_t position);

/* What the supervisor asks of a mode. */
struct run_mode {
    /* Fills in the groups, waves and instructions that are done. */
    void (*measure_progress)(const struct machine *machine, const struct dispatch *dispatch,
                             struct run_progress *progress);

    /* Since it was last asked. */
    bool (*has_memory_changed)(struct machine *machine, struct dispatch *dispatch);

    /* Gives their count so far, and `of_host` since it was last asked. */
    struct polls (*take_polls)(struct machine *machine, struct dispatch *dispatch);

    struct wave_sample (*sample_wave)(const struct machine *machine,
                                      const struct dispatch *dispatch);

    /* Lists the waves that have not ended in machine->waves, in launch order. Returns how many. */
    size_t (*report_waves)(const struct machine *machine, const struct dispatch *dispatch);
};

enum {
    STATES_REMEMBERED = 16
};

struct watch {
    const struct run_mode *mode;
    uint64_t next_look;
    uint64_t quiet_since, no_end_since;
    uint64_t waves_ended, wave_instructions, polls;
    bool is_held; /* at the last look it was waiting for somebody else, or had run nothing */
    bool has_warned;

    uint64_t last_position, states_seen;
    uint64_t states[STATES_REMEMBERED]; /* hashes of the sampled wave */
    bool has_repeated;
};

struct watch supervisor_start(struct machine *machine, const struct run_mode *mode);

/* At watch.next_look or later. */
void supervisor_look(struct machine *machine, struct dispatch *dispatch);

/* Also as a dispatch ends. Returns how many there have been. */
uint64_t supervisor_count_polls(struct machine *machine, struct dispatch *dispatch);

/* Hands over the traces, oldest launch first. So their text has one order, whenever the host looks.
 */
void supervisor_drain_traces(struct machine *machine);

/* The host's own business, which no result depends on. False if the run is interrupted. */
bool supervisor_serve_host(struct machine *machine);
