//! The examples, the lessons and the glossary: all of them files under `public/`.

use leptos::prelude::*;
use serde::Deserialize;

use super::{Dialog, section};
use crate::course::Entry;
use crate::model::{App, Draft, Pane, Scene, SceneGroup};
use crate::parts::*;
use crate::{browser, tasks};

fn card(title: String, summary: String, open: Handler) -> AnyView {
    view! { <button class="card" on:click=move |_| open()><b>{title}</b><span>{summary}</span></button> }.into_any()
}

fn cards(cards: impl Iterator<Item = AnyView>) -> AnyView {
    view! { <div class="cards">{cards.collect_view()}</div> }.into_any()
}

pub fn examples(app: App) -> AnyView {
    let drafts = [("Your draft", Draft::LATEST), ("The draft before that", Draft::EARLIER)].into_iter().filter_map(
        |(title, key)| {
            let draft = Draft::stored(key)?;
            let gist = draft
                .lines()
                .find(|line| line.starts_with("define"))
                .unwrap_or(draft.trim())
                .chars()
                .take(60)
                .collect();
            Some(card(
                title.into(),
                gist,
                Box::new(move || {
                    app.close_lesson();
                    app.open_draft(draft.clone());
                }),
            ))
        },
    );
    let drafts: Vec<_> = drafts.collect();
    let example = move |scene: Scene| {
        card(
            scene.title.clone(),
            scene.summary.clone(),
            Box::new(move || {
                app.close_lesson();
                app.pane.set(Pane::Result);
                tasks::spawn(app.show_scene(scene.clone()));
            }),
        )
    };
    let group = move |group: SceneGroup| section(&group.title, cards(group.examples.into_iter().map(example)));
    let groups = answered(tasks::load(Scene::catalogue()), move |groups| {
        groups.into_iter().map(group).collect_view().into_any()
    });
    ((!drafts.is_empty()).then(|| section("Yours", cards(drafts.into_iter()))), groups).into_any()
}

pub fn course(app: App) -> AnyView {
    let lesson = move |(index, Entry { name, title }): (usize, Entry)| {
        card(title, format!("Lesson {}", index + 1), Box::new(move || app.open_lesson(&name)))
    };
    view! {
        <p>
            "Short lessons that drive the live compiler. Each asks you to predict before it shows. There is also a "
            {button("link", "glossary", move || app.dialog.set(Some(Dialog::Glossary(String::new()))))} "."
        </p>
        {answered(tasks::load(Entry::all()), move |entries| cards(entries.into_iter().enumerate().map(lesson)))}
    }
    .into_any()
}

#[derive(Clone, Deserialize)]
struct Term {
    name: String,
    title: String,
    text: String,
}

pub fn glossary(wanted: String) -> AnyView {
    answered(tasks::load(browser::fetch_json::<Vec<Term>>("lessons/glossary.json")), move |terms| {
        browser::focus_soon(format!("#term-{wanted}"));
        let entry = |Term { name, title, text }| view! { <dt id=format!("term-{name}") tabindex="-1">{title}</dt><dd>{text}</dd> };
        view! { <dl class="definitions">{terms.into_iter().map(entry).collect_view()}</dl> }.into_any()
    })
}
