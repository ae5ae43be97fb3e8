//! The chores that need Talweg's own crates. `cargo xtask` runs this, and documents its arguments.

mod bench;
mod buffer_layouts;
mod dist;
mod gallery;
mod header;
mod images;
mod import_cycles;
mod layering;
mod meter;
mod models;
mod reference;
mod tuple_lets;
mod validate;

use std::path::{Path, PathBuf};

use clap::Parser;
use talweg_platform::on_big_stack;
use talweg_shader::Library;

#[derive(Parser)]
enum Chore {
    Validate {
        paths: Vec<PathBuf>,
    },
    Bench {
        topics: Vec<bench::Topic>,
        /// An interpreter that has fastscapelib and Mesa.
        #[arg(long)]
        peer_python: Option<PathBuf>,
        /// An interpreter that can import `talweg`.
        #[arg(long)]
        package_python: Option<PathBuf>,
    },
    Dist {
        /// The folder of the build for browsers.
        site: PathBuf,
    },
    Gallery {
        names: Vec<String>,
    },
    Generate,
    Meter {
        #[arg(trailing_var_arg = true)]
        command: Vec<std::ffi::OsString>,
    },
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::Validate { paths } => on_big_stack(|| validate::run(&paths)),
        Chore::Bench { topics, peer_python, package_python } => {
            on_big_stack(|| bench::run(&topics, peer_python.as_deref(), package_python.as_deref()))
        }
        Chore::Meter { command } => meter::run(&command),
        Chore::Dist { site } => dist::pack(&site),
        Chore::Gallery { names } => gallery::remake(&names),
        Chore::Generate => {
            images::write_all()?;
            models::write_all()?;
            reference::write_all()
        }
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the workbench lies in the workspace")
}

fn library() -> Library {
    Library::in_checkout(root())
}

/// The `talweg` that was built along with this program.
fn talweg() -> anyhow::Result<std::process::Command> {
    Ok(std::process::Command::new(std::env::current_exe()?.with_file_name("talweg")))
}
