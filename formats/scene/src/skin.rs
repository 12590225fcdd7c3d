//! Skins and vertex weights.

use glam::DAffine3;

use crate::{Properties, Remainder};

/// Binds meshes to joints. A joint moves a vertex `v` to `world(joint) · inverse_bind · mesh_bind · v`, whatever the
/// mesh's own node does. A skin that no node uses still gives its joints a bind pose.
#[derive(Debug, Clone, Default)]
pub struct Skin {
    pub name: String,
    /// Node indices.
    pub joints: Vec<usize>,
    /// For each joint, the inverse of its world matrix in the bind pose.
    pub inverse_binds: Vec<DAffine3>,
    /// The mesh's world matrix in the bind pose. glTF has none, which is the identity.
    pub mesh_bind: DAffine3,
    pub skinning: Skinning,
    pub properties: Properties,
    pub remainder: Remainder,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Skinning {
    #[default]
    Linear,
    /// Mixed with linear skinning where a surface has [`Surface::dual_quaternion_share`](crate::Surface).
    DualQuaternion,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Influence {
    /// An index into [`Skin::joints`].
    pub joint: u32,
    pub weight: f32,
}

/// Any number of influences for each vertex. A vertex with none follows its mesh's node.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Influences {
    /// Where each vertex's influences end in `all`.
    ends: Vec<usize>,
    all: Vec<Influence>,
}

impl Influences {
    /// Adds the next vertex. Weights of zero are left out.
    pub fn push(&mut self, influences: impl IntoIterator<Item = Influence>) {
        self.all.extend(influences.into_iter().filter(|influence| influence.weight != 0.0));
        self.ends.push(self.all.len());
    }

    /// The number of vertices.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn of(&self, vertex: usize) -> &[Influence] {
        &self.all[self.range(vertex)]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Influence]> {
        (0..self.len()).map(|vertex| self.of(vertex))
    }

    /// The most influences on one vertex.
    pub fn most(&self) -> usize {
        self.iter().map(<[_]>::len).max().unwrap_or(0)
    }

    /// Makes each vertex's weights sum to 1, and counts the vertices that were off by more than rounding.
    pub(crate) fn normalise(&mut self) -> usize {
        let mut off = 0;
        for vertex in 0..self.len() {
            let range = self.range(vertex);
            let influences = &mut self.all[range];
            let sum: f32 = influences.iter().map(|influence| influence.weight).sum();
            if sum > 0.0 && (sum - 1.0).abs() > 1e-6 {
                influences.iter_mut().for_each(|influence| influence.weight /= sum);
                off += usize::from((sum - 1.0).abs() > 0.01);
            }
        }
        off
    }

    fn range(&self, vertex: usize) -> std::ops::Range<usize> {
        vertex.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[vertex]
    }
}

impl<I: IntoIterator<Item = Influence>> FromIterator<I> for Influences {
    fn from_iter<T: IntoIterator<Item = I>>(vertices: T) -> Self {
        let mut influences = Self::default();
        vertices.into_iter().for_each(|vertex| influences.push(vertex));
        influences
    }
}
