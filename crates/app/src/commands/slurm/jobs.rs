//! Talking to Slurm through `sbatch`, `squeue` and `scancel`.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// A chain of jobs, each of which waits for the one before. Those that have not ended are cancelled when it is dropped.
pub struct Jobs<'a> {
    folder: &'a Path,
    memory_bytes: Option<usize>,
    ids: Vec<String>,
}

impl<'a> Jobs<'a> {
    /// Slurm's own messages go into `folder`.
    pub fn new(folder: &'a Path, memory_bytes: Option<usize>) -> Self {
        Self { folder, memory_bytes, ids: Vec::new() }
    }

    pub fn ids(&self) -> String {
        self.ids.join(",")
    }

    pub fn submit(&mut self, name: &str, script: &[u8], array_len: usize) -> Result<(), String> {
        let mut sbatch = Command::new("sbatch");
        // Slurm takes `%` and `\` in a log's path for its own, even in the folder that it is relative to. Each task has another log.
        let is_plain = !self.folder.to_string_lossy().contains(['%', '\\']);
        let log = if is_plain { "--output=job_%A_%a.log" } else { "--output=/dev/null" };
        sbatch.current_dir(self.folder).args(["--parsable", log, "--kill-on-invalid-dep=yes"]);
        sbatch.arg(format!("--job-name=talweg-{name}")).arg(format!("--array=0-{}", array_len - 1));
        sbatch.args(self.memory_bytes.map(|bytes| format!("--mem={}M", bytes.div_ceil(1 << 20))));
        sbatch.args(self.ids.last().map(|id| format!("--dependency=afterok:{id}")));
        let printed = run(&mut sbatch, script)?;
        // The cluster's name may follow.
        self.ids.push(printed.split(';').next().unwrap_or_default().trim().to_owned());
        Ok(())
    }

    /// A controller that does not answer is asked again later.
    pub fn have_ended(&mut self) -> bool {
        // Asking by number fails once Slurm has forgotten a job.
        let queued = run(Command::new("squeue").args(["--me", "--noheader", "--format=%F"]), b"");
        let have_ended =
            queued.is_ok_and(|queued| !queued.lines().any(|line| self.ids.iter().any(|id| id == line.trim())));
        self.ids.retain(|_| !have_ended);
        have_ended
    }
}

impl Drop for Jobs<'_> {
    fn drop(&mut self) {
        if !self.ids.is_empty() {
            _ = run(Command::new("scancel").args(self.ids.iter().rev()), b"");
        }
    }
}

fn run(command: &mut Command, input: &[u8]) -> Result<String, String> {
    let name = command.get_program().display().to_string();
    let cannot_run = |cause| format!("--slurm cannot run `{name}`: {cause}");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(cannot_run)?;
    // One that stops reading says why itself.
    _ = child.stdin.take().map(|mut stdin| stdin.write_all(input));
    let output = child.wait_with_output().map_err(cannot_run)?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(format!("`{name}` failed: {}", String::from_utf8_lossy(&output.stderr).trim())),
    }
}
