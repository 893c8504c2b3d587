//! The state of the page, and what follows from it: text, then overview, then pipeline, then the step on show.

mod actions;
mod address;
mod document;
mod draft;
mod entry;
mod language;
mod launch;
mod notes;
mod runs;
mod scene;
mod selection;
mod target;
mod traced;
mod troubles;
mod work;

pub use address::Link;
pub use document::Document;
use leptos::prelude::*;
pub use notes::PlacedNote;
pub use scene::{Scene, SceneGroup};
pub use selection::{Account, Inspected, Selection};
pub use traced::Traced;
pub use troubles::Subject;
use wavelens_wire::{View, *};

use crate::compiler::{Compiler, Inputs, Payload, Shared};
use crate::dialogs::Dialog;
use crate::{browser, tasks};

/// The model lives as long as the page, so every closure can hold it.
pub type App = &'static Model;

/// `None` until the first reply.
pub type Answer<T> = ReadSignal<Option<Result<T, String>>>;

/// An input as the compiler read it.
pub struct Reading {
    pub inputs: Inputs,
    pub config: Config,
    /// Of source, it is of clang's IR, and so are the places in it.
    pub overview: Overview,
    /// Their places are in the source.
    pub clang_messages: Vec<Message>,
}

impl Reading {
    pub fn first_error(&self) -> Option<&Message> {
        self.clang_messages.iter().chain(&self.overview.messages).find(|message| message.severity == Severity::Error)
    }

    pub fn has_errors(&self) -> bool {
        self.first_error().is_some()
    }
}

/// One function's pipeline, with the text and the settings that it is of.
pub struct Compiled {
    pub inputs: Inputs,
    pub kind: InputKind,
    pub unit: Unit,
    pub pipeline: Pipeline,
}

/// Names the listings in which an id means the same instruction.
#[derive(Clone, Copy, PartialEq)]
pub struct Numbering {
    pub level: Level,
    /// In a log, each step that changes something numbers the instructions afresh. This is the last that did.
    /// In our own pipeline only the legal IR is numbered apart from the rest of its level.
    last_change: Option<usize>,
}

impl Compiled {
    pub fn position(&self, step: &str) -> Option<usize> {
        self.pipeline.steps.iter().position(|known| known.name == step)
    }

    pub fn step(&self, name: &str) -> Option<&Step> {
        self.pipeline.steps.get(self.position(name)?)
    }

    pub fn numbering(&self, step: &str, side: Side) -> Option<Numbering> {
        let position = self.position(step)?.saturating_sub(usize::from(side == Side::Before));
        let steps = &self.pipeline.steps[..=position];
        let renumbers = |&change: &usize| self.kind == InputKind::Log || steps[change].pass == "legalize";
        let last_change = steps.iter().rposition(|step| step.changed).filter(renumbers);
        Some(Numbering { level: steps[position].level, last_change })
    }
}

/// The pane that a narrow screen shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Lesson,
    Input,
    Passes,
    Result,
}

impl Pane {
    pub const ALL: [Pane; 4] = [Self::Lesson, Self::Input, Self::Passes, Self::Result];

    /// Its name in the style sheets and in lessons.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lesson => "lesson",
            Self::Input => "input",
            Self::Passes => "passes",
            Self::Result => "result",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Lesson => "Lesson",
            Self::Input => "Input",
            Self::Passes => "Passes",
            Self::Result => "Result",
        }
    }
}

/// What the input pane shows.
#[derive(Clone, Copy, PartialEq)]
pub enum InputTab {
    Editor,
    Source,
}

/// What the user has chosen.
#[derive(Clone, Copy)]
pub struct Choices {
    pub inputs: RwSignal<Inputs>,
    /// All else that a link holds. Its texts, instruction and hash are not kept here.
    pub state: RwSignal<State>,
    pub selection: RwSignal<Option<Selection>>,
}

/// What the compiler makes of the choices.
pub struct Results {
    /// The reading of the text as it stands, errors and all.
    pub latest: Memo<Option<Shared<Reading>>>,
    /// The last reading without errors. Everything on show comes from it, so it all still works while it is stale.
    pub reading: Memo<Option<Shared<Reading>>>,
    pub function: Memo<Option<String>>,
    pub compiled: Memo<Option<Shared<Compiled>>>,
    /// Why there is no pipeline at all.
    pub failure: Memo<Option<String>>,
    pub is_transform: Memo<bool>,
    pub view: Memo<View>,
    pub step: Memo<Option<Step>>,
    /// The function after that step.
    pub point: Memo<Option<Point>>,
    pub notes: Memo<Vec<Note>>,
}

