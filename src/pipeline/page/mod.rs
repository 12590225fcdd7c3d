//! One HTML page that plays every take of a project. It holds its data as JSON, and `page.js` builds the rest.
//!
//! Only the list is read when the page opens. Each take's motion and each mesh is a *part*, which follows the script in
//! an element of its own, and is read when it is shown.

mod sketching;

use std::collections::HashMap;

use serde::Serialize;
use sketching::Sketched;
pub use sketching::Sketching;

use rigline_anim::check::Finding;
use rigline_base::error::{Error, Result};

use super::{Asset, BakeClip, Decision, Digest, Motion, Note, Project, Slot, State, TakeRecord, Verdict};
use crate::{render::Detail, worker};

const TEMPLATE: &str = include_str!("page.html");
/// The triangles of all the meshes together, and the fewest and most that one is thinned to.
const TRIANGLES: usize = 2_000_000;
const OF_A_MESH: [usize; 2] = [600, 20_000];

#[derive(Serialize)]
pub struct Page<'a> {
    title: String,
    slots: Vec<SlotEntry<'a>>,
    problems: Vec<String>,
    /// Of takes that should be there and cannot be played.
    #[serde(skip)]
    pub errors: Vec<Error>,
    #[serde(skip)]
    parts: Parts,
}

/// As JSON. Equal ones are held once.
#[derive(Default)]
struct Parts {
    texts: Vec<String>,
    numbers: HashMap<Digest, usize>,
}

#[derive(Serialize)]
struct SlotEntry<'a> {
    asset: &'a str,
    clip: &'a str,
    source: String,
    state: State,
    stale: Option<&'a str>,
    takes: Vec<TakeEntry<'a>>,
}

#[derive(Serialize)]
struct TakeEntry<'a> {
    id: String,
    seed: Option<u64>,
    decision: Option<DecisionEntry<'a>>,
    repairs: Vec<String>,
    findings: Vec<Finding>,
    notes: Vec<&'a Note>,
    /// The number of a part.
    shape: Option<usize>,
    /// One of these two. The first is the number of a part.
    sketch: Option<usize>,
    absence: Option<String>,
}

#[derive(Serialize)]
struct DecisionEntry<'a> {
    verdict: Verdict,
    by: &'a str,
    at: Option<&'a str>,
    note: Option<&'a str>,
}

