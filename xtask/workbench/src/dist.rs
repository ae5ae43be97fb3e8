//! Packing a release's archive.

use std::io::Write;
use std::path::Path;

use anyhow::ensure;
use talweg_platform::disk;
use zip::write::SimpleFileOptions;

use crate::{root, talweg};

const COMPLETIONS: [(&str, &str); 4] =
    [("bash", "talweg.bash"), ("zsh", "_talweg"), ("fish", "talweg.fish"), ("powershell", "talweg.ps1")];

pub fn pack(site: &Path) -> anyhow::Result<()> {
    // `talweg` was built with the same flags as this program.
    ensure!(
        cfg!(target_feature = "crt-static") || !cfg!(target_env = "msvc"),
        "this build needs Visual C++'s runtime, which Windows lacks; RUSTFLAGS must keep the flag in .cargo/config.toml"
    );
    let program = Path::new(talweg()?.get_program()).with_extension(std::env::consts::EXE_EXTENSION);
    let mut files = vec![(format!("talweg{}", std::env::consts::EXE_SUFFIX), std::fs::read(&program)?, 0o755)];
    for (shell, name) in COMPLETIONS {
        let output = talweg()?.args(["completions", shell]).output()?;
        ensure!(output.status.success(), "`talweg completions {shell}` failed");
        files.push((format!("completions/{name}"), output.stdout, 0o644));
    }
    let mut pending = ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "docs", "examples", "include"]
        .map(str::to_owned)
        .to_vec();
    pending.extend(["extension.ts", "package.json", "tsconfig.json"].map(|name| format!("editors/vscode/{name}")));
    while let Some(name) = pending.pop() {
        match std::fs::read_dir(root().join(&name)) {
            Ok(entries) => {
                pending.extend(entries.flatten().map(|entry| format!("{name}/{}", entry.file_name().display())))
            }
            Err(_) => files.push((name.clone(), std::fs::read(root().join(name))?, 0o644)),
        }
    }
    for entry in std::fs::read_dir(site)? {
        let entry = entry?;
        files.push((format!("web/{}", entry.file_name().display()), std::fs::read(entry.path())?, 0o644));
    }
    files.sort();

    let name = format!("talweg-{}-{}-{}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
    let path = root().join("target").join("dist").join(format!("{name}.zip"));
    disk::write_whole(&path, |file| {
        let mut archive = zip::ZipWriter::new(file);
        for (within, bytes, mode) in &files {
            archive.start_file(format!("{name}/{within}"), SimpleFileOptions::default().unix_permissions(*mode))?;
            archive.write_all(bytes)?;
        }
        Ok(archive.finish().map(drop)?)
    })?;
    println!("Wrote {}", path.display());
    Ok(())
}
