//! Channels of `KHR_animation_pointer` for visibility, lenses and lights.

use std::collections::BTreeMap;

use rigline_scene::{Channel, Clip, Curve, Projection, Scene, Setting};

use super::{
    Put,
    keys::{Keys, Span},
    light::Lights,
};
use crate::{
    array::{Array, Component},
    extensions::{ANIMATION_POINTER, setting_pointer},
    kept,
};

pub struct Pointed {
    pub curve: Curve<f64>,
    setting: Setting,
    channel: kept::Channel,
}

/// By pointer, since nodes that share a camera or a light share its channel too.
pub fn gather(scene: &Scene, clip: &Clip, lights: &Lights) -> BTreeMap<String, Pointed> {
    let mut all = BTreeMap::new();
    for track in &clip.tracks {
        let Channel::Setting { setting, ref curve } = track.channel else { continue };
        let camera = scene.nodes[track.node].camera;
        let index = match setting {
            Setting::Visibility => Some(track.node),
            Setting::FieldOfView | Setting::ViewHalfHeight => camera,
            Setting::LightIntensity => lights.of_node[track.node],
        };
        let Some(index) = index.filter(|_| scene.setting(track.node, setting).is_some()) else { continue };
        let [before, after] = setting_pointer(setting);
        let kept = track.remainder.get::<kept::Channel>();
        // A clip from glTF has kept its own channel for the width.
        if let (Setting::ViewHalfHeight, None) = (setting, kept)
            && let Projection::Orthographic { half_width, half_height } = scene.cameras[index].projection
            && half_height != 0.0
        {
            let mut curve = curve.clone();
            curve.map_linear(|height| height * half_width / half_height);
            let channel = kept::Channel::default();
            all.insert(format!("{before}{index}/orthographic/xmag"), Pointed { curve, setting, channel });
        }
        let channel = kept.cloned().unwrap_or_default();
        all.insert(format!("{before}{index}{after}"), Pointed { curve: curve.clone(), setting, channel });
    }
    all
}

impl Pointed {
    /// With `fill`, it has keys at both ends of the clip.
    pub fn into_channel(mut self, pointer: String, span: Span, fill: bool) -> (kept::Channel, Keys<'static>) {
        let target = &mut self.channel.target;
        target.put("path", "pointer");
        target.part("extensions", |all| all.part(ANIMATION_POINTER, |extension| extension.put("pointer", pointer)));
        let mut keys = span.keys(&[&self.curve], fill);
        if self.setting == Setting::Visibility {
            let flags: Vec<u32> = keys.values.floats().iter().map(|&shown| u32::from(shown != 0.0)).collect();
            (keys.values, keys.interpolation) = (Array::from_integers(Component::U8, 1, &flags), "STEP");
        }
        (self.channel, keys)
    }
}
