//! The shape of blocks, phis against their edges, and dominance.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Check, Verifier, require};
use crate::dominators::DomTree;
use crate::function::{Block, InstId, Value};
use crate::instruction::{Inst, Op};

fn has_its_blocks(inst: &Inst) -> bool {
    let (operands, blocks) = (inst.operands().len(), inst.blocks().len());
    match inst.op {
        Op::Phi | Op::Switch => blocks == operands,
        Op::Br => blocks == operands + 1,
        Op::Invoke(_) => blocks == 2,
        Op::CallBr(_) => blocks >= 1,
        Op::IndirectBr | Op::Funclet(_) => true,
        _ => blocks == 0,
    }
}

impl Verifier<'_> {
    /// Whether the function is whole enough for the other checks to walk it.
    pub(super) fn structure(&mut self) -> bool {
        let function = self.function;
        self.report(None, require(function.blocks().next().is_some(), "a function needs a block"));
        for block in function.blocks() {
            if function.terminator(block).is_none() {
                let fault = format!("the block {} has no terminator", self.printer().block(block));
                self.report(function.insts_reversed(block).next(), Err(fault));
            }
            let mut phis_allowed = true;
            for inst in function.insts(block) {
                phis_allowed &= function[inst].is_phi();
                self.report(Some(inst), self.placement(inst, phis_allowed));
            }
        }
        self.errors.is_empty()
    }

    fn placement(&self, id: InstId, phis_allowed: bool) -> Check {
        let (function, inst) = (self.function, &self.function[id]);
        require(phis_allowed || !inst.is_phi(), "a phi must stand at the top of its block")?;
        require(!inst.op.is_terminator() || function.next_inst(id).is_none(), "a terminator must end its block")?;
        require(has_its_blocks(inst), "this instruction names the wrong number of blocks")?;
        if let Some(&block) = inst.blocks().iter().find(|&&block| !function.has_block(block)) {
            return Err(format!("the block {} is not in the function", self.printer().block(block)));
        }
        require(inst.is_phi() || !inst.blocks().contains(&function.entry()), "nothing may branch to the entry block")?;
        inst.operands().iter().try_for_each(|&operand| match operand {
            Value::Inst(used) if used.index() >= function.inst_id_limit() => {
                require(false, "an operand is from another function")
            }
            Value::Inst(used) if !function.has_inst(used) => {
                Err(format!("{} is used after it was removed", self.printer().value(used)))
            }
            Value::Param(index) => {
                require((index as usize) < function.params().len(), "an operand is from another function")
            }
            _ => Ok(()),
        })
    }

    pub(super) fn flow(&mut self) {
        let function = self.function;
        let dominators = function.dominators();
        let mut is_earlier = SecondaryMap::new();
        is_earlier.resize(function.inst_id_limit());
        let (mut edges, mut entries) = (Vec::new(), Vec::new());
        for block in function.blocks() {
            edges.clear();
            if function.phis(block).next().is_some() {
                edges.extend_from_slice(function.predecessors(block));
                wavelens_model::sort(&mut edges);
            }
            for inst in function.insts(block) {
                let mut check = self.dominance(inst, &dominators, &is_earlier);
                if function[inst].is_phi() {
                    entries.clear();
                    entries.extend(function[inst].incoming());
                    wavelens_model::sort(&mut entries);
                    check = self.phi(&edges, &entries).and(check);
                }
                self.report(Some(inst), check);
                is_earlier[inst] = true;
            }
        }
        if self.errors.is_empty() {
            self.convergence();
        }
    }

    /// Both lists are sorted by block.
    fn phi(&self, edges: &[Block], entries: &[(Block, Value)]) -> Check {
        let name = |block| self.printer().block(block);
        for index in 0..edges.len().max(entries.len()) {
            match (edges.get(index), entries.get(index)) {
                (Some(edge), Some((from, _))) if edge == from => {}
                (Some(&edge), entry) if entry.is_none_or(|(from, _)| edge < *from) => {
                    return Err(format!("the phi lacks an entry for an edge from {}", name(edge)));
                }
                (_, entry) => {
                    let from = entry.map(|(from, _)| name(*from)).unwrap_or_default();
                    return Err(format!("the phi has an entry for {from} with no edge from there to match it"));
                }
            }
        }
        match entries.windows(2).find(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1) {
            Some(pair) => Err(format!("the phi has two different values for {}", name(pair[0].0))),
            None => Ok(()),
        }
    }

    fn dominance(&self, id: InstId, dominators: &DomTree, is_earlier: &SecondaryMap<InstId, bool>) -> Check {
        let (function, inst) = (self.function, &self.function[id]);
        for (index, operand) in inst.operands().iter().enumerate() {
            let Value::Inst(definition) = *operand else { continue };
            // A phi uses its value at the end of the block that the edge leaves.
            let place = if inst.is_phi() { inst.blocks()[index] } else { function.block_of(id) };
            let home = function.block_of(definition);
            let is_available =
                if home == place { inst.is_phi() || is_earlier[definition] } else { dominators.dominates(home, place) };
            if !is_available && dominators.is_reachable(place) {
                let (value, printer) = (self.printer().value(definition), self.printer());
                return Err(match home == place {
                    true => format!("{value} is used before it is defined"),
                    false => format!(
                        "{value} is defined in {}, which does not dominate {}",
                        printer.block(home),
                        printer.block(place)
                    ),
                });
            }
        }
        Ok(())
    }
}
