//! Mutated input for each parser that is Talweg's own. None may panic, abort or hang.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use talweg_core::{FileContent, Key, text};
use talweg_formats::Dem;
use talweg_platform::threads;
use talweg_scene::components::Heightmap;
use talweg_scene::schema::{ComponentKind, Shape};
use talweg_scene::{Change, Edit, Role, Scene, Setting, Slot, Value};
use talweg_scene_file::SceneFile;
use talweg_shader::{Library, ShaderSources, UserShader};

use super::{Dice, is_soaking};
use crate::support::{PATIENCE, Project};

const SOAK: Duration = Duration::from_secs(300);
const SHORT_CASES: usize = 400;
const EVERYTHING: &str = include_str!("../frozen/v1/everything/scene.ron");

/// Tokens that parsers trip on, separated by spaces.
const AWKWARD: &str = "( ) [ ] { } , : :: ; \" ' \\ /* */ // /// @ # . - _ r#\" \n \r\n \r \t \0 é \u{feff} \u{2028} 😀 0 -1 1e39 1e-45 NaN inf \
    4294967296 99999999999999999999 0x true None Some( ()";

fn mutated(seed: &str, words: &[&str], dice: &mut Dice) -> Vec<u8> {
    let mut bytes = seed.as_bytes().to_vec();
    for _ in 0..=dice.below(3) {
        let at = dice.below(bytes.len() + 1);
        let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric();
        let word = at - bytes[..at].iter().rev().take_while(is_in_word).count()
            ..at + bytes[at..].iter().take_while(is_in_word).count();
        let stretch = at..(at + dice.below(40)).min(bytes.len());
        let (range, replacement) = match dice.below(10) {
            0 => (stretch, Vec::new()),
            1 => (at..at, bytes[stretch].repeat(*dice.pick(&[1, 2, 200]))),
            2 => (at..(at + 1).min(bytes.len()), vec![dice.below(256) as u8]),
            3 => (at..at, seed.as_bytes().iter().copied().skip(dice.below(seed.len())).take(dice.below(60)).collect()),
            4 | 5 => (word, dice.pick(words).as_bytes().to_vec()),
            _ => (at..at, dice.pick(words).as_bytes().to_vec()),
        };
        bytes.splice(range, replacement);
    }
    bytes
}

/// Feeds mutations of `seeds` to `accepts`, which returns whether the input was valid. An input that panics or hangs
/// is saved in the target folder.
fn fuzz(
    name: &'static str,
    seeds: &'static [&str],
    keywords: &'static str,
    accepts: impl Fn(&[u8], &mut Dice) -> bool + Send + 'static,
) {
    let (sender, cases) = mpsc::sync_channel(0);
    let worker = threads::spawn(name, move || {
        let start = Instant::now();
        let mut dice = Dice(4);
        let words = AWKWARD.split(' ').chain(keywords.split(' ')).collect::<Vec<_>>();
        let mut tried = 0;
        let mut accepted = 0;
        while if is_soaking() { start.elapsed() < SOAK } else { tried < SHORT_CASES } {
            let seed = *dice.pick(seeds);
            let input = mutated(seed, &words, &mut dice);
            _ = sender.send(input.clone());
            tried += 1;
            accepted += usize::from(accepts(&input, &mut dice));
        }
        (tried, accepted)
    });
    let mut last_input = Vec::new();
    let failure_path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.find"));
    let end = loop {
        match cases.recv_timeout(PATIENCE) {
            Ok(input) => last_input = input,
            Err(end) => break end,
        }
    };
    let counts = match end {
        RecvTimeoutError::Disconnected => worker.join().ok(),
        RecvTimeoutError::Timeout => None,
    };
    let Some((tried, accepted)) = counts else {
        panic!(
            "a panic or a hang; the input is in {} ({:?})",
            failure_path.display(),
            std::fs::write(&failure_path, last_input)
        )
    };
    println!("{name}: {tried} inputs, of which {accepted} were valid");
    assert!(accepted > 0 && accepted < tried);
}

