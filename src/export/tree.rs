//! Where each asset of a tree goes.

use std::{
    cell::LazyCell,
    collections::{BTreeSet, HashMap, HashSet},
    ffi::OsStr,
    fs,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use rigline_base::error::{Error, Result};

use super::{Conversion, OutputPaths, export_names, names::fold_case};
use crate::{
    asset::{self, FileType, slashed},
    guard::Manifest,
    worker,
};

#[derive(Debug, Default)]
pub struct TreePlan {
    pub entries: Vec<TreeEntry>,
    pub errors: Vec<Error>,
}

#[derive(Debug)]
pub struct TreeEntry {
    /// The input's path in its tree.
    pub name: String,
    pub input: PathBuf,
    pub output: PathBuf,
}

/// Mirrors the assets under `input` in `output`.
pub fn plan_tree(input: &Path, output: &Path, to: FileType) -> Result<TreePlan> {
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
    let earlier = LazyCell::new(|| earlier_names(output, to));
    let had =
        |source: usize, name: &OsStr| earlier.contains(&(slashed(&tree.assets[source]), name.to_string_lossy().into()));

    let mut plan = TreePlan { errors: tree.errors.clone(), ..TreePlan::default() };
    for (asset, name) in tree.assets.iter().zip(export_names(&tree.assets, to, |_| 0, had)) {
        let name = asset.with_file_name(name).with_added_extension(to.extension());
        let (from, place) = (input.join(asset), output.join(&name));
        if fs::canonicalize(&place).is_ok_and(|real| sources.contains(&real)) {
            let cause = format!("its output `{}` is a source asset, which is never written over", place.display());
            plan.errors.push(Error::new(cause, "name another output folder").in_file(&from));
        } else if !asset::stays_inside(output, name.parent().unwrap_or(&name)) {
            let cause = format!("its output `{}` lies behind a link, outside the output folder", place.display());
            plan.errors.push(Error::new(cause, "remove the link, or name another output folder").in_file(&from));
        } else {
            plan.entries.push(TreeEntry { name: slashed(asset), input: from, output: place });
        }
    }
    Ok(plan)
}

/// Each source that has been exported to this folder, with the name that it got, split or whole.
fn earlier_names(output: &Path, to: FileType) -> HashSet<(String, String)> {
    let mut names = HashSet::new();
    for file in asset::walk(output).assets.iter().filter(|file| FileType::of_path(file) == Some(to)) {
        let Some(Manifest { source, .. }) = Manifest::read(&output.join(file)) else { continue };
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        names.extend(stem.rsplit_once('@').map(|(name, _)| (source.clone(), name.to_owned())));
        names.insert((source, stem.into()));
    }
    names
}

/// The conversions that would write the same file, by their inputs: `hero.fbx` split by its clip `walk`, beside a
/// `hero@walk.fbx` with no clip. Only assets with such names are read to find out.
pub fn split_clashes(jobs: &[Conversion], workers: NonZeroUsize) -> HashMap<PathBuf, Error> {
    let stem = |job: &Conversion| fold_case(&job.output.path.with_extension("")).to_string_lossy().into_owned();
    let splitting = jobs.iter().enumerate().filter(|(_, job)| job.output.options.splits());
    let by_stem: HashMap<String, usize> = splitting.map(|(index, job)| (stem(job), index)).collect();
    let pair = |(stem, &index): (&String, &usize)| Some([index, *by_stem.get(stem.rsplit_once('@')?.0)?]);
    let suspects: BTreeSet<usize> = by_stem.iter().filter_map(pair).flatten().collect();
    let suspects: Vec<OutputPaths> = suspects.into_iter().map(|index| OutputPaths(jobs[index].clone())).collect();

    let (mut writers, mut clashes) = (HashMap::new(), HashMap::new());
    let compare = |OutputPaths(job): &OutputPaths, files: Result<Vec<String>>| {
        for file in files.unwrap_or_default() {
            let Some(other) = writers.insert(file.to_lowercase(), job.input.clone()) else { continue };
            for (input, rival) in [(&job.input, &other), (&other, &job.input)] {
                let cause = format!("its output `{file}` collides with that of `{}`", rival.display());
                clashes.insert(input.clone(), Error::new(cause, "rename one of the two").in_file(input));
            }
        }
    };
    worker::run_all(&suspects, workers, || (), compare);
    clashes
}
