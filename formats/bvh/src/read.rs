//! From text to a scene.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use rigline_scene::{
    Channel, Clip, Curve, Format, Imported, KeyValue, Node, Notes, RawScene, Remainder, Result, Scene, Source, Space,
    Track, Transform, decode_text,
};

use crate::{
    axes::Change,
    column::Kind,
    hierarchy::{self, Entry},
    motion::{self, Timing},
    words::Words,
};

/// `space` is the unit and axes that the file cannot state.
pub fn read(bytes: &[u8], space: Space) -> Result<Imported> {
    let text = decode_text(bytes)?;
    // Text that has been through a web page or a word processor has spaces that do not break.
    let text = if text.contains('\u{a0}') { text.replace('\u{a0}', " ").into() } else { text };
    let (mut words, mut notes, change) = (Words::new(&text), Notes::default(), Change::from_file(space));
    let (entries, has_motion) = hierarchy::read(&mut words)?;
    let mut scene = RawScene {
        nodes: entries.iter().map(|entry| node(entry, change)).collect(),
        source: Source { format: Some(Format::Bvh), space, ..Source::default() },
        ..RawScene::default()
    };
    if has_motion {
        let moving = entries.iter().enumerate().filter(|(_, entry)| !entry.columns.is_empty());
        let mut joints: Vec<_> = moving.map(|(node, entry)| Keys::new(node, entry)).collect();
        let width = entries.iter().map(|entry| entry.columns.len()).sum();
        let timing = motion::read(&mut words, width, &mut notes, |row| {
            joints.iter_mut().fold(row, |row, joint| joint.take(row, change));
        })?;
        scene.clips.extend((timing.frames > 0).then(|| clip(joints, &timing, &scene.nodes)));
    } else {
        notes.add("the file has no MOTION section, so only its skeleton is read", "");
    }
    if words.saw_comma {
        notes.add("numbers have decimal commas, which are read as points", "");
    }
    Ok(Imported { scene: Scene::new(scene, &mut notes)?, notes })
}

fn node(entry: &Entry, change: Change) -> Node {
    Node {
        name: entry.name.clone(),
        parent: entry.parent,
        rest: Transform::from_translation(change.position(entry.offset)),
        is_joint: !entry.is_end_site || !entry.columns.is_empty(),
        remainder: Remainder::new(entry.columns.clone()),
        ..Node::default()
    }
}

/// One joint's values, frame by frame. A list stays empty if the joint has no channel for it.
struct Keys<'a> {
    node: usize,
    entry: &'a Entry,
    positions: Vec<DVec3>,
    rotations: Vec<DQuat>,
    scales: Vec<DVec3>,
}

impl<'a> Keys<'a> {
    fn new(node: usize, entry: &'a Entry) -> Self {
        Self { node, entry, positions: Vec::new(), rotations: Vec::new(), scales: Vec::new() }
    }

    /// Takes the joint's numbers from the front of `row`, and returns the rest. A position replaces that part of the
    /// offset, and rotations apply as they are listed.
    fn take<'r>(&mut self, row: &'r [f64], change: Change) -> &'r [f64] {
        let (own, rest) = row.split_at(self.entry.columns.len());
        let (mut position, mut rotation, mut scale) = (None, None, None);
        for (column, &value) in self.entry.columns.iter().zip(own) {
            match column.kind {
                Kind::Position => position.get_or_insert(self.entry.offset)[column.axis] = value,
                Kind::Scale => scale.get_or_insert(DVec3::ONE)[column.axis] = value,
                Kind::Rotation => {
                    let turn = DQuat::from_axis_angle(DVec3::AXES[column.axis], value.to_radians());
                    *rotation.get_or_insert(DQuat::IDENTITY) *= turn;
                }
            }
        }
        // An angle that wraps from 179 to -179 changes the sign of the quaternion, and not the rotation.
        let previous = self.rotations.last().copied().unwrap_or(DQuat::IDENTITY);
        let near = |rotation: DQuat| if rotation.dot(previous) < 0.0 { -rotation } else { rotation };
        self.rotations.extend(rotation.map(|rotation| near(change.rotation(rotation))));
        self.positions.extend(position.map(|position| change.position(position)));
        self.scales.extend(scale.map(|scale| change.scale(scale)));
        rest
    }
}

fn clip(joints: Vec<Keys>, timing: &Timing, nodes: &[Node]) -> Clip {
    let keyed = if joints.is_empty() { 0 } else { timing.frames };
    let times: Arc<[f64]> = (0..keyed).map(|frame| frame as f64 / timing.rate).collect();
    let mut tracks = Vec::new();
    for Keys { node, positions, rotations, scales, .. } in joints {
        let rest = nodes[node].rest;
        let channels = [
            curve(&times, positions).filter(|curve| curve.values != [rest.translation]).map(Channel::Translation),
            curve(&times, rotations).map(Channel::Rotation),
            curve(&times, scales).filter(|curve| curve.values != [rest.scale]).map(Channel::Scale),
        ];
        tracks.extend(channels.into_iter().flatten().map(|channel| Track::new(node, channel)));
    }
    Clip {
        duration: (timing.frames - 1) as f64 / timing.rate,
        frame_rate: Some(timing.rate),
        tracks,
        ..Clip::default()
    }
}

/// A value that never changes takes one key.
fn curve<T: KeyValue>(times: &Arc<[f64]>, values: Vec<T>) -> Option<Curve<T>> {
    let first = *values.first()?;
    let is_constant = values.iter().all(|value| *value == first);
    Some(if is_constant { Curve::linear([0.0].into(), vec![first]) } else { Curve::linear(times.clone(), values) })
}
