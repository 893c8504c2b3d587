//! File, property and browser tests of wavelens.
