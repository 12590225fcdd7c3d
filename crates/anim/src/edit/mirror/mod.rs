//! Swaps left and right.
//!
//! Each node takes the tracks of its twin, seen in its own axes. That is a linear map of each key, so keys keep their
//! times and interpolation, and mirroring twice gives the clip back.

mod axes;
pub(super) mod names;
mod shapes;
mod twins;

use std::collections::HashMap;

use rigline_base::error::{Error, Result};
use rigline_scene::{Channel, Clip, Notes, Scene, Track};

use self::{axes::Reflection, names::other_side, shapes::Shape};
use super::{
    Event, events_of, set_events,
    tracks::{held, is_still},
};
use crate::anatomy::{Character, Overrides};

pub struct Mirror {
    /// For each node, how its tracks become its twin's. The error says why the body has no mirror plane.
    nodes: Result<Vec<Option<Reflection>>>,
    shapes: HashMap<Shape, Shape>,
}

impl Mirror {
    pub fn of(scene: &Scene, overrides: &Overrides) -> Self {
        let character = Character::of(scene, overrides).and_then(Character::unposed);
        let to_body = character.as_ref().map(|character| character.anatomy.to_body).unwrap_or_default();
        let nodes = character.and_then(|character| Ok(Reflection::all(&character, &twins::find(&character)?)));
        Self { nodes, shapes: shapes::twins(scene, to_body) }
    }

    pub fn apply(&self, scene: &Scene, clip: &mut Clip, notes: &mut Notes) -> Result<()> {
        let is_transform =
            |track: &Track| matches!(track.channel, Channel::Translation(_) | Channel::Rotation(_) | Channel::Scale(_));
        let nodes = match &self.nodes {
            Ok(nodes) => &nodes[..],
            // A face needs no body.
            Err(_) if !clip.tracks.iter().any(is_transform) => &[],
            Err(error) => return Err(Error::clone(error)),
        };
        let still = still_tracks(scene, nodes, clip);
        clip.tracks.extend(still);
        for Track { node, channel, .. } in &mut clip.tracks {
            let (moves, reflection) =
                (with_curve!(&*channel, curve => !is_still(curve)), nodes.get(*node).and_then(Option::as_ref));
            match (channel, reflection) {
                (Channel::Weight { shape, .. }, _) => match self.shapes.get(&(*node, *shape)) {
                    Some(&twin) => (*node, *shape) = twin,
                    None if moves => {
                        notes.add("blend shapes with no twin stay on their side", shapes::name(scene, (*node, *shape)))
                    }
                    None => {}
                },
                (Channel::Property { name, .. }, reflection) => {
                    *node = reflection.map_or(*node, |reflection| reflection.twin);
                    *name = other_side(name);
                }
                (Channel::Setting { setting, .. }, Some(reflection))
                    if scene.setting(reflection.twin, *setting).is_some() =>
                {
                    *node = reflection.twin;
                }
                (Channel::Setting { .. }, _) => {}
                (channel, Some(reflection)) => {
                    reflection.apply(channel);
                    *node = reflection.twin;
                }
                (_, None) if moves => notes.add("joints with no twin keep their own motion", &scene.nodes[*node].name),
                (_, None) => {}
            }
        }
        let swapped = events_of(clip).into_iter().map(|event| Event { name: other_side(&event.name), ..event });
        set_events(clip, swapped.collect());
        Ok(())
    }
}

/// Tracks for the joints that have none, where the two sides do not rest alike.
fn still_tracks(scene: &Scene, nodes: &[Option<Reflection>], clip: &Clip) -> Vec<Track> {
    let mut has_track = vec![false; nodes.len()];
    let rotations = clip.tracks.iter().filter(|track| matches!(track.channel, Channel::Rotation(_)));
    rotations.for_each(|track| has_track[track.node] = true);
    let track = |(node, reflection): (usize, &Option<Reflection>)| {
        let reflection = reflection.as_ref().filter(|reflection| reflection.is_body && !has_track[node])?;
        let [own, twins] = [node, reflection.twin].map(|node| scene.nodes[node].rest.rotation);
        let differs = (reflection.rotation(own) * twins.inverse()).xyz().length() > 1e-5;
        differs.then(|| Track::new(node, Channel::Rotation(held(own))))
    };
    nodes.iter().enumerate().filter_map(track).collect()
}
