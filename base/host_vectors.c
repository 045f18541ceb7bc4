#include "base/host_vectors.h"

#include <stdbool.h>
#include <stdlib.h>
#include <strings.h>

#ifdef __x86_64__
#include <cpuid.h>

static enum host_vectors best_of_host(void)
{
    unsigned eax, ebx, ecx, edx;
    bool has_f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);

    if (!has_f16c || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2")) {
        return HOST_VECTORS_PORTABLE;
    }

    /* VBMI2 is not used. Intel's cores before it slow their clock a lot for vectors this wide. */
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                   __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi2")
               ? HOST_VECTORS_AVX512
               : HOST_VECTORS_AVX2;
}
#else
static enum host_vectors best_of_host(void)
{
    return HOST_VECTORS_PORTABLE;
}
#endif

enum host_vectors host_vectors_detect(void)
{
    const char *wanted = getenv("VEGASIM_SIMD");
    const enum host_vectors best = best_of_host();

    for (enum host_vectors level = HOST_VECTORS_PORTABLE; wanted && level < best; level++) {
        if (strcasecmp(wanted, host_vectors_name(level)) == 0) {
            return level;
        }
    }
    return best;
}

const char *host_vectors_name(enum host_vectors level)
{
    static const char *const names[HOST_VECTORS_COUNT] = {"portable", "avx2", "avx512"};

    return names[level];
}
