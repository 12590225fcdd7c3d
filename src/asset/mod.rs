//! Files to scenes and back.
//!
//! | to | use |
//! |---|---|
//! | list the assets of a tree | [`walk()`] |
//! | read one, with its side files | [`load()`] |
//! | verify one and write it, whole or not at all | [`save()`] |
//! | compare two, or describe one | the job [`Diff`], and [`Summary`] |
//!
//! A parser can take its process down, so `load` and `save` belong inside a [`Job`](crate::worker::Job).

mod anatomy_file;
mod compare;
mod diff;
mod file_type;
mod inspect;
mod load;
mod maker;
mod ownership;
mod save;
mod side_files;
mod sniff;
mod spill;
mod summary;
mod textures;
mod units;
mod verify;
mod vrm;
mod walk;
mod warning;

pub use anatomy_file::{anatomy, anatomy_file, character, overrides};
pub use compare::{Comparison, DEFAULT_TOLERANCE};
pub use diff::Diff;
pub use file_type::FileType;
pub use inspect::{Inspected, Inspection};
pub use load::{BVH_SPACE, LoadOptions, find_side_files, load, load_with_references, load_with_sources};
pub use ownership::{CONFIG_FILE, Claim, is_from_before_manifests, owns, stays_inside};
pub use save::{SaveOptions, Saved, save};
pub use summary::Summary;
pub use units::{SpaceChoice, Unit, Up};
pub use vrm::with_expressions;
pub use walk::{slashed, walk, walk_each};
pub use warning::Warning;
