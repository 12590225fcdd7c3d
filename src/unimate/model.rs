//! A model of either kind, behind one door.

use std::path::{Path, PathBuf};

use super::{Request, device::DeviceChoice, hub, released, starter};
use crate::{
    error::{Error, Result},
    motion::Repair,
};

pub enum Model {
    Starter(Box<starter::Model>),
    Released(Box<released::Model>),
}

impl Model {
    /// The name of the embedded model.
    pub const STARTER: &str = "starter";

    /// The model in `folder`, or else the embedded one.
    pub fn open(folder: Option<&Path>, device: DeviceChoice) -> Result<Self> {
        match folder.map(Self::locate).transpose()? {
            Some(folder) if released::Model::is_in(&folder) => {
                Ok(Self::Released(released::Model::open(&folder, device)?.into()))
            }
            folder => Ok(Self::Starter(starter::Model::open(folder.as_deref(), device)?.into())),
        }
    }

    /// `None` if `name` means the embedded model.
    pub fn folder(name: &Path) -> Option<&Path> {
        Some(name).filter(|name| name.as_os_str() != Self::STARTER)
    }

    pub fn as_starter(&self) -> Option<&starter::Model> {
        if let Self::Starter(model) = self { Some(model) } else { None }
    }

    /// Whether `name` is that of a released model, and not a path.
    pub fn is_release(name: &Path) -> bool {
        hub::RELEASES.iter().any(|release| release.makes_motion() && name.as_os_str() == release.name)
    }

    /// The folder that a user means by `name`.
    pub fn locate(name: &Path) -> Result<PathBuf> {
        if Self::is_release(name) {
            return hub::locate(&name.to_string_lossy());
        }
        let remedy = "name a model's folder, or a model that `rigline model list` shows";
        name.is_dir()
            .then(|| name.to_owned())
            .ok_or_else(|| Error::usage("there is no such model", remedy).in_file(name))
    }

    /// Reads all that [`Self::open`] leaves for the first draw.
    pub fn verify(&self) -> Result<()> {
        match self {
            Self::Starter(_) => Ok(()),
            Self::Released(model) => model.verify(),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Starter(model) => &model.config.name,
            Self::Released(model) => model.name(),
        }
    }

    /// The terms on which it, and so what it makes, may be used.
    pub fn licence(&self) -> &str {
        match self {
            Self::Starter(model) => &model.config.licence,
            Self::Released(model) => model.licence(),
        }
    }

    /// Tells one model from another.
    pub fn hash(&self) -> &str {
        match self {
            Self::Starter(model) => model.hash(),
            Self::Released(model) => model.hash(),
        }
    }

    /// What it runs on, in words.
    pub fn device(&self) -> String {
        self.choice().describe().unwrap_or_else(|error| error.cause)
    }

    pub(super) fn choice(&self) -> DeviceChoice {
        match self {
            Self::Starter(model) => model.device,
            Self::Released(model) => model.device,
        }
    }

    /// The device of each worker that should generate with it: one a GPU, or one for all the cores if the network
    /// fills them. With none, every worker may, on the CPU.
    pub fn worker_devices(&self, choice: DeviceChoice) -> Result<Vec<DeviceChoice>> {
        match self {
            Self::Starter(_) => choice.for_small_network().each_gpu(),
            Self::Released(_) => choice.each_gpu().map(|gpus| if gpus.is_empty() { vec![choice] } else { gpus }),
        }
    }

    /// What it can be asked for, in words. A model that takes any sentence lists nothing.
    pub fn actions(&self) -> Vec<String> {
        match self {
            Self::Starter(model) => model.actions(),
            Self::Released(_) => Vec::new(),
        }
    }

    /// Refuses a prompt that it cannot follow, and returns the words that it would ignore.
    pub fn understand(&self, prompt: &str) -> Result<Vec<String>> {
        match self {
            Self::Starter(model) => Ok(model.understand(prompt)?.ignored),
            Self::Released(model) => model.understand(prompt).map(|()| Vec::new()),
        }
    }

    /// What its draws need before a game can use them. The starter plants its own feet and closes its own loops.
    pub(super) fn repairs(&self, request: &Request) -> Vec<Repair> {
        let Self::Released(_) = self else { return Vec::new() };
        let all = [
            (Repair::Smooth, true),
            (Repair::CloseLoop, request.is_loop),
            (Repair::Ground, true),
            (Repair::LockFeet, true),
            (Repair::RemoveRootMotion, !request.root_motion && request.keep.is_none()),
        ];
        all.into_iter().filter_map(|(repair, is_needed)| is_needed.then_some(repair)).collect()
    }
}
