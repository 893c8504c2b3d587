//! Legalisation: prepared IR becomes [legal IR](crate::lir), in which every value is a condition or a run of dwords.
//!
//! A vector or an aggregate is taken apart into one node for each scalar in it. Operations that the hardware lacks
//! are [expanded](expand), each under a rule's name.

mod address;
mod atomics;
mod buffers;
mod calls;
mod control;
mod convert;
mod eight_bit;
mod elements;
mod entry;
mod environment;
mod expand;
mod fat_pointers;
mod float;
mod float_math;
mod hardware;
mod inline_asm;
mod integer;
mod integer_intrinsics;
mod intrinsics;
mod lanes;
mod lds;
mod matrices;
mod memory;
mod phis;
mod values;
mod vectors;
mod wave_reduce;

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use smallvec::{SmallVec, smallvec};
use wavelens_analysis::{Cycle, Cycles, DomTree, Uniformity};
use wavelens_ir::{self as ir, CallingConvention, GlobalId, InstId, Intrinsic, Module, Op, Remark, Value};
use wavelens_model::Options;

use self::entry::Entry;
use self::phis::Phis;
use crate::abi::{Convention, FloatMode, ModuleFacts};
use crate::lir::{Builder, Graph, Node};
use crate::mir::{self, Kind};
use crate::steps::{Context, Refusal};

/// About how many nodes a function has for its arguments and its return.
const NODES_ON_ENTRY: usize = 64;

/// One node for each scalar in a value.
pub type Parts = SmallVec<[Node; 2]>;
type Lowered<T = Parts> = Result<T, Refusal>;

fn unsupported<T>(what: impl std::fmt::Display) -> Lowered<T> {
    Err(Refusal::new(format!("{what} is not supported")))
}

pub struct Legalized {
    pub graph: Graph,
    /// Its blocks are there, but empty.
    pub function: mir::Function,
    /// The value of each IR instruction.
    pub parts: PrimaryMap<InstId, Parts>,
    pub remarks: Vec<Remark>,
    pub warnings: Vec<(String, Option<InstId>)>,
}

/// The control flow of the IR function, and the machine block of each of its blocks.
struct Flow<'a> {
    dominators: Arc<DomTree>,
    cycles: &'a Cycles,
    /// For each block, the innermost loop around it that lanes leave at different times.
    divergent_loop: SecondaryMap<ir::Block, Option<Cycle>>,
}

impl<'a> Flow<'a> {
    fn new(module: &Module, function: &ir::Function, cycles: &'a Cycles) -> Self {
        let mut divergent = SecondaryMap::<Cycle, Option<Cycle>>::new();
        for &block in cycles.order() {
            if control::branch_intrinsic(module, function, block) == Some(Intrinsic::Loop) {
                cycles
                    .headed_by(function.successors(block)[1])
                    .into_iter()
                    .for_each(|cycle| divergent[cycle] = Some(cycle));
            }
        }
        for cycle in cycles.iter().rev() {
            divergent[cycle] = divergent[cycle].or(cycles.parent(cycle).and_then(|parent| divergent[parent]));
        }
        let mut divergent_loop = SecondaryMap::new();
        divergent_loop.resize(function.block_id_limit());
        for &block in cycles.order() {
            divergent_loop[block] = cycles.innermost(block).and_then(|cycle| divergent[cycle]);
        }
        Self { dominators: function.dominators(), cycles, divergent_loop }
    }

    fn machine_block(&self, block: ir::Block) -> Option<mir::Block> {
        self.cycles.position(block).map(mir::Block::new)
    }

    fn ir_block(&self, block: mir::Block) -> ir::Block {
        self.cycles.order()[block.index()]
    }

    /// See [`Builder::guards`].
    fn guards(&self) -> SecondaryMap<mir::Block, Option<mir::Block>> {
        let mut guards = SecondaryMap::new();
        guards.resize(self.cycles.order().len());
        for (index, &block) in self.cycles.order().iter().enumerate() {
            let is_in_same_loop = |&guard: &ir::Block| self.cycles.innermost(guard) == self.cycles.innermost(block);
            let guard = self.dominators.idom(block).filter(is_in_same_loop);
            guards[mir::Block::new(index)] = guard.and_then(|guard| self.machine_block(guard));
        }
        guards
    }

