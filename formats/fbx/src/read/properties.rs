//! User properties.

use glam::DVec3;
use rigline_scene::Properties;
use serde_json::Value;
use ufbx::{Prop, PropFlags, PropType, Props};

use crate::conventions::JSON_PROPERTIES;

pub fn read(props: &Props) -> Properties {
    let entry = |prop: &Prop| Some((prop.name.to_string(), value(prop)?));
    let mut properties: Properties = props.props.iter().filter(|prop| is_users(prop)).filter_map(entry).collect();
    let listed: Option<Vec<String>> =
        props.find_prop(JSON_PROPERTIES).and_then(|list| serde_json::from_str(&list.value_str).ok());
    for name in listed.unwrap_or_default() {
        if let Some(value) = properties.get_mut(&name)
            && let Some(Ok(parsed)) = value.as_str().map(serde_json::from_str)
        {
            *value = parsed;
        }
    }
    properties
}

pub fn is_users(prop: &Prop) -> bool {
    prop.flags.has_any(PropFlags::USER_DEFINED)
}

/// How many numbers a property holds. Its least and greatest allowed values may follow a single one.
pub fn width(prop: &Prop) -> usize {
    let counts = [PropFlags::VALUE_REAL, PropFlags::VALUE_VEC2, PropFlags::VALUE_VEC3, PropFlags::VALUE_VEC4];
    let count = counts.into_iter().position(|flag| prop.flags.has_any(flag)).map_or(0, |index| index + 1);
    match (prop.type_, count) {
        (PropType::Boolean | PropType::Integer | PropType::Number | PropType::Distance, _) => count.min(1),
        (PropType::Unknown, 3) => 1,
        _ => count,
    }
}

pub fn numbers(prop: &Prop) -> [f64; 4] {
    let ufbx::Vec4 { x, y, z, w } = prop.value_vec4;
    [x, y, z, w]
}

pub fn number(props: &Props, name: &str) -> Option<f64> {
    props.find_prop(name).map(|prop| prop.value_vec4.x)
}

pub fn is_set(props: &Props, name: &str) -> bool {
    number(props, name).is_some_and(|value| value != 0.0)
}

pub fn vector(props: &Props, name: &str) -> Option<DVec3> {
    props.find_prop(name).map(|prop| DVec3::from_slice(&numbers(prop)))
}

fn value(prop: &Prop) -> Option<Value> {
    Some(match (prop.type_, width(prop)) {
        (PropType::Boolean, _) => (prop.value_int != 0).into(),
        (PropType::Integer, _) => prop.value_int.into(),
        (_, 0) if prop.flags.has_any(PropFlags::VALUE_STR) => (*prop.value_str).into(),
        (_, 0) => return None,
        (_, 1) => prop.value_vec4.x.into(),
        (_, width) => numbers(prop)[..width].into(),
    })
}
