//! The analyses against their definitions, on random control-flow graphs.

mod graphs;
mod shapes;
mod threads;
