// Kernels that would notice if an instruction were executed before its time. Most spin until
// something changes, so their cycles and counters show when they saw it. A group has two waves.
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"

.macro kernel name
.rodata
.p2align 6
.amdhsa_kernel \name
    .amdhsa_next_free_vgpr 80
    .amdhsa_next_free_sgpr 16
    .amdhsa_group_segment_fixed_size 16384
.end_amdhsa_kernel
.text
.globl \name
.p2align 8
.type \name,@function
\name:
    s_getpc_b64 s[4:5]              // what lies there is not zero
    v_mov_b32 v2, 0
    v_mov_b32 v3, 1
    s_mov_b32 m0, 0
.endm

// ---- Registers that a load has yet to write ----

.macro watches_load name, register
kernel \name
    global_load_dword \register, v2, s[4:5]
1:  v_add_u32 v4, v4, v3
    v_cmp_eq_u32 vcc, 0, \register
    s_cbranch_vccnz 1b
    s_endpgm
.endm

watches_load watches_v1, v1
watches_load watches_v63, v63
watches_load watches_v70, v70

// The load lands while the loop runs, so a move comes last.
kernel overwrites_load
    global_load_dword v1, v2, s[4:5]
    s_mov_b32 s6, 25
1:  v_mov_b32 v1, 0
    s_nop 15
    s_nop 15
    s_nop 15
    s_sub_u32 s6, s6, 1
    s_cbranch_scc0 1b
    s_waitcnt vmcnt(0)
    v_cmp_eq_u32 vcc, 0, v1
    s_cbranch_vccnz 2f
    s_nop 7
2:  s_endpgm

kernel watches_scalar_load
    s_mov_b32 s6, 0
    s_load_dword s6, s[4:5], 0
1:  s_cmp_eq_u32 s6, 0
    s_cbranch_scc1 1b
    s_endpgm

// ---- LDS that is written after a barrier ----

// The first wave spins until the first word is set. The second goes on after a while.
.macro part_ways
    v_cmp_gt_u32 vcc, 64, v0
    s_cbranch_vccz 2f
1:  ds_read_b32 v1, v2
    s_waitcnt lgkmcnt(0)
    v_cmp_eq_u32 vcc, 0, v1
    s_cbranch_vccnz 1b
    s_endpgm
2:  s_sleep 5
.endm

kernel lds_write
    s_barrier
    part_ways
    ds_write_b32 v2, v3
    s_endpgm

kernel lds_append
    s_barrier
    part_ways
    ds_append v1
    s_endpgm

kernel lds_by_flat_store
    s_mov_b64 s[6:7], src_shared_base
    v_mov_b32 v4, 0
    v_mov_b32 v5, s7
    s_barrier
    part_ways
    flat_store_dword v[4:5], v3
    s_endpgm

kernel lds_write_behind_a_branch
    s_branch 4f
3:  ds_write_b32 v2, v3
    s_endpgm
4:  s_barrier
    part_ways
    s_branch 3b

kernel lds_write_behind_a_jump
    s_call_b64 s[6:7], 4f
    ds_write_b32 v2, v3
    s_endpgm
4:  s_barrier
    part_ways
    s_setpc_b64 s[6:7]
    s_endpgm

kernel lds_by_a_load_from_before
    s_mov_b32 s6, 256
    s_mov_b32 s7, 0x20000
    buffer_load_dword off, s[4:7], 0 lds
    s_barrier
    part_ways
    s_endpgm

// The first barrier is followed by reads alone, and the second is not.
kernel lds_write_after_the_next_barrier
    s_barrier
    ds_read_b32 v1, v2
    s_waitcnt lgkmcnt(0)
    s_barrier
    part_ways
    ds_write_b32 v2, v3
    s_endpgm

kernel lds_as_an_operand
    s_barrier
    v_cmp_gt_u32 vcc, 64, v0
    s_cbranch_vccz 2f
1:  v_mov_b32 v1, src_lds_direct
    v_cmp_eq_u32 vcc, 0, v1
    s_cbranch_vccnz 1b
    s_endpgm
2:  s_sleep 5
    ds_write_b32 v2, v3
    s_endpgm

// ---- Reads whose conflicts are, and are not, those of an earlier one ----

kernel conflicts
    v_lshlrev_b32 v4, 7, v0         // every lane on one bank
    v_lshlrev_b32 v5, 4, v0
    v_and_b32 v6, 1, v0
    v_mul_u32_u24 v6, 126, v6       // two words, on one bank only with an offset of 2
    s_barrier
    ds_read_b32 v10, v4
    ds_read_b32 v11, v5
    ds_read_b32 v12, v4 offset:4
    ds_read_b32 v13, v5 offset:8
    ds_read2_b32 v[14:15], v4 offset1:1
    ds_read_u8 v10, v6
    ds_read_u8 v11, v6 offset:2
    v_lshrrev_b32 v4, 1, v4
    ds_read_b32 v10, v4
    s_mov_b64 exec, 15
    ds_read_b32 v11, v4
    ds_read_b32 v4, v4
    ds_read_b32 v12, v4
    s_endpgm

// ---- Long runs ----

// Lanes leave one by one.
kernel dwindles
    v_and_b32 v1, 63, v0
    v_lshlrev_b32 v5, 3, v0
    s_barrier
1:  v_fma_f32 v4, v4, v4, v4
    v_add_f32 v4, v4, v4
    v_rcp_f32 v4, v4
    ds_read_b32 v6, v5
    s_nop 1
    v_add_u32 v1, -1, v1
    v_cmp_lt_i32 vcc, 0, v1
    s_and_saveexec_b64 s[6:7], vcc
    v_mul_f32 v4, v4, v4
    s_cbranch_execnz 1b
    s_endpgm

// A run of these takes many thousands of cycles.
kernel crawls
    s_mov_b32 s6, 40
1:
.rept 30
    v_fma_f64 v[4:5], v[4:5], v[4:5], v[4:5]
.endr
    s_sub_u32 s6, s6, 1
    s_cbranch_scc0 1b
    s_endpgm

kernel goes_round
1:  v_xor_b32 v4, 1, v4
    s_branch 1b

kernel outgrows_its_registers
    v_add_u32 v4, v4, v3
    v_add_u32 v4, v4, v3
    v_add_u32 v200, v4, v3
    s_endpgm
