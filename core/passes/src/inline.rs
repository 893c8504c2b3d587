//! `inline`: replaces a call with the body of the callee, where that costs less than a threshold.
//!
//! Callees are optimised before their callers, so the calls that an inlined body brings along have been judged already.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use wavelens_analysis::{Effects, reverse_postorder, underlying_object};
use wavelens_ir::address_space::PRIVATE;
use wavelens_ir::{
    Block, Builder, CallSite, CastOp, Function, GlobalId, Inst, InstId, Intrinsic, Module, Op, Position, Type, Value,
};
use wavelens_model::{FeatureGroup, TargetFlags};
use wavelens_target::{Subtarget, is_amdgcn_triple};

use crate::loops::hints;
use crate::{PassContext, PassResult, edit};

const INSTRUCTION_COST: i64 = 5;
const CALL_COST: i64 = 25;
const THRESHOLD: i64 = 225;
/// A call is far dearer on a GPU, which saves and restores whole vector registers.
const GPU_MULTIPLIER: i64 = 11;
/// Passing the address of a stack variable keeps it in scratch memory.
const STACK_ARGUMENT_BONUS: i64 = 4000;
/// These keep a chain of functions that each call the next twice from filling memory.
const LARGEST_CALLER: usize = 250_000;
const MOST_CALLS: usize = 5_000;
/// Stops `alwaysinline` functions that call each other.
const DEEPEST_NEST: usize = 32;

/// Attributes that change what the instructions of a body mean, besides those about denormals.
const MODES: &[&str] = &["amdgpu-ieee", "amdgpu-dx10-clamp"];

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    Ok(inline_calls(function, context, 0, true, MOST_CALLS) > 0)
}

/// `always-inline`, whose callees still have their own calls.
pub fn run_always(function: &mut Function, context: &mut PassContext) -> PassResult {
    let (mut first, mut total) = (0, 0);
    for _ in 0..DEEPEST_NEST {
        let next = function.inst_id_limit();
        match inline_calls(function, context, first, false, MOST_CALLS - total) {
            0 => break,
            inlined => (first, total) = (next, total + inlined),
        }
    }
    Ok(total > 0)
}

/// Judges the calls from the id `first` on, inlines no more than `most`, and says how many.
fn inline_calls(function: &mut Function, context: &mut PassContext, first: usize, by_cost: bool, most: usize) -> usize {
    let calls: Vec<InstId> = function
        .all_insts()
        .filter(|&inst| inst.as_u32() as usize >= first && matches!(function[inst].op, Op::Call(_)))
        .collect();
    let mut obstacles: FxHashMap<GlobalId, Option<String>> = FxHashMap::default();
    let mut chosen = Vec::new();
    let mut size = function.inst_id_limit();
    for call in calls {
        let module = &*context.module;
        let Some(callee) = module.callee(&function[call]).and_then(|callee| module.body(callee)) else { continue };
        let is_demanded = has_attribute(module, &function[call], callee, "alwaysinline");
        if !(is_demanded || by_cost) || module.globals[callee.id].removed {
            continue;
        }
        let name = module.global_name(callee.id);
        let obstacle =
            obstacles.entry(callee.id).or_insert_with(|| callee_obstacle(module, function, callee, context.subtarget));
        let is_full = (size + callee.inst_id_limit() > LARGEST_CALLER || chosen.len() == most)
            .then_some("the caller has grown too large");
        if let Some(reason) = obstacle.as_deref().or(call_obstacle(module, &function[call], callee)).or(is_full) {
            context.remarks.refused("cannot-inline", &[call], || format!("@{name} is not inlined: {reason}."));
            continue;
        }
        if is_demanded {
            context.remarks.applied("always", &[call], || format!("@{name} is inlined, as `alwaysinline` asks."));
        } else {
            let (cost, threshold) =
                (cost(module, &function[call], callee), threshold(module, function, call, callee, context.subtarget));
            if cost >= threshold {
                context.remarks.refused("cost", &[call], || {
                    format!("@{name} is not inlined: its cost of {cost} is not below the threshold of {threshold}.")
                });
                continue;
            }
            context.remarks.applied("cost", &[call], || {
                format!("@{name} is inlined: its cost of {cost} is below the threshold of {threshold}.")
            });
        }
        size += callee.all_insts().count();
        chosen.push((call, callee.clone()));
    }
    // From the end, so that splitting a block moves each instruction once.
    for (call, callee) in chosen.iter().rev() {
        inline(context.module, function, *call, callee);
    }
    chosen.len()
}

