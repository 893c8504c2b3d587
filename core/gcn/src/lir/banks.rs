//! Which unit computes each value.
//!
//! Divergence enters through work-item ids, per-lane arguments, vector memory and divergent phis, and whatever reads
//! a vector value is a vector value. A uniform value lands there too if only the vector unit can compute it.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelens_ir::IntPredicate;

use super::{Graph, Node, NodeData, Opcode, Ty};
use crate::abi::Inputs;
use crate::mir::RegClass;

impl Graph {
    /// `has_scalar_form` says whether the scalar unit can do a float operation or a conversion.
    pub fn assign_banks(&mut self, uses: &SecondaryMap<Node, u32>, has_scalar_form: &dyn Fn(Opcode) -> bool) {
        // For each node, the scalar ones that read it: a linked list in `followers`, with the place of the next.
        let mut first_follower = vec![usize::MAX; self.nodes.len()];
        let mut followers: Vec<(Node, usize)> = Vec::with_capacity(self.nodes.len());
        let mut pending = Vec::new();
        for &node in self.blocks.values().flatten() {
            let data = &self.nodes[node];
            let follows = follows_operands(data.op);
            let reads_vector = || follows && data.args.iter().any(|&arg| self.nodes[arg].bank.is_per_lane());
            if reads_vector() || self.needs_vector_unit(data, has_scalar_form) {
                pending.push(node);
            } else if follows {
                for arg in &data.args {
                    let next = std::mem::replace(&mut first_follower[arg.index()], followers.len());
                    followers.push((node, next));
                }
            }
            while let Some(vector) = pending.pop() {
                self.nodes[vector].bank = RegClass::Vector;
                let mut place = std::mem::replace(&mut first_follower[vector.index()], usize::MAX);
                while let Some(&(follower, next)) = followers.get(place) {
                    pending.push(follower);
                    place = next;
                }
            }
        }
        self.compare_into_masks(uses);
    }

    /// A uniform comparison, of floats or with a constant, that only vector selects read is one instruction on the vector
    /// unit. On the scalar unit it would take a second, to turn SCC into a mask.
    fn compare_into_masks(&mut self, uses: &SecondaryMap<Node, u32>) {
        let mut selects = SecondaryMap::<Node, u32>::with_capacity(self.nodes.len());
        for &node in self.blocks.values().flatten() {
            if self[node].op == Opcode::Select && self[node].bank.is_per_lane() {
                let condition = self[node].args[0];
                selects[condition] += 1;
                let with_constant = matches!(self[condition].op, Opcode::Compare(_))
                    && self.constant(self[condition].args[1]).is_some();
                let is_float = matches!(self[condition].op, Opcode::FloatCompare(..));
                if (with_constant || is_float) && selects[condition] == uses[condition] {
                    self.nodes[condition].bank = RegClass::Vector;
                }
            }
        }
    }

    fn needs_vector_unit(&self, data: &NodeData, has_scalar_form: &dyn Fn(Opcode) -> bool) -> bool {
        match data.op {
            Opcode::Register(register) => register.class.is_per_lane(),
            Opcode::Input(input) => input.intersects(Inputs::WORKITEM_IDS),
            Opcode::Compare(predicate) => {
                self[data.args[0]].ty == Ty::B64 && !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne)
            }
            Opcode::Load => data.access().is_some_and(|access| !access.scalar),
            Opcode::Float(..) | Opcode::Convert(..) | Opcode::FloatCompare(..) => !has_scalar_form(data.op),
            Opcode::PackedHalves(_)
            | Opcode::Valu(_)
            | Opcode::Clamped(_)
            | Opcode::LaneMask
            | Opcode::MergeMasks
            | Opcode::SetInactive
            | Opcode::Atomic(_) => true,
            _ => data.bank.is_per_lane(),
        }
    }
}

fn follows_operands(op: Opcode) -> bool {
    use Opcode::*;
    matches!(
        op,
        Phi | Concat
            | Extract(_)
            | ReadIndexed
            | WriteIndexed
            | Int(_)
            | Float(..)
            | Convert(..)
            | Compare(_)
            | FloatCompare(..)
            | Select
            | WithCarry(_)
            | SecondResult
            | WholeWave
    )
}
