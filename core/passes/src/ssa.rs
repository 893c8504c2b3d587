//! Puts a variable that is assigned in several blocks into SSA form.
//!
//! Phis belong in the iterated dominance frontier of the assignments, but one is made only when a read needs it. The
//! work for a variable depends on its assignments and reads, not on the size of the function.

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use wavelens_analysis::DomTree;
use wavelens_ir::{Block, Builder, Function, InstId, Module, Name, Position, Type, Value};
use wavelens_model::Diagnostic;

use crate::edit;

/// Valid for as long as the edges of the function stay as they are.
pub struct SsaUpdater<'a> {
    dominators: &'a DomTree,
    /// Dominance frontiers, less what follows by iterating them, which would be quadratic in a deep nest of loops.
    frontiers: SecondaryMap<Block, SmallVec<[Block; 2]>>,
}

pub struct Assignments<'a> {
    pub ty: Type,
    /// The name and origin of the phis.
    pub name: Option<Name>,
    pub origin: InstId,
    /// The value at the end of each block that assigns one.
    pub values: &'a [(Block, Value)],
    /// A block that dominates every assignment and read. Nothing assigned earlier is visible after it.
    pub scope: Block,
    /// Blocks that get a phi even if only one value arrives.
    pub forced_phis: &'a [Block],
}

impl<'a> SsaUpdater<'a> {
    pub fn new(function: &Function, dominators: &'a DomTree) -> Self {
        let mut frontiers: SecondaryMap<Block, SmallVec<[Block; 2]>> = SecondaryMap::new();
        // A loop header in a block's frontier, whose own frontier can stand for the rest of the block's.
        let mut header_of: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
        for &join in dominators.preorder().iter().rev() {
            let Some(top) = dominators.idom(join) else { continue };
            for &from in function.predecessors(join).iter().filter(|&&from| dominators.is_reachable(from)) {
                let is_latch = dominators.dominates(join, from);
                let mut block = from;
                while block != top && frontiers[block].last() != Some(&join) {
                    if let Some(header) = header_of[block].filter(|&header| dominators.strictly_dominates(top, header))
                    {
                        block = header;
                        continue;
                    }
                    frontiers[block].push(join);
                    if is_latch && block != join {
                        header_of[block] = Some(join);
                    }
                    block = dominators.idom(block).unwrap_or(top);
                }
            }
        }
        Self { dominators, frontiers }
    }

    pub fn variable(&self, assignments: &Assignments) -> Variable<'a> {
        let dominators = self.dominators;
        let mut sites: FxHashMap<Block, Site> = FxHashMap::default();
        let mut pending = Vec::new();
        for &(block, value) in assignments.values {
            sites.entry(block).or_default().assigned = Some(value);
            pending.push(block);
        }
        let mut joins = assignments.forced_phis.to_vec();
        loop {
            for join in joins.drain(..).filter(|&join| dominators.strictly_dominates(assignments.scope, join)) {
                if !std::mem::replace(&mut sites.entry(join).or_default().is_join, true) {
                    pending.push(join);
                }
            }
            let Some(block) = pending.pop() else { break };
            joins.extend_from_slice(&self.frontiers[block]);
        }

        let mut blocks: Vec<(usize, Block)> =
            sites.keys().filter_map(|&block| Some((dominators.position(block)?, block))).collect();
        wavelens_model::sort(&mut blocks);
        let mut nearest = vec![(0, None)];
        let mut open: Vec<(usize, Block)> = Vec::new();
        for (start, block) in blocks.into_iter().map(|(start, block)| (start, Some(block))).chain([(usize::MAX, None)])
        {
            while let Some((end, _)) = open.pop_if(|(end, _)| *end <= start) {
                nearest.push((end, open.last().map(|&(_, outer)| outer)));
            }
            nearest.push((start, block));
            open.extend(block.map(|block| (start + dominators.subtree(block).len(), block)));
        }
        let &Assignments { ty, name, origin, .. } = assignments;
        Variable { dominators, ty, name, origin, sites, nearest, phis: Vec::new() }
    }
}

#[derive(Default)]
struct Site {
    assigned: Option<Value>,
    is_join: bool,
    phi: Option<InstId>,
}

/// Reads as poison where nothing was assigned.
pub struct Variable<'a> {
    dominators: &'a DomTree,
    ty: Type,
    name: Option<Name>,
    origin: InstId,
    sites: FxHashMap<Block, Site>,
    /// From each place in the dominator tree's preorder on, the nearest site that dominates it.
    nearest: Vec<(usize, Option<Block>)>,
    /// The phis made so far.
    pub phis: Vec<InstId>,
}

