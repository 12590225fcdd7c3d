//! Reads and writes glTF 2.0, as `.gltf` or `.glb`.
//!
//! [`read`] takes each JSON object apart: the model gets the fields that it knows, and the rest goes into the element's
//! remainder. [`write()`] starts from that remainder, so a scene that came from glTF goes back with all that it had.
//!
//! This crate is an internal part of the `rigline` program. Its interface may change in any release.

mod about;
mod array;
mod extensions;
mod glb;
mod json;
mod kept;
mod light;
mod pack;
mod read;
mod uri;
pub mod vrm;
mod write;

pub use pack::{Precision, pack};
pub use read::read;
pub use write::{Container, write};

/// Drops the channels that only glTF understands, such as a material's, whose keys no edit can move. Says if there were any.
pub fn drop_unread_channels(clip: &mut rigline_scene::Clip) -> bool {
    let Some(kept) = clip.remainder.get::<kept::Clip>().filter(|kept| !kept.others.is_empty()) else { return false };
    let rest =
        kept::Clip { origin: kept.origin.clone(), index: kept.index, json: kept.json.clone(), others: Vec::new() };
    clip.remainder = rigline_scene::Remainder::new(rest);
    true
}
