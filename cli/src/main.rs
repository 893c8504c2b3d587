use std::io::{stderr, stdin, stdout};
use std::process::ExitCode;

fn main() -> ExitCode {
    let streams = wavelens::Streams { stdin: &mut stdin(), stdout: &mut stdout(), stderr: &mut stderr() };
    ExitCode::from(wavelens::run(std::env::args_os(), streams))
}
