use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3};
use proptest::prelude::*;
use rigline_scene::{Surface, Topology};

use crate::{rotations, seeded};

#[test]
fn only_faces_with_three_corners_or_more_give_triangles() {
    let mut surface = Surface {
        positions: vec![Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y],
        corners: vec![0, 1, 0, 1, 2, 3],
        topology: Topology::Polygons(vec![2, 0, 4]),
        ..Surface::default()
    };
    assert_eq!(surface.triangles(), [(2, [2, 3, 4]), (2, [2, 4, 5])]);
    surface.topology = Topology::Lines;
    assert_eq!((surface.face_count(), surface.triangles().len()), (3, 0));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn triangles_cover_a_concave_face_and_face_its_way(
        radii in prop::collection::vec(0.2..3.0f64, 4..14),
        rotation in rotations(),
    ) {
        let count = radii.len();
        let flat: Vec<DVec2> = (0..count).map(|i| DVec2::from_angle(TAU * i as f64 / count as f64) * radii[i]).collect();
        let surface = Surface {
            positions: flat.iter().map(|point| (rotation * point.extend(0.0)).as_vec3()).collect(),
            corners: (0..count as u32).collect(),
            topology: Topology::Polygons(vec![count as u32]),
            ..Surface::default()
        };
        let mut covered = 0.0;
        for (_, corners) in surface.triangles() {
            let [a, b, c] = corners.map(|corner| surface.positions[corner].as_dvec3());
            let area = (b - a).cross(c - a).dot(rotation * DVec3::Z);
            prop_assert!(area > -1e-5);
            covered += area;
        }
        let whole: f64 = (0..count).map(|i| flat[i].perp_dot(flat[(i + 1) % count])).sum();
        prop_assert!((covered - whole).abs() < 1e-4);
    }
}
