//! The real window on a display of its own, driven by keys and mouse, and judged by its pixels.

use std::process::Command;
use std::time::{Duration, Instant};

use image::{Rgb, RgbImage};

use crate::support::{PATIENCE, Project, Running, elevation, glowing, scene_of};

const MIDDLE: [u32; 2] = [475, 360];
const GREY: Rgb<u8> = Rgb([0x80; 3]);
const RED: Rgb<u8> = Rgb([0xff, 0, 0]);
const GREEN: Rgb<u8> = Rgb([0, 0xff, 0]);
const BLUE: Rgb<u8> = Rgb([0, 0, 0xff]);
/// Of the panels' theme.
const SLIDER: Rgb<u8> = Rgb([0x3d, 0x7a, 0x9e]);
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
        let editor = Running::start(project.command(words).env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY"));
        self.wait_for("the panels", |screen| screen[(640, 4)] == PANEL);
        // With no window manager, nothing else gives it the keyboard.
        self.input("search --name Talweg windowfocus");
        editor
    }

    fn input(&self, words: &str) {
        let status = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.name).status();
        assert!(status.is_ok_and(|status| status.success()), "xdotool {words}");
    }

    /// Xvfb keeps its screen in an XWD file, which ends with the pixels.
    fn screen(&self) -> RgbImage {
        let file = std::fs::read(self.folder.path("Xvfb_screen0")).expect("Xvfb is running");
        let pixels = file[file.len() - 1280 * 720 * 4..].as_chunks::<4>().0;
        RgbImage::from_fn(1280, 720, |x, y| {
            let [blue, green, red, _] = pixels[(y * 1280 + x) as usize];
            Rgb([red, green, blue])
        })
    }

    #[track_caller]
    fn wait_for(&self, what: &str, is_so: impl Fn(&RgbImage) -> bool) {
        let start = Instant::now();
        while !is_so(&self.screen()) {
            if start.elapsed() > PATIENCE {
                let path = format!("{}/window.png", env!("CARGO_TARGET_TMPDIR"));
                panic!("never saw {what}; the screen is in {path} ({:?})", self.screen().save(&path));
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    #[track_caller]
    fn wait_for_middle(&self, colour: Rgb<u8>) {
        self.wait_for(&format!("{colour:?} in the middle"), |screen| screen[MIDDLE.into()] == colour);
    }
}

/// Whether there is pink text where diagnostics go.
fn shows_error(screen: &RgbImage) -> bool {
    let is_pink =
        |Rgb([red, green, blue]): Rgb<u8>| red > 200 && (90..150).contains(&green) && (90..150).contains(&blue);
    (20..200).any(|x| (40..70).any(|y| is_pink(screen[(x, y)])))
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
    let (display, project) = (Display::new(), project());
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

    let (screen, before) = (display.screen(), project.read("scene.ron"));
    let slider_row = (0..720).find(|&y| screen[(1074, y)] == SLIDER).unwrap() + 3;
    display.input(&format!("mousemove 1100 {slider_row} sleep 0.5 mousedown 1 sleep 0.5 mousemove 1260 {slider_row}"));
    display.wait_for_middle(RED);
    display.input("mouseup 1 key ctrl+s");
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

    display.wait_for("an empty screen", |screen| screen[(640, 4)] != PANEL);
    let _editor = display.open(&project, ".");
    display.wait_for_middle(RED);
}

#[test]
fn a_broken_scene_opens_recovers_and_survives_any_window_size() {
    let (display, project) = (Display::new(), project());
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
}

#[test]
fn save_as_and_open_go_by_typed_paths() {
    let (display, project, other) = (Display::new(), project(), project());
    other.replace("colour.wgsl", "#808080", "#00ff00");
    let _editor = display.open(&project, ".");
    display.wait_for_middle(GREY);
    let answer = |keys: &str, folder: std::path::PathBuf| {
        display.input(&format!("key {keys}"));
        display.wait_for("a prompt", |screen| screen[(640, 4)] != PANEL);
        display.input(&format!("sleep 1 type {}", folder.display()));
        display.input("key Return");
        display.wait_for("no prompt", |screen| screen[(640, 4)] == PANEL);
    };
    answer("ctrl+shift+s", project.path("copy"));
    project.replace("copy/colour.wgsl", "#808080", "#0000ff");
    display.wait_for_middle(BLUE);
    answer("ctrl+o", other.path(""));
    display.wait_for_middle(GREEN);
}
