//! One wave's run, in the form that the page draws.

use rustc_hash::FxHashMap;
use wavelens_exec::{Budget, Fault, Grid, Outcome, Site, Trace, lanes_of};
use wavelens_ir::{Function, Module, Printer};
use wavelens_protocol::{BlockUse, BufferView, Event, Launch, Run, TargetFlags, TracedInstruction};
use wavelens_target::Subtarget;

use super::Code;
use super::buffers::element_text;
use super::invent::first_runnable;
use super::uniformity::value_text;

const MAX_EVENTS: usize = 20_000;
const SHOWN_ELEMENTS: usize = 512;
/// The page waits for the run, so it gives up sooner than the command line.
const MAX_STEPS: u64 = 2_000_000;
/// The id of an instruction that is not in the kernel's listing.
const UNLISTED: u32 = u32::MAX;

pub(crate) struct TracedRun<'a> {
    code: Code<'a>,
    flags: &'a TargetFlags,
    kernel: &'a Function,
    launch: Launch,
    wave_size: u32,
    trace: Trace,
    result: Result<Outcome, Fault>,
}

impl<'a> TracedRun<'a> {
    /// Runs `code`, which is some version of `kernel`, a body of `input`. Invented inputs are the same for every version.
    pub fn new(
        code: Code<'a>,
        (input, kernel): (&Module, &'a Function),
        flags: &'a TargetFlags,
        launch: Option<Launch>,
        wave: u32,
    ) -> Self {
        let budget = Budget::new(MAX_STEPS);
        let original = Code::Ir { module: input, bodies: Vec::new() };
        let launch = launch.unwrap_or_else(|| first_runnable(&original, input, kernel, flags, budget));
        let mut trace = Trace::new(Some(wave), MAX_EVENTS);
        let result = code.run(flags, &launch, budget, Some(&mut trace));
        Self { code, flags, kernel, launch, wave_size: Subtarget::new(input, kernel, flags).wave_size(), trace, result }
    }

    /// The id of an instruction of the kernel's IR, or the line of one in assembly.
    fn id(&self, site: Site) -> u32 {
        match site {
            Site::Ir { function, inst } if function == self.kernel.id => inst.as_u32(),
            Site::Ir { .. } => UNLISTED,
            Site::Assembly { line } => line,
        }
    }

    /// The text and the block of each site.
    fn describe(&self, sites: &[Site]) -> Vec<(String, String)> {
        if let Code::Assembly(text) = self.code {
            let labelled = text.lines().scan("", |label, line| {
                let code = line.split(';').next().unwrap_or_default().trim();
                *label = code.strip_suffix(':').unwrap_or(label);
                Some((code, *label))
            });
            let lines: Vec<(&str, &str)> = labelled.collect();
            let line = |&site| lines.get((self.id(site) as usize).wrapping_sub(1)).copied().unwrap_or_default();
            return sites.iter().map(line).map(|(code, label)| (code.to_owned(), label.to_owned())).collect();
        }
        let mut printers = FxHashMap::default();
        let describe = |&site| {
            let (Site::Ir { function: id, inst }, Some(interpreter)) = (site, self.code.interpreter(self.flags)) else {
                return None;
            };
            let function = interpreter.body(id)?;
            let printer = printers.entry(id).or_insert_with(|| Printer::new(interpreter.module, function));
            let owner =
                if id == self.kernel.id { String::new() } else { format!("@{}: ", interpreter.module.global_name(id)) };
            Some((printer.inst(inst), owner + &printer.label(function.block_of(inst))))
        };
        sites.iter().map(describe).map(Option::unwrap_or_default).collect()
    }

    pub fn view(&self) -> Run {
        let (mut sites, mut numbers) = (Vec::new(), FxHashMap::default());
        let events = self.trace.events().iter().map(|event| {
            let instruction = *numbers.entry(event.site).or_insert_with(|| {
                sites.push(event.site);
                sites.len() as u32 - 1
            });
            Event { instruction, mask: (event.lanes as u32, (event.lanes >> 32) as u32) }
        });
        let events: Vec<Event> = events.collect();

        let (mut blocks, mut block_numbers) = (Vec::new(), FxHashMap::default());
        let instructions = sites.iter().zip(self.describe(&sites)).map(|(&site, (text, name))| {
            let block = *block_numbers.entry(name.clone()).or_insert_with(|| {
                blocks.push(BlockUse { name, events: 0, active_lanes: 0 });
                blocks.len() as u32 - 1
            });
            TracedInstruction { id: self.id(site), text, block }
        });
        let instructions: Vec<TracedInstruction> = instructions.collect();
        for event in &events {
            let block = &mut blocks[instructions[event.instruction as usize].block as usize];
            block.events += 1;
            block.active_lanes += event.mask.0.count_ones() + event.mask.1.count_ones();
        }

        let outcome = self.result.as_ref().ok();
        let buffers = outcome.iter().flat_map(|outcome| &outcome.buffers.0).map(|(&argument, buffer)| BufferView {
            argument: argument as u32,
            length: buffer.data.len() as u32,
            elements: buffer.data.iter().take(SHOWN_ELEMENTS).map(|&bits| element_text(buffer.element, bits)).collect(),
        });
        Run {
            launch: self.launch.to_json(),
            waves: Grid { size: self.launch.grid, workgroup: self.launch.workgroup, wave_size: self.wave_size }
                .wave_count(),
            wave_size: self.wave_size,
            instructions,
            events,
            truncated: self.trace.is_truncated(),
            blocks,
            buffers: buffers.collect(),
            warnings: outcome
                .iter()
                .flat_map(|outcome| &outcome.warnings)
                .map(|warning| warning.message.clone())
                .collect(),
            error: self.result.as_ref().err().map(Fault::to_string),
        }
    }

    /// The latest value of an instruction in each lane, once event `time` has run.
    pub fn values(&self, time: u32, id: u32) -> Vec<Option<String>> {
        let (mut values, mut found) = (vec![None; self.wave_size as usize], 0);
        let events = self.trace.events();
        for event in events[..events.len().min((time as usize).saturating_add(1))]
            .iter()
            .rev()
            .filter(|event| self.id(event.site) == id)
        {
            let typed = self.code.interpreter(self.flags).and_then(|interpreter| match event.site {
                Site::Ir { function, inst } => Some((interpreter.module, interpreter.body(function)?[inst].ty)),
                Site::Assembly { .. } => None,
            });
            for lane in lanes_of(event.lanes & !found).filter(|&lane| lane < self.wave_size as usize) {
                let rows = self.trace.value(event, lane as u32).map(|word| match (typed, word.value()) {
                    (Some((module, ty)), _) => value_text(module, ty, word),
                    (None, Some(bits)) => format!("{bits:#x}"),
                    (None, None) => "unwritten".to_owned(),
                });
                let rows: Vec<String> = rows.collect();
                values[lane] = (!rows.is_empty()).then(|| rows.join(", "));
            }
            found |= event.lanes;
        }
        values
    }
}
