//! Deletes copies into registers that already hold the value, as the allocator's choices often make them.

use cranelift_entity::EntityRef;

use super::registers::{UNITS, Wave, is_allocatable, units};
use crate::isa::{Flags, Op};
use crate::mir::{Function, Inst, Operand, Reg};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    Constant(u64),
    Unknown(u32),
}

/// What each register holds: a vector one, in the lanes that are on.
struct Contents {
    wave: Wave,
    values: Vec<Option<Value>>,
    /// The units that may have a value, so that forgetting all is quick.
    known: Vec<usize>,
    unknowns: u32,
}

/// Follows each run of blocks that can only be entered from the one before. Returns how many copies went.
pub fn delete(function: &mut Function, wave: Wave) -> usize {
    let mut contents = Contents { wave, values: vec![None; UNITS], known: Vec::new(), unknowns: 0 };
    let mut deleted = 0;
    for (block, data) in &mut function.blocks {
        if !matches!(data.preds[..], [only] if only.index() + 1 == block.index()) {
            contents.forget_all();
        }
        deleted += data.insts.len();
        data.insts.retain(|inst| contents.is_changed_by(inst));
        deleted -= data.insts.len();
    }
    deleted
}

/// The place in `Contents::values` of one ordinary dword.
fn unit(reg: Reg) -> Option<usize> {
    let register = reg.physical().filter(|&register| register.width == 1 && is_allocatable(register))?;
    Some(units(register).start)
}

impl Contents {
    fn value(&mut self, operand: Operand) -> Option<Value> {
        if let Operand::Const(bits) = operand {
            return Some(Value::Constant(bits));
        }
        let unit = unit(operand.reg()?)?;
        self.unknowns += 1;
        self.known.push(unit);
        Some(*self.values[unit].get_or_insert(Value::Unknown(self.unknowns)))
    }

    fn forget_all(&mut self) {
        self.known.drain(..).for_each(|unit| self.values[unit] = None);
    }

    /// Takes in an instruction. Returns false if it changes nothing.
    fn is_changed_by(&mut self, inst: &Inst) -> bool {
        if inst.op == Op::p_copy
            && let (Some(to), Some(value)) = (unit(inst.defs[0]), self.value(inst.uses[0]))
        {
            self.known.push(to);
            return self.values[to].replace(value) != Some(value);
        }
        if self.known.is_empty() {
            return true;
        }
        // These only switch lanes off.
        let narrows = matches!(inst.op, Op::p_if | Op::p_if_else);
        let writes = self.wave.writes(inst);
        if inst.op.has(Flags::SIDE_EFFECTS) || !narrows && writes.iter().any(|it| it.overlaps(self.wave.exec())) {
            self.forget_all();
        }
        writes.iter().for_each(|&written| self.values[units(written)].fill(None));
        true
    }
}
