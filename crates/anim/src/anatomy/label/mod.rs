//! Gives each joint its role.
//!
//! The shape of the tree leads: limbs are the branches that leave the midline, and the trunk joins them. Names and
//! positions are evidence, and either will do without the other.

mod fingers;
mod limbs;
mod segments;
#[cfg(test)]
mod tests;
mod trunk;

use glam::DVec3;

use super::{
    Role, Side, Tree,
    lexicon::{Name, Word},
};

/// What is known of a joint beforehand.
#[derive(Debug, Clone)]
pub struct Evidence {
    pub name: Name,
    pub parent: Option<usize>,
    pub shape: Option<Shape>,
}

/// What geometry says of a joint.
#[derive(Debug, Clone, Copy, Default)]
pub struct Shape {
    /// In body space.
    pub at: DVec3,
    /// The end of its bone, if no joint is there.
    pub tip: Option<DVec3>,
    pub has_twin: bool,
    /// It is part of a limb that reaches the floor.
    pub stands: bool,
    pub halves_a_bone: bool,
    /// It is no part of the body.
    pub is_spare: bool,
    /// `None` for a rig with no mesh.
    pub deforms: Option<bool>,
}

/// The role of each of `joints`.
pub fn label(joints: &[Evidence]) -> Vec<Role> {
    let mut roles = vec![Role::Other; joints.len()];
    let Some((tree, originals)) = one_tree(joints) else { return roles };
    let mut rig = Labeller::new(tree, originals.iter().map(|&joint| &joints[joint]).collect());
    let branches = rig.branches();
    let trunk = rig.label_trunk(&branches);
    rig.label_limbs(&branches, &trunk);
    rig.label_face(&trunk);
    originals.into_iter().zip(rig.roles).for_each(|(joint, role)| roles[joint] = role);
    roles
}

/// Further roots hang from the largest. Siblings go by name, so that their order in the file cannot matter.
fn one_tree(joints: &[Evidence]) -> Option<(Tree, Vec<usize>)> {
    let mut sorted: Vec<usize> = (0..joints.len()).collect();
    sorted.sort_by_key(|&joint| joints[joint].name.key());
    let mut places = vec![0; joints.len()];
    sorted.iter().enumerate().for_each(|(place, &joint)| places[joint] = place);
    let mut parents: Vec<_> = sorted.iter().map(|&joint| joints[joint].parent.map(|parent| places[parent])).collect();
    let roots = (0..joints.len()).filter(|&joint| parents[joint].is_none());
    let root = roots.max_by_key(|&root| Tree::below(root, &parents).0.len())?;
    parents.iter_mut().for_each(|parent| *parent = parent.or(Some(root)));
    let (tree, order) = Tree::below(root, &parents);
    Some((tree, order.into_iter().map(|place| sorted[place]).collect()))
}

struct Labeller<'a> {
    tree: Tree,
    joints: Vec<&'a Evidence>,
    sides: Vec<Side>,
    /// The most bones on a path down from each joint, its own included.
    heights: Vec<usize>,
    roles: Vec<Role>,
}

impl<'a> Labeller<'a> {
    fn new(tree: Tree, joints: Vec<&'a Evidence>) -> Self {
        let count = joints.len();
        let mut rig = Self { tree, joints, sides: Vec::new(), heights: vec![0; count], roles: Vec::new() };
        rig.roles = (0..count).map(|joint| rig.marker_role(joint).unwrap_or(Role::Other)).collect();
        for joint in (0..count).rev() {
            let below = rig.tree.children(joint).iter().map(|&child| rig.heights[child]).max().unwrap_or(0);
            rig.heights[joint] = below + usize::from(rig.is_bone(joint) && !rig.says(joint, &[Word::Twist]));
        }
        rig.sides = rig.find_sides();
        rig
    }

    /// The role of a joint that is no bone.
    fn marker_role(&self, joint: usize) -> Option<Role> {
        let (name, shape, is_leaf) = (self.name(joint), self.shape(joint), self.tree.is_leaf(joint));
        // A loose foot may have been hung from `shin_end`.
        let ends_parent =
            self.tree.parent(joint).is_some_and(|parent| name.stem == self.name(parent).stem.clone() + "end");
        if ends_parent || is_leaf && name.has(Word::End) {
            Some(Role::End)
        } else if shape.deforms == Some(true) {
            None
        } else if name.has(Word::Control) || shape.is_spare && !name.is_telling() {
            Some(Role::Control)
        } else {
            (is_leaf && shape.deforms == Some(false) && !name.is_telling()).then_some(Role::End)
        }
    }

    fn find_sides(&self) -> Vec<Side> {
        let placed = |joint: usize| Side::of(self.shape(joint).at);
        // Some riggers name the sides as they see them.
        let agreement: f64 = self.all().map(|joint| self.name(joint).side.sign() * placed(joint).sign()).sum();
        let own = |joint: usize| match self.name(joint).side {
            _ if self.shape(joint).has_twin => placed(joint),
            Side::Middle if self.shape(joint).stands => placed(joint),
            side if agreement < 0.0 => side.opposite(),
            side => side,
        };
        let mut sides: Vec<Side> = self.all().map(own).collect();
        sides[0] = Side::Middle;
        for (joint, _) in self.tree.edges().rev() {
            // A joint that leads to one limb alone belongs to it, even from the midline.
            if let [only] = self.tree.children(joint)
                && sides[joint] == Side::Middle
                && !self.says(joint, &[Word::Spine, Word::Neck, Word::Head, Word::Tail])
            {
                sides[joint] = sides[*only];
            }
        }
        for (joint, parent) in self.tree.edges() {
            if sides[parent] != Side::Middle {
                sides[joint] = sides[parent];
            }
        }
        sides
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.joints.len()
    }

    /// `top` and all that hangs from it, parents first.
    fn below(&self, top: usize) -> Vec<usize> {
        let (mut found, mut next) = (vec![top], 0);
        while let Some(&joint) = found.get(next) {
            found.extend(self.tree.children(joint));
            next += 1;
        }
        found
    }

    /// The joints under `top` that lead down to `end`, and `end`.
    fn path(&self, top: usize, end: usize) -> Vec<usize> {
        let mut path: Vec<usize> = self.tree.lineage(end).take_while(|&joint| joint > top).collect();
        path.reverse();
        path
    }

    fn name(&self, joint: usize) -> &Name {
        &self.joints[joint].name
    }

    fn says(&self, joint: usize, any_of: &[Word]) -> bool {
        self.name(joint).has_any(any_of)
    }

    fn has_geometry(&self) -> bool {
        self.joints[0].shape.is_some()
    }

    fn shape(&self, joint: usize) -> Shape {
        self.joints[joint].shape.unwrap_or_default()
    }

    fn at(&self, joint: usize) -> DVec3 {
        self.shape(joint).at
    }

    /// The end of the joint's bone if it is the last of its chain, or else the joint.
    fn far_end(&self, joint: usize) -> DVec3 {
        let end = self.tree.children(joint).iter().find(|&&child| self.roles[child] == Role::End);
        self.shape(joint).tip.unwrap_or(self.at(*end.unwrap_or(&joint)))
    }

    fn is_bone(&self, joint: usize) -> bool {
        self.roles[joint].is_part() || self.roles[joint] == Role::Other && !self.says(joint, &[Word::Extra])
    }

    /// Gives the role to those of `joints` that are bones and have none yet.
    fn assign(&mut self, joints: impl IntoIterator<Item = usize>, role: Role) {
        for joint in joints {
            if self.roles[joint] == Role::Other && self.is_bone(joint) {
                self.roles[joint] = role;
            }
        }
    }
}
