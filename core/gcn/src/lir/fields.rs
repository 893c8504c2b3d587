//! Runs of bits within dwords: extending them, cutting them out and joining them.

use smallvec::SmallVec;

use super::{Builder, IntOp, Node, Opcode, Ty, low_bits};
use crate::isa::Op;

/// `bits` bits of a dword, from bit `offset`.
#[derive(Clone, Copy)]
struct Field {
    source: Node,
    offset: u32,
    bits: u32,
}

impl Builder<'_> {
    /// Fills the bits above the low `bits` with zeros or with copies of the sign.
    pub fn extend(&self, value: Node, bits: u32, signed: bool) -> Node {
        if self.known(value).fits(bits, signed) {
            value
        } else if !signed {
            self.and(value, low_bits(bits))
        } else if bits > 32 {
            self.pair(self.low(value), self.extend(self.high(value), bits - 32, true))
        } else if self.ty(value) == Ty::B64 {
            self.widen(self.extend(self.low(value), bits, true), true)
        } else {
            self.unary(IntOp::SignExtend(bits as u8), self.only_low_bits(value, bits))
        }
    }

    /// A dword as 64 bits.
    pub fn widen(&self, value: Node, signed: bool) -> Node {
        self.pair(value, if signed { self.ashr(value, 31) } else { self.dword(0) })
    }

    /// A node with the same low `bits`, less the work that only set the bits above them.
    pub fn only_low_bits(&self, mut value: Node, bits: u32) -> Node {
        let wanted = low_bits(bits);
        loop {
            let keeps = match self.op(value) {
                Opcode::Int(IntOp::And) => wanted & !self.known(self.arg(value, 1)).ones == 0,
                Opcode::Int(IntOp::Or | IntOp::Xor) => wanted & self.known(self.arg(value, 1)).max() == 0,
                Opcode::Int(IntOp::SignExtend(from)) => bits <= from.into(),
                Opcode::Int(IntOp::Pack) => bits <= 16,
                _ => false,
            };
            if !keeps {
                return value;
            }
            value = self.arg(value, 0);
        }
    }

    /// The low dword of the pair `high:low` shifted right, by an amount modulo 32.
    pub fn funnel(&self, high: Node, low: Node, amount: Node) -> Node {
        match self.as_constant(amount).map(|amount| amount % 32) {
            Some(0) => low,
            Some(amount) if self.as_constant(high).or(self.as_constant(low)).is_some() => {
                self.or(self.shl(high, 32 - amount), self.lshr(low, amount))
            }
            _ => self.valu(Op::v_alignbit_b32, Ty::B32, &[high, low, self.only_low_bits(amount, 5)]),
        }
    }

    /// At most 32 bits of a run of dwords, from bit `offset`. The bits above them are undefined.
    pub fn field(&self, dwords: &[Node], offset: u32, bits: u32) -> Node {
        let (index, shift) = ((offset / 32) as usize, offset % 32);
        let low = dwords[index];
        match self.op(low) {
            _ if shift + bits > 32 => self.funnel(dwords[index + 1], low, self.dword(shift)),
            Opcode::Undef => low,
            Opcode::Int(IntOp::Pack) if shift >= 16 => self.field(&[self.arg(low, 1)], shift - 16, bits),
            _ if shift == 0 => self.only_low_bits(low, bits),
            _ => self.lshr(self.only_low_bits(low, shift + bits), shift),
        }
    }

    fn trace(&self, value: Node, bits: u32) -> Field {
        let value = self.only_low_bits(value, bits);
        match self.with_constant(value, IntOp::LShr).or(self.with_constant(value, IntOp::AShr)) {
            Some((source, offset)) if offset as u32 + bits <= 32 => Field { source, offset: offset as u32, bits },
            _ => Field { source: value, offset: 0, bits },
        }
    }

    /// Lays values of at most 32 bits end to end, the first lowest. The bits above the last are undefined.
    pub fn join_fields(&self, values: impl IntoIterator<Item = (Node, u32)>) -> Vec<Node> {
        let (mut dwords, mut fields, mut filled) = (Vec::new(), SmallVec::<[Field; 4]>::new(), 0);
        for (value, bits) in values {
            let mut rest = self.trace(value, bits);
            while rest.bits > 0 {
                let field = Field { bits: rest.bits.min(32 - filled), ..rest };
                match fields.last_mut() {
                    Some(last) if last.source == field.source && last.offset + last.bits == field.offset => {
                        last.bits += field.bits
                    }
                    _ => fields.push(field),
                }
                rest = Field { offset: rest.offset + field.bits, bits: rest.bits - field.bits, ..rest };
                filled = (filled + field.bits) % 32;
                if filled == 0 {
                    dwords.push(self.assemble(&std::mem::take(&mut fields)));
                }
            }
        }
        dwords.extend((filled > 0).then(|| self.assemble(&fields)));
        dwords
    }

    fn assemble(&self, fields: &[Field]) -> Node {
        let value = |field: &Field| self.field(&[field.source], field.offset, field.bits);
        match fields {
            [only] => value(only),
            [low @ Field { bits: 16, .. }, high] => self.binary(IntOp::Pack, value(low), value(high)),
            _ => {
                let (mut dword, mut position) = (self.dword(0), 0);
                for (index, field) in fields.iter().enumerate() {
                    let clean = if index + 1 == fields.len() {
                        value(field)
                    } else {
                        self.extend(value(field), field.bits, false)
                    };
                    dword = self.or(self.shl(clean, position), dword);
                    position += field.bits;
                }
                dword
            }
        }
    }
}
