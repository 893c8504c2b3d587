//! Turns reads and writes of the register that M0 indexes into the instructions that a processor has for them.

use super::Context;
use super::registers::M0;
use super::rewrite::{Rewriter, rewrite_some};
use crate::isa::Op;
use crate::mir::{Detail, Encoding, Function, Inst, Operand};

// The modes of `s_set_gpr_idx_on` that index the first source, and the result.
const INDEX_SOURCE: u64 = 1;
const INDEX_RESULT: u64 = 8;

pub fn expand(function: &mut Function, context: &Context) {
    let has_vector_moves = Op::v_movrels_b32.is_available(context.subtarget, context.options);
    let is_indexed = |inst: &Inst| matches!(inst.op, Op::p_read_indexed | Op::p_write_indexed);
    rewrite_some(function, is_indexed, |out, mut inst| {
        let is_read = inst.op == Op::p_read_indexed;
        inst.modifiers.detail = Detail::Indexed;
        if !inst.defs[0].class().is_per_lane() {
            inst.op = if is_read { Op::s_movrels_b32 } else { Op::s_movreld_b32 };
            return out.keep(inst);
        }
        inst.modifiers.encoding = Encoding::Short;
        if has_vector_moves {
            inst.op = if is_read { Op::v_movrels_b32 } else { Op::v_movreld_b32 };
            return out.keep(inst);
        }
        in_index_mode(out, Inst { op: Op::v_mov_b32, ..inst }, if is_read { INDEX_SOURCE } else { INDEX_RESULT });
    });
}

/// gfx9 indexes a plain move by switching a mode on around it. The switch puts its index in M0 by itself.
fn in_index_mode(out: &mut Rewriter, inst: Inst, mode: u64) {
    let setting = out.out.pop_if(|last| last.op == Op::s_mov_b32 && last.defs[0] == M0.into());
    let index = setting.map_or(M0.into(), |setting| setting.uses[0]);
    out.emit(Op::s_set_gpr_idx_on, &[], &[index, Operand::Const(mode)]);
    out.keep(inst);
    out.emit(Op::s_set_gpr_idx_off, &[], &[]);
}