fn shader_of(project: &Project, bytes: &[u8], role: Role) -> Option<UserShader> {
    let mut files = talweg_platform::files();
    let content = FileContent { path: project.path("root.wgsl"), bytes: bytes.into(), key: Key::of_bytes(bytes) };
    let sources =
        ShaderSources::read(&mut files, &Library::EMBEDDED, &content).ok()?.for_role(&mut files, role).ok()?;
    let shader = UserShader::new(sources, role).ok()?;
    for parameter in &shader.parameters {
        _ = parameter.encode(&parameter.default, &mut Vec::new());
    }
    shader.in_pass(&mut files, role.pass).and_then(|linked| linked.check()).ok()?;
    Some(shader)
}

#[test]
fn imports() {
    const SEEDS: &[&str] = &[
        "import talweg::shape::{fade as f, band};\nimport super::lib::a;\nfn elevation(p: Point) -> f32 { return f(0.0, 1.0, a::X); }",
        "import talweg::{hash, shape::{terrace}};\nimport super::lib::{a::{X}, b::Y};\nfn elevation(p: Point) -> f32 { loop { break; } return X + super::lib::b::Y; }",
    ];
    let project = Project::empty();
    project.write("lib/a.wgsl", "import super::b::{Y};\nconst X = Y;");
    project.write("lib/b.wgsl", "import super::a;\nconst Y = 1.0;");
    fuzz(
        "imports",
        SEEDS,
        "import super talweg package as * a b lib root contract state fn struct enable alias var loop",
        move |bytes, _| shader_of(&project, bytes, Role::ELEVATION).is_some(),
    );
}

#[test]
fn hints() {
    const SEEDS: &[&str] = &[
        "/// Tip. @range(0, 1e3) @group(\"A, b\")\nvar<private> a: vec2f = vec2f(1.0);\n/// @choice(x, y)\nvar<private> b: u32 = 1u;\n/// @toggle\nvar<private> c: bool;\nfn elevation(p: Point) -> f32 { return a.x; }",
        "/// @colour(#85d534)\nvar<private> a: vec3f;\n/// @texture(\"a.png\", data)\nvar b: texture_2d<f32>;\n/// @map(m)\nvar c: texture_2d<f32>;\nfn elevation(p: Point) -> f32 { return a.x; }",
        "/// @gradient(#000, 0.5 #ff0000, #fff)\nvar<private> a: Gradient;\n/// @curve(0, 0.2 3, 1)\nvar<private> b: Curve;\nfn elevation(p: Point) -> f32 { return curve_at(b, 0.5); }",
    ];
    let project = Project::empty();
    let words = "@range( @toggle @choice( @color( @group( @map( @gradient @curve Curve Gradient i32 bool vec4u const array<f32,2>";
    fuzz("hints", SEEDS, words, move |bytes, _| shader_of(&project, bytes, Role::ELEVATION).is_some());
}

#[test]
fn solvers_and_agents() {
    const SEEDS: &[&str] = &[
        include_str!("../../shaders/starters/solver.wgsl"),
        include_str!("../../shaders/starters/agents.wgsl"),
        include_str!("../../shaders/defaults/solver.wgsl"),
        include_str!("../../shaders/defaults/agents.wgsl"),
        include_str!("../../scenes/life/life.wgsl"),
        include_str!("../../scenes/trails/walkers.wgsl"),
    ];
    let project = Project::empty();
    let words = "State Agent Cell struct start update height position f32 u32 vec2f vec3f bool array<f32,99> loop fn";
    fuzz("processes", SEEDS, words, move |bytes, _| {
        [Role::SOLVER, Role::AGENTS].into_iter().any(|role| shader_of(&project, bytes, role).is_some())
    });
}

/// Asserts that `scene`, saved over `file`, reopens as the same scene.
fn assert_round_trips(file: &SceneFile, scene: &Scene) {
    let saved =
        file.rewritten(scene).and_then(|bytes| SceneFile::parse(file.path(), &bytes, &talweg_platform::storage()));
    assert_eq!(saved.map(|(_, reopened)| reopened.edits_since(scene)), Ok(Vec::new()));
}

