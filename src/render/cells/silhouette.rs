//! The skinned mesh, shaded by the density of dots or characters, in the colours of the joints that move it.

use glam::Vec3;
use ratatui::style::Style;

use super::{
    canvas::{Canvas, Layer, Pen},
    floor::shadow_pen,
};
use crate::render::{Palette, baked::Moment, camera::Lens, colouring::Tints, mesh::Mesh, raster::fill};

/// As the eye sees it.
const LIGHT: Vec3 = Vec3::new(-0.45, 0.55, 0.7);
const DITHER: [[f32; 4]; 4] = [[0., 8., 2., 10.], [12., 4., 14., 6.], [3., 11., 1., 9.], [15., 7., 13., 5.]];
const SHADES: [char; 6] = [':', '+', '*', '%', '#', '#'];
/// A step in depth, in body sizes, that makes an edge.
const STEP: f32 = 0.05;

#[derive(Clone, Copy)]
struct Dot {
    nearness: f32,
    light: f32,
    vertex: usize,
}

pub fn draw(canvas: &mut Canvas, lens: &Lens, mesh: &Mesh, moment: Moment, tints: &Tints, palette: Palette) {
    let size @ [width, height] = canvas.size().to_array().map(|dots| dots as usize);
    let places = mesh.skin(moment).places;
    let seen: Vec<Vec3> = places.iter().map(|&place| lens.project(place)).collect();
    let fallen: Vec<Vec3> = places.iter().map(|place| lens.project(place.with_y(0.0))).collect();
    let mut dots = vec![Dot { nearness: f32::MIN, light: 0.0, vertex: 0 }; width * height];
    let mut is_shaded = vec![false; dots.len()];
    let towards_light = lens.turn.transpose() * LIGHT;
    for &[a, b, c, _] in mesh.triangles.iter() {
        let [a, b, c] = [a as usize, b as usize, c as usize];
        let (depths, mut light) = (Vec3::new(seen[a].z, seen[b].z, seen[c].z), None);
        fill([seen[a], seen[b], seen[c]], size, |at, weights| {
            let nearness = weights.dot(depths);
            if nearness > dots[at].nearness {
                let light = *light.get_or_insert_with(|| {
                    let normal = (places[b] - places[a]).cross(places[c] - places[a]).normalize_or_zero();
                    (normal.dot(towards_light) * normal.dot(lens.turn.row(2)).signum()).max(0.0)
                });
                dots[at] = Dot { nearness, light, vertex: a };
            }
        });
        fill([fallen[a], fallen[b], fallen[c]], size, |at, _| is_shaded[at] = true);
    }

    for (at, dot) in dots.iter().enumerate().filter(|(at, dot)| dot.nearness > f32::MIN || is_shaded[*at]) {
        let (x, y) = (at % width, at / width);
        let place = Vec3::new(x as f32, y as f32, dot.nearness);
        if dot.nearness == f32::MIN {
            if (x + y) % 2 == 0 {
                canvas.dot(place, shadow_pen(palette));
            }
            continue;
        }
        let pen = Pen::thin(Layer::Body, mesh.joint_of(dot.vertex).map_or(Style::new(), |joint| tints.style(joint)));
        let around = [at.wrapping_sub(1), at + 1, at.wrapping_sub(width), at + width];
        let steps = around.map(|other| dots.get(other).map_or(0.0, |other| dot.nearness - other.nearness));
        let (is_rim, is_behind) = (steps.iter().any(|&step| step > STEP), steps.iter().any(|&step| step < -STEP));
        if canvas.is_ascii && matches!(y % 4, 1 | 2) {
            canvas.glyph(place, pen, SHADES[((dot.light * 5.0) as usize).min(5)]);
        } else if !canvas.is_ascii && !is_behind && (is_rim || 3.0 + 14.0 * dot.light > DITHER[y % 4][x % 4]) {
            canvas.dot(place, pen);
        }
    }
}
