//! Who agrees on each value, for the listing. One pass suffices, because no phi is taken to be wider than its bank.

use cranelift_entity::SecondaryMap;
use wavelens_ir::address_space::{CONSTANT, CONSTANT_32BIT, GLOBAL, LOCAL};
use wavelens_model::Scope;

use super::{Graph, Node, NodeData, Opcode, Ty};
use crate::isa::{Flags, Op};
use crate::mir::Function;

/// The widest that a node can be, whatever it reads.
fn own_scope(data: &NodeData) -> Scope {
    use Opcode::*;
    match data.op {
        Input(input) => input.scope(),
        Valu(op) if op.reads_lane_number() => Scope::Divergent,
        Const(_) | Preloaded(_) | Address(_) | Concat | Extract(_) | Int(_) | Compare(_) | FloatCompare(..)
        | Select | Valu(_) | Clamped(_) | Float(..) | PackedHalves(_) | Convert(..) | WithCarry(_) | SecondResult
        | ReadIndexed | WriteIndexed => Scope::Grid,
        FrameBase | StackTop | Aperture(_) | FirstLane | Ballot => Scope::Wave,
        Load => match data.memory().map(|memory| (memory.address_space, memory.invariant && !memory.volatile)) {
            Some((GLOBAL | CONSTANT | CONSTANT_32BIT, true)) => Scope::Grid,
            Some((GLOBAL | CONSTANT | CONSTANT_32BIT | LOCAL, _)) => Scope::Wave,
            _ => Scope::Divergent,
        },
        Control(op) if op == Op::p_call || op.has(Flags::BRANCH | Flags::WRITES_EXEC) => Scope::Divergent,
        Control(op) if op.has(Flags::WRITES_EXEC) => Scope::Wave,
        _ if data.ty == Ty::NONE => Scope::Grid,
        _ => Scope::Divergent,
    }
}

impl Graph {
    /// Of each node's result, or else of what it reads; for a branch, of the way that each lane goes.
    pub(super) fn scopes(&self, function: &Function) -> SecondaryMap<Node, Scope> {
        let mut scopes = SecondaryMap::with_default(Scope::Divergent);
        for (block, nodes) in self.blocks.iter() {
            for &node in nodes {
                let data = &self[node];
                let of_operand = |&arg: &Node| {
                    let made = &self[arg];
                    // Only what is no wider than the wave can change from trip to trip, and lanes leave at different trips.
                    let may_have_left_loop = made.block != block && function.blocks[made.block].loop_depth > 0;
                    match (made.op, scopes[arg]) {
                        (Opcode::Const(_), _) => Scope::Grid,
                        (_, Scope::Wave) if made.bank.is_per_lane() && may_have_left_loop => Scope::Divergent,
                        (_, scope) => scope,
                    }
                };
                let scope = data.args.iter().map(of_operand).fold(own_scope(data), Scope::max);
                let is_scalar = data.ty != Ty::NONE && !data.bank.is_per_lane();
                let is_branch = matches!(data.op, Opcode::Control(op) if op.has(Flags::BRANCH));
                scopes[node] = if is_scalar && !is_branch { scope.min(Scope::Wave) } else { scope };
            }
        }
        scopes
    }
}
