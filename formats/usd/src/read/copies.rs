//! Copies of all that the writer cannot derive from the scene, for an export to USD.

use rigline_scene::{Clip, Remainder};

use super::{Reader, camera::LENS, losses, tracks::Window};
use crate::{
    kept::{self, Copied, Geometry, Network, Origin, Sampled, Samples},
    layer::{self, Data, Scalar, Type},
    lux,
    record::{self, SHARE_PRIMVAR, USER_PREFIX},
    stage::{Attribute, Prim, Prims, Value},
};

/// How the names start of the attributes that the writer always derives.
const DERIVED: [&str; 5] = ["xformOp", "skel:", "primvars:skel:", SHARE_PRIMVAR, "subsetFamily:materialBind"];
/// The attributes that give a mesh its shape.
pub const SHAPE: [&str; 7] =
    ["points", "faceVertexCounts", "faceVertexIndices", "extent", "normals", "primvars:normals", "primvars:tangents"];

/// A copied attribute that changes in a clip.
pub struct Varying {
    path: String,
    name: String,
    kind: Type,
    pub attribute: Attribute,
}

fn is_derived(prim: &Prim, geometry: Option<&Geometry>, name: &str) -> bool {
    let plain = name.trim_end_matches(":indices");
    let is_uv_set =
        |geometry: &Geometry| geometry.uv_sets.iter().any(|set| plain.strip_prefix("primvars:") == Some(set));
    DERIVED.iter().any(|start| name.starts_with(start))
        || geometry.is_some_and(|geometry| !geometry.is_copied && (SHAPE.contains(&plain) || is_uv_set(geometry)))
        || match prim.type_name.as_str() {
            "Skeleton" | "SkelRoot" => {
                ["joints", "jointNames", "bindTransforms", "restTransforms", "extent"].contains(&name)
            }
            "Camera" => LENS.iter().any(|(lens, _)| name == *lens) || name == "projection",
            kind => lux::TYPES.contains(&kind) && name == "inputs:intensity",
        }
}

