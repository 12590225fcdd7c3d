//! From a composed stage to a scene.

mod binding;
mod cache;
mod camera;
mod clips;
mod copies;
mod light;
mod losses;
mod material;
mod mesh;
mod nodes;
mod primvars;
mod properties;
mod settings;
mod shapes;
mod skeleton;
mod tracks;
mod xform;

use std::collections::{BTreeMap, HashMap};

use rigline_scene::{Error, Format, Imported, Notes, RawScene, Result, Scene, Space};

use crate::{
    kept,
    layer::Type,
    record::{self, LayerRecord, PrimRecord},
    stage::{Prim, Prims, Stage},
};

/// What USD takes a unit to be where a stage does not say.
const DEFAULT_UNIT_METRES: f64 = 0.01;

/// The scene as it grows. Each file of this module adds the methods for its part.
struct Reader<'a> {
    stage: &'a Stage,
    prims: &'a Prims<'a>,
    /// For each prim.
    records: &'a [PrimRecord],
    scene: RawScene,
    notes: Notes,
    /// For each prim, the node that its children hang from.
    holders: Vec<Option<usize>>,
    /// Scene indices by prim, by file and by what tells two skins apart.
    materials: HashMap<usize, usize>,
    images: HashMap<String, usize>,
    skins: HashMap<binding::SkinKey, usize>,
    // What a clip may drive.
    placements: Vec<nodes::Placement>,
    rigs: Vec<skeleton::Rig>,
    rig_of_prim: HashMap<usize, usize>,
    morphs: Vec<shapes::Morph>,
    dials: Vec<properties::Dial>,
    controls: Vec<settings::Control>,
    /// The path and node of each mesh whose points may move.
    cacheable: Vec<(String, usize)>,
    /// By the path of a prim, the attributes that were copied.
    copied: Vec<(String, Vec<(String, Type)>)>,
    /// By prim, the nodes whose remainders are still growing.
    origins: BTreeMap<usize, (usize, kept::Origin)>,
    wrapper: Option<String>,
}

/// `stem` names a clip that has no other name.
pub fn read(stage: &Stage, stem: &str) -> Result<Imported> {
    let mut notes = Notes::default();
    let space = space(stage, &mut notes)?;
    let mut prims = stage.prims(&mut notes)?;
    let variants = clips::Variants::find(stage, &prims);
    if let Some(variants) = variants.as_ref().filter(|variants| !variants.is_selected) {
        prims = variants.select(stage, 0, &mut notes)?;
    }
    let mut properties = stage.custom_data();
    let layer: LayerRecord = record::take(&mut properties);
    properties.extend(layer.properties);

    let records: Vec<_> = prims.iter().map(prim_record).collect();
    let mut reader = Reader {
        stage,
        prims: &prims,
        records: &records,
        scene: RawScene { properties, ..RawScene::default() },
        notes,
        holders: vec![None; prims.len()],
        materials: HashMap::new(),
        images: HashMap::new(),
        skins: HashMap::new(),
        placements: Vec::new(),
        rigs: Vec::new(),
        rig_of_prim: HashMap::new(),
        morphs: Vec::new(),
        dials: Vec::new(),
        controls: Vec::new(),
        cacheable: Vec::new(),
        copied: Vec::new(),
        origins: BTreeMap::new(),
        wrapper: None,
    };
    (reader.scene.source.format, reader.scene.source.space) = (Some(Format::Usd), space);
    reader.read_nodes()?;
    reader.read_contents()?;
    reader.keep_origins();
    reader.keep_layer();
    reader.keep_bind_poses();
    reader.read_clips(variants.as_ref(), &layer.clips, stem)?;
    stage.check_composition(&mut reader.notes)?;

    let Reader { mut scene, mut notes, .. } = reader;
    scene.convert_space(space, Space::STANDARD);
    Ok(Imported { scene: Scene::new(scene, &mut notes)?, notes })
}

impl Reader<'_> {
    /// Notes what only an export to USD keeps.
    fn only_in_usd(&mut self, message: impl Into<String>, name: &str) {
        self.scene.source.remainder_losses.add(message, name);
    }
}

/// The rest of a prim's custom data joins the record's properties, but for the exporters' notes to themselves.
fn prim_record(prim: &Prim) -> PrimRecord {
    let mut data = prim.custom_data();
    let mut record: PrimRecord = record::take(&mut data);
    record.properties.extend(data.into_iter().filter(|(key, _)| !matches!(key.as_str(), "Blender" | "Maya")));
    record
}

fn space(stage: &Stage, notes: &mut Notes) -> Result<Space> {
    let unit = stage.number("metersPerUnit").unwrap_or_else(|| {
        notes.add("the stage has no `metersPerUnit`, so its unit is USD's default, the centimetre", "");
        DEFAULT_UNIT_METRES
    });
    if !Space::UNITS.contains(&unit) {
        return Err(Error::invalid(format!("`metersPerUnit` is {unit:e}, and a unit is 1e-9 to 1e9 metres")));
    }
    match stage.metadata("upAxis").as_ref().and_then(|axis| axis.texts().first()).map(String::as_str) {
        None | Some("Y" | "y") => Ok(Space::y_up(unit)),
        Some("Z" | "z") => Ok(Space::z_up(unit)),
        Some(other) => Err(Error::invalid(format!("`upAxis` is `{other}`, and USD allows only Y and Z"))),
    }
}
