//! The registry of options. The command line, the page's controls, permalinks and the manual all derive from it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{UnknownName, passes};

/// Where a value of an option stands in relation to LLVM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// What LLVM 22 does.
    Llvm,
    /// Sound, and not in LLVM.
    Proposal,
    /// Wrong on purpose, to show why.
    Unsound,
}

impl Standing {
    pub fn label(self) -> &'static str {
        match self {
            Self::Llvm => "LLVM",
            Self::Proposal => "proposal",
            Self::Unsound => "unsound",
        }
    }
}

#[derive(Debug)]
#[non_exhaustive]
pub struct OptionInfo {
    pub key: &'static str,
    pub help: &'static str,
    /// The LLVM review that argued about it, such as `D89095`.
    pub review: Option<&'static str>,
    /// The first is the default.
    pub values: &'static [ValueInfo],
}

#[derive(Debug)]
#[non_exhaustive]
pub struct ValueInfo {
    pub name: &'static str,
    pub standing: Standing,
    pub help: &'static str,
}

impl OptionInfo {
    pub fn named(key: &str) -> Result<&'static OptionInfo, UnknownName> {
        let found = OPTIONS.iter().find(|option| option.key == key);
        found.ok_or_else(|| UnknownName::new("option", key, OPTIONS.iter().map(|option| option.key)))
    }

    pub fn default_value(&self) -> &'static str {
        self.values[0].name
    }
}

