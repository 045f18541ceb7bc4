/* One result, however the host runs the simulation. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "base/host_vectors.h"
#include "tests/determinism/outcome.h"
#include "tests/determinism/races.h"
#include "tests/support/files.h"

static void expect_all_to_repeat(const char *gpu_options, const char *const *host_options)
{
    const struct workload *workload;
    for (size_t i = 0; (workload = determinism_workload(i)); i++) {
        cr_expect(outcome_repeats(workload, gpu_options, host_options), "%s", workload->name);
    }
}

Test(determinism, every_number_of_threads_gives_one_result)
{
    expect_all_to_repeat("", HOSTS("--threads 1", "--threads 2", "--threads 3", "--threads 8",
                                   "--threads 5 --mem-threads 2", "--threads per-cu"));
}

Test(determinism, every_exact_quantum_gives_one_result)
{
    expect_all_to_repeat("", HOSTS("--threads 1", "--threads 1 --quantum 1",
                                   "--threads 1 --quantum 7", "--threads 3 --quantum 7"));
}

Test(determinism, threads_that_are_delayed_at_random_give_one_result)
{
    expect_all_to_repeat(
        "", HOSTS("--threads 1", "--threads 2 --jitter 1", "--threads 8 --no-pin --jitter 2"));
}

Test(determinism, races_repeat_with_a_delayed_thread_for_each_cu_and_the_shortest_quantum)
{
    const char *const *hosts =
        HOSTS("--threads 1", "--threads per-cu --jitter 3", "--threads 2 --quantum 1");
    cr_expect(outcome_repeats(&tickets_workload, "--cus 12", hosts));
    cr_expect(outcome_repeats(&spin_lock_workload, "--cus 12", hosts));
    cr_expect(outcome_repeats(&data_race_workload, "--cus 12", hosts));
}

Test(determinism, narrower_host_vectors_give_the_result_of_the_widest)
{
    unsetenv("VEGASIM_SIMD");
    const enum host_vectors widest = host_vectors_detect();
    const struct workload *workload;
    for (size_t i = 0; (workload = determinism_workload(i)); i++) {
        unsetenv("VEGASIM_SIMD");
        struct outcome usual = outcome_of(workload, "--threads 1");

        for (enum host_vectors level = HOST_VECTORS_PORTABLE; level <= widest; level++) {
            setenv("VEGASIM_SIMD", host_vectors_name(level), 1);
            struct outcome other = outcome_of(workload, "--threads 2");

            cr_expect_str_eq(test_json_string(other.host, "simd"), host_vectors_name(level));
            const char *difference = outcome_difference(&usual, &other);
            cr_expect_null(difference, "%s: %s", workload->name, difference);
            outcome_release(&other);
        }
        outcome_release(&usual);
    }
}

/* This is what shows that the comparisons above can fail. */
Test(determinism, another_scheduler_gives_another_digest_and_other_data)
{
    const struct workload *races[] = {&tickets_workload, &data_race_workload};
    for (size_t i = 0; i < 2; i++) {
        struct outcome oldest = outcome_of(races[i], "--threads 1 --cus 4");
        struct outcome rotating =
            outcome_of(races[i], "--threads 1 --cus 4 --scheduler round-robin");

        cr_expect_str_neq(test_json_string(oldest.stats, "digest"),
                          test_json_string(rotating.stats, "digest"));
        cr_expect_str_eq(outcome_difference(&oldest, &rotating), "other data");
        outcome_release(&oldest);
        outcome_release(&rotating);
    }
}

Test(determinism, functional_mode_repeats)
{
    expect_all_to_repeat("--mode functional", HOSTS("--threads 1", "--threads 3 --jitter 4"));
}

Test(determinism, a_wave_that_waits_for_a_younger_one_lets_it_run_in_both_modes)
{
    const char *const *hosts = HOSTS("--threads 1", "--threads 2");
    cr_expect(outcome_repeats(&relay_workload, "--cus 1 --max-cycles 9000000", hosts));
    cr_expect(
        outcome_repeats(&relay_workload, "--cus 1 --max-cycles 9000000 --mode functional", hosts));
}

Test(determinism, a_relaxed_quantum_gives_one_result_on_every_number_of_threads)
{
    expect_all_to_repeat("--quantum 500", HOSTS("--threads 1", "--threads 2",
                                                "--threads 7 --jitter 5", "--threads per-cu"));
}

Test(determinism, a_relaxed_quantum_says_that_it_is_inexact)
{
    struct outcome exact = outcome_of(&spin_lock_workload, "--threads 1");
    struct outcome relaxed = outcome_of(&spin_lock_workload, "--threads 1 --quantum 500");

    cr_expect(json_is_true(test_json_at(exact.stats, "exact")));
    cr_expect(json_is_false(test_json_at(relaxed.stats, "exact")));
    cr_expect_neq(test_json_integer(relaxed.stats, "cycles"),
                  test_json_integer(exact.stats, "cycles"));
    outcome_release(&exact);
    outcome_release(&relaxed);
}
