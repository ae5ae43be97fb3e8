//! Results, which a browser downloads.

use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use talweg_core::paths::{cannot_write, folder_of};
use talweg_core::{CancelFlag, Diagnostic, FileStore, Key};
use zip::write::SimpleFileOptions;

use super::host;
use super::store::{self, Disk};

pub type Output<'a> = Cursor<Vec<u8>>;

fn name_of(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

pub fn hand_over(path: &Path, write: impl FnOnce(&mut Output) -> io::Result<()>) -> io::Result<()> {
    let mut file = Cursor::default();
    write(&mut file)?;
    host::download(&name_of(path), file.into_inner());
    Ok(())
}

/// Files that are downloaded together, as a zip archive if there are several.
pub struct FileSet {
    main_path: PathBuf,
    staging: PathBuf,
}

impl FileSet {
    pub fn begin(main_path: &Path, _cancel: &CancelFlag) -> Result<Self, Diagnostic> {
        Ok(Self { main_path: main_path.to_owned(), staging: format!("/staging/{}", Key::unique()).into() })
    }

    pub fn write(&self, path: &Path, write: impl FnOnce(&mut Output) -> io::Result<()>) -> Result<PathBuf, Diagnostic> {
        let mut file = Cursor::default();
        write(&mut file).map_err(|cause| cannot_write(path, cause))?;
        let staged = self.staging.join(&*name_of(path));
        store::set(&staged, Some(file.get_ref()));
        Ok(staged)
    }

    pub fn write_record(&self, path: &Path, text: &str) -> Result<(), Diagnostic> {
        self.write(path, |file| file.write_all(text.as_bytes())).map(drop)
    }

    pub fn commit(self, _obsolete: &[&str]) -> Result<(), Diagnostic> {
        let copy = |path: &Path, to: &mut dyn Write| io::copy(&mut Disk.open(path)?, to).map(drop);
        let files = store::files_under(&self.staging);
        // A folder's record stands for the folder.
        let is_folder = self.main_path.ends_with("import.json");
        let name = if is_folder { folder_of(&self.main_path) } else { &self.main_path };
        let downloaded = match &files[..] {
            [only] => hand_over(only, |file| copy(only, file)),
            _ => hand_over(&name.with_extension("zip"), |file| {
                let mut archive = zip::ZipWriter::new(file);
                for path in &files {
                    // Most of the files are compressed already.
                    archive.start_file(name_of(path), SimpleFileOptions::default().compression_level(Some(1)))?;
                    copy(path, &mut archive)?;
                }
                Ok(archive.finish().map(drop)?)
            }),
        };
        downloaded.map_err(|cause| cannot_write(&self.main_path, cause))
    }
}

impl Drop for FileSet {
    fn drop(&mut self) {
        for file in store::files_under(&self.staging) {
            store::set(&file, None);
        }
    }
}