impl Variable<'_> {
    pub fn at_end(&mut self, module: &mut Module, function: &mut Function, block: Block) -> Value {
        let done = self.phis.len();
        let value = self.find(module, function, Some(block));
        self.fill_phis(module, function, done);
        value
    }

    pub fn at_start(&mut self, module: &mut Module, function: &mut Function, block: Block) -> Value {
        let done = self.phis.len();
        let value = match self.sites.get(&block) {
            Some(site) if site.is_join => self.phi(module, function, block),
            _ => self.find(module, function, self.dominators.idom(block)),
        };
        self.fill_phis(module, function, done);
        value
    }

    fn find(&mut self, module: &mut Module, function: &mut Function, block: Option<Block>) -> Value {
        let position = block.and_then(|block| self.dominators.position(block));
        let site = position.and_then(|at| self.nearest[self.nearest.partition_point(|entry| entry.0 <= at) - 1].1);
        match site {
            Some(site) => self.sites[&site].assigned.unwrap_or_else(|| self.phi(module, function, site)),
            None => module.poison(self.ty),
        }
    }

    fn phi(&mut self, module: &mut Module, function: &mut Function, block: Block) -> Value {
        let site = self.sites.entry(block).or_default();
        let phi = *site.phi.get_or_insert_with(|| {
            let position = function.first_inst(block).map_or(Position::End(block), Position::Before);
            let phi = Builder::at(module, function, position, Some(self.origin)).phi(self.ty);
            function[phi].name = self.name;
            self.phis.push(phi);
            phi
        });
        phi.into()
    }

    fn fill_phis(&mut self, module: &mut Module, function: &mut Function, mut next: usize) {
        while let Some(&phi) = self.phis.get(next) {
            for from in function.predecessors(function.block_of(phi)).to_vec() {
                let value = self.find(module, function, Some(from));
                function.add_incoming(phi, from, value);
            }
            next += 1;
        }
    }
}

/// Bounds the phis that one pass adds. Many values that pass through many joins need a phi for each pair.
#[derive(Clone, Copy)]
pub struct PhiBudget {
    before: usize,
}

impl PhiBudget {
    /// A function of more instructions than this may gain as many phis as it has instructions.
    const MOST_PHIS: usize = 100_000;

    pub fn new(function: &Function) -> Self {
        Self { before: function.inst_id_limit() }
    }

    pub fn check(self, function: &Function) -> Result<(), Diagnostic> {
        let limit = Self::MOST_PHIS.max(self.before);
        if function.inst_id_limit() - self.before <= limit {
            return Ok(());
        }
        Err(Diagnostic::error(format!(
            "too many values pass through too many joins: structuring the control flow needs more than {limit} new phis"
        )))
    }
}

/// An operand of an instruction.
#[derive(Clone, Copy)]
pub struct Use {
    pub user: InstId,
    pub index: usize,
    /// Where the value is needed: for a phi, the block that the edge comes from.
    pub block: Block,
}

/// The uses in another block than the definition's that `wanted(definition's block, use's block)` picks, by value.
pub fn distant_uses(
    function: &Function,
    wanted: impl Fn(Block, Block) -> bool,
) -> IndexMap<InstId, Vec<Use>, FxBuildHasher> {
    let mut uses: IndexMap<InstId, Vec<Use>, FxBuildHasher> = IndexMap::default();
    for user in function.all_insts() {
        let inst = &function[user];
        for (index, operand) in inst.operands().iter().enumerate() {
            let Value::Inst(definition) = *operand else { continue };
            let block = if inst.is_phi() { inst.blocks()[index] } else { function.block_of(user) };
            let home = function.block_of(definition);
            if home != block && wanted(home, block) {
                uses.entry(definition).or_default().push(Use { user, index, block });
            }
        }
    }
    uses
}

/// Mends the uses that new edges have left undominated. No lane takes a path that misses the definition, so such paths
/// carry poison.
pub fn repair_dominance(module: &mut Module, function: &mut Function) -> Result<(), Diagnostic> {
    let dominators = function.dominators();
    let broken = distant_uses(function, |home, block| !dominators.dominates(home, block));
    if broken.is_empty() {
        return Ok(());
    }
    let updater = SsaUpdater::new(function, &dominators);
    let budget = PhiBudget::new(function);
    for (definition, uses) in broken {
        budget.check(function)?;
        let (ty, home) = (function[definition].ty, function.block_of(definition));
        if ty == Type::TOKEN {
            let message = "the control flow cannot be structured without passing this token through a phi";
            return Err(Diagnostic::error(message).at(function[definition].span));
        }
        let scope = uses.iter().fold(home, |scope, operand| dominators.common_dominator(scope, operand.block));
        let values = [(scope, module.poison(ty)), (home, definition.into())];
        let assignments = Assignments { ty, name: None, origin: definition, values: &values, scope, forced_phis: &[] };
        let mut variable = updater.variable(&assignments);
        for Use { user, index, block } in uses {
            let value = variable.at_end(module, function, block);
            function.set_operand(user, index, value);
        }
        for phi in variable.phis {
            edit::name_like(module, function, phi, definition.into(), ".flow");
        }
    }
    Ok(())
}
