//! Instruction selection: legal IR becomes machine IR in SSA form.
//!
//! Every node is selected on its own, in order. A pattern may reach into the nodes of its operands, and what is then
//! left unused is removed afterwards. Vector instructions get all their sources in VGPRs or as inline constants;
//! [`fold_operands`] then spends the constant bus.

mod carries;
mod control;
mod dead;
mod float_table;
mod floats;
mod fold;
mod fused;
mod inputs;
mod machine;
mod masks;
mod memory;
mod memory_table;
mod operands;
mod scalar;
mod vector;
mod whole_wave;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use wavelens_ir::{InstId, Module, RemarkKind};
use wavelens_model::Options;
use wavelens_target::Subtarget;

pub use self::dead::remove_dead_code;
pub use self::float_table::has_scalar_form;
pub use self::fold::fold_operands;
pub use self::memory_table::{atomic_instruction, buffer_instruction};
use crate::isa::{Flags, Op};
use crate::lir::{Graph, Node, Opcode, Ty};
use crate::mir::{Block, Function, Inst, Operand, Reg, RegClass};
use crate::steps::{Context, Refusal, Remark};

/// Why a look-up in a table of instructions succeeds.
const LEGAL: &str = "legalisation makes only operations that have an instruction";

/// A table of a block's copies that has grown past this is not kept, since emptying it takes time in every later block.
const USUAL_COPIES: usize = 64;

/// Where each dword of a value is.
pub type Dwords = SmallVec<[Operand; 2]>;

pub struct Selected {
    pub function: Function,
    /// Where each node's value was put. A register's definition is gone if a pattern took over its work.
    pub dwords: PrimaryMap<Node, Dwords>,
    pub remarks: Vec<Remark>,
}

struct Selector<'a> {
    module: &'a Module,
    graph: &'a Graph,
    uses: &'a SecondaryMap<Node, u32>,
    subtarget: &'a Subtarget,
    options: &'a Options,
    function: Function,
    values: PrimaryMap<Node, Dwords>,
    wants_second_result: SecondaryMap<Node, bool>,
    second_results: FxHashMap<Node, Reg>,
    /// What each phi gets, in the order of its block's predecessors.
    phi_operands: FxHashMap<Node, SmallVec<[Operand; 4]>>,
    block: Block,
    origin: Option<InstId>,
    /// The current block's code.
    code: Vec<Inst>,
    /// The registers that this block has filled with these dwords.
    copies: FxHashMap<(Dwords, RegClass), Reg>,
    /// The condition that SCC holds.
    scc: Option<Node>,
    /// While all lanes are switched on, the mask to go back to.
    saved_exec: Option<Reg>,
    whole_wave: SecondaryMap<Node, bool>,
    remarks: Option<Vec<Remark>>,
    /// The remarks of the current node whose instruction is still to come, by their place in `remarks`.
    open_rules: Vec<(usize, Op)>,
}

pub fn select(
    module: &Module,
    graph: &Graph,
    uses: &SecondaryMap<Node, u32>,
    function: Function,
    context: &Context,
) -> Result<Selected, Refusal> {
    let Some(entry) = function.blocks.keys().next() else { return Err(Refusal::new("the function has no blocks")) };
    let mut selector = Selector {
        module,
        graph,
        uses,
        subtarget: context.subtarget,
        options: context.options,
        function,
        values: graph.nodes.keys().map(|_| Dwords::new()).collect(),
        wants_second_result: SecondaryMap::new(),
        second_results: FxHashMap::default(),
        phi_operands: FxHashMap::default(),
        block: entry,
        origin: None,
        code: Vec::new(),
        copies: FxHashMap::default(),
        scc: None,
        saved_exec: None,
        whole_wave: whole_wave::mark(graph)?,
        remarks: context.is_listening().then(Vec::new),
        open_rules: Vec::new(),
    };
    selector.function.vregs.reserve(graph.nodes.len());
    for &node in graph.blocks.values().flatten().filter(|&&node| matches!(graph[node].op, Opcode::SecondResult)) {
        selector.wants_second_result[graph[node].args[0]] = true;
    }
    selector.choose_inputs();
    for block in selector.function.blocks.keys() {
        selector.block = block;
        selector.scc = None;
        selector.copies.clear();
        selector.copies.shrink_to(USUAL_COPIES);
        selector.code.reserve(graph.blocks[block].len() * 3 / 2 + 4);
        for &node in &graph.blocks[block] {
            selector.origin = graph[node].origin;
            selector.values[node] = selector.select_node(node);
            selector.open_rules.clear();
        }
        selector.function.blocks[block].insts = std::mem::take(&mut selector.code);
    }
    selector.close_phis();
    let Selector { mut function, values, remarks, .. } = selector;
    remove_dead_code(&mut function);
    Ok(Selected { function, dwords: values, remarks: remarks.unwrap_or_default() })
}

