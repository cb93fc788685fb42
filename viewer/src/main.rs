//! The `viewer` command.

fn main() {}
