//! Control flow: nested, with jumps out of any depth, into a sibling's arm, and into the middle of a loop.

use wavelens_driver::protocol::Scope;

use super::kernel::{Block, Exit, Expr, Form, Statement, Type};
use super::{Generator, Ingredient};

/// A place that a region may jump to.
#[derive(Clone, Copy)]
enum Escape {
    /// The edges so far are collected under this index, until the block exists.
    Forward(usize),
    Continue {
        header: usize,
        counter: usize,
    },
}

/// An edge whose target is not made yet: its block, and its place among the targets.
type Edge = (usize, usize);

#[derive(Default)]
struct Nest {
    escapes: Vec<Escape>,
    /// The edges that wait for each label.
    labels: Vec<Vec<Edge>>,
    /// How many more branching statements may be made.
    room: u32,
    loops: u32,
}

impl Nest {
    fn label(&mut self) -> usize {
        self.labels.push(Vec::new());
        self.labels.len() - 1
    }
}

impl Generator {
    pub(super) fn new_block(&mut self) -> usize {
        self.blocks.push(Block { statements: Vec::new(), exit: Exit::Return, operand: None, targets: Vec::new() });
        self.blocks.len() - 1
    }

    pub(super) fn declare(&mut self, ty: Type, scope: Scope) -> usize {
        let variable = self.variables.len();
        self.variables.push(ty);
        self.values.push((Expr { ty, form: Form::Variable(variable) }, scope));
        variable
    }

    pub(super) fn push(&mut self, target: Option<usize>, value: Expr) {
        let last = self.blocks.len() - 1;
        self.blocks[last].statements.push(Statement { target, value });
    }

    /// Ends the last block, and gives its edges.
    fn end<const EDGES: usize>(&mut self, exit: Exit, operand: Option<Expr>) -> [Edge; EDGES] {
        let last = self.blocks.len() - 1;
        let block = &mut self.blocks[last];
        (block.exit, block.operand, block.targets) = (exit, operand, vec![0; EDGES]);
        std::array::from_fn(|edge| (last, edge))
    }

    /// Starts a block at which some edges arrive.
    fn start(&mut self, edges: impl IntoIterator<Item = Edge>) -> usize {
        let block = self.new_block();
        edges.into_iter().for_each(|(from, edge)| self.blocks[from].targets[edge] = block);
        block
    }

    fn jump(&mut self) -> Edge {
        self.end::<1>(Exit::Jump, None)[0]
    }

    fn branch(&mut self) -> [Edge; 2] {
        let scope = self.any_scope();
        let condition = self.condition(scope);
        let [first, second] = self.end(Exit::Branch, Some(condition));
        if self.rng.bool() { [first, second] } else { [second, first] }
    }

    /// Goes back to a header or on, and gives the edge that goes on.
    fn repeat(&mut self, header: usize, counter: usize) -> Edge {
        let scope = self.any_scope();
        let bound = self.value(Type::WORD, scope, 1);
        let [(latch, _), onward] = self.end(Exit::Repeat(counter), Some(bound));
        self.blocks[latch].targets[0] = header;
        onward
    }

    pub(super) fn leave(&mut self) {
        let result = (!self.in_kernel()).then(|| self.value(self.result, Scope::Divergent, 1));
        self.end::<0>(Exit::Return, result);
    }

    pub(super) fn body(&mut self, room: u32) {
        let mut nest = Nest { room, ..Nest::default() };
        while nest.room > 0 {
            self.region(&mut nest, 0);
            if self.in_kernel() && self.has(Ingredient::Barriers) {
                self.exchange();
            }
        }
    }

    fn statements(&mut self) {
        for _ in 0..self.rng.u32(..3) {
            self.statement();
        }
    }

    fn region(&mut self, nest: &mut Nest, depth: u32) {
        self.statements();
        while nest.room > 0 && self.chance(75 - 10 * depth.min(6)) {
            nest.room -= 1;
            match self.rng.u32(..10) {
                0..3 if !nest.escapes.is_empty() => self.escape(nest),
                3 if !(self.in_kernel() && self.has(Ingredient::Barriers)) && self.rng.bool() => self.early_return(),
                4..7 if nest.loops < 3 => self.cycle(nest, depth),
                7 => self.switch(nest, depth),
                _ => {
                    let edges = self.branch();
                    self.arms(nest, depth, &edges);
                }
            }
            self.statements();
        }
    }

    /// Gives each edge an arm, or none, and joins them. An arm may jump, or fall, into the next.
    fn arms(&mut self, nest: &mut Nest, depth: u32, edges: &[Edge]) {
        let (join, mut this) = (nest.label(), nest.label());
        nest.escapes.push(Escape::Forward(join));
        for (index, &edge) in edges.iter().enumerate() {
            nest.labels[this].push(edge);
            let (arriving, next) = (std::mem::take(&mut nest.labels[this]), nest.label());
            if index > 0 && self.chance(35) {
                nest.labels[join].extend(arriving);
            } else {
                self.start(arriving);
                nest.escapes.push(Escape::Forward(next));
                self.region(nest, depth + 1);
                nest.escapes.pop();
                let onward = if self.chance(10) { next } else { join };
                nest.labels[onward].push(self.jump());
            }
            this = next;
        }
        nest.escapes.pop();
        self.start([join, this].map(|label| nest.labels[label].clone()).concat());
    }

