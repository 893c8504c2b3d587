//! Making nodes. Each is simplified as it is made, and an equal one that is still available is reused.

use std::cell::{Cell, Ref, RefCell, RefMut};

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use wavelens_ir::{InstId, IntPredicate};

use super::{Detail, Graph, IntOp, Known, Node, NodeData, Opcode, Ty};
use crate::isa::Op;
use crate::mir::{Block, File};

type Key = (Opcode, Ty, SmallVec<[Node; 3]>);

/// Its methods take `&self`, so that expansions read as nested expressions.
pub struct Builder<'a> {
    graph: RefCell<Graph>,
    made: RefCell<FxHashMap<Key, Node>>,
    phis: RefCell<SecondaryMap<Block, Vec<Node>>>,
    /// Whether a value of the first block may be used in the second.
    is_available: &'a dyn Fn(Block, Block) -> bool,
    pub block: Cell<Block>,
    pub origin: Cell<Option<InstId>>,
}

/// An operand: a node, or a number that takes the type its place needs.
pub trait Arg: Copy {
    fn node(self, builder: &Builder, ty: Ty) -> Node;
}

impl Arg for Node {
    fn node(self, _: &Builder, _: Ty) -> Node {
        self
    }
}

macro_rules! number_args {
    ($($number:ty),*) => {$(
        impl Arg for $number {
            fn node(self, builder: &Builder, ty: Ty) -> Node {
                builder.constant(ty, self as u64)
            }
        }
    )*};
}
number_args!(i32, u32, i64, u64);

macro_rules! binary_methods {
    ($($method:ident = $op:ident),*) => {$(
        pub fn $method(&self, left: Node, right: impl Arg) -> Node {
            self.binary(IntOp::$op, left, right)
        }
    )*};
}

impl<'a> Builder<'a> {
    pub fn new(is_available: &'a dyn Fn(Block, Block) -> bool, expected_nodes: usize) -> Self {
        let graph = RefCell::new(Graph { nodes: PrimaryMap::with_capacity(expected_nodes), ..Graph::default() });
        let made = RefCell::new(FxHashMap::with_capacity_and_hasher(expected_nodes / 2, FxBuildHasher));
        let phis = RefCell::default();
        Self { graph, made, phis, is_available, block: Cell::new(Block::new(0)), origin: Cell::new(None) }
    }

    pub fn finish(self) -> Graph {
        let mut graph = self.graph.into_inner();
        for (block, phis) in self.phis.into_inner().iter_mut() {
            graph.blocks[block].splice(..0, phis.drain(..));
        }
        graph
    }

