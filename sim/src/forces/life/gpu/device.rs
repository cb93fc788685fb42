//! The GPU through wgpu: its shaders, its buffers, and what can go wrong with it.

use std::mem::offset_of;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use reprise_formats::limits::MAX_SPECIES;
use wgpu::{BufferUsages, ComputePipeline};

use super::submissions::{self, MAX_ITERATIONS, Stage};
use crate::error::Error;
use crate::machine::GpuInfo;
use crate::machine::adapter::{self, BODY_BYTES};

const WORKGROUP: u32 = 64;

/// `Uniforms` in forces.wgsl.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Uniforms {
    pub cells: [i32; 4],
    pub period: [i32; 4],
    pub count: u32,
    pub buckets: u32,
    pub cutoff_squared: f32,
    pub zero: u32,
    pub first: u32,
    pub padding: [u32; 3],
}

const UNIFORM_BYTES: u64 = size_of::<Uniforms>() as u64;

// The bindings of forces.wgsl, then the two staging buffers.
const UNIFORMS: usize = 0;
const WORDS: usize = 1;
const LAW: usize = 2;
const BUCKETS: usize = 3;
const CURSORS: usize = 5;
const RESULTS: usize = 6;
const READBACK: usize = 7;
/// The uniforms and then the words. It is mapped between runs.
const UPLOAD: usize = 8;

/// The bytes of `Results` before its sums.
const HEADER_BYTES: u64 = 8;

struct Memory {
    bodies: usize,
    buffers: [wgpu::Buffer; 9],
    bindings: wgpu::BindGroup,
}

pub(super) struct Device<const D: usize> {
    info: GpuInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    pipelines: [ComputePipeline; 5],
    memory: Memory,
    /// The first thing that went wrong. wgpu reports through callbacks.
    fault: Arc<OnceLock<String>>,
}

impl<const D: usize> Device<D> {
    pub fn open(number: Option<usize>) -> Result<Self, Error> {
        let adapter = adapter::open(number)?;
        let descriptor =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(adapter::unusable)?;

        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, message| {
            _ = on_loss.set(format!("the device was lost. {message}"));
        });
        let layout = bind_group_layout(&device);
        let pipelines = compile::<D>(&device, &layout);
        let memory = Memory::new::<D>(&device, &layout, 1);
        Ok(Self {
            info: adapter::describe(&adapter),
            device,
            queue,
            layout,
            pipelines,
            memory,
            fault,
        })
    }

    pub fn check_capacity(&self, bodies: usize) -> Result<(), Error> {
        let GpuInfo { name, max_bodies, .. } = &self.info;
        if bodies <= *max_bodies {
            return Ok(());
        }
        Err(Error::Machine(format!(
            "the GPU, {name}, holds at most {max_bodies} bodies, and the scene has {bodies}; run on \
             the CPU instead"
        )))
    }

    /// Makes room for this many bodies. Returns whether the buffers are new, and so hold no law.
    pub fn reserve(&mut self, bodies: usize) -> Result<bool, Error> {
        if bodies <= self.memory.bodies {
            return Ok(false);
        }
        self.check_capacity(bodies)?;
        let room = self.info.max_bodies.min(bodies + bodies / 8);
        self.memory = Memory::new::<D>(&self.device, &self.layout, room);
        Ok(true)
    }

    pub fn write_law(&self, table: &[[[f32; MAX_SPECIES]; 4]]) {
        self.queue.write_buffer(&self.memory.buffers[LAW], 0, bytemuck::cast_slice(table));
    }

    /// Clears the buffers, runs `stages`, repeats the last until it has finished, and passes the
    /// sums to `read`.
    pub fn run<T>(
        &self,
        uniforms: &Uniforms,
        words: &[i32],
        mut stages: &[Stage],
        read: impl FnOnce(&[[u32; 2]]) -> T,
    ) -> Result<T, Error> {
        let buffers = &self.memory.buffers;
        let mut encoder = self.upload(uniforms, words)?;
        for buffer in [BUCKETS, CURSORS, RESULTS] {
            encoder.clear_buffer(&buffers[buffer], 0, None);
        }
        let bytes = HEADER_BYTES + u64::from(uniforms.count) * D as u64 * 8;
        let threads = |&stage: &Stage| {
            (stage, if stage == Stage::Reserve { uniforms.buckets } else { uniforms.count })
        };
        let mut first = uniforms.first;
        loop {
            for (number, submission) in
                submissions::split(stages.iter().map(threads)).iter().enumerate()
            {
                if number > 0 {
                    self.queue.submit([std::mem::replace(&mut encoder, self.encoder()).finish()]);
                }
                if std::mem::replace(&mut first, submission.first) != first {
                    let offset = offset_of!(Uniforms, first) as u64;
                    self.queue.write_buffer(&buffers[UNIFORMS], offset, bytemuck::bytes_of(&first));
                }
                for &(stage, threads) in &submission.dispatches {
                    self.dispatch(&mut encoder, stage, threads);
                }
            }
            encoder.copy_buffer_to_buffer(&buffers[RESULTS], 0, &buffers[READBACK], 0, bytes);
            encoder.clear_buffer(&buffers[RESULTS], 0, Some(HEADER_BYTES));
            let view = self.submit_and_read(encoder, bytes)?;
            let results: &[[u32; 2]] = bytemuck::cast_slice(&view);
            let [unfinished, _] = results[0];
            if unfinished == 0 {
                let value = read(&results[1..]);
                drop(view);
                buffers[READBACK].unmap();
                return Ok(value);
            }
            drop(view);
            buffers[READBACK].unmap();
            stages = &stages[stages.len() - 1..];
            encoder = self.encoder();
        }
    }

    fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Fills the staging buffer, and starts an encoder that copies from it and maps it again.
    ///
    /// `Queue::write_buffer` would allocate one for each step, and `StagingBelt` panics if the
    /// device is lost.
    fn upload(&self, uniforms: &Uniforms, words: &[i32]) -> Result<wgpu::CommandEncoder, Error> {
        let (buffers, bytes) = (&self.memory.buffers, size_of_val(words) as u64);
        let (upload, mut encoder) = (&buffers[UPLOAD], self.encoder());
        let parts = [
            (UNIFORMS, 0..UNIFORM_BYTES, bytemuck::bytes_of(uniforms)),
            (WORDS, UNIFORM_BYTES..UNIFORM_BYTES + bytes, bytemuck::cast_slice(words)),
        ];
        for (target, range, content) in parts {
            let view = upload.get_mapped_range_mut(range.clone());
            view.map_err(|error| self.mapping_failure(&error))?.copy_from_slice(content);
            let size = range.end - range.start;
            encoder.copy_buffer_to_buffer(upload, range.start, &buffers[target], 0, size);
        }
        upload.unmap();
        encoder.map_buffer_on_submit(upload, wgpu::MapMode::Write, .., self.on_mapped());
        Ok(encoder)
    }

    fn dispatch(&self, encoder: &mut wgpu::CommandEncoder, stage: Stage, threads: u32) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipelines[stage as usize]);
        pass.set_bind_group(0, &self.memory.bindings, &[]);
        pass.dispatch_workgroups(threads.div_ceil(WORKGROUP), 1, 1);
    }

    fn submit_and_read(
        &self,
        encoder: wgpu::CommandEncoder,
        bytes: u64,
    ) -> Result<wgpu::BufferView, Error> {
        self.queue.submit([encoder.finish()]);
        let readback = &self.memory.buffers[READBACK];
        readback.map_async(wgpu::MapMode::Read, ..bytes, self.on_mapped());
        self.wait()?;
        readback.get_mapped_range(..bytes).map_err(|error| self.mapping_failure(&error))
    }

    fn on_mapped(&self) -> impl FnOnce(Result<(), wgpu::BufferAsyncError>) + use<D> {
        let fault = Arc::clone(&self.fault);
        move |outcome| {
            if outcome.is_err() {
                _ = fault.set("the device was lost".to_owned());
            }
        }
    }

    fn wait(&self) -> Result<(), Error> {
        // wgpu panics if the driver loses the device during the wait.
        let wait = AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely()));
        match (catch_unwind(wait), self.fault.get()) {
            (_, Some(fault)) => Err(self.failure(fault)),
            (Ok(Ok(_)), None) => Ok(()),
            (_, None) => Err(self.failure("the device was lost")),
        }
    }

    /// Waiting brings out the cause, such as a lost device or a lack of memory.
    fn mapping_failure(&self, error: &dyn std::error::Error) -> Error {
        self.wait().err().unwrap_or_else(|| self.failure(&error.to_string()))
    }

    pub fn failure(&self, cause: &str) -> Error {
        let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
        let cause = cause.trim_end_matches('.');
        Error::Machine(format!("the GPU, {}, failed: {cause}; continue on the CPU", self.info.name))
    }

    #[cfg(test)]
    pub fn lose(&self) {
        self.device.destroy();
    }
}

