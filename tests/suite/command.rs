//! Runs the command line inside the test process.

#[derive(Debug, Default)]
pub struct Output {
    pub status: u8,
    pub stdout: String,
    pub stderr: String,
}

pub fn wavelens(arguments: &[&str], stdin: &str) -> Output {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let words = ["wavelens"].iter().chain(arguments).map(Into::into);
    let status = wavelens::run(
        words,
        wavelens::Streams { stdin: &mut stdin.as_bytes(), stdout: &mut stdout, stderr: &mut stderr },
    );
    let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
    Output { status, stdout: text(stdout), stderr: text(stderr) }
}
