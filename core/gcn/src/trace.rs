//! What legalisation and selection made of one IR instruction.
//!
//! An instruction's `origin` tells which code was made for it, but not why there is none. So both steps are run again,
//! and the value is followed to its nodes, and from those to the registers that hold it.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use wavelens_ir::{self as ir, InstId};

use crate::isa::Op;
use crate::lir::{Graph, Node, Opcode, Ty};
use crate::lower::Parts;
use crate::mir::{Function, Inst, Operand, Physical, Reg, VReg};
use crate::select::{self, Dwords, Selected};
use crate::selection;
use crate::steps::{Context, Failure};

/// Machine instructions go by their ids.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SelectedAs {
    /// It has instructions of its own. If they stop short of its value, those in `finished_by` do the rest.
    Code {
        finished_by: Vec<u32>,
    },
    /// It is in these registers when the function starts.
    Input(Vec<Physical>),
    /// The back end knows its bits.
    Constant,
    /// Its bits are in registers that are there anyway: the function's inputs, and the results of other instructions.
    Borrowed {
        inputs: Vec<Physical>,
        results: Vec<u32>,
    },
    /// No register holds it. These instructions, made for its users, read what it would be computed from.
    Folded(Vec<u32>),
    /// It is a store, and a wider one writes its bytes.
    Merged,
    Nothing,
}

/// Where one dword of a value is.
#[derive(Clone, Copy)]
enum Place<'a> {
    Constant,
    Input(Physical),
    Result(&'a Inst),
    Nowhere,
}

struct Tracer<'a> {
    source: &'a ir::Function,
    graph: &'a Graph,
    parts: &'a PrimaryMap<InstId, Parts>,
    dwords: &'a PrimaryMap<Node, Dwords>,
    definitions: SecondaryMap<VReg, Option<&'a Inst>>,
    /// The instructions that were made for each, but for those that only move bits.
    code: SecondaryMap<InstId, Vec<&'a Inst>>,
}

/// `selected` is what selection gave for `context` before, so that the ids in the answer are those of that code.
pub fn trace(context: &mut Context, selected: &Function, inst: InstId) -> Result<SelectedAs, Failure> {
    let legal = selection::legalize(context)?;
    let Selected { function, dwords, .. } =
        select::select(context.module, &legal.graph, &legal.uses, legal.function, context)?;
    if !instructions(&function).eq(instructions(selected)) {
        return Err(Failure::Internal("selection gave other code when it was run again".to_owned()));
    }
    let mut tracer = Tracer {
        source: context.source,
        graph: &legal.graph,
        parts: &legal.parts,
        dwords: &dwords,
        definitions: SecondaryMap::new(),
        code: SecondaryMap::new(),
    };
    for made in instructions(selected) {
        for vreg in made.defs.iter().filter_map(|def| def.vreg()) {
            tracer.definitions[vreg] = Some(made);
        }
        if let Some(origin) = made.origin.filter(|_| !is_move(made)) {
            tracer.code[origin].push(made);
        }
    }
    Ok(tracer.classify(inst))
}

fn instructions(function: &Function) -> impl Iterator<Item = &Inst> {
    function.blocks.values().flat_map(|block| &block.insts)
}

fn is_move(inst: &Inst) -> bool {
    matches!(inst.op, Op::p_copy | Op::p_tuple)
}

/// Adds a register to a list, as a part of the last one if it follows that.
fn append(registers: &mut Vec<Physical>, next: Physical) {
    if registers.iter().any(|known| known.overlaps(next)) {
        return;
    }
    match registers.last_mut() {
        Some(last) if last.class == next.class && last.indices().end == next.index => last.width += 1,
        _ => registers.push(next),
    }
}

impl<'a> Tracer<'a> {
    fn classify(&self, inst: InstId) -> SelectedAs {
        let mut inputs = Vec::new();
        let mut results = Vec::new();
        let mut has_code = !self.code[inst].is_empty();
        let mut has_constant = false;
        let mut is_whole = true;
        for place in self.places_of(inst) {
            match place {
                Place::Constant => has_constant = true,
                Place::Input(register) => append(&mut inputs, register),
                Place::Result(made) if made.origin == Some(inst) => has_code = true,
                Place::Result(made) => results.push(made.id),
                Place::Nowhere => is_whole = false,
            }
        }
        if has_code {
            // A compare that leaves its answer in SCC is complete, though no register holds it.
            let is_condition = self.parts[inst].iter().all(|&node| self.graph[node].ty == Ty::Bool);
            let is_unfinished = !is_condition && !self.parts[inst].iter().any(|&node| self.is_held(node));
            return SelectedAs::Code { finished_by: if is_unfinished { self.absorbers(inst) } else { Vec::new() } };
        }
        if !inputs.is_empty() && results.is_empty() && !has_constant {
            return SelectedAs::Input(inputs);
        }
        if !inputs.is_empty() || !results.is_empty() {
            return SelectedAs::Borrowed { inputs, results };
        }
        if has_constant && is_whole {
            return SelectedAs::Constant;
        }
        if self
            .graph
            .nodes
            .values()
            .any(|node| node.op == Opcode::Store && node.origin == Some(inst) && !node.has_effect)
        {
            return SelectedAs::Merged;
        }
        let absorbers = self.absorbers(inst);
        if absorbers.is_empty() { SelectedAs::Nothing } else { SelectedAs::Folded(absorbers) }
    }

