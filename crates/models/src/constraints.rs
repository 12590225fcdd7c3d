//! What a take must keep to: the parts of an existing clip that stay as they are, while the model makes the rest.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use rigline_anim::{
    anatomy::{Anatomy, JointNames, nearest},
    motion::{ease, one_hemisphere, poses_of_clip},
};
use rigline_base::error::{Error, Result};
use rigline_scene::{Channel, Clip, Curve, Scene, Track, Transform};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// All that is given of a take, beside its sentence.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Constraints {
    pub keep: Option<Keep>,
}

/// The parts of one of the asset's clips to keep. The prompt fills in the rest.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Keep {
    /// The clip's name.
    pub clip: String,
    /// Its frames to keep, counted from 0. The last is -1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<i64>,
    /// Its joints to keep, each with all below it. Keeping a leg keeps the hips too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joints: Vec<String>,
}

/// A [`Keep`], as found in a scene.
pub struct Kept<'a> {
    pub clip: &'a Clip,
    /// Of the kept frames, in seconds and in order.
    pub times: Vec<f64>,
    /// For each node, whether its tracks are kept.
    pub nodes: Vec<bool>,
}

impl Keep {
    pub fn find<'a>(&self, scene: &'a Scene, anatomy: &Anatomy) -> Result<Kept<'a>> {
        let clip = moving_clip(scene, &self.clip)?;
        Ok(Kept { clip, times: self.times(clip)?, nodes: self.nodes(scene, anatomy)? })
    }

    fn times(&self, clip: &Clip) -> Result<Vec<f64>> {
        let all = clip.frame_times();
        let time = |&frame: &i64| {
            let index = usize::try_from(if frame < 0 { frame + all.len() as i64 } else { frame }).ok();
            index.and_then(|index| all.get(index).copied()).ok_or_else(|| {
                let remedy = format!("name frames from 0 to {}", all.len() - 1);
                Error::usage(format!("`{}` has no frame {frame}", self.clip), remedy)
            })
        };
        let mut times = self.frames.iter().map(time).collect::<Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        times.dedup();
        Ok(times)
    }

    fn nodes(&self, scene: &Scene, anatomy: &Anatomy) -> Result<Vec<bool>> {
        let (names, mut kept) = (JointNames::of(scene), vec![false; scene.nodes.len()]);
        for joint in &self.joints {
            kept[names.node(joint, "the rig")?] = true;
        }
        let node = |point: usize| anatomy.points[point].node;
        let inherit = |kept: &mut Vec<bool>| {
            scene.order().iter().for_each(|&n| kept[n] |= scene.nodes[n].parent.is_some_and(|parent| kept[parent]));
        };
        inherit(&mut kept);
        // An IK foot is below its leg as skin, though not as a node.
        anatomy.tree.edges().for_each(|(point, parent)| kept[node(point)] |= kept[node(parent)]);
        anatomy.controls.iter().for_each(|c| kept[c.node] |= c.follows.is_some_and(|point| kept[node(point)]));
        inherit(&mut kept);
        for leg in &anatomy.legs {
            if kept[node(leg.foot)] {
                let above = anatomy.tree.lineage(leg.foot).map(node).chain(scene.ancestors(node(0)));
                above.for_each(|node| kept[node] = true);
            }
        }
        if anatomy.points.iter().all(|point| kept[point.node]) {
            return Err(Error::usage("those joints are the whole body", "keep limbs, and not the root above them"));
        }
        Ok(kept)
    }
}

pub fn clip_named<'a>(scene: &'a Scene, name: &str) -> Result<&'a Clip> {
    let clip = scene.clips.iter().find(|clip| clip.name == name);
    // BVH gives its one clip no name.
    clip.or(scene.clips.first().filter(|clip| clip.name.is_empty())).ok_or_else(|| {
        let nearest = nearest(name, scene.clips.iter().map(|clip| clip.name.as_str()));
        let remedy = nearest.map_or("name a file with clips".into(), |near| format!("did you mean `{near}`?"));
        Error::usage(format!("it has no clip named `{name}`"), remedy)
    })
}

pub fn moving_clip<'a>(scene: &'a Scene, name: &str) -> Result<&'a Clip> {
    let clip = clip_named(scene, name)?;
    if clip.duration < 0.1 {
        return Err(Error::usage(format!("`{name}` is a single pose"), "name a clip of 0.1 s or more"));
    }
    Ok(clip)
}

