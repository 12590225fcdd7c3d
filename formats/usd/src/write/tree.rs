//! The prims of the nodes that are in no skeleton, and where meshes, cameras and lights go.

use std::collections::HashSet;

use glam::{DAffine3, DVec3};
use rigline_scene::{Node, Scene, Transform};

use super::{Writer, light, merge, names::is_identifier};
use crate::{
    kept::{self, Origin},
    layer::{Attribute, Prim, Type, Value},
    record::{Host, Label},
};

const OPS: [(&str, Type); 3] =
    [("xformOp:translate", Type::DOUBLE3), ("xformOp:orient", Type::QUATERNION), ("xformOp:scale", Type::FLOAT3)];

pub fn origin(node: &Node) -> Option<&Origin> {
    node.remainder.get()
}

pub fn was(node: &Node, type_name: &str) -> bool {
    origin(node).is_some_and(|origin| origin.type_name == type_name)
}

fn wrapper(scene: &Scene) -> Option<&str> {
    scene.remainder.get::<kept::Layer>()?.wrapper.as_deref()
}

/// The numbers of each of the three operations.
pub fn op_values(transform: Transform) -> [Vec<f64>; 3] {
    [transform.translation.to_array().into(), transform.rotation.to_array().into(), transform.scale.to_array().into()]
}

/// Gives a prim its transform at rest, and returns the attributes of the three operations.
pub fn set_transform(prim: &mut Prim, rest: Transform) -> &mut [Attribute] {
    prim.set_uniform("xformOpOrder", Type::TOKEN.array().texts(OPS.map(|(name, _)| name)));
    let first = prim.attributes.len();
    OPS.into_iter().zip(op_values(rest)).for_each(|((name, kind), numbers)| _ = prim.set(name, kind.numbers(numbers)));
    &mut prim.attributes[first..]
}

/// The way from the prim at `from` to the one at `to`.
fn relative_path(from: &str, to: &str) -> String {
    let shared = from.split('/').zip(to.split('/')).take_while(|(a, b)| a == b).count();
    from.split('/').skip(shared).map(|_| "..").chain(to.split('/').skip(shared)).collect::<Vec<_>>().join("/")
}

