//! Analyses of wavelens: dominators, cycles, aliasing, uniformity and pressure.
