//! The one place where a scene is checked.

use glam::{DQuat, DVec3, DVec4};

use crate::{
    Attribute, Channel, Clip, Error, FaceMaterials, Limit, Mesh, Node, Notes, Projection, RawScene, Result, Skin,
    Surface, Topology, check_clip_size,
};

/// What is wrong with an element, as the end of a sentence that starts with its name.
type Check = Result<(), &'static str>;

/// Most formats store single precision, which ends at 3e38. This leaves room for a change of unit.
const LARGEST: f64 = 1e30;

fn storable(mut numbers: impl Iterator<Item = f64>) -> Check {
    require(numbers.all(|number| number.abs() <= LARGEST), "has a number over 1e30, which an export could not hold")
}

fn require(holds: bool, fault: &'static str) -> Check {
    if holds { Ok(()) } else { Err(fault) }
}

fn blame(kind: &str, name: &str, index: usize, check: Check) -> Result<()> {
    let label = || if name.is_empty() { index.to_string() } else { format!("`{name}`") };
    check.map_err(|fault| Error::invalid(format!("{kind} {} {fault}", label())))
}

fn within<T>(index: Option<usize>, list: &[T]) -> bool {
    index.is_none_or(|index| index < list.len())
}

/// The nodes in depth-first order, and each node's children.
pub fn forest(nodes: &[Node]) -> Result<(Vec<usize>, Vec<Vec<usize>>)> {
    Limit::NODES.check(nodes.len() as f64, "it has")?;
    let mut children = vec![Vec::new(); nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        blame("node", &node.name, index, require(within(node.parent, nodes), "has a parent that does not exist"))?;
        node.parent.into_iter().for_each(|parent| children[parent].push(index));
    }
    let mut pending: Vec<usize> = (0..nodes.len()).rev().filter(|&index| nodes[index].parent.is_none()).collect();
    let (mut order, mut depths) = (Vec::with_capacity(nodes.len()), vec![0_u32; nodes.len()]);
    while let Some(index) = pending.pop() {
        order.push(index);
        depths[index] = nodes[index].parent.map_or(0, |parent| depths[parent]) + 1;
        pending.extend(children[index].iter().rev());
    }
    for (index, node) in nodes.iter().enumerate() {
        blame("node", &node.name, index, require(depths[index] > 0, "hangs from a cycle of parents"))?;
    }
    Limit::DEPTH.check(depths.into_iter().max().unwrap_or(0).into(), "its hierarchy has")?;
    Ok((order, children))
}

pub fn contents(scene: &RawScene) -> Result<()> {
    for (index, mesh) in scene.meshes.iter().enumerate() {
        let check = mesh.surfaces.iter().try_for_each(|surface| self::surface(scene, mesh, surface));
        blame("mesh", &mesh.name, index, check)?;
        let is_finite = mesh.shapes.iter().all(|shape| shape.weight.is_finite());
        blame("mesh", &mesh.name, index, require(is_finite, "has a blend-shape weight that is not a finite number"))?;
        blame("mesh", &mesh.name, index, require(mesh.cache_frames <= mesh.shapes.len(), "lacks frames of its cache"))?;
        blame("mesh", &mesh.name, index, storable(mesh.shapes.iter().map(|shape| shape.weight)))?;
    }
    let joints_needed: Vec<usize> = scene.meshes.iter().map(joints_needed).collect();
    for (index, node) in scene.nodes.iter().enumerate() {
        blame("node", &node.name, index, self::node(scene, node, &joints_needed))?;
    }
    for (index, skin) in scene.skins.iter().enumerate() {
        blame("skin", &skin.name, index, self::skin(scene, skin))?;
    }
    for (index, material) in scene.materials.iter().enumerate() {
        let has_images = material.textures.values().all(|texture| texture.image < scene.images.len());
        let (colour, glow) = (material.base_colour.abs().element_sum(), material.emissive.abs().element_sum());
        let factors = [colour, glow, material.metallic, material.roughness];
        let is_finite = factors.iter().all(|factor| factor.is_finite());
        let check = require(has_images, "uses an image that does not exist")
            .and(require(is_finite, "has a factor that is not a finite number"))
            .and(storable(factors.into_iter()));
        blame("material", &material.name, index, check)?;
    }
    for (index, camera) in scene.cameras.iter().enumerate() {
        let view = match camera.projection {
            Projection::Perspective { vertical_fov, aspect } => vertical_fov + aspect.unwrap_or(1.0),
            Projection::Orthographic { half_width, half_height } => half_width + half_height,
        };
        let is_finite = (view + camera.near + camera.far.unwrap_or(0.0)).is_finite();
        blame("camera", &camera.name, index, require(is_finite, "has a setting that is not a finite number"))?;
    }
    let joints = joint_count(scene);
    scene.clips.iter().try_for_each(|clip| self::clip(scene, joints, clip))
}

