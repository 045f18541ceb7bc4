/* The host refuses threads, pinning or memory: a seccomp filter on one thread makes it so. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "bench/simulate.h"
#include "bench/workloads.h"
#include "tests/support/expect.h"
#include "tests/support/gpu.h"

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define UNLESS_EQUAL_SKIP(value, count) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, count)
#define REFUSE(cause) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (cause))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

struct attempt {
    struct sock_fprog filter;
    void (*work)(struct attempt *attempt);
    vegasim_config *config;
    struct blob code;
    bool is_filtered;
    vegasim_error error;
    int warning_count;
    char warning[256];
    uint64_t cycles;
};

static void keep_warning(void *user, const char *message)
{
    struct attempt *attempt = user;

    attempt->warning_count++;
    snprintf(attempt->warning, sizeof attempt->warning, "%s", message);
}

static void launch_twice(struct attempt *attempt)
{
    const vegasim_gpu_options options = {sizeof options, .user = attempt,
                                         .on_warning = keep_warning};
    const vegasim_launch_options launch = {sizeof launch, .dimensions = 2, .global = {64, 64}};
    vegasim_error *error = &attempt->error;
    vegasim_gpu *gpu;
    vegasim_module *module;
    vegasim_kernel *kernel;

    if (!vegasim_gpu_create(attempt->config, &options, &gpu, error) &&
        !vegasim_allocate(gpu, 100 << 20, "input", &(uint64_t){0}, error) &&
        !vegasim_module_load(gpu, attempt->code.data, attempt->code.bytes, "k", &module, error) &&
        !vegasim_module_kernel(module, "needs_8_by_4", &kernel, error)) {
        vegasim_launch(kernel, &launch, NULL, error);
        vegasim_launch(kernel, &launch, NULL, error);
    }
    vegasim_gpu_destroy(gpu);
}

static void *work_under_filter(void *user)
{
    struct attempt *attempt = user;

    attempt->is_filtered = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &attempt->filter) == 0;
    attempt->work(attempt);
    return NULL;
}

static struct attempt attempt_under(struct sock_filter *rules, size_t bytes,
                                    void (*work)(struct attempt *))
{
    struct attempt attempt = {
        .filter = {bytes / sizeof *rules, rules},
        .work = work,
        .config = test_config("--cus 2 --threads 2"),
        .code = test_compile("tests/engine/kernels/launches.cl", "gfx900", NULL),
        .error = VEGASIM_ERROR_INIT,
    };
    pthread_t thread;

    cr_assert_eq(pthread_create(&thread, NULL, work_under_filter, &attempt), 0);
    pthread_join(thread, NULL);
    vegasim_config_destroy(attempt.config);
    if (!attempt.is_filtered) {
        cr_skip_test("this system has no seccomp filters");
    }
    return attempt;
}

Test(host_refusals, a_thread_that_cannot_be_created_is_an_error)
{
    struct sock_filter rules[] = {
        LOAD(nr),       UNLESS_EQUAL_SKIP(SYS_clone3, 1),
        REFUSE(EAGAIN), UNLESS_EQUAL_SKIP(SYS_clone, 1),
        REFUSE(EAGAIN), ALLOW,
    };
    struct attempt attempt = attempt_under(rules, sizeof rules, launch_twice);

    cr_expect_eq(attempt.error.status, VEGASIM_SYSTEM);
    expect_words(attempt.error.message, "threads", "--threads");
}

Test(host_refusals, refused_pinning_is_one_warning)
{
    struct sock_filter rules[] = {
        LOAD(nr),
        UNLESS_EQUAL_SKIP(SYS_sched_setaffinity, 1),
        REFUSE(EPERM),
        ALLOW,
    };
    struct attempt attempt = attempt_under(rules, sizeof rules, launch_twice);

    cr_expect_eq(attempt.error.status, VEGASIM_OK, "%s", attempt.error.message);
    cr_expect_eq(attempt.warning_count, 1);
    expect_words(attempt.warning, "refused to pin", "--no-pin");
}

/* With every mapping of more than 2^bits bytes refused. */
static struct attempt attempt_with_mappings_up_to(unsigned bits, void (*work)(struct attempt *))
{
    struct sock_filter rules[] = {
        LOAD(nr),
        UNLESS_EQUAL_SKIP(SYS_mmap, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1]) + 4),
        UNLESS_EQUAL_SKIP(0, 3),
        LOAD(args[1]),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, 1U << bits, 1, 0),
        ALLOW,
        REFUSE(ENOMEM),
    };

    return attempt_under(rules, sizeof rules, work);
}

Test(host_refusals, a_small_launch_needs_little_address_space)
{
    struct attempt attempt = attempt_with_mappings_up_to(28, launch_twice);

    cr_expect_eq(attempt.error.status, VEGASIM_OK, "%s", attempt.error.message);
}

/* Its Infinity Cache and DRAM number their lines by the size of the address space. */
static void gather_on_mi300x(struct attempt *attempt)
{
    vegasim_gpu *gpu = simulated_gpu("--gpu mi300x --cus 4 --threads 1");
    struct job job = job_create(workload_named("gather"), 1.0 / 16);

    attempt->cycles = simulate(gpu, &job).launch.cycles;
    job_release(&job);
    vegasim_gpu_destroy(gpu);
}

Test(host_refusals, little_address_space_changes_no_result)
{
    struct attempt unlimited = {0};

    gather_on_mi300x(&unlimited);
    cr_expect_eq(attempt_with_mappings_up_to(30, gather_on_mi300x).cycles, unlimited.cycles);
}

Test(host_refusals, too_little_memory_for_a_buffer_is_an_error)
{
    struct attempt attempt = attempt_with_mappings_up_to(26, launch_twice);

    cr_expect_eq(attempt.error.status, VEGASIM_NO_HOST_MEMORY);
    expect_words(attempt.error.message, "input needs 100 MiB", "too little memory", "ulimit -v");
}

Test(host_refusals, too_little_memory_for_the_device_is_an_error)
{
    struct attempt attempt = attempt_with_mappings_up_to(25, launch_twice);

    cr_expect_eq(attempt.error.status, VEGASIM_NO_HOST_MEMORY);
    expect_words(attempt.error.message, "too little memory for a device", "ulimit -v");
}
