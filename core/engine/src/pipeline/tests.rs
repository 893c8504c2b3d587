//! Steps that really fail, planted in the plan, and the order in which functions go through it.

use wavelens_gcn::mir::{Function, Operand, Physical};
use wavelens_gcn::verify::Stage;
use wavelens_gcn::{Context, Failure, Step};
use wavelens_model::Config;
use wavelens_wire::Outcome;

use super::plan::{Action, Plan};
use super::{Compilation, History, Job, Snapshot};
use crate::{Input, running_pass};

const SCHEDULER: &str = "machine-scheduler";

const TWO_KERNELS: &str = "
define amdgpu_kernel void @sound(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @doomed(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %triple = mul i32 %id, 3
  store i32 %triple, ptr addrspace(1) %out
  ret void
}";

fn compiled_with(planted: Step, pass: &str) -> Compilation {
    let config = Config::from_flags("-mcpu=gfx900").unwrap();
    let mut plan = Plan::llc(&config, false);
    plan.back_end.iter_mut().find(|step| &*step.pass == pass).unwrap().action = Action::BackEnd(planted);
    let job = Job { snapshots: true, verify_each: true, ..Job::default() };
    Compilation::following(plan, Input::read(TWO_KERNELS.as_bytes()).survey().unwrap(), &config, job).unwrap()
}

fn snapshot<'a>(history: &'a History, step: &str) -> Option<&'a Snapshot> {
    history.steps[history.find(step)?].snapshot.as_ref()
}

#[test]
fn a_panic_in_the_scheduler_is_reported_against_it_and_the_earlier_steps_stay() {
    fn panics(function: &mut Function, _: &mut Context) -> Result<(), Failure> {
        // This is what the page's panic hook passes on.
        assert_eq!(running_pass(), (function.name.clone(), SCHEDULER.into()));
        assert!(function.name != "doomed", "planted");
        Ok(())
    }
    let compilation = compiled_with(Step::rewriting(panics, Stage::Ssa), SCHEDULER);

    let doomed = compilation.function("doomed").unwrap();
    assert_eq!(doomed.outcome, Outcome::InternalError { step: SCHEDULER.into(), reason: "planted".into() });
    assert_eq!(&*doomed.steps.last().unwrap().pass, SCHEDULER);
    assert!(matches!(snapshot(doomed, "legalize"), Some(Snapshot::Legal(_))));
    assert!(matches!(snapshot(doomed, "amdgpu-isel"), Some(Snapshot::Machine(_))));

    assert!(matches!(compilation.function("sound").unwrap().outcome, Outcome::Compiled(_)));
    assert!(compilation.assembly.unwrap().contains("\nsound:"));
}

#[test]
fn bad_code_is_an_internal_error_of_the_step_that_made_it_and_can_be_seen() {
    fn misaligns(function: &mut Function, _: &mut Context) -> Result<(), Failure> {
        let mut insts = function.blocks.values_mut().flat_map(|block| &mut block.insts);
        let store = insts.find(|inst| inst.memory.is_some() && inst.defs.is_empty()).unwrap();
        store.uses[2] = Operand::from(Physical::scalar(1, 2));
        Ok(())
    }
    let pass = "si-shrink-instructions";
    let compilation = compiled_with(Step::rewriting(misaligns, Stage::Allocated), pass);
    let history = compilation.function("sound").unwrap();
    let Outcome::InternalError { step, reason } = &history.outcome else { panic!("{:?}", history.outcome) };
    assert_eq!(step, pass);
    assert!(reason.contains("not aligned"), "{reason}");
    assert!(snapshot(history, pass).unwrap().text(&compilation.module, &history.subtarget).contains("s[1:2]"));
}

/// `@f0` to `@f59`, too long for one batch. Each calls those that `callees` gives, while it holds values in registers.
fn calling(callees: fn(usize) -> Vec<usize>) -> String {
    let define = |index: usize| {
        let sums = (0..index * 2).map(|at| format!("  %v{} = mul i32 %v{at}, %v{}\n", at + 1, at / 2));
        let calls = callees(index).into_iter().map(|callee| format!("  call i32 @f{callee}(i32 %v0)\n"));
        let body: String = sums.chain(calls).collect();
        format!("define i32 @f{index}(i32 %v0) {{\n{body}  ret i32 %v{}\n}}\n", index * 2)
    };
    (0..60).map(define).collect()
}

#[test]
fn a_function_gets_the_same_code_in_a_whole_module_as_alone() {
    let shapes: [fn(usize) -> Vec<usize>; 3] = [
        |index| (index + 1..60).take(1).collect(),
        |index| (2 * index + 1..60).take(2).collect(),
        |index| vec![index / 3 * 3 + (index + 1) % 3],
    ];
    let config = Config::from_flags("-mcpu=gfx900").unwrap();
    for callees in shapes {
        let input = Input::read(calling(callees).as_bytes());
        let compile = |function| {
            Compilation::new(input.survey().unwrap(), &config, Job { function, snapshots: true, ..Job::default() })
        };
        let code = |compilation: &Compilation, name| {
            let history = compilation.function(name).unwrap();
            assert!(matches!(history.outcome, Outcome::Compiled(_)), "{:?}", history.outcome);
            history.snapshot_at(history.steps.len() - 1).1.text(&compilation.module, &history.subtarget)
        };
        let whole = compile(None).unwrap();
        for name in ["f0", "f1", "f14", "f29", "f31", "f58", "f59"] {
            assert_eq!(code(&whole, name), code(&compile(Some(name)).unwrap(), name), "@{name}");
        }
    }
}
