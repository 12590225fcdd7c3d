use super::*;
use crate::{rigs::with_lamp, scratch::fixture};

#[test]
fn an_artist_goes_from_a_bare_folder_to_an_export() {
    let scratch = with_lamp();
    scratch.write("animals/fox.glb", fixture("quadruped")).write("animals/snake.glb", fixture("snake"));
    let mut terminal = review(&scratch);
    terminal.sees(&["3 assets", "lamp.glb · sway", "▶"]);
    terminal.keys("/fx\r").sees(&["fox.glb · rest pose", "!snake.glb", "!lamp.glb"]);
    terminal.keys("pa fox walks").sees(&["4 takes for fox.glb", "The model can do this"]);
    terminal.keys("\r").sees(&["1 to review", " of 4 · \"a fox walks\"", "!working"]);
    terminal.keys("c").sees(&["takes: fox.glb", "1 seed", "2 seed", "3 seed", "4 seed", "!loading"]);
    terminal.keys("3").sees(&["take 3 of 4"]);
    let third = slots(&scratch)[0]["takes"][2].clone();
    terminal.keys("a").sees(&["1 approved", "nothing else waits"]);
    assert_eq!(decisions(&scratch)[0].1["take"], third["id"]);

    terminal.keys("e").sees(&["write    rigline-out/animals/fox.glb", "a_fox_walks"]);
    assert!(!scratch.path("rigline-out").exists());
    terminal.keys("\r").sees(&["wrote    rigline-out/animals/fox.glb"]).keys("\r").quit();
    assert_eq!(scratch.files("rigline-out"), ["animals/fox.glb"]);
    let exported = read_glb(&scratch.read("rigline-out/animals/fox.glb"));
    let [clip] = exported.clips.as_slice() else { panic!("{} clips", exported.clips.len()) };
    assert_eq!(clip.name, "a_fox_walks");
    for field in ["licence", "seed", "model_hash"] {
        assert_eq!(clip.properties["rigline"][field], third["provenance"][field]);
    }
    assert!(!clip.tracks.is_empty() && !exported.meshes.is_empty());

    // The approval holds on a fresh clone, and when the folder becomes a project.
    std::fs::remove_dir_all(scratch.path(".rigline")).unwrap();
    let mut terminal = review(&scratch);
    terminal.sees(&["3 assets ", "1 approved", "!working"]).keys("/walks\r");
    terminal.sees(&["approved by Ada", "▶", "!rigline-out"]).quit();
    scratch.run("init").exits(0);
    scratch.run("status animals/fox.glb").exits(0).prints(&["approved"]);
}

#[test]
fn each_decision_is_on_disk_when_it_is_shown_and_can_be_undone() {
    let scratch = with_four_clips();
    let mut terminal = review(&scratch);
    terminal.sees(&["4 to review", "desk.glb · sway"]).keys("a").sees(&["1 approved", "desk.glb · hop"]);
    assert_eq!(verdicts(&scratch), ["approved desk.glb sway"]);
    terminal.keys("Ntoo 低い\r").sees(&["rejected hop of desk.glb", "floor.glb · sway"]);
    let (_, rejection) = decisions(&scratch).remove(0);
    assert_eq!([&rejection["verdict"], &rejection["note"], &rejection["by"]], ["rejected", "too 低い", "Ada"]);

    terminal.keys("*").sees(&["2 marked"]).keys("A").sees(&["approved 2 takes", "3 approved", "!marked"]);
    assert_eq!(verdicts(&scratch).len(), 4);
    terminal.keys("u").sees(&["took back 2 decisions"]).keys("u").sees(&["3 to review", "desk.glb · hop"]);
    assert_eq!(verdicts(&scratch), ["approved desk.glb sway"]);

    terminal.keys("e").sees(&["write    out/desk.glb", "3 clips left out"]).keys("\r").sees(&["wrote"]);
    assert_eq!(clips(&scratch, "out/desk.glb"), ["sway"]);
    terminal.keys("\rue").sees(&["remove   out/desk.glb"]).keys("\r").sees(&["Exported"]).keys("\r").quit();
    assert_eq!((verdicts(&scratch), scratch.files("out")), (vec![], vec![]));
}

#[test]
fn a_rejected_take_makes_way_for_the_next_and_only_one_of_a_clip_can_be_approved() {
    let scratch = with_lamp();
    let mut terminal = review(&scratch);
    terminal.sees(&["▶"]).keys("pa lamp jumps\r").sees(&[" of 4 ·", "!working"]);
    // The selection stays on the take that was made first, and a clip's row stands for its best.
    terminal.keys("gj").sees(&["take 1 of 4"]);
    let takes = slots(&scratch)[0]["takes"].clone();
    let seed = |rank: usize| format!("a_lamp_jumps, seed {} ", takes[rank]["provenance"]["seed"]);
    terminal.keys("r").sees(&["rejected", &format!("· {}", seed(1))]);
    assert_eq!(decisions(&scratch)[0].1["take"], takes[0]["id"]);
    terminal.sees(&["seed 4", "!working"]).keys("gjjmjmA").sees(&["error: lamp.glb: several takes"]).quit();
    assert_eq!(verdicts(&scratch), ["rejected lamp.glb a_lamp_jumps"]);
}

#[test]
fn an_own_clip_that_is_rejected_in_a_bare_folder_is_not_exported() {
    let scratch = with_lamp();
    // Quitting waits for both.
    review(&scratch).sees(&["lamp.glb · sway", "▶"]).keys("ra").quit();
    assert_eq!(verdicts(&scratch), ["approved lamp.glb hop", "rejected lamp.glb sway"]);
    std::fs::remove_dir_all(scratch.path(".rigline")).unwrap();
    scratch.run("export").exits(0);
    assert_eq!(clips(&scratch, "rigline-out/lamp.glb"), ["hop"]);
}

#[test]
fn a_folder_among_a_projects_assets_opens_that_project() {
    let scratch = with_four_clips();
    let mut terminal = Terminal::open(&scratch.path(""), "review art/props", &[], SMALL);
    terminal.sees(&["4 to review", "floor.glb · sway", "!desk.glb"]).keys("a").sees(&["1 approved"]).quit();
    assert_eq!(verdicts(&scratch), ["approved props/floor.glb sway"]);
}

#[test]
fn a_colleague_s_decision_is_shown_and_replaced_only_on_a_yes() {
    let scratch = with_four_clips();
    let mut terminal = review(&scratch);
    terminal.sees(&["4 to review", "desk.glb · sway", "!working"]);
    scratch.run("approve desk.glb sway --by Director --note final").exits(0);
    let by = || decisions(&scratch)[0].1["by"].clone();
    terminal.keys("r").sees(&["Replace 1 decision", "Director approved", "final"]).keys("r\rn");
    terminal.sees(&["their decision stays", "1 approved"]);
    assert_eq!(by(), "Director");
    terminal.keys("r").sees(&["Replace 1 decision"]).keys("y").sees(&["rejected sway"]).keys("u").sees(&["took back"]);
    assert_eq!(by(), "Director");

    terminal.keys("na").sees(&["2 approved"]);
    scratch.run("reject desk.glb hop --by Director").exits(0);
    terminal.keys("u").sees(&["nothing was taken back"]).quit();
    assert_eq!(verdicts(&scratch), ["rejected desk.glb hop", "approved desk.glb sway"]);
}
