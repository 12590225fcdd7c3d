//! What a mesh says about its shading and subdivision beyond its normals. Only an export to FBX keeps it.

use rigline_scene::{Mesh, Notes, Remainder};
use ufbx::{SubdivisionBoundary, SubdivisionDisplayMode};

use super::smoothing_groups::Groups;
use crate::kept::Edges;

/// `mesh` was made from `source`. What it loses in any format goes to `notes`, and what only FBX keeps to `losses`.
pub fn keep(source: &ufbx::Mesh, groups: &Groups, mesh: &mut Mesh, notes: &mut Notes, losses: &mut Notes) {
    let edges = read(source, groups.get(&source.element.typed_id));
    let lacks_groups = edges.smoothing_groups.is_empty() && source.face_smoothing.contains(&true);
    if lacks_groups {
        notes.add(SMOOTHING, &mesh.name);
    }
    match &mut mesh.surfaces[..] {
        [surface] if edges.fits(surface) => {
            note(source, &edges, &mesh.name, losses);
            surface.remainder = Remainder::new(edges);
        }
        _ => note(source, &edges, &mesh.name, notes),
    }
}

const SMOOTHING: &str = "smoothing groups are dropped, so hard and soft edges live on only in the normals";

fn read(mesh: &ufbx::Mesh, groups: Option<&Vec<i32>>) -> Edges {
    let has_edges = mesh.edge_smoothing.len() + mesh.edge_crease.len() + mesh.edge_visibility.len() > 0;
    let ends = |edge: &ufbx::Edge| [edge.a, edge.b].map(|corner| mesh.vertex_indices[corner as usize]);
    let creases = &mesh.vertex_crease;
    let mut vertex_creases = vec![0.0; if creases.exists { mesh.num_vertices } else { 0 }];
    for (&vertex, &index) in mesh.vertex_indices.iter().zip(creases.indices.iter()) {
        if let Some((slot, crease)) = vertex_creases.get_mut(vertex as usize).zip(creases.values.get(index as usize)) {
            *slot = *crease;
        }
    }
    let mut subdivision = Vec::new();
    if mesh.subdivision_display_mode != SubdivisionDisplayMode::Disabled {
        subdivision.extend([
            ("Smoothness", mesh.subdivision_display_mode as i32),
            ("PreviewDivisionLevels", mesh.subdivision_preview_levels as i32),
            ("RenderDivisionLevels", mesh.subdivision_render_levels as i32),
        ]);
        // ufbx counts the rules from 1.
        let rule = Some(mesh.subdivision_boundary).filter(|rule| *rule != SubdivisionBoundary::Default);
        subdivision.extend(rule.map(|rule| ("BoundaryRule", rule as i32 - 1)));
    }
    Edges {
        vertex_count: mesh.num_vertices,
        face_count: mesh.num_faces,
        ends: mesh.edges.iter().take_while(|_| has_edges).map(ends).collect(),
        is_soft: mesh.edge_smoothing.to_vec(),
        is_visible: mesh.edge_visibility.to_vec(),
        creases: mesh.edge_crease.to_vec(),
        vertex_creases,
        smoothing_groups: groups.cloned().unwrap_or_default(),
        is_hole: mesh.face_hole.to_vec(),
        subdivision,
    }
}

fn note(source: &ufbx::Mesh, edges: &Edges, name: &str, notes: &mut Notes) {
    // A mesh that is all smooth or all flat loses nothing, if it has normals.
    let is_mixed = edges.is_soft.windows(2).any(|pair| pair[0] != pair[1])
        || edges.smoothing_groups.windows(2).any(|pair| pair[0] != pair[1]);
    let is_smooth = edges.is_soft.contains(&true) || edges.smoothing_groups.iter().any(|&bits| bits != 0);
    let has_creases = edges.creases.iter().chain(&edges.vertex_creases).any(|&crease| crease > 0.0);
    let lost = [
        (SMOOTHING, is_mixed || is_smooth && source.vertex_normal.values.is_empty()),
        ("subdivision creases are dropped", has_creases),
        ("faces that are marked as holes become ordinary faces", edges.is_hole.contains(&true)),
        ("subdivision surfaces become their control meshes", !edges.subdivision.is_empty()),
    ];
    lost.into_iter().filter(|(_, is_lost)| *is_lost).for_each(|(message, _)| notes.add(message, name));
}
