//! One frame of one baked clip.

use std::{array, mem, sync::LazyLock};

use glam::{UVec2, Vec2, Vec3A};
use image::{Rgb, RgbImage};

use super::{
    body::Body,
    floor::{BACKDROP, Floor},
    window::Window,
};
use crate::render::{BakedClip, Camera, Framing, camera::Lens};

/// Each way, for each pixel.
const SAMPLES: usize = 3;
/// The shares of a frame that are kept clear: left and top, then right and bottom.
const MARGINS: [Vec2; 2] = [Vec2::new(0.05, 0.1), Vec2::new(0.05, 0.15)];

static SRGB: LazyLock<[u8; 4096]> =
    LazyLock::new(|| array::from_fn(|step| ((step as f32 / 4095.0).powf(1.0 / 2.2) * 255.0).round() as u8));

pub struct Shot<'a> {
    baked: &'a BakedClip,
    camera: Camera,
    size: UVec2,
    scale: f32,
    centre: Vec2,
}

/// The flat shape of the body at another time.
pub struct Ghost {
    pub window: Window,
    pub cover: Vec<f32>,
    pub colour: Vec3A,
    pub opacity: f32,
}

impl<'a> Shot<'a> {
    /// As close as it can be with the body, and the floor under it, in view at all the `times`.
    pub fn fitted(baked: &'a BakedClip, camera: Camera, size: UVec2, times: &[f64]) -> Self {
        let unfitted = Self { baked, camera, size, scale: 1.0, centre: Vec2::ZERO };
        let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
        for &time in times {
            let lens = unfitted.lens(time);
            let places = Body::of(baked, time, 0.0).outline(|place| place);
            for place in places.into_iter().chain([lens.target.with_y(0.0)]) {
                let seen = lens.project(place).truncate();
                if seen.is_finite() {
                    (low, high) = (low.min(seen), high.max(seen));
                }
            }
        }
        let room = size.as_vec2() * (1.0 - MARGINS[0] - MARGINS[1]);
        let scale = (room / (high - low).max(Vec2::splat(0.1))).min_element();
        Self { scale, centre: size.as_vec2() * MARGINS[0] + room / 2.0 - low.midpoint(high) * scale, ..unfitted }
    }

    pub fn take(&self, time: f64) -> RgbImage {
        render(self.baked, time, &self.lens(time), self.size, SAMPLES, &[])
    }

    fn lens(&self, time: f64) -> Lens {
        let lens = self.camera.lens(self.baked, self.baked.moment(time), Framing::around([self.baked]), Vec2::ONE);
        Lens { scale: self.scale, centre: self.centre, ..lens }
    }
}

/// The floor, the `ghosts` and the body. `samples` are each way, for each pixel.
pub fn render(baked: &BakedClip, time: f64, lens: &Lens, size: UVec2, samples: usize, ghosts: &[Ghost]) -> RgbImage {
    let body = Body::of(baked, time, lens.scale);
    let mut floor = Floor::under(&body, lens, sides(size), &baked.stage, time);
    let exposure = body.expose(lens, sides(size), samples);
    let (mut picture, mut line) = (RgbImage::new(size.x, size.y), vec![BACKDROP; size.x as usize]);
    let backdrop = pixel(BACKDROP).0.repeat(line.len());
    for (y, row) in picture.chunks_exact_mut(backdrop.len()).enumerate() {
        floor.paint(y, &mut line);
        ghosts.iter().for_each(|ghost| ghost.lay_over(y, &mut line));
        exposure.lay_over(y, &mut line);
        row.copy_from_slice(&backdrop);
        for (colour, bytes) in line.iter_mut().zip(row.as_chunks_mut().0) {
            if *colour != BACKDROP {
                *bytes = pixel(mem::replace(colour, BACKDROP)).0;
            }
        }
    }
    picture
}

impl Ghost {
    fn lay_over(&self, y: usize, line: &mut [Vec3A]) {
        let Some((row, line)) = self.window.row(y, line) else { return };
        for (cover, pixel) in self.cover[row * line.len()..].iter().zip(line).filter(|(cover, _)| **cover > 0.0) {
            *pixel = pixel.lerp(self.colour, cover * self.opacity);
        }
    }
}

pub fn sides(size: UVec2) -> [usize; 2] {
    [size.x as usize, size.y as usize]
}

/// From linear light.
#[inline]
pub fn pixel(colour: Vec3A) -> Rgb<u8> {
    let (steps, srgb) = ((colour * 4095.0 + 0.5).as_ivec3(), &*SRGB);
    let byte = |step: i32| srgb[step.clamp(0, 4095) as usize];
    Rgb([byte(steps.x), byte(steps.y), byte(steps.z)])
}
