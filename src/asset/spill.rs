//! Moves large lists to a temporary file while they are not needed.
//!
//! Verification works on the scene, the export and the scene that is read back, but never on all three at once.

use std::{
    borrow::Cow,
    env,
    fs::File,
    io::{self, Read, Seek, Write},
    sync::Arc,
};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use glam::{DQuat, DVec3, Vec2, Vec3, Vec4};
use rigline_base::error::{Error, Result};
use rigline_scene::{Channel, Notes, RawScene, Scene};

/// Less than this stays in memory.
const LEAST_BYTES: usize = 8 << 20;
const ITEMS_A_CHUNK: usize = 1 << 14;

/// A copy of some lists in a file that has no name, and so goes with its process.
pub struct Spill {
    file: File,
    lengths: Vec<usize>,
}

impl Spill {
    /// `None` if the lists are small, or if there is no room for them.
    pub fn copy(lists: &[&mut dyn List]) -> Option<Self> {
        if lists.iter().map(|list| list.bytes()).sum::<usize>() < LEAST_BYTES {
            return None;
        }
        let mut file = tempfile::tempfile().ok()?;
        let lengths = lists.iter().map(|list| list.store(&mut file).ok()).collect::<Option<_>>()?;
        Some(Self { file, lengths })
    }

    /// As [`Self::copy`], and empties the lists that it copied.
    pub fn take(lists: Vec<&mut dyn List>) -> Option<Self> {
        Self::copy(&lists).inspect(|_| lists.into_iter().for_each(List::free))
    }

    /// `lists` are those that were copied, in the same order.
    pub fn restore(mut self, lists: Vec<&mut dyn List>) -> Result<()> {
        let mut lists = lists.into_iter().zip(self.lengths);
        (self.file.rewind())
            .and_then(|()| lists.try_for_each(|(list, length)| list.load(length, &mut self.file)))
            .map_err(|error| Error::io("read a temporary file in it", &env::temp_dir(), &error))
    }
}

/// Runs `work` with the keys and vertices of `scene` out of memory, if it is large and nobody else has it.
pub fn without<T>(scene: Cow<'_, Scene>, work: impl FnOnce() -> T) -> Result<(Cow<'_, Scene>, T)> {
    if matches!(scene, Cow::Borrowed(_)) || !is_large(&scene) {
        return Ok((scene, work()));
    }
    let mut raw = scene.into_owned().into_raw();
    let spill = Spill::take(lists(&mut raw));
    let result = work();
    spill.map_or(Ok(()), |spill| spill.restore(lists(&mut raw)))?;
    Ok((Cow::Owned(Scene::new(raw, &mut Notes::default())?), result))
}

fn is_large(scene: &Scene) -> bool {
    let keys = scene.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.channel.times().len());
    let vertices = scene.meshes.iter().flat_map(|mesh| &mesh.surfaces).map(|surface| surface.positions.len());
    keys.chain(vertices).sum::<usize>() * size_of::<DQuat>() >= LEAST_BYTES
}

fn lists(scene: &mut RawScene) -> Vec<&mut dyn List> {
    let mut lists = Vec::<&mut dyn List>::new();
    for track in scene.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
        match &mut track.channel {
            Channel::Translation(curve) | Channel::Scale(curve) => lists.push(&mut curve.values),
            Channel::Rotation(curve) => lists.push(&mut curve.values),
            _ => {}
        }
    }
    for surface in scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.surfaces) {
        lists.push(&mut surface.positions);
        lists.push(&mut surface.corners);
        surface.normals.iter_mut().for_each(|set| lists.push(&mut set.values));
        surface.uv_sets.iter_mut().for_each(|set| lists.push(&mut set.values));
        surface.tangents.iter_mut().chain(&mut surface.colour_sets).for_each(|set| lists.push(&mut set.values));
    }
    lists
}

pub trait List {
    fn bytes(&self) -> usize;
    /// Returns its length.
    fn store(&self, file: &mut File) -> io::Result<usize>;
    fn free(&mut self);
    fn load(&mut self, length: usize, file: &mut File) -> io::Result<()>;
}

impl<T: Item> List for Vec<T> {
    fn bytes(&self) -> usize {
        size_of_val(self.as_slice())
    }

    fn store(&self, file: &mut File) -> io::Result<usize> {
        self.chunks(ITEMS_A_CHUNK).try_for_each(|chunk| file.write_all(cast_slice(&T::to_numbers(chunk))))?;
        Ok(self.len())
    }

    fn free(&mut self) {
        *self = Vec::new();
    }

    fn load(&mut self, length: usize, file: &mut File) -> io::Result<()> {
        *self = Vec::with_capacity(length);
        while self.len() < length {
            let mut numbers = vec![T::Numbers::zeroed(); ITEMS_A_CHUNK.min(length - self.len())];
            file.read_exact(cast_slice_mut(&mut numbers))?;
            self.append(&mut T::from_numbers(numbers));
        }
        Ok(())
    }
}

impl List for Arc<[u8]> {
    fn bytes(&self) -> usize {
        self.len()
    }

    fn store(&self, file: &mut File) -> io::Result<usize> {
        file.write_all(self).map(|()| self.len())
    }

    fn free(&mut self) {
        *self = Arc::default();
    }

    fn load(&mut self, length: usize, file: &mut File) -> io::Result<()> {
        let mut bytes = vec![0; length];
        file.read_exact(&mut bytes).map(|()| *self = bytes.into())
    }
}

/// What a list holds, and the plain numbers that stand for it in a file.
pub trait Item: Sized {
    type Numbers: Pod;

    fn to_numbers(items: &[Self]) -> Vec<Self::Numbers>;
    fn from_numbers(numbers: Vec<Self::Numbers>) -> Vec<Self>;
}

macro_rules! items {
    (numbers: $($number:ty),*; vectors: $($vector:ty => $array:ty),*) => {
        $(impl Item for $number {
            type Numbers = Self;

            fn to_numbers(items: &[Self]) -> Vec<Self> {
                items.to_vec()
            }

            fn from_numbers(numbers: Vec<Self>) -> Vec<Self> {
                numbers
            }
        })*
        $(impl Item for $vector {
            type Numbers = $array;

            fn to_numbers(items: &[Self]) -> Vec<$array> {
                items.iter().map(|item| item.to_array()).collect()
            }

            fn from_numbers(numbers: Vec<$array>) -> Vec<Self> {
                numbers.into_iter().map(Self::from_array).collect()
            }
        })*
    };
}

items! {
    numbers: u8, u32;
    vectors: Vec2 => [f32; 2], Vec3 => [f32; 3], Vec4 => [f32; 4], DVec3 => [f64; 3], DQuat => [f64; 4]
}
