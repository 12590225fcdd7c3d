//! A chequered floor that fades into the backdrop.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::render::{baked::Stage, camera::Lens};

pub const BACKDROP: Vec3 = Vec3::new(0.87, 0.885, 0.91);
const TILES: [Vec3; 2] = [Vec3::new(0.74, 0.76, 0.8), Vec3::new(0.6, 0.63, 0.69)];
/// What is left of the light in a shadow.
const SHADE: Vec3 = Vec3::new(0.42, 0.44, 0.5);
/// Of the band that stands for a floor seen edge on, in body sizes.
const THICKNESS: f32 = 0.025;

/// The linear colour of each pixel. `shadow` is 1 where the body keeps the light off.
pub fn draw(lens: &Lens, size @ [width, height]: [usize; 2], stage: &Stage, time: f64, shadow: Vec<f32>) -> Vec<Vec3> {
    let shadow = blurred(shadow, size, (lens.scale * 0.008).clamp(1.0, 12.0) as usize);
    let (drift, extent) = (Vec3::from(stage.belt) * time as f32, Vec2::new(width as f32, height as f32));
    let (reach, to_stage) = ((lens.radius * 2.2).max(1.1), lens.turn.transpose());
    let colour = |at: usize| {
        let dot = Vec2::new((at % width) as f32, (at / width) as f32) + 0.5;
        let seen = (dot - lens.centre) / lens.scale * Vec2::new(1.0, -1.0);
        let (through, ray) =
            (lens.target + to_stage * seen.extend(0.0), to_stage * (seen * lens.closeness).extend(-1.0));
        let (place, cover, blur) = if lens.is_level() {
            let depth = (-through.y).min(THICKNESS + through.y);
            let along = lens.turn.row(0).abs() * (through - drift) + lens.turn.row(2).abs() * stage.tile / 2.0;
            (along + drift, (depth * lens.scale + 0.5).clamp(0.0, 1.0), 1.0)
        } else {
            let place = through - ray * (through.y / ray.y);
            let cover = smooth(2.0 * (1.0 - place.distance(lens.target.with_y(0.0)) / reach));
            // Fading at the frame's edges too lets frames lie side by side.
            let edge = dot.min(extent - dot).min_element() / (0.12 * extent.min_element());
            (place, if ray.y < 0.0 { cover * smooth(edge) } else { 0.0 }, ray.y.abs().max(0.05).recip())
        };
        if cover <= 0.0 {
            return BACKDROP;
        }
        let pixels_to_a_tile = stage.tile * lens.scale / blur;
        let wave = |along: f32| (((along / 2.0 - 0.25).rem_euclid(1.0) - 0.5).abs() - 0.25) * 4.0 * pixels_to_a_tile;
        let [x, z] = ((place - drift).xz() / stage.tile).to_array().map(|along| wave(along).clamp(-1.0, 1.0));
        let tile = TILES[0].lerp(TILES[1], 0.5 + 0.5 * x * z) * if lens.is_level() { 0.6 } else { 1.0 };
        BACKDROP.lerp(tile * Vec3::ONE.lerp(SHADE, shadow[at]), cover)
    };
    (0..width * height).map(colour).collect()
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
