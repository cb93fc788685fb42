//! How a call uses the computer, and where it shows its progress.

use pyo3::prelude::*;
use reprise_sim::{Cancellation, Device, Error, Machine, Observer};

use crate::report::refusal;
use crate::values::argument;

/// The attributes of Python's `Options`.
#[derive(FromPyObject)]
pub struct Options<'py> {
    threads: Bound<'py, PyAny>,
    device: Bound<'py, PyAny>,
    pub bar_stream: Option<Bound<'py, PyAny>>,
}

/// The options of a machine, checked.
#[derive(Clone)]
pub struct Hardware {
    pub threads: Option<usize>,
    device: Device,
    /// The number of a GPU, or a part of its name.
    card: Option<String>,
}

impl Options<'_> {
    pub fn hardware(&self) -> PyResult<Hardware> {
        let count = |count: i64| match u16::try_from(count) {
            Ok(count @ 1..) => Ok(count.into()),
            _ => Err(refusal(format!("threads must be from 1 to {}, not {count}", u16::MAX))),
        };
        let threads: Option<i64> = argument("threads", &self.threads)?;
        let found: String = argument("device", &self.device)?;
        let (kind, card) = match found.split_once(':') {
            Some((kind, card)) => (kind, Some(card.to_owned())),
            None => (&*found, None),
        };
        let device = match (&*kind.to_ascii_lowercase(), &card) {
            ("cpu", None) => Device::Cpu,
            ("gpu", _) => Device::Gpu,
            _ => {
                return Err(refusal(format!(
                    "device must be \"cpu\", \"gpu\" or such as \"gpu:1\", not {found:?}"
                )));
            }
        };
        Ok(Hardware { threads: threads.map(count).transpose()?, device, card })
    }
}

impl Hardware {
    /// With threads of its own, so that calls from several Python threads never wait for each other,
    /// and a process that was forked inherits none that it would need.
    pub fn machine(
        &self,
        cancellation: &Cancellation,
        observer: &mut dyn Observer,
    ) -> Result<Machine, Error> {
        self.equip(Machine::new(self.threads)?, cancellation, observer)
    }

    /// Like [`Self::machine`], for many short calls.
    pub fn machine_on_demand(
        &self,
        cancellation: &Cancellation,
        observer: &mut dyn Observer,
    ) -> Result<Machine, Error> {
        self.equip(Machine::on_demand(self.threads), cancellation, observer)
    }

    fn equip(
        &self,
        machine: Machine,
        cancellation: &Cancellation,
        observer: &mut dyn Observer,
    ) -> Result<Machine, Error> {
        let machine = machine.with_device(self.device).with_cancellation(cancellation.clone());
        let machine = match &self.card {
            Some(card) => machine.with_gpu(card)?,
            None => machine,
        };
        machine.gpu().and_then(|gpu| gpu.warning()).iter().for_each(|it| observer.warning(it));
        Ok(machine)
    }
}
