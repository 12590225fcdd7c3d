//! The models that a project's prompts are for.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use rigline_base::error::{Error, Kind, Result};
use rigline_models::{GenerateOptions, MotionModel, source as models};
use rigline_nn::device::DeviceChoice;

use super::{Project, Source, config::Prompt, decision, name_for};

type Opened = Result<Arc<dyn MotionModel>>;

/// Each is opened when it is first needed. A project whose takes are all approved needs none.
#[derive(Default)]
pub struct Models {
    by_folder: Mutex<HashMap<Option<PathBuf>, Arc<OnceLock<Opened>>>>,
    /// By the model's folder and the prompt.
    meanings: Mutex<HashMap<(Option<PathBuf>, String), String>>,
}

impl Project {
    /// The one for prompts that name none.
    pub fn model(&self) -> Opened {
        self.model_of(&GenerateOptions::default())
    }

    pub fn model_of(&self, options: &GenerateOptions) -> Opened {
        let folder = self.model_folder(options);
        let mut all = self.models.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        let model = all.entry(folder.clone()).or_default().clone();
        drop(all);
        let open = || models::open(folder.as_deref(), DeviceChoice::CPU).map_err(|error| error.of_kind(Kind::Usage));
        model.get_or_init(|| open().map(Arc::from)).clone()
    }

    /// As the options or the configuration spell it. `None` is the embedded model.
    pub(super) fn model_name<'a>(&'a self, options: &'a GenerateOptions) -> Option<&'a Path> {
        models::folder(options.model.as_ref().or(self.config.model.as_ref())?)
    }

    pub(super) fn model_folder(&self, options: &GenerateOptions) -> Option<PathBuf> {
        let model = self.model_name(options)?;
        Some(if models::is_release(model) { model.to_owned() } else { self.path(model) })
    }

    /// A model that was named from the current folder, as the project must store it.
    pub fn model_from_here(&self, name: &Path) -> Result<PathBuf> {
        if models::folder(name).is_none() || models::is_release(name) {
            return Ok(name.to_owned());
        }
        let real = models::locate(name)?.canonicalize().map_err(|error| Error::io("find it", name, &error))?;
        let within = real.strip_prefix(self.real_folder()?).map(crate::asset::slashed);
        Ok(within.map_or(real.clone(), |path| format!("./{path}").into()))
    }

    /// Is the same for two prompts that the model of `options` cannot tell apart.
    pub(super) fn meaning(&self, options: &GenerateOptions, prompt: &str) -> String {
        let key = (self.model_folder(options), prompt.to_owned());
        let meanings = || self.models.meanings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(meaning) = meanings().get(&key) {
            return meaning.clone();
        }
        let action = self.model_of(options).ok().and_then(|model| model.action(prompt));
        let meaning = action.unwrap_or_else(|| name_for(prompt));
        meanings().insert(key, meaning.clone());
        meaning
    }

    /// With another device than the configuration's, if one is given.
    pub fn on_device(mut self, device: Option<DeviceChoice>) -> Self {
        self.config.device = device.unwrap_or(self.config.device);
        self
    }

    /// See [`MotionModel::worker_devices`].
    pub fn worker_devices(&self, options: &GenerateOptions) -> Result<Vec<DeviceChoice>> {
        self.model_of(options)?.worker_devices(self.config.device)
    }

    /// What it would generate on, in words. Whatever is wrong with that is said when a take is due.
    pub fn device_names(&self) -> Option<String> {
        let devices = self.worker_devices(&self.prompts.values().flatten().next()?.options).ok()?;
        let devices = if devices.is_empty() { vec![DeviceChoice::CPU] } else { devices };
        Some(devices.into_iter().map(DeviceChoice::describe).collect::<Result<Vec<_>>>().ok()?.join(", "))
    }

    /// Refuses a prompt that its model cannot follow, and returns a warning for each that it follows in part.
    pub fn check_prompts(&self) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for Prompt { options, place, .. } in self.prompts.values().flatten() {
            let Ok(model) = self.model_of(options) else { continue };
            let ignored = match model.understand(&options.prompt) {
                Ok(ignored) => ignored,
                // Another model could follow it, and what that made must still be exported.
                Err(_) if self.has_approved(&options.prompt)? => continue,
                Err(error) => return Err(Error { cause: format!("{place}: {}", error.cause), ..error }),
            };
            if !ignored.is_empty() {
                warnings.push(format!("{place}: the model ignores: {}", ignored.join(", ")));
            }
        }
        Ok(warnings)
    }

    fn has_approved(&self, text: &str) -> Result<bool> {
        let mut decisions = decision::read_all(self)?.into_values().flat_map(|reviews| reviews.decisions);
        Ok(decisions.any(|d| d.is_approval() && matches!(d.source, Source::Prompt { prompt, .. } if prompt == text)))
    }
}
