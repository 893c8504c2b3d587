//! The input pane: the editor with its messages, or an example's OpenCL source.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wavelens_wire::*;

use super::clang::{defines_bar, language_menu};
use super::source_lines;
use crate::compiler::Shared;
use crate::model::{App, InputTab};
use crate::parts::*;
use crate::widgets::{Editor, callback, create_editor, to_js};
use crate::{browser, tasks};

/// A larger text, such as a long log, is opened without being put in the editor.
const LARGEST_EDITED_BYTES: usize = 8 << 20;

/// Typing waits this long for each 100 KB of text before it is compiled, so a kernel does not wait at all.
const PAUSE_MILLISECONDS: usize = 40;

/// The editor is fetched after the first result, unless that takes this long.
const PATIENCE_MILLISECONDS: i32 = 1500;

pub fn input_pane(app: App) -> AnyView {
    let shows = move |tab| app.input_tab.get() == tab;
    let tab =
        move |label, tab| toggle("tab", label, Signal::derive(move || shows(tab)), move || app.input_tab.set(tab));
    let size = move || app.choices.inputs.read().main.len();
    let too_large = when(
        move || shows(InputTab::Editor) && size() > LARGEST_EDITED_BYTES,
        move || {
            let why = move || {
                format!("{} is open. At {} MiB it is too large to edit here.", app.file_name.get(), size() >> 20)
            };
            let clear = button("", "Start a new input", move || app.open_blank());
            view! { <div class="sheet stack"><p>{why}</p><p>{clear}</p></div> }.into_any()
        },
    );
    let source =
        when(move || shows(InputTab::Source) && app.source.read().is_some(), move || source_lines::of_example(app));
    let visible = |visible: bool| if visible { "flex" } else { "none" };
    view! {
        <section class="pane input" aria-label="Input">
            <div class="tabs">
                {tab("Input", InputTab::Editor)}
                {when(move || app.source.read().is_some(), move || tab("OpenCL", InputTab::Source))}
                <span class="push" /> {language_menu(app)}
                {file_button("button quiet", "Open a file", Box::new(move |file| app.open_file(file)))}
            </div>
            <div class="view" style:display=move || visible(shows(InputTab::Editor) && size() <= LARGEST_EDITED_BYTES)>
                {defines_bar(app)} {source_lines::listing(app)} {editor(app)} {source_lines::reasons(app)}
            </div>
            {source} {too_large}
        </section>
    }
    .into_any()
}

fn editor(app: App) -> AnyView {
    let host = NodeRef::<Div>::new();
    let widget = RwSignal::<Option<&'static Editor>, _>::new_local(None);
    let messages = Memo::new(move |_| {
        let mut messages =
            app.results.latest.get().map(|reading| reading.overview.messages.clone()).unwrap_or_default();
        if let Some(compiled) = app.results.compiled.get().filter(|_| !app.is_stale()) {
            messages.extend(compiled.pipeline.messages.iter().cloned());
        }
        if let Some(reading) = app.results.latest.get().filter(|reading| reading.inputs.source().is_some()) {
            // The compiler's places are in clang's IR.
            for message in &mut messages {
                let line = message.range.and_then(|(start, _)| app.traced.line_of(start.line));
                message.range = line.map(|line| (Place { line, column: 1 }, Place { line, column: u32::MAX }));
            }
            messages.splice(..0, reading.clang_messages.iter().cloned());
        }
        messages
    });
    let edits = RwSignal::new(0);
    // Until the compiler has answered once, its download has the line to itself.
    let has_answered = Memo::new(move |_| app.results.latest.read().is_some());
    tasks::effect(move || {
        let Some(host) = host.get().filter(|_| has_answered.get()) else { return };
        let (on_edit, on_pick) = (callback(move |_| *edits.write() += 1), callback(move |line| pick_line(app, line)));
        tasks::spawn(async move {
            tasks::until_alone(PATIENCE_MILLISECONDS).await;
            match create_editor(&host, on_edit, on_pick).await {
                Ok(editor) => widget.set(Some(Box::leak(Box::new(editor.unchecked_into())))),
                Err(_) => app.notify("could not load the editor: reload the page".into()),
            }
        });
    });
    tasks::effect(move || {
        if let Some(editor) = widget.get() {
            follow_text(app, editor, edits);
            follow_results(app, editor, messages);
        }
    });
    let message = move |message: &Message| {
        let place = message.range.map(|(Place { line, column }, _)| {
            button("link", format!("{line}:{column}"), move || {
                widget.get_untracked().inspect(|editor| editor.focus_at(line, column));
            })
        });
        view! { <li class=message.severity.name()>{place} " " <b>{message.severity.name()} ": "</b> {wavelens_wire::naming_controls(&message.text)}</li> }
    };
    let list = live(move || {
        let items = messages.read().iter().map(message).collect::<Vec<_>>();
        (!items.is_empty())
            .then(|| view! { <ul class="messages" tabindex="0" aria-label="Messages">{items}</ul> }.into_any())
    });
    view! { <div class="editor" node_ref=host /> {list} }.into_any()
}

