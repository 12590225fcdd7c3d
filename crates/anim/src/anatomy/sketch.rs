//! The first look at a rig: which nodes carry the body, and where its bones end.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use rigline_base::error::{Error, Result};
use rigline_scene::{Limit, Scene};

use super::{
    Overrides, Role, Tree,
    lexicon::{Name, Word},
    nearby::Nearby,
    size, skeleton,
    skinned::{self, SkinnedVertices},
};

/// Joints this close, as a share of the rig's size, are in the same place.
const SAME_PLACE: f64 = 1e-3;

/// A joint or the end of a bone, in the world.
#[derive(Debug, Clone)]
pub struct Mark {
    pub node: usize,
    pub tip: Option<DVec3>,
    pub position: DVec3,
    pub deforms: bool,
}

pub struct Sketch {
    pub marks: Vec<Mark>,
    /// As the nodes hang, but for further roots, which hang from the first.
    pub tree: Tree,
    /// The joints that were left out, and their positions.
    pub controls: Vec<(usize, DVec3)>,
    /// `None` for a rig with no mesh.
    pub lowest_vertex: Option<f64>,
    /// Of all that the joints move.
    pub vertices: Vec<DVec3>,
}

impl Sketch {
    pub fn of(scene: &Scene, overrides: &Overrides) -> Result<Self> {
        let world = scene.world(&scene.rest_pose());
        let members = skeleton::members(scene, overrides);
        Limit::JOINTS.check(members.len() as f64, "its skeleton has")?;
        let mut is_member = vec![false; scene.nodes.len()];
        members.iter().for_each(|&node| is_member[node] = true);
        let rig = Rig { scene, skinned: skinned::gather(scene, &world, &is_member), world, members };
        let lowest_vertex =
            rig.members.iter().flat_map(|&node| &rig.skinned[node].vertices).map(|v| v.y).reduce(f64::min);
        let lowest_vertex = lowest_vertex.map(|lowest| rig.lowest_bare_leg(lowest));
        let mut in_body = if lowest_vertex.is_some() { rig.deforming() } else { rig.without_markers() };
        for (&node, &role) in overrides.roles.iter().filter(|(node, _)| is_member[**node]) {
            in_body[node] = !matches!(role, Role::Control | Role::Root);
        }

        let (marks, tree) = rig.mark(&in_body, &overrides.follows);
        if marks.len() < 2 || size(marks.iter().map(|mark| mark.position)) < 1e-9 {
            return Err(Error::new(
                "it has no skeleton to animate",
                "export it with its joints, or with its moving parts as a hierarchy of meshes",
            ));
        }
        let controls = rig.members.iter().filter(|&&node| !in_body[node]);
        let controls = controls.map(|&node| (node, rig.position(node))).collect();
        let vertices = rig.members.iter().flat_map(|&node| &rig.skinned[node].vertices).copied().collect();
        Ok(Self { marks, tree, controls, lowest_vertex, vertices })
    }

    pub fn positions(&self) -> Vec<DVec3> {
        self.marks.iter().map(|mark| mark.position).collect()
    }
}

struct Rig<'a> {
    scene: &'a Scene,
    world: Vec<DAffine3>,
    members: Vec<usize>,
    skinned: Vec<SkinnedVertices>,
}

