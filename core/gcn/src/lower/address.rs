//! Addresses: of globals and stack slots, computed by `getelementptr`, and cast between spaces.

use wavelens_ir::address_space::{
    BUFFER_FAT_POINTER, BUFFER_RESOURCE, CONSTANT_32BIT, FLAT, LOCAL, PRIVATE, REGION, pointer_bits,
};
use wavelens_ir::{self as ir, BinaryOp, CastOp, Flags, GlobalId, Inst, InstId, IntPredicate, Type, Value};

use super::{Lowered, Lowering, unsupported};
use crate::abi::{Inputs, extent};
use crate::isa::{Op, offset_is_legal};
use crate::lir::{IntOp, Known, Node, Opcode, Ty, sign_extend};
use crate::mir::Kind;
use crate::steps::Refusal;

/// What the calling convention promises of the stack pointer, in a lane's bytes.
pub const STACK_ALIGNMENT: u64 = 16;
/// The most scratch memory that hardware gives a lane.
const MAX_FRAME_BYTES: u64 = 131_056;

impl Lowering<'_> {
    pub(super) fn global_address(&mut self, global: GlobalId) -> Lowered<Node> {
        let (space, (_, align)) = (self.module.globals[global].address_space, extent(self.module, global));
        let name = self.module.global_name(global);
        match (space, self.lds.get(&global).copied()) {
            (LOCAL, _) if self.module.globals[global].as_variable().is_none() => {
                unsupported(format_args!("@{name}, an alias of an LDS variable,"))
            }
            (LOCAL, _) if self.has_initial_value(global) => {
                unsupported(format_args!("an initialiser for the LDS variable @{name}"))
            }
            (LOCAL, Some(address)) => Ok(self.dword(address)),
            (LOCAL, None) => {
                // No kernel reaches this function, so no kernel has room for the variable.
                let warning = "local memory global used by non-kernel function".to_owned();
                if self.warnings.iter().all(|(earlier, _)| *earlier != warning) {
                    self.warnings.push((warning, self.builder.origin));
                }
                self.trap();
                Ok(self.dword(0))
            }
            _ if matches!(space, REGION | PRIVATE) || pointer_bits(space) > 64 => {
                unsupported(format_args!("@{name}, a global in address space {space},"))
            }
            _ => {
                let address = self.pure(Opcode::Address(global), Ty::B64, &[]);
                self.assume(address, Known::new(Ty::B64, align - 1, 0));
                Ok(if space == CONSTANT_32BIT { self.low(address) } else { address })
            }
        }
    }

    fn has_initial_value(&self, global: GlobalId) -> bool {
        let initializer = self.module.globals[global].as_variable().and_then(|variable| variable.initializer);
        initializer.is_some_and(|value| !self.module.is_undef_or_poison(value.into()))
    }

    /// The address of a new slot in the frame.
    pub(super) fn stack_slot(&mut self, size: u64, align: u64) -> Lowered<Node> {
        let realigns = align > STACK_ALIGNMENT && self.kind == Kind::Callable;
        let frame = &mut self.machine.frame;
        let offset = u64::from(frame.size).next_multiple_of(if realigns { STACK_ALIGNMENT } else { align });
        let end = offset.saturating_add(size).saturating_add(if realigns { align } else { 0 });
        if end > MAX_FRAME_BYTES {
            return Err(Refusal::new(format!("the stack frame ({end} bytes) exceeds the limit ({MAX_FRAME_BYTES})")));
        }
        (frame.size, frame.uses_scratch) = (end as u32, true);
        let address = self.in_frame(offset);
        if !realigns {
            return Ok(address);
        }
        let raised = self.add(address, align - 1);
        Ok(self.and(raised, align.wrapping_neg()))
    }

    pub(super) fn alloca(&mut self, id: InstId, allocated: Type, align: Option<u64>) -> Lowered<Node> {
        let (inst, types) = (&self.function[id], &self.module.types);
        let count = inst.operands().first().map_or(Some(1), |&count| self.module.as_uint(count));
        let runs_once = self.flow.cycles.innermost(self.function.block_of(id)).is_none();
        let Some(count) = count.filter(|_| runs_once) else {
            return unsupported("an alloca of variable size or in a loop");
        };
        let size = types.alloc_size(allocated).saturating_mul(count.try_into().unwrap_or(u64::MAX));
        let slot = self.stack_slot(size, align.unwrap_or(1).max(types.alignment(allocated).min(4)))?;
        self.cast_between(slot, PRIVATE, types.address_space(inst.ty).unwrap_or(PRIVATE))
    }

    /// Of an instruction's first operand, to the instruction's type.
    pub(super) fn cast_address_space(&mut self, inst: &Inst) -> Lowered {
        let types = [self.type_of(inst.operand(0)), inst.ty];
        let [from, to] = types.map(|ty| self.module.types.address_space(ty).unwrap_or(FLAT));
        self.parts(inst.operand(0))?.into_iter().map(|pointer| self.cast_between(pointer, from, to)).collect()
    }

    /// The null pointer of LDS and of scratch is all ones.
    fn cast_between(&mut self, pointer: Node, from: u32, to: u32) -> Lowered<Node> {
        match (from, to) {
            _ if from == to || pointer_bits(from) == 64 && pointer_bits(to) == 64 => Ok(pointer),
            (FLAT, LOCAL | PRIVATE) => {
                let is_valid = self.compare(IntPredicate::Ne, pointer, 0);
                let offset = self.low(pointer);
                Ok(self.select(is_valid, offset, -1))
            }
            (LOCAL | PRIVATE, FLAT) => {
                self.machine.inputs.extend((from == PRIVATE).then_some(Inputs::FLAT_SCRATCH_INIT));
                let aperture = self.pure(Opcode::Aperture(from), Ty::B32, &[]);
                let flat = self.pair(pointer, aperture);
                let is_valid = self.compare(IntPredicate::Ne, pointer, -1);
                Ok(self.select(is_valid, flat, 0))
            }
            (BUFFER_RESOURCE, BUFFER_FAT_POINTER) => {
                let start = self.dword(0);
                Ok(self.fat_pointer(pointer, start))
            }
            (CONSTANT_32BIT, _) if pointer_bits(to) == 64 => Ok(self.widen_constant_pointer(pointer)),
            (_, CONSTANT_32BIT) if pointer_bits(from) == 64 => Ok(self.low(pointer)),
            _ => unsupported(format_args!("a cast from address space {from} to {to}")),
        }
    }

    pub(super) fn widen_constant_pointer(&mut self, pointer: Node) -> Node {
        let attributes = self.module.header(self.function).attributes.function;
        let high = self.module.attribute_text(attributes, "amdgpu-32bit-address-high-bits").unwrap_or("0");
        let parsed = high.strip_prefix("0x").map_or_else(|| high.parse(), |digits| u32::from_str_radix(digits, 16));
        self.pair(pointer, parsed.unwrap_or(0))
    }

    /// An address as a base and a constant.
    pub(super) fn split_offset(&self, address: Node) -> (Node, i64) {
        let disjoint = |&(base, bits): &(Node, u64)| self.known(base).max() & bits == 0;
        match self.with_constant(address, IntOp::Add).or(self.with_constant(address, IntOp::Or).filter(disjoint)) {
            Some((base, offset)) => (base, sign_extend(offset, self.ty(address).bits())),
            None => (address, 0),
        }
    }

    pub(super) fn element_pointer(&mut self, inst: &Inst, source: Type) -> Lowered {
        let bits = self.scalar_bits(inst.ty);
        if bits > 64 {
            return unsupported("getelementptr on a buffer pointer");
        }
        let bases = self.parts(inst.operand(0))?;
        self.is_making_address = true;
        let addresses = self.moved_addresses(inst, source, &bases, bits);
        self.is_making_address = false;
        addresses
    }

    /// Applies the indices of a `getelementptr` to addresses of this many bits. The constant terms go last, where
    /// memory instructions can take them as an offset.
    pub(super) fn moved_addresses(&mut self, inst: &Inst, source: Type, bases: &[Node], bits: u32) -> Lowered {
        let types = &self.module.types;
        let count = self.lane_count(inst.ty);
        let lane_address = |lane: usize| {
            let (mut base, mut constant) = self.split_offset(bases[lane % bases.len()]);
            let mut ty = None;
            for &index in &inst.operands()[1..] {
                let field = self.module.as_uint(index).unwrap_or(0) as usize;
                let member = ty.map_or(Some(source), |ty| types.member(ty, field as u64)).unwrap_or(source);
                if let Some(structure) = ty.filter(|&ty| types.fields(ty).is_some()) {
                    constant = constant.wrapping_add(types.field_offset(structure, field) as i64);
                } else {
                    let (variable, addend) = self.split_index(index, lane, bits)?;
                    let stride = types.alloc_size(member);
                    constant = constant.wrapping_add(addend.wrapping_mul(stride as i64));
                    let offset = self.mul(variable, stride);
                    base = self.add_offset(base, offset, self.is_divergent(index));
                }
                ty = Some(member);
            }
            let (base, own) = self.split_offset(base);
            Ok(self.add(base, constant.wrapping_add(own)))
        };
        (0..count).map(lane_address).collect()
    }

    /// Keeps an address in the form of a base and one 32-bit offset, which global instructions add for free.
    fn add_offset(&mut self, address: Node, offset: Node, is_divergent: bool) -> Node {
        let sum = self.graph().binary(address, IntOp::Add);
        let subtarget = self.subtarget;
        let fits_instruction = |bytes: u64| offset_is_legal(Op::global_load_dword, bytes as i64, subtarget);
        match sum.filter(|&(_, earlier)| self.ty(address) == Ty::B64 && self.known(earlier).fits(31, false)) {
            _ if self.as_constant(offset) == Some(0) => address,
            // The instruction adds a small constant for free. A larger one is cheaper on the scalar base.
            Some(_) if self.as_constant(offset).is_some_and(fits_instruction) => self.add(address, offset),
            Some((base, earlier)) if self.as_constant(earlier).is_some() || !is_divergent => {
                let base = self.add(base, offset);
                self.add(base, earlier)
            }
            Some((base, earlier)) if self.known(offset).fits(31, false) => {
                let offset = self.add(earlier, offset);
                self.add(base, offset)
            }
            _ => self.add(address, offset),
        }
    }

    /// One lane of a value. A scalar serves every lane.
    fn lane_of(&mut self, value: Value, lane: usize) -> Lowered<Node> {
        self.parts(value).map(|parts| parts[lane % parts.len()])
    }

    /// Whether one lane of an integer is so small that adding another such cannot wrap.
    fn is_small(&mut self, value: Value, lane: usize) -> Lowered<bool> {
        let width = self.scalar_bits(self.type_of(value));
        let node = self.lane_of(value, lane)?;
        Ok(width <= 64 && self.known(node).fits(width.saturating_sub(2), false))
    }

    /// One lane of an index, at the width of the pointer, less a constant that can be added after scaling.
    fn split_index(&mut self, index: Value, lane: usize, bits: u32) -> Lowered<(Node, i64)> {
        let (mut value, mut signed) = (index, true);
        match self.function.definition(index).map(|inst| (&inst.op, inst)) {
            Some((ir::Op::Cast(CastOp::SExt), cast)) => value = cast.operand(0),
            Some((ir::Op::Cast(CastOp::ZExt), cast)) => (value, signed) = (cast.operand(0), false),
            _ => {}
        }
        let width = self.scalar_bits(self.type_of(value));
        let mut addend = 0i64;
        while let Some((sum, constant)) =
            self.function.definition(value).and_then(|sum| Some((sum, self.module.as_int(*sum.operands().get(1)?)?)))
        {
            let no_wrap = if signed { Flags::NSW } else { Flags::NUW };
            let exact = match sum.op {
                _ if !signed && constant < 0 && width < bits || width == 1 => false,
                ir::Op::Binary(BinaryOp::Or) => sum.flags.contains(Flags::DISJOINT),
                ir::Op::Binary(BinaryOp::Add) => {
                    width >= bits
                        || sum.flags.contains(no_wrap)
                        || self.is_small(sum.operand(0), lane)? && self.is_small(sum.operand(1), lane)?
                }
                _ => false,
            };
            if !exact || !self.lane_of(sum.operand(0), lane).map(|rest| self.can_use(rest))? {
                break;
            }
            (value, addend) = (sum.operand(0), addend.wrapping_add(constant as i64));
        }
        let variable = self.lane_of(value, lane)?;
        let variable = self.resize(variable, width, bits, signed);
        let (variable, own) =
            if self.as_constant(variable).is_some() { (variable, 0) } else { self.split_offset(variable) };
        Ok((variable, addend.wrapping_add(own)))
    }
}
