//! Instructions.

use super::writer::Writer;
use crate::function::{Block, InstId, Value};
use crate::instruction::{Access, CallSite, Flags, Funclet, Inst, Op, Ordering};
use crate::types::{Type, TypeKind};

impl Writer<'_> {
    /// The opcode with its flags and predicate.
    pub fn opcode(&mut self, op: &Op, mut flags: Flags) {
        self.push(op.keyword());
        if flags.contains(Flags::INBOUNDS) {
            flags -= Flags::NUSW;
        }
        for (word, flag) in Flags::KEYWORDS {
            if flags.contains(flag) {
                self.word(word);
                flags -= flag;
            }
        }
        match op {
            Op::ICmp(predicate) => self.word(predicate.keyword()),
            Op::FCmp(predicate) => self.word(predicate.keyword()),
            _ => {}
        }
    }

    fn word(&mut self, word: &str) {
        self.push(" ");
        self.push(word);
    }

    /// What the operation itself adds after the operands.
    pub fn suffix(&mut self, op: &Op, ty: Type) {
        match op {
            Op::Cast(_) | Op::VaArg => {
                self.push(if *op == Op::VaArg { ", " } else { " to " });
                self.ty(ty);
            }
            Op::ShuffleVector(mask) => self.shuffle_mask(mask, ty),
            Op::ExtractValue(indices) | Op::InsertValue(indices) => {
                indices.iter().for_each(|index| put!(self.out, ", {index}"));
            }
            Op::Alloca { align, .. } => {
                self.alignment(", ", *align);
                self.address_space(", ", self.module.types.address_space(ty).unwrap_or(0));
            }
            Op::CmpXchg { access, failure, .. } => self.access(access, Some(*failure)),
            _ => op.access().into_iter().for_each(|access| self.access(access, None)),
        }
    }

    fn access(&mut self, access: &Access, failure: Option<Ordering>) {
        if let Some(scope) = access.scope {
            self.push(" syncscope(");
            self.quoted(self.module.text(scope));
            self.push(")");
        }
        for ordering in [access.ordering, failure].into_iter().flatten() {
            self.word(ordering.keyword());
        }
        self.alignment(", ", access.align);
    }

    fn shuffle_mask(&mut self, mask: &[Option<u32>], ty: Type) {
        let scalable = matches!(self.module.types[ty], TypeKind::Vector { scalable: true, .. });
        put!(self.out, ", <{}{} x i32> ", if scalable { "vscale x " } else { "" }, mask.len());
        if mask.iter().all(|lane| *lane == Some(0)) {
            self.push("zeroinitializer");
        } else if mask.iter().all(Option::is_none) {
            self.push("poison");
        } else {
            self.push("<");
            self.commas(mask, |writer, lane| match lane {
                Some(index) => put!(writer.out, "i32 {index}"),
                None => writer.push("i32 poison"),
            });
            self.push(">");
        }
    }

    fn typed_label(&mut self, block: Block) {
        self.push("label ");
        self.block(block);
    }

    fn labels(&mut self, blocks: &[Block]) {
        self.push(" [");
        self.commas(blocks.iter().copied(), Self::typed_label);
        self.push("]");
    }

    fn typed_values(&mut self, values: &[Value]) {
        self.commas(values.iter().copied(), Self::typed_value);
    }

    /// `line_break` stands wherever LLVM would begin a new line.
    pub fn inst(&mut self, id: InstId, inst: &Inst, line_break: &str) {
        if inst.ty != Type::VOID {
            self.value(id.into());
            self.push(" = ");
        }
        if let Some(tail) = inst.op.call_site().and_then(|site| site.tail) {
            put!(self.out, "{} ", tail.keyword());
        }
        self.opcode(&inst.op, inst.flags);
        match (&inst.op, inst.operands()) {
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
                self.push(" ");
                self.typed_value(left);
                self.push(", ");
                self.value(right);
            }
            (Op::Call(site) | Op::Invoke(site) | Op::CallBr(site), _) => self.call(inst, site),
            (Op::Phi, _) => self.phi(inst),
            (Op::Ret, []) => self.push(" void"),
            (Op::Switch, _) => self.switch(inst, line_break),
            (Op::LandingPad { cleanup }, _) => self.landing_pad(inst, *cleanup),
            (Op::Funclet(kind), [pad, arguments @ ..]) => self.funclet(*kind, *pad, arguments, inst.blocks()),
            _ => self.operands(inst),
        }
        self.attachments(", ", &inst.metadata);
    }

    /// The common form: modifiers, perhaps a type, typed operands, labels, and a suffix.
    fn operands(&mut self, inst: &Inst) {
        let access = inst.op.access().copied().unwrap_or_default();
        self.push_if(matches!(inst.op, Op::Load(_) | Op::Store(_)) && access.ordering.is_some(), " atomic");
        self.push_if(matches!(inst.op, Op::CmpXchg { weak: true, .. }), " weak");
        self.push_if(access.volatile, " volatile");
        if let Op::AtomicRmw(op, _) = inst.op {
            self.word(op.keyword());
        }
        let mut separator = " ";
        let leading_type = match inst.op {
            Op::Load(_) => Some(inst.ty),
            Op::GetElementPtr { source: ty } | Op::Alloca { allocated: ty, .. } => Some(ty),
            _ => None,
        };
        if let Some(ty) = leading_type {
            self.push(std::mem::replace(&mut separator, ", "));
            self.ty(ty);
        }
        for &operand in inst.operands() {
            self.push(std::mem::replace(&mut separator, ", "));
            self.typed_value(operand);
        }
        if inst.op == Op::IndirectBr {
            self.push(",");
            return self.labels(inst.blocks());
        }
        for &block in inst.blocks() {
            self.push(std::mem::replace(&mut separator, ", "));
            self.typed_label(block);
        }
        self.suffix(&inst.op, inst.ty);
    }

    fn phi(&mut self, inst: &Inst) {
        self.push(" ");
        self.ty(inst.ty);
        self.push(" ");
        self.commas(inst.incoming(), |writer, (block, value)| {
            writer.push("[ ");
            writer.value(value);
            writer.push(", ");
            writer.block(block);
            writer.push(" ]");
        });
    }

    fn switch(&mut self, inst: &Inst, line_break: &str) {
        for (index, (block, value)) in inst.incoming().enumerate() {
            self.push(if index == 0 { " " } else { line_break });
            self.push_if(index > 0 && line_break != " ", "  ");
            self.typed_value(value);
            self.push(", ");
            self.typed_label(block);
            self.push_if(index == 0, " [");
        }
        self.push(line_break);
        self.push("]");
    }

    fn call(&mut self, inst: &Inst, site: &CallSite) {
        let Some(callee) = inst.callee() else { return };
        self.convention(site.convention);
        self.attributes(site.attributes.result);
        self.address_space(" ", self.module.types.address_space(self.type_of(callee)).unwrap_or(0));
        self.push(" ");
        let variadic = matches!(self.module.types[site.function_type], TypeKind::Function { variadic: true, .. });
        self.ty(if variadic { site.function_type } else { inst.ty });
        self.push(" ");
        self.value(callee);
        self.push("(");
        self.commas(inst.arguments().iter().enumerate(), |writer, (index, &argument)| {
            writer.ty(writer.type_of(argument));
            writer.attributes(site.attributes.param(index));
            writer.push(" ");
            writer.value(argument);
        });
        let in_variadic = self.body.is_some_and(|(function, _)| {
            matches!(self.module.types[self.module.header(function).ty], TypeKind::Function { variadic: true, .. })
        });
        let forwards = in_variadic && site.tail == Some(crate::instruction::TailCall::MustTail);
        self.end_parameters(inst.arguments().len(), forwards);
        self.function_attributes(site.attributes.function);
        if !site.bundles.is_empty() {
            self.push(" [ ");
            self.commas(inst.bundles(), |writer, (tag, values)| {
                writer.quoted(writer.module.text(tag));
                writer.push("(");
                writer.typed_values(values);
                writer.push(")");
            });
            self.push(" ]");
        }
        if let [next, others @ ..] = inst.blocks() {
            self.push(" to ");
            self.typed_label(*next);
            match inst.op {
                Op::Invoke(_) => self.unwind(others.first()),
                _ => self.labels(others),
            }
        }
    }

    fn unwind(&mut self, target: Option<&Block>) {
        self.push(" unwind ");
        match target {
            Some(&block) => self.typed_label(block),
            None => self.push("to caller"),
        }
    }

    fn landing_pad(&mut self, inst: &Inst, cleanup: bool) {
        self.push(" ");
        self.ty(inst.ty);
        self.push_if(cleanup, " cleanup");
        for &clause in inst.operands() {
            self.push(if self.module.types.is_aggregate(self.type_of(clause)) { " filter " } else { " catch " });
            self.typed_value(clause);
        }
    }

    fn funclet(&mut self, kind: Funclet, pad: Value, arguments: &[Value], blocks: &[Block]) {
        self.push(if matches!(kind, Funclet::CatchRet | Funclet::CleanupRet) { " from " } else { " within " });
        self.value(pad);
        match kind {
            Funclet::CatchSwitch { unwinds_to_caller } => {
                let (handlers, target) = blocks.split_at(blocks.len() - usize::from(!unwinds_to_caller));
                self.labels(handlers);
                self.unwind(target.first());
            }
            Funclet::CatchPad | Funclet::CleanupPad => {
                self.push(" [");
                self.typed_values(arguments);
                self.push("]");
            }
            Funclet::CatchRet => {
                self.push(" to ");
                self.commas(blocks.iter().copied(), Self::typed_label);
            }
            Funclet::CleanupRet => self.unwind(blocks.first()),
        }
    }
}
