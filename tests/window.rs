//! The real window on a display of its own, driven by keys and mouse, and judged by its pixels.

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use image::{Rgb, RgbImage};

use crate::support::{PATIENCE, Project, Running, elevation, glowing, scene_of};

const MIDDLE: [u32; 2] = [475, 360];
/// An empty part of the menu bar, which a prompt dims.
const BAR: (u32, u32) = (1000, 4);
const TIMELINE_Y: u32 = 684;
const KEEP_X: u32 = 718;
const BLACK: Rgb<u8> = Rgb([0; 3]);
const GREY: Rgb<u8> = Rgb([0x80; 3]);
const RED: Rgb<u8> = Rgb([0xff, 0, 0]);
const GREEN: Rgb<u8> = Rgb([0, 0xff, 0]);
const BLUE: Rgb<u8> = Rgb([0, 0, 0xff]);
/// `SLIDER`, `CODE` and `PANEL` are colours of the panels' theme.
const SLIDER: Rgb<u8> = Rgb([0x3d, 0x7a, 0x9e]);
const CODE: Rgb<u8> = Rgb([0x17, 0x19, 0x1d]);
const PANEL: Rgb<u8> = Rgb([0x22, 0x25, 0x2a]);

struct Display {
    _server: Running,
    name: String,
    folder: Project,
}

impl Display {
    fn new() -> Self {
        let folder = Project::empty();
        let mut xvfb = Command::new("Xvfb");
        let server = Running::start(
            xvfb.args("-displayfd 1 -noreset -nolisten tcp -screen 0 1280x720x24 -fbdir".split(' '))
                .arg(folder.path("")),
        );
        Self { name: format!(":{}", server.line()), _server: server, folder }
    }

    fn open(&self, project: &Project, words: &str) -> Running {
        self.start(&mut project.command(words))
    }

