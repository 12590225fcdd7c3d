//! VRM avatars and animations: what they state about a body, and any humanoid written as one.

mod animation;
mod avatar;
mod bones;
mod expressions;
mod t_pose;

use std::path::Path;

pub use expressions::with_expressions;
use rigline_anim::anatomy::{Facing, Overrides, Role};
use rigline_base::error::Result;
use rigline_gltf::vrm::{Vrm, VrmKind};
use rigline_scene::{Imported, Scene};

use self::t_pose::TPose;
use super::{FileType, SaveOptions};

/// Adds the roles and the facing that a VRM file states, wherever the `user` has not said otherwise.
pub fn with_stated(scene: &Scene, mut user: Overrides) -> Overrides {
    let Some(vrm) = Vrm::of(scene) else { return user };
    let is_given_away = |role: Role| role != Role::Spine && user.roles.values().any(|&given| given == role);
    let bones = bones::all().iter().filter(|bone| !is_given_away(bone.role));
    let bones = bones.filter_map(|bone| Some((*vrm.bones.get(&bone.name)?, bone.role)));
    // Hair and skirts are no tails or limbs, whatever their shape.
    let stated: Vec<_> = bones.chain(vrm.springs.iter().map(|&node| (node, Role::Other))).collect();
    for (node, role) in stated {
        user.roles.entry(node).or_insert(role);
    }
    user.forward.get_or_insert(if vrm.kind == VrmKind::OldAvatar { Facing::MinusZ } else { Facing::PlusZ });
    user
}

/// The scene as the VRM file at `path` holds it, and what that loses. `None` if it can be written as it is.
pub fn holdable(scene: &Scene, path: &Path, options: &SaveOptions) -> Result<Option<Imported>> {
    let kind = Vrm::of(scene).map(|vrm| vrm.kind);
    let t_pose = || {
        let stated = || Ok(with_stated(scene, Overrides::default()));
        TPose::of(scene, &options.sources.first().map_or_else(stated, |source| super::overrides(source, scene))?)
    };
    match FileType::of_path(path) {
        Some(FileType::Vrm) => avatar::holdable(scene, kind, t_pose, path),
        Some(FileType::Vrma) if kind != Some(VrmKind::Animation) => {
            animation::holdable(scene, &t_pose()?, options.main_clip.as_deref()).map(Some)
        }
        _ => Ok(None),
    }
}
