//! Nodes, skins and cameras.

use glam::{DAffine3, DMat4, DQuat, DVec3, Mat4};
use rigline_scene::{Camera, Error, Mesh, Node, Notes, Projection, Remainder, Result, Skin, Transform};

use super::data::Data;
use crate::{
    extensions::VISIBILITY,
    json::{Element, extension},
    kept,
};

/// How far a matrix may be from its nearest transform, as a share of its scale, before it counts as sheared.
const SHEAR: f64 = 1e-4;

pub fn read_all(elements: Vec<Element>, meshes: &[Mesh], notes: &mut Notes) -> Result<Vec<Node>> {
    let mut parents = vec![None; elements.len()];
    let mut nodes = Vec::with_capacity(elements.len());
    for (index, mut element) in elements.into_iter().enumerate() {
        let children: Vec<usize> = element.take_or_default("children")?;
        for &child in &children {
            let parent = parents.get_mut(child).ok_or_else(|| element.error("has a child that does not exist"))?;
            if let Some(other) = parent.replace(index).filter(|&other| other != index) {
                return Err(Error::invalid(format!("node {child} has two parents, {other} and {index}")));
            }
        }
        nodes.push(node(element, children, meshes, notes)?);
    }
    nodes.iter_mut().zip(parents).for_each(|(node, parent)| node.parent = parent);
    Ok(nodes)
}

fn node(mut element: Element, children: Vec<usize>, meshes: &[Mesh], notes: &mut Notes) -> Result<Node> {
    let name = element.take_name();
    let mut rest = Transform {
        translation: element.take("translation")?.map_or(DVec3::ZERO, DVec3::from_array),
        rotation: element.take("rotation")?.map_or(DQuat::IDENTITY, DQuat::from_array),
        scale: element.take("scale")?.map_or(DVec3::ONE, DVec3::from_array),
    };
    let mut matrix = None;
    if let Some(numbers) = element.take("matrix")?.filter(|numbers| *numbers != DMat4::IDENTITY.to_cols_array()) {
        let stated = DAffine3::from_mat4(DMat4::from_cols_array(&numbers));
        rest = Transform::from_matrix(stated);
        if rest.matrix().abs_diff_eq(stated, SHEAR * rest.scale.abs().max_element()) {
            matrix = Some((numbers, rest));
        } else {
            notes.add("the shear of a node's matrix is dropped: glTF does not allow it", &name);
        }
    }
    let mesh: Option<usize> = element.take("mesh")?;
    let mut weights: Vec<f64> = element.take_or_default("weights")?;
    if !weights.is_empty() {
        weights.resize(mesh.and_then(|mesh| meshes.get(mesh)).map_or(0, |mesh| mesh.shapes.len()), 0.0);
    }
    Ok(Node {
        name,
        rest,
        mesh,
        weights,
        skin: element.take("skin")?,
        camera: element.take("camera")?,
        is_hidden: extension(&element.fields, VISIBILITY).is_some_and(|visibility| visibility["visible"] == false),
        properties: element.take_properties(),
        remainder: Remainder::new(kept::Node { json: element.fields, matrix, children }),
        ..Node::default()
    })
}

pub fn skin(mut element: Element, data: &mut Data) -> Result<Skin> {
    let joints: Vec<usize> = element.take_or_default("joints")?;
    let (mut inverse_binds, mut label) = (vec![DAffine3::IDENTITY; joints.len()], None);
    if let Some(accessor) = element.take("inverseBindMatrices")? {
        let array = data.accessor(accessor)?;
        let matrices =
            array.vectors::<16, [f32; 16]>().ok_or_else(|| element.error("has binds that are not matrices"))?;
        let widen = |numbers| DAffine3::from_mat4(Mat4::from_cols_array(numbers).as_dmat4());
        (inverse_binds, label) = (matrices.iter().take(joints.len()).map(widen).collect(), array.label);
    }
    let (name, properties, skeleton) = (element.take_name(), element.take_properties(), element.take("skeleton")?);
    let remainder = Remainder::new(kept::Skin { json: element.fields, joints: joints.clone(), skeleton, label });
    Ok(Skin { name, joints, inverse_binds, properties, remainder, ..Skin::default() })
}

pub fn camera(mut element: Element) -> Result<Camera> {
    let kind: String = element.need("type")?;
    let mut lens = element.need_part(&kind)?;
    let projection = match kind.as_str() {
        "orthographic" => Projection::Orthographic { half_width: lens.need("xmag")?, half_height: lens.need("ymag")? },
        _ => Projection::Perspective { vertical_fov: lens.need("yfov")?, aspect: lens.take("aspectRatio")? },
    };
    let (near, far) = (lens.need("znear")?, lens.take("zfar")?);
    let (name, properties) = (element.take_name(), element.take_properties());
    element.fields.insert(kind, lens.fields.into());
    Ok(Camera { name, projection, near, far, properties, remainder: Remainder::new(element.fields) })
}
