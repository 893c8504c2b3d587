//! What each instruction means. The match is exhaustive, so a new row of the instruction table stops the build here.
//!
//! A line gives a meaning, and then groups of instructions after their type: `U64 from U32 [v_mad_u64_u32]` has a
//! 64-bit result and 32-bit operands. The type of a packed instruction is that of each half.

use wavelens_gcn::isa::Op;

use super::Control::*;
use super::CrossLane::*;
use super::Layout::*;
use super::Meaning::*;
use super::Permutation::*;
use super::Shape::*;
use super::Tested::*;
use super::types::*;
use super::{EQUAL, GREATER, LESS, Semantics, UNORDERED, atomic, float, fp8, integer};
use crate::sim::waits::Queue;

macro_rules! types {
    () => {
        types!(B32)
    };
    ($both:ident) => {
        types!($both $both)
    };
    ($result:ident $operand:ident) => {
        Types { result: $result, operand: $operand }
    };
}

macro_rules! semantics {
    ($($meaning:expr => $($($result:ident $(from $operand:ident)?)? [$($op:ident)+])+;)*) => {
        #[deny(unreachable_patterns)]
        pub fn semantics(op: Op) -> Semantics {
            match op {
                $($($(Op::$op)|+ => Semantics { meaning: $meaning, types: types!($($result $($operand)?)?) },)+)*
            }
        }
    };
}

