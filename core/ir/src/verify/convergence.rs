//! The static rules of convergence tokens, from LLVM's "Convergent Operation Semantics".

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{Check, Verifier, require};
use crate::cycles::{Cycle, Cycles};
use crate::function::{Block, InstId, Value};
use crate::instruction::Inst;
use crate::intrinsic::Intrinsic::{self, ConvergenceAnchor, ConvergenceEntry, ConvergenceLoop};

const BUNDLE: &str = "convergencectrl";

/// A token on the stack of those that may still be used. Using one ends the regions of all above it.
#[derive(Clone, Copy)]
struct Live {
    token: InstId,
    below: Option<usize>,
    depth: u32,
}

impl Verifier<'_> {
    fn token_intrinsic(&self, inst: &Inst) -> Option<Intrinsic> {
        self.module
            .intrinsic(inst)
            .filter(|known| matches!(known, ConvergenceEntry | ConvergenceAnchor | ConvergenceLoop))
    }

    fn bundles<'a>(&'a self, inst: &'a Inst) -> impl Iterator<Item = &'a [Value]> {
        inst.bundles().filter(|(tag, _)| self.module.text(*tag) == BUNDLE).map(|(_, operands)| operands)
    }

    fn token(&self, inst: InstId) -> Option<InstId> {
        self.bundles(&self.function[inst]).next()?.first()?.inst()
    }

    /// `None` for an intrinsic whose declaration does not say, because LLVM would fill its attributes in.
    fn is_convergent(&self, inst: &Inst) -> Option<bool> {
        use Intrinsic::*;
        let module = self.module;
        let callee = module.callee(inst);
        let declared = callee.and_then(|callee| module.globals[callee].as_function()).map(|header| &header.attributes);
        let mut lists = inst.op.call_site().map(|site| &site.attributes).into_iter().chain(declared);
        match module.intrinsic(inst) {
            _ if lists.any(|list| module.has_attribute(list.function, "convergent")) => Some(true),
            Some(Other(_)) => None,
            // Passes add these without a token, and no lane's result depends on who else runs them.
            Some(IsConstant | DivergentUnreachable | EndPgm) => Some(false),
            Some(intrinsic) => Some(intrinsic.info().convergent),
            None => callee.is_none_or(|callee| !module.global_name(callee).starts_with("llvm.")).then_some(false),
        }
    }

    pub(super) fn convergence(&mut self) {
        let function = self.function;
        let is_controlled = |inst: &Inst| self.bundles(inst).next().is_some() || self.token_intrinsic(inst).is_some();
        if !function.all_insts().map(|inst| &function[inst]).any(|inst| inst.callee().is_some() && is_controlled(inst))
        {
            return;
        }
        for block in function.blocks() {
            let mut is_first = true;
            for inst in function.insts(block) {
                self.report(Some(inst), self.token_use(inst, is_first));
                is_first &= self.is_convergent(&function[inst]) != Some(true);
            }
        }
        if self.errors.is_empty() {
            self.regions();
        }
    }

    /// The rules that one instruction decides. `is_first` if no convergent operation precedes it in its block.
    fn token_use(&self, id: InstId, is_first: bool) -> Check {
        let (function, inst) = (self.function, &self.function[id]);
        let has_token = match self.bundles(inst).collect::<Vec<_>>()[..] {
            [] => false,
            [&[token]] if function.definition(token).is_some_and(|source| self.token_intrinsic(source).is_some()) => {
                true
            }
            [&[_]] => return Err("a convergence token must come from an entry, anchor or loop intrinsic".to_owned()),
            _ => return Err(format!("a call can have one \"{BUNDLE}\" bundle, with one token")),
        };
        match self.token_intrinsic(inst) {
            Some(ConvergenceEntry) => {
                let attributes = self.module.header(function).attributes.function;
                require(
                    self.module.has_attribute(attributes, "convergent"),
                    "the entry intrinsic needs a convergent function",
                )?;
                require(
                    function.block_of(id) == function.entry(),
                    "the entry intrinsic must stand in the entry block",
                )?;
                require(is_first, "the entry intrinsic must be the first convergent operation of its block")?;
                require(!has_token, "the entry intrinsic takes no token")
            }
            Some(ConvergenceLoop) => {
                require(has_token, "the loop intrinsic needs a token")?;
                require(is_first, "the loop intrinsic must be the first convergent operation of its block")
            }
            Some(_) => require(!has_token, "the anchor intrinsic takes no token"),
            None if has_token => {
                require(self.is_convergent(inst) != Some(false), "only a convergent call can take a token")
            }
            None => require(
                self.is_convergent(inst) != Some(true),
                "in a function that uses convergence tokens, every convergent call needs one",
            ),
        }
    }

    /// Regions must nest, and only the heart of a cycle may use a token from outside it.
    fn regions(&mut self) {
        let function = self.function;
        let cycles = function.cycles();
        let mut hearts = FxHashMap::default();
        let mut stacks: Vec<Live> = Vec::new();
        let mut at_end: SecondaryMap<Block, Option<Option<usize>>> = SecondaryMap::new();
        for block in crate::reverse_postorder(function) {
            let incoming = function.predecessors(block).iter().filter_map(|&predecessor| at_end[predecessor]);
            let mut top = incoming.reduce(|first, second| common_part(&stacks, first, second)).flatten();
            for inst in function.insts(block) {
                if let Some(token) = self.token(inst) {
                    let mut live = std::iter::successors(top, |&index| stacks[index].below);
                    let found = live.find(|&index| stacks[index].token == token);
                    top = found.or(top);
                    let nested = require(found.is_some(), "this token's region overlaps another without nesting in it");
                    let check = nested.and_then(|()| self.heart(inst, token, &cycles, &mut hearts));
                    self.report(Some(inst), check);
                }
                if self.token_intrinsic(&function[inst]).is_some() {
                    stacks.push(Live {
                        token: inst,
                        below: top,
                        depth: top.map_or(1, |below| stacks[below].depth + 1),
                    });
                    top = Some(stacks.len() - 1);
                }
            }
            at_end[block] = Some(top);
        }
    }

    fn heart(&self, inst: InstId, token: InstId, cycles: &Cycles, hearts: &mut FxHashMap<Cycle, InstId>) -> Check {
        let block = self.function.block_of(inst);
        let Some(cycle) = cycles.left_between(block, self.function.block_of(token)).last() else { return Ok(()) };
        let is_loop = self.token_intrinsic(&self.function[inst]) == Some(ConvergenceLoop);
        require(is_loop, "only the loop intrinsic may use a token that is defined outside its cycle")?;
        require(
            cycles.is_reducible(cycle) && cycles.header(cycle) == block,
            "the loop intrinsic must dominate every block of its cycle",
        )?;
        require(hearts.insert(cycle, inst).is_none(), "a cycle can have only one use of a token from outside it")
    }
}

/// The tokens that two stacks share, which are those that lie deepest in both.
fn common_part(stacks: &[Live], mut first: Option<usize>, mut second: Option<usize>) -> Option<usize> {
    while first != second {
        let deeper = if stacks[first?].depth >= stacks[second?].depth { &mut first } else { &mut second };
        *deeper = stacks[(*deeper)?].below;
    }
    first
}
