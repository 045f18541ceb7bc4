#include "cu/kernel/upcoming.h"

#include <string.h>

#include "base/bits.h"
#include "cu/isa/dataflow.h"
#include "cu/issue/pipes.h"
#include "cu/kernel/program.h"

/* Moves a register to the front of the list. */
static void expect_vgpr(struct upcoming *upcoming, unsigned number)
{
    unsigned place = 0;

    while (place < upcoming->count && upcoming->vgprs[place] != number) {
        place++;
    }
    if (place == upcoming->count && place < UPCOMING_VGPRS) {
        upcoming->count++;
    }
    memmove(&upcoming->vgprs[1], &upcoming->vgprs[0], min32(place, UPCOMING_VGPRS - 1));
    upcoming->vgprs[0] = (uint8_t)number;
}

static void expect_ranges(struct upcoming *upcoming, const struct register_range *ranges,
                          unsigned count)
{
    for (const struct register_range *range = ranges; range < ranges + count; range++) {
        const bool are_vgprs = range->first >= REGISTER_V0 && range->first < REGISTER_A0;

        for (unsigned left = are_vgprs ? range->count : 0; left > 0; left--) {
            expect_vgpr(upcoming, range->first - REGISTER_V0 + left - 1);
        }
    }
}

/* What a load writes is fetched with its reply. */
static void expect_operands(struct program *program, size_t index)
{
    const struct inst *inst = &program->insts[index];
    struct upcoming *upcoming = &program->stretches[index].upcoming;
    struct dataflow flow;

    if (inst->vgpr_end > 0) {
        isa_dataflow(&flow, inst, &program->words[index], program->target, NULL);
        expect_ranges(upcoming, flow.writes, inst->timing.pipe == PIPE_VMEM ? 0 : flow.write_count);
        expect_ranges(upcoming, flow.reads, flow.read_count);
    }
}

/* Backwards, and twice, so that the end of a loop knows its start. */
void find_upcoming(struct program *program)
{
    for (size_t left = 2 * program->dwords; left > 0; left--) {
        const size_t index = (left - 1) % program->dwords;
        const struct inst *inst = &program->insts[index];
        const bool loops = inst->kind == INST_BRANCH && branch_target_dword(inst) <= index;
        const size_t next = loops ? branch_target_dword(inst) : index + inst->dwords;
        const bool waits = inst->kind == INST_ENDPGM || inst->kind == INST_BARRIER ||
                           program->insts[next].timing.checks & CHECK_VMCNT;

        program->stretches[index].upcoming =
            waits ? (struct upcoming){0} : program->stretches[next].upcoming;
        expect_operands(program, index);
    }
}