semantics! {
    // Integers and bits
    Compute(integer::MOVE, Plain) =>
        B32 [s_mov_b32 v_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32] B64 [s_mov_b64 v_mov_b64]
        I32 [s_movk_i32] B16 [v_mov_b16];
    Compute(integer::MOVE, IndexedSource) => B32 [s_movrels_b32 v_movrels_b32] B64 [s_movrels_b64];
    Compute(integer::MOVE, IndexedResult) => B32 [s_movreld_b32 v_movreld_b32] B64 [s_movreld_b64];
    Compute(integer::MOVE, Swap) => B32 [v_swap_b32] B16 [v_swap_b16];
    Compute(integer::MOVE, PackedMove) => B32 [v_pk_mov_b32];
    Compute(integer::SELECT_FIRST, Plain) =>
        B32 [s_cselect_b32 s_cmov_b32] B64 [s_cselect_b64 s_cmov_b64] I32 [s_cmovk_i32];
    Compute(integer::SELECT_SECOND, Plain) => B32 [v_cndmask_b32] B16 [v_cndmask_b16];
    Compute(integer::EXTEND, Plain) =>
        I32 from I8 [s_sext_i32_i8] I32 from I16 [s_sext_i32_i16 v_cvt_i32_i16] U32 from U16 [v_cvt_u32_u16];
    Compute(integer::PACK_SATURATED, Plain) => U16 from U32 [v_cvt_pk_u16_u32] I16 from I32 [v_cvt_pk_i16_i32];
    Compute(integer::SHIFT_AND_PACK_BYTES, Plain) => I8 from I32 [v_ashr_pk_i8_i32] U8 from I32 [v_ashr_pk_u8_i32];
    Compute(integer::ADD, Plain) =>
        U32 [s_add_u32 s_addc_u32 v_add_u32 v_add_co_u32 v_addc_co_u32] I32 [s_add_i32 s_addk_i32 v_add_i32]
        U16 [v_add_u16 v_pk_add_u16] I16 [v_add_i16 v_pk_add_i16] U64 [s_add_nc_u64];
    Compute(integer::SUB, Plain) =>
        U32 [s_sub_u32 s_subb_u32 v_sub_u32 v_sub_co_u32 v_subb_co_u32] I32 [s_sub_i32 v_sub_i32]
        U16 [v_sub_u16 v_pk_sub_u16] I16 [v_sub_i16 v_pk_sub_i16] U64 [s_sub_nc_u64];
    Compute(integer::SUB_REV, ReversedSub) => U32 [v_subrev_u32 v_subrev_co_u32 v_subbrev_co_u32] U16 [v_subrev_u16];
    Compute(integer::ADD3, Plain) => U32 [v_add3_u32];
    Compute(integer::ABS, Plain) => I32 [s_abs_i32];
    Compute(integer::ABS_DIFF, Plain) => I32 [s_absdiff_i32];
    Compute(integer::MUL, Plain) =>
        I32 [s_mul_i32 s_mulk_i32] I32 from I24 [v_mul_i32_i24] U32 from U24 [v_mul_u32_u24] U32 [v_mul_lo_u32]
        U16 [v_mul_lo_u16 v_pk_mul_lo_u16] U64 [s_mul_u64];
    Compute(integer::MUL_HI, Plain) =>
        U32 [s_mul_hi_u32 v_mul_hi_u32] I32 [s_mul_hi_i32 v_mul_hi_i32] I32 from I24 [v_mul_hi_i32_i24]
        U32 from U24 [v_mul_hi_u32_u24];
    Compute(integer::MAD, Plain) =>
        I32 from I24 [v_mad_i32_i24] U32 from U24 [v_mad_u32_u24] U16 [v_mad_u16 v_mad_legacy_u16 v_pk_mad_u16]
        I16 [v_mad_i16 v_mad_legacy_i16 v_pk_mad_i16] U32 from U16 [v_mad_u32_u16] I32 from I16 [v_mad_i32_i16];
    Compute(integer::MAD_WITH_CARRY, Plain) => U64 from U32 [v_mad_u64_u32] I64 from I32 [v_mad_i64_i32];
    Compute(integer::DOT, Dot) =>
        I32 from I16 [v_dot2_i32_i16 v_dot2c_i32_i16] U32 from U16 [v_dot2_u32_u16]
        I32 from I8 [v_dot4_i32_i8 v_dot4c_i32_i8] I32 from I4 [v_dot8_i32_i4 v_dot8c_i32_i4]
        U32 from U8 [v_dot4_u32_u8] U32 from U4 [v_dot8_u32_u4];
    Compute(integer::DOT_MIXED_SIGNS, Dot) => I32 from I8 [v_dot4_i32_iu8] I32 from I4 [v_dot8_i32_iu4];
    Compute(integer::SAD, Plain) => U8 [v_sad_u8] U16 [v_sad_u16] U32 [v_sad_u32];
    Compute(integer::SAD_HI, Plain) => U8 [v_sad_hi_u8];
    Compute(integer::MASKED_SAD, Plain) => U8 [v_msad_u8];
    Compute(integer::LERP, Plain) => U8 [v_lerp_u8];
    Compute(integer::MIN, Plain) =>
        I32 [s_min_i32 v_min_i32] U32 [s_min_u32 v_min_u32] I16 [v_min_i16 v_pk_min_i16] U16 [v_min_u16 v_pk_min_u16];
    Compute(integer::MAX, Plain) =>
        I32 [s_max_i32 v_max_i32] U32 [s_max_u32 v_max_u32] I16 [v_max_i16 v_pk_max_i16] U16 [v_max_u16 v_pk_max_u16];
    Compute(integer::MIN3, Plain) => I32 [v_min3_i32] U32 [v_min3_u32] I16 [v_min3_i16] U16 [v_min3_u16];
    Compute(integer::MAX3, Plain) => I32 [v_max3_i32] U32 [v_max3_u32] I16 [v_max3_i16] U16 [v_max3_u16];
    Compute(integer::MIN_MAX, Plain) => I32 [v_minmax_i32] U32 [v_minmax_u32];
    Compute(integer::MAX_MIN, Plain) => I32 [v_maxmin_i32] U32 [v_maxmin_u32];
    Compute(integer::MED3, Plain) => I32 [v_med3_i32] U32 [v_med3_u32] I16 [v_med3_i16] U16 [v_med3_u16];
    Compute(integer::NOT, Plain) => B32 [s_not_b32 v_not_b32] B64 [s_not_b64] B16 [v_not_b16];
    Compute(integer::AND, Plain) => B32 [s_and_b32 v_and_b32] B64 [s_and_b64] B16 [v_and_b16];
    Compute(integer::AND, SaveExec) => B32 [s_and_saveexec_b32] B64 [s_and_saveexec_b64];
    Compute(integer::OR, Plain) => B32 [s_or_b32 v_or_b32] B64 [s_or_b64] B16 [v_or_b16];
    Compute(integer::OR, SaveExec) => B32 [s_or_saveexec_b32] B64 [s_or_saveexec_b64];
    Compute(integer::XOR, Plain) => B32 [s_xor_b32 v_xor_b32] B64 [s_xor_b64] B16 [v_xor_b16];
    Compute(integer::XOR, SaveExec) => B32 [s_xor_saveexec_b32] B64 [s_xor_saveexec_b64];
    Compute(integer::NAND, Plain) => B32 [s_nand_b32] B64 [s_nand_b64];
    Compute(integer::NOR, Plain) => B32 [s_nor_b32] B64 [s_nor_b64];
    Compute(integer::XNOR, Plain) => B32 [s_xnor_b32 v_xnor_b32] B64 [s_xnor_b64];
    Compute(integer::AND_NOT_FIRST, SaveExec) => B32 [s_andn1_saveexec_b32] B64 [s_andn1_saveexec_b64];
    Compute(integer::AND_NOT_SECOND, Plain) => B32 [s_andn2_b32] B64 [s_andn2_b64];
    Compute(integer::AND_NOT_SECOND, SaveExec) => B32 [s_andn2_saveexec_b32] B64 [s_andn2_saveexec_b64];
    Compute(integer::AND_NOT_SECOND, WriteExec) => B32 [s_andn2_wrexec_b32] B64 [s_andn2_wrexec_b64];
    Compute(integer::OR_NOT_FIRST, SaveExec) => B32 [s_orn1_saveexec_b32] B64 [s_orn1_saveexec_b64];
    Compute(integer::OR_NOT_SECOND, Plain) => B32 [s_orn2_b32] B64 [s_orn2_b64];
    Compute(integer::OR_NOT_SECOND, SaveExec) => B32 [s_orn2_saveexec_b32] B64 [s_orn2_saveexec_b64];
    Compute(integer::AND_OR, Plain) => B32 [v_and_or_b32];
    Compute(integer::OR3, Plain) => B32 [v_or3_b32];
    Compute(integer::XOR3, Plain) => B32 [v_xor3_b32];
    Compute(integer::XOR_ADD, Plain) => U32 [v_xad_u32];
    Compute(integer::BFI, Plain) => B32 [v_bfi_b32];
    Compute(integer::BY_TRUTH_TABLE, TruthTable) => B32 [v_bitop3_b32] B16 [v_bitop3_b16];
    Compute(integer::SHL, Plain) => B32 [s_lshl_b32] B64 [s_lshl_b64];
    Compute(integer::SHL_REV, ReversedShift) => B32 [v_lshlrev_b32] B64 [v_lshlrev_b64] B16 [v_lshlrev_b16 v_pk_lshlrev_b16];
    Compute(integer::SHR, Plain) => B32 [s_lshr_b32] I32 [s_ashr_i32] B64 [s_lshr_b64] I64 [s_ashr_i64];
    Compute(integer::SHR_REV, ReversedShift) =>
        B32 [v_lshrrev_b32] I32 [v_ashrrev_i32] B64 [v_lshrrev_b64] I64 [v_ashrrev_i64]
        B16 [v_lshrrev_b16 v_pk_lshrrev_b16] I16 [v_ashrrev_i16 v_pk_ashrrev_i16];
    Compute(integer::SHL_ADD, Plain) => U32 [v_lshl_add_u32];
    Compute(integer::SHORT_SHL_ADD, Plain) => U64 [v_lshl_add_u64];
    Compute(integer::ADD_SHL, Plain) => U32 [v_add_lshl_u32];
    Compute(integer::SHL_OR, Plain) => B32 [v_lshl_or_b32];
    Compute(integer::SHL1_ADD, Plain) => U32 [s_lshl1_add_u32];
    Compute(integer::SHL2_ADD, Plain) => U32 [s_lshl2_add_u32];
    Compute(integer::SHL3_ADD, Plain) => U32 [s_lshl3_add_u32];
    Compute(integer::SHL4_ADD, Plain) => U32 [s_lshl4_add_u32];
    Compute(integer::ALIGN_BIT, Plain) => B32 [v_alignbit_b32];
    Compute(integer::ALIGN_BYTE, Plain) => B32 [v_alignbyte_b32];
    Compute(integer::BFE, Plain) => U32 [v_bfe_u32] I32 [v_bfe_i32];
    Compute(integer::BFE_PACKED, Plain) => U32 [s_bfe_u32] I32 [s_bfe_i32] U64 [s_bfe_u64] I64 [s_bfe_i64];
    Compute(integer::BFM, Plain) => B32 [s_bfm_b32 v_bfm_b32] B64 [s_bfm_b64];
    Compute(integer::PERMUTE_BYTES, Plain) => B32 [v_perm_b32];
    Compute(integer::PACK_LL, Plain) => B32 from B16 [s_pack_ll_b32_b16];
    Compute(integer::PACK_LH, Plain) => B32 from B16 [s_pack_lh_b32_b16];
    Compute(integer::PACK_HL, Plain) => B32 from B16 [s_pack_hl_b32_b16];
    Compute(integer::PACK_HH, Plain) => B32 from B16 [s_pack_hh_b32_b16];
    Compute(integer::REVERSE, Plain) => B32 [s_brev_b32 v_bfrev_b32] B64 [s_brev_b64];
    Compute(integer::COUNT_ONES, Plain) =>
        I32 from B32 [s_bcnt1_i32_b32] I32 from B64 [s_bcnt1_i32_b64] U32 from B32 [v_bcnt_u32_b32];
    Compute(integer::COUNT_ZEROS, Plain) => I32 from B32 [s_bcnt0_i32_b32] I32 from B64 [s_bcnt0_i32_b64];
    Compute(integer::MBCNT_LO, Plain) => U32 from B32 [v_mbcnt_lo_u32_b32];
    Compute(integer::MBCNT_HI, Plain) => U32 from B32 [v_mbcnt_hi_u32_b32];
    Compute(integer::LOWEST_ONE, Plain) => I32 from B32 [s_ff1_i32_b32] I32 from B64 [s_ff1_i32_b64] B32 [v_ffbl_b32];
    Compute(integer::LOWEST_ZERO, Plain) => I32 from B32 [s_ff0_i32_b32] I32 from B64 [s_ff0_i32_b64];
    Compute(integer::LEADING, Plain) =>
        I32 from B32 [s_flbit_i32_b32] I32 from B64 [s_flbit_i32_b64] I32 [s_flbit_i32 v_ffbh_i32]
        I32 from I64 [s_flbit_i32_i64] U32 [v_ffbh_u32];
    Compute(integer::BIT_IS_CLEAR, Plain) => B32 [s_bitcmp0_b32] B64 [s_bitcmp0_b64];
    Compute(integer::BIT_IS_SET, Plain) => B32 [s_bitcmp1_b32] B64 [s_bitcmp1_b64];
    Compute(integer::CLEAR_BIT, Plain) => B32 [s_bitset0_b32] B64 [s_bitset0_b64];
    Compute(integer::SET_BIT, Plain) => B32 [s_bitset1_b32] B64 [s_bitset1_b64];
    Compute(integer::WHOLE_QUADS, Plain) => B32 [s_wqm_b32] B64 [s_wqm_b64];
    Compute(integer::QUAD_MASK, Plain) => B32 [s_quadmask_b32] B64 [s_quadmask_b64];
    Compute(integer::DOUBLE_BITS, Plain) => B64 from B32 [s_bitreplicate_b64_b32];

    // Floating point
    Compute(float::CLASS, Plain) =>
        F16 [v_cmp_class_f16 v_cmpx_class_f16] F32 [v_cmp_class_f32 v_cmpx_class_f32]
        F64 [v_cmp_class_f64 v_cmpx_class_f64];
    Compute(float::ADD, Plain) => F16 [v_add_f16 s_add_f16 v_pk_add_f16] F32 [v_add_f32 v_pk_add_f32 s_add_f32];
    Compute(float::ADD, NearestOnly) => F64 [v_add_f64];
    Compute(float::SUB, Plain) => F16 [v_sub_f16 s_sub_f16] F32 [v_sub_f32 s_sub_f32];
    Compute(float::SUB_REV, Plain) => F16 [v_subrev_f16] F32 [v_subrev_f32];
    Compute(float::MUL, Plain) => F16 [v_mul_f16 s_mul_f16 v_pk_mul_f16] F32 [v_mul_f32 v_pk_mul_f32 s_mul_f32];
    Compute(float::MUL, NearestOnly) => F64 [v_mul_f64];
    Compute(float::MUL_LEGACY, Plain) => F32 [v_mul_legacy_f32];
    Compute(float::FMA, Plain) =>
        F16 [v_fmac_f16 s_fmac_f16 v_fma_f16 v_fmamk_f16 v_fmaak_f16 v_fma_legacy_f16 v_pk_fma_f16 v_pk_fmac_f16]
        F32 [v_fmac_f32 s_fmac_f32 v_fma_f32 v_pk_fma_f32 v_fmamk_f32 v_fmaak_f32 s_fmamk_f32 s_fmaak_f32];
    Compute(float::FMA, NearestOnly) => F64 [v_fma_f64 v_fmac_f64];
    Compute(float::FMA_LEGACY, Plain) => F32 [v_fmac_legacy_f32 v_fma_legacy_f32];
    Compute(float::MAD, Plain) =>
        F16 [v_mac_f16 v_mad_f16 v_madmk_f16 v_madak_f16 v_mad_legacy_f16]
        F32 [v_mac_f32 v_mad_f32 v_madmk_f32 v_madak_f32];
    Compute(float::MAD_LEGACY, Plain) => F32 [v_mad_legacy_f32];
    Compute(float::FMA_MIX, Mix) => F32 [v_fma_mix_f32] F16 from F32 [v_fma_mixlo_f16];
    Compute(float::FMA_MIX, MixHigh) => F16 from F32 [v_fma_mixhi_f16];
    Compute(float::MAD_MIX, Mix) => F32 [v_mad_mix_f32] F16 from F32 [v_mad_mixlo_f16];
    Compute(float::MAD_MIX, MixHigh) => F16 from F32 [v_mad_mixhi_f16];
    Compute(float::DOT, Dot) =>
        F32 from F16 [v_dot2_f32_f16 v_dot2c_f32_f16] F16 [v_dot2_f16_f16]
        F32 from BF16 [v_dot2_f32_bf16 v_dot2c_f32_bf16] BF16 [v_dot2_bf16_bf16];
    Compute(float::MIN, Plain) => F16 [v_min_f16 s_min_f16 v_pk_min_f16] F32 [v_min_f32 s_min_f32] F64 [v_min_f64];
    Compute(float::MAX, Plain) => F16 [v_max_f16 s_max_f16 v_pk_max_f16] F32 [v_max_f32 s_max_f32] F64 [v_max_f64];
    Compute(float::MIN3, Plain) => F16 [v_min3_f16] F32 [v_min3_f32];
    Compute(float::MAX3, Plain) => F16 [v_max3_f16] F32 [v_max3_f32];
    Compute(float::MIN_MAX, Plain) => F16 [v_minmax_f16] F32 [v_minmax_f32];
    Compute(float::MAX_MIN, Plain) => F16 [v_maxmin_f16] F32 [v_maxmin_f32];
    Compute(float::MED3, Plain) => F16 [v_med3_f16] F32 [v_med3_f32];
    Compute(float::MINIMUM, Plain) =>
        F16 [v_minimum_f16 s_minimum_f16 v_pk_minimum_f16] F32 [v_minimum_f32 s_minimum_f32] F64 [v_minimum_f64];
    Compute(float::MINIMUM3, Plain) => F16 [v_minimum3_f16 v_pk_minimum3_f16] F32 [v_minimum3_f32];
    Compute(float::MINIMUM_MAXIMUM, Plain) => F16 [v_minimummaximum_f16] F32 [v_minimummaximum_f32];
    Compute(float::MAXIMUM, Plain) =>
        F16 [v_maximum_f16 s_maximum_f16 v_pk_maximum_f16] F32 [v_maximum_f32 s_maximum_f32] F64 [v_maximum_f64];
    Compute(float::MAXIMUM3, Plain) => F16 [v_maximum3_f16 v_pk_maximum3_f16] F32 [v_maximum3_f32];
    Compute(float::MAXIMUM_MINIMUM, Plain) => F16 [v_maximumminimum_f16] F32 [v_maximumminimum_f32];
    Compute(float::TRUNC, Plain) => F16 [v_trunc_f16 s_trunc_f16] F32 [v_trunc_f32 s_trunc_f32] F64 [v_trunc_f64];
    Compute(float::CEIL, Plain) => F16 [v_ceil_f16 s_ceil_f16] F32 [v_ceil_f32 s_ceil_f32] F64 [v_ceil_f64];
    Compute(float::FLOOR, Plain) => F16 [v_floor_f16 s_floor_f16] F32 [v_floor_f32 s_floor_f32] F64 [v_floor_f64];
    Compute(float::ROUND_EVEN, Plain) => F16 [v_rndne_f16 s_rndne_f16] F32 [v_rndne_f32 s_rndne_f32] F64 [v_rndne_f64];
    Compute(float::FRACT, Plain) => F16 [v_fract_f16] F32 [v_fract_f32] F64 [v_fract_f64];
    Compute(float::FREXP_MANT, Plain) => F16 [v_frexp_mant_f16] F32 [v_frexp_mant_f32] F64 [v_frexp_mant_f64];
    Compute(float::FREXP_EXP, Plain) =>
        I16 from F16 [v_frexp_exp_i16_f16] I32 from F32 [v_frexp_exp_i32_f32] I32 from F64 [v_frexp_exp_i32_f64];
    Compute(float::LDEXP, Plain) => F16 [v_ldexp_f16] F32 [v_ldexp_f32] F64 [v_ldexp_f64];
    Compute(float::RCP, Plain) =>
        F16 [v_rcp_f16 v_s_rcp_f16] F32 [v_rcp_f32 v_s_rcp_f32 v_rcp_iflag_f32] F64 [v_rcp_f64];
    Compute(float::RSQ, Plain) => F16 [v_rsq_f16 v_s_rsq_f16] F32 [v_rsq_f32 v_s_rsq_f32] F64 [v_rsq_f64];
    Compute(float::SQRT, Plain) => F16 [v_sqrt_f16 v_s_sqrt_f16] F32 [v_sqrt_f32 v_s_sqrt_f32] F64 [v_sqrt_f64];
    Compute(float::EXP, Plain) => F16 [v_exp_f16 v_s_exp_f16] F32 [v_exp_f32 v_s_exp_f32];
    Compute(float::LOG, Plain) => F16 [v_log_f16 v_s_log_f16] F32 [v_log_f32 v_s_log_f32];
    Compute(float::SIN, Plain) => F16 [v_sin_f16] F32 [v_sin_f32];
    Compute(float::COS, Plain) => F16 [v_cos_f16] F32 [v_cos_f32];
    Compute(float::DIV_SCALE, Plain) => F32 [v_div_scale_f32] F64 [v_div_scale_f64];
    Compute(float::DIV_FMAS, Plain) => F32 [v_div_fmas_f32];
    Compute(float::DIV_FMAS, NearestOnly) => F64 [v_div_fmas_f64];
    Compute(float::DIV_FIXUP, Plain) =>
        F16 [v_div_fixup_f16 v_div_fixup_legacy_f16] F32 [v_div_fixup_f32] F64 [v_div_fixup_f64];
    Compute(float::CUBE_FACE, Plain) => F32 [v_cubeid_f32];
    Compute(float::CUBE_S, Plain) => F32 [v_cubesc_f32];
    Compute(float::CUBE_T, Plain) => F32 [v_cubetc_f32];
    Compute(float::CUBE_MAJOR, Plain) => F32 [v_cubema_f32];
    Compute(float::CONVERT, Plain) =>
        F32 from F64 [v_cvt_f32_f64] F64 from F32 [v_cvt_f64_f32] F16 from F32 [v_cvt_f16_f32 s_cvt_f16_f32]
        F32 from F16 [v_cvt_f32_f16 s_cvt_f32_f16];
    Compute(float::CONVERT, Byte(2)) => F32 from F16 [s_cvt_hi_f32_f16];
    Compute(float::WIDEN_BFLOAT, Plain) => F32 from BF16 [v_cvt_f32_bf16];
    Compute(float::FROM_INT, Plain) =>
        F32 from I32 [v_cvt_f32_i32 s_cvt_f32_i32] F32 from U32 [v_cvt_f32_u32 s_cvt_f32_u32]
        F64 from I32 [v_cvt_f64_i32] F64 from U32 [v_cvt_f64_u32] F16 from I16 [v_cvt_f16_i16]
        F16 from U16 [v_cvt_f16_u16];
    Compute(float::FROM_INT, Byte(0)) => F32 from U8 [v_cvt_f32_ubyte0];
    Compute(float::FROM_INT, Byte(1)) => F32 from U8 [v_cvt_f32_ubyte1];
    Compute(float::FROM_INT, Byte(2)) => F32 from U8 [v_cvt_f32_ubyte2];
    Compute(float::FROM_INT, Byte(3)) => F32 from U8 [v_cvt_f32_ubyte3];
    Compute(float::TO_INT, Plain) =>
        I32 from F32 [v_cvt_i32_f32 s_cvt_i32_f32] U32 from F32 [v_cvt_u32_f32 s_cvt_u32_f32]
        I32 from F64 [v_cvt_i32_f64] U32 from F64 [v_cvt_u32_f64] I16 from F16 [v_cvt_i16_f16]
        U16 from F16 [v_cvt_u16_f16];
    Compute(float::FROM_SIXTEENTHS, Plain) => F32 from I4 [v_cvt_off_f32_i4];
    Compute(float::TO_NEAREST_INT, Plain) => I32 from F32 [v_cvt_rpi_i32_f32];
    Compute(float::TO_FLOOR_INT, Plain) => I32 from F32 [v_cvt_flr_i32_f32];
    Compute(float::PACK_TOWARD_ZERO, Pack) => F16 from F32 [v_cvt_pkrtz_f16_f32 s_cvt_pk_rtz_f16_f32];
    Compute(float::PACK_NEAREST, Pack) => F16 from F32 [v_cvt_pk_f16_f32] BF16 from F32 [v_cvt_pk_bf16_f32];
    Compute(float::PACK_NORMALISED, Plain) => I16 from F32 [v_cvt_pknorm_i16_f32] U16 from F32 [v_cvt_pknorm_u16_f32];
    Compute(float::INSERT_BYTE, Plain) => U8 from F32 [v_cvt_pk_u8_f32];
    Compute(float::PACK, Plain) => B32 from F16 [v_pack_b32_f16];
    Compute(fp8::FROM_FP8, Plain) => F32 from B8 [v_cvt_f32_fp8];
    Compute(fp8::FROM_FP8_PAIR, Pack) => F32 from B8 [v_cvt_pk_f32_fp8];
    Compute(fp8::TO_FP8_PAIR, Pack) => B8 from F32 [v_cvt_pk_fp8_f32];
    Compute(fp8::FROM_BF8, Plain) => F32 from B8 [v_cvt_f32_bf8];
    Compute(fp8::FROM_BF8_PAIR, Pack) => F32 from B8 [v_cvt_pk_f32_bf8];
    Compute(fp8::TO_BF8_PAIR, Pack) => B8 from F32 [v_cvt_pk_bf8_f32];
    Compute(fp8::SCALE_FROM_FP8, ScaledPair) => F32 from B8 [v_cvt_scalef32_pk_f32_fp8]
        F16 from B8 [v_cvt_scalef32_pk_f16_fp8] BF16 from B8 [v_cvt_scalef32_pk_bf16_fp8];
    Compute(fp8::SCALE_TO_FP8, Pack) => B8 from F32 [v_cvt_scalef32_pk_fp8_f32]
        B8 from F16 [v_cvt_scalef32_pk_fp8_f16] B8 from BF16 [v_cvt_scalef32_pk_fp8_bf16];
    Compute(fp8::SCALE_FROM_BF8, ScaledPair) => F32 from B8 [v_cvt_scalef32_pk_f32_bf8]
        F16 from B8 [v_cvt_scalef32_pk_f16_bf8] BF16 from B8 [v_cvt_scalef32_pk_bf16_bf8];
    Compute(fp8::SCALE_TO_BF8, Pack) => B8 from F32 [v_cvt_scalef32_pk_bf8_f32]
        B8 from F16 [v_cvt_scalef32_pk_bf8_f16] B8 from BF16 [v_cvt_scalef32_pk_bf8_bf16];

    // Comparisons
    Compare(EQUAL) =>
        I32 [s_cmp_eq_i32 s_cmpk_eq_i32 v_cmp_eq_i32 v_cmpx_eq_i32]
        U32 [s_cmp_eq_u32 s_cmpk_eq_u32 v_cmp_eq_u32 v_cmpx_eq_u32] U64 [s_cmp_eq_u64 v_cmp_eq_u64 v_cmpx_eq_u64]
        F16 [v_cmp_eq_f16 s_cmp_eq_f16 v_cmpx_eq_f16] I16 [v_cmp_eq_i16 v_cmpx_eq_i16] U16 [v_cmp_eq_u16 v_cmpx_eq_u16]
        F32 [v_cmp_eq_f32 s_cmp_eq_f32 v_cmpx_eq_f32] F64 [v_cmp_eq_f64 v_cmpx_eq_f64] I64 [v_cmp_eq_i64 v_cmpx_eq_i64];
    Compare(LESS | GREATER) =>
        I32 [s_cmp_lg_i32 s_cmpk_lg_i32 v_cmp_ne_i32 v_cmpx_ne_i32]
        U32 [s_cmp_lg_u32 s_cmpk_lg_u32 v_cmp_ne_u32 v_cmpx_ne_u32] U64 [s_cmp_lg_u64 v_cmp_ne_u64 v_cmpx_ne_u64]
        F16 [v_cmp_lg_f16 s_cmp_lg_f16 v_cmpx_lg_f16] I16 [v_cmp_ne_i16 v_cmpx_ne_i16] U16 [v_cmp_ne_u16 v_cmpx_ne_u16]
        F32 [v_cmp_lg_f32 s_cmp_lg_f32 v_cmpx_lg_f32] F64 [v_cmp_lg_f64 v_cmpx_lg_f64] I64 [v_cmp_ne_i64 v_cmpx_ne_i64];
    Compare(GREATER) =>
        I32 [s_cmp_gt_i32 s_cmpk_gt_i32 v_cmp_gt_i32 v_cmpx_gt_i32]
        U32 [s_cmp_gt_u32 s_cmpk_gt_u32 v_cmp_gt_u32 v_cmpx_gt_u32] F16 [v_cmp_gt_f16 s_cmp_gt_f16 v_cmpx_gt_f16]
        I16 [v_cmp_gt_i16 v_cmpx_gt_i16] U16 [v_cmp_gt_u16 v_cmpx_gt_u16] F32 [v_cmp_gt_f32 s_cmp_gt_f32 v_cmpx_gt_f32]
        F64 [v_cmp_gt_f64 v_cmpx_gt_f64] I64 [v_cmp_gt_i64 v_cmpx_gt_i64] U64 [v_cmp_gt_u64 v_cmpx_gt_u64];
    Compare(EQUAL | GREATER) =>
        I32 [s_cmp_ge_i32 s_cmpk_ge_i32 v_cmp_ge_i32 v_cmpx_ge_i32]
        U32 [s_cmp_ge_u32 s_cmpk_ge_u32 v_cmp_ge_u32 v_cmpx_ge_u32] F16 [v_cmp_ge_f16 s_cmp_ge_f16 v_cmpx_ge_f16]
        I16 [v_cmp_ge_i16 v_cmpx_ge_i16] U16 [v_cmp_ge_u16 v_cmpx_ge_u16] F32 [v_cmp_ge_f32 s_cmp_ge_f32 v_cmpx_ge_f32]
        F64 [v_cmp_ge_f64 v_cmpx_ge_f64] I64 [v_cmp_ge_i64 v_cmpx_ge_i64] U64 [v_cmp_ge_u64 v_cmpx_ge_u64];
    Compare(LESS) =>
        I32 [s_cmp_lt_i32 s_cmpk_lt_i32 v_cmp_lt_i32 v_cmpx_lt_i32]
        U32 [s_cmp_lt_u32 s_cmpk_lt_u32 v_cmp_lt_u32 v_cmpx_lt_u32] F16 [v_cmp_lt_f16 s_cmp_lt_f16 v_cmpx_lt_f16]
        I16 [v_cmp_lt_i16 v_cmpx_lt_i16] U16 [v_cmp_lt_u16 v_cmpx_lt_u16] F32 [v_cmp_lt_f32 s_cmp_lt_f32 v_cmpx_lt_f32]
        F64 [v_cmp_lt_f64 v_cmpx_lt_f64] I64 [v_cmp_lt_i64 v_cmpx_lt_i64] U64 [v_cmp_lt_u64 v_cmpx_lt_u64];
    Compare(LESS | EQUAL) =>
        I32 [s_cmp_le_i32 s_cmpk_le_i32 v_cmp_le_i32 v_cmpx_le_i32]
        U32 [s_cmp_le_u32 s_cmpk_le_u32 v_cmp_le_u32 v_cmpx_le_u32] F16 [v_cmp_le_f16 s_cmp_le_f16 v_cmpx_le_f16]
        I16 [v_cmp_le_i16 v_cmpx_le_i16] U16 [v_cmp_le_u16 v_cmpx_le_u16] F32 [v_cmp_le_f32 s_cmp_le_f32 v_cmpx_le_f32]
        F64 [v_cmp_le_f64 v_cmpx_le_f64] I64 [v_cmp_le_i64 v_cmpx_le_i64] U64 [v_cmp_le_u64 v_cmpx_le_u64];
    Compare(0) => F16 [v_cmp_f_f16] F32 [v_cmp_f_f32] F64 [v_cmp_f_f64];
    Compare(LESS | EQUAL | GREATER) =>
        F16 [v_cmp_o_f16 s_cmp_o_f16 v_cmpx_o_f16] F32 [v_cmp_o_f32 s_cmp_o_f32 v_cmpx_o_f32]
        F64 [v_cmp_o_f64 v_cmpx_o_f64];
    Compare(UNORDERED) =>
        F16 [v_cmp_u_f16 s_cmp_u_f16 v_cmpx_u_f16] F32 [v_cmp_u_f32 s_cmp_u_f32 v_cmpx_u_f32]
        F64 [v_cmp_u_f64 v_cmpx_u_f64];
    Compare(LESS | UNORDERED) =>
        F16 [v_cmp_nge_f16 s_cmp_nge_f16 v_cmpx_nge_f16] F32 [v_cmp_nge_f32 s_cmp_nge_f32 v_cmpx_nge_f32]
        F64 [v_cmp_nge_f64 v_cmpx_nge_f64];
    Compare(EQUAL | UNORDERED) =>
        F16 [v_cmp_nlg_f16 s_cmp_nlg_f16 v_cmpx_nlg_f16] F32 [v_cmp_nlg_f32 s_cmp_nlg_f32 v_cmpx_nlg_f32]
        F64 [v_cmp_nlg_f64 v_cmpx_nlg_f64];
    Compare(LESS | EQUAL | UNORDERED) =>
        F16 [v_cmp_ngt_f16 s_cmp_ngt_f16 v_cmpx_ngt_f16] F32 [v_cmp_ngt_f32 s_cmp_ngt_f32 v_cmpx_ngt_f32]
        F64 [v_cmp_ngt_f64 v_cmpx_ngt_f64];
    Compare(GREATER | UNORDERED) =>
        F16 [v_cmp_nle_f16 s_cmp_nle_f16 v_cmpx_nle_f16] F32 [v_cmp_nle_f32 s_cmp_nle_f32 v_cmpx_nle_f32]
        F64 [v_cmp_nle_f64 v_cmpx_nle_f64];
    Compare(LESS | GREATER | UNORDERED) =>
        F16 [v_cmp_neq_f16 s_cmp_neq_f16 v_cmpx_neq_f16] F32 [v_cmp_neq_f32 s_cmp_neq_f32 v_cmpx_neq_f32]
        F64 [v_cmp_neq_f64 v_cmpx_neq_f64];
    Compare(EQUAL | GREATER | UNORDERED) =>
        F16 [v_cmp_nlt_f16 s_cmp_nlt_f16 v_cmpx_nlt_f16] F32 [v_cmp_nlt_f32 s_cmp_nlt_f32 v_cmpx_nlt_f32]
        F64 [v_cmp_nlt_f64 v_cmpx_nlt_f64];
    Compare(LESS | EQUAL | GREATER | UNORDERED) => F16 [v_cmp_tru_f16] F32 [v_cmp_tru_f32] F64 [v_cmp_tru_f64];

    // Across lanes
    CrossLane(Permute(Halves)) => [v_permlane64_b32];
    CrossLane(ReadFirst) => [v_readfirstlane_b32];
    CrossLane(Read) => [v_readlane_b32];
    CrossLane(Write) => [v_writelane_b32];
    CrossLane(Permute(WithinRow)) => [v_permlane16_b32 v_permlane16_var_b32];
    CrossLane(Permute(AcrossRows)) => [v_permlanex16_b32 v_permlanex16_var_b32];
    CrossLane(SwapRows { distance: 16 }) => [v_permlane16_swap_b32];
    CrossLane(SwapRows { distance: 32 }) => [v_permlane32_swap_b32];
    CrossLane(Permute(Swizzle)) => [ds_swizzle_b32];
    CrossLane(Permute(Push)) => [ds_permute_b32];
    CrossLane(Permute(Pull)) => [ds_bpermute_b32];

    // Loads and stores. The type is that of each element in memory.
    Load(Whole) =>
        B32 [s_load_dword s_buffer_load_dword s_load_dwordx2 s_buffer_load_dwordx2 s_load_b96 s_buffer_load_b96
            s_load_dwordx4 s_buffer_load_dwordx4 s_load_dwordx8 s_buffer_load_dwordx8 s_load_dwordx16
            s_buffer_load_dwordx16 ds_read_b32 ds_read_b64 ds_read_b96 ds_read_b128 flat_load_dword flat_load_dwordx2
            flat_load_dwordx3 flat_load_dwordx4 global_load_dword global_load_dwordx2 global_load_dwordx3
            global_load_dwordx4 scratch_load_dword scratch_load_dwordx2 scratch_load_dwordx3 scratch_load_dwordx4
            buffer_load_dword buffer_load_dwordx2 buffer_load_dwordx3 buffer_load_dwordx4]
        U8 [ds_read_u8 s_load_u8 s_buffer_load_u8 flat_load_ubyte global_load_ubyte scratch_load_ubyte
            buffer_load_ubyte]
        I8 [ds_read_i8 s_load_i8 s_buffer_load_i8 flat_load_sbyte global_load_sbyte scratch_load_sbyte
            buffer_load_sbyte]
        U16 [ds_read_u16 s_load_u16 s_buffer_load_u16 flat_load_ushort global_load_ushort scratch_load_ushort
            buffer_load_ushort]
        I16 [ds_read_i16 s_load_i16 s_buffer_load_i16 flat_load_sshort global_load_sshort scratch_load_sshort
            buffer_load_sshort];
    Load(LowHalf) =>
        U8 [ds_read_u8_d16 flat_load_ubyte_d16 global_load_ubyte_d16 scratch_load_ubyte_d16 buffer_load_ubyte_d16]
        I8 [ds_read_i8_d16 flat_load_sbyte_d16 global_load_sbyte_d16 scratch_load_sbyte_d16 buffer_load_sbyte_d16]
        U16 [ds_read_u16_d16]
        B16 [flat_load_short_d16 global_load_short_d16 scratch_load_short_d16 buffer_load_short_d16];
    Load(HighHalf) =>
        U8 [ds_read_u8_d16_hi flat_load_ubyte_d16_hi global_load_ubyte_d16_hi scratch_load_ubyte_d16_hi
            buffer_load_ubyte_d16_hi]
        I8 [ds_read_i8_d16_hi flat_load_sbyte_d16_hi global_load_sbyte_d16_hi scratch_load_sbyte_d16_hi
            buffer_load_sbyte_d16_hi]
        U16 [ds_read_u16_d16_hi]
        B16 [flat_load_short_d16_hi global_load_short_d16_hi scratch_load_short_d16_hi buffer_load_short_d16_hi];
    Load(Pair { stride: 1 }) => B32 [ds_read2_b32 ds_read2_b64];
    Load(Pair { stride: 64 }) => B32 [ds_read2st64_b32 ds_read2st64_b64];
    Load(Transposed) => B8 [ds_read_b64_tr_b8] B16 [ds_read_b64_tr_b16];
    LoadToLds { dwords: 1 } =>
        U8 [global_load_lds_ubyte buffer_load_lds_ubyte] U16 [global_load_lds_ushort buffer_load_lds_ushort]
        B32 [global_load_lds_dword buffer_load_lds_dword];
    LoadToLds { dwords: 3 } => B32 [global_load_lds_dwordx3 buffer_load_lds_dwordx3];
    LoadToLds { dwords: 4 } => B32 [global_load_lds_dwordx4 buffer_load_lds_dwordx4];
    Store(Whole) =>
        B8 [ds_write_b8 flat_store_byte global_store_byte scratch_store_byte buffer_store_byte]
        B16 [ds_write_b16 flat_store_short global_store_short scratch_store_short buffer_store_short]
        B32 [ds_write_b32 ds_write_b64 ds_write_b96 ds_write_b128 flat_store_dword flat_store_dwordx2 flat_store_dwordx3
            flat_store_dwordx4 global_store_dword global_store_dwordx2 global_store_dwordx3 global_store_dwordx4
            scratch_store_dword scratch_store_dwordx2 scratch_store_dwordx3 scratch_store_dwordx4 buffer_store_dword
            buffer_store_dwordx2 buffer_store_dwordx3 buffer_store_dwordx4];
    Store(HighHalf) =>
        B8 [ds_write_b8_d16_hi flat_store_byte_d16_hi global_store_byte_d16_hi scratch_store_byte_d16_hi
            buffer_store_byte_d16_hi]
        B16 [ds_write_b16_d16_hi flat_store_short_d16_hi global_store_short_d16_hi scratch_store_short_d16_hi
            buffer_store_short_d16_hi];
    Store(Pair { stride: 1 }) => B32 [ds_write2_b32 ds_write2_b64];
    Store(Pair { stride: 64 }) => B32 [ds_write2st64_b32 ds_write2st64_b64];

    // Atomics
    Atomic(integer::ADD) =>
        U32 [ds_add_u32 ds_add_rtn_u32 flat_atomic_add global_atomic_add buffer_atomic_add]
        U64 [ds_add_u64 ds_add_rtn_u64 flat_atomic_add_x2 global_atomic_add_x2 buffer_atomic_add_x2];
    Atomic(integer::SUB) =>
        U32 [ds_sub_u32 ds_sub_rtn_u32 flat_atomic_sub global_atomic_sub buffer_atomic_sub]
        U64 [ds_sub_u64 ds_sub_rtn_u64 flat_atomic_sub_x2 global_atomic_sub_x2 buffer_atomic_sub_x2];
    Atomic(atomic::SUB_REV) => U32 [ds_rsub_u32 ds_rsub_rtn_u32] U64 [ds_rsub_u64 ds_rsub_rtn_u64];
    Atomic(atomic::INC) =>
        U32 [ds_inc_u32 ds_inc_rtn_u32 flat_atomic_inc global_atomic_inc buffer_atomic_inc]
        U64 [ds_inc_u64 ds_inc_rtn_u64 flat_atomic_inc_x2 global_atomic_inc_x2 buffer_atomic_inc_x2];
    Atomic(atomic::DEC) =>
        U32 [ds_dec_u32 ds_dec_rtn_u32 flat_atomic_dec global_atomic_dec buffer_atomic_dec]
        U64 [ds_dec_u64 ds_dec_rtn_u64 flat_atomic_dec_x2 global_atomic_dec_x2 buffer_atomic_dec_x2];
    Atomic(integer::MIN) =>
        I32 [ds_min_i32 ds_min_rtn_i32 flat_atomic_smin global_atomic_smin buffer_atomic_smin]
        U32 [ds_min_u32 ds_min_rtn_u32 flat_atomic_umin global_atomic_umin buffer_atomic_umin]
        I64 [ds_min_i64 ds_min_rtn_i64 flat_atomic_smin_x2 global_atomic_smin_x2 buffer_atomic_smin_x2]
        U64 [ds_min_u64 ds_min_rtn_u64 flat_atomic_umin_x2 global_atomic_umin_x2 buffer_atomic_umin_x2];
    Atomic(integer::MAX) =>
        I32 [ds_max_i32 ds_max_rtn_i32 flat_atomic_smax global_atomic_smax buffer_atomic_smax]
        U32 [ds_max_u32 ds_max_rtn_u32 flat_atomic_umax global_atomic_umax buffer_atomic_umax]
        I64 [ds_max_i64 ds_max_rtn_i64 flat_atomic_smax_x2 global_atomic_smax_x2 buffer_atomic_smax_x2]
        U64 [ds_max_u64 ds_max_rtn_u64 flat_atomic_umax_x2 global_atomic_umax_x2 buffer_atomic_umax_x2];
    Atomic(integer::AND) =>
        B32 [ds_and_b32 ds_and_rtn_b32 flat_atomic_and global_atomic_and buffer_atomic_and]
        B64 [ds_and_b64 ds_and_rtn_b64 flat_atomic_and_x2 global_atomic_and_x2 buffer_atomic_and_x2];
    Atomic(integer::OR) =>
        B32 [ds_or_b32 ds_or_rtn_b32 flat_atomic_or global_atomic_or buffer_atomic_or]
        B64 [ds_or_b64 ds_or_rtn_b64 flat_atomic_or_x2 global_atomic_or_x2 buffer_atomic_or_x2];
    Atomic(integer::XOR) =>
        B32 [ds_xor_b32 ds_xor_rtn_b32 flat_atomic_xor global_atomic_xor buffer_atomic_xor]
        B64 [ds_xor_b64 ds_xor_rtn_b64 flat_atomic_xor_x2 global_atomic_xor_x2 buffer_atomic_xor_x2];
    Atomic(float::MIN) =>
        F32 [ds_min_f32 ds_min_rtn_f32 flat_atomic_fmin global_atomic_fmin buffer_atomic_fmin]
        F64 [ds_min_f64 ds_min_rtn_f64 flat_atomic_fmin_x2 global_atomic_fmin_x2 buffer_atomic_fmin_x2];
    Atomic(float::MAX) =>
        F32 [ds_max_f32 ds_max_rtn_f32 flat_atomic_fmax global_atomic_fmax buffer_atomic_fmax]
        F64 [ds_max_f64 ds_max_rtn_f64 flat_atomic_fmax_x2 global_atomic_fmax_x2 buffer_atomic_fmax_x2];
    Atomic(float::ADD) =>
        F32 [ds_add_f32 ds_add_rtn_f32 flat_atomic_add_f32 global_atomic_add_f32 buffer_atomic_add_f32]
        F64 [ds_add_f64 ds_add_rtn_f64 flat_atomic_add_f64 global_atomic_add_f64 buffer_atomic_add_f64];
    Atomic(atomic::ADD_HALVES) =>
        B32 [ds_pk_add_f16 ds_pk_add_rtn_f16 flat_atomic_pk_add_f16 global_atomic_pk_add_f16 buffer_atomic_pk_add_f16];
    Atomic(atomic::ADD_BFLOATS) =>
        B32 [ds_pk_add_bf16 ds_pk_add_rtn_bf16 flat_atomic_pk_add_bf16 global_atomic_pk_add_bf16
            buffer_atomic_pk_add_bf16];
    Atomic(atomic::MASKED_OR) => B32 [ds_mskor_b32 ds_mskor_rtn_b32] B64 [ds_mskor_b64 ds_mskor_rtn_b64];
    Atomic(atomic::SWAP_IF_FIRST_MATCHES) => B32 [ds_cmpst_b32 ds_cmpst_rtn_b32] B64 [ds_cmpst_b64 ds_cmpst_rtn_b64];
    Atomic(atomic::SWAP_IF_SECOND_MATCHES) =>
        B32 [ds_cmpstore_b32 ds_cmpstore_rtn_b32 flat_atomic_cmpswap global_atomic_cmpswap buffer_atomic_cmpswap]
        B64 [ds_cmpstore_b64 ds_cmpstore_rtn_b64 flat_atomic_cmpswap_x2 global_atomic_cmpswap_x2
            buffer_atomic_cmpswap_x2];
    Atomic(atomic::SWAP) =>
        B32 [ds_wrxchg_rtn_b32 flat_atomic_swap global_atomic_swap buffer_atomic_swap]
        B64 [ds_wrxchg_rtn_b64 flat_atomic_swap_x2 global_atomic_swap_x2 buffer_atomic_swap_x2];
    Atomic(atomic::SUB_TO_ZERO) =>
        U32 [global_atomic_csub buffer_atomic_csub flat_atomic_sub_clamp_u32 ds_sub_clamp_u32 ds_sub_clamp_rtn_u32];
    Atomic(atomic::SUB_IF_NO_BORROW) =>
        U32 [ds_cond_sub_u32 ds_cond_sub_rtn_u32 flat_atomic_cond_sub_u32 global_atomic_cond_sub_u32
            buffer_atomic_cond_sub_u32];

    // Control
    Control(End) => [s_endpgm];
    Control(Barrier) => [s_barrier];
    Control(SignalBarrier) => [s_barrier_signal];
    Control(WaitForBarrier) => [s_barrier_wait];
    Control(Trap) => [s_trap];
    Control(Halt) => [s_sethalt];
    Control(Padding) => [s_code_end];
    Control(Wait) => [s_waitcnt];
    Control(WaitFor(Queue::Vector)) => [s_wait_loadcnt];
    Control(WaitFor(Queue::Lds)) => [s_wait_dscnt];
    Control(WaitFor(Queue::Scalar)) => [s_wait_kmcnt];
    Control(WaitForLoadsAndLds) => [s_wait_loadcnt_dscnt];
    Control(WaitForStoresAndLds) => [s_wait_storecnt_dscnt];
    Control(WaitForAll) => [s_wait_idle];
    Control(GetPc) => [s_getpc_b64];
    Control(Call) => [s_swappc_b64];
    Control(Jump) => [s_branch s_setpc_b64];
    Control(BranchIfClear(Scc)) => [s_cbranch_scc0];
    Control(BranchIfSet(Scc)) => [s_cbranch_scc1];
    Control(BranchIfClear(Vcc)) => [s_cbranch_vccz];
    Control(BranchIfSet(Vcc)) => [s_cbranch_vccnz];
    Control(BranchIfClear(Exec)) => [s_cbranch_execz];
    Control(BranchIfSet(Exec)) => [s_cbranch_execnz];
    Control(ReadClock) => [s_memtime s_memrealtime];
    Control(GetRegister) => [s_getreg_b32];
    Control(SetRegister) => [s_setreg_b32 s_setreg_imm32_b32];
    Control(SetRounding) => [s_round_mode];
    Control(SetDenormals) => [s_denorm_mode];
    Control(IndexOn) => [s_set_gpr_idx_on];
    Control(IndexOff) => [s_set_gpr_idx_off];
    Control(CountedInvalidate) => [buffer_wbinvl1 buffer_wbinvl1_vol buffer_wbl2 buffer_invl2 buffer_inv global_inv];
    Control(Delay) =>
        [s_nop s_waitcnt_depctr s_waitcnt_vscnt s_wait_storecnt s_wait_expcnt s_wait_samplecnt s_wait_bvhcnt v_nop];
    Control(Cache) =>
        [s_icache_inv s_dcache_inv s_dcache_wb s_gl1_inv buffer_gl0_inv buffer_gl1_inv global_wb global_wbinv];
    Control(Hint) => [s_delay_alu s_clause s_inst_prefetch s_sleep s_setprio s_incperflevel s_decperflevel s_sendmsg];

    // Matrices
    Matrix =>
        [v_mfma_f32_32x32x1f32 v_mfma_f32_16x16x1f32 v_mfma_f32_4x4x1f32 v_mfma_f32_32x32x2f32 v_mfma_f32_16x16x4f32
            v_mfma_f32_32x32x4f16 v_mfma_f32_16x16x4f16 v_mfma_f32_4x4x4f16 v_mfma_f32_32x32x8f16 v_mfma_f32_16x16x16f16
            v_mfma_i32_32x32x4i8 v_mfma_i32_16x16x4i8 v_mfma_i32_4x4x4i8 v_mfma_i32_32x32x8i8 v_mfma_i32_16x16x16i8
            v_mfma_f32_32x32x2bf16 v_mfma_f32_16x16x2bf16 v_mfma_f32_4x4x2bf16 v_mfma_f32_32x32x4bf16
            v_mfma_f32_16x16x8bf16 v_mfma_f32_32x32x4bf16_1k v_mfma_f32_16x16x4bf16_1k v_mfma_f32_4x4x4bf16_1k
            v_mfma_f32_32x32x8bf16_1k v_mfma_f32_16x16x16bf16_1k v_mfma_f64_16x16x4f64 v_mfma_f64_4x4x4f64
            v_mfma_i32_16x16x32_i8 v_mfma_i32_32x32x16_i8 v_mfma_f32_16x16x8_xf32 v_mfma_f32_32x32x4_xf32
            v_mfma_f32_16x16x32_fp8_fp8 v_mfma_f32_16x16x32_fp8_bf8 v_mfma_f32_16x16x32_bf8_fp8
            v_mfma_f32_16x16x32_bf8_bf8 v_mfma_f32_32x32x16_fp8_fp8 v_mfma_f32_32x32x16_fp8_bf8
            v_mfma_f32_32x32x16_bf8_fp8 v_mfma_f32_32x32x16_bf8_bf8 v_mfma_f32_16x16x32_f16 v_mfma_f32_32x32x16_f16
            v_mfma_f32_16x16x32_bf16 v_mfma_f32_32x32x16_bf16 v_mfma_i32_16x16x64_i8 v_mfma_i32_32x32x32_i8
            v_mfma_scale_f32_16x16x128_f8f6f4 v_mfma_f32_16x16x128_f8f6f4 v_mfma_scale_f32_32x32x64_f8f6f4
            v_mfma_f32_32x32x64_f8f6f4 v_wmma_f32_16x16x16_f16 v_wmma_f32_16x16x16_bf16 v_wmma_f16_16x16x16_f16
            v_wmma_bf16_16x16x16_bf16 v_wmma_i32_16x16x16_iu8 v_wmma_i32_16x16x16_iu4 v_wmma_i32_16x16x32_iu4
            v_wmma_f32_16x16x16_fp8_fp8 v_wmma_f32_16x16x16_fp8_bf8 v_wmma_f32_16x16x16_bf8_fp8
            v_wmma_f32_16x16x16_bf8_bf8];

    // Refused when a wave reaches them
    Unmodelled =>
        [s_sendmsghalt s_sendmsg_rtn_b32 s_sendmsg_rtn_b64 v_trig_preop_f64 ds_append ds_consume buffer_load_format_x
            buffer_store_format_x buffer_load_format_d16_x buffer_store_format_d16_x buffer_load_format_xy
            buffer_store_format_xy buffer_load_format_d16_xy buffer_store_format_d16_xy buffer_load_format_xyz
            buffer_store_format_xyz buffer_load_format_d16_xyz buffer_store_format_d16_xyz buffer_load_format_xyzw
            buffer_store_format_xyzw buffer_load_format_d16_xyzw buffer_store_format_d16_xyzw tbuffer_load_format_x
            tbuffer_store_format_x tbuffer_load_format_d16_x tbuffer_store_format_d16_x tbuffer_load_format_xy
            tbuffer_store_format_xy tbuffer_load_format_d16_xy tbuffer_store_format_d16_xy tbuffer_load_format_xyz
            tbuffer_store_format_xyz tbuffer_load_format_d16_xyz tbuffer_store_format_d16_xyz tbuffer_load_format_xyzw
            tbuffer_store_format_xyzw tbuffer_load_format_d16_xyzw tbuffer_store_format_d16_xyzw];

    // Pseudo-instructions, which assembly cannot name
    Unmodelled =>
        [p_phi p_soft_waitcnt p_copy p_tuple p_address p_fence p_schedule_barrier p_inline_asm p_call p_enter_wwm
            p_leave_wwm p_begin_else p_end_cf p_jump p_branch p_if p_if_else p_else p_loop p_return p_unreachable
            p_spill p_reload p_permlane16_swap p_permlane32_swap p_read_indexed p_write_indexed];
}
