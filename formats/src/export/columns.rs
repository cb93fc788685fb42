//! A table in memory, by column.

use std::collections::BTreeMap;

/// The columns that hold no floating-point numbers, by name.
#[derive(Clone, Copy)]
pub struct ColumnTypes<'a> {
    pub counts: &'a [&'a str],
    pub texts: &'a [&'a str],
}

/// The names and the contents, in the order of the header.
#[derive(Debug, Default)]
pub struct Columns(pub Vec<(String, Column)>);

#[derive(Debug, PartialEq)]
pub enum Column {
    /// An empty cell is NaN.
    Numbers(Vec<f64>),
    /// An empty cell is `u64::MAX`.
    Counts(Vec<u64>),
    /// Each text once with its code, which counts from 0, and the code of each row.
    Texts { codes: BTreeMap<String, u32>, rows: Vec<u32> },
}

impl Columns {
    pub fn new(header: &[String], types: ColumnTypes) -> Self {
        let empty = |name: &str| match name {
            _ if types.counts.contains(&name) => Column::Counts(Vec::new()),
            _ if types.texts.contains(&name) => {
                Column::Texts { codes: BTreeMap::new(), rows: Vec::new() }
            }
            _ => Column::Numbers(Vec::new()),
        };
        Self(header.iter().map(|name| (name.clone(), empty(name))).collect())
    }
}
