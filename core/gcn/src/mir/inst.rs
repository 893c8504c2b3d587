//! One machine instruction.

use smallvec::SmallVec;
use wavelens_ir::address_space::{FLAT, GLOBAL, LOCAL, PRIVATE, REGION};
use wavelens_ir::{InstId, Ordering};

use super::{Operand, Physical, Reg};
use crate::abi::Callee;
use crate::isa::{CachePolicy, Counter, Op, Waits};

/// `defs` then `uses` are the operands in the order of the long encoding's assembly, so a compare's result, a carry
/// and `v_cndmask_b32`'s mask are explicit. SCC, exec, M0 and `v_div_fmas`'s VCC are implicit: the table has them.
#[derive(Debug, PartialEq)]
pub struct Inst {
    pub op: Op,
    pub defs: SmallVec<[Reg; 2]>,
    pub uses: SmallVec<[Operand; 4]>,
    /// What the first result's register must hold beforehand, for an instruction that also reads it, such as
    /// `v_writelane_b32`, `v_permlane16_b32`, a DPP move, a `d16` load or a buffer atomic that returns.
    pub tied: Option<Operand>,
    pub modifiers: Modifiers,
    pub memory: Option<Memory>,
    /// Kept through every step, for diffs. [`Function::inst`](super::Function::inst) hands them out.
    pub id: u32,
    pub origin: Option<InstId>,
}

/// A `SmallVec`'s own `clone` goes element by element.
impl Clone for Inst {
    fn clone(&self) -> Self {
        Self { defs: SmallVec::from_slice(&self.defs), uses: SmallVec::from_slice(&self.uses), ..*self }
    }
}

impl Inst {
    /// What is known of the function that a `p_call` calls.
    pub fn callee(&self) -> Callee {
        let Detail::Call(callee) = self.modifiers.detail else { unreachable!("{:?} is no call", self.op) };
        callee
    }

    /// The place of a `p_inline_asm` in [`Function::inline_asm`](super::Function::inline_asm).
    pub fn inline_asm_index(&self) -> usize {
        let Detail::InlineAsm(index) = self.modifiers.detail else { unreachable!("{:?} has no text", self.op) };
        index as usize
    }

    /// What it waits for, if it is a wait for memory accesses.
    pub fn waits(&self) -> Option<Waits> {
        if let Detail::Waits(waits) = self.modifiers.detail {
            return Some(waits);
        }
        (self.op == Op::s_waitcnt_vscnt).then(|| match self.uses[..] {
            [Operand::Reg(Reg::Physical(Physical { index: Physical::NULL, .. })), Operand::Const(count)] => {
                Waits::NONE.with(Counter::Vs, count.try_into().unwrap_or(u8::MAX))
            }
            // A register adds to the count, so nothing is known.
            _ => Waits::NONE,
        })
    }

    /// An [indexed](Detail::Indexed) move as assembly writes it.
    pub fn without_tuple(&self) -> Inst {
        let mut encoded = Inst { tied: None, ..self.clone() };
        encoded.modifiers.detail = Detail::None;
        encoded.regs_mut().for_each(|reg| *reg = reg.part(0, 1));
        encoded
    }

    /// The registers among its operands, the tied one included.
    pub fn read_regs(&self) -> impl Iterator<Item = Reg> {
        self.uses.iter().chain(&self.tied).filter_map(|operand| operand.reg())
    }

    /// The physical registers among its operands and results.
    pub fn named_registers(&self) -> impl Iterator<Item = Physical> {
        self.read_regs().chain(self.defs.iter().copied()).filter_map(Reg::physical)
    }

    /// Every register that it names: those it reads, then its results.
    pub fn regs_mut(&mut self) -> impl Iterator<Item = &mut Reg> {
        let read = self.uses.iter_mut().chain(&mut self.tied).filter_map(|operand| match operand {
            Operand::Reg(reg) => Some(reg),
            _ => None,
        });
        read.chain(&mut self.defs)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// The long encoding, where there is a choice.
    #[default]
    Long,
    Short,
}

/// The masks have one bit for each source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    pub encoding: Encoding,
    /// `neg_lo` of a packed instruction.
    pub neg: u8,
    pub neg_hi: u8,
    pub abs: u8,
    pub op_sel: u8,
    /// As written in assembly: all ones is a packed instruction's plain form.
    pub op_sel_hi: u8,
    pub clamp: bool,
    /// 1 doubles the result, 2 quadruples it and 3 halves it.
    pub omod: u8,
    /// The `offset` field of a memory instruction, as written in assembly: `offset0` of a paired LDS access.
    pub offset: i32,
    pub offset1: u8,
    pub cache: CachePolicy,
    pub offen: bool,
    pub idxen: bool,
    /// The data format of a typed buffer access.
    pub format: u8,
    pub dpp: Option<Dpp>,
    pub sdwa: Option<Sdwa>,
    pub dual: Option<Dual>,
    pub detail: Detail,
}

