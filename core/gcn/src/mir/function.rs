//! A machine function.

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;
use wavelens_ir::{GlobalId, InstId};

use super::{Inst, Modifiers, Operand, PerClass, Reg, RegClass, VReg};
use crate::abi::Inputs;
use crate::isa::Op;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "bb");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Kernel,
    Shader,
    /// A function that other code calls.
    Callable,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// The IR block's name, if it has one.
    pub name: String,
    pub insts: Vec<Inst>,
    /// In the order of each phi's operands. No block appears twice.
    pub preds: SmallVec<[Block; 2]>,
    pub succs: SmallVec<[Block; 2]>,
    pub loop_depth: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct VRegData {
    pub class: RegClass,
    pub width: u8,
}

/// A lane's stack frame. It starts at 0 in a kernel or shader; in a callable function at the frame pointer if the
/// function makes calls, else at the stack pointer. Outgoing arguments lie from the stack pointer upward.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// The bytes taken by incoming stack arguments and `alloca`s. Spill slots go above.
    pub size: u32,
    /// Selected code reads or writes scratch memory, or hands its address to code that may.
    pub uses_scratch: bool,
    /// Who is called; `None` for an indirect call.
    pub calls: Vec<Option<GlobalId>>,
    /// The dwords that register allocation spilled, by class.
    pub spills: PerClass<u16>,
}

/// A piece of inline assembly, whose `$N` stand for the `p_inline_asm`'s results and then its operands.
#[derive(Clone, Debug)]
pub struct InlineAsm {
    pub text: String,
    /// No result may share a register with an operand.
    pub early_clobber: bool,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub source: GlobalId,
    pub name: String,
    pub kind: Kind,
    /// In layout order. Selection makes that a reverse postorder in which each loop is contiguous.
    pub blocks: PrimaryMap<Block, BlockData>,
    pub vregs: PrimaryMap<VReg, VRegData>,
    pub symbols: PrimaryMap<Symbol, String>,
    pub inline_asm: Vec<InlineAsm>,
    pub frame: Frame,
    /// What the function reads of the registers that hardware or its caller sets up. The entry block starts with
    /// copies from those physical registers.
    pub inputs: Inputs,
    /// How much of a kernel's argument segment is in SGPRs when it starts.
    pub preloaded_dwords: u16,
    /// The LDS that a kernel and the functions it calls need, in bytes.
    pub lds_size: u32,
    next_id: u32,
}

impl Function {
    pub fn new(source: GlobalId, name: String, kind: Kind) -> Self {
        Self {
            source,
            name,
            kind,
            blocks: PrimaryMap::new(),
            vregs: PrimaryMap::new(),
            symbols: PrimaryMap::new(),
            inline_asm: Vec::new(),
            frame: Frame::default(),
            inputs: Inputs::empty(),
            preloaded_dwords: 0,
            lds_size: 0,
            next_id: 0,
        }
    }

    pub fn new_reg(&mut self, class: RegClass, width: u8) -> Reg {
        Reg::Virtual { vreg: self.vregs.push(VRegData { class, width }), class, offset: 0, width }
    }

    /// An instruction with a fresh id, for the caller to place.
    #[inline]
    pub fn inst(&mut self, op: Op, defs: &[Reg], uses: &[Operand], origin: Option<InstId>) -> Inst {
        self.next_id += 1;
        let (defs, uses) = (SmallVec::from_slice(defs), SmallVec::from_slice(uses));
        Inst { op, defs, uses, tied: None, modifiers: Modifiers::default(), memory: None, id: self.next_id, origin }
    }

    /// As [`Self::inst`], but made where it is to stay, which spares copying it.
    pub fn append_inst<'a>(
        &mut self,
        code: &'a mut Vec<Inst>,
        op: Op,
        defs: &[Reg],
        uses: &[Operand],
        origin: Option<InstId>,
    ) -> &'a mut Inst {
        let place = code.len();
        code.resize_with(place + 1, || self.inst(op, &[], &[], origin));
        let inst = &mut code[place];
        defs.iter().for_each(|&def| inst.defs.push(def));
        uses.iter().for_each(|&operand| inst.uses.push(operand));
        inst
    }
}
