//! Instructions.

use smallvec::SmallVec;
use wavelens_model::Span;

use crate::attributes::AttributeList;
use crate::function::{Block, InstId, Value};
use crate::intern::Name;
use crate::metadata::MetadataId;
use crate::module::CallingConvention;
use crate::types::Type;

/// Declares an enum whose variants are spelled as keywords of the IR.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($(#[$each:meta])* $variant:ident = $text:literal),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $(#[$meta])*
        pub enum $name { $($(#[$each])* $variant),* }

        impl $name {
            pub const KEYWORDS: &[&str] = &[$($text),*];

            pub fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $text),* }
            }

            pub fn from_keyword(text: &str) -> Option<Self> {
                match text { $($text => Some(Self::$variant),)* _ => None }
            }
        }
    };
}
pub(crate) use keywords;

keywords! {
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

keywords! {
    CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext", FpToUi = "fptoui",
        FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp", PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr",
        IntToPtr = "inttoptr", Bitcast = "bitcast", AddrSpaceCast = "addrspacecast",
    }
}

keywords! {
    IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

keywords! {
    /// As a number, each is a set of outcomes: 1 equal, 2 greater, 4 less, 8 unordered.
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

impl FloatPredicate {
    /// Whether it is true of operands in this order. `None` means that one is a NaN.
    pub fn holds(self, order: Option<std::cmp::Ordering>) -> bool {
        let outcome = match order {
            Some(std::cmp::Ordering::Equal) => Self::Oeq,
            Some(std::cmp::Ordering::Greater) => Self::Ogt,
            Some(std::cmp::Ordering::Less) => Self::Olt,
            None => Self::Uno,
        };
        // Each predicate is the set of its outcomes.
        self as u8 & outcome as u8 != 0
    }
}

keywords! {
    AtomicOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor", Max = "max",
        Min = "min", UMax = "umax", UMin = "umin", FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin",
        FMaximum = "fmaximum", FMinimum = "fminimum", UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap",
        USubCond = "usub_cond", USubSat = "usub_sat",
    }
}

keywords! {
    Ordering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

keywords! {
    TailCall { Tail = "tail", MustTail = "musttail", NoTail = "notail" }
}

impl BinaryOp {
    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::FAdd | Self::FMul)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }
}

impl IntPredicate {
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }

    /// The predicate that gives the same result with the operands exchanged.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }
}

impl FloatPredicate {
    /// The predicate that holds for a set of outcomes.
    pub fn from_outcomes(outcomes: u8) -> Self {
        use FloatPredicate::*;
        [False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True][usize::from(outcomes & 15)]
    }

    pub fn swapped(self) -> Self {
        let outcomes = self as u8;
        Self::from_outcomes(outcomes & 9 | (outcomes & 2) << 1 | (outcomes & 4) >> 1)
    }

    pub fn inverse(self) -> Self {
        Self::from_outcomes(!(self as u8))
    }
}

bitflags::bitflags! {
    /// Flags that can make a result poison, and the fast-math flags.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const FAST = 0x7f << 8;
    }
}

