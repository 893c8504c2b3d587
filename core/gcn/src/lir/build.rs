//! Making nodes. Each is simplified as it is made, and an equal one that is still available is reused.

use std::hash::BuildHasher;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use wavelens_ir::{InstId, IntPredicate, Remark, RemarkKind};
use wavelens_model::Feature;
use wavelens_target::Subtarget;

use super::{Detail, Graph, IntOp, Known, Node, NodeData, Number, Opcode, Ty};
use crate::abi::FloatMode;
use crate::isa::Op;
use crate::mir::{Block, RegClass};

/// What must agree for two pure nodes to have the same value.
type Key<'a> = (Opcode, Ty, &'a [Node]);

fn key_of(data: &NodeData) -> Key<'_> {
    (data.op, data.ty, &data.args)
}

/// In nodes. An address that is lifted out of a longer block would hold its registers for too long.
const LONGEST_GUARDED_BLOCK: usize = 32;

pub struct Builder<'a> {
    pub(super) graph: Graph,
    /// The latest pure node with each key.
    made: HashTable<Node>,
    constants: FxHashMap<(u64, Ty), Node>,
    phis: SecondaryMap<Block, Vec<Node>>,
    /// Whether a value of the first block may be used in the second.
    is_available: &'a dyn Fn(Block, Block) -> bool,
    pub subtarget: &'a Subtarget,
    pub mode: FloatMode,
    pub block: Block,
    /// The instruction that is being lowered, and whether it is divergent.
    pub origin: Option<InstId>,
    pub divergent: bool,
    /// `None` if nobody is listening.
    pub remarks: Option<Vec<Remark>>,
    /// For each block, the one that its address arithmetic may move up to: its immediate dominator, in the same loop.
    pub guards: SecondaryMap<Block, Option<Block>>,
    pub is_making_address: bool,
}

/// An operand: a node, or a number that takes the type its place needs.
pub trait Arg: Copy {
    fn node(self, builder: &mut Builder, ty: Ty) -> Node;
}

impl Arg for Node {
    fn node(self, _: &mut Builder, _: Ty) -> Node {
        self
    }
}

macro_rules! number_args {
    ($($number:ty),*) => {$(
        impl Arg for $number {
            fn node(self, builder: &mut Builder, ty: Ty) -> Node {
                builder.constant(ty, self as u64)
            }
        }
    )*};
}
number_args!(i32, u32, i64, u64);

macro_rules! binary_methods {
    ($($method:ident = $op:ident),*) => {$(
        pub fn $method(&mut self, left: Node, right: impl Arg) -> Node {
            self.binary(IntOp::$op, left, right)
        }
    )*};
}

impl<'a> Builder<'a> {
    pub fn new(
        subtarget: &'a Subtarget,
        mode: FloatMode,
        is_available: &'a dyn Fn(Block, Block) -> bool,
        expected_nodes: usize,
    ) -> Self {
        Self {
            graph: Graph { nodes: PrimaryMap::with_capacity(expected_nodes), ..Graph::default() },
            made: HashTable::with_capacity(expected_nodes * 3 / 4),
            constants: FxHashMap::with_capacity_and_hasher(expected_nodes / 8, FxBuildHasher),
            phis: SecondaryMap::new(),
            is_available,
            subtarget,
            mode,
            block: Block::new(0),
            origin: None,
            divergent: false,
            remarks: None,
            guards: SecondaryMap::new(),
            is_making_address: false,
        }
    }

    pub fn finish(mut self) -> Graph {
        for (block, phis) in self.phis.iter_mut() {
            self.graph.blocks[block].splice(..0, phis.drain(..));
        }
        self.graph
    }

    /// Goes on in a block that will get about this many nodes.
    pub fn enter_block(&mut self, block: Block, expected_nodes: usize) {
        self.block = block;
        self.graph.blocks[block].reserve(expected_nodes);
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.subtarget.has(feature)
    }

