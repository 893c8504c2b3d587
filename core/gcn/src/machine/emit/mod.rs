//! The assembly file: code, data, and what tells a runtime how to launch each kernel.

/// Appends a formatted line to a `String`.
macro_rules! line {
    ($out:expr, $($format:tt)*) => {{
        _ = std::fmt::Write::write_fmt(&mut *$out, format_args!($($format)*));
        $out.push('\n');
    }};
}

mod data;
mod descriptor;
mod metadata;
mod preload;
mod symbols;

use cranelift_entity::PrimaryMap;
use wavelens_ir::{CallingConvention, FunctionHeader, Module};
use wavelens_model::Feature;
use wavelens_target::{Family, KernelArguments, Os, Subtarget};

use super::Compiled;
use super::listing::append_code;
use super::resources::{Usage, figures_of, with_callees};
use crate::abi::{CodeObjectVersion, Inputs};
use crate::mir::Kind;

/// The encoding of `s_code_end`.
const S_CODE_END: u32 = 0xbf9f_0000;
/// The encoding of `s_nop 0`.
const S_NOP: u32 = 0xbf80_0000;

/// What is reserved for an instruction's text, and for the directives and metadata of a function.
const BYTES_PER_LINE: usize = 36;
const BYTES_AROUND_CODE: usize = 4096;

pub const LACKS_LAUNCH_REGISTERS: &str = "code for PAL or Mesa, like any shader, lacks launch registers such as \
    SPI_PS_INPUT_ENA and the mapping of user data, so no driver can run it as it is";

/// Whether a function is started by a driver that needs more than is written. Only an HSA kernel is described whole.
pub fn lacks_launch_registers(convention: CallingConvention, os: Os) -> bool {
    convention.is_shader() || convention.is_kernel() && matches!(os, Os::Pal | Os::Mesa)
}

/// A function whose code has become text. Its instructions are given up, so that the next function has their memory.
pub struct Printed {
    pub compiled: Compiled,
    code: String,
    number: usize,
}

impl Printed {
    /// `number` keeps its labels apart from those of the file's other functions.
    pub fn new(mut compiled: Compiled, number: usize) -> Self {
        let Compiled { function, subtarget, usage, .. } = &mut compiled;
        let mut code = String::with_capacity(BYTES_PER_LINE * usage.instructions as usize);
        preload::header(&mut code, function, subtarget, number);
        append_code(&mut code, function, subtarget, number);
        function.blocks = PrimaryMap::new();
        Self { compiled, code, number }
    }
}

/// A function to be written, and what is known of it only once all are compiled.
struct Entry<'a> {
    module: &'a Module,
    compiled: &'a Compiled,
    code: &'a str,
    number: usize,
    header: &'a FunctionHeader,
    usage: Usage,
    version: CodeObjectVersion,
}

impl Entry<'_> {
    fn attribute(&self, key: &str) -> Option<&str> {
        self.module.attribute_text(self.header.attributes.function, key)
    }

    /// The VGPRs that a wave is given. More than it uses hold the occupancy down to what is wanted.
    fn allocated_vgprs(&self) -> u32 {
        let Compiled { function, subtarget, .. } = self.compiled;
        self.usage.total_vgprs(subtarget).max(subtarget.min_vgprs(function.lds_size)).max(1)
    }

    /// The same for SGPRs, special ones included.
    fn allocated_sgprs(&self) -> u32 {
        let Compiled { function, subtarget, .. } = self.compiled;
        self.usage.total_sgprs(subtarget).max(subtarget.min_sgprs(function.lds_size)).max(1)
    }

    fn arguments(&self) -> KernelArguments {
        KernelArguments::new(self.module, self.header, self.compiled.subtarget.os())
    }

    fn hidden_argument_bytes(&self) -> u64 {
        let usual = if self.version >= CodeObjectVersion::V5 { 256 } else { 56 };
        let asked = self.attribute("amdgpu-implicitarg-num-bytes").and_then(|bytes| bytes.parse::<u16>().ok());
        if self.compiled.function.inputs.contains(Inputs::IMPLICIT_ARGS) { asked.map_or(usual, u64::from) } else { 0 }
    }

    fn argument_bytes(&self) -> u64 {
        let (arguments, hidden) = (self.arguments(), self.hidden_argument_bytes());
        if hidden > 0 { arguments.implicit_offset + hidden } else { arguments.explicit_end.next_multiple_of(4) }
    }
}

