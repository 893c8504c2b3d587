//! Values as nodes: their scalars, constants, and the bits that they have in memory or in registers.

use smallvec::SmallVec;
use wavelens_ir::{Const, ConstKind, FloatKind, Inst, Type, TypeKind, Value};

use super::expand::holder;
use super::{Lowered, Lowering, Parts, unsupported};
use crate::lir::{Builder, Joiner, Node, Ty};

/// Every scalar of a value becomes a node and wants a register.
const MAX_SCALARS: u64 = 4096;
const MAX_INTEGER_BITS: u32 = 2048;

/// `smallvec![node]` without its loop and its test for room, which show in a profile.
fn single(node: Node) -> Parts {
    Parts::from_buf_and_len([node; 2], 1)
}

impl<'a> Lowering<'a> {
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
        if ty.is_common() {
            return Ok(());
        }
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
    pub(super) fn members(&self, ty: Type) -> SmallVec<[(Type, u64); 2]> {
        let types = &self.module.types;
        if !types.is_aggregate(ty) {
            return SmallVec::from_buf_and_len([(ty, 0); 2], usize::from(types.bits(ty) > 0));
        }
        let mut members = SmallVec::new();
        let mut pending = vec![(ty, 0)];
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
    pub(super) fn split_members<'p>(
        &self,
        ty: Type,
        mut parts: &'p [Node],
    ) -> impl Iterator<Item = (Type, u64, &'p [Node])> + use<'p, 'a> {
        let types = &self.module.types;
        self.members(ty).into_iter().map(move |(member, offset)| {
            let own;
            (own, parts) = parts.split_at(types.vector_len(member).unwrap_or(1) as usize);
            (member, offset, own)
        })
    }

    pub(super) fn parts(&mut self, value: Value) -> Lowered {
        match value {
            Value::Inst(inst) if let [node] = self.values[inst][..] => Ok(single(node)),
            Value::Inst(inst) => Ok(Parts::from_slice(&self.values[inst])),
            Value::Param(index) => Ok(Parts::from_slice(&self.params[index as usize])),
            Value::Const(constant) => self.constant_parts(constant),
        }
    }

    /// The node of a scalar value.
    pub(super) fn node(&mut self, value: Value) -> Lowered<Node> {
        if let Some(&[node]) = value.inst().map(|inst| &self.values[inst][..]) {
            return Ok(node);
        }
        match self.parts(value)?[..] {
            [node] => Ok(node),
            _ => unsupported("a vector or aggregate as this operand"),
        }
    }

    /// The nodes of the first `N` values, which are scalars.
    pub(super) fn nodes<const N: usize>(&mut self, values: &[Value]) -> Lowered<[Node; N]> {
        let nodes: Parts = values[..N].iter().map(|&value| self.node(value)).collect::<Lowered>()?;
        Ok(std::array::from_fn(|index| nodes[index]))
    }

    /// An operand that must be a constant.
    pub(super) fn immediate(&self, value: Value) -> Lowered<u64> {
        self.module
            .as_uint(value)
            .map_or_else(|| unsupported("a variable in place of an immediate operand"), |bits| Ok(bits as u64))
    }

    /// Applies an operation to each lane of some operands. A scalar among vectors serves every lane.
    pub(super) fn each_lane<const N: usize>(
        &mut self,
        operands: &[Value],
        mut operation: impl FnMut(&mut Builder, [Node; N]) -> Lowered<Node>,
    ) -> Lowered {
        self.map_lanes(&operands[..N], &mut |b, lanes| operation(b, std::array::from_fn(|index| lanes[index])))
    }

    /// The body of [`Self::each_lane`], which is compiled only once.
    fn map_lanes(
        &mut self,
        operands: &[Value],
        operation: &mut dyn FnMut(&mut Builder, &[Node]) -> Lowered<Node>,
    ) -> Lowered {
        let mut lanes = SmallVec::<[Node; 4]>::new();
        if operands.iter().all(|&operand| self.type_of(operand).is_common_scalar()) {
            for &operand in operands {
                lanes.push(self.node(operand)?);
            }
            return Ok(single(operation(self, &lanes)?));
        }
        let mut parts = SmallVec::<[Parts; 3]>::new();
        for &operand in operands {
            parts.push(self.parts(operand)?);
        }
        let count = parts.iter().map(Parts::len).max().unwrap_or(0);
        let mut results = Parts::new();
        for lane in 0..count {
            lanes.clear();
            parts.iter().for_each(|part| lanes.push(part[if part.len() == 1 { 0 } else { lane }]));
            results.push(operation(self, &lanes)?);
        }
        Ok(results)
    }

    pub(super) fn undefined(&mut self, ty: Type) -> Parts {
        self.filled(ty, |b, ty| b.undef(ty))
    }

    pub(super) fn zeros(&mut self, ty: Type) -> Parts {
        self.filled(ty, |b, ty| b.number(ty, &[], 0))
    }