impl Reader<'_> {
    /// Gives each node that was a prim its remainder.
    pub fn keep_origins(&mut self) {
        let prims = self.prims;
        for (index, (node, mut origin)) in std::mem::take(&mut self.origins) {
            let (prim, record) = (&prims[index], &self.records[index]);
            let keeps_visibility = self.hides_only_bones(prim);
            let prototypes = if prim.type_name == "PointInstancer" { self.copy_prototypes(prim) } else { Some(vec![]) };
            if prototypes.is_none() {
                "Xform".clone_into(&mut origin.type_name);
            }
            let is_wanted = |name: &str| match name {
                _ if prototypes.is_none() && !name.starts_with(USER_PREFIX) => false,
                "visibility" => keeps_visibility,
                _ => {
                    !is_derived(prim, origin.geometry.as_ref(), name)
                        && !record.curves.contains_key(name)
                        && !is_dial(prim, name)
                }
            };
            let own = self.copy(prim, is_wanted);
            losses::of_prim(
                &own,
                origin.geometry.as_ref(),
                record.name.is_some(),
                &mut self.scene.source.remainder_losses,
            );
            if prim.has("jointNames") {
                self.notes
                    .add("a skeleton's `jointNames` are not read, as its joints are named by their paths", prim.name());
            }
            self.hold_properties(&own, node, &mut origin);
            origin.copies.push(own);
            origin.copies.extend(prototypes.into_iter().flatten());
            for subset in prims.children(prim).filter(|child| child.type_name == "GeomSubset") {
                if !subset.properties.iter().any(|name| name.starts_with("material:binding")) {
                    self.only_in_usd("sets of faces that bind no material are dropped", subset.name());
                    origin.copies.push(self.copy(subset, |_| true));
                }
            }
            self.scene.nodes[node].remainder = Remainder::new(origin);
        }
    }

    /// All that is below a point instancer. `None` if an export could not point it at each of its prototypes.
    fn copy_prototypes(&mut self, instancer: &Prim) -> Option<Vec<Copied>> {
        let has_all = |below: &Vec<Prim>| {
            let is_node = |path: &str| self.prims.find(path).is_some_and(|prim| self.holders[prim.index].is_some());
            instancer.targets("prototypes").iter().all(|path| is_node(path) || below.iter().any(|it| it.path == *path))
        };
        let Some(below) = instancer.prototypes().filter(has_all) else {
            self.notes.add("point instancers become empty nodes", instancer.name());
            return None;
        };
        self.only_in_usd("point instancers become empty nodes", instancer.name());
        for prim in below.iter().filter(|prim| prim.properties.iter().any(|name| prim.varying(name).is_some())) {
            self.notes.add("the prototypes of a point instancer lose their animation", prim.name());
        }
        Some(below.iter().map(|prim| self.copy(prim, |_| true)).collect())
    }

    /// Finds the properties of a node that go back as they came, with their types.
    fn hold_properties(&self, copy: &Copied, node: usize, origin: &mut Origin) {
        let attributes = copy.prim.attributes.iter().filter(|it| it.is_custom || it.name.starts_with(USER_PREFIX));
        let names = attributes.map(|attribute| attribute.name.trim_start_matches(USER_PREFIX));
        for name in names.chain(copy.prim.custom_data.iter().map(|(key, _)| key.as_str())) {
            origin
                .held
                .extend(self.scene.nodes[node].properties.get(name).map(|value| (name.to_owned(), value.clone())));
        }
    }

    pub fn keep_layer(&mut self) {
        let mut root = layer::Prim::default();
        root.metadata = self.stage.layer_fields();
        take_custom_data(&mut root, "customLayerData");
        losses::of_layer(&root, &mut self.scene.source.remainder_losses);
        let held = self.stage.custom_data();
        self.scene.remainder = Remainder::new(kept::Layer { wrapper: self.wrapper.take(), root, held });
    }

    /// `None` if the material takes something from outside itself.
    pub fn copy_network(&mut self, material: &Prim) -> Option<Network> {
        let is_inside =
            |path: &str| path.strip_prefix(&material.path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        let members: Vec<&Prim> =
            self.prims[material.index..].iter().take_while(|prim| is_inside(&prim.path)).collect();
        let is_closed = |prim: &&Prim| {
            let mut sources = prim.properties.iter().filter_map(|name| prim.connection(name));
            !prim.type_name.is_empty() && sources.all(|(path, _)| is_inside(&path))
        };
        members.iter().all(is_closed).then(|| Network(members.iter().map(|prim| self.copy(prim, |_| true)).collect()))
    }

    fn copy(&mut self, prim: &Prim, is_wanted: impl Fn(&str) -> bool) -> Copied {
        let mut copy = Copied { path: prim.path.clone(), ..Copied::default() };
        let target = &mut copy.prim;
        (target.type_name, target.schemas) = (Some(prim.type_name.clone()), prim.schemas());
        target.metadata = self.stage.fields(&prim.path);
        take_custom_data(target, "customData");
        for name in prim.properties.iter().filter(|name| is_wanted(name)) {
            let Some(type_name) = prim.metadata_text(name, "typeName") else {
                target.relationships.push((name.clone(), prim.targets(name)));
                continue;
            };
            let (value, is_custom) = (prim.value(name), prim.is_custom(name));
            let Some(kind) = Type::named(&type_name) else {
                if value.is_some() && !is_custom {
                    self.notes.add(format!("attributes of type {type_name} are not read"), name);
                }
                continue;
            };
            if let Some(asset @ Value::Asset { found: Some(_), .. }) = value.as_ref().filter(|_| !is_custom) {
                copy.images.extend(self.image(asset).map(|image| (target.attributes.len(), image)));
            }
            let attribute = target.declare(name, kind);
            (attribute.is_custom, attribute.is_uniform) = (is_custom, prim.is_uniform(name));
            attribute.default = value.and_then(|value| value.to_data(kind));
            attribute.connection = prim.connection(name).map(|(source, output)| format!("{source}.{output}"));
            attribute.metadata = self.stage.fields(&format!("{}.{name}", prim.path));
        }
        // A light's exposure is part of its intensity in a clip.
        let attributes = target.attributes.iter().filter(|attribute| {
            !attribute.name.ends_with("exposure") || !lux::TYPES.contains(&prim.type_name.as_str())
        });
        self.copied.push((prim.path.clone(), attributes.map(|it| (it.name.clone(), it.kind)).collect()));
        copy
    }

    pub fn varying_copies(&self, prims: &Prims) -> Vec<Varying> {
        let mut all = Vec::new();
        for (prim, attributes) in self.copied.iter().filter_map(|(path, list)| Some((prims.find(path)?, list))) {
            all.extend(attributes.iter().filter_map(|(name, kind)| {
                Some(Varying {
                    path: prim.path.clone(),
                    name: name.clone(),
                    kind: *kind,
                    attribute: prim.varying(name)?,
                })
            }));
        }
        all
    }

    /// Gives a clip the samples of copied attributes. `cached` are the prims whose points have become blend shapes.
    pub fn keep_samples(&mut self, varying: &[Varying], cached: &[String], window: &Window, clip: &mut Clip) {
        let mut samples = Samples::default();
        for Varying { path, name, kind, attribute } in varying {
            if name == "points" && cached.contains(path) {
                continue;
            }
            if name != "extent" {
                self.only_in_usd(
                    "animated attributes that only USD can hold keep their first value",
                    &format!("{path}.{name}"),
                );
            }
            let is_held = !matches!(kind.scalar, Scalar::Half | Scalar::Float | Scalar::Double);
            let data = |code: f64| match is_held {
                true => attribute.samples[attribute.samples.partition_point(|(key, _)| *key <= code).saturating_sub(1)]
                    .1
                    .to_data(*kind),
                false => attribute.at(code)?.to_data(*kind),
            };
            let codes = window.crop(attribute.codes());
            let values =
                window.times(&codes).iter().zip(codes).filter_map(|(&time, code)| Some((time, data(code)?))).collect();
            samples.0.push(Sampled { path: path.clone(), attribute: name.clone(), kind: *kind, values });
        }
        clip.remainder = Remainder::new(samples);
    }
}

/// Whether an attribute is a custom one whose samples become curves.
fn is_dial(prim: &Prim, name: &str) -> bool {
    let is_numbers =
        |samples: Vec<(f64, Value)>| samples.first().is_some_and(|(_, it)| (1..=4).contains(&it.numbers().len()));
    super::properties::is_property(prim, name) && prim.samples(name).is_some_and(is_numbers)
}

/// Moves a dictionary from the metadata to the custom data, without our record.
fn take_custom_data(prim: &mut layer::Prim, key: &str) {
    for (_, value) in prim.metadata.extract_if(.., |(name, _)| *name == key) {
        if let Data::Dictionary(entries) = value.data {
            prim.custom_data.extend(entries.into_iter().filter(|(key, _)| key != record::KEY));
        }
    }
}
