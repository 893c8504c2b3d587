//! The handles that resize the panes.

use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent, PointerEvent};

use crate::browser;
use crate::tasks;

#[derive(Clone, Copy)]
pub struct Split {
    /// The style sheets read the size from `--NAME`.
    name: &'static str,
    label: &'static str,
    pane: &'static str,
    /// The pane is under the handle, and not to its left.
    below: bool,
}

impl Split {
    pub const INPUT: Self = Self { name: "input-size", label: "Width of the input", pane: ".pane.input", below: false };
    pub const PASSES: Self =
        Self { name: "passes-size", label: "Width of the passes", pane: ".pane.passes", below: false };
    pub const DETAILS: Self =
        Self { name: "details-size", label: "Height of the inspector", pane: ".inspector", below: true };

    fn measure(self) -> i32 {
        browser::find(self.pane).map_or(0, |pane| if self.below { pane.offset_height() } else { pane.offset_width() })
    }
}

const SMALLEST: i32 = 100;
const LARGEST: i32 = 2000;
const KEY_STEP: i32 = 24;

pub fn splitter(split: Split) -> AnyView {
    let size = RwSignal::new(browser::stored(split.name).and_then(|size| size.parse::<i32>().ok()));
    let measured = RwSignal::new(SMALLEST);
    tasks::effect(move || {
        if let Some((size, body)) = size.get().zip(document().body()) {
            let _ = body.style().set_property(&format!("--{}", split.name), &format!("{size}px"));
            browser::store(split.name, &size.to_string());
        }
        measured.set(split.measure());
    });
    let resize = move |to: i32| size.set(Some(to.clamp(SMALLEST, LARGEST)));
    let position = move |event: &PointerEvent| if split.below { -event.client_y() } else { event.client_x() };
    let grip = StoredValue::new(0);
    let on_down = move |event: PointerEvent| {
        event.prevent_default();
        grip.set_value(split.measure() - position(&event));
        let _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
    };
    let on_move = move |event: PointerEvent| {
        if event_target::<Element>(&event).has_pointer_capture(event.pointer_id()) {
            resize(grip.get_value() + position(&event));
        }
    };
    let on_key = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowRight" | "ArrowUp" => resize(split.measure() + KEY_STEP),
        "ArrowLeft" | "ArrowDown" => resize(split.measure() - KEY_STEP),
        _ => {}
    };
    view! {
        <div class="splitter" role="separator" tabindex="0" aria-label=split.label
            aria-orientation=if split.below { "horizontal" } else { "vertical" }
            aria-valuemin="0" aria-valuemax=LARGEST.to_string() aria-valuenow=move || measured.get().to_string()
            on:pointerdown=on_down on:pointermove=on_move on:keydown=on_key />
    }
    .into_any()
}