    fn switch(&mut self, nest: &mut Nest, depth: u32) {
        let (ty, scope) = (Type::int(self.pick(&[8, 32, 32, 64])), self.any_scope());
        let value = Expr::code(ty, format!("and {ty} $0, {}", self.pick(&[3, 3, 7])), [self.value(ty, scope, 1)]);
        let edges: [Edge; 4] = self.end(Exit::Switch, Some(value));
        self.arms(nest, depth, &edges);
    }

    fn cycle(&mut self, nest: &mut Nest, depth: u32) {
        let (counter, exit) = (self.declare(Type::WORD, Scope::Grid), nest.label());
        self.push(Some(counter), Expr::leaf(Type::WORD, "0"));
        let was_convergent = self.convergent;
        let was_irreducible = self.in_irreducible_cycle;
        let (entry, side_entry) = if self.has(Ingredient::Irreducible) && self.chance(60) {
            let [entry, side] = self.branch();
            self.convergent = false;
            self.in_irreducible_cycle = true;
            (entry, Some(side))
        } else {
            (self.jump(), None)
        };
        let header = self.start([entry]);
        nest.loops += 1;
        nest.escapes.extend([Escape::Forward(exit), Escape::Continue { header, counter }]);
        self.statement();
        if self.has(Ingredient::Strides) {
            self.stride_along(counter);
        }
        if self.has(Ingredient::ManyExits) && self.chance(60) {
            self.many_exits(nest, exit);
        }
        self.region(nest, depth + 1);
        if let Some(side) = side_entry {
            let onward = self.jump();
            self.start([onward, side]);
            self.region(nest, depth + 1);
        }
        nest.escapes.truncate(nest.escapes.len() - 2);
        nest.loops -= 1;
        nest.labels[exit].push(self.repeat(header, counter));
        self.start(nest.labels[exit].clone());
        self.convergent = was_convergent;
        self.in_irreducible_cycle = was_irreducible;
    }

    /// Adds to a new variable, in each iteration, something that is linear in the counter and differs between lanes.
    fn stride_along(&mut self, counter: usize) {
        let stride = self.rng.u32(1..6);
        let addend = self.rng.u32(..9);
        let read = |index: &str| format!("getelementptr i8, ptr addrspace(1) %in, {index}");
        let term = match self.rng.u32(..3) {
            0 => format!(
                "mul nsw i32 $0, {stride}; add nsw i32 $a, %id; add nsw i32 $b, {addend}; sext i32 $c to i64; {}; \
                 load i8, ptr addrspace(1) $e; zext i8 $f to i32; add i32 $g, $1",
                read("i64 $d")
            ),
            1 => format!(
                "sub nsw i32 200, $0; add nsw i32 %id, $a; {}; load i8, ptr addrspace(1) $c; zext i8 $d to i32; add i32 $e, $1",
                read("i32 $b")
            ),
            _ => format!("shl i32 $0, {stride}; add i32 $a, %word; mul i32 %id, $b; add i32 $c, $1"),
        };
        let sum = self.declare(Type::WORD, Scope::Divergent);
        let operands = [counter, sum].map(|variable| Expr { ty: Type::WORD, form: Form::Variable(variable) });
        self.push(Some(sum), Expr::code(Type::WORD, term, operands));
    }

    /// Ways out of a loop that each use what was computed just before, and that few lanes take.
    fn many_exits(&mut self, nest: &mut Nest, exit: usize) {
        for case in 0..self.rng.u32(17..44) {
            self.statement();
            let code = format!("xor i32 $0, %id; and i32 $a, 63; icmp eq i32 $b, {case}");
            let condition = Expr::code(Type::BOOL, code, [self.value(Type::WORD, Scope::Divergent, 0)]);
            let [away, stay] = self.end(Exit::Branch, Some(condition));
            self.start([away]);
            self.store();
            let label = match self.pick(&nest.escapes) {
                Escape::Forward(label) => label,
                Escape::Continue { .. } => exit,
            };
            nest.labels[label].push(self.jump());
            self.start([stay]);
        }
    }

    fn escape(&mut self, nest: &mut Nest) {
        let stay = match self.pick(&nest.escapes) {
            Escape::Continue { header, counter } => self.repeat(header, counter),
            Escape::Forward(label) => {
                let [mut away, stay] = self.branch();
                if self.rng.bool() {
                    self.start([away]);
                    self.statements();
                    away = self.jump();
                }
                nest.labels[label].push(away);
                stay
            }
        };
        self.start([stay]);
    }

    fn early_return(&mut self) {
        let [away, stay] = self.branch();
        self.start([away]);
        self.store();
        self.leave();
        self.start([stay]);
    }
}
