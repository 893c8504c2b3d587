//! The instruction table.

/// Real instructions go by their mnemonic on gfx9, or on the first generation that has them.
///
/// The `p_` ones are pseudo-instructions, which are gone before the code is printed. Each comment gives
/// `definitions = uses`, and for a terminator the order of the block's successors.
#[expect(non_camel_case_types, reason = "variants are mnemonics")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `value = one operand for each of the block's predecessors`. A vector phi may read scalars and constants.
    p_phi,
    /// `register = operand` of the same width. Never from a vector register to a scalar one.
    p_copy,
    /// `tuple = its pieces in order`: registers of any width, and one-dword constants and undefined operands.
    p_tuple,
    /// `pair = symbol`: the address of a symbol or of its entry in the GOT, relative to the PC. Overwrites SCC.
    p_address,
    /// Orders memory as its `memory` says.
    p_fence,
    /// Nothing is scheduled across it, and it emits no code.
    p_schedule_barrier,
    /// `results = operands` of the function's inline assembly whose index is the `offset` modifier.
    p_inline_asm,
    /// `physical results = address, physical arguments`. Overwrites all that the convention does not preserve.
    p_call,
    /// `saved exec =`. Switches all lanes on. A vector register defined before the next `p_leave_wwm`, which is in
    /// the same block, is a whole-wave value. Overwrites SCC.
    p_enter_wwm,
    /// `= saved exec`
    p_leave_wwm,
    /// `lanes of the then-side = lanes that wait`, first after the phis: `s_or_saveexec`.
    p_begin_else,
    /// `= lanes that rejoin`, first after the phis: `s_or exec`.
    p_end_cf,
    /// Terminator: target.
    p_jump,
    /// Terminator: if SCC is set, if it is clear.
    p_branch,
    /// `exec before = condition`. Terminator: body, and the block where lanes rejoin.
    p_if,
    /// `lanes that wait = condition`: a `p_if` whose result goes to `p_begin_else`.
    p_if_else,
    /// `= lanes of the then-side`, which it switches off. Terminator: body, and the block where lanes rejoin.
    p_else,
    /// `= lanes that are done`, which it switches off. Terminator: exit when none is left, header.
    p_loop,
    /// `= physical results`. Terminator: returns, or ends a kernel or a shader.
    p_return,
    /// Terminator that no wave reaches.
    p_unreachable,
}
