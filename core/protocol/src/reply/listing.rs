//! Listings, their alignment, and the account of one instruction.

use crate::{Level, Scope, StepRemark};

super::plain_data! {
    #[derive(Copy, Default)]
    pub enum LineKind {
        /// `define … {`, the closing brace, or a directive.
        Header,
        Label,
        Instruction,
        #[default]
        Comment,
    }

    /// The part of the hardware that runs a machine instruction.
    #[derive(Copy)]
    pub enum ExecutionUnit {
        Scalar,
        Vector,
        ScalarMemory,
        VectorMemory,
        Lds,
        Control,
    }

    /// Counts of 32-bit registers.
    #[derive(Copy, Default)]
    pub struct Registers {
        pub scalar: u32,
        pub vector: u32,
    }

    #[derive(Copy, Default)]
    pub struct Marks {
        pub divergent_branch: bool,
        /// Its block can run with some lanes off. Set on labels too.
        pub partial_mask: bool,
        /// It uses a uniform value after lanes have left the value's cycle at different times.
        pub temporal_use: bool,
        pub convergent: bool,
        /// The step has a remark about it.
        pub remark: bool,
    }

    #[derive(Default)]
    pub struct Line {
        pub kind: LineKind,
        pub text: String,
        /// The instruction's id, which it keeps through every step of its level.
        pub id: Option<u32>,
        /// The id of the IR instruction that it was made from, if a pass or selection made it.
        pub origin: Option<u32>,
        /// Set on every instruction of the IR and machine levels.
        pub scope: Option<Scope>,
        pub marks: Marks,
        pub unit: Option<ExecutionUnit>,
        pub live: Option<Registers>,
        pub source_line: Option<u32>,
        /// The byte ranges of `text` that differ from the other side.
        pub changed: Vec<(u32, u32)>,
    }

    #[derive(Copy)]
    pub enum Change {
        Same,
        Added,
        Removed,
        Changed,
        /// The old place of a moved instruction, which is now in this row.
        MovedTo(u32),
        /// The new place of a moved instruction, which was in this row.
        MovedFrom(u32),
        /// Stands for unchanged rows. Put `key` in [`Window::opened`](crate::Window::opened) to see them.
        Folded { key: u32, rows: u32 },
    }

    /// Where both sides have a scope and the two differ, the step changed the verdict.
    pub struct Row {
        pub left: Option<Line>,
        pub right: Option<Line>,
        pub change: Change,
    }

    /// A window on two aligned listings. Rows are numbered from 0, after folding.
    pub struct Diff {
        pub levels: (Level, Level),
        pub total: u32,
        /// The number of `rows[0]`.
        pub first: u32,
        pub rows: Vec<Row>,
        /// The first row of each stretch of changes.
        pub hunks: Vec<u32>,
        /// The row of [`Window::reveal`](crate::Window::reveal).
        pub revealed: Option<u32>,
        /// The longest text on each side, in characters.
        pub widths: (u32, u32),
    }

    /// An instruction of the same listing or, with no id, an argument.
    pub struct Reference {
        pub id: Option<u32>,
        pub text: String,
        pub scope: Option<Scope>,
    }

    /// One link in the chain from a verdict to its source.
    pub struct Reason {
        pub value: Reference,
        pub sentence: String,
    }

    /// A stretch of steps over which an instruction, or one made from it, stood unchanged.
    pub struct Appearance {
        /// The first step after which it read so.
        pub step: String,
        pub level: Level,
        pub id: u32,
        pub text: String,
    }

    /// What one operand costs on the constant bus.
    pub struct BusUse {
        pub operand: String,
        pub cost: u32,
        pub reason: String,
    }

    #[derive(Default)]
    pub struct MachineFacts {
        pub help: String,
        /// What a processor needs to have this instruction.
        pub predicate: String,
        /// `None` for an instruction that the constant bus does not concern.
        pub bus_limit: Option<u32>,
        pub bus_uses: Vec<BusUse>,
    }

    pub struct Inspection {
        pub subject: Reference,
        pub source_line: Option<u32>,
        pub why: Vec<Reason>,
        pub operands: Vec<Reference>,
        pub users: Vec<Reference>,
        /// From the input to the assembly.
        pub history: Vec<Appearance>,
        /// From every step.
        pub remarks: Vec<StepRemark>,
        pub machine: Option<MachineFacts>,
    }
}

impl std::iter::Sum for Registers {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |a, b| Self { scalar: a.scalar + b.scalar, vector: a.vector + b.vector })
    }
}
