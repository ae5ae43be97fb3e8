//! A scene as a link, as one file, and as a page. `web/tests` has the browser's side.

#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use std::io::{Cursor, Write};

use proptest::prelude::*;
use talweg_document::sharing::{Shared, link_to, pack};
use talweg_document::{Document, UnsavedCode};
use talweg_shader::Library;
use zip::write::SimpleFileOptions;

use crate::support::{Outcome, Project, elevation, root, scene_of, seeded};

fn archive_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn link_of(files: &[(&str, &[u8])]) -> String {
    link_to("https://example.org/", &archive_of(files)).unwrap()
}

fn shared_link(project: &Project) -> String {
    project.run("share .").succeeds().stdout.trim().to_owned()
}

#[track_caller]
fn assert_refused(link: &str, cause: &str) {
    let project = Project::empty();
    project.run(&format!("new copy --from {link}")).fails_saying(&["the link", cause]);
    assert!(project.listing("").is_empty());
}

#[test]
fn a_link_gives_back_every_file_as_it_was() {
    let project = Project::of_template("sluice");
    let copy = Project::empty();
    copy.run(&format!("new . --from {}", shared_link(&project))).succeeds();
    assert_eq!(copy.listing(""), project.listing(""));
}

#[test]
fn a_link_leads_to_the_chosen_site_and_has_settings_but_no_other_file() {
    let project = Project::small(&elevation("1.0"), "");
    project.write("secret.txt", "not for strangers");
    let mut share = project.command("share . --set terrain.resolution=17");
    let link = Outcome::of(share.env("TALWEG_SITE", "https://example.org/land/")).succeeds().stdout;
    assert!(link.starts_with("https://example.org/land/#scene="), "{link}");
    project.run(&format!("new copy --from {link}")).succeeds();
    assert_eq!(Vec::from_iter(project.listing("copy").into_keys()), ["elevation.wgsl", "scene.ron"]);
    assert!(project.read("copy/scene.ron").contains("resolution: (17, 17)"));
}

#[test]
fn a_scene_too_large_for_a_link_is_one_file_with_the_survey_from_outside_its_folder() {
    let project = Project::small(&elevation("1000.0 * fract(sin(dot(p.pos, vec2f(12.9, 78.2))) * 4375.5)"), "");
    project.run("export . -o survey.exr --resolution 257").succeeds();
    let entities = r#"(name: "terrain", terrain: (size: 100, resolution: 257)), (name: "survey", heightmap: (file: "../survey.exr")),"#;
    project.write("mine/scene.ron", scene_of(entities));
    project.run("share mine").fails_saying(&["too large for a link", "-o NAME.talweg"]);
    project.run("share mine -o mine.talweg").succeeds();
    project.run("export mine -o mine.r32").succeeds();

    let other = Project::empty();
    other.write("Sent.TALWEG", project.bytes("mine.talweg"));
    other.run("new theirs --from Sent.TALWEG").succeeds();
    other.run("export theirs -o theirs.r32").succeeds();
    assert!(other.bytes("theirs.r32") == project.bytes("mine.r32"));
}

#[test]
fn a_link_has_half_written_code_and_what_its_saved_form_imports() {
    let project = Project::small(&format!("import super::shapes::{{TOP}};\n{}", elevation("TOP")), "");
    project.write("shapes.wgsl", "const TOP = 5.0;");
    let document = Document::open(&project.path("scene.ron"), &[], &Library::EMBEDDED);
    let code = UnsavedCode { path: project.path("elevation.wgsl"), text: "fn elev".to_owned(), base_text: None };
    let link = link_to("https://example.org/", &pack(&document, &[code]).unwrap()).unwrap();
    project.run(&format!("new copy --from {link}")).succeeds();
    assert_eq!(
        [project.read("copy/elevation.wgsl"), project.read("copy/shapes.wgsl")],
        ["fn elev", "const TOP = 5.0;"]
    );
}

