//! From a scene to text.

use glam::{DQuat, DVec3, EulerRot};
use rigline_scene::{Channel, Clip, Curve, Exported, KeyValue, Result, Scene, Space, continuous_euler};

use crate::{
    axes::Change,
    column::{Column, Kind},
};

/// Z, X, Y: the order that every reader knows.
const USUAL_ORDER: [usize; 3] = [2, 0, 1];
const DECIMALS: u32 = 6;
const MOST_DECIMALS: u32 = 12;
/// Deeper joints are not indented further, or a long chain's text would grow with the square of its length.
const MOST_INDENT: usize = 64;

/// `scene` comes from [`holdable`](crate::holdable).
pub fn write(scene: &Scene, space: Space) -> Result<Exported> {
    let still = Clip::default();
    let (clip, change) = (scene.clips.first().unwrap_or(&still), Change::into_file(space));
    let mut joints = joints(scene, clip, change);
    // Small models get more decimals, so that they keep as many digits.
    let longest = joints.iter().map(|joint| joint.offset.length()).fold(0.0, f64::max);
    let zeros = if longest > 0.0 { -longest.log10() as u32 } else { 0 };
    let decimals = (DECIMALS + zeros).min(MOST_DECIMALS);
    let mut text = Text(Vec::new());
    hierarchy(&mut text, scene, &joints, decimals);

    let frames = (clip.duration * clip.rate()).round() as usize + 1;
    text.line(0, &format!("MOTION\nFrames: {frames}"));
    text.0.extend(b"Frame Time: ");
    text.number(1.0 / clip.rate(), MOST_DECIMALS);
    text.end_line();
    for frame in 0..frames {
        for &node in scene.order() {
            joints[node].write(&mut text, frame, frame as f64 / clip.rate(), change, decimals);
        }
        text.end_line();
    }
    Ok(Exported { bytes: text.0, ..Exported::default() })
}

#[derive(Default)]
struct Joint<'a> {
    /// In the file's unit and axes.
    offset: DVec3,
    columns: Vec<Column>,
    positions: Option<&'a Curve<DVec3>>,
    rotations: Option<&'a Curve<DQuat>>,
    order: EulerRot,
    /// Of the frame before, in the order of the columns.
    angles: DVec3,
}

fn joints<'a>(scene: &Scene, clip: &'a Clip, change: Change) -> Vec<Joint<'a>> {
    let offsets = scene.nodes.iter().map(|node| change.position(node.rest.translation));
    let mut joints: Vec<_> = offsets.map(|offset| Joint { offset, ..Joint::default() }).collect();
    for track in &clip.tracks {
        match &track.channel {
            Channel::Translation(curve) => joints[track.node].positions = Some(curve),
            Channel::Rotation(curve) => joints[track.node].rotations = Some(curve),
            _ => {}
        }
    }
    for (joint, node) in joints.iter_mut().zip(&scene.nodes).filter(|(_, node)| node.is_joint) {
        let had = node.remainder.get::<Vec<Column>>();
        let is_new = had.is_none();
        let (moves, turns) =
            (joint.positions.is_some() || (is_new && node.parent.is_none()), joint.rotations.is_some());
        joint.columns = columns(had.map_or(&[], Vec::as_slice), moves, turns || is_new);
        joint.order = match axes(&joint.columns, Kind::Rotation)[..] {
            [0, 1, 2] => EulerRot::XYZ,
            [0, 2, 1] => EulerRot::XZY,
            [1, 0, 2] => EulerRot::YXZ,
            [1, 2, 0] => EulerRot::YZX,
            [2, 1, 0] => EulerRot::ZYX,
            _ => EulerRot::ZXY,
        };
    }
    joints
}

fn axes(columns: &[Column], kind: Kind) -> Vec<usize> {
    columns.iter().filter(|column| column.kind == kind).map(|column| column.axis).collect()
}

