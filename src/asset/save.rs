//! Writes a scene and its side files, once it has verified them.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use rigline_base::{
    error::{Error, Result},
    output::write_together,
};
use rigline_gltf::{Container, Precision};
use rigline_scene::{Exported, Format, Imported, Notes, Scene, SideFile, Space};
use rigline_usd::Encoding;

use super::{
    BVH_SPACE, Claim, Comparison, FileType, SpaceChoice,
    ownership::{Neighbours, refuse_source},
    textures,
    verify::verify,
};
use crate::guard::{Document, Manifest, holds};

#[derive(Debug, Clone)]
pub struct SaveOptions<'a> {
    /// The unit and axes of the file. By default they are the source's if the format is, or else the format's custom.
    pub space: SpaceChoice,
    /// The share of the scene's size by which the export may be off. `None` skips the verification.
    pub tolerance: Option<f64>,
    /// The files that the scene came from. None of them is written over, and errors name the first.
    pub sources: &'a [PathBuf],
    /// The clip to keep in a format that holds only one, if not the first.
    pub main_clip: Option<String>,
    pub claim: &'a Claim,
    /// Quantise and compress a GLB.
    pub packs: bool,
    /// To go beside the file, as `FILE.clips.json`.
    pub clip_list: Option<String>,
}

impl SaveOptions<'_> {
    /// Whether whatever is at `path` may be replaced.
    pub fn has_room_at(&self, path: &Path) -> bool {
        refuse_source(path, self.sources).and_then(|()| self.claim.check(path)).is_ok()
    }
}

#[derive(Debug, Clone)]
pub struct Saved {
    pub side_files: Vec<PathBuf>,
    /// What the file could not hold.
    pub notes: Notes,
    pub verification: Option<Comparison>,
}

/// The format is the one that the extension of `path` names. A large scene takes less memory if it is given away.
pub fn save(scene: Cow<Scene>, path: &Path, options: &SaveOptions) -> Result<Saved> {
    encode_and_write(scene, path, options)
        .map_err(|error| error.in_file(options.sources.first().map_or(path, PathBuf::as_path)))
}

fn encode_and_write(mut scene: Cow<Scene>, path: &Path, options: &SaveOptions) -> Result<Saved> {
    let file_type = FileType::of_output(path)?;
    let format = file_type.format();
    refuse_source(path, options.sources)?;
    let space = options.space.over(default_space(&scene, format));
    let mut notes =
        if scene.source.format == Some(format) { Notes::default() } else { scene.source.remainder_losses.clone() };
    let held = match format {
        Format::Bvh => Some(held_by_bvh(&scene, options.main_clip.as_deref())?),
        _ => super::vrm::holdable(&scene, path, options)?,
    };
    if let Some(held) = held {
        notes.append(held.notes);
        scene = Cow::Owned(held.scene);
    }
    if let Some(fitted) = textures::fit(&scene, file_type, &mut notes)? {
        scene = Cow::Owned(fitted);
    }

    let mut exported = encode_beside_others(&scene, file_type, space, path, options)?;
    let check = |scene: Cow<Scene>, exported: Exported| match options.tolerance {
        Some(tolerance) => verify(scene, exported, format, space, path, tolerance).map(|(it, found)| (it, Some(found))),
        None => Ok((exported, None)),
    };
    let mut verification = None;
    if options.packs {
        let pack = |precision| rigline_gltf::pack(&scene, &exported, precision);
        (exported, verification) = match check(Cow::Borrowed(&scene), pack(Precision::Usual)?) {
            Ok(usual @ (_, Some(_))) => usual,
            _ => (pack(Precision::Fine)?, None),
        };
    }
    exported.side_files.extend(clip_list(path, options)?);
    if !holds(path, &exported.bytes) {
        options.claim.check_against(path, &exported, format)?;
    }
    let manifest = options.claim.manifest(path, &exported, &scene.clips).map(|manifest| manifest.to_json());
    if verification.is_none() {
        (exported, verification) = check(scene, exported)?;
    }

    let beside = |file: &SideFile| path.with_file_name(&file.path);
    let side_files = exported.side_files.iter().map(|file| (beside(file), &*file.bytes));
    let changed = side_files.filter(|(path, bytes)| !holds(path, bytes));
    let mut files: Vec<_> = changed.chain([(path.to_owned(), exported.bytes.as_slice())]).collect();
    files.extend(manifest.as_ref().map(|manifest| (Manifest::path(path), manifest.as_bytes())));
    write_together(&files)?;
    notes.append(exported.notes);
    Ok(Saved { side_files: exported.side_files.iter().map(beside).collect(), notes, verification })
}

fn clip_list(path: &Path, options: &SaveOptions) -> Result<Option<SideFile>> {
    let Some(list) = &options.clip_list else { return Ok(None) };
    let place = path.with_added_extension("clips.json");
    Document::ClipList.check(&place, options.claim.overwrite)?;
    let name = place.file_name().unwrap_or_default().to_string_lossy().into();
    Ok(Some(SideFile { path: name, bytes: list.as_bytes().into() }))
}

fn held_by_bvh(scene: &Scene, main_clip: Option<&str>) -> rigline_scene::Result<Imported> {
    let Some(index @ 1..) = scene.clips.iter().position(|clip| Some(clip.name.as_str()) == main_clip) else {
        return rigline_bvh::holdable(scene);
    };
    let mut raw = scene.clone().into_raw();
    raw.clips[..=index].rotate_right(1);
    rigline_bvh::holdable(&Scene::new(raw, &mut Notes::default())?)
}

fn default_space(scene: &Scene, format: Format) -> Space {
    match format {
        _ if scene.source.format == Some(format) => scene.source.space,
        Format::Gltf | Format::Usd => Space::STANDARD,
        Format::Fbx => Space::y_up(0.01),
        Format::Bvh => BVH_SPACE,
    }
}

/// Side files are named after the output. Where that would replace someone else's file, the name gains a number.
fn encode_beside_others(
    scene: &Scene,
    file_type: FileType,
    space: Space,
    path: &Path,
    options: &SaveOptions,
) -> Result<Exported> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let neighbours = Neighbours::of(path, file_type.format(), options.sources, options.claim);
    let mut in_the_way = PathBuf::new();
    for stem in [stem.to_string()].into_iter().chain((2..10).map(|number| format!("{stem}_{number}"))) {
        let exported = encode(scene, file_type, space, &stem)?;
        match exported.side_files.iter().find(|file| !neighbours.have_room_for(file)) {
            Some(file) => in_the_way = path.with_file_name(&file.path),
            None => return Ok(exported),
        }
    }
    let cause = "a side file of the export belongs here, but rigline did not write what is here now";
    Err(Error::new(cause, "move it, or write to another folder").in_file(&in_the_way))
}

fn encode(scene: &Scene, file_type: FileType, space: Space, stem: &str) -> rigline_scene::Result<Exported> {
    match file_type {
        FileType::Glb | FileType::Vrm | FileType::Vrma => rigline_gltf::write(scene, Container::Glb, stem),
        FileType::Gltf => rigline_gltf::write(scene, Container::Json, stem),
        FileType::Fbx => rigline_fbx::write(scene, space),
        FileType::Usda => rigline_usd::write(scene, Encoding::Usda, space, stem),
        FileType::Usd | FileType::Usdc => rigline_usd::write(scene, Encoding::Usdc, space, stem),
        FileType::Usdz => rigline_usd::write(scene, Encoding::Usdz, space, stem),
        FileType::Bvh => rigline_bvh::write(scene, space),
    }
}
