//! Running one system over the entities that it matches.

use std::mem::offset_of;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use talweg_core::{CancelFlag, Diagnostic};
use talweg_graph::Result;
use talweg_interpreter::{Kernel, Resource};
use talweg_loader::{LoopWatch, uniform_resource};
use talweg_runtime::{MAX_SPAWNED, RuntimeWorld, Sandbox};
use talweg_shader::{ROW_HEAD_WORDS, System};

use super::setup::Rules;
use crate::passes::Dispatch;
use crate::plan::entry_point_of;
use crate::senses::Senses;

/// The words of a spawn: its spawner's id, its number among that spawner's, its original, and its `Place`.
const SPAWN_WORDS: usize = 6;
const VARYING: [usize; 3] =
    [offset_of!(Dispatch, step) / 4, offset_of!(Dispatch, time_secs) / 4, offset_of!(Dispatch, agent_count) / 4];

/// The buffers that systems take turns with.
pub(super) struct Scratch {
    rows: Vec<u32>,
    /// Only what is used of it takes memory.
    spawns: Vec<AtomicU32>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { rows: Vec::new(), spawns: bytemuck::zeroed_vec(1 + SPAWN_WORDS * MAX_SPAWNED) }
    }
}

pub(super) struct SystemRun<'a> {
    pub rules: &'a Rules,
    /// The system's index among those of `rules`.
    pub index: usize,
    pub senses: &'a Senses,
    pub dispatch: Dispatch,
    pub cancel: &'a CancelFlag,
}

