//! Skinned vertices. Each must have a counterpart that stays near it through all the poses.

use glam::{DAffine3, DVec3, Vec3};
use rigline_scene::{Pose, Scene, Surface, Topology};

use super::{
    LEVER, Worst,
    clips::{ClipPair, Moment},
    nearest::Paths,
    nodes::NodePair,
};

/// Vertices times poses spent on plain samples of the clips. Joints at every frame and the test pose do most of the work.
const SAMPLE_BUDGET: usize = 10_000;

/// Each pose takes 24 bytes a vertex, so a scene with more vertices than this is compared in only one pose of its clips.
const HUGE: usize = 1_000_000;

/// The first pose, a few spread over the clips, and those in `telling`.
pub fn moments<'a>(
    scene: &Scene,
    clips: &[ClipPair<'a>],
    telling: impl Iterator<Item = Moment<'a>>,
) -> Vec<Moment<'a>> {
    let vertices: usize = surfaces(scene).map(|(_, surface)| surface.positions.len()).sum();
    let playing: Vec<_> = clips.iter().filter(|clips| clips.leader().is_some()).collect();
    let count = if playing.is_empty() { 0 } else { (SAMPLE_BUDGET / vertices.max(1)).clamp(2, 16) };
    let spread = (0..count).map(|index| {
        let place = (index as f64 + 0.618) / count as f64 * playing.len() as f64;
        playing[place as usize].at(place.fract())
    });
    let in_clips: Vec<_> = match vertices > HUGE {
        true => telling.chain(spread).take(1).collect(),
        false => spread.chain(telling).collect(),
    };
    clips.iter().take(1).map(|clips| clips.at(0.0)).chain(in_clips).collect()
}

/// The vertex of either scene that is farthest from any of the other, and the paths of all. Or else which scene has no
/// faces.
pub fn measure<'a>(
    scenes: [&'a Scene; 2],
    moments: &[Moment<'a>],
    pairs: &[NodePair],
    size: f64,
) -> Result<Option<(Worst<'a>, [Paths; 2])>, &'static str> {
    let shown = scenes.map(shown_vertices);
    match shown.each_ref().map(|shown| shown.contains(&true)) {
        [false, false] => return Ok(None),
        [true, false] => return Err("the meshes are missing"),
        [false, true] => return Err("the meshes are new"),
        [true, true] => {}
    }
    let joints: Vec<NodePair> = pairs.iter().copied().filter(|pair| scenes[0].nodes[pair[0]].is_joint).collect();
    // A format that holds a point cache as such may keep fewer of its frames, where they are the same.
    let sets_caches = !scenes.iter().all(|scene| scene.meshes.iter().any(|mesh| mesh.cache_frames > 0));
    let paths = [0, 1].map(|side| {
        let scene = scenes[side];
        let posed = moments.iter().map(|moment| moment.pose(scene, side)).map(|pose| (scene.world(&pose), pose));
        let test = test_pose(scene, joints.iter().map(|pair| pair[side]), LEVER * size, sets_caches);
        follow(scene, posed.chain([test]), shown[side].len(), moments.len() + 1)
    });
    let farthest = [0, 1].map(|side| {
        let far = paths[side].farthest_from(&paths[1 - side], &shown[side], size as f32);
        let name = name_of(scenes[side], far.vertex);
        Worst { amount: f64::from(far.distance), name, moment: moments.get(far.pose).copied() }
    });
    Ok(Some((farthest[usize::from(farthest[1].amount > farthest[0].amount)], paths)))
}

/// Shifts each of `joints` its own way and sets every blend shape, so that a wrong weight shows though no clip uses it.
fn test_pose(
    scene: &Scene,
    joints: impl Iterator<Item = usize>,
    reach: f64,
    sets_caches: bool,
) -> (Vec<DAffine3>, Pose) {
    let mut pose = scene.rest_pose();
    for (weights, node) in pose.weights.iter_mut().zip(&scene.nodes) {
        let left_out = node.mesh.filter(|_| !sets_caches).map_or(0, |mesh| scene.meshes[mesh].cache_frames);
        weights.iter_mut().rev().skip(left_out).for_each(|weight| *weight = 1.0);
    }
    let mut shifts = vec![None; scene.nodes.len()];
    for (index, joint) in joints.enumerate() {
        // Multiples of these three fill a cube evenly.
        let scattered = (DVec3::new(0.819_172_513, 0.671_043_607, 0.549_700_478) * (index + 1) as f64).fract();
        shifts[joint] = Some((scattered - 0.5) * 2.0 * reach);
    }
    let mut world = scene.world(&pose);
    for &node in scene.order() {
        shifts[node] = shifts[node].or_else(|| shifts[scene.nodes[node].parent?]);
        world[node].translation += shifts[node].unwrap_or_default();
    }
    (world, pose)
}

fn follow(scene: &Scene, posed: impl Iterator<Item = (Vec<DAffine3>, Pose)>, vertices: usize, poses: usize) -> Paths {
    let mut points = vec![Vec3::ZERO; vertices * poses];
    for (index, (world, pose)) in posed.enumerate() {
        let mut slots = points.iter_mut().skip(index).step_by(poses);
        for surface in (0..scene.nodes.len()).flat_map(|node| scene.deform(node, &pose, &world)) {
            surface.iter().zip(&mut slots).for_each(|(point, slot)| *slot = point.as_vec3());
        }
    }
    Paths::new(points, poses)
}

fn surfaces(scene: &Scene) -> impl Iterator<Item = (&str, &Surface)> {
    let meshes = scene.nodes.iter().filter_map(|node| Some((node, &scene.meshes[node.mesh?])));
    meshes.flat_map(|(node, mesh)| {
        let name = if node.name.is_empty() { &mesh.name } else { &node.name };
        mesh.surfaces.iter().map(move |surface| (name.as_str(), surface))
    })
}

/// For each vertex, whether a triangle uses it. A writer may leave the others out.
fn shown_vertices(scene: &Scene) -> Vec<bool> {
    let mut shown = Vec::new();
    for (_, surface) in surfaces(scene) {
        let first = shown.len();
        shown.resize(first + surface.positions.len(), false);
        let mut show = |corner: usize| shown[first + surface.corners[corner] as usize] = true;
        match surface.topology {
            Topology::Triangles => (0..surface.corners.len()).for_each(show),
            _ => surface.triangles().into_iter().flat_map(|(_, corners)| corners).for_each(&mut show),
        }
    }
    shown
}

fn name_of(scene: &Scene, vertex: usize) -> &str {
    let mut end = 0;
    let owner = surfaces(scene).find(|(_, surface)| {
        end += surface.positions.len();
        vertex < end
    });
    owner.map_or("", |(name, _)| name)
}
