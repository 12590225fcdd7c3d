//! A run as a job for a render farm: its shards, and then a plain run that gathers them.

use std::{
    ffi::OsString,
    fs,
    io::Write,
    num::NonZeroUsize,
    path::Path,
    process::{Command, Stdio},
};

use rigline_base::error::{Error, Result};
use serde_json::{Value, json};

use super::Project;

/// From the project's folder.
pub const LOGS: &str = ".rigline/farm";

pub struct Slurm<'a> {
    pub project: &'a Project,
    /// The program, as the nodes know it.
    pub rigline: &'a Path,
    pub shards: NonZeroUsize,
    /// For `sbatch`, such as the partition.
    pub options: &'a [OsString],
    /// For the gather step's `sbatch` alone.
    pub gather_options: &'a [OsString],
}

/// The options of `sbatch` that make an array or ask for GPUs, with their short forms and their variables. The gather step
/// is one task that needs no GPU, so it gets none of them.
const FOR_SHARDS: [(&str, Option<&str>, Option<&str>); 14] = [
    ("--array", Some("-a"), Some("SBATCH_ARRAY_INX")),
    ("--cpus-per-gpu", None, Some("SBATCH_CPUS_PER_GPU")),
    ("--gpu-bind", None, Some("SBATCH_GPU_BIND")),
    ("--gpu-freq", None, Some("SBATCH_GPU_FREQ")),
    ("--gpus", Some("-G"), Some("SBATCH_GPUS")),
    ("--gpus-per-node", None, Some("SBATCH_GPUS_PER_NODE")),
    ("--gpus-per-socket", None, Some("SBATCH_GPUS_PER_SOCKET")),
    ("--gpus-per-task", None, Some("SBATCH_GPUS_PER_TASK")),
    ("--gres", None, Some("SBATCH_GRES")),
    ("--gres-flags", None, Some("SBATCH_GRES_FLAGS")),
    ("--mem-per-gpu", None, Some("SBATCH_MEM_PER_GPU")),
    ("--ntasks-per-gpu", None, None),
    ("--tres-bind", None, Some("SBATCH_TRES_BIND")),
    ("--tres-per-task", None, Some("SBATCH_TRES_PER_TASK")),
];

