//! One row of a listing, with its overlay.

use leptos::prelude::*;
use wavelens_wire::*;
use web_sys::Element;

use super::{Listing, Request, Sheet, highlighted};
use crate::parts::*;

/// A letter in the gutter.
#[derive(Clone, Copy)]
pub struct Flag {
    letter: &'static str,
    class: &'static str,
    pub meaning: &'static str,
    /// Its entry in the glossary.
    pub term: &'static str,
}

impl Flag {
    pub const BRANCH: Self = Self { letter: "B", class: "", meaning: "divergent branch", term: "divergent-branch" };
    pub const TEMPORAL: Self = Self { letter: "T", class: "", meaning: "temporal use", term: "temporal-divergence" };
    pub const CONVERGENT: Self = Self { letter: "C", class: "convergent", meaning: "convergent", term: "convergent" };
    pub const SCALAR: Self = Self { letter: "S", class: "scalar", meaning: "scalar unit", term: "sgpr" };
    pub const VECTOR: Self = Self { letter: "V", class: "vector", meaning: "vector unit", term: "vgpr" };
    const NOTE: Self = Self { letter: "✎", class: "noted", meaning: "has a note", term: "" };

    pub fn draw(self) -> AnyView {
        view! { <span class=format!("flag {}", self.class) role="img" aria-label=self.meaning title=self.meaning>{self.letter}</span> }
            .into_any()
    }

    fn all_of(line: &Line) -> impl Iterator<Item = Flag> {
        use ExecutionUnit::*;
        let flags = [
            (line.marks.divergent_branch, Self::BRANCH),
            (line.marks.temporal_use, Self::TEMPORAL),
            (line.marks.convergent, Self::CONVERGENT),
            (matches!(line.unit, Some(Scalar | ScalarMemory)), Self::SCALAR),
            (matches!(line.unit, Some(Vector | VectorMemory | Lds)), Self::VECTOR),
        ];
        flags.into_iter().filter_map(|(has, flag)| has.then_some(flag))
    }
}

/// The number of vector registers that fills the pressure gutter's bar.
const FULL_BAR: u32 = 64;

/// A longer line may run out of its pane, so it has a tooltip.
const SURE_TO_FIT: usize = 44;

pub(super) fn fold_label(rows: u32) -> String {
    format!("⋯ {}", plural(rows, "unchanged line"))
}

/// What is drawn inside a row. It does not tell where the row is or which id it has, for an edit above it changes both.
#[derive(PartialEq)]
pub(super) enum Content {
    Blank,
    Fold {
        rows: u32,
    },
    Line {
        line: Line,
        sign: &'static str,
        has_pressure: bool,
        note: Option<String>,
        /// The verdict before and after, if the step changed it.
        verdicts: Option<(Scope, Scope)>,
    },
}

/// The attributes of a row's own element.
#[derive(PartialEq)]
pub(super) struct Attributes {
    pub class: String,
    pub number: u32,
    pub id: Option<u32>,
    pub scope: Option<Scope>,
}

/// The line that a row has in a column, and what it is a line of.
struct Placed<'a> {
    line: &'a Line,
    side: Side,
    level: Level,
    point: &'a Point,
    /// The other side of a comparison has ids of its own, which are left out.
    id: Option<u32>,
}

fn placed<'a>(sheet: &'a Sheet, row: &'a Row, column: Side) -> Option<Placed<'a>> {
    let Request { before, after, .. } = &sheet.order.request;
    let side = if sheet.order.unified && row.right.is_none() { Side::Before } else { column };
    let (line, level, (point, _)) = match (side, before) {
        (Side::Before, Some(before)) => (&row.left, sheet.diff.levels.0, before),
        _ => (&row.right, sheet.diff.levels.1, after),
    };
    let line = line.as_ref()?;
    Some(Placed { line, side, level, point, id: line.id.filter(|_| point.unit == after.0.unit) })
}

