//! The registry of passes, in the order of the pipeline, and of the rules that can be switched off singly.

use serde::{Deserialize, Serialize};

use self::Need::*;
use self::Stage::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// The function as it was read.
    Input,
    /// `opt`'s work, for unoptimised front-end output.
    Optimise,
    Prepare,
    Select,
    Machine,
}

impl Stage {
    pub fn title(self) -> &'static str {
        match self {
            Input => "Input",
            Optimise => "Optimise",
            Prepare => "Prepare",
            Select => "Select",
            Machine => "Machine",
        }
    }
}

/// How much the pipeline needs a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// It only improves the code: `-O0` leaves it out, and it can be switched off.
    Improves,
    /// It runs at every level and can be switched off, after which some functions may be refused.
    Switchable,
    Required,
    /// It is not in the pipeline, and runs only when `-passes` names it.
    OnRequest,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct PassInfo {
    /// LLVM's name, where LLVM has the pass.
    pub name: &'static str,
    pub stage: Stage,
    pub need: Need,
    pub help: &'static str,
    /// It makes the lanes of a wave take turns at a call. LLVM does that in machine code, so `opt` has no such pass.
    pub takes_turns: bool,
}

impl PassInfo {
    pub fn named(name: &str) -> Option<&'static PassInfo> {
        PASSES.iter().find(|pass| pass.name == name)
    }

    pub fn is_switchable(&self) -> bool {
        matches!(self.need, Improves | Switchable)
    }
}

const fn pass(name: &'static str, stage: Stage, need: Need, help: &'static str) -> PassInfo {
    PassInfo { name, stage, need, help, takes_turns: false }
}

#[rustfmt::skip]
pub const PASSES: &[PassInfo] = &[
    pass("inline", Optimise, Improves, "Replaces calls with the body of the callee"),
    pass("sroa", Optimise, Improves, "Splits stack variables and turns them into SSA values"),
    pass("instcombine", Optimise, Improves, "Simplifies instructions and puts them in canonical form"),
    pass("simplifycfg", Optimise, Improves, "Merges blocks, drops dead ones and turns small branches into selects"),
    pass("licm", Optimise, Improves, "Hoists loop-invariant instructions out of loops"),
    pass("amdgpu-remove-incompatible-functions", Prepare, Switchable, "Deletes functions that ask for features the processor lacks"),
    pass("always-inline", Prepare, Switchable, "Replaces calls of alwaysinline functions with their bodies"),
    pass("sccp", Prepare, Improves, "Propagates constants and drops the branches that they decide"),
    pass("aggressive-instcombine", Prepare, Improves, "Folds a clamped conversion into llvm.fptosi.sat"),
    pass("amdgpu-promote-alloca", Prepare, Improves, "Keeps small stack arrays in registers, as vectors"),
    pass("infer-address-spaces", Prepare, Improves, "Replaces generic pointers with global, LDS or scratch ones"),
    pass("amdgpu-lower-kernel-arguments", Prepare, Required, "Turns kernel arguments into loads from the argument segment"),
    pass("pre-isel-intrinsic-lowering", Prepare, Required, "Turns long or variable memory copies and fills into loops"),
    pass("atomic-expand", Prepare, Required, "Turns atomic operations that the processor lacks into compare-and-swap loops"),
    pass("early-cse", Prepare, Improves, "Reuses values that were already computed or loaded"),
    pass("dce", Prepare, Improves, "Deletes instructions whose results are unused"),
    PassInfo {
        takes_turns: true,
        ..pass("amdgpu-waterfall", Prepare, Required, "Loops over the values of a divergent callee or buffer descriptor")
    },
    pass("lower-switch", Prepare, Required, "Turns each switch into a tree of two-way branches"),
    pass("sink", Prepare, Improves, "Moves instructions down into the blocks that use them"),
    pass("amdgpu-unify-divergent-exit-nodes", Prepare, Required, "Gives lanes that leave separately one exit"),
    pass("fix-irreducible", Prepare, Switchable, "Gives each cycle a single entry"),
    pass("unify-loop-exits", Prepare, Switchable, "Gives each loop a single exit block"),
    pass("structurizecfg", Prepare, Required, "Nests control flow so that a wave can run it under an exec mask"),
    pass("amdgpu-annotate-uniform", Prepare, Required, "Marks uniform branches, and loads that the scalar unit may do"),
    pass("si-annotate-control-flow", Prepare, Required, "Marks where lanes are switched off and where they rejoin"),
    pass("lcssa", Prepare, Required, "Gives each value that leaves a loop a phi at the exit"),
    pass("combine", Select, Improves, "Regroups operands so that uniform work stays on the scalar unit"),
    pass("legalize", Select, Required, "Splits and widens values to the types that the hardware has"),
    pass("amdgpu-isel", Select, Required, "Picks scalar or vector instructions by uniformity"),
    pass("si-fold-operands", Machine, Improves, "Folds constants and copies into operands, within the constant bus"),
    pass("machine-scheduler", Machine, Improves, "Orders instructions to hide latency within the register budget"),
    pass("regalloc", Machine, Required, "Assigns physical registers, and spills what does not fit"),
    pass("si-lower-control-flow", Machine, Required, "Turns divergent branches into changes of the exec mask"),
    pass("si-shrink-instructions", Machine, Improves, "Uses the short encoding where the operands allow it"),
    pass("si-memory-legalizer", Machine, Required, "Gives atomics, fences and volatile accesses their cache bits and waits"),
    pass("si-insert-waitcnts", Machine, Required, "Waits for each memory access before its result is used"),
    pass("gcn-create-vopd", Machine, Improves, "Pairs vector instructions that gfx11 can issue as one"),
    pass("post-RA-hazard-rec", Machine, Required, "Separates instructions that the hardware cannot run back to back"),
    pass("emit", Machine, Required, "Writes the assembly, with the kernel descriptor"),
];

