//! Reads a file and its side files into a scene.

use std::{
    borrow::Cow,
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use rigline_base::error::{Error, Result};
use rigline_scene::{Format, Imported, Notes, Resolver, Scene, Space};
use serde::{Deserialize, Serialize};

use super::{
    FileType, SpaceChoice,
    file_type::format_name,
    side_files::{SideFiles, check_size},
    sniff::sniff,
};
use crate::worker::{self, any_path};

/// What a BVH file is taken to use, as it cannot say.
pub const BVH_SPACE: Space = Space::y_up(0.01);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LoadOptions {
    /// The tree in which side files may lie, besides the asset's own folder.
    #[serde(with = "any_path::optional")]
    pub root: Option<PathBuf>,
    /// What a BVH file cannot state.
    pub bvh: SpaceChoice,
}

pub fn load(path: &Path, options: &LoadOptions) -> Result<Imported> {
    load_with_sources(path, options).map(|(imported, _)| imported)
}

/// Also gives `path` and the side files that were read, for [`SaveOptions::sources`](super::SaveOptions).
pub fn load_with_sources(path: &Path, options: &LoadOptions) -> Result<(Imported, Vec<PathBuf>)> {
    load_with_references(path, options).map(|(imported, sources, _)| (imported, sources))
}

/// Where loading the asset now would find each of its references.
pub fn find_side_files(path: &Path, options: &LoadOptions, references: &[String]) -> Vec<Option<PathBuf>> {
    let side_files = SideFiles::new(path, options.root.as_deref());
    references.iter().map(|reference| side_files.find(reference).ok()).collect()
}

/// Also lists the side files that the asset asks for, as it spells them, whether or not they were found.
pub fn load_with_references(path: &Path, options: &LoadOptions) -> Result<(Imported, Vec<PathBuf>, Vec<String>)> {
    let bytes = read_file(path)?;
    let in_file = |error| Error::from(error).in_file(path);
    let named = FileType::of_path(path).map(FileType::format);
    let format = sniff(&bytes, named).map_err(in_file)?;
    let side_files = SideFiles::new(path, options.root.as_deref());
    let bvh_space = options.bvh.over(BVH_SPACE);
    let decoded = worker::blaming(path, || decode(Cow::Borrowed(&bytes), format, path, &side_files, bvh_space));
    let Imported { scene, mut notes } = decoded.map_err(in_file)?;
    let references = side_files.references();
    let (sources, about_side_files) = side_files.finish();
    notes.append(about_side_files);
    if let Some(named) = named.filter(|named| *named != format) {
        notes.add(format!("the file is named as {} but holds {}", format_name(named), format_name(format)), "");
    }
    note_hazards(&scene, &mut notes);
    Ok((Imported { scene, notes }, [path.to_owned()].into_iter().chain(sources).collect(), references))
}

/// A reader frees `bytes` as soon as it can if it is given them, and may then say less about their faults.
pub(super) fn decode(
    bytes: Cow<[u8]>,
    format: Format,
    path: &Path,
    resolver: &dyn Resolver,
    bvh_space: Space,
) -> rigline_scene::Result<Imported> {
    worker::limited(bytes.len(), || match format {
        Format::Gltf => rigline_gltf::read(&bytes, resolver),
        Format::Fbx => rigline_fbx::read(bytes, resolver),
        Format::Usd => rigline_usd::read(bytes, &path.file_name().unwrap_or_default().to_string_lossy(), resolver),
        Format::Bvh => rigline_bvh::read(&bytes, bvh_space),
    })
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error| Error::io("read it", path, &error);
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() && !metadata.is_dir() {
        return Err(Error::new("this is a pipe or a device", "name an ordinary file").in_file(path));
    }
    check_size(&metadata, "it has").map_err(|error| Error::from(error).in_file(path))?;
    fs::read(path).map_err(unreadable)
}

/// What is legal in the file but breaks in the next tool.
fn note_hazards(scene: &Scene, notes: &mut Notes) {
    for skeleton in scene.skeletons() {
        let (mut seen, mut repeated) = (HashMap::<&str, usize>::new(), Vec::new());
        for node in skeleton.joints.iter().map(|joint| &scene.nodes[joint.node]) {
            let count = seen.entry(&node.name).and_modify(|count| *count += 1).or_insert(1);
            if !node.name.is_empty() && *count == 2 {
                repeated.push(format!("`{}`", node.name));
            }
            if node.rest.scale.min_element() < 0.0 {
                notes.add("joints have a negative scale, which some engines do not mirror", &node.name);
            }
        }
        if !repeated.is_empty() {
            let more = if repeated.len() > 8 { format!(" and {} more", repeated.len() - 8) } else { String::new() };
            let names = repeated[..repeated.len().min(8)].join(", ");
            notes.add(format!("joints have duplicate names, which engines bind by: {names}{more}"), "");
        }
    }
}
