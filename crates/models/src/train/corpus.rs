//! Reads clips into tracks and lessons, and decides how often each lesson is drawn.

use std::collections::{BTreeMap, HashMap};

use glam::Vec3;
use rand::{Rng, distr::weighted::WeightedIndex};
use rigline_anim::{
    anatomy::Anatomy,
    motion::{poses_of_clip, quantile},
};
use rigline_base::error::{Error, Result};
use rigline_scene::{Notes, Scene};

use super::{
    bodies::{Body, Plans},
    example::Example,
    lessons::{self, Course, Form, Lesson, Track},
    recipe::{Recipe, Stage},
    wording::{self, Wordings},
};
use crate::{
    FRAME_RATE,
    clips::{Clips, Entry, MOST_SECONDS, Split},
    starter::{
        Config,
        body::{Binding, Pose, Proxy},
        text::{Lexicon, Vocabulary, mentions},
    },
};

/// A topic with n times the lessons is drawn only n to this power times as often.
const TOPIC_POWER: f64 = 0.35;
/// How often an example that names a side comes with its mirror image, which shows that only the side differs.
const TWINS: f64 = 0.25;
/// Words for motion whose height above the floor means nothing.
const AFLOAT: &str = "fly flight glide hover soar swim float tread fall hang dive";

pub struct Corpus {
    pub(super) lexicon: Lexicon,
    pub(super) wordings: Wordings,
    pub(super) bodies: Vec<Body>,
    pub(super) plans: Plans,
    pub(super) tracks: Vec<Track>,
    pub(super) lessons: Vec<Lesson>,
    /// The lessons of a person who stands still, and of one who walks, that gestures are set on.
    pub(super) bases: [Vec<usize>; 2],
    /// For each stage of the recipe, its last step and how it chooses lessons.
    choices: Vec<(usize, WeightedIndex<f64>)>,
    /// Clips that were left out.
    pub notes: Notes,
    /// Rigs that could not be used.
    pub errors: Vec<Error>,
}

/// One rig's part of a corpus.
struct Rig {
    body: Body,
    clips: Vec<(Track, Vec<Lesson>)>,
    notes: Notes,
}

impl Corpus {
    pub fn load(clips: &Clips, split: Split, recipe: &Recipe) -> Result<Self> {
        if let Some(listed) =
            recipe.actions.iter().find(|listed| split == Split::Training && !clips.shows(&listed.name))
        {
            let cause = format!("no clip shows `{}`, which the recipe lists", listed.name);
            return Err(
                Error::new(cause, "add such a clip, or take the action out of the recipe").in_file(&clips.source)
            );
        }
        let (lexicon, mut errors) = (Lexicon::from_bytes(rigline_weights::TEXT)?, Vec::new());
        let rigs = clips.each_rig(split, &mut errors, |scene, anatomy, entries| {
            read_rig(scene, &anatomy, entries, recipe, &lexicon)
        });
        let (mut bodies, mut tracks, mut lessons, mut notes) = (Vec::new(), Vec::new(), Vec::new(), Notes::default());
        for rig in rigs {
            for (track, own) in rig.clips {
                lessons.extend(own.into_iter().map(|lesson| Lesson { track: tracks.len(), ..lesson }));
                tracks.push(Track { body: bodies.len(), ..track });
            }
            bodies.push(rig.body);
            notes.append(rig.notes);
        }
        lessons.retain(|lesson| recipe.share_of(lesson.course) > 0.0);
        balance(&mut lessons, recipe);
        let bases = [Form::Standing, Form::Walking]
            .map(|form| (0..lessons.len()).filter(|&at| lessons[at].form == form).collect());
        let (wordings, plans) = (Wordings::embedded(&lexicon), Plans::of(&bodies, &tracks));
        let mut corpus =
            Self { lexicon, wordings, bodies, plans, tracks, lessons, bases, choices: Vec::new(), notes, errors };
        corpus.reweigh(recipe);
        Ok(corpus)
    }

    /// Its clips, lessons and rigs.
    pub fn counts(&self) -> [usize; 3] {
        [self.tracks.len(), self.lessons.len(), self.bodies.len()]
    }

    /// Takes up the lessons' weights.
    pub(super) fn reweigh(&mut self, recipe: &Recipe) {
        let choice = |stage: &Stage| {
            let factor = |course| stage.shares.get(&course).map_or(1.0, |share| share / recipe.share_of(course));
            let weights = self.lessons.iter().map(|lesson| lesson.weight * factor(lesson.course));
            Some((stage.until, WeightedIndex::new(weights).ok()?))
        };
        let last = Stage { until: usize::MAX, noise: None, shares: BTreeMap::new() };
        self.choices = recipe.early.iter().chain([&last]).filter_map(choice).collect();
    }

    pub(super) fn draw(&self, count: usize, step: usize, rng: &mut impl Rng) -> Vec<Example> {
        let (mut examples, stage) = (Vec::new(), self.choices.iter().find(|(until, _)| step <= *until));
        while let Some((_, choice)) = stage.filter(|_| examples.len() < count) {
            let example = Example::of(self, &self.lessons[rng.sample(choice)], rng);
            let has_twin = wording::mirrored(&example.words) != example.words && rng.random_bool(TWINS);
            examples.extend(has_twin.then(|| example.clone().mirrored()).into_iter().chain([example]));
        }
        examples.truncate(count);
        examples
    }

