//! Loads, stores and memory intrinsics, in pieces that single instructions can do.

use smallvec::SmallVec;
use wavelens_analysis::underlying_object;
use wavelens_ir::address_space::{BUFFER_FAT_POINTER, CONSTANT, CONSTANT_32BIT, FLAT, GLOBAL, LOCAL, PRIVATE};
use wavelens_ir::{self as ir, CastOp, ConstKind, Flags, Inst, Intrinsic, Type, Value};

use super::{Lowered, Lowering, Parts, unsupported};
use crate::abi::{uses_flat_scratch, widest_access};
use crate::isa::{Op, offset_range};
use crate::lir::{Access, Detail, Known, Node, Opcode, Ty};
use crate::mir::{Memory, MemoryScope};

/// A longer copy or fill is a loop by now.
const MAX_INLINE_BYTES: u64 = 4096;

/// Where an access goes.
#[derive(Clone, Copy)]
pub struct Place {
    /// Behind a buffer fat pointer, the resource in which `base` is an offset.
    pub resource: Option<Node>,
    pub base: Node,
    pub offset: i64,
    pub align: u64,
    pub memory: Memory,
    /// The scalar unit may load it: the address is uniform, and nothing has written the memory.
    pub scalar: bool,
}

impl Place {
    pub fn at(self, offset: u64) -> Self {
        let align = if offset == 0 { self.align } else { self.align.min(1 << offset.trailing_zeros()) };
        Self { offset: self.offset.wrapping_add(offset as i64), align, ..self }
    }
}