/// A rewrite inside a pass that `--disable` can switch off alone.
#[derive(Debug)]
#[non_exhaustive]
pub struct RuleInfo {
    pub name: &'static str,
    pub pass: &'static str,
    pub help: &'static str,
}

const fn rule(name: &'static str, pass: &'static str, help: &'static str) -> RuleInfo {
    RuleInfo { name, pass, help }
}

#[rustfmt::skip]
pub const RULES: &[RuleInfo] = &[
    rule("compute-constants", "instcombine", "An operation on constants is computed now"),
    rule("into-choice", "instcombine", "An operation on a select or phi of constants is done on each of them"),
    rule("constant-second", "instcombine", "A constant becomes the second operand"),
    rule("identity", "instcombine", "An operation such as x + 0 or x ^ x needs no instruction"),
    rule("cheaper-operator", "instcombine", "A constant is added, not subtracted, and a power of two shifts or masks"),
    rule("merge-constants", "instcombine", "Two operations with constants become one"),
    rule("known-bits", "instcombine", "Bits that are known to be zero make a mask or a sign needless"),
    rule("cast-of-cast", "instcombine", "Two conversions become one or none"),
    rule("narrow", "instcombine", "Arithmetic whose result is truncated is done at the narrow width"),
    rule("simplify-compare", "instcombine", "A comparison is decided, narrowed or made strict"),
    rule("absorb-not", "instcombine", "A comparison, select or branch absorbs a negation"),
    rule("simplify-choice", "instcombine", "A select, phi or freeze has nothing to choose"),
    rule("select-to-min-max", "instcombine", "A select of the lesser or greater operand becomes a minimum or maximum"),
    rule("read-back", "instcombine", "A member or lane is taken from where it was put"),
    rule("read-constant", "instcombine", "A load from a constant global gives its initial value"),
    rule("merge-offsets", "instcombine", "Constant offsets from an address are added up"),
    rule("resolve-query", "instcombine", "A hint or a question to the compiler is replaced by its answer"),
    rule("constant-branch", "simplifycfg", "A branch that can only go one way becomes a jump"),
    rule("merge-blocks", "simplifycfg", "A block absorbs the one that only it leads to"),
    rule("thread-edge", "simplifycfg", "An edge that decides the next branch goes straight to its target"),
    rule("branch-to-select", "simplifycfg", "A branch around a little arithmetic becomes a select"),
    rule("common-target", "simplifycfg", "Two branches with a common target become one"),
    rule("skip-empty-block", "simplifycfg", "Edges bypass a block that only jumps"),
    rule("fold-constants", "combine", "(x op C1) op C2 becomes x op C3"),
    rule("constant-outward", "combine", "(x op C) op y becomes (x op y) op C"),
    rule("group-uniform", "combine", "(d op u1) op u2 becomes (u1 op u2) op d, where only d is divergent"),
    rule("merge-accesses", "legalize", "Neighbouring loads or stores become one wider access"),
];

/// Every name that `--disable` takes.
pub fn switchable_names() -> impl Iterator<Item = &'static str> {
    let passes = PASSES.iter().filter(|pass| pass.is_switchable()).map(|pass| pass.name);
    passes.chain(RULES.iter().map(|rule| rule.name))
}
