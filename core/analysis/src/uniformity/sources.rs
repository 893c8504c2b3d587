//! What each argument and instruction contributes by itself: where differences between threads begin, and where they end.

use smallvec::{SmallVec, smallvec};
use wavelens_ir::address_space::{FLAT, GLOBAL, PRIVATE};
use wavelens_ir::{
    BinaryOp, CallingConvention, CastOp, ConstKind, Function, InlineAsm, Inst, InstId, Intrinsic, LaneResult,
    MemoryEffects, Module, Op, Type, Value,
};
use wavelens_model::{Scope, UniformityPrecision};
use wavelens_target::Subtarget;

use crate::aliasing::{Location, is_constant_memory, underlying_object};
use crate::known_bits::KnownBits;
use crate::library::LibraryFunction;

/// A fact about an argument or operation that bounds its scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    KernelArgument,
    ScalarArgument,
    VectorArgument,
    LaunchConstant,
    WorkgroupId,
    WorkitemId,
    SingleRow,
    WholeRows,
    WaveIndex,
    PrivateLoad,
    FlatLoad,
    MutableMemory,
    SharedFlatMemory,
    Atomic,
    StackAddress,
    ScratchAddress,
    Call,
    LibraryCall,
    VectorRegister,
    ScalarRegister,
    PerLane,
    PerWave,
    InactiveLanes,
    HalfWaves,
    WaveState,
    FirstLane,
    ExecMask,
    SingleLane,
    EqualStrides,
    AlignedIds,
    NotAnalysed,
}

/// That an instruction's result depends only on `needs`, and is no wider than `scope`.
#[derive(Clone, Debug)]
pub struct Proof {
    pub reason: Source,
    pub scope: Scope,
    pub needs: SmallVec<[Value; 2]>,
}

/// How an instruction's scope follows from those of its operands.
pub enum Rule {
    /// It is as wide as they are.
    Operands,
    /// And no wider than this.
    AtMost(Scope, Source),
    /// It is as wide as they are, and the same across a wave even if they are not.
    FirstLane,
    /// Whatever they are.
    Proved(Proof),
}

fn divergent(source: Source) -> Rule {
    Rule::AtMost(Scope::Divergent, source)
}

fn exactly(scope: Scope, reason: Source) -> Rule {
    Rule::Proved(Proof { reason, scope, needs: smallvec![] })
}

pub struct Sources<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    subtarget: &'a Subtarget,
    pub sharp: bool,
    /// Takes every argument as grid-uniform, which is not sound.
    pub trusts_callers: bool,
    /// The scopes beyond this one are not told apart from it.
    pub widest: Scope,
}

impl<'a> Sources<'a> {
    pub fn new(module: &'a Module, function: &'a Function, subtarget: &'a Subtarget, how: UniformityPrecision) -> Self {
        Self {
            module,
            function,
            subtarget,
            sharp: how == UniformityPrecision::Sharp,
            trusts_callers: false,
            widest: Scope::Grid,
        }
    }

    pub fn is_single_lane(&self) -> bool {
        self.subtarget.required_workgroup_size().map_or(self.subtarget.max_workgroup_size() == 1, |size| size == [1; 3])
    }

    /// How many low bits of `workitem.id.x` can differ within a wave, if the others cannot.
    pub fn lane_bits(&self) -> Option<u32> {
        let wave_size = self.subtarget.wave_size();
        let aligned = match self.subtarget.required_workgroup_size() {
            Some([x, y, z]) => (y, z) == (1, 1) || x.is_power_of_two() || self.sharp && x % wave_size == 0,
            None => self.sharp && self.subtarget.max_workgroup_size() <= wave_size,
        };
        aligned.then_some(wave_size.ilog2())
    }

    pub fn parameter(&self, index: usize) -> (Scope, Source) {
        use CallingConvention::{ComputeChain, ComputeChainPreserve, Gfx};
        let header = self.module.header(self.function);
        let has = |key| self.module.has_attribute(header.attributes.param(index), key);
        let convention = header.convention;
        let is_graphics = convention.is_shader() || matches!(convention, Gfx | ComputeChain | ComputeChainPreserve);
        if convention.is_kernel() || self.trusts_callers && !convention.is_shader() {
            (Scope::Grid, Source::KernelArgument)
        } else if has("inreg") || is_graphics && has("byval") {
            (Scope::Wave, Source::ScalarArgument)
        } else {
            (Scope::Divergent, Source::VectorArgument)
        }
    }

