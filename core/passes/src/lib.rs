//! The IR passes of wavelens.