impl Slurm<'_> {
    /// The job array's script, and the gather step's.
    pub fn scripts(&self) -> Result<[String; 2]> {
        self.check_array()?;
        let (folder, rigline, shards) = (quote(&self.project.real_folder()?)?, quote(self.rigline)?, self.shards);
        let script = |name: &str, directives: String, arguments: String| {
            format!(
                "#!/bin/sh\n#SBATCH --job-name={name}\n#SBATCH --requeue\n#SBATCH --open-mode=append\n{directives}\n\
                 exec {rigline} run --project {folder} --jobs \"${{SLURM_CPUS_ON_NODE:-1}}\"{arguments}\n"
            )
        };
        let array = format!("#SBATCH --array=1-{shards}\n#SBATCH --output={LOGS}/%A_%a.log");
        Ok([
            script("rigline", array, format!(" --shard \"$SLURM_ARRAY_TASK_ID/{shards}\" --no-fail")),
            script("rigline-gather", format!("#SBATCH --output={LOGS}/%j.log"), String::new()),
        ])
    }

    /// Returns the two jobs' numbers. The gather step runs however the shards end, and does what they left.
    pub fn submit(&self) -> Result<[String; 2]> {
        let ([array, gather], logs) = (self.scripts()?, self.project.path(LOGS));
        self.project.store.prepare()?;
        fs::create_dir_all(&logs).map_err(|error| Error::io("make it", &logs, &error))?;
        let array = self.sbatch(&array, Command::new("sbatch").args(self.options))?;
        let mut command = Command::new("sbatch");
        command.args(self.split_options().0).args(self.gather_options).arg(format!("--dependency=afterany:{array}"));
        FOR_SHARDS.iter().filter_map(|option| option.2).for_each(|variable| _ = command.env_remove(variable));
        let gather = self.sbatch(&gather, &mut command).map_err(|error| Error {
            remedy: format!("the shards are job {array}; when they have ended, gather them with `rigline run`"),
            ..error
        })?;
        Ok([array, gather])
    }

    /// The words for both jobs, and each option for the shards alone with its value.
    fn split_options(&self) -> (Vec<&OsString>, Vec<(&'static str, String)>) {
        let (mut shared, mut own, mut words) = (Vec::new(), Vec::new(), self.options.iter());
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            let value_of = |&(long, short, _): &(&'static str, Option<&str>, _)| {
                let after_long = text.strip_prefix(long).filter(|rest| rest.is_empty() || rest.starts_with('='));
                Some((long, after_long.or_else(|| text.strip_prefix(short?))?))
            };
            match FOR_SHARDS.iter().find_map(value_of) {
                Some((long, "")) => {
                    own.push((long, words.next().map(|word| word.to_string_lossy()).unwrap_or_default().into()))
                }
                Some((long, value)) => own.push((long, value.trim_start_matches('=').to_owned())),
                None => shared.push(word),
            }
        }
        (shared, own)
    }

    /// A task's number is its shard's, so an array of the user's own must stay within them.
    fn check_array(&self) -> Result<()> {
        for (_, array) in self.split_options().1.iter().filter(|(option, _)| *option == "--array") {
            let ranges = array.split('%').take(1).flat_map(|ranges| ranges.split(','));
            let mut tasks = ranges.flat_map(|range| range.split(':').take(1)).flat_map(|range| range.split('-'));
            if tasks.any(|task| task.parse().is_ok_and(|task| !(1..=self.shards.get()).contains(&task))) {
                let cause = format!("--array={array} has tasks outside the shards 1 to {}", self.shards);
                return Err(Error::usage(cause, "count the tasks from 1, and give their number to --shards"));
            }
        }
        Ok(())
    }

    fn sbatch(&self, script: &str, command: &mut Command) -> Result<String> {
        command.arg("--parsable").current_dir(self.project.real_folder()?);
        let run = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let output = run.and_then(|mut child| {
            // If it does not read the script, what it says is the better message.
            child.stdin.take().into_iter().for_each(|mut stdin| drop(stdin.write_all(script.as_bytes())));
            child.wait_with_output()
        });
        let output = output.map_err(|error| {
            Error::new(format!("cannot run sbatch: {error}"), "submit from a Slurm login node, or pass --dry-run")
        })?;
        let number: String = String::from_utf8_lossy(&output.stdout).chars().take_while(char::is_ascii_digit).collect();
        if number.is_empty() {
            let cause = format!("Slurm refused the job: {}", String::from_utf8_lossy(&output.stderr).trim());
            return Err(Error::new(cause, "check the options for sbatch"));
        }
        Ok(number)
    }
}

/// An Open Job Description template, to be saved in the project's folder. It holds no text of the project's.
pub fn openjd(shards: NonZeroUsize) -> Value {
    let run = |more: &[&str]| {
        let args = [&["run", "--project", "{{Param.Project}}"][..], more].concat();
        json!({ "actions": { "onRun": { "command": "{{Param.Rigline}}", "args": args } } })
    };
    let shard = json!({ "name": "Shard", "type": "INT", "range": format!("1-{shards}") });
    json!({
        "specificationVersion": "jobtemplate-2023-09",
        "name": "rigline run",
        "parameterDefinitions": [
            { "name": "Project", "type": "PATH", "objectType": "DIRECTORY", "dataFlow": "INOUT", "default": "." },
            { "name": "Rigline", "type": "STRING", "default": "rigline" },
        ],
        "steps": [
            {
                "name": "Shards",
                "parameterSpace": { "taskParameterDefinitions": [shard] },
                "script": run(&["--shard", &format!("{{{{Task.Param.Shard}}}}/{shards}"), "--no-fail"]),
            },
            { "name": "Gather", "dependencies": [{ "dependsOn": "Shards" }], "script": run(&[]) },
        ],
    })
}

/// One word for a POSIX shell, whatever is in it.
fn quote(path: &Path) -> Result<String> {
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    let text = text.ok_or_else(|| Error::usage("a script cannot name this path", "rename it").in_file(path))?;
    Ok(format!("'{}'", text.replace('\'', r"'\''")))
}
