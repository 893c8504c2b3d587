//! `instcombine`: simplifies instructions and puts them in canonical form. It moves nothing between blocks.
//!
//! Every rule makes the function smaller or brings it nearer one canonical form, so the worklist runs dry.

mod aggregates;
mod arithmetic;
mod casts;
mod choices;
mod constants;
mod references;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use wavelens_analysis::{DomTree, KnownBits};
use wavelens_ir::{BinaryOp, Builder, CastOp, Function, Inst, InstId, Op, Type, Value};
use wavelens_target::Subtarget;

#[cfg(test)]
pub(crate) use self::constants::holds;
pub(crate) use self::constants::{fold_scalar, member};
use crate::{PassContext, PassResult, edit};

/// Gives the value that replaces the instruction, or the instruction itself if it was changed in place. A rule that
/// gives `None` has changed nothing.
type Rewrite = fn(&mut Site) -> Option<Value>;

/// Each rule's help in the registry is its remark.
const RULES: &[(&str, Rewrite)] = crate::registered::instcombine!();

/// The instruction that a rule looks at. What the rule builds goes just before it.
struct Site<'a> {
    builder: Builder<'a>,
    id: InstId,
    dominators: &'a DomTree,
    subtarget: &'a Subtarget,
}

impl Site<'_> {
    fn inst(&self) -> &Inst {
        &self.builder.function[self.id]
    }

    fn ty(&self) -> Type {
        self.inst().ty
    }

    fn operand(&self, index: usize) -> Value {
        self.inst().operand(index)
    }

    fn definition(&self, value: Value) -> Option<&Inst> {
        self.builder.function.definition(value)
    }

    fn has_one_use(&self, value: Value) -> bool {
        self.builder.function.users(value).len() == 1
    }

    fn as_binary(&self, value: Value) -> Option<(BinaryOp, Value, Value)> {
        let inst = self.definition(value)?;
        if let Op::Binary(op) = inst.op { Some((op, inst.operand(0), inst.operand(1))) } else { None }
    }

    fn as_cast(&self, value: Value) -> Option<(CastOp, Value)> {
        let inst = self.definition(value)?;
        if let Op::Cast(op) = inst.op { Some((op, inst.operand(0))) } else { None }
    }

    fn signed(&self, value: Value) -> Option<i128> {
        self.builder.module.as_int(value)
    }

    fn unsigned(&self, value: Value) -> Option<u128> {
        self.builder.module.as_uint(value)
    }

    /// The width of a value, or of each of its lanes.
    fn bits(&self, value: Value) -> u32 {
        let types = &self.builder.module.types;
        types.bits(types.scalar(self.builder.type_of(value))) as u32
    }

    /// `None` unless the value is a scalar integer that the analysis covers.
    fn known_bits(&self, value: Value) -> Option<KnownBits> {
        let bits = self.builder.module.types.int_bits(self.builder.type_of(value))?;
        (bits <= 64).then(|| KnownBits::of(self.builder.module, self.builder.function, value))
    }

    /// A constant of the instruction's own type.
    fn int(&mut self, value: i128) -> Value {
        self.builder.module.int(self.ty(), value)
    }

    /// Changes the instruction in place, keeping its id and name and those of its flags that are in `keep`.
    fn rewrite(&mut self, op: Op, operands: &[Value], keep: wavelens_ir::Flags) -> Option<Value> {
        self.builder.function.set_operands(self.id, operands);
        let inst = &mut self.builder.function[self.id];
        (inst.op, inst.flags) = (op, inst.flags & keep);
        Some(self.id.into())
    }
}

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    Ok(combine(function, context, RULES, true))
}

/// Applies the rules only where they give a constant, and deletes nothing else.
pub fn propagate_constants(function: &mut Function, context: &mut PassContext) -> bool {
    combine(function, context, CONSTANT_RULES, false)
}

/// The rules that make constants from constants. They have a table of their own, so that the starter links no others.
const CONSTANT_RULES: &[(&str, Rewrite)] = &[
    ("compute-constants", constants::fold),
    ("simplify-choice", choices::simplify_choice),
    ("read-constant", aggregates::read_constant),
    ("resolve-query", aggregates::resolve_query),
];

fn combine(
    function: &mut Function,
    context: &mut PassContext,
    rules: &[(&'static str, Rewrite)],
    all_rules: bool,
) -> bool {
    let rules: Vec<_> = rules.iter().filter(|(name, _)| context.options.is_enabled(name)).collect();
    let is_candidate = |function: &Function, inst: InstId| {
        let inst = &function[inst];
        let is_load = matches!(inst.op, Op::Load(_));
        all_rules || is_load || inst.operands().iter().all(|operand| operand.is_const())
    };
    let dominators = function.dominators();
    let mut worklist = Worklist::default();
    for &block in dominators.preorder().iter().rev() {
        function
            .insts_reversed(block)
            .filter(|&inst| is_candidate(function, inst))
            .for_each(|inst| worklist.push(inst));
    }
    let mut changed = false;
    while let Some(id) = worklist.pop() {
        // Unreachable code may refer to itself, and rules could chase it for ever.
        if !function.has_inst(id) || !dominators.is_reachable(function.block_of(id)) || !is_candidate(function, id) {
            continue;
        }
        let inputs: SmallVec<[InstId; 4]> =
            function[id].operands().iter().filter_map(|operand| operand.inst()).collect();
        if all_rules && edit::is_dead(context.module, function, id) {
            context.remarks.applied("unused", &[id], || "Nothing needs this result.".into());
            function.remove(id);
        } else {
            let known = function.inst_id_limit() as u32;
            let builder = Builder::before(context.module, function, id);
            let mut site = Site { builder, id, dominators: &dominators, subtarget: context.subtarget };
            let Some((name, value)) = rules.iter().find_map(|(name, rule)| Some((*name, rule(&mut site)?))) else {
                continue;
            };
            context.remarks.applied(name, &[id], || describe(name));
            function.users(id).iter().rev().for_each(|&user| worklist.push(user));
            if value == id.into() {
                worklist.push(id);
            } else {
                edit::supersede(function, id, value);
            }
            (known..function.inst_id_limit() as u32).rev().for_each(|new| worklist.push(InstId::from_u32(new)));
        }
        inputs.into_iter().filter(|&input| function.users(input).is_empty()).for_each(|input| worklist.push(input));
        changed = true;
    }
    changed
}

fn describe(rule: &str) -> String {
    let info = wavelens_model::RULES.iter().find(|info| info.name == rule);
    format!("{}.", info.expect("the protocol declares every rule").help)
}

#[derive(Default)]
struct Worklist {
    stack: Vec<InstId>,
    is_waiting: SecondaryMap<InstId, bool>,
}

impl Worklist {
    fn push(&mut self, inst: InstId) {
        if !std::mem::replace(&mut self.is_waiting[inst], true) {
            self.stack.push(inst);
        }
    }

    fn pop(&mut self) -> Option<InstId> {
        self.stack.pop().inspect(|&inst| self.is_waiting[inst] = false)
    }
}
