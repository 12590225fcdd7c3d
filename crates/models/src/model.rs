//! What every model does, and what it gives back.

use glam::DVec3;
use rigline_anim::{anatomy::Anatomy, motion::BodyPose};
use rigline_base::error::Result;
use rigline_nn::device::DeviceChoice;
use rigline_scene::{Notes, Scene};

use crate::{Direction, GenerateOptions, Kept, clips::Clips};

/// Of every model's poses, in frames a second.
pub const FRAME_RATE: f64 = 30.0;

/// A network that turns a sentence into poses. It plants no feet and closes no loops: [`make_takes`] does that for all.
///
/// [`make_takes`]: crate::make_takes
pub trait MotionModel: Send + Sync {
    fn card(&self) -> Card<'_>;

    fn device(&self) -> DeviceChoice;

    /// A small network is quick enough for several samples to compete for each take, and does not fill a machine.
    fn is_small(&self) -> bool;

    /// Refuses a prompt that it cannot follow, and returns the words that it would ignore.
    fn understand(&self, prompt: &str) -> Result<Vec<String>>;

    /// A sample for each of `seeds`. It may call `progress` with the steps done and the steps in all.
    fn sample(&self, request: &Request, seeds: &[u64], progress: &dyn Fn(usize, usize)) -> Result<Vec<Sample>>;

    /// The network's output for made-up inputs, to compare one device with another.
    fn probe(&self) -> Result<Vec<f32>>;

    /// What it takes a prompt to ask for, if it can say. Prompts with the same action give the same motion.
    fn action(&self, _prompt: &str) -> Option<String> {
        None
    }

    /// Whether it makes a variation of [`Direction::original`].
    fn can_vary(&self) -> bool {
        false
    }

    /// What it can be asked for, in words. A model that takes any sentence lists nothing.
    fn actions(&self) -> Vec<String> {
        Vec::new()
    }

    /// Reads all that opening it left for the first sample.
    fn verify(&self) -> Result<()> {
        Ok(())
    }

    /// Its training loss on the held-out clips, if it can tell.
    fn held_out_error(&self, _clips: &Clips) -> Result<Option<f64>> {
        Ok(None)
    }

    /// What it runs on, in words.
    fn device_name(&self) -> String {
        self.device().describe().unwrap_or_else(|error| error.cause)
    }

    /// The device of each worker that should generate with it: one a GPU, or one for all the cores if the network
    /// fills them. With none, every worker may, on the CPU.
    fn worker_devices(&self, choice: DeviceChoice) -> Result<Vec<DeviceChoice>> {
        if self.is_small() {
            return choice.for_small_network().each_gpu();
        }
        choice.each_gpu().map(|gpus| if gpus.is_empty() { vec![choice] } else { gpus })
    }
}

/// Which model it is.
#[derive(Debug, Clone, Copy)]
pub struct Card<'a> {
    pub name: &'a str,
    /// The terms on which it, and so what it makes, may be used.
    pub licence: &'a str,
    /// Differs for any other weights or settings.
    pub hash: &'a str,
}

/// What a model is to sample.
pub struct Request<'a> {
    pub scene: &'a Scene,
    pub anatomy: &'a Anatomy,
    pub options: &'a GenerateOptions,
    /// What the options keep of a clip, as found in the scene.
    pub kept: Option<Kept<'a>>,
    pub direction: Direction<'a>,
}

/// One output of a model.
#[derive(Default)]
pub struct Sample {
    /// In the order in which they play. Each shares [`Segment::OVERLAP`] frames with the next.
    pub segments: Vec<Segment>,
    /// It ends as it starts.
    pub is_loop: bool,
    /// Its action is quick, as a strike is, so a bolder sample of it is a better one.
    pub is_brisk: bool,
    /// How well it shows its prompt, from -1 to 1, if the model can judge that.
    pub agreement: Option<f64>,
    /// What the model took the prompt to ask for, if it can say.
    pub action: Option<String>,
    /// What the user should know of it.
    pub notes: Notes,
}

/// The frames of one action.
pub struct Segment {
    /// Never empty.
    pub poses: Vec<BodyPose>,
    pub is_cycle: bool,
    /// The body flies or swims.
    pub is_airborne: bool,
    /// It is meant to end facing another way.
    pub is_turning: bool,
    pub travel: Travel,
}

impl Segment {
    /// The frames over which one segment gives way to the next.
    pub const OVERLAP: usize = 8;
}

/// How a segment moves over the floor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Travel {
    None,
    /// It steps in place, and would go this way in body space, as fast as its feet imply.
    Along(DVec3),
    /// Its poses move over the floor themselves.
    InPoses,
}
