//! Branches, returns and exception handling.

use super::{Parser, Result};
use crate::function::Block;
use crate::instruction::{Funclet, Inst, Op};
use crate::types::Type;

impl Parser<'_> {
    fn next_label(&mut self) -> Result<Block> {
        self.expect(b',')?;
        self.label()
    }

    /// `[label %a, label %b]`
    pub(super) fn labels(&mut self) -> Result<Vec<Block>> {
        self.expect(b'[')?;
        self.list(b']', Self::label)
    }

    pub(super) fn ret(&mut self) -> Result<Inst> {
        let value = match self.any_type()? {
            Type::VOID => None,
            ty => Some(self.value(ty)?),
        };
        Ok(Inst::new(Op::Ret, Type::VOID, value.as_slice()))
    }

    pub(super) fn branch(&mut self) -> Result<Inst> {
        if self.word() == "label" {
            return Ok(Inst::new(Op::Br, Type::VOID, &[]).with_blocks(&[self.label()?]));
        }
        let (_, condition) = self.typed_value()?;
        Ok(Inst::new(Op::Br, Type::VOID, &[condition]).with_blocks(&[self.next_label()?, self.next_label()?]))
    }

    pub(super) fn switch(&mut self) -> Result<Inst> {
        let (_, value) = self.typed_value()?;
        let mut inst = Inst::new(Op::Switch, Type::VOID, &[value]).with_blocks(&[self.next_label()?]);
        self.expect(b'[')?;
        while !self.eat(b']') {
            inst.operands.push(self.typed_constant()?.into());
            inst.blocks.push(self.next_label()?);
        }
        Ok(inst)
    }

    pub(super) fn indirect_branch(&mut self) -> Result<Inst> {
        let (_, address) = self.typed_value()?;
        self.expect(b',')?;
        Ok(Inst::new(Op::IndirectBr, Type::VOID, &[address]).with_blocks(&self.labels()?))
    }

    pub(super) fn landing_pad(&mut self) -> Result<Inst> {
        let ty = self.value_type()?;
        let mut inst = Inst::new(Op::LandingPad { cleanup: self.eat_word("cleanup") }, ty, &[]);
        while self.eat_word("catch") || self.eat_word("filter") {
            inst.operands.push(self.typed_constant()?.into());
        }
        Ok(inst)
    }

    /// `None` for `unwind to caller`.
    fn unwind_target(&mut self) -> Result<Option<Block>> {
        self.expect_word("unwind")?;
        if self.eat_word("to") { self.expect_word("caller").map(|()| None) } else { self.label().map(Some) }
    }

    pub(super) fn funclet(&mut self, opcode: &str) -> Result<Inst> {
        let is_return = opcode.ends_with("ret");
        self.expect_word(if is_return { "from" } else { "within" })?;
        let (mut operands, mut blocks) = (vec![self.value(Type::TOKEN)?], Vec::new());
        let kind = match opcode {
            "catchswitch" => {
                blocks = self.labels()?;
                let target = self.unwind_target()?;
                blocks.extend(target);
                Funclet::CatchSwitch { unwinds_to_caller: target.is_none() }
            }
            "catchret" => {
                self.expect_word("to")?;
                blocks.push(self.label()?);
                Funclet::CatchRet
            }
            "cleanupret" => {
                blocks.extend(self.unwind_target()?);
                Funclet::CleanupRet
            }
            _ => {
                self.expect(b'[')?;
                operands.extend(self.list(b']', |parser| Ok(parser.typed_value()?.1))?);
                if opcode == "catchpad" { Funclet::CatchPad } else { Funclet::CleanupPad }
            }
        };
        Ok(Inst::new(Op::Funclet(kind), if is_return { Type::VOID } else { Type::TOKEN }, &operands)
            .with_blocks(&blocks))
    }
}
