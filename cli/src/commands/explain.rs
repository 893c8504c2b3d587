//! `explain`: a value's verdict and its causes.

use serde_json::{Value, json};
use wavelens_driver::Explanation;
use wavelens_driver::protocol::{Config, Diagnostic};

use super::compile::show_remarks;
use crate::arguments::Explain;
use crate::console::{Console, printable};

pub fn run(arguments: &Explain, config: &Config, console: &mut Console) -> Result<(), Diagnostic> {
    console.configure(&arguments.common);
    let input = console.open(&arguments.input)?;
    show_remarks(&input, config, &arguments.common, console);
    let explanations = input.explain(config, arguments.common.function.as_deref(), &arguments.value)?;
    let name = format!("%{}", arguments.value.trim_start_matches('%'));

    if console.wants_json() {
        let object = |explanation: &Explanation| {
            let causes = explanation.causes.iter().map(|cause| {
                json!({"text": cause.text, "line": console.line_of(cause.span), "scope": cause.scope, "reason": cause.sentence})
            });
            json!({"name": explanation.function, "scope": explanation.scope, "causes": causes.collect::<Value>()})
        };
        let functions: Value = explanations.iter().map(object).collect();
        return console.print_json(json!({"value": name, "functions": functions}));
    }
    let paragraph = |explanation: &Explanation| {
        let mut text = format!("{name} in @{} is {}.\n", explanation.function, explanation.scope.adjective());
        for cause in &explanation.causes {
            let line = console.line_of(cause.span).map_or(String::new(), |line| format!("{line}:"));
            text += &format!("{line:>6} {}\n         {}\n", cause.text, cause.sentence);
        }
        text
    };
    let text = explanations.iter().map(paragraph).collect::<Vec<_>>().join("\n");
    console.print(&printable(&text))
}
