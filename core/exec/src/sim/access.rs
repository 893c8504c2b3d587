//! Loads, stores and atomics: their addresses, and what they move.

use smallvec::SmallVec;
use wavelens_gcn::isa::{Flags, Format, Op, Type};
use wavelens_gcn::mir::{File, Inst, Operand, Physical};

use super::lane::{Lane, Mnemonic, Mode, Operation};
use super::registers::{Registers, decisive, extend_sign, low_bits, physical, rearrange};
use super::spaces::{Spaces, advanced};
use super::{Stop, atomic};
use crate::fault::FaultKind;
use crate::launch::lanes_of;
use crate::memory::{Flat, Word};

/// The bit of a buffer resource's last dword that interleaves the lanes, as the stack does.
pub const ADD_LANE_ID: u64 = 1 << 23;

#[derive(Clone, Debug)]
pub struct Access {
    format: Format,
    /// The vector part of the address, and the scalar ones: a base or a resource, and an offset.
    address: Operand,
    base: Operand,
    scalar_offset: Operand,
    is_indexed: bool,
    has_vector_offset: bool,
    offset: i32,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Load(SmallVec<[Piece; 4]>),
    Store(SmallVec<[Piece; 4]>),
    Atomic { name: Mnemonic, operation: Operation, data: [Operand; 2], result: Option<Physical> },
}

/// At most a dword, moved between memory and one register.
#[derive(Clone, Copy, Debug)]
struct Piece {
    register: Physical,
    /// From the access's address.
    offset: u32,
    size: usize,
    /// Whether it is the first of a contiguous run. A compiler may have widened a load by the others.
    leads: bool,
    is_signed: bool,
    /// For a `d16` access, the shift of its half.
    half: Option<u32>,
}

fn pieces(op: Op, register: Physical, offset: u32) -> impl Iterator<Item = Piece> {
    let has = |words: &[&str]| op.name().split('_').any(|word| words.contains(&word));
    let size = if has(&["u8", "i8", "b8", "ubyte", "sbyte", "byte"]) {
        1
    } else if has(&["u16", "i16", "b16", "ushort", "sshort", "short"]) {
        2
    } else {
        4
    };
    let (is_signed, half) =
        (has(&["i8", "i16", "sbyte", "sshort"]), has(&["d16"]).then(|| 16 * u32::from(has(&["hi"]))));
    (0..register.width).map(move |part| Piece {
        register: Physical { index: register.index + u16::from(part), width: 1, ..register },
        offset: offset + 4 * u32::from(part),
        size,
        leads: part == 0,
        is_signed,
        half,
    })
}

fn halves(register: Physical) -> [Physical; 2] {
    let width = register.width / 2;
    [0, width].map(|start| Physical { index: register.index + u16::from(start), width, ..register })
}

impl Access {
    /// `None` if the instruction is not modelled.
    pub fn decode(inst: &Inst) -> Option<Self> {
        let (op, format, modifiers) = (inst.op, inst.op.format(), &inst.modifiers);
        let (address, data, base, scalar_offset) = match (format, &inst.uses[..]) {
            _ if op.name().contains("_format_") => return None,
            (Format::Smem, &[base, offset]) => (Operand::Off, &[][..], base, offset),
            (Format::Ds | Format::Flat, [address, data @ ..]) => (*address, data, Operand::Off, Operand::Off),
            (Format::Global | Format::Scratch, [address, data @ .., base]) => (*address, data, *base, Operand::Off),
            (Format::Buffer, [data @ .., address, base, offset]) => (*address, data, *base, *offset),
            _ => return None,
        };
        let result = inst.defs.first().and_then(|&reg| physical(reg));
        let data: SmallVec<[Physical; 2]> =
            data.iter().chain(&inst.tied).filter_map(|&operand| physical(operand)).collect();
        let moved = |registers: &[Physical]| {
            let stride = 4 * u32::from(registers[0].width) * if op.name().contains("st64") { 64 } else { 1 };
            let offsets = if op.has(Flags::PAIRED) { [modifiers.offset as u8, modifiers.offset1] } else { [0, 0] };
            let runs = registers.iter().zip(offsets);
            runs.flat_map(|(&register, offset)| pieces(op, register, u32::from(offset) * stride)).collect()
        };
        let kind = if op.has(Flags::ATOMIC) {
            let (name, operation) = atomic::decode(op)?;
            let data = if name.stem == "cmpswap" { halves(data[0]) } else { [data[0], data[data.len() - 1]] };
            let result = result.map(|result| Physical { width: data[0].width, ..result });
            Kind::Atomic { name, operation, data: data.map(Operand::from), result }
        } else if op.has(Flags::STORES) {
            Kind::Store(moved(&data))
        } else if op.has(Flags::PAIRED) {
            Kind::Load(moved(&halves(result?)))
        } else {
            Kind::Load(moved(&[result?]))
        };
        let offset = if op.has(Flags::PAIRED) { 0 } else { modifiers.offset };
        let (is_indexed, has_vector_offset) = (modifiers.idxen, modifiers.offen);
        Some(Self { format, address, base, scalar_offset, is_indexed, has_vector_offset, offset, kind })
    }

