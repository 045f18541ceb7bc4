/* Early execution changes no result. A traced launch executes nothing early, and is the judge. */
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/gpu.h"

#define KERNELS "tests/cu/issue/kernels/early.s"

enum {
    GROUP_ITEMS = 128
};

struct ending {
    vegasim_status status;
    json_t *launch; /* its entry in stats.json */
    const char *warnings;
    size_t trace_bytes;
};

static void keep_warning(void *user, const char *message)
{
    struct ending *ending = user;

    ending->warnings = test_format("%s%s\n", ending->warnings, message);
}

static void count_trace(void *user, const char *text, size_t bytes)
{
    (void)text;
    ((struct ending *)user)->trace_bytes += bytes;
}

static struct ending ending_of(const char *name, unsigned groups, const char *options)
{
    struct ending ending = {.warnings = ""};
    const vegasim_gpu_options callbacks = {sizeof callbacks, .user = &ending,
                                           .on_warning = keep_warning, .on_trace = count_trace};
    const vegasim_launch_options launch = {
        sizeof launch, .dimensions = 1, .global = {groups * GROUP_ITEMS}, .local = {GROUP_ITEMS}};
    vegasim_config *config = test_config(test_format(
        "--cus 1 --threads 1 --set command.launch_ns=0 --max-cycles 300000 %s", options));
    vegasim_gpu *gpu;

    cr_assert_eq(vegasim_gpu_create(config, &callbacks, &gpu, NULL), VEGASIM_OK);
    ending.status = vegasim_launch(test_kernel(gpu, KERNELS, name, NULL), &launch, NULL, NULL);

    json_t *stats = test_stats(gpu);

    ending.launch = json_incref(test_json_at(stats, "kernels.0"));
    json_decref(stats);
    vegasim_gpu_destroy(gpu);
    vegasim_config_destroy(config);
    return ending;
}

/* In each build of the issue loop. */
static void expect_as_traced(const char *name, const char *options, vegasim_status status)
{
    const char *const machines[] = {"", "--scheduler round-robin", "--set alu.simple_per_slot=2"};
    const char *const hosts[] = {"", "--quantum 7",
                                 test_format("--profile --out %s", test_path(name))};

    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++) {
        const char *machine = test_format("%s %s", machines[i], options);
        struct ending traced = ending_of(name, 4, test_format("%s --trace-wave 0", machine));

        cr_expect_gt(traced.trace_bytes, 0);
        cr_expect_eq(traced.status, status, "%s %s", name, machine);
        for (size_t j = 0; j < sizeof hosts / sizeof *hosts; j++) {
            struct ending early = ending_of(name, 4, test_format("%s %s", machine, hosts[j]));

            cr_expect(json_equal(test_json_at(early.launch, "counters"),
                                 test_json_at(traced.launch, "counters")) &&
                          test_json_integer(early.launch, "cycles") ==
                              test_json_integer(traced.launch, "cycles"),
                      "%s %s %s", name, machine, hosts[j]);
            json_decref(early.launch);
        }
        json_decref(traced.launch);
    }
}

Test(early, a_register_changes_when_its_load_lands_even_if_nobody_waits_for_that)
{
    expect_as_traced("watches_v1", "", VEGASIM_OK);
    expect_as_traced("watches_v63", "", VEGASIM_OK);
    expect_as_traced("watches_v70", "", VEGASIM_OK);
    expect_as_traced("overwrites_load", "", VEGASIM_OK);
    expect_as_traced("watches_scalar_load", "", VEGASIM_OK);
}

Test(early, a_read_of_lds_sees_every_write_that_came_before_it)
{
    expect_as_traced("lds_write", "", VEGASIM_OK);
    expect_as_traced("lds_append", "", VEGASIM_OK);
    expect_as_traced("lds_by_flat_store", "", VEGASIM_OK);
    expect_as_traced("lds_write_behind_a_branch", "", VEGASIM_OK);
    expect_as_traced("lds_write_behind_a_jump", "", VEGASIM_OK);
    expect_as_traced("lds_by_a_load_from_before", "", VEGASIM_OK);
    expect_as_traced("lds_write_after_the_next_barrier", "", VEGASIM_OK);
    expect_as_traced("lds_as_an_operand", "", VEGASIM_OK);
}

Test(early, each_read_of_lds_has_its_own_conflicts_however_long_they_take)
{
    expect_as_traced("conflicts", "", VEGASIM_OK);
    expect_as_traced("conflicts", "--set lds.conflict_cycles=16", VEGASIM_OK);
}

Test(early, a_launch_that_is_cut_short_counts_only_what_it_issued)
{
    for (unsigned cycles = 3000; cycles < 6000; cycles += 701) {
        expect_as_traced("dwindles", test_format("--max-cycles %u", cycles), VEGASIM_LIMIT);
    }
    expect_as_traced("dwindles", "", VEGASIM_OK);
    expect_as_traced("outgrows_its_registers", "", VEGASIM_FAULT);
}

Test(early, a_wave_is_stuck_if_it_goes_round_and_not_if_it_is_slow_to_issue)
{
    const char *impatient = "--set command.stall_warning_cycles=4000";
    struct ending slow = ending_of("crawls", 1, impatient);
    struct ending stuck = ending_of("goes_round", 1, impatient);

    cr_expect_eq(slow.status, VEGASIM_OK);
    cr_expect_str_eq(slow.warnings, "");
    expect_words(stuck.warnings, "goes_round is making no progress");
    json_decref(slow.launch);
    json_decref(stuck.launch);
}
