//! What the copies of prims hold that another format loses.

use rigline_scene::Notes;

use crate::{
    kept::{Copied, Geometry},
    layer::{self, Attribute, Data, Type},
    lux,
    record::USER_PREFIX,
};

const METADATA: &str = "USD metadata such as `assetInfo`, `kind` and documentation is dropped";

pub fn of_layer(root: &layer::Prim, losses: &mut Notes) {
    let is_prose = |(key, value): &&(&str, layer::Value)| {
        ["comment", "documentation"].contains(key) && *value != Type::STRING.texts([layer::MAKER])
    };
    root.metadata.iter().filter(is_prose).for_each(|(key, _)| losses.add(METADATA, key));
}

/// `is_renamed` says that the prim's `displayName` is the node's name.
pub fn of_prim(copy: &Copied, geometry: Option<&Geometry>, is_renamed: bool, losses: &mut Notes) {
    let (prim, name) = (&copy.prim, copy.path.rsplit('/').next().unwrap_or_default());
    if prim.metadata.iter().any(|(key, _)| !(is_renamed && *key == "displayName")) {
        losses.add(METADATA, name);
    }
    let type_name = prim.type_name.as_deref().unwrap_or_default();
    let is_light = lux::TYPES.contains(&type_name);
    // Any other type has a warning of its own for all that it holds.
    if geometry.is_none() && !is_light && !["", "Scope", "Xform", "SkelRoot", "Skeleton", "Camera"].contains(&type_name)
    {
        return;
    }
    if type_name == "Mesh"
        && !prim.attribute("subdivisionScheme").is_some_and(|it| is_one_of(it, &["none", "bilinear"]))
    {
        losses.add("subdivision surfaces become their control meshes", name);
    }
    for attribute in &prim.attributes {
        if let Some(loss) = of_attribute(attribute, geometry, is_light) {
            losses.add(loss, &format!("{name}.{}", attribute.name));
        }
    }
    for (relationship, _) in prim.relationships.iter().filter(|(name, _)| !name.starts_with("material:binding")) {
        losses.add("USD relationships are dropped", &format!("{name}.{relationship}"));
    }
}

fn of_attribute(attribute: &Attribute, geometry: Option<&Geometry>, is_light: bool) -> Option<&'static str> {
    let is_set = |data: &&Data| !matches!(data, Data::Numbers(numbers) if numbers.is_empty());
    let data = attribute.default.as_ref().filter(is_set)?;
    let name = attribute.name.trim_end_matches(":indices");
    if let Some(primvar) = name.strip_prefix("primvars:") {
        let is_set =
            |geometry: &Geometry| geometry.uv_sets.iter().chain(&geometry.colour_sets).any(|set| set == primvar);
        let is_read = ["displayColor", "displayOpacity", "normals", "tangents"].contains(&primvar);
        let is_read = geometry.is_some_and(|geometry| is_read || is_set(geometry));
        return (!is_read).then_some("primvars other than a mesh's normals, tangents, UVs and colours are dropped");
    }
    Some(match name.trim_start_matches("inputs:") {
        _ if attribute.is_custom || name.starts_with(USER_PREFIX) => return None,
        "purpose" if !is_one_of(attribute, &["default", "render"]) => "guide and proxy prims become ordinary ones",
        "creaseIndices" | "cornerIndices" => "subdivision creases are dropped",
        "holeIndices" => "faces that are marked as holes become ordinary faces",
        "widths" => "the widths of curves and points are dropped",
        "fStop" | "horizontalApertureOffset" | "verticalApertureOffset" | "exposure"
            if !is_light && *data != Data::Numbers(vec![0.0]) =>
        {
            "a camera's depth of field, film offset and exposure are dropped"
        }
        "shaping:cone:angle" | "shaping:cone:softness" => return None,
        other if other.contains(':') && !other.starts_with("subsetFamily") => {
            "the attributes of USD's API schemas, such as physics, are dropped"
        }
        _ => return None,
    })
}

fn is_one_of(attribute: &Attribute, tokens: &[&str]) -> bool {
    matches!(&attribute.default, Some(Data::Texts(texts)) if texts.iter().all(|text| tokens.contains(&text.as_str())))
}
