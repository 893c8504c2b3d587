//! The compiler, in its worker. Each query brings the text that it is about, so a worker can be replaced at any time.

use std::ops::Deref;
use std::pin::pin;
use std::sync::Arc;

use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use futures::future::{Either, select};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use wavelens_protocol::*;

use crate::browser::sleep;
use crate::widgets::{CompilerHost, to_js};

/// How long an answer that nobody wants any more may hold up the next. A new worker has to compile everything again.
const PATIENCE_SECONDS: u32 = 3;
const HUNG_SECONDS: u32 = 180;
const VERSIONS_DIFFER: &str = "the site has been updated since this page was opened: reload it";

/// A value that is cheap to clone and to compare: two are equal only if one is a clone of the other.
#[derive(Default)]
pub struct Shared<T>(Arc<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Inputs {
    pub main: Shared<String>,
    /// The second log of a comparison.
    pub other: Option<Shared<String>>,
}

/// What one kind of [`Reply`] holds.
pub trait Payload: Sized + Send + Sync + 'static {
    fn take(reply: Reply) -> Option<Self>;
}

macro_rules! payloads {
    ($($variant:ident: $type:ty,)*) => {$(
        impl Payload for $type {
            fn take(reply: Reply) -> Option<Self> {
                if let Reply::$variant(payload) = reply { Some(payload) } else { None }
            }
        }
    )*};
}

payloads! {
    Overview: Overview,
    Pipeline: Pipeline,
    Diff: Diff,
    Remarks: Vec<StepRemark>,
    Inspection: Box<Inspection>,
    Graph: Graph,
    Pressure: Pressure,
    Run: Run,
    LaneValues: Vec<Option<String>>,
    Check: Check,
    Comparison: Comparison,
    Matrix: Matrix,
    CombineTrace: CombineTrace,
    CostTable: CostTable,
    InputVerdicts: Vec<LineVerdict>,
    Intrinsics: Vec<String>,
    Export: Export,
}

struct Job {
    inputs: Inputs,
    query: Query,
    reply: oneshot::Sender<Reply>,
}

pub struct Compiler {
    jobs: mpsc::UnboundedSender<Job>,
}

impl Compiler {
    pub fn start() -> Self {
        let (jobs, queue) = mpsc::unbounded();
        wasm_bindgen_futures::spawn_local(work_through(queue));
        Self { jobs }
    }

    /// Dropping the future withdraws the query.
    pub async fn ask<T: Payload>(&self, inputs: &Inputs, query: Query) -> Result<T, String> {
        match self.submit(inputs, query).await {
            Ok(Reply::Error(message)) => Err(message),
            reply => reply.ok().and_then(T::take).ok_or_else(|| VERSIONS_DIFFER.to_owned()),
        }
    }

    /// A whole listing.
    pub async fn lines(&self, inputs: &Inputs, point: Point) -> Result<Vec<Line>, String> {
        let query = Query::Diff { before: point.clone(), after: point, window: Window::default() };
        Ok(self.ask::<Diff>(inputs, query).await?.rows.into_iter().filter_map(|row| row.right).collect())
    }

    fn submit(&self, inputs: &Inputs, query: Query) -> oneshot::Receiver<Reply> {
        let (reply, answer) = oneshot::channel();
        let _ = self.jobs.unbounded_send(Job { inputs: inputs.clone(), query, reply });
        answer
    }
}

