//! `solver` and `agents` as steps of the stack.

use std::collections::BTreeMap;
use std::sync::Arc;

use talweg_fields::{CANOPY, COVERS, DEPOSIT, Domain, FieldId, Grid, HEIGHT, LAKE, ROAD, SITE, TURF, WEAR};
use talweg_graph::{
    Access, Fields, Global, Job, Operator, Planner, Reach, Result, add_wear_and_deposit, heights_under, operator,
};
use talweg_scene::Entity;

use crate::cover::Covered;
use crate::plan::ProcessPlan;
use crate::state::{Surroundings, moved_land};
use crate::{Agents, ProcessState, Runner, Solver, cover, cpu_runner};

operator!(Solver => |planner: &mut Planner, entity, solver| {
    ProcessPlan::of_solver(planner, entity, &solver).map(|plan| add_step(planner, entity, plan))
});
operator!(Agents => |planner: &mut Planner, entity, agents| {
    ProcessPlan::of_agents(planner, entity, &agents).map(|plan| add_step(planner, entity, plan))
});

pub fn add_step(planner: &mut Planner, entity: Entity, plan: ProcessPlan) {
    // A step that is live goes on from its exact state on the device.
    let gpu = planner.loader.gpu.opened().filter(|_| planner.scene().shaders().is_live(entity));
    match plan.check(gpu) {
        Ok(()) => planner.add_step(entity, Simulate(Arc::new(plan))),
        Err((setting, cause)) => {
            let kind = planner.scene().kinds(entity).step().expect("a process is a step");
            let (setting, cause) = match kind.field(setting) {
                Ok(_) => (setting, cause),
                Err(_) => ("cells", cause.replace("`resolution`", "`cells`")),
            };
            let fault = planner.loader.inputs.error(entity, &planner.scene().slot_of(entity, kind, setting), cause);
            planner.loader.findings.fail(fault);
        }
    }
}

#[derive(Hash)]
struct Simulate(Arc<ProcessPlan>);

impl Simulate {
    fn grids(&self) -> impl Iterator<Item = FieldId> {
        self.0.fields().map(|(id, ..)| id).chain(self.0.probe_id())
    }

    /// The built-in fields of snow, ice and sand that the solver lays. There are none unless it moves the land.
    fn covers(&self) -> Vec<FieldId> {
        let is_laid = |id: &FieldId| COVERS.contains(id) && self.0.height_field().is_some();
        self.0.shared_fields().map(|(id, _)| id).filter(is_laid).collect()
    }

    fn lay_covers(&self, state: &ProcessState, height: &Grid, domain: &Domain, fields: &mut Fields) -> Result<()> {
        let covers = self.covers();
        let process_domain = domain.on_grid(self.0.dims);
        // The cover that lay there before has been taken up by the solver, and is laid anew.
        let bare = |fields: &mut Fields| heights_under(&covers, fields);
        let mut heights = bare(fields)?;
        let before = fields.on(&process_domain, bare)?;
        let depths = covers.iter().filter_map(|id| Some((id.clone(), Grid::clone(&*state.field(id, self.0.dims)?))));
        let Covered { rise, depths } = cover::lay_on(&heights, domain, &before, height, depths.collect());
        heights.merge(&rise, |height, rise| height + rise);
        for (id, depths) in depths {
            heights.merge(&depths, |height, depth| height + depth);
            fields.write(id, depths);
        }
        fields.write(HEIGHT, heights);
        add_wear_and_deposit(rise.map(|rise| (-rise).max(0.0)), rise.map(|rise| rise.max(0.0)), fields)
    }

