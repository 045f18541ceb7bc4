/* The instructions that need no unit: barriers, sleeps, messages and the end of a wave. */
#include "cu/issue/wakeup.h"
#include "cu/memory/l1_cache.h"

enum {
    SLEEP_FIELD = 127,
};

/* Of a group whose waves are all at a barrier: whether none can write LDS before the next. */
static bool has_steady_lds(const struct cu *cu, const struct group *group)
{
    for (uint64_t slots = group->at_barrier; slots; slots &= slots - 1) {
        const struct wave *wave = &cu->waves[lowest_bit(slots)];

        if (stretch_of(wave, wave->inst + wave->inst->dwords)->may_write_lds) {
            return false;
        }
        for (const struct transaction *access = wave->oldest_access; access;
             access = access->next) {
            if (access->inst->memory.addressing & ADDRESS_DATA_IN_LDS) {
                return false;
            }
        }
    }
    return true;
}

void control_check_barrier(struct cu *cu, struct group *group, uint64_t now)
{
    if (group->at_barrier != group->live) {
        return;
    }

    const bool is_steady = has_steady_lds(cu, group);

    for (uint64_t slots = group->at_barrier; slots; slots &= slots - 1) {
        struct wave *wave = &cu->waves[lowest_bit(slots)];

        wave->has_steady_lds = is_steady;
        cu->simds[wave->simd].at_barrier--;
        wave->waiting_for = WAIT_NOTHING;
        charge_wait(cu, wave, STALL_BARRIER_WAIT, now + SLOT_CYCLES);
        wave->inst += wave->inst->dwords;
        set_out(cu, wave, wave->inst->timing.checks, now);
    }
    group->at_barrier = 0;
}

/* The wave stays at its s_barrier until it is released. */
static void enter_barrier(struct cu *cu, struct wave *wave, uint64_t now)
{
    struct group *group = &cu->groups[wave->group_slot];

    charge_issue(cu, wave, ISSUED_BARRIER, now);
    wave->waiting_for = WAIT_BARRIER;
    cu->simds[wave->simd].at_barrier++;
    group->at_barrier |= bit(wave->slot);
    control_check_barrier(cu, group, now);
}

/* Likewise at a GWS instruction, until the dispatcher has answered. */
static void call_gws(struct cu *cu, struct wave *wave, uint64_t now)
{
    struct gws_request *request;

    if (!pool_reserve(&cu->port->pool, 1)) {
        cu_fault(cu, wave, fault_without_memory(), now);
        return;
    }
    request = pool_take(&cu->port->pool, 1);
    *request = (struct gws_request){MESSAGE_GWS, wave->slot, gws_call_of(&wave->state, wave->inst)};
    charge_issue(cu, wave, ISSUED_OTHER, now);
    wave->waiting_for = WAIT_GWS;
    port_send(cu->port, &cu->model->to_dispatcher, cu->number,
              cu->chiplet - cu->chiplet % cu->model->memory->system.gpu_chiplets, request, now,
              now);
}

void control_gws_reply(struct cu *cu, struct gws_request *reply, uint64_t now)
{
    struct wave *wave = &cu->waves[reply->slot];

    pool_give(&cu->port->pool, reply, 1);
    wave->waiting_for = WAIT_NOTHING;
    charge_wait(cu, wave, STALL_BARRIER_WAIT, now);
    wave->inst += wave->inst->dwords;
    set_out(cu, wave, wave->inst->timing.checks, now);
}

static void set_priority(struct cu *cu, struct wave *wave, unsigned priority)
{
    struct simd *simd = &cu->simds[wave->simd];

    simd->raised = (uint8_t)(simd->raised + (priority > 0) - (wave->state.priority > 0));
    wave->state.priority = (uint8_t)priority;
}

void control_issue(struct cu *cu, struct wave *wave, uint64_t now)
{
    const struct inst *inst = wave->inst;
    unsigned field = (uint16_t)inst->immediate;
    uint64_t cycles = SLOT_CYCLES;

    switch (inst->kind) {
    case INST_BARRIER:
        enter_barrier(cu, wave, now);
        return;
    case INST_GWS:
        call_gws(cu, wave, now);
        return;
    case INST_ENDPGM:
        charge_issue(cu, wave, ISSUED_OTHER, now);
        cu_end_wave(cu, wave, now);
        return;
    case INST_SLEEP:
        cycles += (field & SLEEP_FIELD) * cu->model->params->sleep_unit_cycles;
        break;
    case INST_WAKEUP:     /* a hint: no sleep is cut short */
    case INST_ICACHE_INV: /* code cannot change while a kernel runs */
        break;
    case INST_SETPRIO:
        set_priority(cu, wave, priority_of(inst));
        break;
    case INST_SENDMSG:
        if (calls_host(inst) && run_of(wave)->has_host_calls) {
            port_ask_stop(cu->port, STOP_HOST_CALL, now + cu->model->to_dispatcher.latency_cycles);
        }
        break;
    default:
        cu_fault(cu, wave, fault_of_instruction(inst), now);
        return;
    }
    charge_issue(cu, wave, control_type(inst), now);
    step(cu, &cu->simds[wave->simd], turn_of(wave), now, cycles, STALL_SLEEP_WAIT);
}
