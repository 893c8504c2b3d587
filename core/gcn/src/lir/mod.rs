//! The legal IR: a function in the types that the hardware has, before each operation is given to a unit.
//!
//! A value is a condition or a run of dwords; floats and pointers are only bits. An integer narrower than its dword
//! leaves the bits above it undefined, and whoever needs them clean extends it. Shifts take their amount modulo the
//! width, as the hardware does.

mod banks;
mod build;
mod carries;
mod fields;
mod known;
mod merge;
mod operations;
mod print;
mod scopes;
mod simplify;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;
use wavelens_ir::{FloatPredicate, GlobalId, InstId, IntPredicate};
pub use wavelens_ir::{low_bits, sign_extend};

pub use self::build::Builder;
pub use self::fields::Joiner;
pub use self::known::Known;
pub use self::merge::merge_accesses;
pub use self::operations::{Atomic, BufferAccess, Direction, Float, FloatOp, Number};
use crate::abi::{Convention, Inputs};
use crate::isa::Op;
use crate::mir::{Block, Memory, Modifiers, Physical, RegClass};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(u32);
entity_impl!(Node, "%");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// On the scalar unit, all ones or all zeros; on the vector unit, a lane mask that holds for the active lanes.
    Bool,
    Dwords(u8),
}

impl Ty {
    pub const NONE: Ty = Ty::Dwords(0);
    pub const B32: Ty = Ty::Dwords(1);
    pub const B64: Ty = Ty::Dwords(2);

    pub fn bits(self) -> u32 {
        match self {
            Ty::Bool => 1,
            Ty::Dwords(count) => 32 * u32::from(count),
        }
    }

    /// The bits of a constant of this type.
    pub fn mask(self) -> u64 {
        low_bits(self.bits())
    }
}

/// What both units can do, on 32 bits unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    /// Also on 64 bits, as are subtraction and the shifts, whose amount is always one dword.
    Add,
    Sub,
    Shl,
    LShr,
    AShr,
    /// Also on 64 bits and on conditions.
    And,
    Or,
    Xor,
    Mul,
    MulHighUnsigned,
    MulHighSigned,
    /// 32 by 32 bits to 64.
    MulWideUnsigned,
    MulWideSigned,
    SMin,
    SMax,
    UMin,
    UMax,
    Popcount,
    /// All ones for zero, as is `TrailingZeros`.
    LeadingZeros,
    TrailingZeros,
    BitReverse,
    /// From this many low bits.
    SignExtend(u8),
    /// The low halves of two dwords, the first lowest.
    Pack,
}

impl IntOp {
    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::LShr | Self::AShr)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    Const(u64),
    Undef,
    Phi,
    /// What a register holds on entry, or after the call just before.
    Register(Physical),
    Input(Inputs),
    /// A dword of the argument segment that is in an SGPR when a kernel starts.
    Preloaded(u16),
    /// The private address of the function's frame.
    FrameBase,
    /// The private address of the arguments of the next call.
    StackTop,
    /// The high dword of the flat addresses of LDS or scratch.
    Aperture(u32),
    Address(GlobalId),
    Concat,
    /// Dwords of a wider value, from this one.
    Extract(u8),
    /// Operands: a run of dwords, and the scalar index of one of them.
    ReadIndexed,
    /// The same with a third operand, which replaces that dword.
    WriteIndexed,
    Int(IntOp),
    Compare(IntPredicate),
    Float(FloatOp, Float),
    /// The operation on each half of its dwords.
    PackedHalves(FloatOp),
    /// From the first to the second. To an integer it truncates and saturates, and makes zero of a NaN.
    Convert(Number, Number),
    FloatCompare(FloatPredicate, Float),
    Select,
    /// An instruction that only the vector unit has, and that depends on nothing but its operands.
    Valu(Op),
    /// The same with the clamp modifier.
    Clamped(Op),
    /// `Add` or `Sub` of two dwords and a condition, which is the carry or the borrow.
    WithCarry(IntOp),
    /// The condition that an instruction gives beside its value. Of a sum or a difference, the carry or the borrow.
    SecondResult,
    /// The first active lane's value.
    FirstLane,
    /// The active lanes in which a condition holds, as a scalar.
    Ballot,
    /// A scalar's bits as a condition in each lane.
    LaneMask,
    /// The first condition in inactive lanes, the second in active ones.
    MergeMasks,
    /// The first value in the active lanes, the second in the others.
    SetInactive,
    /// A value that is computed with all lanes on.
    WholeWave,
    /// Operand: the address. It has an [`Access`], as do `Store` and `Atomic`.
    Load,
    /// Operands: address, value.
    Store,
    /// Operands: the address, and the data as the instruction takes it.
    Atomic(Atomic),
    /// It has a [`Machine`].
    Buffer(BufferAccess),
    /// An instruction with side effects or across lanes. It has a [`Machine`].
    Machine(Op),
    /// A pseudo-instruction of control flow. Calls and returns have `Registers`.
    Control(Op),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Access {
    pub memory: Memory,
    /// Added to the address. It fits the instruction.
    pub offset: i32,
    /// A paired LDS access has its second half here, and `bytes` is the size of each.
    pub second_offset: Option<i32>,
    pub bytes: u8,
    pub align: u8,
    /// A load of less than a dword extends its sign.
    pub signed: bool,
    /// The scalar unit loads it.
    pub scalar: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Machine {
    pub modifiers: Modifiers,
    pub memory: Option<Memory>,
    /// The last operand is what the result's register holds beforehand.
    pub tied: bool,
    /// For inline assembly, whose operands the table does not know: each result's register, then each operand's.
    pub constraints: Vec<Constraint>,
}

/// Where a result or an operand of inline assembly must be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constraint {
    Any(RegClass, u8),
    Fixed(Physical),
    Immediate,
}

