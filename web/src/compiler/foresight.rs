//! After an edit, the page asks again for the pipeline and the listing on show. Those queries are sent right behind
//! the edit, so that the worker answers them while the page draws it.

use std::collections::VecDeque;
use std::pin::pin;

use futures::future::select;
use wasm_bindgen_futures::JsFuture;
use wavelens_wire::Query;

use crate::browser::sleep;
use crate::widgets::{CompilerHost, to_js};

/// How long the edit's own answer is held back for the others. Answers that come together are painted in one frame.
const LONGEST_HOLD_MILLISECONDS: i32 = 50;

#[derive(Default)]
pub(super) struct Foresight {
    pipeline: Option<Query>,
    listing: Option<Query>,
    /// What was sent ahead and has not been asked for yet, in order.
    sent: VecDeque<(Query, JsFuture)>,
}

impl Foresight {
    /// Learns what is on show from a query that the page asks.
    pub fn observe(&mut self, query: &Query) {
        match query {
            Query::Pipeline { .. } => self.pipeline = Some(query.clone()),
            Query::Diff { .. } => self.listing = Some(query.clone()),
            _ => {}
        }
    }

    /// The result finishes once all have been answered, or soon after it is first awaited.
    pub fn send_ahead(&mut self, host: &CompilerHost) -> impl Future<Output = ()> + use<> {
        let mut last = None;
        for query in self.pipeline.iter().chain(&self.listing) {
            let answer = last.insert(host.ask(to_js(query)));
            self.sent.push_back((query.clone(), answer.clone().into()));
        }
        async {
            if let Some(last) = last {
                select(JsFuture::from(last), pin!(sleep(LONGEST_HOLD_MILLISECONDS))).await;
            }
        }
    }

    /// The answer to a query, if it is the next that was sent ahead.
    pub fn claim(&mut self, query: &Query) -> Option<JsFuture> {
        self.sent.pop_front_if(|(sent, _)| sent == query).map(|(_, answer)| answer)
    }

    /// The answers that turn out not to be wanted.
    pub fn abandon(&mut self) -> Vec<JsFuture> {
        self.sent.drain(..).map(|(_, answer)| answer).collect()
    }
}