fn site(call: &Inst) -> &CallSite {
    call.op.call_site().expect("a call has a call site")
}

fn has_attribute(module: &Module, call: &Inst, callee: &Function, key: &str) -> bool {
    [site(call).attributes.function, module.header(callee).attributes.function]
        .iter()
        .any(|&set| module.has_attribute(set, key))
}

fn callee_obstacle(module: &Module, caller: &Function, callee: &Function, subtarget: &Subtarget) -> Option<String> {
    let attribute =
        |function: &Function, key: &str| module.attribute_text(module.header(function).attributes.function, key);
    let is_unsupported = |inst: InstId| match callee[inst].op {
        Op::Alloca { .. } => !edit::is_static_alloca(callee, inst),
        Op::IndirectBr | Op::Invoke(_) | Op::CallBr(_) | Op::VaArg => true,
        _ => false,
    };
    let is_strict = |function| module.has_attribute(module.header(function).attributes.function, "strictfp");
    let denormals = |function| module.denormal_modes(module.header(function).attributes.function);
    let modes_differ = denormals(callee).called_from(denormals(caller)) != denormals(caller)
        || MODES.iter().any(|key| attribute(caller, key) != attribute(callee, key));
    let convention = module.header(callee).convention;
    let reason = if module.globals[callee.id].linkage.is_replaceable() {
        "the linker may replace its definition"
    } else if convention.is_kernel()
        || convention.is_shader()
        || convention == wavelens_ir::CallingConvention::GfxWholeWave
    {
        "its calling convention needs a function of its own"
    } else if callee.id == caller.id || callee.all_insts().any(|inst| module.callee(&callee[inst]) == Some(callee.id)) {
        "it is recursive"
    } else if callee.all_insts().any(is_unsupported) {
        "it allocates stack at run time, reads variable arguments or has unusual control flow"
    } else if modes_differ || is_strict(callee) != is_strict(caller) {
        "it runs in another floating-point mode"
    } else if !subtarget.is_amdgcn() {
        let differs = |&key: &&str| attribute(callee, key).is_some_and(|value| Some(value) != attribute(caller, key));
        return ["target-cpu", "target-features"]
            .iter()
            .any(differs)
            .then(|| "it is compiled for another target".into());
    } else {
        let flags = TargetFlags::for_cpu(subtarget.name());
        let [have, need] = [caller, callee].map(|function| Subtarget::new(module, function, &flags));
        let mut lacking = need.features().difference(have.features()).difference(subtarget.features()).iter();
        let lacking = lacking.find(|feature| !matches!(feature.group(), FeatureGroup::Hazard | FeatureGroup::Mode));
        if let Some(feature) = lacking {
            return Some(format!("it has +{}, which the caller lacks", feature.name()));
        }
        let names_wave_size = attribute(callee, "target-features").is_some_and(|list| list.contains("+wavefrontsize"));
        if !names_wave_size || need.wave_size() == have.wave_size() {
            return None;
        }
        "it is compiled for another wave size"
    };
    Some(reason.into())
}

fn token_of(module: &Module, call: &Inst) -> Option<Value> {
    call.bundles()
        .find(|(tag, _)| module.text(*tag) == "convergencectrl")
        .and_then(|(_, operands)| operands.first().copied())
}

fn call_obstacle(module: &Module, call: &Inst, callee: &Function) -> Option<&'static str> {
    let (header, asked) = (module.header(callee), site(call).attributes.function);
    let has_token = token_of(module, call).is_some();
    let is_controlled = |inst: InstId| callee[inst].ty == Type::TOKEN || token_of(module, &callee[inst]).is_some();
    let mixes_tokens = || {
        callee.all_insts().any(|inst| is_controlled(inst) != has_token && Effects::of(module, callee, inst).convergent)
    };
    if has_attribute(module, call, callee, "noinline") && !module.has_attribute(asked, "alwaysinline") {
        Some("it is marked `noinline`")
    } else if site(call).function_type != header.ty
        || site(call).convention != header.convention
        || call.arguments().len() != callee.params().len()
    {
        Some("the call does not match its signature")
    } else if call.bundles().count() > usize::from(has_token) {
        Some("the call has operand bundles")
    } else if (has_token || callee.all_insts().any(is_controlled)) && mixes_tokens() {
        Some("only one of the call and the body uses convergence tokens")
    } else {
        None
    }
}

