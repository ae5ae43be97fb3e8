//! One open scene on the graphics device: its session, its clock and its pictures.

use std::sync::Arc;
use std::time::Duration;

use talweg_core::components::Camera;
use talweg_core::{Grid, Key};
use talweg_render::{DrawError, Quality, Shot, View};
use talweg_sandbox::{Document, Goal, Options, Session, Staged, Viewport, with_water};
use talweg_ui::{Activity, Answer, Clock, Progress, Scenery};

use super::errands::Errands;
use super::screen::{Picture, Screen};
use super::timekeeper::Timekeeper;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// A larger picture is drawn at a whole fraction of its size, since its targets take some 60 bytes a pixel.
const MOST_PICTURE_PIXELS: f32 = 9e6;

pub struct Live {
    pub session: Session,
    pub time: Timekeeper,
    pub chosen_view: View,
    view: View,
    viewport: Viewport,
    picture_pixels: [u32; 2],
    /// The session's picture with running water on it, and the keys of the two.
    flooded: Option<([Key; 2], Staged)>,
    before: Option<Before>,
    /// For land that has no flow map of its own: its heights, and the map once it has been worked out.
    flow: Option<(Arc<Grid>, Option<Arc<Grid>>)>,
    /// Each stage, and the seconds that it took when it last had work to do.
    timings: Vec<(String, f64)>,
    has_picture: bool,
}

/// The same scene without erosion.
struct Before {
    session: Session,
    viewport: Viewport,
    /// Of the session that it follows.
    revision: u64,
    has_picture: bool,
}

impl Live {
    pub fn new(document: Document, errands: &Errands) -> std::io::Result<Self> {
        let Errands { gpu, options, courier, .. } = errands;
        Ok(Self {
            session: Session::start(gpu, document, options, (Goal::Picture(View::Lit), 0.0), courier.waker())?,
            time: Timekeeper::new(gpu.is_software()),
            chosen_view: View::Lit,
            view: View::Lit,
            viewport: Viewport::new(gpu),
            picture_pixels: [1, 1],
            flooded: None,
            before: None,
            flow: None,
            timings: Vec::new(),
            has_picture: false,
        })
    }

    pub fn take_news(&mut self) -> bool {
        self.before.iter_mut().for_each(|before| _ = before.session.poll(Duration::ZERO));
        let has_news = self.session.poll(Duration::ZERO);
        if has_news && self.session.is_settled() {
            let known = |name: &String| self.timings.iter().find(|(other, _)| other == name).map(|&(_, secs)| secs);
            let stages = self.session.status().stages.iter().filter(|stage| stage.kind != "finish");
            self.timings = stages
                .filter_map(|stage| {
                    Some((stage.name.clone(), if stage.cached { known(&stage.name)? } else { stage.seconds }))
                })
                .collect();
        }
        has_news
    }

    pub fn clock(&self) -> Clock {
        self.time.clock(self.session.status())
    }

    pub fn staged(&self) -> Option<&Staged> {
        self.flooded.as_ref().map(|(_, flooded)| flooded).or(self.session.status().staged())
    }

    pub fn shot(&self) -> Shot {
        // Moving land is drawn at the moment that it was built for, so that its colours keep step with it.
        let built_secs = self.staged().filter(|_| self.session.status().land_moves).map(|staged| staged.time_secs);
        let (camera, size_pixels) = (self.session.document().scene().single().unwrap_or_default(), self.picture_pixels);
        Shot {
            camera,
            size_pixels,
            time_secs: built_secs.unwrap_or(self.clock().time_secs),
            view: self.view,
            quality: Quality::Full,
        }
    }

    pub fn activity(&self) -> Activity {
        let status = self.session.status();
        match self.session.progress() {
            _ if status.is_cancelled => Activity::Cancelled,
            Some((step, share_done)) if !(status.land_moves && self.clock().is_playing) => {
                Activity::Working(Progress { what: format!("Building {step}"), share_done })
            }
            _ if status.staged().is_none() => Activity::Idle("Compiling shaders…".to_owned()),
            _ => Activity::Idle(
                self.timings
                    .iter()
                    .map(|(name, secs)| format!("{name} {:.0} ms", secs * 1e3))
                    .collect::<Vec<_>>()
                    .join("    "),
            ),
        }
    }

