//! Every instruction, by topic. A group gives the format and the operands; a row adds what is its own, and the help.
//! [`row`] explains the notation.

use wavelens_model::Feature::{self, *};
use wavelens_target::Family::{Gfx9, Gfx10, Gfx11, Gfx12, Gfx90a, Gfx908, Gfx942};

use super::Format::{Vop3p, *};
use super::info::flags::*;
use super::info::{Info, pseudo, row};
use super::matrix_rows::with_matrix_rows;

macro_rules! instructions {
    ($($group:expr => {
        $($(#[$doc:meta])* $name:ident $(.$method:ident($($argument:expr),*))* $help:literal;)*
    })*) => {
        /// Real instructions go by their mnemonic on gfx9, or on the first family that has them.
        ///
        /// The `p_` ones are pseudo-instructions, which are gone before the code is printed. Each comment gives
        /// `definitions = uses`, and for a terminator the order of the block's successors.
        #[expect(non_camel_case_types, reason = "variants are mnemonics")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($($(#[$doc])* $name,)*)*
        }

        pub(super) static TABLE: &[Info] = {
            use Op::*;
            &[$($($group.named($name, stringify!($name))$(.$method($($argument),*))*,)*)*]
        };

        /// Apart from the table, so that a program that shows no help links none.
        pub(super) static HELP: &[&str] = &[$($($help,)*)*];
    };
}

with_matrix_rows! { instructions;
    pseudo() => {
        /// `value = one operand for each of the block's predecessors`. A vector phi may read scalars and constants.
        p_phi "The value that the edge taken brings";
        /// `register = operand` of the same width. Never from a vector register to a scalar one.
        p_copy "Copy";
        /// `tuple = its pieces in order`: registers of any width, and one-dword constants and undefined operands.
        p_tuple "Gather pieces into consecutive registers";
        /// `= register, slot`: keeps one dword in a spill slot of its own class.
        p_spill "Save a register in a spill slot";
        /// `register = slot`
        p_reload "Restore a register from a spill slot";
        /// `pair = symbol`: the address of a symbol or of its entry in the GOT, relative to the PC. Overwrites SCC.
        p_address.with(&[WRITES_SCC]) "The address of a symbol";
        /// Orders memory as its `memory` says.
        p_fence.with(&[LOADS, STORES, SIDE_EFFECTS]) "Order memory accesses";
        /// A wait that the memory model asks for. It becomes a real one only where an access may be outstanding.
        p_soft_waitcnt.with(&[SIDE_EFFECTS]) "Wait for these counts, if any access may be outstanding";
        /// Nothing is scheduled across it, and it emits no code.
        p_schedule_barrier.with(&[SIDE_EFFECTS]) "Nothing is scheduled across this point";
        /// `results = operands` of the function's inline assembly whose index is in its `detail`.
        p_inline_asm.with(&[READS_EXEC, WRITES_SCC, LOADS, STORES, SIDE_EFFECTS]) "Inline assembly";
        /// `physical results = address, physical arguments`. Overwrites all that the convention does not preserve.
        p_call.with(&[READS_EXEC, WRITES_SCC, LOADS, STORES, SIDE_EFFECTS]) "Call a function";
        /// `saved exec =`. Switches all lanes on. A vector register defined before the next `p_leave_wwm`, which is in
        /// the same block, is a whole-wave value. Overwrites SCC.
        p_enter_wwm.with(&[SAVES_EXEC, SIDE_EFFECTS]) "Switch all lanes on";
        /// `= saved exec`
        p_leave_wwm.with(&[WRITES_EXEC, SIDE_EFFECTS]) "Restore the lanes that were on";
        /// `lanes of the then-side = lanes that wait`, first after the phis: `s_or_saveexec`.
        p_begin_else.with(&[SAVES_EXEC, SIDE_EFFECTS]) "Switch on the lanes that waited for the else-side";
        /// `= lanes that rejoin`, first after the phis: `s_or exec`.
        p_end_cf.with(&[SAVES_EXEC, SIDE_EFFECTS]) "Lanes rejoin";
        /// `pair =`, tied: `v_permlane16_swap_b32` of the pair's two registers.
        p_permlane16_swap.with(&[READS_EXEC, CROSS_LANE, TIED]) "Exchange rows of 16 lanes between two registers";
        /// `pair =`, tied: `v_permlane32_swap_b32` of the pair's two registers.
        p_permlane32_swap.with(&[READS_EXEC, CROSS_LANE, TIED]) "Exchange rows of 32 lanes between two registers";
        /// `dword = tuple`: the register of the tuple that M0 indexes. M0 may be overwritten.
        p_read_indexed.with(&[READS_EXEC, READS_M0]) "Read the register of a tuple that M0 indexes";
        /// `tuple = dword`, tied: the tuple with the register that M0 indexes replaced. M0 may be overwritten.
        p_write_indexed.with(&[READS_EXEC, READS_M0, TIED]) "Write the register of a tuple that M0 indexes";
        /// Terminator: target.
        p_jump.with(&[BRANCH]) "Jump";
        /// Terminator: if SCC is set, if it is clear.
        p_branch.with(&[BRANCH, READS_SCC]) "Uniform branch on SCC";
        /// `exec before = condition`. Terminator: body, and the block where lanes rejoin.
        p_if.with(&[BRANCH, SAVES_EXEC]) "Divergent branch: only the lanes of the condition go on";
        /// `lanes that wait = condition`: a `p_if` whose result goes to `p_begin_else`.
        p_if_else.with(&[BRANCH, SAVES_EXEC]) "Divergent branch that has an else-side";
        /// `= lanes of the then-side`, which it switches off. Terminator: body, and the block where lanes rejoin.
        p_else.with(&[BRANCH, SAVES_EXEC]) "Switch off the lanes of the then-side";
        /// `= lanes that are done`, which it switches off. Terminator: exit when none is left, header.
        p_loop.with(&[BRANCH, SAVES_EXEC]) "Repeat while any lane is not done";
        /// `= physical results`. Terminator: returns, or ends a kernel or a shader.
        p_return.with(&[BRANCH]) "Return";
        /// Terminator that no wave reaches.
        p_unreachable.with(&[BRANCH]) "No wave gets here";
    }

    // Scalar arithmetic
    row(Sop2, "b32 = b32 b32").with(&[WRITES_SCC]) => {
        s_add_u32.commutes().gfx12("s_add_co_u32") "Add; SCC is the carry";
        s_sub_u32.gfx12("s_sub_co_u32") "Subtract; SCC is the borrow";
        s_add_i32.commutes().gfx12("s_add_co_i32") "Add; SCC is the signed overflow";
        s_sub_i32.gfx12("s_sub_co_i32") "Subtract; SCC is the signed overflow";
        s_addc_u32.commutes().with(&[READS_SCC]).gfx12("s_add_co_ci_u32") "Add with the carry in SCC";
        s_subb_u32.with(&[READS_SCC]).gfx12("s_sub_co_ci_u32") "Subtract with the borrow in SCC";
        s_min_i32 "Signed minimum";
        s_min_u32 "Unsigned minimum";
        s_max_i32 "Signed maximum";
        s_max_u32 "Unsigned maximum";
        s_absdiff_i32.commutes() "Absolute difference";
        s_lshl_b32 "Shift left";
        s_lshr_b32 "Shift right, filling with zeros";
        s_ashr_i32 "Shift right, filling with the sign";
        s_bfe_u32 "Extract a bit field: the offset is in the low half of the second operand, the width in the high";
        s_bfe_i32 "Extract a bit field and extend its sign";
        s_lshl1_add_u32 "Shift left by 1, then add";
        s_lshl2_add_u32 "Shift left by 2, then add";
        s_lshl3_add_u32 "Shift left by 3, then add";
        s_lshl4_add_u32 "Shift left by 4, then add";
    }
    row(Sop2, "b32 = b32 b32").with(&[WRITES_SCC]) => {
        s_and_b32.commutes() "And; SCC says whether any bit is set";
        s_or_b32.commutes() "Or; SCC says whether any bit is set";
        s_xor_b32.commutes() "Exclusive or; SCC says whether any bit is set";
        s_nand_b32.commutes() "Not of and; SCC says whether any bit is set";
        s_nor_b32.commutes() "Not of or; SCC says whether any bit is set";
        s_xnor_b32.commutes() "Not of exclusive or; SCC says whether any bit is set";
        s_andn2_b32.gfx11("s_and_not1_b32") "And with the second operand inverted; SCC says whether any bit is set";
        s_orn2_b32.gfx11("s_or_not1_b32") "Or with the second operand inverted; SCC says whether any bit is set";
    }
    row(Sop2, "b64 = b64 b64").with(&[WRITES_SCC]) => {
        s_and_b64.commutes() "And; SCC says whether any bit is set";
        s_or_b64.commutes() "Or; SCC says whether any bit is set";
        s_xor_b64.commutes() "Exclusive or; SCC says whether any bit is set";
        s_nand_b64.commutes() "Not of and; SCC says whether any bit is set";
        s_nor_b64.commutes() "Not of or; SCC says whether any bit is set";
        s_xnor_b64.commutes() "Not of exclusive or; SCC says whether any bit is set";
        s_andn2_b64.gfx11("s_and_not1_b64") "And with the second operand inverted; SCC says whether any bit is set";
        s_orn2_b64.gfx11("s_or_not1_b64") "Or with the second operand inverted; SCC says whether any bit is set";
    }
    row(Sop2, "b64 = b64 b32").with(&[WRITES_SCC]) => {
        s_lshl_b64 "Shift left";
        s_lshr_b64 "Shift right, filling with zeros";
        s_bfe_u64 "Extract a bit field";
    }
    row(Sop2, "i64 = i64 b32").with(&[WRITES_SCC]) => {
        s_ashr_i64 "Shift right, filling with the sign";
        s_bfe_i64 "Extract a bit field and extend its sign";
    }
    row(Sop2, "b32 = b32 b32") => {
        s_mul_i32.commutes() "Low half of a product";
        s_mul_hi_u32.commutes() "High half of an unsigned product";
        s_mul_hi_i32.commutes() "High half of a signed product";
        s_bfm_b32 "Make a mask from a width and an offset";
        s_cselect_b32.with(&[READS_SCC]) "The first operand if SCC is set, else the second";
        s_pack_ll_b32_b16 "Pack two low halves";
        s_pack_lh_b32_b16 "Pack a low half and a high half";
        s_pack_hh_b32_b16 "Pack two high halves";
        s_pack_hl_b32_b16.since(Gfx11) "Pack a high half and a low half";
    }
    row(Sop2, "b64 = b32 b32") => { s_bfm_b64 "Make a mask from a width and an offset"; }
    row(Sop2, "b64 = b64 b64") => {
        s_cselect_b64.with(&[READS_SCC]) "The first operand if SCC is set, else the second";
    }
    row(Sop1, "b32 = b32") => {
        s_mov_b32 "Copy";
        s_cmov_b32.with(&[READS_SCC, TIED]) "Copy if SCC is set";
        s_not_b32.with(&[WRITES_SCC]) "Invert every bit";
        s_wqm_b32.with(&[WRITES_SCC]) "Set each group of four bits of which any is set";
        s_quadmask_b32.with(&[WRITES_SCC]) "One bit for each group of four";
        s_brev_b32 "Reverse the bits";
    }
    row(Sop1, "b32 = b32") => {
        s_bcnt0_i32_b32.with(&[WRITES_SCC]) "Count the clear bits";
        s_bcnt1_i32_b32.with(&[WRITES_SCC]) "Count the set bits";
        s_ff0_i32_b32.until(Gfx10) "The lowest clear bit, or -1";
        s_ff1_i32_b32.gfx11("s_ctz_i32_b32") "Count trailing zeros, or -1 for zero";
        s_flbit_i32_b32.gfx11("s_clz_i32_u32") "Count leading zeros, or -1 for zero";
    }
    row(Sop1, "b32 = b32").with(&[TIED]) => {
        s_bitset0_b32 "Clear one bit";
        s_bitset1_b32 "Set one bit";
    }
    row(Sop1, "b32 = s:b32").with(&[READS_M0, SIDE_EFFECTS]) => { s_movrels_b32 "Read the register that M0 indexes"; }
    row(Sop1, "b32 = b32").with(&[READS_M0, SIDE_EFFECTS]) => { s_movreld_b32 "Write the register that M0 indexes"; }
    row(Sop1, "b32 = b32").with(&[SAVES_EXEC]).only_from(Gfx10) => {
        s_and_saveexec_b32 "Save exec, then set it to operand & exec";
        s_or_saveexec_b32 "Save exec, then set it to operand | exec";
        s_xor_saveexec_b32 "Save exec, then set it to operand ^ exec";
        s_andn1_saveexec_b32.gfx11("s_and_not0_saveexec_b32") "Save exec, then set it to ~operand & exec";
        s_andn2_saveexec_b32.gfx11("s_and_not1_saveexec_b32") "Save exec, then set it to operand & ~exec";
        s_orn1_saveexec_b32.gfx11("s_or_not0_saveexec_b32") "Save exec, then set it to ~operand | exec";
        s_orn2_saveexec_b32.gfx11("s_or_not1_saveexec_b32") "Save exec, then set it to operand | ~exec";
        s_andn2_wrexec_b32.gfx11("s_and_not1_wrexec_b32") "Set exec and the result to operand & ~exec";
    }
    row(Sop1, "b64 = b64") => {
        s_mov_b64 "Copy";
        s_cmov_b64.with(&[READS_SCC, TIED]) "Copy if SCC is set";
        s_not_b64.with(&[WRITES_SCC]) "Invert every bit";
        s_wqm_b64.with(&[WRITES_SCC]) "Set each group of four bits of which any is set";
        s_quadmask_b64.with(&[WRITES_SCC]) "One bit for each group of four";
        s_brev_b64 "Reverse the bits";
    }
    row(Sop1, "b32 = b64") => {
        s_bcnt0_i32_b64.with(&[WRITES_SCC]) "Count the clear bits";
        s_bcnt1_i32_b64.with(&[WRITES_SCC]) "Count the set bits";
        s_ff0_i32_b64.until(Gfx10) "The lowest clear bit, or -1";
        s_ff1_i32_b64.gfx11("s_ctz_i32_b64") "Count trailing zeros, or -1 for zero";
        s_flbit_i32_b64.gfx11("s_clz_i32_u64") "Count leading zeros, or -1 for zero";
    }
    row(Sop1, "b64 = b32").with(&[TIED]) => {
        s_bitset0_b64 "Clear one bit";
        s_bitset1_b64 "Set one bit";
    }
    row(Sop1, "b64 = s:b64").with(&[READS_M0, SIDE_EFFECTS]) => { s_movrels_b64 "Read the register that M0 indexes"; }
    row(Sop1, "b64 = b64").with(&[READS_M0, SIDE_EFFECTS]) => { s_movreld_b64 "Write the register that M0 indexes"; }
    row(Sop1, "b64 = b64").with(&[SAVES_EXEC]) => {
        s_and_saveexec_b64 "Save exec, then set it to operand & exec";
        s_or_saveexec_b64 "Save exec, then set it to operand | exec";
        s_xor_saveexec_b64 "Save exec, then set it to operand ^ exec";
        s_andn1_saveexec_b64.gfx11("s_and_not0_saveexec_b64") "Save exec, then set it to ~operand & exec";
        s_andn2_saveexec_b64.gfx11("s_and_not1_saveexec_b64") "Save exec, then set it to operand & ~exec";
        s_orn1_saveexec_b64.gfx11("s_or_not0_saveexec_b64") "Save exec, then set it to ~operand | exec";
        s_orn2_saveexec_b64.gfx11("s_or_not1_saveexec_b64") "Save exec, then set it to operand | ~exec";
        s_andn2_wrexec_b64.gfx11("s_and_not1_wrexec_b64") "Set exec and the result to operand & ~exec";
    }
    row(Sop1, "b32 = b32") => {
        s_flbit_i32.gfx11("s_cls_i32") "Count leading sign bits, or -1 if all are";
        s_sext_i32_i8 "Extend the sign of a byte";
        s_sext_i32_i16 "Extend the sign of a half";
        s_abs_i32.with(&[WRITES_SCC]) "Absolute value";
    }
    row(Sop1, "b32 = i64") => { s_flbit_i32_i64.gfx11("s_cls_i32_i64") "Count leading sign bits, or -1 if all are"; }
    row(Sop1, "b64 = b32") => { s_bitreplicate_b64_b32 "Double each bit"; }
    row(Sopk, "b32 = imm") => {
        s_movk_i32 "Load a signed 16-bit constant";
        s_cmovk_i32.with(&[READS_SCC, TIED]) "Load a signed 16-bit constant if SCC is set";
        s_addk_i32.with(&[WRITES_SCC, TIED]).gfx12("s_addk_co_i32") "Add a signed 16-bit constant";
        s_mulk_i32.with(&[TIED]) "Multiply by a signed 16-bit constant";
        s_getreg_b32.with(&[SIDE_EFFECTS]) "Read bits of a hardware register";
    }
    row(Sop2, "b64 = b64 b64").since(Gfx12) => {
        s_add_nc_u64.commutes() "Add, leaving SCC alone";
        s_sub_nc_u64 "Subtract, leaving SCC alone";
        s_mul_u64.commutes() "Low half of a product";
    }

    // Scalar comparisons
    row(Sopc, "= b32 b32").with(&[WRITES_SCC]) => {
        s_cmp_eq_i32.commutes() "Set SCC if equal, signed";
        s_cmp_lg_i32.commutes() "Set SCC if not equal, signed";
        s_cmp_gt_i32.twin(s_cmp_lt_i32) "Set SCC if greater, signed";
        s_cmp_ge_i32.twin(s_cmp_le_i32) "Set SCC if greater or equal, signed";
        s_cmp_lt_i32.twin(s_cmp_gt_i32) "Set SCC if less, signed";
        s_cmp_le_i32.twin(s_cmp_ge_i32) "Set SCC if less or equal, signed";
        s_cmp_eq_u32.commutes() "Set SCC if equal, unsigned";
        s_cmp_lg_u32.commutes() "Set SCC if not equal, unsigned";
        s_cmp_gt_u32.twin(s_cmp_lt_u32) "Set SCC if greater, unsigned";
        s_cmp_ge_u32.twin(s_cmp_le_u32) "Set SCC if greater or equal, unsigned";
        s_cmp_lt_u32.twin(s_cmp_gt_u32) "Set SCC if less, unsigned";
        s_cmp_le_u32.twin(s_cmp_ge_u32) "Set SCC if less or equal, unsigned";
        s_bitcmp0_b32 "Set SCC if a bit is clear";
        s_bitcmp1_b32 "Set SCC if a bit is set";
    }
    row(Sopc, "= b64 b64").with(&[WRITES_SCC]) => {
        s_cmp_eq_u64.commutes() "Set SCC if equal";
        s_cmp_lg_u64.commutes() "Set SCC if not equal";
    }
    row(Sopc, "= b64 b32").with(&[WRITES_SCC]) => {
        s_bitcmp0_b64 "Set SCC if a bit is clear";
        s_bitcmp1_b64 "Set SCC if a bit is set";
    }
    row(Sopk, "= s:b32 imm").with(&[WRITES_SCC]).until(Gfx11) => {
        s_cmpk_eq_i32 "Set SCC if equal, against a 16-bit signed constant";
        s_cmpk_lg_i32 "Set SCC if not equal, against a 16-bit signed constant";
        s_cmpk_gt_i32 "Set SCC if greater, against a 16-bit signed constant";
        s_cmpk_ge_i32 "Set SCC if greater or equal, against a 16-bit signed constant";
        s_cmpk_lt_i32 "Set SCC if less, against a 16-bit signed constant";
        s_cmpk_le_i32 "Set SCC if less or equal, against a 16-bit signed constant";
        s_cmpk_eq_u32 "Set SCC if equal, against a 16-bit unsigned constant";
        s_cmpk_lg_u32 "Set SCC if not equal, against a 16-bit unsigned constant";
        s_cmpk_gt_u32 "Set SCC if greater, against a 16-bit unsigned constant";
        s_cmpk_ge_u32 "Set SCC if greater or equal, against a 16-bit unsigned constant";
        s_cmpk_lt_u32 "Set SCC if less, against a 16-bit unsigned constant";
        s_cmpk_le_u32 "Set SCC if less or equal, against a 16-bit unsigned constant";
    }

    // Scalar floating point
    row(Sop2, "f16 = f16 f16").only_from(Gfx11).needs(SaluFloat) => {
        s_add_f16.commutes() "Add";
        s_sub_f16 "Subtract";
        s_mul_f16.commutes() "Multiply";
        s_fmac_f16.commutes().with(&[TIED]) "Fused multiply and add to the result";
        s_min_f16.commutes().gfx12("s_min_num_f16") "Minimum, passing over a quiet NaN";
        s_max_f16.commutes().gfx12("s_max_num_f16") "Maximum, passing over a quiet NaN";
        s_minimum_f16.commutes().since(Gfx12) "Minimum, passing on a NaN";
        s_maximum_f16.commutes().since(Gfx12) "Maximum, passing on a NaN";
    }
    row(Sop1, "f16 = f16").only_from(Gfx11).needs(SaluFloat) => {
        s_trunc_f16 "Round towards zero";
        s_ceil_f16 "Round up";
        s_floor_f16 "Round down";
        s_rndne_f16 "Round to the nearest integer, ties to even";
    }
    row(Sopc, "= f16 f16").with(&[WRITES_SCC]).only_from(Gfx11).needs(SaluFloat) => {
        s_cmp_lt_f16.twin(s_cmp_gt_f16) "Set SCC if less";
        s_cmp_eq_f16.commutes() "Set SCC if equal";
        s_cmp_le_f16.twin(s_cmp_ge_f16) "Set SCC if less or equal";
        s_cmp_gt_f16.twin(s_cmp_lt_f16) "Set SCC if greater";
        s_cmp_lg_f16.commutes() "Set SCC if less or greater";
        s_cmp_ge_f16.twin(s_cmp_le_f16) "Set SCC if greater or equal";
        s_cmp_o_f16.commutes() "Set SCC if ordered";
        s_cmp_u_f16.commutes() "Set SCC if unordered";
        s_cmp_nge_f16.twin(s_cmp_nle_f16) "Set SCC if less or unordered";
        s_cmp_nlg_f16.commutes() "Set SCC if equal or unordered";
        s_cmp_ngt_f16.twin(s_cmp_nlt_f16) "Set SCC if less, equal or unordered";
        s_cmp_nle_f16.twin(s_cmp_nge_f16) "Set SCC if greater or unordered";
        s_cmp_neq_f16.commutes() "Set SCC if not equal or unordered";
        s_cmp_nlt_f16.twin(s_cmp_ngt_f16) "Set SCC if greater, equal or unordered";
    }
    row(Vop3, "s:f16 = c:f16").with(&[TRANSCENDENTAL, IGNORES_EXEC]).since(Gfx12) => {
        v_s_rcp_f16 "Approximate reciprocal";
        v_s_rsq_f16 "Approximate reciprocal square root";
        v_s_sqrt_f16 "Approximate square root";
        v_s_exp_f16 "Approximate power of two";
        v_s_log_f16 "Approximate logarithm to base two";
    }
    row(Sop2, "f32 = f32 f32").only_from(Gfx11).needs(SaluFloat) => {
        s_add_f32.commutes() "Add";
        s_sub_f32 "Subtract";
        s_mul_f32.commutes() "Multiply";
        s_fmac_f32.commutes().with(&[TIED]) "Fused multiply and add to the result";
        s_min_f32.commutes().gfx12("s_min_num_f32") "Minimum, passing over a quiet NaN";
        s_max_f32.commutes().gfx12("s_max_num_f32") "Maximum, passing over a quiet NaN";
        s_minimum_f32.commutes().since(Gfx12) "Minimum, passing on a NaN";
        s_maximum_f32.commutes().since(Gfx12) "Maximum, passing on a NaN";
    }
    row(Sop1, "f32 = f32").only_from(Gfx11).needs(SaluFloat) => {
        s_trunc_f32 "Round towards zero";
        s_ceil_f32 "Round up";
        s_floor_f32 "Round down";
        s_rndne_f32 "Round to the nearest integer, ties to even";
    }
    row(Sopc, "= f32 f32").with(&[WRITES_SCC]).only_from(Gfx11).needs(SaluFloat) => {
        s_cmp_lt_f32.twin(s_cmp_gt_f32) "Set SCC if less";
        s_cmp_eq_f32.commutes() "Set SCC if equal";
        s_cmp_le_f32.twin(s_cmp_ge_f32) "Set SCC if less or equal";
        s_cmp_gt_f32.twin(s_cmp_lt_f32) "Set SCC if greater";
        s_cmp_lg_f32.commutes() "Set SCC if less or greater";
        s_cmp_ge_f32.twin(s_cmp_le_f32) "Set SCC if greater or equal";
        s_cmp_o_f32.commutes() "Set SCC if ordered";
        s_cmp_u_f32.commutes() "Set SCC if unordered";
        s_cmp_nge_f32.twin(s_cmp_nle_f32) "Set SCC if less or unordered";
        s_cmp_nlg_f32.commutes() "Set SCC if equal or unordered";
        s_cmp_ngt_f32.twin(s_cmp_nlt_f32) "Set SCC if less, equal or unordered";
        s_cmp_nle_f32.twin(s_cmp_nge_f32) "Set SCC if greater or unordered";
        s_cmp_neq_f32.commutes() "Set SCC if not equal or unordered";
        s_cmp_nlt_f32.twin(s_cmp_ngt_f32) "Set SCC if greater, equal or unordered";
    }
    row(Vop3, "s:f32 = c:f32").with(&[TRANSCENDENTAL, IGNORES_EXEC]).since(Gfx12) => {
        v_s_rcp_f32 "Approximate reciprocal";
        v_s_rsq_f32 "Approximate reciprocal square root";
        v_s_sqrt_f32 "Approximate square root";
        v_s_exp_f32 "Approximate power of two";
        v_s_log_f32 "Approximate logarithm to base two";
    }
    row(Sop2, "f32 = f32 literal:f32 f32").only_from(Gfx11).needs(SaluFloat) => {
        s_fmamk_f32 "Fused multiply by a literal and add";
    }
    row(Sop2, "f32 = f32 f32 literal:f32").only_from(Gfx11).needs(SaluFloat) => {
        s_fmaak_f32 "Fused multiply and add a literal";
    }
    row(Sop2, "b32 = f32 f32").only_from(Gfx11).needs(SaluFloat) => {
        s_cvt_pk_rtz_f16_f32 "Convert two floats to packed halves, rounding towards zero";
    }
    row(Sop1, "f32 = b32").only_from(Gfx11).needs(SaluFloat) => {
        s_cvt_f32_i32 "Convert a signed dword to a float";
        s_cvt_f32_u32 "Convert an unsigned dword to a float";
        s_cvt_hi_f32_f16 "Convert the high half to a float";
    }
    row(Sop1, "b32 = f32").only_from(Gfx11).needs(SaluFloat) => {
        s_cvt_i32_f32 "Convert a float to a signed dword, truncating and saturating";
        s_cvt_u32_f32 "Convert a float to an unsigned dword, truncating and saturating";
    }
    row(Sop1, "f16 = f32").only_from(Gfx11).needs(SaluFloat) => {
        s_cvt_f16_f32 "Convert a float to a half";
    }
    row(Sop1, "f32 = f16").only_from(Gfx11).needs(SaluFloat) => {
        s_cvt_f32_f16 "Convert a half to a float";
    }

    // Control
    row(Sopp, "= label").with(&[BRANCH]) => {
        s_branch "Jump";
        s_cbranch_scc0.with(&[READS_SCC]) "Branch if SCC is clear";
        s_cbranch_scc1.with(&[READS_SCC]) "Branch if SCC is set";
        s_cbranch_vccz.with(&[READS_VCC]) "Branch if VCC is zero";
        s_cbranch_vccnz.with(&[READS_VCC]) "Branch if VCC is not zero";
        s_cbranch_execz.with(&[READS_EXEC]) "Branch if no lane is on";
        s_cbranch_execnz.with(&[READS_EXEC]) "Branch if any lane is on";
    }
    row(Sop1, "b64 =") => { s_getpc_b64.with(&[SIDE_EFFECTS]) "The address of the next instruction"; }
    row(Sop1, "= s:b64") => { s_setpc_b64.with(&[BRANCH]) "Jump to an address"; }
    row(Sop1, "b64 = s:b64") => {
        s_swappc_b64.with(&[LOADS, STORES, SIDE_EFFECTS]) "Call an address, saving where to return";
    }
    row(Sopp, "=").with(&[SIDE_EFFECTS]) => {
        s_endpgm.with(&[BRANCH]) "End the wave";
        s_barrier.until(Gfx11) "Wait for the other waves of the workgroup";
        /// Its counts are in its `detail`.
        s_waitcnt "Wait until no more than so many memory accesses are outstanding";
        s_icache_inv "Invalidate the instruction cache";
        s_code_end.only_from(Gfx10) "Padding after the code";
        s_set_gpr_idx_off.until(Gfx9).needs(VgprIndexMode) "Leave register index mode";
    }
    row(Sopp, "= imm").with(&[SIDE_EFFECTS]) => {
        s_nop "Idle for one cycle more than the operand";
        s_waitcnt_depctr.only_from(Gfx10).gfx12("s_wait_alu") "Wait for dependences inside the processor";
        s_delay_alu.only_from(Gfx11) "Hint at a dependence between arithmetic instructions";
        s_clause.only_from(Gfx10) "Issue the next memory instructions without interruption";
        s_inst_prefetch.only_from(Gfx10).gfx11("s_set_inst_prefetch_distance").until(Gfx11) "Set how far ahead instructions are fetched";
        s_round_mode.only_from(Gfx10) "Set the rounding modes";
        s_denorm_mode.only_from(Gfx10) "Set the denormal modes";
        s_sleep "Sleep for about 64 cycles times the operand";
        s_setprio "Set the wave's priority";
        s_sethalt "Halt the wave";
        s_trap "Enter the trap handler";
        s_incperflevel "Raise a performance counter";
        s_decperflevel "Lower a performance counter";
        s_sendmsg.with(&[READS_M0]) "Send a message to the host or to fixed hardware";
        s_sendmsghalt.with(&[READS_M0]) "Send a message, then halt";
    }
    row(Sop1, "b32 = imm").with(&[SIDE_EFFECTS]).since(Gfx11) => {
        s_sendmsg_rtn_b32 "Send a message and get its answer";
    }
    row(Sop1, "b64 = imm").with(&[SIDE_EFFECTS]).since(Gfx11) => {
        s_sendmsg_rtn_b64 "Send a message and get its answer";
    }
    row(Sopk, "= s:b32 imm").with(&[SIDE_EFFECTS]).only_from(Gfx10) => {
        s_waitcnt_vscnt.until(Gfx11) "Wait until no more than so many vector stores are outstanding";
    }
    row(Sopk, "= imm s:b32").with(&[SIDE_EFFECTS]) => { s_setreg_b32 "Write bits of a hardware register"; }
    row(Sopk, "= imm literal:b32").with(&[SIDE_EFFECTS]) => {
        s_setreg_imm32_b32 "Write a constant to bits of a hardware register";
    }
    row(Sopc, "= b32 imm").with(&[WRITES_M0, SIDE_EFFECTS]).until(Gfx9).needs(VgprIndexMode) => {
        s_set_gpr_idx_on "Add an index to the vector registers that the mask names";
    }
    row(Sopp, "= imm").with(&[SIDE_EFFECTS]).only_from(Gfx12) => {
        s_wait_loadcnt "Wait until no more than so many vector loads are outstanding";
        s_wait_storecnt "Wait until no more than so many vector stores are outstanding";
        s_wait_dscnt "Wait until no more than so many LDS accesses are outstanding";
        s_wait_kmcnt "Wait until no more than so many scalar loads are outstanding";
        s_wait_expcnt "Wait until no more than so many exports are outstanding";
        s_wait_samplecnt "Wait until no more than so many image samples are outstanding";
        s_wait_bvhcnt "Wait until no more than so many ray intersections are outstanding";
        s_wait_loadcnt_dscnt "Wait until no more than so many vector loads and LDS accesses are outstanding";
        s_wait_storecnt_dscnt "Wait until no more than so many vector stores and LDS accesses are outstanding";
        s_barrier_wait "Wait until the other waves have arrived at a barrier";
    }
    row(Sop1, "= imm").with(&[SIDE_EFFECTS]).only_from(Gfx12) => {
        s_barrier_signal "Arrive at a barrier";
    }
    row(Sopp, "=").with(&[SIDE_EFFECTS]).only_from(Gfx10) => {
        s_wait_idle "Wait until nothing is outstanding";
    }

    // Scalar memory
    row(Smem, "b32 = s:b64 offset").with(&[LOADS]) => {
        s_load_dword.gfx11("s_load_b32") "Load a dword once for the whole wave";
    }
    row(Smem, "b32 = s:b128 offset").with(&[LOADS]) => {
        s_buffer_load_dword.gfx11("s_buffer_load_b32") "Load a dword of a buffer once for the whole wave";
    }
    row(Smem, "b64 = s:b64 offset").with(&[LOADS]) => {
        s_load_dwordx2.gfx11("s_load_b64") "Load 2 dwords once for the whole wave";
    }
    row(Smem, "b64 = s:b128 offset").with(&[LOADS]) => {
        s_buffer_load_dwordx2.gfx11("s_buffer_load_b64") "Load 2 dwords of a buffer once for the whole wave";
    }
    row(Smem, "b128 = s:b64 offset").with(&[LOADS]) => {
        s_load_dwordx4.gfx11("s_load_b128") "Load 4 dwords once for the whole wave";
    }
    row(Smem, "b128 = s:b128 offset").with(&[LOADS]) => {
        s_buffer_load_dwordx4.gfx11("s_buffer_load_b128") "Load 4 dwords of a buffer once for the whole wave";
    }
    row(Smem, "b256 = s:b64 offset").with(&[LOADS]) => {
        s_load_dwordx8.gfx11("s_load_b256") "Load 8 dwords once for the whole wave";
    }
    row(Smem, "b256 = s:b128 offset").with(&[LOADS]) => {
        s_buffer_load_dwordx8.gfx11("s_buffer_load_b256") "Load 8 dwords of a buffer once for the whole wave";
    }
    row(Smem, "b512 = s:b64 offset").with(&[LOADS]) => {
        s_load_dwordx16.gfx11("s_load_b512") "Load 16 dwords once for the whole wave";
    }
    row(Smem, "b512 = s:b128 offset").with(&[LOADS]) => {
        s_buffer_load_dwordx16.gfx11("s_buffer_load_b512") "Load 16 dwords of a buffer once for the whole wave";
    }
    row(Smem, "b64 =").with(&[SIDE_EFFECTS]).until(Gfx10) => {
        s_memtime.needs(SMemtimeInst) "Read the shader clock";
        s_memrealtime.needs(SMemrealtime) "Read the constant-rate clock";
    }
    row(Smem, "=").with(&[SIDE_EFFECTS]) => {
        s_dcache_inv "Invalidate the scalar cache";
        s_dcache_wb.until(Gfx10).needs(ScalarStores) "Write the scalar cache back";
        s_gl1_inv.only_from(Gfx10).until(Gfx11) "Invalidate the first-level cache";
    }
    row(Smem, "b32 = s:b64 offset").with(&[LOADS]).since(Gfx12) => {
        s_load_u8 "Load an unsigned byte once for the whole wave";
        s_load_i8 "Load a signed byte once for the whole wave";
        s_load_u16 "Load an unsigned half once for the whole wave";
        s_load_i16 "Load a signed half once for the whole wave";
    }
    row(Smem, "b96 = s:b64 offset").with(&[LOADS]).since(Gfx12) => {
        s_load_b96 "Load 3 dwords once for the whole wave";
    }
    row(Smem, "b32 = s:b128 offset").with(&[LOADS]).since(Gfx12) => {
        s_buffer_load_u8 "Load an unsigned byte of a buffer once for the whole wave";
        s_buffer_load_i8 "Load a signed byte of a buffer once for the whole wave";
        s_buffer_load_u16 "Load an unsigned half of a buffer once for the whole wave";
        s_buffer_load_i16 "Load a signed half of a buffer once for the whole wave";
    }
    row(Smem, "b96 = s:b128 offset").with(&[LOADS]).since(Gfx12) => {
        s_buffer_load_b96 "Load 3 dwords of a buffer once for the whole wave";
    }

    // Vector moves and cross-lane operations
    row(Vop1, "=") => { v_nop.with(&[SIDE_EFFECTS]) "Do nothing on the vector unit"; }
    row(Vop1, "b32 = b32") => {
        v_mov_b32 "Copy in each active lane";
        v_movreld_b32.with(&[READS_M0, SIDE_EFFECTS]).only_from(Gfx10).needs(Movrel) "Write the register that M0 indexes";
    }
    row(Vop1, "b32 = v:b32") => {
        v_movrels_b32.with(&[READS_M0, SIDE_EFFECTS]).only_from(Gfx10).needs(Movrel) "Read the register that M0 indexes";
        v_permlane64_b32.short_only().with(&[CROSS_LANE]).since(Gfx11) "Swap the two halves of a wave of 64";
    }
    row(Vop1, "b32 b32 =").short_only().with(&[SIDE_EFFECTS]) => { v_swap_b32 "Exchange two registers"; }
    row(Vop1, "b16 b16 =").short_only().with(&[SIDE_EFFECTS]).since(Gfx11) => {
        v_swap_b16.needs(RealTrue16) "Exchange two halves of registers";
    }
    row(Vop1, "s:b32 = v:b32").short_only().with(&[CROSS_LANE]) => {
        v_readfirstlane_b32 "Read the first active lane into a scalar register";
    }
    row(Vop3, "s:b32 = v:b32 lane").with(&[CROSS_LANE, IGNORES_EXEC]) => {
        v_readlane_b32 "Read one lane into a scalar register, active or not";
    }
    row(Vop3, "b32 = c:b32 lane").with(&[CROSS_LANE, IGNORES_EXEC, TIED]) => {
        v_writelane_b32 "Write one lane, active or not";
    }
    row(Vop3, "b32 = v:b32 c:b32 c:b32").with(&[CROSS_LANE, TIED, OP_SEL]).since(Gfx10) => {
        v_permlane16_b32 "Each lane reads a chosen lane of its row of 16";
        v_permlanex16_b32 "Each lane reads a chosen lane of the neighbouring row of 16";
    }
    row(Vop2, "b32 = f32 f32 mask") => { v_cndmask_b32 "The second operand in the lanes of the mask, else the first"; }
    row(Vop3, "b16 = f16 f16 mask").since(Gfx11) => {
        v_cndmask_b16 "The second operand in the lanes of the mask, else the first";
    }
    row(Vop1, "b64 = b64").since(Gfx942) => {
        v_mov_b64 "Copy in each active lane";
    }
    row(Vop3, "b32 = a:b32").since(Gfx908) => {
        v_accvgpr_read_b32 "Copy from an AGPR";
    }
    row(Vop3, "a:b32 = b32").since(Gfx908) => {
        v_accvgpr_write_b32 "Copy to an AGPR";
    }
    row(Vop1, "a:b32 = a:b32").short_only().since(Gfx90a) => {
        v_accvgpr_mov_b32 "Copy between AGPRs";
    }
    row(Vop1, "b32 b32 =").with(&[CROSS_LANE, SIDE_EFFECTS, OP_SEL]).since(Gfx942).needs(Gfx950Insts) => {
        v_permlane16_swap_b32 "Exchange the first register's odd rows of 16 lanes with the second's even rows";
        v_permlane32_swap_b32 "Exchange the first register's upper 32 lanes with the second's lower 32";
    }
    row(Vop3, "b32 = v:b32 v:b32").with(&[CROSS_LANE, TIED, OP_SEL]).since(Gfx12) => {
        v_permlane16_var_b32 "Each lane reads a chosen lane of its row of 16";
        v_permlanex16_var_b32 "Each lane reads a chosen lane of the neighbouring row of 16";
    }

    // Vector integer arithmetic
    row(Vop1, "b32 = b32") => {
        v_not_b32 "Invert every bit";
        v_bfrev_b32 "Reverse the bits";
        v_ffbh_u32.gfx11("v_clz_i32_u32") "Count leading zeros, or -1 for zero";
        v_ffbl_b32.gfx11("v_ctz_i32_b32") "Count trailing zeros, or -1 for zero";
        v_ffbh_i32.gfx11("v_cls_i32") "Count leading sign bits, or -1 if all are";
    }
    row(Vop2, "b32 = b32 b32") => {
        v_add_u32.commutes().gfx10("v_add_nc_u32").with(&[SATURATES]) "Add, writing no carry";
        v_sub_u32.twin(v_subrev_u32).gfx10("v_sub_nc_u32").with(&[SATURATES]) "Subtract, writing no borrow";
        v_subrev_u32.twin(v_sub_u32).gfx10("v_subrev_nc_u32").with(&[SATURATES]) "Subtract the first operand from the second";
        v_mul_i32_i24.commutes().with(&[SATURATES]) "Multiply signed 24-bit values";
        v_mul_u32_u24.commutes().with(&[SATURATES]) "Multiply unsigned 24-bit values";
        v_mul_hi_i32_i24.commutes() "High half of a product of signed 24-bit values";
        v_mul_hi_u32_u24.commutes() "High half of a product of unsigned 24-bit values";
        v_min_i32.commutes() "Signed minimum";
        v_min_u32.commutes() "Unsigned minimum";
        v_max_i32.commutes() "Signed maximum";
        v_max_u32.commutes() "Unsigned maximum";
        v_lshlrev_b32 "Shift the second operand left by the first";
        v_lshrrev_b32 "Shift the second operand right by the first, filling with zeros";
        v_ashrrev_i32 "Shift the second operand right by the first, filling with the sign";
        v_and_b32.commutes() "And";
        v_or_b32.commutes() "Or";
        v_xor_b32.commutes() "Exclusive or";
        v_xnor_b32.commutes().needs(DlInsts) "Not of exclusive or";
    }
    row(Vop2, "b32 mask = b32 b32").short_in(Gfx9, Gfx9) => {
        v_add_co_u32.commutes().with(&[SATURATES]) "Add, writing a mask of carries";
        v_sub_co_u32.twin(v_subrev_co_u32).with(&[SATURATES]) "Subtract, writing a mask of borrows";
        v_subrev_co_u32.twin(v_sub_co_u32).with(&[SATURATES]) "Subtract the first operand from the second, writing a mask of borrows";
    }
    row(Vop2, "b32 mask = b32 b32 mask") => {
        v_addc_co_u32.commutes().gfx10("v_add_co_ci_u32").with(&[SATURATES]) "Add with a carry in and out";
        v_subb_co_u32.twin(v_subbrev_co_u32).gfx10("v_sub_co_ci_u32").with(&[SATURATES]) "Subtract with a borrow in and out";
        v_subbrev_co_u32.twin(v_subb_co_u32).gfx10("v_subrev_co_ci_u32").with(&[SATURATES]) "Subtract the first operand from the second, with a borrow in and out";
    }
    row(Vop3, "b32 = b32 b32") => {
        v_add_i32.commutes().gfx10("v_add_nc_i32").with(&[SATURATES]) "Signed addition, which clamp makes saturate";
        v_sub_i32.gfx10("v_sub_nc_i32").with(&[SATURATES]) "Signed subtraction, which clamp makes saturate";
        v_mul_lo_u32.commutes() "Low half of a product";
        v_mul_hi_u32.commutes() "High half of an unsigned product";
        v_mul_hi_i32.commutes() "High half of a signed product";
        v_bcnt_u32_b32 "Count the set bits and add";
        v_mbcnt_lo_u32_b32 "Count the bits of a mask's low half below this lane, and add";
        v_mbcnt_hi_u32_b32 "Count the bits of a mask's high half below this lane, and add";
        v_bfm_b32 "Make a mask from a width and an offset";
        v_cvt_pk_u16_u32 "Saturate two unsigned values to 16 bits and pack them";
        v_cvt_pk_i16_i32 "Saturate two signed values to 16 bits and pack them";
    }
    row(Vop3, "b32 = b32 b32 b32") => {
        v_mad_i32_i24.commutes().with(&[SATURATES]) "Multiply signed 24-bit values and add";
        v_mad_u32_u24.commutes().with(&[SATURATES]) "Multiply unsigned 24-bit values and add";
        v_bfe_u32 "Extract a bit field at an offset, of a width";
        v_bfe_i32 "Extract a bit field and extend its sign";
        v_bfi_b32 "Bits of the second operand where the first has ones, else of the third";
        v_alignbit_b32 "Shift a pair of dwords right by bits";
        v_alignbyte_b32 "Shift a pair of dwords right by bytes";
        v_perm_b32 "Choose four bytes out of eight";
        v_lerp_u8 "Average each byte";
        v_sad_u8.with(&[SATURATES]) "Add the absolute differences of four bytes";
        v_sad_hi_u8.with(&[SATURATES]) "Add the absolute differences of four bytes to the high half";
        v_sad_u16.with(&[SATURATES]) "Add the absolute differences of two halves";
        v_sad_u32.with(&[SATURATES]) "Add an absolute difference";
        v_msad_u8.with(&[SATURATES]) "Add the absolute differences of the bytes whose reference is not zero";
        v_add3_u32.commutes() "Add three values";
        v_lshl_add_u32 "Shift left, then add";
        v_add_lshl_u32.commutes() "Add, then shift left";
        v_lshl_or_b32 "Shift left, then or";
        v_and_or_b32.commutes() "And, then or";
        v_or3_b32.commutes() "Or of three values";
        v_xad_u32.commutes() "Exclusive or, then add";
        v_xor3_b32.commutes().since(Gfx10) "Exclusive or of three values";
        v_min3_i32.commutes() "Least of three, signed";
        v_min3_u32.commutes() "Least of three, unsigned";
        v_max3_i32.commutes() "Greatest of three, signed";
        v_max3_u32.commutes() "Greatest of three, unsigned";
        v_med3_i32.commutes() "Median of three, signed";
        v_med3_u32.commutes() "Median of three, unsigned";
        v_minmax_i32.commutes().since(Gfx11) "The maximum of a minimum and a third operand, signed";
        v_minmax_u32.commutes().since(Gfx11) "The maximum of a minimum and a third operand, unsigned";
        v_maxmin_i32.commutes().since(Gfx11) "The minimum of a maximum and a third operand, signed";
        v_maxmin_u32.commutes().since(Gfx11) "The minimum of a maximum and a third operand, unsigned";
    }
    row(Vop3, "b64 = b32 b64").with(&[ONE_SCALAR]) => {
        v_lshlrev_b64.short_on(&[Gfx12]) "Shift the second operand left by the first";
        v_lshrrev_b64 "Shift the second operand right by the first, filling with zeros";
    }
    row(Vop3, "i64 = b32 i64").with(&[ONE_SCALAR]) => {
        v_ashrrev_i64 "Shift the second operand right by the first, filling with the sign";
    }
    row(Vop3, "b64 mask = b32 b32 b64").needs(Mad64_32) => {
        v_mad_u64_u32.commutes().with(&[SATURATES]).gfx12("v_mad_co_u64_u32") "Multiply unsigned dwords and add 64 bits";
    }
    row(Vop3, "i64 mask = b32 b32 i64").needs(Mad64_32) => {
        v_mad_i64_i32.commutes().with(&[SATURATES]).gfx12("v_mad_co_i64_i32") "Multiply signed dwords and add 64 bits";
    }
    row(Vop3, "b64 = b64 b32 b64").since(Gfx942) => {
        v_lshl_add_u64 "Shift left by at most 4, then add";
    }
    row(Vop3, "b32 = b32 b32 b32").since(Gfx942).needs(Gfx950Insts) => {
        v_bitop3_b32 "Any function of three bits, by its truth table";
    }

    // Vector 16-bit integer arithmetic
    row(Vop2, "b16 = b16 b16").short_in(Gfx9, Gfx9).needs(Insts16Bit) => {
        v_add_u16.commutes().gfx10("v_add_nc_u16").with(&[SATURATES]) "Add";
        v_sub_u16.twin(v_subrev_u16).gfx10("v_sub_nc_u16").with(&[SATURATES]) "Subtract";
        v_subrev_u16.twin(v_sub_u16).until(Gfx9).with(&[SATURATES]) "Subtract the first operand from the second";
        v_mul_lo_u16.commutes() "Low half of a product";
        v_lshlrev_b16 "Shift the second operand left by the first";
        v_lshrrev_b16 "Shift the second operand right by the first, filling with zeros";
        v_ashrrev_i16 "Shift the second operand right by the first, filling with the sign";
        v_min_i16.commutes() "Signed minimum";
        v_min_u16.commutes() "Unsigned minimum";
        v_max_i16.commutes() "Signed maximum";
        v_max_u16.commutes() "Unsigned maximum";
    }
    row(Vop3, "b16 = b16 b16").with(&[OP_SEL]).needs(Insts16Bit) => {
        v_add_i16.commutes().gfx10("v_add_nc_i16").with(&[SATURATES]) "Signed addition, which clamp makes saturate";
        v_sub_i16.gfx10("v_sub_nc_i16").with(&[SATURATES]) "Signed subtraction, which clamp makes saturate";
    }
    row(Vop3, "b16 = b16 b16").needs(Insts16Bit).since(Gfx11) => {
        v_and_b16.commutes() "And";
        v_or_b16.commutes() "Or";
        v_xor_b16.commutes() "Exclusive or";
    }
    row(Vop3, "b16 = b16 b16 b16").with(&[OP_SEL]).needs(Insts16Bit) => {
        v_mad_u16.commutes().with(&[SATURATES]) "Unsigned multiply and add";
        v_mad_i16.commutes().with(&[SATURATES]) "Signed multiply and add";
        v_min3_i16.commutes() "Least of three, signed";
        v_min3_u16.commutes() "Least of three, unsigned";
        v_max3_i16.commutes() "Greatest of three, signed";
        v_max3_u16.commutes() "Greatest of three, unsigned";
        v_med3_i16.commutes() "Median of three, signed";
        v_med3_u16.commutes() "Median of three, unsigned";
    }
    row(Vop3, "b16 = b16 b16 b16").until(Gfx9).needs(Insts16Bit) => {
        v_mad_legacy_u16.commutes().with(&[SATURATES]) "Unsigned multiply and add, clearing the high half";
        v_mad_legacy_i16.commutes().with(&[SATURATES]) "Signed multiply and add, clearing the high half";
    }
    row(Vop3, "b32 = b16 b16 b32").with(&[OP_SEL]).needs(Insts16Bit) => {
        v_mad_u32_u16.commutes().with(&[SATURATES]) "Multiply unsigned halves and add a dword";
        v_mad_i32_i16.commutes().with(&[SATURATES]) "Multiply signed halves and add a dword";
    }
    row(Vop1, "b16 = b16").since(Gfx11) => {
        v_mov_b16.needs(RealTrue16) "Copy half a register";
        v_not_b16 "Invert every bit";
    }
    row(Vop1, "b32 = b16").since(Gfx11) => {
        v_cvt_i32_i16 "Extend the sign of a half";
        v_cvt_u32_u16 "Extend a half with zeros";
    }
    row(Vop3, "b16 = b16 b16 b16").with(&[OP_SEL]).since(Gfx942).needs(Gfx950Insts) => {
        v_bitop3_b16 "Any function of three bits, by its truth table";
    }
    row(Vop3, "b16 = b32 b32 b32").with(&[OP_SEL]).since(Gfx942).needs(Gfx950Insts) => {
        v_ashr_pk_i8_i32 "Shift two values right, saturate them to signed bytes and pack them";
        v_ashr_pk_u8_i32 "Shift two values right, saturate them to unsigned bytes and pack them";
    }

    // Vector floating point
    row(Vop1, "f16 = f16").needs(Insts16Bit) => {
        v_trunc_f16 "Round towards zero";
        v_ceil_f16 "Round up";
        v_floor_f16 "Round down";
        v_rndne_f16 "Round to the nearest integer, ties to even";
        v_fract_f16 "The fractional part";
        v_frexp_mant_f16 "The significand, from 0.5 to 1";
        v_rcp_f16.with(&[TRANSCENDENTAL]) "Approximate reciprocal";
        v_rsq_f16.with(&[TRANSCENDENTAL]) "Approximate reciprocal square root";
        v_sqrt_f16.with(&[TRANSCENDENTAL]) "Approximate square root";
        v_exp_f16.with(&[TRANSCENDENTAL]) "Approximate power of two";
        v_log_f16.with(&[TRANSCENDENTAL]) "Approximate logarithm to base two";
        v_sin_f16.with(&[TRANSCENDENTAL]) "Sine of a number of turns";
        v_cos_f16.with(&[TRANSCENDENTAL]) "Cosine of a number of turns";
    }
    row(Vop1, "b16 = f16").needs(Insts16Bit) => {
        v_frexp_exp_i16_f16 "The exponent that goes with a significand from 0.5 to 1";
    }
    row(Vop2, "f16 = f16 f16").needs(Insts16Bit) => {
        v_add_f16.commutes() "Add";
        v_mul_f16.commutes() "Multiply";
        v_min_f16.commutes().gfx12("v_min_num_f16") "Minimum, passing over a quiet NaN";
        v_max_f16.commutes().gfx12("v_max_num_f16") "Maximum, passing over a quiet NaN";
        v_sub_f16.twin(v_subrev_f16) "Subtract";
        v_subrev_f16.twin(v_sub_f16) "Subtract the first operand from the second";
        v_mac_f16.commutes().with(&[TIED]).until(Gfx9) "Multiply and add to the result, rounding twice and flushing denormals";
        v_fmac_f16.commutes().with(&[TIED]).since(Gfx10) "Fused multiply and add to the result";
    }
    row(Vop2, "f16 = f16 b16").needs(Insts16Bit) => { v_ldexp_f16 "Multiply by a power of two"; }
    row(Vop3, "f16 = f16 f16 f16").with(&[OP_SEL]).needs(Insts16Bit) => {
        v_fma_f16.commutes() "Fused multiply and add";
        v_div_fixup_f16 "Give a quotient the right special cases";
        v_mad_f16.commutes().until(Gfx9) "Multiply and add, rounding twice and flushing denormals";
        v_min3_f16.commutes().gfx12("v_min3_num_f16") "Least of three";
        v_max3_f16.commutes().gfx12("v_max3_num_f16") "Greatest of three";
        v_med3_f16.gfx12("v_med3_num_f16") "Median of three";
        v_minmax_f16.commutes().since(Gfx11).gfx12("v_minmax_num_f16") "The maximum of a minimum and a third operand";
        v_maxmin_f16.commutes().since(Gfx11).gfx12("v_maxmin_num_f16") "The minimum of a maximum and a third operand";
    }
    row(Vop2, "f16 = f16 literal:f16 v:f16").short_only().needs(Insts16Bit) => {
        v_madmk_f16.until(Gfx9) "Multiply by a literal and add, rounding twice and flushing denormals";
        v_fmamk_f16.since(Gfx10) "Fused multiply by a literal and add";
    }
    row(Vop2, "f16 = f16 v:f16 literal:f16").short_only().needs(Insts16Bit) => {
        v_madak_f16.until(Gfx9) "Multiply and add a literal, rounding twice and flushing denormals";
        v_fmaak_f16.since(Gfx10) "Fused multiply and add a literal";
    }
    row(Vop1, "f32 = f32") => {
        v_trunc_f32 "Round towards zero";
        v_ceil_f32 "Round up";
        v_floor_f32 "Round down";
        v_rndne_f32 "Round to the nearest integer, ties to even";
        v_fract_f32 "The fractional part";
        v_frexp_mant_f32 "The significand, from 0.5 to 1";
        v_rcp_f32.with(&[TRANSCENDENTAL]) "Approximate reciprocal";
        v_rsq_f32.with(&[TRANSCENDENTAL]) "Approximate reciprocal square root";
        v_sqrt_f32.with(&[TRANSCENDENTAL]) "Approximate square root";
        v_exp_f32.with(&[TRANSCENDENTAL]) "Approximate power of two";
        v_log_f32.with(&[TRANSCENDENTAL]) "Approximate logarithm to base two";
        v_sin_f32.with(&[TRANSCENDENTAL]) "Sine of a number of turns";
        v_cos_f32.with(&[TRANSCENDENTAL]) "Cosine of a number of turns";
        v_rcp_iflag_f32.with(&[TRANSCENDENTAL]) "Approximate reciprocal, for integer division";
    }
    row(Vop1, "b32 = f32") => { v_frexp_exp_i32_f32 "The exponent that goes with a significand from 0.5 to 1"; }
    row(Vop2, "f32 = f32 f32") => {
        v_add_f32.commutes() "Add";
        v_mul_f32.commutes() "Multiply";
        v_min_f32.commutes().gfx12("v_min_num_f32") "Minimum, passing over a quiet NaN";
        v_max_f32.commutes().gfx12("v_max_num_f32") "Maximum, passing over a quiet NaN";
        v_sub_f32.twin(v_subrev_f32) "Subtract";
        v_subrev_f32.twin(v_sub_f32) "Subtract the first operand from the second";
        v_mac_f32.commutes().with(&[TIED]).until(Gfx10).needs(MadMacF32Insts) "Multiply and add to the result, rounding twice and flushing denormals";
        v_fmac_f32.commutes().with(&[TIED]).needs(DlInsts) "Fused multiply and add to the result";
        v_mul_legacy_f32.commutes().gfx11("v_mul_dx9_zero_f32").short_on(&[Gfx9, Gfx908, Gfx10, Gfx11, Gfx12]) "Multiply, where zero times anything is zero";
        v_fmac_legacy_f32.commutes().with(&[TIED, NO_DPP]).since(Gfx10).needs(Gfx10_3Insts).gfx11("v_fmac_dx9_zero_f32").until(Gfx11) "Fused multiply and add to the result, where zero times anything is zero";
    }
    row(Vop3, "f32 = f32 b32") => { v_ldexp_f32 "Multiply by a power of two"; }
    row(Vop3, "f32 = f32 f32 f32") => {
        v_fma_f32.commutes() "Fused multiply and add";
        v_div_fixup_f32 "Give a quotient the right special cases";
        v_mad_f32.commutes().until(Gfx10).needs(MadMacF32Insts) "Multiply and add, rounding twice and flushing denormals";
        v_min3_f32.commutes().gfx12("v_min3_num_f32") "Least of three";
        v_max3_f32.commutes().gfx12("v_max3_num_f32") "Greatest of three";
        v_med3_f32.gfx12("v_med3_num_f32") "Median of three";
        v_minmax_f32.commutes().since(Gfx11).gfx12("v_minmax_num_f32") "The maximum of a minimum and a third operand";
        v_maxmin_f32.commutes().since(Gfx11).gfx12("v_maxmin_num_f32") "The minimum of a maximum and a third operand";
        v_div_fmas_f32.with(&[READS_VCC]) "Fused multiply and add that undoes a division's scaling in the lanes of VCC";
        v_mad_legacy_f32.commutes().until(Gfx10).needs(MadMacF32Insts) "Multiply and add, where zero times anything is zero";
        v_fma_legacy_f32.commutes().since(Gfx10).needs(Gfx10_3Insts).gfx11("v_fma_dx9_zero_f32") "Fused multiply and add, where zero times anything is zero";
        v_cubeid_f32 "The face of a cube map";
        v_cubesc_f32 "The S coordinate on a cube map's face";
        v_cubetc_f32 "The T coordinate on a cube map's face";
        v_cubema_f32 "Twice the major axis of a cube map";
    }
    row(Vop3, "f32 mask = f32 f32 f32") => {
        v_div_scale_f32 "Scale an operand of a division away from overflow and denormals";
    }
    row(Vop2, "f32 = f32 literal:f32 v:f32").short_only() => {
        v_madmk_f32.until(Gfx10).needs(MadMacF32Insts) "Multiply by a literal and add, rounding twice and flushing denormals";
        v_fmamk_f32.since(Gfx10).also_from(Gfx942) "Fused multiply by a literal and add";
    }
    row(Vop2, "f32 = f32 v:f32 literal:f32").short_only() => {
        v_madak_f32.until(Gfx10).needs(MadMacF32Insts) "Multiply and add a literal, rounding twice and flushing denormals";
        v_fmaak_f32.since(Gfx10).also_from(Gfx942) "Fused multiply and add a literal";
    }
    row(Vop1, "f64 = f64") => {
        v_trunc_f64 "Round towards zero";
        v_ceil_f64 "Round up";
        v_floor_f64 "Round down";
        v_rndne_f64 "Round to the nearest integer, ties to even";
        v_fract_f64 "The fractional part";
        v_frexp_mant_f64 "The significand, from 0.5 to 1";
        v_rcp_f64.with(&[TRANSCENDENTAL]) "Approximate reciprocal";
        v_rsq_f64.with(&[TRANSCENDENTAL]) "Approximate reciprocal square root";
        v_sqrt_f64.with(&[TRANSCENDENTAL]) "Approximate square root";
    }
    row(Vop1, "b32 = f64") => { v_frexp_exp_i32_f64 "The exponent that goes with a significand from 0.5 to 1"; }
    row(Vop3, "f64 = f64 f64").short_on(&[Gfx12]) => {
        v_add_f64.commutes() "Add";
        v_mul_f64.commutes() "Multiply";
        v_min_f64.commutes().gfx12("v_min_num_f64") "Minimum, passing over a quiet NaN";
        v_max_f64.commutes().gfx12("v_max_num_f64") "Maximum, passing over a quiet NaN";
    }
    row(Vop3, "f64 = f64 b32") => { v_ldexp_f64 "Multiply by a power of two"; }
    row(Vop3, "f64 = f64 f64 f64") => {
        v_fma_f64.commutes() "Fused multiply and add";
        v_div_fixup_f64 "Give a quotient the right special cases";
        v_div_fmas_f64.with(&[READS_VCC]) "Fused multiply and add that undoes a division's scaling in the lanes of VCC";
    }
    row(Vop3, "f64 mask = f64 f64 f64") => {
        v_div_scale_f64 "Scale an operand of a division away from overflow and denormals";
    }
    row(Vop3, "f16 = f16 f16 f16").until(Gfx9).needs(Insts16Bit) => {
        v_mad_legacy_f16.commutes() "Multiply and add, rounding twice and clearing the high half";
        v_fma_legacy_f16.commutes() "Fused multiply and add, clearing the high half";
        v_div_fixup_legacy_f16 "Give a quotient the right special cases, clearing the high half";
    }
    row(Vop3, "f64 = f64 b32") => { v_trig_preop_f64 "53 bits of 2/π, for reducing an angle"; }
    row(Vop2, "f64 = f64 f64").with(&[TIED]).since(Gfx90a).needs(FmacF64Inst) => {
        v_fmac_f64.commutes() "Fused multiply and add to the result";
    }
    row(Vop3, "f16 = f16 f16").with(&[OP_SEL]).since(Gfx12) => {
        v_minimum_f16.commutes() "Minimum, passing on a NaN";
        v_maximum_f16.commutes() "Maximum, passing on a NaN";
    }
    row(Vop3, "f32 = f32 f32").since(Gfx12) => {
        v_minimum_f32.commutes() "Minimum, passing on a NaN";
        v_maximum_f32.commutes() "Maximum, passing on a NaN";
    }
    row(Vop3, "f64 = f64 f64").since(Gfx12) => {
        v_minimum_f64.commutes() "Minimum, passing on a NaN";
        v_maximum_f64.commutes() "Maximum, passing on a NaN";
    }
    row(Vop3, "f16 = f16 f16 f16").with(&[OP_SEL]).since(Gfx12) => {
        v_minimum3_f16.commutes() "Least of three, passing on a NaN";
        v_maximum3_f16.commutes() "Greatest of three, passing on a NaN";
        v_minimummaximum_f16.commutes() "The maximum of a minimum and a third operand, passing on a NaN";
        v_maximumminimum_f16.commutes() "The minimum of a maximum and a third operand, passing on a NaN";
    }
    row(Vop3, "f32 = f32 f32 f32").since(Gfx12) => {
        v_minimummaximum_f32.commutes() "The maximum of a minimum and a third operand, passing on a NaN";
        v_maximumminimum_f32.commutes() "The minimum of a maximum and a third operand, passing on a NaN";
    }
    row(Vop3, "f32 = f32 f32 f32").only(&[Gfx942, Gfx12]).needs(Minimum3Maximum3F32) => {
        v_minimum3_f32.commutes() "Least of three, passing on a NaN";
        v_maximum3_f32.commutes() "Greatest of three, passing on a NaN";
    }

    // Conversions
    row(Vop1, "f32 = b32") => {
        v_cvt_f32_i32 "Convert a signed dword to a float";
        v_cvt_f32_u32 "Convert an unsigned dword to a float";
        v_cvt_f32_ubyte0 "Convert unsigned byte 0 to a float";
        v_cvt_f32_ubyte1 "Convert unsigned byte 1 to a float";
        v_cvt_f32_ubyte2 "Convert unsigned byte 2 to a float";
        v_cvt_f32_ubyte3 "Convert unsigned byte 3 to a float";
        v_cvt_off_f32_i4 "Convert a signed 4-bit integer to sixteenths";
    }
    row(Vop1, "b32 = f32") => {
        v_cvt_i32_f32 "Convert a float to a signed dword, truncating and saturating";
        v_cvt_u32_f32 "Convert a float to an unsigned dword, truncating and saturating";
        v_cvt_rpi_i32_f32.gfx11("v_cvt_nearest_i32_f32") "Add a half and round down to a signed dword";
        v_cvt_flr_i32_f32.gfx11("v_cvt_floor_i32_f32") "Round down to a signed dword";
    }
    row(Vop1, "f64 = b32") => {
        v_cvt_f64_i32 "Convert a signed dword to a double";
        v_cvt_f64_u32 "Convert an unsigned dword to a double";
    }
    row(Vop1, "b32 = f64") => {
        v_cvt_i32_f64 "Convert a double to a signed dword, truncating and saturating";
        v_cvt_u32_f64 "Convert a double to an unsigned dword, truncating and saturating";
    }
    row(Vop1, "f32 = f64") => { v_cvt_f32_f64 "Convert a double to a float"; }
    row(Vop1, "f64 = f32") => { v_cvt_f64_f32 "Convert a float to a double"; }
    row(Vop1, "f16 = f32") => { v_cvt_f16_f32 "Convert a float to a half"; }
    row(Vop1, "f32 = f16") => { v_cvt_f32_f16 "Convert a half to a float"; }
    row(Vop1, "f16 = b16").needs(Insts16Bit) => {
        v_cvt_f16_i16 "Convert a signed 16-bit integer to a half";
        v_cvt_f16_u16 "Convert an unsigned 16-bit integer to a half";
    }
    row(Vop1, "b16 = f16").needs(Insts16Bit) => {
        v_cvt_i16_f16 "Convert a half to a signed 16-bit integer, truncating and saturating";
        v_cvt_u16_f16 "Convert a half to an unsigned 16-bit integer, truncating and saturating";
    }
    row(Vop2, "b32 = f32 f32").short_in(Gfx10, Gfx12) => {
        v_cvt_pkrtz_f16_f32.gfx11("v_cvt_pk_rtz_f16_f32") "Convert two floats to packed halves, rounding towards zero";
    }
    row(Vop3, "b32 = f32 f32") => {
        v_cvt_pknorm_i16_f32.gfx11("v_cvt_pk_norm_i16_f32") "Convert two floats to packed signed fractions";
        v_cvt_pknorm_u16_f32.gfx11("v_cvt_pk_norm_u16_f32") "Convert two floats to packed unsigned fractions";
    }
    row(Vop3, "b32 = f32 b32 b32") => { v_cvt_pk_u8_f32 "Convert a float to a byte and insert it"; }
    row(Vop3, "b32 = f16 f16").with(&[OP_SEL]).needs(Insts16Bit) => { v_pack_b32_f16 "Pack two halves"; }
    row(Vop3, "b32 = f32 f32").with(&[UNCLAMPED]).since(Gfx942).needs(Gfx950Insts) => {
        v_cvt_pk_f16_f32 "Convert two floats to packed halves";
        v_cvt_pk_bf16_f32 "Convert two floats to packed bfloats";
    }
    row(Vop1, "f32 = bf16").since(Gfx942).needs(Gfx950Insts) => {
        v_cvt_f32_bf16 "Convert a bfloat to a float";
    }
    row(Vop1, "f32 = b32").with(&[FROM_FP8, UNCLAMPED, NO_DPP]).only(&[Gfx942, Gfx12]).needs(Fp8ConversionInsts) => {
        v_cvt_f32_fp8 "Convert an E4M3 float to a float";
        v_cvt_f32_bf8 "Convert an E5M2 float to a float";
    }
    row(Vop1, "b64 = b16").with(&[FROM_FP8, UNCLAMPED]).only(&[Gfx942, Gfx12]).needs(Fp8ConversionInsts) => {
        v_cvt_pk_f32_fp8 "Convert two E4M3 floats to floats";
        v_cvt_pk_f32_bf8 "Convert two E5M2 floats to floats";
    }
    row(Vop3, "b16 = f32 f32").with(&[OP_SEL, UNCLAMPED]).only(&[Gfx942, Gfx12]).needs(Fp8ConversionInsts) => {
        v_cvt_pk_fp8_f32 "Convert two floats to packed E4M3 floats";
        v_cvt_pk_bf8_f32 "Convert two floats to packed E5M2 floats";
    }
    row(Vop3, "b64 = b32 f32").with(&[OP_SEL, UNCLAMPED]).since(Gfx942).needs(Gfx950Insts) => {
        v_cvt_scalef32_pk_f32_fp8 "Convert two E4M3 floats to floats, and scale them";
        v_cvt_scalef32_pk_f32_bf8 "Convert two E5M2 floats to floats, and scale them";
    }
    row(Vop3, "b32 = b32 f32").with(&[OP_SEL, UNCLAMPED]).since(Gfx942).needs(Gfx950Insts) => {
        v_cvt_scalef32_pk_f16_fp8 "Convert two E4M3 floats to halves, and scale them";
        v_cvt_scalef32_pk_f16_bf8 "Convert two E5M2 floats to halves, and scale them";
        v_cvt_scalef32_pk_bf16_fp8 "Convert two E4M3 floats to bfloats, and scale them";
        v_cvt_scalef32_pk_bf16_bf8 "Convert two E5M2 floats to bfloats, and scale them";
    }
    row(Vop3, "b16 = f32 f32 f32").with(&[OP_SEL, UNCLAMPED]).since(Gfx942).needs(Gfx950Insts) => {
        v_cvt_scalef32_pk_fp8_f32 "Scale two floats, and convert them to packed E4M3 floats";
        v_cvt_scalef32_pk_bf8_f32 "Scale two floats, and convert them to packed E5M2 floats";
    }
    row(Vop3, "b16 = 2f16 f32").with(&[OP_SEL, UNCLAMPED]).since(Gfx942).needs(Gfx950Insts) => {
        v_cvt_scalef32_pk_fp8_f16 "Scale two halves, and convert them to packed E4M3 floats";
        v_cvt_scalef32_pk_bf8_f16 "Scale two halves, and convert them to packed E5M2 floats";
    }
    row(Vop3, "b16 = 2bf16 f32").with(&[OP_SEL, UNCLAMPED]).since(Gfx942).needs(Gfx950Insts) => {
        v_cvt_scalef32_pk_fp8_bf16 "Scale two bfloats, and convert them to packed E4M3 floats";
        v_cvt_scalef32_pk_bf8_bf16 "Scale two bfloats, and convert them to packed E5M2 floats";
    }

    // Packed arithmetic and dot products
    row(Vop3p, "2b16 = 2b16 2b16").with(&[PACKED]).needs(Feature::Vop3p) => {
        v_pk_add_u16.commutes() "Add pairs; clamp saturates unsigned";
        v_pk_add_i16.commutes() "Add pairs; clamp saturates signed";
        v_pk_sub_u16 "Subtract pairs; clamp saturates unsigned";
        v_pk_sub_i16 "Subtract pairs; clamp saturates signed";
        v_pk_mul_lo_u16.commutes() "Multiply pairs";
        v_pk_lshlrev_b16 "Shift the second pair left by the first";
        v_pk_lshrrev_b16 "Shift the second pair right by the first, filling with zeros";
        v_pk_ashrrev_i16 "Shift the second pair right by the first, filling with the sign";
        v_pk_min_i16.commutes() "Signed minimum";
        v_pk_min_u16.commutes() "Unsigned minimum";
        v_pk_max_i16.commutes() "Signed maximum";
        v_pk_max_u16.commutes() "Unsigned maximum";
    }
    row(Vop3p, "2b16 = 2b16 2b16 2b16").with(&[PACKED]).needs(Feature::Vop3p) => {
        v_pk_mad_u16.commutes() "Multiply and add unsigned pairs";
        v_pk_mad_i16.commutes() "Multiply and add signed pairs";
    }
    row(Vop3p, "2f16 = 2f16 2f16").with(&[PACKED]).needs(Feature::Vop3p) => {
        v_pk_add_f16.commutes() "Add pairs of halves";
        v_pk_mul_f16.commutes() "Multiply pairs of halves";
        v_pk_min_f16.commutes().gfx12("v_pk_min_num_f16") "Minimum of pairs of halves";
        v_pk_max_f16.commutes().gfx12("v_pk_max_num_f16") "Maximum of pairs of halves";
    }
    row(Vop3p, "2f16 = 2f16 2f16 2f16").with(&[PACKED]).needs(Feature::Vop3p) => {
        v_pk_fma_f16.commutes() "Fused multiply and add of pairs of halves";
    }
    row(Vop2, "2f16 = 2f16 2f16").with(&[PACKED]).short_only().with(&[TIED]).since(Gfx10).needs(PkFmacF16Inst) => {
        v_pk_fmac_f16.commutes().also_from(Gfx908).long_omitted() "Fused multiply and add of pairs of halves to the result";
    }
    row(Vop3p, "f32 = f32 f32 f32").with(&[MIX]).until(Gfx9).needs(MadMixInsts) => {
        v_mad_mix_f32.commutes() "Multiply and add of floats and halves";
        v_mad_mixlo_f16.commutes().with(&[TIED]) "Multiply and add of floats and halves, into the low half";
        v_mad_mixhi_f16.commutes().with(&[TIED]) "Multiply and add of floats and halves, into the high half";
    }
    row(Vop3p, "f32 = f32 f32 f32").with(&[MIX]).needs(FmaMixInsts) => {
        v_fma_mix_f32.commutes() "Fused multiply and add of floats and halves";
        v_fma_mixlo_f16.commutes().with(&[TIED]) "Fused multiply and add of floats and halves, into the low half";
        v_fma_mixhi_f16.commutes().with(&[TIED]) "Fused multiply and add of floats and halves, into the high half";
    }
    row(Vop3p, "f32 = 2f16 2f16 f32") => {
        v_dot2_f32_f16.commutes().needs(Dot10Insts) "Dot product of pairs of halves, plus a float";
    }
    row(Vop3p, "b32 = 2b16 2b16 b32").until(Gfx10).needs(Dot2Insts) => {
        v_dot2_i32_i16.commutes() "Dot product of signed pairs, plus a dword";
        v_dot2_u32_u16.commutes() "Dot product of unsigned pairs, plus a dword";
    }
    row(Vop3p, "b32 = b32 b32 b32") => {
        v_dot4_i32_i8.commutes().until(Gfx10).needs(Dot1Insts) "Dot product of signed bytes, plus a dword";
        v_dot8_i32_i4.commutes().until(Gfx10).needs(Dot1Insts) "Dot product of signed nibbles, plus a dword";
        v_dot4_u32_u8.commutes().needs(Dot7Insts) "Dot product of unsigned bytes, plus a dword";
        v_dot8_u32_u4.commutes().needs(Dot7Insts) "Dot product of unsigned nibbles, plus a dword";
        v_dot4_i32_iu8.since(Gfx11).needs(Dot8Insts) "Dot product of bytes that neg_lo marks as signed, plus a dword";
        v_dot8_i32_iu4.since(Gfx11).needs(Dot8Insts) "Dot product of nibbles that neg_lo marks as signed, plus a dword";
    }
    row(Vop2, "f32 = 2f16 2f16").short_only().with(&[TIED]).since(Gfx10).needs(Dot5Insts) => {
        v_dot2c_f32_f16.commutes().gfx11("v_dot2acc_f32_f16").until(Gfx11).also_from(Gfx908).long_omitted() "Add a dot product of pairs of halves to the result";
    }
    row(Vop2, "b32 = b32 b32").short_only().with(&[TIED]).since(Gfx10).until(Gfx10).needs(Dot6Insts) => {
        v_dot4c_i32_i8.commutes().also_from(Gfx908).long_omitted() "Add a dot product of signed bytes to the result";
    }
    row(Vop3p, "2f32 = 2f32 2f32").with(&[PACKED]).since(Gfx90a).needs(PackedFp32Ops) => {
        v_pk_add_f32.commutes() "Add pairs of floats";
        v_pk_mul_f32.commutes() "Multiply pairs of floats";
        v_pk_mov_b32 "Copy the dword of each operand that op_sel chooses";
    }
    row(Vop3p, "2f32 = 2f32 2f32 2f32").with(&[PACKED]).since(Gfx90a).needs(PackedFp32Ops) => {
        v_pk_fma_f32.commutes() "Fused multiply and add of pairs of floats";
    }
    row(Vop3p, "2f16 = 2f16 2f16").with(&[PACKED]).since(Gfx12) => {
        v_pk_minimum_f16.commutes() "Minimum, passing on a NaN";
        v_pk_maximum_f16.commutes() "Maximum, passing on a NaN";
    }
    row(Vop3p, "2f16 = 2f16 2f16 2f16").with(&[PACKED]).since(Gfx942).needs(Gfx950Insts) => {
        v_pk_minimum3_f16.commutes() "Least of three, passing on a NaN";
        v_pk_maximum3_f16.commutes() "Greatest of three, passing on a NaN";
    }
    row(Vop3p, "f32 = 2bf16 2bf16 f32").only(&[Gfx942, Gfx11, Gfx12]).needs(Dot12Insts) => {
        v_dot2_f32_bf16.commutes() "Dot product of pairs of bfloats, plus a float";
    }
    row(Vop3, "f16 = 2f16 2f16 f16").with(&[OP_SEL, UNCLAMPED]).since(Gfx11).needs(Dot9Insts) => {
        v_dot2_f16_f16.commutes() "Dot product of pairs of halves, plus a half";
    }
    row(Vop3, "bf16 = 2bf16 2bf16 bf16").with(&[OP_SEL, UNCLAMPED]).since(Gfx11).needs(Dot9Insts) => {
        v_dot2_bf16_bf16.commutes() "Dot product of pairs of bfloats, plus a bfloat";
    }
    row(Vop2, "f32 = 2bf16 2bf16").long_omitted().with(&[TIED]).since(Gfx942).needs(Gfx950Insts) => {
        v_dot2c_f32_bf16.commutes() "Add a dot product of pairs of bfloats to the result";
    }
    row(Vop2, "b32 = 2b16 2b16").long_omitted().with(&[TIED]).since(Gfx908).needs(Dot4Insts) => {
        v_dot2c_i32_i16.commutes() "Add a dot product of signed pairs to the result";
    }
    row(Vop2, "b32 = b32 b32").long_omitted().with(&[TIED]).since(Gfx908).needs(Dot3Insts) => {
        v_dot8c_i32_i4.commutes() "Add a dot product of signed nibbles to the result";
    }

    // Vector comparisons
    row(Vopc, "mask = f16 f16").needs(Insts16Bit) => {
        v_cmp_f_f16.commutes().until(Gfx11) "No lane";
        v_cmp_lt_f16.twin(v_cmp_gt_f16) "The lanes where less";
        v_cmp_eq_f16.commutes() "The lanes where equal";
        v_cmp_le_f16.twin(v_cmp_ge_f16) "The lanes where less or equal";
        v_cmp_gt_f16.twin(v_cmp_lt_f16) "The lanes where greater";
        v_cmp_lg_f16.commutes() "The lanes where less or greater";
        v_cmp_ge_f16.twin(v_cmp_le_f16) "The lanes where greater or equal";
        v_cmp_o_f16.commutes() "The lanes where ordered";
        v_cmp_u_f16.commutes() "The lanes where unordered";
        v_cmp_nge_f16.twin(v_cmp_nle_f16) "The lanes where less or unordered";
        v_cmp_nlg_f16.commutes() "The lanes where equal or unordered";
        v_cmp_ngt_f16.twin(v_cmp_nlt_f16) "The lanes where less, equal or unordered";
        v_cmp_nle_f16.twin(v_cmp_nge_f16) "The lanes where greater or unordered";
        v_cmp_neq_f16.commutes() "The lanes where not equal or unordered";
        v_cmp_nlt_f16.twin(v_cmp_ngt_f16) "The lanes where greater, equal or unordered";
        v_cmp_tru_f16.commutes().gfx11("v_cmp_t_f16").until(Gfx11) "Every active lane";
    }
    row(Vopc, "mask = f16 b16").needs(Insts16Bit) => {
        v_cmp_class_f16.with(&[CLASSIFIES]) "The lanes where the value is in one of a set of classes";
    }
    row(Vopc, "mask = b16 b16").needs(Insts16Bit) => {
        v_cmp_lt_i16.twin(v_cmp_gt_i16) "The lanes where less, signed";
        v_cmp_eq_i16.commutes() "The lanes where equal, signed";
        v_cmp_le_i16.twin(v_cmp_ge_i16) "The lanes where less or equal, signed";
        v_cmp_gt_i16.twin(v_cmp_lt_i16) "The lanes where greater, signed";
        v_cmp_ne_i16.commutes() "The lanes where not equal, signed";
        v_cmp_ge_i16.twin(v_cmp_le_i16) "The lanes where greater or equal, signed";
    }
    row(Vopc, "mask = b16 b16").needs(Insts16Bit) => {
        v_cmp_lt_u16.twin(v_cmp_gt_u16) "The lanes where less, unsigned";
        v_cmp_eq_u16.commutes() "The lanes where equal, unsigned";
        v_cmp_le_u16.twin(v_cmp_ge_u16) "The lanes where less or equal, unsigned";
        v_cmp_gt_u16.twin(v_cmp_lt_u16) "The lanes where greater, unsigned";
        v_cmp_ne_u16.commutes() "The lanes where not equal, unsigned";
        v_cmp_ge_u16.twin(v_cmp_le_u16) "The lanes where greater or equal, unsigned";
    }
    row(Vopc, "mask = f32 f32") => {
        v_cmp_f_f32.commutes().until(Gfx11) "No lane";
        v_cmp_lt_f32.twin(v_cmp_gt_f32) "The lanes where less";
        v_cmp_eq_f32.commutes() "The lanes where equal";
        v_cmp_le_f32.twin(v_cmp_ge_f32) "The lanes where less or equal";
        v_cmp_gt_f32.twin(v_cmp_lt_f32) "The lanes where greater";
        v_cmp_lg_f32.commutes() "The lanes where less or greater";
        v_cmp_ge_f32.twin(v_cmp_le_f32) "The lanes where greater or equal";
        v_cmp_o_f32.commutes() "The lanes where ordered";
        v_cmp_u_f32.commutes() "The lanes where unordered";
        v_cmp_nge_f32.twin(v_cmp_nle_f32) "The lanes where less or unordered";
        v_cmp_nlg_f32.commutes() "The lanes where equal or unordered";
        v_cmp_ngt_f32.twin(v_cmp_nlt_f32) "The lanes where less, equal or unordered";
        v_cmp_nle_f32.twin(v_cmp_nge_f32) "The lanes where greater or unordered";
        v_cmp_neq_f32.commutes() "The lanes where not equal or unordered";
        v_cmp_nlt_f32.twin(v_cmp_ngt_f32) "The lanes where greater, equal or unordered";
        v_cmp_tru_f32.commutes().gfx11("v_cmp_t_f32").until(Gfx11) "Every active lane";
    }
    row(Vopc, "mask = f32 b32") => { v_cmp_class_f32.with(&[CLASSIFIES]) "The lanes where the value is in one of a set of classes"; }
    row(Vopc, "mask = b32 b32") => {
        v_cmp_lt_i32.twin(v_cmp_gt_i32) "The lanes where less, signed";
        v_cmp_eq_i32.commutes() "The lanes where equal, signed";
        v_cmp_le_i32.twin(v_cmp_ge_i32) "The lanes where less or equal, signed";
        v_cmp_gt_i32.twin(v_cmp_lt_i32) "The lanes where greater, signed";
        v_cmp_ne_i32.commutes() "The lanes where not equal, signed";
        v_cmp_ge_i32.twin(v_cmp_le_i32) "The lanes where greater or equal, signed";
    }
    row(Vopc, "mask = b32 b32") => {
        v_cmp_lt_u32.twin(v_cmp_gt_u32) "The lanes where less, unsigned";
        v_cmp_eq_u32.commutes() "The lanes where equal, unsigned";
        v_cmp_le_u32.twin(v_cmp_ge_u32) "The lanes where less or equal, unsigned";
        v_cmp_gt_u32.twin(v_cmp_lt_u32) "The lanes where greater, unsigned";
        v_cmp_ne_u32.commutes() "The lanes where not equal, unsigned";
        v_cmp_ge_u32.twin(v_cmp_le_u32) "The lanes where greater or equal, unsigned";
    }
    row(Vopc, "mask = f64 f64") => {
        v_cmp_f_f64.commutes().until(Gfx11) "No lane";
        v_cmp_lt_f64.twin(v_cmp_gt_f64) "The lanes where less";
        v_cmp_eq_f64.commutes() "The lanes where equal";
        v_cmp_le_f64.twin(v_cmp_ge_f64) "The lanes where less or equal";
        v_cmp_gt_f64.twin(v_cmp_lt_f64) "The lanes where greater";
        v_cmp_lg_f64.commutes() "The lanes where less or greater";
        v_cmp_ge_f64.twin(v_cmp_le_f64) "The lanes where greater or equal";
        v_cmp_o_f64.commutes() "The lanes where ordered";
        v_cmp_u_f64.commutes() "The lanes where unordered";
        v_cmp_nge_f64.twin(v_cmp_nle_f64) "The lanes where less or unordered";
        v_cmp_nlg_f64.commutes() "The lanes where equal or unordered";
        v_cmp_ngt_f64.twin(v_cmp_nlt_f64) "The lanes where less, equal or unordered";
        v_cmp_nle_f64.twin(v_cmp_nge_f64) "The lanes where greater or unordered";
        v_cmp_neq_f64.commutes() "The lanes where not equal or unordered";
        v_cmp_nlt_f64.twin(v_cmp_ngt_f64) "The lanes where greater, equal or unordered";
        v_cmp_tru_f64.commutes().gfx11("v_cmp_t_f64").until(Gfx11) "Every active lane";
    }
    row(Vopc, "mask = f64 b32") => { v_cmp_class_f64.with(&[CLASSIFIES]) "The lanes where the value is in one of a set of classes"; }
    row(Vopc, "mask = i64 i64") => {
        v_cmp_lt_i64.twin(v_cmp_gt_i64) "The lanes where less, signed";
        v_cmp_eq_i64.commutes() "The lanes where equal, signed";
        v_cmp_le_i64.twin(v_cmp_ge_i64) "The lanes where less or equal, signed";
        v_cmp_gt_i64.twin(v_cmp_lt_i64) "The lanes where greater, signed";
        v_cmp_ne_i64.commutes() "The lanes where not equal, signed";
        v_cmp_ge_i64.twin(v_cmp_le_i64) "The lanes where greater or equal, signed";
    }
    row(Vopc, "mask = b64 b64") => {
        v_cmp_lt_u64.twin(v_cmp_gt_u64) "The lanes where less, unsigned";
        v_cmp_eq_u64.commutes() "The lanes where equal, unsigned";
        v_cmp_le_u64.twin(v_cmp_ge_u64) "The lanes where less or equal, unsigned";
        v_cmp_gt_u64.twin(v_cmp_lt_u64) "The lanes where greater, unsigned";
        v_cmp_ne_u64.commutes() "The lanes where not equal, unsigned";
        v_cmp_ge_u64.twin(v_cmp_le_u64) "The lanes where greater or equal, unsigned";
    }
    row(Vopc, "mask = f16 f16").with(&[WRITES_EXEC]).needs(Insts16Bit) => {
        v_cmpx_lt_f16.twin(v_cmpx_gt_f16) "Keep on the lanes where less";
        v_cmpx_eq_f16.commutes() "Keep on the lanes where equal";
        v_cmpx_le_f16.twin(v_cmpx_ge_f16) "Keep on the lanes where less or equal";
        v_cmpx_gt_f16.twin(v_cmpx_lt_f16) "Keep on the lanes where greater";
        v_cmpx_lg_f16.commutes() "Keep on the lanes where less or greater";
        v_cmpx_ge_f16.twin(v_cmpx_le_f16) "Keep on the lanes where greater or equal";
        v_cmpx_o_f16.commutes() "Keep on the lanes where ordered";
        v_cmpx_u_f16.commutes() "Keep on the lanes where unordered";
        v_cmpx_nge_f16.twin(v_cmpx_nle_f16) "Keep on the lanes where less or unordered";
        v_cmpx_nlg_f16.commutes() "Keep on the lanes where equal or unordered";
        v_cmpx_ngt_f16.twin(v_cmpx_nlt_f16) "Keep on the lanes where less, equal or unordered";
        v_cmpx_nle_f16.twin(v_cmpx_nge_f16) "Keep on the lanes where greater or unordered";
        v_cmpx_neq_f16.commutes() "Keep on the lanes where not equal or unordered";
        v_cmpx_nlt_f16.twin(v_cmpx_ngt_f16) "Keep on the lanes where greater, equal or unordered";
    }
    row(Vopc, "mask = f16 b16").with(&[WRITES_EXEC]).needs(Insts16Bit) => {
        v_cmpx_class_f16.with(&[CLASSIFIES]) "Keep on the lanes where the value is in one of a set of classes";
    }
    row(Vopc, "mask = b16 b16").with(&[WRITES_EXEC]).needs(Insts16Bit) => {
        v_cmpx_lt_i16.twin(v_cmpx_gt_i16) "Keep on the lanes where less, signed";
        v_cmpx_eq_i16.commutes() "Keep on the lanes where equal, signed";
        v_cmpx_le_i16.twin(v_cmpx_ge_i16) "Keep on the lanes where less or equal, signed";
        v_cmpx_gt_i16.twin(v_cmpx_lt_i16) "Keep on the lanes where greater, signed";
        v_cmpx_ne_i16.commutes() "Keep on the lanes where not equal, signed";
        v_cmpx_ge_i16.twin(v_cmpx_le_i16) "Keep on the lanes where greater or equal, signed";
    }
    row(Vopc, "mask = b16 b16").with(&[WRITES_EXEC]).needs(Insts16Bit) => {
        v_cmpx_lt_u16.twin(v_cmpx_gt_u16) "Keep on the lanes where less, unsigned";
        v_cmpx_eq_u16.commutes() "Keep on the lanes where equal, unsigned";
        v_cmpx_le_u16.twin(v_cmpx_ge_u16) "Keep on the lanes where less or equal, unsigned";
        v_cmpx_gt_u16.twin(v_cmpx_lt_u16) "Keep on the lanes where greater, unsigned";
        v_cmpx_ne_u16.commutes() "Keep on the lanes where not equal, unsigned";
        v_cmpx_ge_u16.twin(v_cmpx_le_u16) "Keep on the lanes where greater or equal, unsigned";
    }
    row(Vopc, "mask = f32 f32").with(&[WRITES_EXEC]) => {
        v_cmpx_lt_f32.twin(v_cmpx_gt_f32) "Keep on the lanes where less";
        v_cmpx_eq_f32.commutes() "Keep on the lanes where equal";
        v_cmpx_le_f32.twin(v_cmpx_ge_f32) "Keep on the lanes where less or equal";
        v_cmpx_gt_f32.twin(v_cmpx_lt_f32) "Keep on the lanes where greater";
        v_cmpx_lg_f32.commutes() "Keep on the lanes where less or greater";
        v_cmpx_ge_f32.twin(v_cmpx_le_f32) "Keep on the lanes where greater or equal";
        v_cmpx_o_f32.commutes() "Keep on the lanes where ordered";
        v_cmpx_u_f32.commutes() "Keep on the lanes where unordered";
        v_cmpx_nge_f32.twin(v_cmpx_nle_f32) "Keep on the lanes where less or unordered";
        v_cmpx_nlg_f32.commutes() "Keep on the lanes where equal or unordered";
        v_cmpx_ngt_f32.twin(v_cmpx_nlt_f32) "Keep on the lanes where less, equal or unordered";
        v_cmpx_nle_f32.twin(v_cmpx_nge_f32) "Keep on the lanes where greater or unordered";
        v_cmpx_neq_f32.commutes() "Keep on the lanes where not equal or unordered";
        v_cmpx_nlt_f32.twin(v_cmpx_ngt_f32) "Keep on the lanes where greater, equal or unordered";
    }
    row(Vopc, "mask = f32 b32").with(&[WRITES_EXEC]) => {
        v_cmpx_class_f32.with(&[CLASSIFIES]) "Keep on the lanes where the value is in one of a set of classes";
    }
    row(Vopc, "mask = b32 b32").with(&[WRITES_EXEC]) => {
        v_cmpx_lt_i32.twin(v_cmpx_gt_i32) "Keep on the lanes where less, signed";
        v_cmpx_eq_i32.commutes() "Keep on the lanes where equal, signed";
        v_cmpx_le_i32.twin(v_cmpx_ge_i32) "Keep on the lanes where less or equal, signed";
        v_cmpx_gt_i32.twin(v_cmpx_lt_i32) "Keep on the lanes where greater, signed";
        v_cmpx_ne_i32.commutes() "Keep on the lanes where not equal, signed";
        v_cmpx_ge_i32.twin(v_cmpx_le_i32) "Keep on the lanes where greater or equal, signed";
    }
    row(Vopc, "mask = b32 b32").with(&[WRITES_EXEC]) => {
        v_cmpx_lt_u32.twin(v_cmpx_gt_u32) "Keep on the lanes where less, unsigned";
        v_cmpx_eq_u32.commutes() "Keep on the lanes where equal, unsigned";
        v_cmpx_le_u32.twin(v_cmpx_ge_u32) "Keep on the lanes where less or equal, unsigned";
        v_cmpx_gt_u32.twin(v_cmpx_lt_u32) "Keep on the lanes where greater, unsigned";
        v_cmpx_ne_u32.commutes() "Keep on the lanes where not equal, unsigned";
        v_cmpx_ge_u32.twin(v_cmpx_le_u32) "Keep on the lanes where greater or equal, unsigned";
    }
    row(Vopc, "mask = f64 f64").with(&[WRITES_EXEC]) => {
        v_cmpx_lt_f64.twin(v_cmpx_gt_f64) "Keep on the lanes where less";
        v_cmpx_eq_f64.commutes() "Keep on the lanes where equal";
        v_cmpx_le_f64.twin(v_cmpx_ge_f64) "Keep on the lanes where less or equal";
        v_cmpx_gt_f64.twin(v_cmpx_lt_f64) "Keep on the lanes where greater";
        v_cmpx_lg_f64.commutes() "Keep on the lanes where less or greater";
        v_cmpx_ge_f64.twin(v_cmpx_le_f64) "Keep on the lanes where greater or equal";
        v_cmpx_o_f64.commutes() "Keep on the lanes where ordered";
        v_cmpx_u_f64.commutes() "Keep on the lanes where unordered";
        v_cmpx_nge_f64.twin(v_cmpx_nle_f64) "Keep on the lanes where less or unordered";
        v_cmpx_nlg_f64.commutes() "Keep on the lanes where equal or unordered";
        v_cmpx_ngt_f64.twin(v_cmpx_nlt_f64) "Keep on the lanes where less, equal or unordered";
        v_cmpx_nle_f64.twin(v_cmpx_nge_f64) "Keep on the lanes where greater or unordered";
        v_cmpx_neq_f64.commutes() "Keep on the lanes where not equal or unordered";
        v_cmpx_nlt_f64.twin(v_cmpx_ngt_f64) "Keep on the lanes where greater, equal or unordered";
    }
    row(Vopc, "mask = f64 b32").with(&[WRITES_EXEC]) => {
        v_cmpx_class_f64.with(&[CLASSIFIES]) "Keep on the lanes where the value is in one of a set of classes";
    }
    row(Vopc, "mask = i64 i64").with(&[WRITES_EXEC]) => {
        v_cmpx_lt_i64.twin(v_cmpx_gt_i64) "Keep on the lanes where less, signed";
        v_cmpx_eq_i64.commutes() "Keep on the lanes where equal, signed";
        v_cmpx_le_i64.twin(v_cmpx_ge_i64) "Keep on the lanes where less or equal, signed";
        v_cmpx_gt_i64.twin(v_cmpx_lt_i64) "Keep on the lanes where greater, signed";
        v_cmpx_ne_i64.commutes() "Keep on the lanes where not equal, signed";
        v_cmpx_ge_i64.twin(v_cmpx_le_i64) "Keep on the lanes where greater or equal, signed";
    }
    row(Vopc, "mask = b64 b64").with(&[WRITES_EXEC]) => {
        v_cmpx_lt_u64.twin(v_cmpx_gt_u64) "Keep on the lanes where less, unsigned";
        v_cmpx_eq_u64.commutes() "Keep on the lanes where equal, unsigned";
        v_cmpx_le_u64.twin(v_cmpx_ge_u64) "Keep on the lanes where less or equal, unsigned";
        v_cmpx_gt_u64.twin(v_cmpx_lt_u64) "Keep on the lanes where greater, unsigned";
        v_cmpx_ne_u64.commutes() "Keep on the lanes where not equal, unsigned";
        v_cmpx_ge_u64.twin(v_cmpx_le_u64) "Keep on the lanes where greater or equal, unsigned";
    }

    // The local data share
    row(Ds, "b32 = b32").with(&[LOADS]) => {
        ds_read_u8.gfx11("ds_load_u8") "Read an unsigned byte from LDS";
        ds_read_i8.gfx11("ds_load_i8") "Read a signed byte from LDS";
        ds_read_u16.gfx11("ds_load_u16") "Read an unsigned half from LDS";
        ds_read_i16.gfx11("ds_load_i16") "Read a signed half from LDS";
        ds_read_u8_d16.gfx11("ds_load_u8_d16").with(&[TIED]) "Read an unsigned byte from LDS into the low half";
        ds_read_u8_d16_hi.gfx11("ds_load_u8_d16_hi").with(&[TIED]) "Read an unsigned byte from LDS into the high half";
        ds_read_i8_d16.gfx11("ds_load_i8_d16").with(&[TIED]) "Read a signed byte from LDS into the low half";
        ds_read_i8_d16_hi.gfx11("ds_load_i8_d16_hi").with(&[TIED]) "Read a signed byte from LDS into the high half";
        ds_read_u16_d16.gfx11("ds_load_u16_d16").with(&[TIED]) "Read an unsigned half from LDS into the low half";
        ds_read_u16_d16_hi.gfx11("ds_load_u16_d16_hi").with(&[TIED]) "Read an unsigned half from LDS into the high half";
        ds_read_b32.gfx11("ds_load_b32") "Read a dword from LDS";
    }
    row(Ds, "= b32 b32").with(&[STORES]) => {
        ds_write_b8.gfx11("ds_store_b8") "Write a byte to LDS";
        ds_write_b16.gfx11("ds_store_b16") "Write a half to LDS";
        ds_write_b8_d16_hi.gfx11("ds_store_b8_d16_hi") "Write the third byte to LDS";
        ds_write_b16_d16_hi.gfx11("ds_store_b16_d16_hi") "Write the high half to LDS";
        ds_write_b32.gfx11("ds_store_b32") "Write a dword to LDS";
    }
    row(Ds, "b64 = b32").with(&[LOADS]) => { ds_read_b64.gfx11("ds_load_b64") "Read 2 dwords from LDS"; }
    row(Ds, "= b32 b64").with(&[STORES]) => { ds_write_b64.gfx11("ds_store_b64") "Write 2 dwords to LDS"; }
    row(Ds, "b96 = b32").with(&[LOADS]) => { ds_read_b96.gfx11("ds_load_b96") "Read 3 dwords from LDS"; }
    row(Ds, "= b32 b96").with(&[STORES]) => { ds_write_b96.gfx11("ds_store_b96") "Write 3 dwords to LDS"; }
    row(Ds, "b128 = b32").with(&[LOADS]) => { ds_read_b128.gfx11("ds_load_b128") "Read 4 dwords from LDS"; }
    row(Ds, "= b32 b128").with(&[STORES]) => { ds_write_b128.gfx11("ds_store_b128") "Write 4 dwords to LDS"; }
    row(Ds, "b64 = b32").with(&[LOADS, PAIRED]) => {
        ds_read2_b32.gfx11("ds_load_2addr_b32") "Read two places of LDS";
        ds_read2st64_b32.gfx11("ds_load_2addr_stride64_b32") "Read two places of LDS, with offsets in units of 64";
    }
    row(Ds, "= b32 b32 b32").with(&[STORES, PAIRED]) => {
        ds_write2_b32.gfx11("ds_store_2addr_b32") "Write two places of LDS";
        ds_write2st64_b32.gfx11("ds_store_2addr_stride64_b32") "Write two places of LDS, with offsets in units of 64";
    }
    row(Ds, "= b32 b32").with(&[ATOMIC]) => {
        ds_add_u32 "Atomic addition in LDS";
        ds_sub_u32 "Atomic subtraction in LDS";
        ds_rsub_u32 "Atomic reversed subtraction in LDS";
        ds_inc_u32 "Atomic wrapping increment in LDS";
        ds_dec_u32 "Atomic wrapping decrement in LDS";
        ds_min_i32 "Atomic signed minimum in LDS";
        ds_max_i32 "Atomic signed maximum in LDS";
        ds_min_u32 "Atomic unsigned minimum in LDS";
        ds_max_u32 "Atomic unsigned maximum in LDS";
        ds_and_b32 "Atomic and in LDS";
        ds_or_b32 "Atomic or in LDS";
        ds_xor_b32 "Atomic exclusive or in LDS";
        ds_min_f32.gfx12("ds_min_num_f32") "Atomic floating-point minimum in LDS";
        ds_max_f32.gfx12("ds_max_num_f32") "Atomic floating-point maximum in LDS";
        ds_add_f32 "Atomic floating-point addition in LDS";
    }
    row(Ds, "= b32 b32 b32").with(&[ATOMIC]) => {
        ds_mskor_b32 "Atomically clear and set bits in LDS";
        ds_cmpst_b32.until(Gfx10) "Atomically compare with the first value and store the second";
        ds_cmpstore_b32.only_from(Gfx11) "Atomically store the first value if the second matches";
    }
    row(Ds, "b32 = b32 b32").with(&[ATOMIC]) => {
        ds_add_rtn_u32 "Atomic addition in LDS, returning the old value";
        ds_sub_rtn_u32 "Atomic subtraction in LDS, returning the old value";
        ds_rsub_rtn_u32 "Atomic reversed subtraction in LDS, returning the old value";
        ds_inc_rtn_u32 "Atomic wrapping increment in LDS, returning the old value";
        ds_dec_rtn_u32 "Atomic wrapping decrement in LDS, returning the old value";
        ds_min_rtn_i32 "Atomic signed minimum in LDS, returning the old value";
        ds_max_rtn_i32 "Atomic signed maximum in LDS, returning the old value";
        ds_min_rtn_u32 "Atomic unsigned minimum in LDS, returning the old value";
        ds_max_rtn_u32 "Atomic unsigned maximum in LDS, returning the old value";
        ds_and_rtn_b32 "Atomic and in LDS, returning the old value";
        ds_or_rtn_b32 "Atomic or in LDS, returning the old value";
        ds_xor_rtn_b32 "Atomic exclusive or in LDS, returning the old value";
        ds_min_rtn_f32.gfx12("ds_min_num_rtn_f32") "Atomic floating-point minimum in LDS, returning the old value";
        ds_max_rtn_f32.gfx12("ds_max_num_rtn_f32") "Atomic floating-point maximum in LDS, returning the old value";
        ds_add_rtn_f32 "Atomic floating-point addition in LDS, returning the old value";
        ds_wrxchg_rtn_b32.gfx11("ds_storexchg_rtn_b32") "Atomic exchange in LDS";
    }
    row(Ds, "b32 = b32 b32 b32").with(&[ATOMIC]) => {
        ds_mskor_rtn_b32 "Atomically clear and set bits in LDS, returning the old value";
        ds_cmpst_rtn_b32.until(Gfx10) "Atomically compare with the first value and store the second, returning the old value";
        ds_cmpstore_rtn_b32.only_from(Gfx11) "Atomically store the first value if the second matches, returning the old value";
    }
    row(Ds, "b128 = b32").with(&[LOADS, PAIRED]) => {
        ds_read2_b64.gfx11("ds_load_2addr_b64") "Read two places of LDS";
        ds_read2st64_b64.gfx11("ds_load_2addr_stride64_b64") "Read two places of LDS, with offsets in units of 64";
    }
    row(Ds, "= b32 b64 b64").with(&[STORES, PAIRED]) => {
        ds_write2_b64.gfx11("ds_store_2addr_b64") "Write two places of LDS";
        ds_write2st64_b64.gfx11("ds_store_2addr_stride64_b64") "Write two places of LDS, with offsets in units of 64";
    }
    row(Ds, "= b32 b64").with(&[ATOMIC]) => {
        ds_add_u64 "Atomic addition in LDS";
        ds_sub_u64 "Atomic subtraction in LDS";
        ds_rsub_u64 "Atomic reversed subtraction in LDS";
        ds_inc_u64 "Atomic wrapping increment in LDS";
        ds_dec_u64 "Atomic wrapping decrement in LDS";
        ds_min_i64 "Atomic signed minimum in LDS";
        ds_max_i64 "Atomic signed maximum in LDS";
        ds_min_u64 "Atomic unsigned minimum in LDS";
        ds_max_u64 "Atomic unsigned maximum in LDS";
        ds_and_b64 "Atomic and in LDS";
        ds_or_b64 "Atomic or in LDS";
        ds_xor_b64 "Atomic exclusive or in LDS";
        ds_min_f64.gfx12("ds_min_num_f64") "Atomic floating-point minimum in LDS";
        ds_max_f64.gfx12("ds_max_num_f64") "Atomic floating-point maximum in LDS";
    }
    row(Ds, "= b32 b64 b64").with(&[ATOMIC]) => {
        ds_mskor_b64 "Atomically clear and set bits in LDS";
        ds_cmpst_b64.until(Gfx10) "Atomically compare with the first value and store the second";
        ds_cmpstore_b64.only_from(Gfx11) "Atomically store the first value if the second matches";
    }
    row(Ds, "b64 = b32 b64").with(&[ATOMIC]) => {
        ds_add_rtn_u64 "Atomic addition in LDS, returning the old value";
        ds_sub_rtn_u64 "Atomic subtraction in LDS, returning the old value";
        ds_rsub_rtn_u64 "Atomic reversed subtraction in LDS, returning the old value";
        ds_inc_rtn_u64 "Atomic wrapping increment in LDS, returning the old value";
        ds_dec_rtn_u64 "Atomic wrapping decrement in LDS, returning the old value";
        ds_min_rtn_i64 "Atomic signed minimum in LDS, returning the old value";
        ds_max_rtn_i64 "Atomic signed maximum in LDS, returning the old value";
        ds_min_rtn_u64 "Atomic unsigned minimum in LDS, returning the old value";
        ds_max_rtn_u64 "Atomic unsigned maximum in LDS, returning the old value";
        ds_and_rtn_b64 "Atomic and in LDS, returning the old value";
        ds_or_rtn_b64 "Atomic or in LDS, returning the old value";
        ds_xor_rtn_b64 "Atomic exclusive or in LDS, returning the old value";
        ds_min_rtn_f64.gfx12("ds_min_num_rtn_f64") "Atomic floating-point minimum in LDS, returning the old value";
        ds_max_rtn_f64.gfx12("ds_max_num_rtn_f64") "Atomic floating-point maximum in LDS, returning the old value";
        ds_wrxchg_rtn_b64.gfx11("ds_storexchg_rtn_b64") "Atomic exchange in LDS";
    }
    row(Ds, "b64 = b32 b64 b64").with(&[ATOMIC]) => {
        ds_mskor_rtn_b64 "Atomically clear and set bits in LDS, returning the old value";
        ds_cmpst_rtn_b64.until(Gfx10) "Atomically compare with the first value and store the second, returning the old value";
        ds_cmpstore_rtn_b64.only_from(Gfx11) "Atomically store the first value if the second matches, returning the old value";
    }
    row(Ds, "b32 = b32").with(&[CROSS_LANE]) => {
        ds_swizzle_b32 "Each lane reads the lane that a fixed pattern gives";
    }
    row(Ds, "b32 = b32 b32").with(&[CROSS_LANE]) => {
        ds_permute_b32 "Each lane sends a value to the lane that it addresses";
        ds_bpermute_b32 "Each lane reads the lane that it addresses";
    }
    row(Ds, "b32 =").with(&[ATOMIC, READS_M0, CROSS_LANE]) => {
        ds_append "Add the number of active lanes to a counter in LDS";
        ds_consume "Take the number of active lanes from a counter in LDS";
    }
    row(Ds, "= b32 b32").with(&[ATOMIC]) => {
        ds_pk_add_f16.only(&[Gfx942, Gfx12]) "Atomic addition of pairs of halves in LDS";
        ds_pk_add_bf16.only(&[Gfx942, Gfx12]) "Atomic addition of pairs of bfloats in LDS";
        ds_sub_clamp_u32.since(Gfx12) "Atomic saturating subtraction in LDS";
        ds_cond_sub_u32.since(Gfx12) "Atomic conditional subtraction in LDS";
    }
    row(Ds, "= b32 b64").with(&[ATOMIC]).since(Gfx90a) => {
        ds_add_f64 "Atomic floating-point addition in LDS";
    }
    row(Ds, "b32 = b32 b32").with(&[ATOMIC]) => {
        ds_pk_add_rtn_f16.only(&[Gfx942, Gfx12]) "Atomic addition of pairs of halves in LDS, returning the old value";
        ds_pk_add_rtn_bf16.only(&[Gfx942, Gfx12]) "Atomic addition of pairs of bfloats in LDS, returning the old value";
        ds_sub_clamp_rtn_u32.since(Gfx12) "Atomic saturating subtraction in LDS, returning the old value";
        ds_cond_sub_rtn_u32.since(Gfx12) "Atomic conditional subtraction in LDS, returning the old value";
    }
    row(Ds, "b64 = b32 b64").with(&[ATOMIC]).since(Gfx90a) => {
        ds_add_rtn_f64 "Atomic floating-point addition in LDS, returning the old value";
    }
    row(Ds, "b64 = b32").with(&[LOADS, CROSS_LANE]).since(Gfx942).needs(Gfx950Insts) => {
        ds_read_b64_tr_b8 "Read bytes from LDS, transposed within each row of 16 lanes";
        ds_read_b64_tr_b16 "Read halves from LDS, transposed within each row of 16 lanes";
    }

    // Memory through generic pointers
    row(Flat, "b32 = b64").with(&[LOADS]) => {
        flat_load_ubyte.gfx11("flat_load_u8") "Load an unsigned byte";
        flat_load_sbyte.gfx11("flat_load_i8") "Load a signed byte";
        flat_load_ushort.gfx11("flat_load_u16") "Load an unsigned half";
        flat_load_sshort.gfx11("flat_load_i16") "Load a signed half";
        flat_load_ubyte_d16.gfx11("flat_load_d16_u8").with(&[TIED]) "Load an unsigned byte into the low half";
        flat_load_ubyte_d16_hi.gfx11("flat_load_d16_hi_u8").with(&[TIED]) "Load an unsigned byte into the high half";
        flat_load_sbyte_d16.gfx11("flat_load_d16_i8").with(&[TIED]) "Load a signed byte into the low half";
        flat_load_sbyte_d16_hi.gfx11("flat_load_d16_hi_i8").with(&[TIED]) "Load a signed byte into the high half";
        flat_load_short_d16.gfx11("flat_load_d16_b16").with(&[TIED]) "Load 16 bits into the low half";
        flat_load_short_d16_hi.gfx11("flat_load_d16_hi_b16").with(&[TIED]) "Load 16 bits into the high half";
        flat_load_dword.gfx11("flat_load_b32") "Load a dword";
    }
    row(Flat, "= b64 b32").with(&[STORES]) => {
        flat_store_byte.gfx11("flat_store_b8") "Store a byte";
        flat_store_short.gfx11("flat_store_b16") "Store a half";
        flat_store_byte_d16_hi.gfx11("flat_store_d16_hi_b8") "Store the third byte";
        flat_store_short_d16_hi.gfx11("flat_store_d16_hi_b16") "Store the high half";
        flat_store_dword.gfx11("flat_store_b32") "Store a dword";
    }
    row(Flat, "b64 = b64").with(&[LOADS]) => { flat_load_dwordx2.gfx11("flat_load_b64") "Load 2 dwords"; }
    row(Flat, "= b64 b64").with(&[STORES]) => { flat_store_dwordx2.gfx11("flat_store_b64") "Store 2 dwords"; }
    row(Flat, "b96 = b64").with(&[LOADS]) => { flat_load_dwordx3.gfx11("flat_load_b96") "Load 3 dwords"; }
    row(Flat, "= b64 b96").with(&[STORES]) => { flat_store_dwordx3.gfx11("flat_store_b96") "Store 3 dwords"; }
    row(Flat, "b128 = b64").with(&[LOADS]) => { flat_load_dwordx4.gfx11("flat_load_b128") "Load 4 dwords"; }
    row(Flat, "= b64 b128").with(&[STORES]) => { flat_store_dwordx4.gfx11("flat_store_b128") "Store 4 dwords"; }
    row(Flat, "b32 = b64 b32").with(&[ATOMIC]) => {
        flat_atomic_swap.gfx11("flat_atomic_swap_b32") "Atomic exchange";
        flat_atomic_add.gfx11("flat_atomic_add_u32") "Atomic addition";
        flat_atomic_sub.gfx11("flat_atomic_sub_u32") "Atomic subtraction";
        flat_atomic_smin.gfx11("flat_atomic_min_i32") "Atomic signed minimum";
        flat_atomic_umin.gfx11("flat_atomic_min_u32") "Atomic unsigned minimum";
        flat_atomic_smax.gfx11("flat_atomic_max_i32") "Atomic signed maximum";
        flat_atomic_umax.gfx11("flat_atomic_max_u32") "Atomic unsigned maximum";
        flat_atomic_and.gfx11("flat_atomic_and_b32") "Atomic and";
        flat_atomic_or.gfx11("flat_atomic_or_b32") "Atomic or";
        flat_atomic_xor.gfx11("flat_atomic_xor_b32") "Atomic exclusive or";
        flat_atomic_inc.gfx11("flat_atomic_inc_u32") "Atomic wrapping increment";
        flat_atomic_dec.gfx11("flat_atomic_dec_u32") "Atomic wrapping decrement";
        flat_atomic_fmin.gfx11("flat_atomic_min_f32").since(Gfx10).needs(AtomicFminFmaxFlatF32).gfx12("flat_atomic_min_num_f32") "Atomic floating-point minimum";
        flat_atomic_fmax.gfx11("flat_atomic_max_f32").since(Gfx10).needs(AtomicFminFmaxFlatF32).gfx12("flat_atomic_max_num_f32") "Atomic floating-point maximum";
        flat_atomic_add_f32.since(Gfx11).needs(FlatAtomicFaddF32Inst).also_from(Gfx942) "Atomic floating-point addition";
    }
    row(Flat, "b32 = b64 b64").with(&[ATOMIC]) => {
        flat_atomic_cmpswap.gfx11("flat_atomic_cmpswap_b32") "Atomically store the first value if the second matches";
    }
    row(Flat, "b64 = b64 b64").with(&[ATOMIC]) => {
        flat_atomic_swap_x2.gfx11("flat_atomic_swap_b64") "Atomic exchange";
        flat_atomic_add_x2.gfx11("flat_atomic_add_u64") "Atomic addition";
        flat_atomic_sub_x2.gfx11("flat_atomic_sub_u64") "Atomic subtraction";
        flat_atomic_smin_x2.gfx11("flat_atomic_min_i64") "Atomic signed minimum";
        flat_atomic_umin_x2.gfx11("flat_atomic_min_u64") "Atomic unsigned minimum";
        flat_atomic_smax_x2.gfx11("flat_atomic_max_i64") "Atomic signed maximum";
        flat_atomic_umax_x2.gfx11("flat_atomic_max_u64") "Atomic unsigned maximum";
        flat_atomic_and_x2.gfx11("flat_atomic_and_b64") "Atomic and";
        flat_atomic_or_x2.gfx11("flat_atomic_or_b64") "Atomic or";
        flat_atomic_xor_x2.gfx11("flat_atomic_xor_b64") "Atomic exclusive or";
        flat_atomic_inc_x2.gfx11("flat_atomic_inc_u64") "Atomic wrapping increment";
        flat_atomic_dec_x2.gfx11("flat_atomic_dec_u64") "Atomic wrapping decrement";
        flat_atomic_fmin_x2.since(Gfx10).until(Gfx10).needs(AtomicFminFmaxFlatF64).also_from(Gfx90a).gfx90a("flat_atomic_min_f64") "Atomic floating-point minimum";
        flat_atomic_fmax_x2.since(Gfx10).until(Gfx10).needs(AtomicFminFmaxFlatF64).also_from(Gfx90a).gfx90a("flat_atomic_max_f64") "Atomic floating-point maximum";
    }
    row(Flat, "b64 = b64 b128").with(&[ATOMIC]) => {
        flat_atomic_cmpswap_x2.gfx11("flat_atomic_cmpswap_b64") "Atomically store the first value if the second matches";
    }
    row(Flat, "b32 = b64 b32").with(&[ATOMIC]) => {
        flat_atomic_pk_add_f16.only(&[Gfx942, Gfx12]) "Atomic addition of pairs of halves";
        flat_atomic_pk_add_bf16.only(&[Gfx942, Gfx12]) "Atomic addition of pairs of bfloats";
        flat_atomic_sub_clamp_u32.since(Gfx12) "Atomic subtraction that stops at zero";
        flat_atomic_cond_sub_u32.since(Gfx12) "Atomic subtraction, unless it would borrow";
    }
    row(Flat, "b64 = b64 b64").with(&[ATOMIC]).since(Gfx90a) => {
        flat_atomic_add_f64 "Atomic floating-point addition";
    }

    // Global memory
    row(Global, "b32 = address base:b64").with(&[LOADS]) => {
        global_load_ubyte.gfx11("global_load_u8") "Load an unsigned byte";
        global_load_sbyte.gfx11("global_load_i8") "Load a signed byte";
        global_load_ushort.gfx11("global_load_u16") "Load an unsigned half";
        global_load_sshort.gfx11("global_load_i16") "Load a signed half";
        global_load_ubyte_d16.gfx11("global_load_d16_u8").with(&[TIED]) "Load an unsigned byte into the low half";
        global_load_ubyte_d16_hi.gfx11("global_load_d16_hi_u8").with(&[TIED]) "Load an unsigned byte into the high half";
        global_load_sbyte_d16.gfx11("global_load_d16_i8").with(&[TIED]) "Load a signed byte into the low half";
        global_load_sbyte_d16_hi.gfx11("global_load_d16_hi_i8").with(&[TIED]) "Load a signed byte into the high half";
        global_load_short_d16.gfx11("global_load_d16_b16").with(&[TIED]) "Load 16 bits into the low half";
        global_load_short_d16_hi.gfx11("global_load_d16_hi_b16").with(&[TIED]) "Load 16 bits into the high half";
        global_load_dword.gfx11("global_load_b32") "Load a dword";
    }
    row(Global, "= address b32 base:b64").with(&[STORES]) => {
        global_store_byte.gfx11("global_store_b8") "Store a byte";
        global_store_short.gfx11("global_store_b16") "Store a half";
        global_store_byte_d16_hi.gfx11("global_store_d16_hi_b8") "Store the third byte";
        global_store_short_d16_hi.gfx11("global_store_d16_hi_b16") "Store the high half";
        global_store_dword.gfx11("global_store_b32") "Store a dword";
    }
    row(Global, "b64 = address base:b64").with(&[LOADS]) => {
        global_load_dwordx2.gfx11("global_load_b64") "Load 2 dwords";
    }
    row(Global, "= address b64 base:b64").with(&[STORES]) => {
        global_store_dwordx2.gfx11("global_store_b64") "Store 2 dwords";
    }
    row(Global, "b96 = address base:b64").with(&[LOADS]) => {
        global_load_dwordx3.gfx11("global_load_b96") "Load 3 dwords";
    }
    row(Global, "= address b96 base:b64").with(&[STORES]) => {
        global_store_dwordx3.gfx11("global_store_b96") "Store 3 dwords";
    }
    row(Global, "b128 = address base:b64").with(&[LOADS]) => {
        global_load_dwordx4.gfx11("global_load_b128") "Load 4 dwords";
    }
    row(Global, "= address b128 base:b64").with(&[STORES]) => {
        global_store_dwordx4.gfx11("global_store_b128") "Store 4 dwords";
    }
    row(Global, "b32 = address b32 base:b64").with(&[ATOMIC]) => {
        global_atomic_swap.gfx11("global_atomic_swap_b32") "Atomic exchange";
        global_atomic_add.gfx11("global_atomic_add_u32") "Atomic addition";
        global_atomic_sub.gfx11("global_atomic_sub_u32") "Atomic subtraction";
        global_atomic_smin.gfx11("global_atomic_min_i32") "Atomic signed minimum";
        global_atomic_umin.gfx11("global_atomic_min_u32") "Atomic unsigned minimum";
        global_atomic_smax.gfx11("global_atomic_max_i32") "Atomic signed maximum";
        global_atomic_umax.gfx11("global_atomic_max_u32") "Atomic unsigned maximum";
        global_atomic_and.gfx11("global_atomic_and_b32") "Atomic and";
        global_atomic_or.gfx11("global_atomic_or_b32") "Atomic or";
        global_atomic_xor.gfx11("global_atomic_xor_b32") "Atomic exclusive or";
        global_atomic_inc.gfx11("global_atomic_inc_u32") "Atomic wrapping increment";
        global_atomic_dec.gfx11("global_atomic_dec_u32") "Atomic wrapping decrement";
        global_atomic_fmin.gfx11("global_atomic_min_f32").since(Gfx10).needs(AtomicFminFmaxGlobalF32).gfx12("global_atomic_min_num_f32") "Atomic floating-point minimum";
        global_atomic_fmax.gfx11("global_atomic_max_f32").since(Gfx10).needs(AtomicFminFmaxGlobalF32).gfx12("global_atomic_max_num_f32") "Atomic floating-point maximum";
        global_atomic_add_f32.since(Gfx11).needs(AtomicFaddRtnInsts).also_from(Gfx90a) "Atomic floating-point addition";
        global_atomic_csub.gfx11("global_atomic_csub_u32").since(Gfx10).needs(Gfx10_3Insts).gfx12("global_atomic_sub_clamp_u32") "Atomic subtraction that stops at zero";
    }
    row(Global, "b32 = address b64 base:b64").with(&[ATOMIC]) => {
        global_atomic_cmpswap.gfx11("global_atomic_cmpswap_b32") "Atomically store the first value if the second matches";
    }
    row(Global, "b64 = address b64 base:b64").with(&[ATOMIC]) => {
        global_atomic_swap_x2.gfx11("global_atomic_swap_b64") "Atomic exchange";
        global_atomic_add_x2.gfx11("global_atomic_add_u64") "Atomic addition";
        global_atomic_sub_x2.gfx11("global_atomic_sub_u64") "Atomic subtraction";
        global_atomic_smin_x2.gfx11("global_atomic_min_i64") "Atomic signed minimum";
        global_atomic_umin_x2.gfx11("global_atomic_min_u64") "Atomic unsigned minimum";
        global_atomic_smax_x2.gfx11("global_atomic_max_i64") "Atomic signed maximum";
        global_atomic_umax_x2.gfx11("global_atomic_max_u64") "Atomic unsigned maximum";
        global_atomic_and_x2.gfx11("global_atomic_and_b64") "Atomic and";
        global_atomic_or_x2.gfx11("global_atomic_or_b64") "Atomic or";
        global_atomic_xor_x2.gfx11("global_atomic_xor_b64") "Atomic exclusive or";
        global_atomic_inc_x2.gfx11("global_atomic_inc_u64") "Atomic wrapping increment";
        global_atomic_dec_x2.gfx11("global_atomic_dec_u64") "Atomic wrapping decrement";
        global_atomic_fmin_x2.since(Gfx10).until(Gfx10).needs(AtomicFminFmaxGlobalF64).also_from(Gfx90a).gfx90a("global_atomic_min_f64") "Atomic floating-point minimum";
        global_atomic_fmax_x2.since(Gfx10).until(Gfx10).needs(AtomicFminFmaxGlobalF64).also_from(Gfx90a).gfx90a("global_atomic_max_f64") "Atomic floating-point maximum";
    }
    row(Global, "b64 = address b128 base:b64").with(&[ATOMIC]) => {
        global_atomic_cmpswap_x2.gfx11("global_atomic_cmpswap_b64") "Atomically store the first value if the second matches";
    }
    row(Global, "b32 = address b32 base:b64").with(&[ATOMIC]) => {
        global_atomic_pk_add_f16.only(&[Gfx90a, Gfx942, Gfx12]) "Atomic addition of pairs of halves";
        global_atomic_pk_add_bf16.only(&[Gfx942, Gfx12]) "Atomic addition of pairs of bfloats";
        global_atomic_cond_sub_u32.since(Gfx12) "Atomic subtraction, unless it would borrow";
    }
    row(Global, "b64 = address b64 base:b64").with(&[ATOMIC]).since(Gfx90a) => {
        global_atomic_add_f64 "Atomic floating-point addition";
    }
    row(Global, "= address base:b64").with(&[LOADS, STORES, READS_M0, TO_LDS]).until(Gfx10) => {
        global_load_lds_ubyte.written_as("global_load_ubyte", &[Gfx9, Gfx908, Gfx90a, Gfx10]) "Load an unsigned byte to LDS";
        global_load_lds_ushort.written_as("global_load_ushort", &[Gfx9, Gfx908, Gfx90a, Gfx10]) "Load an unsigned half to LDS";
        global_load_lds_dword.written_as("global_load_dword", &[Gfx9, Gfx908, Gfx90a, Gfx10]) "Load a dword to LDS";
        global_load_lds_dwordx3.since(Gfx942).needs(Gfx950Insts) "Load 3 dwords to LDS";
        global_load_lds_dwordx4.since(Gfx942).needs(Gfx950Insts) "Load 4 dwords to LDS";
    }
    row(Global, "=").with(&[SIDE_EFFECTS]).only_from(Gfx12) => {
        global_inv "Invalidate the caches within a scope";
        global_wb "Write back the caches within a scope";
        global_wbinv "Write back and invalidate the caches within a scope";
    }

    // Scratch memory
    row(Scratch, "b32 = address base:b32").with(&[LOADS]) => {
        scratch_load_ubyte.gfx11("scratch_load_u8") "Load an unsigned byte";
        scratch_load_sbyte.gfx11("scratch_load_i8") "Load a signed byte";
        scratch_load_ushort.gfx11("scratch_load_u16") "Load an unsigned half";
        scratch_load_sshort.gfx11("scratch_load_i16") "Load a signed half";
        scratch_load_ubyte_d16.gfx11("scratch_load_d16_u8").with(&[TIED]) "Load an unsigned byte into the low half";
        scratch_load_ubyte_d16_hi.gfx11("scratch_load_d16_hi_u8").with(&[TIED]) "Load an unsigned byte into the high half";
        scratch_load_sbyte_d16.gfx11("scratch_load_d16_i8").with(&[TIED]) "Load a signed byte into the low half";
        scratch_load_sbyte_d16_hi.gfx11("scratch_load_d16_hi_i8").with(&[TIED]) "Load a signed byte into the high half";
        scratch_load_short_d16.gfx11("scratch_load_d16_b16").with(&[TIED]) "Load 16 bits into the low half";
        scratch_load_short_d16_hi.gfx11("scratch_load_d16_hi_b16").with(&[TIED]) "Load 16 bits into the high half";
        scratch_load_dword.gfx11("scratch_load_b32") "Load a dword";
    }
    row(Scratch, "= address b32 base:b32").with(&[STORES]) => {
        scratch_store_byte.gfx11("scratch_store_b8") "Store a byte";
        scratch_store_short.gfx11("scratch_store_b16") "Store a half";
        scratch_store_byte_d16_hi.gfx11("scratch_store_d16_hi_b8") "Store the third byte";
        scratch_store_short_d16_hi.gfx11("scratch_store_d16_hi_b16") "Store the high half";
        scratch_store_dword.gfx11("scratch_store_b32") "Store a dword";
    }
    row(Scratch, "b64 = address base:b32").with(&[LOADS]) => {
        scratch_load_dwordx2.gfx11("scratch_load_b64") "Load 2 dwords";
    }
    row(Scratch, "= address b64 base:b32").with(&[STORES]) => {
        scratch_store_dwordx2.gfx11("scratch_store_b64") "Store 2 dwords";
    }
    row(Scratch, "b96 = address base:b32").with(&[LOADS]) => {
        scratch_load_dwordx3.gfx11("scratch_load_b96") "Load 3 dwords";
    }
    row(Scratch, "= address b96 base:b32").with(&[STORES]) => {
        scratch_store_dwordx3.gfx11("scratch_store_b96") "Store 3 dwords";
    }
    row(Scratch, "b128 = address base:b32").with(&[LOADS]) => {
        scratch_load_dwordx4.gfx11("scratch_load_b128") "Load 4 dwords";
    }
    row(Scratch, "= address b128 base:b32").with(&[STORES]) => {
        scratch_store_dwordx4.gfx11("scratch_store_b128") "Store 4 dwords";
    }

    // Buffers
    row(Buffer, "b32 = address s:b128 c:b32").with(&[LOADS]) => {
        buffer_load_ubyte.gfx11("buffer_load_u8") "Load an unsigned byte";
        buffer_load_sbyte.gfx11("buffer_load_i8") "Load a signed byte";
        buffer_load_ushort.gfx11("buffer_load_u16") "Load an unsigned half";
        buffer_load_sshort.gfx11("buffer_load_i16") "Load a signed half";
        buffer_load_ubyte_d16.gfx11("buffer_load_d16_u8").with(&[TIED]) "Load an unsigned byte into the low half";
        buffer_load_ubyte_d16_hi.gfx11("buffer_load_d16_hi_u8").with(&[TIED]) "Load an unsigned byte into the high half";
        buffer_load_sbyte_d16.gfx11("buffer_load_d16_i8").with(&[TIED]) "Load a signed byte into the low half";
        buffer_load_sbyte_d16_hi.gfx11("buffer_load_d16_hi_i8").with(&[TIED]) "Load a signed byte into the high half";
        buffer_load_short_d16.gfx11("buffer_load_d16_b16").with(&[TIED]) "Load 16 bits into the low half";
        buffer_load_short_d16_hi.gfx11("buffer_load_d16_hi_b16").with(&[TIED]) "Load 16 bits into the high half";
        buffer_load_dword.gfx11("buffer_load_b32") "Load a dword";
    }
    row(Buffer, "= b32 address s:b128 c:b32").with(&[STORES]) => {
        buffer_store_byte.gfx11("buffer_store_b8") "Store a byte";
        buffer_store_short.gfx11("buffer_store_b16") "Store a half";
        buffer_store_byte_d16_hi.gfx11("buffer_store_d16_hi_b8") "Store the third byte";
        buffer_store_short_d16_hi.gfx11("buffer_store_d16_hi_b16") "Store the high half";
        buffer_store_dword.gfx11("buffer_store_b32") "Store a dword";
    }
    row(Buffer, "b64 = address s:b128 c:b32").with(&[LOADS]) => {
        buffer_load_dwordx2.gfx11("buffer_load_b64") "Load 2 dwords";
    }
    row(Buffer, "= b64 address s:b128 c:b32").with(&[STORES]) => {
        buffer_store_dwordx2.gfx11("buffer_store_b64") "Store 2 dwords";
    }
    row(Buffer, "b96 = address s:b128 c:b32").with(&[LOADS]) => {
        buffer_load_dwordx3.gfx11("buffer_load_b96") "Load 3 dwords";
    }
    row(Buffer, "= b96 address s:b128 c:b32").with(&[STORES]) => {
        buffer_store_dwordx3.gfx11("buffer_store_b96") "Store 3 dwords";
    }
    row(Buffer, "b128 = address s:b128 c:b32").with(&[LOADS]) => {
        buffer_load_dwordx4.gfx11("buffer_load_b128") "Load 4 dwords";
    }
    row(Buffer, "= b128 address s:b128 c:b32").with(&[STORES]) => {
        buffer_store_dwordx4.gfx11("buffer_store_b128") "Store 4 dwords";
    }
    row(Buffer, "= b32 address s:b128 c:b32").with(&[ATOMIC]) => {
        buffer_atomic_swap.gfx11("buffer_atomic_swap_b32") "Atomic exchange";
        buffer_atomic_add.gfx11("buffer_atomic_add_u32") "Atomic addition";
        buffer_atomic_sub.gfx11("buffer_atomic_sub_u32") "Atomic subtraction";
        buffer_atomic_smin.gfx11("buffer_atomic_min_i32") "Atomic signed minimum";
        buffer_atomic_umin.gfx11("buffer_atomic_min_u32") "Atomic unsigned minimum";
        buffer_atomic_smax.gfx11("buffer_atomic_max_i32") "Atomic signed maximum";
        buffer_atomic_umax.gfx11("buffer_atomic_max_u32") "Atomic unsigned maximum";
        buffer_atomic_and.gfx11("buffer_atomic_and_b32") "Atomic and";
        buffer_atomic_or.gfx11("buffer_atomic_or_b32") "Atomic or";
        buffer_atomic_xor.gfx11("buffer_atomic_xor_b32") "Atomic exclusive or";
        buffer_atomic_inc.gfx11("buffer_atomic_inc_u32") "Atomic wrapping increment";
        buffer_atomic_dec.gfx11("buffer_atomic_dec_u32") "Atomic wrapping decrement";
        buffer_atomic_fmin.gfx11("buffer_atomic_min_f32").since(Gfx10).needs(AtomicFminFmaxGlobalF32).gfx12("buffer_atomic_min_num_f32") "Atomic floating-point minimum";
        buffer_atomic_fmax.gfx11("buffer_atomic_max_f32").since(Gfx10).needs(AtomicFminFmaxGlobalF32).gfx12("buffer_atomic_max_num_f32") "Atomic floating-point maximum";
        buffer_atomic_add_f32.since(Gfx11).needs(AtomicFaddRtnInsts).also_from(Gfx90a) "Atomic floating-point addition";
        buffer_atomic_csub.gfx11("buffer_atomic_csub_u32").since(Gfx10).needs(Gfx10_3Insts).gfx12("buffer_atomic_sub_clamp_u32") "Atomic subtraction that stops at zero";
    }
    row(Buffer, "= b64 address s:b128 c:b32").with(&[ATOMIC]) => {
        buffer_atomic_cmpswap.gfx11("buffer_atomic_cmpswap_b32") "Atomically store the first value if the second matches";
    }
    row(Buffer, "= b64 address s:b128 c:b32").with(&[ATOMIC]) => {
        buffer_atomic_swap_x2.gfx11("buffer_atomic_swap_b64") "Atomic exchange";
        buffer_atomic_add_x2.gfx11("buffer_atomic_add_u64") "Atomic addition";
        buffer_atomic_sub_x2.gfx11("buffer_atomic_sub_u64") "Atomic subtraction";
        buffer_atomic_smin_x2.gfx11("buffer_atomic_min_i64") "Atomic signed minimum";
        buffer_atomic_umin_x2.gfx11("buffer_atomic_min_u64") "Atomic unsigned minimum";
        buffer_atomic_smax_x2.gfx11("buffer_atomic_max_i64") "Atomic signed maximum";
        buffer_atomic_umax_x2.gfx11("buffer_atomic_max_u64") "Atomic unsigned maximum";
        buffer_atomic_and_x2.gfx11("buffer_atomic_and_b64") "Atomic and";
        buffer_atomic_or_x2.gfx11("buffer_atomic_or_b64") "Atomic or";
        buffer_atomic_xor_x2.gfx11("buffer_atomic_xor_b64") "Atomic exclusive or";
        buffer_atomic_inc_x2.gfx11("buffer_atomic_inc_u64") "Atomic wrapping increment";
        buffer_atomic_dec_x2.gfx11("buffer_atomic_dec_u64") "Atomic wrapping decrement";
        buffer_atomic_fmin_x2.since(Gfx10).until(Gfx10).needs(AtomicFminFmaxGlobalF64).also_from(Gfx90a).gfx90a("buffer_atomic_min_f64") "Atomic floating-point minimum";
        buffer_atomic_fmax_x2.since(Gfx10).until(Gfx10).needs(AtomicFminFmaxGlobalF64).also_from(Gfx90a).gfx90a("buffer_atomic_max_f64") "Atomic floating-point maximum";
    }
    row(Buffer, "= b128 address s:b128 c:b32").with(&[ATOMIC]) => {
        buffer_atomic_cmpswap_x2.gfx11("buffer_atomic_cmpswap_b64") "Atomically store the first value if the second matches";
    }
    row(Buffer, "b32 = address s:b128 c:b32").with(&[LOADS]) => {
        buffer_load_format_x "Load 1 component in the resource's format";
    }
    row(Buffer, "= b32 address s:b128 c:b32").with(&[STORES]) => {
        buffer_store_format_x "Store 1 component in the resource's format";
    }
    row(Buffer, "b32 = address s:b128 c:b32").with(&[LOADS]) => {
        buffer_load_format_d16_x.gfx11("buffer_load_d16_format_x") "Load 1 component in the resource's format, as 16 bits";
    }
    row(Buffer, "= b32 address s:b128 c:b32").with(&[STORES]) => {
        buffer_store_format_d16_x.gfx11("buffer_store_d16_format_x") "Store 1 component of 16 bits in the resource's format";
    }
    row(Buffer, "b64 = address s:b128 c:b32").with(&[LOADS]) => {
        buffer_load_format_xy "Load 2 components in the resource's format";
    }
    row(Buffer, "= b64 address s:b128 c:b32").with(&[STORES]) => {
        buffer_store_format_xy "Store 2 components in the resource's format";
    }
    row(Buffer, "b32 = address s:b128 c:b32").with(&[LOADS]) => {
        buffer_load_format_d16_xy.gfx11("buffer_load_d16_format_xy") "Load 2 components in the resource's format, as 16 bits";
    }
    row(Buffer, "= b32 address s:b128 c:b32").with(&[STORES]) => {
        buffer_store_format_d16_xy.gfx11("buffer_store_d16_format_xy") "Store 2 components of 16 bits in the resource's format";
    }
    row(Buffer, "b96 = address s:b128 c:b32").with(&[LOADS]) => {
        buffer_load_format_xyz "Load 3 components in the resource's format";
    }
    row(Buffer, "= b96 address s:b128 c:b32").with(&[STORES]) => {
        buffer_store_format_xyz "Store 3 components in the resource's format";
    }
    row(Buffer, "b64 = address s:b128 c:b32").with(&[LOADS]) => {
        buffer_load_format_d16_xyz.gfx11("buffer_load_d16_format_xyz") "Load 3 components in the resource's format, as 16 bits";
    }
    row(Buffer, "= b64 address s:b128 c:b32").with(&[STORES]) => {
        buffer_store_format_d16_xyz.gfx11("buffer_store_d16_format_xyz") "Store 3 components of 16 bits in the resource's format";
    }
    row(Buffer, "b128 = address s:b128 c:b32").with(&[LOADS]) => {
        buffer_load_format_xyzw "Load 4 components in the resource's format";
    }
    row(Buffer, "= b128 address s:b128 c:b32").with(&[STORES]) => {
        buffer_store_format_xyzw "Store 4 components in the resource's format";
    }
    row(Buffer, "b64 = address s:b128 c:b32").with(&[LOADS]) => {
        buffer_load_format_d16_xyzw.gfx11("buffer_load_d16_format_xyzw") "Load 4 components in the resource's format, as 16 bits";
    }
    row(Buffer, "= b64 address s:b128 c:b32").with(&[STORES]) => {
        buffer_store_format_d16_xyzw.gfx11("buffer_store_d16_format_xyzw") "Store 4 components of 16 bits in the resource's format";
    }
    row(TypedBuffer, "b32 = address s:b128 c:b32").with(&[LOADS]) => {
        tbuffer_load_format_x "Load 1 component in the instruction's format";
    }
    row(TypedBuffer, "= b32 address s:b128 c:b32").with(&[STORES]) => {
        tbuffer_store_format_x "Store 1 component in the instruction's format";
    }
    row(TypedBuffer, "b32 = address s:b128 c:b32").with(&[LOADS]) => {
        tbuffer_load_format_d16_x.gfx11("tbuffer_load_d16_format_x") "Load 1 component in the instruction's format, as 16 bits";
    }
    row(TypedBuffer, "= b32 address s:b128 c:b32").with(&[STORES]) => {
        tbuffer_store_format_d16_x.gfx11("tbuffer_store_d16_format_x") "Store 1 component of 16 bits in the instruction's format";
    }
    row(TypedBuffer, "b64 = address s:b128 c:b32").with(&[LOADS]) => {
        tbuffer_load_format_xy "Load 2 components in the instruction's format";
    }
    row(TypedBuffer, "= b64 address s:b128 c:b32").with(&[STORES]) => {
        tbuffer_store_format_xy "Store 2 components in the instruction's format";
    }
    row(TypedBuffer, "b32 = address s:b128 c:b32").with(&[LOADS]) => {
        tbuffer_load_format_d16_xy.gfx11("tbuffer_load_d16_format_xy") "Load 2 components in the instruction's format, as 16 bits";
    }
    row(TypedBuffer, "= b32 address s:b128 c:b32").with(&[STORES]) => {
        tbuffer_store_format_d16_xy.gfx11("tbuffer_store_d16_format_xy") "Store 2 components of 16 bits in the instruction's format";
    }
    row(TypedBuffer, "b96 = address s:b128 c:b32").with(&[LOADS]) => {
        tbuffer_load_format_xyz "Load 3 components in the instruction's format";
    }
    row(TypedBuffer, "= b96 address s:b128 c:b32").with(&[STORES]) => {
        tbuffer_store_format_xyz "Store 3 components in the instruction's format";
    }
    row(TypedBuffer, "b64 = address s:b128 c:b32").with(&[LOADS]) => {
        tbuffer_load_format_d16_xyz.gfx11("tbuffer_load_d16_format_xyz") "Load 3 components in the instruction's format, as 16 bits";
    }
    row(TypedBuffer, "= b64 address s:b128 c:b32").with(&[STORES]) => {
        tbuffer_store_format_d16_xyz.gfx11("tbuffer_store_d16_format_xyz") "Store 3 components of 16 bits in the instruction's format";
    }
    row(TypedBuffer, "b128 = address s:b128 c:b32").with(&[LOADS]) => {
        tbuffer_load_format_xyzw "Load 4 components in the instruction's format";
    }
    row(TypedBuffer, "= b128 address s:b128 c:b32").with(&[STORES]) => {
        tbuffer_store_format_xyzw "Store 4 components in the instruction's format";
    }
    row(TypedBuffer, "b64 = address s:b128 c:b32").with(&[LOADS]) => {
        tbuffer_load_format_d16_xyzw.gfx11("tbuffer_load_d16_format_xyzw") "Load 4 components in the instruction's format, as 16 bits";
    }
    row(TypedBuffer, "= b64 address s:b128 c:b32").with(&[STORES]) => {
        tbuffer_store_format_d16_xyzw.gfx11("tbuffer_store_d16_format_xyzw") "Store 4 components of 16 bits in the instruction's format";
    }
    row(Buffer, "= b32 address s:b128 c:b32").with(&[ATOMIC]) => {
        buffer_atomic_pk_add_f16.only(&[Gfx90a, Gfx942, Gfx12]) "Atomic addition of pairs of halves";
        buffer_atomic_pk_add_bf16.only(&[Gfx942, Gfx12]).needs(AtomicBufferPkAddBf16Inst) "Atomic addition of pairs of bfloats";
        buffer_atomic_cond_sub_u32.since(Gfx12) "Atomic subtraction, unless it would borrow";
    }
    row(Buffer, "= b64 address s:b128 c:b32").with(&[ATOMIC]).since(Gfx90a) => {
        buffer_atomic_add_f64 "Atomic floating-point addition";
    }
    row(Buffer, "= address s:b128 c:b32").with(&[LOADS, STORES, READS_M0, TO_LDS]).until(Gfx10) => {
        buffer_load_lds_ubyte.written_as("buffer_load_ubyte", &[Gfx9, Gfx908, Gfx90a, Gfx942, Gfx10]) "Load an unsigned byte to LDS";
        buffer_load_lds_ushort.written_as("buffer_load_ushort", &[Gfx9, Gfx908, Gfx90a, Gfx942, Gfx10]) "Load an unsigned half to LDS";
        buffer_load_lds_dword.written_as("buffer_load_dword", &[Gfx9, Gfx908, Gfx90a, Gfx942, Gfx10]) "Load a dword to LDS";
        buffer_load_lds_dwordx3.written_as("buffer_load_dwordx3", &[Gfx942]).since(Gfx942).needs(Gfx950Insts) "Load 3 dwords to LDS";
        buffer_load_lds_dwordx4.written_as("buffer_load_dwordx4", &[Gfx942]).since(Gfx942).needs(Gfx950Insts) "Load 4 dwords to LDS";
    }
    row(Buffer, "=").with(&[SIDE_EFFECTS]) => {
        buffer_wbinvl1.until(Gfx90a) "Write back and invalidate the first-level cache";
        buffer_wbinvl1_vol.until(Gfx90a) "Write back and invalidate the volatile lines of the first-level cache";
        buffer_wbl2.since(Gfx90a) "Write back the second-level cache";
        buffer_invl2.since(Gfx90a).until(Gfx90a) "Invalidate the second-level cache";
        buffer_inv.since(Gfx942) "Invalidate the caches within a scope";
        buffer_gl0_inv.only_from(Gfx10).until(Gfx11) "Invalidate the level-0 cache";
        buffer_gl1_inv.only_from(Gfx10).until(Gfx11) "Invalidate the level-1 cache";
    }
}
