//! Reads an export back and compares it with the scene that was to be written.

use std::{borrow::Cow, mem, path::Path};

use rigline_base::error::{Error, Kind, Result};
use rigline_scene::{Exported, Format, Limit, Notes, Scene, Skinning, Space};

use super::{
    Comparison,
    compare::compare,
    load::decode,
    spill::{self, List, Spill},
};

/// Gives `export` back if it passes. `tolerance` is a share of the scene's size.
pub fn verify(
    scene: Cow<Scene>,
    mut export: Exported,
    format: Format,
    space: Space,
    path: &Path,
    tolerance: f64,
) -> Result<(Exported, Comparison)> {
    let spilled_file = Spill::copy(&[&mut export.bytes]);
    let bytes = if spilled_file.is_some() { mem::take(&mut export.bytes) } else { export.bytes.clone() };
    let (scene, (read_back, spilled_side_files)) = spill::without(scene, || {
        let read_back = decode(bytes.into(), format, path, &export, space);
        (read_back, Spill::take(side_files(&mut export)))
    })?;
    let read_back = read_back.map_err(|error| {
        let cause = format!("the export cannot be read back, so it was not written: {}", error.cause);
        let bug = "write another format, and report this as a bug in rigline";
        Error::new(cause, if Limit::is_cause_of(&error.remedy) { &error.remedy } else { bug })
    })?;
    let scenes = [scene, Cow::Owned(read_back.scene)];
    // Outside FBX, the writer has said what it cannot hold of dual-quaternion skinning.
    let [scene, read_back] = if format == Format::Fbx { scenes.map(Ok) } else { scenes.map(skinned_linearly) };
    let comparison = compare(&*scene?, &*read_back?, &export.notes);
    if let Some(fault) = comparison.fault(tolerance).or_else(|| comparison.fault_in_looks(tolerance)) {
        let cause = format!("the export failed its verification, so it was not written: {fault}");
        return Err(Error::new(cause, "write another format").of_kind(Kind::Unverified));
    }
    spilled_file.map_or(Ok(()), |spill| spill.restore(vec![&mut export.bytes]))?;
    spilled_side_files.map_or(Ok(()), |spill| spill.restore(side_files(&mut export)))?;
    Ok((export, comparison))
}

fn side_files(export: &mut Exported) -> Vec<&mut dyn List> {
    export.side_files.iter_mut().map(|file| &mut file.bytes as &mut dyn List).collect()
}

fn skinned_linearly(scene: Cow<Scene>) -> Result<Cow<Scene>> {
    if scene.skins.iter().all(|skin| skin.skinning == Skinning::Linear) {
        return Ok(scene);
    }
    let mut raw = scene.into_owned().into_raw();
    raw.skins.iter_mut().for_each(|skin| skin.skinning = Skinning::Linear);
    Ok(Cow::Owned(Scene::new(raw, &mut Notes::default())?))
}
