//! The second step: makes a take, repairs it and checks it.

use std::{cell::RefCell, collections::HashMap, path::PathBuf, slice};

use rigline_anim::{
    anatomy::{Anatomy, Character, Facing, Overrides},
    check::check_clip,
    edit::{Editor, Edits},
    motion::{Repair, repair},
    retarget::JointMap,
};
use rigline_base::error::{Error, Result};
use rigline_models::{Actor, GeneratedTake, MotionModel, Provenance, make_takes, source as models};
use rigline_nn::device::DeviceChoice;
use rigline_scene::{Clip, Notes, Scene};

use super::{Input, Prompting, RetargetSource, SourceClip, TakeJob, TakeRecord, TakeSource};
use crate::{
    asset::{self, Warning},
    generate::key_poses,
    pipeline::{
        Digest,
        clip_file::ClipFile,
        revision::HandStep,
        store::{Step, Store, StoreFolder},
        stored_rig::StoredRig,
    },
    retarget::{RestFiles, RetargetOptions, SourceScene},
};

thread_local! {
    // Both stay loaded from one task to the next, as an asset with many clips takes many tasks.
    static MODEL: RefCell<Option<OpenModel>> = const { RefCell::new(None) };
    static ASSET: RefCell<Option<OpenAsset>> = const { RefCell::new(None) };
}

struct OpenModel {
    model: Box<dyn MotionModel>,
    folder: Option<PathBuf>,
    device: DeviceChoice,
}

/// The asset that takes are made for.
struct OpenAsset {
    input: Input,
    scene: Scene,
    rig: Digest,
    overrides: Overrides,
    /// A prop has none, and may still have clips.
    anatomy: Result<Anatomy>,
    /// The facing that the anatomy was found for.
    forward: Option<Facing>,
    /// The asset that the last job took its clip from.
    source: Option<(Digest, Scene)>,
    /// The files that lent their reference pose to a source, for as long as one task lasts.
    rests: RestFiles,
    /// Takes that were generated in one batch with an earlier job's.
    ahead: HashMap<Step, GeneratedTake>,
}

/// A job that fails does so alone.
pub fn run(store: &Store, input: &Input, jobs: &[TakeJob], device: DeviceChoice) -> Result<()> {
    // Another process may have been quicker.
    let jobs: Vec<&TakeJob> = jobs.iter().filter(|job| job.progress(store).done().is_none()).collect();
    if jobs.is_empty() {
        return Ok(());
    }
    let warm = ASSET.take().filter(|asset| Digest::of(&asset.input) == Digest::of(input));
    let mut asset = warm.map_or_else(|| OpenAsset::load(input, store), Ok)?;
    for (index, job) in jobs.iter().enumerate() {
        match asset.make(job, &jobs[index + 1..], device, store) {
            Ok(take) => store.finish(&job.step, &take)?,
            Err(error) => store.fail(&job.step, &error.in_file(&input.file))?,
        }
    }
    ASSET.set(Some(OpenAsset { rests: RestFiles::default(), ..asset }));
    Ok(())
}

impl OpenAsset {
    fn load(input: &Input, store: &Store) -> Result<Self> {
        let scene = input.load()?.scene;
        let overrides = asset::overrides(&input.file, &scene)?;
        Ok(Self {
            input: input.clone(),
            rig: StoredRig::of(&scene).keep(store)?,
            anatomy: Anatomy::with(&scene, &overrides),
            forward: None,
            scene,
            overrides,
            source: None,
            rests: RestFiles::default(),
            ahead: HashMap::new(),
        })
    }

    fn make(&mut self, job: &TakeJob, later: &[&TakeJob], device: DeviceChoice, store: &Store) -> Result<TakeRecord> {
        if self.forward != job.forward {
            let forward = job.forward.or(self.overrides.forward);
            self.anatomy = Anatomy::with(&self.scene, &Overrides { forward, ..self.overrides.clone() });
            self.forward = job.forward;
        }
        let (mut notes, mut checked, mut penalty) = (Notes::default(), None, 0.0);
        let mut clip = match &job.source {
            TakeSource::Generate(prompting) => {
                let is_final = job.edits.is_empty() && job.repairs.is_empty() && job.revision.is_none();
                let ahead = self.ahead.remove(&job.step);
                let take = ahead.map_or_else(|| self.generate(job, later, prompting, device), Ok)?;
                (notes, checked, penalty) = (take.notes, is_final.then_some(take.findings), take.penalty);
                take.clip
            }
            TakeSource::Own(clip) => self.scene.clips[*clip].clone(),
            TakeSource::Stored(take) => take.read()?.into_clip(&self.scene)?,
            TakeSource::Retarget(how) => match (self.retarget(how, &job.edits, &job.clip, &mut notes)?, &how.otherwise)
            {
                (Ok(clip), _) => clip,
                (Err(_), Some(anew)) => return self.make_anew(job, anew.clone(), device, store),
                (Err(mismatch), None) => return Err(mismatch),
            },
        };
        // Checks and repairs go by the name too, as in `walk_loop`.
        clip.name.clone_from(&job.clip);
        let is_selected = matches!(job.source, TakeSource::Retarget(_));
        let edits = if is_selected { job.edits.after_selection() } else { job.edits.clone() };
        let overrides = Overrides { forward: job.forward.or(self.overrides.forward), ..self.overrides.clone() };
        let (editor, mut repairs) = (Editor::new(&self.scene, &overrides), Vec::new());
        let of_job =
            [HandStep::Edit(edits.into())].into_iter().chain(job.repairs.iter().copied().map(HandStep::Repair));
        let by_hand = job.revision.iter().flat_map(|revision| revision.steps.iter().cloned());
        let steps: Vec<HandStep> = of_job.chain(by_hand).collect();
        for run in steps.chunk_by(|a, b| a.repair().and(b.repair()).is_some()) {
            let wanted: Vec<Repair> = run.iter().filter_map(HandStep::repair).collect();
            match (run[0].edits(), &self.anatomy) {
                (Some(edits), _) => drop(editor.edit(&mut clip, edits, &mut notes)?),
                (None, Ok(anatomy)) => repairs.extend(repair(&self.scene, anatomy, &mut clip, &wanted)?),
                (None, Err(_)) => notes.add_count("repairs are left out, as the asset has no skeleton", wanted.len()),
            }
        }
        let findings =
            checked.unwrap_or_else(|| check_clip(&self.scene, self.anatomy.as_ref().ok(), &clip, &self.input.checks));
        let id = store.keep(StoreFolder::Takes, &ClipFile::of(&self.scene, &clip))?;
        let (provenance, warnings) = (Provenance::of(&clip.properties), Warning::list(&notes));
        Ok(TakeRecord { id, rig: self.rig, seconds: clip.duration, provenance, penalty, repairs, findings, warnings })
    }

