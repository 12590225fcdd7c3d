//! Times `rigline run` on trees of tiny assets, where the pipeline's own costs show most.
//!
//! `cargo bench --bench pipeline -- 1000x1 1000x2 10000x2` runs each number of assets with that many workers.
//! `approve` times the approval of 100 and of 1,000 clips on one asset.
//! CPU time and memory are read from /proc, so they show on Linux only.

#![allow(clippy::print_stdout, reason = "the timings are the result")]

use std::{
    env,
    error::Error,
    fs,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

const CASES: [&str; 5] = ["1000x1", "1000x2", "10000x1", "10000x2", "approve"];
const CONFIG: &str = "version: 1
assets: { root: art }
approval: automatic
jobs: { all: { convert: {} } }
exports: [{ path: 'out/{folder}/{asset}.glb' }]";
const ALL_ON_ONE: &str = "version: 1
assets: { root: art }
jobs: { all: { assets: target.bvh, retarget: { from: '*.bvh' } } }";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Cost {
    seconds: f64,
    /// With the workers'.
    cpu_seconds: f64,
    /// The peak of the main process.
    megabytes: f64,
}

fn main() -> Result<()> {
    let named: Vec<String> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for case in if named.is_empty() { CASES.map(String::from).to_vec() } else { named } {
        if case == "approve" {
            [100, 1000].into_iter().try_for_each(approve)?;
            continue;
        }
        let (assets, workers) = case.split_once('x').ok_or("write a case as ASSETSxWORKERS")?;
        let project = tempfile::tempdir()?;
        write_project(project.path(), assets.parse()?)?;
        let first = run(project.path(), &["run", "--jobs", workers], workers)?;
        // Files are read again until they are two seconds old.
        thread::sleep(Duration::from_secs(2));
        let idle = run(project.path(), &["run", "--jobs", workers], workers)?;
        for (name, Cost { seconds, cpu_seconds, megabytes }) in [("first", &first), ("idle", &idle)] {
            println!("{case:>8} {name:<5} {seconds:7.2} s, {cpu_seconds:7.2} s of CPU, {megabytes:4.0} MB");
        }
        let (time, cpu) = (idle.seconds / first.seconds, idle.cpu_seconds / first.cpu_seconds);
        println!("{case:>8} idle is {:.1}% of the first run's time, and {:.1}% of its CPU", time * 100.0, cpu * 100.0);
    }
    Ok(())
}

fn approve(clips: usize) -> Result<()> {
    let project = tempfile::tempdir()?;
    write_project(project.path(), clips)?;
    fs::write(project.path().join("art/target.bvh"), stalk(0))?;
    fs::write(project.path().join("pipeline.yaml"), ALL_ON_ONE)?;
    run(project.path(), &["run"], "1")?;
    let Cost { seconds, cpu_seconds, .. } = run(project.path(), &["approve", "target.bvh"], "1")?;
    println!("approve {clips:>4} clips {seconds:7.2} s, {cpu_seconds:7.2} s of CPU");
    Ok(())
}

fn write_project(folder: &Path, assets: usize) -> Result<()> {
    for number in 0..assets {
        let folder = folder.join(format!("art/{}", number / 100));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{number}.bvh")), stalk(number))?;
    }
    Ok(fs::write(folder.join("pipeline.yaml"), CONFIG)?)
}

/// A chain of 12 joints that sways for 2 s, in about 7 kB. No two are alike.
fn stalk(number: usize) -> String {
    const JOINTS: usize = 12;
    let joint = |index| {
        let (kind, length) = if index == 0 { ("ROOT", 0) } else { ("JOINT", 10) };
        format!("{kind} j{index}\n{{\nOFFSET 0 {length} 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n")
    };
    let frame = |frame| {
        let angle = |index| 3.0 * (f64::from(frame) * 0.1 + index as f64 * 0.3 + number as f64).sin();
        (0..JOINTS).map(|index| format!("{:.3} 0 0 ", angle(index))).collect::<String>() + "\n"
    };
    let (joints, frames): (String, String) = ((0..JOINTS).map(joint).collect(), (0..60).map(frame).collect());
    let ends = "}\n".repeat(JOINTS);
    format!(
        "HIERARCHY\n{joints}End Site\n{{\nOFFSET 0 10 0\n}}\n{ends}MOTION\nFrames: 60\nFrame Time: 0.0333333\n{frames}"
    )
}

fn run(project: &Path, arguments: &[&str], workers: &str) -> Result<Cost> {
    let (start, cpu_before) = (Instant::now(), children_cpu_seconds());
    let mut command = Command::new(env!("CARGO_BIN_EXE_rigline"));
    command.args(arguments).current_dir(project).stdout(Stdio::null());
    let mut child = command.env("RIGLINE_CACHE", project.join(".cache")).env("RAYON_NUM_THREADS", workers).spawn()?;
    let mut megabytes = f64::NAN;
    let status = loop {
        megabytes = peak_megabytes(child.id()).unwrap_or(megabytes);
        match child.try_wait()? {
            Some(status) => break status,
            None => thread::sleep((start.elapsed() / 50).min(Duration::from_millis(50))),
        }
    };
    if !status.success() {
        return Err("the run failed".into());
    }
    let cpu_seconds = children_cpu_seconds().zip(cpu_before).map_or(f64::NAN, |(after, before)| after - before);
    Ok(Cost { seconds: start.elapsed().as_secs_f64(), cpu_seconds, megabytes })
}

fn children_cpu_seconds() -> Option<f64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let ticks = stat.rsplit_once(')')?.1.split_whitespace().skip(13).take(2).map(|ticks| ticks.parse::<f64>().ok());
    Some(ticks.sum::<Option<f64>>()? / 100.0)
}

fn peak_megabytes(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}
