//! The queries that the page asks.

use wavelens_driver::Session;
use wavelens_driver::protocol::*;

use crate::fixtures::{SINKS, ask, session, unit};

fn diff(session: &mut Session, unit: &Unit, step: &str, window: Window) -> Diff {
    ask!(session, Diff, Query::Diff { before: unit.at(step, Side::Before), after: unit.at(step, Side::After), window })
}

fn line<'a>(diff: &'a Diff, start: &str) -> &'a Line {
    diff.rows.iter().filter_map(|row| row.right.as_ref()).find(|line| line.text.trim().starts_with(start)).unwrap()
}

#[test]
fn a_sunk_instruction_is_a_move_whose_ends_find_each_other() {
    let (mut session, unit) = (session(SINKS), unit("-passes=sink", "k"));
    let pipeline = ask!(session, Pipeline, Query::Pipeline { unit: unit.clone() });
    assert_eq!((&*pipeline.suggested_step, pipeline.steps[1].changes), ("sink", 2));

    let diff = diff(&mut session, &unit, "sink", Window::default());
    let mut moved = Vec::new();
    for (number, row) in (0..).zip(&diff.rows) {
        match row.change {
            Change::MovedTo(to) => {
                assert_eq!(diff.rows[to as usize].change, Change::MovedFrom(number));
                moved.push(row.left.as_ref().unwrap().text.trim());
            }
            other => assert!(matches!(other, Change::Same | Change::MovedFrom(_))),
        }
    }
    assert_eq!(moved, ["%a = mul i32 %tid, %n", "%b = add i32 %a, 7"]);
    let (sunk, branch) = (line(&diff, "%a ="), line(&diff, "br i1"));
    assert_eq!((sunk.scope, sunk.source_line), (Some(Scope::Divergent), Some(11)));
    assert!(
        sunk.marks.partial_mask && sunk.marks.remark && branch.marks.divergent_branch && !branch.marks.partial_mask
    );
}

#[test]
fn unchanged_stretches_fold_and_open_and_windows_cut_the_same_rows() {
    let stores = "  store volatile i32 %n, ptr addrspace(1) %out\n".repeat(40);
    let mut session = session(&SINKS.replace("exit:\n", &format!("exit:\n{stores}")));
    let unit = unit("-passes=sink", "k");
    let folding = Window { fold: true, ..Window::default() };
    let (whole, folded) =
        (diff(&mut session, &unit, "sink", Window::default()), diff(&mut session, &unit, "sink", folding.clone()));
    let folds = folded
        .rows
        .iter()
        .filter_map(|row| if let Change::Folded { key, rows } = row.change { Some((key, rows)) } else { None });
    let [(key, hidden)] = folds.collect::<Vec<_>>()[..] else { panic!("one fold, not {folded:?}") };
    assert_eq!(folded.total - 1 + hidden, whole.total);
    assert_eq!(diff(&mut session, &unit, "sink", Window { opened: vec![key], ..folding.clone() }), whole);

    let id = whole.rows[key as usize + 5].right.as_ref().unwrap().id;
    assert_eq!(diff(&mut session, &unit, "sink", Window { reveal: id, ..folding }).revealed, Some(key + 5));
    assert_eq!(
        diff(&mut session, &unit, "sink", Window { first: 4, count: 3, ..Window::default() }).rows,
        whole.rows[4..7]
    );
}

#[test]
fn an_instruction_is_explained_and_followed_to_the_assembly() {
    let (mut session, unit) = (session(SINKS), unit("-mcpu=gfx900", "k"));
    let id = line(&diff(&mut session, &unit, "sink", Window::default()), "%a =").id.unwrap();
    let inspection = ask!(session, Inspection, Query::Inspect { point: unit.at("sink", Side::After), id });
    assert!(inspection.why.last().unwrap().value.text.contains("workitem.id.x"));
    assert!(inspection.users[0].text.starts_with("%b ="));
    assert!(inspection.remarks.iter().any(|remark| remark.step == "sink" && remark.decision == Decision::Applied));
    assert_eq!(inspection.history[0].step, "input");

    let product = inspection.history.iter().rfind(|seen| seen.text.starts_with("v_m")).expect("a multiplication");
    let machine = ask!(session, Inspection, Query::Inspect { point: unit.at("emit", Side::After), id: product.id });
    assert_eq!((machine.machine.unwrap().bus_limit, machine.source_line), (Some(1), Some(11)));
    assert!(!machine.users.is_empty());
}