/// The joint's own positions and rotations where it had all three of them, and else the usual ones if it needs any.
fn columns(had: &[Column], moves: bool, turns: bool) -> Vec<Column> {
    let is_whole = |kind| matches!(axes(had, kind)[..], [a, b, c] if a != b && b != c && a != c);
    let added = |kind, order: [usize; 3], is_needed: bool| {
        order.map(|axis| Column { kind, axis }).into_iter().take(if is_needed && !is_whole(kind) { 3 } else { 0 })
    };
    let kept = had.iter().copied().filter(|column| column.kind != Kind::Scale && is_whole(column.kind));
    added(Kind::Position, [0, 1, 2], moves).chain(kept).chain(added(Kind::Rotation, USUAL_ORDER, turns)).collect()
}

fn hierarchy(text: &mut Text, scene: &Scene, joints: &[Joint], decimals: u32) {
    text.line(0, "HIERARCHY");
    let mut open: Vec<usize> = Vec::new();
    for &index in scene.order() {
        let (node, joint) = (&scene.nodes[index], &joints[index]);
        while open.pop_if(|last| Some(*last) != node.parent).is_some() {
            text.line(open.len(), "}");
        }
        let heading = match node.parent {
            Some(_) if !node.is_joint => "End Site".to_owned(),
            Some(_) => format!("JOINT {}", node.name),
            None => format!("ROOT {}", node.name),
        };
        text.line(open.len(), &heading);
        text.line(open.len(), "{");
        open.push(index);
        text.indent(open.len());
        text.0.extend(b"OFFSET ");
        joint.offset.to_array().into_iter().for_each(|part| text.number(part, decimals));
        text.end_line();
        if node.is_joint {
            let names: String = joint.columns.iter().map(|column| format!(" {column}")).collect();
            text.line(open.len(), &format!("CHANNELS {}{names}", joint.columns.len()));
        }
    }
    (0..open.len()).rev().for_each(|depth| text.line(depth, "}"));
}

impl Joint<'_> {
    fn write(&mut self, text: &mut Text, frame: usize, time: f64, change: Change, decimals: u32) {
        let position = self.positions.map_or(self.offset, |curve| change.position(at(curve, frame, time)));
        if let Some(curve) = self.rotations {
            self.angles = continuous_euler(change.rotation(at(curve, frame, time)), self.order, self.angles);
        }
        let mut angles = self.angles.to_array().into_iter();
        for column in &self.columns {
            match column.kind {
                Kind::Rotation => text.number(angles.next().unwrap_or(0.0).to_degrees(), DECIMALS),
                _ => text.number(position[column.axis], decimals),
            }
        }
    }
}

fn at<T: KeyValue>(curve: &Curve<T>, frame: usize, time: f64) -> T {
    if curve.times.get(frame) == Some(&time) { curve.values[frame].settle() } else { curve.sample(time) }
}

struct Text(Vec<u8>);

impl Text {
    fn indent(&mut self, depth: usize) {
        self.0.resize(self.0.len() + depth.min(MOST_INDENT), b'\t');
    }

    fn line(&mut self, depth: usize, line: &str) {
        self.indent(depth);
        self.0.extend(line.bytes().chain([b'\n']));
    }

    fn end_line(&mut self) {
        self.0.pop_if(|last| *last == b' ');
        self.0.push(b'\n');
    }

    /// Writes `value` without an exponent or trailing zeros, and a space. `{:.6}` is several times slower.
    fn number(&mut self, value: f64, decimals: u32) {
        let scaled = (value.abs() * 10u64.pow(decimals) as f64).round();
        if scaled >= 1e18 {
            return self.0.extend(format!("{value:.0} ").bytes());
        }
        let (mut digits, mut decimals) = (scaled as u64, decimals);
        while decimals > 0 && digits.is_multiple_of(10) {
            (digits, decimals) = (digits / 10, decimals - 1);
        }
        let (mut bytes, mut start) = ([b' '; 24], 23);
        let mut put = |byte| {
            start -= 1;
            bytes[start] = byte;
        };
        for place in 0..(decimals + 1).max(digits.checked_ilog10().unwrap_or(0) + 1) {
            if place == decimals && place > 0 {
                put(b'.');
            }
            put(b'0' + (digits % 10) as u8);
            digits /= 10;
        }
        if value < 0.0 && scaled > 0.0 {
            put(b'-');
        }
        self.0.extend_from_slice(&bytes[start..]);
    }
}