    /// Starts the editor and waits for its panels. Its layout, drafts and autosaves go to the display's folder.
    fn start(&self, command: &mut Command) -> Running {
        self.wait_for("an empty screen", |screen| screen[BAR] == BLACK);
        let xdg_folders = ["XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, self.folder.path("")));
        let editor = Running::start(command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY").envs(xdg_folders));
        // Wine leaves room for a title bar.
        self.wait_for("a window", |screen| (0..40).any(|y| screen[(BAR.0, y)] != BLACK));
        // With no window manager, nothing else places the window or gives it the keyboard.
        self.input("search --onlyvisible --name Talweg windowmove 0 0 windowfocus");
        self.wait_for("the panels", |screen| screen[BAR] != BLACK);
        editor
    }

    fn input(&self, words: &str) {
        self.xdotool(&words.split(' ').collect::<Vec<_>>());
    }

    fn xdotool(&self, words: &[&str]) {
        let status = Command::new("xdotool").args(words).env("DISPLAY", &self.name).status();
        assert!(status.is_ok_and(|status| status.success()), "xdotool {words:?}");
    }

    /// Reads the screen from Xvfb's XWD file, which ends with the pixels.
    fn screen(&self) -> RgbImage {
        let file = std::fs::read(self.folder.path("Xvfb_screen0")).expect("Xvfb is running");
        let pixels = file[file.len() - 1280 * 720 * 4..].as_chunks::<4>().0;
        RgbImage::from_fn(1280, 720, |x, y| {
            let [blue, green, red, _] = pixels[(y * 1280 + x) as usize];
            Rgb([red, green, blue])
        })
    }

    #[track_caller]
    fn wait_for(&self, what: &str, condition: impl Fn(&RgbImage) -> bool) {
        let start = Instant::now();
        while !condition(&self.screen()) {
            if start.elapsed() > PATIENCE {
                let path = format!("{}/window.png", env!("CARGO_TARGET_TMPDIR"));
                panic!("never saw {what}; the screen is in {path} ({:?})", self.screen().save(&path));
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    #[track_caller]
    fn wait_for_prompt(&self, is_open: bool) {
        self.wait_for(if is_open { "a prompt" } else { "no prompt" }, |screen| (screen[BAR] != PANEL) == is_open);
    }

    /// Opens a prompt with `keys`, and gives it a path.
    #[track_caller]
    fn answer(&self, keys: &str, path: &Path) {
        self.input(&format!("key {keys}"));
        self.wait_for_prompt(true);
        self.wait_for("the path selected", |screen| count_of(SLIDER, screen, 420..860, 150..570) > 300);
        self.input(&format!("type {}", path.display()));
        self.input("key Return");
        self.wait_for_prompt(false);
    }

    /// Drags the inspector's first slider to its top.
    fn max_out_slider(&self) {
        let row = |screen: &RgbImage| (290..720).find(|&y| screen[(1074, y)] == SLIDER).map(|y| y + 3);
        self.wait_for("a slider", |screen| row(screen).is_some());
        let y = row(&self.screen()).expect("it has just been seen");
        self.input(&format!("mousemove 1100 {y} sleep 0.5 mousedown 1"));
        self.wait_for("the slider held", |screen| screen[(1100, y - 7)] != PANEL);
        self.input(&format!("mousemove 1260 {y}"));
        self.wait_for("the slider full", |screen| screen[(1160, y)] == SLIDER);
        // Where the pointer goes once it has let go must not count, however soon it gets there.
        self.input("mouseup 1 mousemove 600 400");
    }

    /// Whether any file that the editor keeps for itself in `folder` has this text.
    fn keeps(&self, folder: &str, text: &str) -> bool {
        let files = std::fs::read_dir(self.folder.path("talweg").join(folder)).into_iter().flatten().flatten();
        // A hidden file is a write in flight, which a kill would lose.
        let mut files = files.filter(|file| !file.file_name().to_string_lossy().starts_with('.'));
        files.any(|file| std::fs::read_to_string(file.path()).is_ok_and(|content| content.contains(text)))
    }

    #[track_caller]
    fn wait_for_middle(&self, colour: Rgb<u8>) {
        self.wait_for(&format!("{colour:?} in the middle"), |screen| screen[MIDDLE.into()] == colour);
    }
}

fn count_of(colour: Rgb<u8>, screen: &RgbImage, xs: Range<u32>, ys: Range<u32>) -> usize {
    xs.map(|x| ys.clone().filter(|&y| screen[(x, y)] == colour).count()).sum()
}

/// Whether there is pink text where diagnostics go.
fn shows_error(screen: &RgbImage) -> bool {
    let is_pink =
        |Rgb([red, green, blue]): Rgb<u8>| red > 200 && (90..150).contains(&green) && (90..150).contains(&blue);
    (20..200).any(|x| (60..95).any(|y| is_pink(screen[(x, y)])))
}

/// Ridged land whose middle is at `lift`, over a sea at 0. It is coloured grey, red above 5 m, and blue where it has worn.
fn project() -> Project {
    let project = Project::empty();
    let entities = r#"        // Keep me.
        (name: "terrain", terrain: (size: 100, resolution: 65), shader: "colour.wgsl"),
        (name: "ground", layer: (), shader: "elevation.wgsl"),
        (name: "erosion", droplets: (droplets: 1500, life: 24, radius: 0)),
        (name: "sea", sea: (), shader: "water.wgsl"),
        (name: "sky", sky: (intensity: 0, ambient: 1)),
        (name: "sun", enabled: false, sun: ()),
        (name: "camera", camera: (elevation: 90, azimuth: 180, distance: 200, tone_mapping: "none")),"#;
    project.write("scene.ron", scene_of(entities));
    let hills = elevation("lift + max(abs(p.pos.x) - 25.0, 0.0) * (0.5 + 0.2 * sin(p.pos.y))");
    project.write("elevation.wgsl", format!("/// @range(-5, 10)\nvar<private> lift: f32 = 2.0;\n{hills}"));
    let paint = "select(select(grey, vec3f(1.0, 0.0, 0.0), s.height > 5.0), vec3f(0.0, 0.0, 1.0), s.wear > 0.2 && abs(s.pos.x) > 25.0)";
    project.write("colour.wgsl", format!("/// @colour(#808080)\nvar<private> grey: vec3f;\n{}", glowing(paint)));
    project.write("water.wgsl", "fn water(w: WaterPoint) -> Water { var s = clear_water(); s.opacity = 1.0; s.tint = vec3f(0.0, 0.0, 1.0); return s; }");
    project
}

fn is_mostly(screen: &RgbImage, channel: usize) -> bool {
    let Rgb(colour) = screen[MIDDLE.into()];
    (0..3).all(|other| if other == channel { colour[other] > 220 } else { colour[other] < 30 })
}

#[test]
fn edit_each_shader_break_one_mend_it_tune_save_and_reopen() {
    let display = Display::new();
    let project = project();
    let mut editor = display.open(&project, ". --backend gpu");
    display.wait_for_middle(GREY);
    display.wait_for("erosion", |screen| screen.pixels().filter(|&&pixel| pixel == BLUE).count() > 2000);

    project.replace("colour.wgsl", "#808080", "#00ff00");
    display.wait_for_middle(GREEN);
    project.replace("elevation.wgsl", "lift +", "lift - 9.0 +");
    display.wait_for("blue water", |screen| is_mostly(screen, 2));
    project.replace("water.wgsl", "vec3f(0.0, 0.0, 1.0)", "vec3f(1.0, 0.0, 0.0)");
    display.wait_for("red water", |screen| is_mostly(screen, 0));
    project.replace("elevation.wgsl", "lift - 9.0 +", "lift +");
    display.wait_for_middle(GREEN);

    let good = project.read("colour.wgsl");
    for broken in [good.replace("return", "retrun"), good.replace("return", "loop { m.roughness += s.slope; } return")]
    {
        project.write("colour.wgsl", broken);
        display.wait_for("an error over the last good picture", |screen| {
            shows_error(screen) && screen[MIDDLE.into()] == GREEN
        });
        project.write("colour.wgsl", &good);
        display.wait_for("no error", |screen| !shows_error(screen));
    }

    let before = project.read("scene.ron");
    display.max_out_slider();
    display.wait_for_middle(RED);
    display.input("key ctrl+s");
    display.wait_for("the scene saved", |_| project.read("scene.ron") != before);
    let tuned = r#"shader: "elevation.wgsl", parameters: {"lift": 10})"#;
    assert_eq!(project.read("scene.ron"), before.replace(r#"shader: "elevation.wgsl")"#, tuned));

    project.replace("scene.ron", "sea: ()", "sea: (level: 30)");
    project.replace("water.wgsl", "vec3f(1.0, 0.0, 0.0)", "vec3f(0.0, 1.0, 0.0)");
    display.wait_for("the sea raised", |screen| is_mostly(screen, 1));
    project.replace("scene.ron", "level: 30", "");
    display.wait_for_middle(RED);
    display.input("key ctrl+q");
    assert!(editor.child.wait().unwrap().success());

    let _editor = display.open(&project, ".");
    display.wait_for_middle(RED);
}

#[test]
fn paint_into_a_live_solver_play_scrub_back_and_keep() {
    let display = Display::new();
    let project = project();
    project.replace(
        "scene.ron",
        r#"(name: "sea""#,
        r#"(name: "sand", solver: (steps: 0, dt: 0.1, live: true), shader: "sand.wgsl"), (name: "sea""#,
    );
    project.write(
"sand.wgsl",
"struct State { seeded: f32, height: f32 }
fn start(c: Cell) -> State { return State(0.0, c.below); }
fn update(c: Cell) -> State { let s = state_at(0, 0); return State(s.seeded, min(s.height + s.seeded, c.below + 6.0)); }",
);
    let _editor = display.open(&project, ". --no-erosion");
    display.wait_for_middle(GREY);
    display.input(
        "key 0 sleep 0.5 mousemove 475 360 sleep 0.5 mousedown 1 sleep 0.5 mouseup 1 mousemove 300 200 key space",
    );
    display.wait_for_middle(RED);

    let scrub_to = |x: u32| {
        display.input(&format!(
            "mousemove 400 {TIMELINE_Y} mousedown 1 sleep 0.3 mousemove {x} {TIMELINE_Y} sleep 0.3 mouseup 1"
        ))
    };
    scrub_to(20);
    display.wait_for_middle(GREY);
    scrub_to(940);
    display.wait_for_middle(RED);

    display.input(&format!("mousemove {KEEP_X} 12 sleep 0.3 click 1"));
    display.wait_for("the land kept", |_| display.keeps("autosaves", "simulated.exr"));
    display.input("key ctrl+s");
    display.wait_for("the scene saved", |_| project.read("scene.ron").contains("simulated.exr"));
    assert_eq!(project.export("--no-erosion").at(32, 32), 8.0);
    display.wait_for_middle(RED);
}

#[test]
fn a_broken_scene_opens_recovers_and_survives_any_window_size() {
    let display = Display::new();
    let project = project();
    project.replace("scene.ron", "sea: ()", "see: ()");
    let mut editor = display.open(&project, ".");
    display.wait_for("an error", shows_error);
    project.replace("scene.ron", "see: ()", "sea: ()");
    display.wait_for_middle(GREY);
    for change in ["windowsize 1 1", "windowsize 5000 3000", "windowunmap", "windowmap", "windowsize 700 400"] {
        display.input(&format!("search --name Talweg {change} sleep 1"));
    }
    display.wait_for("a small window", |screen| screen[(185, 200)] == GREY && screen[(900, 4)] != PANEL);
    assert!(editor.child.try_wait().unwrap().is_none());

    drop(editor);
    let _editor = display.start(project.command(".").env("WINIT_X11_SCALE_FACTOR", "2"));
    display.input("search --name Talweg windowsize 1280 800");
    display.wait_for("panels twice as wide", |screen| screen[(310, 420)] == GREY && screen[(626, 420)] == PANEL);
}

#[test]
fn save_as_and_open_go_by_typed_paths() {
    let display = Display::new();
    let other = project();
    let project = project();
    other.replace("colour.wgsl", "#808080", "#00ff00");
    let _editor = display.open(&project, ".");
    display.wait_for_middle(GREY);
    display.answer("ctrl+shift+s", &project.path("copy"));
    project.replace("copy/colour.wgsl", "#808080", "#0000ff");
    display.wait_for_middle(BLUE);
    display.answer("ctrl+o", &other.path(""));
    display.wait_for_middle(GREEN);
}

#[test]
fn keys_that_pile_up_in_a_slow_frame_go_where_they_were_meant_to() {
    let display = Display::new();
    let project = project();
    let editor = display.open(&project, ". --no-erosion");
    let while_stopped = |words: &str| {
        crate::support::signal(&editor.child, "STOP");
        display.input(words);
        crate::support::signal(&editor.child, "CONT");
    };
    display.wait_for_middle(GREY);
    while_stopped("key F2 h i l l Return ctrl+s");
    display.wait_for("the new name saved", |_| project.read("scene.ron").contains(r#"(name: "hill", layer"#));

    display.input("key F3");
    display.wait_for("the code", |screen| count_of(CODE, screen, 840..1260, 540..680) > 40_000);
    display.input("mousemove 1100 600 sleep 1 click 1 sleep 1 key ctrl+a");
    display.wait_for("the code selected", |screen| count_of(SLIDER, screen, 850..1260, 290..580) > 5000);
    while_stopped("key ctrl+End Return c o n s t space a equal s m o o t h s t Tab ctrl+s");
    display.wait_for("the completion saved", |_| project.read("elevation.wgsl").contains("a=smoothstep"));
    while_stopped("key F3 3");
    display.wait_for("a brush", |screen| count_of(SLIDER, screen, 600..900, 28..50) > 100);
}

#[test]
fn start_edit_code_tune_sculpt_undo_save_die_recover_and_export() {
    let display = Display::new();
    let project = Project::empty();
    let editor = display.open(&project, "--no-erosion --set terrain.resolution=65 --set trees.enabled=false");
    display.wait_for("the start screen", |screen| count_of(PANEL, screen, 0..1280, 0..10) == 0);
    display.input("mousemove 452 151 sleep 1 click 1");
    display.wait_for_prompt(false);

    display.input("key F3");
    display.wait_for("the code", |screen| count_of(CODE, screen, 840..1260, 540..680) > 40_000);
    display.input("mousemove 1100 600 sleep 1 click 1 sleep 1 key ctrl+a");
    display.wait_for("the code selected", |screen| count_of(SLIDER, screen, 850..1260, 290..580) > 5000);
    display.xdotool(&[
        "type",
        "/// @range(0, 100)\rvar<private> lift: f32 = 70.0;\rfn elevation(p: Point) -> f32 { return lift; }",
    ]);
    display.input("key ctrl+s");
    display.wait_for("the code saved", |_| display.keeps("drafts/blank", "return lift; }"));
    display.input("key F3");
    // The template's own slider is only a quarter full.
    display.wait_for("the new slider", |screen| screen[(1120, 455)] == SLIDER);
    display.max_out_slider();
    display.wait_for("the value autosaved", |_| display.keeps("autosaves", r#"lift\": 100"#));

    let stroke = |key: &str, x: u32, brush: &str| {
        display.input(&format!("key {key} mousemove {x} 400"));
        display.wait_for("a brush", |screen| count_of(SLIDER, screen, 600..900, 28..50) > 100);
        display.input("sleep 1 mousedown 1 sleep 0.5 mousemove_relative 40 0 sleep 0.5 mouseup 1");
        display.wait_for("the stroke autosaved", |_| display.keeps("autosaves", brush));
    };
    stroke("3", 350, "raise");
    stroke("5", 350, "smooth");
    display.input("key ctrl+z");
    display.answer("ctrl+s", &project.path("work"));
    display.wait_for("the scene saved", |_| project.path("work/scene.ron").exists());
    assert!(project.read("work/scene.ron").contains("raise") && !project.read("work/scene.ron").contains("smooth"));
    stroke("4", 550, "lower");
    drop(editor);

    let _editor = display.open(&project, "work");
    display.wait_for_prompt(true);
    display.input("key Return");
    display.wait_for_prompt(false);
    display.answer("ctrl+e", &project.path("game"));
    display.wait_for("the export", |_| project.path("game/import.txt").exists());
    let [low, high] =
        ["low", "high"].map(|end| project.json("game/import.json")["maps"]["height"][end].as_f64().unwrap());
    let saved = project.read("work/scene.ron");
    assert!(low < 97.0 && high > 103.0 && !saved.contains("lower"), "{low} to {high} from {saved}");
}

#[test]
fn recovered_work_is_saved_along_with_what_another_program_changed_after_the_kill() {
    let display = Display::new();
    let project = project();
    let editor = display.open(&project, ". --no-erosion");
    display.wait_for_middle(GREY);
    display.max_out_slider();
    display.wait_for("the value autosaved", |_| display.keeps("autosaves", r#"lift\": 10"#));
    drop(editor);
    project.replace("scene.ron", "life: 24", "life: 25");

    let _editor = display.open(&project, ". --no-erosion");
    display.wait_for_prompt(true);
    display.input("key Return");
    display.wait_for_middle(RED);
    display.input("key ctrl+s");
    display.wait_for("the scene saved", |_| project.read("scene.ron").contains(r#""lift": 10"#));
    assert!(project.read("scene.ron").contains("life: 25"));
}

#[test]
fn the_editor_outlives_its_device_with_unsaved_edits_and_their_history() {
    let display = Display::new();
    let project = project();
    project.replace("scene.ron", "// Keep me.", r#"(name: "spring", spring: (position: (40, 40))),"#);
    let before = project.read("scene.ron");
    let mut editor = display.start(&mut project.on_failing_driver("."));
    display.wait_for_middle(GREY);
    display.max_out_slider();
    display.wait_for_middle(RED);
    // Each loss comes in another place: the panels' frame, a bake, or the picture.
    let mut paint = "vec3f(1.0, 0.0, 0.0), s.height";
    for (after, next, colour) in [
        (0, "vec3f(0.0, 1.0, 0.0), s.height", GREEN),
        (1, "vec3f(0.0, 0.0, 1.0), s.height", BLUE),
        (2, "vec3f(1.0, 0.0, 0.0), s.height", RED),
        (5, "vec3f(0.0, 1.0, 0.0), s.height", GREEN),
    ] {
        project.lose_device(after);
        project.replace("colour.wgsl", paint, next);
        paint = next;
        display.wait_for_middle(colour);
        assert!(!project.path("trigger").exists());
    }
    display.input("key ctrl+s");
    display.wait_for("the scene saved", |_| project.read("scene.ron").contains(r#""lift": 10"#));
    display.input("key ctrl+z");
    display.wait_for_middle(GREY);
    display.input("key ctrl+s");
    display.wait_for("the edit undone", |_| project.read("scene.ron") == before);
    display.input("key ctrl+q");
    assert!(editor.child.wait().unwrap().success());
}

#[test]
fn a_draft_that_another_program_has_changed_is_asked_about_and_never_deleted() {
    let display = Display::new();
    let project = Project::empty();
    let mut editor = display.open(&project, "--no-erosion --set terrain.resolution=65 --set trees.enabled=false");
    display.wait_for("the start screen", |screen| count_of(PANEL, screen, 0..1280, 0..10) == 0);
    display.input("mousemove 452 151 sleep 1 click 1");
    display.wait_for_prompt(false);
    let drafts = &display.folder;
    let shader = "talweg/drafts/blank/elevation.wgsl";
    display.wait_for("the untouched showcase gone", |_| !drafts.path("talweg/drafts/alpine").exists());
    drafts.write(shader, elevation("42.0"));
    display.input("key ctrl+q");
    display.wait_for_prompt(true);
    // The prompt's buttons are Save, Discard and Cancel.
    display.input("sleep 1 key Tab sleep 0.5 key Tab sleep 0.5 key space");
    assert!(editor.child.wait().unwrap().success());
    assert!(drafts.read(shader) == elevation("42.0") && drafts.read("talweg/layout.ron").contains("drafts/blank"));
}

#[test]
fn the_panels_answer_and_the_editor_quits_while_the_driver_compiles() {
    // This function is within the shader limit, and some twenty seconds of work for lavapipe.
    let slow = "fn slow(x: f32) -> f32 { var a: array<f32, 700>; let i = u32(abs(x)) % 700u; a[i] = x; return a[i * 7u % 700u]; }";
    for (file, from, to) in [
        ("elevation.wgsl", "lift +", "lift + 6.0 + 1e-9 * slow(p.pos.x) +"),
        ("colour.wgsl", "s.height > 5.0", "slow(s.pos.x) < 1e9"),
    ] {
        let display = Display::new();
        let project = project();
        let mut editor = display.start(project.command(". --backend gpu").env("MESA_SHADER_CACHE_DISABLE", "true"));
        display.wait_for_middle(GREY);
        project.write(file, format!("{}\n{slow}", project.read(file).replace(from, to)));
        display.input("sleep 2 key F1");
        display.wait_for_prompt(true);
        display.input("key Escape");
        display.wait_for_prompt(false);
        assert_eq!(display.screen()[MIDDLE.into()], GREY, "the panels waited for {file}, which turns the land red");
        display.input("key ctrl+q");
        assert!(editor.child.wait().unwrap().success());
    }
}

/// `cargo xtask platforms` names the program that it has built for Windows, and has set Wine up.
#[test]
#[ignore = "needs Wine"]
fn under_wine_the_editor_follows_saves_autosaves_and_recovers() {
    let display = Display::new();
    let project = project();
    let variable = |name| std::env::var(name).expect("`cargo xtask platforms` sets it");
    let wine = |program: &str, words: &str| {
        let mut command = Command::new("wine");
        command.arg(program).args(words.split(' ')).current_dir(project.path("")).env("DISPLAY", &display.name);
        command
    };
    let user_folders = Path::new(&variable("WINEPREFIX")).join("drive_c/users").read_dir().unwrap().flatten();
    let autosaves = user_folders
        .map(|user| user.path().join("AppData/Local"))
        .find(|path| path.exists())
        .unwrap()
        .join("talweg/autosaves");
    _ = std::fs::remove_dir_all(&autosaves);
    let open = || display.start(&mut wine(&variable("TALWEG_EXE"), "."));

    let editor = open();
    display.wait_for_middle(GREY);
    project.replace("colour.wgsl", "#808080", "#00ff00");
    display.wait_for_middle(GREEN);
    display.max_out_slider();
    display.wait_for_middle(RED);
    display.wait_for("the value autosaved", |_| display.keeps(&autosaves.to_string_lossy(), r#"lift\": 10"#));
    drop(editor);

    let mut editor = open();
    display.wait_for_prompt(true);
    display.input("key Return");
    display.wait_for_middle(RED);
    display.input("key ctrl+s");
    display.wait_for("the scene saved", |_| project.read("scene.ron").contains(r#""lift": 10"#));
    display.input("key ctrl+q");
    assert!(editor.child.wait().unwrap().success());
}

/// KWin, which has fractional scales, runs as a window on the display and so gets its keys and its pointer.
#[test]
#[ignore = "needs KWin"]
fn under_wayland_the_editor_is_sharp_and_takes_input_at_any_scale() {
    for scale in [1.0_f32, 1.5, 2.0] {
        let display = Display::new();
        let project = project();
        let [width, height] = [1280.0, 720.0].map(|pixels: f32| (pixels / scale).round());
        let mut compositor = Command::new("kwin_wayland");
        compositor.args(format!("--x11-display {} --width {width} --height {height} --scale {scale} --socket own --no-lockscreen --no-global-shortcuts", display.name).split(' '));
        let xdg_folders =
            ["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, display.folder.path("")));
        display.folder.write("kwinrulesrc", "[General]\ncount=1\n[1]\nfullscreen=true\nfullscreenrule=2\n");
        let _compositor = Running::start(
            compositor.env("KWIN_COMPOSE", "Q").env("DBUS_SESSION_BUS_ADDRESS", "disabled:").envs(xdg_folders.clone()),
        );
        display.wait_for("the compositor", |_| display.folder.path("own").exists());
        let mut editor =
            Running::start(project.command(".").env("WAYLAND_DISPLAY", "own").env_remove("DISPLAY").envs(xdg_folders));

        // The right-hand dock is 330 points wide, and the land is in the middle of the rest.
        let edge = 1280 - (330.0 * scale) as u32;
        let picture = ((1280.0 - 330.0 * scale) as u32 / 2, 370);
        display.wait_for("the land", |screen| screen[picture] == GREY);
        display
            .wait_for("the dock's edge", |screen| screen[(edge + 4, 400)] == PANEL && screen[(edge - 2, 400)] != PANEL);
        project.replace("colour.wgsl", "#808080", "#00ff00");
        display.wait_for("the save", |screen| screen[picture] == GREEN);
        display.input(&format!("mousemove {0} {1} sleep 0.5 click 1 sleep 0.5", 90.0 * scale, 37.0 * scale));
        display.wait_for("the raise tool", |screen| screen[((80.0 * scale) as u32, (37.0 * scale) as u32)] == SLIDER);
        display.screen().save(format!("{}/wayland-{scale}.png", env!("CARGO_TARGET_TMPDIR"))).unwrap();
        display.input("key ctrl+q");
        assert!(editor.child.wait().unwrap().success());
    }
}
