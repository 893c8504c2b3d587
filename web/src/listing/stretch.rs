//! The rows of one side, as a tree of stretches. A stretch is an empty box of its height until a row of it is wanted.
//!
//! So a row's element stays as it is while others come and go, and text can be selected over any distance.

use leptos::prelude::*;
use wavelens_wire::Side;

use super::{BATCH, Listing, ROW_HEIGHT};
use crate::parts::*;

/// How many stretches a longer one is made of.
const FAN_OUT: u32 = 16;
/// About as many as a browser's tallest box can hold.
const MOST_ROWS: u32 = BATCH * FAN_OUT.pow(4);

impl Listing {
    pub(super) fn all_rows(self, side: Side) -> AnyView {
        self.stretch(side, 0, MOST_ROWS)
    }

    fn stretch(self, side: Side, start: u32, length: u32) -> AnyView {
        let end = start + length;
        let rows = Memo::new(move |_| self.sheet.get().map_or(0, |sheet| sheet.diff.total.clamp(start, end) - start));
        let is_wanted = move || {
            let visible = self.visible.get();
            let is_held = self.held.get().into_iter().flatten().any(|row| (start..end).contains(&row));
            rows.get() > 0 && (is_held || start < visible.end && visible.start < end)
        };
        let draw = move || {
            if length == BATCH {
                return self.batch(side, start..end);
            }
            let length = length / FAN_OUT;
            (0..FAN_OUT).map(|index| self.stretch(side, start + index * length, length)).collect_view().into_any()
        };
        let height = move || format!("{}px", rows.get() as i32 * ROW_HEIGHT);
        view! { <div style:height=height>{when(is_wanted, draw)}</div> }.into_any()
    }
}
