//! Whole-wave mode: what `llvm.amdgcn.strict.wwm` returns is computed with every lane switched on.

use cranelift_entity::SecondaryMap;

use super::operands::sources;
use super::{Dwords, Selector};
use crate::isa::Op;
use crate::lir::{Graph, Node, Opcode, Ty};
use crate::mir::File;
use crate::steps::Refusal;

/// The nodes that run with all lanes on: those behind a whole-wave value, as far back as `set.inactive`, memory, phis
/// and the function's inputs.
pub fn mark(graph: &Graph) -> Result<SecondaryMap<Node, bool>, Refusal> {
    let (mut marked, mut behind_phi) = (SecondaryMap::new(), SecondaryMap::<Node, bool>::new());
    let root = |&node: &Node| match graph[node].op {
        Opcode::WholeWave => Some((graph[node].args[0], false)),
        Opcode::SetInactive => Some((node, false)),
        _ => None,
    };
    let mut pending: Vec<(Node, bool)> = graph.blocks.values().flatten().filter_map(root).collect();
    while let Some((node, crossed_phi)) = pending.pop() {
        let data = &graph[node];
        let is_leaf = matches!(data.op, Opcode::Load | Opcode::Register(_) | Opcode::Input(_) | Opcode::WholeWave)
            || data.has_effect;
        let crossed_phi = crossed_phi || data.op == Opcode::Phi;
        let seen = if crossed_phi { &mut behind_phi[node] } else { &mut marked[node] };
        if is_leaf || std::mem::replace(seen, true) {
            continue;
        }
        match data.op {
            Opcode::SetInactive if crossed_phi => {
                return Err(Refusal {
                    inst: data.origin,
                    ..Refusal::new("a whole-wave value that passes through a phi is not supported")
                });
            }
            Opcode::SetInactive => pending.push((data.args[1], false)),
            _ => pending.extend(data.args.iter().map(|&arg| (arg, crossed_phi))),
        }
    }
    Ok(marked)
}

impl Selector<'_> {
    pub(super) fn run_whole_wave(&mut self, wanted: bool) {
        match self.saved_exec {
            None if wanted => {
                let saved = self.function.new_reg(File::Scalar, self.width(Ty::Bool));
                self.push(Op::p_enter_wwm, &[saved], &[]);
                self.saved_exec = Some(saved);
            }
            Some(saved) if !wanted => {
                self.push(Op::p_leave_wwm, &[], &[saved.into()]);
                self.saved_exec = None;
            }
            _ => return,
        }
        self.scc = None;
        self.copies.clear();
    }

    pub(super) fn whole_wave_boundary(&mut self, node: Node) -> Dwords {
        let data = &self.graph[node];
        match (data.op, self.saved_exec) {
            (Opcode::SetInactive, Some(active)) => {
                self.emit(Op::v_cndmask_b32, sources![data.args[1], data.args[0], active])
            }
            _ if self.is_scalar(node) => self.dwords(data.args[0]),
            _ => self.emit(Op::v_mov_b32, sources![data.args[0]]),
        }
    }
}
