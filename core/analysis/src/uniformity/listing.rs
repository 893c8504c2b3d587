//! The listing of `print<uniformity>`, in LLVM's layout, so that its tests and scripts can read ours.

use std::fmt::{Result, Write};

use wavelens_ir::{Function, Module, Printer, Value};

use super::{Split, Uniformity};
use crate::Cycle;

pub fn uniformity_listing(module: &Module, function: &Function, uniformity: &Uniformity) -> String {
    let mut out = format!("UniformityInfo for function '{}':\n", module.global_name(function.id));
    let listing = Listing { function, uniformity, printer: Printer::llvm(module, function) };
    listing.write(&mut out).expect("writing to a string cannot fail");
    out
}

struct Listing<'a> {
    function: &'a Function,
    uniformity: &'a Uniformity,
    printer: Printer<'a>,
}

impl Listing<'_> {
    fn write(&self, out: &mut String) -> Result {
        let Self { function, uniformity, printer } = self;
        let params = (0..function.params().len() as u32).map(Value::Param);
        let params: Vec<Value> = params.filter(|&param| uniformity.is_divergent(param)).collect();
        if params.is_empty() && !function.all_insts().any(|inst| uniformity.is_divergent(inst)) {
            return writeln!(out, "ALL VALUES UNIFORM");
        }
        section(
            out,
            "DIVERGENT ARGUMENTS:",
            params.iter().map(|&it| format!("  DIVERGENT: {}", printer.typed_value(it))),
        )?;
        section(out, "CYCLES ASSUMED DIVERGENT:", self.cycles(Uniformity::cycle_entry))?;
        section(out, "CYCLES WITH DIVERGENT EXIT:", self.cycles(Uniformity::cycle_exit))?;
        section(out, "\nTEMPORAL DIVERGENCE LIST:", self.temporal_uses())?;
        for block in function.blocks() {
            writeln!(out, "\nBLOCK {}\nDEFINITIONS", printer.label(block))?;
            for inst in function.insts(block) {
                if function[inst].op.is_terminator() {
                    writeln!(out, "TERMINATORS")?;
                }
                let mark = if uniformity.is_divergent(inst) { "DIVERGENT:" } else { "" };
                writeln!(out, "{mark:>12}   {}", printer.inst(inst))?;
            }
            writeln!(out, "END BLOCK")?;
        }
        Ok(())
    }

    fn cycles(&self, split: fn(&Uniformity, Cycle) -> Option<Split>) -> impl Iterator<Item = String> {
        let cycles = self.uniformity.cycles().iter().rev();
        cycles.filter(move |&it| is_divergent(split(self.uniformity, it))).map(|it| format!("  {}", self.cycle(it)))
    }

    fn cycle(&self, cycle: Cycle) -> String {
        let cycles = self.uniformity.cycles();
        let entries = cycles.entries(cycle);
        let labels: Vec<String> = entries.iter().map(|&entry| self.printer.label(entry)).collect();
        let others = cycles.blocks(cycle).iter().filter(|block| !entries.contains(block));
        let others: String = others.map(|&block| format!(" {}", self.printer.label(block))).collect();
        format!("depth={}: entries({}){others}", cycles.depth(cycle), labels.join(" "))
    }

    fn temporal_uses(&self) -> impl Iterator<Item = String> {
        let Self { function, uniformity, printer } = self;
        let uses =
            function.all_insts().flat_map(|user| function[user].operands().iter().map(move |it| (user, it.inst())));
        uses.filter_map(move |(user, value)| {
            let left = uniformity.cycles().left_between(function.block_of(value?), function.block_of(user));
            let cycle = self.cycle(left.filter(|&cycle| is_divergent(uniformity.cycle_exit(cycle))).last()?);
            let (value, user) = (printer.inst(value?), printer.inst(user));
            Some(format!("Value         :  {value}\nUsed by       :  {user}\nOutside cycle :{cycle}\n"))
        })
    }
}

fn is_divergent(split: Option<Split>) -> bool {
    split.is_some_and(|split| split.scope.is_divergent())
}

/// Writes nothing if there are no lines.
fn section(out: &mut String, title: &str, lines: impl Iterator<Item = String>) -> Result {
    for (index, line) in lines.enumerate() {
        if index == 0 {
            writeln!(out, "{title}")?;
        }
        writeln!(out, "{line}")?;
    }
    Ok(())
}
