//! Named moments of a clip. They are one of its custom properties, so every format that has those carries them.

use rigline_base::error::{Error, Result};
use rigline_scene::Clip;
use serde::{Deserialize, Serialize};

use super::Marker;

const PROPERTY: &str = "rigline_events";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub name: String,
    /// In seconds from the start of the clip.
    pub time: f64,
}

/// In the order of their times.
pub fn events_of(clip: &Clip) -> Vec<Event> {
    clip.properties.get(PROPERTY).and_then(|events| Vec::deserialize(events).ok()).unwrap_or_default()
}

pub fn set_events(clip: &mut Clip, mut events: Vec<Event>) {
    events.iter_mut().for_each(|event| event.time = (event.time * 1e6).round() / 1e6);
    events.sort_by(|a, b| a.time.total_cmp(&b.time).then_with(|| a.name.cmp(&b.name)));
    events.dedup();
    match events.is_empty() {
        true => clip.properties.shift_remove(PROPERTY),
        false => clip.properties.insert(PROPERTY.into(), serde_json::json!(events)),
    };
}

/// `to` gives an event's new time, or `None` to drop it.
pub fn move_events(clip: &mut Clip, to: impl Fn(f64) -> Option<f64>) {
    set_events(clip, moved(clip, to));
}

/// The same, for events that go to another clip.
pub fn moved(clip: &Clip, to: impl Fn(f64) -> Option<f64>) -> Vec<Event> {
    events_of(clip).into_iter().filter_map(|Event { name, time }| Some(Event { name, time: to(time)? })).collect()
}

pub fn add_markers(clip: &mut Clip, markers: &[Marker]) -> Result<()> {
    let (times, mut events) = (clip.frame_times(), events_of(clip));
    for marker in markers {
        let end = times.len() - 1;
        let past =
            || Error::new(format!("the marker `{marker}` is past its end"), format!("choose a frame up to {end}"));
        events.push(Event { name: marker.name.clone(), time: *times.get(marker.frame).ok_or_else(past)? });
    }
    set_events(clip, events);
    Ok(())
}
