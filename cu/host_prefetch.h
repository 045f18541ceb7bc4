/*
 * Warms the host's caches for the CUs that a thread will run next. It changes no state.
 *
 * The CUs of a large machine are far more than those caches hold, so what a CU needs in a quantum
 * has left them, and is a chain: the CU, its SIMDs, their waves, the waves' registers. Each link is
 * fetched one CU's turn after the link before, so no fetch waits for another. Replies are a chain
 * too: the message, its transaction, the wave.
 *
 * Waves and registers are too many lines to ask for at once. They go into a backlog, which a build
 * of the issue loop that is kept for this purpose works off between instructions.
 */
#pragma once

#include "base/pages.h"
#include "cu/kernel/program.h"
#include "sync/sim/part.h"

enum {
    BACKLOG_BLOCKS = 1024
};

/* Each host thread has one. */
struct prefetch_backlog {
    size_t next, count;
    const void *blocks[BACKLOG_BLOCKS]; /* each of VGPR_BYTES */
};

static force_inline void host_prefetch_step(struct prefetch_backlog *backlog)
{
    if (backlog->next < backlog->count) {
        prefetch_lines(backlog->blocks[backlog->next++], VGPR_BYTES);
    }
}

/* As a run of early execution starts: what was not foreseen then comes all at once. */
static force_inline void host_prefetch_upcoming(const struct upcoming *upcoming, const vgpr *vgprs)
{
    for (unsigned i = 0; i < upcoming->count; i++) {
        prefetch_lines(&vgprs[upcoming->vgprs[i]], VGPR_BYTES);
    }
}

void cu_host_prefetch(const struct part_queue *queue, const struct port *port);