impl Flags {
    /// In the order in which LLVM prints them.
    pub(crate) const KEYWORDS: [(&'static str, Flags); 16] = [
        ("inbounds", Self::INBOUNDS),
        ("nusw", Self::NUSW),
        ("nuw", Self::NUW),
        ("nsw", Self::NSW),
        ("exact", Self::EXACT),
        ("disjoint", Self::DISJOINT),
        ("nneg", Self::NNEG),
        ("samesign", Self::SAMESIGN),
        ("fast", Self::FAST),
        ("reassoc", Self::REASSOC),
        ("nnan", Self::NNAN),
        ("ninf", Self::NINF),
        ("nsz", Self::NSZ),
        ("arcp", Self::ARCP),
        ("contract", Self::CONTRACT),
        ("afn", Self::AFN),
    ];
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// In bytes; `None` where the source gave none and the type's alignment holds.
    pub align: Option<u64>,
    pub volatile: bool,
    pub ordering: Option<Ordering>,
    /// The `syncscope`; `None` is the whole system.
    pub scope: Option<Name>,
}

impl Access {
    /// Neither volatile nor atomic.
    pub fn is_simple(&self) -> bool {
        !self.volatile && self.ordering.is_none()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: Name,
    /// How many of the call's operands it takes.
    pub len: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallSite {
    pub function_type: Type,
    pub convention: CallingConvention,
    pub attributes: AttributeList,
    pub tail: Option<TailCall>,
    pub bundles: Vec<Bundle>,
}

/// What an instruction does. Each comment lists the operands, then after a semicolon the blocks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// left, right
    Binary(BinaryOp),
    /// value
    FNeg,
    /// value
    Cast(CastOp),
    /// left, right
    ICmp(IntPredicate),
    /// left, right
    FCmp(FloatPredicate),
    /// condition, if true, if false
    Select,
    /// value
    Freeze,
    /// one value for each incoming edge; the block of each
    Phi,
    /// base, indices
    GetElementPtr {
        source: Type,
    },
    /// the count, if one is given
    Alloca {
        allocated: Type,
        align: Option<u64>,
    },
    /// pointer
    Load(Access),
    /// value, pointer
    Store(Access),
    /// pointer, value
    AtomicRmw(AtomicOp, Access),
    /// pointer, expected, replacement
    CmpXchg {
        access: Access,
        failure: Ordering,
        weak: bool,
    },
    Fence(Access),
    /// vector, index
    ExtractElement,
    /// vector, element, index
    InsertElement,
    /// two vectors; a lane of the mask is `None` where it is poison
    ShuffleVector(Box<[Option<u32>]>),
    /// aggregate
    ExtractValue(SmallVec<[u32; 2]>),
    /// aggregate, member
    InsertValue(SmallVec<[u32; 2]>),
    /// arguments, the bundles' operands, callee
    Call(Box<CallSite>),
    /// list
    VaArg,
    /// the result, if any
    Ret,
    /// nothing; target, or: condition; if true, if false
    Br,
    /// value, one constant for each case; default, one block for each case
    Switch,
    /// address; possible targets
    IndirectBr,
    /// as a call; normal, unwind
    Invoke(Box<CallSite>),
    /// as a call; fall-through, indirect targets
    CallBr(Box<CallSite>),
    /// one constant for each clause
    LandingPad {
        cleanup: bool,
    },
    /// exception
    Resume,
    /// the parent or own pad, then a pad's arguments; the handlers, then the unwind target if there is one
    Funclet(Funclet),
    Unreachable,
}

/// The instructions of Windows exception handling, which are read and printed but never compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Funclet {
    CatchSwitch { unwinds_to_caller: bool },
    CatchPad,
    CleanupPad,
    CatchRet,
    CleanupRet,
}

impl Op {
    pub fn is_terminator(&self) -> bool {
        use Op::*;
        match self {
            Funclet(kind) => !matches!(kind, self::Funclet::CatchPad | self::Funclet::CleanupPad),
            _ => matches!(self, Ret | Br | Switch | IndirectBr | Invoke(_) | CallBr(_) | Resume | Unreachable),
        }
    }

    /// The opcode as the IR spells it.
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Binary(op) => op.keyword(),
            Self::Cast(op) => op.keyword(),
            Self::FNeg => "fneg",
            Self::ICmp(_) => "icmp",
            Self::FCmp(_) => "fcmp",
            Self::Select => "select",
            Self::Freeze => "freeze",
            Self::Phi => "phi",
            Self::GetElementPtr { .. } => "getelementptr",
            Self::Alloca { .. } => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::AtomicRmw(..) => "atomicrmw",
            Self::CmpXchg { .. } => "cmpxchg",
            Self::Fence(_) => "fence",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector(_) => "shufflevector",
            Self::ExtractValue(_) => "extractvalue",
            Self::InsertValue(_) => "insertvalue",
            Self::Call(_) => "call",
            Self::VaArg => "va_arg",
            Self::Ret => "ret",
            Self::Br => "br",
            Self::Switch => "switch",
            Self::IndirectBr => "indirectbr",
            Self::Invoke(_) => "invoke",
            Self::CallBr(_) => "callbr",
            Self::LandingPad { .. } => "landingpad",
            Self::Resume => "resume",
            Self::Unreachable => "unreachable",
            Self::Funclet(Funclet::CatchSwitch { .. }) => "catchswitch",
            Self::Funclet(Funclet::CatchPad) => "catchpad",
            Self::Funclet(Funclet::CleanupPad) => "cleanuppad",
            Self::Funclet(Funclet::CatchRet) => "catchret",
            Self::Funclet(Funclet::CleanupRet) => "cleanupret",
        }
    }

    pub fn call_site_mut(&mut self) -> Option<&mut CallSite> {
        match self {
            Self::Call(site) | Self::Invoke(site) | Self::CallBr(site) => Some(site),
            _ => None,
        }
    }

    pub fn call_site(&self) -> Option<&CallSite> {
        match self {
            Self::Call(site) | Self::Invoke(site) | Self::CallBr(site) => Some(site),
            _ => None,
        }
    }

    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Load(access)
            | Self::Store(access)
            | Self::AtomicRmw(_, access)
            | Self::CmpXchg { access, .. }
            | Self::Fence(access) => Some(access),
            _ => None,
        }
    }
}