    fn is_available(&self, from: mir::Block, at: mir::Block) -> bool {
        let (from, at) = (self.ir_block(from), self.ir_block(at));
        self.dominators.dominates(from, at)
            && self.divergent_loop[from].is_none_or(|cycle| self.cycles.contains(cycle, at))
    }
}

struct Lowering<'a> {
    builder: Builder<'a>,
    module: &'a Module,
    function: &'a ir::Function,
    facts: &'a ModuleFacts,
    options: &'a Options,
    flow: &'a Flow<'a>,
    uniformity: &'a Uniformity,
    kind: Kind,
    convention: Convention,
    has_freeze: bool,
    has_whole_wave: bool,
    lds: BTreeMap<GlobalId, u64>,
    entry: Entry,
    values: PrimaryMap<InstId, Parts>,
    params: Vec<Parts>,
    phis: Phis,
    machine: mir::Function,
    warnings: Vec<(String, Option<InstId>)>,
}

impl<'a> Deref for Lowering<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Lowering<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

fn kind_of(convention: CallingConvention) -> Lowered<Kind> {
    match convention {
        _ if convention.is_kernel() => Ok(Kind::Kernel),
        _ if convention.is_shader() => Ok(Kind::Shader),
        CallingConvention::C | CallingConvention::Fast | CallingConvention::Cold | CallingConvention::Gfx => {
            Ok(Kind::Callable)
        }
        CallingConvention::ComputeChain | CallingConvention::ComputeChainPreserve => {
            unsupported("a chain calling convention")
        }
        _ => unsupported("this calling convention"),
    }
}

pub fn legalize(
    module: &Module,
    facts: &ModuleFacts,
    function: &ir::Function,
    context: &Context,
) -> Lowered<Legalized> {
    let kind = kind_of(module.header(function).convention)?;
    let uniformity = Uniformity::of_lanes(module, function, context.subtarget, context.options.uniformity_precision);
    let flow = Flow::new(module, function, uniformity.cycles());
    let is_available = |from, at| flow.is_available(from, at);
    let (lds, lds_size) = facts.lds_layout(module, function, kind != Kind::Callable);
    let limit = context.subtarget.max_lds_bytes();
    if lds_size > limit.into() {
        return Err(Refusal::new(format!("local memory ({lds_size}) exceeds the limit ({limit})")));
    }
    let mut machine = mir::Function::new(function.id, module.global_name(function.id).to_owned(), kind);
    machine.lds_size = lds_size as u32;
    let mode = FloatMode::of(module, module.header(function));
    let mut builder =
        Builder::new(context.subtarget, mode, &is_available, 2 * function.inst_id_limit() + NODES_ON_ENTRY);
    builder.remarks = context.is_listening().then(Vec::new);
    let (mut has_freeze, mut has_whole_wave) = (false, false);
    for inst in function.all_insts().map(|inst| &function[inst]) {
        has_freeze |= matches!(inst.op, Op::Freeze);
        has_whole_wave |= matches!(module.intrinsic(inst), Some(Intrinsic::StrictWwm | Intrinsic::Wwm));
    }
    let mut lowering = Lowering {
        builder,
        module,
        function,
        facts,
        options: context.options,
        flow: &flow,
        uniformity: &uniformity,
        kind,
        convention: module.header(function).convention.into(),
        has_freeze,
        has_whole_wave,
        lds,
        entry: Entry::default(),
        values: (0..function.inst_id_limit()).map(|_| Parts::new()).collect(),
        params: Vec::new(),
        phis: Phis::new(module, function),
        machine,
        warnings: Vec::new(),
    };
    lowering.lay_out_blocks();
    if context.optimise && !lowering.has_whole_wave {
        lowering.guards = flow.guards();
    }
    lowering.enter()?;
    for (index, &block) in flow.cycles.order().iter().enumerate() {
        lowering.enter_block(mir::Block::new(index), 2 * function.insts(block).count());
        for inst in function.insts(block) {
            lowering.origin = Some(inst);
            lowering.divergent = lowering.is_divergent(inst.into());
            let parts = lowering.lower(inst).map_err(|refusal| Refusal { inst: Some(inst), ..refusal })?;
            lowering.values[inst] = parts;
        }
    }
    lowering.close_phis();
    let Lowering { mut builder, machine, values, warnings, .. } = lowering;
    let remarks = builder.remarks.take().unwrap_or_default();
    Ok(Legalized { graph: builder.finish(), function: machine, parts: values, remarks, warnings })
}