    pub fn rule(&self, id: InstId) -> Rule {
        let inst = &self.function[id];
        match &inst.op {
            Op::Load(_) => self.load(id),
            Op::AtomicRmw(..) | Op::CmpXchg { .. } => divergent(Source::Atomic),
            Op::Alloca { .. } => Rule::AtMost(Scope::Wave, Source::StackAddress),
            Op::VaArg => divergent(Source::PrivateLoad),
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => self.call(inst),
            Op::Cast(CastOp::AddrSpaceCast) => self.address_space_cast(inst),
            Op::ExtractValue(indices) => self.member(inst, indices).unwrap_or(Rule::Operands),
            Op::Binary(op @ (BinaryOp::LShr | BinaryOp::AShr | BinaryOp::And)) => {
                self.wave_index(*op, inst).map_or(Rule::Operands, Rule::Proved)
            }
            _ => Rule::Operands,
        }
    }

    fn space_of(&self, pointer: Value) -> Option<u32> {
        self.module.types.address_space(self.function.type_of(self.module, pointer))
    }

    fn load(&self, id: InstId) -> Rule {
        let Self { module, function, .. } = *self;
        let inst = &function[id];
        let space = self.space_of(inst.operand(0));
        let never_written = || {
            let is_invariant = space == Some(GLOBAL) && module.attachment(&inst.metadata, "invariant.load").is_some();
            let is_constant = |location: Location| {
                // What a callee's arguments promise holds only while it runs, and each workgroup has its own LDS.
                let in_kernel = module.header(function).convention.is_kernel();
                let promised = matches!(underlying_object(module, function, location.pointer), Value::Param(_));
                match space {
                    Some(GLOBAL) => (in_kernel || !promised) && is_constant_memory(module, function, location),
                    _ => space.is_some_and(crate::aliasing::is_constant_space),
                }
            };
            inst.op.access().is_some_and(|access| access.is_simple())
                && (is_invariant || Location::of(module, function, id).is_some_and(is_constant))
        };
        match space {
            Some(PRIVATE) => divergent(Source::PrivateLoad),
            Some(FLAT) if self.sharp && self.is_never_private(inst.operand(0)) => {
                Rule::AtMost(Scope::Wave, Source::SharedFlatMemory)
            }
            Some(FLAT) => divergent(Source::FlatLoad),
            _ if self.widest < Scope::Wave && never_written() => Rule::Operands,
            _ => Rule::AtMost(Scope::Wave, Source::MutableMemory),
        }
    }

    fn is_never_private(&self, pointer: Value) -> bool {
        let object = underlying_object(self.module, self.function, pointer);
        match self.space_of(object) {
            Some(FLAT) => matches!(object, Value::Param(_)) && self.module.header(self.function).convention.is_kernel(),
            space => space != Some(PRIVATE),
        }
    }

    fn address_space_cast(&self, inst: &Inst) -> Rule {
        let from_scratch = inst.operands().first().is_some_and(|&pointer| self.space_of(pointer) == Some(PRIVATE));
        let addressable = self.subtarget.requested("globally-addressable-scratch");
        if from_scratch && addressable.unwrap_or_else(|| self.subtarget.name().starts_with("gfx125")) {
            divergent(Source::ScratchAddress)
        } else {
            Rule::Operands
        }
    }

    /// `workitem.id.x` without the bits that number the lanes.
    fn wave_index(&self, op: BinaryOp, inst: &Inst) -> Option<Proof> {
        let Self { module, function, .. } = *self;
        let lane_bits = self.lane_bits()?;
        let is_id =
            |value| function.definition(value).and_then(|it| module.intrinsic(it)) == Some(Intrinsic::WorkitemIdX);
        let (left, right) = (inst.operand(0), inst.operand(1));
        let other = if is_id(left) { right } else { (op == BinaryOp::And && is_id(right)).then_some(left)? };
        let drops_lane_bits = match op {
            BinaryOp::And => KnownBits::of(module, function, other).trailing_zeros() >= lane_bits,
            _ => module.as_uint(other)? >= lane_bits.into(),
        };
        drops_lane_bits.then(|| Proof { reason: Source::WaveIndex, scope: Scope::Wave, needs: smallvec![other] })
    }

