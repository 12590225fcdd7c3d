//! Custom properties and their curves. What no attribute can hold goes into the prim's record.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::{
    Writer,
    clock::{Clock, samples},
    motion::{Motion, PropertyKey},
    names::{identifier, is_identifier},
    tree::origin,
};
use crate::{
    layer::{Data, Prim, Type, Value},
    record::{CurveRecord, USER_PREFIX},
};

/// An attribute that carries a property's curves.
pub struct Dial<'a> {
    key: PropertyKey<'a>,
    path: String,
    attribute: String,
    rest: Option<f64>,
}

/// The value of an attribute that reads back as exactly `json`.
fn value(json: &Json) -> Option<Value> {
    let integer = |json: &Json| i32::try_from(json.as_i64()?).ok();
    let real = |json: &Json| json.as_f64().filter(|_| json.is_f64());
    let text = |json: &Json| json.as_str().filter(|text| !text.contains('\0')).map(str::to_owned);
    let (items, is_list) = json.as_array().map_or((std::slice::from_ref(json), false), |items| (items, true));
    let shaped = |kind: Type| if is_list { kind.array() } else { kind };
    if let Some(flag) = json.as_bool() {
        Some(Type::BOOL.numbers([flag]))
    } else if let Some(integers) = items.iter().map(integer).collect::<Option<Vec<_>>>() {
        Some(shaped(Type::INT).numbers(integers))
    } else if let Some(reals) = items.iter().map(real).collect::<Option<Vec<_>>>() {
        let vector = [Type::DOUBLE2, Type::DOUBLE3, Type::DOUBLE4].into_iter().find(|kind| kind.width == reals.len());
        Some(vector.unwrap_or(shaped(Type::DOUBLE)).numbers(reals))
    } else {
        Some(shaped(Type::STRING).texts(items.iter().map(text).collect::<Option<Vec<_>>>()?))
    }
}

impl<'a> Writer<'a> {
    fn attribute_name(&self, node: usize, name: &str) -> Option<String> {
        let is_bare = origin(&self.scene.nodes[node]).is_some_and(|origin| origin.bare.contains(name));
        name.split(':').all(is_identifier).then(|| format!("{}{name}", if is_bare { "" } else { USER_PREFIX }))
    }

    /// The attribute that can hold both a property of a prim and its curves.
    fn shared_attribute(&self, (node, name, component): PropertyKey) -> Option<String> {
        let is_real = self.scene.nodes[node].properties.get(name).is_some_and(Json::is_f64);
        self.attribute_name(node, name).filter(|_| is_real && component.is_none() && self.paths[node].is_some())
    }

    pub fn write_properties(&mut self, node: usize, path: &str) {
        let held = origin(&self.scene.nodes[node]).map(|origin| &origin.held);
        for (name, json) in &self.scene.nodes[node].properties {
            let is_keyed = |motion: &Motion| motion.properties.keys().any(|key| (key.0, key.1) == (node, name));
            if held.is_some_and(|held| held.get(name) == Some(json)) && !self.motions.iter().any(is_keyed) {
                continue;
            }
            let Some((attribute, value)) = self.attribute_name(node, name).zip(value(json)) else {
                self.record(path).properties.insert(name.clone(), json.clone());
                continue;
            };
            let key = (node, name.as_str(), None);
            let is_keyed = self.motions.iter().any(|motion| motion.properties.contains_key(&key));
            self.names.claim_attribute(path, &attribute);
            if !(is_keyed && self.shared_attribute(key).is_some()) {
                self.root.at(path).set(&attribute, value).is_custom = true;
            }
        }
    }

    /// Finds an attribute for each property that any clip drives.
    pub fn plan_dials(&mut self) {
        let keys: BTreeSet<PropertyKey<'a>> = self.motions.iter().flat_map(|m| m.properties.keys().copied()).collect();
        for key @ (node, name, component) in keys {
            let slot = self.rigs.slots[node];
            let path = slot.map_or_else(|| self.path_of(Some(node)), |(rig, _)| self.skeletons[rig].path.clone());
            if let Some(attribute) = self.shared_attribute(key) {
                self.dials.push(Dial { key, path, attribute, rest: self.scene.nodes[node].properties[name].as_f64() });
                continue;
            }
            let owner = slot.map(|_| format!("{}_", self.scene.nodes[node].name)).unwrap_or_default();
            let suffix = component.map(|component| format!("_{component}")).unwrap_or_default();
            let wanted = USER_PREFIX.to_owned() + &identifier(&format!("{owner}{name}{suffix}"));
            let attribute = self.names.claim_attribute(&path, &wanted);
            let joint = slot.map(|(rig, joint)| self.skeletons[rig].joints[joint].clone());
            self.record(&path)
                .curves
                .insert(attribute.clone(), CurveRecord { joint, name: name.to_owned(), component });
            self.dials.push(Dial { key, path, attribute, rest: None });
        }
    }

    pub fn animate_properties(&self, motion: &Motion, rate: f64, root: &mut Prim) {
        for dial in &self.dials {
            let attribute = root.at(&dial.path).declare(&dial.attribute, Type::DOUBLE);
            (attribute.is_custom, attribute.default) = (true, dial.rest.map(|rest| Data::Numbers(vec![rest])));
            let Some(curve) = motion.properties.get(&dial.key) else { continue };
            let mut clock = Clock::new(motion.clip, rate);
            clock.add(curve);
            attribute.samples = samples(clock.ticks().into_iter().map(|(time, code)| (code, vec![curve.sample(time)])));
        }
    }
}
