//! Where a kernel's arguments lie in the argument segment.

use wavelens_ir::{FunctionHeader, Module, Type};

use crate::Os;

/// Without a runtime, the segment starts with nine words of launch sizes.
const LEGACY_HEADER_BYTES: u64 = 36;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelArgument {
    /// What lies in the segment: for a `byref` argument, what it points to.
    pub ty: Type,
    pub by_reference: bool,
    /// From the start of the segment.
    pub offset: u64,
    pub size: u64,
    pub align: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelArguments {
    pub explicit: Vec<KernelArgument>,
    /// The offset just after the last explicit argument.
    pub explicit_end: u64,
    /// The offset of the hidden arguments, which `llvm.amdgcn.implicitarg.ptr` points to.
    pub implicit_offset: u64,
}

impl KernelArguments {
    pub fn new(module: &Module, kernel: &FunctionHeader, os: Os) -> Self {
        let base = if os == Os::Unknown { LEGACY_HEADER_BYTES } else { 0 };
        // Alignment counts from the first argument, not from the start of the segment.
        let place = |size: u64, align| size.checked_next_multiple_of(align).unwrap_or(size).saturating_add(base);
        let params = module.types.signature(kernel.ty).map_or(&[][..], |(_, params)| params);
        let (mut explicit, mut explicit_end) = (Vec::with_capacity(params.len()), base);
        for (index, &param) in params.iter().enumerate() {
            let attributes = kernel.attributes.param(index);
            let pointee = module.attribute_type(attributes, "byref");
            let ty = pointee.unwrap_or(param);
            let align = pointee.and(module.attribute_int(attributes, "align")).unwrap_or(module.types.alignment(ty));
            let (offset, size) = (place(explicit_end - base, align), module.types.alloc_size(ty));
            explicit.push(KernelArgument { ty, by_reference: pointee.is_some(), offset, size, align });
            explicit_end = offset.saturating_add(size);
        }
        Self { explicit, explicit_end, implicit_offset: place(explicit_end - base, if os == Os::Hsa { 8 } else { 4 }) }
    }
}