    /// For a take whose motion cannot be moved to this body. The result says so.
    fn make_anew(
        &mut self,
        job: &TakeJob,
        (prompting, earlier_repairs): (Prompting, Vec<Repair>),
        device: DeviceChoice,
        store: &Store,
    ) -> Result<TakeRecord> {
        let (source, repairs) = (TakeSource::Generate(prompting), [earlier_repairs, job.repairs.clone()].concat());
        let mut take = self.make(&TakeJob { source, repairs, ..job.clone() }, &[], device, store)?;
        let mut notes = Notes::default();
        notes.add(
            "the rigs' limbs do not correspond, so this is new motion from the same prompt and options",
            &job.clip,
        );
        take.warnings.splice(..0, Warning::list(&notes));
        Ok(take)
    }

    fn generate(
        &mut self,
        job: &TakeJob,
        later: &[&TakeJob],
        Prompting { options, model: folder, assets }: &Prompting,
        device: DeviceChoice,
    ) -> Result<GeneratedTake> {
        let anatomy = self.anatomy.as_ref().map_err(Error::clone)?;
        let key_poses = &key_poses(&options.pose, assets, &self.input.load, (&self.scene, anatomy))?;
        let planned = job.step.key.model;
        let is_planned = |model: &dyn MotionModel| planned.is_nothing() || Digest::of(model.card().hash) == planned;
        let warm =
            MODEL.take().filter(|open| open.folder == *folder && open.device == device && is_planned(&*open.model));
        let model = warm.map_or_else(|| models::open(folder.as_deref(), device), |open| Ok(open.model))?;
        if !is_planned(&*model) {
            return Err(Error::new("the model changed during the run", "run again"));
        }
        // A GPU makes the other seeds of this clip at little cost. On a CPU they would only keep this one waiting.
        let joins = |other: &&&TakeJob| device.is_cuda() && other.is_another_seed_of(job);
        let batch: Vec<&TakeJob> = [&job].into_iter().chain(later.iter().filter(joins)).copied().collect();
        let seeds: Vec<u64> = batch.iter().filter_map(|job| Some(job.prompting()?.options.seed)).collect();
        let actor = Actor { scene: &self.scene, anatomy, checks: &self.input.checks, key_poses };
        let takes = make_takes(&*model, actor, options, &seeds, &job.clip, &|_, _| {});
        MODEL.set(Some(OpenModel { model, folder: folder.clone(), device }));
        self.ahead.extend(batch.iter().map(|job| job.step).zip(takes?));
        self.ahead.remove(&job.step).ok_or_else(|| Error::new("the model made nothing", "check its files"))
    }

    /// Frames are counted in the source, so it is marked and trimmed first. The inner error says that the two bodies
    /// cannot correspond.
    fn retarget(&mut self, how: &RetargetSource, edits: &Edits, name: &str, notes: &mut Notes) -> Result<Result<Clip>> {
        let from = &how.from;
        let loaded = match self.source.take().filter(|(input, _)| *input == Digest::of(from)) {
            Some(loaded) => loaded,
            None => (Digest::of(from), from.load()?.scene),
        };
        let (_, scene) = &*self.source.insert(loaded);
        let mut clip = match &how.clip {
            SourceClip::Own(index) => scene.clips[*index].clone(),
            SourceClip::Take(take) => take.read()?.into_clip(scene).map_err(|error| error.in_file(&from.file))?,
        };
        if edits.trim.is_some() || !edits.markers.is_empty() {
            clip.name = name.into();
            edits.select(&mut clip).map_err(|error| error.in_file(&from.file))?;
        }
        let target = Character::of(&self.scene, &self.overrides)?.unposed()?;
        // A cut from the middle of a take starts with no calibration pose.
        let keep_t_pose = how.options.keep_t_pose || edits.trim.is_some_and(|range| range.first > 0);
        let options = RetargetOptions { keep_t_pose, ..how.options.clone() };
        let source = SourceScene { scene, file: &from.file, load: &from.load, options: &options };
        let mut moved = match source.retarget(slice::from_ref(&clip), &target, &mut self.rests) {
            Ok(moved) => moved,
            Err(error) => {
                let guess = JointMap::guess(&source.character(Some(&clip), &mut self.rests)?.0, &target);
                return if guess.check(&target).is_err() { Ok(Err(error)) } else { Err(error) };
            }
        };
        notes.append(moved.notes);
        Ok(Ok(moved.clips.remove(0)))
    }
}
