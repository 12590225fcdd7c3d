//! The scene, before and after it is checked.

use std::ops::Deref;

use crate::{Camera, Clip, Image, Material, Mesh, Node, Notes, Properties, Remainder, Result, Skin, Space, validate};

/// Everything in one file, unchecked. Elements refer to each other by index, and keep the source's order.
#[derive(Debug, Clone, Default)]
pub struct RawScene {
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    pub cameras: Vec<Camera>,
    pub clips: Vec<Clip>,
    pub properties: Properties,
    pub source: Source,
    pub remainder: Remainder,
}

/// Where a scene came from.
#[derive(Debug, Clone, Default)]
pub struct Source {
    /// `None` for a scene that was built in memory.
    pub format: Option<Format>,
    /// The file's own unit and axes, so that an export can restore them.
    pub space: Space,
    /// What the remainders hold, and so what an export to any other format loses.
    pub remainder_losses: Notes,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Gltf,
    Fbx,
    Usd,
    Bvh,
}

/// A checked scene. It reads as a [`RawScene`] and changes only through methods that check it again.
#[derive(Debug, Clone)]
pub struct Scene {
    raw: RawScene,
    order: Vec<usize>,
    children: Vec<Vec<usize>>,
}

impl Scene {
    /// Checks `raw`, and says in `notes` what it repaired: weights that do not sum to 1, and rotations of no length.
    pub fn new(mut raw: RawScene, notes: &mut Notes) -> Result<Self> {
        let (order, children) = validate::forest(&raw.nodes)?;
        validate::contents(&raw)?;
        validate::repair(&mut raw, notes);
        Ok(Self { raw, order, children })
    }

    pub fn into_raw(self) -> RawScene {
        self.raw
    }

    /// Adds a clip, or replaces the one with its name. Returns whether it replaced one.
    pub fn set_clip(&mut self, clip: Clip) -> Result<bool> {
        validate::clip(&self.raw, validate::joint_count(&self.raw), &clip)?;
        let known = self.raw.clips.iter().position(|known| !known.name.is_empty() && known.name == clip.name);
        match known {
            Some(index) => self.raw.clips[index] = clip,
            None => self.raw.clips.push(clip),
        }
        Ok(known.is_some())
    }

    /// A copy in another unit and axes, for a writer. Everything else expects [`Space::STANDARD`].
    pub fn in_space(&self, space: Space) -> Self {
        self.changed(|raw| raw.convert_space(Space::STANDARD, space))
    }

    /// A copy with a change that cannot make it invalid.
    pub(crate) fn changed(&self, change: impl FnOnce(&mut RawScene)) -> Self {
        let mut copy = self.clone();
        change(&mut copy.raw);
        copy
    }

    /// Every node, depth first, so parents come before their children.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    pub fn children(&self, node: usize) -> &[usize] {
        &self.children[node]
    }

    /// The node's parent, that one's parent, and so on.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[node].parent, |&node| self.nodes[node].parent)
    }
}

impl Deref for Scene {
    type Target = RawScene;

    fn deref(&self) -> &RawScene {
        &self.raw
    }
}
