//! Skin weights, in sets of four.

use rigline_scene::{Error, Influence, Mesh, Notes, Result, Surface};

use crate::array::{Array, Component};

/// How many of a mesh's vertices have a joint.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    None,
    Some,
    All,
}

/// Counts only the vertices that faces use.
pub fn coverage(mesh: &Mesh) -> Coverage {
    let (mut has_bound, mut has_loose) = (false, false);
    for surface in &mesh.surfaces {
        let mut is_used = vec![false; surface.positions.len()];
        surface.corners.iter().for_each(|&vertex| is_used[vertex as usize] = true);
        for (vertex, _) in (0..).zip(is_used).filter(|(_, is_used)| *is_used) {
            let is_bound = influences(surface, vertex).iter().any(|influence| influence.weight > 0.0);
            *if is_bound { &mut has_bound } else { &mut has_loose } = true;
        }
    }
    match (has_bound, has_loose) {
        (false, _) => Coverage::None,
        (true, true) => Coverage::Some,
        (true, false) => Coverage::All,
    }
}

/// The joints and weights of `vertices`. One without any is given to `fallback`.
pub fn sets(surface: &Surface, vertices: &[u32], fallback: u32, notes: &mut Notes) -> Result<Vec<[Array; 2]>> {
    let most = vertices.iter().map(|&vertex| influences(surface, vertex).len()).max().unwrap_or(0);
    let mut sets = vec![(vec![0; vertices.len() * 4], vec![0.0; vertices.len() * 4]); most.div_ceil(4).max(1)];
    let (mut legal, mut negative) = (Vec::new(), 0);
    for (row, &vertex) in vertices.iter().enumerate() {
        let given = influences(surface, vertex);
        negative += usize::from(given.iter().any(|influence| influence.weight < 0.0));
        legal.clear();
        legal.extend(given.iter().filter(|influence| influence.weight > 0.0));
        tidy(&mut legal, fallback);
        for (place, influence) in legal.iter().enumerate() {
            let ((joints, weights), at) = (&mut sets[place / 4], row * 4 + place % 4);
            (joints[at], weights[at]) = (influence.joint, influence.weight);
        }
    }
    notes.add_count("vertices lose their negative skin weights: glTF does not allow them", negative);
    let component = match sets.iter().flat_map(|(joints, _)| joints).max() {
        Some(0x1_0000..) => return Err(Error::new("a skin has more than glTF's 65536 joints", "split the mesh")),
        Some(0x100..) => Component::U16,
        _ => Component::U8,
    };
    Ok(sets.iter().map(|(j, w)| [Array::from_integers(component, 4, j), Array::from_floats(4, w)]).collect())
}

fn influences(surface: &Surface, vertex: u32) -> &[Influence] {
    if surface.influences.is_empty() { &[] } else { surface.influences.of(vertex as usize) }
}

/// Leaves each joint once, with weights that sum to 1.
fn tidy(influences: &mut Vec<Influence>, fallback: u32) {
    if influences.is_empty() {
        influences.push(Influence { joint: fallback, weight: 1.0 });
    }
    let has_repeat = |all: &[Influence]| (1..all.len()).any(|i| all[..i].iter().any(|e| e.joint == all[i].joint));
    if influences.len() > 4 || has_repeat(influences) {
        influences.sort_by_key(|influence| influence.joint);
        influences.dedup_by(|later, first| {
            let is_repeat = later.joint == first.joint;
            first.weight += if is_repeat { later.weight } else { 0.0 };
            is_repeat
        });
        // Many engines read only the first set.
        influences.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    }
    let sum: f64 = influences.iter().map(|influence| f64::from(influence.weight)).sum();
    if (sum - 1.0).abs() > 1e-7 {
        influences.iter_mut().for_each(|influence| influence.weight = (f64::from(influence.weight) / sum) as f32);
    }
}
