//! Input past each limit, under a cap on memory; and machines with no adapter or no display.

use crate::support::{Outcome, Project, elevation, scene_of};

/// Caps the address space, most of which goes to the stacks of threads that compile shaders.
const CAP: &str = "ulimit -v 4000000";

#[test]
fn each_limit_is_refused_by_name_under_a_memory_cap() {
    let project = Project::small(&elevation("0.0"), r#"(name: "erosion", fluvial: ()),"#);
    let sparse = |name: &str, bytes: u64| std::fs::File::create(project.path(name)).unwrap().set_len(bytes).unwrap();
    sparse("long.wgsl", (1 << 20) + 1);
    sparse("long.ron", (64 << 20) + 1);
    sparse("vast.r32", 1 << 36);
    project.write(
        "crowded.ron",
        scene_of(&(0..100_001).map(|n| format!("(name: \"{n}\", layer: ()),\n")).collect::<String>()),
    );
    project.write("deep.ron", scene_of(&"[".repeat(1_000_000)));
    project.write("vast.asc", "ncols 1000000\nnrows 1000000\nxllcorner 0\nyllcorner 0\ncellsize 1\n0 0");
    project.write(
        "afloat.ron",
        scene_of(&(0..101).map(|n| format!("(name: \"{n}\", floater: (count: 10000)),\n")).collect::<String>()),
    );
    for (words, limit) in [
        ("export . -o out.r32 --resolution 16386", "16385"),
        ("export . -o out.r32 --resolution 16385", "more memory than is available"),
        ("render . -o out.png --size 65536x9", "65535"),
        ("render . -o out.exr --size 65535x65535", "more memory than is available"),
        ("check long.wgsl", "1 MiB"),
        ("check long.ron", "64 MiB"),
        ("check crowded.ron", "100000"),
        ("check deep.ron", "128"),
        ("info vast.r32", "1536 MiB"),
        ("info vast.asc", "16385"),
        ("simulate afloat.ron --seconds 1", "1000000"),
    ] {
        // The C library reserves address space for each thread, and there is a thread for each core.
        let mut capped = project.limited(CAP, &project.command(words));
        Outcome::of(capped.env("MALLOC_ARENA_MAX", "2").env("LP_NUM_THREADS", "2").env("RAYON_NUM_THREADS", "2"))
            .fails_saying(&[limit]);
    }
}

#[test]
fn with_no_adapter_or_no_display_the_message_says_what_to_do() {
    let project = Project::small(&elevation("0.0"), "");
    let without_drivers = |words| {
        Outcome::of(
            project.command(words).envs(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, "none.json"))),
        )
    };
    for words in ["render . -o out.png", "export . -o out.r32 --backend gpu", "simulate . --seconds 1"] {
        without_drivers(words).fails_saying(&["mesa-vulkan-drivers", "Only pictures"]);
    }
    without_drivers("check .").succeeds();
    Outcome::of(project.command(".").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"))
        .fails_saying(&["cannot open a window", "`talweg render`"]);
}