/// What certain instructions need besides their operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Detail {
    #[default]
    None,
    /// Of a `p_call`, and of the `s_swappc_b64` that it becomes.
    Call(Callee),
    /// Of a `p_inline_asm`: its place in [`Function::inline_asm`](super::Function::inline_asm).
    InlineAsm(u32),
    /// Of a `p_end_cf` whose operand is all that exec was before the branch.
    RestoresAll,
    /// Of an `s_waitcnt` or a `p_soft_waitcnt`.
    Waits(Waits),
    /// Of `v_bitop3`: the result for each combination of three bits, of which the first source's is the highest.
    TruthTable(u8),
    /// Of a conversion from an 8-bit float on gfx12: the byte of the source.
    ByteSelect(u8),
    /// Of a move that is indexed at run time. It names the whole tuple, though only the first register is encoded.
    Indexed,
    /// Of an MFMA.
    Matrix(MatrixControls),
    /// Of a stand-in for a line of assembly that cannot be read. Its `op` tells only which unit runs it.
    Unread(Unread),
}

/// What a line of assembly that cannot be read is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unread {
    Instruction,
    /// An image sample and a ray intersection, which gfx12 counts apart from loads.
    Sample,
    Intersection,
    /// Any number of instructions, such as a macro that is not defined.
    Anything,
}

/// `cbsz` and `abid` broadcast a block of A, and `blgp` moves the lanes of B. For `f8f6f4`, `cbsz` and `blgp` are the
/// formats of A and B, and for doubles from gfx942, `blgp` negates the sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MatrixControls {
    pub cbsz: u8,
    pub abid: u8,
    pub blgp: u8,
}

/// Which half an instruction is of two neighbours that issue as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dual {
    First,
    Second,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dpp {
    /// `control` is the hardware's `dpp_ctrl` field.
    Row { control: u16, row_mask: u8, bank_mask: u8, bound_ctrl: bool, fetch_inactive: bool },
    /// Three bits for each of eight lanes.
    Eight { selectors: u32, fetch_inactive: bool },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Select {
    Byte(u8),
    Word(u8),
    #[default]
    Dword,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sdwa {
    pub dst: Select,
    /// What becomes of the rest of the result's register: 0 zeroed, 1 sign-extended, 2 preserved.
    pub dst_unused: u8,
    pub src: [Select; 2],
    pub sext: [bool; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MemoryScope {
    Thread,
    Wave,
    Workgroup,
    Agent,
    #[default]
    System,
}

impl std::fmt::Display for MemoryScope {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Thread => "singlethread",
            Self::Wave => "wavefront",
            Self::Workgroup => "workgroup",
            Self::Agent => "agent",
            Self::System => "system",
        })
    }
}

/// What selection knows of a memory access or a fence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    pub address_space: u32,
    /// Nothing writes this memory while the function runs.
    pub invariant: bool,
    pub volatile: bool,
    pub nontemporal: bool,
    pub ordering: Option<Ordering>,
    pub scope: MemoryScope,
    /// A `-one-as` scope: it orders its own address space only.
    pub one_address_space: bool,
    /// Accesses with different objects never overlap.
    pub object: Option<u32>,
}

impl Memory {
    /// Whether a store among the two accesses could change what the other sees.
    pub fn may_overlap(&self, other: &Self) -> bool {
        let segment = |space| if matches!(space, REGION | LOCAL | PRIVATE) { space } else { GLOBAL };
        let spaces = [self.address_space, other.address_space];
        let other_objects = self.object.zip(other.object).is_some_and(|(a, b)| a != b);
        !self.invariant
            && !other.invariant
            && !other_objects
            && (spaces.contains(&FLAT) || segment(spaces[0]) == segment(spaces[1]))
    }
}
