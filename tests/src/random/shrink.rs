//! Cuts a failing kernel down for as long as it still fails.

use super::kernel::{Block, Exit, Expr, Form, Kernel};

/// The expressions that could stand in for this one, the smallest first.
fn simpler(expr: &Expr) -> Vec<Expr> {
    let is_constant = matches!(&expr.form, Form::Leaf(text) if !text.starts_with('%'));
    let mut found: Vec<Expr> =
        Vec::from_iter((expr.ty.bits > 0 && !is_constant).then(|| Expr::leaf(expr.ty, expr.ty.zero())));
    let mut below: Vec<&Expr> = expr.operands().iter().collect();
    while let Some(inner) = below.pop() {
        found.extend((inner.ty == expr.ty).then(|| inner.clone()));
        below.extend(inner.operands());
    }
    if let Form::Code(code, operands) = &expr.form {
        if expr.ty == super::kernel::Type::WORD {
            found.extend(["%id", "%word"].map(|name| Expr::leaf(expr.ty, name)));
        }
        for (index, operand) in operands.iter().enumerate() {
            found.extend(simpler(operand).into_iter().map(|replacement| {
                let mut operands = operands.clone();
                operands[index] = replacement;
                Expr::code(expr.ty, code, operands)
            }));
        }
    }
    found
}

/// Simpler blocks that could stand in for one of a function's.
type Edit = fn(&[Block], usize) -> Vec<Block>;

fn with_fewer_branches(blocks: &[Block], index: usize) -> Vec<Block> {
    let block = &blocks[index];
    let forward =
        block.targets.iter().skip(matches!(block.exit, Exit::Repeat(_)).into()).filter(|_| block.targets.len() > 1);
    forward.map(|&target| Block { exit: Exit::Jump, operand: None, targets: vec![target], ..block.clone() }).collect()
}

fn with_fewer_statements(blocks: &[Block], index: usize) -> Vec<Block> {
    let (block, len) = (&blocks[index], blocks[index].statements.len());
    let sizes = std::iter::successors(Some(len), |size| Some(size / 4)).take_while(|&size| size > 1).chain([1]);
    let ranges = sizes.flat_map(|size| (0..len).step_by(size).map(move |start| start..len.min(start + size)));
    let without = |range| {
        let mut block = block.clone();
        block.statements.drain(range);
        block
    };
    ranges.map(without).collect()
}

fn past_empty_blocks(blocks: &[Block], index: usize) -> Vec<Block> {
    let is_empty = |&(_, &target): &(usize, &usize)| {
        blocks[target].statements.is_empty() && matches!(blocks[target].exit, Exit::Jump)
    };
    let bypass = |(edge, &target): (usize, &usize)| {
        let mut block = blocks[index].clone();
        block.targets[edge] = blocks[target].targets[0];
        block
    };
    blocks[index].targets.iter().enumerate().filter(is_empty).map(bypass).collect()
}

fn with_simpler_expressions(blocks: &[Block], index: usize) -> Vec<Block> {
    let replace = |position: usize, value| {
        let mut block = blocks[index].clone();
        match block.statements.get_mut(position) {
            Some(statement) => statement.value = value,
            None => block.operand = Some(value),
        }
        block
    };
    let replace = &replace;
    let each = blocks[index].expressions().enumerate();
    each.flat_map(|(position, expr)| simpler(expr).into_iter().map(move |value| replace(position, value))).collect()
}

/// `fails` is asked about the text of at most `attempts` kernels.
pub fn shrink(mut kernel: Kernel, mut attempts: usize, mut fails: impl FnMut(&str) -> bool) -> Kernel {
    const EDITS: [Edit; 4] = [with_fewer_branches, with_fewer_statements, past_empty_blocks, with_simpler_expressions];
    let mut text = kernel.to_string();
    let mut progress = true;
    while std::mem::take(&mut progress) {
        let places: Vec<(usize, usize)> = (0..kernel.functions.len())
            .rev()
            .flat_map(|function| (0..kernel.functions[function].blocks.len()).map(move |block| (function, block)))
            .collect();
        for (edit, &(function, index)) in EDITS.iter().flat_map(|edit| places.iter().map(move |place| (edit, place))) {
            let mut next = 0;
            let mut candidates = edit(&kernel.functions[function].blocks, index);
            while let Some(candidate) = candidates.get(next).filter(|_| attempts > 0) {
                let old = std::mem::replace(&mut kernel.functions[function].blocks[index], candidate.clone());
                let smaller = kernel.to_string();
                attempts -= usize::from(smaller != text);
                if smaller == text || fails(&smaller) {
                    (text, progress) = (smaller, true);
                    candidates = edit(&kernel.functions[function].blocks, index);
                } else {
                    kernel.functions[function].blocks[index] = old;
                    next += 1;
                }
            }
        }
    }
    kernel
}