    fn filled(&mut self, ty: Type, scalar: fn(&mut Builder, Ty) -> Node) -> Parts {
        let mut parts = Parts::new();
        for (member, _) in self.members(ty) {
            let ty = holder(self.scalar_bits(member));
            let lane = scalar(self, ty);
            parts.extend(std::iter::repeat_n(lane, self.lane_count(member)));
        }
        parts
    }

    fn constant_parts(&mut self, constant: Const) -> Lowered {
        let ty = self.module.const_type(constant);
        self.check_type(ty)?;
        let scalar = holder(self.scalar_bits(ty));
        Ok(match self.module.const_kind(constant) {
            ConstKind::Int(bits) | ConstKind::Float(bits) => {
                single(self.number(scalar, &[*bits as u64, (bits >> 64) as u64], 0))
            }
            ConstKind::WideInt(words) => single(self.number(scalar, words, 0)),
            ConstKind::Zero => self.zeros(ty),
            ConstKind::Undef | ConstKind::Poison => self.undefined(ty),
            ConstKind::Aggregate(members) => members
                .iter()
                .map(|&member| self.constant_parts(member))
                .collect::<Lowered<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect(),
            ConstKind::Bytes(bytes) => bytes.iter().map(|&byte| self.dword(u32::from(byte))).collect(),
            ConstKind::Global(global) => single(self.global_address(*global)?),
            ConstKind::Expr { op, flags, operands } => {
                let operands: Vec<Value> = operands.iter().map(|&operand| operand.into()).collect();
                self.compute(&Inst::new(op.clone(), ty, &operands).with_flags(*flags))?
            }
            ConstKind::Metadata(_) => Parts::new(),
            _ => return unsupported("the address of a block or of inline assembly"),
        })
    }

    /// The bits of a scalar or vector, end to end. Those above them in the last dword are undefined.
    pub(super) fn pack(&mut self, ty: Type, lanes: &[Node]) -> Vec<Node> {
        let bits = self.scalar_bits(ty);
        let mut dwords = Vec::new();
        let mut joiner = Joiner::default();
        let is_whole = bits.is_multiple_of(32) || lanes.len() == 1;
        for &lane in lanes {
            let number = self.as_number(lane);
            for (index, dword) in (0..).zip(self.dwords(number)) {
                if is_whole {
                    dwords.push(dword);
                } else {
                    joiner.push(self, dword, (bits - 32 * index).min(32));
                }
            }
        }
        if is_whole { dwords } else { joiner.finish(self) }
    }

    /// [`Self::pack`] of an operand.
    pub(super) fn packed_dwords(&mut self, value: Value) -> Lowered<Vec<Node>> {
        let lanes = self.parts(value)?;
        Ok(self.pack(self.type_of(value), &lanes))
    }

    pub(super) fn unpack(&mut self, ty: Type, dwords: &[Node]) -> Parts {
        let bits = self.scalar_bits(ty);
        if self.lane_count(ty) == 1 {
            let number = self.concat(&dwords[..bits.div_ceil(32) as usize]);
            return single(self.as_scalar(number, bits));
        }
        let mut lanes = Parts::new();
        for lane in 0..self.lane_count(ty) as u32 {
            let field = |start: u32| self.field(dwords, lane * bits + start, (bits - start).min(32));
            let fields: Parts = (0..bits).step_by(32).map(field).collect();
            let number = self.concat(&fields);
            lanes.push(self.as_scalar(number, bits));
        }
        lanes
    }

    pub(super) fn unpack_node(&mut self, ty: Type, node: Node) -> Parts {
        let dwords = self.dwords(node);
        self.unpack(ty, &dwords)
    }

    /// A scalar or vector operand as one run of dwords.
    pub(super) fn packed(&mut self, value: Value) -> Lowered<Node> {
        match self.packed_dwords(value)? {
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
        &mut self,
        operands: &[Value],
        operation: impl Fn(&mut Builder, [Node; N]) -> Node,
    ) -> Lowered {
        self.map_dwords(&operands[..N], &mut |this, dwords| {
            Ok(operation(this, std::array::from_fn(|index| dwords[index])))
        })
    }

    /// Applies an operation to each dword of some operands, which have the type of the result.
    pub(super) fn map_dwords(
        &mut self,
        operands: &[Value],
        operation: &mut dyn FnMut(&mut Self, &[Node]) -> Lowered<Node>,
    ) -> Lowered {
        let packed: Vec<Vec<Node>> =
            operands.iter().map(|&operand| self.packed_dwords(operand)).collect::<Lowered<_>>()?;
        let mut results = Vec::new();
        for index in 0..packed[0].len() {
            let dwords: SmallVec<[Node; 4]> = packed.iter().map(|operand| operand[index]).collect();
            results.push(operation(self, &dwords)?);
        }
        Ok(self.unpack(self.type_of(operands[0]), &results))
    }

    pub(super) fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        self.module.types.float_kind(self.module.types.scalar(ty))
    }
}
