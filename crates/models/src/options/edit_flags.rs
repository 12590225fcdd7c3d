//! The flags that spell out a [`Keep`].

use clap::{ArgMatches, Args, Command, FromArgMatches};

use crate::{Constraints, Keep};

#[derive(Args)]
struct EditFlags {
    /// Keep parts of this clip of the rig, and make the rest [default: its first and last frames]
    #[arg(long, value_name = "CLIP")]
    edit: Option<String>,
    /// The frames to keep, counted from 0; the last is -1
    #[arg(long, value_name = "N,..", requires = "edit", value_delimiter = ',', allow_hyphen_values = true)]
    keep_frames: Vec<i64>,
    /// The joints to keep, each with all below it
    #[arg(long, value_name = "JOINT,..", requires = "edit", value_delimiter = ',')]
    keep_joints: Vec<String>,
}

impl FromArgMatches for Constraints {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut constraints = Self::default();
        constraints.update_from_arg_matches(matches).map(|()| constraints)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let EditFlags { edit, keep_frames, keep_joints: joints } = EditFlags::from_arg_matches(matches)?;
        if let Some(clip) = edit {
            let frames = if keep_frames.is_empty() && joints.is_empty() { vec![0, -1] } else { keep_frames };
            self.keep = Some(Keep { clip, frames, joints });
        }
        Ok(())
    }
}

impl Args for Constraints {
    fn augment_args(command: Command) -> Command {
        EditFlags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        EditFlags::augment_args_for_update(command)
    }
}
