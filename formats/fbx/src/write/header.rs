//! The records before the objects: who wrote the file, and its unit, axes and frame rate.

use std::sync::Arc;

use rigline_scene::{Axis, Clip, Notes, RawScene, Space};

use super::{
    binary::{CREATION_TIME, FILE_ID},
    document::{DOCUMENT, ROOT},
    properties::Props,
    record::Record,
    takes::Take,
};
use crate::conventions::{CREATOR, NTSC_RATES};

/// FBX's number for each frame rate that has one.
const TIME_MODES: [(f64, i32); 14] = [
    (120.0, 1),
    (100.0, 2),
    (60.0, 3),
    (50.0, 4),
    (48.0, 5),
    (30.0, 6),
    (NTSC_RATES[1], 9),
    (25.0, 10),
    (24.0, 11),
    (1000.0, 12),
    (NTSC_RATES[0], 13),
    (96.0, 15),
    (72.0, 16),
    (NTSC_RATES[2], 17),
];
const CUSTOM_TIME_MODE: i32 = 14;

pub fn records(scene: &RawScene, space: Space, takes: &[Take], notes: &mut Notes) -> Vec<Record> {
    let first_take = takes.first().map_or("", |take| &take.name);
    let document = Record::new("Document").value(DOCUMENT).value("Scene").value("Scene");
    let document = document.child(Props::default().text("ActiveAnimStackName", first_take)).field("RootNode", ROOT);
    vec![
        about(scene, notes),
        Record::new("FileId").value(Arc::<[u8]>::from(FILE_ID)),
        Record::new("CreationTime").value(CREATION_TIME),
        Record::new("Creator").value(creator()),
        settings(space, frame_rate(&scene.clips, notes), takes.first()),
        Record::new("Documents").field("Count", 1).child(document),
        Record::new("References"),
    ]
}

fn creator() -> String {
    format!("{CREATOR} {}", env!("CARGO_PKG_VERSION"))
}

fn about(scene: &RawScene, notes: &mut Notes) -> Record {
    let parts = ["Version", "Year", "Month", "Day", "Hour", "Minute", "Second", "Millisecond"];
    let parts = parts.into_iter().zip([1000, 1970, 1, 1, 10, 0, 0, 0]);
    let stamp = Record::new("CreationTimeStamp").children(parts.map(|(name, part)| Record::new(name).value(part)));
    let info = Record::new("SceneInfo").value("GlobalInfo\0\x01SceneInfo").value("UserData");
    let info = info.field("Type", "UserData").field("Version", 100);
    Record::new("FBXHeaderExtension")
        .field("FBXHeaderVersion", 1003)
        .field("FBXVersion", 7400)
        .field("EncryptionType", 0)
        .child(stamp)
        .field("Creator", creator())
        .child(info.child(Props::default().users(&scene.properties, notes)))
}

/// That of the first clip that has one.
fn frame_rate(clips: &[Clip], notes: &mut Notes) -> f64 {
    let rate = clips.iter().find_map(|clip| clip.frame_rate).unwrap_or(Clip::DEFAULT_FRAME_RATE);
    for clip in clips.iter().filter(|clip| clip.frame_rate.is_some_and(|own| (own - rate).abs() > 1e-3)) {
        notes.add(format!("FBX has one frame rate, here {rate:.2}; clips at another keep their timing"), &clip.name);
    }
    rate
}

fn settings(space: Space, rate: f64, first: Option<&Take>) -> Record {
    let axis = |props: Props, (name, axis): (&str, Axis)| {
        let vector = axis.vector();
        props.int(name, vector.abs().max_position() as i32).int(&format!("{name}Sign"), vector.element_sum() as i32)
    };
    let axes =
        [("UpAxis", space.up), ("FrontAxis", space.front), ("CoordAxis", space.right), ("OriginalUpAxis", space.up)];
    let mode = TIME_MODES.into_iter().find(|(known, _)| (known - rate).abs() < 1e-3).map(|(_, mode)| mode);
    let props = (axes.into_iter().fold(Props::default(), axis))
        .double("UnitScaleFactor", space.unit_metres * 100.0)
        .double("OriginalUnitScaleFactor", space.unit_metres * 100.0)
        .choice("TimeMode", mode.unwrap_or(CUSTOM_TIME_MODE))
        .time("TimeSpanStart", first.map_or(0, |take| take.start))
        .time("TimeSpanStop", first.map_or(0, |take| take.stop))
        .double("CustomFrameRate", rate);
    Record::new("GlobalSettings").field("Version", 1000).child(props)
}
