/*
 * The host's vector instructions. The Makefile compiles every *.multi.c for the baseline and, on
 * x86-64, again for AVX2 with BUILT_FOR_AVX2 defined. Such a file names what it exports with
 * VERSIONED, and its callers choose once, at start-up, with CHOOSE_VERSION. The fast handlers of
 * the vector ALU are compiled a third time, with BUILT_FOR_AVX512 as well. All versions give the
 * same bits.
 */
#pragma once

#include "base/hints.h"

enum host_vectors {
    HOST_VECTORS_PORTABLE,
    HOST_VECTORS_AVX2,
    HOST_VECTORS_AVX512,
    HOST_VECTORS_COUNT,
};

#ifdef BUILT_FOR_AVX2
#define VERSIONED(name) name##_avx2
#else
#define VERSIONED(name) name##_portable
#endif

/* For what is built for AVX-512 too. There VERSIONED names the version for AVX2, which it calls. */
#ifdef BUILT_FOR_AVX512
#define WIDELY_VERSIONED(name) name##_avx512
#else
#define WIDELY_VERSIONED(name) VERSIONED(name)
#endif

#ifdef __x86_64__
#define CHOOSE_VERSION(level, name) ((level) >= HOST_VECTORS_AVX2 ? name##_avx2 : name##_portable)
#else
#define CHOOSE_VERSION(level, name) ((void)(level), name##_portable)
#endif

/* The best level of this host, or a lower one that VEGASIM_SIMD names. */
enum host_vectors host_vectors_detect(void);

const char *host_vectors_name(enum host_vectors level);