    pub fn scenery(&self, screen: &Screen) -> Option<Scenery<'_>> {
        let (stage, answers) = (&self.staged().filter(|_| self.has_picture)?.stage, self.viewport.answers());
        let land = &stage.ground.land;
        let routed = self
            .flow
            .as_ref()
            .filter(|(heights, _)| Arc::ptr_eq(heights, &land.heights))
            .and_then(|(_, flow)| flow.as_deref());
        Some(Scenery {
            texture: screen.texture(Picture::Main)?,
            before: screen
                .texture(Picture::Before)
                .filter(|_| self.before.as_ref().is_some_and(|before| before.has_picture)),
            eye: stage.eye(&self.shot().camera, self.picture_pixels),
            land,
            flow: land.flow.as_deref().or(routed),
            colour_at: Box::new(move |share| answers.map(|answers| answers.colour_at(share))),
            not_finite_pixels: answers.map_or(0, |answers| answers.not_finite_count),
        })
    }

    /// Does what the panels' answer calls for, and returns how soon there is more to do with nothing changed.
    pub fn update(
        &mut self,
        answer: &Answer,
        pixels_per_point: f32,
        screen: &mut Screen,
        errands: &mut Errands,
    ) -> anyhow::Result<Option<Duration>> {
        let wanted = answer.viewport.size() * pixels_per_point;
        let shrink = (wanted.x * wanted.y / MOST_PICTURE_PIXELS).sqrt().ceil().max(1.0);
        self.picture_pixels = [wanted.x, wanted.y].map(|side| (side / shrink).round().clamp(1.0, 8192.0) as u32);
        self.view = if answer.is_painting { View::Probe } else { self.chosen_view };
        self.session.set_goal(Goal::Picture(self.view));
        self.session.show_mask(answer.mask.clone().filter(|_| self.view == View::Probe));

        let is_running = self.time.tick(self.session.status(), errands)?;
        let is_busy = !self.session.is_settled();
        // Each moment is built to its end, or a slow shader would only ever be cancelled.
        if !is_busy {
            self.session.set_time(self.clock().time_secs);
        }
        self.flood(errands);
        let was_shown = (self.has_picture, self.viewport.answers().is_some());
        self.draw(screen, is_busy)?;
        self.draw_before(answer.compares_erosion, screen, errands)?;
        if answer.is_probing && !is_busy && !(is_running && self.session.status().land_moves) {
            self.route_flow(errands);
        }

        let is_stale = was_shown != (self.has_picture, self.viewport.answers().is_some()) || (is_running && !is_busy);
        let soonest = [
            is_stale.then_some(Duration::ZERO),
            (is_busy || !errands.progress().is_empty()).then_some(PROGRESS_INTERVAL),
            self.viewport.refines_in().filter(|_| !(is_busy && errands.gpu.is_software())),
            self.before
                .as_ref()
                .and_then(|before| before.viewport.refines_in())
                .map(|wait| wait.max(PROGRESS_INTERVAL / 10)),
        ];
        Ok(soonest.into_iter().flatten().min())
    }

    fn flood(&mut self, errands: &Errands) {
        let both = self.session.status().staged().zip(self.time.playback.moment.as_ref());
        self.flooded = both.map(|(staged, moment)| {
            let keys = [staged.key, moment.key()];
            self.flooded
                .take()
                .filter(|(known, _)| *known == keys)
                .unwrap_or_else(|| (keys, staged.flooded(&errands.gpu, moment)))
        });
    }

    fn draw(&mut self, screen: &mut Screen, is_busy: bool) -> Result<(), DrawError> {
        let shot = self.shot();
        let Some(staged) = self.flooded.as_ref().map(|(_, flooded)| flooded).or(self.session.status().staged()) else {
            return Ok(());
        };
        match self.viewport.update(staged, &shot, is_busy) {
            Ok(Some(picture)) => {
                screen.set_texture(Picture::Main, &picture);
                self.has_picture = true;
                self.viewport.read_answers()
            }
            Err(DrawError::Loop(role, why)) => {
                self.session.reject(staged, role, why);
                Ok(())
            }
            other => other.map(drop),
        }
    }

    fn draw_before(&mut self, is_wanted: bool, screen: &mut Screen, errands: &mut Errands) -> anyhow::Result<()> {
        self.before.take_if(|_| !is_wanted).into_iter().for_each(|before| errands.dispose(before));
        let (document, revision, shot) = (self.session.document(), self.session.revision(), self.shot());
        if is_wanted && self.before.is_none() {
            let (options, goal) =
                (Options { erodes: false, ..errands.options.clone() }, (Goal::Picture(self.view), 0.0));
            let session = Session::start(&errands.gpu, document.snapshot(), &options, goal, errands.courier.waker())?;
            self.before = Some(Before { session, viewport: Viewport::new(&errands.gpu), revision, has_picture: false });
        }
        let eye = self.staged().map(|staged| staged.stage.eye(&shot.camera, shot.size_pixels));
        let Some((before, eye)) = self.before.as_mut().zip(eye) else { return Ok(()) };
        if std::mem::replace(&mut before.revision, revision) != revision {
            before.session.change(|own| *own = document.snapshot());
        }
        before.session.set_goal(Goal::Picture(self.view));
        // Taking in the whole terrain would frame the two differently.
        let shot = Shot {
            camera: Camera { target_meters: eye.target, distance_meters: eye.distance_meters(), ..shot.camera },
            ..shot
        };
        // A shader that fails here fails in the main picture too, which reports it.
        if let Some(Ok(Some(picture))) =
            before.session.status().staged().map(|staged| before.viewport.update(staged, &shot, false))
        {
            screen.set_texture(Picture::Before, &picture);
            before.has_picture = true;
        }
        Ok(())
    }

    /// Rain is routed only for shaders that read it, and for a cursor that does.
    fn route_flow(&mut self, errands: &mut Errands) {
        let Some(land) =
            self.staged().map(|staged| staged.stage.ground.land.clone()).filter(|land| land.flow.is_none())
        else {
            return;
        };
        if self.flow.as_ref().is_some_and(|(heights, flow)| flow.is_none() || Arc::ptr_eq(heights, &land.heights)) {
            return;
        }
        self.flow = Some((Arc::clone(&land.heights), None));
        let sea_level_meters =
            self.session.document().scene().single::<talweg_core::components::Sea>().map(|sea| sea.level_meters);
        errands.start(None, move |_, courier| {
            let flow = with_water(&land, sea_level_meters, false).flow;
            courier.deliver(move |workspace| {
                workspace.live.flow = Some((land.heights, flow));
                Ok(())
            });
        });
    }
}
