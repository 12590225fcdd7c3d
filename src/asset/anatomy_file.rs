//! The file beside an asset in which a user corrects its anatomy, or that of a whole folder.

use std::path::{Path, PathBuf};

use rigline_anim::anatomy::{Anatomy, Character, Facing, Overrides};
use rigline_base::{
    error::{Kind, Result},
    yaml,
};
use rigline_scene::Scene;

/// Serves each asset of its folder that has no anatomy file of its own.
const FOLDER_FILE: &str = "anatomy.yaml";

/// The file that has an asset's overrides, if it exists: `hero.fbx.anatomy.yaml`, or else the folder's.
pub fn anatomy_file(asset: &Path) -> PathBuf {
    Some(asset.with_added_extension(FOLDER_FILE))
        .filter(|own| own.exists())
        .unwrap_or(asset.with_file_name(FOLDER_FILE))
}

/// Those of the asset that `scene` was read from. Its anatomy file beats what a VRM states of itself.
pub fn overrides(asset: &Path, scene: &Scene) -> Result<Overrides> {
    Ok(super::vrm::with_stated(scene, from_file(asset, scene)?))
}

fn from_file(asset: &Path, scene: &Scene) -> Result<Overrides> {
    let path = anatomy_file(asset);
    let parse = |text: String| match path.ends_with(FOLDER_FILE) && Overrides::is_for_other_rigs(&text, scene)? {
        true => Ok(Overrides::default()),
        false => Overrides::parse(&text, scene),
    };
    let parsed = if path.exists() { yaml::read(&path).and_then(parse) } else { Ok(Overrides::default()) };
    // A fault in it fails the asset, and not the whole command.
    parsed.map_err(|error| error.of_kind(Kind::Failure).in_file(&path))
}

/// The body of a scene that was read from `asset`. `forward` beats its anatomy file.
pub fn anatomy(scene: &Scene, asset: &Path, forward: Option<Facing>) -> Result<Anatomy> {
    let overrides = overrides(asset, scene)?;
    Anatomy::with(scene, &Overrides { forward: forward.or(overrides.forward), ..overrides })
}

/// The joints and their roles in a scene that was read from `asset`.
pub fn character<'a>(scene: &'a Scene, asset: &Path) -> Result<Character<'a>> {
    Character::of(scene, &overrides(asset, scene)?).map_err(|error| error.in_file(asset))
}
