//! `rigline report`.

use std::{env, path::PathBuf, process::Command};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{CONVERT, Scratch, with_clips, with_takes};
use crate::{
    rigs::{animated, glb},
    scratch::fixture,
};

const MARKUP: &str = "</script><img src=x onerror=window.ran=1><!-- <b>&amp; /*data*/";

fn element(scratch: &Scratch, id: &str) -> Value {
    let (page, start) =
        (String::from_utf8(scratch.read("report.html")).unwrap(), format!(r#"id="{id}" type="application/json">"#));
    serde_json::from_str(page.split_once(&start).unwrap().1.split_once("</script>").unwrap().0).unwrap()
}

fn data(scratch: &Scratch) -> Value {
    element(scratch, "data")
}

#[test]
fn every_take_is_there_with_its_decision_even_on_a_fresh_clone() {
    let scratch = with_takes();
    let takes = scratch.slot("walk")["takes"].clone();
    let id = |index: usize| &takes[index]["id"].as_str().unwrap()[..8];
    scratch.run(&format!("reject lamp.glb walk --take {} --by Bo --note stiff", id(0))).exits(0);
    scratch.run(&format!("approve lamp.glb walk --take {} --by Ann", id(1))).exits(0);
    assert_eq!(scratch.run("report --json").exits(0).json()["takes"], 2);
    let before = data(&scratch)["slots"][0]["takes"].clone();
    assert_eq!([&before[0]["decision"]["by"], &before[1]["decision"]["note"]], ["Ann", "stiff"]);
    let motion = |take: &Value| element(&scratch, &format!("part{}", take["sketch"]));
    let approved = motion(&before[0]);
    assert!(approved["skin"].is_object() && approved != motion(&before[1]));
    assert!(before[0]["shape"].is_number() && before[0]["shape"] == before[1]["shape"], "takes share their mesh");
    assert_eq!([&before[0]["findings"], &before[1]["findings"]], [&takes[1]["findings"], &takes[0]["findings"]]);

    scratch.forget().run("report").exits(0).prints(&["report.html, with 2 takes"]);
    let after = data(&scratch)["slots"][0]["takes"].clone();
    assert_eq!([&motion(&after[0]), &after[0]["findings"]], [&approved, &before[0]["findings"]]);
    assert!(after[1]["absence"].as_str().unwrap().contains("no longer kept"));
}

#[test]
fn a_broken_asset_is_listed_and_no_file_of_the_users_is_replaced() {
    let scratch = with_clips(&[CONVERT]);
    scratch.write("art/broken.glb", "glTF").write("report.html", "mine").run("run").exits(1);
    scratch.run("report").exits(2).says(&["did not write", "--overwrite"]);
    scratch.run("report -o art/lamp.glb").exits(2).says(&[".html"]);
    assert_eq!(scratch.read("report.html"), b"mine");
    scratch.run("report --overwrite").exits(1).says(&["broken.glb"]).prints(&["2 takes"]);
    assert!(data(&scratch)["problems"][0].as_str().unwrap().starts_with("art/broken.glb: "));
    scratch.run("report lamp.glb").exits(0);
}

/// Uses the page as a lead would, and leaves what it saw as the whole document.
const VISIT: &str = r#"<script>
const picture = () => $("stage").toDataURL();
const row = (text) => [...document.querySelectorAll(".slot")].find((slot) => slot.textContent.includes(text));
const seen = {};
row("a lamp walks").querySelector(".take").click();
Object.assign(seen, { source: $("source").textContent, decision: $("decision").textContent });
row("hop").querySelector(".take").click();
const first = picture();
$("mesh").click();
seen.hasMesh = picture() !== first;
$("mesh").click();
let onFrame;
window.requestAnimationFrame = (callback) => (onFrame = callback) && 0;
$("play").click();
$("play").click();
[0, 200].forEach((clock) => onFrame(clock));
Object.assign(seen, { played: $("frame").textContent, hasMoved: picture() !== first });
const rise = (time) => pointsAt(stage.sketch, stage.tracks, time)[1][1];
seen.rise = [0.25, 0.5].map((time) => rise(time) - rise(0));
row("sway").querySelector(".take").click();
[...$("findings").querySelectorAll("button")].find((button) => button.textContent.includes("flicks")).click();
Object.assign(seen, { found: $("frame").textContent, lanes: $("lanes").textContent, isMarked: now.mark > 0 });
$("filter").value = "WALKS";
$("filter").dispatchEvent(new Event("input"));
seen.listed = document.querySelectorAll(".slot:not([hidden])").length;
onload = () => {
  seen.injected = document.images.length + (window.ran ?? 0);
  document.body.textContent = `SEEN${btoa(JSON.stringify(seen).replace(/[^ -~]/g, "?"))}SEEN`;
};
</script>"#;

fn chromium() -> Option<PathBuf> {
    let names = ["chromium", "chromium-browser", "google-chrome"];
    env::split_paths(&env::var_os("PATH")?).flat_map(|folder| names.map(|n| folder.join(n))).find(|file| file.is_file())
}

#[test]
#[ignore = "needs Chromium on the PATH"]
fn in_a_browser_takes_play_and_markup_stays_text() {
    let chromium = chromium().expect("Chromium is on the PATH");
    let (scratch, prompt, mut lamp) = (Scratch::new(), format!("a lamp walks {MARKUP}"), animated("lamp"));
    if let rigline_scene::Channel::Rotation(curve) = &mut lamp.clips[0].tracks[2].channel {
        curve.values[20] *= glam::DQuat::from_rotation_x(1.2);
    }
    let jobs = json!({ "own": { "assets": "own.glb", "convert": {} },
                       "new": { "assets": "new.glb", "generate": { "prompts": { "walk": prompt } } } });
    scratch.write("art/own.glb", glb(lamp)).write("art/new.glb", fixture("lamp"));
    scratch.configure(&[&format!("jobs: {jobs}"), super::LENIENT]).run("run").exits(0);
    scratch.run_args(["approve", "new.glb", "--by", "Ann", "--note", MARKUP]).exits(0);
    scratch.run("report").exits(0);
    scratch.write("visit.html", [scratch.read("report.html"), VISIT.into()].concat());

    let mut browser = Command::new(chromium);
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--dump-dom"]);
    browser.args(["--disable-background-networking", "--disable-component-update"]);
    #[cfg(unix)]
    {
        // Chromium's sandbox does not start for root.
        let is_root = std::os::unix::fs::MetadataExt::uid(&std::fs::metadata(scratch.path("visit.html")).unwrap()) == 0;
        browser.args(is_root.then_some("--no-sandbox"));
    }
    browser.arg(format!("--user-data-dir={}", scratch.path("profile").display())).arg(scratch.path("visit.html"));
    let document = scratch.run_command(&mut browser).exits(0).stdout;
    let seen = document.split("SEEN").nth(1).unwrap();
    let seen: Value = serde_json::from_slice(&BASE64_STANDARD.decode(seen).expect(&document)).unwrap();

    let text = |name: &str| seen[name].as_str().unwrap();
    assert!(text("source").ends_with(&format!("\"{prompt}\"")), "{seen}");
    assert!(text("decision").starts_with("approved by Ann") && text("decision").ends_with(MARKUP), "{seen}");
    assert!(seen["hasMesh"] == true && seen["injected"] == 0 && seen["listed"] == 1, "{seen}");
    assert!(text("played").starts_with("frame 6 of 30") && seen["hasMoved"] == true, "{seen}");
    assert!(seen["rise"][0].as_f64() > Some(0.05) && seen["rise"][1].as_f64().unwrap().abs() < 0.003, "{seen}");
    assert!(text("lanes").contains("pop") && seen["isMarked"] == true, "{seen}");
    assert!(["frame 19 ", "frame 20 "].iter().any(|start| text("found").starts_with(start)), "{seen}");
}
