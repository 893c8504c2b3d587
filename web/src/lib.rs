//! The wavelens page.