impl<'a> Page<'a> {
    /// `problems` are listed at the top. `progress` gets the takes done and those in all.
    pub fn of(project: &Project, assets: &[&'a Asset], problems: &[&Error], progress: impl Fn(usize, usize)) -> Self {
        let (mut slots, mut jobs, mut places) = (Vec::new(), Vec::new(), Vec::new());
        let shown = assets.iter().filter(|asset| !asset.slots.is_empty()).count();
        let most_triangles = (TRIANGLES / shown.max(1)).clamp(OF_A_MESH[0], OF_A_MESH[1]);
        for (asset, slot) in assets.iter().flat_map(|&asset| asset.slots.iter().map(move |slot| (asset, slot))) {
            let mut takes = Vec::new();
            for (id, seed, take, decision) in takes_of(asset, slot) {
                let mut entry = TakeEntry::new(slot, id, seed, take, decision);
                entry.notes = asset.notes_on(&slot.clip, Some(id), slot.is_as_in_file(id));
                let motion = Motion::take(project, asset, id);
                let is_rejected = decision.is_some_and(|decision| !decision.is_approval());
                if is_rejected && matches!(&motion, Motion::Take { file, .. } if !file.exists()) {
                    entry.absence = Some("The motion of this rejected take is no longer kept.".into());
                } else {
                    let (clip, checks) = (slot.clip.clone(), asset.input.checks.clone());
                    let findings = take.map(|take| take.findings.clone());
                    jobs.push(Sketching {
                        take: BakeClip::of(asset, motion, Detail::Full),
                        clip,
                        findings,
                        checks,
                        most_triangles,
                    });
                    // A decision on an earlier skeleton is no fault, though its take no longer fits.
                    places.push((slots.len(), takes.len(), is_rejected || slot.state == State::Stale));
                }
                takes.push(entry);
            }
            let (source, stale) = (slot.source.to_string(), slot.staleness.as_deref());
            slots.push(SlotEntry { asset: &asset.path, clip: &slot.clip, source, state: slot.state, stale, takes });
        }

        let (mut errors, mut parts, mut places) = (Vec::new(), Parts::default(), places.into_iter().enumerate());
        let fill = |_: &Sketching, result: Result<Sketched>| {
            let Some((done, (slot, take, may_misfit))) = places.next() else { return };
            progress(done + 1, jobs.len());
            let entry = &mut slots[slot].takes[take];
            match result {
                Ok(Sketched { sketch, shape, findings }) => {
                    (entry.sketch, entry.findings) = (Some(parts.add(&sketch)), findings);
                    entry.shape = shape.map(|shape| parts.add(&shape));
                }
                Err(error) => {
                    entry.absence = Some(described(project, &error));
                    errors.extend((!may_misfit).then_some(error));
                }
            }
        };
        worker::run_all(&jobs, worker::default_count(), || {}, fill);
        let folder = project.real_folder().unwrap_or_default();
        let title = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let problems = problems.iter().map(|error| described(project, error)).collect();
        Self { title, slots, problems, errors, parts }
    }

    pub fn takes(&self) -> usize {
        self.slots.iter().map(|slot| slot.takes.len()).sum()
    }

    pub fn html(&self) -> Result<String> {
        let data = serde_json::to_string(self).map_err(|error| {
            Error::new(format!("cannot write the page: {error}"), "report this as a bug in rigline")
        })?;
        let page = TEMPLATE.replace("/*style*/", include_str!("page.css"));
        let page = page
            .replace("/*script*/", concat!(include_str!("stage.js"), include_str!("skin.js"), include_str!("page.js")));
        // With no `<` in it, nothing can end the element that holds the data.
        let inert = |json: &str| json.replace('<', "\\u003c");
        let (start, end) = page.split_once("<!--parts-->").unwrap_or_default();
        let mut page = start.replace("/*data*/", &inert(&data));
        for (number, text) in self.parts.texts.iter().enumerate() {
            page += &format!("<script id=\"part{number}\" type=\"application/json\">{}</script>\n", inert(text));
        }
        Ok(page + end)
    }
}

impl Parts {
    fn add(&mut self, part: &impl Serialize) -> usize {
        let text = serde_json::to_string(part).unwrap_or_default();
        *self.numbers.entry(Digest::of_bytes(text.as_bytes())).or_insert_with(|| {
            self.texts.push(text);
            self.texts.len() - 1
        })
    }
}

impl<'a> TakeEntry<'a> {
    fn new(
        slot: &Slot,
        id: Digest,
        seed: Option<u64>,
        take: Option<&TakeRecord>,
        decision: Option<&'a Decision>,
    ) -> Self {
        let by_person = decision.map(|Decision { verdict, by, at, note, .. }| DecisionEntry {
            verdict: *verdict,
            by,
            at: Some(at),
            note: note.as_deref(),
        });
        let by_checks = DecisionEntry { verdict: Verdict::Approved, by: "its checks", at: None, note: None };
        Self {
            id: id.short(),
            seed,
            decision: by_person.or(slot.pick.as_ref().is_some_and(|pick| pick.take == id).then_some(by_checks)),
            repairs: take.iter().flat_map(|take| &take.repairs).map(ToString::to_string).collect(),
            findings: take.map(|take| take.findings.clone()).unwrap_or_default(),
            notes: Vec::new(),
            shape: None,
            sketch: None,
            absence: None,
        }
    }
}

type Known<'a> = (Digest, Option<u64>, Option<&'a TakeRecord>, Option<&'a Decision>);

/// Each with its seed: the approved one, those on offer, and then the rejected ones.
fn takes_of<'a>(asset: &'a Asset, slot: &'a Slot) -> Vec<Known<'a>> {
    let mut takes: Vec<Known> = slot.takes().map(|(job, take)| (take.id, job.seed, Some(take), None)).collect();
    for decision in asset.decisions.iter().filter(|decision| decision.clip == slot.clip) {
        match takes.iter_mut().find(|take| take.0 == decision.take) {
            Some(take) => take.3 = Some(decision),
            None => takes.push((decision.take, decision.seed, None, Some(decision))),
        }
    }
    takes.sort_by_key(|take| take.3.map_or(1, |decision| if decision.is_approval() { 0 } else { 2 }));
    takes
}

/// With no absolute path, as the page is passed around.
fn described(project: &Project, error: &Error) -> String {
    Error { file: error.file.as_ref().map(|file| project.shown_file(file).into()), ..error.clone() }.to_string()
}
