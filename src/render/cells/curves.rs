//! A joint's curves over a clip.

use glam::{DVec3, EulerRot, Vec3};
use ratatui::{buffer::Buffer, layout::Rect, style::Color};
use rigline_scene::continuous_euler;

use super::canvas::{Canvas, Layer, Pen};
use crate::render::{BakedClip, Palette};

/// A longer clip is read at even steps.
const MOST_SAMPLES: usize = 2000;
/// In degrees and in metres. A joint that moves less than this holds still.
const LEAST_ANGLE: f64 = 0.05;
const LEAST_LENGTH: f64 = 1e-4;

/// X, Y and Z of one channel. They share a scale, and each is centred on its own middle.
pub struct Curves {
    pub is_rotation: bool,
    /// Each sample's time in seconds, and its values from -1 to 1.
    samples: Vec<(f64, Vec3)>,
    /// Of the curve that moves most, in degrees or metres.
    pub range: f64,
}

impl Curves {
    pub const COLOURS: [Color; 3] = [Color::Red, Color::Green, Color::LightBlue];

    /// The joint's local rotation as XYZ Euler angles, and its translation, if they move. Or else the flat rotation.
    pub fn of(baked: &BakedClip, joint: usize) -> Vec<Self> {
        let frames = (0..baked.frames).step_by(baked.frames.div_ceil(MOST_SAMPLES));
        let times: Vec<f64> = frames.map(|frame| baked.time_of(frame)).collect();
        let locals = times.iter().map(|&time| baked.local(joint, time));
        let angles = locals.clone().scan(DVec3::ZERO, |last, local| {
            *last = continuous_euler(local.rotation.normalize(), EulerRot::XYZEx, *last);
            Some(last.map(f64::to_degrees))
        });
        let rotation = Self::new(true, &times, angles.collect());
        match Self::new(false, &times, locals.map(|local| local.translation).collect()) {
            translation if translation.range < LEAST_LENGTH => vec![rotation],
            translation if rotation.range < LEAST_ANGLE => vec![translation],
            translation => vec![rotation, translation],
        }
    }

    fn new(is_rotation: bool, times: &[f64], values: Vec<DVec3>) -> Self {
        let (low, high) = rigline_anim::anatomy::bounds(values.iter().copied());
        let (middle, range) = (low.midpoint(high), (high - low).max_element());
        let reach = range.max(if is_rotation { LEAST_ANGLE } else { LEAST_LENGTH }) / 2.0;
        let samples = times.iter().zip(values).map(|(&time, value)| (time, ((value - middle) / reach).as_vec3()));
        Self { is_rotation, samples: samples.collect(), range }
    }

    /// `seconds` lie between the middles of the first and the last column, as on a timeline.
    pub fn draw(&self, area: Rect, buffer: &mut Buffer, seconds: f64, palette: Palette) {
        let mut canvas = Canvas::new(area, palette.is_ascii);
        let size = canvas.size();
        for axis in 0..3 {
            // Where curves cross, the one that moves most gives the cell its colour.
            let nearness = self.samples.iter().map(|(_, value)| value[axis]).fold(0.0, f32::max);
            let dot = |&(time, value): &(f64, Vec3)| {
                let across = 1.0 + (time / seconds) as f32 * (size.x - 2.0);
                Vec3::new(across, size.y / 2.0 - value[axis] * (size.y - 1.0) / 2.0, nearness)
            };
            let pen = Pen::thin(Layer::Body, palette.ink(Self::COLOURS[axis]));
            self.samples.windows(2).for_each(|pair| canvas.line(dot(&pair[0]), dot(&pair[1]), pen));
        }
        canvas.show(buffer);
    }
}
