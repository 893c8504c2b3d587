//! Instructions that compute a value.

use smallvec::SmallVec;
use wavelens_model::{Span, UnknownName};

use super::{Parser, Result, fail};
use crate::instruction::{BinaryOp, CastOp, Flags, FloatPredicate, Inst, IntPredicate, Op};
use crate::types::{Type, TypeKind};

const OPCODES: &str = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem fneg trunc \
    zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast addrspacecast icmp fcmp \
    select freeze phi getelementptr alloca load store atomicrmw cmpxchg fence extractelement insertelement \
    shufflevector extractvalue insertvalue call tail musttail notail va_arg ret br switch indirectbr invoke callbr \
    landingpad resume unreachable catchswitch catchpad cleanuppad catchret cleanupret";

/// Whether an instruction can begin with this word.
pub fn is_opcode(word: &str) -> bool {
    OPCODES.split(' ').any(|opcode| opcode == word)
}

impl Parser<'_> {
    /// An instruction from its opcode to its last operand; `None` if it turned out to be a debug record.
    pub(super) fn instruction(&mut self) -> Result<Option<Inst>> {
        let (span, opcode) = (self.token.span, self.word());
        match opcode {
            "" => return self.expected("an instruction"),
            "call" | "tail" | "musttail" | "notail" | "invoke" | "callbr" => return self.call(),
            _ => self.advance(),
        };
        let flags = self.flags();
        let inst = match opcode {
            "load" => self.load(),
            "store" => self.store(),
            "getelementptr" => self.element_pointer(),
            "br" => self.branch(),
            "phi" => self.phi(),
            "icmp" => self.keyword(IntPredicate::from_keyword, "a predicate").and_then(|p| self.compare(Op::ICmp(p))),
            "fcmp" => self.keyword(FloatPredicate::from_keyword, "a predicate").and_then(|p| self.compare(Op::FCmp(p))),
            "select" => self.select(),
            "fneg" => self.unary(Op::FNeg),
            "freeze" => self.unary(Op::Freeze),
            "alloca" => self.alloca(),
            "atomicrmw" => self.atomic_rmw(),
            "cmpxchg" => self.compare_exchange(),
            "fence" => self.fence(),
            "va_arg" => self.va_arg(),
            "extractelement" | "insertelement" => self.element_access(opcode == "insertelement"),
            "shufflevector" => self.shuffle(),
            "extractvalue" | "insertvalue" => self.member_access(opcode == "insertvalue"),
            "ret" => self.ret(),
            "switch" => self.switch(),
            "indirectbr" => self.indirect_branch(),
            "unreachable" => Ok(Inst::new(Op::Unreachable, Type::VOID, &[])),
            "resume" => self.typed_value().map(|(_, value)| Inst::new(Op::Resume, Type::VOID, &[value])),
            "landingpad" => self.landing_pad(),
            "catchswitch" | "catchpad" | "cleanuppad" | "catchret" | "cleanupret" => self.funclet(opcode),
            "bitinsert" | "bitextract" => fail(span, format!("{opcode}, of LLVM's byte types, is not supported")),
            _ => self.binary_or_cast(opcode, span),
        };
        Ok(Some(inst?.with_flags(flags)))
    }

    pub(super) fn flags(&mut self) -> Flags {
        let mut flags = Flags::empty();
        loop {
            let next = self.word();
            let Some((_, flag)) = Flags::KEYWORDS.iter().find(|(word, _)| *word == next) else { return flags };
            flags |= *flag;
            self.advance();
        }
    }

    fn binary_or_cast(&mut self, opcode: &str, span: Span) -> Result<Inst> {
        if let Some(op) = BinaryOp::from_keyword(opcode) {
            return self.binary(Op::Binary(op));
        }
        let Some(op) = CastOp::from_keyword(opcode) else {
            return fail(span, UnknownName::new("instruction", opcode, OPCODES.split(' ')).to_string());
        };
        self.eat_nonnull(&Op::Cast(op));
        let (from, value) = self.typed_value()?;
        self.expect_word("to")?;
        let to = self.value_type()?;
        // Bytes are read as integers, and unlike those they can be bitcast to and from pointers.
        let is_pointer = |ty| self.module.types.address_space(ty).is_some();
        let op = match (op, is_pointer(from), is_pointer(to)) {
            (CastOp::Bitcast, true, false) if self.has_byte_types() => CastOp::PtrToInt,
            (CastOp::Bitcast, false, true) if self.has_byte_types() => CastOp::IntToPtr,
            _ => op,
        };
        Ok(Inst::new(Op::Cast(op), to, &[value]))
    }

    /// The flag of an `addrspacecast` only grants optimisations, and is dropped.
    pub(super) fn eat_nonnull(&mut self, op: &Op) {
        if matches!(op, Op::Cast(CastOp::AddrSpaceCast)) {
            self.eat_word("nonnull");
        }
    }

    fn unary(&mut self, op: Op) -> Result<Inst> {
        let (ty, value) = self.typed_value()?;
        Ok(Inst::new(op, ty, &[value]))
    }

    fn binary(&mut self, op: Op) -> Result<Inst> {
        let (ty, left) = self.typed_value()?;
        self.expect(b',')?;
        Ok(Inst::new(op, ty, &[left, self.value(ty)?]))
    }

    fn compare(&mut self, op: Op) -> Result<Inst> {
        let mut inst = self.binary(op)?;
        inst.ty = self.module.types.with_element(inst.ty, Type::I1);
        Ok(inst)
    }

    fn select(&mut self) -> Result<Inst> {
        let (_, condition) = self.typed_value()?;
        self.expect(b',')?;
        let (ty, if_true) = self.typed_value()?;
        Ok(Inst::new(Op::Select, ty, &[condition, if_true, self.next_value()?]))
    }

    fn phi(&mut self) -> Result<Inst> {
        let mut phi = Inst::new(Op::Phi, self.value_type()?, &[]);
        let mut more = self.at(b'[');
        while more {
            self.expect(b'[')?;
            phi.operands.push(self.value(phi.ty)?);
            self.expect(b',')?;
            phi.blocks.push(self.block()?);
            self.expect(b']')?;
            more = self.eat_operand_comma();
        }
        Ok(phi)
    }

    fn va_arg(&mut self) -> Result<Inst> {
        let (_, list) = self.typed_value()?;
        self.expect(b',')?;
        Ok(Inst::new(Op::VaArg, self.value_type()?, &[list]))
    }

    fn element_access(&mut self, insert: bool) -> Result<Inst> {
        let (ty, vector) = self.typed_value()?;
        let second = self.next_value()?;
        Ok(match insert {
            true => Inst::new(Op::InsertElement, ty, &[vector, second, self.next_value()?]),
            false => Inst::new(Op::ExtractElement, self.module.types.scalar(ty), &[vector, second]),
        })
    }

    fn shuffle(&mut self) -> Result<Inst> {
        let (ty, first) = self.typed_value()?;
        let second = self.next_value()?;
        self.expect(b',')?;
        let start = self.token.span;
        let mask = self.typed_constant()?;
        let lanes = self.shuffle_mask(self.since(start), mask)?;
        let ty = self.module.types.with_element(self.module.const_type(mask), self.module.types.scalar(ty));
        Ok(Inst::new(Op::ShuffleVector(lanes), ty, &[first, second]))
    }

    fn member_access(&mut self, insert: bool) -> Result<Inst> {
        let (ty, aggregate) = self.typed_value()?;
        let member = if insert { Some(self.next_value()?) } else { None };
        self.expect(b',')?;
        let (mut indices, mut member_type) = (SmallVec::new(), ty);
        while indices.is_empty() || self.eat_operand_comma() {
            let span = self.token.span;
            let index: u32 = self.number()?;
            member_type = match self.module.types.member(member_type, index.into()) {
                Some(inner) => inner,
                None if matches!(self.module.types[member_type], TypeKind::NamedStruct(_))
                    && !self.module.types.named.contains_key(&member_type) =>
                {
                    return fail(span, format!("the type {} is not defined", self.module.type_text(member_type)));
                }
                None => return fail(span, format!("{} has no member {index}", self.module.type_text(member_type))),
            };
            indices.push(index);
        }
        Ok(match member {
            Some(member) => Inst::new(Op::InsertValue(indices), ty, &[aggregate, member]),
            None => Inst::new(Op::ExtractValue(indices), member_type, &[aggregate]),
        })
    }
}