fn joints_needed(mesh: &Mesh) -> usize {
    let influences = mesh.surfaces.iter().flat_map(|surface| surface.influences.iter().flatten());
    influences.map(|influence| influence.joint as usize + 1).max().unwrap_or(0)
}

fn node(scene: &RawScene, node: &Node, joints_needed: &[usize]) -> Check {
    require(node.rest.is_finite(), "has a transform that is not finite")?;
    require(within(node.mesh, &scene.meshes), "shows a mesh that does not exist")?;
    require(within(node.skin, &scene.skins), "uses a skin that does not exist")?;
    require(within(node.camera, &scene.cameras), "holds a camera that does not exist")?;
    require(node.weights.iter().all(|weight| weight.is_finite()), "has a weight that is not a finite number")?;
    storable([node.rest.translation, node.rest.scale].iter().flat_map(DVec3::to_array))?;
    storable(node.weights.iter().copied())?;
    let light = || node.light.iter().flat_map(|light| light.numbers());
    require(light().all(f64::is_finite), "has a light with a setting that is not a finite number")?;
    require(node.weights.is_empty() || node.weights.len() == shape_count(scene, node), "has a weight too many or few")?;
    let fits = |(mesh, skin): (usize, usize)| joints_needed[mesh] <= scene.skins[skin].joints.len();
    require(node.mesh.zip(node.skin).is_none_or(fits), "has vertices weighted to a joint that its skin lacks")
}

fn shape_count(scene: &RawScene, node: &Node) -> usize {
    node.mesh.map_or(0, |mesh| scene.meshes[mesh].shapes.len())
}

fn skin(scene: &RawScene, skin: &Skin) -> Check {
    require(skin.joints.iter().all(|&joint| joint < scene.nodes.len()), "has a joint that does not exist")?;
    require(skin.joints.len() == skin.inverse_binds.len(), "has more or fewer bind matrices than joints")?;
    let matrices = || skin.inverse_binds.iter().chain([&skin.mesh_bind]);
    require(matrices().all(|matrix| matrix.is_finite()), "has a bind matrix that is not finite")?;
    storable(matrices().flat_map(|matrix| matrix.to_cols_array()))
}

fn surface(scene: &RawScene, mesh: &Mesh, surface: &Surface) -> Check {
    let vertices = surface.positions.len();
    require(surface.positions.iter().all(|position| position.is_finite()), "has a vertex that is not finite")?;
    storable(surface.positions.iter().map(|position| position.abs().max_element().into()))?;
    require(surface.corners.iter().all(|&v| (v as usize) < vertices), "has a face on a vertex that does not exist")?;
    let corners_fit = match &surface.topology {
        Topology::Polygons(sizes) => sizes.iter().map(|&size| size as usize).sum::<usize>() == surface.corners.len(),
        _ => surface.corners.len().is_multiple_of(surface.face_size(0)),
    };
    require(corners_fit, "has corners that do not add up to its faces")?;
    let materials_fit = match &surface.materials {
        FaceMaterials::Uniform(material) => within(*material, &scene.materials),
        FaceMaterials::PerFace(all) => {
            all.len() == surface.face_count() && all.iter().all(|&material| within(material, &scene.materials))
        }
    };
    require(materials_fit, "uses a material that does not exist")?;

    require(surface.normals.iter().all(|set| fits(set, surface)), "has normals that do not match its vertices")?;
    require(surface.tangents.iter().all(|set| fits(set, surface)), "has tangents that do not match its vertices")?;
    require(surface.uv_sets.iter().all(|set| fits(set, surface)), "has UVs that do not match its vertices")?;
    require(surface.colour_sets.iter().all(|set| fits(set, surface)), "has colours that do not match its vertices")?;

    let counts = [surface.influences.len(), surface.dual_quaternion_share.len()];
    require(counts.iter().all(|&count| count == 0 || count == vertices), "has weights for only some vertices")?;
    let weights = surface.influences.iter().flatten().map(|influence| &influence.weight);
    require(weights.chain(&surface.dual_quaternion_share).all(|w| w.is_finite()), "has a weight that is not finite")?;

    require(surface.shapes.len() == mesh.shapes.len(), "has parts with different numbers of blend shapes")?;
    surface.shapes.iter().try_for_each(|shape| {
        let count = shape.vertices.len();
        let is_sound = shape.positions.len() == count
            && (shape.normals.is_empty() || shape.normals.len() == count)
            && shape.vertices.iter().all(|&vertex| (vertex as usize) < vertices)
            && shape.positions.iter().all(|offset| offset.is_finite());
        require(is_sound, "has a blend shape that does not match its vertices")?;
        storable(shape.positions.iter().map(|offset| offset.abs().max_element().into()))
    })
}