    /// Says whether it reached LDS, and whether any other memory.
    pub fn run(
        &self,
        registers: &mut Registers,
        spaces: &mut Spaces,
        stack: &Stack,
        mode: Mode,
    ) -> Result<[bool; 2], Stop> {
        let lanes = if self.format == Format::Smem { 1 } else { registers.exec() };
        if lanes == 0 {
            return Ok([false; 2]);
        }
        let addressing = self.addressing(registers, stack)?;
        let mut reached = [false; 2];
        for lane in lanes_of(lanes) {
            let mut run_lane = || {
                let (place, room) = self.place(&addressing, registers, lane)?;
                reached[usize::from(!matches!(place, Flat::Shared(_)))] = true;
                if matches!(place, Flat::Private(_)) && !self.format.is_buffer() {
                    stack.check_flat_scratch(registers)?;
                }
                self.transfer(place, room, lane, registers, spaces, mode)
            };
            run_lane().map_err(|stop| if self.format == Format::Smem { stop } else { stop.in_lane(lane) })?;
        }
        Ok(reached)
    }

    /// The part of the address that all lanes share.
    fn addressing(&self, registers: &Registers, stack: &Stack) -> Result<Addressing, Stop> {
        let scalar = |operand| decisive(registers.read(operand, 0), "an address");
        let (base, scalar_offset) = (scalar(self.base)?, scalar(self.scalar_offset)?);
        let Some(resource) = physical(self.base).filter(|base| base.width == 4 && base.file == File::Scalar) else {
            let is_constant = matches!(self.scalar_offset, Operand::Const(_));
            let offset = if is_constant { Type::B32.signed(scalar_offset) as u64 } else { scalar_offset };
            return Ok(Addressing::Linear(base.wrapping_add(offset).wrapping_add(self.offset as u64)));
        };
        let rest = scalar(halves(resource)[1].into())?;
        let (start, stride) = (base & low_bits(48), base >> 48 & 0x3fff);
        if rest >> 32 & ADD_LANE_ID == 0 {
            return Ok(Addressing::Buffer { start, scalar_offset, stride, records: rest & low_bits(32) });
        }
        // A scalar offset into the stack counts the bytes of all lanes.
        let within = (start + scalar_offset).wrapping_sub(stack.base) as i32;
        Ok(Addressing::Stack((within / registers.wave_size as i32).wrapping_add(self.offset) as u32))
    }