    /// The words that it teaches, added to those that a model to start from has learnt.
    pub(super) fn vocabulary(&self, base: Option<&Vocabulary>) -> Vocabulary {
        let (mut counts, total) = (HashMap::<&str, f64>::new(), self.lessons.iter().map(|l| l.weight).sum::<f64>());
        let mut actions = self.wordings.actions();
        for lesson in &self.lessons {
            for caption in &lesson.captions {
                let count = 1e6 * lesson.weight / total / lesson.captions.len() as f64;
                caption.iter().for_each(|word| *counts.entry(word).or_default() += count);
            }
            // A clip's caption starts with its action, and a studio's may call it anything.
            let words =
                lesson.captions.iter().flat_map(|caption| caption.iter().take(if base.is_some() { 3 } else { 0 }));
            actions.extend(words.filter(|word| base.is_some_and(|base| !base.has(word))).cloned());
        }
        self.wordings.spread(&mut counts);
        let mut vocabulary = Vocabulary { version: Config::VERSION, ..base.cloned().unwrap_or_default() };
        for (word, count) in counts {
            let is_action = actions.contains(word) || vocabulary.is_action(word);
            let list = if is_action { &mut vocabulary.actions } else { &mut vocabulary.others };
            *list.entry(word.to_owned()).or_default() += count.ceil() as u32;
        }
        vocabulary
    }
}

fn read_rig(scene: &Scene, anatomy: &Anatomy, entries: &[&Entry], recipe: &Recipe, lexicon: &Lexicon) -> Result<Rig> {
    let (binding, mut clips, mut notes) = (Binding::new(scene, anatomy), Vec::new(), Notes::default());
    for entry in entries {
        let Some(weight) = recipe.weight_of(&entry.action) else {
            notes.add("clips are left out, as the recipe does not list their action", &entry.animation);
            continue;
        };
        let clip = entry.clip(scene)?;
        let frames = 0..=(clip.duration.min(MOST_SECONDS) * FRAME_RATE).round() as u32;
        let times: Vec<f64> = frames.map(|frame| f64::from(frame) / FRAME_RATE).collect();
        let poses = poses_of_clip(scene, anatomy, clip, &times).iter().map(|pose| binding.observe(pose)).collect();
        let is_afloat = entry.category == "marine" || mentions(&lexicon.read(&entry.action), AFLOAT);
        let track = track(&binding.proxy, poses, entry, is_afloat);
        let found = track.iter().flat_map(|track| lessons::cut(track, &binding.proxy, entry, lexicon));
        let found: Vec<Lesson> = found.map(|lesson| Lesson { weight: lesson.weight * weight, ..lesson }).collect();
        match track {
            Some(track) if !found.is_empty() => clips.push((track, found)),
            Some(_) => notes.add("clips are left out, as nothing says what they show; caption them", &entry.animation),
            None => notes.add("clips are left out, as they are too short, or fly apart", &entry.animation),
        }
    }
    let (family, category) =
        entries.first().map(|entry| (entry.family.clone(), entry.category.clone())).unwrap_or_default();
    Ok(Rig { body: Body { proxy: binding.proxy, family, category }, clips, notes })
}

/// Stands the poses on the floor.
fn track(proxy: &Proxy, mut poses: Vec<Pose>, entry: &Entry, is_afloat: bool) -> Option<Track> {
    let is_whole =
        |[from, to]: &[Pose; 2]| from.root.distance(to.root) < 1.5 && to.rotations.iter().all(|r| r.is_finite());
    if poses.len() < 5 || !poses.array_windows().all(is_whole) {
        return None;
    }
    let height = |pose: &Pose| if is_afloat { pose.root.y } else { proxy.lowest(pose) };
    let usual = quantile(poses.iter().map(|pose| height(pose).into()), if is_afloat { 0.5 } else { 0.1 });
    let drop = Vec3::Y * (usual as f32 - height(&proxy.reference()));
    poses.iter_mut().for_each(|pose| pose.root -= drop);
    let is_captured = entry.description.is_some() || entry.loops.is_none() && poses.len() > 180;
    Some(Track { body: 0, poses, is_captured, is_afloat })
}

/// Gives each course its share, and damps the topics that have many lessons.
fn balance(lessons: &mut [Lesson], recipe: &Recipe) {
    let mut topics = BTreeMap::<(Course, String), f64>::new();
    lessons
        .iter()
        .for_each(|lesson| *topics.entry((lesson.course, lesson.topic.clone())).or_default() += lesson.weight);
    let mut courses = BTreeMap::<Course, f64>::new();
    for lesson in lessons.iter_mut() {
        lesson.weight *= topics[&(lesson.course, lesson.topic.clone())].max(1.0).powf(TOPIC_POWER - 1.0);
        *courses.entry(lesson.course).or_default() += lesson.weight;
    }
    for lesson in lessons.iter_mut() {
        // A course of a few lessons would be learnt by heart at its whole share.
        lesson.weight *= recipe.share_of(lesson.course) / courses[&lesson.course].max(30.0);
    }
}
