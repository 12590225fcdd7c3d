//! From tagged words to wishes. When in doubt, a second action is ignored and not chained.

use std::ops::Range;

use super::{
    Manner, Reading, Wish,
    tagger::{Link, Tag},
    words::{PAUSE, Word},
};

const SURE: f32 = 0.5;
/// A verb that looks like the lead-in to another ("walks up to the table") scores low, but words that name no action
/// score far lower. Chosen on the development set.
const PLAUSIBLE: f32 = 0.05;

pub struct Sentence<'a> {
    pub text: &'a str,
    pub words: Vec<Word>,
    pub tags: Vec<Tag>,
}

/// A word that names an action.
struct Verb {
    at: usize,
    /// The verb that opened its wish. Without one it is ignored.
    head: Option<usize>,
}

impl Sentence<'_> {
    pub fn read(&self, actions: &[String]) -> Reading {
        let (verbs, heads) = self.chain();
        if verbs.is_empty() {
            return Reading::default();
        }
        let mut is_ignored: Vec<_> = self.tags.iter().map(|tag| tag.is_extra).collect();
        for verb in verbs.iter().filter(|verb| verb.head.is_none()) {
            is_ignored[self.phrase(verb, &verbs)].fill(true);
        }
        // What is done meanwhile is never made, whatever the tagger takes it for.
        for (at, pair) in self.words.windows(2).enumerate().filter(|(at, _)| !heads.contains(&(at + 1))) {
            is_ignored[at + 1] |=
                ["while", "whilst"].contains(&pair[0].spelling.as_str()) && pair[1].spelling.ends_with("ing");
        }
        let owners: Vec<_> = (0..self.words.len()).map(|at| self.owner(at, &verbs)).collect();
        let mut wishes = Vec::new();
        for verb in heads.into_iter().filter_map(|head| verbs.iter().find(|verb| verb.at == head)) {
            let Some(action) = self.tags[verb.at].action else { continue };
            let manners = self.manners(|at| owners[at] == verb.head, &mut is_ignored);
            let words = self.quote(self.phrase(verb, &verbs));
            wishes.push(Wish { action: actions[action].clone(), words, manners });
        }
        let mut ignored = Vec::new();
        for run in self.runs(|at| is_ignored[at] || (owners[at].is_none() && !self.tags[at].manners.is_empty())) {
            let words = self.quote(run);
            ignored.extend((!ignored.contains(&words)).then_some(words));
        }
        Reading { wishes, ignored }
    }

    /// Every verb, and the places of those that open a wish, in the order in which they happen.
    fn chain(&self) -> (Vec<Verb>, Vec<usize>) {
        let places = self.verb_places();
        let known = || places.iter().copied().filter(|&at| self.tags[at].action.is_some());
        let first = known().find(|&at| self.tags[at].link != Link::During).or_else(|| known().next());
        let (mut verbs, mut heads, mut last) = (Vec::new(), Vec::new(), None);
        for &at in &places {
            let Tag { action, link, .. } = self.tags[at];
            let place = match (link, last) {
                _ if first == Some(at) => Some(0),
                (Link::Later, Some(_)) if action.is_some() => Some(heads.len()),
                (Link::Earlier, Some(last)) if action.is_some() => heads.iter().position(|&head| head == last),
                _ => None,
            };
            if let Some(place) = place {
                heads.insert(place, at);
                last = Some(at);
            }
            verbs.push(Verb { at, head: last.filter(|&last| self.tags[last].action == action) });
        }
        (verbs, heads)
    }

    /// The words that surely name an action, or failing that the likeliest.
    fn verb_places(&self) -> Vec<usize> {
        let certainty = |&at: &usize| self.tags[at].certainty;
        let places = (0..self.tags.len()).filter(|&at| self.words[at].spelling != PAUSE);
        let likeliest = places.clone().max_by(|a, b| certainty(a).total_cmp(&certainty(b)));
        places.filter(|at| certainty(at) > if likeliest == Some(*at) { PLAUSIBLE } else { SURE }).collect()
    }

    /// The head of the wish that a manner at this place belongs to.
    fn owner(&self, at: usize, verbs: &[Verb]) -> Option<usize> {
        let (before, after) = (verbs.iter().rfind(|verb| verb.at <= at), verbs.iter().find(|verb| verb.at >= at));
        if self.tags[at].looks_ahead { after.or(before) } else { before.or(after) }?.head
    }

    /// Of two opposite manners the first holds, and the other is ignored.
    fn manners(&self, is_own: impl Fn(usize) -> bool, is_ignored: &mut [bool]) -> Vec<(Manner, String)> {
        let runs = |manner| self.runs(|at| is_own(at) && self.tags[at].manners.contains(&manner));
        let first = |manner| runs(manner).into_iter().next();
        let mut manners = Vec::new();
        for (manner, run) in Manner::ALL.into_iter().filter_map(|manner| Some((manner, first(manner)?))) {
            if first(manner.opposite()).is_some_and(|opposite| opposite.start <= run.start) {
                is_ignored[run].fill(true);
            } else {
                manners.push((manner, self.quote(run)));
            }
        }
        manners
    }

    /// The words that name an action together with this verb, as in "takes a swing".
    fn phrase(&self, verb: &Verb, verbs: &[Verb]) -> Range<usize> {
        let is_anothers = |at| verbs.iter().any(|other| other.at == at && other.head != verb.head);
        let is_verb = |at| verbs.iter().any(|other| other.at == at);
        let runs = self.runs(|at| (self.tags[at].is_naming || is_verb(at)) && !is_anothers(at));
        runs.into_iter().find(|run| run.contains(&verb.at)).unwrap_or(verb.at..verb.at + 1)
    }

    /// The stretches of words that pass `test`. A pause ends one.
    fn runs(&self, test: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for at in (0..self.words.len()).filter(|&at| test(at) && self.words[at].spelling != PAUSE) {
            match runs.last_mut() {
                Some(run) if run.end == at => run.end += 1,
                _ => runs.push(at..at + 1),
            }
        }
        runs
    }

    /// The words as they were written. A word with a hyphen is kept whole.
    fn quote(&self, run: Range<usize>) -> String {
        let joins_next = |&at: &usize| {
            self.words.get(at + 1).is_some_and(|next| &self.text[self.words[at].span.end..next.span.start] == "-")
        };
        let first = (0..run.start).rev().take_while(joins_next).last().unwrap_or(run.start);
        let last = run.end - 1 + (run.end - 1..).take_while(joins_next).count();
        self.text[self.words[first].span.start..self.words[last].span.end].to_owned()
    }
}
