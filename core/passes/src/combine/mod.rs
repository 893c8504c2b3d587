//! `combine`: regroups associative operations, last before selection, so that uniform work stays on the scalar unit.
//!
//! Like LLVM's DAG combiner, it applies rules from a worklist until none fires, and sees one block at a time.

mod cycle;
mod rules;
mod trace;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use wavelens_analysis::Uniformity;
use wavelens_ir::{BinaryOp, Builder, Flags, Function, Inst, InstId, Module, Op, Value};

use self::cycle::CycleDetector;
use self::rules::{Pair, RULES, Rewrite, Verdict, View};
use self::trace::{Refusal, Shape, Step, Trace};
use crate::{PassContext, PassResult};

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    let is_candidate = |&inst: &InstId| Pair::all(context.module, function, inst).next().is_some();
    let mut worklist: Vec<InstId> = function.all_insts().filter(is_candidate).collect();
    if worklist.is_empty() {
        return Ok(false);
    }
    worklist.reverse();
    let options = context.options;
    let uniformity = Uniformity::of_lanes(context.module, function, context.subtarget, options.uniformity_precision);
    let mut made = FxHashMap::default();
    let mut trace = Trace { steps: Vec::new(), refusals: BTreeMap::new() };
    let mut detector = CycleDetector::default();
    while let Some(inst) = worklist.pop() {
        if !function.has_inst(inst) {
            continue;
        }
        let view = View { module: context.module, function, options, uniformity: &uniformity, made: &made };
        let (rule, pair, rewrite) = match choose(&view, inst) {
            Ok(choice) => choice,
            Err(refusals) => {
                trace.refusals.insert(inst, refusals);
                continue;
            }
        };
        let is_divergent =
            matches!(rewrite, Rewrite::Regroup(first, _) if first.iter().any(|&it| view.is_divergent(it, inst)));
        let before = Shape::of(function, inst, Some(pair.inner));
        detector.forget(function, &[inst, pair.inner]);
        let inner = perform(context.module, function, pair, rewrite);
        made.extend(inner.map(|inner| (inner, is_divergent)));
        trace.refusals.remove(&inst);
        trace.steps.push(Step { rule, inst, before, after: Shape::of(function, inst, inner) });
        if let Some(length) = detector.record(function, inst, inner.map(|inner| (inner, pair.inner))) {
            return Err(trace.report_cycle(function, context, length));
        }

        worklist.extend(function.users(inst));
        if let Some(same) = identity_operand(context.module, &function[inst]) {
            function.replace(inst, same);
        }
        worklist.push(inst);
        worklist.extend(inner);
    }
    trace.report(function, context);
    Ok(!trace.steps.is_empty())
}

/// The first rule that fires, or those that match and decline.
fn choose(view: &View, inst: InstId) -> Result<(&'static str, Pair, Rewrite), Vec<Refusal>> {
    let mut refusals: Vec<Refusal> = Vec::new();
    for &(rule, judge) in RULES {
        for pair in Pair::all(view.module, view.function, inst) {
            let reason = match judge(view, pair) {
                Verdict::NoMatch => continue,
                _ if !view.options.is_enabled(rule) => "the rule is switched off",
                Verdict::Declined(reason) => reason,
                Verdict::Fires(rewrite) => match view.obstacle(pair) {
                    Some(reason) => reason,
                    None => return Ok((rule, pair, rewrite)),
                },
            };
            refusals.push(Refusal { rule, reason, shape: Shape::of(view.function, inst, Some(pair.inner)) });
        }
    }
    Err(refusals)
}

/// Rewrites the outer instruction in place, and returns the new inner one if there is one.
fn perform(module: &mut Module, function: &mut Function, pair: Pair, rewrite: Rewrite) -> Option<InstId> {
    let Pair { op, outer, inner, .. } = pair;
    // No regrouping can make a sum wrap unsigned, or an `or` overlap; the other flags are lost.
    let surviving = if op == BinaryOp::Mul { Flags::empty() } else { Flags::NUW | Flags::DISJOINT };
    let flags = function[outer].flags & function[inner].flags & surviving;
    let (ty, name) = (function[outer].ty, function[inner].name);
    let (grouped, operands) = match rewrite {
        Rewrite::Fold(value, constant) => (None, [value, module.int(ty, constant as i128)]),
        Rewrite::Regroup(first, last) => {
            let mut grouped = Inst::new(Op::Binary(op), ty, &first).with_flags(flags);
            grouped.name = name;
            let mut builder = Builder::before(module, function, outer);
            builder.origin = Some(inner);
            let grouped = builder.insert(grouped);
            (Some(grouped), [grouped.into(), last])
        }
    };
    function.set_operands(outer, &operands);
    function[outer].flags = flags;
    function.remove(inner);
    grouped
}

/// `x`, for `x op C` where the constant changes nothing.
fn identity_operand(module: &Module, inst: &Inst) -> Option<Value> {
    let identity = match inst.op {
        Op::Binary(BinaryOp::Mul) => 1,
        Op::Binary(BinaryOp::And) => -1,
        _ => 0,
    };
    (module.as_int(inst.operand(1))? == identity).then(|| inst.operand(0))
}
