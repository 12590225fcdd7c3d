//! Which prims become nodes, and what those hold.

use rigline_scene::{Node, Remainder, Result, Transform};

use super::{Reader, xform::Xform};
use crate::{
    record::{Origin, Wrapper},
    stage::Prim,
};

const GEOMETRY: [&str; 3] = ["Mesh", "Points", "BasisCurves"];
/// Prims that mean something only to those that refer to them.
const PARTS: [&str; 6] = ["Material", "Shader", "NodeGraph", "GeomSubset", "BlendShape", "SkelAnimation"];
const GROUPS: [&str; 2] = ["Scope", ""];
/// Attributes that only USD has, the values at which that loses nothing, and what is lost at any other.
const TOKENS: [(&str, &[&str], &str); 3] = [
    ("visibility", &["inherited"], "invisible prims become visible"),
    ("purpose", &["default", "render"], "guide and proxy prims become ordinary ones"),
    ("subdivisionScheme", &["none", "bilinear"], "subdivision surfaces become their control meshes"),
];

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
                self.scene.remainder = Remainder::new(Wrapper(prim.name().to_owned()));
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
        let mut origin = self.origin(prim);
        self.read_properties(prim, node, &mut origin);
        self.scene.nodes[node].remainder = Remainder::new(origin);
        Ok(node)
    }

    pub fn push_node(&mut self, node: Node) -> usize {
        self.scene.nodes.push(node);
        self.scene.nodes.len() - 1
    }

    fn origin(&mut self, prim: &Prim) -> Origin {
        let mut origin = Origin { type_name: prim.type_name.clone(), kind: prim.kind(), ..Origin::default() };
        origin.is_default = prim.parent.is_none() && self.stage.default_prim().as_ref() == Some(&prim.path);
        for (name, harmless, loss) in TOKENS {
            let Some(token) = prim.text(name) else { continue };
            // A skeleton is hidden only so that its bones are not drawn.
            if !harmless.contains(&token.as_str()) && prim.type_name != "Skeleton" {
                self.scene.source.remainder_losses.add(loss, prim.name());
            }
            origin.tokens.insert(name, token);
        }
        if prim.attribute("visibility").varies() {
            self.notes.add("animated visibility is not read", prim.name());
        }
        origin
    }

    pub fn read_contents(&mut self) -> Result<()> {
        let prims = self.prims;
        for prim in prims.iter() {
            match prim.type_name.as_str() {
                "Camera" => self.read_camera(prim),
                "Xform" | "SkelRoot" | "Skeleton" => {}
                kind if GEOMETRY.contains(&kind) => self.read_mesh(prim)?,
                kind if PARTS.contains(&kind) || GROUPS.contains(&kind) => {}
                kind => self.notes.add(format!("prims of type {kind} are read as empty nodes"), prim.name()),
            }
        }
        // Last, so that a material in use knows the UV sets of its mesh.
        prims.of_type("Material").for_each(|prim| _ = self.material(prim, &[]));
        Ok(())
    }

    /// The node that a prim's mesh or camera belongs to.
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
        let known = recorded.or(self.holders[prim.index]);
        known.unwrap_or_else(|| self.push_node(Node { name: prim.name().to_owned(), ..Node::default() }))
    }
}
