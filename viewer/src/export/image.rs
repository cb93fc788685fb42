//! Pictures without panels.

use std::path::Path;
use std::time::Duration;

use reprise_formats::platform;

use super::text_layer::TextLayer;
use crate::annotations::{self, Annotation};
use crate::error::Result;
use crate::playback::source::Motion;
use crate::render::Renderer;
use crate::render::layers::Layers;
use crate::scene::camera::Viewport;
use crate::state::ViewerState;

/// Lines, text and the least size of a body are as in a window this many points high.
const HEIGHT_IN_POINTS: f64 = 720.0;
/// A larger picture is not supersampled.
const MAX_SUPERSAMPLED_PIXELS: u32 = 3840 * 2160;

/// Renders a scene that is in no window, with nothing left out for the sake of speed.
pub struct OffscreenView {
    pub state: ViewerState,
    layers: Layers,
    size: [u32; 2],
    density: f64,
    annotations: Vec<Annotation>,
    text_layer: TextLayer,
}

impl OffscreenView {
    pub fn new(mut state: ViewerState, size: [u32; 2], annotations: Vec<Annotation>) -> Self {
        let density = (f64::from(size[1]) / HEIGHT_IN_POINTS).max(1.0);
        state.set_area(Viewport::of_size(
            f64::from(size[0]) / density,
            f64::from(size[1]) / density,
        ));
        let layers = Layers::new(&state.scene, state.playback.machine());
        Self { state, layers, size, density, annotations, text_layer: TextLayer::default() }
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Waits for the picture of the play head, as rows of red, green and blue.
    pub fn take(&mut self, renderer: &mut Renderer) -> Result<Vec<u8>> {
        loop {
            match self.poll(renderer, Motion::Paused, 0.0)? {
                Some(pixels) => return Ok(pixels),
                None => platform::sleep(Duration::from_millis(1)),
            }
        }
    }

    /// The picture with the camera turned by some degrees, once the workers have all that it needs.
    pub fn poll(
        &mut self,
        renderer: &mut Renderer,
        motion: Motion,
        turn: f64,
    ) -> Result<Option<Vec<u8>>> {
        if !self.state.poll_frame(motion) {
            return Ok(None);
        }
        let camera = self.state.scene.camera;
        self.state.scene.camera.yaw += turn;
        self.state.update_layers(&mut self.layers);
        let is_current = self.layers.is_current()
            && self.state.comparison.iter().all(|other| other.layers.is_current());
        let pixels = is_current.then(|| self.render(renderer));
        self.state.scene.camera = camera;
        pixels.transpose()
    }

    fn render(&self, renderer: &mut Renderer) -> Result<Vec<u8>> {
        let Self { state, layers, size, density, .. } = self;
        let supersampling = if size[0] * size[1] <= MAX_SUPERSAMPLED_PIXELS { 2.0 } else { 1.0 };
        renderer.render(&state.pictures(layers), density * supersampling);
        let mut pixels = renderer.pixels(*size)?;
        if !self.annotations.is_empty() {
            self.text_layer.paint_onto(&mut pixels, *size, *density as f32, |painter| {
                let area = annotations::rect_of(state.area());
                for &annotation in &self.annotations {
                    annotations::paint(painter, area, &state.scene, layers, annotation);
                }
            });
        }
        Ok(pixels)
    }
}

pub fn write_png(path: &Path, [width, height]: [u32; 2], pixels: &[u8]) -> Result<()> {
    super::write_file(path, |out| {
        let mut encoder = png::Encoder::new(out, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels)?;
        Ok(writer.finish()?)
    })
}
