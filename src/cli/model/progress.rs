//! Shows what a pull or a check is busy with.

use std::cell::RefCell;

use indicatif::ProgressBar;
use rigline_hub::Progress;

use crate::cli::print;

/// A listener with a bar for each task in turn. A log, which has no bars, gets a line for each download.
pub fn show(model: &str) -> impl Fn(Progress) {
    let current: RefCell<Option<(&str, String, ProgressBar)>> = RefCell::default();
    move |progress| {
        let (task, file, done, bytes) = match progress {
            Progress::Waiting { file } => return print::message(format!("waiting for another pull of {file}")),
            Progress::Limited { seconds } => {
                return print::message(format!("the hub limits requests; waiting {seconds} s"));
            }
            Progress::Downloading { file, done, bytes } => ("downloading", file, done, bytes),
            Progress::Checking { file, done, bytes } => ("checking", file, done, bytes),
        };
        let mut current = current.borrow_mut();
        current.take_if(|(old_task, old_file, _)| *old_task != task || old_file != file);
        let (.., bar) = current.get_or_insert_with(|| {
            let bar = print::progress_in_bytes(task, done, bytes).with_message(format!("{model}: {file}"));
            if bar.is_hidden() && matches!(progress, Progress::Downloading { .. }) {
                print::message(format!("{model}: downloading {file}, {} of {bytes} bytes to go", bytes - done));
            }
            (task, file.to_owned(), bar)
        });
        bar.set_position(done);
    }
}
