//! The hidden `rigline worker`, and every type of job that it runs.

use super::Outcome;
use crate::{
    asset::Conversion,
    error::Result,
    worker::{self, Handler},
};

const HANDLERS: &[Handler] = &[
    // Each type that implements `Job`.
    Handler::of::<Conversion>(),
];

pub fn run() -> Result<Outcome> {
    worker::serve(HANDLERS).map(|()| Outcome::AllWell)
}