#[test]
fn scene_patching() {
    const SEEDS: &[&str] = &[
        EVERYTHING,
        "Scene(version:1,entities:[/* a */(name:\"a\",sea:Sea(level:1/* b */,),// c\nparameters:{\"x\":(1,/* d */2)}),(name:r#\"b\"#,sculpt:(strokes:[(\"raise\",1,2,(3,4))]))])",
        "(\r\n  version: 3,\r\n  entities: [\r\n    (name: \"a\", layer: (), parameters: {}), // x\r\n    (\r\n      name: \"b\",\r\n      sun: (color: \"#fff\")\r\n    )\r\n  ]\r\n)",
    ];
    fuzz(
        "scenes",
        SEEDS,
        "name enabled:false, \"a/b\" parameters:{}, /*x*/ /*/*x*/*/ //x\n #![enable(implicit_some)] sea sun colour",
        |bytes, dice| {
            let Ok((file, mut scene)) = SceneFile::parse(Path::new("scene.ron"), bytes, &talweg_platform::storage())
            else {
                return false;
            };
            for _ in 0..=dice.below(4) {
                let entities: Vec<_> = scene.entities().collect();
                let entity = *dice.pick(&entities);
                let slot = dice.pick(&scene.slots(entity)).clone();
                let index = dice.below(entities.len());
                let change = match dice.below(8) {
                    0 => Change::Remove,
                    1 => Change::Move(index),
                    2 => Change::Rename("n/*ew".to_owned()),
                    3 => Change::Add(dice.pick::<&_>(ComponentKind::all()), index),
                    4 => Change::Set(Slot::Parameter("x".to_owned()), Some("a//b".into())),
                    6 => Change::Attach(dice.pick::<&_>(ComponentKind::all())),
                    7 => Change::Detach(dice.pick::<&_>(&Vec::from_iter(scene.kinds(entity).iter()))),
                    5 => Change::Set(slot, Some(Value::Number(2.0))),
                    _ => Change::Set(slot, None),
                };
                let name = if matches!(change, Change::Add(..)) { scene.free_name("new") } else { scene.name(entity) };
                _ = scene.apply(&[Edit::new(&name, change)]);
            }
            assert_round_trips(&file, &scene);
            true
        },
    );
}

#[test]
fn settings() {
    const SEEDS: &[&str] = &[
        "terrain.size=100x200",
        "sun.sun.color=#fff",
        "road.points=[(0,1),(2,3)]",
        "sea.enabled=false",
        "ground.tones=[(0,\"#123\")]",
        "hand.strokes=[(\"raise\",1,2,(3,4))]",
    ];
    let (file, scene) =
        SceneFile::parse(Path::new("scene.ron"), EVERYTHING.as_bytes(), &talweg_platform::storage()).unwrap();
    fuzz("settings", SEEDS, "= x shader resolution level camera target seed ground", move |bytes, _| {
        let mut scene = scene.clone();
        let mut apply = |setting: Setting| {
            let (slot, value) = setting.meaning(&scene, &[("tones", &Shape::Gradient)])?;
            scene.set(setting.entity(&scene)?.0, &slot, Some(&value))
        };
        let is_valid = text::decode(bytes).parse().and_then(&mut apply).is_ok();
        if is_valid {
            assert_round_trips(&file, &scene);
        }
        is_valid
    });
}

#[test]
fn ascii_grids() {
    const SEEDS: &[&str] = &[
        "ncols 3\nnrows 2\nxllcorner 10\nyllcorner 40\ncellsize 0.001\nNODATA_value -9999\n1 2 -9999\n4.5 5 6\n",
        "NCOLS 2\r\nNROWS 3\r\nXLLCENTER 5e5\r\nYLLCENTER 4e6\r\nDX 30\r\nDY 20\r\n1 2\r\nnan 4\r\n5 6",
    ];
    fuzz("ascii", SEEDS, "ncols nrows cellsize nodata_value dx 16385 16386 3e38 -3e38 90 -9999", |bytes, _| {
        let dem = Dem::decode(
            Path::new("grid.asc"),
            bytes,
            &Default::default(),
            &Heightmap::default(),
            &talweg_platform::storage(),
        );
        dem.inspect(|dem| assert!(dem.values.values().iter().all(|value| value.is_finite()))).is_ok()
    });
}
