//! The verifier. What it accepts, the passes, the engines and the back end may rely on:
//!
//! - every block ends in its only terminator and begins with its phis, and nothing branches to the entry;
//! - a phi has one entry for each incoming edge, and the same value for edges from the same block;
//! - operands are in the function and dominate their uses, unless the use is unreachable;
//! - operands, results and flags fit their operation, and a call fits its function type;
//! - an [`Intrinsic`](crate::Intrinsic) is called with its own signature, and with constants where it needs them;
//! - convergence tokens obey their static rules.
//!
//! It goes on after an error, and places each at its instruction.

mod calls;
mod convergence;
mod flow;
mod globals;
mod memory;
mod operation;

use std::cell::OnceCell;

use wavelens_model::{Diagnostic, Span};

pub(crate) use self::operation::Operation;
use crate::constants::ConstKind;
use crate::function::{Function, InstId, Value};
use crate::instruction::{Inst, Op};
use crate::limits;
use crate::module::Module;
use crate::print::Printer;
use crate::types::Type;

/// The faults of a module, in its globals and in every function. Empty if it is valid.
pub fn verify_module(module: &Module) -> Vec<Diagnostic> {
    let bodies = module.definitions().flat_map(|function| verify_function(module, function));
    globals::check(module).into_iter().chain(bodies).take(limits::ERRORS).collect()
}

/// The faults of one body, which need not be the one that the module holds. Empty if it is valid.
pub fn verify_function(module: &Module, function: &Function) -> Vec<Diagnostic> {
    let mut verifier = Verifier { module, function, printer: OnceCell::new(), errors: Vec::new() };
    if verifier.structure() {
        verifier.instructions();
        verifier.flow();
    }
    verifier.errors
}

/// What is wrong, if anything.
type Check = Result<(), String>;

fn require(condition: bool, fault: &str) -> Check {
    if condition { Ok(()) } else { Err(fault.to_owned()) }
}

fn check_value_size(module: &Module, ty: Type) -> Check {
    let size = match module.types.measures[ty] {
        Some(measure) if !measure.is_sized => {
            return Err(format!("a value cannot have the opaque type {}", module.type_text(ty)));
        }
        Some(measure) => measure.elements.max(measure.bits / 8),
        None => module.types.vector_len(ty).map_or(0, |_| module.types.bits(ty) / 8),
    };
    if size > limits::VALUE_BYTES {
        return Err(format!("a value of this type is larger than the limit of {} MiB", limits::VALUE_BYTES >> 20));
    }
    require(ty != Type::LABEL, "a label is not a value")
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    /// Made only if there is something to report.
    printer: OnceCell<Printer<'a>>,
    errors: Vec<Diagnostic>,
}

impl<'a> Verifier<'a> {
    fn printer(&self) -> &Printer<'a> {
        self.printer.get_or_init(|| Printer::new(self.module, self.function))
    }

    fn report(&mut self, inst: Option<InstId>, check: Check) {
        if let Err(message) = check
            && self.errors.len() < limits::ERRORS
        {
            let span = inst.map(|inst| self.function[inst].span).filter(|span| *span != Span::default());
            self.errors.push(Diagnostic::error(message).at(span.unwrap_or(self.module.globals[self.function.id].span)));
        }
    }

    fn instructions(&mut self) {
        let (module, function) = (self.module, self.function);
        let mut types = Vec::new();
        for id in function.all_insts() {
            let inst = &function[id];
            types.clear();
            types.extend(inst.operands().iter().map(|&value| function.type_of(module, value)));
            let operation = Operation {
                module,
                op: &inst.op,
                flags: inst.flags,
                ty: inst.ty,
                values: inst.operands(),
                types: &types,
            };
            let check = operation.check().and_then(|()| self.instruction(inst, &types));
            self.report(Some(id), check);
        }
    }

    /// What an [`Operation`] cannot know by itself.
    fn instruction(&self, inst: &Inst, types: &[Type]) -> Check {
        let module = self.module;
        let may_be_wrong = |&&ty: &&Type| !ty.is_common() || ty == Type::LABEL;
        types.iter().chain([&inst.ty]).filter(may_be_wrong).try_for_each(|&ty| check_value_size(module, ty))?;
        let plain_operands = inst.operands().len() - usize::from(inst.callee().is_some());
        inst.operands()[..plain_operands].iter().try_for_each(|&operand| self.plain_operand(operand))?;
        if let Some(node) = module.attachment(&inst.metadata, "range") {
            let is_pairs = |bounds: Vec<u128>| !bounds.is_empty() && bounds.len().is_multiple_of(2);
            let is_wide = module.types.int_bits(module.types.scalar(inst.ty)).is_some_and(|bits| bits > 128);
            require(is_wide || module.metadata_ints(node).is_some_and(is_pairs), "!range must hold pairs of integers")?;
        }
        match &inst.op {
            Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => calls::check(module, inst, site, types),
            Op::Ret => {
                let result = module.types.signature(module.header(self.function).ty).map_or(Type::VOID, |(ty, _)| ty);
                if types.first().copied().unwrap_or(Type::VOID) == result {
                    return Ok(());
                }
                Err(format!("this function must return {}", module.type_text(result)))
            }
            Op::GetElementPtr { source } if !module.types.is_sized(*source) => {
                Err(format!("{} has no size to step by", module.type_text(*source)))
            }
            _ => Ok(()),
        }
    }

    fn plain_operand(&self, operand: Value) -> Check {
        match self.module.as_const(operand) {
            Some(ConstKind::InlineAsm(_)) => Err("inline assembly can only be called".to_owned()),
            Some(&ConstKind::Global(global)) if self.module.globals[global].as_function().is_some() => {
                require(!self.module.global_name(global).starts_with("llvm."), "an intrinsic can only be called")
            }
            _ => Ok(()),
        }
    }
}
