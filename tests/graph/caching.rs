//! The evaluator and its cache, with test operators.

use std::sync::Arc;

use glam::Vec2;
use proptest::prelude::*;
use talweg_core::CancelFlag;
use talweg_fields::{Dims, Domain, FieldId, Grid, Lattice, Window};
use talweg_graph::{
    Access, BuildRequest, Cache, Context, Evaluator, FieldSet, Fields, Global, Globals, Graph, Job, Node, Operator,
    Reach, Result,
};

use crate::support::{lazy_gpu, seeded};

const DIMS: Dims = Dims::new(12, 9);
const GRID_BYTES: usize = 4 * DIMS.samples();
/// The fields that `Mix` refers to by index. The last is derived from the first.
const FIELDS: [FieldId; 4] =
    [FieldId::BuiltIn("a"), FieldId::BuiltIn("b"), FieldId::BuiltIn("c"), FieldId::BuiltIn("derived")];

/// Writes one field from another's next sample east, and may also add the result to the field `c`.
#[derive(Clone, Debug, Hash)]
struct Mix {
    from: usize,
    to: usize,
    amount: u8,
    adds_to_c: bool,
    declares_time: bool,
}

impl Mix {
    fn plain(from: usize, to: usize, amount: u8) -> Self {
        Self { from, to, amount, adds_to_c: false, declares_time: false }
    }

    fn mixed(&self, source: &Grid, window: Window, time_secs: f32) -> Grid {
        Grid::from_fn(window.dims, |column, row| {
            let east = source.at((column + 1).min(window.dims.columns - 1), row);
            0.5 * east
                + f32::from(self.amount) * (window.first_column + column + 2 * (window.first_row + row)) as f32
                + time_secs
        })
    }
}

impl Operator for Mix {
    fn access(&self) -> Access {
        Access {
            updates: Vec::from_iter(self.adds_to_c.then(|| FIELDS[2].clone())),
            globals: Vec::from_iter(self.declares_time.then_some(Global::Time)),
            ..Access::reading([FIELDS[self.from].clone()], Reach::Samples(1)).writing(FIELDS[self.to].clone())
        }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let mixed = self.mixed(&*fields.read(&FIELDS[self.from])?, domain.window, job.globals.time_secs);
        if self.adds_to_c && fields.wants(&FIELDS[2]) {
            let mut sum = mixed.clone();
            sum.merge(&*fields.read(&FIELDS[2])?, |added, earlier| added + earlier);
            fields.write(FIELDS[2].clone(), sum);
        }
        fields.write(FIELDS[self.to].clone(), mixed);
        Ok(())
    }
}

fn build_of(steps: &[Mix], time_secs: f32, targets: &[usize]) -> BuildRequest {
    let mut graph = Graph::default();
    graph
        .steps
        .extend(steps.iter().enumerate().map(|(index, step)| Node::new(&index.to_string(), "mix", step.clone())));
    graph.add_derived(&Node::new("derived", "maps", Mix::plain(0, 3, 1)));
    BuildRequest {
        graph: Arc::new(graph),
        globals: Globals { time_secs, sea_level_meters: None, scene_grid: DIMS },
        domain: Domain::whole(Lattice { dims: DIMS, size_meters: Vec2::ONE }, Vec2::ZERO),
        targets: targets.iter().map(|&target| FIELDS[target].clone()).collect(),
    }
}

/// Returns the fields that `build` asks for, and the names of the steps that ran.
fn evaluate(build: &BuildRequest, cache: &mut Cache) -> (FieldSet, Vec<String>) {
    let context = Context {
        gpu: &lazy_gpu(),
        clock: talweg_platform::CLOCK,
        cancel: &CancelFlag::default(),
        progress: &|_, _| {},
    };
    let mut reports = Vec::new();
    let fields = Evaluator::build(context, build, cache, &mut reports).expect("mixing cannot fail");
    (fields, reports.into_iter().map(|report| report.name).collect())
}

/// The reference result: runs every step in order, with no keys and no cache.
fn reference_result(steps: &[Mix], time_secs: f32) -> [Grid; 4] {
    let mut grids = FIELDS.map(|_| Grid::zeros(DIMS));
    let whole = Window::whole(DIMS);
    grids[3] = Mix::plain(0, 3, 1).mixed(&grids[0], whole, 0.0);
    for step in steps {
        grids[step.to] = step.mixed(&grids[step.from], whole, if step.declares_time { time_secs } else { 0.0 });
        if step.adds_to_c {
            let mixed = grids[step.to].clone();
            grids[2].merge(&mixed, |earlier, added| added + earlier);
        }
        grids[3] = Mix::plain(0, 3, 1).mixed(&grids[0], whole, 0.0);
    }
    grids
}

