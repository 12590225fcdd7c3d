//! Samples for attributes that are already on their prims: visibility, lenses, lights, points and copies.

use std::collections::{BTreeMap, BTreeSet};

use rigline_scene::{Curve, Setting};

use super::{
    Writer,
    clock::{Clock, samples},
};
use crate::layer::{Attribute, Data, Prim, Type};

/// By the path of a prim and the name of an attribute.
pub type Attributes = BTreeMap<(String, String), Vec<(f64, Data)>>;

impl Writer<'_> {
    /// Gives a prim a number that follows a node's setting, at rest and in every clip.
    pub fn write_setting(&mut self, node: usize, setting: Setting, path: &str, name: &str, value: impl Fn(f64) -> f64) {
        let Some(rest) = self.scene.setting(node, setting) else { return };
        self.root.at(path).set(name, Type::FLOAT.numbers([value(rest)]));
        let rate = self.rate();
        for (motion, sampled) in self.motions.iter().zip(&mut self.sampled) {
            let Some(curve): Option<&&Curve<f64>> = motion.settings.get(&(node, setting)) else { continue };
            let mut clock = Clock::new(motion.clip, rate);
            clock.add(curve);
            if setting == Setting::FieldOfView {
                clock.add_frames();
            }
            let rows = clock.ticks().into_iter().map(|(time, code)| (code, vec![value(curve.sample(time))]));
            sampled.insert((path.to_owned(), name.to_owned()), samples(rows));
        }
    }

    /// Takes each attribute that any clip has samples for off its prim, as its value there would hide a variant's.
    pub fn lift_sampled(&self, root: &mut Prim) -> Vec<(String, Attribute)> {
        let keys: BTreeSet<_> = self.sampled.iter().flat_map(BTreeMap::keys).collect();
        let lift = |(path, name): &(String, String)| {
            let attributes = &mut root.at(path).attributes;
            let place = attributes.iter().position(|attribute| attribute.name == *name)?;
            Some((path.clone(), attributes.remove(place)))
        };
        keys.into_iter().filter_map(lift).collect()
    }
}

/// Puts the `lifted` attributes under `root`, with one clip's samples.
pub fn put_back(lifted: &[(String, Attribute)], mut sampled: Attributes, root: &mut Prim) {
    for (path, attribute) in lifted {
        let samples = sampled.remove(&(path.clone(), attribute.name.clone())).unwrap_or_default();
        root.at(path).attributes.push(Attribute { samples, ..attribute.clone() });
    }
}