    fn places_of(&self, inst: InstId) -> Vec<Place<'a>> {
        self.parts[inst].iter().flat_map(|&node| self.places(node)).collect()
    }

    fn places(&self, node: Node) -> Vec<Place<'a>> {
        let data = &self.graph[node];
        match data.op {
            Opcode::Const(_) | Opcode::Undef => vec![Place::Constant],
            // Its dwords can be in use one by one though it is not. They are single dwords, so this goes no deeper.
            Opcode::Concat => data.args.iter().flat_map(|&dword| self.places(dword)).collect(),
            _ if self.dwords[node].is_empty() => vec![Place::Nowhere],
            _ => self.dwords[node].iter().map(|&dword| self.place(dword)).collect(),
        }
    }

    fn place(&self, mut dword: Operand) -> Place<'a> {
        loop {
            let (vreg, offset) = match dword {
                Operand::Const(_) | Operand::Undef => return Place::Constant,
                Operand::Reg(Reg::Virtual { vreg, offset, .. }) => (vreg, offset),
                _ => return Place::Nowhere,
            };
            let Some(made) = self.definitions[vreg] else { return Place::Nowhere };
            if made.op != Op::p_copy {
                return Place::Result(made);
            }
            dword = made.uses[0].dword(offset);
            if let Some(register) = dword.reg().and_then(Reg::physical) {
                // Only the copies at the function's entry are made for no instruction.
                return if made.origin.is_none() { Place::Input(register) } else { Place::Result(made) };
            }
        }
    }

    /// Whether some of a node is in a register.
    fn is_held(&self, node: Node) -> bool {
        self.places(node).iter().any(|place| matches!(place, Place::Input(_) | Place::Result(_)))
    }

    /// The registers from which an instruction's value would be computed by arithmetic alone.
    fn ingredients(&self, inst: InstId) -> EntitySet<VReg> {
        let mut ingredients = EntitySet::new();
        let mut seen = EntitySet::new();
        let mut pending = self.parts[inst].to_vec();
        while let Some(node) = pending.pop() {
            let data = &self.graph[node];
            if !seen.insert(node) {
                continue;
            }
            if data.op != Opcode::Concat && self.is_held(node) {
                ingredients.extend(self.dwords[node].iter().filter_map(|dword| dword.reg()?.vreg()));
            } else if data.op != Opcode::Phi && data.memory().is_none() {
                pending.extend(&data.args);
            }
        }
        ingredients
    }

    /// Whether an instruction reads one of `registers`, or a copy of one.
    fn reads_any(&self, reader: &Inst, registers: &EntitySet<VReg>) -> bool {
        let mut pending = vec![reader];
        while let Some(inst) = pending.pop() {
            for vreg in inst.read_regs().filter_map(Reg::vreg) {
                if registers.contains(vreg) {
                    return true;
                }
                pending.extend(self.definitions[vreg].filter(|made| is_move(made)));
            }
        }
        false
    }

    /// The instructions of a value's users that read its ingredients. A user that is itself folded passes it on.
    fn absorbers(&self, inst: InstId) -> Vec<u32> {
        let ingredients = self.ingredients(inst);
        let mut absorbers = Vec::new();
        let mut seen = EntitySet::new();
        let mut pending = self.source.users(inst).to_vec();
        while let Some(user) = pending.pop() {
            if !seen.insert(user) {
                continue;
            }
            let mut code = self.code[user].clone();
            let mut is_folded = false;
            for place in self.places_of(user) {
                match place {
                    // A load that was merged with its neighbour has its code under the neighbour's name.
                    Place::Result(made) if made.memory.is_some() => code.push(made),
                    Place::Nowhere => is_folded = true,
                    _ => {}
                }
            }
            absorbers.extend(code.iter().filter(|made| self.reads_any(made, &ingredients)).map(|made| made.id));
            if is_folded {
                pending.extend(self.source.users(user));
            }
        }
        absorbers
    }
}