/// Writes a whole file. `subtarget` is the module's; a function that is not among `printed` is left undefined.
pub fn emit_module(module: &Module, subtarget: &Subtarget, printed: &[Printed]) -> String {
    let functions: Vec<&Compiled> = printed.iter().map(|each| &each.compiled).collect();
    let mut text = String::with_capacity(printed.iter().map(|each| each.code.len() + BYTES_AROUND_CODE).sum());
    let out = &mut text;
    // The file is for one processor, so its functions' own wins over the flags.
    let own = functions.first().map_or(subtarget, |first| &first.subtarget);
    let is_overridden = !subtarget.processor().is_generic() && subtarget.name() != own.name();
    let flagged = subtarget.name();
    let subtarget = own;
    // A version that cannot be written has had every function refused.
    let version = CodeObjectVersion::of(module, subtarget).unwrap_or(CodeObjectVersion::V6);
    let entries: Vec<Entry> = (printed.iter().zip(with_callees(&functions)))
        .filter_map(|(Printed { compiled, code, number }, usage)| {
            let header = module.globals[compiled.function.source].as_function()?;
            Some(Entry { module, compiled, code, number: *number, header, usage, version })
        })
        .collect();
    if subtarget.os() == Os::Hsa {
        if is_overridden {
            // The assembler rejects a directive that differs from its own -mcpu.
            line!(out, "; This code is for {}, its functions' \"target-cpu\", and not for {flagged}.", own.name());
        } else {
            line!(out, "\t.amdgcn_target \"{}\"", target_id(subtarget));
        }
        line!(out, "\t.amdhsa_code_object_version {}", version as u32);
    }
    if entries.iter().any(|entry| lacks_launch_registers(entry.header.convention, subtarget.os())) {
        line!(out, "; Note: {LACKS_LAUNCH_REGISTERS}.");
    }
    for entry in &entries {
        function(out, entry);
    }
    // A file with no function in it is also written for a processor that has no family.
    if let Some(family) = Family::of(subtarget.processor())
        && let Some(line_bytes) = family.description().encoding.prefetch_line_bytes
        && subtarget.os() == Os::Hsa
    {
        // The instruction prefetcher reads up to three cache lines past the end: they hold `s_code_end`.
        line!(out, "\t.text\n\t.p2alignl {}, {S_CODE_END:#x}", line_bytes.ilog2());
        line!(out, "\t.fill {}, 4, {S_CODE_END:#x}", 3 * line_bytes / 4);
    }
    if matches!(Family::of(subtarget.processor()), Some(Family::Gfx90a | Family::Gfx942)) && subtarget.os() == Os::Hsa {
        // These prefetch sixteen lines of 64 bytes, and have no `s_code_end`.
        line!(out, "\t.text\n\t.p2alignl 6, {S_NOP:#x}\n\t.fill 256, 4, {S_NOP:#x}");
    }
    data::globals(out, module);
    match subtarget.os() {
        Os::Hsa => metadata::hsa(out, module, &entries, &target_id(subtarget), version),
        Os::Pal => descriptor::pal_metadata(out, &entries),
        Os::Mesa | Os::Unknown => {}
    }
    text
}

fn function(out: &mut String, entry: &Entry) {
    let number = entry.number;
    let Compiled { function, subtarget, .. } = entry.compiled;
    let is_launched = function.kind != Kind::Callable;
    if is_launched && matches!(subtarget.os(), Os::Mesa | Os::Unknown) {
        descriptor::config_section(out, entry);
    }
    let name = symbols::name(entry.module, function.source);
    line!(out, "\t.text");
    symbols::declare(out, entry.module, function.source);
    let asked = entry.module.globals[function.source].align.map_or(0, u64::trailing_zeros);
    line!(out, "\t.p2align {}\n\t.type {name},@function\n{name}:", asked.max(if is_launched { 8 } else { 2 }));
    out.push_str(entry.code);
    line!(out, ".Lfunc_end{number}:\n\t.size {name}, .Lfunc_end{number}-{name}");
    if function.kind == Kind::Kernel && subtarget.os() == Os::Hsa {
        descriptor::kernel_descriptor(out, entry, &name);
    }
    let figures = figures_of(entry.compiled, &entry.usage);
    line!(out, "; {} info:", if is_launched { "Kernel" } else { "Function" });
    line!(out, "; TotalNumSgprs: {}\n; NumVgprs: {}", figures.sgprs, figures.vgprs);
    if subtarget.hardware().registers.accumulator.addressable > 0 {
        line!(out, "; NumAgprs: {}\n; TotalNumVgprs: {}", figures.agprs, entry.usage.total_vgprs(subtarget));
    }
    line!(out, "; ScratchSize: {}", figures.scratch_bytes);
    if is_launched {
        line!(out, "; LDSByteSize: {} bytes/workgroup (compile time only)", figures.lds_bytes);
        line!(out, "; Occupancy: {}", figures.occupancy);
    }
}

fn target_id(subtarget: &Subtarget) -> String {
    let processor = subtarget.processor_in_file();
    let mut id = format!("amdgcn-amd-amdhsa--{}", processor.name);
    for (name, support) in [("sramecc", Feature::SrameccSupport), ("xnack", Feature::XnackSupport)] {
        if let Some(on) = subtarget.requested(name).filter(|_| processor.features.contains(support)) {
            id += &format!(":{name}{}", if on { '+' } else { '-' });
        }
    }
    id
}
