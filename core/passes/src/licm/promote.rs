//! Keeps in a register what an innermost loop stores to one address, as in `c[i] += a[k] * b[k]`.
//!
//! The loop gets a variable of its own, which is loaded before it and stored after it. A store must run before any lane
//! can leave, so that nothing is read or written that was not before.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use wavelens_analysis::{Aliasing, Cycle, Cycles, DomTree, Effects, Location, ModRef};
use wavelens_ir::address_space::{BUFFER_FAT_POINTER, PRIVATE};
use wavelens_ir::{Access, Block, Builder, Function, InstId, Module, Op, Position, Type, Value};

use crate::{PassContext, duplicate, edit, sroa};

/// A loop with more accesses than this is left alone.
const MOST_ACCESSES: usize = 64;

/// The loads and stores of one address in one loop.
struct Place {
    cycle: Cycle,
    pointer: Value,
    accesses: Vec<InstId>,
    /// One that every lane runs before it leaves.
    store: InstId,
}

pub fn run(function: &mut Function, context: &mut PassContext) -> bool {
    let dominators = function.dominators();
    let loops = function.natural_loops();
    let innermost = loops.iter().filter(|&cycle| loops.children(cycle).is_empty());
    let places: Vec<Place> =
        innermost.flat_map(|cycle| find_places(function, context, &dominators, &loops, cycle)).collect();
    if places.is_empty() {
        return false;
    }
    let mut slots = Vec::new();
    for place in &places {
        context.remarks.applied("promote", &[place.store], || {
            "Nothing else in the loop touches this address, so its value stays in a register until the loop ends."
                .into()
        });
        slots.push(use_variable(context.module, function, &loops, place));
    }
    edit::remove_unreachable_blocks(function);
    sroa::promote(context.module, function, &slots);
    true
}

fn accessed_type(module: &Module, function: &Function, access: InstId) -> Type {
    match function[access].op {
        Op::Store(_) => function.type_of(module, function[access].operand(0)),
        _ => function[access].ty,
    }
}

fn find_places(
    function: &Function,
    context: &mut PassContext,
    dominators: &DomTree,
    loops: &Cycles,
    cycle: Cycle,
) -> Vec<Place> {
    let module = &*context.module;
    let effects = |inst| Effects::of(module, function, inst);
    let insts = loops.blocks(cycle).iter().flat_map(|&block| function.insts(block));
    let touching: Vec<InstId> =
        insts.filter(|&inst| effects(inst).reads() || effects(inst).has_side_effects()).collect();
    let exiting: Vec<Block> = loops.exit_edges(function, cycle).map(|(from, _)| from).collect();
    let mut borders = exiting.iter().chain(function.predecessors(loops.header(cycle)));
    if touching.len() > MOST_ACCESSES
        || exiting.is_empty()
        || touching.iter().any(|&inst| effects(inst).may_not_return || effects(inst).may_throw)
        || !borders.all(|&block| duplicate::can_redirect(function, block))
    {
        return Vec::new();
    }
    let mut by_pointer: IndexMap<Value, Vec<InstId>, FxBuildHasher> = IndexMap::default();
    for &inst in &touching {
        if let (Op::Load(access) | Op::Store(access), Some(pointer)) = (&function[inst].op, function[inst].pointer())
            && access.is_simple()
            && pointer.inst().is_none_or(|definition| !loops.contains(cycle, function.block_of(definition)))
            // Out of its buffer's range, a store is dropped and a load gives zero.
            && module.types.address_space(function.type_of(module, pointer)) != Some(BUFFER_FAT_POINTER)
        {
            by_pointer.entry(pointer).or_default().push(inst);
        }
    }

    let aliasing = Aliasing::across_iterations();
    let is_certain_store = |&inst: &InstId| {
        matches!(function[inst].op, Op::Store(_))
            && exiting.iter().all(|&block| dominators.dominates(function.block_of(inst), block))
    };
    let mut places = Vec::new();
    for (pointer, accesses) in by_pointer {
        let Some(store) = accesses.iter().copied().find(is_certain_store) else { continue };
        let ty = accessed_type(module, function, store);
        if accesses.iter().any(|&access| accessed_type(module, function, access) != ty) {
            continue;
        }
        let interferes = |&other: &InstId| {
            let mut locations = accesses.iter().filter_map(|&access| Location::of(module, function, access));
            !accesses.contains(&other)
                && locations.any(|at| aliasing.mod_ref(module, function, other, at) != ModRef::NONE)
        };
        match touching.iter().copied().find(interferes) {
            Some(other) => context.remarks.refused("aliased", &[store, other], || {
                "The address never changes, but another access in the loop may touch it, so every iteration stores."
                    .into()
            }),
            None => places.push(Place { cycle, pointer, accesses, store }),
        }
    }
    places
}

/// Leads the accesses to a new stack variable, which is returned.
fn use_variable(module: &mut Module, function: &mut Function, loops: &Cycles, place: &Place) -> InstId {
    let &Place { cycle, pointer, store, .. } = place;
    let ty = accessed_type(module, function, store);
    let access = *function[store].op.access().expect("a store is an access");
    let on_stack = module.types.pointer(PRIVATE);
    let entry = function.after_phis(function.entry());
    let slot = Builder::at(module, function, entry, Some(store)).value(
        Op::Alloca { allocated: ty, align: None },
        on_stack,
        &[],
    );
    for &inst in &place.accesses {
        function.set_operand(inst, function[inst].operands().len() - 1, slot);
    }
    let mut copy_on_edges = |function: &mut Function, block: Block, from_inside: bool| {
        let mut sources = edit::distinct(function.predecessors(block));
        sources.retain(|&from| loops.contains(cycle, from) == from_inside);
        let (suffix, from, to) = if from_inside {
            ("loopexit", (slot, Access::default()), (pointer, access))
        } else {
            ("preheader", (pointer, access), (slot, Access::default()))
        };
        let between = edit::split_predecessors(module, function, block, &sources, suffix);
        let position = Position::Before(edit::terminator(function, between));
        let mut builder = Builder::at(module, function, position, Some(store));
        let value = builder.value(Op::Load(from.1), ty, &[from.0]);
        builder.value(Op::Store(to.1), Type::VOID, &[value, to.0]);
    };
    copy_on_edges(function, loops.header(cycle), false);
    for exit in edit::distinct(&loops.exit_edges(function, cycle).map(|(_, to)| to).collect::<Vec<_>>()) {
        copy_on_edges(function, exit, true);
    }
    slot.inst().expect("an alloca is an instruction")
}