impl SystemRun<'_> {
    fn system(&self) -> &System {
        &self.rules.layout().systems[self.index]
    }

    /// Returns how many entities matched. After an error, the world is as it was.
    pub fn run(&self, kernel: &mut Option<Kernel>, scratch: &mut Scratch, world: &mut RuntimeWorld) -> Result<usize> {
        let RuntimeWorld { entities, sandbox: Some(sandbox), .. } = world else { return Ok(0) };
        let system = self.system();
        let components: Vec<_> = system.arguments.iter().map(|argument| &argument.component).collect();
        let matches = (!components.is_empty()).then(|| sandbox.matches(entities, &components));
        // A system that takes no component runs once, for no entity.
        let count = matches.as_ref().map_or(1, |matches| matches.count);
        if count == 0 {
            return Ok(0);
        }
        let rows = &mut scratch.rows;
        rows.resize(count * system.row_words(), 0);
        rows[0] = 0;
        let spans = || {
            let lens = system.arguments.iter().map(|argument| count * argument.component.word_count());
            system
                .arguments
                .iter()
                .zip(lens.scan(ROW_HEAD_WORDS * count, |end, len| Some(std::mem::replace(end, *end + len)..*end)))
        };
        if let Some(matches) = &matches {
            matches.read_ids(entities, &mut rows[..count]);
            for (argument, span) in spans() {
                sandbox.read(entities, matches, &argument.component, &mut rows[span]);
            }
        }
        let mut looked_up = Vec::new();
        for (lookup, target) in self.rules.layout().lookups.iter().zip(&self.rules.lookups) {
            looked_up.extend(match (&lookup.component, target) {
                (Some(component), Some(target)) => sandbox.look_up(entities, *target, component),
                (Some(component), None) => component.encode(|_| None),
                (None, _) => vec![target.is_some_and(|target| sandbox.exists(entities, target)).into()],
            });
        }

        self.run_kernel(kernel, count, rows, &looked_up, &scratch.spawns)?;
        let written = || spans().filter(|(argument, _)| argument.is_written);
        for (argument, span) in written() {
            self.check_finite(sandbox, &argument.component, &rows[..count], &rows[span])?;
        }
        let spawns = self.take_spawns(sandbox, &scratch.spawns)?;
        if let Some(matches) = &matches {
            for (argument, span) in written() {
                sandbox.write(entities, matches, &argument.component, &rows[span]);
            }
            let despawns = &rows[count..2 * count];
            if self.rules.kernel.shader.usage.calls("despawn") && despawns.iter().any(|&flag| flag != 0) {
                sandbox.despawn_flagged(entities, matches, despawns);
            }
        }
        for (original, place) in spawns {
            sandbox.spawn(entities, original, &place);
        }
        Ok(count)
    }

    fn run_kernel(
        &self,
        kernel: &mut Option<Kernel>,
        count: usize,
        rows: &mut [u32],
        looked_up: &[u32],
        spawns: &[AtomicU32],
    ) -> Result<()> {
        let dispatch = Dispatch { agent_count: count as u32, ..self.dispatch };
        let watch = LoopWatch::default();
        spawns[0].store(0, Relaxed);
        let shared = [
            uniform_resource(&dispatch, &VARYING),
            Resource::Atomics(&[]),
            Resource::Atomics(&[]),
            self.senses.water(),
        ];
        let own = shared.into_iter().chain([Resource::Own(rows), Resource::Read(looked_up), Resource::Atomics(spawns)]);
        let groups = vec![own.collect(), self.senses.user.group(&watch)];
        let kernel = match kernel {
            Some(kernel) => kernel,
            missing => missing.insert(self.rules.kernel.cpu_kernel(&entry_point_of(self.index), &groups)?),
        };
        let cancel = self.cancel;
        kernel.run([count, 1], groups, &|| watch.has_fault() || cancel.check().is_err());
        cancel.check()?;
        Ok(self.senses.user.check_loops(&watch)?)
    }

    fn error(&self, cause: &str) -> Diagnostic {
        let System { name, site, .. } = self.system();
        site.with_message(format!("`{name}`, in tick {}: {cause}", self.dispatch.step))
    }

    fn check_finite(
        &self,
        sandbox: &Sandbox,
        component: &talweg_shader::Component,
        ids: &[u32],
        planes: &[u32],
    ) -> Result<(), Diagnostic> {
        let is_unsound = |word: &u32| word & f32::INFINITY.to_bits() == f32::INFINITY.to_bits();
        for ((member, path), plane) in component.words().zip(planes.chunks(ids.len())) {
            // A fold is vectorised, and a search is not.
            if member.is_float() && plane.iter().fold(false, |found, word| found | is_unsound(word)) {
                let id =
                    plane.iter().zip(ids).filter(|(word, _)| is_unsound(word)).map(|(_, &id)| id).min().unwrap_or(0);
                let advice = "look for a division by zero, or `pow`, `sqrt` or `log` of a negative number";
                return Err(self.error(&format!(
                    "`{}.{path}` of {} stops being finite; {advice}",
                    component.name,
                    sandbox.title_of(id)
                )));
            }
        }
        Ok(())
    }

    /// The index of each spawn's original and the words of its place, in an order that does not depend on the threads'.
    fn take_spawns(&self, sandbox: &Sandbox, spawns: &[AtomicU32]) -> Result<Vec<(usize, [u32; 3])>, Diagnostic> {
        let count = spawns[0].load(Relaxed) as usize;
        if count + sandbox.spawned_count() > MAX_SPAWNED {
            return Err(self.error(&format!(
                "there would be over {MAX_SPAWNED} spawned entities; look for a `spawn` without end"
            )));
        }
        let mut entries: Vec<_> = spawns[1..].as_chunks::<SPAWN_WORDS>().0[..count]
            .iter()
            .map(|entry| entry.each_ref().map(|word| word.load(Relaxed)))
            .collect();
        entries.sort_unstable();
        let mut found = Vec::new();
        for [_, _, number, place @ ..] in entries {
            let lookup = (number as usize).wrapping_sub(1);
            let Some(original) = self.rules.lookups.get(lookup) else {
                return Err(self.error("`spawn` takes an `Entity` that has the hint `@entity`"));
            };
            if let Some(refusal) = &self.rules.refusals[lookup] {
                return Err(self.error(refusal));
            }
            if place.iter().any(|&word| !f32::from_bits(word).is_finite()) {
                return Err(self.error("`spawn` is given a place that is not finite"));
            }
            found.extend(original.map(|original| (original, place)));
        }
        Ok(found)
    }
}
