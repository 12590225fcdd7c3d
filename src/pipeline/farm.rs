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
}

impl Slurm<'_> {
    /// The job array's script, and the gather step's.
    pub fn scripts(&self) -> Result<[String; 2]> {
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
        let array = self.sbatch(&array, None)?;
        let gather = self.sbatch(&gather, Some(format!("--dependency=afterany:{array}"))).map_err(|error| Error {
            remedy: format!("the shards are job {array}; when they have ended, gather them with `rigline run`"),
            ..error
        })?;
        Ok([array, gather])
    }

    fn sbatch(&self, script: &str, dependency: Option<String>) -> Result<String> {
        let mut command = Command::new("sbatch");
        command.arg("--parsable").args(self.options).args(dependency).current_dir(self.project.real_folder()?);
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