impl Rig<'_> {
    fn position(&self, node: usize) -> DVec3 {
        self.world[node].translation
    }

    fn nearest_above(&self, node: usize, among: &[bool]) -> Option<usize> {
        self.scene.ancestors(node).find(|&above| among[above])
    }

    /// For each node, whether it is a member for which `test` holds.
    fn members_where(&self, test: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut found = vec![false; self.scene.nodes.len()];
        self.members.iter().for_each(|&node| found[node] = test(node));
        found
    }

    /// The joints named for a part of the body that no mesh covers, as are the legs of a rig that wears only a shirt.
    fn bare_parts(&self) -> Vec<(usize, Word)> {
        let names = Name::read_all(self.members.iter().map(|&node| self.scene.nodes[node].name.as_str()));
        let parts =
            self.members.iter().zip(names).filter_map(|(&node, name)| Some((node, skeleton::part_named(&name)?)));
        let (covered, mut bare): (Vec<_>, Vec<_>) = parts.partition(|&(node, _)| self.skinned[node].is_moved);
        bare.retain(|(_, part)| covered.iter().all(|(_, other)| other != part));
        // One that stands alone is an IK target.
        let is_chained = |node: usize| {
            bare.iter().any(|&(other, _)| {
                self.scene.nodes[other].parent == Some(node) || self.scene.nodes[node].parent == Some(other)
            })
        };
        bare.iter().copied().filter(|&(node, _)| is_chained(node)).collect()
    }

    /// The height of the floor, given that of the lowest vertex: bare legs reach below a hem.
    fn lowest_bare_leg(&self, lowest_vertex: f64) -> f64 {
        let legs = self
            .bare_parts()
            .into_iter()
            .filter(|(_, part)| matches!(part, Word::Leg | Word::Ankle | Word::Foot | Word::Toe));
        legs.map(|(node, _)| self.position(node).y).fold(lowest_vertex, f64::min)
    }

    /// The joints that move skin, those above them, and the end joints that carry on where skin ends.
    fn deforming(&self) -> Vec<bool> {
        let is_member = self.members_where(|_| true);
        let mut in_body = self.members_where(|node| self.skinned[node].is_moved);
        self.bare_parts().into_iter().for_each(|(node, _)| in_body[node] = true);
        let mut is_continued = vec![false; in_body.len()];
        for &node in self.members.iter().rev() {
            if let Some(parent) = self.nearest_above(node, &is_member).filter(|_| in_body[node]) {
                (in_body[parent], is_continued[parent]) = (true, true);
            }
        }
        for &node in &self.members {
            let parent = self.nearest_above(node, &is_member);
            if let Some(parent) = parent.filter(|&parent| in_body[parent] && !is_continued[parent]) {
                (in_body[node], is_continued[parent]) = (true, true);
            }
        }
        in_body
    }

    /// With no mesh to go by, a control has nothing below it, and is named as one or sits on a joint deeper in the tree.
    fn without_markers(&self) -> Vec<bool> {
        let mut in_body = self.members_where(|_| true);
        let near = SAME_PLACE * size(self.members.iter().map(|&node| self.position(node)));
        let mut depths = vec![0; in_body.len()];
        for &node in &self.members {
            depths[node] = self.nearest_above(node, &in_body).map_or(0, |parent| depths[parent] + 1);
        }
        let mut is_needed = vec![false; in_body.len()];
        let nearby = Nearby::new(self.members.iter().map(|&node| (node, self.position(node))));
        for &node in self.members.iter().rev() {
            let parent = self.nearest_above(node, &in_body);
            let is_marked = |other: usize| (depths[other] > depths[node] || Some(other) == parent) && in_body[other];
            let is_bone =
                || self.stated_tip(node).is_some() || nearby.nearest(self.position(node), near, is_marked).is_none();
            in_body[node] = is_needed[node] || !self.is_named_control(node) && is_bone();
            parent.into_iter().for_each(|parent| is_needed[parent] |= in_body[node]);
        }
        in_body
    }

    fn is_named_control(&self, node: usize) -> bool {
        Name::read(&self.scene.nodes[node].name).has(Word::Control)
    }

    fn mark(&self, in_body: &[bool], follows: &BTreeMap<usize, usize>) -> (Vec<Mark>, Tree) {
        let (mut marks, mut parents, mut of_node) = (Vec::new(), Vec::new(), vec![0; in_body.len()]);
        let (mut is_leaf, mut root_of, mut counts) = (in_body.to_vec(), Vec::new(), vec![0; self.members.len()]);
        for &node in self.members.iter().filter(|&&node| in_body[node]) {
            let parent =
                self.nearest_above(node, in_body).inspect(|&parent| is_leaf[parent] = false).map(|p| of_node[p]);
            of_node[node] = marks.len();
            root_of.push(parent.map_or(marks.len(), |parent| root_of[parent]));
            counts[root_of[marks.len()]] += 1;
            marks.push(Mark { node, tip: None, position: self.position(node), deforms: self.skinned[node].is_moved });
            parents.push(parent);
        }
        let Some(root) = (0..marks.len()).rev().max_by_key(|&mark| counts[mark]) else { return Default::default() };
        parents.iter_mut().for_each(|parent| *parent = parent.or(Some(root)));
        for (&node, &leader) in follows.iter().filter(|(node, leader)| in_body[**node] && in_body[**leader]) {
            parents[of_node[node]] = Some(of_node[leader]);
        }
        for &node in self.members.iter().filter(|&&node| is_leaf[node]) {
            if let Some(tip) = self.stated_tip(node).or_else(|| self.tip_of_skin(node)) {
                let position = self.world[node].transform_point3(tip);
                marks.push(Mark { tip: Some(tip), position, ..marks[of_node[node]] });
                parents.push(Some(of_node[node]));
            }
        }
        let (tree, order) = Tree::below(root, &parents);
        (order.into_iter().map(|mark| marks[mark].clone()).collect(), tree)
    }

    /// The end of a bone as the file gives it: a `tip` property, or a lone empty node such as BVH's end site.
    fn stated_tip(&self, node: usize) -> Option<DVec3> {
        let property = self.scene.nodes[node].properties.get("tip");
        let property = property.and_then(|tip| serde_json::from_value::<[f64; 3]>(tip.clone()).ok()).map(DVec3::from);
        property.or_else(|| {
            let &[end] = self.scene.children(node) else { return None };
            let is_leaf = self.scene.children(end).is_empty();
            let end = &self.scene.nodes[end];
            (is_leaf && !end.is_joint && end.mesh.is_none() && end.camera.is_none()).then_some(end.rest.translation)
        })
    }

    fn tip_of_skin(&self, node: usize) -> Option<DVec3> {
        let end = self.skinned[node].far_end(self.position(node))?;
        Some(self.world[node].inverse().transform_point3(end)).filter(|tip| tip.is_finite())
    }
}