#[test]
fn a_link_replaces_nothing() {
    let link = shared_link(&Project::small(&elevation("1.0"), ""));
    let project = Project::small(&elevation("2.0"), "");
    let before = project.listing("");
    project.run(&format!("new . --from {link}")).fails_saying(&["already"]);
    assert_eq!(project.listing(""), before);
}

#[test]
fn a_link_that_is_cut_short_or_unpacks_too_far_is_refused() {
    let link = shared_link(&Project::small(&elevation("1.0"), ""));
    assert_refused(&link[..link.len() - 9], "cut short");
    assert_refused(&link_of(&[("scene.ron", &vec![b' '; (4 << 20) + 1])]), "limit of 4");
    assert_refused(&link_of(&[("notes.txt", b"")]), "scene.ron");
}

#[test]
fn a_link_names_no_file_outside_itself() {
    let scene = |entity: &str| scene_of(&format!(r#"(name: "terrain", terrain: ()), {entity},"#));
    for entity in [
        r#"(name: "a", layer: (), shader: "../mine.wgsl")"#,
        r#"(name: "a", enabled: false, heightmap: (file: "/home/me/survey.tif"))"#,
        r#"(name: "a", heightmap: (file: "..\\survey.tif"))"#,
        r#"(name: "a", export: (path: "../scene.png"))"#,
    ] {
        assert_refused(&link_of(&[("scene.ron", scene(entity).as_bytes())]), "outside it");
    }
    let layer = scene(r#"(name: "a", layer: (), shader: "a.wgsl")"#);
    let shader = format!("/// @texture(\"../photo.png\")\nvar photo: texture_2d<f32>;\n{}", elevation("1.0"));
    assert_refused(&link_of(&[("scene.ron", layer.as_bytes()), ("a.wgsl", shader.as_bytes())]), "outside it");
    for name in ["../up.txt", "/root.txt", "C:x", "a\\b", ".git/config", "con.txt", "SCENE.RON"] {
        assert_refused(&link_of(&[("scene.ron", layer.as_bytes()), (name, b"")]), "no plain name");
    }
}

#[test]
fn a_released_link_still_opens() {
    let link = std::fs::read_to_string(root().join("tests/frozen/v3/link.txt")).unwrap();
    let copy = Project::empty();
    copy.run(&format!("new . --from {link}")).succeeds();
    assert_eq!(copy.listing(""), Project::of_frozen("v3/templates/life").listing(""));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_link_is_refused_or_whole(place in any::<prop::sample::Index>(), byte: u8) {
        let scene = scene_of(r#"(name: "terrain", terrain: (size: 123)),"#);
        let mut archive = archive_of(&[("scene.ron", scene.as_bytes())]);
        *place.get_mut(&mut archive) = byte;
        if let Ok(shared) = Shared::read(link_to("", &archive).unwrap().as_ref()) {
            let project = Project::empty();
            shared.write_into(&project.path("")).unwrap();
            prop_assert_eq!(project.read("scene.ron"), scene);
        }
    }
}

#[test]
fn a_page_has_the_site_the_scene_and_its_picture() {
    let project = Project::small(&elevation("1.0"), "");
    let export = || Outcome::of(project.command("export . --for web -o page").env("TALWEG_WEB", project.path("site")));
    export().fails_saying(&["cargo xtask web --build"]);
    project.write("site/index.html", "the editor");
    project.write("site/viewer.html", "the viewer");
    project.write("page/index.html", "my own page");
    export().fails_saying(&["index.html that is not Talweg's"]);
    std::fs::remove_file(project.path("page/index.html")).unwrap();
    export().succeeds();
    assert_eq!([project.read("page/index.html"), project.read("page/editor.html")], ["the viewer", "the editor"]);
    assert_eq!(project.picture("page/picture.png").dimensions(), (1280, 720));
    project.run("new copy --from page/scene.talweg").succeeds();
    assert_eq!(project.read("copy/scene.ron"), project.read("scene.ron"));
}
