//! Set-up, serving, testing and packaging of wavelens.

fn main() {}
