//! Which values are still needed at the edges of each block, along the path of one lane.

use cranelift_entity::EntityRef;
use wavelens_ir::{Block, Function, InstId, Value};

#[derive(Clone, Debug)]
pub struct Liveness {
    /// By block, sorted. A block's own phis are not live into it; their inputs are live out of the blocks before.
    live_in: Vec<Vec<Value>>,
    live_out: Vec<Vec<Value>>,
}

impl Liveness {
    /// Walks up from each use to the definition, so it costs what the live ranges measure in blocks.
    pub fn new(function: &Function) -> Self {
        let mut live_in = vec![Vec::new(); function.block_id_limit()];
        let mut live_out = live_in.clone();
        // Values come in sorted order, so one is in a list only if it is the last.
        let add = |list: &mut Vec<Value>, value| {
            let is_new = list.last() != Some(&value);
            list.extend(is_new.then_some(value));
            is_new
        };
        let insts = (0..function.inst_id_limit()).map(InstId::new).filter(|&inst| function.has_inst(inst));
        let mut phi_uses: Vec<(Value, Block)> = Vec::new();
        for phi in function.blocks().flat_map(|block| function.phis(block)) {
            phi_uses
                .extend(function[phi].incoming().filter(|(_, it)| !it.is_const()).map(|(from, value)| (value, from)));
        }
        phi_uses.sort_unstable();
        let mut phi_uses = phi_uses.into_iter().peekable();
        let mut entering = Vec::new();
        for value in insts.map(Value::Inst).chain((0..function.params().len() as u32).map(Value::Param)) {
            let home = value.inst().map(|inst| function.block_of(inst));
            while let Some((used, from)) = phi_uses.next_if(|(used, _)| *used <= value) {
                if used == value && add(&mut live_out[from.index()], value) {
                    entering.push(from);
                }
            }
            let users = function.users(value).iter().filter(|&&user| !function[user].is_phi());
            entering.extend(users.map(|&user| function.block_of(user)));
            while let Some(block) = entering.pop() {
                if Some(block) != home && add(&mut live_in[block.index()], value) {
                    let before = function.predecessors(block).iter();
                    entering.extend(before.filter(|from| add(&mut live_out[from.index()], value)));
                }
            }
        }
        Self { live_in, live_out }
    }

    pub fn live_in(&self, block: Block) -> &[Value] {
        &self.live_in[block.index()]
    }

    pub fn live_out(&self, block: Block) -> &[Value] {
        &self.live_out[block.index()]
    }

    pub fn is_live_in(&self, value: Value, block: Block) -> bool {
        self.live_in(block).binary_search(&value).is_ok()
    }
}