fn fits<T>(attribute: &Attribute<T>, surface: &Surface) -> bool {
    let count = attribute.values.len();
    match &attribute.by_corner {
        Some(indices) => indices.len() == surface.corners.len() && indices.iter().all(|&i| (i as usize) < count),
        None => count == surface.positions.len(),
    }
}

pub fn joint_count(scene: &RawScene) -> usize {
    let in_skins = scene.skins.iter().map(|skin| skin.joints.len()).max().unwrap_or(0);
    scene.nodes.iter().filter(|node| node.is_joint).count().max(in_skins)
}

pub fn clip(scene: &RawScene, joints: usize, clip: &Clip) -> Result<()> {
    let name = &clip.name;
    if !(clip.start.is_finite() && clip.duration >= 0.0 && clip.rate() > 0.0) {
        return Err(Error::invalid(format!("clip `{name}` has no valid length or frame rate")));
    }
    let stored_keys = clip.tracks.iter().map(|track| track.channel.times().len()).sum();
    check_clip_size(name, clip.duration * clip.rate(), clip.tracks.len().max(joints), stored_keys)?;
    for track in &clip.tracks {
        let Some(node) = scene.nodes.get(track.node) else {
            return Err(Error::invalid(format!("clip `{name}` animates a node that does not exist")));
        };
        let fault = match &track.channel {
            Channel::Translation(curve) | Channel::Scale(curve) => {
                curve.fault().or_else(|| storable(curve.values.iter().flat_map(DVec3::to_array)).err())
            }
            Channel::Rotation(curve) => curve.fault(),
            Channel::Weight { shape, .. } if *shape >= shape_count(scene, node) => Some("drives a missing blend shape"),
            Channel::Weight { curve, .. } => curve.fault().or_else(|| storable(curve.values.iter().copied()).err()),
            Channel::Property { curve, .. } | Channel::Setting { curve, .. } => curve.fault(),
        };
        if let Some(fault) = fault {
            return Err(Error::invalid(format!("in clip `{name}`, a track of node `{}` {fault}", node.name)));
        }
    }
    Ok(())
}

/// Mends what real exporters get wrong and every viewer forgives.
pub fn repair(scene: &mut RawScene, notes: &mut Notes) {
    for &joint in scene.skins.iter().flat_map(|skin| &skin.joints) {
        scene.nodes[joint].is_joint = true;
    }
    for node in &mut scene.nodes {
        let rotation = &mut node.rest.rotation;
        // Rounded quaternions stay as they are, so that they are written back digit for digit.
        if (rotation.length_squared() - 1.0).abs() > 1e-6 {
            *rotation = DVec4::from(*rotation).try_normalize().map(DQuat::from_vec4).unwrap_or_else(|| {
                notes.add("a rotation of zero length is read as no rotation", &node.name);
                DQuat::IDENTITY
            });
        }
    }
    let surfaces = scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.surfaces);
    let off = surfaces.map(|surface| surface.influences.normalise()).sum();
    notes.add_count("vertices whose skin weights did not sum to 1 are normalised", off);
}
