//! Copies blocks, and mends the uses of the values that then have several definitions.
//!
//! A pass makes all the copies of one round, leads the edges where it wants them, and calls [`repair_uses`] once. So
//! the dominator tree is computed once for a round, however many places change.

use rustc_hash::{FxHashMap, FxHashSet};
use wavelens_analysis::Effects;
use wavelens_ir::{Block, Function, InstId, Intrinsic, Module, Op, Position, Type, Value};

use crate::edit;
use crate::ssa::{Assignments, SsaUpdater};

/// Why an instruction must stay the only one of its kind.
pub struct Obstacle {
    pub rule: &'static str,
    pub inst: InstId,
    pub reason: &'static str,
}

/// The first instruction of `blocks` that no pass may copy.
pub fn find_obstacle(module: &Module, function: &Function, blocks: &[Block]) -> Option<Obstacle> {
    blocks.iter().flat_map(|&block| function.insts(block)).find_map(|id| {
        let inst = &function[id];
        let (rule, reason) = match inst.op {
            _ if inst.ty == Type::TOKEN => ("token", "it makes a token, which cannot pass through a phi"),
            _ if is_noduplicate(module, function, id) => ("noduplicate", "a call is marked `noduplicate`"),
            _ if module.intrinsic(inst) == Some(Intrinsic::NoAliasScopeDecl) => {
                ("alias-scope", "it declares an alias scope, which copies would share")
            }
            Op::Alloca { .. } => ("alloca", "it allocates stack"),
            Op::Br | Op::Switch => return None,
            ref op if op.is_terminator() || matches!(op, Op::LandingPad { .. } | Op::Funclet(_)) => {
                ("control-flow", "it has unusual control flow")
            }
            _ => return None,
        };
        Some(Obstacle { rule, inst: id, reason })
    })
}

fn is_noduplicate(module: &Module, function: &Function, inst: InstId) -> bool {
    let Some(site) = function[inst].op.call_site() else { return false };
    let declared = module.callee(&function[inst]).and_then(|callee| module.globals[callee].as_function());
    module.has_attribute(site.attributes.function, "noduplicate")
        || declared.is_some_and(|header| module.has_attribute(header.attributes.function, "noduplicate"))
}

pub fn first_convergent(module: &Module, function: &Function, block: Block) -> Option<InstId> {
    function.insts(block).find(|&inst| Effects::of(module, function, inst).convergent)
}

/// Whether the edges out of a block can be led elsewhere.
pub fn can_redirect(function: &Function, block: Block) -> bool {
    matches!(function[edit::terminator(function, block)].op, Op::Br | Op::Switch)
}

/// What stands for each block and instruction in one copy. The default is the original itself.
#[derive(Default)]
pub struct Duplicate {
    blocks: FxHashMap<Block, Block>,
    insts: FxHashMap<InstId, InstId>,
}

impl Duplicate {
    /// Copies `blocks`, with the edges among them and out of them, and places the copies before `before`. No edge leads
    /// into the copy yet, though its phis have the entries of the original's.
    pub fn new(function: &mut Function, blocks: &[Block], before: Option<Block>) -> Self {
        let mut copy = Self::default();
        for &block in blocks {
            copy.blocks.insert(block, function.add_block(function.block_name(block), before));
        }
        let originals: Vec<InstId> = blocks.iter().flat_map(|&block| function.insts(block)).collect();
        for &original in &originals {
            let targets: Vec<Block> = function[original].blocks().iter().map(|&block| copy.block(block)).collect();
            let mut inst = function[original].clone().with_blocks(&targets);
            inst.origin = Some(original);
            let position = Position::End(copy.block(function.block_of(original)));
            copy.insts.insert(original, function.insert(inst, position));
        }
        for &original in &originals {
            let operands: Vec<Value> = function[original].operands().iter().map(|&value| copy.value(value)).collect();
            function.set_operands(copy.inst(original), &operands);
        }
        for &block in blocks {
            copy.join_successors(function, block);
        }
        copy
    }

