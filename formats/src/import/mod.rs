//! Files from outside: bodies in the formats of other programs, and meshes as OBJ.

// A module imports only those above it.
pub(crate) mod escape;
pub(crate) mod text;

mod atomic_weights;
mod body;
mod cell;
mod column;
mod frames;
pub mod matrix;
mod numbers;
pub(crate) mod obj;

mod elements;
mod headings;
mod repeats;
mod report;

mod columns;

mod header;
mod options;
mod review;
mod stored;

mod rows;

mod balls;
mod horizons;
mod lammps;
mod table;
mod xyz;

mod format;

mod particle_life;

pub(crate) use atomic_weights::atomic_weight;
pub use body::ListedBody;
pub(crate) use cell::{Cell, Ends};
pub(crate) use column::Column;
pub use columns::Columns;
pub use format::{Format, parse, read};
pub(crate) use format::{load, parse_data};
pub use frames::Frame;
pub use options::Options;
pub use particle_life::LifeSave;
pub(crate) use repeats::NO_ELEMENT;
pub(crate) use report::{Ephemeris, Units};
pub use report::{Listing, Report};
pub use stored::write as to_stored;
