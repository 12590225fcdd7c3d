//! The kinds of file that rigline reads and writes.

use std::path::Path;

use rigline_base::error::{Error, Result};
use rigline_scene::Format;
use serde::{Deserialize, Serialize};

/// A format in one of its encodings, named by its extension.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FileType {
    Glb,
    Gltf,
    Fbx,
    Usd,
    Usda,
    Usdc,
    Usdz,
    Bvh,
    Vrm,
    Vrma,
}

impl FileType {
    const ALL: [Self; 10] = [
        Self::Glb,
        Self::Gltf,
        Self::Fbx,
        Self::Usd,
        Self::Usda,
        Self::Usdc,
        Self::Usdz,
        Self::Bvh,
        Self::Vrm,
        Self::Vrma,
    ];

    /// By extension, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::ALL.into_iter().find(|known| extension.eq_ignore_ascii_case(known.extension()))
    }

    /// The type that the user asks for by naming `path` as an output.
    pub fn of_output(path: &Path) -> Result<Self> {
        Self::of_path(path).ok_or_else(|| {
            let known = Self::ALL.map(Self::extension).join(", .");
            Error::usage("the name does not say which format to write", format!("end it in one of .{known}"))
                .in_file(path)
        })
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Glb => "glb",
            Self::Gltf => "gltf",
            Self::Fbx => "fbx",
            Self::Usd => "usd",
            Self::Usda => "usda",
            Self::Usdc => "usdc",
            Self::Usdz => "usdz",
            Self::Bvh => "bvh",
            Self::Vrm => "vrm",
            Self::Vrma => "vrma",
        }
    }

    pub fn format(self) -> Format {
        match self {
            Self::Glb | Self::Gltf | Self::Vrm | Self::Vrma => Format::Gltf,
            Self::Fbx => Format::Fbx,
            Self::Usd | Self::Usda | Self::Usdc | Self::Usdz => Format::Usd,
            Self::Bvh => Format::Bvh,
        }
    }
}

pub fn format_name(format: Format) -> &'static str {
    match format {
        Format::Gltf => "glTF",
        Format::Fbx => "FBX",
        Format::Usd => "USD",
        Format::Bvh => "BVH",
    }
}
