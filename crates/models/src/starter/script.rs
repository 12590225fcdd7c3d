//! What a prompt asks of the model: its actions in order, in words that the model has learnt.

use std::mem;

use rigline_base::error::{Error, Result};

use super::body::{Kind, Proxy};
use super::text::{self, COUNTS, Lexicon, MOST_WORDS, Stem, Vocabulary, by_likeness, mentions};
use crate::train::is_subject;

/// A word that the model has not learnt is read as one that it has, if their cosine is at least this.
const NEAR: f32 = 0.55;
/// At this, two words mean the same.
const SAME: f32 = 0.7;
/// In a million samples.
const RARE: u32 = 500;
/// Bounds the work on a pasted page.
const MOST_READ: usize = 200;
const UNREAD: &str = "all after the first 200 words";
const NEGATIONS: [&str; 4] = ["not", "never", "without", "cannot"];
/// Those who move in a way of their own.
const STYLES: &str = "zombie mummy drunk drunkard toddler ballerina";
/// Actions in which a body may hardly move.
const QUIET: &str =
    "idle stand wait rest sleep breathe hold still stay sit lie listen pose stance meditate crouch float";
const GAITS: &str = "walk stroll amble stride saunter plod trudge run jog trot sprint gallop canter sneak creep prowl \
    limp hobble shamble march skip swagger strut waddle slither scuttle scurry swim fly";
/// Words by which a gait does not go steadily on.
const COURSES: &str = "and then around forth stair upstairs downstairs over under up off into curve arc line shape \
    square left right clockwise counterclockwise diagonal start";
const BODY_PARTS: &str = "arm hand fist head chin leg knee foot feet back tail wing";
const PLACES: &str = "up down out on over above behind forward backward side left right together apart away off high";
/// How many actions a refusal offers, and out of how many of the commonest.
const OFFERED: [usize; 2] = [6, 200];

#[derive(Default)]
pub struct Script {
    /// Never empty. Each follows on from the last.
    pub parts: Vec<Vec<Stem>>,
    /// The words that ask for more.
    pub ignored: Vec<String>,
}

struct Reader<'a> {
    lexicon: &'a Lexicon,
    vocabulary: &'a Vocabulary,
    script: Script,
    part: Vec<Stem>,
    /// The stems of the ignored words.
    unknown: Vec<Stem>,
}

impl Script {
    pub fn read(prompt: &str, lexicon: &Lexicon, vocabulary: &Vocabulary) -> Result<Self> {
        let mut reader = Reader { lexicon, vocabulary, script: Self::default(), part: Vec::new(), unknown: Vec::new() };
        let mut room = MOST_READ;
        for clause in prompt.split([',', ';', '.', '!']) {
            let mut words = text::words(clause);
            let is_cut = words.len() > room;
            words.truncate(room);
            room -= words.len();
            reader.drop_subject(&mut words, clause);
            reader.read_clause(words);
            if is_cut {
                reader.script.ignored.push(UNREAD.into());
                break;
            }
        }
        reader.end_part();
        if reader.script.parts.is_empty() && (reader.is_posture() || reader.is_near_an_action()) {
            reader.script.parts.push(mem::take(&mut reader.part));
        }
        if reader.script.parts.is_empty() { Err(reader.refusal(prompt)) } else { Ok(reader.script) }
    }

    pub fn asks_for_loop(&self) -> bool {
        matches!(&self.parts[..], [part] if mentions(part, "loop cycle"))
    }

    /// Where the words settle it. The planner goes by whether the corpus has such words on a loop or in a long take.
    pub fn is_cycle(&self, vocabulary: &Vocabulary) -> Option<bool> {
        let [part] = &self.parts[..] else { return Some(false) };
        let mut actions = part.iter().filter(|word| vocabulary.is_action(word)).map(std::slice::from_ref);
        if actions.clone().next().is_some_and(|first| mentions(first, "step trip slip")) {
            return Some(false);
        }
        let is_gait = mentions(part, GAITS) && actions.all(|action| mentions(action, GAITS));
        (is_gait && part.len() <= 4 && !mentions(part, COURSES)).then_some(true)
    }

