//! The rows of the shortest stretch. After an edit most are as they were, a little further up or down. Those keep their
//! elements, so the browser has to style and lay out only the rest.

use std::ops::Range;

use leptos::html::Div;
use leptos::prelude::*;
use leptos::tachys::view::any_view::AnyViewState;
use wavelens_wire::{Scope, Side};
use web_sys::{Element, MouseEvent};

use super::row::{Attributes, Content};
use super::{Listing, Sheet};
use crate::compiler::Shared;
use crate::tasks;

struct DrawnRow {
    element: Element,
    content: Content,
    attributes: Option<Attributes>,
    _children: Option<AnyViewState>,
}

impl Listing {
    pub(super) fn batch(self, side: Side, rows: Range<u32>) -> AnyView {
        let start = rows.start;
        // Another window on the same rows changes nothing, and may no longer have them.
        let sheet = Memo::new(move |last: Option<&Option<Shared<Sheet>>>| {
            let sheet = self.sheet.get()?;
            let is_same = |last: &Shared<Sheet>| last.order.whole() == sheet.order.whole();
            let kept = last.cloned().flatten().filter(is_same);
            let has_rows = sheet.rows(start..start + 1).next().is_some();
            kept.or(has_rows.then_some(sheet))
        });
        let host = NodeRef::<Div>::new();
        let mut drawn = Vec::new();
        tasks::effect(move || {
            let Some(host) = host.get() else { return };
            let described =
                |sheet: Shared<Sheet>| sheet.rows(rows.clone()).map(|row| self.describe(&sheet, row, side)).collect();
            drawn = redraw(&host, std::mem::take(&mut drawn), sheet.get().map(described).unwrap_or_default());
        });
        let on_click = move |event: MouseEvent| {
            let target = event_target::<Element>(&event);
            let number =
                target.closest("[data-row]").ok().flatten().and_then(|row| row.get_attribute("data-row")?.parse().ok());
            if let Some((sheet, number)) = sheet.get_untracked().zip(number)
                && let Some((_, row)) = sheet.rows(number..number + 1).next()
            {
                self.on_click(&sheet, row, side, &target);
            }
        };
        view! { <div node_ref=host on:click=on_click /> }.into_any()
    }
}

/// Makes `wanted` the rows of `host`. No element moves, for that would lose any text that is selected in it.
fn redraw(host: &Element, old: Vec<DrawnRow>, wanted: Vec<(Content, Attributes)>) -> Vec<DrawnRow> {
    let mut old = old.into_iter();
    let mut drawn = Vec::new();
    let mut wanted = wanted.into_iter();
    while let Some((content, attributes)) = wanted.next() {
        // The rows before a match go. That is not worth it if the first of them is still wanted.
        let is_wanted = |row: &DrawnRow| wanted.as_slice().iter().any(|(later, _)| *later == row.content);
        let found = old.as_slice().iter().position(|row| row.content == content || is_wanted(row));
        let mut row = match found.filter(|&place| old.as_slice()[place].content == content) {
            Some(place) => {
                old.by_ref().take(place).for_each(|row| row.element.remove());
                old.next().expect("it was found")
            }
            None => {
                let row = DrawnRow::new(content);
                let _ = host.insert_before(&row.element, old.as_slice().first().map(|next| &*next.element));
                row
            }
        };
        row.set(attributes);
        drawn.push(row);
    }
    old.for_each(|row| row.element.remove());
    drawn
}

impl DrawnRow {
    fn new(content: Content) -> Self {
        let element = document().create_element("div").expect("it is a valid name");
        let mut children = content.draw().map(Render::build);
        if let Some(children) = &mut children {
            children.mount(&element, None);
        }
        Self { element, content, attributes: None, _children: children }
    }

    fn set(&mut self, new: Attributes) {
        let put = |name: &str, value: Option<&str>| match value {
            Some(value) => _ = self.element.set_attribute(name, value),
            None => _ = self.element.remove_attribute(name),
        };
        let old = self.attributes.as_ref();
        if old.map(|old| &old.class) != Some(&new.class) {
            put("class", Some(&new.class));
        }
        if old.map(|old| old.number) != Some(new.number) {
            put("data-row", Some(&new.number.to_string()));
        }
        if old.and_then(|old| old.id) != new.id {
            put("data-id", new.id.map(|id| id.to_string()).as_deref());
        }
        if old.and_then(|old| old.scope) != new.scope {
            put("data-uniformity", new.scope.map(Scope::name));
        }
        self.attributes = Some(new);
    }
}
