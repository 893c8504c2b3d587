//! `list`: the registries.

use wavelens_driver::protocol::{Feature, OPTIONS, PASSES, Processor, RULES};

use crate::arguments::Registry;
use crate::table::columns;

fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(str::to_owned).into()
}

pub fn table(registry: Registry) -> String {
    let mut rows = Vec::new();
    match registry {
        Registry::Options => {
            for option in OPTIONS {
                rows.push(row([option.key, option.review.unwrap_or_default(), option.help]));
                let values = option.values.iter();
                rows.extend(
                    values.map(|value| row([&format!("  {}", value.name), value.standing.label(), value.help])),
                );
            }
        }
        Registry::Passes => {
            for pass in PASSES {
                rows.push(row([
                    pass.name,
                    pass.stage.title(),
                    if pass.is_switchable() { "optional" } else { "" },
                    pass.help,
                ]));
                let rules = RULES.iter().filter(|rule| rule.pass == pass.name);
                rows.extend(rules.map(|rule| row([&format!("  {}", rule.name), "rule", "optional", rule.help])));
            }
        }
        Registry::Processors => rows.extend(Processor::ALL.iter().map(|processor| {
            let reach = if processor.generates_code { "code generation" } else { "analyses and IR passes" };
            row([processor.name, &processor.generation.to_string(), reach])
        })),
        Registry::Features => rows.extend(Feature::ALL.iter().map(|feature| row([feature.name(), feature.help()]))),
    }
    columns(&rows)
}
