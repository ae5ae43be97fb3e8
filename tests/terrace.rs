//! `terrace`, which is a component and an operator and nothing else.

use talweg_document::Document;
use talweg_scene::schema::ComponentKind;
use talweg_scene::{Change, Edit};

use crate::support::{Project, assert_near, elevation, live_session};

#[test]
fn a_ramp_gets_level_treads_and_keeps_its_volume() {
    let project = Project::small(
        &elevation("p.pos.x"),
        r#"(name: "steps", terrace: (height: 25)), (name: "half", mask: (base: 0.5)),"#,
    );
    let heights = project.export("--resolution 101");
    assert_near(&heights.row(0)[43..=57], &[0.0; 15], 1e-4);
    assert_near(&heights.row(0)[68..=82], &[25.0; 15], 1e-4);
    assert!(heights.row(0).windows(2).all(|pair| pair[1] >= pair[0] - 1e-4) && heights.mean().abs() < 1e-4);
    assert_near(&[project.export("--resolution 101 --set steps.offset=10").at(55, 0)], &[10.0], 1e-4);
    assert_near(&[project.export("--resolution 101 --set steps.mask=half").at(55, 0)], &[2.5], 1e-4);
}

#[test]
fn it_is_added_cached_undone_and_saved_like_any_step() {
    let project = Project::small(&elevation("p.pos.x"), "");
    let mut session = live_session(&project);
    let mut after = |change: &dyn Fn(&mut Document) -> Result<(), String>| {
        session.settle();
        session.change(change).unwrap();
        let status = session.settle();
        let ran = status
            .stages
            .iter()
            .filter(|stage| !stage.cached && stage.name != "finish")
            .map(|stage| stage.name.clone());
        (
            status.drawable().unwrap().gpu_scene.ground.land.heights.read_back().at(5, 0),
            ran.collect::<Vec<_>>().join(" "),
        )
    };
    let add = Edit::new("steps", Change::Add(ComponentKind::named("terrace").unwrap(), 2));
    assert_eq!(after(&|document| document.edit("add", std::slice::from_ref(&add), None)).1, "steps");
    assert_eq!(
        after(&|document| document.edit("tall", &[Edit::field("steps", "height", &64.0_f32)], None)),
        (0.0, "steps".to_owned())
    );
    assert_eq!(after(&|document| document.save().map_err(|fault| fault.to_string())), (0.0, String::new()));
    assert!(project.read("scene.ron").contains("terrace: (height: 64)") && project.export("").at(5, 0) == 0.0);
    assert_eq!(after(&|document| document.undo().and_then(|()| document.undo())), (12.5, String::new()));
}
