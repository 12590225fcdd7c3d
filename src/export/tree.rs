//! Where each asset of a tree goes.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use rigline_base::error::{Error, Result};

use crate::asset::{self, FileType};

#[derive(Debug, Default)]
pub struct Plan {
    /// Each input with its output.
    pub moves: Vec<(PathBuf, PathBuf)>,
    /// The inputs whose outputs got another name than their own, as they would collide.
    pub renamed: HashSet<PathBuf>,
    pub errors: Vec<Error>,
}

/// Mirrors the assets under `input` in `output`.
pub fn plan_tree(input: &Path, output: &Path, to: FileType) -> Result<Plan> {
    let real_input = fs::canonicalize(input).map_err(|error| Error::io("read it", input, &error))?;
    let real_output = fs::canonicalize(output).ok();
    if real_output.as_ref().is_some_and(|real| *real == real_input || !real.is_dir()) {
        return Err(
            Error::usage("a tree needs a folder of its own to be written to", "name another one").in_file(output)
        );
    }
    let mut tree = asset::walk(input);
    // An output folder inside the tree holds the results of an earlier run.
    if let Some(inside) = real_output.as_ref().and_then(|real| real.strip_prefix(&real_input).ok()) {
        tree.assets.retain(|asset| !asset.starts_with(inside));
    }
    let sources: HashSet<_> = tree.assets.iter().filter_map(|asset| fs::canonicalize(input.join(asset)).ok()).collect();

    let mut plan = Plan { errors: tree.errors, ..Plan::default() };
    for (asset, name) in tree.assets.iter().zip(output_names(&tree.assets, to)) {
        let (from, place) = (input.join(asset), output.join(&name));
        if fs::canonicalize(&place).is_ok_and(|real| sources.contains(&real)) {
            let cause = format!("its output `{}` is a source asset, which is never written over", place.display());
            plan.errors.push(Error::new(cause, "name another output folder").in_file(&from));
        } else if !asset::stays_inside(output, name.parent().unwrap_or(&name)) {
            let cause = format!("its output `{}` lies behind a link, outside the output folder", place.display());
            plan.errors.push(Error::new(cause, "remove the link, or name another output folder").in_file(&from));
        } else {
            plan.renamed.extend((name != asset.with_extension(to.extension())).then(|| from.clone()));
            plan.moves.push((from, place));
        }
    }
    Ok(plan)
}

/// `a.fbx` beside `a.usdc` become `a_fbx.glb` and `a_usdc.glb`. An `a.glb` among them keeps its name.
fn output_names(assets: &[PathBuf], to: FileType) -> Vec<PathBuf> {
    // Names that differ only in case are one file on Windows and macOS.
    let fold = |path: &Path| path.to_str().map_or_else(|| path.into(), |text| PathBuf::from(text.to_lowercase()));
    let plain = |asset: &Path| asset.with_extension(to.extension());
    let mut rivals = HashMap::<PathBuf, Vec<&Path>>::new();
    assets.iter().for_each(|asset| rivals.entry(fold(&plain(asset))).or_default().push(asset));
    let mut taken: HashSet<PathBuf> = rivals.keys().cloned().collect();
    let name = |asset: &PathBuf| {
        let rivals = &rivals[&fold(&plain(asset))];
        let native = rivals.iter().find(|rival| FileType::of_path(rival) == Some(to));
        if rivals.len() == 1 || native == Some(&asset.as_path()) {
            return plain(asset);
        }
        let mut stem = asset.file_stem().unwrap_or_default().to_owned();
        loop {
            stem.push("_");
            stem.push(asset.extension().unwrap_or_default().to_ascii_lowercase());
            let mut name = stem.clone();
            name.push(format!(".{}", to.extension()));
            if taken.insert(fold(&asset.with_file_name(&name))) {
                return asset.with_file_name(name);
            }
        }
    };
    assets.iter().map(name).collect()
}
