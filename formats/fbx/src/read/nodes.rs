//! The node tree and what its nodes hold besides meshes.

use glam::DVec3;
use rigline_scene::{Camera, Node, Notes, Projection, RawScene, Remainder};
use ufbx::{ElementType, InheritMode, ProjectionMode};

use super::{lights, properties, transform, vector};
use crate::{
    inherit::Inherit,
    kept::{self, Property},
    placement::Placement,
};

/// How the names start of a node's properties that an export to FBX states again.
const KEPT: [&str; 10] = [
    "Show",
    "Visibility Inheritance",
    "LODBox",
    "PreferedAngle",
    "RotationStiffness",
    "RotationMin",
    "RotationMax",
    "TranslationActive",
    "TranslationMin",
    "TranslationMax",
];

/// The file's nodes that the scene has, in the file's order.
pub struct NodeIndex<'a> {
    pub nodes: Vec<&'a ufbx::Node>,
    /// By ufbx's number for a node.
    indices: Vec<Option<usize>>,
}

impl<'a> NodeIndex<'a> {
    pub fn new(file: &'a ufbx::Scene) -> Self {
        let mut nodes: Vec<_> = file.nodes.into_iter().filter(|node| !node.is_root && !is_viewport(node)).collect();
        nodes.sort_by_key(|node| node.element.element_id);
        let mut indices = vec![None; file.nodes.len()];
        nodes.iter().enumerate().for_each(|(index, node)| indices[node.element.typed_id as usize] = Some(index));
        Self { nodes, indices }
    }

    pub fn of(&self, node: &ufbx::Node) -> Option<usize> {
        self.indices[node.element.typed_id as usize]
    }

    pub fn parents_first(&self, file: &ufbx::Scene) -> Vec<usize> {
        file.nodes.into_iter().filter_map(|node| self.of(node)).collect()
    }
}

/// MotionBuilder and old exporters save the editor's own cameras with every scene.
fn is_viewport(node: &ufbx::Node) -> bool {
    let is_producer = node.camera.is_some() && node.element.name.starts_with("Producer ");
    node.children.is_empty() && (is_producer || node.attrib_type == ElementType::CameraSwitcher)
}

pub fn read(index: &NodeIndex, scene: &mut RawScene) {
    for node in &index.nodes {
        let name = node.element.name.to_string();
        let losses = &mut scene.source.remainder_losses;
        let light = node.light.as_deref().filter(|_| node.mesh.is_none() && node.camera.is_none());
        let light = light.map(|light| Box::new(lights::read(light, &name, losses)));
        let remainder = Remainder::new(kept(node, losses));
        let lens = node.camera.as_deref().filter(|_| node.mesh.is_none());
        scene.cameras.extend(lens.map(camera));
        scene.nodes.push(Node {
            name,
            parent: node.parent.as_deref().and_then(|parent| index.of(parent)),
            rest: transform(node.local_transform),
            is_joint: node.bone.is_some(),
            camera: lens.map(|_| scene.cameras.len() - 1),
            light,
            is_hidden: !node.visible,
            properties: properties::read(&node.element.props),
            remainder,
            ..Node::default()
        });
    }
}

fn kept(node: &ufbx::Node, losses: &mut Notes) -> kept::Node {
    let (name, parent) = (&node.element.name, node.parent.as_deref());
    let is_kept = |prop: &&ufbx::Prop| {
        let is_off = prop.name.starts_with("Rotation") && !node.use_rotation_space;
        !properties::is_users(prop) && !is_off && KEPT.iter().any(|start| prop.name.starts_with(start))
    };
    let properties: Vec<_> = node.element.props.props.iter().filter(is_kept).filter_map(Property::new).collect();
    let is_limit =
        |one: &Property| one.name.ends_with(['X', 'Y', 'Z']) && one.name.contains('M') && one.numbers == [1.0];
    if properties.iter().any(is_limit) {
        losses.add("the limits of joints and nodes are dropped", name);
    }
    let inherits = properties::number(&node.element.props, "Visibility Inheritance") != Some(0.0);
    if !inherits && node.visible && parent.is_some_and(|parent| !parent.visible) {
        losses.add("a node that ignores its parent's visibility is hidden with it", name);
    }
    let subclass = match node.attrib_type {
        ElementType::Light => Some("Light"),
        ElementType::Camera => Some("Camera"),
        ElementType::Bone => Some("LimbNode"),
        ElementType::LodGroup => {
            losses.add("level-of-detail groups become plain groups, with every level showing", name);
            Some("LodGroup")
        }
        _ => None,
    };
    // The levels are in the order of their connections, which need not be that of the nodes.
    let group = parent.filter(|parent| parent.attrib_type == ElementType::LodGroup);
    let is_own = |link: &ufbx::Connection| link.src.element_id == node.element.element_id;
    kept::Node {
        placement: placement(node),
        properties,
        attribute: subclass.zip(node.attrib.as_deref()).map(|(subclass, it)| (subclass, Property::all(&it.props))),
        level: group.and_then(|group| group.element.connections_dst.iter().position(is_own)),
    }
}

fn placement(node: &ufbx::Node) -> Placement {
    let find = |name| properties::vector(&node.element.props, name).unwrap_or(DVec3::ZERO);
    let if_active = |name| if node.use_rotation_space { find(name) } else { DVec3::ZERO };
    Placement {
        rotation_offset: find("RotationOffset"),
        rotation_pivot: find("RotationPivot"),
        scaling_offset: find("ScalingOffset"),
        scaling_pivot: find("ScalingPivot"),
        pre_rotation: if_active("PreRotation"),
        post_rotation: if_active("PostRotation"),
        order: if node.use_rotation_space { node.rotation_order as usize } else { 0 },
        angles: vector(node.euler_rotation),
        inherit: match node.inherit_mode {
            InheritMode::Normal => Inherit::Plain,
            InheritMode::IgnoreParentScale => Inherit::Compensated,
            InheritMode::ComponentwiseScale => Inherit::ByAxis,
        },
    }
}

fn camera(camera: &ufbx::Camera) -> Camera {
    let (view, size) = (camera.field_of_view_tan, camera.orthographic_size);
    let projection = match camera.projection_mode {
        ProjectionMode::Perspective => Projection::Perspective {
            vertical_fov: Some(2.0 * view.y.atan()).filter(|angle| *angle > 0.0).unwrap_or(40_f64.to_radians()),
            aspect: Some(view.x / view.y).filter(|aspect| aspect.is_normal()),
        },
        ProjectionMode::Orthographic => {
            Projection::Orthographic { half_width: size.x / 2.0, half_height: size.y / 2.0 }
        }
    };
    Camera {
        name: camera.element.name.to_string(),
        projection,
        near: camera.near_plane,
        far: Some(camera.far_plane).filter(|far| *far > camera.near_plane),
        properties: properties::read(&camera.element.props),
        remainder: Remainder::default(),
    }
}
