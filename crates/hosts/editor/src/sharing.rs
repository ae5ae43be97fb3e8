//! Share: the open scene as a link, or as one file.

use std::io::Write;

use talweg_core::paths::cannot_write;
use talweg_document::sharing;
use talweg_platform::disk;

use crate::workspace::Workspace;

impl Workspace {
    pub fn share(&mut self) {
        let document = self.document().snapshot();
        let code = self.unsaved_code();
        let site = self.window.site();
        let name = disk::absolute(&self.folder()).file_name().unwrap_or("scene".as_ref()).to_owned();
        let wished_path = self.usual_folder().join(name).with_added_extension(sharing::EXTENSION);
        self.start_job(Some("Packing"), move |_, events| {
            let packed = sharing::pack(&document, &code).and_then(|archive| {
                if let Some(link) = sharing::link_to(&site, &archive) {
                    return Ok(("A link that holds the whole scene is on the clipboard.".to_owned(), Some(link)));
                }
                let path = disk::free_path(&wished_path);
                disk::hand_over(&path, |file| file.write_all(&archive)).map_err(|cause| cannot_write(&path, cause))?;
                Ok((format!("The scene is too large for a link. Send {} instead.", path.display()), None))
            });
            events.deliver(move |workspace| {
                let (notice, link) = packed?;
                workspace.panels.state.notice = Some(notice);
                workspace.copied = link;
                Ok(())
            });
        });
    }
}
