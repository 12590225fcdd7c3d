//! What makes a model a camera, a light, a joint, a level-of-detail group or a plain group.

use rigline_scene::{Camera, Light, LightKind, Node, Notes, Projection, RawScene, Setting, Space};

use super::{
    document::{Document, Id},
    properties::Props,
};
use crate::{conventions::FULL_INTENSITY, kept, zoom};

/// The far plane of a camera that has none, in metres.
const FAR_AWAY: f64 = 1e4;
const FILM_HEIGHT_INCHES: f64 = 0.945;
/// The width of an orthographic view whose zoom is 1.
const ORTHO_ZOOM_UNIT: f64 = 30.0;
/// Maya draws a joint of this size with a radius of 1.
const JOINT_SIZE: f64 = 100.0 / 3.0;

/// A property that a setting's curve must key.
pub struct Control {
    pub setting: Setting,
    pub object: Id,
    pub property: &'static str,
    /// The property's value at rest.
    pub stated: f64,
}

impl Control {
    /// The property's value for one of the setting, which is `rest` at rest.
    pub fn value(&self, value: f64, rest: f64) -> f64 {
        match self.setting {
            Setting::Visibility => value,
            Setting::LightIntensity => value * FULL_INTENSITY,
            Setting::ViewHalfHeight => zoom::value(self.property, self.stated, value / rest),
            Setting::FieldOfView => zoom::value(self.property, self.stated, (value / 2.0).tan() / (rest / 2.0).tan()),
        }
    }
}

fn kept(node: &Node) -> Option<&(&'static str, Vec<kept::Property>)> {
    node.remainder.get::<kept::Node>()?.attribute.as_ref()
}

pub fn subclass(node: &Node) -> &'static str {
    match node {
        Node { mesh: Some(_), .. } => "Mesh",
        Node { camera: Some(_), .. } => "Camera",
        Node { light: Some(_), .. } => "Light",
        Node { is_joint: true, .. } => "LimbNode",
        _ if kept(node).is_some_and(|(subclass, _)| *subclass == "LodGroup") => "LodGroup",
        _ => "Null",
    }
}

/// For a node with no mesh. One from FBX states what it stated there.
pub fn write(scene: &RawScene, node: &Node, space: Space, document: &mut Document) -> (Id, Vec<Control>) {
    let (subclass, camera) = (subclass(node), node.camera.map(|camera| &scene.cameras[camera]));
    let kept = kept(node).filter(|(was, _)| *was == subclass);
    let mut props = match (kept, camera, &node.light) {
        (Some((_, kept)), ..) => Props::default().kept(kept, scene.source.space.unit_metres / space.unit_metres),
        (_, Some(camera), _) => lens(camera, space, &mut document.notes),
        (.., Some(light)) => lamp(light),
        _ if node.is_joint => Props::default().double("Size", JOINT_SIZE * 0.01 / space.unit_metres),
        _ => Props::default(),
    };
    let own = camera.map(|camera| (&camera.name, &camera.properties));
    let own = own.or(node.light.as_ref().map(|light| (&light.name, &light.properties)));
    if let Some((_, properties)) = own {
        props = props.users(properties, &mut document.notes);
    }
    let mut zooming = zoom::deciding(props.find("ApertureMode")).to_vec();
    // Blender follows only the focal length.
    zooming.extend((!zooming.contains(&zoom::FOCAL_LENGTH)).then_some(zoom::FOCAL_LENGTH));
    let others = [(Setting::ViewHalfHeight, zoom::ORTHOGRAPHIC), (Setting::LightIntensity, "Intensity")];
    let controls = zooming.into_iter().map(|property| (Setting::FieldOfView, property)).chain(others);
    let controls: Vec<_> = controls.filter_map(|(setting, name)| Some((setting, name, props.find(name)?))).collect();

    let name = own.map_or(&node.name, |(name, _)| name);
    let object = document.add(("NodeAttribute", "NodeAttribute", subclass), name, |attribute| match subclass {
        "LodGroup" => attribute.child(props),
        "LimbNode" => attribute.child(props).field("TypeFlags", "Skeleton"),
        "Null" => attribute.child(props).field("TypeFlags", subclass),
        _ => attribute.child(props).field("TypeFlags", subclass).field("GeometryVersion", 124),
    });
    let control = |(setting, property, stated)| Control { setting, object, property, stated };
    (object, controls.into_iter().map(control).collect())
}

fn lamp(light: &Light) -> Props {
    let (no_decay, quadratic) = (0, 2);
    let (kind, decay) = match light.kind {
        LightKind::Point => (0, quadratic),
        LightKind::Directional => (1, no_decay),
        LightKind::Spot { .. } => (2, quadratic),
    };
    let mut props = (Props::default().choice("LightType", kind).choice("DecayType", decay))
        .flag("CastLight", true)
        .colour("Color", light.colour)
        .number("Intensity", light.intensity * FULL_INTENSITY);
    if let LightKind::Spot { inner, outer } = light.kind {
        props = props.number("InnerAngle", 2.0 * inner.to_degrees()).number("OuterAngle", 2.0 * outer.to_degrees());
    }
    if let Some(range) = light.range {
        props = props
            .flag("EnableFarAttenuation", true)
            .number("FarAttenuationStart", range)
            .number("FarAttenuationEnd", range);
    }
    props
}

fn lens(camera: &Camera, space: Space, notes: &mut Notes) -> Props {
    let (fov, aspect, height) = match camera.projection {
        Projection::Perspective { vertical_fov, aspect } => (vertical_fov, aspect.unwrap_or(16.0 / 9.0), None),
        Projection::Orthographic { half_width, half_height } => {
            (1.0, half_width / half_height, Some(2.0 * half_height))
        }
    };
    let aspect = if aspect.is_normal() { aspect.abs() } else { 1.0 };
    let focal_length = FILM_HEIGHT_INCHES * 25.4 / (2.0 * (fov / 2.0).tan().max(1e-9));
    if camera.far.is_none() {
        notes.add("a camera with no far plane gets one 10 km away", &camera.name);
    }
    let (vertical_aperture, vertical_fit, fixed_resolution) = (2, 1, 2);
    Props::default()
        .choice("CameraProjectionType", i32::from(height.is_some()))
        .number("OrthoZoom", height.map_or(1.0, |height| height / ORTHO_ZOOM_UNIT))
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
}
