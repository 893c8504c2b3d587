//! The HSA metadata: what a runtime must pass to each kernel.

use wavelens_ir::address_space::{CONSTANT, FLAT, GLOBAL, LOCAL, PRIVATE, REGION};
use wavelens_ir::{FloatKind, Metadata, MetadataId, Module, Type, TypeKind};
use wavelens_model::Feature;
use wavelens_target::KernelArgument;

use super::Entry;
use crate::abi::CodeObjectVersion;
use crate::mir::Kind;

const PRINTF_FORMATS: &str = "llvm.printf.fmts";
/// It is passed if the module has [`PRINTF_FORMATS`].
const PRINTF_BUFFER: &str = "printf_buffer";

/// The hidden arguments of code object version 5: name, offset, size, and the attribute that says it is not read.
const HIDDEN: [(&str, u64, u64, &str); 21] = [
    ("block_count_x", 0, 4, ""),
    ("block_count_y", 4, 4, ""),
    ("block_count_z", 8, 4, ""),
    ("group_size_x", 12, 2, ""),
    ("group_size_y", 14, 2, ""),
    ("group_size_z", 16, 2, ""),
    ("remainder_x", 18, 2, ""),
    ("remainder_y", 20, 2, ""),
    ("remainder_z", 22, 2, ""),
    ("global_offset_x", 40, 8, ""),
    ("global_offset_y", 48, 8, ""),
    ("global_offset_z", 56, 8, ""),
    ("grid_dims", 64, 2, ""),
    (PRINTF_BUFFER, 72, 8, ""),
    ("hostcall_buffer", 80, 8, "amdgpu-no-hostcall-ptr"),
    ("multigrid_sync_arg", 88, 8, "amdgpu-no-multigrid-sync-arg"),
    ("heap_v1", 96, 8, "amdgpu-no-heap-ptr"),
    ("default_queue", 104, 8, "amdgpu-no-default-queue"),
    ("completion_action", 112, 8, "amdgpu-no-completion-action"),
    ("dynamic_lds_size", 120, 4, ""),
    ("queue_ptr", 200, 8, "amdgpu-no-queue-ptr"),
];

const HIDDEN_IN_VERSION_4: [(&str, u64, u64, &str); 8] = [
    ("global_offset_x", 0, 8, ""),
    ("global_offset_y", 8, 8, ""),
    ("global_offset_z", 16, 8, ""),
    (PRINTF_BUFFER, 24, 8, ""),
    ("hostcall_buffer", 24, 8, "amdgpu-no-hostcall-ptr"),
    ("default_queue", 32, 8, "amdgpu-no-default-queue"),
    ("completion_action", 40, 8, "amdgpu-no-completion-action"),
    ("multigrid_sync_arg", 48, 8, "amdgpu-no-multigrid-sync-arg"),
];

/// The user's text as a YAML string. The assembler reads even a quoted word as a number or a truth value if it can.
pub fn text(text: &str) -> String {
    let is_word = |word: &str| word.chars().all(|each| each.is_ascii_alphanumeric() || "_.".contains(each));
    let is_other_type = !text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        || ["y", "n", "yes", "no", "true", "false", "on", "off", "null", "inf", "infinity", "nan"]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text));
    if is_word(text) && !is_other_type {
        return text.to_owned();
    }
    let mut quoted = String::from(if is_other_type { "!str \"" } else { "\"" });
    for each in text.chars() {
        match each {
            '"' | '\\' | ';' | '\0'..' ' | '\x7f' => quoted += &format!("\\x{:02x}", u32::from(each)),
            _ => quoted.push(each),
        }
    }
    quoted + "\""
}

pub fn hsa(out: &mut String, module: &Module, entries: &[Entry], target: &str, version: CodeObjectVersion) {
    let mut kernels = entries.iter().filter(|entry| entry.compiled.function.kind == Kind::Kernel).peekable();
    line!(out, "\t.amdgpu_metadata\n---\namdhsa.kernels:{}", if kernels.peek().is_none() { " []" } else { "" });
    kernels.for_each(|entry| kernel(out, entry));
    if let Some(formats) = named_metadata(module, PRINTF_FORMATS) {
        let formats: Vec<_> = formats.iter().filter_map(|&node| string_at(module, node, 0)).map(text).collect();
        line!(out, "amdhsa.printf:{}", if formats.is_empty() { " []" } else { "" });
        formats.iter().for_each(|format| line!(out, "  - {format}"));
    }
    line!(
        out,
        "amdhsa.target: {target}\namdhsa.version:\n  - 1\n  - {}",
        if version >= CodeObjectVersion::V5 { 2 } else { 1 }
    );
    line!(out, "...\n\t.end_amdgpu_metadata");
}