    fn member(&self, inst: &Inst, indices: &[u32]) -> Option<Rule> {
        let call = self.function.definition(inst.operand(0))?;
        let &[index] = indices else { return None };
        if let Some(ConstKind::InlineAsm(asm)) = self.module.as_const(call.callee()?) {
            let is_scalar = self.is_scalar_output(outputs(asm).nth(index as usize)?, inst.ty);
            return is_scalar.then(|| exactly(Scope::Wave, Source::ScalarRegister));
        }
        let is_mask = index == 1 && matches!(self.module.intrinsic(call)?, Intrinsic::If | Intrinsic::Else);
        is_mask.then(|| exactly(Scope::Wave, Source::ExecMask))
    }

    fn call(&self, inst: &Inst) -> Rule {
        if let Some(ConstKind::InlineAsm(asm)) = inst.callee().and_then(|callee| self.module.as_const(callee)) {
            let types = self.module.types.fields(inst.ty).map_or(std::slice::from_ref(&inst.ty), |(fields, _)| fields);
            let all_scalar = outputs(asm).zip(types).all(|(output, &ty)| self.is_scalar_output(output, ty));
            return if all_scalar {
                exactly(Scope::Wave, Source::ScalarRegister)
            } else {
                divergent(Source::VectorRegister)
            };
        }
        if let Some(intrinsic) = self.module.intrinsic(inst) {
            return self.intrinsic(inst, intrinsic);
        }
        let Some(name) = self.module.callee(inst).map(|callee| self.module.global_name(callee)) else {
            return divergent(Source::Call);
        };
        let takes_pointers = || inst.arguments().iter().any(|&argument| self.space_of(argument).is_some());
        // A name that is not reserved may be that of the user's own function.
        let body = self.module.callee(inst).and_then(|callee| self.module.body(callee));
        let attributes = body.map(|body| self.module.header(body).attributes.function);
        let is_own = !name.starts_with("__")
            && attributes.is_some_and(|set| !self.module.has_attribute(set, wavelens_ir::BUILTIN_ATTRIBUTE));
        match LibraryFunction::named(name).filter(|_| self.sharp && !is_own && !takes_pointers()) {
            Some(LibraryFunction::Alone(scope)) => Rule::AtMost(scope, Source::LibraryCall),
            Some(LibraryFunction::Collective { shared: true, .. }) => exactly(Scope::Wave, Source::PerWave),
            _ => divergent(Source::Call),
        }
    }