impl Listing {
    pub(super) fn describe(self, sheet: &Sheet, (number, row): (u32, &Row), column: Side) -> (Content, Attributes) {
        let blank = || Attributes { class: "row blank".to_owned(), number, id: None, scope: None };
        let (change, sign) = match row.change {
            Change::Folded { rows, .. } => return (Content::Fold { rows }, blank()),
            Change::Same => ("", ""),
            Change::Added => ("added", "+"),
            Change::Removed => ("removed", "−"),
            Change::Changed => ("changed", "~"),
            Change::MovedTo(_) => ("moved", "↷"),
            Change::MovedFrom(_) => ("moved", "→"),
        };
        let Some(Placed { line, side, level, point, id }) = placed(sheet, row, column) else {
            return (Content::Blank, blank());
        };
        let app = self.app;
        let compiled = &sheet.order.compiled;
        // Beside a dump that is only text, code is listed as text too, and its ids are line numbers.
        let numbering = compiled.numbering(&point.step, point.side).filter(|numbering| numbering.level == level);
        let placement = app.notes.placement.get().filter(|_| numbering.is_some());
        let notes: Vec<&str> = (placement.as_ref().zip(id).into_iter())
            .flat_map(|(placement, id)| placement.on(compiled, point, id))
            .map(|placed| placed.note.text.as_str())
            .collect();
        let is_in_focus = || {
            let focus = app.traced.focus.get();
            focus.is_some() && focus == line.source_line.filter(|_| id.is_some()).and_then(|it| app.traced.line_of(it))
        };
        let highlight = match numbering.zip(id) {
            Some(own) if app.inspected.picked.get() == Some(own) => "lit selected",
            Some(own) if app.inspected.kin.read().contains(&own) => "lit",
            _ if is_in_focus() => "lit",
            _ => "",
        };
        let found = if !sheet.order.window.fold && self.found.get() == Some(number) { "found" } else { "" };
        let masked = if line.marks.partial_mask { "masked" } else { "" };
        // A rule on `data-id` would have every row below an edit styled again.
        let selectable = if id.is_some() { "selectable" } else { "" };
        let class = ["row", selectable, change, line.scope.map_or("", Scope::name), masked, highlight, found].join(" ");
        let content = Content::Line {
            line: Line { id: None, origin: None, source_line: None, ..line.clone() },
            sign,
            has_pressure: sheet.order.request.pressure,
            note: (!notes.is_empty()).then(|| notes.join(" ")),
            verdicts: if side == Side::After { self.changed_verdict(row, line) } else { None },
        };
        (content, Attributes { class, number, id, scope: line.scope })
    }

    fn changed_verdict(self, row: &Row, line: &Line) -> Option<(Scope, Scope)> {
        let since = |old: &Option<Line>| {
            let old = old.as_ref().filter(|old| old.id == line.id && old.unit == line.unit)?;
            old.scope.zip(line.scope).filter(|(old, new)| old != new)
        };
        match row.change {
            // The row that it came from may arrive later.
            Change::MovedFrom(from) => since(&self.sheet.get()?.rows(from..from + 1).next()?.1.left),
            _ => since(&row.left),
        }
    }

    pub(super) fn on_click(self, sheet: &Sheet, row: &Row, column: Side, target: &Element) {
        if let Change::Folded { key, .. } = row.change {
            if target.tag_name() == "BUTTON" {
                self.opened_folds.write().push(key);
            }
            return;
        }
        // A drag selects text, to be copied.
        let is_drag = window().get_selection().ok().flatten().is_some_and(|text| !text.is_collapsed());
        if let Some(Placed { point, id: Some(id), .. }) = placed(sheet, row, column).filter(|_| !is_drag) {
            self.app.select(&point.step, point.side, id);
        }
    }
}

impl Content {
    pub(super) fn draw(&self) -> Option<AnyView> {
        match self {
            Self::Blank => None,
            Self::Fold { rows } => Some(view! { <button class="link fold">{fold_label(*rows)}</button> }.into_any()),
            Self::Line { line, sign, has_pressure, note, verdicts } => {
                let whole = (line.text.len() > SURE_TO_FIT).then(|| line.text.trim().to_owned());
                let verdicts = verdicts.map(|(old, new)| tag("verdict-change", format!("{old} → {new}")));
                let parts = view! {
                    {gutter(line, sign, *has_pressure, note.is_some())}
                    <span class="text" class:t-label=line.kind == LineKind::Label title=whole>{highlighted(&line.text, &line.changed)}</span>
                    {note.clone().map(|note| view! { <span class="note">{note}</span> })}
                    {verdicts.map(|verdicts| view! { <span class="aside">{verdicts}</span> })}
                };
                Some(parts.into_any())
            }
        }
    }
}

fn gutter(line: &Line, sign: &'static str, pressure: bool, has_note: bool) -> AnyView {
    let live = pressure.then(|| {
        let count = |count: fn(Registers) -> u32| line.live.map(count);
        let bar = share(count(Registers::per_lane).unwrap_or_default().min(FULL_BAR), FULL_BAR);
        view! {
            <span class="live" title="Live scalar registers">{count(|live| live.scalar).map(|count| format!("{count}s"))}</span>
            <span class="live vector" title="Live vector (v) and accumulator (a) registers" style=bar>
                {line.live.map(|live| Registers { scalar: 0, ..live }.in_brief())}
            </span>
        }
        .into_any()
    });
    view! {
        <span class="gutter">
            {live}
            <span class="sign">{sign}</span>
            <span class="scope">{line.scope.map(scope_mark)}</span>
            <span class="mask" />
            <span class="flags">{Flag::all_of(line).chain(has_note.then_some(Flag::NOTE)).map(Flag::draw).collect_view()}</span>
        </span>
    }
    .into_any()
}
