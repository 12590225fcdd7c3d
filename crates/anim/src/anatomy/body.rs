//! From the rig as it hangs to the body as it moves.

use glam::{DAffine3, DVec3};
use rigline_scene::Scene;

use super::{Anatomy, Control, Overrides, Point, Tree, bounds, limbs, names, size, sketch::Sketch, symmetry};

/// A control this near a point, in body sizes, is its IK target.
const ON_TARGET: f64 = 2e-3;

pub fn assemble(scene: &Scene, sketch: &Sketch, forward: DVec3) -> Anatomy {
    let (_, placed) = body_space(&sketch.positions(), &sketch.tree, forward);
    let mut parents = sketch.tree.parents().to_vec();
    for (foot, leg) in limbs::loose_feet(&placed, &sketch.tree) {
        parents[foot] = Some(leg);
    }
    let (root, floor_roots) = descend_to_body(sketch, &placed, &mut parents);
    let (tree, marks) = Tree::below(root, &parents);
    let marks: Vec<_> = marks.into_iter().map(|mark| &sketch.marks[mark]).collect();
    let positions: Vec<DVec3> = marks.iter().map(|mark| mark.position).collect();
    let (to_body, rest) = body_space(&positions, &tree, forward);

    let (twins, halving) = (symmetry::twins(&rest, &tree), limbs::halving_joints(&rest, &tree));
    let point = |index: usize| {
        let (node, parent) = (marks[index].node, tree.parent(index).map(|parent| marks[parent].node));
        Point {
            node,
            tip: marks[index].tip,
            rest: rest[index],
            twin: twins[index],
            deforms: marks[index].deforms,
            is_detached: parent.is_some_and(|parent| parent != node && scene.ancestors(node).all(|a| a != parent)),
            is_twist: halving.contains(&index) || names::mentions(&scene.nodes[node].name, &["twist", "roll"]),
        }
    };
    let points: Vec<Point> = (0..tree.len()).map(point).collect();

    let control = |&(node, position): &(usize, DVec3)| {
        let position = to_body.transform_point3(position);
        Control { node, follows: rest.iter().position(|point| point.distance(position) < ON_TARGET) }
    };
    let floor_roots = floor_roots.into_iter().map(|mark| Control { node: sketch.marks[mark].node, follows: None });
    Anatomy {
        controls: floor_roots.chain(sketch.controls.iter().map(control)).collect(),
        legs: limbs::legs(&rest, &tree),
        floor: sketch.lowest_vertex.unwrap_or(bounds(positions).0.y),
        points,
        tree,
        to_body,
        is_facing_doubtful: false,
        overrides: Overrides::default(),
    }
}

/// The map from the world to body space, and the points under it.
fn body_space(positions: &[DVec3], tree: &Tree, forward: DVec3) -> (DAffine3, Vec<DVec3>) {
    let map = |matrix: DAffine3| positions.iter().map(|&p| matrix.transform_point3(p)).collect::<Vec<_>>();
    let turn = DAffine3::from_rotation_y(-forward.x.atan2(forward.z));
    let scaled = DAffine3::from_scale(DVec3::splat(size(map(turn)).recip())) * turn;
    let points = map(scaled);
    let (low, high) = bounds(points.iter().copied());
    let origin = DVec3::new(symmetry::mirror_plane(&points, tree).0, low.y, (low.z + high.z) / 2.0);
    let to_body = DAffine3::from_translation(-origin) * scaled;
    (to_body, map(to_body))
}

/// Steps down past roots that only carry the body about, and hangs their other children from the body's own root.
/// Returns that root and those passed.
fn descend_to_body(sketch: &Sketch, points: &[DVec3], parents: &mut [Option<usize>]) -> (usize, Vec<usize>) {
    let (mut root, mut passed) = (0, Vec::new());
    let low = 0.12 * limbs::stature(points);
    // Summed, or a long chain of short bones would pass for a stack of roots.
    let mut stem_length = 0.0;
    loop {
        let (tree, marks) = Tree::below(root, parents);
        let sizes = tree.sizes();
        let Some(&main) = tree.children(0).iter().rev().max_by_key(|&&child| sizes[child]) else { break };
        let (here, below) = (points[root], points[marks[main]]);
        let is_on_floor = here.y < low && below.y - here.y > low;
        stem_length = if is_on_floor { 0.0 } else { stem_length + here.distance(below) };
        let is_stem = tree.children(0).len() == 1 && (sketch.lowest_vertex.is_some() || stem_length < 0.02);
        let only_carries = !sketch.marks[root].deforms && (is_on_floor || is_stem);
        let remaining = marks[1..].iter().map(|&mark| points[mark]);
        if !only_carries || sizes[main] < 3 || sizes[main] * 5 < (tree.len() - 1) * 3 || size(remaining) < 0.01 {
            break;
        }
        tree.children(0).iter().for_each(|&child| parents[marks[child]] = Some(marks[main]));
        parents[marks[main]] = None;
        passed.push(std::mem::replace(&mut root, marks[main]));
    }
    (root, passed)
}
