//! A folder with a `pipeline.yaml`.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::{Component, Path, PathBuf},
};

use rigline_anim::check::Finding;
use rigline_base::{
    error::{Error, Kind, Result},
    yaml,
};

use super::{
    config::{self, Config, Prompt, Target},
    decision,
    local::Local,
    models::Models,
    store::{Store, StoreFolder},
};
use crate::{
    asset::{LoadOptions, slashed},
    check::{Baseline, Check, Report},
    edit::CutSheet,
};

pub(super) use crate::asset::CONFIG_FILE;

const BARE_CONFIG: &str = include_str!("bare.yaml");
/// The folder that [`BARE_CONFIG`] exports to.
pub const BARE_EXPORTS: &str = "rigline-out";

pub struct Project {
    /// Empty for the current folder, so that paths in messages stay short.
    folder: PathBuf,
    pub(super) config: Config,
    /// Of each job that generates.
    pub(super) prompts: BTreeMap<String, Vec<Prompt>>,
    /// Of each job that cuts.
    pub(super) cuts: BTreeMap<String, CutSheet>,
    pub(super) store: Store,
    baseline: Option<Baseline>,
    /// The baseline's part for each file.
    known: HashMap<String, Baseline>,
    /// Whether exports and the baseline may replace files that were edited, or that the project did not write.
    overwrite: bool,
    pub(super) models: Models,
    /// About the files that configure it.
    pub(super) warnings: Vec<String>,
}

impl Project {
    /// Reads and checks the configuration, and touches no asset.
    pub fn open(folder: &Path) -> Result<Self> {
        let folder = if folder.ends_with(CONFIG_FILE) { folder.parent().unwrap_or(folder) } else { folder };
        let folder = folder.strip_prefix(".").unwrap_or(folder).to_owned();
        let file = folder.join(CONFIG_FILE);
        if !file.exists() {
            let full = std::path::absolute(&file).unwrap_or_default();
            let remedy = match full.ancestors().skip(2).find(|above| above.join(CONFIG_FILE).exists()) {
                Some(above) => format!("the project above is {}; go there, or name it with --project", above.display()),
                None => "write one with `rigline init`, or name the project's folder with --project".into(),
            };
            return Err(Error::usage("there is no such file", remedy).in_file(&file));
        }
        let config: Config = yaml::parse(&yaml::read(&file)?, config::VERSION).map_err(|e| e.in_file(&file))?;
        Self::with(folder, config)
    }

    /// As [`Self::open`], but a folder with no configuration is a project with no jobs.
    pub fn open_or_bare(folder: &Path) -> Result<Self> {
        if folder.ends_with(CONFIG_FILE) || folder.join(CONFIG_FILE).exists() {
            return Self::open(folder);
        }
        fs::read_dir(folder).map_err(|error| Error::io("read it", folder, &error).of_kind(Kind::Usage))?;
        Self::with(folder.strip_prefix(".").unwrap_or(folder).to_owned(), yaml::parse(BARE_CONFIG, config::VERSION)?)
    }

    /// The project that `place` is, or whose assets it lies among, or else its folder as a bare one. Also gives its
    /// path from the asset root.
    pub fn around(place: &Path) -> Result<(Self, String)> {
        let real = fs::canonicalize(place).map_err(|e| Error::io("open it", place, &e).of_kind(Kind::Usage))?;
        let below = |project: &Self| real.strip_prefix(fs::canonicalize(project.asset_root()).ok()?).ok().map(slashed);
        if place.ends_with(CONFIG_FILE) || place.join(CONFIG_FILE).exists() {
            return Ok((Self::open(place)?, String::new()));
        }
        if let Some(folder) = real.ancestors().find(|folder| folder.join(CONFIG_FILE).exists()) {
            let project = Self::open(folder)?;
            if let Some(path) = below(&project) {
                return Ok((project, path));
            }
        }
        let folder = if real.is_dir() { place } else { real.parent().unwrap_or(place) };
        let project = Self::open_or_bare(folder)?;
        let path = below(&project).unwrap_or_default();
        Ok((project, path))
    }

    /// Whether `rigline review` has left its files in a folder, so that it is a project even with no configuration.
    pub fn is_reviewed(folder: &Path) -> bool {
        Store::of(folder).subfolder(StoreFolder::Results).is_dir() || folder.join(decision::FOLDER).is_dir()
    }

    /// So that a read-only folder can be looked at: its store is then in the user's cache.
    pub fn store_anywhere(&mut self) {
        if tempfile::tempfile_in(self.path(".")).is_err()
            && !self.store.subfolder(StoreFolder::Results).is_dir()
            && let Some(cache) = Local::of(self).folder()
        {
            self.store = self.store.moved_to(cache);
        }
    }

    fn with(folder: PathBuf, config: Config) -> Result<Self> {
        let file = folder.join(CONFIG_FILE);
        let (mut prompts, mut cuts, mut warnings) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for (name, job) in &config.jobs {
            let in_job = |error: Error| Error { cause: format!("job `{name}`: {}", error.cause), ..error };
            job.check().map_err(|error| in_job(error).in_file(&file))?;
            if let Some(sheet) = &job.edit.cut {
                cuts.insert(name.clone(), CutSheet::read(&folder.join(sheet), &mut warnings)?);
            }
            if let Some(generate) = &job.generate {
                prompts.insert(name.clone(), generate.read_prompts(&file, &mut warnings)?);
            }
        }
        // Several jobs may share a sheet.
        warnings.sort();
        warnings.dedup();
        // Before it is first written, nothing is known.
        let baseline = config.baseline.as_ref().map(|name| folder.join(name)).filter(|file| file.exists());
        let baseline = baseline.as_deref().map(Baseline::read).transpose()?;
        let known = baseline.as_ref().map(Baseline::by_file).unwrap_or_default();
        let project = Self {
            store: Store::of(&folder),
            folder,
            config,
            prompts,
            cuts,
            baseline,
            known,
            overwrite: false,
            models: Models::default(),
            warnings,
        };
        project.check().map_err(|error| error.in_file(&file))?;
        Ok(project)
    }