impl Lowering<'_> {
    /// What `syncscope` names, and whether it orders one address space only.
    pub(super) fn memory_order(&self, access: &ir::Access) -> Lowered<Memory> {
        let name = access.scope.map_or("", |name| self.module.text(name));
        let (scope, one_address_space) =
            name.strip_suffix("one-as").map_or((name, false), |scope| (scope.trim_end_matches('-'), true));
        let scope = match scope {
            "" => MemoryScope::System,
            "agent" | "cluster" => MemoryScope::Agent,
            "workgroup" => MemoryScope::Workgroup,
            "wavefront" => MemoryScope::Wave,
            "singlethread" => MemoryScope::Thread,
            _ => return unsupported(format_args!("syncscope(\"{name}\")")),
        };
        Ok(Memory {
            volatile: access.volatile,
            ordering: access.ordering,
            scope,
            one_address_space,
            ..Memory::default()
        })
    }

    pub(super) fn place_at(&self, address: Node, align: u64, address_space: u32) -> Place {
        let (base, offset) = self.split_offset(address);
        Place {
            resource: None,
            base,
            offset,
            align,
            memory: Memory { address_space, ..Memory::default() },
            scalar: false,
        }
    }

    pub(super) fn place(&mut self, inst: &Inst, pointer: Value, access: &ir::Access, ty: Type) -> Lowered<Place> {
        let (address, space) =
            (self.node(pointer)?, self.module.types.address_space(self.type_of(pointer)).unwrap_or(FLAT));
        let align = access.align.unwrap_or(self.module.types.alignment(ty));
        let mut place = match space {
            CONSTANT_32BIT => {
                let address = self.widen_constant_pointer(address);
                self.place_at(address, align, CONSTANT)
            }
            FLAT | GLOBAL | LOCAL | CONSTANT | PRIVATE => self.place_at(address, align, space),
            BUFFER_FAT_POINTER => self.fat_place(pointer, align)?,
            10.. => self.place_at(address, align, GLOBAL),
            _ => return unsupported(format_args!("memory in address space {space}")),
        };
        // The base of a flat address chooses the memory, so it must lie in the same object.
        let inbounds =
            |gep: &&Inst| matches!(gep.op, ir::Op::GetElementPtr { .. }) && gep.flags.contains(Flags::INBOUNDS);
        let gep = self.function.definition(pointer).filter(inbounds);
        if space == FLAT && gep.is_none_or(|gep| self.node(gep.operand(0)) != Ok(place.base)) {
            place.base = address;
            place.offset = 0;
        }
        let says = |kind| self.module.attachment(&inst.metadata, kind).is_some();
        let address_space = place.memory.address_space;
        let invariant = matches!(inst.op, ir::Op::Load(_))
            && access.is_simple()
            && (address_space == CONSTANT || says("invariant.load"));
        let object = self.identified_object(pointer);
        place.memory =
            Memory { address_space, invariant, nontemporal: says("nontemporal"), object, ..self.memory_order(access)? };
        let unwritten = invariant || access.is_simple() && says("amdgpu.noclobber");
        place.scalar = unwritten && matches!(address_space, GLOBAL | CONSTANT) && !self.is_divergent(pointer);
        Ok(place)
    }

    /// A number for the stack slot or the variable that a pointer leads into.
    fn identified_object(&self, pointer: Value) -> Option<u32> {
        let object = underlying_object(self.module, self.function, pointer);
        match (object, self.module.as_const(object)) {
            (Value::Inst(inst), _) if matches!(self.function[inst].op, ir::Op::Alloca { .. }) => {
                Some(2 * inst.as_u32())
            }
            // Variables of unknown size all start at the same address.
            (_, Some(&ConstKind::Global(global))) if crate::abi::extent(self.module, global).0 > 0 => {
                Some(2 * global.as_u32() + 1)
            }
            _ => None,
        }
    }

    /// Splits off as much of the offset as the instruction can hold. Neighbours then share the rest.
    pub(super) fn fit(&mut self, place: Place, bytes: u32) -> (Node, Access) {
        let (mut base, mut offset) = (place.base, place.offset);
        let space = place.memory.address_space;
        let typical = match space {
            _ if place.scalar => Op::s_load_dword,
            FLAT => Op::flat_load_dword,
            LOCAL => Op::ds_read_b32,
            PRIVATE if uses_flat_scratch(self.subtarget) => Op::scratch_load_dword,
            PRIVATE => Op::buffer_load_dword,
            _ => Op::global_load_dword,
        };
        if let Some(constant) = self.as_constant(base).filter(|_| self.ty(base) == Ty::B32) {
            (base, offset) = (self.dword(0), i64::from((constant as i32).wrapping_add(offset as i32)));
        }
        let range = offset_range(typical, self.subtarget);
        let immediate = match space {
            // These check or mask the base before they add to it.
            _ if place.scalar && (offset % i64::from(bytes.min(4)) != 0 || offset < 0) => 0,
            PRIVATE if offset < 0 || typical == Op::scratch_load_dword && !self.known(base).fits(31, false) => 0,
            _ if i32::try_from(offset).is_ok_and(|offset| range.contains(&offset)) => offset,
            FLAT | LOCAL if offset < 0 => 0,
            _ => offset & i64::from(*range.end()),
        };
        if space == PRIVATE {
            self.machine.frame.uses_scratch = true;
        }
        let (bytes, align) = (bytes as u8, place.align.min(16) as u8);
        let (memory, scalar) = (place.memory, place.scalar);
        let access =
            Access { memory, offset: immediate as i32, second_offset: None, bytes, align, signed: false, scalar };
        (self.add(base, offset.wrapping_sub(immediate)), access)
    }

    fn load_piece(&mut self, place: Place, bytes: u32, signed: bool) -> Node {
        let (base, access) = self.fit(place, bytes);
        let ty = Ty::Dwords(bytes.div_ceil(4) as u8);
        let node = self.effect(Opcode::Load, ty, &[base], Some(Detail::Access(Access { signed, ..access })));
        let data = self.edit(node);
        data.has_effect = place.memory.volatile || place.memory.ordering.is_some();
        if bytes < 4 {
            data.known =
                if signed { data.known.signed_in(8 * bytes) } else { Known::at_most(ty, (1 << (8 * bytes)) - 1) };
        }
        node
    }

    /// The sizes and places of the instructions that an access takes.
    fn pieces(&self, place: Place, bytes: u32) -> Lowered<SmallVec<[(u32, u32); 2]>> {
        let (mut pieces, mut done) = (SmallVec::new(), 0);
        while done < bytes {
            let size = match place.scalar {
                true => 1 << (bytes - done).min(64).ilog2(),
                false => widest_access(
                    self.subtarget,
                    place.memory.address_space,
                    bytes - done,
                    place.at(done.into()).align.min(16) as u32,
                ),
            };
            pieces.push((done, size));
            done += size;
        }
        let torn = pieces.len() > 1 && place.memory.ordering.is_some() && place.memory.address_space != PRIVATE;
        if torn { unsupported("an atomic access of this size and alignment") } else { Ok(pieces) }
    }

    /// The dwords that hold `bytes` bytes of memory.
    pub(super) fn load_bytes(&mut self, mut place: Place, bytes: u32, signed: bool) -> Lowered<Vec<Node>> {
        if let Some(addressing) = self.fat_addressing(place) {
            return self.load_from_buffer(bytes, &addressing);
        }
        if place.scalar && (place.align < 4 || !bytes.is_multiple_of(4)) {
            let aligned_base = self.known(place.base).trailing_zeros() >= 2;
            if place.memory.address_space == CONSTANT && (aligned_base || place.align >= 4) {
                self.note(
                    "widen-scalar-load",
                    "The scalar unit loads whole dwords, so it reads those around the value.",
                );
                let skip = if aligned_base { place.offset.rem_euclid(4) as u32 } else { 0 };
                let whole = Place { offset: place.offset - i64::from(skip), align: 4, ..place };
                let dwords = self.load_bytes(whole, (skip + bytes).next_multiple_of(4), false)?;
                return Ok((0..bytes)
                    .step_by(4)
                    .map(|at| self.field(&dwords, 8 * (skip + at), 8 * (bytes - at).min(4)))
                    .collect());
            }
            let is_narrow = matches!(bytes, 1 | 2) && place.align >= bytes.into();
            place.scalar = is_narrow && Op::s_load_u8.is_available(self.subtarget, self.options);
        }
        let pieces = self.pieces(place, bytes)?;
        let signed = signed && pieces.len() == 1;
        let mut fields = Vec::new();
        for (at, size) in pieces {
            let piece = self.load_piece(place.at(at.into()), size, signed && size < 4);
            fields.extend(self.dwords(piece).into_iter().map(|dword| (dword, 8 * size.min(4))));
        }
        Ok(self.join_fields(fields))
    }

    pub(super) fn store_bytes(&mut self, place: Place, dwords: &[Node], bytes: u32) -> Lowered<()> {
        if let Some(addressing) = self.fat_addressing(place) {
            return self.store_to_buffer(dwords, bytes, &addressing);
        }
        let place = Place { scalar: false, ..place };
        for (at, size) in self.pieces(place, bytes)? {
            let value = self.bytes_of(dwords, at, size);
            if self.op(value) != Opcode::Undef || place.memory.volatile || place.memory.ordering.is_some() {
                let (base, access) = self.fit(place.at(at.into()), size);
                self.effect(Opcode::Store, Ty::NONE, &[base, value], Some(Detail::Access(access)));
            }
        }
        Ok(())
    }

    pub(super) fn load_value(&mut self, place: Place, ty: Type, signed: bool) -> Lowered {
        let mut parts = Parts::new();
        for (member, offset) in self.members(ty) {
            let bytes = self.module.types.store_size(member) as u32;
            let dwords = self.load_bytes(place.at(offset), bytes, signed)?;
            parts.extend(self.unpack(member, &dwords));
        }
        Ok(parts)
    }

    pub(super) fn load_instruction(&mut self, inst: &Inst, access: &ir::Access) -> Lowered {
        let users = self.origin.map_or(&[][..], |load| self.function.users(load));
        let extends_sign = |&user| matches!(self.function[user].op, ir::Op::Cast(CastOp::SExt | CastOp::SiToFp));
        let signed = matches!(inst.ty, Type::I8 | Type::I16) && users.iter().all(extends_sign);
        let place = self.place(inst, inst.operand(0), access, inst.ty)?;
        let parts = self.load_value(place, inst.ty, signed)?;
        // Outside its range the value is poison, and a `freeze` would make ordinary bits of that.
        let holds = |_: &_| !self.has_freeze || self.module.attachment(&inst.metadata, "noundef").is_some();
        let range = self.module.attachment(&inst.metadata, "range").filter(holds);
        let range = range.and_then(|node| self.module.metadata_ints(node));
        match (range.as_deref(), &parts[..]) {
            (Some(&[low, high]), &[value])
                if low < high && matches!(inst.ty, Type::I16 | Type::I32 | Type::I64) && !signed =>
            {
                let bits = self.scalar_bits(inst.ty);
                let value = self.extend(value, bits, false);
                let bound = Known::at_most(self.ty(value), (high - 1) as u64);
                Ok(smallvec::smallvec![self.assume(value, bound)])
            }
            _ => Ok(parts),
        }
    }

    pub(super) fn store_instruction(&mut self, inst: &Inst, access: &ir::Access) -> Lowered<()> {
        let ty = self.type_of(inst.operand(0));
        let place = self.place(inst, inst.operand(1), access, ty)?;
        let parts = self.parts(inst.operand(0))?;
        self.store_value(place, ty, &parts)
    }

    pub(super) fn store_value(&mut self, place: Place, ty: Type, parts: &[Node]) -> Lowered<()> {
        for (member, offset, lanes) in self.split_members(ty, parts) {
            let (mut dwords, bits) = (self.pack(member, lanes), self.module.types.bits(member) as u32);
            if let Some(last) = dwords.last_mut().filter(|_| !bits.is_multiple_of(8)) {
                *last = self.extend(*last, bits % 32, false);
            }
            self.store_bytes(place.at(offset), &dwords, bits.div_ceil(8))?;
        }
        Ok(())
    }

    /// `memcpy`, `memmove` and `memset` of a constant length.
    pub(super) fn memory_intrinsic(&mut self, inst: &Inst, intrinsic: Intrinsic) -> Lowered<()> {
        let length = self.module.as_uint(inst.operand(2)).filter(|&length| length <= MAX_INLINE_BYTES.into());
        let Some(length) = length.map(|length| length as u32) else {
            return unsupported("a long or variable memory intrinsic");
        };
        let volatile = self.immediate(inst.operand(3))? == 1;
        if matches!(intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline) {
            let byte = self.node(inst.operand(1))?;
            let byte = self.extend(byte, 8, false);
            let fill = self.mul(byte, 0x0101_0101);
            let to = self.argument_place(inst, 0, volatile)?;
            return self.store_bytes(to, &vec![fill; length.div_ceil(4) as usize], length);
        }
        let to = self.argument_place(inst, 0, volatile)?;
        let from = self.argument_place(inst, 1, volatile)?;
        self.copy_bytes(to, from, length, if intrinsic == Intrinsic::Memmove { length.max(1) } else { 64 })
    }

    /// Where a call's argument points, with the alignment that the call gives it.
    fn argument_place(&mut self, inst: &Inst, index: usize, volatile: bool) -> Lowered<Place> {
        let align =
            inst.op.call_site().and_then(|site| self.module.attribute_int(site.attributes.param(index), "align"));
        self.place(inst, inst.operand(index), &ir::Access { align, volatile, ..ir::Access::default() }, Type::I8)
    }

    /// Loads `step` bytes at a time before it stores them.
    pub(super) fn copy_bytes(&mut self, to: Place, from: Place, length: u32, step: u32) -> Lowered<()> {
        (0..length).step_by(step as usize).try_for_each(|at| {
            let bytes = (length - at).min(step);
            let dwords = self.load_bytes(from.at(at.into()), bytes, false)?;
            self.store_bytes(to.at(at.into()), &dwords, bytes)
        })
    }
}
