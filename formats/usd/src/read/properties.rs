//! Custom attributes.

use super::Reader;
use crate::{kept::Origin, record::USER_PREFIX, stage::Prim};

/// Attributes that have a meaning of their own, even where a file marks them as custom.
const RESERVED: [&str; 7] = ["xformOp", "subsetFamily:", "primvars:", "skel:", "material:", "inputs:", "outputs:"];

/// An attribute whose samples, in any clip, drive a property.
pub struct Dial {
    pub path: String,
    pub attribute: String,
    pub node: usize,
    pub name: String,
    /// Where the attribute is one number of a vector.
    pub component: Option<usize>,
}

pub fn is_property(prim: &Prim, attribute: &str) -> bool {
    let is_reserved = RESERVED.iter().any(|prefix| attribute.starts_with(prefix));
    attribute.starts_with(USER_PREFIX) || !is_reserved && prim.is_custom(attribute)
}

impl Reader<'_> {
    pub fn read_properties(&mut self, prim: &Prim, node: usize, origin: &mut Origin) {
        let record = &self.records[prim.index];
        let dial = |attribute: &str, name: &str, component| Dial {
            path: prim.path.clone(),
            attribute: attribute.to_owned(),
            node,
            name: name.to_owned(),
            component,
        };
        for attribute in &prim.properties {
            if prim.has_spline(attribute) {
                self.notes.add("spline animation is not read", &format!("{}.{attribute}", prim.name()));
            }
            if let Some(curve) = record.curves.get(attribute) {
                self.dials.extend(curve.joint.is_none().then(|| dial(attribute, &curve.name, curve.component)));
                continue;
            }
            let name = attribute.strip_prefix(USER_PREFIX).unwrap_or(attribute);
            let type_name = is_property(prim, attribute).then(|| prim.metadata_text(attribute, "typeName"));
            let Some(type_name) = type_name.flatten() else { continue };
            if let Some(value) = prim.value(attribute) {
                self.scene.nodes[node].properties.insert(name.to_owned(), value.to_json(&type_name));
            }
            origin.bare.extend((name == attribute).then(|| name.to_owned()));
            self.dials.push(dial(attribute, name, None));
        }
        self.scene.nodes[node].properties.extend(record.properties.clone());
    }
}
