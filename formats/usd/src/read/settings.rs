//! Visibility, and the attributes whose samples zoom a camera or dim a light.

use rigline_scene::{Clip, Curve, Setting, Track};

use super::{Reader, tracks::Window};
use crate::stage::{Attribute, Prim, Prims, Value};

/// The attributes of a prim that, in any clip, give a node's setting.
pub struct Control {
    pub path: String,
    pub node: usize,
    pub setting: Setting,
    /// Their names, and their values where the prim has none. Where there is only one, the second has no name.
    pub inputs: [(&'static str, f64); 2],
    /// What the result is multiplied by.
    pub gain: f64,
}

impl Control {
    pub fn attributes(&self, prims: &Prims) -> [Attribute; 2] {
        let prim = prims.find(&self.path);
        self.inputs.map(|(name, _)| prim.map(|prim| prim.attribute(name)).unwrap_or_default())
    }

    /// `values` are those of the inputs.
    pub fn value(&self, values: [Option<&Value>; 2]) -> f64 {
        let [first, second] =
            [0, 1].map(|i| values[i].and_then(|v| v.numbers().first().copied()).unwrap_or(self.inputs[i].1));
        self.gain
            * match self.setting {
                Setting::Visibility => f64::from(values[0].is_none_or(|token| token.texts() != ["invisible"])),
                Setting::FieldOfView => 2.0 * (first / 2.0).atan2(second),
                Setting::ViewHalfHeight => first,
                Setting::LightIntensity => first * second.exp2(),
            }
    }
}

impl Reader<'_> {
    /// Returns the setting's value at rest.
    pub fn add_control(&mut self, prim: &Prim, control: Control) -> f64 {
        let values = control.inputs.map(|(name, _)| prim.value(name));
        self.controls.push_mut(control).value(values.each_ref().map(Option::as_ref))
    }

    pub fn read_visibility(&mut self, prim: &Prim, node: usize) {
        let (path, inputs) = (prim.path.clone(), [("visibility", 1.0), ("", 0.0)]);
        let shown = self.add_control(prim, Control { path, node, setting: Setting::Visibility, inputs, gain: 1.0 });
        self.scene.nodes[node].is_hidden |= shown == 0.0;
    }

    /// `attributes` has an entry for each control.
    pub fn setting_tracks(&self, attributes: &[[Attribute; 2]], window: &Window, clip: &mut Clip) {
        for (control, attributes) in self.controls.iter().zip(attributes) {
            let Control { node, setting, .. } = *control;
            // A straight line in the focal length or the exposure is a bent one in the setting.
            let frames = if attributes[1].varies() { clip.frame_times() } else { [].into() };
            let frames = frames.iter().map(|&time| window.code(time));
            let codes = window.crop(attributes.iter().flat_map(Attribute::codes).chain(frames));
            let value = |&code: &f64| {
                let values = attributes.each_ref().map(|attribute| attribute.at(code));
                control.value(values.each_ref().map(Option::as_deref))
            };
            let values: Vec<f64> = codes.iter().map(value).collect();
            if values.iter().any(|&value| Some(value) != self.scene.setting(node, setting)) {
                clip.tracks.push(Track::new(node, setting.channel(Curve::linear(window.times(&codes), values))));
            }
        }
    }
}
