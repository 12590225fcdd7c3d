//! Writes a scene and its side files.

use std::{
    collections::BTreeSet,
    fs,
    path::{Component, Path, PathBuf},
};

use rigline_gltf::Container;
use rigline_scene::{Exported, Format, Notes, Scene, SideFile, Space};
use rigline_usd::Encoding;

use super::{
    BVH_SPACE, FileType, SpaceChoice,
    load::decode,
    output::write_together,
    side_files::{SideFiles, folder_of},
};
use crate::error::{Error, Result};

#[derive(Debug, Clone, Default)]
pub struct SaveOptions {
    /// The unit and axes of the file. By default they are the source's if the format is, or else the format's custom.
    pub space: SpaceChoice,
    /// The files that the scene came from. None of them is written over.
    pub sources: Vec<PathBuf>,
}

#[derive(Debug, Clone)]
pub struct Saved {
    pub side_files: Vec<PathBuf>,
    /// What the file could not hold.
    pub notes: Notes,
}

/// The format is the one that the extension of `path` names.
pub fn save(scene: &Scene, path: &Path, options: &SaveOptions) -> Result<Saved> {
    export(scene, path, options).map_err(|error| error.in_file(path))
}

fn export(scene: &Scene, path: &Path, options: &SaveOptions) -> Result<Saved> {
    let file_type = FileType::of_output(path)?;
    let format = file_type.format();
    if options.sources.iter().any(|source| is_same_file(source, path)) {
        return Err(Error::usage("this is a source asset, which is never written over", "name another output"));
    }
    let mut notes = Notes::default();
    if scene.source.format != Some(format) {
        notes.append(scene.source.remainder_losses.clone());
    }
    let held = (format == Format::Bvh).then(|| rigline_bvh::holdable(scene)).transpose()?;
    notes.append(held.as_ref().map(|held| held.notes.clone()).unwrap_or_default());
    let space = options.space.over(default_space(scene, format));
    let scene = held.as_ref().map_or(scene, |held| &held.scene);

    let exported = encode_beside_others(scene, file_type, space, path)?;
    let beside = |file: &SideFile| path.with_file_name(&file.path);
    let side_files = exported.side_files.iter().map(|file| (beside(file), &*file.bytes));
    let changed = side_files.filter(|(path, bytes)| !holds(path, bytes));
    write_together(&changed.chain([(path.to_owned(), exported.bytes.as_slice())]).collect::<Vec<_>>())?;
    notes.append(exported.notes);
    Ok(Saved { side_files: exported.side_files.iter().map(beside).collect(), notes })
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
fn encode_beside_others(scene: &Scene, file_type: FileType, space: Space, path: &Path) -> Result<Exported> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut ours = None;
    let mut in_the_way = PathBuf::new();
    for stem in [stem.to_string()].into_iter().chain((2..10).map(|number| format!("{stem}_{number}"))) {
        let exported = encode(scene, file_type, space, &stem)?;
        let mut is_taken = |file: &&SideFile| {
            let place = path.with_file_name(&file.path);
            let is_ours = |real| ours.get_or_insert_with(|| earlier_side_files(path, file_type)).contains(&real);
            !stays_inside(folder_of(path), Path::new(&file.path))
                || (place.exists() && !holds(&place, &file.bytes) && !fs::canonicalize(&place).is_ok_and(is_ours))
        };
        match exported.side_files.iter().find(&mut is_taken) {
            Some(file) => in_the_way = path.with_file_name(&file.path),
            None => return Ok(exported),
        }
    }
    let cause = format!("its side file `{}` would replace a file that rigline did not write", in_the_way.display());
    Err(Error::new(cause, "move that file, or write to another folder"))
}

fn encode(scene: &Scene, file_type: FileType, space: Space, stem: &str) -> rigline_scene::Result<Exported> {
    match file_type {
        FileType::Glb => rigline_gltf::write(scene, Container::Glb, stem),
        FileType::Gltf => rigline_gltf::write(scene, Container::Json, stem),
        FileType::Fbx => rigline_fbx::write(scene, space),
        FileType::Usda => rigline_usd::write(scene, Encoding::Usda, space, stem),
        FileType::Usd | FileType::Usdc => rigline_usd::write(scene, Encoding::Usdc, space, stem),
        FileType::Usdz => rigline_usd::write(scene, Encoding::Usdz, space, stem),
        FileType::Bvh => rigline_bvh::write(scene, space),
    }
}

/// The side files of the export that is now at `path`, if rigline wrote that.
fn earlier_side_files(path: &Path, file_type: FileType) -> BTreeSet<PathBuf> {
    let bytes = fs::read(path).unwrap_or_default();
    let side_files = SideFiles::new(path, None);
    if bytes.windows(7).any(|word| word == b"rigline") {
        // Even a damaged file tells which side files it has.
        drop(decode(&bytes, file_type.format(), path, &side_files, BVH_SPACE));
    }
    side_files.finish().0
}

/// Whether `relative` stays under `folder`, links and all.
fn stays_inside(folder: &Path, relative: &Path) -> bool {
    let is_link = |part: &Path| !part.as_os_str().is_empty() && folder.join(part).is_symlink();
    relative.components().all(|part| matches!(part, Component::Normal(_))) && !relative.ancestors().any(is_link)
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    let is_as_long = fs::metadata(path).is_ok_and(|there| there.is_file() && there.len() == bytes.len() as u64);
    is_as_long && fs::read(path).is_ok_and(|there| there == bytes)
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(b).is_ok_and(|b| fs::canonicalize(a).is_ok_and(|a| a == b))
}