/// What the body adds, less what the call took. Whatever depends only on constant arguments will fold, and is free.
fn cost(module: &Module, call: &Inst, callee: &Function) -> i64 {
    let mut folds: SecondaryMap<InstId, bool> = SecondaryMap::new();
    let mut cost = -CALL_COST - INSTRUCTION_COST * (call.arguments().len() as i64 + 1);
    for id in callee.all_insts() {
        let inst = &callee[id];
        let is_known = |operand: &Value| match *operand {
            Value::Inst(inst) => folds[inst],
            Value::Param(index) => call.operand(index as usize).is_const(),
            Value::Const(_) => true,
        };
        let is_arithmetic =
            matches!(inst.op, Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Br);
        let is_folded = is_arithmetic && inst.operands().iter().all(is_known);
        cost += match inst.op {
            _ if is_folded => 0,
            Op::Phi
            | Op::Ret
            | Op::Unreachable
            | Op::Alloca { .. }
            | Op::Freeze
            | Op::ExtractValue(_)
            | Op::InsertValue(_) => 0,
            Op::Cast(CastOp::Bitcast | CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr) => 0,
            Op::GetElementPtr { .. } if inst.operands()[1..].iter().all(is_known) => 0,
            Op::Switch => INSTRUCTION_COST * inst.blocks().len() as i64,
            Op::Call(_)
                if !module.callee(inst).is_some_and(|callee| module.global_name(callee).starts_with("llvm.")) =>
            {
                CALL_COST + INSTRUCTION_COST * (inst.arguments().len() as i64 + 1)
            }
            _ => INSTRUCTION_COST,
        };
        folds[id] = is_folded;
    }
    cost
}

fn threshold(module: &Module, caller: &Function, call: InstId, callee: &Function, subtarget: &Subtarget) -> i64 {
    let sets = [site(&caller[call]).attributes.function, module.header(callee).attributes.function];
    if let Some(asked) =
        sets.iter().find_map(|&set| module.attribute_text(set, "function-inline-threshold")?.parse().ok())
    {
        return asked;
    }
    if !subtarget.is_amdgcn() {
        return THRESHOLD;
    }
    let is_on_stack = |&argument: &Value| {
        caller
            .definition(underlying_object(module, caller, argument))
            .is_some_and(|object| matches!(object.op, Op::Alloca { .. }))
    };
    THRESHOLD * GPU_MULTIPLIER + if caller[call].arguments().iter().any(is_on_stack) { STACK_ARGUMENT_BONUS } else { 0 }
}

/// Whether the callee's source is not in the caller's file, as a header's is not. Its code then counts at the call's line.
fn is_from_another_file(module: &Module, call: &Inst, callee: &Function) -> bool {
    let Some(location) = module.attachment(&call.metadata, "dbg") else { return false };
    module.subprogram(callee.id).and_then(|subprogram| module.debug_file(subprogram)) != module.debug_file(location)
}