    /// Whether it has any of the `listed` words, which stand apart by spaces.
    pub fn mentions(&self, listed: &str) -> bool {
        self.parts.iter().any(|part| mentions(part, listed))
    }

    /// The planner thinks of flight for any word about wings, and for any insect that attacks.
    pub fn is_grounded(&self, proxy: &Proxy) -> bool {
        let only_walks = proxy.limbs_of(Kind::Leg).count() > 1 && proxy.limbs_of(Kind::Wing).count() == 0;
        let is_aloft = self.mentions(
            "fly flight glide soar hover levitate flap flutter swim paddle float tread fall plummet hang dive",
        );
        !is_aloft && (only_walks || self.mentions("spread stretch unfold stand"))
    }

    pub fn is_quiet(&self) -> bool {
        self.parts.iter().all(|part| mentions(part, QUIET))
    }

    /// As in "walk slowly, then jump high".
    pub fn summary(&self, lexicon: &Lexicon) -> String {
        let spelt = |part: &Vec<Stem>| part.iter().map(|stem| lexicon.spelling(stem)).collect::<Vec<_>>().join(" ");
        self.parts.iter().map(spelt).collect::<Vec<_>>().join(", then ")
    }
}

impl Reader<'_> {
    /// The rig tells who moves, and a name for that may be a verb too, as in "a duck swims".
    fn drop_subject(&self, words: &mut Vec<String>, clause: &str) {
        let is_verb = |word: &String| {
            let is_inflected = ["s", "ing", "ed"].iter().any(|ending| word.ends_with(ending))
                || !self.vocabulary.has(&text::stem(word));
            word == "is"
                || is_inflected
                    && self
                        .known(&self.lexicon.stems_of(word)[0])
                        .is_some_and(|known| self.vocabulary.is_action(&known))
        };
        let first = clause.split_whitespace().next().unwrap_or_default().to_lowercase();
        let has_article = ["a", "an", "the"].contains(&first.as_str());
        let before_verb = words.iter().skip(1).take(3).position(is_verb).filter(|_| has_article);
        let listed = || words.iter().take(3).take(words.len().saturating_sub(1)).position(|word| is_subject(word));
        let is_acting = |at: &usize| words[..*at].iter().any(|word| self.vocabulary.is_action(&text::stem(word)));
        let subject = before_verb.or_else(|| listed().filter(|at| !is_acting(at)));
        if let Some(at) = subject.filter(|&at| self.part.is_empty() && !mentions(&[text::stem(&words[at])], STYLES)) {
            words.remove(at);
        }
    }

    fn read_clause(&mut self, words: Vec<String>) {
        let mut words = words.into_iter().peekable();
        while let Some(mut word) = words.next() {
            // As in "cart wheel".
            let is_one_action = |next: &String| {
                !self.vocabulary.is_action(&text::stem(&word))
                    && self.vocabulary.is_action(&text::stem(&format!("{word}{next}")))
            };
            if let Some(next) = words.next_if(is_one_action) {
                word += &next;
            }
            if word == "then" || self.part.len() >= MOST_WORDS {
                self.end_part();
            }
            if NEGATIONS.contains(&word.as_str()) {
                // The network would make the very thing that is named.
                let denied = std::iter::from_fn(|| words.next_if(|word| word != "then" && word != "but"));
                self.script.ignored.push([word].into_iter().chain(denied).collect::<Vec<_>>().join(" "));
            } else if self.leads_to_a_purpose(&word, words.peek()) {
                let purpose = std::iter::from_fn(|| words.next_if(|word| word != "then" && word != "and"));
                self.script.ignored.push([word].into_iter().chain(purpose).collect::<Vec<_>>().join(" "));
            } else if let Some(place) = words.next_if(|next| self.is_scenery(&word, next)) {
                self.script.ignored.push(format!("{word} {place}"));
            } else if word != "then" {
                self.read_word(word);
            }
        }
    }

    /// One who runs to catch a bus does no catching.
    fn leads_to_a_purpose(&self, word: &str, next: Option<&String>) -> bool {
        let is_another_action = |next: &String| {
            let next = [text::stem(next)];
            self.vocabulary.is_action(&next[0])
                && !mentions(&next, GAITS)
                && !mentions(&next, "stop halt stand sit crouch")
        };
        word == "to" && mentions(&self.part, GAITS) && next.is_some_and(is_another_action)
    }

    /// The network knows a playground only from the few takes of one, and would act those out.
    fn is_scenery(&self, word: &str, next: &str) -> bool {
        let is_rare = self.vocabulary.others.get(&*text::stem(next)).is_none_or(|&count| count < RARE);
        let is_place = is_rare && !self.vocabulary.is_action(&text::stem(next)) && !next.ends_with("ly");
        ["across", "through", "toward", "towards", "past"].contains(&word) && is_place && mentions(&self.part, GAITS)
    }

    fn read_word(&mut self, word: String) {
        for stem in self.lexicon.stems_of(&word) {
            match self.known(&stem) {
                Some(known) => self.part.push(known),
                None if self.script.ignored.contains(&word) => {}
                None => {
                    self.script.ignored.push(word.clone());
                    self.unknown.push(stem);
                }
            }
        }
    }

    /// The stem itself, or a learnt one that means nearly the same.
    fn known(&self, stem: &Stem) -> Option<Stem> {
        let near = || self.vocabulary.nearest(stem, self.lexicon).filter(|(_, likeness)| *likeness >= NEAR);
        self.vocabulary.has(stem).then(|| stem.clone()).or_else(|| Some(near()?.0))
    }

    /// Words with no action among them say more of the action before, or else of the next.
    fn end_part(&mut self) {
        let Self { vocabulary, script: Script { parts, .. }, part, .. } = self;
        part.drain(..usize::from(part.first().is_some_and(|first| ["is", "are"].contains(&&**first))));
        part.pop_if(|last| &**last == "and");
        match parts.last_mut() {
            _ if part.iter().any(|word| vocabulary.is_action(word)) => {
                let times = take_count(part);
                parts.extend(std::iter::repeat_n(mem::take(part), times));
            }
            _ if part.is_empty() => {}
            Some(last) if last.len() + part.len() < MOST_WORDS => {
                last.extend(["then".into()].into_iter().chain(part.drain(..)))
            }
            _ => part.truncate(MOST_WORDS / 2),
        }
    }

    /// "Hands on hips" and "back away" have no verb that the model knows as one, and still say what to do.
    fn is_posture(&self) -> bool {
        let is_place = |word: &Stem| mentions(std::slice::from_ref(word), PLACES);
        let part = self.part.iter().position(|word| mentions(std::slice::from_ref(word), BODY_PARTS));
        part.is_some_and(|part| self.part[part + 1..].iter().any(is_place))
    }

    /// The list of actions cannot have every verb.
    fn is_near_an_action(&self) -> bool {
        let nearest = by_likeness(&self.part, self.vocabulary.actions.keys().map(String::as_str), self.lexicon);
        nearest.first().is_some_and(|(_, likeness)| *likeness >= SAME)
    }

    fn refusal(&self, prompt: &str) -> Error {
        let cause = match prompt.trim() {
            "" => "the prompt is empty".to_owned(),
            _ => format!("the model knows no action in \"{prompt}\""),
        };
        let common = self.vocabulary.common_actions().into_iter().take(OFFERED[1]);
        let nearest = by_likeness(&[&self.unknown[..], &self.part].concat(), common, self.lexicon);
        let offered: Vec<&str> =
            nearest.iter().take(OFFERED[0]).map(|(action, _)| self.lexicon.spelling(action)).collect();
        Error::usage(cause, format!("say what the body does; the nearest that it knows: {}", offered.join(", ")))
    }
}

/// Takes "three times" or the like out of a part, and returns how often to play it. The network cannot count so far.
fn take_count(part: &mut Vec<Stem>) -> usize {
    let count = |word: &Stem| COUNTS.iter().position(|count| text::stem(count) == *word).map(|at| at + 1);
    for at in 0..part.len() {
        let (times, words) = match (&*part[at], part.get(at + 1).map(|next| &**next)) {
            ("twice", _) => (2, 1),
            ("thrice", _) => (3, 1),
            (_, next) => (count(&part[at]).filter(|_| next == Some("time")).unwrap_or(0), 2),
        };
        if times == 0 {
            continue;
        }
        part.drain(at..at + words);
        return times;
    }
    1
}