fn any_mix() -> impl Strategy<Value = Mix> {
    (0..4_usize, 0..2_usize, 0..3_u8, any::<bool>(), any::<bool>())
        .prop_map(|(from, to, amount, adds_to_c, declares_time)| Mix { from, to, amount, adds_to_c, declares_time })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_edits_under_any_budget_give_what_running_every_step_does(
        mut steps in prop::collection::vec(any_mix(), 1..8),
        edits in prop::collection::vec((any_mix(), 0..8_usize, 0..2_u8, prop::collection::vec(0..4_usize, 1..3), any::<bool>()), 1..10),
        budget_grids in 0..12_usize,
    ) {
        let mut cache = Cache::with_budget(budget_grids * GRID_BYTES);
        for (mix, place, time, targets, sweeps) in edits {
            let place = place % steps.len();
            steps[place] = mix;
            let (fields, _) = evaluate(&build_of(&steps, time.into(), &targets), &mut cache);
            let expected = reference_result(&steps, time.into());
            prop_assert!(targets.iter().all(|&target| *fields.get_or_zeros(&FIELDS[target]) == expected[target]));
            prop_assert!(cache.size_bytes() <= budget_grids * GRID_BYTES);
            if sweeps {
                cache.sweep();
            }
        }
    }

    #[test]
    fn a_tile_has_the_bits_of_the_whole_map(steps in prop::collection::vec(any_mix(), 1..5), corner in (0..9_usize, 0..6_usize)) {
        let whole = build_of(&steps, 1.0, &[0, 2, 3]);
        let window = Window { first_column: corner.0, first_row: corner.1, dims: Dims::square(3) };
        let (tile, _) = evaluate(&BuildRequest { domain: Domain { window, ..whole.domain }, ..whole }, &mut Cache::default());
        let expected = reference_result(&steps, 1.0);
        prop_assert!([0, 2, 3].iter().all(|&target| *tile.get_or_zeros(&FIELDS[target]) == expected[target].cropped(window)));
    }
}

#[test]
fn an_edit_reruns_only_what_reads_its_result() {
    let mut steps = [
        Mix::plain(0, 0, 1),
        Mix::plain(1, 1, 1),
        Mix::plain(0, 0, 2),
        Mix { declares_time: true, ..Mix::plain(1, 1, 2) },
    ];
    let mut cache = Cache::with_budget(usize::MAX);
    assert_eq!(evaluate(&build_of(&steps, 0.0, &[0]), &mut cache).1, ["0", "2"]);
    assert_eq!(evaluate(&build_of(&steps, 0.0, &[0, 1]), &mut cache).1, ["1", "3"]);
    assert_eq!(evaluate(&build_of(&steps, 5.0, &[0, 1]), &mut cache).1, ["3"]);
    cache.sweep();
    steps[0].amount = 9;
    assert_eq!(evaluate(&build_of(&steps, 5.0, &[0, 1]), &mut cache).1, ["0", "2"]);
    cache.sweep();
    assert_eq!(cache.size_bytes(), 4 * GRID_BYTES);
}

#[test]
fn thirty_steps_stay_within_a_budget_of_five_and_the_latest_are_what_is_kept() {
    let mut steps = vec![Mix::plain(0, 0, 1); 30];
    let mut cache = Cache::with_budget(5 * GRID_BYTES);
    assert_eq!(evaluate(&build_of(&steps, 0.0, &[0]), &mut cache).1.len(), 30);
    steps[27].amount = 2;
    assert_eq!(evaluate(&build_of(&steps, 0.0, &[0]), &mut cache).1, ["27", "28", "29"]);
    assert_eq!(cache.size_bytes(), 5 * GRID_BYTES);
}

#[test]
#[should_panic(expected = "`sly` has not declared that it reads")]
fn an_operator_cannot_read_what_it_has_not_declared() {
    #[derive(Hash)]
    struct Sly;

    impl Operator for Sly {
        fn access(&self) -> Access {
            Access::changing(FIELDS[0].clone(), Reach::Point)
        }

        fn run(&self, _: &Domain, fields: &mut Fields, _: &Job) -> Result<()> {
            fields.read(&FIELDS[1]).map(drop)
        }
    }

    let mut graph = Graph::default();
    graph.steps.push(Node::new("sly", "sly", Sly));
    evaluate(&BuildRequest { graph: Arc::new(graph), ..build_of(&[], 0.0, &[0]) }, &mut Cache::default());
}
