//! The model that every format is read into and written from.
//!
//! An importer fills a [`RawScene`]. [`Scene::new`] checks it once, and everything downstream trusts the [`Scene`]:
//! its indices are in range, its nodes form a forest and its numbers are finite. A scene is in metres and seconds,
//! right-handed with Y up; [`Source`] remembers what the file used.
//!
//! | to | use |
//! |---|---|
//! | evaluate a clip | [`Scene::pose`], then [`Scene::world`] |
//! | skin a mesh | [`Scene::deform`] |
//! | list joints | [`Scene::skeletons`] |
//! | change unit or axes | [`RawScene::convert_space`] |
//!
//! This crate is an internal part of the `rigline` program. Its interface may change in any release.

mod axes;
mod clip;
mod curve;
mod deform;
mod euler;
mod exchange;
mod light;
mod limits;
mod material;
mod mesh;
mod names;
mod node;
mod notes;
mod pose;
mod scene;
mod setting;
mod skeleton;
mod skin;
mod space;
mod text;
mod transform;
mod validate;

pub use clip::{Channel, Clip, Track};
pub use curve::{Curve, Interpolation, KeyValue};
pub use euler::continuous_euler;
pub use exchange::{Error, Exported, Imported, NoSideFiles, Remainder, Resolver, Result, SideFile};
pub use light::{Light, LightKind};
pub use limits::{Allowance, Limit, check_clip_size, megabytes};
pub use material::{AlphaMode, Image, Levels, Material, Texture, TextureSlot, UvTransform, Wrap};
pub use mesh::{Attribute, BlendShape, FaceMaterials, Mesh, ShapeOffsets, Surface, Topology};
pub use names::{UniqueNames, portable_name};
pub use node::{Camera, Node, Projection, Properties};
pub use notes::{Aspect, Note, Notes};
pub use pose::Pose;
pub use scene::{Format, RawScene, Scene, Source};
pub use setting::Setting;
pub use skeleton::{Joint, Skeleton};
pub use skin::{Influence, Influences, Skin, Skinning};
pub use space::{Axis, Space};
pub use text::decode_text;
pub use transform::Transform;
