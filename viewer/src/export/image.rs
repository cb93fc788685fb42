//! Pictures without panels.

use std::path::Path;
use std::time::Duration;

use reprise_formats::platform;

use crate::error::Result;
use crate::playback::source::Motion;
use crate::render::Renderer;
use crate::render::layers::Layers;
use crate::scene::camera::Viewport;
use crate::state::ViewerState;

/// Lines and the least size of a body are as in a window this many points high.
const HEIGHT_IN_POINTS: f64 = 720.0;
/// A larger picture is not supersampled.
const MAX_SUPERSAMPLED_PIXELS: u32 = 3840 * 2160;

/// Waits for the best frame at a time, and for all that derives from it, and renders it.
pub fn take(
    state: &mut ViewerState,
    layers: &mut Layers,
    renderer: &mut Renderer,
    motion: Motion,
    size: [u32; 2],
) -> Result<Vec<u8>> {
    let density = (f64::from(size[1]) / HEIGHT_IN_POINTS).max(1.0);
    state.set_area(Viewport::of_size(f64::from(size[0]) / density, f64::from(size[1]) / density));
    state.wait_for_frame(motion);
    state.update_layers(layers);
    while !layers.is_current() || state.comparison.iter().any(|other| !other.layers.is_current()) {
        platform::sleep(Duration::from_millis(1));
        state.update_layers(layers);
    }
    let supersampling = if size[0] * size[1] <= MAX_SUPERSAMPLED_PIXELS { 2.0 } else { 1.0 };
    renderer.render(&state.pictures(layers), density * supersampling);
    renderer.pixels(size)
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
