//! The GPU through wgpu: its shaders, its buffers, and what can go wrong with it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use reprise_formats::limits::MAX_SPECIES;
use wgpu::{BufferUsages, ComputePipeline};

use crate::error::Error;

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
}

/// The entry points of forces.wgsl.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    Count,
    Reserve,
    Bin,
    Accumulate,
    Probe,
}

// The bindings of forces.wgsl, then the buffer that results are read from.
const UNIFORMS: usize = 0;
const WORDS: usize = 1;
const LAW: usize = 2;
const BUCKETS: usize = 3;
const CURSORS: usize = 5;
const RESULTS: usize = 6;
const READBACK: usize = 7;

/// The bytes of `Body` in forces.wgsl, which is the most that any buffer takes for one body.
const BODY_BYTES: u64 = 48;

/// The bytes of `Results` before its sums.
const HEADER_BYTES: u64 = 8;

struct Memory {
    bodies: usize,
    buffers: [wgpu::Buffer; 8],
    bindings: wgpu::BindGroup,
}

pub(super) struct Device<const D: usize> {
    pub name: String,
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    pipelines: [ComputePipeline; 5],
    memory: Memory,
    /// The first thing that went wrong. wgpu reports through callbacks.
    fault: Arc<OnceLock<String>>,
}

impl<const D: usize> Device<D> {
    pub fn open() -> Result<Self, Error> {
        let no_gpu = |cause: &dyn std::fmt::Display| {
            Error::Machine(format!("found no usable GPU ({cause}); run on the CPU instead"))
        };
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .map_err(|_| no_gpu(&"no Vulkan, Metal or Direct3D 12 driver offers one"))?;
        let descriptor =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| no_gpu(&error))?;

        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, message| {
            _ = on_loss.set(format!("the device was lost. {message}"));
        });
        let layout = bind_group_layout(&device);
        let pipelines = compile::<D>(&device, &layout);
        let memory = Memory::new::<D>(&device, &layout, 1);
        Ok(Self { name: adapter.get_info().name, device, queue, layout, pipelines, memory, fault })
    }

    /// Makes room for this many bodies. Returns whether the buffers are new, and so hold no law.
    pub fn reserve(&mut self, bodies: usize) -> Result<bool, Error> {
        if bodies <= self.memory.bodies {
            return Ok(false);
        }
        let limits = self.device.limits();
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let most = usize::try_from(bytes / BODY_BYTES).unwrap_or(usize::MAX);
        if bodies > most {
            return Err(self.failure(&format!("it holds {most} bodies and the scene has {bodies}")));
        }
        self.memory = Memory::new::<D>(&self.device, &self.layout, most.min(bodies + bodies / 8));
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
        self.queue.write_buffer(&buffers[UNIFORMS], 0, bytemuck::bytes_of(uniforms));
        self.queue.write_buffer(&buffers[WORDS], 0, bytemuck::cast_slice(words));
        let bytes = HEADER_BYTES + u64::from(uniforms.count) * D as u64 * 8;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for buffer in [BUCKETS, CURSORS, RESULTS] {
            encoder.clear_buffer(&buffers[buffer], 0, None);
        }
        loop {
            for &stage in stages {
                let threads =
                    if matches!(stage, Stage::Reserve) { uniforms.buckets } else { uniforms.count };
                self.dispatch(&mut encoder, stage, threads);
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
            encoder = self.device.create_command_encoder(&Default::default());
        }
    }

    fn dispatch(&self, encoder: &mut wgpu::CommandEncoder, stage: Stage, threads: u32) {
        let groups = threads.div_ceil(WORKGROUP);
        let lines = groups.div_ceil(u16::MAX.into());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipelines[stage as usize]);
        pass.set_bind_group(0, &self.memory.bindings, &[]);
        pass.dispatch_workgroups(groups.div_ceil(lines), lines, 1);
    }

    fn submit_and_read(
        &self,
        encoder: wgpu::CommandEncoder,
        bytes: u64,
    ) -> Result<wgpu::BufferView, Error> {
        self.queue.submit([encoder.finish()]);
        let (readback, fault) = (&self.memory.buffers[READBACK], Arc::clone(&self.fault));
        readback.map_async(wgpu::MapMode::Read, ..bytes, move |outcome| {
            if outcome.is_err() {
                _ = fault.set("the device was lost".to_owned());
            }
        });
        // wgpu panics if the driver loses the device during the wait.
        let wait = AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely()));
        match (catch_unwind(wait), self.fault.get()) {
            (_, Some(fault)) => Err(self.failure(fault)),
            (Ok(Ok(_)), None) => {
                readback.get_mapped_range(..bytes).map_err(|error| self.failure(&error.to_string()))
            }
            (_, None) => Err(self.failure("the device was lost")),
        }
    }

    pub fn failure(&self, cause: &str) -> Error {
        let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
        let cause = cause.trim_end_matches('.');
        Error::Machine(format!("the GPU {:?} failed: {cause}; continue on the CPU", self.name))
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
        let buffers = [
            (
                "uniforms",
                size_of::<Uniforms>() as u64,
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            ),
            ("words", count * (2 * axes + 2) * 4, storage),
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
        ]
        .map(|(label, size, usage)| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(label),
                size,
                usage,
                mapped_at_creation: false,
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
        "const D = {D}u;\nconst WORKGROUP = {WORKGROUP}u;\n{}{}",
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
