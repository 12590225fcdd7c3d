//! Skins and blend shapes.

use glam::{DAffine3, Vec3};
use rigline_scene::{Mesh, Node, Scene, Skin, Skinning};

use super::{
    bind_pose::bound,
    document::{Document, Id},
    geometry::{doubles, numbered},
    properties::Props,
    record::Record,
};

/// For each joint, the world matrix of the node that its skeleton stands on. Blender's older importer misplaces a mesh
/// unless its clusters state that.
pub fn armatures(scene: &Scene) -> Vec<DAffine3> {
    let rest = scene.world(&scene.rest_pose());
    let mut armatures = vec![None; scene.nodes.len()];
    for &index in scene.order() {
        let node = &scene.nodes[index];
        let own = || node.is_joint.then(|| node.parent.map_or(DAffine3::IDENTITY, |parent| rest[parent]));
        armatures[index] = node.parent.and_then(|parent| armatures[parent]).or_else(own);
    }
    armatures.into_iter().map(Option::unwrap_or_default).collect()
}

pub fn write_skin(
    skin: &Skin,
    mesh: &Mesh,
    geometry: Id,
    models: &[Option<Id>],
    armatures: &[DAffine3],
    document: &mut Document,
) {
    let props = Props::default().users(&skin.properties, &mut document.notes);
    let deformer = document.add(("Deformer", "Deformer", "Skin"), &skin.name, |deformer| {
        skinning(deformer.field("Version", 101).child(props).field("Link_DeformAcuracy", 50.0), skin, mesh)
    });
    document.connect(deformer, geometry);
    for ((&joint, &unbind), (vertices, weights)) in
        skin.joints.iter().zip(&skin.inverse_binds).zip(clusters(skin, mesh))
    {
        let cluster = document.add(("Deformer", "SubDeformer", "Cluster"), "", |mut cluster| {
            cluster = cluster.field("Version", 100).child(Record::new("UserData").value("").value(""));
            if !vertices.is_empty() {
                cluster = cluster.field("Indexes", vertices).field("Weights", weights);
            }
            cluster = cluster.field("Transform", unbind * skin.mesh_bind).field("TransformLink", bound(unbind));
            cluster.field("TransformAssociateModel", armatures[joint])
        });
        document.connect(cluster, deformer);
        models[joint].into_iter().for_each(|model| document.connect(model, cluster));
    }
}

fn skinning(deformer: Record, skin: &Skin, mesh: &Mesh) -> Record {
    if skin.skinning == Skinning::Linear {
        return deformer.field("SkinningType", "Linear");
    }
    if mesh.surfaces.iter().all(|surface| surface.dual_quaternion_share.is_empty()) {
        return deformer.field("SkinningType", "DualQuaternion");
    }
    let shares = mesh.surfaces.iter().flat_map(|surface| {
        (0..surface.positions.len())
            .map(|vertex| surface.dual_quaternion_share.get(vertex).map_or(1.0, |&s| f64::from(s)))
    });
    let shares: Vec<f64> = shares.collect();
    let vertices: Vec<i32> = (0..shares.len() as i32).collect();
    deformer.field("SkinningType", "Blend").field("Indexes", vertices).field("BlendWeights", shares)
}

/// For each joint, the vertices that it moves and by how much.
fn clusters(skin: &Skin, mesh: &Mesh) -> Vec<(Vec<i32>, Vec<f64>)> {
    let mut clusters: Vec<(Vec<i32>, Vec<f64>)> = vec![Default::default(); skin.joints.len()];
    for (first, surface) in numbered(mesh) {
        for (influences, vertex) in surface.influences.iter().zip(first..) {
            for influence in influences {
                let (vertices, weights) = &mut clusters[influence.joint as usize];
                match weights.last_mut() {
                    Some(weight) if vertices.last() == Some(&vertex) => *weight += f64::from(influence.weight),
                    _ => {
                        vertices.push(vertex);
                        weights.push(influence.weight.into());
                    }
                }
            }
        }
    }
    clusters
}

/// Returns the channel of each shape.
pub fn write_shapes(node: &Node, mesh: &Mesh, geometry: Id, document: &mut Document) -> Vec<Id> {
    if mesh.shapes.is_empty() {
        return Vec::new();
    }
    let deformer = document.add(("Deformer", "Deformer", "BlendShape"), &mesh.name, |d| d.field("Version", 100));
    document.connect(deformer, geometry);
    let channel = |index: usize| {
        let (name, percent) = (&mesh.shapes[index].name, shape_weight(node, mesh, index) * 100.0);
        let channel = document.add(("Deformer", "SubDeformer", "BlendShapeChannel"), name, |channel| {
            let channel = channel.field("Version", 100).child(Props::default().number("DeformPercent", percent));
            channel.field("DeformPercent", percent).field("FullWeights", vec![100.0_f64])
        });
        let shape = document.add(("Geometry", "Geometry", "Shape"), name, |shape| offsets(shape, mesh, index));
        document.connect(channel, deformer);
        document.connect(shape, channel);
        channel
    };
    (0..mesh.shapes.len()).map(channel).collect()
}

fn shape_weight(node: &Node, mesh: &Mesh, shape: usize) -> f64 {
    node.weights.get(shape).copied().unwrap_or(mesh.shapes[shape].weight)
}

fn offsets(record: Record, mesh: &Mesh, index: usize) -> Record {
    let (mut vertices, mut positions, mut normals) = (Vec::new(), Vec::new(), Vec::new());
    for (first, surface) in numbered(mesh) {
        let shape = &surface.shapes[index];
        vertices.extend(shape.vertices.iter().map(|&vertex| first + vertex as i32));
        positions.extend_from_slice(&shape.positions);
        normals.extend_from_slice(&shape.normals);
        normals.resize(positions.len(), Vec3::ZERO);
    }
    // Importers refuse or drop a shape that names no vertex.
    if vertices.is_empty() {
        (vertices, positions, normals) = (vec![0], vec![Vec3::ZERO], vec![Vec3::ZERO]);
    }
    let record = record.field("Version", 100).field("Indexes", vertices);
    record.field("Vertices", doubles(positions)).field("Normals", doubles(normals))
}
