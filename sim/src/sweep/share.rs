//! Which part of a sweep is this process's, from what its launcher put in the environment.

use reprise_formats::platform;

/// The variables for a process's rank and for the number of ranks. MPI comes first, as it may be
/// started through Slurm. `SLURM_NTASKS` will not do: a batch script has it too, and runs once.
const LAUNCHERS: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"],
];

const ARRAY_INDEX: &str = "SLURM_ARRAY_TASK_ID";

/// The runs whose number is `index` modulo `count`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    index: usize,
    count: usize,
}

impl Part {
    pub const ALL: Self = Self { index: 0, count: 1 };

    pub fn parse(text: &str) -> Result<Self, String> {
        let number = |text: &str| Some(text.trim().parse::<u32>().ok()? as usize);
        match text.split_once('/').and_then(|(index, count)| number(index).zip(number(count))) {
            Some((index, count)) if index < count => Ok(Self { index, count }),
            _ => Err("expected I/N with I from 0 to N - 1, such as 0/4".into()),
        }
    }
}

/// What this process does of a sweep.
#[derive(Debug, PartialEq)]
pub struct Share {
    part: Part,
    /// The variables that gave the part.
    sources: Vec<&'static str>,
    /// Whether the user chose the part, or a launcher's variables were overruled.
    is_overruled: bool,
    /// It is one of several processes that a launcher started together.
    pub is_rank: bool,
    /// Without it, all the cores that the process may use.
    threads: Option<usize>,
}

impl Share {
    pub fn of<'a, T>(&self, jobs: &'a [T]) -> Vec<&'a T> {
        jobs.iter().skip(self.part.index).step_by(self.part.count).collect()
    }

    /// Whether the environment leaves runs to other processes.
    pub fn is_from_launcher(&self) -> bool {
        !self.sources.is_empty()
    }

    /// Which of the jobs it takes and why, unless it is a process on its own.
    pub fn describe<T>(&self, jobs: &[T]) -> Option<String> {
        let (Part { index, count }, taken, all) = (self.part, self.of(jobs).len(), jobs.len());
        let by = if self.is_from_launcher() { ", by " } else { "" };
        let sources = self.sources.join(" and ");
        (count > 1 || self.is_overruled)
            .then(|| format!("taking share {index}/{count}{by}{sources}: {taken} of {all} runs"))
    }

    /// The threads of each machine, for as many side by side as there are threads and jobs.
    pub fn threads_by_machine(&self, threads: Option<usize>, jobs: usize) -> Vec<usize> {
        let threads = threads.or(self.threads).unwrap_or_else(platform::core_count);
        let machines = threads.min(jobs);
        (0..machines).map(|_| threads / machines).collect()
    }

    /// `chosen` overrides the launcher. `is_at_terminal` tells whether standard input is one.
    pub fn new(
        chosen: Option<Part>,
        is_at_terminal: bool,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, String> {
        // After `srun -n 8 --pty bash`, the shell is rank 0 and the other seven have ended. A
        // launcher that is started from that shell passes the variable on, but not the terminal.
        let is_in_shell = is_at_terminal && variable("SLURM_PTY_PORT").is_some();
        let environment = Environment(&variable);
        let rank = if is_in_shell { Ok(None) } else { environment.rank() };
        let cores = environment.number("SLURM_CPUS_PER_TASK");
        let (part, sources, has_ranks, cores) = match chosen {
            Some(part) => (part, Vec::new(), matches!(rank, Ok(Some(_))), cores.unwrap_or(None)),
            None => {
                let (task, rank) = (environment.array_task()?, rank?);
                let outer = task.unwrap_or(Part::ALL);
                let inner = rank.map_or(Part::ALL, |(part, _)| part);
                let count = outer.count.checked_mul(inner.count).ok_or("too many processes")?;
                let part = Part { index: outer.index * inner.count + inner.index, count };
                let sources = task.map(|_| ARRAY_INDEX).into_iter().chain(rank.map(|(_, it)| it));
                (part, sources.collect(), rank.is_some(), cores?)
            }
        };
        let is_rank = has_ranks && part != Part::ALL;
        let threads = cores.or(is_rank.then_some(1)).map(|threads| threads.max(1));
        Ok(Self { part, sources, is_overruled: chosen.is_some() || is_in_shell, is_rank, threads })
    }
}

struct Environment<'a>(&'a dyn Fn(&str) -> Option<String>);