#[test]
fn the_graph_marks_where_lanes_part_and_meet() {
    let point = unit("", "k").at("input", Side::After);
    let graph = ask!(session(SINKS), Graph, Query::Graph { point });
    let blocks: Vec<_> = graph.blocks.iter().map(|block| (&*block.name, block.partial_mask, block.join)).collect();
    assert_eq!(blocks, [("entry", false, false), ("then", true, false), ("exit", false, true)]);
    assert_eq!(graph.edges.iter().map(|edge| edge.divergent).collect::<Vec<_>>(), [true, true, false]);
}

#[test]
fn two_configurations_part_at_the_pass_in_which_they_differ() {
    let mut session = session(SINKS);
    let mut parting = |flags| {
        let (left, right) = (unit("-mcpu=gfx900", "k"), unit(&format!("-mcpu=gfx900 {flags}"), "k"));
        ask!(session, Comparison, Query::Compare { left, right }).parting.map(|(left, _)| left)
    };
    assert_eq!(parting("--disable sink").as_deref(), Some("sink"));
    assert_eq!(parting("--set sink.position=after-structurize").as_deref(), Some("sink"));
    assert_eq!(parting("--disable fix-irreducible"), None);
}

#[test]
fn a_session_that_has_seen_edits_answers_as_a_fresh_one() {
    let unit = unit("-mcpu=gfx900", "k");
    let answers = |session: &mut Session| {
        let pipeline = session.answer(Query::Pipeline { unit: unit.clone() });
        (pipeline, diff(session, &unit, "sink", Window::default()), diff(session, &unit, "emit", Window::default()))
    };
    let mut edited = session(SINKS);
    let elsewhere = SINKS.replace("  ret i32 %x", "  %y = add i32 %x, 1\n  ret i32 %y");
    for text in [SINKS, &elsewhere, &elsewhere.replace("%a, 7", "%a, 9"), SINKS] {
        edited.answer(Query::SetInput { slot: 0, text: text.to_owned() });
        assert_eq!(answers(&mut edited), answers(&mut session(text)));
    }
}

#[test]
fn an_edit_elsewhere_does_not_compile_a_function_again() {
    let mut session = session(SINKS);
    let mut compiles_after = |text: String| {
        session.answer(Query::SetInput { slot: 0, text });
        session.answer(Query::Pipeline { unit: unit("-passes=dce", "other") });
        session.answer(Query::Pipeline { unit: unit("-passes=sink", "k") });
        wavelens_driver::running_pass().0 == "k"
    };
    assert!(compiles_after(SINKS.to_owned()));
    assert!(!compiles_after(SINKS.replace("ret i32 %x", "ret i32 0")));
    assert!(compiles_after(SINKS.replace("%a, 7", "%a, 9")));
}

#[test]
fn a_step_that_panicked_leaves_the_earlier_steps_and_the_other_functions() {
    let mut session = session(SINKS);
    session.answer(Query::Quarantine { function: "k".into(), pass: "structurizecfg".into(), reason: "oops".into() });
    let broken = unit("-mcpu=gfx900", "k");
    let outcome = ask!(session, Pipeline, Query::Pipeline { unit: broken.clone() }).outcome;
    assert_eq!(outcome, Outcome::InternalError { step: "structurizecfg".into(), reason: "oops".into() });
    assert!(!diff(&mut session, &broken, "sink", Window::default()).hunks.is_empty());
    assert!(
        ask!(session, Pipeline, Query::Pipeline { unit: unit("-mcpu=gfx900", "other") }).outcome.figures().is_some()
    );

    let state = Box::new(State { config: broken.config, ..State::default() });
    let report = ask!(session, Export, Query::Export { kind: ExportKind::BugReport, state, link: "LINK".into() }).text;
    assert!(report.contains("oops") && report.contains("(<LINK>)"));
}

#[test]
fn any_step_of_the_back_end_can_be_put_in_quarantine_and_the_earlier_ones_stay() {
    let unit = unit("-mcpu=gfx1100", "k");
    let sound = ask!(session(SINKS), Pipeline, Query::Pipeline { unit: unit.clone() }).steps;
    let first = sound.iter().position(|step| step.name == "legalize").unwrap();
    assert_eq!(sound.len() - first, 14);
    for (index, step) in sound.iter().enumerate().skip(first) {
        let mut session = session(SINKS);
        session.answer(Query::Quarantine { function: "k".into(), pass: step.pass.clone(), reason: "oops".into() });
        let pipeline = ask!(session, Pipeline, Query::Pipeline { unit: unit.clone() });
        assert_eq!(pipeline.outcome, Outcome::InternalError { step: step.name.clone(), reason: "oops".into() });
        assert_eq!(pipeline.steps[..pipeline.steps.len() - 1], sound[..index]);
        assert!(!diff(&mut session, &unit, &sound[index - 1].name, Window::default()).rows.is_empty());
    }
}

