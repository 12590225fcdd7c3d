//! Nodes, which FBX calls models, and the joints and cameras on them.

use glam::DVec3;
use rigline_scene::{Camera, Node, Projection, RawScene, Space};

use super::{
    document::{Document, Id, ROOT},
    properties::Props,
};
use crate::{conventions::LCL, placement::Placement};

/// The far plane of a camera that has none, in metres.
const FAR_AWAY: f64 = 1e4;
const FILM_HEIGHT_INCHES: f64 = 0.945;
/// The width of an orthographic view whose zoom is 1.
const ORTHO_ZOOM_UNIT: f64 = 30.0;
/// Maya draws a joint of this size with a radius of 1.
const JOINT_SIZE: f64 = 100.0 / 3.0;

/// Returns each node's model. A node that `is_spent` has none, and nothing refers to it.
pub fn write(scene: &RawScene, is_spent: &[bool], space: Space, document: &mut Document) -> Vec<Option<Id>> {
    let nodes = scene.nodes.iter().zip(is_spent);
    let models: Vec<_> = nodes.map(|(node, is_spent)| (!is_spent).then(|| model(node, document))).collect();
    for (node, &model) in scene.nodes.iter().zip(&models) {
        let Some(model) = model else { continue };
        document.connect(model, node.parent.and_then(|parent| models[parent]).unwrap_or(ROOT));
        let attribute = match node.camera {
            _ if node.mesh.is_some() => continue,
            Some(index) => camera(&scene.cameras[index], space, document),
            None if node.is_joint => {
                let props = Props::default().double("Size", JOINT_SIZE * 0.01 / space.unit_metres);
                plain_attribute(node, props, "Skeleton", document)
            }
            None => plain_attribute(node, Props::default(), "Null", document),
        };
        document.connect(attribute, model);
    }
    models
}

fn subclass(node: &Node) -> &'static str {
    match node {
        Node { mesh: Some(_), .. } => "Mesh",
        Node { camera: Some(_), .. } => "Camera",
        Node { is_joint: true, .. } => "LimbNode",
        _ => "Null",
    }
}

/// A node's `Lcl` translation, rotation and scaling at rest.
pub fn at_rest(node: &Node) -> [DVec3; 3] {
    let (placement, rest) = (Placement::of(node), node.rest);
    let angles = placement.gimbal().angles(rest.rotation, placement.angles);
    [rest.translation - placement.shift(rest.rotation, rest.scale), angles, rest.scale]
}

fn model(node: &Node, document: &mut Document) -> Id {
    let placement = Placement::of(node);
    let vectors = [
        ("RotationOffset", placement.rotation_offset),
        ("RotationPivot", placement.rotation_pivot),
        ("ScalingOffset", placement.scaling_offset),
        ("ScalingPivot", placement.scaling_pivot),
        ("PreRotation", placement.pre_rotation),
        ("PostRotation", placement.post_rotation),
    ];
    let used = vectors.into_iter().filter(|(_, vector)| *vector != DVec3::ZERO);
    let mut props = (used.fold(Props::default(), |props, (name, vector)| props.vector(name, vector)))
        .choice("RotationOrder", placement.order as i32)
        .flag("RotationActive", true)
        .choice("InheritType", placement.inherit as i32)
        .int("DefaultAttributeIndex", 0);
    for (name, value) in LCL.into_iter().zip(at_rest(node)) {
        props = props.add(name, [name, "", "A"], value.to_array());
    }
    if placement.is_hidden {
        props = props.add("Visibility", ["Visibility", "", "A"], [0.0]);
    }
    let props = props.users(&node.properties, &mut document.notes);
    document.add(("Model", "Model", subclass(node)), &node.name, |model| {
        model.field("Version", 232).child(props).field("Culling", "CullingOff")
    })
}

fn plain_attribute(node: &Node, props: Props, flags: &str, document: &mut Document) -> Id {
    let kind = ("NodeAttribute", "NodeAttribute", subclass(node));
    document.add(kind, &node.name, |attribute| attribute.child(props).field("TypeFlags", flags))
}

fn camera(camera: &Camera, space: Space, document: &mut Document) -> Id {
    let (fov, aspect, height) = match camera.projection {
        Projection::Perspective { vertical_fov, aspect } => (vertical_fov, aspect.unwrap_or(16.0 / 9.0), None),
        Projection::Orthographic { half_width, half_height } => {
            (1.0, half_width / half_height, Some(2.0 * half_height))
        }
    };
    let aspect = if aspect.is_normal() { aspect.abs() } else { 1.0 };
    let focal_length = FILM_HEIGHT_INCHES * 25.4 / (2.0 * (fov / 2.0).tan().max(1e-9));
    if camera.far.is_none() {
        document.notes.add("a camera with no far plane gets one 10 km away", &camera.name);
    }
    let (vertical_aperture, vertical_fit, fixed_resolution) = (2, 1, 2);
    let props = Props::default()
        .choice("CameraProjectionType", i32::from(height.is_some()))
        .double("OrthoZoom", height.map_or(1.0, |height| height / ORTHO_ZOOM_UNIT))
        .choice("ApertureMode", vertical_aperture)
        .choice("GateFit", vertical_fit)
        .choice("AspectRatioMode", fixed_resolution)
        .double("AspectWidth", 1080.0 * aspect)
        .double("AspectHeight", 1080.0)
        .double("FilmWidth", FILM_HEIGHT_INCHES * aspect)
        .double("FilmHeight", FILM_HEIGHT_INCHES)
        .double("FilmAspectRatio", aspect)
        .add("FieldOfView", ["FieldOfView", "", "A"], [fov.to_degrees()])
        .number("FocalLength", focal_length)
        .double("NearPlane", camera.near)
        .double("FarPlane", camera.far.unwrap_or(FAR_AWAY / space.unit_metres))
        .users(&camera.properties, &mut document.notes);
    document.add(("NodeAttribute", "NodeAttribute", "Camera"), &camera.name, |attribute| {
        attribute.child(props).field("TypeFlags", "Camera").field("GeometryVersion", 124)
    })
}
