#include "cu/internal.h"

void early_uncount(const struct wave *wave, struct cu_counters *counters)
{
    const struct inst *inst = run_of(wave)->launch->program->insts;
    const uint8_t *outcome = wave->early_log.outcomes;
    const uint64_t *exec = wave->early_log.execs;
    struct cu_counters ahead = {0};

    if (wave->early.left == 0) {
        return;
    }

    inst += wave->early_run.start;
    for (int left = wave->early_run.length; left > 0;) {
        if (left <= wave->early.left) {
            count_alu_work(&ahead, alu_work_of(inst), *exec);
        }
        left -= inst->kind != INST_WAITCNT && inst->kind != INST_NOP;
        exec += inst->timing.writes_exec;

        const bool is_taken = inst->kind == INST_BRANCH && *outcome;

        outcome += inst->kind == INST_BRANCH || inst->kind == INST_LDS;
        inst += inst->dwords + (is_taken ? inst->immediate : 0);
    }
    subtract_words(counters, &ahead, sizeof ahead);
}
