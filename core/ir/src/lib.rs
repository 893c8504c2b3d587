//! LLVM IR for wavelens: types, functions, parser, printer, verifier and editing.
//!
//! A [`Module`] owns the interned types, constants, names and attributes. Those tables only grow, so a clone of a
//! [`Function`] taken before a pass can still be printed after it.

mod attributes;
mod bits;
mod builder;
mod constants;
mod cycles;
mod debug;
mod denormals;
mod dominators;
mod flow_analyses;
mod function;
mod graph;
mod instruction;
mod intern;
mod intrinsic;
mod layout;
pub mod limits;
mod literal;
mod metadata;
mod module;
mod parse;
mod print;
mod remark;
mod table;
mod types;
mod upgrade;
mod verify;

pub use attributes::{Attribute, AttributeList, AttributeSet, BUILTIN_ATTRIBUTE};
pub use bits::{low_bits, sign_extend};
pub use builder::{Builder, Position};
pub use constants::{Const, ConstKind, InlineAsm};
pub use cycles::{Cycle, Cycles};
pub use denormals::{DenormalMode, DenormalModes, Denormals};
pub use dominators::DomTree;
pub use function::{Block, DebugRecord, Function, InstId, Param, Value};
pub use graph::{DepthFirst, Descend, Graph, reverse_postorder};
pub use instruction::{
    Access, AtomicOp, BinaryOp, Bundle, CallSite, CastOp, Flags, FloatPredicate, Funclet, Inst, IntPredicate, Op,
    Ordering, TailCall,
};
pub use intern::Name;
pub use intrinsic::{
    BufferIntrinsic, BufferOp, BufferOperands, Intrinsic, IntrinsicInfo, LaneResult, MatrixElement, MatrixForm,
    MatrixIntrinsic, MatrixShape, MemoryEffects, ModRef, OtherIntrinsic,
};
pub use layout::address_space;
pub use literal::unescape_text;
pub use metadata::{Metadata, MetadataId, MetadataNode};
pub use module::{CallingConvention, FunctionHeader, Global, GlobalId, GlobalKind, Linkage, Module, Variable};
pub use parse::{Parsed, is_opcode, parse};
pub use print::Printer;
pub use remark::{Remark, RemarkKind};
pub use table::Table;
pub use types::{FloatKind, Type, TypeKind, Types};
pub use verify::{verify_function, verify_module};
