//! Reading a recording.

use std::path::PathBuf;
use std::sync::Mutex;

use numpy::{PyArray1, PyArray3, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use reprise_formats::platform::on_this_thread;
use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_sim::export::trajectory::{Quantity, Trajectory};
use reprise_sim::export::{self, distances, info};
use reprise_sim::replay::{Replay, check_has_frames};
use reprise_sim::{Comparison, Distance, EFolding, Error, Snapshot, WarningLog};

use crate::options::Options;
use crate::report::{exception, warn, warn_of};
use crate::request::Request;
use crate::supervisor::call;
use crate::{arrays, values};

#[pyclass(frozen, module = "reprise_sim._native")]
pub struct Recording {
    recording: reprise_sim::Recording,
    /// Kept between calls, so that the next frame costs only its own changes.
    decoder: Mutex<FrameDecoder>,
}

impl Recording {
    fn reader(&self) -> &Reader {
        self.recording.reader()
    }

    /// For a short read, without the GIL.
    fn read<T: Send>(
        &self,
        py: Python<'_>,
        read: impl FnOnce(&Reader) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        py.detach(|| on_this_thread(|| read(self.reader()))).map_err(exception)
    }
}

#[pymethods]
impl Recording {
    #[new]
    fn new(py: Python<'_>, path: PathBuf, fingerprint: Option<(usize, u64)>) -> PyResult<Self> {
        let opened = py.detach(|| reprise_sim::Recording::reopen(&path, fingerprint));
        Ok(Self { recording: opened.map_err(exception)?, decoder: Mutex::default() })
    }

    fn fingerprint(&self) -> Option<(usize, u64)> {
        self.recording.fingerprint()
    }

    fn frame_count(&self) -> usize {
        self.recording.frame_count()
    }

    fn dimensions(&self) -> usize {
        self.recording.dimensions()
    }

    fn end_time(&self) -> f64 {
        self.recording.end_time()
    }

    fn is_complete(&self) -> bool {
        self.recording.is_complete()
    }

    fn state_hash(&self, py: Python<'_>, frame: usize) -> PyResult<u64> {
        self.read(py, |reader| check_has_frames(reader).and(self.recording.state_hash(frame)))
    }

    fn times<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let times =
            self.read(py, |it| Ok((0..it.frame_count()).map(|n| it.frame_time(n)).collect()));
        arrays::numpy(py)?;
        Ok(PyArray1::from_vec(py, times?))
    }

    /// As JSON.
    fn info(&self, py: Python<'_>) -> PyResult<String> {
        let mut log = WarningLog::default();
        let facts = self.read(py, |reader| info::object(reader, &mut log))?;
        warn_of(py, log.warnings).map(|()| facts.to_string())
    }

    fn scenario<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        values::to_python(py, &self.read(py, |it| Ok(it.scenario()?.to_table()))?.into())
    }

    fn names(&self, py: Python<'_>) -> PyResult<Vec<(u32, String)>> {
        self.read(py, |reader| Ok(values::names(reader.names()?)))
    }

    fn species(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        let species = self.read(py, |reader| Ok(reader.rules_at(usize::MAX)?.species))?;
        Ok(species.into_iter().map(|species| species.name).collect())
    }

    fn frame<'py>(&self, py: Python<'py>, number: usize) -> PyResult<Bound<'py, PyTuple>> {
        let bodies = self.read(py, |reader| {
            let (mut bodies, mut spare) = (Snapshot::default(), FrameDecoder::default());
            // Another thread may have the shared one.
            let mut shared = self.decoder.try_lock();
            shared.as_deref_mut().unwrap_or(&mut spare).read(reader, number, &mut bodies)?;
            Ok(bodies)
        })?;
        arrays::frame(py, bodies)
    }

    fn trajectory<'py>(
        &self,
        quantity: &str,
        frames: Vec<usize>,
        bodies: Option<Vec<String>>,
        exact: bool,
        py: Python<'py>,
        options: Options<'py>,
    ) -> PyResult<Bound<'py, PyArray3<f64>>> {
        let quantity = match quantity {
            "velocity" => Quantity::Velocity,
            "unwrapped" => Quantity::UnwrappedPosition,
            _ => Quantity::Position,
        };
        let reader = self.reader();
        let ends = [frames.iter().min(), frames.iter().max()].map(|it| it.copied().unwrap_or(0));
        let layout = self.read(py, |_| Trajectory::new(reader, frames, bodies.as_deref()))?;
        // numpy asks for huge pages, and raises MemoryError where Rust would end the process.
        let array = arrays::numpy(py)?.call_method1("empty", (layout.shape(),))?;
        let array = array.cast_into::<PyArray3<f64>>()?;
        let mut writable = array.try_readwrite()?;
        let numbers = writable.as_slice_mut()?;
        call(py, &options, |machine, mut monitor| {
            monitor.begin(reader.frame_time(ends[0]), Some(reader.frame_time(ends[1])));
            layout.fill(numbers, (quantity, exact), machine, &mut monitor)
        })?;
        drop(writable);
        Ok(array)
    }

    fn state<'py>(
        &self,
        py: Python<'py>,
        time: f64,
        options: Options<'py>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let bodies = call(py, &options, |machine, mut monitor| {
            check_has_frames(self.reader())?;
            let mut replay = Replay::start(self.reader(), time, machine)?;
            monitor.begin(replay.simulation().time(), Some(time));
            replay.advance(time, &mut reprise_sim::ProgressOnly(&mut monitor))?;
            Ok(replay.simulation().snapshot())
        })?;
        arrays::frame(py, bodies)
    }

    fn table<'py>(
        &self,
        py: Python<'py>,
        request: &Request,
        options: Options<'py>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let columns = call(py, &options, |machine, mut monitor| {
            monitor.begin(0.0, Some(self.end_time()));
            export::columns(self.reader(), &request.0, machine, &mut monitor)?
                .ok_or(Error::Cancelled)
        })?;
        arrays::table(py, columns)
    }

    fn export(
        &self,
        py: Python<'_>,
        request: &Request,
        path: PathBuf,
        options: Options<'_>,
    ) -> PyResult<()> {
        call(py, &options, |machine, mut monitor| {
            monitor.begin(0.0, Some(self.end_time()));
            self.recording.export(&request.0, path, machine, &mut monitor).map(drop)
        })
    }

    fn verify(&self, py: Python<'_>, options: Options<'_>) -> PyResult<()> {
        call(py, &options, |machine, mut monitor| {
            monitor.begin(0.0, Some(self.end_time()));
            self.recording.verify(machine, &mut monitor).map(drop)
        })
    }

    /// The fields of a `Difference`, in order.
    fn diff<'py>(
        &self,
        py: Python<'py>,
        other: &Self,
        options: Options<'py>,
    ) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let comparison = call(py, &options, |machine, mut monitor| {
            monitor.begin(0.0, Some(self.end_time()));
            self.recording.diff(&other.recording, machine, &mut monitor)
        })?;
        let Comparison::Different(difference) = comparison else { return Ok(None) };
        let e_folding_time = match difference.e_folding {
            EFolding::Exponential { time, .. } => Some(time),
            _ => None,
        };
        let growth = distance_table(py, &difference.growth)?;
        let bodies = PyArray1::from_iter(py, difference.bodies.iter().map(|id| i64::from(id.0)));
        let fields = (difference.time, difference.last_same, bodies, growth, e_folding_time);
        fields.into_pyobject(py).map(Some)
    }

    fn distances<'py>(
        &self,
        py: Python<'py>,
        other: &Self,
        options: Options<'py>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let rows = call(py, &options, |machine, mut monitor| {
            monitor.begin(0.0, Some(self.end_time()));
            self.recording
                .distances(&other.recording, machine, &mut monitor)?
                .ok_or(Error::Cancelled)
        })?;
        distance_table(py, &rows)
    }
}

fn distance_table<'py>(py: Python<'py>, rows: &[Distance]) -> PyResult<Bound<'py, PyDict>> {
    distances::shortened_steps(rows).map_or(Ok(()), |message| warn(py, &message))?;
    arrays::table(py, distances::in_memory(rows)?)
}
