/* Device memory as the host sees it. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/bytes.h"
#include "engine/error.h"
#include "engine/gpu/gpu.h"
#include "engine/sized.h"
#include "engine/vegasim_runs.h"

enum {
    MOST_OVERRUN_WARNINGS = 8
};

static vegasim_status allocate(vegasim_gpu *gpu, uint64_t bytes, const char *label,
                               uint64_t *address, vegasim_error *error)
{
    const uint64_t free_bytes = gpu_free_bytes(gpu);
    char numbered[32];

    snprintf(numbered, sizeof numbered, "buffer %" PRIu64, gpu->buffers_made);
    label = label ? label : numbered;
    *address =
        MAX(bytes, 1) > free_bytes ? 0 : space_allocate(&gpu->space, MAX(bytes, 1), true, label);
    if (!*address && bytes <= free_bytes && space_is_cut_short(&gpu->space)) {
        return fail(error, VEGASIM_NO_HOST_MEMORY,
                    "%s needs %s, and the host has too little memory: it allows the device %s; "
                    "raise `ulimit -v`",
                    text_name(label).text, text_bytes(bytes).text,
                    text_bytes(gpu->space.range_bytes).text);
    }
    if (!*address && bytes <= free_bytes && gpu->space.range_bytes == SPACE_MOST_RANGE_BYTES) {
        return fail(error, VEGASIM_NO_DEVICE_MEMORY,
                    "%s needs %s, and finds no gap beside the %s in use: whatever the size of "
                    "memory, all that is allocated at one time must fit in 1 TiB of addresses",
                    text_name(label).text, text_bytes(bytes).text,
                    text_bytes(gpu->space.used_bytes).text);
    }
    if (!*address) {
        return fail(error, VEGASIM_NO_DEVICE_MEMORY,
                    "%s needs %s, and %s of the device's %s are free; raise dram.size_mib",
                    text_name(label).text, text_bytes(bytes).text, text_bytes(free_bytes).text,
                    text_bytes(model_gpu_memory_bytes(&gpu->model)).text);
    }
    machine_place(gpu->machine, *address, MAX(bytes, 1), gpu->device);
    gpu->used_bytes[gpu->device] += MAX(bytes, 1);
    gpu->buffers_made++;
    return VEGASIM_OK;
}

vegasim_status vegasim_allocate(vegasim_gpu *gpu, uint64_t bytes, const char *label,
                                uint64_t *address, vegasim_error *error)
{
    vegasim_status status = allocate(gpu, bytes, label, address, error);

    if (!status && !gpu->callbacks.shared_addresses) {
        *address = space_renew(&gpu->space, *address);
    }
    return status;
}

vegasim_status vegasim_allocate_unwritten(vegasim_gpu *gpu, uint64_t bytes, const char *label,
                                          uint64_t *address, vegasim_error *error)
{
    vegasim_status status = allocate(gpu, bytes, label, address, error);

    if (!status && gpu->checker) {
        checker_mark_unwritten(gpu->checker, *address);
    }
    if (!status) {
        *address = space_renew(&gpu->space, *address);
    }
    return status;
}

vegasim_status vegasim_allocate_pinned(vegasim_gpu *gpu, uint64_t bytes, const char *label,
                                       uint64_t *address, vegasim_error *error)
{
    vegasim_status status = allocate(gpu, bytes, label, address, error);

    if (!status) {
        space_protect(&gpu->space, *address, MAX(bytes, 1), PAGE_READ | PAGE_WRITE | PAGE_PINNED);
    }
    return status;
}

vegasim_status vegasim_allocate_on_host(vegasim_gpu *gpu, uint64_t bytes, const char *label,
                                        uint64_t *address)
{
    *address = space_allocate_as(&gpu->space, bytes, SPACE_APART, label);
    if (!*address) {
        return VEGASIM_NO_HOST_MEMORY;
    }
    space_protect(&gpu->space, *address, bytes,
                  PAGE_READ | PAGE_WRITE | PAGE_PINNED | PAGE_UNHASHED);
    return VEGASIM_OK;
}

void vegasim_free_on_host(vegasim_gpu *gpu, uint64_t address)
{
    machine_unmap(gpu->machine, space_nearest(&gpu->space, address)->bytes);
    freed_list_free(&gpu->freed, &gpu->space, address);
}

/*
 * The rest of a buffer's last page starts as zeros, and a write to it is no fault. A forked child
 * leaves the warning to its parent, and --check has said more.
 */