    /// Gives the phis beyond the copy their entries for the edges from the copy of `block`.
    fn join_successors(&self, function: &mut Function, block: Block) {
        let mut outside = function.successors(block).to_vec();
        outside.retain(|successor| !self.blocks.contains_key(successor));
        for successor in outside {
            for phi in function.phis(successor).collect::<Vec<_>>() {
                let value = function[phi].incoming_from(block).expect("a phi has an entry for each edge");
                function.add_incoming(phi, self.block(block), self.value(value));
            }
        }
    }

    /// Gives some of a block's predecessors a copy of their own. The block must not be its own successor.
    pub fn for_predecessors(function: &mut Function, block: Block, sources: &[Block]) -> Self {
        let copy = Self::new(function, &[block], Some(block));
        let is_source: FxHashSet<Block> = sources.iter().copied().collect();
        for phi in function.phis(block).collect::<Vec<_>>() {
            let (moved, kept): (Vec<_>, Vec<_>) =
                function[phi].incoming().partition(|(from, _)| is_source.contains(from));
            edit::set_incoming(function, copy.inst(phi), moved);
            edit::set_incoming(function, phi, kept);
        }
        for &source in sources {
            edit::redirect(function, source, block, copy.block(block));
        }
        copy
    }

    pub fn block(&self, original: Block) -> Block {
        self.blocks.get(&original).copied().unwrap_or(original)
    }

    pub fn inst(&self, original: InstId) -> InstId {
        self.insts.get(&original).copied().unwrap_or(original)
    }

    pub fn value(&self, original: Value) -> Value {
        original.inst().map_or(original, |inst| self.inst(inst).into())
    }
}

/// Some blocks and all their versions, the original among them.
pub struct Versions {
    pub blocks: Vec<Block>,
    pub copies: Vec<Duplicate>,
}

/// Makes each use beyond the copied blocks read the version that ran last, and deletes what nothing reaches any more.
pub fn repair_uses(module: &mut Module, function: &mut Function, regions: &[Versions]) {
    let dominators = function.dominators();
    let updater = SsaUpdater::new(function, &dominators);
    // Taken first, because the phis that are added below have no copies.
    let definitions: Vec<Vec<InstId>> =
        regions.iter().map(|region| region.blocks.iter().flat_map(|&block| function.insts(block)).collect()).collect();
    for (region, definitions) in regions.iter().zip(definitions) {
        let inside: FxHashSet<Block> =
            region.copies.iter().flat_map(|copy| region.blocks.iter().map(|&block| copy.block(block))).collect();
        for definition in definitions {
            let uses = uses_where(function, definition, |at| !inside.contains(&at) && dominators.is_reachable(at));
            if uses.is_empty() {
                continue;
            }
            let versions = region.copies.iter().map(|copy| copy.inst(definition));
            let mut values: Vec<(Block, Value)> = versions.map(|inst| (function.block_of(inst), inst.into())).collect();
            values.retain(|&(block, _)| dominators.is_reachable(block));
            let homes = values.iter().map(|&(block, _)| block);
            let scope = homes.reduce(|a, b| dominators.common_dominator(a, b)).unwrap_or(function.entry());
            let mut variable = updater.variable(&Assignments {
                ty: function[definition].ty,
                name: function[definition].name,
                origin: definition,
                values: &values,
                scope,
                forced_phis: &[],
            });
            for (user, index, block) in uses {
                let value = variable.at_end(module, function, block);
                function.set_operand(user, index, value);
            }
            for phi in variable.phis {
                function[phi].variable = function[definition].variable;
            }
        }
    }
    edit::remove_unreachable_blocks(function);
}

/// Each use as its user, the operand's index, and the block that needs the value: for a phi, the edge's source.
fn uses_where(function: &Function, value: InstId, wanted: impl Fn(Block) -> bool) -> Vec<(InstId, usize, Block)> {
    let mut seen = FxHashSet::default();
    let mut uses = Vec::new();
    for &user in function.users(value).iter().filter(|&&user| seen.insert(user)) {
        let inst = &function[user];
        for (index, &operand) in inst.operands().iter().enumerate() {
            let block = if inst.is_phi() { inst.blocks()[index] } else { function.block_of(user) };
            if operand == value.into() && wanted(block) {
                uses.push((user, index, block));
            }
        }
    }
    uses
}
