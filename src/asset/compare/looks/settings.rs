//! Visibility, cameras and lights, at rest and through the clips.

use std::collections::HashMap;

use glam::DVec3;
use rigline_scene::{Aspect, Axis, Clip, Curve, Light, LightKind, Scene, Setting};

use super::Looks;
use crate::asset::compare::{clips::ClipPair, spread};

/// The most moments in a clip, and the most cameras and lights, that are compared.
const MOST: usize = 128;
/// As a share of a value, or in radians.
const SAME: f64 = 2e-3;
/// Formats round the time of a key, so a state that lasts for fewer seconds than this is not compared.
const BRIEF: f64 = 2e-3;

/// For each scene and node, whether it shows at rest and at each of some moments.
pub struct Visibility([Vec<Vec<bool>>; 2]);

impl Visibility {
    pub fn new(scenes: [&Scene; 2], clips: &[ClipPair]) -> Self {
        let mut shown = [0, 1].map(|side| vec![shown(scenes[side], &HashMap::new(), 0.0)]);
        for clips in clips {
            let curves = clips.0.map(|clip| curves(clip, Setting::Visibility));
            let Some(leader) = clips.leader().filter(|_| curves.iter().any(|curves| !curves.is_empty())) else {
                continue;
            };
            let keys = curves.iter().flat_map(HashMap::values).flat_map(|curve| curve.times.iter().copied());
            let mut keys: Vec<f64> =
                keys.map(|time| time.clamp(0.0, leader.duration)).chain([0.0, leader.duration]).collect();
            keys.sort_by(f64::total_cmp);
            let middles: Vec<f64> =
                keys.windows(2).filter(|it| it[1] - it[0] > BRIEF).map(|it| it[0].midpoint(it[1])).collect();
            for (side, shown) in shown.iter_mut().enumerate() {
                shown.extend(spread(&middles, MOST).map(|&time| self::shown(scenes[side], &curves[side], time)));
            }
        }
        Self(shown)
    }

    pub fn agrees(&self, [a, b]: [usize; 2]) -> bool {
        self.0[0].iter().zip(&self.0[1]).all(|(ours, theirs)| ours[a] == theirs[b])
    }
}

/// By node.
fn curves(clip: Option<&Clip>, wanted: Setting) -> HashMap<usize, &Curve<f64>> {
    let all = clip.into_iter().flat_map(Clip::settings);
    all.filter(|(_, setting, _)| *setting == wanted).map(|(node, _, curve)| (node, curve)).collect()
}

fn shown(scene: &Scene, curves: &HashMap<usize, &Curve<f64>>, time: f64) -> Vec<bool> {
    let mut shown = vec![true; scene.nodes.len()];
    for &index in scene.order() {
        let node = &scene.nodes[index];
        let own = curves.get(&index).map_or(!node.is_hidden, |curve| curve.sample(time) != 0.0);
        shown[index] = own && node.parent.is_none_or(|parent| shown[parent]);
    }
    shown
}

impl Looks<'_> {
    /// Each must have a counterpart in its place. Gives what differs, each with a node of the first scene.
    pub(super) fn of_cameras_and_lights(&self, size: f64) -> Vec<(Aspect, usize)> {
        let mut found = Vec::new();
        for setting in [Setting::FieldOfView, Setting::ViewHalfHeight, Setting::LightIntensity] {
            let [ours, theirs]: [Vec<usize>; 2] = self
                .scenes
                .map(|scene| (0..scene.nodes.len()).filter(|&node| scene.setting(node, setting).is_some()).collect());
            for &a in spread(&ours, MOST) {
                let place = self.worlds[0][a].translation;
                let is_near =
                    |&&b: &&usize| self.worlds[1][b].translation.distance(place) <= 0.01 * size + 1e-5 * place.length();
                let each = theirs.iter().filter(is_near).take(MOST).map(|&b| self.of_holder([a, b], setting));
                let whole = if setting == Setting::LightIntensity { Aspect::Light } else { Aspect::Setting(setting) };
                let missing = || self.counts(whole).then_some(whole).into_iter().collect();
                found.extend(each.min_by_key(Vec::len).unwrap_or_else(missing).into_iter().map(|aspect| (aspect, a)));
            }
        }
        found
    }

    fn of_holder(&self, nodes: [usize; 2], setting: Setting) -> Vec<Aspect> {
        let lights = [0, 1].map(|side| self.scenes[side].nodes[nodes[side]].light.as_deref());
        let aims_alike = |axes: [Axis; 2]| {
            let [a, b] = [0, 1].map(|side| self.worlds[side][nodes[side]].transform_vector3(axes[side].vector()));
            a.normalize_or_zero().abs_diff_eq(b.normalize_or_zero(), 0.01)
        };
        let keeps_value = self.keeps_setting(nodes, setting);
        let kept = match (setting, lights) {
            (Setting::LightIntensity, [Some(a), Some(b)]) => vec![
                (Aspect::Setting(setting), keeps_value),
                (Aspect::Light, are_alike(a, b) && (a.kind == LightKind::Point || aims_alike([a.axis, b.axis]))),
                (Aspect::Setting(Setting::Visibility), self.visibility.agrees(nodes)),
            ],
            _ => vec![(Aspect::Setting(setting), keeps_value && aims_alike([Axis::NegativeZ; 2]))],
        };
        kept.into_iter()
            .filter(|&(aspect, is_kept)| !is_kept && self.counts(aspect))
            .map(|(aspect, _)| aspect)
            .collect()
    }

    fn keeps_setting(&self, nodes: [usize; 2], setting: Setting) -> bool {
        let rests = [0, 1].map(|side| self.scenes[side].setting(nodes[side], setting).unwrap_or_default());
        self.clips.iter().all(|clips| {
            let curves = [0, 1].map(|side| curves(clips.0[side], setting).get(&nodes[side]).copied());
            let largest =
                curves[0].iter().flat_map(|curve| &curve.values).fold(rests[0].abs(), |most, it| most.max(it.abs()));
            let step = if curves == [None, None] { usize::MAX } else { clips.frames().len().div_ceil(MOST) };
            clips.frames().step_by(step).all(|moment| {
                let [a, b] = [0, 1].map(|side| curves[side].map_or(rests[side], |curve| curve.sample(moment.time)));
                (a.max(0.0) - b.max(0.0)).abs() <= SAME * largest
            })
        })
    }
}

fn are_alike(a: &Light, b: &Light) -> bool {
    let numbers = |light: &Light| {
        let range = light.range.filter(|range| *range > 0.0 && light.kind != LightKind::Directional);
        let (inner, outer) =
            if let LightKind::Spot { inner, outer } = light.kind { (inner, outer) } else { (0.0, 0.0) };
        DVec3::new(inner, outer, range.map_or(-1.0, f64::ln_1p))
    };
    std::mem::discriminant(&a.kind) == std::mem::discriminant(&b.kind)
        && numbers(a).abs_diff_eq(numbers(b), SAME)
        && a.colour.abs_diff_eq(b.colour, SAME)
}