    /// A path of the configuration's, as this process must spell it.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.join(relative)
    }

    /// The project's own folder, with no links in it.
    pub fn real_folder(&self) -> Result<PathBuf> {
        fs::canonicalize(self.path(".")).map_err(|error| Error::io("find it", &self.folder, &error))
    }

    pub fn asset_root(&self) -> PathBuf {
        let root: PathBuf = self.path(&self.config.assets.root).components().collect();
        if root.as_os_str().is_empty() { ".".into() } else { root }
    }

    pub fn asset_file(&self, asset: &str) -> PathBuf {
        let root = self.asset_root();
        root.strip_prefix(".").unwrap_or(&root).join(asset)
    }

    /// A file as reports and the baseline name it: from the project's folder, and alike on every system.
    pub fn shown_file(&self, file: &Path) -> String {
        slashed(file.strip_prefix(&self.folder).unwrap_or(file))
    }

    pub fn shown_asset(&self, asset: &str) -> String {
        self.shown_file(&self.path(&self.config.assets.root).join(asset))
    }

    /// The job that checks `file` as a run would, however its path is spelt. Patterns see a file outside the asset root
    /// by its name alone.
    pub fn check_of(&self, file: &Path) -> Check {
        let below_root = |resolve: fn(PathBuf) -> std::io::Result<PathBuf>| {
            let (file, root) = (resolve(file.to_owned()).ok()?, resolve(self.asset_root()).ok()?);
            let asset = file.strip_prefix(root).ok()?;
            asset.components().all(|part| part != Component::ParentDir).then(|| asset.to_owned())
        };
        // An asset that is a link is known by the link's path, so links are followed only as a last resort.
        let asset = below_root(std::path::absolute).or_else(|| below_root(fs::canonicalize));
        let load = LoadOptions { root: asset.as_ref().map(|_| self.asset_root()), ..self.load_options() };
        let asset = asset.unwrap_or_else(|| file.file_name().unwrap_or_default().into());
        let settings = self.config.checks_of(&slashed(&asset));
        Check { file: file.to_owned(), load, settings }
    }

    pub(super) fn baseline(&self) -> Option<&Baseline> {
        self.baseline.as_ref()
    }

    pub fn baseline_file(&self) -> Result<PathBuf> {
        let unnamed = Error::usage("it names no baseline", "add `baseline: rigline-baseline.json`");
        self.config.baseline.as_ref().map(|name| self.path(name)).ok_or(unnamed.in_file(&self.path(CONFIG_FILE)))
    }

    /// It counts from when the project is next opened.
    pub fn write_baseline(&self, faults: &Report) -> Result<()> {
        Baseline::of(faults).write(&self.baseline_file()?, self.overwrite)
    }

    /// Whether a take may ship unseen: it has no error and it shows its prompt, or the baseline knows those faults.
    pub(super) fn passes(&self, asset: &str, findings: &[Finding]) -> bool {
        if !findings.iter().any(Finding::needs_review) {
            return true;
        }
        let (name, mut report) = (self.shown_asset(asset), Report::default());
        report.add(&name, findings.iter().cloned());
        self.known.get(&name).inspect(|known| known.excuse(&mut report));
        !report.findings().any(|located| located.finding.needs_review())
    }

    pub(super) fn load_options(&self) -> LoadOptions {
        LoadOptions { root: Some(self.asset_root()), bvh: self.config.assets.bvh_space() }
    }

    pub fn overwriting(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    pub(super) fn overwrites(&self) -> bool {
        self.overwrite
    }

    fn check(&self) -> Result<()> {
        let root = self.asset_root();
        let root = fs::canonicalize(&root).ok().filter(|root| root.is_dir()).ok_or_else(|| {
            Error::usage(format!("the asset root `{}` is not a folder", root.display()), "correct `assets.root`")
        })?;
        if let Some((name, _)) = self.prompts.iter().find(|(_, prompts)| prompts.is_empty()) {
            return Err(Error::usage(
                format!("job `{name}` has no prompts"),
                "add `prompts`, or a `prompts_file` with rows",
            ));
        }
        self.config.exports.iter().try_for_each(|target| self.check_target(target, &root))
    }

    fn check_target(&self, target: &Target, asset_root: &Path) -> Result<()> {
        let folder = target.path.folder();
        if fs::canonicalize(self.path(folder)).is_ok_and(|folder| asset_root.starts_with(folder)) {
            let cause = format!("the export folder `{folder}` holds the source assets, which are never written over");
            return Err(Error::usage(cause, "export to a folder of its own"));
        }
        let in_target = |error: Error| Error { cause: format!("the export to `{folder}`: {}", error.cause), ..error };
        target.path.file_type().map_or(Ok(()), |to| target.options.check(to)).map_err(in_target)
    }
}
