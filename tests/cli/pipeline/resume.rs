use std::{process::Stdio, thread, time::Instant};

use super::*;

#[test]
fn fifty_kills_change_no_export() {
    let (scratch, start) = (with_all_kinds(), Instant::now());
    scratch.run("run").exits(0);
    let (mut span, unbroken) = (start.elapsed(), scratch.exports());
    assert_eq!(unbroken.len(), 18);
    scratch.forget();

    let (mut kills, mut random) = (0, 1_u64);
    while kills < 50 {
        random = random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let mut run = scratch.command("run").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(span.mul_f64((random >> 40) as f64 / f64::from(1 << 24) * 0.7));
        if let Some(status) = run.try_wait().unwrap() {
            assert!(status.success() && scratch.exports() == unbroken, "after {kills} kills");
            scratch.forget();
            // However the machine's load changes, most runs must be cut short.
            span = span.mul_f64(0.9);
        } else {
            run.kill().unwrap();
            run.wait().unwrap();
            kills += 1;
            for name in scratch.files("out").into_iter().filter(|name| !name.ends_with(".tmp")) {
                assert!(scratch.read(format!("out/{name}")) == unbroken[&name], "{name} after {kills} kills");
            }
        }
    }
    scratch.write("out/.rigline-half.tmp", "").run("run").exits(0);
    assert!(scratch.exports() == unbroken);
}

/// The system kills a process that writes past the shell's limit on file size, as the humanoid's export does.
#[test]
#[cfg(unix)]
fn a_worker_that_dies_fails_one_asset_until_the_next_run() {
    let scratch = Scratch::new();
    scratch.write("art/a.glb", fixture("humanoid")).write("art/b.bvh", arm(0));
    scratch.configure(&[AUTOMATIC, CONVERT, LENIENT, TO_GLB]);
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "ulimit -c 0; ulimit -f 100; exec \"$0\" run --jobs 1", crate::scratch::RIGLINE]);
    scratch.run_command(&mut shell).exits(1).says(&["art/a.glb", "died"]);
    assert_eq!(scratch.files("out"), ["b.glb"]);
    scratch.run("run").exits(0).prints(&["made 0 takes, wrote 1 file"]);
}

#[test]
fn a_file_that_passes_from_one_asset_to_another_is_there_in_the_end() {
    let scratch = Scratch::new();
    scratch.write("art/a.bvh", arm(0)).write("art/b.bvh", arm(0));
    for owner in ["b", "a"] {
        let exports = format!("exports: [{{ path: out/arm.glb, assets: {owner}.bvh }}]");
        scratch.configure(&[AUTOMATIC, CONVERT, LENIENT, &exports]).run("run --jobs 1").exits(0);
        assert_eq!(scratch.files("out"), ["arm.glb"]);
    }
}
