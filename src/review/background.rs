//! The threads that scan, plan, work and load. They end with the process, and their workers with them.

use std::{
    collections::HashSet,
    io, mem,
    num::NonZeroUsize,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use ratatui::crossterm::event;
use rigline_anim::check::Finding;
use rigline_base::error::Result;
use rigline_models::GenerateOptions;

use super::bakes::BakeKey;
use crate::{
    pipeline::{self, Asset, Digest, Event, Goal, Options, Plan, Project, Stamps, queue},
    render::BakedClip,
    worker::{self, Worker},
};

/// Between two reports of the scan.
const SCAN_PAUSE: Duration = Duration::from_millis(100);
/// Between two plans at least. A slow plan waits for longer, so that planning takes a third of the time at most.
const PLAN_PAUSE: Duration = Duration::from_millis(100);
/// Between two plans while steps are running, here or in another process.
const WATCH_PAUSE: Duration = Duration::from_millis(700);
/// Between two looks at the disk at least. A slow look waits for longer, so that they take 2% of the time at most.
const LOOK_PAUSE: Duration = Duration::from_secs(1);

pub enum Message {
    Input(io::Result<event::Event>),
    Found(Vec<String>),
    Planned(Result<Planned>),
    /// Steps have been found due, or one has ended.
    Working,
    Worked(Result<()>),
    /// An asset, a decision or a request has changed on disk.
    Changed,
    /// So has `pipeline.yaml`, or a sheet.
    Reconfigured,
    Exported(Result<Plan>),
    Model(Result<ModelFacts>),
    /// With the lane that is free again.
    Loaded(usize, Box<Loaded>),
}

pub struct Planned {
    pub plan: Plan,
    pub began: Instant,
    pub running: HashSet<Digest>,
}

pub struct ModelFacts {
    pub name: String,
    pub device: String,
    pub actions: Vec<String>,
}

pub enum Loaded {
    Asset(String, Result<Box<Asset>>),
    Clip(BakeKey, Result<Box<BakedClip>>),
    /// Of the own clips of the asset with this path and content.
    Findings((String, Digest), Option<Vec<Finding>>),
}

pub type Load = Box<dyn FnOnce(&mut Worker) -> Loaded + Send>;

pub struct Background {
    outbox: Sender<Message>,
    planner: Sender<Arc<Project>>,
    runner: Sender<Arc<Project>>,
    watcher: Sender<Arc<Project>>,
    is_paused: Arc<AtomicBool>,
    /// Each has a worker, and one load at a time, so that the newest wish never queues behind older ones.
    lanes: [Sender<Load>; 2],
    pub is_loading: [bool; 2],
}

impl Background {
    pub fn start(outbox: Sender<Message>) -> Self {
        let lane = |lane| {
            spawn(&outbox, move |loads: Receiver<Load>, outbox| {
                let mut worker = Worker::default();
                loads.iter().try_for_each(|load| outbox.send(Message::Loaded(lane, Box::new(load(&mut worker)))).ok())
            })
        };
        let is_paused = Arc::new(AtomicBool::new(false));
        let shared = is_paused.clone();
        let runner = spawn(&outbox, move |requests, outbox| work(requests, outbox, &shared));
        let (planner, watcher, lanes) = (spawn(&outbox, plan), spawn(&outbox, watch), [0, 1].map(lane));
        Self { outbox, planner, runner, watcher, is_paused, lanes, is_loading: [false; 2] }
    }

    pub fn watch(&self, project: &Arc<Project>) {
        drop(self.watcher.send(project.clone()));
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused.load(Ordering::Relaxed)
    }

    /// The steps that have begun are finished. What is selected still loads and plays.
    pub fn toggle_pause(&self, project: &Arc<Project>) {
        if self.is_paused.fetch_not(Ordering::Relaxed) {
            self.work(project);
        }
    }

    pub fn plan(&self, project: &Arc<Project>) {
        drop(self.planner.send(project.clone()));
    }

    /// Reads the assets and makes the takes that are due.
    pub fn work(&self, project: &Arc<Project>) {
        drop(self.runner.send(project.clone()));
    }

    pub fn load(&mut self, lane: usize, load: Load) {
        self.is_loading[lane] = self.lanes[lane].send(load).is_ok();
    }

    /// Beside the takes, so that it does not wait for them.
    pub fn export(&self, project: &Arc<Project>) {
        let options = Options { retries: true, ..options(Goal::Export) };
        self.once(project, move |project| Message::Exported(pipeline::work(project, &options, |_| {})));
    }

    pub fn open_model(&self, project: &Arc<Project>) {
        self.once(project, |project| {
            Message::Model(project.model().map(|model| ModelFacts {
                name: model.card().name.to_owned(),
                device: device_label(project),
                actions: model.actions(),
            }))
        });
    }

    fn once(&self, project: &Arc<Project>, job: impl FnOnce(&Project) -> Message + Send + 'static) {
        let (project, outbox) = (project.clone(), self.outbox.clone());
        thread::spawn(move || drop(outbox.send(job(&project))));
    }
}

fn spawn<T: Send + 'static>(
    outbox: &Sender<Message>,
    serve: impl FnOnce(Receiver<T>, &Sender<Message>) -> Option<()> + Send + 'static,
) -> Sender<T> {
    let ((sender, requests), outbox) = (mpsc::channel(), outbox.clone());
    thread::spawn(move || serve(requests, &outbox));
    sender
}

