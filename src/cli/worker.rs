//! The hidden `rigline worker`, and every type of job that it runs.

use rigline_base::error::Result;

use super::Outcome;
use crate::{
    asset::{Diff, Inspection},
    check::{Check, Fix},
    edit::Editing,
    export::{Conversion, OutputPaths},
    generate::Generation,
    pipeline::{BakeClip, Sketching, Task},
    retarget::{Renaming, Retargeting},
    worker::{self, Handler},
};

const HANDLERS: &[Handler] = &[
    // Each type that implements `Job`.
    Handler::of::<Conversion>(),
    Handler::of::<OutputPaths>(),
    Handler::of::<Diff>(),
    Handler::of::<Inspection>(),
    Handler::of::<Generation>(),
    Handler::of::<Check>(),
    Handler::of::<Fix>(),
    Handler::of::<Editing>(),
    Handler::of::<Retargeting>(),
    Handler::of::<Renaming>(),
    Handler::of::<Task>(),
    Handler::of::<BakeClip>(),
    Handler::of::<Sketching>(),
];

pub fn run() -> Result<Outcome> {
    worker::serve(HANDLERS).map(|()| Outcome::AllWell)
}
