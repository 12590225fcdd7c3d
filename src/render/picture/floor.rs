//! A chequered floor that fades into the backdrop, and the body's shadow on it.

use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles};

use super::{body::Body, window::Window};
use crate::render::{baked::Stage, camera::Lens};

pub const BACKDROP: Vec3A = Vec3A::new(0.87, 0.885, 0.91);
const TILES: [Vec3A; 2] = [Vec3A::new(0.74, 0.76, 0.8), Vec3A::new(0.6, 0.63, 0.69)];
/// What is left of the light in a shadow.
const SHADE: Vec3A = Vec3A::new(0.42, 0.44, 0.5);
/// How far a shadow falls for each unit of height, to the eye's right and away from it.
const SLANT: Vec2 = Vec2::new(0.2, 0.16);
/// Of the band that stands for a floor seen edge on, in body sizes.
const THICKNESS: f32 = 0.025;

pub struct Floor {
    lens: Lens,
    /// Of the picture, in pixels.
    extent: Vec2,
    tile: f32,
    drift: Vec3,
    /// 1 where the body keeps the light off.
    shadow: Option<(Window, Vec<f32>)>,
    /// The same along the row that is being painted.
    shade: Vec<f32>,
}

/// What a pixel sees of the floor.
struct Sight {
    place: Vec3,
    /// From 0 to 1, before any fading.
    cover: f32,
    /// How much more of the floor it spans than if it faced it.
    blur: f32,
}

impl Floor {
    pub fn under(body: &Body, lens: &Lens, size @ [width, height]: [usize; 2], stage: &Stage, time: f64) -> Self {
        let (right, reach) = (lens.turn.row(0), (lens.scale * 0.008).clamp(1.0, 12.0) as usize);
        let slant = right * SLANT.x + Vec3::Y.cross(right) * SLANT.y;
        let fallen = |place: Vec3| lens.project(place.with_y(0.0) + slant * place.y.max(0.0));
        let sharp = (!lens.is_level()).then(|| body.cover(fallen, lens.scale, 2.0 * reach as f32, size));
        Self {
            lens: *lens,
            extent: Vec2::new(width as f32, height as f32),
            tile: stage.tile,
            drift: Vec3::from(stage.belt) * time as f32,
            shadow: sharp.map(|(window, cover)| (window, blurred(cover, window.size, reach))),
            shade: vec![0.0; width],
        }
    }

    /// Over a row of the backdrop, in linear colours.
    pub fn paint(&mut self, y: usize, line: &mut [Vec3A]) {
        // The camera never rolls, so a row of pixels sees a straight line of the floor at even steps.
        let down = y as f32 + 0.5;
        let [first, beyond] = [0.5, self.extent.x + 0.5].map(|across| self.sight(Vec2::new(across, down)));
        if first.cover <= 0.0 {
            return;
        }
        self.shade.fill(0.0);
        if let Some((window, shadow)) = &self.shadow
            && let Some((row, shade)) = window.row(y, &mut self.shade)
        {
            shade.copy_from_slice(&shadow[row * shade.len()..][..shade.len()]);
        }
        let (is_level, step) = (self.lens.is_level(), (beyond.place - first.place).xz() / self.extent.x);
        let (middle, per_reach) = (self.lens.target.xz(), (self.lens.radius * 2.2).max(1.1).recip());
        let (per_edge, per_tile) = ((0.12 * self.extent.min_element()).recip(), self.tile.recip());
        let (to_top_or_bottom, pixels_to_a_tile) =
            (down.min(self.extent.y - down), self.tile * self.lens.scale / first.blur);
        let wave = |along: f32| {
            let phase = (along * 0.5 - 0.25).abs();
            (((phase - (phase as i32) as f32 - 0.5).abs() - 0.25) * 4.0 * pixels_to_a_tile).clamp(-1.0, 1.0)
        };
        let (mut across, brightness) = (-0.5, if is_level { 0.6 } else { 1.0 });
        for (pixel, &shade) in line.iter_mut().zip(&self.shade) {
            across += 1.0;
            let (place, mut cover) = (first.place.xz() + step * (across - 0.5), first.cover);
            if !is_level {
                let far = ((place - middle) * per_reach).length_squared();
                if far >= 1.0 {
                    continue;
                }
                // Fading at the frame's edges too lets frames lie side by side.
                let edge = across.min(self.extent.x - across).min(to_top_or_bottom) * per_edge;
                cover = smooth(2.0 * (1.0 - far.sqrt())) * smooth(edge);
            }
            let in_tiles = (place - self.drift.xz()) * per_tile;
            let tile = TILES[0].lerp(TILES[1], 0.5 + 0.5 * wave(in_tiles.x) * wave(in_tiles.y)) * brightness;
            *pixel = BACKDROP.lerp(tile * Vec3A::ONE.lerp(SHADE, shade), cover);
        }
    }

    fn sight(&self, dot: Vec2) -> Sight {
        let (lens, to_stage) = (&self.lens, self.lens.turn.transpose());
        let seen = (dot - lens.centre) / lens.scale * Vec2::new(1.0, -1.0);
        let (through, ray) =
            (lens.target + to_stage * seen.extend(0.0), to_stage * (seen * lens.closeness).extend(-1.0));
        if lens.is_level() {
            let depth = (-through.y).min(THICKNESS + through.y);
            let along = lens.turn.row(0).abs() * (through - self.drift) + lens.turn.row(2).abs() * self.tile / 2.0;
            return Sight { place: along + self.drift, cover: (depth * lens.scale + 0.5).clamp(0.0, 1.0), blur: 1.0 };
        }
        let place = through - ray * (through.y / ray.y);
        Sight { place, cover: f32::from(ray.y < 0.0 && place.is_finite()), blur: ray.y.abs().max(0.05).recip() }
    }
}

fn smooth(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Two box filters each way, which is near enough to a Gaussian.
fn blurred(mut values: Vec<f32>, [width, height]: [usize; 2], reach: usize) -> Vec<f32> {
    let (across, down) = ((height, width, width, 1), (width, 1, height, width));
    let mut sums = Vec::new();
    for (lines, between, length, step) in [across, down, across, down] {
        for start in (0..lines).map(|line| line * between) {
            sums.clear();
            sums.push(0.0);
            (0..length).for_each(|at| sums.push(sums[at] + values[start + at * step]));
            for at in 0..length {
                let sum = sums[(at + reach + 1).min(length)] - sums[at.saturating_sub(reach)];
                values[start + at * step] = sum / (2 * reach + 1) as f32;
            }
        }
    }
    values
}