/// A core is left for the screen.
fn options(goal: Goal) -> Options {
    let workers = NonZeroUsize::new(worker::default_count().get() - 1).unwrap_or(NonZeroUsize::MIN);
    Options { goal, workers, shard: None, retries: false }
}

fn plan(requests: Receiver<Arc<Project>>, outbox: &Sender<Message>) -> Option<()> {
    let mut project = requests.recv().ok()?;
    list_assets(&project, outbox);
    loop {
        project = requests.try_iter().last().unwrap_or(project);
        let began = Instant::now();
        let (plan, running) = (Plan::of(&project), queue::running(&project));
        let is_busy = !running.is_empty();
        outbox.send(Message::Planned(plan.map(|plan| Planned { plan, began, running }))).ok()?;
        thread::sleep(PLAN_PAUSE.max(2 * began.elapsed()).min(Duration::from_secs(2)));
        project = match requests.recv_timeout(if is_busy { WATCH_PAUSE } else { Duration::MAX }) {
            Err(RecvTimeoutError::Timeout) => project,
            request => request.ok()?,
        };
    }
}

/// The first asset is told of at once. Whatever goes wrong here, the plan will say.
fn list_assets(project: &Project, outbox: &Sender<Message>) {
    let (mut found, mut next_report) = (Vec::new(), Instant::now());
    drop(pipeline::list_assets(project, |path| {
        found.push(path.to_owned());
        if Instant::now() >= next_report {
            drop(outbox.send(Message::Found(mem::take(&mut found))));
            next_report = Instant::now() + SCAN_PAUSE;
        }
    }));
    drop(outbox.send(Message::Found(found)));
}

/// It looks for itself, as a network share tells nobody of what other machines write.
fn watch(requests: Receiver<Arc<Project>>, outbox: &Sender<Message>) -> Option<()> {
    let (mut project, mut last) = (requests.recv().ok()?, None::<Stamps>);
    loop {
        let (began, now) = (Instant::now(), Stamps::of(&project));
        match last.replace(now) {
            Some(last) if last.settings != now.settings => outbox.send(Message::Reconfigured).ok()?,
            Some(last) if last.content != now.content => outbox.send(Message::Changed).ok()?,
            _ => {}
        }
        match requests.recv_timeout(LOOK_PAUSE.max(50 * began.elapsed())) {
            Err(RecvTimeoutError::Timeout) => {}
            request => (project, last) = (request.ok()?, None),
        }
    }
}

fn work(requests: Receiver<Arc<Project>>, outbox: &Sender<Message>, is_paused: &AtomicBool) -> Option<()> {
    let mut workers = Vec::new();
    loop {
        let first = requests.recv().ok()?;
        let (project, tell) =
            (requests.try_iter().last().unwrap_or(first), |_: Event| drop(outbox.send(Message::Working)));
        let must_stop = || is_paused.load(Ordering::Relaxed);
        let worked = pipeline::work_with(&project, &options(Goal::Takes), &mut workers, &must_stop, tell);
        outbox.send(Message::Worked(worked.map(drop))).ok()?;
    }
}

fn device_label(project: &Project) -> String {
    match project.worker_devices(&GenerateOptions::default()) {
        Ok(gpus) if gpus.iter().any(|gpu| gpu.is_cuda()) => {
            gpus.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        }
        Ok(_) => "CPU".into(),
        Err(_) => "a missing GPU".into(),
    }
}