fn kernel(out: &mut String, entry: &Entry) {
    let (function, subtarget, usage) = (&entry.compiled.function, &entry.compiled.subtarget, &entry.usage);
    let (arguments, hidden_bytes) = (entry.arguments(), entry.hidden_argument_bytes());
    let hidden: &[_] = if entry.version >= CodeObjectVersion::V5 { &HIDDEN } else { &HIDDEN_IN_VERSION_4 };
    let prints = named_metadata(entry.module, PRINTF_FORMATS).is_some();
    let is_passed = |&(name, offset, size, unless): &(&str, u64, u64, &str)| {
        offset + size <= hidden_bytes && entry.attribute(unless).is_none() && (prints || name != PRINTF_BUFFER)
    };
    let mut hidden: Vec<_> = hidden.iter().copied().filter(is_passed).collect();
    // In version 4 the printf buffer takes the place of the hostcall buffer.
    hidden.dedup_by_key(|&mut (_, offset, ..)| offset);
    line!(out, "  - .args:{}", if arguments.explicit.is_empty() && hidden.is_empty() { " []" } else { "" });
    for (index, argument) in arguments.explicit.iter().enumerate() {
        explicit_argument(out, entry, index, argument);
    }
    for (name, offset, size, _) in hidden {
        let offset = arguments.implicit_offset + offset;
        line!(out, "      - .offset: {offset}\n        .size: {size}\n        .value_kind: hidden_{name}");
    }
    let least_alignment = if hidden_bytes > 0 { 8 } else { 4 };
    let numbers = [
        ("group_segment_fixed_size", function.lds_size.into()),
        (
            "kernarg_segment_align",
            arguments.explicit.iter().map(|argument| argument.align).fold(least_alignment, u64::max),
        ),
        ("kernarg_segment_size", entry.argument_bytes()),
        ("max_flat_workgroup_size", subtarget.max_workgroup_size().into()),
        ("private_segment_fixed_size", usage.scratch_bytes.into()),
        ("sgpr_count", usage.total_sgprs(subtarget).into()),
        ("sgpr_spill_count", usage.spills.scalar.into()),
        ("vgpr_count", usage.total_vgprs(subtarget).into()),
        ("vgpr_spill_count", usage.spills.vector.into()),
        ("wavefront_size", subtarget.wave_size().into()),
    ];
    let symbol = &function.name;
    line!(out, "    .name: {}\n    .symbol: {}", text(symbol), text(&format!("{symbol}.kd")));
    numbers.into_iter().for_each(|(key, value)| line!(out, "    .{key}: {value}"));
    if subtarget.hardware().registers.accumulator.addressable > 0 {
        line!(out, "    .agpr_count: {}", usage.agprs);
    }
    if let Some([x, y, z]) = subtarget.required_workgroup_size() {
        line!(out, "    .reqd_workgroup_size:\n      - {x}\n      - {y}\n      - {z}");
    }
    if entry.version >= CodeObjectVersion::V5 {
        line!(out, "    .uses_dynamic_stack: {}", usage.dynamic_stack);
        if subtarget.hardware().descriptor.has_workgroup_processor {
            line!(out, "    .workgroup_processor_mode: {}", u8::from(!subtarget.has(Feature::CuMode)));
        }
        // From LLVM 23 the attribute has no value.
        if matches!(entry.attribute("uniform-work-group-size"), Some("true" | "")) {
            line!(out, "    .uniform_work_group_size: 1");
        }
    }
    source_attributes(out, entry);
}

/// What the source language says of a kernel.
fn source_attributes(out: &mut String, entry: &Entry) {
    let module = entry.module;
    let attachment = |kind| module.attachment(&module.globals[entry.compiled.function.source].metadata, kind);
    let opencl = named_metadata(module, "opencl.ocl.version").and_then(|versions| versions.first());
    if let Some(&[major, minor, ..]) = opencl.and_then(|&node| module.metadata_ints(node)).as_deref() {
        line!(out, "    .language: OpenCL C\n    .language_version:\n      - {major}\n      - {minor}");
    }
    if let Some(&[x, y, z]) = attachment("work_group_size_hint").and_then(|node| module.metadata_ints(node)).as_deref()
    {
        line!(out, "    .workgroup_size_hint:\n      - {x}\n      - {y}\n      - {z}");
    }
    if let Some(node) = attachment("vec_type_hint")
        && let [(_, Metadata::Const(example)), (_, Metadata::Const(signed))] = module.metadata[node].operands[..]
    {
        let is_signed = module.as_uint(signed.into()) != Some(0);
        line!(out, "    .vec_type_hint: {}", opencl_type_name(module, module.const_type(example), is_signed));
    }
    let limits = entry.attribute("amdgpu-max-num-workgroups").into_iter().flat_map(|limits| limits.split(','));
    for (axis, limit) in ['x', 'y', 'z'].into_iter().zip(limits) {
        if let Ok(limit @ 1..) = limit.trim().parse::<u32>()
            && limit != u32::MAX
        {
            line!(out, "    .max_num_workgroups_{axis}: {limit}");
        }
    }
    if entry.attribute("device-init").is_some() {
        line!(out, "    .kind: init");
    } else if entry.attribute("device-fini").is_some() {
        line!(out, "    .kind: fini");
    }
}

