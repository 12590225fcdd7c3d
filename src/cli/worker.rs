//! The hidden `rigline worker`, and every type of job that it runs.

use super::Outcome;
use crate::{
    anatomy::Inspection,
    asset::Diff,
    check::{Check, Fix},
    convert::Conversion,
    error::Result,
    pipeline::{LoadReel, Sketching, Task},
    retarget::{Renaming, Retargeting},
    unimate::Generation,
    worker::{self, Handler},
};

const HANDLERS: &[Handler] = &[
    // Each type that implements `Job`.
    Handler::of::<Conversion>(),
    Handler::of::<Diff>(),
    Handler::of::<Inspection>(),
    Handler::of::<Generation>(),
    Handler::of::<Check>(),
    Handler::of::<Fix>(),
    Handler::of::<Retargeting>(),
    Handler::of::<Renaming>(),
    Handler::of::<Task>(),
    Handler::of::<LoadReel>(),
    Handler::of::<Sketching>(),
];

pub fn run() -> Result<Outcome> {
    worker::serve(HANDLERS).map(|()| Outcome::AllWell)
}
