//! The value that each dword of the SSA code holds, seen through copies.

use std::fmt;

use rustc_hash::FxHashMap;

use super::Place;
use crate::isa::Op;
use crate::machine::registers::is_allocatable;
use crate::mir::{Block, Function, Inst, Operand, Physical, Reg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// The instruction's id, and the place of the dword among those of its results.
    Result(u32, u16),
    /// What a physical register holds at the entry, or a special or reserved one at any time.
    Outside(Physical),
    /// A constant or a symbol.
    Fixed(Operand),
    Undefined,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Result(id, dword) => write!(f, "dword {dword} of instruction {id}"),
            Self::Outside(register) => write!(f, "the incoming {}", Place::Register(*register)),
            Self::Fixed(Operand::Const(bits)) => write!(f, "{bits:#x}"),
            Self::Fixed(_) => f.write_str("a symbol"),
            Self::Undefined => f.write_str("an undefined value"),
        }
    }
}

/// What the SSA code means.
#[derive(Default)]
pub struct Meaning {
    values: FxHashMap<Reg, Value>,
    /// By instruction, the value of each dword that it reads.
    pub reads: FxHashMap<u32, Vec<Value>>,
    phis: FxHashMap<u32, (Block, Vec<Operand>)>,
}

impl Meaning {
    pub fn new(function: &Function) -> Self {
        let mut meaning = Self::default();
        for (block, data) in &function.blocks {
            for inst in &data.insts {
                meaning.add(block, inst);
            }
        }
        meaning
    }

    fn add(&mut self, block: Block, inst: &Inst) {
        let of = |operand: Operand, width: u8| (0..width).map(move |index| operand.dword(index));
        let moves = inst.defs.first().is_some_and(|def| def.physical().is_none_or(is_allocatable));
        let copied: Option<Vec<Operand>> = match inst.op {
            Op::p_copy if moves => Some(of(inst.uses[0], inst.defs[0].width()).collect()),
            Op::p_tuple => {
                Some(inst.uses.iter().flat_map(|&piece| of(piece, piece.reg().map_or(1, Reg::width))).collect())
            }
            _ => None,
        };
        let mut read: Vec<Value> = match &copied {
            Some(pieces) => pieces.iter().map(|&piece| self.value(piece)).collect(),
            None => inst
                .uses
                .iter()
                .filter_map(|from| from.reg())
                .flat_map(Reg::dwords)
                .map(|dword| self.value(dword.into()))
                .collect(),
        };
        for (place, dword) in inst.defs.iter().copied().flat_map(Reg::dwords).enumerate() {
            self.values
                .insert(dword, if copied.is_some() { read[place] } else { Value::Result(inst.id, place as u16) });
        }
        if inst.op == Op::p_phi {
            self.phis.insert(inst.id, (block, inst.uses.to_vec()));
        } else if copied.is_none() {
            let tied = inst.tied.into_iter().flat_map(|tied| of(tied, inst.defs[0].width()));
            read.extend(tied.map(|dword| self.value(dword)));
            self.reads.insert(inst.id, read);
        }
    }

    pub fn value(&self, dword: Operand) -> Value {
        match dword {
            Operand::Reg(Reg::Physical(register)) if !is_allocatable(register) => Value::Outside(register),
            Operand::Reg(reg) => {
                self.values.get(&reg).copied().unwrap_or(reg.physical().map_or(Value::Undefined, Value::Outside))
            }
            Operand::Undef => Value::Undefined,
            fixed => Value::Fixed(fixed),
        }
    }

    /// The value that a need at the top of `block` stands for at the end of its `edge`th predecessor.
    pub fn across(&self, value: Value, block: Block, edge: usize) -> Value {
        let Value::Result(id, place) = value else { return value };
        match self.phis.get(&id) {
            Some((home, operands)) if *home == block => self.value(operands[edge].dword(place as u8)),
            _ => value,
        }
    }
}
