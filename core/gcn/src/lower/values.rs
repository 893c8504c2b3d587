//! Values as nodes: their scalars, constants, and the bits that they have in memory or in registers.

use smallvec::smallvec;
use wavelens_ir::{Const, ConstKind, FloatKind, Inst, IntPredicate, Type, TypeKind, Value};

use super::{Lowered, Lowering, Parts, unsupported};
use crate::lir::{Node, Opcode, Ty};

/// Every scalar of a value becomes a node and wants a register.
const MAX_SCALARS: u64 = 4096;
const MAX_INTEGER_BITS: u32 = 2048;

/// The type of the node that holds a scalar of this width.
pub fn holder(bits: u32) -> Ty {
    if bits == 1 { Ty::Bool } else { Ty::Dwords(bits.div_ceil(32) as u8) }
}

impl Lowering<'_> {
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.function.type_of(self.module, value)
    }

    /// The width of a scalar type, or of a vector's element.
    pub(super) fn scalar_bits(&self, ty: Type) -> u32 {
        self.module.types.bits(self.module.types.scalar(ty)) as u32
    }

    pub(super) fn lane_count(&self, ty: Type) -> usize {
        self.module.types.vector_len(ty).unwrap_or(1) as usize
    }

    pub(super) fn check_type(&self, ty: Type) -> Lowered<()> {
        match self.scalar_count(ty)? {
            ..=MAX_SCALARS => Ok(()),
            _ => unsupported(format_args!("a value of more than {MAX_SCALARS} scalars")),
        }
    }

    pub(super) fn scalar_count(&self, ty: Type) -> Lowered<u64> {
        let types = &self.module.types;
        Ok(match types[ty] {
            TypeKind::Void | TypeKind::Token | TypeKind::Metadata | TypeKind::Label => 0,
            TypeKind::Int(bits) if bits > MAX_INTEGER_BITS => return unsupported(format_args!("the type i{bits}")),
            TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_) => 1,
            TypeKind::Vector { scalable: true, .. } => return unsupported("a scalable vector"),
            TypeKind::Vector { element, len, .. } => self.scalar_count(element)? * u64::from(len),
            TypeKind::Array { element, len } => self.scalar_count(element)?.max(1).saturating_mul(len),
            _ => match types.fields(ty) {
                Some((fields, _)) => fields
                    .iter()
                    .try_fold(0u64, |sum, &field| self.scalar_count(field).map(|count| sum.saturating_add(count)))?,
                None => return unsupported("a value of an opaque or target-specific type"),
            },
        })
    }

    /// The scalars and vectors in a type, each with its offset in memory.
    pub(super) fn members(&self, ty: Type) -> smallvec::SmallVec<[(Type, u64); 2]> {
        let types = &self.module.types;
        let (mut members, mut pending) = (smallvec![], smallvec::SmallVec::<[_; 2]>::from_slice(&[(ty, 0)]));
        while let Some((ty, offset)) = pending.pop() {
            match (&types[ty], types.fields(ty)) {
                (TypeKind::Array { element, len }, _) => {
                    pending
                        .extend((0..*len).rev().map(|index| (*element, offset + index * types.alloc_size(*element))));
                }
                (_, Some((fields, _))) => {
                    let placed = fields
                        .iter()
                        .enumerate()
                        .map(|(index, &field)| (field, offset + types.field_offset(ty, index)));
                    pending.extend(placed.rev());
                }
                _ if types.bits(ty) > 0 => members.push((ty, offset)),
                _ => {}
            }
        }
        members
    }

    /// Each of [`Self::members`] with its share of a value's parts.
    pub(super) fn split_members<'p>(&self, ty: Type, mut parts: &'p [Node]) -> Vec<(Type, u64, &'p [Node])> {
        let take = |(member, offset)| {
            let own;
            (own, parts) = parts.split_at(self.lane_count(member));
            (member, offset, own)
        };
        self.members(ty).into_iter().map(take).collect()
    }

    pub(super) fn parts(&self, value: Value) -> Lowered {
        match value {
            Value::Inst(inst) => Ok(Parts::from_slice(&self.values[inst])),
            Value::Param(index) => Ok(self.params[index as usize].clone()),
            Value::Const(constant) => self.constant_parts(constant),
        }
    }

    /// The node of a scalar value.
    pub(super) fn node(&self, value: Value) -> Lowered<Node> {
        match self.parts(value)?[..] {
            [node] => Ok(node),
            _ => unsupported("a vector or aggregate as this operand"),
        }
    }

    /// An operand that must be a constant.
    pub(super) fn immediate(&self, value: Value) -> Lowered<u64> {
        self.module
            .as_uint(value)
            .map_or_else(|| unsupported("a variable in place of an immediate operand"), |bits| Ok(bits as u64))
    }

    /// Applies an operation to each lane of some operands. A scalar among vectors serves every lane.
    pub(super) fn each_lane<const N: usize>(
        &self,
        operands: &[Value],
        mut operation: impl FnMut([Node; N]) -> Lowered<Node>,
    ) -> Lowered {
        let parts: smallvec::SmallVec<[Parts; 3]> =
            operands[..N].iter().map(|&operand| self.parts(operand)).collect::<Lowered<_>>()?;
        let lanes = parts.iter().map(Parts::len).max().unwrap_or(0);
        (0..lanes).map(|lane| operation(std::array::from_fn(|index| parts[index][lane % parts[index].len()]))).collect()
    }

    pub(super) fn filled(&self, ty: Type, scalar: impl Fn(Ty) -> Node) -> Parts {
        let lanes =
            |(member, _)| std::iter::repeat_n(scalar(holder(self.scalar_bits(member))), self.lane_count(member));
        self.members(ty).into_iter().flat_map(lanes).collect()
    }

    /// An integer from its 64-bit words, with `fill` above them.
    pub(super) fn number(&self, ty: Ty, words: &[u64], fill: u64) -> Node {
        let word = |index: u32| words.get(index as usize).copied().unwrap_or(fill);
        if ty.bits() <= 64 {
            return self.constant(ty, word(0));
        }
        let dwords: Vec<Node> =
            (0..ty.bits() / 32).map(|index| self.dword(word(index / 2) >> (32 * (index % 2)))).collect();
        self.concat(&dwords)
    }

    fn constant_parts(&self, constant: Const) -> Lowered {
        let ty = self.module.const_type(constant);
        self.check_type(ty)?;
        let scalar = || holder(self.scalar_bits(ty));
        Ok(match self.module.const_kind(constant) {
            ConstKind::Int(bits) | ConstKind::Float(bits) => {
                smallvec![self.number(scalar(), &[*bits as u64, (bits >> 64) as u64], 0)]
            }
            ConstKind::WideInt(words) => smallvec![self.number(scalar(), words, 0)],
            ConstKind::Zero => self.filled(ty, |ty| self.number(ty, &[], 0)),
            ConstKind::Undef | ConstKind::Poison => self.filled(ty, |ty| self.undef(ty)),
            ConstKind::Aggregate(members) => members
                .iter()
                .map(|&member| self.constant_parts(member))
                .collect::<Lowered<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect(),
            ConstKind::Bytes(bytes) => bytes.iter().map(|&byte| self.dword(u32::from(byte))).collect(),
            ConstKind::Global(global) => smallvec![self.global_address(*global)?],
            ConstKind::Expr { op, flags, operands } => {
                let operands: Vec<Value> = operands.iter().map(|&operand| operand.into()).collect();
                self.compute(&Inst::new(op.clone(), ty, &operands).with_flags(*flags))?
            }
            ConstKind::Metadata(_) => Parts::new(),
            _ => return unsupported("the address of a block or of inline assembly"),
        })
    }

    /// A condition as 0 or 1, and any other scalar as it is.
    pub(super) fn as_number(&self, scalar: Node) -> Node {
        match (self.ty(scalar), self.op(scalar)) {
            (Ty::Bool, Opcode::Undef) => self.undef(Ty::B32),
            (Ty::Bool, _) => self.choose(scalar, 1, 0),
            _ => scalar,
        }
    }

    /// The inverse of [`Self::as_number`] for a scalar of this width.
    pub(super) fn as_scalar(&self, number: Node, bits: u32) -> Node {
        if bits == 1 { self.compare(IntPredicate::Ne, self.and(self.low(number), 1), 0) } else { number }
    }

    /// The bits of a scalar or vector, end to end. Those above them in the last dword are undefined.
    pub(super) fn pack(&self, ty: Type, lanes: &[Node]) -> Vec<Node> {
        let bits = self.scalar_bits(ty);
        let dwords = lanes.iter().flat_map(|&lane| (0..).zip(self.dwords(self.as_number(lane))));
        if bits.is_multiple_of(32) || lanes.len() == 1 {
            return dwords.map(|(_, dword)| dword).collect();
        }
        self.join_fields(dwords.map(|(index, dword): (u32, Node)| (dword, (bits - 32 * index).min(32))))
    }

    pub(super) fn unpack(&self, ty: Type, dwords: &[Node]) -> Parts {
        let bits = self.scalar_bits(ty);
        if self.lane_count(ty) == 1 {
            return smallvec![self.as_scalar(self.concat(&dwords[..bits.div_ceil(32) as usize]), bits)];
        }
        let lane = |lane: u32| {
            let field = |start: u32| self.field(dwords, lane * bits + start, (bits - start).min(32));
            self.as_scalar(self.concat(&(0..bits).step_by(32).map(field).collect::<Parts>()), bits)
        };
        (0..self.lane_count(ty) as u32).map(lane).collect()
    }

    /// A scalar or vector operand as one run of dwords.
    pub(super) fn packed(&self, value: Value) -> Lowered<Node> {
        match self.pack(self.type_of(value), &self.parts(value)?) {
            dwords if (1..=32).contains(&dwords.len()) => Ok(self.concat(&dwords)),
            _ => unsupported("an operand of this size"),
        }
    }

    /// Whether several lanes of this vector share a dword in registers.
    pub(super) fn is_packed(&self, ty: Type) -> bool {
        self.lane_count(ty) > 1 && matches!(self.scalar_bits(ty), 8 | 16)
    }

    /// Applies an operation to whole dwords of packed vectors.
    pub(super) fn each_dword<const N: usize>(
        &self,
        operands: &[Value],
        operation: impl Fn([Node; N]) -> Node,
    ) -> Lowered {
        let ty = self.type_of(operands[0]);
        let packed: Vec<Vec<Node>> =
            operands[..N].iter().map(|&operand| Ok(self.pack(ty, &self.parts(operand)?))).collect::<Lowered<_>>()?;
        let results: Vec<Node> =
            (0..packed[0].len()).map(|dword| operation(std::array::from_fn(|index| packed[index][dword]))).collect();
        Ok(self.unpack(ty, &results))
    }

    pub(super) fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        self.module.types.float_kind(self.module.types.scalar(ty))
    }
}
