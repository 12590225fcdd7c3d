//! Puts back what the reader copied from a USD source.

use std::collections::HashMap;

use rigline_scene::Scene;

use super::{Writer, clock::Clock, tree::origin};
use crate::{
    kept::{Copied, Network, Samples},
    layer::{self, Attribute, Data, Prim, Type},
};

/// The attributes besides points that are lengths, without any `inputs:`.
const LENGTHS: [&str; 15] = [
    "extent",
    "extentsHint",
    "velocities",
    "accelerations",
    "widths",
    "size",
    "radius",
    "radiusTop",
    "radiusBottom",
    "width",
    "height",
    "length",
    "focusDistance",
    "clippingRange",
    "physics:velocity",
];

/// The copies of a node that still has what its prim had.
fn of_node(scene: &Scene, node: usize) -> &[Copied] {
    let node = &scene.nodes[node];
    origin(node).filter(|origin| origin.geometry.is_none() || node.mesh.is_some()).map_or(&[], |origin| &origin.copies)
}

/// The images that copied attributes name.
pub fn images(scene: &Scene) -> impl Iterator<Item = usize> {
    let networks = scene.materials.iter().filter_map(|material| material.remainder.get::<Network>());
    let copies = (0..scene.nodes.len()).flat_map(|node| of_node(scene, node)).chain(networks.flat_map(|it| &it.0));
    copies.flat_map(|copy| &copy.images).map(|&(_, image)| image).filter(|&image| image < scene.images.len())
}

impl Writer<'_> {
    /// What the writer has already said of a prim stands.
    pub fn restore_copies(&mut self) {
        let scene = self.scene;
        let nodes =
            self.paths.iter().enumerate().filter_map(|(node, path)| Some((of_node(scene, node), path.clone()?)));
        let networks = scene.materials.iter().zip(&self.materials);
        let networks =
            networks.filter_map(|(material, path)| Some((&material.remainder.get::<Network>()?.0[..], path.clone())));
        let groups: Vec<(&[Copied], String)> = nodes.chain(networks).collect();

        // Each prim's path in the export, by that in the source.
        let mut moved: HashMap<&str, String> = HashMap::new();
        for (copies, path) in &groups {
            moved.extend(copies.first().map(|first| (first.path.as_str(), path.clone())));
            for copy in copies.iter().skip(1) {
                let (parent, name) = copy.path.rsplit_once('/').unwrap_or_default();
                let path = self.names.claim(moved.get(parent).unwrap_or(path), name);
                self.root.at(&path).type_name.clone_from(&copy.prim.type_name);
                moved.insert(&copy.path, path);
            }
        }
        groups.iter().flat_map(|(copies, _)| *copies).for_each(|copy| self.restore(copy, &moved));
        self.restore_samples(&moved);
    }

    fn restore(&mut self, copy: &Copied, moved: &HashMap<&str, String>) {
        let follow = |target: &String| {
            let (prim, property) = target.split_at(target.find('.').unwrap_or(target.len()));
            Some(format!("{}{property}", moved.get(prim)?))
        };
        let mut attributes = copy.prim.attributes.clone();
        for &(attribute, image) in &copy.images {
            self.assets
                .get(image)
                .into_iter()
                .for_each(|asset| attributes[attribute].default = Some(Type::ASSET.texts([asset]).data));
        }
        for Attribute { name, kind, default, connection, .. } in &mut attributes {
            default.iter_mut().for_each(|data| self.rescale(copy.prim.type_name.as_deref(), name, *kind, data));
            *connection = connection.as_ref().and_then(follow);
        }
        let prim = self.root.at(&moved[copy.path.as_str()]);
        attributes.retain(|attribute| prim.attribute(&attribute.name).is_none());
        prim.attributes.append(&mut attributes);
        add_metadata(prim, &copy.prim);
        prim.custom_data.extend(copy.prim.custom_data.iter().cloned());
        copy.prim.schemas.iter().for_each(|schema| prim.apply(schema));
        for (name, targets) in &copy.prim.relationships {
            if prim.relationships.iter().any(|(known, _)| known == name) {
                continue;
            }
            let found: Vec<String> = targets.iter().filter_map(follow).collect();
            if found.len() < targets.len() && !name.starts_with("material:binding") {
                self.notes.add("a relationship to a prim that is not written is dropped", name);
            }
            prim.relationships.extend((!found.is_empty()).then(|| (name.clone(), found)));
        }
    }

    fn restore_samples(&mut self, moved: &HashMap<&str, String>) {
        for (index, clip) in self.scene.clips.iter().enumerate() {
            let clock = Clock::new(clip, self.rate());
            for sampled in clip.remainder.get::<Samples>().iter().flat_map(|samples| &samples.0) {
                let Some(path) = moved.get(sampled.path.as_str()) else { continue };
                let prim = self.root.at(path);
                if prim.attribute(&sampled.attribute).is_none_or(|attribute| attribute.kind != sampled.kind) {
                    continue;
                }
                let owner = prim.type_name.clone();
                let within = sampled.values.iter().filter(|(time, _)| *time <= clip.duration + 1e-6);
                let mut samples: Vec<_> = within.map(|(time, data)| (clock.code(*time), data.clone())).collect();
                samples.dedup_by(|later, earlier| later.0 <= earlier.0);
                samples
                    .iter_mut()
                    .for_each(|(_, data)| self.rescale(owner.as_deref(), &sampled.attribute, sampled.kind, data));
                self.sampled[index].insert((path.clone(), sampled.attribute.clone()), samples);
            }
        }
    }

    /// Takes an attribute's value from the source's unit to the file's.
    fn rescale(&self, prim_type: Option<&str>, name: &str, kind: Type, data: &mut Data) {
        let is_shading = matches!(prim_type, Some("Material" | "NodeGraph" | "Shader"));
        let is_length = kind.name().starts_with("point3") || LENGTHS.contains(&name.trim_start_matches("inputs:"));
        let is_length = is_length || name.starts_with("xformOp:translate");
        let factor = self.scene.source.space.unit_metres / self.unit_metres;
        if let Data::Numbers(matrix) = data
            && name.starts_with("xformOp:transform")
        {
            matrix.iter_mut().skip(12).take(3).for_each(|number| *number *= factor);
        } else if let Data::Numbers(numbers) = data
            && is_length
            && !is_shading
            && !matches!(kind.scalar, layer::Scalar::Int | layer::Scalar::Long | layer::Scalar::Bool)
        {
            numbers.iter_mut().for_each(|number| *number *= factor);
        }
    }

    /// The source's documentation follows the line that names rigline as the maker.
    pub fn restore_layer(&mut self, source: &Prim) {
        let said = source.metadata.iter().find(|(key, _)| *key == "documentation").and_then(|(_, it)| match &it.data {
            Data::Texts(texts) => texts.first(),
            _ => None,
        });
        let said = said.map_or("", |said| said.trim_start_matches(layer::MAKER).trim_start());
        let documentation =
            if said.is_empty() { layer::MAKER.to_owned() } else { format!("{}\n\n{said}", layer::MAKER) };
        self.root.metadata.push(("documentation", Type::STRING.texts([documentation])));
        add_metadata(&mut self.root, source);
    }
}

fn add_metadata(prim: &mut Prim, source: &Prim) {
    for field in &source.metadata {
        if prim.metadata.iter().all(|(key, _)| *key != field.0) {
            prim.metadata.push(field.clone());
        }
    }
}
