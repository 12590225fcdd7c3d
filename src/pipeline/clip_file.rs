//! A take's clip on disk, with every number exact. It names its nodes, so it outlives a re-export of its asset.

use std::{collections::HashMap, fs, path::Path, sync::Arc};

use glam::{DQuat, DVec3};
use rigline_base::error::{Error, Result};
use rigline_scene::{Channel, Clip, Curve, Interpolation, Properties, Scene, Setting, Track};
use serde::{Deserialize, Serialize};

use super::{
    Digest,
    stored_rig::StoredRig,
    version::{VERSION, refuse_newer},
};

#[derive(Serialize, Deserialize)]
pub struct ClipFile {
    version: u64,
    pub rig: StoredRig,
    start: f64,
    duration: f64,
    frame_rate: Option<f64>,
    pub properties: Properties,
    /// The lists of key times that the tracks share.
    times: Vec<Vec<f64>>,
    tracks: Vec<Keys>,
}

#[derive(Serialize, Deserialize)]
struct Keys {
    bone: usize,
    drives: Driven,
    times: usize,
    is_stepped: bool,
    values: Vec<f64>,
    /// Of a cubic curve: each key's incoming slope, then its outgoing one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    slopes: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Driven {
    Translation,
    Rotation,
    Scale,
    Weight(usize),
    Property(String, Option<usize>),
    Setting(String),
}

impl ClipFile {
    pub fn of(scene: &Scene, clip: &Clip) -> Self {
        let (rig, places) = StoredRig::for_clip(scene, clip);
        let (mut times, mut shared) = (Vec::new(), HashMap::new());
        let mut keys = |track: &Track| {
            let list = track.channel.times();
            let index =
                *shared.entry(list.iter().map(|time| time.to_bits()).collect::<Vec<_>>()).or_insert_with(|| {
                    times.push(list.to_vec());
                    times.len() - 1
                });
            let (drives, (is_stepped, values, slopes)) = match &track.channel {
                Channel::Translation(curve) => (Driven::Translation, flatten(curve, |value| value.to_array())),
                Channel::Rotation(curve) => (Driven::Rotation, flatten(curve, |value| value.to_array())),
                Channel::Scale(curve) => (Driven::Scale, flatten(curve, |value| value.to_array())),
                Channel::Weight { shape, curve } => (Driven::Weight(*shape), flatten(curve, |value| [*value])),
                Channel::Property { name, component, curve } => {
                    (Driven::Property(name.clone(), *component), flatten(curve, |value| [*value]))
                }
                Channel::Setting { setting, curve } => {
                    (Driven::Setting(setting.name().to_owned()), flatten(curve, |value| [*value]))
                }
            };
            Keys { bone: places[track.node], drives, times: index, is_stepped, values, slopes }
        };
        let tracks = clip.tracks.iter().map(&mut keys).collect();
        let Clip { start, duration, frame_rate, .. } = *clip;
        Self { version: VERSION, rig, start, duration, frame_rate, properties: clip.properties.clone(), times, tracks }
    }

    /// Refuses a file that is not the take `id`, so that what is exported is what was approved.
    pub fn read(path: &Path, id: Digest) -> Result<Self> {
        let bytes = fs::read(path).map_err(|error| Error::io("read this take", path, &error))?;
        refuse_newer(path, &bytes)?;
        // An editor or a hook may have ended the line, and a checkout may have changed that end.
        let file = serde_json::from_slice(&bytes).ok().filter(|_| Digest::of_bytes(bytes.trim_ascii_end()) == id);
        let remedy = "restore it from version control, or remove it";
        file.ok_or_else(|| Error::new("this take is damaged or was edited", remedy).in_file(path))
    }

