//! Placing a path or a reach on the floor view.

use super::*;
use crate::scratch::fixture;

/// It has the floor view open on a humanoid.
fn on_the_floor() -> (Scratch, Terminal) {
    let scratch = Scratch::new();
    scratch.write("hero.glb", fixture("humanoid"));
    let mut terminal = Terminal::open(&scratch.path(""), "review", &[], [120, 40]);
    terminal.sees(&["1 asset ", "hero.glb · rest pose", "angled"]).keys("P").sees(&["> path point 0,", "top, fixed"]);
    (scratch, terminal)
}

/// The text that follows `label` on its row.
fn value(terminal: &Terminal, label: &str) -> String {
    let text = terminal.seen().text.clone();
    text.split_once(label).unwrap().1.split(' ').next().unwrap().trim_end_matches(',').to_owned()
}

/// Makes one take of what has been placed, and requires that the command makes the same with `flags`.
fn is_made_as_by_the_command(scratch: &Scratch, terminal: &mut Terminal, prompt: &str, flags: &str) {
    terminal.keys(&format!("\r{prompt}\x14\x14")).sees(&["1 take ", &format!("> {prompt}")]).keys("\r");
    terminal.sees(&["1 to review", "▶", "!working", "!loading"]);
    let direct = scratch.run(&format!("generate hero.glb {prompt} -o .direct/hero.glb --json {flags}")).exits(0).json();
    assert_eq!(slots(scratch)[0]["takes"][0]["provenance"], direct["takes"][0]["provenance"]);
}

#[test]
fn a_path_is_placed_by_keys_and_clicks_and_its_take_is_the_command_s() {
    let (scratch, mut terminal) = on_the_floor();
    // The body faces right, which is +Z, and up is its left, which is +X.
    terminal.keys("ll kk ").sees(&["┃ path 0,", ";"]).keys("u").sees(&["!;"]);
    let [column, row] = place(&terminal, "+");
    terminal.keys(&click([column + 6, row])).sees(&[";"]);
    assert_eq!(place(&terminal, "+"), [column + 6, row]);
    let path = value(&terminal, "┃ path ");
    let numbers: Vec<f64> = path.split([',', ';']).map(|number| number.parse().unwrap()).collect();
    assert!(matches!(numbers[..], [0.0, z, x, far] if 0.5 < z && 0.5 < x && z < far), "{path}");

    // Esc leads back from the sentence to the floor, and a take's path is there to be changed.
    terminal.keys("\r").sees(&["takes for hero.glb"]).keys(ESC).sees(&["A path or", &path]);
    is_made_as_by_the_command(&scratch, &mut terminal, "walks", &format!("--path {path}"));
    terminal.keys("P").sees(&["A path or", &path]).keys("\r").sees(&["> walks"]).keys("\x03").quit();
}

#[test]
fn a_reach_has_a_joint_a_height_and_a_time() {
    let (scratch, mut terminal) = on_the_floor();
    terminal.keys("\t\t").sees(&["> reach right_hand="]);
    let height = |reach: &str| reach.split(',').nth(1).unwrap().parse::<f64>().unwrap();
    let before = height(&value(&terminal, "> reach "));
    terminal.keys("kkkkllllJv..  ").sees(&["front, fixed", "┃ reach right_hand=", "@1.2", "!;"]);
    let reach = value(&terminal, "┃ reach ");
    assert!(height(&reach) < before - 0.05, "{reach}");
    is_made_as_by_the_command(&scratch, &mut terminal, "waves", &format!("--reach {reach}"));
    terminal.sees(&["*"]).quit();
}
