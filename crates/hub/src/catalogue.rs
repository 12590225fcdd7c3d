//! The models that can be pulled.

use std::path::Path;

use rigline_base::error::{Error, Result};

pub struct Release {
    pub name: &'static str,
    pub about: &'static str,
    pub licence: &'static str,
    pub is_non_commercial: bool,
    /// The size of the download, roughly.
    pub megabytes: u32,
    /// The release that this one reads text with.
    text_encoder: Option<&'static str>,
    pub repository: &'static str,
    /// Where the files are in the repository: empty, or a folder with its closing slash.
    pub(super) folder: &'static str,
    /// The commit that the checksums of `files` are from. Without one, the main branch is used.
    pub(super) revision: Option<&'static str>,
    pub(super) files: &'static [File],
}

pub(super) struct File {
    pub name: &'static str,
    pub checksum: Option<&'static str>,
}

const fn file(name: &'static str) -> File {
    File { name, checksum: None }
}

const fn pinned(name: &'static str, checksum: &'static str) -> File {
    File { name, checksum: Some(checksum) }
}

const UNIMATE: Release = Release {
    name: "unimate",
    about: "the UniMate authors' checkpoint, v2",
    licence: "CC-BY-NC-4.0",
    is_non_commercial: true,
    megabytes: 1186,
    text_encoder: Some("flan-t5-base"),
    repository: "Linzhan/UniMate",
    folder: "unimate_uniml3d_f60_v2/",
    revision: Some("387a344c3031299bc25fcbef35d36bd186d5afe7"),
    files: &[
        file("config.json"),
        pinned("dataset_stats.npy", "c13ecfe8317c5e7b4a04089b71817d0787494d8f3f1df66b0ac8f496842d2c89"),
        pinned(
            "checkpoints/checkpoint_step_100000.pt",
            "cbcfb7a057e45f967d5964fecf6b3f83358096f1306f25831e1644a18a50eb34",
        ),
    ],
};

pub const RELEASES: &[Release] = &[
    UNIMATE,
    Release {
        name: "unimate-v3",
        about: "their later checkpoint, which they recommend",
        folder: "unimate_uniml3d_f60_v3/",
        revision: None,
        files: &[file("config.json"), file("dataset_stats.npy"), file("checkpoints/checkpoint_step_150000.pt")],
        ..UNIMATE
    },
    Release {
        name: "flan-t5-base",
        about: "UniMate's text encoder",
        licence: "Apache-2.0",
        is_non_commercial: false,
        megabytes: 993,
        text_encoder: None,
        repository: "google/flan-t5-base",
        folder: "",
        revision: Some("7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"),
        files: &[
            pinned("config.json", "d41e16cd4cd58621695da4f94132f516d07251af"),
            pinned("tokenizer.json", "fc669fbad1a6a82119ca3e1fa75db33ee22ca47d"),
            pinned("model.safetensors", "1dfb70afdcedceb9f9fae2f9b68e004ad934361fb35b9b2bd50b45ea90790fc8"),
        ],
    },
];

impl Release {
    pub fn named(name: &str) -> Result<&'static Self> {
        RELEASES.iter().find(|release| release.name == name).ok_or_else(|| {
            let names: Vec<_> = RELEASES.iter().map(|release| release.name).collect();
            Error::usage(format!("no released model is called `{name}`"), format!("name one of {}", names.join(", ")))
        })
    }

    /// The release whose folder on the hub has the name of this one.
    pub fn in_folder(folder: &Path) -> Option<&'static Self> {
        RELEASES.iter().find(|release| !release.folder.is_empty() && folder.ends_with(release.folder))
    }

    /// Whether it makes motion, rather than serving one that does.
    pub fn makes_motion(&self) -> bool {
        self.text_encoder.is_some()
    }

    /// This release, and those that it cannot run without.
    pub fn with_needs(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(RELEASES.iter().filter(|other| Some(other.name) == self.text_encoder))
    }

    pub(super) fn path_of(&self, file: &File) -> String {
        format!("{}{}", self.folder, file.name)
    }
}