#[test]
fn bad_input_and_unknown_names_get_sentences() {
    let overview =
        ask!(session("define void @f() {\n  é jump\n}"), Overview, Query::Open { slot: 0, config: Config::default() });
    assert_eq!(
        overview.messages.iter().find(|message| message.severity == Severity::Error).unwrap().range.unwrap().0.line,
        2
    );
    let point = unit("", "k").at("snik", Side::After);
    assert_eq!(ask!(session(SINKS), Error, Query::Graph { point }), "unknown step 'snik'; did you mean 'sink'?");
}

/// What `llc -print-after-all` writes, in small.
fn log(factor: u32) -> String {
    let dump = |pass: &str, body: &str| {
        format!("; *** IR Dump After {pass} ***\ndefine i32 @f(i32 %x) {{\n{body}  ret i32 %y\n}}\n")
    };
    let product = format!("  %y = mul i32 %x, {factor}\n");
    let machine = "# *** IR Dump After AMDGPU DAG->DAG Pattern Instruction Selection (amdgpu-isel) ***:\n\
                   # Machine code for function f: IsSSA\n\nbb.0:\n  SI_RETURN\n\n# End machine code for function f.\n";
    dump("Early CSE (early-cse)", "  %y = add i32 %x, %x\n") + &dump("Code sinking (sink)", &product) + machine
}

#[test]
fn a_log_has_steps_verdicts_and_a_parting_from_another() {
    let (mut session, unit) = (session(&log(2)), unit("", "f"));
    let overview = ask!(session, Overview, Query::Open { slot: 0, config: Config::default() });
    assert_eq!((overview.kind, overview.suggested_function.as_deref()), (InputKind::Log, Some("f")));

    let sink = diff(&mut session, &unit, "sink", Window::default());
    let changed: Vec<_> = sink.rows.iter().filter(|row| row.change != Change::Same).collect();
    assert!(matches!(changed[..], [Row { change: Change::Changed, .. }]));
    assert_eq!(line(&sink, "%y = mul").scope, Some(Scope::Divergent));
    assert_eq!(diff(&mut session, &unit, "amdgpu-isel", Window::default()).levels, (Level::Ir, Level::Machine));

    session.answer(Query::SetInput { slot: 1, text: log(3) });
    let comparison = ask!(session, Comparison, Query::Compare { left: unit.clone(), right: Unit { slot: 1, ..unit } });
    assert_eq!(comparison.parting, Some(("sink".into(), "sink".into())));
}

const XNOR: &str =
    "define i32 @f(i32 inreg %u, i32 %d) {\n  %t = xor i32 %d, %u\n  %r = xor i32 %t, -1\n  ret i32 %r\n}";

#[test]
fn the_combiner_s_trace_ends_or_shows_its_cycle() {
    let mut session = session(XNOR);
    let mut trace = |flags| ask!(session, CombineTrace, Query::CombineTrace { unit: unit(flags, "f") });
    let ended = trace("-mcpu=gfx900");
    assert_eq!((&*ended.rewrites[0].before, &*ended.rewrites[0].after), ("(%d ^ %u) ^ -1", "(%u ^ -1) ^ %d"));
    assert!(ended.cycle_start.is_none() && !ended.rewrites[1].applied);
    let endless = trace("-mcpu=gfx900 --set combine.reassociate=unguarded");
    assert_eq!(endless.rewrites.len() - endless.cycle_start.unwrap() as usize, 2);
}

#[test]
fn the_matrix_says_where_a_feature_is_used() {
    let matrix = ask!(session(XNOR), Matrix, Query::Matrix { unit: unit("", "f"), feature: "dl-insts".into() });
    let uses = |cpu| {
        let row = matrix.rows.iter().find(|row| row.cpu == cpu).unwrap();
        [&row.default, &row.on, &row.off].map(|cell| cell.uses.concat())
    };
    assert_eq!(
        (uses("gfx900"), uses("gfx906")),
        (["", "v_xnor_b32", ""].map(String::from), ["v_xnor_b32", "v_xnor_b32", ""].map(String::from))
    );
}

#[test]
fn the_cost_table_has_a_cell_for_every_target() {
    let clamp = "define i64 @f(float %x) {\n  %i = fptosi float %x to i64\n  %low = call i64 @llvm.smin.i64(i64 %i, i64 2147483647)\n  \
                 %r = call i64 @llvm.smax.i64(i64 %low, i64 -2147483648)\n  ret i64 %r\n}";
    let table = ask!(session(clamp), CostTable, Query::CostTable { slot: 0, config: Config::default() });
    let cells: Vec<_> =
        table.rows[0].cells.iter().flatten().map(|cell| (cell.clamp, cell.saturated, cell.folds)).collect();
    assert_eq!((cells.len(), cells[0], cells[4], cells[7]), (8, (7, 24, false), (5, 2, true), (5, 8, false)));
}