/// An instruction's metadata, each node with its kind.
pub type Attachments = SmallVec<[(Name, MetadataId); 2]>;

/// Operands and blocks change only through [`Function`](crate::Function), which keeps use lists and predecessors.
#[derive(Debug, PartialEq)]
pub struct Inst {
    pub op: Op,
    /// The type of the result; void if there is none.
    pub ty: Type,
    pub flags: Flags,
    /// A wish: the printer makes names unique, and numbers the values that have none.
    pub name: Option<Name>,
    pub metadata: Attachments,
    /// For an instruction made by a pass, the one that it came from.
    pub origin: Option<InstId>,
    pub span: Span,
    /// The variable of the source that its result belongs to: see [`Function::variable`](crate::Function::variable).
    pub variable: Option<MetadataId>,
    pub(crate) operands: SmallVec<[Value; 3]>,
    pub(crate) blocks: SmallVec<[Block; 2]>,
}

/// A `SmallVec`'s own `clone` goes element by element.
impl Clone for Inst {
    fn clone(&self) -> Self {
        Self {
            op: self.op.clone(),
            metadata: SmallVec::from_slice(&self.metadata),
            operands: SmallVec::from_slice(&self.operands),
            blocks: SmallVec::from_slice(&self.blocks),
            ..*self
        }
    }
}

impl Inst {
    pub fn new(op: Op, ty: Type, operands: &[Value]) -> Self {
        Self {
            op,
            ty,
            flags: Flags::empty(),
            name: None,
            metadata: Attachments::new(),
            origin: None,
            span: Span::default(),
            variable: None,
            operands: SmallVec::from_slice(operands),
            blocks: SmallVec::new(),
        }
    }

    pub fn with_blocks(mut self, blocks: &[Block]) -> Self {
        self.blocks = SmallVec::from_slice(blocks);
        self
    }

    pub fn with_flags(mut self, flags: Flags) -> Self {
        self.flags = flags;
        self
    }

    pub fn operands(&self) -> &[Value] {
        &self.operands
    }

    pub fn operand(&self, index: usize) -> Value {
        self.operands[index]
    }

    /// A terminator's successors, or a phi's incoming blocks.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.op, Op::Phi)
    }

    /// A phi's entries.
    pub fn incoming(&self) -> impl Iterator<Item = (Block, Value)> + '_ {
        self.blocks.iter().copied().zip(self.operands.iter().copied())
    }

    pub fn incoming_from(&self, block: Block) -> Option<Value> {
        self.incoming().find(|(from, _)| *from == block).map(|(_, value)| value)
    }

    pub fn callee(&self) -> Option<Value> {
        self.op.call_site().and_then(|_| self.operands.last().copied())
    }

    /// A call's arguments; empty for any other instruction.
    pub fn arguments(&self) -> &[Value] {
        let Some(site) = self.op.call_site() else { return &[] };
        let bundled: u32 = site.bundles.iter().map(|bundle| bundle.len).sum();
        &self.operands[..self.operands.len() - 1 - bundled as usize]
    }

    /// Each operand bundle of a call: its tag and its operands.
    pub fn bundles(&self) -> impl Iterator<Item = (Name, &[Value])> {
        let mut next = self.arguments().len();
        self.op.call_site().into_iter().flat_map(|site| &site.bundles).map(move |bundle| {
            let start = next;
            next += bundle.len as usize;
            (bundle.tag, &self.operands[start..next])
        })
    }

    /// The address that a load, store or atomic operation accesses.
    pub fn pointer(&self) -> Option<Value> {
        match self.op {
            Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => Some(self.operands[0]),
            Op::Store(_) => Some(self.operands[1]),
            _ => None,
        }
    }
}
