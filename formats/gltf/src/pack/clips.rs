//! Packs animations. Most of their size is JSON, so a channel that stays at rest goes, and equal samplers merge.

use glam::Vec4;
use rigline_scene::Result;
use serde_json::Value;

use super::{Packer, index, list, quantise::Packed, streams::Streams};
use crate::{
    array::Array,
    json::{Object, peek},
    write::Put,
};

const WEIGHT_STEP: f64 = 1.0 / 1024.0;
/// For the four numbers of a spline's quaternion, which must stay a unit.
const SPLINE_STEP: f64 = 1.0 / 32768.0;

struct Channel {
    json: Object,
    sampler: Object,
    path: String,
    times: Vec<f32>,
    values: Array,
    /// By how much a value may be rounded, in its own unit. `None` keeps it exact.
    step: Option<f64>,
    /// The node's own value, for a part of its transform.
    rest: Vec<f32>,
}

impl Packer<'_> {
    pub(super) fn animation(&mut self, animation: &mut Object) -> Result<()> {
        let samplers: Vec<Object> = peek(animation.get("samplers")).unwrap_or_default();
        let read = |json: &mut Object| self.channel(json.clone(), samplers[index(json, "sampler")].clone());
        let channels: Vec<Channel> = list(animation, "channels").map(read).collect::<Result<_>>()?;

        let mut is_still: Vec<bool> = channels.iter().map(Channel::is_still).collect();
        // glTF knows a clip's length only from its keys.
        let times = || channels.iter().flat_map(|channel| &channel.times).copied();
        let ends = [f32::min, f32::max].map(|pick| times().reduce(pick).unwrap_or(0.0));
        for end in ends {
            let reaching = (0..channels.len()).filter(|&channel| channels[channel].times.contains(&end));
            reaching.min_by_key(|&channel| is_still[channel]).into_iter().for_each(|channel| is_still[channel] = false);
        }

        let (mut kept, mut samplers) = (Vec::new(), Vec::<Object>::new());
        for (mut channel, is_still) in channels.into_iter().zip(is_still) {
            if is_still && channel.holds(&channel.rest) {
                continue;
            }
            if is_still {
                channel.values.bytes.truncate(channel.values.bytes.len() / channel.times.len());
                channel.times = vec![ends[0]];
            }
            let (values, Channel { mut json, mut sampler, path, times, .. }) = (channel.packed()?, channel);
            sampler.retain(|key, value| key != "interpolation" || *value != "LINEAR" && !is_still);
            sampler.put("input", self.streams.add(Streams::TIMES, Packed::exact(&Array::from_floats(1, &times))));
            sampler.put("output", self.streams.add(&path, values));
            let known = samplers.iter().position(|known| *known == sampler);
            json.put("sampler", known.unwrap_or(samplers.len()));
            samplers.extend(known.is_none().then_some(sampler));
            kept.push(json);
        }
        animation.put("channels", kept);
        animation.put("samplers", samplers);
        Ok(())
    }

    fn channel(&mut self, json: Object, sampler: Object) -> Result<Channel> {
        let times = self.data.accessor(index(&sampler, "input"))?.floats();
        let values = self.data.accessor(index(&sampler, "output"))?.into_floats();
        let path = json["target"]["path"].as_str().unwrap_or_default().to_owned();
        let node = peek::<usize>(json["target"].get("node")).filter(|&node| node < self.scene.nodes.len());
        let rest = node.map(|node| self.scene.nodes[node].rest).unwrap_or_default();
        let (step, rest) = match (path.as_str(), node) {
            ("translation", Some(node)) => {
                (Some(self.steps.translation(self.scene, node)), rest.translation.as_vec3().to_array().to_vec())
            }
            ("rotation", Some(node)) => (Some(self.steps.swing(node)), rest.rotation.as_quat().to_array().to_vec()),
            ("scale", Some(node)) => {
                let largest = values.floats().iter().fold(0.0, |most: f32, scale| most.max(scale.abs()));
                (Some(self.steps.swing(node) * f64::from(largest)), rest.scale.as_vec3().to_array().to_vec())
            }
            ("weights", _) => (Some(WEIGHT_STEP * self.steps.factor()), Vec::new()),
            _ => (None, Vec::new()),
        };
        Ok(Channel { json, sampler, path, times, values, step, rest })
    }
}

impl Channel {
    fn is_cubic(&self) -> bool {
        self.sampler.get("interpolation").and_then(Value::as_str) == Some("CUBICSPLINE")
    }

    fn is_still(&self) -> bool {
        let numbers = self.values.floats();
        !self.is_cubic() && self.holds(&numbers[..numbers.len() / self.times.len()])
    }

    /// Whether every key is as near to `value` as rounding would leave it.
    fn holds(&self, value: &[f32]) -> bool {
        let Some(step) = self.step.filter(|_| !value.is_empty()) else { return false };
        let gap = |key: &[f32]| match self.path.as_str() {
            "rotation" => {
                let [a, b] = [key, value].map(Vec4::from_slice);
                2.0 * a.distance(b).min(a.distance(-b))
            }
            _ => key.iter().zip(value).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max),
        };
        self.values.floats().chunks(value.len()).all(|key| f64::from(gap(key)) <= step / 4.0)
    }

    fn packed(&self) -> Result<Packed> {
        let (width, numbers) = (self.values.layout.width(), self.values.floats());
        Ok(match (self.step, self.path.as_str()) {
            (None, _) => Packed::exact(&self.values),
            (Some(step), "rotation") if self.is_cubic() => Packed::on_grid(width, &numbers, step.min(SPLINE_STEP)),
            (Some(step), "rotation") => Packed::rotations(&numbers, step)?,
            (Some(step), _) => Packed::on_grid(width, &numbers, step),
        })
    }
}
