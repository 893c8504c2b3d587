//! Reading the input, and writing output whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

/// The most that is read, which is the limit of the largest kind of input: a log.
const MAX_INPUT_BYTES: u64 = 256 << 20;
/// Room for so much is made at once, since a pipe does not tell its length and growing copies what has been read.
const USUAL_INPUT_BYTES: usize = 1 << 20;

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether an output is standard output, which may lead to a file that others write to as well.
pub fn is_standard_output(path: &Path) -> bool {
    is_standard_stream(path) || ["/dev/stdout", "/dev/fd/1"].iter().any(|name| path == Path::new(name))
}

/// How messages name an input.
pub fn display_name(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub fn read(path: &Path, stdin: &mut dyn Read) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::with_capacity(USUAL_INPUT_BYTES);
    let mut fill = |source: &mut dyn Read| source.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes);
    let read =
        if is_standard_stream(path) { fill(stdin) } else { File::open(path).and_then(|mut file| fill(&mut file)) };
    match read {
        Ok(length) if length as u64 > MAX_INPUT_BYTES => {
            Err(format!("{} is larger than {} MiB, the limit", display_name(path), MAX_INPUT_BYTES >> 20))
        }
        Ok(_) => Ok(bytes),
        Err(error) => Err(format!("cannot read {}: {error}", display_name(path))),
    }
}

/// Refuses an output that is one of the inputs, under any name.
pub fn check_distinct(output: Option<&Path>, input: &Path) -> Result<(), String> {
    let Some(output) = output.filter(|output| !is_standard_stream(output) && output.is_file()) else { return Ok(()) };
    let input =
        if is_standard_stream(input) { same_file::Handle::stdin() } else { same_file::Handle::from_path(input) };
    match (input, same_file::Handle::from_path(output)) {
        (Ok(input), Ok(same)) if input == same => Err(format!("-o {} would overwrite the input", output.display())),
        _ => Ok(()),
    }
}

/// Replaces a file in one step, so that a failure leaves what was there.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().map_or(path.is_symlink(), |existing| !existing.is_file()) {
        // A device, a pipe or a link to a file that is yet to be made must stay what it is.
        return fs::write(path, text);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut temporary = tempfile::Builder::new().prefix(".wavelens").make_in(folder, |path| File::create_new(path))?;
    temporary.write_all(text.as_bytes())?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    temporary.persist(path)?;
    Ok(())
}
