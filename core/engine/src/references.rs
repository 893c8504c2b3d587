//! Which globals mention which.

use rustc_hash::FxHashSet;
use wavelens_ir::{Const, ConstKind, Function, GlobalId, GlobalKind, Module, Value};

/// The globals that a function's body, a variable's initialiser or an alias mentions.
pub(crate) fn mentioned_by(module: &Module, global: GlobalId) -> Vec<GlobalId> {
    match &module.globals[global].kind {
        GlobalKind::Variable(variable) => inside(module, variable.initializer.into_iter().collect()),
        GlobalKind::Alias { target, .. } | GlobalKind::IFunc { resolver: target, .. } => inside(module, vec![*target]),
        GlobalKind::Function(header) => header.body.as_ref().map_or(Vec::new(), |body| mentioned_in(module, body)),
    }
}

pub(crate) fn mentioned_in(module: &Module, function: &Function) -> Vec<GlobalId> {
    let mut constants = Vec::with_capacity(function.inst_id_limit());
    let operands = function.all_insts().flat_map(|inst| function[inst].operands());
    operands.filter_map(constant).for_each(|constant| constants.push(constant));
    inside(module, constants)
}

pub(crate) fn mentioned_among(module: &Module, values: &[Value]) -> Vec<GlobalId> {
    inside(module, values.iter().filter_map(constant).collect())
}

fn constant(value: &Value) -> Option<Const> {
    match value {
        Value::Const(constant) => Some(*constant),
        _ => None,
    }
}

fn inside(module: &Module, mut pending: Vec<Const>) -> Vec<GlobalId> {
    let (mut found, mut opened) = (Vec::new(), FxHashSet::default());
    while let Some(constant) = pending.pop() {
        match module.const_kind(constant) {
            ConstKind::Global(global) | ConstKind::BlockAddress { function: global, .. } => found.push(*global),
            ConstKind::Aggregate(parts) | ConstKind::Expr { operands: parts, .. } if opened.insert(constant) => {
                pending.extend(parts);
            }
            _ => {}
        }
    }
    found
}

/// The roots and all that they mention, directly or not. Outside cycles, each comes after what it mentions.
pub(crate) fn reachable(module: &Module, roots: impl IntoIterator<Item = GlobalId>) -> Vec<GlobalId> {
    postorder(roots.into_iter().collect(), &|global| mentioned_by(module, global))
}

/// The roots and all that they lead to. Outside cycles, each comes after what it leads to.
pub(crate) fn postorder(mut roots: Vec<GlobalId>, leads_to: &dyn Fn(GlobalId) -> Vec<GlobalId>) -> Vec<GlobalId> {
    let mut seen = FxHashSet::default();
    let mut order = Vec::new();
    roots.reverse();
    let mut path = vec![(None, roots)];
    while let Some((global, pending)) = path.last_mut() {
        match pending.pop() {
            Some(next) if seen.insert(next) => path.push((Some(next), leads_to(next))),
            Some(_) => {}
            None => {
                order.extend(*global);
                path.pop();
            }
        }
    }
    order
}
