//! The file beside an asset in which a user corrects its anatomy.

use std::path::{Path, PathBuf};

use rigline_anim::anatomy::{Anatomy, Character, Facing, Overrides};
use rigline_base::{
    error::{Kind, Result},
    yaml,
};
use rigline_scene::Scene;

/// `hero.fbx` has its overrides in `hero.fbx.anatomy.yaml`.
pub fn anatomy_file(asset: &Path) -> PathBuf {
    asset.with_added_extension("anatomy.yaml")
}

/// Those of the asset that `scene` was read from. Its anatomy file beats what a VRM states of itself.
pub fn overrides(asset: &Path, scene: &Scene) -> Result<Overrides> {
    Ok(super::vrm::with_stated(scene, from_file(asset, scene)?))
}

fn from_file(asset: &Path, scene: &Scene) -> Result<Overrides> {
    let path = anatomy_file(asset);
    if !path.exists() {
        return Ok(Overrides::default());
    }
    // It belongs to one asset, so a fault in it fails that asset and not the whole command.
    let parsed = yaml::read(&path).and_then(|text| Overrides::parse(&text, scene));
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
