//! Does what is due, and plans again, until nothing is.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ffi::OsStr,
    fs,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::mpsc,
    thread,
    time::Duration,
};

use rigline_base::error::{Error, Result};
use rigline_nn::device::DeviceChoice;

use super::{
    Plan, Project, Shard,
    index::Index,
    local::Local,
    plan::{Action, Due},
    queue, review,
    scheduler::Scheduler,
    store::{Progress, Step},
    task::{Task, Work},
};
use crate::{guard::Manifest, worker::Worker};

/// Takes of one asset in one task. More would make a cancelled slot wait, and leave cores idle.
const BATCH: usize = 8;
/// Of a step that succeeds and is then due again, as when its export is removed or an approval is undone meanwhile.
const MOST_TRIES: usize = 5;
/// Between looks at steps that another process has claimed.
const PAUSE: Duration = Duration::from_millis(100);

/// How far to go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Read the assets, so that every slot's state is known.
    Read,
    /// Also export what is approved.
    Export,
    /// Also make the takes that need no person to approve them.
    Gate,
    /// Also make the rest.
    All,
    /// Read the assets and make every take, but export nothing.
    Takes,
}

impl Goal {
    pub(super) fn exports(self) -> bool {
        !matches!(self, Self::Read | Self::Takes)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub goal: Goal,
    pub workers: NonZeroUsize,
    pub shard: Option<Shard>,
    /// Whether steps that failed before get one more try.
    pub retries: bool,
}

pub enum Event<'a> {
    /// So many steps are known to be due. More may follow from them.
    Planned(usize),
    /// It has ended, well or not.
    Ended(Due<'a>),
}

/// A task, and the steps in it.
type Batch<'a> = (Task, Vec<Due<'a>>);

/// Returns the last plan, which has every result and failure. It fails only if the project as a whole does.
pub fn work(project: &Project, options: &Options, tell: impl FnMut(Event)) -> Result<Plan> {
    work_with(project, options, &mut Vec::new(), &|| false, tell)
}

/// As [`work`], with workers that outlast it, and so keep the model loaded for the next time. Once `must_stop`
/// holds, it begins no more tasks.
pub fn work_with(
    project: &Project,
    options: &Options,
    workers: &mut Vec<Worker>,
    must_stop: &(dyn Fn() -> bool + Sync),
    mut tell: impl FnMut(Event),
) -> Result<Plan> {
    // A farm's home folders are often shared, where neither SQLite nor locks are safe.
    let local = if options.shard.is_some() { Local::default() } else { Local::of(project) };
    let at_work = local.at_work();
    let mut warnings = Vec::new();
    let mut index = Index::open(local.database(), &mut warnings);
    workers.resize_with(options.workers.get(), Worker::default);
    let mut tries = HashMap::<Step, usize>::new();
    let mut plan = loop {
        let queue_stamp = queue::stamp(project);
        let plan = Plan::with_index(project, &mut index, options.shard)?;
        let mut due = plan.due(options.goal, options.retries);
        due.retain(|due| tries.get(&due.step()).is_none_or(|tries| *tries < MOST_TRIES && !due.has_failed()));
        let batches = batch(project, &due);
        if batches.is_empty() || must_stop() {
            break plan;
        }
        let devices = devices(project, &batches)?;
        project.store.prepare()?;
        tell(Event::Planned(due.len()));
        let mut is_all_claimed = true;
        let is_current = || queue::stamp(project) == queue_stamp && !must_stop();
        dispatch(batches, workers, &devices, &local, &is_current, |due| {
            *tries.entry(due.step()).or_default() += 1;
            is_all_claimed = false;
            tell(Event::Ended(due));
        })?;
        if is_all_claimed {
            thread::sleep(PAUSE);
        }
    };
    drop(at_work);
    if options.shard.is_none() && options.goal != Goal::Takes {
        warnings.extend(review::record_settings(project, &plan));
    }
    if options.shard.is_none()
        && options.goal.exports()
        && let Some(_alone) = local.alone()
    {
        export_folders(project, &plan).iter().for_each(|folder| sweep(folder));
    }
    let left = plan.due(options.goal, false).into_iter().filter(|due| tries.contains_key(&due.step()));
    let undone: Vec<Error> = left.map(keeps_being_undone).collect();
    plan.errors.extend(undone);
    plan.warnings.extend(warnings);
    Ok(plan)
}

