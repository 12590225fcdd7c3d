//! A scene to binary FBX 7.4.

mod attributes;
mod binary;
mod bind_pose;
mod bind_size;
mod caches;
mod deformers;
mod document;
mod geometry;
mod header;
mod keys;
mod materials;
mod models;
mod prepare;
mod properties;
mod record;
mod takes;

use rigline_scene::{Exported, Format, Result, Scene, Space};

use self::document::Document;
use crate::{cameras, inherit};

/// `space` is the unit and axes of the file to write. Textures are embedded, so only geometry caches are side files.
pub fn write(scene: &Scene, space: Space) -> Result<Exported> {
    let mut document = Document::default();
    let mut placed = scene.in_space(space);
    // An FBX file's own transforms stay as they are.
    if scene.source.format != Some(Format::Fbx) {
        placed = bind_size::apply_tiny_scales(placed, &mut document.notes)?;
    }
    let armatures = deformers::armatures(&placed);
    let mut raw = prepare::prepare(placed, space, &mut document.notes);
    cameras::aim_along_x(&mut raw);
    let bind_poses = bind_pose::gather(&raw);
    let is_spent = inherit::restore(&mut raw, scene.order());

    let (models, controls) = models::write(&raw, &is_spent, space, &mut document);
    let materials = materials::write(&raw, &mut document);
    let channels = geometry::write(&raw, &models, &armatures, &materials, &mut document);
    bind_poses.iter().for_each(|pose| bind_pose::write(pose, &models, &mut document));
    let takes = takes::write(&raw, &models, &channels, &controls, &mut document)?;
    let side_files = caches::side_files(&raw, space, &mut document);

    let mut records = header::records(&raw, space, &takes, &mut document.notes);
    drop(raw);
    let (objects, notes) = document.finish();
    records.extend(objects);
    records.push(takes::list(&takes));
    Ok(Exported { bytes: binary::encode(records)?, side_files, notes })
}
