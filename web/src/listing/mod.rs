//! One listing, or two side by side. Only the rows near the viewport exist, and only those are asked of the compiler.

mod batch;
mod legend;
mod notes;
mod row;
mod sheet;
mod stretch;
mod tokens;
mod tools;
mod unified;

use std::ops::Range;

use leptos::html::Div;
use leptos::prelude::*;
pub use tokens::highlighted;
use wavelens_wire::*;
use web_sys::KeyboardEvent;

use self::sheet::{Order, Sheet};
use crate::compiler::Shared;
use crate::model::App;
use crate::parts::*;
use crate::tasks;
use crate::widgets::VirtualListing;

/// As in `listing.css`.
const ROW_HEIGHT: i32 = 20;
/// Rows are made in batches of this many.
const BATCH: u32 = 20;
/// The rows left above a change when it is scrolled to.
const LEAD: i32 = 4;

/// What to list.
#[derive(Clone, PartialEq)]
pub struct Request {
    /// `None` for a single listing.
    pub before: Option<(Point, String)>,
    /// Each point has its caption.
    pub after: (Point, String),
    pub pressure: bool,
}

#[derive(Clone, Copy)]
struct Listing {
    app: App,
    sheet: Memo<Option<Shared<Sheet>>>,
    /// The rows that exist.
    visible: Memo<Range<u32>>,
    /// The rows in which the selected text starts and ends. They exist too, or the browser would lose that selection.
    held: RwSignal<[Option<u32>; 2]>,
    /// The row that Find has come to, among the unfolded rows.
    found: RwSignal<Option<u32>>,
    /// Find has opened every fold.
    is_unfolded: RwSignal<bool>,
    tools: RwSignal<Option<VirtualListing>, LocalStorage>,
    scroll: RwSignal<i32>,
    scroll_left: RwSignal<i32>,
    opened_folds: RwSignal<Vec<u32>>,
    /// The scrolling elements of the two sides.
    sides: [NodeRef<Div>; 2],
}

pub fn listing(app: App, request: impl Fn() -> Option<Request> + Send + Sync + 'static) -> AnyView {
    make(app, Memo::new(move |_| request()))
}

fn make(app: App, request: Memo<Option<Request>>) -> AnyView {
    let scroll = RwSignal::new(0);
    let opened_folds = RwSignal::new(Vec::new());
    let is_unfolded = RwSignal::new(false);
    let visible = Memo::new(move |_| {
        let first = (scroll.get().max(0) / ROW_HEIGHT) as u32 / BATCH * BATCH;
        let screenful =
            window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or_default() as i32 / ROW_HEIGHT;
        first.saturating_sub(BATCH)..first + (screenful as u32).next_multiple_of(BATCH) + BATCH
    });
    let answer = tasks::derive(
        move || {
            let request = request.get()?;
            let unified = request.before.is_some() && (app.narrow.get() || app.one_column.get());
            // In one column the rows' places depend on all the rows above them.
            let range = if unified { 0..u32::MAX } else { visible.get() };
            let window = Window {
                first: range.start,
                count: range.end - range.start,
                attributes: app.choices.state.read().show_attributes,
                pressure: request.pressure,
                fold: !is_unfolded.get(),
                opened: opened_folds.get(),
                reveal: app.inspected.id.get(),
            };
            Some(Order { compiled: app.results.compiled.get()?, request, unified, window })
        },
        move |order| async move { order.fetch(app.compiler).await.map(Shared::new) },
    );
    let sheet = Memo::new(move |_| answer.get()?.ok());
    let listing = Listing {
        app,
        sheet,
        visible,
        held: RwSignal::default(),
        found: RwSignal::default(),
        is_unfolded,
        tools: RwSignal::new_local(None),
        scroll,
        scroll_left: RwSignal::new(0),
        opened_folds,
        sides: [NodeRef::new(), NodeRef::new()],
    };
    let mut last = None;
    tasks::effect(move || {
        if let Some(sheet) = sheet.get() {
            listing.keep_in_view(last.replace(sheet.clone()).as_deref(), &sheet);
        }
    });
    tasks::effect(move || {
        if app.inspected.account.read().is_some() {
            listing.uncover_selection();
        }
    });
    let is_paired = Memo::new(move |_| sheet.get().is_some_and(|sheet| sheet.is_paired()));
    // A side that has just been made starts at the top.
    tasks::effect(move || {
        if listing.sides[0].get().is_some() {
            listing.scroll_soon(move || scroll.get_untracked());
        }
    });
    let header = move |side, controls: Vec<AnyView>| {
        let caption = move || sheet.get().map(|sheet| caption(&sheet, side));
        view! { <header><span class="caption" title=caption>{caption}</span>{listing.copy_button(side)}{controls}</header> }
            .into_any()
    };
    let jumps = when(
        move || sheet.get().is_some_and(|sheet| !sheet.diff.hunks.is_empty()),
        move || {
            let jump = |symbol, name, forward| icon_button(symbol, name, move || listing.go_to_change(forward));
            let layout = toggle("quiet layout-switch", "One column", app.one_column.into(), move || {
                *app.one_column.write() ^= true
            });
            (layout, jump("↑", "Previous change", false), jump("↓", "Next change", true)).into_any()
        },
    );
    let paired = move |draw: fn(Listing) -> AnyView| when(move || is_paired.get(), move || draw(listing));
    view! {
        {live(move || answer.get()?.err().map(|error| empty(&error)))}
        {listing.find_bar()}
        <div class="listing" class:paired=is_paired style:display=move || if sheet.read().is_some() { "grid" } else { "none" }>
            {when(move || is_paired.get(), move || header(Side::Before, Vec::new()))}
            {header(Side::After, vec![listing.find_button(), jumps])}
            {paired(|listing| (listing.side(Side::Before), listing.connectors()).into_any())}
            {listing.side(Side::After)}
        </div>
        {legend::legend(app, Memo::new(move |_| sheet.get().map(|sheet| sheet.diff.levels.1)))}
        {notes::notes(app)}
    }
    .into_any()
}

