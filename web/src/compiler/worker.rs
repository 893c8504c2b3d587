//! One worker, from its loading to its end.

use std::pin::pin;

use futures::future::{Either, select};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use wavelens_wire::{Query, Reply};

use super::foresight::Foresight;
use super::{Job, Shared, Slot, VERSIONS_DIFFER};
use crate::browser::sleep;
use crate::widgets::{CompilerHost, to_js};

/// How long an answer that nobody wants any more may hold up the next. A new worker has to compile everything again.
const PATIENCE_MILLISECONDS: i32 = 3000;
/// A kernel may never end, so its run gets much less.
const PATIENCE_WITH_A_RUN_MILLISECONDS: i32 = 300;
const TICK_MILLISECONDS: i32 = 100;
const HUNG_SECONDS: i32 = 180;
/// A query cannot be taken back, so a longer text is compiled only once that is asked for.
const LONGEST_FORESEEN_BYTES: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Build {
    /// Small, for the first result. It compiles clean IR and lists its steps.
    Starter,
    /// Optimised for speed.
    Full,
}

pub(super) enum Failure {
    /// `function` and `pass` are the last that were begun.
    Panic { function: String, pass: String, reason: String },
    /// The worker was killed or given up. Another may well succeed.
    Gone,
    /// Another would fail in the same way.
    Fault(String),
}

pub(super) struct Worker {
    pub build: Build,
    host: CompilerHost,
    /// The text in each of its slots.
    texts: [Option<Shared<String>>; 2],
    foresight: Foresight,
}

impl Worker {
    pub fn new(build: Build) -> Self {
        let name = if build == Build::Starter { "starter" } else { "worker" };
        Self { build, host: CompilerHost::new(name), texts: [None, None], foresight: Foresight::default() }
    }

    /// Whether it has loaded, so that a query would not have to wait for that.
    pub fn is_ready(&self) -> bool {
        self.host.is_ready()
    }

    pub fn has_failed_to_load(&self) -> bool {
        self.host.has_failed()
    }

    /// Waits until it has loaded. The error is a sentence for the user.
    pub async fn loaded(&self) -> Result<(), String> {
        let version = JsFuture::from(self.host.ready()).await;
        let version = version.map_err(|_| "the compiler could not be loaded")?;
        if version == env!("CARGO_PKG_VERSION") { Ok(()) } else { Err(VERSIONS_DIFFER.into()) }
    }

    pub async fn answer(&mut self, job: &Job, quarantines: &[Query]) -> Result<Reply, Failure> {
        self.loaded().await.map_err(Failure::Fault)?;
        let reply = match select(pin!(self.exchange(job, quarantines)), pin!(overdue(job))).await {
            Either::Left((reply, _)) => reply?,
            Either::Right((failure, _)) => return Err(failure),
        };
        if matches!(reply, Reply::NeedsFullBuild) {
            self.texts = [None, None];
        }
        Ok(reply)
    }

    /// Sends a job's queries all at once, so that the worker goes on while the page is busy with the edit.
    async fn exchange(&mut self, job: &Job, quarantines: &[Query]) -> Result<Reply, Failure> {
        self.foresight.observe(&job.query);
        let is_new =
            [0, 1].map(|slot| job.slots[slot].as_ref().is_some_and(|it| Some(&it.text) != self.texts[slot].as_ref()));
        let is_edited = is_new.contains(&true);
        if !is_edited && let Some(sent) = self.foresight.claim(&job.query) {
            return receive(sent).await;
        }
        let unwanted = self.foresight.abandon();
        let mut preparations = Vec::new();
        for (slot, filled) in (0..).zip(&job.slots) {
            let Some(Slot { text, origin }) = filled else { continue };
            // Only an export reads it.
            if matches!(job.query, Query::Export { .. }) {
                preparations.push((self.send(&Query::SetOrigin { slot, source: origin.clone() }), None));
            }
            if is_new[usize::from(slot)] {
                preparations.push((self.send(&Query::SetInput { slot, text: text.to_string() }), Some((slot, text))));
                preparations.extend(quarantines.iter().map(|quarantine| (self.send(quarantine), None)));
            }
        }
        let answer = self.send(&job.query);
        let foreseen = (is_edited && self.may_foresee(job)).then(|| self.foresight.send_ahead(&self.host));
        wait_out(unwanted).await?;
        let mut refusal = None;
        for (sent, input) in preparations {
            match (receive(sent).await?, input) {
                (Reply::Done, Some((slot, text))) => self.texts[usize::from(slot)] = Some(text.clone()),
                (reply, Some(_)) => refusal = refusal.or(Some(reply)),
                (_, None) => {}
            }
        }
        let reply = receive(answer).await?;
        if let Some(foreseen) = foreseen {
            foreseen.await;
        }
        Ok(refusal.unwrap_or(reply))
    }

    /// The starter forgets its texts when it meets what it leaves out, so nothing is sent to it ahead of need.
    fn may_foresee(&self, job: &Job) -> bool {
        let is_short = job.slots[0].as_ref().is_some_and(|slot| slot.text.len() <= LONGEST_FORESEEN_BYTES);
        self.build == Build::Full && is_short && matches!(job.query, Query::Open { slot: 0, .. })
    }

    fn send(&self, query: &Query) -> JsFuture {
        JsFuture::from(self.host.ask(to_js(query)))
    }
}

/// Lets the worker finish what nobody wants any more, unless that takes too long or fails.
async fn wait_out(unwanted: Vec<JsFuture>) -> Result<(), Failure> {
    for sent in unwanted {
        if !matches!(select(sent, pin!(sleep(PATIENCE_MILLISECONDS))).await, Either::Left((Ok(_), _))) {
            return Err(Failure::Gone);
        }
    }
    Ok(())
}

async fn receive(sent: JsFuture) -> Result<Reply, Failure> {
    let crashed = |crash: JsValue| match (crash.as_string(), serde_wasm_bindgen::from_value(crash)) {
        (Some(message), _) => Failure::Fault(format!("internal error: {message}")),
        (None, Ok((function, pass, reason))) => Failure::Panic { function, pass, reason },
        (None, _) => Failure::Gone,
    };
    let reply = sent.await.map_err(crashed)?;
    serde_wasm_bindgen::from_value(reply).map_err(|_| Failure::Fault(VERSIONS_DIFFER.into()))
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.host.stop();
    }
}

/// Finishes when a job is no longer worth waiting for.
async fn overdue(job: &Job) -> Failure {
    let patience = if job.query.runs_kernel() { PATIENCE_WITH_A_RUN_MILLISECONDS } else { PATIENCE_MILLISECONDS };
    let mut unwanted = 0;
    for _ in 0..HUNG_SECONDS * 1000 / TICK_MILLISECONDS {
        sleep(TICK_MILLISECONDS).await;
        if job.reply.is_canceled() {
            unwanted += TICK_MILLISECONDS;
        }
        if unwanted >= patience {
            return Failure::Gone;
        }
    }
    Failure::Fault(format!("the compiler gave no answer in {HUNG_SECONDS} seconds, and was stopped"))
}