#[test]
fn pressure_runs_from_the_input_to_the_registers_of_the_code() {
    let (mut session, unit) = (session(SINKS), unit("-mcpu=gfx900", "k"));
    let pressure = ask!(session, Pressure, Query::Pressure { point: unit.at("amdgpu-isel", Side::After) });
    assert_eq!(pressure.live_at_peak.iter().map(|live| live.registers.vector).sum::<u32>(), pressure.peak.vector);
    let vgprs = ask!(session, Pipeline, Query::Pipeline { unit }).outcome.figures().unwrap().vgprs;
    let (first, last) = (&pressure.steps[0], pressure.steps.last().unwrap());
    assert_eq!((&*first.step, first.peak.vector, &*last.step, last.peak.vector), ("input", 2, "emit", vgprs));
}

#[test]
fn lds_limits_the_occupancy_of_every_step() {
    let text = SINKS.replace("  br i1 %c", "  store volatile i8 0, ptr addrspace(3) @tile\n  br i1 %c");
    let mut session = session(&format!("{text}@tile = addrspace(3) global [40000 x i8] poison\n"));
    let point = unit("-mcpu=gfx900", "k").at("input", Side::After);
    let pressure = ask!(session, Pressure, Query::Pressure { point });
    let finished = pressure.steps.last().unwrap().occupancy;
    assert!(finished < pressure.max_occupancy);
    assert!(pressure.steps.iter().all(|step| step.occupancy == finished), "{:?}", pressure.steps);
}

#[test]
fn a_machine_step_that_is_switched_off_is_still_listed() {
    let unit = unit("-mcpu=gfx900 --disable si-fold-operands", "k");
    let steps = ask!(session(SINKS), Pipeline, Query::Pipeline { unit }).steps;
    assert_eq!(
        steps.iter().filter(|step| step.disabled).map(|step| &*step.name).collect::<Vec<_>>(),
        ["si-fold-operands"]
    );
}

#[test]
fn a_step_that_a_log_shows_only_in_part_is_not_run() {
    let mut session = session(include_str!("../../fuzz/seeds/log/llc.log"));
    let mut run = |step| {
        let point = unit("", "k").at(step, Side::After);
        session.answer(Query::Run { run: RunRequest { point, launch: None, wave: 0 } })
    };
    assert!(matches!(run("early-cse"), Reply::Run(run) if run.error.is_none() && !run.events.is_empty()));
    assert!(matches!(run("licm"), Reply::Error(why) if why.contains("-print-module-scope")));
}

#[test]
fn a_function_of_a_large_module_compiles_as_it_does_with_the_rest() {
    let helper =
        |i: u32| format!("define i32 @f{i}(i32 %x{i}) {{\n  %y{i} = udiv i32 %x{i}, {}\n  ret i32 %y{i}\n}}\n", i + 3);
    let text = SINKS.to_owned() + &(0..200).map(helper).collect::<String>();
    let config = Config::from_flags("-mcpu=gfx900").unwrap();
    let whole = wavelens_driver::Input::read(text.as_bytes()).compile(&config, &Default::default()).unwrap();
    let mut session = session(&text);
    for function in whole.functions.iter().rev().step_by(25).chain(&whole.functions[..2]) {
        let alone = ask!(session, Pipeline, Query::Pipeline { unit: unit("-mcpu=gfx900", &function.name) });
        assert_eq!(alone.outcome, function.outcome, "@{}", function.name);
    }
}

#[test]
fn a_long_run_keeps_its_first_events() {
    let counting = |turns: u32| {
        let body = format!("%i = phi i32 [ 0, %0 ], [ %j, %on ]\n%j = add i32 %i, 1\n%c = icmp ult i32 %j, {turns}");
        format!(
            "define amdgpu_kernel void @k() {{\nbr label %on\non:\n{body}\nbr i1 %c, label %on, label %end\nend:\nret void\n}}"
        )
    };
    let run = |turns| {
        let run = RunRequest { point: unit("", "k").at("input", Side::After), launch: None, wave: 0 };
        let run = ask!(session(&counting(turns)), Run, Query::Run { run });
        (run.events.len(), run.truncated)
    };
    assert_eq!([run(19_999), run(20_000)], [(79_998, false), (80_000, true)]);
}