    /// Names the motion alone, rounded so that machines whose last digits differ agree.
    pub fn motion(&self) -> Digest {
        let round = |numbers: &[f64]| {
            let bytes = numbers.iter().flat_map(|number| ((number * 1e5).round() as i64).to_le_bytes());
            Digest::of_bytes(&bytes.collect::<Vec<_>>())
        };
        let (paths, times) = (self.rig.paths(), self.times.iter().map(|list| round(list)).collect::<Vec<_>>());
        let track = |keys: &Keys| {
            let curve = (times[keys.times], keys.is_stepped, round(&keys.values), round(&keys.slopes));
            Digest::of(&(paths[keys.bone], &keys.drives, curve))
        };
        let mut tracks: Vec<Digest> = self.tracks.iter().map(track).collect();
        tracks.sort();
        Digest::of(&(round(&[self.duration]), tracks))
    }

    /// The clip, for a scene that has its rig. It has no name yet.
    pub fn into_clip(self, scene: &Scene) -> Result<Clip> {
        let misfit = |why| Error::new(format!("a take does not fit the asset: {why}"), "approve a new take");
        let current = StoredRig::of(scene);
        let places = self.rig.find_in(&current).map_err(misfit)?;
        let times: Vec<Arc<[f64]>> = self.times.into_iter().map(Arc::from).collect();
        let track = |keys: &Keys| {
            let (place, times) = (*places.get(keys.bone)?, times.get(keys.times)?);
            let channel = match &keys.drives {
                Driven::Translation => Channel::Translation(keys.curve(times, DVec3::from_array)),
                Driven::Rotation => Channel::Rotation(keys.curve(times, DQuat::from_array)),
                Driven::Scale => Channel::Scale(keys.curve(times, DVec3::from_array)),
                Driven::Weight(shape) => {
                    let (then, now) = (&self.rig.0[keys.bone].shapes, &current.0[place].shapes);
                    let by_name = || now.iter().position(|name| Some(name) == then.get(*shape));
                    let shape = if then == now { *shape } else { by_name()? };
                    Channel::Weight { shape, curve: keys.curve(times, |[value]| value) }
                }
                Driven::Property(name, component) => {
                    let curve = keys.curve(times, |[value]| value);
                    Channel::Property { name: name.clone(), component: *component, curve }
                }
                Driven::Setting(name) => {
                    let setting = Setting::ALL.into_iter().find(|setting| setting.name() == name)?;
                    Channel::Setting { setting, curve: keys.curve(times, |[value]| value) }
                }
            };
            Some(Track::new(scene.order()[place], channel))
        };
        let tracks = self.tracks.iter().map(track).collect::<Option<_>>();
        let tracks = tracks.ok_or_else(|| misfit("a blend shape that it moves is gone".into()))?;
        let Self { start, duration, frame_rate, properties, .. } = self;
        Ok(Clip { start, duration, frame_rate, tracks, properties, ..Clip::default() })
    }
}

impl Keys {
    fn curve<T, const N: usize>(&self, times: &Arc<[f64]>, value: impl Fn([f64; N]) -> T) -> Curve<T> {
        let slopes = self.slopes.as_chunks::<N>().0.as_chunks::<2>().0;
        let interpolation = match slopes {
            [] if self.is_stepped => Interpolation::Step,
            [] => Interpolation::Linear,
            _ => Interpolation::Cubic(slopes.iter().map(|pair| pair.map(&value)).collect()),
        };
        let values = self.values.as_chunks::<N>().0.iter().copied().map(&value).collect();
        Curve { times: times.clone(), values, interpolation }
    }
}

fn flatten<T, const N: usize>(curve: &Curve<T>, numbers: impl Fn(&T) -> [f64; N]) -> (bool, Vec<f64>, Vec<f64>) {
    let slopes = match &curve.interpolation {
        Interpolation::Cubic(slopes) => slopes.iter().flatten().flat_map(&numbers).collect(),
        _ => Vec::new(),
    };
    (matches!(curve.interpolation, Interpolation::Step), curve.values.iter().flat_map(&numbers).collect(), slopes)
}