impl Lowering<'_> {
    fn lower(&mut self, id: InstId) -> Lowered {
        let inst = &self.function[id];
        self.check_type(inst.ty)?;
        match &inst.op {
            Op::Phi => self.phi(id),
            op if op.is_terminator() => self.terminator(id).map(|()| Parts::new()),
            Op::Alloca { allocated, align } => Ok(smallvec![self.alloca(id, *allocated, *align)?]),
            Op::Load(access) => self.load_instruction(inst, access),
            Op::Store(access) => self.store_instruction(inst, access).map(|()| Parts::new()),
            Op::AtomicRmw(op, access) => self.atomic_rmw(id, *op, access),
            Op::CmpXchg { access, failure, .. } => self.compare_and_swap(id, access, *failure),
            Op::Fence(access) => self.fence(inst, access).map(|()| Parts::new()),
            Op::Call(_) => self.call_instruction(id),
            Op::VaArg => unsupported("va_arg"),
            Op::LandingPad { .. } | Op::Funclet(_) => unsupported("exception handling"),
            _ => self.compute(inst).map(|parts| self.keep_uniform(inst, parts)),
        }
    }

    /// An instruction or a constant expression that only computes.
    fn compute(&mut self, inst: &ir::Inst) -> Lowered {
        match &inst.op {
            Op::Binary(op) if op.is_float() => self.float_binary(inst, *op),
            Op::Binary(op) => self.integer_binary(inst, *op),
            Op::FNeg => self.change_sign(inst.operand(0), float::SignChange::Flip),
            Op::Cast(op) => self.cast(inst, *op),
            Op::ICmp(predicate) if self.is_fat(self.type_of(inst.operand(0))) => self.fat_compare(inst, *predicate),
            Op::ICmp(predicate) => self.integer_compare(inst, *predicate),
            Op::FCmp(predicate) => self.float_compare_lanes(inst, *predicate),
            Op::Select => self.select_instruction(inst),
            Op::Freeze => Ok(self.parts(inst.operand(0))?.into_iter().map(|part| self.frozen(part)).collect()),
            Op::GetElementPtr { source } if self.is_fat(inst.ty) => self.fat_element_pointer(inst, *source),
            Op::GetElementPtr { source } => self.element_pointer(inst, *source),
            Op::ExtractElement => self.extract_element(inst),
            Op::InsertElement => self.insert_element(inst),
            Op::ShuffleVector(mask) => self.shuffle(inst, mask),
            Op::ExtractValue(path) => self.extract_value(inst, path),
            Op::InsertValue(path) => self.insert_value(inst, path),
            _ => unsupported("this constant expression"),
        }
    }

    /// The analysis can prove a value uniform although its operands are not, as it does for the wave's index.
    fn keep_uniform(&mut self, inst: &ir::Inst, parts: Parts) -> Parts {
        let proven = matches!(inst.op, Op::Binary(_) | Op::ICmp(_))
            && !self.divergent
            && inst.operands().iter().any(|&operand| self.is_divergent(operand));
        match parts[..] {
            [value] if proven && matches!(self.ty(value).bits(), 32 | 64) && self.as_constant(value).is_none() => {
                self.note(
                    "proven-uniform",
                    "Its operands differ between lanes but it does not, so one lane's value is read.",
                );
                smallvec![self.first_lane(value)]
            }
            _ => parts,
        }
    }

    fn is_divergent(&self, value: Value) -> bool {
        self.uniformity.is_divergent(value)
    }
}
