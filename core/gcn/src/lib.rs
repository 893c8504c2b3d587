//! The GCN back end of wavelens: instructions, selection, register allocation and assembly.
