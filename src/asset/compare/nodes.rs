//! Which node of one scene stands for which of the other.

use std::collections::{BTreeSet, HashMap, HashSet};

use glam::DVec3;
use rigline_scene::Scene;

use super::clips::ClipPair;

/// A node of each scene.
pub type NodePair = [usize; 2];

/// Any direction that no rig is laid out along.
const ASKEW: DVec3 = DVec3::new(0.5377, 0.6831, 0.4942);

/// The pairs, and the joints of the first scene that have no counterpart.
///
/// Formats change case and punctuation, number repeated names and invent missing ones. So a name decides only where it
/// is beyond doubt, and the other joints are told apart by how they move.
pub fn pair(scenes: [&Scene; 2], clips: &[ClipPair]) -> (Vec<NodePair>, Vec<usize>) {
    let [a, b] = scenes;
    let keys = scenes.map(|scene| scene.nodes.iter().map(|node| simplify(&node.name)).collect::<Vec<_>>());
    let [in_a, in_b] = [&keys[0], &keys[1]].map(|keys| only_bearers(keys));
    let contested: HashSet<&str> = in_a.iter().filter(|(_, only)| only.is_none()).map(|(key, _)| stem(key)).collect();

    let (mut pairs, mut doubtful, mut is_taken) = (Vec::new(), Vec::new(), vec![false; b.nodes.len()]);
    for &node in a.order() {
        let key = keys[0][node].as_str();
        let named = in_b.get(key).copied().flatten().filter(|_| !key.is_empty() && !contested.contains(stem(key)));
        match named {
            // Where a skinned mesh's own node stands means nothing.
            Some(other) if a.nodes[node].is_joint || a.nodes[node].skin.or(b.nodes[other].skin).is_none() => {
                is_taken[other] = true;
                pairs.push([node, other]);
            }
            _ => doubtful.extend(a.nodes[node].is_joint.then_some(node)),
        }
    }
    if !doubtful.is_empty() {
        let mut by_motion = ByMotion { scenes, traces: [0, 1].map(|side| trace(scenes[side], side, clips)), is_taken };
        pairs.extend(
            by_motion.pair(&mut doubtful, |side, node| Some(stem(&keys[side][node])).filter(|s| !s.is_empty())),
        );
        let may_be_renamed = |node: usize| stem(&keys[0][node]).is_empty() || !a.nodes[node].name.is_ascii();
        pairs.extend(by_motion.pair(&mut doubtful, |side, node| (side == 1 || may_be_renamed(node)).then_some("")));
    }
    (pairs, doubtful)
}

/// What is left of a name in any format.
pub fn simplify(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn stem(key: &str) -> &str {
    key.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// For each key its node, or `None` if it has several.
fn only_bearers(keys: &[String]) -> HashMap<&str, Option<usize>> {
    let mut bearers = HashMap::new();
    for (node, key) in keys.iter().enumerate() {
        bearers.entry(key.as_str()).and_modify(|only| *only = None).or_insert(Some(node));
    }
    bearers
}

/// For each node, a mix of its places and turns over time.
fn trace(scene: &Scene, side: usize, clips: &[ClipPair]) -> Vec<DVec3> {
    let moments = clips.iter().take(32).flat_map(|clips| [0.0, 0.37, 0.81].map(|share| clips.at(share)));
    let (mut traces, mut first, mut count) = (vec![DVec3::ZERO; scene.nodes.len()], None, 0.0);
    for moment in moments {
        let world = scene.world(&moment.pose(scene, side));
        let levers: &Vec<DVec3> = first.get_or_insert_with(|| {
            let lever = |matrix: &glam::DAffine3| matrix.matrix3.inverse() * ASKEW * 0.01;
            world.iter().map(lever).map(|lever| if lever.is_finite() { lever } else { DVec3::ZERO }).collect()
        });
        count += 1.0;
        for ((trace, matrix), lever) in traces.iter_mut().zip(&world).zip(levers) {
            *trace += (matrix.transform_point3(*lever) - *trace) / count;
        }
    }
    traces
}

struct ByMotion<'a> {
    scenes: [&'a Scene; 2],
    traces: [Vec<DVec3>; 2],
    is_taken: Vec<bool>,
}

impl ByMotion<'_> {
    /// Nodes that are nearer than this, in metres, move alike.
    const ALIKE: f64 = 2e-5;
    /// How many neighbours along [`ASKEW`] are tried on each side.
    const NEIGHBOURS: usize = 32;

    /// Takes from `joints` each one that has a free node in its group, and pairs it with the nearest.
    fn pair<'k>(&mut self, joints: &mut Vec<usize>, group: impl Fn(usize, usize) -> Option<&'k str>) -> Vec<NodePair> {
        let [a, b] = self.scenes;
        let along = |trace: DVec3| (trace.dot(ASKEW) / Self::ALIKE) as i64;
        let mut free = HashMap::<&str, BTreeSet<(i64, usize)>>::new();
        for (rank, &node) in b.order().iter().enumerate().filter(|(_, node)| !self.is_taken[**node]) {
            if let Some(group) = group(1, node) {
                free.entry(group).or_default().insert((along(self.traces[1][node]), rank));
            }
        }
        let mut pairs = Vec::new();
        joints.retain(|&joint| {
            let Some(free) = group(0, joint).and_then(|group| free.get_mut(group)) else { return true };
            let (trace, from) = (self.traces[0][joint], (along(self.traces[0][joint]), 0));
            let near = free.range(from..).take(Self::NEIGHBOURS).chain(free.range(..from).rev().take(Self::NEIGHBOURS));
            let best = near.copied().min_by_key(|&(_, rank)| {
                let node = b.order()[rank];
                let distance = (trace.distance(self.traces[1][node]) / Self::ALIKE) as u64;
                (distance, !b.nodes[node].is_joint, b.nodes[node].name != a.nodes[joint].name, rank)
            });
            let Some(best) = best else { return true };
            free.remove(&best);
            self.is_taken[b.order()[best.1]] = true;
            pairs.push([joint, b.order()[best.1]]);
            false
        });
        pairs
    }
}
