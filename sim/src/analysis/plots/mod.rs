//! What the viewer plots: quantities over time, and charts of one instant.

// A module imports only those above it.
mod chart;
mod thinning;

mod quantities;

mod choice;
mod orbit;
mod speeds;

mod sampler;

mod history;

pub use chart::{Axis, Chart, Series, Style};
pub use choice::{is_of_body, is_over_time, suitable, why_not};
pub use history::{History, write_history};
pub use orbit::orbit;
pub use quantities::{State, readings};
pub use speeds::speeds;
pub use thinning::thinned;