/// Passes the user's typing to the model, and any other new text to the editor.
fn follow_text(app: App, editor: &'static Editor, edits: RwSignal<u32>) {
    let held = StoredValue::new(Shared::<String>::default());
    let edits_taken = StoredValue::new(0);
    let take_typing = move || {
        if edits_taken.get_value() == edits.get_untracked() {
            return;
        }
        edits_taken.set_value(edits.get_untracked());
        if let Some(kind) = editor.take_recognised() {
            let language = Language::named(&kind);
            if language.or(untrack(|| app.language())).is_some() {
                app.set_language(language);
            }
        }
        app.edit(editor.text(), editor.take_replaced());
        held.set_value(app.choices.inputs.get_untracked().main);
    };
    app.document.take_typing.set_value(Box::new(take_typing));
    tasks::effect(move || {
        if edits.get() == 0 {
            return;
        }
        tasks::spawn_scoped(async move {
            let pause = (held.read_value().len() / 100_000 * PAUSE_MILLISECONDS).min(500);
            if pause > 0 {
                browser::sleep(pause as i32).await;
            }
            take_typing();
        });
    });
    let language = Memo::new(move |_| app.language());
    tasks::effect(move || editor.set_language(language.get().map(Language::name)));
    tasks::effect(move || {
        let text = app.choices.inputs.get().main;
        if text != held.get_value() && text.len() <= LARGEST_EDITED_BYTES {
            editor.load(&text);
            held.set_value(text);
        }
    });
}

fn follow_results(app: App, editor: &'static Editor, messages: Memo<Vec<Message>>) {
    // They are asked for after each edit until they have come.
    let has_names = RwSignal::new(false);
    let names = app.query::<Vec<String>>(move || (!has_names.get()).then_some(Query::Intrinsics));
    tasks::effect(move || {
        if let Some(Ok(names)) = &*names.read() {
            editor.set_intrinsics(to_js(names));
            has_names.set(true);
        }
    });
    tasks::effect(move || editor.set_messages(to_js(&*messages.read())));
    // Asked for after the pipeline, so that it never holds up the result.
    let verdicts = app.query::<Vec<LineVerdict>>(move || {
        let compiled = app.current().filter(|compiled| compiled.inputs.main.len() <= LARGEST_EDITED_BYTES)?;
        compiled
            .inputs
            .source()
            .is_none()
            .then(|| Query::InputVerdicts { slot: 0, config: compiled.unit.config.clone() })
    });
    tasks::effect(move || verdicts.read().iter().flatten().for_each(|verdicts| editor.set_verdicts(to_js(verdicts))));
    let is_source = move || app.choices.inputs.read().source().is_some();
    tasks::effect(move || {
        if let Some(trace) = app.traced.current.get().filter(|_| is_source() && app.current().is_some()) {
            editor.set_source_marks(to_js(&trace.lines.marks));
        }
    });
    let function_line = Memo::new(move |_| {
        let (reading, name) = (app.results.reading.get()?, app.results.function.get()?);
        let line = reading.overview.functions.iter().find(|function| function.name == name)?.line;
        if is_source() { app.traced.last.get()?.line_of(line) } else { Some(line) }
    });
    tasks::effect(move || function_line.get().into_iter().for_each(|line| editor.scroll_to(line)));
    let selected_line = move || app.inspected.account.get()?.inspection.source_line;
    tasks::effect(move || editor.light(if is_source() { app.traced.lit() } else { selected_line() }));
}

/// Selects the instruction on a line of the editor, in whichever function that is.
fn pick_line(app: App, line: u32) {
    // While the input has an error the result is of an earlier text, whose lines are not the editor's.
    let Some(reading) = untrack(|| app.results.reading.get().filter(|_| !app.is_stale())) else { return };
    if reading.inputs.source().is_some() {
        return app.traced.pick(app, line);
    }
    tasks::spawn(async move {
        let Some(function) = reading.overview.functions.iter().rfind(|function| function.line <= line) else { return };
        let unit = Unit { slot: 0, config: reading.config.clone(), function: function.name.clone() };
        let lines = app.compiler.lines(&reading.inputs, unit.at("input", Side::After)).await.unwrap_or_default();
        if app.results.function.get_untracked().as_ref() != Some(&unit.function) {
            app.show_function(unit.function);
        }
        if let Some(id) = lines.iter().find_map(|found| found.id.filter(|_| found.source_line == Some(line))) {
            app.select("input", Side::After, id);
        }
    });
}
