//! The floor, as a dotted grid. It passes under the body, so a foot that slides shows against it.

use glam::Vec3;

use super::canvas::{CELL, Canvas, Layer, Pen, Stroke};
use crate::render::{Colours, Palette, baked::Stage, camera::Lens};

/// The least side of a tile, and the usual gap between the dots of its lines, in dots.
const LEAST_TILE: f32 = 20.0;
const GAP: f32 = 3.5;
const MOST_TILES: f32 = 12.0;

pub fn draw(canvas: &mut Canvas, lens: &Lens, stage: &Stage, time: f64, palette: Palette) {
    // Dimming the sixteen colours' one grey makes it vanish in many themes.
    let style = if palette.colours == Colours::Sixteen { palette.faint() } else { palette.faint().dim() };
    let pen = Pen::thin(Layer::Floor, style);
    let (middle, reach) = (lens.target.with_y(0.0), (lens.radius * 1.3).max(0.9));
    let doublings = (LEAST_TILE / (stage.tile * lens.scale)).max(reach / (stage.tile * MOST_TILES)).log2().ceil();
    let tile = stage.tile * doublings.clamp(0.0, 40.0).exp2();
    let drift = Vec3::from(stage.belt) * time as f32;
    let corner = ((middle - drift) / tile).round() * tile + drift;
    let tiles = (reach / tile).ceil().min(MOST_TILES) as i32 + 1;
    if lens.is_level() {
        let level = lens.project(middle);
        canvas.line(level.with_x(0.0), level.with_x(canvas.size().x), pen);
        for step in -4 * tiles..=4 * tiles {
            let mark = lens.project(corner + lens.turn.row(0) * tile * step as f32);
            canvas.dot(mark + Vec3::Y * CELL.y / 2.0, pen);
        }
        return;
    }
    // Where lines of dots would hide the figure, only the crossings are drawn.
    let is_sparse = canvas.is_ascii || palette.colours == Colours::None;
    let dots = if is_sparse { 1 } else { (tile * lens.scale / GAP).round().clamp(1.0, 24.0) as i32 };
    for line in -tiles..=tiles {
        for dot in -tiles * dots..=tiles * dots {
            let (across, along) = (line as f32 * tile, dot as f32 * tile / dots as f32);
            for place in [Vec3::new(across, 0.0, along), Vec3::new(along, 0.0, across)].map(|step| corner + step) {
                if place.distance(middle) <= reach {
                    canvas.dot(lens.project(place), pen);
                }
            }
        }
    }
}

/// Without a colour of its own, a solid shadow would pass for a limb.
pub fn shadow_pen(palette: Palette) -> Pen {
    let stroke = if palette.colours == Colours::None && !palette.is_ascii { Stroke::Dotted } else { Stroke::Thin };
    Pen { layer: Layer::Shadow, style: palette.faint(), stroke }
}
