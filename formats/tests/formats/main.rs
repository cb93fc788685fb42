//! The tests of what is on disk.

mod arrays;
mod columns;
mod import;
mod link;
mod other_programs;
mod overrides;
mod scenario;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