pub struct Model {
    pub compiler: &'static Compiler,
    pub choices: Choices,
    pub results: Results,
    pub inspected: Inspected,
    pub traced: Traced,
    pub notes: notes::Notes,
    pub troubles: troubles::Troubles,
    pub link: Link,
    pub document: Document,
    pub file_name: RwSignal<String>,
    /// The name of a comparison's second input.
    pub other_file_name: RwSignal<String>,
    /// The target's flags from before the user retargeted.
    own_target: RwSignal<TargetFlags>,
    /// The example on show, until it is edited, and the OpenCL that it came from.
    pub example: RwSignal<Option<Shared<Scene>>>,
    pub source: RwSignal<Option<String>>,
    /// The name of one of the site's lessons, or the fragment of a link that holds a lesson.
    pub lesson: RwSignal<Option<String>>,
    /// The names of the panes and views that the lesson does not need, with spaces between them.
    pub hidden: RwSignal<String>,
    /// A lesson is waiting for a prediction, so verdicts are hidden.
    pub veiled: RwSignal<bool>,
    /// The check of every step has been asked for.
    pub checking: RwSignal<bool>,
    /// The user's launches for kernels that are not on show.
    shelved_launches: RwSignal<Vec<String>>,
    /// What the form of the launch holds, if that has not been run.
    pub launch_draft: RwSignal<Option<String>>,
    pub is_form_open: RwSignal<bool>,
    /// A run is shown by the lines of its source, where there is one.
    pub by_source: RwSignal<bool>,
    /// Warnings that stay until they are dismissed.
    pub notices: RwSignal<Vec<String>>,
    pub toast: RwSignal<String>,
    pub dialog: RwSignal<Option<Dialog>>,
    pub pane: RwSignal<Pane>,
    pub input_tab: RwSignal<InputTab>,
    pub narrow: RwSignal<bool>,
    /// Diffs are unified even where there is room for two columns.
    pub one_column: RwSignal<bool>,
    pub embedded: bool,
}

impl Model {
    pub fn start() -> App {
        let compiler = &*Box::leak(Box::new(Compiler::start()));
        let choices =
            Choices { inputs: RwSignal::default(), state: RwSignal::default(), selection: RwSignal::default() };
        let results = Results::new(compiler, choices);
        let inspected = Inspected::new(compiler, choices, &results);
        let app: App = Box::leak(Box::new(Model {
            compiler,
            choices,
            traced: Traced::new(compiler, choices, &results, &inspected),
            inspected,
            results,
            notes: notes::Notes::default(),
            troubles: troubles::Troubles::default(),
            link: Link::default(),
            document: Document::new(),
            own_target: RwSignal::default(),
            file_name: RwSignal::default(),
            other_file_name: RwSignal::default(),
            example: RwSignal::default(),
            source: RwSignal::default(),
            lesson: RwSignal::default(),
            hidden: RwSignal::default(),
            veiled: RwSignal::default(),
            checking: RwSignal::default(),
            shelved_launches: RwSignal::default(),
            launch_draft: RwSignal::default(),
            is_form_open: RwSignal::default(),
            by_source: RwSignal::new(true),
            notices: RwSignal::default(),
            toast: RwSignal::default(),
            dialog: RwSignal::default(),
            pane: RwSignal::new(Pane::Result),
            input_tab: RwSignal::new(InputTab::Editor),
            narrow: RwSignal::default(),
            one_column: RwSignal::default(),
            embedded: browser::query_parameter("embed").is_some(),
        }));
        tasks::effect(move || tasks::set_failed(app.is_stale() || app.results.failure.read().is_some()));
        document::keep_saved(app);
        notes::follow(app);
        troubles::follow(app);
        address::follow(app);
        app
    }

    /// The text has errors, so what is on show is of an earlier text.
    pub fn is_stale(&self) -> bool {
        self.results.latest.read().as_ref().is_some_and(|reading| reading.has_errors())
    }

    /// The pipeline on show, if it is of the present text, settings and function.
    pub fn current(&self) -> Option<Shared<Compiled>> {
        self.results.compiled.get().filter(|compiled| {
            compiled.inputs == *self.choices.inputs.read()
                && compiled.unit.config == self.choices.state.read().config
                && self.results.function.read().as_ref() == Some(&compiled.unit.function)
        })
    }

    /// Whether the lesson hides the pane or view of this name.
    pub fn hides(&self, name: &str) -> bool {
        self.hidden.read().split(' ').any(|hidden| hidden == name)
    }

    /// What to call a function of the input: a C++ name is demangled.
    pub fn function_label(&self, name: &str) -> String {
        let reading = self.results.reading.get_untracked();
        format!("@{}", reading.as_ref().map_or(name, |reading| reading.overview.label(name)))
    }

