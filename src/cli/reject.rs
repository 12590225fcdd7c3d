//! `rigline reject`.

use rigline_base::error::Result;

use super::{Outcome, approve::DecisionArgs};
use crate::pipeline::Verdict;

/// Reject the approved or best take of each clip, or a take that you name. The next run makes a new take
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    decision: DecisionArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    args.decision.decide(Verdict::Rejected)
}
