//! Files to scenes and back.
//!
//! | to | use |
//! |---|---|
//! | list the assets of a tree | [`walk`] |
//! | read one, with its side files | [`load`] |
//! | write one, whole or not at all | [`save`] |
//! | write any other file | [`write_atomic`] |

mod convert;
mod file_type;
mod load;
mod output;
mod save;
mod side_files;
mod sniff;
mod units;
mod walk;
mod warning;

pub use convert::Conversion;
pub use file_type::FileType;
pub use load::{BVH_SPACE, LoadOptions, load};
pub use output::write_atomic;
pub use save::{SaveOptions, Saved, save};
pub use units::{SpaceChoice, Unit, Up};
pub use walk::walk;
pub use warning::Warning;
