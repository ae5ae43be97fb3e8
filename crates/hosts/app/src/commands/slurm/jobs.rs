//! Talking to Slurm through `sbatch`, `squeue` and `scancel`.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// Numbers of cores to ask for, in order of preference. Slurm's own default is one.
const USUAL_CPUS: [u32; 3] = [8, 4, 2];

/// What each job asks for.
#[derive(Clone, Copy)]
pub struct Resources {
    pub cpus: Option<u32>,
    pub memory_bytes: Option<usize>,
}

impl Resources {
    /// If `cpus` is unset, picks the first of `USUAL_CPUS` that Slurm accepts for the user's partition and account.
    pub fn with_usual_cpus(self) -> Self {
        let is_accepted = |&cpus: &u32| {
            let mut sbatch = Self { cpus: Some(cpus), ..self }.sbatch();
            run(sbatch.arg("--test-only"), b"#!/bin/sh\ntrue\n").is_ok()
        };
        Self { cpus: self.cpus.or_else(|| USUAL_CPUS.into_iter().find(is_accepted)), ..self }
    }

    fn sbatch(self) -> Command {
        let mut sbatch = Command::new("sbatch");
        // With this variable set, `sbatch` would return only once the job had ended.
        sbatch.env_remove("SBATCH_WAIT");
        sbatch.args(self.cpus.map(|cpus| format!("--cpus-per-task={cpus}")));
        sbatch.args(self.memory_bytes.map(|bytes| format!("--mem={}M", bytes.div_ceil(1 << 20))));
        sbatch
    }
}

/// A chain of jobs, each of which waits for the one before. Those that have not ended are cancelled when it is dropped.
pub struct Jobs<'a> {
    folder: &'a Path,
    resources: Resources,
    ids: Vec<String>,
    /// The cluster of the first job, if Slurm had a choice. A job can wait only for one on its own cluster.
    cluster: Option<String>,
}

impl<'a> Jobs<'a> {
    /// Slurm's own messages go into `folder`.
    pub fn new(folder: &'a Path, resources: Resources) -> Self {
        Self { folder, resources, ids: Vec::new(), cluster: None }
    }

    pub fn ids(&self) -> String {
        self.ids.join(",")
    }

    fn cluster_flag(&self) -> Option<String> {
        self.cluster.as_ref().map(|name| format!("--clusters={name}"))
    }

    /// A command for `squeue` or `scancel`, without the variables by which a user's shell filters the jobs that it sees.
    fn unfiltered(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let prefix = format!("{}_", program.to_uppercase());
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with(&prefix)) {
            command.env_remove(name);
        }
        command.args(self.cluster_flag());
        command
    }

    pub fn submit(&mut self, name: &str, script: &[u8], array_len: usize) -> Result<(), String> {
        let mut sbatch = self.resources.sbatch();
        // Slurm treats `%` and `\` in a log's path as patterns, even in the working folder's name. This log can be
        // discarded, since each task also writes its own.
        let is_plain = !self.folder.to_string_lossy().contains(['%', '\\']);
        let log = if is_plain { "--output=job_%A_%a.log" } else { "--output=/dev/null" };
        sbatch.current_dir(self.folder).args(["--parsable", log, "--kill-on-invalid-dep=yes"]);
        sbatch.arg(format!("--job-name=talweg-{name}")).arg(format!("--array=0-{}", array_len - 1));
        sbatch.args(self.cluster_flag());
        sbatch.args(self.ids.last().map(|id| format!("--dependency=afterok:{id}")));
        let printed = run(&mut sbatch, script)?;
        // A site's wrapper may print lines of its own.
        let (id, cluster) = printed
            .lines()
            .map(|line| line.trim().split_once(';').unwrap_or((line.trim(), "")))
            .rfind(|(id, _)| id.parse::<u64>().is_ok())
            .ok_or_else(|| format!("`sbatch` gave no job's number: {}", printed.trim()))?;
        self.ids.push(id.to_owned());
        if !cluster.is_empty() {
            self.cluster = Some(cluster.to_owned());
        }
        Ok(())
    }

    /// Whether all the jobs have left the queue. False if the controller does not answer, so that it is asked again.
    pub fn have_ended(&mut self) -> bool {
        // Asking by number fails once Slurm has forgotten a job. `--all` adds hidden partitions, and a federation's other members.
        let queued = run(self.unfiltered("squeue").args(["--me", "--all", "--noheader", "--format=%F"]), b"");
        let have_ended =
            queued.is_ok_and(|queued| !queued.lines().any(|line| self.ids.iter().any(|id| id == line.trim())));
        if have_ended {
            self.ids.clear();
        }
        have_ended
    }
}

impl Drop for Jobs<'_> {
    fn drop(&mut self) {
        if !self.ids.is_empty() {
            _ = run(self.unfiltered("scancel").args(self.ids.iter().rev()), b"");
        }
    }
}

fn run(command: &mut Command, input: &[u8]) -> Result<String, String> {
    let name = command.get_program().display().to_string();
    let cannot_run = |cause| format!("--slurm cannot run `{name}`: {cause}");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(cannot_run)?;
    if let Some(mut stdin) = child.stdin.take() {
        // A program that stops reading reports the reason itself.
        _ = stdin.write_all(input);
    }
    let output = child.wait_with_output().map_err(cannot_run)?;
    if !output.status.success() {
        return Err(format!("`{name}` failed: {}", String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
