//! Writes a random kernel as IR, building SSA form for its variables.

use std::fmt::{self, Write};

use super::kernel::{Exit, Expr, Form, Function, Kernel, Type};

/// Whether a text holds a name, and not just a longer one that starts so.
fn mentions(text: &str, name: &str) -> bool {
    text.match_indices(name)
        .any(|(at, _)| !text[at + name.len()..].starts_with(|next: char| next.is_alphanumeric() || next == '.'))
}

/// Puts before `text` each of the pieces whose name it, or a later piece, mentions.
fn with_needed<'a>(pieces: impl DoubleEndedIterator<Item = (&'a str, String)>, text: String) -> String {
    pieces.rev().fold(text, |text, (name, piece)| if mentions(&text, name) { piece + &text } else { text })
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((kernel, helpers)) = self.functions.split_last() else { return Ok(()) };
        let globals = self.globals.iter().map(|(name, line)| (*name, format!("{line}\n")));
        let helpers = helpers.iter().map(|helper| (helper.name.as_str(), print(helper)));
        write!(f, "target triple = \"amdgcn-amd-amdhsa\"\n{}", with_needed(globals.chain(helpers), print(kernel)))
    }
}

/// What a variable holds at some point.
#[derive(Clone, Copy, PartialEq)]
enum Held<'a> {
    Leaf(&'a str),
    /// The result of a block's statement; one past the last is the increment of a `Repeat`.
    Assigned {
        block: usize,
        statement: usize,
    },
    Phi {
        block: usize,
        variable: usize,
    },
}

impl fmt::Display for Held<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Held::Leaf(text) => f.write_str(text),
            Held::Assigned { block, statement } => write!(f, "%s{block}.{statement}"),
            Held::Phi { block, variable } => write!(f, "%v{variable}.{block}"),
        }
    }
}

type State<'a> = Vec<Held<'a>>;

fn assign<'a>(state: &mut State<'a>, target: Option<usize>, value: &'a Expr, block: usize, statement: usize) {
    if let Some(target) = target {
        state[target] = match &value.form {
            Form::Variable(source) => state[*source],
            Form::Leaf(text) => Held::Leaf(text),
            Form::Code(..) => Held::Assigned { block, statement },
        };
    }
}

/// What the variables hold at the start and at the end of each reachable block.
fn flow<'a>(function: &'a Function, predecessors: &[Vec<usize>]) -> Vec<Option<(State<'a>, State<'a>)>> {
    let mut states: Vec<Option<(State, State)>> = vec![None; function.blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, block) in function.blocks.iter().enumerate() {
            let arriving = || predecessors[index].iter().filter_map(|&from| Some(&states[from].as_ref()?.1));
            let meet = |first: &State<'a>, variable: usize| {
                let phi = Held::Phi { block: index, variable };
                let was_phi = states[index].as_ref().is_some_and(|(start, _)| start[variable] == phi);
                if was_phi || arriving().any(|state| state[variable] != first[variable]) {
                    phi
                } else {
                    first[variable]
                }
            };
            let start: State = match arriving().next() {
                Some(first) => (0..first.len()).map(|variable| meet(first, variable)).collect(),
                None if index == 0 => function.variables.iter().map(|ty| Held::Leaf(ty.zero())).collect(),
                None => continue,
            };
            let mut end = start.clone();
            for (number, statement) in block.statements.iter().enumerate() {
                assign(&mut end, statement.target, &statement.value, index, number);
            }
            if let Exit::Repeat(counter) = block.exit {
                end[counter] = Held::Assigned { block: index, statement: block.statements.len() };
            }
            let state = Some((start, end));
            changed |= state != states[index];
            states[index] = state;
        }
    }
    states
}

/// Which variables may yet be read, at the start of each block.
fn liveness(function: &Function) -> Vec<Vec<bool>> {
    fn read(expr: &Expr, live: &mut [bool]) {
        if let Form::Variable(variable) = expr.form {
            live[variable] = true;
        }
        expr.operands().iter().for_each(|operand| read(operand, live));
    }
    let mut at_start = vec![vec![false; function.variables.len()]; function.blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, block) in function.blocks.iter().enumerate().rev() {
            let later = |variable| block.targets.iter().any(|&target| -> bool { at_start[target][variable] });
            let mut live: Vec<bool> = (0..function.variables.len()).map(later).collect();
            if let Exit::Repeat(counter) = block.exit {
                live[counter] = true;
            }
            block.operand.iter().for_each(|operand| read(operand, &mut live));
            for statement in block.statements.iter().rev() {
                statement.target.iter().for_each(|&target| live[target] = false);
                read(&statement.value, &mut live);
            }
            changed |= live != at_start[index];
            at_start[index] = live;
        }
    }
    at_start
}

struct Writer<'a> {
    function: &'a Function,
    text: String,
    temporaries: usize,
    state: State<'a>,
}

