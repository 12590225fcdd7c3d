//! Sets what a person's arms or head do on another who stands or walks. In capture a gesture seldom comes alone.

use glam::Quat;
use rand::{Rng, seq::IndexedRandom};
use rigline_anim::motion::ease;

use super::{Played, Source, cycles};
use crate::{
    starter::{
        body::{Kind, Pose, Proxy, bones_of},
        features::Span,
        text::{Stem, stem},
    },
    train::{Corpus, bodies::mirrored, lessons::Part},
};

/// The trunk's bone that carries the arms and the neck.
const CHEST: usize = 2;
/// In seconds: how long the limb takes to leave the body's own pose.
const JOIN: f32 = 0.45;

pub fn play(corpus: &Corpus, source: Source, part: Part, mut caption: Vec<Stem>, rng: &mut impl Rng) -> Played {
    let walks = rng.random_bool(0.15);
    let Some(&base) = corpus.bases[usize::from(walks)].choose(rng) else { return source.play_span(caption, rng) };
    let base = Source::of(corpus, &corpus.lessons[base]);
    let gesture = source.seconds() * source.retime(&mut caption, rng);
    let pauses = [rng.random_range(0.0..0.3), rng.random_range(0.0..0.6)];
    let span = Span { seconds: (pauses[0] + gesture + pauses[1]).min(8.0), is_cycle: false };

    // A short stand is played forward and back.
    let stand = |turns: f32| base.at(1.0 - (turns.rem_euclid(2.0) - 1.0).abs());
    let turns = span.times().map(|time| time / base.seconds());
    let mut poses: Vec<Pose> = turns.map(|turns| if walks { base.looped(turns) } else { stand(turns) }).collect();
    base.place(&mut poses, Span { is_cycle: true, ..span });
    if walks {
        let velocity = cycles::velocity(base, &poses, span.step());
        cycles::travel(&mut poses, velocity * span.step(), 0.0);
        let at = if rng.random() { 0 } else { caption.len() };
        let phrases = if at == 0 { ["walk while", "walk and", "walk forward and"] } else { ["while walking"; 3] };
        caption.splice(at..at, source.lexicon.read(phrases.choose(rng).unwrap_or(&"")));
    }
    crate::train::bodies::retarget(base.proxy, &mut source.proxy.clone(), &mut poses, false);

    let mut parts = match part {
        Part::Head => vec![(CHEST + 1..CHEST + 3, CHEST + 1)],
        Part::Arm(side) => arm(source.proxy, side, side).into_iter().collect(),
        Part::Arms => [1, -1].into_iter().filter_map(|side| arm(source.proxy, side, side)).collect(),
    };
    let side = caption.array_windows().position(|[side, limb]| is_side(side) && ["arm", "hand"].contains(&&**limb));
    if let (Part::Arm(own), Some(at), true) = (part, side, rng.random_bool(0.2)) {
        caption[at] = stem("both");
        parts.extend(arm(source.proxy, -own, own));
    }
    for (pose, time) in poses.iter_mut().zip(span.times()) {
        let made = source.at((time - pauses[0]) / gesture);
        let share = if source.lesson.starts_at_rest { ease(f64::from(time / JOIN).min(1.0)) as f32 } else { 1.0 };
        for (bones, first) in &parts {
            for (bone, from) in bones.clone().zip(*first..) {
                let bend: Quat = made.rotations[CHEST].inverse() * made.rotations[from];
                let rotation = pose.rotations[CHEST] * if bone == from { bend } else { mirrored(bend) };
                pose.rotations[bone] = pose.rotations[bone].lerp(rotation, share);
            }
        }
    }
    Played { poses, span, caption, is_steady: false }
}

/// The bones of one arm, and the first of the arm that they copy.
fn arm(proxy: &Proxy, side: i8, copied: i8) -> Option<(std::ops::Range<usize>, usize)> {
    Some((bones_of(proxy.limb(Kind::Arm, side)?), bones_of(proxy.limb(Kind::Arm, copied)?).start))
}

fn is_side(word: &str) -> bool {
    word == "left" || word == "right"
}
