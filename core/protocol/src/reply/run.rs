//! Runs of a kernel, and the check of each step against the one before.

super::plain_data! {
    /// One instruction, run once by one wave.
    pub struct Event {
        /// Indexes [`Run::instructions`].
        pub instruction: u32,
        /// The active lanes: 0 to 31, then 32 to 63.
        pub mask: (u32, u32),
    }

    pub struct TracedInstruction {
        /// Its id in the listing.
        pub id: u32,
        pub text: String,
        /// Indexes [`Run::blocks`].
        pub block: u32,
    }

    /// Utilisation is `active_lanes / (events * wave_size)`.
    pub struct BlockUse {
        pub name: String,
        pub events: u32,
        pub active_lanes: u32,
    }

    pub struct BufferView {
        pub argument: u32,
        pub length: u32,
        /// The first few hundred elements.
        pub elements: Vec<String>,
    }

    #[derive(Default)]
    pub struct Run {
        /// The launch that was used, as JSON to edit.
        pub launch: String,
        pub waves: u32,
        pub wave_size: u32,
        pub instructions: Vec<TracedInstruction>,
        pub events: Vec<Event>,
        /// The wave ran on after the last event that was kept.
        pub truncated: bool,
        pub blocks: Vec<BlockUse>,
        pub buffers: Vec<BufferView>,
        pub warnings: Vec<String>,
        /// What stopped the run. The events lead up to it.
        pub error: Option<String>,
    }

    pub struct Counterexample {
        /// The first step whose result differs.
        pub step: String,
        pub message: String,
        pub wave: Option<u32>,
        pub lane: Option<u32>,
        pub id: Option<u32>,
    }

    pub struct Check {
        /// The launch that was used, as JSON.
        pub launch: String,
        /// What was run and found, in a sentence.
        pub summary: String,
        /// What could not be run or compared.
        pub skipped: Vec<String>,
        pub counterexample: Option<Counterexample>,
    }
}
