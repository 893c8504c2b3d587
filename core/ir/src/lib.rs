//! LLVM IR for wavelens: types, functions, parser, printer, verifier and editing.
