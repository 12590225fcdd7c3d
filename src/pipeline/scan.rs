//! Which files of the tree are the project's assets.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rigline_base::{
    error::{Error, Result},
    yaml,
};

use super::{Project, project::CONFIG_FILE};
use crate::asset;

const IGNORE_FILE: &str = ".riglineignore";

#[derive(Default)]
pub struct Scan {
    /// Relative to the asset root, with `/` between their parts, in the same order on every machine.
    pub assets: Vec<String>,
    /// Folders and files that could not be listed.
    pub errors: Vec<Error>,
    pub warnings: Vec<String>,
}

/// Each asset goes to `found` as soon as it is met.
pub fn scan(project: &Project, mut found: impl FnMut(&str)) -> Result<Scan> {
    let root = project.asset_root();
    let mut filter = Filter::new(project, &root)?;
    let (mut scan, mut fault) = (Scan::default(), Ok(()));
    let tree = asset::walk_each(&root, |path| {
        let name = asset::slashed(path);
        match filter.ignores(path, false) {
            Err(error) => fault = Err(error),
            Ok(is_ignored) if is_ignored || !project.config.assets.include.matches(&name) => {}
            Ok(_) if path.to_str().is_none() => {
                scan.errors.push(Error::new("its name is not Unicode", "rename it").in_file(&root.join(path)));
            }
            Ok(_) => {
                found(&name);
                scan.assets.push(name);
            }
        }
    });
    fault?;
    for error in tree.errors {
        let relative = error.file.as_ref().and_then(|file| file.strip_prefix(&root).ok());
        if !relative.map_or(Ok(false), |path| filter.ignores(path, root.join(path).is_dir()))? {
            scan.errors.push(error);
        }
    }
    for link in tree.loops {
        if !filter.ignores(&link, true)? {
            let link = project.shown_file(&root.join(link));
            scan.warnings.push(format!("{link} links to a folder above it, and is not followed; remove or ignore it"));
        }
    }
    scan.assets.sort();
    Ok(scan)
}

struct Filter<'a> {
    root: &'a Path,
    /// Export folders inside the tree.
    outputs: Vec<PathBuf>,
    configured: Gitignore,
    /// The ignore file of each folder that was looked at.
    files: HashMap<PathBuf, Gitignore>,
}

impl<'a> Filter<'a> {
    fn new(project: &Project, root: &'a Path) -> Result<Self> {
        let real_root = fs::canonicalize(root).map_err(|error| Error::io("read it", root, &error))?;
        let inside = |folder| Some(fs::canonicalize(folder).ok()?.strip_prefix(&real_root).ok()?.to_owned());
        let outputs = project.config.exports.iter().filter_map(|target| inside(project.path(target.path.folder())));
        let lines = project.config.assets.ignore.iter().map(String::as_str);
        let configured = rules(lines, &project.path(CONFIG_FILE))?;
        Ok(Self { root, outputs: outputs.collect(), configured, files: HashMap::new() })
    }

    /// The nearest file that has a rule for `path` decides, and the configuration comes last.
    fn ignores(&mut self, path: &Path, is_folder: bool) -> Result<bool> {
        if self.outputs.iter().any(|output| path.starts_with(output)) {
            return Ok(true);
        }
        for folder in path.ancestors().skip(1) {
            if !self.files.contains_key(folder) {
                let file = self.root.join(folder).join(IGNORE_FILE);
                let text = if file.is_file() { yaml::read(&file)? } else { String::new() };
                self.files.insert(folder.to_owned(), rules(text.split(['\r', '\n']), &file)?);
            }
            let below = path.strip_prefix(folder).unwrap_or(path);
            let verdict = self.files[folder].matched_path_or_any_parents(below, is_folder);
            if !verdict.is_none() {
                return Ok(verdict.is_ignore());
            }
        }
        Ok(self.configured.matched_path_or_any_parents(path, is_folder).is_ignore())
    }
}

fn rules<'a>(lines: impl Iterator<Item = &'a str>, file: &Path) -> Result<Gitignore> {
    let fault = |error: ignore::Error| Error::usage(error.to_string(), "correct the pattern").in_file(file);
    let mut rules = GitignoreBuilder::new(".");
    rules.case_insensitive(true).map_err(fault)?;
    for line in lines {
        rules.add_line(None, line).map_err(fault)?;
    }
    rules.build().map_err(fault)
}
