//! The shell scripts that Slurm runs, and the `.done` and `.failed` marker files that they leave.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

#[derive(Clone, Copy)]
pub enum Task {
    Coarse,
    Tile([usize; 2]),
    Measure,
    /// Builds the tile again if `Measure` has found that the tile's guess about lakes was wrong.
    Amend([usize; 2]),
    Gather,
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Coarse => write!(f, "the coarse build"),
            Self::Tile([x, y]) | Self::Amend([x, y]) => write!(f, "tile {x},{y}"),
            Self::Measure => write!(f, "finding the lakes"),
            Self::Gather => write!(f, "gathering the tiles"),
        }
    }
}

impl Task {
    fn stem_and_flag(self) -> (String, String) {
        match self {
            Self::Coarse => ("coarse".to_owned(), "--slurm-job=coarse".to_owned()),
            Self::Tile([x, y]) => (format!("x{x}_y{y}"), format!("--tile={x},{y}")),
            Self::Measure => ("measure".to_owned(), "--slurm-job=measure".to_owned()),
            Self::Amend([x, y]) => (format!("x{x}_y{y}_again"), format!("--tile={x},{y}")),
            Self::Gather => ("gather".to_owned(), "--slurm-job=gather".to_owned()),
        }
    }
}

pub struct Scripts {
    folder: PathBuf,
    /// The start of every script, which defines the shell function `run STEM FLAG`.
    preamble: Vec<u8>,
}

impl Scripts {
    /// Empties `folder`, which is to hold the logs and marker files.
    pub fn new(folder: &Path) -> io::Result<Self> {
        _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder)?;
        let mut words: Vec<OsString> = std::env::args_os().skip(1).collect();
        words.remove(words.iter().position(|word| word == "--slurm").expect("that flag led here"));
        if let Some(at) = words.iter().position(|word| word.to_string_lossy().starts_with("--cpus-per-task")) {
            let value_words = usize::from(words[at] == "--cpus-per-task");
            words.drain(at..=at + value_words);
        }
        let folder = std::path::absolute(folder)?;
        let rest = quoted(words[1..].iter().map(OsString::as_os_str))?;
        let [here, logs, program] =
            [&std::env::current_dir()?, &folder, &std::env::current_exe()?].map(|path| quoted([path.as_os_str()]));
        let preamble: [&[u8]; 9] = [
            // Where Slurm does not bind a job to its cores, the program would start a thread for each of the node's.
            b"#!/bin/sh\nexport RAYON_NUM_THREADS=\"$SLURM_CPUS_ON_NODE\"\ncd ",
            &here?,
            b" || exit\nlogs=",
            &logs?,
            b"\nrun() {\n    ",
            &program?,
            b" export \"$2\" ",
            &rest,
            // A status past 128 means a signal, and leaves no marker, so that the task is tried again.
            br#" >"$logs/$1.log" 2>&1
    status=$?
    if [ $status = 0 ]; then : >"$logs/$1.done"; return; fi
    if [ $status -le 128 ]; then : >"$logs/$1.failed"; fi
    exit $status
}
"#,
        ];
        Ok(Self { preamble: preamble.concat(), folder })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The script of a job array, whose index `i` runs the tasks in `array[i]`.
    pub fn array_script(&self, array: &[&[Task]]) -> Vec<u8> {
        let mut cases = String::new();
        for (index, tasks) in array.iter().enumerate() {
            let runs = tasks.iter().map(|task| task.stem_and_flag()).map(|(stem, flag)| format!("run {stem} {flag}"));
            cases += &format!("{index}) {} ;;\n", runs.collect::<Vec<_>>().join("; "));
        }
        [&self.preamble, format!("case $SLURM_ARRAY_TASK_ID in\n{cases}esac\n").as_bytes()].concat()
    }

    pub fn log_of(&self, task: Task) -> PathBuf {
        self.folder.join(task.stem_and_flag().0).with_extension("log")
    }

    pub fn is_done(&self, task: Task) -> bool {
        self.log_of(task).with_extension("done").exists()
    }

    pub fn has_failed(&self, task: Task) -> bool {
        self.log_of(task).with_extension("failed").exists()
    }
}

fn quoted<'a>(words: impl IntoIterator<Item = &'a OsStr>) -> io::Result<Vec<u8>> {
    shlex::bytes::try_join(words.into_iter().map(OsStr::as_encoded_bytes)).map_err(io::Error::other)
}
