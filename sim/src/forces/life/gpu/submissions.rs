//! Splitting the GPU's work into short submissions. Windows resets a GPU that spends 2 s on one.

/// The entry points of forces.wgsl.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stage {
    Count,
    Reserve,
    Bin,
    Accumulate,
    Probe,
}

/// The most pairs that a thread takes in one pass of [`Stage::Accumulate`].
pub(super) const MAX_ITERATIONS: u32 = 4096;

/// In pairs. At some 100 operations a pair, a GPU of 100 GFLOPS would need half a second.
const MAX_WORK: u64 = 1 << 29;

impl Stage {
    /// The most work of one thread. The stages that bin count for much, as their atomics may all
    /// meet in one bucket. That also keeps a dispatch within the limit of 65,535 workgroups.
    fn work(self) -> u64 {
        if self == Self::Accumulate { MAX_ITERATIONS.into() } else { 256 }
    }
}

/// Dispatches whose threads are numbered from `first`, each with its count of threads.
#[derive(Debug, PartialEq)]
pub(super) struct Submission {
    pub first: u32,
    pub dispatches: Vec<(Stage, u32)>,
}

impl Submission {
    fn work(&self) -> u64 {
        self.dispatches.iter().map(|&(stage, threads)| stage.work() * u64::from(threads)).sum()
    }
}

/// Covers the threads of each stage, in order. A stage is cut only at a whole number of workgroups.
pub(super) fn split(stages: impl IntoIterator<Item = (Stage, u32)>) -> Vec<Submission> {
    let mut submissions: Vec<Submission> = Vec::new();
    for (stage, threads) in stages {
        let most = (MAX_WORK / stage.work()) as u32;
        for first in (0..threads).step_by(most as usize) {
            let next = Submission { first, dispatches: vec![(stage, most.min(threads - first))] };
            match submissions.last_mut() {
                Some(last) if last.first == first && last.work() + next.work() <= MAX_WORK => {
                    last.dispatches.extend(next.dispatches);
                }
                _ => submissions.push(next),
            }
        }
    }
    submissions
}

#[cfg(test)]
mod tests {
    use super::*;

    const STAGES: [Stage; 4] = [Stage::Count, Stage::Reserve, Stage::Bin, Stage::Accumulate];

    #[test]
    fn a_small_scene_takes_one_submission() {
        let dispatches = STAGES.map(|stage| (stage, 100_000)).to_vec();
        assert_eq!(split(dispatches.clone()), [Submission { first: 0, dispatches }]);
    }

    #[test]
    fn a_large_scene_runs_each_thread_once_in_short_submissions() {
        let count = 5_000_001;
        let (mut stages, mut next) = (Vec::new(), 0);
        for submission in split(STAGES.map(|stage| (stage, count))) {
            assert!(submission.work() <= MAX_WORK);
            for (stage, threads) in submission.dispatches {
                assert!(submission.first == next && next % 64 == 0 && threads / 64 < 65_535);
                next = (next + threads) % count;
                stages.extend((next == 0).then_some(stage));
            }
        }
        assert_eq!(stages, STAGES);
    }
}
