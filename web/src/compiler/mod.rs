//! The compiler, in its worker. Each query brings the text that it is about, so a worker can be replaced at any time.

mod clang;
mod dispatch;
mod foresight;
mod worker;

use std::ops::Deref;
use std::sync::Arc;

use futures::channel::{mpsc, oneshot};
use futures::future::LocalBoxFuture;
use leptos::prelude::{GetUntracked, RwSignal, Set, window_event_listener_untyped};
use wavelens_wire::*;

use self::clang::{Clang, Slot};
pub use self::clang::{Sources, Translation};
use self::dispatch::Dispatcher;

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
    pub sources: Shared<Sources>,
}

impl Inputs {
    /// How clang reads `main`, if that is source.
    pub fn source(&self) -> Option<&Source> {
        self.sources.main.as_ref()
    }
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

impl Payload for Json {
    fn take(reply: Reply) -> Option<Self> {
        if let Reply::Profile(json) | Reply::LaunchForm(json) = reply { Some(json) } else { None }
    }
}

payloads! {
    Overview: Overview,
    Pipeline: Pipeline,
    Diff: Diff,
    Remarks: Vec<StepRemark>,
    Inspection: Box<Inspection>,
    Fates: Vec<Fate>,
    OperandLayouts: Option<OperandLayouts>,
    Graph: Graph,
    Pressure: Pressure,
    Run: Run,
    LaneValues: LaneResults,
    Check: Check,
    Validation: Vec<FunctionVerdict>,
    Reduced: Reduced,
    Comparison: Comparison,
    Cost: Cost,
    Excerpt: Box<State>,
    Matrix: Matrix,
    CombineTrace: CombineTrace,
    CostTable: CostTable,
    InputVerdicts: Vec<LineVerdict>,
    SourceLines: Option<SourceLines>,
    SourceReasons: Vec<SourceReason>,
    Intrinsics: Vec<String>,
    Export: Export,
}

struct Job {
    /// A slot that the query does not read may be `None`.
    slots: [Option<Slot>; 2],
    query: Query,
    reply: oneshot::Sender<Reply>,
}

/// Whether the user is held up by the download of the full build.
#[derive(Clone, Copy, PartialEq)]
pub enum FullBuild {
    NotAwaited,
    Awaited,
    /// It was awaited and could not be fetched, or not even the starter could.
    Missing,
}

pub struct Compiler {
    pub full_build: RwSignal<FullBuild>,
    jobs: mpsc::UnboundedSender<Job>,
    clang: Clang,
}

impl Compiler {
    pub fn start() -> Self {
        let (jobs, queue) = mpsc::unbounded();
        let full_build = RwSignal::new(FullBuild::NotAwaited);
        window_event_listener_untyped("retry", move |_| {
            if full_build.get_untracked() == FullBuild::Missing {
                full_build.set(FullBuild::NotAwaited);
            }
        });
        wasm_bindgen_futures::spawn_local(Dispatcher::new(full_build).work_through(queue));
        Self { full_build, jobs, clang: Clang::default() }
    }

    /// Dropping the future withdraws the query.
    pub async fn ask<T: Payload>(&self, inputs: &Inputs, query: Query) -> Result<T, String> {
        match self.submit(inputs, query).await {
            Reply::Error(message) => Err(message),
            reply => T::take(reply).ok_or_else(|| VERSIONS_DIFFER.to_owned()),
        }
    }

    /// What clang makes of the input; `None` if that is not source.
    pub async fn translate(&self, inputs: &Inputs, config: &Config) -> Result<Option<Shared<Translation>>, String> {
        match inputs.source() {
            Some(source) => self.clang.translate(&inputs.main, source, config).await.map(Some),
            None => Ok(None),
        }
    }

    /// A whole listing.
    pub async fn lines(&self, inputs: &Inputs, point: Point) -> Result<Vec<Line>, String> {
        let query = Query::Diff { before: point.clone(), after: point, window: Window::default() };
        Ok(self.ask::<Diff>(inputs, query).await?.rows.into_iter().filter_map(|row| row.right).collect())
    }

    /// Boxed, so that every kind of [`Self::ask`] shares its code.
    fn submit<'a>(&'a self, inputs: &'a Inputs, mut query: Query) -> LocalBoxFuture<'a, Reply> {
        Box::pin(async move {
            let slots = match self.clang.slots(inputs, &mut query).await {
                Ok(slots) => slots,
                Err(message) => return Reply::Error(message),
            };
            let (reply, answer) = oneshot::channel();
            let _ = self.jobs.unbounded_send(Job { slots, query, reply });
            answer.await.unwrap_or_else(|_| Reply::Error(VERSIONS_DIFFER.to_owned()))
        })
    }
}