fn opencl_type_name(module: &Module, ty: Type, is_signed: bool) -> String {
    let (element, length) = match module.types[ty] {
        TypeKind::Vector { element, len, .. } => (element, len.to_string()),
        _ => (ty, String::new()),
    };
    let sign = if is_signed { "" } else { "u" };
    match module.types[element] {
        TypeKind::Int(8) => format!("{sign}char{length}"),
        TypeKind::Int(16) => format!("{sign}short{length}"),
        TypeKind::Int(32) => format!("{sign}int{length}"),
        TypeKind::Int(64) => format!("{sign}long{length}"),
        TypeKind::Int(bits) => format!("{sign}i{bits}{length}"),
        TypeKind::Float(FloatKind::Half) => format!("half{length}"),
        TypeKind::Float(FloatKind::Float) => format!("float{length}"),
        TypeKind::Float(FloatKind::Double) => format!("double{length}"),
        _ => format!("unknown{length}"),
    }
}

fn named_metadata<'a>(module: &'a Module, name: &str) -> Option<&'a [MetadataId]> {
    module.named_metadata.iter().find(|(known, _)| module.text(*known) == name).map(|(_, nodes)| &nodes[..])
}

fn string_at(module: &Module, node: MetadataId, index: usize) -> Option<&str> {
    match module.metadata[node].operands.get(index)? {
        (_, Metadata::String(text)) => Some(module.text(*text)),
        _ => None,
    }
}

/// The kind of an argument that is a handle of OpenCL's.
fn handle_kind(base_type: &str, qualifiers: &str) -> Option<&'static str> {
    match base_type {
        _ if qualifiers.contains("pipe") => Some("pipe"),
        "sampler_t" => Some("sampler"),
        "queue_t" => Some("queue"),
        "image1d_t"
        | "image1d_array_t"
        | "image1d_buffer_t"
        | "image2d_t"
        | "image2d_array_t"
        | "image2d_array_depth_t"
        | "image2d_array_msaa_t"
        | "image2d_array_msaa_depth_t"
        | "image2d_depth_t"
        | "image2d_msaa_t"
        | "image2d_msaa_depth_t"
        | "image3d_t" => Some("image"),
        _ => None,
    }
}

fn explicit_argument(out: &mut String, entry: &Entry, index: usize, argument: &KernelArgument) {
    let (module, source) = (entry.module, entry.compiled.function.source);
    let described = |kind| string_at(module, module.attachment(&module.globals[source].metadata, kind)?, index);
    let qualifiers = described("kernel_arg_type_qual").unwrap_or_default();
    let handle = handle_kind(described("kernel_arg_base_type").unwrap_or_default(), qualifiers);
    let space = module.types.address_space(argument.ty).filter(|_| handle.is_none() && !argument.by_reference);
    let kind = handle.unwrap_or(match space {
        None => "by_value",
        Some(LOCAL) => "dynamic_shared_pointer",
        Some(_) => "global_buffer",
    });
    line!(out, "      - .offset: {}\n        .size: {}\n        .value_kind: {kind}", argument.offset, argument.size);
    let spaces = [
        (FLAT, "generic"),
        (GLOBAL, "global"),
        (REGION, "region"),
        (LOCAL, "local"),
        (CONSTANT, "constant"),
        (PRIVATE, "private"),
    ];
    if let Some((_, name)) = spaces.into_iter().find(|(each, _)| Some(*each) == space) {
        line!(out, "        .address_space: {name}");
    }
    if space == Some(LOCAL) {
        line!(
            out,
            "        .pointee_align: {}",
            module.attribute_int(entry.header.attributes.param(index), "align").unwrap_or(1)
        );
    }
    let own_name = || Some(module.text(module.body(source)?.params().get(index)?.name?));
    for (key, value) in
        [("name", described("kernel_arg_name").or_else(own_name)), ("type_name", described("kernel_arg_type"))]
    {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            line!(out, "        .{key}: {}", text(value));
        }
    }
    if let Some(access @ ("read_only" | "write_only" | "read_write")) = described("kernel_arg_access_qual") {
        line!(out, "        .access: {access}");
    }
    let has = |attribute| module.has_attribute(entry.header.attributes.param(index), attribute);
    if has("noalias") && (has("readonly") || has("readnone")) {
        line!(out, "        .actual_access: read_only");
    } else if has("noalias") && has("writeonly") {
        line!(out, "        .actual_access: write_only");
    }
    for qualifier in ["const", "restrict", "volatile", "pipe"] {
        if qualifiers.split(' ').any(|each| each == qualifier) {
            line!(out, "        .is_{qualifier}: true");
        }
    }
}