fn print(function: &Function) -> String {
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    for (index, block) in function.blocks.iter().enumerate() {
        block.targets.iter().for_each(|&target| predecessors[target].push(index));
    }
    let (states, live) = (flow(function, &predecessors), liveness(function));
    let mut writer = Writer { function, text: String::new(), temporaries: 0, state: Vec::new() };
    for (index, (start, _)) in states.iter().enumerate().filter_map(|(index, state)| Some((index, state.as_ref()?))) {
        if index > 0 {
            writer.text += &format!("b{index}:\n");
        }
        for (variable, ty) in function.variables.iter().enumerate() {
            let phi = Held::Phi { block: index, variable };
            if function.in_memory && index == 0 {
                writer.line(format_args!("%v{variable} = alloca {ty}, addrspace(5)"));
                writer.store(variable, ty.zero());
            } else if !function.in_memory && start[variable] == phi && live[index][variable] {
                let entry = |&from: &usize| Some(format!("[ {}, %b{from} ]", states[from].as_ref()?.1[variable]));
                let entries: Vec<String> = predecessors[index].iter().filter_map(entry).collect();
                writer.line(format_args!("{phi} = phi {ty} {}", entries.join(", ")));
            }
        }
        writer.state.clone_from(start);
        writer.block(index);
    }
    let prelude = function
        .prelude
        .iter()
        .map(|(name, code)| (*name, code.split("; ").map(|line| format!("  {line}\n")).collect()));
    format!("\ndefine {} {{\nb0:\n{}}}\n", function.header, with_needed(prelude, writer.text))
}

impl Writer<'_> {
    fn line(&mut self, line: fmt::Arguments) {
        let _ = writeln!(self.text, "  {line}");
    }

    fn temporary(&mut self) -> String {
        self.temporaries += 1;
        format!("%t{}", self.temporaries)
    }

    fn read(&mut self, variable: usize) -> String {
        if !self.function.in_memory {
            return self.state[variable].to_string();
        }
        let (name, ty) = (self.temporary(), self.function.variables[variable]);
        self.line(format_args!("{name} = load {ty}, ptr addrspace(5) %v{variable}"));
        name
    }

    fn store(&mut self, variable: usize, value: &str) {
        if self.function.in_memory {
            let ty = self.function.variables[variable];
            self.line(format_args!("store {ty} {value}, ptr addrspace(5) %v{variable}"));
        }
    }

    /// Writes an expression's instructions, and gives its value. The last instruction gets `name`, if there is one.
    fn expression(&mut self, expr: &Expr, mut name: Option<String>) -> String {
        let (code, operands) = match &expr.form {
            Form::Variable(variable) => return self.read(*variable),
            Form::Leaf(text) => return text.clone(),
            Form::Code(code, operands) => (code, operands),
        };
        let operands: Vec<String> = operands.iter().map(|operand| self.expression(operand, None)).collect();
        let mut results: Vec<String> = Vec::new();
        let mut lines = code.split("; ").peekable();
        while let Some(line) = lines.next() {
            self.text += "  ";
            if ["store", "fence", "call void"].iter().any(|start| line.starts_with(start)) {
                results.push(String::new());
            } else {
                results.push(name.take_if(|_| lines.peek().is_none()).unwrap_or_else(|| self.temporary()));
                self.text.extend([&results[results.len() - 1], " = "]);
            }
            let mut pieces = line.split('$');
            self.text.extend(pieces.next());
            for piece in pieces {
                let value = match piece.as_bytes()[0] {
                    digit @ b'0'..=b'9' => &operands[usize::from(digit - b'0')],
                    letter => &results[usize::from(letter - b'a')],
                };
                self.text.extend([value, &piece[1..]]);
            }
            self.text.push('\n');
        }
        results.pop().unwrap_or_default()
    }

    fn block(&mut self, index: usize) {
        let block = &self.function.blocks[index];
        for (number, statement) in block.statements.iter().enumerate() {
            let value =
                self.expression(&statement.value, Some(Held::Assigned { block: index, statement: number }.to_string()));
            statement.target.iter().for_each(|&target| self.store(target, &value));
            assign(&mut self.state, statement.target, &statement.value, index, number);
        }
        let (ty, mut operand) = block
            .operand
            .as_ref()
            .map_or((Type::VOID, String::new()), |operand| (operand.ty, self.expression(operand, None)));
        if let Exit::Repeat(counter) = block.exit {
            let next = Held::Assigned { block: index, statement: block.statements.len() }.to_string();
            let count = self.read(counter);
            self.line(format_args!("{next} = add nsw i32 {count}, 1"));
            self.store(counter, &next);
            let operands = [next, operand].map(|value| Expr::leaf(Type::WORD, value));
            operand = self.expression(&Expr::code(Type::BOOL, "and i32 $1, 3; icmp ule i32 $0, $a", operands), None);
        }
        match (&block.exit, &block.targets[..]) {
            (Exit::Jump, [target]) => self.line(format_args!("br label %b{target}")),
            (Exit::Switch, [default, cases @ ..]) => {
                let cases: String =
                    cases.iter().enumerate().map(|(case, target)| format!("{ty} {case}, label %b{target} ")).collect();
                self.line(format_args!("switch {ty} {operand}, label %b{default} [ {cases}]"));
            }
            (_, [taken, other]) => self.line(format_args!("br i1 {operand}, label %b{taken}, label %b{other}")),
            _ => self.line(format_args!("{}", format!("ret {ty} {operand}").trim_end())),
        }
    }
}