impl Environment<'_> {
    fn number(&self, name: &str) -> Result<Option<usize>, String> {
        let parse = |text: String| {
            text.trim().parse::<u32>().map_err(|_| format!("{name} is {text:?}, not a number"))
        };
        Ok(self.0(name).map(parse).transpose()?.map(|number| number as usize))
    }

    /// The place among several ranks, and the variable that gives it.
    fn rank(&self) -> Result<Option<(Part, &'static str)>, String> {
        for [rank, size] in LAUNCHERS {
            if let (Some(index), Some(count)) = (self.number(rank)?, self.number(size)?) {
                if index >= count {
                    return Err(format!("{rank} is {index}, but {size} is only {count}"));
                }
                return Ok((count > 1).then_some((Part { index, count }, rank)));
            }
        }
        Ok(None)
    }

    /// The place among several tasks of a job array.
    fn array_task(&self) -> Result<Option<Part>, String> {
        let array = |part| self.number(&format!("SLURM_ARRAY_TASK_{part}"));
        let (Some(id), Some(count @ 2..)) = (self.number(ARRAY_INDEX)?, array("COUNT")?) else {
            return Ok(None);
        };
        let (first, last) = (array("MIN")?.unwrap_or(0), array("MAX")?);
        // Slurm takes STEP from the text after a colon, so it is 1 for a list such as 0,2,4. If the
        // indices are uneven, at least one is off this grid, and its task fails.
        let step = match last {
            Some(last) => last.checked_sub(first).and_then(|span| exact_quotient(span, count - 1)),
            None => array("STEP")?.or(Some(1)),
        };
        match id.checked_sub(first).and_then(|offset| exact_quotient(offset, step?)) {
            Some(index) if index < count => Ok(Some(Part { index, count })),
            _ => Err("the job array's indices must be evenly spaced, as in 0-15 or 0,2,4".into()),
        }
    }
}

fn exact_quotient(dividend: usize, divisor: usize) -> Option<usize> {
    (dividend.checked_rem(divisor)? == 0).then(|| dividend / divisor)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn full(chosen: Option<&str>, is_at_terminal: bool, variables: &str) -> Result<Share, String> {
        let find = |name: &str| {
            variables
                .split(' ')
                .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=').map(String::from))
        };
        Share::new(chosen.map(Part::parse).transpose()?, is_at_terminal, find)
    }

    fn share(variables: &str) -> Result<(usize, usize), String> {
        full(None, false, variables).map(|share| (share.part.index, share.part.count))
    }

    #[test]
    fn a_batch_script_without_srun_does_everything() {
        assert_eq!(share("SLURM_PROCID=0 SLURM_NTASKS=8"), Ok((0, 1)));
    }

    #[test]
    fn mpi_ranks_count_before_the_slurm_step_that_started_them() {
        let both =
            "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2 OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=8";
        assert_eq!(share(both), Ok((5, 8)));
    }

    #[test]
    fn arrays_and_ranks_multiply() {
        let array = "SLURM_ARRAY_TASK_ID=7 SLURM_ARRAY_TASK_COUNT=3 SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_MAX=7";
        let srun = "SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=4";
        assert_eq!(share(&format!("{array} SLURM_ARRAY_TASK_STEP=3 {srun}")), Ok((9, 12)));
        assert_eq!(share(&format!("{array} SLURM_ARRAY_TASK_STEP=1")), Ok((2, 3)));
    }

    #[test]
    fn any_list_of_array_indices_covers_every_share_or_fails_in_some_task() {
        for set in 1..1u32 << 9 {
            let ids: Vec<u32> = (0..9).filter(|id| set >> id & 1 == 1).collect();
            let (count, min, max) = (ids.len(), ids[0], ids[ids.len() - 1]);
            let task = |id| {
                let variables = format!("?ID={id} ?COUNT={count} ?MIN={min} ?MAX={max} ?STEP=1");
                share(&variables.replace('?', "SLURM_ARRAY_TASK_"))
            };
            let shares: Result<Vec<_>, _> = ids.iter().map(task).collect();
            if ids.windows(3).all(|it| it[1] - it[0] == it[2] - it[1]) {
                assert_eq!(shares, Ok((0..count).map(|index| (index, count)).collect()));
            } else {
                assert!(shares.unwrap_err().contains("evenly"), "{ids:?}");
            }
        }
    }

    #[test]
    fn a_shell_from_srun_does_everything_but_the_ranks_that_it_starts_do_not() {
        let shell =
            "SLURM_PTY_PORT=4000 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=8 PMI_RANK=0 PMI_SIZE=8";
        let typed = full(None, true, shell).unwrap();
        assert_eq!(typed.describe(&[(); 16]).unwrap(), "taking share 0/1: 16 of 16 runs");
        assert_eq!((typed.is_rank, typed.threads), (false, None));
        assert_eq!(share(shell), Ok((0, 8)));
    }

    #[test]
    fn a_chosen_share_overrides_even_a_broken_launcher() {
        let ranks = "PMI_RANK=3 PMI_SIZE=8 SLURM_ARRAY_TASK_ID=x";
        let [half, all] = ["1/2", "0/1"].map(|part| full(Some(part), false, ranks).unwrap());
        assert_eq!((half.of(&[0, 1, 2, 3]), half.is_rank), (vec![&1, &3], true));
        assert_eq!((all.of(&[0, 1]), all.is_rank), (vec![&0, &1], false));
        for text in ["2/2", "0/0", "-1/2", "1", "1/2/3", "a/b", "0/99999999999"] {
            assert!(Part::parse(text).is_err(), "{text}");
        }
    }
}
