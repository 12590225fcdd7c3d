//! Writes a project's first `pipeline.yaml`.

use std::path::{Component, Path, PathBuf};

use rigline_base::error::{Error, Result};

use super::{
    export_folders, locomotion,
    project::{BARE_EXPORTS, CONFIG_FILE, Project},
};
use crate::{
    asset::{self, FileType},
    guard::{Document, holds},
};

macro_rules! embed {
    ($($file:literal),*) => { [$(($file, include_bytes!(concat!("../../", $file)))),*] };
}

/// The configuration comes last, as it marks the folder as a project.
const DEMO: [(&str, &[u8]); 11] = embed![
    "fixtures/bird.glb",
    "fixtures/chest.glb",
    "fixtures/fish.glb",
    "fixtures/humanoid.glb",
    "fixtures/insect.glb",
    "fixtures/lamp.glb",
    "fixtures/quadruped.glb",
    "fixtures/robot_arm.glb",
    "fixtures/snake.glb",
    "fixtures/windmill.glb",
    "pipeline.yaml"
];

/// The sample rigs, and a pipeline that animates them. Returns the number of assets.
pub fn demo(folder: &Path, overwrite: bool) -> Result<usize> {
    Document::HandedOver.check(&folder.join(CONFIG_FILE), overwrite)?;
    let mut changed = DEMO.iter().filter(|(name, bytes)| !holds(&folder.join(name), bytes));
    changed.try_for_each(|(name, _)| Document::HandedOver.check(&folder.join(name), overwrite))?;
    DEMO.iter().try_for_each(|(name, bytes)| Document::HandedOver.write(&folder.join(name), bytes, overwrite))?;
    Ok(DEMO.len() - 1)
}

/// A pipeline that checks and converts the assets in `folder`. Returns their number.
pub fn fitted(folder: &Path, overwrite: bool) -> Result<usize> {
    let file = folder.join(CONFIG_FILE);
    Document::HandedOver.check(&file, overwrite)?;
    let assets = assets_in(folder)?;
    Document::HandedOver.write(&file, text(folder, &assets, "").as_bytes(), overwrite).map(|()| assets.len())
}

/// The sheet of a locomotion set, and a pipeline with its job. One that is there already stays, and then this is false.
pub fn with_locomotion(folder: &Path, overwrite: bool) -> Result<bool> {
    let (file, sheet, assets) = (folder.join(CONFIG_FILE), folder.join(locomotion::SHEET), assets_in(folder)?);
    Document::HandedOver.check(&sheet, overwrite)?;
    let is_new = !file.exists();
    let root = if is_new {
        root_of(folder, &assets).unwrap_or(Path::new("")).into()
    } else {
        Project::open(folder)?.config.assets.root
    };
    let root: PathBuf = root.components().filter(|part| *part != Component::CurDir).collect();
    let below: Vec<&Path> = assets.iter().filter_map(|asset| asset.strip_prefix(&root).ok()).collect();
    Document::HandedOver.write(&sheet, &locomotion::sheet(&folder.join(root), &below)?, overwrite)?;
    if is_new {
        Document::HandedOver.write(&file, text(folder, &assets, locomotion::JOB).as_bytes(), overwrite)?;
    }
    Ok(is_new)
}

fn assets_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut assets = asset::walk(folder).assets;
    let (real, exports) = (folder.canonicalize().unwrap_or_default(), export_folders(folder));
    let is_export = |asset: &Path| exports.iter().any(|exports| real.join(asset).starts_with(exports));
    assets.retain(|asset| !asset.starts_with(BARE_EXPORTS) && !is_export(asset));
    if assets.is_empty() {
        let remedy = "name a folder that does, or pass --demo for the sample rigs";
        return Err(Error::usage("it holds no FBX, glTF, USD or BVH file", remedy).in_file(folder));
    }
    Ok(assets)
}

fn root_of<'a>(folder: &Path, assets: &'a [PathBuf]) -> Option<&'a Path> {
    // One folder down at most, which leaves room for textures beside a folder of models.
    let top = assets[0].parent().and_then(|folder| folder.iter().next());
    let root = top.map(Path::new).filter(|top| assets.iter().all(|asset| asset.starts_with(top)));
    // Decisions from before there was a configuration name their assets from this folder.
    root.filter(|_| !Project::is_reviewed(folder))
}

fn text(folder: &Path, assets: &[PathBuf], jobs: &str) -> String {
    let root = root_of(folder, assets);
    let example = root.and_then(|root| assets[0].strip_prefix(root).ok()).unwrap_or(&assets[0]);
    let quote = |path: &Path| serde_json::json!(path.to_string_lossy().replace('\\', "/")).to_string();
    let mut names = ["out".to_owned()].into_iter().chain((2..).map(|number| format!("out{number}")));
    let earlier = folder.join(BARE_EXPORTS).is_dir().then(|| BARE_EXPORTS.to_owned());
    let out = earlier.or_else(|| names.find(|name| !folder.join(name).exists())).unwrap_or_default();
    let has_bvh = assets.iter().any(|asset| FileType::of_path(asset) == Some(FileType::Bvh));
    let bvh = if has_bvh { "  # BVH files state no unit or up axis.\n  bvh_unit: cm\n  bvh_up: y\n" } else { "" };
    let (root, example) = (quote(root.unwrap_or(Path::new("."))), quote(example));
    format!(include_str!("init.yaml"), root = root, bvh = bvh, jobs = jobs, example = example, out = out)
}
