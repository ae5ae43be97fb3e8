//! Keep: writing a simulation's results to files, and adding them to the scene.

use std::sync::mpsc;

use anyhow::Context;
use talweg_document::Destination;
use talweg_platform::threads;
use talweg_session::{Changes, PlayerCommand, adding_field, write_field};

use crate::workspace::Workspace;

impl Workspace {
    /// Adds the simulation's changes to the scene as layers. The simulation holds on to them until that has succeeded.
    pub fn keep_land(&mut self) {
        // A second layer of the same changes would cut twice as deep.
        if std::mem::replace(&mut self.open_scene.time.is_keeping, true) {
            return;
        }
        let (reply, changes) = mpsc::channel::<Changes>();
        let to = Destination::of(self.document());
        self.open_scene.time.send(PlayerCommand::KeepCarving(reply));
        self.start_job(None, move |_, events| {
            let written = threads::receive(&changes)
                .map(|changes| changes.write_in(&to.folder).map(|layers| (layers, changes.is_live)));
            events.deliver(move |workspace| {
                workspace.open_scene.time.is_keeping = false;
                let Some((layers, is_live)) = written.transpose()? else { return Ok(()) };
                workspace.adopt(&to, "keeping the simulation's work", |scene| Changes::edits(scene, &layers))?;
                let file = layers[0].file.clone();
                let kept = PlayerCommand::CarvingKept { revision: workspace.open_scene.session.revision(), file };
                workspace.open_scene.time.send(if is_live { PlayerCommand::Reset } else { kept });
                Ok(())
            });
        });
    }

    /// Writes the values of the field `name`, which the picture must be showing, and adds them to the scene.
    pub fn keep_field(&mut self, name: String) -> anyhow::Result<()> {
        let land = self.open_scene.session.status().drawable().map(|drawable| &drawable.gpu_scene.ground.land);
        let shown = land.and_then(|land| Some((land.probe.clone().filter(|probe| probe.is_of(&name))?, land.domain())));
        let (probe, domain) = shown.with_context(|| {
            format!("The picture does not show `{name}` yet, or shows what its shader passes to `probe`.")
        })?;
        let to = Destination::of(self.document());
        self.start_job(None, move |_, events| {
            let raster = write_field(&to.folder, &name, &probe.values, &domain);
            events.deliver(move |workspace| {
                let raster = raster?;
                workspace.adopt(&to, &format!("keeping {name}"), |scene| adding_field(scene, &name, &raster))
            });
        });
        Ok(())
    }
}