/// Those of the model that asks for most. A model that the configuration names must open, but one that was asked for by
/// hand fails only its own takes.
fn devices(project: &Project, batches: &[Batch]) -> Result<Vec<DeviceChoice>> {
    let (mut devices, mut models) = (Vec::new(), HashSet::new());
    for due in batches.iter().flat_map(|(_, steps)| steps) {
        let Action::Make(slot, job, _) = due.action else { continue };
        let options = slot.settings.as_ref().and_then(|settings| settings.generate.as_ref());
        if let Some(options) = options.filter(|options| job.prompting().is_some() && models.insert(&options.model)) {
            match project.worker_devices(options) {
                Ok(its) if its.len() > devices.len() => devices = its,
                Err(error) if slot.job.is_some() || options.model.is_none() => return Err(error),
                _ => {}
            }
        }
    }
    Ok(devices)
}

fn batch<'a>(project: &Project, due: &[Due<'a>]) -> Vec<Batch<'a>> {
    let mut batches: Vec<Batch> = Vec::new();
    for (due, work) in due.iter().filter_map(|due| Some((*due, due.work()?))) {
        let has_room = |(_, steps): &&mut Batch| steps.len() < BATCH && steps[0].asset.path == due.asset.path;
        match (batches.last_mut().filter(has_room), work) {
            (Some((Task { work: Work::Make(jobs), .. }, steps)), Work::Make(more)) => {
                jobs.extend(more);
                steps.push(due);
            }
            (_, work) => batches.push((Task::new(&project.store, &due.asset.input, work), vec![due])),
        }
    }
    batches
}

/// Hands out batches while `is_current` holds, and passes over those that another process has claimed. If there are
/// `devices`, the first workers have one each, and only they generate.
fn dispatch<'a>(
    batches: Vec<Batch<'a>>,
    workers: &mut [Worker],
    devices: &[DeviceChoice],
    local: &Local,
    is_current: &(dyn Fn() -> bool + Sync),
    mut ended: impl FnMut(Due<'a>),
) -> Result<()> {
    let scheduler = Scheduler::new(batches, devices.len(), |(task, _)| task.generates());
    let next = |worker: usize| scheduler.next(worker).filter(|_| is_current());
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        for ((index, worker), sender) in workers.iter_mut().enumerate().zip(std::iter::repeat(sender)) {
            scope.spawn(move || {
                while let Some((mut task, steps)) = next(index) {
                    task.device = devices.get(index).copied().unwrap_or(task.device);
                    let claims: Option<Vec<_>> = steps.iter().map(|due| local.claim(due.step().id)).collect();
                    if claims.is_some() && sender.send(attempt(worker, &task).map(|()| steps)).is_err() {
                        break;
                    }
                }
            });
        }
        results.into_iter().try_for_each(|steps| steps.map(|steps| steps.into_iter().for_each(&mut ended)))
    })
}

/// A task that fails is on record as failed. If not even that can be written, the disk is at fault and the run ends.
pub(super) fn attempt(worker: &mut Worker, task: &Task) -> Result<()> {
    let Err(error) = worker.run(task) else { return Ok(()) };
    task.steps().iter().try_for_each(|step| task.store.fail(step, &error))
}

fn keeps_being_undone(due: Due) -> Error {
    let cause = format!("a step on it is still due after {MOST_TRIES} tries: {}", due.reason);
    Error::new(cause, "stop whatever else changes the project's files, and run again").in_file(&due.asset.input.file)
}

fn export_folders(project: &Project, plan: &Plan) -> BTreeSet<PathBuf> {
    let exports = plan.assets.iter().filter_map(|asset| asset.export.as_ref());
    let files = exports.filter_map(|(_, progress)| Progress::done(progress)).flat_map(|done| done.files.keys());
    let folders: BTreeSet<&Path> = files.filter_map(|file| Path::new(file).parent()).collect();
    folders.into_iter().flat_map(|folder| [project.path(folder), project.path(folder).join(Manifest::FOLDER)]).collect()
}

fn sweep(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| is_left_over(&entry.file_name())).for_each(|entry| drop(fs::remove_file(entry.path())));
}

/// Whether this is the name of a file that a process was writing when it was killed.
pub(super) fn is_left_over(name: &OsStr) -> bool {
    name.to_str().is_some_and(|name| name.starts_with(".rigline-") && name.ends_with(".tmp"))
}