fn inline(module: &mut Module, function: &mut Function, call: InstId, callee: &Function) {
    let arguments = pass_arguments(module, function, call, callee);
    let (block, token) = (function.block_of(call), token_of(module, &function[call]));
    let call_location = module.attachment(&function[call].metadata, "dbg");
    let mut locations = FxHashMap::default();
    let counts_at_call = is_from_another_file(module, &function[call], callee);
    let rest = edit::split_block(module, function, call, "exit");
    let order = reverse_postorder(callee);
    let mut blocks: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
    order.iter().for_each(|&old| blocks[old] = Some(block));
    for old in callee.blocks().skip(1) {
        blocks[old] = blocks[old].map(|_| edit::add_block_like(module, function, callee.block_name(old), "i"));
        blocks[old].into_iter().for_each(|new| function.place_block(new, Some(rest)));
    }

    let mut values: SecondaryMap<InstId, Option<Value>> = SecondaryMap::new();
    let translate = |values: &SecondaryMap<InstId, Option<Value>>, value| match value {
        Value::Inst(inst) => values[inst].expect("a definition is copied before its uses"),
        Value::Param(index) => arguments[index as usize],
        constant => constant,
    };
    let (mut phis, mut results) = (Vec::new(), Vec::new());
    for (old, home) in
        order.iter().flat_map(|&old| callee.insts(old).zip(std::iter::repeat(blocks[old].unwrap_or(block))))
    {
        let inst = &callee[old];
        match module.intrinsic(inst) {
            Some(Intrinsic::NoAliasScopeDecl) => continue,
            Some(Intrinsic::ConvergenceEntry) => {
                values[old] = token;
                continue;
            }
            _ => {}
        }
        let operands: Vec<Value> =
            inst.operands().iter().filter(|_| !inst.is_phi()).map(|&value| translate(&values, value)).collect();
        let mut copy = match inst.op {
            Op::Ret => {
                results.extend(operands.first().map(|&value| (home, value)));
                Inst::new(Op::Br, Type::VOID, &[]).with_blocks(&[rest])
            }
            Op::Phi => Inst::new(Op::Phi, inst.ty, &[]),
            _ => {
                let targets: Vec<Block> = inst.blocks().iter().filter_map(|&target| blocks[target]).collect();
                Inst::new(inst.op.clone(), inst.ty, &operands).with_blocks(&targets)
            }
        };
        if let Op::Call(site) = &mut copy.op {
            site.tail = None;
        }
        (copy.flags, copy.name, copy.origin, copy.span) = (inst.flags, inst.name, Some(call), inst.span);
        if counts_at_call {
            copy.span = function[call].span;
        } else {
            copy.variable = inst.variable;
        }
        // Scopes and debug locations speak of one call of the callee, and would be false in the caller.
        let is_portable = |kind: &str| !matches!(kind, "dbg" | "alias.scope" | "noalias" | "llvm.loop" | "DIAssignID");
        copy.metadata.extend(inst.metadata.iter().filter(|(kind, _)| is_portable(module.text(*kind))).copied());
        if let Some(outer) = call_location {
            let own = module.attachment(&inst.metadata, "dbg").filter(|_| !counts_at_call);
            let location = own.map_or(outer, |own| module.inlined_location(own, outer, &mut locations));
            copy.metadata.push((module.name("dbg"), location));
        }
        copy.metadata.extend(hints::for_inlined_copy(module, inst));
        let position = if matches!(inst.op, Op::Alloca { .. }) {
            function.after_phis(function.entry())
        } else {
            Position::End(home)
        };
        let new = function.insert(copy, position);
        values[old] = Some(new.into());
        phis.extend(inst.is_phi().then_some((old, new)));
    }
    for (old, new) in phis {
        let entries =
            callee[old].incoming().filter_map(|(from, value)| Some((blocks[from]?, translate(&values, value))));
        edit::set_incoming(function, new, entries);
    }
    let ty = function[call].ty;
    let result = match results[..] {
        [] => module.poison(ty),
        // Unreachable code may pass a call its own result.
        [(_, value)] if value == call.into() => module.poison(ty),
        [(_, value)] => value,
        _ => {
            let phi = Builder::before(module, function, call).phi(ty);
            edit::set_incoming(function, phi, results);
            phi.into()
        }
    };
    edit::supersede(function, call, result);
}

/// The call's arguments, with a copy made of each that is passed `byval`.
fn pass_arguments(module: &mut Module, function: &mut Function, call: InstId, callee: &Function) -> Vec<Value> {
    let mut arguments = function[call].arguments().to_vec();
    let is_amdgcn = module.triple.as_deref().is_none_or(is_amdgcn_triple);
    for (index, argument) in arguments.iter_mut().enumerate() {
        let attributes = module.header(callee).attributes.param(index);
        let Some(allocated) = module.attribute_type(attributes, "byval") else { continue };
        let align = module.attribute_int(attributes, "align").max(Some(module.types.alignment(allocated)));
        let (ty, position) = (function.type_of(module, *argument), function.after_phis(function.entry()));
        let (size, volatile) =
            (module.int(Type::I64, module.types.alloc_size(allocated).into()), module.boolean(false));
        let on_stack = if is_amdgcn { module.types.pointer(PRIVATE) } else { ty };
        let mut builder = Builder::at(module, function, position, Some(call));
        let slot = builder.value(Op::Alloca { allocated, align }, on_stack, &[]);
        let copy = if on_stack == ty { slot } else { builder.cast(CastOp::AddrSpaceCast, slot, ty) };
        builder.position = Position::Before(call);
        builder.intrinsic(Intrinsic::Memcpy, &[ty, ty, Type::I64], Type::VOID, &[copy, *argument, size, volatile]);
        *argument = copy;
    }
    arguments
}
