//! Reads an export back and compares it with the scene that was to be written.

use std::{borrow::Cow, path::Path};

use rigline_base::error::{Error, Kind, Result};
use rigline_scene::{Exported, Format, Limit, Notes, Scene, Skinning, Space};

use super::{Comparison, compare::compare, load::decode};

/// `tolerance` is a share of the scene's size.
pub fn verify(
    scene: &Scene,
    export: &Exported,
    format: Format,
    space: Space,
    path: &Path,
    tolerance: f64,
) -> Result<Comparison> {
    let read_back = decode(&export.bytes, format, path, export, space).map_err(|error| {
        let cause = format!("the export cannot be read back, so it was not written: {}", error.cause);
        let bug = "write another format, and report this as a bug in rigline";
        Error::new(cause, if Limit::is_cause_of(&error.remedy) { &error.remedy } else { bug })
    })?;
    let comparison = match format {
        Format::Fbx => compare(scene, &read_back.scene, &export.notes),
        // The writer has said what it cannot hold of dual-quaternion skinning.
        _ => compare(&*skinned_linearly(scene)?, &*skinned_linearly(&read_back.scene)?, &export.notes),
    };
    match comparison.fault(tolerance).or_else(|| comparison.fault_in_looks(tolerance)) {
        None => Ok(comparison),
        Some(fault) => {
            let cause = format!("the export failed its verification, so it was not written: {fault}");
            Err(Error::new(cause, "write another format").of_kind(Kind::Unverified))
        }
    }
}

fn skinned_linearly(scene: &Scene) -> Result<Cow<'_, Scene>> {
    if scene.skins.iter().all(|skin| skin.skinning == Skinning::Linear) {
        return Ok(Cow::Borrowed(scene));
    }
    let mut raw = scene.clone().into_raw();
    raw.skins.iter_mut().for_each(|skin| skin.skinning = Skinning::Linear);
    Ok(Cow::Owned(Scene::new(raw, &mut Notes::default())?))
}
