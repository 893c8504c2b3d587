//! Rebuilding each block with some instructions replaced.

use wavelens_ir::InstId;

use crate::isa::Op;
use crate::mir::{Block, Function, Inst, Operand, Reg};

/// Collects the new instructions of a block.
pub struct Rewriter<'a> {
    pub function: &'a mut Function,
    pub block: Block,
    pub out: Vec<Inst>,
    /// The IR instruction that new ones are credited to.
    pub origin: Option<InstId>,
}

impl<'a> Rewriter<'a> {
    pub fn new(function: &'a mut Function, block: Block) -> Self {
        Self { function, block, out: Vec::new(), origin: None }
    }

    pub fn keep(&mut self, inst: Inst) {
        self.out.push(inst);
    }

    pub fn emit(&mut self, op: Op, defs: &[Reg], uses: &[Operand]) -> &mut Inst {
        self.function.append_inst(&mut self.out, op, defs, uses, self.origin)
    }

    pub fn copy(&mut self, to: impl Into<Reg>, from: impl Into<Operand>) -> &mut Inst {
        self.emit(Op::p_copy, &[to.into()], &[from.into()])
    }
}

/// Hands each instruction of a block to `each`, which keeps it or emits others: about `more` more in all.
pub fn rewrite_block(function: &mut Function, block: Block, more: usize, mut each: impl FnMut(&mut Rewriter, Inst)) {
    let insts = std::mem::take(&mut function.blocks[block].insts);
    let mut rewriter = Rewriter::new(function, block);
    rewriter.out.reserve(insts.len() + more);
    for inst in insts {
        rewriter.origin = inst.origin;
        each(&mut rewriter, inst);
    }
    function.blocks[block].insts = rewriter.out;
}

pub fn rewrite(function: &mut Function, mut each: impl FnMut(&mut Rewriter, Inst)) {
    for block in function.blocks.keys() {
        rewrite_block(function, block, function.blocks[block].insts.len() / 2 + 4, &mut each);
    }
}

/// As [`rewrite`], for the instructions that `picks`. What precedes a block's first stays in place, which is faster.
pub fn rewrite_some(function: &mut Function, picks: impl Fn(&Inst) -> bool, mut each: impl FnMut(&mut Rewriter, Inst)) {
    let mut rest = Vec::new();
    for block in function.blocks.keys() {
        let Some(first) = function.blocks[block].insts.iter().position(&picks) else { continue };
        let mut out = std::mem::take(&mut function.blocks[block].insts);
        rest.extend(out.drain(first..));
        let mut rewriter = Rewriter { function, block, out, origin: None };
        let mut rest = rest.drain(..);
        while let Some(picked) = rest.next() {
            rewriter.origin = picked.origin;
            each(&mut rewriter, picked);
            let unpicked = rest.as_slice().iter().take_while(|inst| !picks(inst)).count();
            rewriter.out.extend(rest.by_ref().take(unpicked));
        }
        function.blocks[block].insts = rewriter.out;
    }
}

/// Has `each` emit an addition before the instruction at its position, which `each` is shown. The positions ascend.
pub fn insert_before<T>(
    function: &mut Function,
    block: Block,
    additions: impl ExactSizeIterator<Item = (usize, T)>,
    mut each: impl FnMut(&mut Rewriter, T, &Inst),
) {
    if additions.len() == 0 {
        return;
    }
    let mut rest = std::mem::take(&mut function.blocks[block].insts).into_iter();
    let mut rewriter = Rewriter::new(function, block);
    // A return or a call may yet become two instructions.
    rewriter.out.reserve(rest.len() + additions.len() + 2);
    let mut passed = 0;
    for (position, addition) in additions {
        rewriter.out.extend(rest.by_ref().take(position - passed));
        passed = position;
        let next = &rest.as_slice()[0];
        rewriter.origin = next.origin;
        each(&mut rewriter, addition, next);
    }
    rewriter.out.extend(rest);
    function.blocks[block].insts = rewriter.out;
}

/// Puts an `op` with each of these immediates before the instruction at its position. The positions ascend.
pub fn insert_hints(function: &mut Function, block: Block, op: Op, hints: impl ExactSizeIterator<Item = (usize, u64)>) {
    insert_before(function, block, hints, |out, immediate, _| _ = out.emit(op, &[], &[Operand::Const(immediate)]));
}
