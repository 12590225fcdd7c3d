//! What a clip may change about a node besides its place and shape: its visibility, its lens and its light.

use crate::{Channel, Clip, Curve, Interpolation, Projection, RawScene};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Setting {
    /// 1 or 0, in stepped keys. A hidden node hides all that is below it.
    Visibility,
    /// The vertical angle of a perspective camera, in radians.
    FieldOfView,
    /// Half the height of what an orthographic camera sees.
    ViewHalfHeight,
    LightIntensity,
}

impl Setting {
    pub const ALL: [Self; 4] = [Self::Visibility, Self::FieldOfView, Self::ViewHalfHeight, Self::LightIntensity];

    /// Stored takes use these names, so they must not change.
    pub fn name(self) -> &'static str {
        match self {
            Self::Visibility => "visibility",
            Self::FieldOfView => "field of view",
            Self::ViewHalfHeight => "view height",
            Self::LightIntensity => "light intensity",
        }
    }

    /// A channel for this setting. For visibility, any value but 0 shows the node, and only the changes are kept.
    pub fn channel(self, mut curve: Curve<f64>) -> Channel {
        if self == Self::Visibility {
            let shown = curve.values.iter().map(|&value| f64::from(value != 0.0));
            let mut keys: Vec<(f64, f64)> = curve.times.iter().copied().zip(shown).collect();
            let last = keys.pop();
            keys.dedup_by_key(|key| key.1);
            let (times, values): (Vec<f64>, _) = keys.into_iter().chain(last).unzip();
            curve = Curve { times: times.into(), values, interpolation: Interpolation::Step };
        }
        Channel::Setting { setting: self, curve }
    }
}

impl Clip {
    /// Each track that drives a setting, as its node, the setting and the curve.
    pub fn settings(&self) -> impl Iterator<Item = (usize, Setting, &Curve<f64>)> {
        self.tracks.iter().filter_map(|track| match &track.channel {
            Channel::Setting { setting, curve } => Some((track.node, *setting, curve)),
            _ => None,
        })
    }
}

impl RawScene {
    /// A setting's value when no clip plays. `None` if the node has no such camera or light.
    pub fn setting(&self, node: usize, setting: Setting) -> Option<f64> {
        let node = &self.nodes[node];
        let projection = node.camera.and_then(|camera| self.cameras.get(camera)).map(|camera| camera.projection);
        match (setting, projection) {
            (Setting::Visibility, _) => Some(f64::from(!node.is_hidden)),
            (Setting::FieldOfView, Some(Projection::Perspective { vertical_fov, .. })) => Some(vertical_fov),
            (Setting::ViewHalfHeight, Some(Projection::Orthographic { half_height, .. })) => Some(half_height),
            (Setting::LightIntensity, _) => node.light.as_ref().map(|light| light.intensity),
            _ => None,
        }
    }
}