macro_rules! options {
    ($($field:ident: $type:ident = $key:literal, $review:expr, $help:literal {
        $($variant:ident = $name:literal, $standing:ident, $value_help:literal;)*
    })*) => {
        $(
            #[doc = $help]
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub enum $type {
                $(#[doc = $value_help] $variant,)*
            }

            impl $type {
                pub fn name(self) -> &'static str {
                    match self { $(Self::$variant => $name,)* }
                }
            }

            impl Default for $type {
                fn default() -> Self {
                    [$(Self::$variant),*][0]
                }
            }
        )*

        /// Every switch of the compiler. The default is what LLVM 22 does.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(into = "NamedOptions", try_from = "NamedOptions")]
        pub struct Options {
            $(#[doc = $help] pub $field: $type,)*
            /// The passes and rules that are switched off.
            pub disabled: BTreeSet<String>,
        }

        pub const OPTIONS: &[OptionInfo] = &[$(OptionInfo {
            key: $key,
            help: $help,
            review: $review,
            values: &[$(ValueInfo { name: $name, standing: Standing::$standing, help: $value_help },)*],
        },)*];

        impl Options {
            /// Every option's key and value, in the registry's order.
            pub fn values(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
                [$(($key, self.$field.name()),)*].into_iter()
            }

            /// Does what `--set KEY=VALUE` does.
            pub fn set(&mut self, key: &str, value: &str) -> Result<(), UnknownName> {
                match (key, value) {
                    $($(($key, $name) => self.$field = $type::$variant,)*)*
                    _ => {
                        let values = OptionInfo::named(key)?.values.iter().map(|value| value.name);
                        return Err(UnknownName::new(&format!("{key} value"), value, values));
                    }
                }
                Ok(())
            }
        }
    };
}

options! {
    pipeline_optimise: PipelineOptimise = "pipeline.optimise", None, "Whether opt's work is done before llc's" {
        Auto = "auto", Llvm, "Only on unoptimised front-end output: a module with promotable allocas";
        On = "on", Llvm, "Always, like opt followed by llc";
        Off = "off", Llvm, "Never, like llc alone";
    }
    sink_policy: SinkPolicy = "sink.policy", Some("D89095"), "Which legal moves Sink makes" {
        Llvm = "llvm", Llvm, "Every one";
        Pressure = "pressure", Proposal, "The chains of moves that do not raise register pressure";
    }
    sink_position: SinkPosition = "sink.position", Some("D89095"), "Where Sink runs" {
        BeforeStructurize = "before-structurize", Llvm, "Before control flow is structurized";
        AfterStructurize = "after-structurize", Proposal, "After control flow is structurized";
    }
    sink_convergent: SinkConvergent = "sink.convergent", Some("D106859"), "When Sink moves a convergent operation" {
        Never = "never", Llvm, "Never";
        Uniform = "uniform", Proposal, "Across branches that are uniform over the operation's scope";
        WaveUniform = "wave-uniform", Unsound, "Across wave-uniform branches, whatever the operation's scope";
        Always = "always", Unsound, "Across any branch";
    }
    combine_reassociate: CombineReassociate = "combine.reassociate", Some("D116270"), "How uniform operands are grouped" {
        DivergenceAware = "divergence-aware", Llvm, "Group them in xor and add of i32 and i64, and keep them grouped";
        Extended = "extended", Proposal, "Group them in every associative operator, at every width";
        Guarded = "guarded", Proposal, "Never group a constant, as before the review: the not stays on the vector unit";
        Unguarded = "unguarded", Unsound, "Let the two rules undo each other, which never ends";
    }
    fpsat_fold: FpsatFold = "fpsat.fold", Some("D125755"), "When a clamped fptosi becomes llvm.fptosi.sat" {
        Cost = "cost", Llvm, "When the target's cost table says that it is cheaper";
        Measured = "measured", Proposal, "On amdgcn, when the selected code is shorter";
        Always = "always", Proposal, "Always";
        Never = "never", Proposal, "Never";
    }
    fpsat_position: FpsatPosition = "fpsat.position", Some("D125755"), "Where the saturating fold runs" {
        Early = "early", Llvm, "Before inlining, where it can change later decisions";
        Late = "late", Proposal, "Just before code generation";
    }
    isel_predicates: IselPredicates = "isel.predicates", Some("permlane"), "What makes an instruction selectable" {
        Generation = "generation", Llvm, "The processor's generation as well as the feature";
        Feature = "feature", Proposal, "The feature alone";
    }
    isel_constant_bus: IselConstantBus = "isel.constant-bus", Some("permlane"), "What raises the constant-bus limit to two" {
        Generation = "generation", Llvm, "A processor of gfx10 or later";
        Feature = "feature", Proposal, "The gfx10-insts feature, for every instruction";
        Instruction = "instruction", Proposal, "The instruction itself, if gfx10 introduced it";
    }
    uniformity_precision: UniformityPrecision = "uniformity.precision", None, "How hard the uniformity analysis tries" {
        Llvm = "llvm", Llvm, "As LLVM does";
        Sharp = "sharp", Proposal, "Also reason about strides and multiples of the wave size";
    }
}

impl Options {
    /// Whether a pass or rule is switched on.
    pub fn is_enabled(&self, name: &str) -> bool {
        !self.disabled.contains(name)
    }

    /// Switches an optional pass or a rule.
    pub fn set_enabled(&mut self, name: &str, on: bool) -> Result<(), UnknownName> {
        if !passes::switchable_names().any(|known| known == name) {
            return Err(UnknownName::new("optional pass or rule", name, passes::switchable_names()));
        }
        if on {
            self.disabled.remove(name);
        } else {
            self.disabled.insert(name.to_owned());
        }
        Ok(())
    }

    pub fn get(&self, key: &str) -> Option<&'static str> {
        self.values().find(|(known, _)| *known == key).map(|(_, value)| value)
    }

    /// The options that are not at their default.
    pub fn changed(&self) -> impl Iterator<Item = (&'static OptionInfo, &'static ValueInfo)> + use<> {
        OPTIONS.iter().zip(self.values()).filter_map(|(option, (_, value))| {
            Some((option, option.values[1..].iter().find(|known| known.name == value)?))
        })
    }

    /// Does what `--preset=best` does: sets every sound improvement.
    pub fn set_best(&mut self) {
        self.sink_policy = SinkPolicy::Pressure;
        self.sink_convergent = SinkConvergent::Uniform;
        self.combine_reassociate = CombineReassociate::Extended;
        self.fpsat_fold = FpsatFold::Measured;
        self.uniformity_precision = UniformityPrecision::Sharp;
    }
}

/// [`Options`] on the wire: by name, so that adding an option moves nothing.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct NamedOptions {
    set: BTreeMap<String, String>,
    disabled: BTreeSet<String>,
}

impl From<Options> for NamedOptions {
    fn from(options: Options) -> NamedOptions {
        let set = options.values().map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        NamedOptions { set, disabled: options.disabled }
    }
}

impl TryFrom<NamedOptions> for Options {
    type Error = UnknownName;

    fn try_from(named: NamedOptions) -> Result<Options, UnknownName> {
        let mut options = Options::default();
        named.set.iter().try_for_each(|(key, value)| options.set(key, value))?;
        named.disabled.iter().try_for_each(|name| options.set_enabled(name, false))?;
        Ok(options)
    }
}