    /// A lane's address, and how many bytes from there a buffer's range check lets through.
    #[inline]
    fn place(&self, addressing: &Addressing, registers: &Registers, lane: usize) -> Result<(Flat, u64), Stop> {
        let own = decisive(registers.read(self.address, lane), "an address")?;
        let place = match *addressing {
            Addressing::Linear(shared) => match (self.format, shared.wrapping_add(own)) {
                (Format::Ds, address) => Flat::Shared(address as u32),
                (Format::Scratch, address) => Flat::Private(address as u32),
                // The aperture is chosen before the offset is added.
                (Format::Flat, _) => advanced(Flat::of(own), shared as u32),
                (Format::Smem, address) => Flat::Global(address & !3),
                (_, address) => Flat::Global(address),
            },
            Addressing::Stack(shared) => Flat::Private(shared.wrapping_add(own as u32)),
            Addressing::Buffer { start, scalar_offset, stride, records } => {
                let (index, own) = if self.is_indexed { (own & low_bits(32), own >> 32) } else { (0, own) };
                let offset =
                    u64::from((if self.has_vector_offset { own as u32 } else { 0 }).wrapping_add(self.offset as u32));
                let by_records = if index < records { u64::MAX } else { 0 };
                let room = if self.is_indexed && stride != 0 {
                    by_records
                } else {
                    records.saturating_sub(offset + scalar_offset)
                };
                return Ok((Flat::Global(start + scalar_offset + index * stride + offset), room));
            }
        };
        Ok((place, u64::MAX))
    }

    #[inline]
    fn transfer(
        &self,
        place: Flat,
        room: u64,
        lane: usize,
        registers: &mut Registers,
        spaces: &mut Spaces,
        mode: Mode,
    ) -> Result<(), Stop> {
        let fits = |piece: &Piece| u64::from(piece.offset) + piece.size as u64 <= room;
        match &self.kind {
            Kind::Load(pieces) => {
                for piece in pieces {
                    let loaded = if fits(piece) {
                        spaces.load(advanced(place, piece.offset), lane, piece.size)
                    } else {
                        Ok(Word::known(0))
                    };
                    let mut word = if piece.leads { loaded? } else { loaded.unwrap_or(Word::UNWRITTEN) };
                    if piece.is_signed {
                        word = rearrange(word, |bits| extend_sign(bits, 8 * piece.size as u32));
                    }
                    match (piece.register.file, piece.half) {
                        (File::Scalar, _) => registers.set_scalar(piece.register, word),
                        (File::Vector, None) => registers.write(piece.register, lane, word),
                        (File::Vector, Some(shift)) => {
                            let vgpr = &mut registers.vectors[usize::from(piece.register.index)];
                            vgpr.merge(lane, rearrange(word, |bits| bits << shift), !(0xffff << shift));
                        }
                    }
                }
            }
            Kind::Store(pieces) => {
                for piece in pieces.iter().filter(|piece| fits(piece)) {
                    let word =
                        rearrange(registers.read(piece.register.into(), lane), |bits| bits >> piece.half.unwrap_or(0));
                    spaces.store(advanced(place, piece.offset), lane, piece.size, word)?;
                }
            }
            Kind::Atomic { name, operation, data, result } => {
                let (size, mut old) = (name.operand.bits as usize / 8, Word::known(0));
                if size as u64 <= room {
                    old = spaces.load(place, lane, size)?;
                    let [b, c] = data.map(|data| registers.read(data, lane));
                    let (new, _) =
                        Lane::new(*name, mode.for_atomics()).evaluate([old, b, c, Word::known(0)], operation);
                    spaces.store(place, lane, size, new)?;
                }
                result.iter().for_each(|&result| registers.write(result, lane, old));
            }
        }
        Ok(())
    }
}

enum Addressing {
    Linear(u64),
    Stack(u32),
    Buffer { start: u64, scalar_offset: u64, stride: u64, records: u64 },
}

/// Where a wave's scratch memory lies, which its code must work out from the registers that it is given.
#[derive(Clone, Copy, Debug)]
pub struct Stack {
    pub base: u64,
}

impl Stack {
    pub const FLAT_SCRATCH: Physical = Physical::scalar(Physical::FLAT_SCRATCH, 2);

    fn check_flat_scratch(self, registers: &Registers) -> Result<(), Stop> {
        if registers.scalar(Self::FLAT_SCRATCH) == Word::known(self.base) {
            return Ok(());
        }
        Err(Stop::new(
            FaultKind::Undefined,
            "private memory is reached through flat_scratch, which has not been set up",
        ))
    }
}
