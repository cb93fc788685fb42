//! Painting with egui onto pixels in memory, for pictures that have no window.

use egui::epaint::{Mesh, Primitive, Vertex};
use egui::{Context, LayerId, Painter, Pos2, RawInput, Rect, Vec2, vec2};

#[derive(Default)]
pub struct TextLayer(Context);

impl TextLayer {
    /// `pixels` are rows of red, green and blue, and `paint` works in points.
    pub fn paint_onto(
        &self,
        pixels: &mut [u8],
        size: [u32; 2],
        pixels_per_point: f32,
        paint: impl Fn(&Painter),
    ) {
        let points = vec2(size[0] as f32, size[1] as f32) / pixels_per_point;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, points));
        let mut input = RawInput { screen_rect, ..RawInput::default() };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(pixels_per_point);
        let output =
            self.0.run(input, |context| paint(&context.layer_painter(LayerId::background())));
        let font = self.0.fonts(|fonts| fonts.image());
        let [width, height] = font.size;
        // egui aligns glyphs with pixels, so the nearest texel is the right one.
        let coverage = |uv: Vec2| {
            let [x, y] = [(uv.x, width), (uv.y, height)]
                .map(|(share, side)| ((share * side as f32) as usize).min(side - 1));
            // The power with which egui thickens text in a window.
            font.pixels[y * width + x].powf(0.55)
        };
        for clipped in self.0.tessellate(output.shapes, pixels_per_point) {
            let Primitive::Mesh(Mesh { indices, vertices, .. }) = clipped.primitive else {
                continue;
            };
            for triangle in indices.as_chunks::<3>().0 {
                let corners = triangle.map(|index| vertices[index as usize]);
                let corners = corners.map(|it| Vertex { pos: it.pos * pixels_per_point, ..it });
                fill(pixels, size, corners, coverage);
            }
        }
    }
}

/// Blends a triangle, whose colours are premultiplied, over the pixels with their centres in it.
fn fill(pixels: &mut [u8], size: [u32; 2], corners: [Vertex; 3], coverage: impl Fn(Vec2) -> f32) {
    // Off the exact centre, no pixel is on the edge between two triangles.
    const CENTER: [f64; 2] = [0.5003, 0.5001];
    let [a, b, c] = corners.map(|it| [f64::from(it.pos.x), f64::from(it.pos.y)]);
    let area =
        |[p, q, r]: [[f64; 2]; 3]| (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0]);
    let [xs, ys] = [0, 1].map(|axis| {
        let (low, high) = (a[axis].min(b[axis]).min(c[axis]), a[axis].max(b[axis]).max(c[axis]));
        low as usize..(high.ceil() as usize).min(size[axis] as usize)
    });
    for (x, y) in ys.flat_map(|y| xs.clone().map(move |x| (x, y))) {
        let at = [x as f64 + CENTER[0], y as f64 + CENTER[1]];
        let weights =
            [[b, c, at], [c, a, at], [a, b, at]].map(|it| (area(it) / area([a, b, c])) as f32);
        if weights.iter().all(|weight| (0.0..=1.0).contains(weight)) {
            let mix = |of: &dyn Fn(Vertex) -> f32| {
                (0..3).map(|it| weights[it] * of(corners[it])).sum::<f32>()
            };
            let covered = coverage(vec2(mix(&|it| it.uv.x), mix(&|it| it.uv.y)));
            let color = [0, 1, 2, 3].map(|channel| covered * mix(&|it| it.color[channel].into()));
            for (old, new) in pixels[3 * (y * size[0] as usize + x)..][..3].iter_mut().zip(color) {
                *old = (new + f32::from(*old) * (1.0 - color[3] / 255.0)).round() as u8;
            }
        }
    }
}
