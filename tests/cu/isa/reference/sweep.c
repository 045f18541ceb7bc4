#include "tests/cu/isa/reference/sweep.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "tests/cu/isa/best_vectors.h"
#include "tests/cu/isa/reference/instances.h"
#include "tests/cu/isa/reference/states.h"

enum {
    MAX_OPCODES = 1024,
    PROBES_PER_FEATURE = 3,
    MIXTURES_PER_FORM = 12,
    STATES_PER_VECTOR_INSTRUCTION = 3,
    STATES_PER_SCALAR_INSTRUCTION = 24,
};

/* An opcode under test, and what LLVM has been seen to accept for it. */
struct subject {
    struct inst plain;
    struct model model;
    unsigned forms;
    unsigned features[FORM_COUNT];
    bool failed;
};

struct trial {
    struct subject *subject;
    struct instance instance;
    unsigned features;
};

struct sweep {
    enum isa_target target;
    struct subject subjects[MAX_OPCODES];
    unsigned subject_count;
    struct trial *trials;
    struct assembly *lines;
    size_t trial_count, capacity;
    struct sweep_totals totals;
};

unsigned test_depth(void)
{
    const char *depth = getenv("VEGASIM_TEST_DEPTH");
    unsigned long value = depth ? strtoul(depth, NULL, 10) : 1;
    cr_assert(value >= 1 && value <= 10000, "VEGASIM_TEST_DEPTH must be from 1 to 10000");
    return (unsigned)value;
}

enum isa_target first_target(const struct opcode *opcode)
{
    return (enum isa_target)__builtin_ctz(opcode->targets);
}

/* An opcode is tried on its first target, and one of 64 bits also where it gains a DPP form. */
static bool is_tried_on(const struct opcode *opcode, const struct model *model,
                        enum isa_target target)
{
    return target == first_target(opcode) ||
           (target == TARGET_GFX90A && opcode_is_on(opcode, target) &&
            opcode->encoding == ENCODING_VOP1 && has_wide_operand(model));
}

static void add_trial(struct sweep *sweep, struct subject *subject, enum form form,
                      unsigned features, bool shuffled)
{
    if (sweep->trial_count == sweep->capacity) {
        sweep->capacity = 2 * sweep->capacity + 1024;
        sweep->trials = reallocarray(sweep->trials, sweep->capacity, sizeof(struct trial));
        sweep->lines = reallocarray(sweep->lines, sweep->capacity, sizeof(struct assembly));
        cr_assert(sweep->trials && sweep->lines);
    }

    struct instance instance = plain_instance(&subject->model, form);
    if (shuffled) {
        shuffle_registers(&instance);
    }
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (features >> feature & 1) {
            add_feature(&instance, feature);
        }
    }
    sweep->trials[sweep->trial_count] = (struct trial){subject, instance, features};
    sweep->lines[sweep->trial_count++] = instance_text(&instance);
}

static void report(const struct trial *trial, const struct assembly *line,
                   enum host_vectors vectors, const struct test_wave *before,
                   const struct difference *difference)
{
    const struct instance *instance = &trial->instance;
    struct assembly sources = {0};
    for (unsigned source = 0; source < instance->model->source_count; source++) {
        wide bits =
            read_place(before, instance->sources[source],
                       held_as(instance->model, source_type(instance, source)), difference->lane);
        append_text(&sources, " %#" PRIx64, (uint64_t)bits);
    }
    cr_log_error("%s: %s (%s path, MODE %#x, EXEC %#" PRIx64 ", sources%s)", line->text,
                 difference->text, host_vectors_name(vectors), before->state.mode,
                 wave_exec(&before->state), sources.text);
}

static void execute(struct sweep *sweep, size_t index, const struct inst *insts,
                    const struct test_wave *before)
{
    const struct trial *trial = &sweep->trials[index];
    struct test_wave expected = *before;
    expected.pc += 4 * sweep->lines[index].dwords;
    (trial->instance.form == AS_SCALAR ? model_run_scalar : model_run_vector)(&expected,
                                                                              &trial->instance);

    for (enum host_vectors vectors = HOST_VECTORS_PORTABLE; vectors <= best_vectors(); vectors++) {
        struct test_wave actual = *before;
        step(&actual, &insts[vectors]);

        struct difference difference = first_difference(&actual, &expected);
        if (difference.text[0] && !trial->subject->failed) {
            report(trial, &sweep->lines[index], vectors, before, &difference);
            trial->subject->failed = true;
            sweep->totals.failed_opcodes++;
        }
    }

    /* Unless an opcode has failed, these are the simulator's registers too. */
    uint64_t digest = XXH3_64bits_withSeed(expected.v, sizeof(expected.v), sweep->totals.digest);
    sweep->totals.digest =
        XXH3_64bits_withSeed(expected.state.sgpr, sizeof(expected.state.sgpr), digest);
    sweep->totals.executions++;
}

