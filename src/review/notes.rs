//! Writing notes that are no verdict, and going from one to the next.

use rigline_base::error::{Error, Result};

use super::{app::App, dialog::Dialog, item::Item, remark::Tone, text_field::TextField};
use crate::pipeline::Note;

impl App {
    /// Playback stops on the frame that the note is about.
    pub fn start_comment(&mut self) -> Result<Dialog> {
        let on = self.playing()?.item();
        self.step(0);
        let frame = self.baked().map_or(0, |baked| baked.frame_at(self.viewport.clock.time));
        Ok(Dialog::Comment { on, text: TextField::default(), frame, is_on_frame: true })
    }

    pub fn comment(&mut self, on: &Item, frame: Option<usize>, text: &str) -> Result<()> {
        if text.trim().is_empty() {
            return Ok(());
        }
        let by = self.triage.user();
        let subject = on.subject(&self.plan).and_then(|subject| Some((subject, subject.clip_name()?)));
        let (subject, clip) = subject.ok_or_else(|| Error::new("that take is gone", "look again"))?;
        // A note on a clip as its file has it must show whether or not a take has been made of that.
        let take = subject.take.filter(|_| !subject.is_as_in_file());
        let undo = Note::new(by, clip, take, frame, text.trim()).write(&self.project, subject.asset)?;
        self.triage.history.push((vec![on.clone()], "a note".into()), undo);
        self.say(Tone::Good, "saved the note; u takes it back");
        self.changed([on.path.clone()])
    }

    /// It wraps round.
    pub fn go_to_next_note(&mut self) {
        let next = self.subject().zip(self.baked()).and_then(|(subject, baked)| {
            let frames: Vec<usize> = subject.notes().filter_map(|note| note.frame).collect();
            let now = baked.frame_at(self.viewport.clock.time);
            Some(baked.time_of(*frames.iter().find(|&&frame| frame > now).or(frames.first())?))
        });
        match next {
            Some(time) => self.viewport.clock.pause_at(time),
            None => self.say(Tone::Plain, "no frame has a note here"),
        }
    }
}
