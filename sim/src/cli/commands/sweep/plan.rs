//! The list of a sweep's runs, which is the same in every process.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::{Scenario, ScenarioError};
use reprise_formats::limits::MAX_SWEEP_RUNS;

use crate::cli::commands::Outcome;
use crate::cli::commands::arguments::ScenarioFile;

/// Of the readable part of a file name.
const MAX_SLUG_CHARS: usize = 60;

/// One `--vary`.
#[derive(Clone)]
pub struct Axis {
    pub key: String,
    pub values: Vec<String>,
}

impl Axis {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (key, list) = text.split_once('=').ok_or("expected KEY=A,B,C")?;
        // As a TOML array, a value may hold commas. What is none has bare words.
        let values: Vec<String> = match format!("[{list}]").parse() {
            Ok(toml::Value::Array(values)) => values.iter().map(ToString::to_string).collect(),
            _ => list.split(',').map(|word| word.trim().to_owned()).collect(),
        };
        if values.is_empty() || values.iter().any(String::is_empty) {
            return Err("a value is missing".into());
        }
        if values.iter().collect::<BTreeSet<_>>().len() < values.len() {
            return Err("a value comes twice".into());
        }
        Ok(Self { key: key.trim().to_owned(), values })
    }
}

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

    pub fn scenario(&self, file: &ScenarioFile, axes: &[Axis]) -> Result<Scenario, ScenarioError> {
        let seed = vec![format!("seed={}", self.seed)];
        Scenario::load(&file.path, &[file.set.clone(), self.assignments(axes), seed].concat())
    }

    /// Holds the message of a run that failed.
    pub fn failure_path(&self) -> PathBuf {
        self.path.with_extension("failed")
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

/// The last axis changes fastest, but for the seed. Fails if no combination is a valid scenario.
pub fn jobs(file: &ScenarioFile, axes: &[Axis], seeds: u32, folder: &Path) -> Outcome<Vec<Job>> {
    let mut keys = BTreeSet::new();
    if let Some(axis) = axes.iter().find(|axis| axis.key == "seed" || !keys.insert(&axis.key)) {
        return Err(format!("{} is varied twice; --seeds varies the seed", axis.key).into());
    }
    let combinations =
        axes.iter().fold(1, |count: usize, axis| count.saturating_mul(axis.values.len()));
    if combinations.saturating_mul(seeds as usize) > MAX_SWEEP_RUNS {
        return Err(format!("a sweep has at most {MAX_SWEEP_RUNS} runs").into());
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
        Scenario::load(
            &file.path,
            &[file.set.clone(), job(combination, 0).assignments(axes)].concat(),
        )
    };
    let first_seed = load(0)
        .or_else(|error| (1..combinations).find_map(|other| load(other).ok()).ok_or(error))?
        .seed;
    let seeds = || (0..seeds).map(|offset| first_seed.wrapping_add(offset.into()));
    Ok((0..combinations)
        .flat_map(|combination| seeds().map(move |seed| job(combination, seed)))
        .collect())
}