    fn surroundings(&self, domain: Domain, fields: &mut Fields, job: &Job) -> Result<Surroundings> {
        let below = fields.read(&HEIGHT)?;
        fields.refuse_defects()?;
        let lakes = if self.0.senses_water() { fields.read_unless_zero(&LAKE)? } else { None };
        let mut mapped = BTreeMap::new();
        for id in self.0.kernel.mapped_fields() {
            mapped.insert(id.clone(), fields.shared(id)?);
        }
        let crowd_of = |name: &String| {
            Some((name.clone(), fields.payload::<ProcessState>(&FieldId::State(name.as_str().into()))?.crowd()))
        };
        let crowds = self.0.earlier_targets.iter().filter_map(crowd_of).collect();
        Ok(Surroundings { domain, below, lakes, sea_level_meters: job.globals.sea_level_meters, mapped, crowds })
    }

    fn run_steps(&self, domain: Domain, fields: &mut Fields, job: &Job) -> Result<ProcessState> {
        let plan = &self.0;
        let surroundings = Arc::new(self.surroundings(domain, fields, job)?);
        job.count("steps", plan.steps.into());
        if !job.is_draft() || plan.layout().meets {
            return cpu_runner::run(plan, &surroundings, job);
        }
        let progress = |steps_done: u64| {
            job.report_progress(steps_done as f32 / plan.steps.max(1) as f32);
            Ok(job.check_cancel_if_slow()?)
        };
        let mut runner = Runner::start(job.gpu.get()?, plan, &surroundings, &progress)?;
        runner.run(plan.steps.into(), &progress)?;
        runner.state()
    }
}

impl Operator for Simulate {
    fn access(&self) -> Access {
        let mut reads: Vec<_> = self.0.kernel.mapped_fields().cloned().collect();
        reads.push(HEIGHT);
        if self.0.senses_water() {
            reads.push(LAKE);
        }
        reads.extend(self.covers());
        reads.extend(self.0.earlier_targets.iter().map(|name| FieldId::State(name.as_str().into())));
        if self.0.is_vegetation {
            reads.extend([ROAD, SITE]);
        }

        let mut writes: Vec<_> = self.grids().collect();
        writes.extend(self.0.shared_fields().map(|(id, _)| id));
        writes.push(self.0.state_id());
        if self.0.height_field().is_some() {
            writes.push(HEIGHT);
        }
        Access {
            writes,
            updates: if self.covers().is_empty() { Vec::new() } else { vec![WEAR, DEPOSIT] },
            globals: if self.0.senses_sea() { vec![Global::SeaLevel] } else { Vec::new() },
            regrows: self.0.is_vegetation && self.0.height_field().is_none(),
            own_bytes: self.0.peak_bytes(),
            ..Access::reading(reads, Reach::OwnGrid(self.0.dims))
        }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let process_domain = domain.on_grid(self.0.dims);
        let state = fields.checkpoint((), |fields| {
            fields.on(&process_domain, |fields| self.run_steps(process_domain, fields, job))
        })?;
        let shared = self.0.shared_fields().map(|(id, _)| id).filter(|id| !self.covers().contains(id));
        for id in self.grids().chain(shared) {
            if !fields.wants(&id) {
                continue;
            }
            let Some(mut grid) = state.field_on(&id, domain.region()) else { continue };
            // A road is narrower than the cells that plants grow on.
            for cleared in [ROAD, SITE].iter().filter(|_| self.0.is_vegetation && [CANOPY, TURF].contains(&id)) {
                if let Some(cleared) = fields.read_unless_zero(cleared)? {
                    Arc::make_mut(&mut grid).merge(&cleared, |share, cleared| share * (1.0 - cleared));
                }
            }
            fields.write(id, grid);
        }
        match state.height() {
            Some(height) if !self.covers().is_empty() => self.lay_covers(&state, &height, domain, fields)?,
            Some(height) => {
                let before = self.0.layout().is_solver.then_some(&*state.surroundings.below);
                let land = moved_land(&*fields.read(&HEIGHT)?, domain.region(), before, &height);
                fields.write(HEIGHT, land);
            }
            None => {}
        }
        fields.write_payload(self.0.state_id(), state);
        Ok(())
    }
}