impl Writer<'_> {
    pub fn write_tree(&mut self, stem: &str) {
        let scene = self.scene;
        let roots: Vec<usize> = (0..scene.nodes.len()).filter(|&node| scene.nodes[node].parent.is_none()).collect();
        let is_wrapped = !self.can_stand_alone(&roots);
        if is_wrapped {
            let name = wrapper(scene).unwrap_or(stem);
            self.top = self.add_prim("", name, if self.rigs.list.is_empty() { "Xform" } else { "SkelRoot" });
            self.root.at(&self.top).metadata.push(("kind", Value::token("component")));
        }
        self.name_prims(&self.top.clone(), &roots);
        for &node in scene.order() {
            let Some(path) = self.paths[node].clone() else { continue };
            self.name_prims(&path, scene.children(node));
            self.write_node(node, &path, is_wrapped);
        }
        if !is_wrapped {
            let is_default = |&&root: &&usize| origin(&scene.nodes[root]).is_some_and(|origin| origin.is_default);
            self.top = self.paths[*roots.iter().find(is_default).unwrap_or(&roots[0])].clone().unwrap_or_default();
        }
    }

    /// A scene from USD needs no prim above its own, unless it has gained what they cannot hold.
    fn can_stand_alone(&self, roots: &[usize]) -> bool {
        let (scene, rigs) = (self.scene, self.rigs);
        let is_deformed = |&node: &usize| {
            rigs.bindings[node].is_some() || scene.nodes[node].mesh.is_some_and(|m| !scene.meshes[m].shapes.is_empty())
        };
        let is_root_of_skeletons = |above: usize| rigs.slots[above].is_none() && was(&scene.nodes[above], "SkelRoot");
        (roots.len() == 1 || roots.len() > 1 && scene.clips.len() < 2)
            && self.is_from_usd()
            && wrapper(scene).is_none()
            && rigs.list.iter().all(|rig| rig.anchor.is_some())
            && (0..scene.nodes.len()).filter(is_deformed).all(|node| scene.ancestors(node).any(is_root_of_skeletons))
    }

    fn name_prims(&mut self, parent: &str, nodes: &[usize]) {
        let nodes: Vec<usize> = nodes.iter().copied().filter(|&node| self.rigs.slots[node].is_none()).collect();
        let names: Vec<&str> = nodes.iter().map(|&node| &*self.scene.nodes[node].name).collect();
        for ((node, name), path) in nodes.into_iter().zip(&names).zip(self.names.claim_all(parent, &names)) {
            self.note_renamed(name);
            if is_identifier(name) && path.rsplit('/').next() != Some(name) {
                self.notes.add("a repeated name gains a number, and rigline reads the original back", name);
            }
            self.paths[node] = Some(path);
        }
    }

    pub fn note_renamed(&mut self, name: &str) {
        if !name.is_empty() && !is_identifier(name) {
            self.notes.add("names that USD cannot spell gain underscores, and rigline reads the originals back", name);
        }
    }

    fn write_node(&mut self, index: usize, path: &str, is_wrapped: bool) {
        let node = &self.scene.nodes[index];
        let type_name = match origin(node).map_or("", |origin| origin.type_name.as_str()) {
            "SkelRoot" if is_wrapped => "Xform",
            "Scope" if !self.is_still(index) => "Xform",
            // A skeleton is defined with its joints, and geometry with its mesh.
            "" | "Skeleton" => "Xform",
            _ if origin(node).is_some_and(|origin| origin.geometry.is_some()) => "Xform",
            kept => kept,
        };
        let has_rest_only = !self.is_still(index) && !self.is_animated(index);
        let prim = self.root.define(path, type_name);
        if has_rest_only {
            set_transform(prim, node.rest);
        }
        self.write_visibility(path, vec![index]);
        self.keep_name(path, &node.name);
        self.write_properties(index, path);
    }

    pub fn is_animated(&self, node: usize) -> bool {
        self.motions.iter().any(|motion| motion.nodes.contains_key(&node))
    }

    /// Whether the node always stands where its parent does.
    fn is_still(&self, node: usize) -> bool {
        let rest = self.scene.nodes[node].rest;
        rest.scale == DVec3::ONE && rest.matrix().abs_diff_eq(DAffine3::IDENTITY, 1e-12) && !self.is_animated(node)
    }

    /// The path of a node's prim, or of the top prim.
    pub fn path_of(&self, node: Option<usize>) -> String {
        node.and_then(|node| self.paths[node].clone()).unwrap_or_else(|| self.top.clone())
    }

    pub fn write_contents(&mut self) {
        let scene = self.scene;
        let mut is_anchor = vec![false; scene.nodes.len()];
        self.rigs.list.iter().filter_map(|rig| rig.anchor).for_each(|node| is_anchor[node] = true);
        for &index in scene.order() {
            let node = &scene.nodes[index];
            let mesh = node.mesh.map(|mesh| &scene.meshes[mesh]);
            let parts = mesh.map(merge::parts).unwrap_or_default();
            let count = parts.len() + usize::from(node.camera.is_some()) + usize::from(node.light.is_some());
            let is_own = count == 1
                && self.paths[index].is_some()
                && origin(node).is_some_and(|origin| {
                    origin.geometry.is_some() || origin.type_name == "Camera" || origin.type_name.ends_with("Light")
                });
            // Geometry, cameras and lights should have no prims below them, unless the source had it so.
            let is_alone = is_own
                || count == 1
                    && scene.children(index).is_empty()
                    && !is_anchor[index]
                    && self.paths[index].as_ref().is_some_and(|path| *path != self.top);
            if mesh.is_some() && parts.is_empty() {
                self.notes.add("a mesh without faces is dropped", &node.name);
            }
            for (mesh, part) in mesh.into_iter().cycle().zip(&parts) {
                let path = self.content_prim(index, merge::type_name(part), is_alone);
                self.record(&path).content = self.label(index, &mesh.name, &mesh.properties);
                let kept = origin(node).filter(|_| is_own).and_then(|origin| origin.geometry.as_ref());
                self.write_geometry(index, part, kept, &path);
                self.write_binding(index, part, &path);
                self.mesh_paths.entry(index).or_insert(path);
            }
            if let Some(camera) = node.camera.map(|camera| &scene.cameras[camera]) {
                let path = self.rigid_prim(index, "Camera", is_alone);
                self.record(&path).content = self.label(index, &camera.name, &camera.properties);
                self.write_camera(index, camera, &path);
            }
            if let Some(light) = &node.light {
                let path = match is_own {
                    true => self.path_of(Some(index)),
                    false => self.rigid_prim(index, light::type_name(light), is_alone),
                };
                self.record(&path).content = self.label(index, &light.name, &light.properties);
                if !is_own {
                    self.write_light(light, &path);
                }
                self.light_paths.insert(index, path);
            }
        }
        let used =
            |index: fn(&Node) -> Option<usize>| scene.nodes.iter().filter_map(index).collect::<HashSet<_>>().len();
        let unused = scene.meshes.len() - used(|node| node.mesh) + scene.cameras.len() - used(|node| node.camera);
        self.notes.add_count("meshes and cameras that no node has are dropped", unused);
    }

    /// The prim for a node's camera or light.
    fn rigid_prim(&mut self, node: usize, type_name: &str, is_alone: bool) -> String {
        let path = self.content_prim(node, type_name, is_alone);
        if self.rigs.slots[node].is_some() {
            let message = "a camera or light below a joint is moved beside the skeleton, with its motion baked";
            self.notes.add(message, &self.scene.nodes[node].name);
            self.carried.push((node, path.clone()));
        }
        path
    }

    fn label(&self, node: usize, name: &str, properties: &rigline_scene::Properties) -> Label {
        Label { name: (name != self.scene.nodes[node].name).then(|| name.to_owned()), properties: properties.clone() }
    }

    /// The prim for what a node holds: the node's own, a child of that, or one beside the skeleton that moves it.
    fn content_prim(&mut self, node: usize, type_name: &str, is_alone: bool) -> String {
        let (name, slot) = (&self.scene.nodes[node].name, self.rigs.slots[node]);
        let holder = if is_alone { self.scene.nodes[node].parent } else { Some(node) };
        let is_geometry = type_name != "Camera" && !type_name.ends_with("Light");
        let skinning = self.rigs.bindings[node].as_ref().filter(|_| is_geometry).map(|binding| binding.rig);
        // Blender deforms a mesh correctly only in its skeleton's space. A scene from USD keeps its own paths, and no
        // mesh moves to where it would be hidden.
        let is_astray = |&rig: &usize| {
            let anchor = self.rigs.list[rig].anchor;
            let mut above = std::iter::successors(anchor, |&node| self.scene.nodes[node].parent);
            !self.is_from_usd() && self.space(holder) != self.space(anchor) && !above.any(|node| self.ever_hides(node))
        };
        let Some(rig) = skinning.filter(|rig| slot.is_some() || is_astray(rig)).or(slot.map(|(rig, _)| rig)) else {
            let path = self.path_of(Some(node));
            if !is_alone {
                return self.add_prim(&path, &format!("{name}Shape"), type_name);
            }
            self.root.define(&path, type_name);
            return path;
        };
        let parent = self.path_of(self.rigs.list[rig].anchor);
        let (host, joint) = match slot {
            Some((rig, joint)) => (self.skeletons[rig].path.clone(), Some(self.skeletons[rig].joints[joint].clone())),
            None => (self.path_of(Some(node)), None),
        };
        let path = self.add_prim(&parent, &format!("{name}Shape"), type_name);
        self.record(&path).host = Some(Host { prim: relative_path(&path, &host), joint });
        self.pass_on_visibility(node, &parent, &path);
        path
    }

    /// The nearest node from `node` up that has a transform.
    fn space(&self, node: Option<usize>) -> Option<usize> {
        std::iter::successors(node, |&node| self.scene.nodes[node].parent).find(|&node| !self.is_still(node))
    }
}