static void warn_of_overrun(vegasim_gpu *gpu, const struct allocation *buffer)
{
    const uint8_t *rest = space_host(&gpu->space, buffer->address + buffer->bytes);
    size_t end = -buffer->bytes % SPACE_PAGE_BYTES;
    char warning[1024];

    if (gpu->checker || gpu->overrun_warnings == MOST_OVERRUN_WARNINGS || end == 0 ||
        gpu->process != getpid() || bytes_are_zero(rest, end)) {
        return;
    }
    while (rest[end - 1] == 0) {
        end--;
    }
    snprintf(warning, sizeof warning,
             "something was written up to %s past the end of %s (%s); as on the hardware, that is "
             "no fault within its last page",
             text_count_of(end, "byte").text, text_name(buffer->label).text,
             text_count_of(buffer->bytes, "byte").text);
    gpu->overrun_warnings++;
    gpu_warn(gpu, warning);
}

void gpu_warn_of_overruns(vegasim_gpu *gpu)
{
    for (const struct allocation *next = NULL; (next = space_next(&gpu->space, next));) {
        if (next->counted) {
            warn_of_overrun(gpu, next);
        }
    }
}

vegasim_status vegasim_free(vegasim_gpu *gpu, uint64_t address, vegasim_error *error)
{
    address = space_plain_address(&gpu->space, address);

    const struct allocation *allocation = space_nearest(&gpu->space, address);

    if (!allocation || !allocation->counted || allocation->address != address) {
        return fail(error, VEGASIM_INVALID, "0x%" PRIx64 " is not the start of a buffer", address);
    }
    warn_of_overrun(gpu, allocation);
    gpu->used_bytes[vegasim_device_of(gpu, address)] -= allocation->bytes;
    machine_unmap(gpu->machine, allocation->bytes);
    freed_list_free(&gpu->freed, &gpu->space, address);
    return VEGASIM_OK;
}

void *vegasim_memory(vegasim_gpu *gpu, uint64_t address, uint64_t bytes)
{
    address = space_plain_address(&gpu->space, address);

    const struct allocation *allocation = space_nearest(&gpu->space, address);

    if (!allocation || address - allocation->address > allocation->bytes ||
        bytes > allocation->bytes - (address - allocation->address)) {
        return NULL;
    }
    return space_host(&gpu->space, address);
}

bool vegasim_extent_of(const vegasim_gpu *gpu, uint64_t address, uint64_t *bytes_before,
                       uint64_t *bytes_from)
{
    const uint64_t plain = space_plain_address(&gpu->space, address);
    const struct allocation *allocation = space_nearest(&gpu->space, plain);

    if (!allocation || plain - allocation->address >= allocation->bytes) {
        return false;
    }
    *bytes_before = plain - allocation->address;
    *bytes_from = allocation->bytes - *bytes_before;
    return true;
}

/* 0 unless it is in device memory. */
static uint64_t address_of(const vegasim_gpu *gpu, const void *memory)
{
    uintptr_t offset = (uintptr_t)memory - (uintptr_t)gpu->space.host;

    return offset < gpu->space.range_bytes ? SPACE_BASE + offset : 0;
}

void vegasim_note_write(vegasim_gpu *gpu, const void *to, const void *from, uint64_t bytes)
{
    if (gpu->checker) {
        checker_note_write(gpu->checker, address_of(gpu, to), address_of(gpu, from), bytes);
    }
}

void vegasim_keep_on_host(vegasim_gpu *gpu, const void *memory)
{
    uint64_t address = address_of(gpu, memory);
    const struct allocation *allocation = space_nearest(&gpu->space, address);

    if (allocation && address - allocation->address < allocation->bytes) {
        machine_keep_on_host(gpu->machine, allocation);
    }
}