impl Selector<'_> {
    fn select_node(&mut self, node: Node) -> Dwords {
        let data = &self.graph[node];
        if !matches!(data.op, Opcode::Concat | Opcode::Extract(_) | Opcode::SecondResult | Opcode::Phi) {
            self.run_whole_wave(self.whole_wave[node]);
        }
        match data.op {
            Opcode::Const(_) | Opcode::Undef => self.dwords(node),
            Opcode::Concat => data.args.iter().flat_map(|&arg| self.dwords(arg)).collect(),
            Opcode::Extract(start) => self.dwords(data.args[0])[start.into()..][..self.width(data.ty).into()].into(),
            Opcode::ReadIndexed | Opcode::WriteIndexed => self.indexed(node),
            Opcode::LaneMask => self.scalar_dwords(data.args[0]),
            Opcode::FirstLane => self.scalar_dwords(data.args[0]),
            Opcode::SecondResult => self.second_result(node),
            Opcode::Phi => self.phi(node),
            Opcode::Register(register) => split(self.copy(register.into(), register.class, register.width)),
            Opcode::Input(_)
            | Opcode::Preloaded(_)
            | Opcode::FrameBase
            | Opcode::StackTop
            | Opcode::Aperture(_)
            | Opcode::Address(_) => self.input(data.op),
            Opcode::Int(op) if data.ty == Ty::Bool => self.mask_logic(node, op),
            Opcode::WithCarry(op) => self.carry_chain(node, op),
            Opcode::Int(op) if self.wants_second_result[node] => self.carry_chain(node, op),
            Opcode::Int(op) if !data.bank.is_per_lane() => self.scalar_arithmetic(node, op),
            Opcode::Int(op) => self.vector_arithmetic(node, op),
            Opcode::Compare(predicate) => self.compare(node, predicate),
            Opcode::FloatCompare(..) if !data.bank.is_per_lane() => self.uniform_condition(node),
            Opcode::FloatCompare(predicate, format) => self.float_compare(node, predicate, format),
            Opcode::Select => self.choose(node),
            Opcode::Float(..) | Opcode::Convert(..) if !data.bank.is_per_lane() => self.scalar_float(node),
            Opcode::Float(..)
            | Opcode::Convert(..)
            | Opcode::PackedHalves(_)
            | Opcode::Valu(_)
            | Opcode::Clamped(_) => self.valu(node),
            Opcode::Ballot => self.ballot(data.args[0]),
            Opcode::MergeMasks => self.merge_masks(data.args[0], data.args[1]),
            Opcode::SetInactive | Opcode::WholeWave => self.whole_wave_boundary(node),
            Opcode::Load | Opcode::Store | Opcode::Atomic(_) => self.access(node),
            Opcode::Buffer(access) => self.machine(node, buffer_instruction(access, self.subtarget).expect(LEGAL)),
            Opcode::Machine(op) => self.machine(node, op),
            Opcode::Control(op) => self.control(node, op),
        }
    }

    /// The registers that a value of this type takes.
    fn width(&self, ty: Ty) -> u8 {
        match ty {
            Ty::Bool => (self.subtarget.wave_size() / 32) as u8,
            Ty::Dwords(count) => count,
        }
    }

    fn dwords(&self, node: Node) -> Dwords {
        let (ty, width) = (self.graph[node].ty, self.width(self.graph[node].ty));
        match self.graph[node].op {
            Opcode::Const(bits) if ty == Ty::Bool => smallvec![Operand::Const(bits * Ty::B32.mask()); width.into()],
            Opcode::Const(bits) => {
                (0..width).map(|index| Operand::Const(bits >> (32 * index) & Ty::B32.mask())).collect()
            }
            Opcode::Undef => smallvec![Operand::Undef; width.into()],
            _ => Dwords::from_slice(&self.values[node]),
        }
    }

    fn is_scalar(&self, node: Node) -> bool {
        !self.graph[node].bank.is_per_lane()
    }

    /// Whether a node would go away if its one user took over its work.
    fn can_absorb(&self, node: Node) -> bool {
        self.uses[node] == 1 && self.graph[node].block == self.block && self.graph.constant(node).is_none()
    }

    fn has(&self, op: Op) -> bool {
        op.is_available(self.subtarget, self.options)
    }

    fn push(&mut self, op: Op, defs: &[Reg], uses: &[Operand]) -> &mut Inst {
        if op.has(Flags::WRITES_SCC) || matches!(op, Op::p_call | Op::p_inline_asm) {
            self.scc = None;
        }
        let inst = self.function.append_inst(&mut self.code, op, defs, uses, self.origin);
        if let Some(remarks) = &mut self.remarks {
            for (place, _) in self.open_rules.extract_if(.., |(_, chosen)| *chosen == op) {
                remarks[place].ids.push(inst.id);
                remarks[place].origins.extend(inst.origin);
            }
        }
        inst
    }

    /// Says which rule chose `op`. The remark is about the next such instruction of this node.
    fn rule(&mut self, rule: &'static str, op: Op, why: &str) {
        if let Some(remarks) = &mut self.remarks {
            let message = format!("{}: {why}.", op.info().mnemonic(self.subtarget.family()));
            self.open_rules.push((remarks.len(), op));
            remarks.push(Remark::new(RemarkKind::Applied, rule, None, message));
        }
    }
}

fn split(reg: Reg) -> Dwords {
    match reg.width() {
        1 => SmallVec::from_buf_and_len([reg.into(); 2], 1),
        _ => reg.dwords().map(Operand::from).collect(),
    }
}
