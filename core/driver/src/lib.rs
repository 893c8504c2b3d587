//! The wavelens compiler as a library: pasted input, the pipeline, diffs and queries.