    fn intrinsic(&self, inst: &Inst, intrinsic: Intrinsic) -> Rule {
        use Intrinsic::*;
        let info = intrinsic.info();
        match (intrinsic, info.result) {
            (WorkitemIdX, _) => self.workitem_id(0),
            (WorkitemIdY, _) => self.workitem_id(1),
            (WorkitemIdZ, _) => self.workitem_id(2),
            (WorkgroupIdX | WorkgroupIdY | WorkgroupIdZ, _) => exactly(Scope::Workgroup, Source::WorkgroupId),
            (DispatchPtr | DispatchId | QueuePtr | ImplicitArgPtr | KernargSegmentPtr, _)
            | (WavefrontSize | GroupStaticSize, _) => exactly(Scope::Grid, Source::LaunchConstant),
            (ReadFirstLane, _) => Rule::FirstLane,
            (IfBreak, _) => exactly(Scope::Wave, Source::ExecMask),
            (SetInactive, _) => divergent(Source::InactiveLanes),
            (DsBPermute, _) if self.subtarget.permute_span() < self.subtarget.wave_size() => {
                divergent(Source::HalfWaves)
            }
            // A lane that no other writes to gets zero.
            (DsPermute, _) | (_, LaneResult::PerLane) => divergent(Source::PerLane),
            (_, LaneResult::PerWave) => exactly(Scope::Wave, Source::PerWave),
            (_, LaneResult::Reduced) if self.sharp => exactly(Scope::Wave, Source::PerWave),
            (CastNonNull, _) => self.address_space_cast(inst),
            (ReadRegister | ReadVolatileRegister, _) => self.register(inst),
            // A masked load is a load, and each lane has its own scratch.
            (MaskedLoad | MaskedGather | MaskedExpandLoad, _) if self.passes(inst, PRIVATE) => {
                divergent(Source::PrivateLoad)
            }
            (MaskedLoad | MaskedGather | MaskedExpandLoad, _) if self.passes(inst, FLAT) => divergent(Source::FlatLoad),
            _ if inst.ty == Type::VOID => Rule::Operands,
            (_, LaneResult::OfMemory) => Rule::AtMost(Scope::Wave, Source::MutableMemory),
            _ if info.memory.anywhere().reads => Rule::AtMost(Scope::Wave, Source::MutableMemory),
            (_, LaneResult::OfWaveState) => Rule::AtMost(Scope::Wave, Source::WaveState),
            _ if info.convergent || info.memory != MemoryEffects::NONE || inst.arguments().is_empty() => {
                Rule::AtMost(Scope::Wave, Source::WaveState)
            }
            _ => Rule::Operands,
        }
    }

    /// Whether a call has a pointer into this address space among its arguments.
    fn passes(&self, inst: &Inst, space: u32) -> bool {
        inst.arguments().iter().any(|&argument| self.space_of(argument) == Some(space))
    }

    fn workitem_id(&self, dimension: usize) -> Rule {
        let Some(size @ [x, y, _]) = self.subtarget.required_workgroup_size() else {
            return divergent(Source::WorkitemId);
        };
        let wave_size = self.subtarget.wave_size();
        let span = if dimension == 2 && self.sharp { x.saturating_mul(y) } else { x };
        if size[dimension] == 1 && (dimension > 0 || self.sharp) {
            exactly(Scope::Grid, Source::SingleRow)
        } else if dimension > 0 && span % wave_size == 0 && (span.is_power_of_two() || self.sharp) {
            exactly(Scope::Wave, Source::WholeRows)
        } else {
            divergent(Source::WorkitemId)
        }
    }

    fn register(&self, inst: &Inst) -> Rule {
        if inst.ty != Type::I1 && self.module.named_register(inst).is_some_and(is_scalar_register) {
            exactly(Scope::Wave, Source::ScalarRegister)
        } else {
            divergent(Source::VectorRegister)
        }
    }

    fn is_scalar_output(&self, constraint: &str, ty: Type) -> bool {
        let bits = self.module.types.bits(ty);
        match constraint.split_once('{').map(|(_, register)| register.trim_end_matches('}')) {
            // An `i1` in scalar registers is a mask with one bit for each lane.
            Some(register) => {
                ty != Type::I1 && is_scalar_register(register) && fits_numbered(register, bits) != Some(false)
            }
            None => constraint.starts_with(['s', 'r']) && (bits == 16 || bits.is_multiple_of(32) && bits <= 1024),
        }
    }
}

/// The constraints of the outputs that the call returns, without their modifiers.
fn outputs(asm: &InlineAsm) -> impl Iterator<Item = &str> {
    let outputs = asm.constraints.split(',').filter_map(|constraint| constraint.strip_prefix('='));
    outputs.filter(|output| !output.starts_with('*')).map(|output| output.trim_start_matches('&'))
}

fn is_scalar_register(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.starts_with("vcc") || !name.starts_with(['v', 'a'])
}

/// For `s4` or `s[4:7]`: whether such a tuple exists, and has this many bits.
fn fits_numbered(register: &str, bits: u64) -> Option<bool> {
    let range = register.strip_prefix('s')?.trim_matches(['[', ']']);
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    let (first, last): (u64, u64) = (first.parse().ok()?, last.parse().ok()?);
    let count = last.checked_sub(first)?.checked_add(1)?;
    Some(count == bits.div_ceil(32) && first.is_multiple_of(count.next_power_of_two().min(4)))
}
