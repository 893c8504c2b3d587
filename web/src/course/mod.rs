//! Shows a lesson: prose, examples that drive the compiler, questions, and facts that the compiler supplies.

mod probe;
mod question;

use leptos::prelude::*;
use probe::Probe;
use question::{Question, question};
use serde::Deserialize;

use crate::model::{App, Pane, Scene};
use crate::parts::*;
use crate::widgets::read_lesson;
use crate::{browser, tasks};

/// A line of `lessons/index.json`.
#[derive(Clone, Deserialize)]
pub struct Entry {
    pub name: String,
    pub title: String,
}

impl Entry {
    pub async fn all() -> Result<Vec<Entry>, String> {
        browser::fetch_json("lessons/index.json").await
    }
}

/// As `web/widgets/lesson.ts` reads it.
#[derive(Clone, Deserialize)]
enum Part {
    /// HTML that the Markdown reader made, in which any of the lesson's own is escaped.
    Prose(String),
    Example(Box<Scene>),
    Ask(Question),
    Fact(Fact),
}

#[derive(Clone, Deserialize)]
struct Fact {
    probe: Probe,
    /// The answer goes in place of `{}`.
    text: String,
    /// The answer that the lesson's argument rests on.
    is: Option<String>,
}

async fn fetch(name: String) -> Result<(Vec<Part>, Option<Entry>), String> {
    let mut rest = Entry::all().await?.into_iter().skip_while(|entry| entry.name != name);
    rest.next().ok_or_else(|| format!("there is no lesson '{name}'"))?;
    let parts = read_lesson(&browser::fetch_text(&format!("lessons/{name}.md")).await?).await;
    let parts = parts.map_err(|_| "could not load the lesson reader")?;
    Ok((serde_wasm_bindgen::from_value(parts).map_err(|error| format!("{name}.md: {error}"))?, rest.next()))
}

pub fn lesson(app: App, name: String) -> AnyView {
    on_cleanup(move || app.veiled.set(false));
    let content = answered(tasks::load(fetch(name)), move |(parts, next)| untrack(|| reading(app, parts, next)));
    view! { <article class="lesson sheet stack" tabindex="0" aria-label="Lesson">{content}</article> }.into_any()
}

/// A lesson unfolds: nothing after a question is shown until that is answered, and no example until it is reached.
fn reading(app: App, parts: Vec<Part>, next: Option<Entry>) -> AnyView {
    let mut scene = Scene::default();
    let mut scenes = Vec::new();
    for part in &parts {
        if let Part::Example(change) = part {
            scene = scene.with(change);
        }
        scenes.push(scene.clone());
    }
    let first_example = parts.iter().position(|part| matches!(part, Part::Example(_)));
    let is_stop = |index: usize, part: &Part| match part {
        Part::Ask(_) => true,
        Part::Example(_) => Some(index) != first_example,
        Part::Prose(_) | Part::Fact(_) => false,
    };
    let stops: Vec<_> =
        parts.iter().enumerate().filter(|&(index, part)| is_stop(index, part)).map(|(index, _)| index).collect();
    let asks: Vec<_> = parts.iter().map(|part| matches!(part, Part::Ask(_))).collect();
    let passed = RwSignal::new(0);
    let pass = move || *passed.write() += 1;
    let frontier = Memo::new(move |_| stops.get(passed.get()).copied().unwrap_or(usize::MAX));
    tasks::effect(move || app.veiled.set(asks.get(frontier.get()) == Some(&true)));
    if let Some(first) = first_example {
        tasks::spawn_scoped(app.show_scene(scenes[first].clone()));
    }
    let draw = move |index: usize, part: Part, scene: Scene| match part {
        Part::Prose(html) => view! { <div class="prose" inner_html=html /> }.into_any(),
        Part::Ask(asked) => question(app, asked, scene, Box::new(pass)),
        Part::Fact(stated) => fact(app, stated, scene),
        Part::Example(_) => {
            let is_next = move || frontier.get() == index;
            let show = move |_| {
                is_next().then(pass);
                app.pane.set(Pane::Result);
                tasks::spawn(app.show_scene(scene.clone()));
            };
            view! { <button class:primary=is_next on:click=show>{move || if is_next() { "Go on" } else { "Show this view" }}</button> }.into_any()
        }
    };
    let parts = parts.into_iter().zip(scenes).enumerate().map(move |(index, (part, scene))| {
        when(move || index <= frontier.get(), move || draw(index, part.clone(), scene.clone()))
    });
    let end = when(
        move || frontier.get() == usize::MAX,
        move || match next.clone() {
            Some(Entry { name, title }) => {
                button("primary next", format!("Next: {title}"), move || app.open_lesson(&name))
            }
            None => button("primary next", "Finish the course", move || app.close_lesson()),
        },
    );
    (parts.collect_view(), end).into_any()
}

fn fact(app: App, Fact { probe, text, is }: Fact, scene: Scene) -> AnyView {
    let found = tasks::load(async move { probe.answer(app.compiler, &scene).await });
    live(move || {
        let (holds, said) = match found.get()? {
            Ok(answer) => match is.as_ref().filter(|&expected| *expected != answer) {
                Some(expected) => (
                    false,
                    format!("{} (The lesson expects {expected}, and is out of date.)", text.replace("{}", &answer)),
                ),
                None => (true, text.replace("{}", &answer)),
            },
            Err(error) => (false, sentence(&error)),
        };
        Some(view! { <p class="fact" data-holds=holds.to_string() title="Computed by the compiler just now">{with_code(&said)}</p> }.into_any())
    })
}

/// Text in which backticks mark code.
fn with_code(text: &str) -> AnyView {
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => piece.to_owned().into_any(),
        _ => view! { <code>{piece.to_owned()}</code> }.into_any(),
    };
    text.split('`').enumerate().map(piece).collect_view().into_any()
}