impl Kept<'_> {
    /// A model sees only some of a rig's joints, at its own frame rate. This makes what is kept exact.
    pub fn restore(&self, scene: &Scene, generated: &Clip) -> Clip {
        let times = self.clip.frame_times();
        let made_at = |times: &[f64]| times.iter().map(|&time| self.made(scene, generated, time)).collect::<Vec<_>>();
        let wanted: Vec<Vec<Transform>> = self.times.iter().map(|&time| scene.pose(self.clip, time).locals).collect();
        let (frames, made) = (made_at(&times), made_at(&self.times));
        // The model makes no blend shapes or properties, so the clip keeps its own.
        let is_kept = |track: &&Track| {
            self.nodes[track.node]
                || matches!(track.channel, Channel::Weight { .. } | Channel::Property { .. } | Channel::Setting { .. })
        };
        let mut tracks: Vec<Track> = self.clip.tracks.iter().filter(is_kept).cloned().collect();
        for node in (0..scene.nodes.len()).filter(|&node| !self.nodes[node]) {
            let misses: Vec<Transform> = wanted.iter().zip(&made).map(|(a, b)| miss(a[node], b[node])).collect();
            let keys = times.iter().zip(&frames).map(|(&time, frame)| mend(frame[node], self.miss_at(&misses, time)));
            tracks.extend(tracks_of(node, scene.nodes[node].rest, &times, &keys.collect::<Vec<_>>()));
        }
        Clip { duration: self.clip.duration, frame_rate: self.clip.frame_rate, tracks, ..Clip::default() }
    }

    /// Where the kept parts put the body over the floor: straight from one kept frame to the next.
    pub fn path(&self, scene: &Scene, anatomy: &Anatomy, times: &[f64]) -> Vec<DVec3> {
        let places = |times: &[f64]| -> Vec<DVec3> {
            let poses = poses_of_clip(scene, anatomy, self.clip, times);
            poses.iter().map(|pose| (pose.positions[0] - anatomy.points[0].rest).with_y(0.0)).collect()
        };
        if self.nodes[anatomy.points[0].node] {
            return places(times);
        }
        let (knots, places) = (&self.times, places(&self.times));
        let place = |&time: &f64| match knots.partition_point(|&knot| knot < time) {
            0 => places.first().copied().unwrap_or_default(),
            next if next == knots.len() => places[next - 1],
            next => places[next - 1].lerp(places[next], (time - knots[next - 1]) / (knots[next] - knots[next - 1])),
        };
        times.iter().map(place).collect()
    }

    /// The generated pose. What it places in the world, such as an IK foot, stays there though a kept parent moves.
    fn made(&self, scene: &Scene, generated: &Clip, time: f64) -> Vec<Transform> {
        let mut pose = scene.pose(generated, time);
        let (world, kept_world) = (scene.world(&pose), scene.world(&scene.pose(self.clip, time)));
        for track in generated.tracks.iter().filter(|track| matches!(track.channel, Channel::Translation(_))) {
            let parent = scene.nodes[track.node].parent.filter(|&parent| self.nodes[parent]);
            if let Some(local) = parent.map(|p| kept_world[p].inverse() * world[track.node]).filter(|m| m.is_finite()) {
                pose.locals[track.node] = Transform::from_matrix(local);
            }
        }
        pose.locals
    }

    /// Eases from the miss at one kept frame to that at the next.
    fn miss_at(&self, misses: &[Transform], time: f64) -> Transform {
        let Some(last) = misses.len().checked_sub(1) else { return miss(Transform::IDENTITY, Transform::IDENTITY) };
        let next = self.times.partition_point(|&kept| kept < time);
        let (before, after) = (next.saturating_sub(1), next.min(last));
        let share = ease((time - self.times[before]) / (self.times[after] - self.times[before]));
        let (a, b, share) = (misses[before], misses[after], if before == after { 0.0 } else { share });
        Transform {
            translation: a.translation.lerp(b.translation, share),
            rotation: a.rotation.slerp(b.rotation, share),
            scale: a.scale.lerp(b.scale, share),
        }
    }
}

/// What [`mend`] must add to `made` to get `wanted`.
fn miss(wanted: Transform, made: Transform) -> Transform {
    Transform {
        translation: wanted.translation - made.translation,
        rotation: wanted.rotation * made.rotation.inverse(),
        scale: wanted.scale - made.scale,
    }
}

fn mend(made: Transform, miss: Transform) -> Transform {
    Transform {
        translation: made.translation + miss.translation,
        rotation: (miss.rotation * made.rotation).normalize(),
        scale: made.scale + miss.scale,
    }
}

/// A track for each part of the transform that leaves its rest value.
fn tracks_of(node: usize, rest: Transform, times: &Arc<[f64]>, keys: &[Transform]) -> Vec<Track> {
    let vectors = |part: fn(&Transform) -> DVec3| {
        let moves = keys.iter().any(|key| !part(key).abs_diff_eq(part(&rest), 1e-9));
        moves.then(|| Curve::linear(times.clone(), keys.iter().map(part).collect()))
    };
    let rotations: Vec<DQuat> = keys.iter().map(|key| key.rotation).collect();
    let turns = rotations.iter().any(|rotation| !rotation.abs_diff_eq(rest.rotation, 1e-9));
    let channels = [
        vectors(|key| key.translation).map(Channel::Translation),
        turns.then(|| Channel::Rotation(Curve::linear(times.clone(), one_hemisphere(rotations)))),
        vectors(|key| key.scale).map(Channel::Scale),
    ];
    channels.into_iter().flatten().map(|channel| Track::new(node, channel)).collect()
}