    pub fn unit(&self) -> Option<Unit> {
        Some(self.results.compiled.get()?.unit.clone())
    }

    /// The function before the step on show, or after the step that the user compares it with.
    pub fn point_before(&self) -> Option<Point> {
        let (point, compiled) = (self.results.point.get()?, self.results.compiled.get()?);
        let is_earlier =
            |from: &String| compiled.position(from).is_some_and(|at| Some(at) < compiled.position(&point.step));
        let from = self.choices.state.read().from_step.clone().filter(is_earlier);
        Some(from.map_or_else(|| point.unit.at(&point.step, Side::Before), |from| point.unit.at(&from, Side::After)))
    }

    /// Keeps the answer to a query about the text on show up to date.
    pub fn query<T: Payload>(&self, query: impl Fn() -> Option<Query> + Send + Sync + 'static) -> Answer<T> {
        ask_about(self.compiler, self.results.compiled, Box::new(query))
    }
}

fn ask_about<T: Payload>(
    compiler: &'static Compiler,
    compiled: Memo<Option<Shared<Compiled>>>,
    query: Box<dyn Fn() -> Option<Query> + Send + Sync>,
) -> Answer<T> {
    tasks::derive(
        move || Some((compiled.get()?.inputs.clone(), query()?)),
        move |(inputs, query)| async move {
            // The listing is what the user waits for, so its query goes first.
            crate::browser::sleep(0).await;
            compiler.ask(&inputs, query).await
        },
    )
}

impl Results {
    fn new(compiler: &'static Compiler, Choices { inputs, state, .. }: Choices) -> Self {
        let opened = tasks::derive(
            move || Some((inputs.get(), state.read().config.clone())),
            move |(inputs, config)| async move { Shared::new(read(compiler, inputs, config).await) },
        );
        let latest = Memo::new(move |_| opened.get());
        let reading = Memo::new(move |last: Option<&Option<Shared<Reading>>>| {
            latest.get().filter(|reading| !reading.has_errors()).or_else(|| last?.clone())
        });
        let function = Memo::new(move |_| {
            let overview = &reading.get()?.overview;
            let exists = |name: &String| overview.functions.iter().any(|function| function.name == *name);
            state.read().function.clone().filter(exists).or_else(|| overview.suggested_function.clone())
        });
        let compilation = tasks::derive(
            move || Some((reading.get()?, function.get()?)),
            move |(reading, function)| async move {
                let unit = Unit { slot: 0, config: reading.config.clone(), function };
                let pipeline = compiler.ask(&reading.inputs, Query::Pipeline { unit: unit.clone() }).await?;
                Ok::<_, String>(Shared::new(Compiled {
                    inputs: reading.inputs.clone(),
                    kind: reading.overview.kind,
                    unit,
                    pipeline,
                }))
            },
        );
        let compiled = Memo::new(move |_| compilation.get()?.ok());
        let is_transform = Memo::new(move |_| {
            reading.read().as_ref().is_some_and(|reading| {
                // A line of C that starts with a minus is no diff.
                let text = if reading.inputs.source().is_some() { "" } else { &reading.inputs.main };
                is_transform(&reading.overview, text)
            })
        });
        let view = Memo::new(move |_| View::of(&state.read(), is_transform.get()));
        let step = Memo::new(move |_| {
            view.get().step_on_show(&compiled.get()?.pipeline, state.read().step.as_deref()).cloned()
        });
        Self {
            latest,
            reading,
            function,
            compiled,
            failure: Memo::new(move |_| compilation.get()?.err()),
            is_transform,
            view,
            step,
            notes: Memo::new(move |_| state.read().notes.clone()),
            point: Memo::new(move |_| Some(compiled.get()?.unit.at(&step.get()?.name, Side::After))),
        }
    }
}

async fn read(compiler: &Compiler, inputs: Inputs, config: Config) -> Reading {
    let translation = compiler.translate(&inputs, &config).await;
    let clang_messages = translation.iter().flatten().flat_map(|made| made.messages.clone()).collect();
    let overview = match translation {
        Ok(Some(made)) if made.ir.is_none() => Ok(Overview::default()),
        Ok(_) => compiler.ask(&inputs, Query::Open { slot: 0, config: config.clone() }).await,
        Err(error) => Err(error),
    };
    let overview = overview.unwrap_or_else(|text| Overview {
        messages: vec![Message { severity: Severity::Error, text, range: None }],
        ..Overview::default()
    });
    Reading { inputs, config, overview, clang_messages }
}