fn caption(sheet: &Sheet, side: Side) -> String {
    let after = &sheet.order.request.after.1;
    match &sheet.order.request.before {
        Some((_, before)) if side == Side::Before => before.clone(),
        Some((_, before)) if sheet.order.unified => format!("− {before}   + {after}"),
        Some(_) if sheet.diff.hunks.is_empty() => format!("{after}: no change"),
        _ => after.clone(),
    }
}

impl Listing {
    fn side(self, side: Side) -> AnyView {
        let (node, other) = (self.sides[side as usize], self.sides[1 - side as usize]);
        let on_scroll = move |_| {
            let Some(node) = node.get_untracked() else { return };
            // The other side's echo of a position that is already known must not be sent back.
            if node.scroll_top() != self.scroll.get_untracked() {
                self.scroll.set(node.scroll_top());
                other.get_untracked().inspect(|other| other.set_scroll_top(node.scroll_top()));
            }
            if node.scroll_left() != self.scroll_left.get_untracked() {
                self.scroll_left.set(node.scroll_left());
                other.get_untracked().inspect(|other| other.set_scroll_left(node.scroll_left()));
            }
        };
        let style = move || {
            let sheet = self.sheet.get()?;
            // Both sides are as wide as the wider, so that they scroll equally far.
            let width = sheet.diff.widths.0.max(sheet.diff.widths.1);
            let gutter = if sheet.order.request.pressure { 200 } else { 70 };
            Some(format!("height:{}px;width:calc({width}ch + {gutter}px)", (sheet.diff.total as i32 + 2) * ROW_HEIGHT))
        };
        let name = if side == Side::Before { "before" } else { "after" };
        view! {
            <div class="side" data-listing=name tabindex="0" role="group" aria-label=format!("Listing {name}") node_ref=node
                on:scroll=on_scroll on:keydown=move |event| self.on_key(&event)>
                <div class="rows" class:unshifted=move || self.scroll_left.get() == 0 style=style>{self.all_rows(side)}</div>
            </div>
        }
        .into_any()
    }

    /// A curve from the old place of each moved instruction to its new one.
    fn connectors(self) -> AnyView {
        let path = move || {
            let middle = |row: u32| row as i32 * ROW_HEIGHT + ROW_HEIGHT / 2 - self.scroll.get();
            let (sheet, visible) = (self.sheet.get()?, self.visible.get());
            let moves = sheet.rows(visible.clone()).filter_map(|(number, row)| match row.change {
                Change::MovedTo(to) => Some((number, to)),
                Change::MovedFrom(from) if !visible.contains(&from) => Some((from, number)),
                _ => None,
            });
            let curves = moves.map(|(from, to)| {
                let (from, to) = (middle(from), middle(to));
                format!("M0 {from}C14 {from} 4 {to} 19 {to}m-4 -3l4 3l-4 3")
            });
            Some(curves.collect::<String>())
        };
        view! { <svg class="connectors" aria-hidden="true"><path d=path /></svg> }.into_any()
    }

