//! Scores the roles and the facing on data that is not part of the project. `scripts/benchmark.sh roles` runs it.

use std::{collections::HashMap, env, fs};

use glam::{DQuat, DVec3};
use rand::{SeedableRng, seq::SliceRandom};
use rigline_testing::{edited, placed};
use serde::Deserialize;

use super::{
    Anatomy, Convention, Overrides,
    label::{Evidence, label},
    lexicon::Name,
};

#[derive(Deserialize)]
struct Listing {
    convention: String,
    joints: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    parent: Option<String>,
    role: String,
}

/// The joints whose role is found wrongly, as text.
fn mistakes(joints: &[Listed], conventions: &[Convention]) -> Vec<String> {
    let places: HashMap<&str, usize> = joints.iter().enumerate().map(|(place, j)| (j.name.as_str(), place)).collect();
    let names = Name::read_all(joints.iter().map(|joint| joint.name.as_str()));
    let parents = joints.iter().map(|joint| joint.parent.as_deref().map(|parent| places[parent]));
    let evidence: Vec<_> =
        names.into_iter().zip(parents).map(|(name, parent)| Evidence { name, parent, shape: None }).collect();
    let mut roles = label(&evidence);
    let known = Convention::recognise(&evidence, conventions).into_iter().flat_map(|(_, known)| known);
    known.for_each(|(joint, role)| roles[joint] = role);
    let wrong = joints.iter().zip(roles).filter(|(joint, role)| joint.role != role.to_string());
    wrong.map(|(joint, role)| format!("{}: {role}, not {}", joint.name, joint.role)).collect()
}

#[test]
#[ignore = "needs RIGLINE_NAMES, a JSON Lines file of labelled conventions"]
fn roles_from_names() {
    let text = fs::read_to_string(env::var("RIGLINE_NAMES").unwrap()).unwrap();
    let (mut random, mut total, mut wrong) = (rand_chacha::ChaCha8Rng::seed_from_u64(0), 0, [0, 0]);
    for line in text.lines() {
        let Listing { convention, mut joints } = serde_json::from_str(line).unwrap();
        joints.shuffle(&mut random);
        let [with, without] = [Convention::all(), &[]].map(|conventions| mistakes(&joints, conventions));
        let count = joints.len();
        println!(
            "{convention:24}{count:4} joints, {:4} right, {:4} with no presets",
            count - with.len(),
            count - without.len()
        );
        without.iter().for_each(|mistake| println!("    {mistake}"));
        (total, wrong) = (total + count, [wrong[0] + with.len(), wrong[1] + without.len()]);
    }
    let [with, without] = wrong.map(|wrong| 100.0 * (total - wrong) as f64 / total as f64);
    println!("{total} joints: {with:.1}% right, {without:.1}% with no presets");
    assert!(with >= 98.0);
}

/// How many rigs were judged each way, for one facing.
#[derive(Debug, Default, Clone, Copy)]
struct Tally {
    right: usize,
    right_with_warning: usize,
    wrong_with_warning: usize,
    wrong_in_silence: usize,
}

#[test]
#[ignore = "needs RIGLINE_RIGS, a folder of rigs that face +Z"]
fn facing_of_turned_rigs() {
    let folder = env::var("RIGLINE_RIGS").unwrap();
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = files.filter(|file| file.extension().is_some_and(|extension| extension == "glb")).collect();
    let mut tallies = [[Tally::default(); 4]; 2];
    for file in &files {
        let whole = rigline_testing::read_glb(file);
        let bare = edited(whole.clone(), |raw| raw.clips.clear());
        for (clips, tallies) in [&[][..], &whole.clips].into_iter().zip(&mut tallies) {
            for (quarters, tally) in tallies.iter_mut().enumerate() {
                let yaw = quarters as f64 * std::f64::consts::FRAC_PI_2;
                let turned = placed(bare.clone(), yaw, DVec3::ONE, DVec3::ZERO);
                let found = Anatomy::with_clips(&turned, clips, &Overrides::default()).unwrap();
                let is_right = found.forward().dot(DQuat::from_rotation_y(yaw) * DVec3::Z) > 0.95;
                *match (is_right, found.is_facing_doubtful) {
                    (true, false) => &mut tally.right,
                    (true, true) => &mut tally.right_with_warning,
                    (false, true) => &mut tally.wrong_with_warning,
                    (false, false) => &mut tally.wrong_in_silence,
                } += 1;
                if !is_right && (quarters == 0 || !found.is_facing_doubtful) {
                    println!("{} is misjudged at {}° with {} clips", file.display(), 90 * quarters, clips.len());
                }
            }
        }
    }
    for (state, tallies) in ["bare", "with clips"].into_iter().zip(&tallies) {
        for (facing, tally) in ["+z", "+x", "-z", "-x"].into_iter().zip(tallies) {
            println!("{} rigs, {state}, facing {facing}: {tally:?}", files.len());
        }
    }
    assert!(tallies.as_flattened().iter().all(|tally| tally.wrong_in_silence * 50 <= files.len()));
    assert!(tallies[1].iter().all(|tally| (tally.wrong_with_warning + tally.wrong_in_silence) * 10 <= files.len()));
}
