//! Interprocedural register allocation: a caller may keep values in any register that its callee is known not to write.

use wavelens_ir::{GlobalId, Linkage, RemarkKind};

use crate::Context;
use crate::abi::{Callee, Convention, RETURN_ADDRESS};
use crate::isa::Op;
use crate::mir::{Detail, Function, Kind, PerClass, Physical, RegClass};

const RULE: &str = "callee-registers";

/// What the callers of this allocated function may rely on.
pub fn summarise(function: &Function, convention: Convention) -> Callee {
    if function.kind != Kind::Callable {
        return convention.into();
    }
    let mut untouched_from = PerClass::<u8>::default();
    let mut raise = |class: RegClass, end: u8| untouched_from[class] = untouched_from[class].max(end);
    for inst in function.blocks.values().flat_map(|block| &block.insts) {
        for register in inst.defs.iter().filter_map(|def| def.physical()) {
            let class = register.class;
            let is_numbered = class.is_per_lane() || register.index < Physical::VCC;
            let last_lost = register.indices().rev().find(|&index| !convention.preserves(class, index));
            if let Some(index) = last_lost.filter(|_| is_numbered && !register.overlaps(RETURN_ADDRESS)) {
                raise(class, u8::try_from(index + 1).unwrap_or(u8::MAX));
            }
        }
        if let Detail::Call(callee) = inst.modifiers.detail {
            RegClass::ALL.into_iter().for_each(|class| raise(class, callee.untouched_from[class]));
        }
    }
    Callee { convention, untouched_from }
}

/// Gives each direct call of a function that is already compiled what is known of it.
pub fn narrow_calls(function: &mut Function, context: &mut Context) {
    if function.frame.calls.is_empty() || !context.optimise || !context.options.is_enabled(RULE) {
        return;
    }
    let calls = function.blocks.values_mut().flat_map(|block| &mut block.insts).filter(|inst| inst.op == Op::p_call);
    for call in calls {
        let Some(id) = call.origin.and_then(|origin| context.module.callee(&context.source[origin])) else { continue };
        let Some(&callee) = context.callees.and_then(|known| known.get(&id)).filter(|_| is_final(context, id)) else {
            continue;
        };
        if callee == call.callee() {
            continue;
        }
        call.modifiers.detail = Detail::Call(callee);
        let module = context.module;
        context.remark(RemarkKind::Applied, RULE, Some(call), || {
            let name = module.global_name(id);
            let first = callee.untouched_from.vector;
            format!("@{name} is compiled first, and leaves the VGPRs from v{first} up as it found them.")
        });
    }
}

/// Whether the code that runs is the one compiled here. The linker may take any copy of an inline function.
fn is_final(context: &Context, callee: GlobalId) -> bool {
    matches!(context.module.globals[callee].linkage, Linkage::External | Linkage::Internal | Linkage::Private)
}
