//! One frame of one baked clip.

use std::{array, sync::LazyLock};

use glam::{UVec2, Vec2, Vec3};
use image::{Rgb, RgbImage};

use super::{
    body::{Body, SAMPLES},
    floor,
};
use crate::render::{BakedClip, Camera, Framing, camera::Lens};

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

impl<'a> Shot<'a> {
    /// As close as it can be with the body, and the floor under it, in view at all the `times`.
    pub fn fitted(baked: &'a BakedClip, camera: Camera, size: UVec2, times: &[f64]) -> Self {
        let unfitted = Self { baked, camera, size, scale: 1.0, centre: Vec2::ZERO };
        let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
        for &time in times {
            let lens = unfitted.lens(time);
            let places = Body::of(baked, time, 0.0).outline();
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
        let (lens, size @ [width, _]) = (self.lens(time), self.size.to_array().map(|side| side as usize));
        let body = Body::of(self.baked, time, lens.scale);
        let ground = floor::draw(&lens, size, &self.baked.stage, time, body.shadow(&lens, size));
        let samples = body.draw(&lens, size);
        RgbImage::from_fn(self.size.x, self.size.y, |x, y| {
            let (x, y) = (x as usize, y as usize);
            let (behind, mut sum) = (ground[y * width + x], Vec3::ZERO);
            for row in y * SAMPLES..(y + 1) * SAMPLES {
                for sample in &samples[(row * width + x) * SAMPLES..][..SAMPLES] {
                    sum += behind.lerp(sample.truncate(), sample.w);
                }
            }
            pixel(sum / (SAMPLES * SAMPLES) as f32)
        })
    }

    fn lens(&self, time: f64) -> Lens {
        let lens = self.camera.lens(self.baked, self.baked.moment(time), Framing::around([self.baked]), Vec2::ONE);
        Lens { scale: self.scale, centre: self.centre, ..lens }
    }
}

/// From linear light.
pub fn pixel(colour: Vec3) -> Rgb<u8> {
    Rgb((colour * 4095.0 + 0.5).to_array().map(|step| SRGB[(step as usize).min(4095)]))
}
