//! Turns stack variables that are only loaded and stored whole into SSA values.

use rustc_hash::FxHashMap;
use wavelens_ir::{Block, Function, InstId, Module, Op, Value};

use crate::ssa::{Assignments, SsaUpdater};

#[derive(Default)]
struct History {
    /// The last store of each block that has one.
    stores: Vec<InstId>,
    /// The loads with no store before them in their block.
    loads: Vec<InstId>,
}

/// Every block must be reachable.
pub fn promote(module: &mut Module, function: &mut Function, slots: &[InstId]) {
    let dominators = function.dominators();
    let mut histories: FxHashMap<Value, History> =
        slots.iter().map(|&slot| (slot.into(), History::default())).collect();
    for &block in dominators.preorder() {
        let mut next = function.first_inst(block);
        while let Some(inst) = next {
            next = function.next_inst(inst);
            let Some(history) = function[inst].pointer().and_then(|pointer| histories.get_mut(&pointer)) else {
                continue;
            };
            let local = history.stores.last().copied().filter(|&store| function.block_of(store) == block);
            match (&function[inst].op, local) {
                (Op::Load(_), Some(store)) => function.replace(inst, function[store].operand(0)),
                (Op::Load(_), None) => history.loads.push(inst),
                _ => {
                    if local.is_some() {
                        history.stores.pop().into_iter().for_each(|overwritten| function.remove(overwritten));
                    }
                    history.stores.push(inst);
                }
            }
        }
    }

    let updater = SsaUpdater::new(function, &dominators);
    for &slot in slots {
        let History { stores, loads } = histories.remove(&slot.into()).unwrap_or_default();
        if let Some(&first) = loads.first() {
            let (ty, entry) = (function[first].ty, function.entry());
            let undefined = module.undef(ty);
            let mut values: Vec<(Block, Value)> = vec![(entry, undefined)];
            values.extend(stores.iter().map(|&store| (function.block_of(store), function[store].operand(0))));
            // A store that dominates every other access hides what came before it.
            let first_store = values.get(1).map(|&(block, _)| block).filter(|&top| {
                values[1..].iter().all(|&(block, _)| dominators.dominates(top, block))
                    && loads.iter().all(|&load| dominators.strictly_dominates(top, function.block_of(load)))
            });
            let (name, scope) = (function[slot].name, first_store.unwrap_or(entry));
            let mut variable =
                updater.variable(&Assignments { ty, name, origin: slot, values: &values, scope, forced_phis: &[] });
            // A stored value may itself be one of the loads, so none goes before all are known.
            let mut results: FxHashMap<Value, Value> = FxHashMap::default();
            for &load in &loads {
                let block = function.block_of(load);
                let value = if block == entry { undefined } else { variable.at_start(module, function, block) };
                results.insert(load.into(), results.get(&value).copied().unwrap_or(value));
            }
            for &phi in &variable.phis {
                function[phi].variable = function[slot].variable;
            }
            loads.into_iter().for_each(|load| function.replace(load, results[&load.into()]));
        }
        stores.into_iter().chain([slot]).for_each(|inst| function.remove(inst));
    }
}