static void run_trial(struct sweep *sweep, size_t index, bool with_edges)
{
    const struct instance *instance = &sweep->trials[index].instance;
    struct inst insts[HOST_VECTORS_COUNT];
    struct test_wave wave;

    for (enum host_vectors vectors = HOST_VECTORS_PORTABLE; vectors <= best_vectors(); vectors++) {
        insts[vectors] = decode_line(&sweep->lines[index], sweep->target, vectors);
    }

    unsigned rounds = with_edges ? edge_rounds(instance) : 0;
    for (unsigned round = 0; round < rounds; round++) {
        fill_with_edges(&wave, instance, round);
        execute(sweep, index, insts, &wave);
    }

    rounds =
        instance->form == AS_SCALAR ? STATES_PER_SCALAR_INSTRUCTION : STATES_PER_VECTOR_INSTRUCTION;
    for (unsigned round = 0; round < rounds * (with_edges ? 8 * test_depth() : 1); round++) {
        fill_at_random(&wave, instance);
        execute(sweep, index, insts, &wave);
    }
    sweep->totals.instructions++;
}

/* Assembles the waiting trials, runs those that LLVM accepts, and notes what it accepted. */
static void run_trials(struct sweep *sweep)
{
    if (sweep->trial_count > 0) {
        assemble_all(sweep->lines, sweep->trial_count, sweep->target);
    }

    for (size_t index = 0; index < sweep->trial_count; index++) {
        const struct trial *trial = &sweep->trials[index];
        if (sweep->lines[index].dwords > 0) {
            run_trial(sweep, index, trial->subject->forms == 0);
            trial->subject->forms |= 1u << trial->instance.form;
            trial->subject->features[trial->instance.form] |= trial->features;
        }
    }
    sweep->trial_count = 0;
}

static void offer_plain(struct sweep *sweep, struct subject *subject, enum form form)
{
    if (form_applies(&subject->model, form)) {
        add_trial(sweep, subject, form, 0, false);
    }
}

static void offer_each_feature(struct sweep *sweep, struct subject *subject, enum form form)
{
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if ((subject->forms >> form & 1) && feature_applies(&subject->model, form, feature)) {
            for (unsigned probe = 0; probe < PROBES_PER_FEATURE; probe++) {
                add_trial(sweep, subject, form, 1u << feature, probe > 0);
            }
        }
    }
}

static void offer_mixtures(struct sweep *sweep, struct subject *subject, enum form form)
{
    for (unsigned count = 0; (subject->forms >> form & 1) && count < MIXTURES_PER_FORM; count++) {
        unsigned features = subject->features[form] & (unsigned)random_bits();
        add_trial(sweep, subject, form, count % 2 ? features & (unsigned)random_bits() : features,
                  true);
    }
}

static void run_phase(struct sweep *sweep,
                      void (*offer)(struct sweep *, struct subject *, enum form))
{
    for (unsigned index = 0; index < sweep->subject_count; index++) {
        for (enum form form = 0; form < FORM_COUNT; form++) {
            offer(sweep, &sweep->subjects[index], form);
        }
    }
    run_trials(sweep);
}

static void find_subjects(struct sweep *sweep, bool (*wanted)(const struct model *model))
{
    const struct opcode *opcode;
    sweep->subject_count = 0;
    for (size_t index = 0; (opcode = isa_opcode_at(index)); index++) {
        struct subject *subject = &sweep->subjects[sweep->subject_count];
        *subject = (struct subject){0};
        if (!opcode->executable || !model_find(&subject->model, opcode->mnemonic) ||
            !is_tried_on(opcode, &subject->model, sweep->target) || !wanted(&subject->model)) {
            continue;
        }

        subject->model.has_row_broadcast = sweep->target >= TARGET_GFX90A;
        if (subject->model.row->approximates) {
            struct assembly line = plain_unary(&subject->model);
            subject->plain = decode_line(&line, sweep->target, best_vectors());
            subject->model.plain = &subject->plain;
        }
        cr_assert_lt(++sweep->subject_count, MAX_OPCODES);
    }
}

struct sweep_totals sweep_opcodes(bool (*wanted)(const struct model *model))
{
    static struct sweep sweep;
    random_seed(1);

    for (sweep.target = TARGET_GFX900; sweep.target < TARGET_COUNT; sweep.target++) {
        find_subjects(&sweep, wanted);
        run_phase(&sweep, offer_plain);
        run_phase(&sweep, offer_each_feature);
        for (unsigned depth = 0; depth < test_depth(); depth++) {
            run_phase(&sweep, offer_mixtures);
        }

        for (unsigned index = 0; index < sweep.subject_count; index++) {
            const struct subject *subject = &sweep.subjects[index];
            cr_expect_neq(subject->forms, 0, "LLVM takes no form of %s", subject->model.mnemonic);
        }
        sweep.totals.opcodes += sweep.subject_count;
    }

    free(sweep.trials);
    free(sweep.lines);
    return sweep.totals;
}
