//! Notes for what a file has and a scene cannot hold, and for what ufbx repaired.

use rigline_scene::Notes;
use ufbx::{ElementData, ElementType, WarningType};

use super::{
    animated::{is_muted, layers},
    properties,
};

pub fn note(file: &ufbx::Scene, notes: &mut Notes) {
    for element in &file.elements {
        if let Some(message) = unread_kind(element.type_).or_else(|| unread_part(element)) {
            let holder = element.instances.first().map_or(element, |node| &node.element);
            notes.add(message, &holder.name);
        }
    }
    for warning in &file.metadata.warnings {
        if let Some(message) = repair(warning.type_) {
            notes.add_count(message, warning.count.max(1));
        }
    }
}

fn unread_kind(kind: ElementType) -> Option<&'static str> {
    Some(match kind {
        ElementType::Constraint => "constraints are not read, so bake what they move before exporting",
        ElementType::NurbsSurface | ElementType::NurbsTrimSurface => {
            "NURBS surfaces are not read, so convert them to polygons before exporting"
        }
        ElementType::NurbsCurve | ElementType::LineCurve => "curve objects are not read",
        ElementType::ProceduralGeometry => "procedural geometry is not read",
        ElementType::StereoCamera => "stereo camera rigs are read as plain groups",
        ElementType::Character => "HumanIK character definitions are not read",
        ElementType::AudioClip => "audio is not read",
        ElementType::DisplayLayer | ElementType::SelectionSet => "display layers and selection sets are not read",
        _ => return None,
    })
}

fn unread_part(element: &ufbx::Element) -> Option<&'static str> {
    match element.as_data() {
        ElementData::Node(_) if element.connections_dst.iter().any(|link| link.dst_prop == "LookAtProperty") => {
            Some("look-at targets are not read, so bake the aim before exporting")
        }
        ElementData::Material(material) if material.shader.is_some() => {
            Some("of a custom shader, only the colours, factors and maps that Phong has a place for are read")
        }
        ElementData::AnimStack(stack) if stack.layers.first().is_some_and(|base| is_muted(base)) => {
            Some("the base layer of a take plays although it is muted")
        }
        ElementData::AnimStack(stack) if layers(stack).filter(|layer| !layer.anim_props.is_empty()).count() > 1 => {
            Some("the animation layers of a take are merged")
        }
        _ if element.props.props.iter().any(is_users_enum) => {
            Some("a user property with named choices becomes its number")
        }
        ElementData::AnimLayer(_) if properties::is_set(&element.props, "Solo") => {
            Some("the other animation layers play too where one is solo")
        }
        _ if element.name.contains(char::REPLACEMENT_CHARACTER) => {
            Some("bytes that are not UTF-8 are replaced in names")
        }
        ElementData::Pose(pose) if !pose.is_bind_pose => Some("stored poses other than the bind pose are not read"),
        _ => None,
    }
}

fn is_users_enum(prop: &ufbx::Prop) -> bool {
    properties::is_users(prop) && prop.type_ == ufbx::PropType::Integer && prop.value_str.contains('~')
}

fn repair(warning: WarningType) -> Option<&'static str> {
    Some(match warning {
        WarningType::TruncatedArray => "arrays that are too short are padded",
        WarningType::MissingGeometryData | WarningType::MissingPolygonMapping => "mesh layers with no data are skipped",
        WarningType::UnsupportedVersion => "the file's FBX version is not a known one, so check the result",
        WarningType::IndexClamped => "indices that are out of range are replaced, so check the meshes",
        WarningType::BadBase64Content => "an embedded file is damaged",
        WarningType::DuplicateObjectId => "objects share an ID, so some may be attached wrongly",
        _ => return None,
    })
}
