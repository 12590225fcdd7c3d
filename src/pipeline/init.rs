//! Writes a project's first `pipeline.yaml`.

use std::path::{Path, PathBuf};

use rigline_base::{
    error::{Error, Result},
    output::write_atomic,
};

use super::project::{BARE_EXPORTS, CONFIG_FILE, Project};
use crate::asset::{self, FileType};

macro_rules! embed {
    ($($file:literal),*) => { [$(($file, include_bytes!(concat!("../../", $file)))),*] };
}

/// The configuration comes last, as it marks the folder as a project.
const DEMO: [(&str, &[u8]); 8] = embed![
    "fixtures/bird.glb",
    "fixtures/fish.glb",
    "fixtures/humanoid.glb",
    "fixtures/insect.glb",
    "fixtures/lamp.glb",
    "fixtures/quadruped.glb",
    "fixtures/snake.glb",
    "pipeline.yaml"
];

/// The sample rigs, and a pipeline that animates them. Returns the number of assets.
pub fn demo(folder: &Path) -> Result<usize> {
    refuse_to_replace(&folder.join(CONFIG_FILE))?;
    let differs = |(name, bytes): &&(&str, &[u8])| std::fs::read(folder.join(name)).ok().as_deref() != Some(*bytes);
    DEMO.iter().filter(differs).try_for_each(|(name, _)| refuse_to_replace(&folder.join(name)))?;
    DEMO.iter().try_for_each(|(name, bytes)| write_atomic(&folder.join(name), bytes))?;
    Ok(DEMO.len() - 1)
}

/// A pipeline that checks and converts the assets in `folder`. Returns their number.
pub fn fitted(folder: &Path) -> Result<usize> {
    let file = folder.join(CONFIG_FILE);
    refuse_to_replace(&file)?;
    let mut assets = asset::walk(folder).assets;
    assets.retain(|asset| !asset.starts_with(BARE_EXPORTS));
    if assets.is_empty() {
        let remedy = "name a folder that does, or pass --demo for the sample rigs";
        return Err(Error::usage("it holds no FBX, glTF, USD or BVH file", remedy).in_file(folder));
    }
    write_atomic(&file, text(folder, &assets).as_bytes()).map(|()| assets.len())
}

fn refuse_to_replace(file: &Path) -> Result<()> {
    if file.exists() {
        Err(Error::usage("it is there already", "keep it, or move it first").in_file(file))
    } else {
        Ok(())
    }
}

fn text(folder: &Path, assets: &[PathBuf]) -> String {
    // One folder down at most, which leaves room for textures beside a folder of models.
    let top = assets[0].parent().and_then(|folder| folder.iter().next());
    let root = top.map(Path::new).filter(|top| assets.iter().all(|asset| asset.starts_with(top)));
    // Decisions from before there was a configuration name their assets from this folder.
    let root = root.filter(|_| !Project::is_reviewed(folder));
    let example = root.and_then(|root| assets[0].strip_prefix(root).ok()).unwrap_or(&assets[0]);
    let quote = |path: &Path| serde_json::json!(path.to_string_lossy().replace('\\', "/")).to_string();
    let mut names = ["out".to_owned()].into_iter().chain((2..).map(|number| format!("out{number}")));
    let earlier = folder.join(BARE_EXPORTS).is_dir().then(|| BARE_EXPORTS.to_owned());
    let out = earlier.or_else(|| names.find(|name| !folder.join(name).exists())).unwrap_or_default();
    let has_bvh = assets.iter().any(|asset| FileType::of_path(asset) == Some(FileType::Bvh));
    let bvh = if has_bvh { "  # BVH files state no unit or up axis.\n  bvh_unit: cm\n  bvh_up: y\n" } else { "" };
    let (root, example) = (quote(root.unwrap_or(Path::new("."))), quote(example));
    format!(include_str!("init.yaml"), root = root, bvh = bvh, example = example, out = out)
}