    pub fn graph(&self) -> Ref<'_, Graph> {
        self.graph.borrow()
    }

    pub fn edit(&self, node: Node) -> RefMut<'_, NodeData> {
        RefMut::map(self.graph.borrow_mut(), |graph| &mut graph.nodes[node])
    }

    pub fn op(&self, node: Node) -> Opcode {
        self.graph()[node].op
    }

    pub fn ty(&self, node: Node) -> Ty {
        self.graph()[node].ty
    }

    pub fn arg(&self, node: Node, index: usize) -> Node {
        self.graph()[node].args[index]
    }

    pub fn known(&self, node: Node) -> Known {
        self.graph()[node].known
    }

    pub fn as_constant(&self, node: Node) -> Option<u64> {
        self.graph().constant(node)
    }

    pub fn with_constant(&self, node: Node, op: IntOp) -> Option<(Node, u64)> {
        self.graph().with_constant(node, op)
    }

    pub fn is_here(&self, node: Node) -> bool {
        self.graph()[node].block == self.block.get()
    }

    /// Whether the current block may use a node.
    pub fn can_use(&self, node: Node) -> bool {
        let data = &self.graph()[node];
        matches!(data.op, Opcode::Const(_) | Opcode::Undef) || (self.is_available)(data.block, self.block.get())
    }

    /// Records a fact that holds wherever the node is used.
    pub fn assume(&self, node: Node, known: Known) -> Node {
        let mut data = self.edit(node);
        data.known = data.known.and(known);
        node
    }

    /// A node that is neither simplified nor reused.
    pub fn fresh(&self, op: Opcode, ty: Ty, args: &[Node]) -> Node {
        let mut graph = self.graph.borrow_mut();
        let (block, origin, known) = (self.block.get(), self.origin.get(), graph.derive_known(op, ty, args));
        let (bank, args) = (File::Scalar, SmallVec::from_slice(args));
        let node =
            graph.nodes.push(NodeData { op, ty, args, detail: None, block, origin, known, bank, has_effect: false });
        if !matches!(op, Opcode::Const(_) | Opcode::Undef) {
            graph.blocks[block].push(node);
        }
        node
    }

    /// A node that stays even if nothing uses it.
    pub fn effect(&self, op: Opcode, ty: Ty, args: &[Node], detail: Option<Detail>) -> Node {
        let node = self.fresh(op, ty, args);
        let mut data = self.edit(node);
        (data.has_effect, data.detail) = (true, detail.map(Box::new));
        node
    }

    /// Takes the node that was just made out of its block, until [`Self::place_last`].
    pub fn unplace(&self, node: Node) {
        self.graph.borrow_mut().blocks[self.block.get()].pop_if(|last| *last == node);
    }

    pub fn place_last(&self, node: Node) {
        self.graph.borrow_mut().blocks[self.block.get()].push(node);
    }

    /// Moves the node that was just made to the top of its block, after any others of control flow.
    pub fn hoist(&self, node: Node) {
        self.unplace(node);
        let graph = &mut *self.graph.borrow_mut();
        let block = &mut graph.blocks[self.block.get()];
        block.insert(
            block.iter().take_while(|&&other| matches!(graph.nodes[other].op, Opcode::Control(_))).count(),
            node,
        );
    }

    /// Puts a phi at the top of a block that may be finished already. Its operands are set later.
    pub fn phi_in(&self, block: Block, ty: Ty) -> Node {
        let phi = self.fresh(Opcode::Phi, ty, &[]);
        self.unplace(phi);
        self.edit(phi).block = block;
        self.phis.borrow_mut()[block].push(phi);
        phi
    }

    /// A node whose value depends on its operands alone.
    pub fn pure(&self, op: Opcode, ty: Ty, args: &[Node]) -> Node {
        let key = (op, ty, SmallVec::from_slice(args));
        // A lane mask is cheaper to compute again than to keep.
        let reusable =
            |&node: &Node| if ty == Ty::Bool && !args.is_empty() { self.is_here(node) } else { self.can_use(node) };
        if let Some(node) = self.made.borrow().get(&key).copied().filter(reusable) {
            return node;
        }
        let known = self.graph().derive_known(op, ty, args);
        if let Some(bits) = known.constant().filter(|_| !args.is_empty()) {
            return self.constant(ty, bits);
        }
        let node = self.fresh(op, ty, args);
        self.made.borrow_mut().insert(key, node);
        node
    }

    pub fn constant(&self, ty: Ty, bits: u64) -> Node {
        self.pure(Opcode::Const(bits & ty.mask()), ty, &[])
    }

    pub fn dword(&self, value: impl Arg) -> Node {
        value.node(self, Ty::B32)
    }

    pub fn undef(&self, ty: Ty) -> Node {
        self.pure(Opcode::Undef, ty, &[])
    }

    /// The node, or zero if it is undefined.
    pub fn defined(&self, node: Node) -> Node {
        if self.op(node) == Opcode::Undef && self.ty(node).bits() <= 64 {
            self.constant(self.ty(node), 0)
        } else {
            node
        }
    }

    pub fn binary(&self, op: IntOp, left: Node, right: impl Arg) -> Node {
        let ty = self.ty(left);
        let right_ty = if matches!(op, IntOp::Shl | IntOp::LShr | IntOp::AShr) { Ty::B32 } else { ty };
        self.simplified_binary(op, left, right.node(self, right_ty))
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

    pub fn not(&self, value: Node) -> Node {
        self.xor(value, -1)
    }

    pub fn negate(&self, value: Node) -> Node {
        self.sub(self.constant(self.ty(value), 0), value)
    }

    pub fn compare(&self, predicate: IntPredicate, left: Node, right: impl Arg) -> Node {
        self.simplified_compare(predicate, self.defined(left), self.defined(right.node(self, self.ty(left))))
    }

    pub fn select(&self, condition: Node, if_true: Node, if_false: impl Arg) -> Node {
        self.simplified_select(self.defined(condition), if_true, if_false.node(self, self.ty(if_true)))
    }

    /// Chooses between two one-dword numbers.
    pub fn choose(&self, condition: Node, if_true: impl Arg, if_false: impl Arg) -> Node {
        self.select(condition, self.dword(if_true), if_false)
    }

    pub fn valu(&self, op: Op, ty: Ty, args: &[Node]) -> Node {
        self.pure(Opcode::Valu(op), ty, args)
    }

    pub fn pair(&self, low: impl Arg, high: impl Arg) -> Node {
        self.concat(&[self.dword(low), self.dword(high)])
    }

    pub fn low(&self, value: Node) -> Node {
        self.extract(value, 0)
    }

    pub fn high(&self, value: Node) -> Node {
        self.extract(value, 1)
    }

    /// One dword of a value.
    pub fn extract(&self, value: Node, index: u8) -> Node {
        match self.op(value) {
            _ if self.ty(value) == Ty::B32 => value,
            Opcode::Const(bits) => self.dword(bits >> (32 * index)),
            Opcode::Undef => self.undef(Ty::B32),
            Opcode::Concat => self.arg(value, index.into()),
            _ => self.pure(Opcode::Extract(index), Ty::B32, &[value]),
        }
    }

    pub fn dwords(&self, value: Node) -> SmallVec<[Node; 4]> {
        (0..self.ty(value).bits() / 32).map(|index| self.extract(value, index as u8)).collect()
    }

    /// Joins single dwords, the first lowest.
    pub fn concat(&self, dwords: &[Node]) -> Node {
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
