/* For prefetching on the host: the vector registers that a wave is likely to use before it waits.
 */
#pragma once

#include <stdint.h>

struct program;

enum {
    UPCOMING_VGPRS = 17 /* as many as fill a struct stretch */
};

struct upcoming {
    uint8_t count;
    uint8_t vgprs[UPCOMING_VGPRS]; /* the soonest first. It is only a hint. */
};

/* After find_stretches. */
void find_upcoming(struct program *program);