async fn work_through(mut queue: mpsc::UnboundedReceiver<Job>) {
    let mut worker = Worker::new();
    let mut panics = Panics::default();
    while let Some(job) = queue.next().await {
        let mut reply = Reply::Error("the compiler keeps stopping, perhaps for lack of memory".into());
        if panics.input != job.inputs.main {
            panics = Panics { input: job.inputs.main.clone(), quarantines: Vec::new() };
        }
        for _attempt in 0..2 {
            if job.reply.is_canceled() {
                break;
            }
            let outcome = worker.answer(&job, &panics.quarantines).await;
            if outcome.is_err() {
                worker = Worker::new();
            }
            reply = match outcome {
                Ok(reply) => reply,
                Err(Failure::Fault(message)) => Reply::Error(message),
                Err(Failure::Gone) => continue,
                Err(Failure::Panic { function, pass, reason }) if matches!(job.query, Query::Pipeline { .. }) => {
                    reply = Reply::Error(format!("internal error: {reason}"));
                    panics.quarantines.push(Query::Quarantine { function, pass, reason });
                    continue;
                }
                Err(Failure::Panic { reason, .. }) => Reply::Error(format!("internal error: {reason}")),
            };
            break;
        }
        let _ = job.reply.send(reply);
    }
}

/// The passes that panicked on one input. A worker that knows of them can still show all that came before.
#[derive(Default)]
struct Panics {
    input: Shared<String>,
    quarantines: Vec<Query>,
}

enum Failure {
    /// `function` and `pass` are the last that were begun.
    Panic { function: String, pass: String, reason: String },
    /// The worker was killed or given up. Another may well succeed.
    Gone,
    /// Another would fail in the same way.
    Fault(String),
}

struct Worker {
    host: CompilerHost,
    /// The text in each of its slots.
    texts: [Option<Shared<String>>; 2],
}

impl Worker {
    fn new() -> Self {
        Self { host: CompilerHost::new(), texts: [None, None] }
    }

    async fn answer(&mut self, job: &Job, quarantines: &[Query]) -> Result<Reply, Failure> {
        let version = JsFuture::from(self.host.ready()).await;
        let version =
            version.map_err(|_| Failure::Fault("the compiler could not be loaded: reload the page".into()))?;
        if version != env!("CARGO_PKG_VERSION") {
            return Err(Failure::Fault(VERSIONS_DIFFER.into()));
        }
        match select(pin!(self.exchange(job, quarantines)), pin!(overdue(job))).await {
            Either::Left((reply, _)) => reply,
            Either::Right((failure, _)) => Err(failure),
        }
    }

    async fn exchange(&mut self, job: &Job, quarantines: &[Query]) -> Result<Reply, Failure> {
        for (slot, text) in [(0, Some(&job.inputs.main)), (1, job.inputs.other.as_ref())] {
            let Some(text) = text.filter(|&text| self.texts[usize::from(slot)].as_ref() != Some(text)) else {
                continue;
            };
            let reply = self.send(&Query::SetInput { slot, text: text.to_string() }).await?;
            if !matches!(reply, Reply::Done) {
                return Ok(reply);
            }
            self.texts[usize::from(slot)] = Some(text.clone());
            for quarantine in quarantines {
                self.send(quarantine).await?;
            }
        }
        self.send(&job.query).await
    }

    async fn send(&self, query: &Query) -> Result<Reply, Failure> {
        let crashed = |crash: JsValue| match (crash.as_string(), serde_wasm_bindgen::from_value(crash)) {
            (Some(message), _) => Failure::Fault(format!("internal error: {message}")),
            (None, Ok((function, pass, reason))) => Failure::Panic { function, pass, reason },
            (None, _) => Failure::Gone,
        };
        let reply = JsFuture::from(self.host.ask(to_js(query))).await.map_err(crashed)?;
        serde_wasm_bindgen::from_value(reply).map_err(|_| Failure::Fault(VERSIONS_DIFFER.into()))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.host.stop();
    }
}

/// Finishes when a job is no longer worth waiting for.
async fn overdue(job: &Job) -> Failure {
    let mut unwanted_seconds = 0;
    for _ in 0..HUNG_SECONDS {
        sleep(1000).await;
        unwanted_seconds += u32::from(job.reply.is_canceled());
        if unwanted_seconds >= PATIENCE_SECONDS {
            return Failure::Gone;
        }
    }
    Failure::Fault(format!("the compiler gave no answer in {HUNG_SECONDS} seconds, and was stopped"))
}
