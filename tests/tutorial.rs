//! What `docs/tutorial.md` lists, built by the commands that it gives. The panels' tests follow its clicks and keys.

use image::Rgb;

use crate::support::Project;

#[test]
fn the_tutorials_island_shows_its_spring_and_is_exported() {
    let project = Project::empty();
    let blocks = include_str!("../docs/tutorial.md").split("```").skip(1).step_by(2);
    let (scripts, files): (Vec<_>, Vec<_>) =
        blocks.filter_map(|block| block.split_once('\n')).partition(|(language, _)| *language == "sh");
    let commands = scripts.iter().flat_map(|(_, text)| text.lines()).map(|line| line.trim_start_matches("talweg "));
    for command in commands {
        if command != "isle" {
            // A smaller export only saves time.
            project.run(&command.replace("1009", "127")).succeeds();
            continue;
        }
        // `talweg isle` opens the window, where the reader makes these files.
        for (_, text) in &files {
            project.write(&format!("isle/{}", text.lines().next().unwrap().trim_start_matches("// ")), text);
        }
    }
    assert!(["import.txt", "talweg_unreal.py"].iter().all(|name| project.path("game").join(name).exists()));

    // The reader's sea has the template's water shader.
    project.replace("isle/scene.ron", "sea: ()", r#"sea: (), shader: "water.wgsl""#);
    project.run("render isle -o frame.png --size 475x325 --time 0..30 --frames 2").succeeds();
    let [dry, wet] = ["frame_0000.png", "frame_0001.png"].map(|name| project.picture(name));
    let has_turned_white = |(before, after): &(&Rgb<u8>, &Rgb<u8>)| after[2] > before[2].saturating_add(40);
    let white_pixels = dry.pixels().zip(wet.pixels()).filter(has_turned_white).count();
    assert!(white_pixels >= 20, "{white_pixels}");
}