impl Memory {
    fn new<const D: usize>(
        device: &wgpu::Device,
        layout: &wgpu::BindGroupLayout,
        bodies: usize,
    ) -> Self {
        let storage = BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
        let (count, axes) = (bodies as u64, D as u64);
        let word_bytes = count * (2 * axes + 2) * 4;
        let buffers = [
            ("uniforms", UNIFORM_BYTES, BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            ("words", word_bytes, storage),
            ("law", (MAX_SPECIES * MAX_SPECIES * 4 * 4) as u64, storage),
            ("buckets", count.next_power_of_two() * 8, storage),
            ("binned", count * BODY_BYTES, storage),
            ("cursors", count * 12, storage),
            ("results", HEADER_BYTES + count * axes * 8, storage),
            (
                "readback",
                HEADER_BYTES + count * axes * 8,
                BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            ),
            (
                "upload",
                UNIFORM_BYTES + word_bytes,
                BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            ),
        ]
        .map(|(label, size, usage)| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(label),
                size,
                usage,
                mapped_at_creation: usage.contains(BufferUsages::MAP_WRITE),
            })
        });
        let entries: [_; READBACK] = std::array::from_fn(|binding| wgpu::BindGroupEntry {
            binding: binding as u32,
            resource: buffers[binding].as_entire_binding(),
        });
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        });
        Self { bodies, buffers, bindings }
    }
}

fn bind_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let entries: [_; READBACK] = std::array::from_fn(|binding| wgpu::BindGroupLayoutEntry {
        binding: binding as u32,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: match binding {
                UNIFORMS => wgpu::BufferBindingType::Uniform,
                _ => wgpu::BufferBindingType::Storage { read_only: false },
            },
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

/// By [`Stage`].
fn compile<const D: usize>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
) -> [ComputePipeline; 5] {
    let source = format!(
        "const D = {D}u;\nconst WORKGROUP = {WORKGROUP}u;\nconst MAX_ITERATIONS = {MAX_ITERATIONS}u;\n{}{}",
        include_str!("arithmetic.wgsl"),
        include_str!("forces.wgsl")
    );
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module =
        device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("life"), source });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(layout)],
        ..Default::default()
    });
    ["count_bodies", "reserve", "bin", "accumulate", "probe"].map(|name| {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(name),
            layout: Some(&layout),
            module: &module,
            entry_point: Some(name),
            compilation_options: Default::default(),
            cache: None,
        })
    })
}
