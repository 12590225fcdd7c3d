//! Geometry: polygons, their attributes and blend shapes.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4};

use crate::{Influences, Properties, Remainder};

/// Geometry that any number of nodes may show.
#[derive(Debug, Clone, Default)]
pub struct Mesh {
    pub name: String,
    /// One for an FBX or USD mesh; one a primitive for glTF.
    pub surfaces: Vec<Surface>,
    pub shapes: Vec<BlendShape>,
    /// How many of `shapes`, at the end, are the frames of a point cache. A clip fades from each to the next.
    pub cache_frames: usize,
    pub properties: Properties,
    pub remainder: Remainder,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct BlendShape {
    pub name: String,
    /// At rest. 1 is the full shape.
    pub weight: f64,
}

/// Vertices and the faces between them. A *corner* is one use of a vertex by a face.
#[derive(Debug, Clone, Default)]
pub struct Surface {
    pub positions: Vec<Vec3>,
    /// The vertex of each corner. Faces wind counter-clockwise.
    pub corners: Vec<u32>,
    pub topology: Topology,
    pub materials: FaceMaterials,
    pub normals: Option<Attribute<Vec3>>,
    /// W is the sign of the bitangent.
    pub tangents: Option<Attribute<Vec4>>,
    /// (0, 0) is the image's top left, as in glTF. FBX and USD count V from the bottom.
    pub uv_sets: Vec<Attribute<Vec2>>,
    /// Linear RGBA. A material says which set tints it. Faces with no material show the first.
    pub colour_sets: Vec<Attribute<Vec4>>,
    /// Empty, or one entry a vertex.
    pub influences: Influences,
    /// Empty, or for each vertex how much of a dual-quaternion skin is not linear, from 0 to 1.
    pub dual_quaternion_share: Vec<f32>,
    /// One for each of the mesh's blend shapes.
    pub shapes: Vec<ShapeOffsets>,
    pub remainder: Remainder,
}

/// How corners are grouped into faces.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Topology {
    #[default]
    Triangles,
    /// The number of corners of each face.
    Polygons(Vec<u32>),
    Lines,
    Points,
}

/// Indices into the scene's materials.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FaceMaterials {
    Uniform(Option<usize>),
    PerFace(Vec<Option<usize>>),
}

impl Default for FaceMaterials {
    fn default() -> Self {
        Self::Uniform(None)
    }
}

impl FaceMaterials {
    pub fn of(&self, face: usize) -> Option<usize> {
        match self {
            Self::Uniform(material) => *material,
            Self::PerFace(materials) => materials[face],
        }
    }
}

/// A value for each vertex or for each corner.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Attribute<T> {
    pub name: String,
    pub values: Vec<T>,
    /// For each corner, an index into `values`. Without it, `values` has one entry a vertex.
    pub by_corner: Option<Vec<u32>>,
}

impl<T> Attribute<T> {
    pub fn per_vertex(values: Vec<T>) -> Self {
        Self { name: String::new(), values, by_corner: None }
    }

    /// Where in `values` a corner of `surface` has its value.
    pub fn index(&self, surface: &Surface, corner: usize) -> usize {
        self.by_corner.as_ref().unwrap_or(&surface.corners)[corner] as usize
    }
}

/// What one blend shape adds to the vertices that it moves.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ShapeOffsets {
    pub vertices: Vec<u32>,
    /// One for each of `vertices`.
    pub positions: Vec<Vec3>,
    /// Empty, or one for each of `vertices`.
    pub normals: Vec<Vec3>,
}

impl Surface {
    pub fn face_count(&self) -> usize {
        match &self.topology {
            Topology::Polygons(sizes) => sizes.len(),
            _ => self.corners.len() / self.face_size(0),
        }
    }

    /// The corners of each face, line or point.
    pub fn faces(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.face_count()).scan(0, |end, face| {
            let start = *end;
            *end += self.face_size(face);
            Some(start..*end)
        })
    }

    /// Every face cut into triangles, each as its face and three corners. Lines and points give none.
    pub fn triangles(&self) -> Vec<(usize, [usize; 3])> {
        let mut triangles = Vec::with_capacity(self.corners.len() / 2);
        for (face, corners) in self.faces().enumerate().filter(|(_, corners)| corners.len() >= 3) {
            let first = corners.start;
            match self.cut_concave(corners.clone()) {
                Some(cut) => triangles.extend(cut.into_iter().map(|triangle| (face, triangle.map(|c| first + c)))),
                None => triangles.extend((first + 1..corners.end - 1).map(|c| (face, [first, c, c + 1]))),
            }
        }
        triangles
    }

    /// Winds each face the other way from its first corner.
    pub fn flip_faces(&mut self) {
        let faces: Vec<_> = self.faces().collect();
        let lists = (self.normals.iter_mut().map(|set| &mut set.by_corner))
            .chain(self.tangents.iter_mut().chain(&mut self.colour_sets).map(|set| &mut set.by_corner))
            .chain(self.uv_sets.iter_mut().map(|set| &mut set.by_corner));
        for list in lists.flatten().chain([&mut self.corners]) {
            for face in &faces {
                // The surface may not be checked yet, so a face may lie beyond its list.
                list.get_mut(face.start + 1..face.end).into_iter().for_each(<[u32]>::reverse);
            }
        }
    }

    pub(crate) fn face_size(&self, face: usize) -> usize {
        match &self.topology {
            Topology::Triangles => 3,
            Topology::Polygons(sizes) => sizes[face] as usize,
            Topology::Lines => 2,
            Topology::Points => 1,
        }
    }

    /// Triangles for a face that a fan would not cover, counted from its first corner.
    pub fn cut_concave(&self, corners: Range<usize>) -> Option<Vec<[usize; 3]>> {
        let count = corners.len();
        if count == 3 {
            return None;
        }
        let point = |i: usize| self.positions[self.corners[corners.start + i] as usize].as_dvec3();
        let area = |[a, b, c]: [usize; 3]| (point(b) - point(a)).cross(point(c) - point(a));
        let fan = || (1..count - 1).map(|i| area([0, i, i + 1]));
        let normal = fan().sum::<glam::DVec3>().try_normalize()?;
        if fan().all(|area| area.dot(normal) >= 0.0) {
            return None;
        }
        let (u, v) = normal.any_orthonormal_pair();
        let flat: Vec<f64> = (0..count).flat_map(|i| [point(i).dot(u), point(i).dot(v)]).collect();
        let cut = earcutr::earcut(&flat, &[], 2).ok().filter(|cut| !cut.is_empty())?;
        let wound = |&[a, b, c]: &[usize; 3]| if area([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] };
        Some(cut.as_chunks().0.iter().map(wound).collect())
    }
}
