#include "cu/cu.h"

struct scheduling *scheduling_lay_out(const struct cu_params *params, struct layout *layout,
                                      unsigned cu)
{
    if (params->scheduler.policy == &scheduler_oldest_first.policy) {
        return NULL;
    }

    struct scheduling *scheduling = layout_take(layout, sizeof *scheduling);
    vegasim_instance *instance = policy_lay_out(&params->scheduler, layout, cu);

    if (!scheduling) {
        return NULL;
    }
    scheduling->instance = instance;
    scheduling->cu = (vegasim_cu){
        .number = cu,
        .simds = CU_SIMDS,
        .slots = CU_SIMDS * params->waves_per_simd,
        .waves = scheduling->by_slot,
    };
    for (uint32_t simd = 0; simd < CU_SIMDS; simd++) {
        scheduling->choices[simd] = (vegasim_scheduler_choice){
            .simd = simd, .by_age = scheduling->by_age[simd], .cu = &scheduling->cu};
    }
    return scheduling;
}

void scheduling_start_wave(struct cu *cu, const struct wave *wave, uint64_t now)
{
    struct scheduling *scheduling = cu->scheduling;
    struct wave_view *view = &scheduling->views[wave->slot];
    const uint32_t *group = cu->groups[wave->group_slot].id;

    view->run = wave->dispatch->run;
    view->state = &wave->state;
    view->inst = &wave->inst;
    view->timed = wave;
    view->now = &scheduling->now;
    wave_view_open(view, (vegasim_wave){
                             .id = wave->id,
                             .serial = cu->waves_started++,
                             .start_cycle = wave->start_cycle,
                             .slot = wave->slot,
                             .simd = wave->simd,
                             .group = {group[0], group[1], group[2]},
                             .index_in_group = wave->index_in_group,
                         });

    scheduling->by_slot[wave->slot] = &view->shown;
    scheduling->by_age[wave->simd][wave->rank] = &view->shown;
    scheduling->choices[wave->simd].waves++;
    scheduling->cu.resident++;
    if (cu->scheduler->on_start) {
        scheduling->now = now;
        cu->scheduler->on_start(scheduling->instance, &view->shown);
    }
}

void scheduling_end_wave(struct cu *cu, const struct wave *wave, uint64_t now)
{
    struct scheduling *scheduling = cu->scheduling;
    const vegasim_wave **by_age = scheduling->by_age[wave->simd];
    uint32_t waves = --scheduling->choices[wave->simd].waves;

    if (cu->scheduler->on_end) {
        scheduling->now = now;
        cu->scheduler->on_end(scheduling->instance, by_age[wave->rank], now);
    }
    for (uint32_t rank = wave->rank; rank < waves; rank++) {
        by_age[rank] = by_age[rank + 1];
    }
    scheduling->by_slot[wave->slot] = NULL;
    scheduling->cu.resident--;
}

void scheduling_issue(struct cu *cu, const struct wave *wave, uint64_t slot)
{
    struct scheduling *scheduling = cu->scheduling;

    scheduling->now = slot;
    cu->scheduler->on_issue(scheduling->instance, scheduling->by_slot[wave->slot], slot);
}

void scheduling_miss(struct cu *cu, const struct wave *wave, uint64_t line, uint64_t now)
{
    struct scheduling *scheduling = cu->scheduling;

    if (cu->scheduler->on_miss) {
        scheduling->now = now;
        cu->scheduler->on_miss(scheduling->instance, scheduling->by_slot[wave->slot], line);
    }
}

void scheduling_evict(struct cu *cu, uint64_t line)
{
    if (cu->scheduler->on_evict) {
        cu->scheduler->on_evict(cu->scheduling->instance, line);
    }
}

uint32_t scheduling_correct(const struct cu *cu, uint32_t candidates, uint32_t answer)
{
    const struct policy_choice *choice = &cu->model->params->scheduler;

    if (answer != VEGASIM_HOLD_BACK) {
        policy_misanswers(choice, "chose rank %u, which is not among the candidates 0x%x", answer,
                          candidates);
    } else if (cu->scheduler->is_local) {
        policy_misanswers(choice, "held back, which a scheduler with is_local may not");
    } else {
        return VEGASIM_HOLD_BACK;
    }
    return lowest_bit(candidates);
}
