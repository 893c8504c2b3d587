//! The IR interpreter and GCN simulator of wavelens.
