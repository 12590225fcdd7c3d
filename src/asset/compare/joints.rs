//! Paired nodes, frame by frame.

use glam::{DAffine3, DMat3};
use rigline_scene::{Pose, Scene};

use super::{
    Worst,
    clips::{ClipPair, Moment},
    nodes::NodePair,
};

/// Past this many nodes times frames in a clip, frames are skipped evenly: two keys can ask for hours of frames.
const MOST_NODE_FRAMES: usize = 50_000_000;

#[derive(Default)]
pub struct Motion<'a> {
    /// In metres.
    pub position: Option<Worst<'a>>,
    /// As a share of an axis's length.
    pub axes: Option<Worst<'a>>,
    /// Only a hint at where to compare the vertices.
    blend_shapes: Option<Worst<'a>>,
}

impl<'a> Motion<'a> {
    pub fn telling_moments(&self) -> impl Iterator<Item = Moment<'a>> {
        let shown = [self.position, self.axes, self.blend_shapes].into_iter().flatten();
        shown.filter(|worst| worst.amount > 1e-5).filter_map(|worst| worst.moment)
    }
}

/// Measures how far the pairs are apart at one moment after another.
pub struct Gauge<'a, 'p> {
    scenes: [&'a Scene; 2],
    pairs: &'p [NodePair],
    /// For each pair, the inverses of its axes at the first moment.
    inverses: Option<Vec<Option<[DMat3; 2]>>>,
}

impl<'a, 'p> Gauge<'a, 'p> {
    pub fn new(scenes: [&'a Scene; 2], pairs: &'p [NodePair]) -> Self {
        Self { scenes, pairs, inverses: None }
    }

    pub fn on_frames(&mut self, clips: &[ClipPair<'a>]) -> Motion<'a> {
        let mut motion = Motion::default();
        for frames in clips.iter().map(|clips| clips.frames()) {
            let step = (frames.len() * self.scenes[0].nodes.len()).div_ceil(MOST_NODE_FRAMES);
            frames.step_by(step.max(1)).for_each(|moment| self.add(moment, &mut motion));
        }
        motion
    }

    /// Keeps in `motion` whatever is worse at `moment`.
    pub fn add(&mut self, moment: Moment<'a>, motion: &mut Motion<'a>) {
        let (scenes, pairs) = (self.scenes, self.pairs);
        let poses = [0, 1].map(|side| moment.pose(scenes[side], side));
        let worlds = [0, 1].map(|side| scenes[side].world(&poses[side]));
        let matrices = |pair: &NodePair| [&worlds[0][pair[0]], &worlds[1][pair[1]]];
        let inverses = self.inverses.get_or_insert_with(|| pairs.iter().map(matrices).map(invert).collect());
        let record = |worst: &mut Option<Worst<'a>>, amount: f64, name: &'a str| {
            let amount = if amount.is_nan() { f64::INFINITY } else { amount };
            if worst.is_none_or(|worst| amount > worst.amount) {
                *worst = Some(Worst { amount, name, moment: Some(moment) });
            }
        };
        for (pair, inverses) in pairs.iter().zip(inverses) {
            let ([a, b], name) = (matrices(pair), &scenes[0].nodes[pair[0]].name);
            record(&mut motion.position, a.translation.distance(b.translation), name);
            if let Some([from_a, from_b]) = inverses {
                record(&mut motion.axes, difference(a.matrix3 * *from_a, b.matrix3 * *from_b), name);
            }
        }
        record(&mut motion.blend_shapes, (weight_digest(&poses[0]) - weight_digest(&poses[1])).abs(), "");
    }
}

/// Tools give a joint different local axes, so only their change from the first pose can be compared.
fn invert(matrices: [&DAffine3; 2]) -> Option<[DMat3; 2]> {
    let inverses = matrices.map(|matrix| matrix.matrix3.inverse());
    // An axis squashed to almost nothing would magnify the rounding of the others.
    let is_sound = |side: usize| longest_axis(matrices[side].matrix3) * longest_axis(inverses[side]) < 100.0;
    (inverses.iter().all(DMat3::is_finite) && is_sound(0) && is_sound(1)).then_some(inverses)
}

fn difference(a: DMat3, b: DMat3) -> f64 {
    longest_axis(a - b) / longest_axis(a).max(1.0)
}

fn longest_axis(matrix: DMat3) -> f64 {
    matrix.x_axis.length_squared().max(matrix.y_axis.length_squared()).max(matrix.z_axis.length_squared()).sqrt()
}

/// A number that changes with any weight, but not with the order of the meshes.
fn weight_digest(pose: &Pose) -> f64 {
    let ranked = pose.weights.iter().flat_map(|weights| weights.iter().enumerate());
    ranked.map(|(shape, weight)| weight * (shape as f64 + 2.0).sqrt()).sum()
}
