//! From a scene to one layer.
//!
//! Nodes become prims, but for those that [`rigs`] puts in a skeleton. One clip is written in place, and several as
//! variants of the top prim. A record marks whatever had to be added or renamed, so that the reader can undo it.

mod animation;
mod binding;
mod cache;
mod camera;
mod clock;
mod copies;
mod extent;
mod joints;
mod light;
mod material;
mod merge;
mod mesh;
mod motion;
mod names;
mod properties;
mod rigs;
mod sampled;
mod tree;
mod visibility;

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
};

use rigline_scene::{Axis, Exported, Format, Notes, Result, Scene, SideFile, Space, portable_name};

use crate::{
    Encoding, kept,
    layer::{self, Prim, Type, Value},
    record::{self, ClipRecord, LayerRecord, PrimRecord},
};

/// The layer as it grows. Each file of this module adds the methods for its part.
struct Writer<'a> {
    /// In the file's unit and axes.
    scene: &'a Scene,
    /// The same, with the frames of its point caches still among its blend shapes.
    with_caches: &'a Scene,
    motions: &'a [motion::Motion<'a>],
    rigs: &'a rigs::Rigs,
    root: Prim,
    /// By the path of their prims.
    records: BTreeMap<String, PrimRecord>,
    names: names::Names,
    notes: Notes,
    /// The path of the default prim.
    top: String,
    /// For each node that is in no skeleton.
    paths: Vec<Option<String>>,
    /// For each rig.
    skeletons: Vec<joints::Skeleton>,
    materials: Vec<String>,
    // What the clips drive.
    morphs: BTreeMap<(usize, String), Vec<binding::Morph>>,
    dials: Vec<properties::Dial<'a>>,
    /// The cameras and lights that joints move, each with its prim.
    carried: Vec<(usize, String)>,
    /// For each clip, the samples of other attributes.
    sampled: Vec<sampled::Attributes>,
    /// By node, the prim of its mesh and of its light.
    mesh_paths: HashMap<usize, String>,
    light_paths: BTreeMap<usize, String>,
    /// Where each of the scene's images is, as an asset path.
    assets: Vec<String>,
    unit_metres: f64,
}

pub fn write(scene: &Scene, encoding: Encoding, space: Space, stem: &str) -> Result<Exported> {
    let mut notes = Notes::default();
    let space = legal_space(space, &mut notes);
    let scene = &*if space == Space::STANDARD { Cow::Borrowed(scene) } else { Cow::Owned(scene.in_space(space)) };
    let with_caches = &*scene.with_lights_along(Axis::NegativeZ);
    let (uncached, caches) = cache::bake(with_caches)?;
    let scene = &*uncached;
    let motions: Vec<_> = scene.clips.iter().map(motion::Motion::new).collect();
    let rigs = rigs::Rigs::new(scene, &mut notes)?;
    let mut writer = Writer {
        scene,
        with_caches,
        motions: &motions,
        rigs: &rigs,
        root: Prim::default(),
        records: BTreeMap::new(),
        names: names::Names::default(),
        notes,
        top: String::new(),
        paths: vec![None; scene.nodes.len()],
        skeletons: Vec::new(),
        materials: Vec::new(),
        morphs: BTreeMap::new(),
        dials: Vec::new(),
        carried: Vec::new(),
        sampled: vec![sampled::Attributes::new(); scene.clips.len()],
        mesh_paths: HashMap::new(),
        light_paths: BTreeMap::new(),
        assets: Vec::new(),
        unit_metres: space.unit_metres,
    };
    writer.write_tree(stem);
    writer.write_skeletons();
    let stem = portable_name(stem, "scene");
    let folder = if encoding == Encoding::Usdz { "textures".to_owned() } else { format!("{stem}_textures") };
    let textures = writer.write_materials(&folder, encoding);
    writer.write_contents();
    writer.restore_copies();
    writer.write_intensities();
    writer.write_caches(caches);
    writer.plan_dials();
    let clips = writer.write_clips();
    let (root, notes) = writer.finish(space, clips);
    let (bytes, side_files): (_, Vec<SideFile>) = match encoding {
        Encoding::Usda => (layer::usda::encode(root), textures),
        Encoding::Usdc => (layer::usdc::encode(root), textures),
        Encoding::Usdz => {
            (layer::usdz::encode(&format!("{stem}.usdc"), &layer::usdc::encode(root), &textures)?, Vec::new())
        }
    };
    Ok(Exported { bytes, side_files, notes })
}

fn legal_space(wanted: Space, notes: &mut Notes) -> Space {
    let space = if wanted.up == Axis::Z { Space::z_up(wanted.unit_metres) } else { Space::y_up(wanted.unit_metres) };
    if space != wanted {
        notes.add(format!("USD is right-handed with Y or Z up, so the axes are those of {} up", space.up), "");
    }
    space
}

impl Writer<'_> {
    fn record(&mut self, path: &str) -> &mut PrimRecord {
        self.records.entry(path.to_owned()).or_default()
    }

    /// Defines a prim that stands for no node, and returns its path.
    fn add_prim(&mut self, parent: &str, name: &str, type_name: &str) -> String {
        let path = self.names.claim(parent, name);
        self.root.define(&path, type_name);
        self.record(&path).added = true;
        path
    }

    /// Records the name that a prim stands for, if it could not have it.
    fn keep_name(&mut self, path: &str, name: &str) {
        if path.rsplit('/').next() != Some(name) {
            self.record(path).name = Some(name.to_owned());
            let shown = (!name.is_empty()).then(|| ("displayName", Type::STRING.texts([name])));
            self.root.at(path).metadata.extend(shown);
        }
    }

    fn is_from_usd(&self) -> bool {
        self.scene.source.format == Some(Format::Usd)
    }

    fn finish(mut self, space: Space, clips: Vec<ClipRecord>) -> (Prim, Notes) {
        for (path, record) in self.records.iter().filter(|(_, record)| **record != PrimRecord::default()) {
            self.root.at(path).custom_data.push(entry(record));
        }
        let nothing = kept::Layer::default();
        let kept: &kept::Layer = self.scene.remainder.get().unwrap_or(&nothing);
        self.restore_layer(&kept.root);
        self.root.metadata.extend([
            ("defaultPrim", Value::token(&self.top[1..])),
            ("metersPerUnit", Type::DOUBLE.numbers([space.unit_metres])),
            ("upAxis", Value::token(if space.up == Axis::Z { "Z" } else { "Y" })),
        ]);
        let mut record = LayerRecord { clips, ..LayerRecord::default() };
        let is_held =
            |name: &String| kept.held.get(name).is_some_and(|held| Some(held) == self.scene.properties.get(name));
        self.root.custom_data.extend(kept.root.custom_data.iter().filter(|(name, _)| is_held(name)).cloned());
        for (name, value) in self.scene.properties.iter().filter(|(name, _)| !is_held(name)) {
            match value.as_str().filter(|text| names::is_identifier(name) && !text.contains('\0')) {
                Some(text) if name != record::KEY => {
                    self.root.custom_data.push((name.clone(), Type::STRING.texts([text])))
                }
                _ => drop(record.properties.insert(name.clone(), value.clone())),
            }
        }
        self.root.custom_data.extend((record != LayerRecord::default()).then(|| entry(&record)));
        (self.root, self.notes)
    }
}

fn entry(record: &impl serde::Serialize) -> (String, Value) {
    // A record has only texts for keys, so this cannot fail.
    (record::KEY.to_owned(), Type::STRING.texts([serde_json::to_string(record).unwrap_or_default()]))
}
