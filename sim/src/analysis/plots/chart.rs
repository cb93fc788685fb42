//! A plot as numbers and labels, ready to draw or to save.

use std::io::{self, Write};

use reprise_formats::export::table::{Cell, Table};
use reprise_formats::scenario::view::Units;
use reprise_formats::units::Dimension;

use crate::replay::Divergence;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize))]
pub struct Axis {
    pub name: &'static str,
    pub dimension: Dimension,
}

impl Axis {
    pub const TIME: Self = Self { name: "time", dimension: Dimension::TIME };
}

#[cfg(target_family = "wasm")]
impl<'de> serde::Deserialize<'de> for Axis {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        // There are few names, and each is kept for good.
        thread_local!(static NAMES: std::cell::RefCell<Vec<&'static str>> = Default::default());
        let (name, dimension) = <(String, Dimension)>::deserialize(from)?;
        let name = NAMES.with_borrow_mut(|names| {
            let known = names.iter().copied().find(|&known| known == name);
            known.unwrap_or_else(|| {
                names.push(name.leak());
                names[names.len() - 1]
            })
        });
        Ok(Self { name, dimension })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum Style {
    #[default]
    Line,
    /// What theory expects.
    Dashed,
    Bars,
    /// Places to mark, which are not saved.
    Markers,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Series {
    pub name: String,
    /// That of its species, if it has one.
    pub color: Option<[u8; 3]>,
    pub style: Style,
    pub points: Vec<[f64; 2]>,
}

impl Series {
    pub(super) fn new(name: impl Into<String>, style: Style) -> Self {
        Self { name: name.into(), style, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// The y axis reaches at least this far, so that round-off is not magnified into a signal.
    pub least_reach: f64,
    /// Numbers that go with it, such as the period of an orbit.
    pub notes: Vec<(Axis, f64)>,
}

impl Chart {
    /// Between the same bodies in two runs.
    pub fn of_distance(divergence: &Divergence) -> Self {
        let rows = || divergence.distances.iter();
        let series = |name, points| Series { points, ..Series::new(name, Style::Line) };
        let e_folding = Axis { name: "e-folding time", dimension: Dimension::TIME };
        Self {
            x: Axis::TIME,
            y: Axis { name: "distance", dimension: Dimension::LENGTH },
            series: vec![
                series("rms", rows().map(|row| [row.time, row.rms]).collect()),
                series("largest", rows().map(|row| [row.time, row.largest]).collect()),
            ],
            least_reach: 0.0,
            notes: divergence.e_folding_time().map(|time| (e_folding, time)).into_iter().collect(),
        }
    }

    /// A value to show as a number: 0 if it is only round-off.
    pub fn rounded(&self, value: f64) -> f64 {
        if value.abs() < 1e-7 * self.least_reach { 0.0 } else { value }
    }

    /// A row for each x, which all of its series must share.
    pub fn write_csv(&self, units: &Units, out: impl Write) -> io::Result<()> {
        let (mut table, columns) = (self.start_csv(units, out)?, self.columns());
        for (row, &[x, _]) in columns.first().map_or(&[][..], |it| &it.points).iter().enumerate() {
            let values = columns.iter().map(|series| Cell::Number(series.points[row][1]));
            table.row([Cell::Number(x)].into_iter().chain(values))?;
        }
        table.flush()
    }

    pub(super) fn start_csv<W: Write>(
        &self,
        units: &Units,
        out: W,
    ) -> io::Result<Table<'static, W>> {
        let columns =
            self.columns().into_iter().map(|it| units.heading(&it.name, self.y.dimension));
        let header: Vec<String> =
            [units.heading(self.x.name, self.x.dimension)].into_iter().chain(columns).collect();
        Table::csv(out, &header)
    }

    fn columns(&self) -> Vec<&Series> {
        self.series.iter().filter(|series| series.style != Style::Markers).collect()
    }
}
