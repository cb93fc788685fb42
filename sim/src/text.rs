//! What the command line needs for showing users' text.

pub(crate) use reprise_formats::printable::line as printable;
pub(crate) use reprise_formats::spelling::distance_if_near;