    fn scroll_to(self, top: i32) {
        for side in self.sides.iter().filter_map(|side| side.get_untracked()) {
            side.set_scroll_top(top);
            side.set_scroll_left(self.scroll_left.get_untracked());
        }
        // Read back, since the listing may be too short to go that far.
        self.scroll.set(self.sides[1].get_untracked().map_or(0, |side| side.scroll_top()));
    }

    /// After the rows have been drawn, or the old listing's height would limit it.
    fn scroll_soon(self, top: impl FnOnce() -> i32 + 'static) {
        tasks::spawn_scoped(async move {
            crate::browser::sleep(0).await;
            self.scroll_to(top());
        });
    }

    fn height(self) -> i32 {
        self.sides[1].get_untracked().map_or(0, |side| side.client_height())
    }

    /// Scrolls when a new sheet arrives: the selection keeps its place on screen, or else the first change is shown.
    fn keep_in_view(self, last: Option<&Sheet>, sheet: &Sheet) {
        let place = |sheet: &Sheet| {
            (sheet.order.request.after.0.unit.function.clone(), sheet.order.request.after.0.step.clone())
        };
        let is_elsewhere = last.is_none_or(|last| place(last) != place(sheet));
        if is_elsewhere {
            self.opened_folds.maybe_update(|folds| !std::mem::take(folds).is_empty());
            if self.found.get_untracked().is_some() {
                return;
            }
            self.is_unfolded.maybe_update(std::mem::take);
        }
        let is_newly_revealed = last.is_some_and(|last| last.order.window.reveal != sheet.order.window.reveal);
        // Asking for the height makes the browser lay the page out, which an edit need not wait for.
        if !is_elsewhere && !is_newly_revealed {
            return;
        }
        let scroll = self.scroll.get_untracked();
        let height = self.height();
        let offset =
            |row: u32| Some(row as i32 * ROW_HEIGHT - scroll).filter(|top| (0..height - ROW_HEIGHT).contains(top));
        let top = match sheet.diff.revealed {
            Some(row) if is_elsewhere => {
                row as i32 * ROW_HEIGHT - last.and_then(|last| offset(last.diff.revealed?)).unwrap_or(height / 3)
            }
            Some(row) if offset(row).is_none() => row as i32 * ROW_HEIGHT - height / 3,
            None if is_elsewhere => {
                let first = sheet.diff.hunks.first().map_or(0, |&row| row as i32 * ROW_HEIGHT);
                if first < height / 2 { 0 } else { first - LEAD * ROW_HEIGHT }
            }
            _ => return,
        };
        self.scroll_soon(move || top);
    }

    /// The inspector takes its room from the listing, and can open over the row that it is about.
    fn uncover_selection(self) {
        tasks::spawn_scoped(async move {
            crate::browser::sleep(0).await;
            let sheet = self
                .sheet
                .get_untracked()
                .filter(|sheet| sheet.order.window.reveal == self.app.inspected.id.get_untracked());
            let Some((row, side)) = sheet.and_then(|sheet| sheet.diff.revealed).zip(self.sides[1].get_untracked())
            else {
                return;
            };
            let bottom = (row as i32 + 1) * ROW_HEIGHT;
            if bottom > side.scroll_top() + side.client_height() {
                self.scroll_to(bottom + ROW_HEIGHT - side.client_height());
            }
        });
    }

    fn go_to_change(self, forward: bool) {
        let Some(sheet) = self.sheet.get_untracked() else { return };
        let mut tops = sheet.diff.hunks.iter().map(|&row| (row as i32 - LEAD) * ROW_HEIGHT);
        let scroll = self.scroll.get_untracked();
        if let Some(top) = if forward { tops.find(|&top| top > scroll) } else { tops.rfind(|&top| top < scroll) } {
            self.scroll_to(top);
        }
    }

    /// The arrow keys move the selection.
    fn on_key(self, event: &KeyboardEvent) {
        let Some(sheet) = self.sheet.get_untracked() else { return };
        let id_of = |(_, row): (u32, &Row)| row.right.as_ref()?.id;
        let selected = self.app.inspected.id.get_untracked();
        let at =
            sheet.rows(0..u32::MAX).find(|&row| selected.is_some() && id_of(row) == selected).map(|(number, _)| number);
        let top = (self.scroll.get_untracked() / ROW_HEIGHT) as u32;
        let next = match event.key().as_str() {
            "ArrowDown" => sheet.rows(at.map_or(top, |at| at + 1)..u32::MAX).find_map(id_of),
            "ArrowUp" => sheet.rows(0..at.unwrap_or(top)).rev().find_map(id_of),
            _ => return,
        };
        if let Some(id) = next {
            event.prevent_default();
            self.app.select(&sheet.order.request.after.0.step, Side::After, id);
        }
    }
}
