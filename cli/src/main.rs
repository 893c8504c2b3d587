use std::io::{stderr, stdin, stdout};
use std::process::ExitCode;

/// A compiler makes many small allocations, on which the system's allocator spends a fifth of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let streams = wavelens::Streams { stdin: &mut stdin(), stdout: &mut stdout(), stderr: &mut stderr() };
    ExitCode::from(wavelens::run(std::env::args_os(), streams))
}
