//! Custom attributes.

use super::Reader;
use crate::{
    record::{Origin, USER_PREFIX},
    stage::Prim,
};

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
            let is_reserved = RESERVED.iter().any(|prefix| attribute.starts_with(prefix));
            if is_reserved {
                continue;
            } else if name == attribute && !prim.is_custom(attribute) {
                if attribute.contains(':') {
                    self.notes.add("the attributes of other API schemas than UsdSkel's are not read", attribute);
                }
                continue;
            }
            let Some(type_name) = prim.metadata_text(attribute, "typeName") else {
                self.notes.add("custom relationships are not read", attribute);
                continue;
            };
            if let Some(value) = prim.value(attribute) {
                self.scene.nodes[node].properties.insert(name.to_owned(), value.to_json(&type_name));
            }
            origin.bare.extend((name == attribute).then(|| name.to_owned()));
            self.dials.push(dial(attribute, name, None));
        }
        self.scene.nodes[node].properties.extend(record.properties.clone());
    }
}
