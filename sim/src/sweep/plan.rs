//! The list of a sweep's runs, which is the same in every process.

use std::collections::BTreeSet;
use std::path::PathBuf;

use reprise_formats::limits::MAX_SWEEP_RUNS;
use reprise_formats::recording::check_not_input;
use reprise_formats::scenario::{Document, override_text};

use crate::error::Error;

/// Of the readable part of a file name.
const MAX_SLUG_CHARS: usize = 60;

pub struct Sweep {
    /// The scenario, and the overrides that all runs share.
    pub scenario: Document,
    pub overrides: Vec<String>,
    pub axes: Vec<Axis>,
    /// Runs for each combination, with seeds that count up from the scenario's.
    pub seeds: u32,
    pub folder: PathBuf,
    /// The time before this is left out of the means.
    pub discard: f64,
    /// Replace recordings of another scenario.
    pub force: bool,
}

/// A key, and the values that it takes.
#[derive(Clone)]
pub struct Axis {
    pub key: String,
    pub values: Vec<String>,
}

impl Axis {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (key, list) = text.split_once('=').ok_or("expected KEY=A,B,C")?;
        // As a TOML array, a value may hold commas. Otherwise the values are bare words.
        let values: Vec<String> = match format!("[{list}]").parse() {
            Ok(toml::Value::Array(values)) => values.iter().map(ToString::to_string).collect(),
            _ => list.split(',').map(|word| word.trim().to_owned()).collect(),
        };
        Self::new(key, values)
    }

    /// The same axis as typing these values gives. `None` takes the key away.
    pub fn of_values(key: &str, values: &[Option<toml::Value>]) -> Result<Self, String> {
        Self::new(key, values.iter().map(|value| override_text(value.as_ref())).collect())
    }

    fn new(key: &str, values: Vec<String>) -> Result<Self, String> {
        if values.is_empty() || values.iter().any(String::is_empty) {
            return Err("a value is missing".into());
        }
        if values.iter().collect::<BTreeSet<_>>().len() < values.len() {
            return Err("a value comes twice".into());
        }
        Ok(Self { key: key.trim().to_owned(), values })
    }
}

/// One run of a sweep.
pub struct Job {
    /// Which value of each axis.
    choices: Vec<usize>,
    pub seed: u64,
    pub path: PathBuf,
}

impl Job {
    pub fn values<'a>(&'a self, axes: &'a [Axis]) -> impl Iterator<Item = &'a str> {
        axes.iter().zip(&self.choices).map(|(axis, &choice)| axis.values[choice].as_str())
    }

    fn assignments(&self, axes: &[Axis]) -> Vec<String> {
        axes.iter()
            .zip(self.values(axes))
            .map(|(axis, value)| format!("{}={value}", axis.key))
            .collect()
    }

    pub fn label(&self, axes: &[Axis]) -> String {
        [self.assignments(axes), vec![format!("seed={}", self.seed)]].concat().join(" ")
    }

    /// The name depends on the run alone, so a sweep with more values or seeds finds it again.
    fn file_name(&self, axes: &[Axis]) -> String {
        let is_safe = |c: char| c.is_ascii_alphanumeric() || ".-".contains(c);
        let words = self.values(axes).flat_map(|value| value.split(|c| !is_safe(c)));
        let slug: String =
            words.filter(|word| !word.is_empty()).flat_map(|word| ["_", word]).collect();
        let slug: String = slug.chars().take(MAX_SLUG_CHARS).collect();
        let digest = crc32fast::hash(self.assignments(axes).join("\n").as_bytes());
        format!("run{slug}_{digest:08x}_seed{}.bin", self.seed)
    }
}

impl Sweep {
    /// What turns the scenario into that of a job.
    pub fn overrides_of(&self, job: &Job) -> Vec<String> {
        [self.overrides_without_seed(job), vec![format!("seed={}", job.seed)]].concat()
    }

    fn overrides_without_seed(&self, job: &Job) -> Vec<String> {
        [self.overrides.clone(), job.assignments(&self.axes)].concat()
    }

    pub fn summary_path(&self) -> PathBuf {
        self.folder.join("summary.csv")
    }

    /// The last axis changes fastest, but for the seed. Fails if no combination is a valid scenario.
    pub fn jobs(&self) -> Result<Vec<Job>, Error> {
        let (axes, seeds, folder) = (&self.axes, self.seeds, &self.folder);
        let mut keys = BTreeSet::new();
        if let Some(axis) = axes.iter().find(|axis| axis.key == "seed" || !keys.insert(&axis.key)) {
            return Err(Error::Refused(format!(
                "{} is varied twice; the number of seeds varies the seed",
                axis.key
            )));
        }
        let combinations =
            axes.iter().fold(1, |count: usize, axis| count.saturating_mul(axis.values.len()));
        if combinations.saturating_mul(seeds as usize) > MAX_SWEEP_RUNS {
            return Err(Error::Refused(format!("a sweep has at most {MAX_SWEEP_RUNS} runs")));
        }
        let job = |mut combination: usize, seed| {
            let mut choices = vec![0; axes.len()];
            for (choice, axis) in choices.iter_mut().zip(axes).rev() {
                (combination, *choice) =
                    (combination / axis.values.len(), combination % axis.values.len());
            }
            let job = Job { choices, seed, path: PathBuf::new() };
            Job { path: folder.join(job.file_name(axes)), ..job }
        };
        let load = |combination| {
            self.scenario.clone().read(&self.overrides_without_seed(&job(combination, 0)))
        };
        let (first, files) = load(0)
            .or_else(|error| (1..combinations).find_map(|other| load(other).ok()).ok_or(error))?;
        check_not_input(&self.summary_path(), files)?;
        let seeds = || (0..seeds).map(|offset| first.seed.wrapping_add(offset.into()));
        Ok((0..combinations)
            .flat_map(|combination| seeds().map(move |seed| job(combination, seed)))
            .collect())
    }
}
