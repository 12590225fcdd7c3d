//! Which prims become nodes, and what those hold.

use rigline_scene::{Node, Result, Transform};

use super::{Reader, xform::Xform};
use crate::{kept::Origin, lux, stage::Prim};

const GEOMETRY: [&str; 3] = ["Mesh", "Points", "BasisCurves"];
/// Prims that mean something only to those that refer to them.
const PARTS: [&str; 6] = ["Material", "Shader", "NodeGraph", "GeomSubset", "BlendShape", "SkelAnimation"];
const GROUPS: [&str; 2] = ["Scope", ""];

/// The node that a prim's transform moves.
pub struct Placement {
    pub path: String,
    pub node: usize,
    /// The child of `node` that completes a sheared transform.
    pub inner: Option<usize>,
}

impl Reader<'_> {
    pub fn read_nodes(&mut self) -> Result<()> {
        let (prims, records) = (self.prims, self.records);
        let is_node = self.which_are_nodes();
        for prim in prims.iter() {
            let above = prim.parent.and_then(|parent| self.holders[parent]);
            let record = &records[prim.index];
            let is_added = record.added && (record.host.is_some() || !prim.has("xformOpOrder"));
            self.holders[prim.index] = match is_node[prim.index] && !is_added {
                true => Some(self.add_node(prim, above)?),
                false => above,
            };
            if is_added && prim.parent.is_none() {
                self.wrapper = Some(prim.name().to_owned());
            }
            if prim.type_name == "Skeleton" {
                self.read_skeleton(prim)?;
            }
        }
        Ok(())
    }

    /// A scope is a node unless all that it holds is materials and animations.
    fn which_are_nodes(&self) -> Vec<bool> {
        let mut is_node = vec![false; self.prims.len()];
        for prim in self.prims.iter().rev() {
            let kind = prim.type_name.as_str();
            is_node[prim.index] = match kind {
                _ if PARTS.contains(&kind) => false,
                _ if GROUPS.contains(&kind) => prim.children.iter().any(|&child| is_node[child]),
                _ => true,
            };
        }
        is_node
    }

    fn add_node(&mut self, prim: &Prim, above: Option<usize>) -> Result<usize> {
        let name = self.records[prim.index].name.clone().unwrap_or_else(|| prim.name().to_owned());
        let is_group = GROUPS.contains(&prim.type_name.as_str());
        let xform = (!is_group).then(|| Xform::new(prim)).transpose()?;
        let local = xform.as_ref().map(|xform| xform.at(None));
        let mut parent = above.filter(|_| !xform.is_some_and(|xform| xform.resets));
        let mut rest = local.map_or(Transform::IDENTITY, |local| local.transform());
        let mut placement = Placement { path: prim.path.clone(), node: self.scene.nodes.len(), inner: None };
        if let Some(local) = local.filter(|local| local.is_sheared()) {
            self.notes.add("a sheared transform is split over two nodes", &name);
            let (outer, rotation) = local.split();
            parent =
                Some(self.push_node(Node { name: format!("{name}_shear"), parent, rest: outer, ..Node::default() }));
            rest = Transform { rotation, ..Transform::IDENTITY };
            placement.inner = Some(self.scene.nodes.len());
        }
        self.placements.extend((!is_group).then_some(placement));
        let node = self.push_node(Node { name, parent, rest, ..Node::default() });
        let is_default = prim.parent.is_none() && self.stage.default_prim().as_ref() == Some(&prim.path);
        let mut origin = Origin { type_name: prim.type_name.clone(), is_default, ..Origin::default() };
        self.read_properties(prim, node, &mut origin);
        self.origins.insert(prim.index, (node, origin));
        if !self.hides_only_bones(prim) {
            self.read_visibility(prim, node);
        }
        Ok(node)
    }

    /// A skeleton with nothing below it is hidden only so that its bones are not drawn.
    pub fn hides_only_bones(&self, prim: &Prim) -> bool {
        prim.type_name == "Skeleton" && self.prims.children(prim).all(|child| PARTS.contains(&child.type_name.as_str()))
    }

    pub fn push_node(&mut self, node: Node) -> usize {
        self.scene.nodes.push(node);
        self.scene.nodes.len() - 1
    }

    pub fn read_contents(&mut self) -> Result<()> {
        let prims = self.prims;
        for prim in prims.iter() {
            match prim.type_name.as_str() {
                "Camera" => self.read_camera(prim),
                "Xform" | "SkelRoot" | "Skeleton" => {}
                kind if GEOMETRY.contains(&kind) => self.read_mesh(prim)?,
                kind if PARTS.contains(&kind) || GROUPS.contains(&kind) => {}
                kind if lux::TYPES.contains(&kind) => self.read_light(prim),
                // What becomes of it is known once its prototypes are copied.
                "PointInstancer" => {}
                kind => self.only_in_usd(format!("prims of type {kind} become empty nodes"), prim.name()),
            }
        }
        // Last, so that a material in use knows the UV sets of its mesh.
        prims.of_type("Material").for_each(|prim| _ = self.material(prim, &Default::default()));
        Ok(())
    }

    /// The node that a prim's mesh, camera or light belongs to.
    pub fn host(&mut self, prim: &Prim) -> usize {
        let recorded = self.records[prim.index].host.as_ref().and_then(|host| {
            let step = |from: &Prim, name| match name {
                ".." => self.prims.get(from.parent?),
                _ => self.prims.find(&format!("{}/{name}", from.path)),
            };
            let found = host.prim.split('/').try_fold(&self.prims[prim.index], step)?;
            let Some(joint) = &host.joint else { return self.holders[found.index] };
            let rig = &self.rigs[*self.rig_of_prim.get(&found.index)?];
            Some(rig.joints[*rig.by_path.get(joint)?].node)
        });
        if let Some(node) = recorded.filter(|_| prim.has("visibility")) {
            self.read_visibility(prim, node);
        }
        let known = recorded.or(self.holders[prim.index]);
        known.unwrap_or_else(|| self.push_node(Node { name: prim.name().to_owned(), ..Node::default() }))
    }
}