    /// Says, once for each instruction, which rule expanded it.
    pub fn note(&mut self, rule: &'static str, message: &str) {
        let Some(remarks) = &mut self.remarks else { return };
        let insts = Vec::from_iter(self.origin);
        if !remarks.iter().rev().take_while(|remark| remark.insts == insts).any(|remark| remark.rule == rule) {
            remarks.push(Remark { kind: RemarkKind::Applied, rule, insts, message: message.to_owned() });
        }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn edit(&mut self, node: Node) -> &mut NodeData {
        &mut self.graph.nodes[node]
    }

    pub fn op(&self, node: Node) -> Opcode {
        self.graph[node].op
    }

    pub fn ty(&self, node: Node) -> Ty {
        self.graph[node].ty
    }

    pub fn arg(&self, node: Node, index: usize) -> Node {
        self.graph[node].args[index]
    }

    pub fn known(&self, node: Node) -> Known {
        self.graph[node].known
    }

    pub fn as_constant(&self, node: Node) -> Option<u64> {
        self.graph.constant(node)
    }

    pub fn with_constant(&self, node: Node, op: IntOp) -> Option<(Node, u64)> {
        self.graph.with_constant(node, op)
    }

    pub fn is_here(&self, node: Node) -> bool {
        self.graph[node].block == self.block
    }

    /// Whether the current block may use a node.
    pub fn can_use(&self, node: Node) -> bool {
        let data = &self.graph[node];
        matches!(data.op, Opcode::Const(_) | Opcode::Undef) || (self.is_available)(data.block, self.block)
    }

    /// Records a fact that holds wherever the node is used.
    pub fn assume(&mut self, node: Node, known: Known) -> Node {
        let data = self.edit(node);
        data.known = data.known.and(known);
        node
    }

    /// A node that is neither simplified nor reused.
    pub fn fresh(&mut self, op: Opcode, ty: Ty, args: &[Node]) -> Node {
        self.fresh_knowing(op, ty, args, self.graph.derive_known(op, ty, args))
    }

    fn fresh_knowing(&mut self, op: Opcode, ty: Ty, args: &[Node], known: Known) -> Node {
        let node = self.graph.nodes.push(NodeData {
            op,
            ty,
            args: SmallVec::new(),
            detail: None,
            block: self.block,
            origin: self.origin,
            known,
            bank: RegClass::Scalar,
            has_effect: false,
        });
        let own = &mut self.graph.nodes[node].args;
        args.iter().for_each(|&arg| own.push(arg));
        if !matches!(op, Opcode::Const(_) | Opcode::Undef) {
            self.graph.blocks[self.block].push(node);
        }
        node
    }

    /// A node that stays even if nothing uses it.
    pub fn effect(&mut self, op: Opcode, ty: Ty, args: &[Node], detail: Option<Detail>) -> Node {
        let node = self.fresh(op, ty, args);
        let data = self.edit(node);
        (data.has_effect, data.detail) = (true, detail.map(Box::new));
        node
    }

    /// Takes the node that was just made out of its block, until [`Self::place_last`].
    pub fn unplace(&mut self, node: Node) {
        self.graph.blocks[self.block].pop_if(|last| *last == node);
    }

    pub fn place_last(&mut self, node: Node) {
        self.graph.blocks[self.block].push(node);
    }

    /// Moves the node that was just made to the top of its block, after any others of control flow.
    pub fn hoist(&mut self, node: Node) {
        self.unplace(node);
        let graph = &mut self.graph;
        let block = &mut graph.blocks[self.block];
        block.insert(
            block.iter().take_while(|&&other| matches!(graph.nodes[other].op, Opcode::Control(_))).count(),
            node,
        );
    }

    /// Puts a phi at the top of a block that may be finished already. Its operands are set later.
    pub fn phi_in(&mut self, block: Block, ty: Ty) -> Node {
        let phi = self.fresh(Opcode::Phi, ty, &[]);
        self.unplace(phi);
        self.edit(phi).block = block;
        self.phis[block].push(phi);
        phi
    }

    /// A node whose value depends on its operands alone.
    pub fn pure(&mut self, op: Opcode, ty: Ty, args: &[Node]) -> Node {
        let hash = FxBuildHasher.hash_one((op, ty, args));
        let earlier = self.find_made(hash, (op, ty, args));
        // A lane mask is cheaper to compute again than to keep.
        let reusable =
            |&node: &Node| if ty == Ty::Bool && !args.is_empty() { self.is_here(node) } else { self.can_use(node) };
        if let Some(node) = earlier
            && (reusable(&node) || self.is_making_address && self.lift(node))
        {
            return node;
        }
        let known = self.graph.derive_known(op, ty, args);
        if let Some(bits) = known.constant().filter(|_| !args.is_empty()) {
            return self.constant(ty, bits);
        }
        let node = self.fresh_knowing(op, ty, args, known);
        let hash_of = |&node: &Node| FxBuildHasher.hash_one(key_of(&self.graph[node]));
        match earlier {
            Some(earlier) => _ = self.made.entry(hash, |&other| other == earlier, hash_of).insert(node),
            None => _ = self.made.insert_unique(hash, node, hash_of),
        }
        node
    }

    pub(super) fn already_made(&self, op: Opcode, ty: Ty, args: &[Node]) -> Option<Node> {
        self.find_made(FxBuildHasher.hash_one((op, ty, args)), (op, ty, args))
    }

    fn find_made(&self, hash: u64, key: Key) -> Option<Node> {
        self.made.find(hash, |&node| key_of(&self.graph[node]) == key).copied()
    }

    /// Moves integer arithmetic out of a short guarded block, if the current block can then use it too. A row of masked
    /// accesses so shares one base address.
    fn lift(&mut self, node: Node) -> bool {
        let data = &self.graph[node];
        let home = data.block;
        let Some(guard) = self.guards[home] else { return false };
        let is_ready = |&arg: &Node| match self.graph[arg].op {
            Opcode::Const(_) => true,
            Opcode::Control(_) => false,
            _ => (self.is_available)(self.graph[arg].block, guard),
        };
        let can_move = matches!(data.op, Opcode::Int(_) | Opcode::Concat | Opcode::Extract(_))
            && data.ty != Ty::Bool
            && self.graph.blocks[home].len() <= LONGEST_GUARDED_BLOCK
            && (self.is_available)(guard, self.block)
            && data.args.iter().all(is_ready);
        if can_move {
            self.graph.blocks[home].retain(|&other| other != node);
            let terminator = self.graph.blocks[guard].len() - 1;
            self.graph.blocks[guard].insert(terminator, node);
            self.edit(node).block = guard;
        }
        can_move
    }

    pub fn constant(&mut self, ty: Ty, bits: u64) -> Node {
        let bits = bits & ty.mask();
        if let Some(&node) = self.constants.get(&(bits, ty)) {
            return node;
        }
        let node = self.fresh(Opcode::Const(bits), ty, &[]);
        self.constants.insert((bits, ty), node);
        node
    }

    pub fn dword(&mut self, value: impl Arg) -> Node {
        value.node(self, Ty::B32)
    }

    pub fn undef(&mut self, ty: Ty) -> Node {
        self.pure(Opcode::Undef, ty, &[])
    }

    /// The node, or zero if it is undefined.
    pub fn defined(&mut self, node: Node) -> Node {
        if matches!(self.op(node), Opcode::Undef) && self.ty(node).bits() <= 64 {
            self.constant(self.ty(node), 0)
        } else {
            node
        }
    }

    pub fn binary(&mut self, op: IntOp, left: Node, right: impl Arg) -> Node {
        let ty = self.ty(left);
        let right = right.node(self, if op.is_shift() { Ty::B32 } else { ty });
        self.simplified_binary(op, left, right)
    }

    binary_methods!(
        add = Add,
        sub = Sub,
        mul = Mul,
        and = And,
        or = Or,
        xor = Xor,
        shl = Shl,
        lshr = LShr,
        ashr = AShr,
        umin = UMin,
        smin = SMin,
        smax = SMax
    );

    pub fn not(&mut self, value: Node) -> Node {
        self.xor(value, -1)
    }

    pub fn negate(&mut self, value: Node) -> Node {
        self.sub_from(0, value)
    }

    pub fn sub_from(&mut self, minuend: u32, value: Node) -> Node {
        let minuend = self.constant(self.ty(value), minuend.into());
        self.sub(minuend, value)
    }

    /// The signed dword held between two limits.
    pub fn clamp(&mut self, value: Node, least: Node, greatest: Node) -> Node {
        let raised = self.smax(value, least);
        self.smin(raised, greatest)
    }

    pub fn compare(&mut self, predicate: IntPredicate, left: Node, right: impl Arg) -> Node {
        let right = right.node(self, self.ty(left));
        let [left, right] = [left, right].map(|operand| self.defined(operand));
        self.simplified_compare(predicate, left, right)
    }

    pub fn select(&mut self, condition: Node, if_true: Node, if_false: impl Arg) -> Node {
        let condition = self.defined(condition);
        let if_false = if_false.node(self, self.ty(if_true));
        self.simplified_select(condition, if_true, if_false)
    }

    /// Chooses between two one-dword numbers.
    pub fn choose(&mut self, condition: Node, if_true: impl Arg, if_false: impl Arg) -> Node {
        let if_true = self.dword(if_true);
        self.select(condition, if_true, if_false)
    }

    pub fn valu(&mut self, op: Op, ty: Ty, args: &[Node]) -> Node {
        self.pure(Opcode::Valu(op), ty, args)
    }

    pub fn convert(&mut self, from: Number, to: Number, value: Node) -> Node {
        let ty = if let Number::Float(format) = to { format.ty() } else { Ty::B32 };
        self.pure(Opcode::Convert(from, to), ty, &[value])
    }

    pub fn pair(&mut self, low: impl Arg, high: impl Arg) -> Node {
        let dwords = [self.dword(low), self.dword(high)];
        self.concat(&dwords)
    }

    pub fn low(&mut self, value: Node) -> Node {
        self.extract(value, 0)
    }

    pub fn high(&mut self, value: Node) -> Node {
        self.extract(value, 1)
    }

    pub fn halves(&mut self, value: Node) -> [Node; 2] {
        [self.low(value), self.high(value)]
    }

    /// One dword of a value.
    pub fn extract(&mut self, value: Node, index: u8) -> Node {
        match self.op(value) {
            _ if self.ty(value) == Ty::B32 => value,
            Opcode::Const(bits) => self.dword(bits >> (32 * index)),
            Opcode::Undef => self.undef(Ty::B32),
            Opcode::Concat => self.arg(value, index.into()),
            _ => self.pure(Opcode::Extract(index), Ty::B32, &[value]),
        }
    }

    pub fn dwords(&mut self, value: Node) -> SmallVec<[Node; 4]> {
        (0..self.ty(value).bits() / 32).map(|index| self.extract(value, index as u8)).collect()
    }

    /// Joins single dwords, the first lowest.
    pub fn concat(&mut self, dwords: &[Node]) -> Node {
        let ty = Ty::Dwords(dwords.len() as u8);
        let whole = (self.op(dwords[0]) == Opcode::Extract(0)).then(|| self.arg(dwords[0], 0));
        let in_place = |(index, &dword)| self.op(dword) == Opcode::Extract(index) && Some(self.arg(dword, 0)) == whole;
        match whole {
            _ if ty == Ty::B32 => dwords[0],
            _ if dwords.iter().all(|&dword| self.op(dword) == Opcode::Undef) => self.undef(ty),
            Some(whole) if self.ty(whole) == ty && (0..).zip(dwords).all(in_place) => whole,
            _ => self.pure(Opcode::Concat, ty, dwords),
        }
    }
}
