//! What a game needs to know of each clip: its length, whether it loops, its speed and its events.

use std::collections::{BTreeMap, BTreeSet};

use rigline_anim::{
    anatomy::Anatomy,
    edit::{Event, add_footsteps, events_of, ground_speed},
    motion::Intent,
};
use rigline_base::error::Result;
use rigline_scene::{Channel, Clip, Curve, Interpolation, Notes, RawScene, Scene, Track};
use serde_json::json;

pub fn with_footsteps(scene: Scene, anatomy: &Anatomy) -> Result<Scene> {
    let mut clips = scene.clips.clone();
    clips.iter_mut().for_each(|clip| add_footsteps(&scene, anatomy, clip));
    Ok(Scene::new(RawScene { clips, ..scene.into_raw() }, &mut Notes::default())?)
}

/// The text of the file that goes beside an export.
pub fn clip_list(scene: &Scene, anatomy: Option<&Anatomy>, clips: &[&Clip]) -> String {
    let entry = |clip: &&Clip| {
        let event = |event: &Event| json!({ "name": event.name, "time": event.time, "frame": frame_of(event, clip) });
        json!({
            "name": clip.name,
            "seconds": (clip.duration * 1e6).round() / 1e6,
            "fps": clip.rate(),
            "frames": clip.frame_times().len(),
            "loop": Intent::of(clip).is_loop,
            "speed": anatomy.map(|anatomy| (ground_speed(scene, anatomy, clip) * 1e3).round() / 1e3),
            "events": Vec::from_iter(events_of(clip).iter().map(event)),
        })
    };
    format!("{:#}\n", json!({ "generator": "rigline", "version": 1, "clips": Vec::from_iter(clips.iter().map(entry)) }))
}

/// Engines read no properties of an FBX take, but they do read the curves of a joint's. So the top joint gets one for
/// each kind of event, which is 1 on its frames and else 0.
pub fn add_event_curves(scene: &mut RawScene) {
    let nodes = &scene.nodes;
    let first = nodes.iter().position(|node| node.is_joint);
    let lineage = std::iter::successors(first, |&node| nodes[node].parent);
    let Some(root) = lineage.filter(|&node| nodes[node].is_joint).last() else { return };
    for clip in &mut scene.clips {
        let (times, mut kinds) = (clip.frame_times(), BTreeMap::<String, BTreeSet<usize>>::new());
        for event in events_of(clip) {
            kinds.entry(event.name.clone()).or_default().insert(frame_of(&event, clip));
        }
        for (name, frames) in kinds {
            let is_earlier = |channel: &Channel| matches!(channel, Channel::Property { name: old, .. } if *old == name);
            clip.tracks.retain(|track| track.node != root || !is_earlier(&track.channel));
            let values = (0..times.len()).map(|frame| f64::from(frames.contains(&frame))).collect();
            let curve = Curve { times: times.clone(), values, interpolation: Interpolation::Step };
            clip.tracks.push(Track::new(root, Channel::Property { name, component: None, curve }));
        }
    }
}

fn frame_of(event: &Event, clip: &Clip) -> usize {
    (event.time * clip.rate()).round() as usize
}