impl Constraint {
    pub fn class(self) -> Option<RegClass> {
        match self {
            Self::Any(class, _) | Self::Fixed(Physical { class, .. }) => Some(class),
            Self::Immediate => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Detail {
    Access(Access),
    Machine(Machine),
    /// Where the operands go (after a call's address), and where the results come back.
    Registers {
        operands: Vec<Physical>,
        results: Vec<Physical>,
        convention: Convention,
    },
}

#[derive(Clone, Debug)]
pub struct NodeData {
    pub op: Opcode,
    pub ty: Ty,
    pub args: SmallVec<[Node; 3]>,
    pub detail: Option<Box<Detail>>,
    /// Constants belong to no block, whatever this says.
    pub block: Block,
    pub origin: Option<InstId>,
    pub known: Known,
    /// Where it is computed. Lowering sets it for divergent phis and for results, and [`Graph::assign_banks`] for the rest.
    pub bank: RegClass,
    /// It stays even if nothing uses it.
    pub has_effect: bool,
}

impl NodeData {
    pub fn access(&self) -> Option<&Access> {
        match self.detail.as_deref() {
            Some(Detail::Access(access)) => Some(access),
            _ => None,
        }
    }

    /// The memory that it touches, as a plain access or as an intrinsic.
    pub fn memory(&self) -> Option<&Memory> {
        match self.detail.as_deref()? {
            Detail::Access(access) => Some(&access.memory),
            Detail::Machine(machine) => machine.memory.as_ref(),
            Detail::Registers { .. } => None,
        }
    }
}

#[derive(Default)]
pub struct Graph {
    pub nodes: PrimaryMap<Node, NodeData>,
    /// The nodes of each block of the machine function, in order.
    pub blocks: SecondaryMap<Block, Vec<Node>>,
}

impl std::ops::Index<Node> for Graph {
    type Output = NodeData;

    fn index(&self, node: Node) -> &NodeData {
        &self.nodes[node]
    }
}

impl Graph {
    pub fn constant(&self, node: Node) -> Option<u64> {
        match self[node].op {
            Opcode::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// The operands of a node that is the binary operation `op`.
    pub fn binary(&self, node: Node, op: IntOp) -> Option<(Node, Node)> {
        let data = &self[node];
        matches!(data.op, Opcode::Int(own) if own == op).then(|| (data.args[0], data.args[1]))
    }

    /// As [`Self::binary`], if the second operand is a constant.
    pub fn with_constant(&self, node: Node, op: IntOp) -> Option<(Node, u64)> {
        let (left, right) = self.binary(node, op)?;
        Some((left, self.constant(right)?))
    }

    /// The operand of a node that inverts all its bits.
    pub fn inverted(&self, node: Node) -> Option<Node> {
        self.with_constant(node, IntOp::Xor).filter(|(_, mask)| *mask == self[node].ty.mask()).map(|(value, _)| value)
    }

    /// Drops the nodes that nothing needs, and counts the uses of the rest.
    pub fn remove_dead(&mut self) -> SecondaryMap<Node, u32> {
        let mut uses = SecondaryMap::<Node, u32>::new();
        uses.resize(self.nodes.len());
        let placed = self.blocks.values().flatten().copied();
        let mut pending: Vec<Node> = placed.filter(|&node| self[node].has_effect).collect();
        while let Some(node) = pending.pop() {
            for &arg in &self[node].args {
                uses[arg] += 1;
                if uses[arg] == 1 && !self[arg].has_effect {
                    pending.push(arg);
                }
            }
        }
        for block in self.blocks.values_mut() {
            block.retain(|&node| uses[node] > 0 || self.nodes[node].has_effect);
        }
        uses
    }
}
