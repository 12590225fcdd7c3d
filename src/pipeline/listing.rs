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

use super::{
    Project,
    config::{self, Config},
    project::{BARE_EXPORTS, CONFIG_FILE},
};
use crate::{asset, globs::with_brackets_as_text};

const IGNORE_FILE: &str = ".riglineignore";

#[derive(Default)]
pub struct Listing {
    /// Relative to the asset root, with `/` between their parts, in the same order on every machine.
    pub assets: Vec<String>,
    /// Folders and files that could not be listed.
    pub errors: Vec<Error>,
    pub warnings: Vec<String>,
}

/// Each asset goes to `found` as soon as it is met.
pub fn list_assets(project: &Project, mut found: impl FnMut(&str)) -> Result<Listing> {
    let root = project.asset_root();
    let mut filter = IgnoreRules::new(project, &root)?;
    let (mut listing, mut fault) = (Listing::default(), Ok(()));
    let tree = asset::walk_each(&root, |path| {
        let name = asset::slashed(path);
        match filter.ignores(path, false) {
            Err(error) => fault = Err(error),
            Ok(is_ignored) if is_ignored || !project.config.assets.include.matches(&name) => {}
            Ok(_) if path.to_str().is_none() => {
                listing.errors.push(Error::new("its name is not Unicode", "rename it").in_file(&root.join(path)));
            }
            Ok(_) => {
                found(&name);
                listing.assets.push(name);
            }
        }
    });
    fault?;
    for error in tree.errors {
        let relative = error.file.as_ref().and_then(|file| file.strip_prefix(&root).ok());
        if !relative.map_or(Ok(false), |path| filter.ignores(path, root.join(path).is_dir()))? {
            listing.errors.push(error);
        }
    }
    for link in tree.loops {
        if !filter.ignores(&link, true)? {
            let link = project.shown_file(&root.join(link));
            listing
                .warnings
                .push(format!("{link} links to a folder above it, and is not followed; remove or ignore it"));
        }
    }
    listing.assets.sort();
    Ok(listing)
}

/// Where the project in `folder` exports to, with no links in the paths. There is nowhere if it is no project, or if its
/// configuration cannot be read.
pub fn export_folders(folder: &Path) -> Vec<PathBuf> {
    let config = yaml::read(&folder.join(CONFIG_FILE)).and_then(|text| yaml::parse::<Config>(&text, config::VERSION));
    let names = match &config {
        Ok(config) => Vec::from_iter(config.export_folders()),
        Err(_) => Vec::from_iter(Project::is_reviewed(folder).then_some(BARE_EXPORTS)),
    };
    names.into_iter().filter_map(|name| fs::canonicalize(folder.join(name)).ok()).collect()
}

/// The ignore files in the export folders, which list what lies there on purpose.
pub struct ExportIgnores(Vec<(String, IgnoreRules)>);

impl ExportIgnores {
    pub fn of(project: &Project) -> Self {
        let filter = |folder: &str| IgnoreRules {
            root: project.path(folder),
            outputs: Vec::new(),
            configured: Gitignore::empty(),
            files: HashMap::new(),
        };
        Self(project.config.export_folders().into_iter().map(|f| (asset::slashed(f.as_ref()), filter(f))).collect())
    }

    /// `file` is named from the project's folder.
    pub fn has(&mut self, file: &str) -> Result<bool> {
        for (folder, filter) in &mut self.0 {
            if Path::new(file).strip_prefix(folder).map_or(Ok(false), |below| filter.ignores(below, false))? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

struct IgnoreRules {
    root: PathBuf,
    /// Export folders inside the tree.
    outputs: Vec<PathBuf>,
    configured: Gitignore,
    /// The ignore file of each folder that was looked at.
    files: HashMap<PathBuf, Gitignore>,
}

impl IgnoreRules {
    fn new(project: &Project, root: &Path) -> Result<Self> {
        let real_root = fs::canonicalize(root).map_err(|error| Error::io("read it", root, &error))?;
        let inside = |folder| Some(fs::canonicalize(folder).ok()?.strip_prefix(&real_root).ok()?.to_owned());
        let outputs = project.config.exports.iter().filter_map(|target| inside(project.path(target.path.folder())));
        let lines = project.config.assets.ignore.iter().map(String::as_str);
        let configured = rules(lines, &project.path(CONFIG_FILE))?;
        Ok(Self { root: root.to_owned(), outputs: outputs.collect(), configured, files: HashMap::new() })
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
        rules.add_line(None, &with_brackets_as_text(line)).map_err(fault)?;
    }
    rules.build().map_err(fault)
}
