//! `--slurm`, on the cluster that `cargo xtask slurm` starts.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::{hills, joined};
use crate::support::{Outcome, PATIENCE, Project, stage};

const ON_SLURM: &str = "export . -o all --resolution 2049 --tiles 2 --slurm --json";

fn world() -> Project {
    assert!(std::env::var_os("SLURM_CONF").is_some(), "this must not use the system's Slurm; run `cargo xtask slurm`");
    hills(r#"(name: "rivers", fluvial: ()),"#)
}

fn queue(filters: &[&str]) -> String {
    Outcome::of(Command::new("squeue").args(["--noheader", "--format=%i"]).args(filters)).succeeds().stdout
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn start_until_tile_runs(project: &Project) -> std::io::Result<Child> {
    let child = project.command(ON_SLURM).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    wait_until(|| project.path("all/.tiles/slurm/x0_y0.log").exists());
    Ok(child)
}

#[test]
#[ignore = "it needs Slurm; `cargo xtask slurm` runs it"]
fn the_cluster_gives_the_bytes_of_one_process_and_odd_paths_stay_text() {
    let project = world();
    let odd = "it's a \"%j\" $(touch pwned) `touch pwned`; \\ é\n#SBATCH";
    let scene = project.path(&odd.replace('\\', ""));
    std::fs::create_dir(&scene).unwrap();
    for name in ["scene.ron", "elevation.wgsl"] {
        std::fs::copy(project.path(name), scene.join(name)).unwrap();
    }
    Outcome::of(
        project.command("export . --tiles 2 --slurm --memory 2G -o").arg(project.path(odd)).current_dir(&scene),
    )
    .succeeds();
    project.run("export . -o local --tiles 2 --memory 2G --backend cpu").succeeds();
    assert!(project.listing(odd) == project.listing("local"), "{:?}", project.listing(odd).keys());
    assert!(!scene.join("pwned").exists() && !project.path("pwned").exists());
}

#[test]
#[ignore = "it needs Slurm; `cargo xtask slurm` runs it"]
fn a_killed_tile_is_run_again() {
    // The job is killed as a time limit would kill it, and then as the kernel does when memory runs out.
    for how in [&[][..], &["--signal=KILL", "--full"]] {
        let project = world();
        let child = start_until_tile_runs(&project).unwrap();
        let running = queue(&["--name=talweg-tiles", "--states=RUNNING"]);
        Outcome::of(Command::new("scancel").args(how).arg(running.lines().next().unwrap())).succeeds();
        let build: serde_json::Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        assert!(build["ok"] == true && stage(&build, "tiles")["submitted"].as_f64() > Some(4.0), "{build}");
        assert_eq!(joined(&project, "all/height", 2).dims().columns, 2049);
    }
}

#[test]
#[ignore = "it needs Slurm; `cargo xtask slurm` runs it"]
fn a_failed_tile_is_named_with_its_log_and_the_rest_are_kept() {
    let project = world();
    project.write("all/height_x1_y1.r32/in the way", "");
    project.run("export . -o all --tiles 2 --slurm").fails_saying(&[
        "tile 1,1 failed",
        "slurm/x1_y1.log",
        "height_x1_y1.r32",
    ]);
    wait_until(|| queue(&[]).is_empty());
    std::fs::remove_dir_all(project.path("all/height_x1_y1.r32")).unwrap();
    let build = project.run("export . -o all --tiles 2 --slurm --json").succeeds().json();
    assert!(stage(&build, "tiles")["kept"].as_f64() >= Some(2.0), "{build}");
}

#[test]
#[ignore = "it needs Slurm; `cargo xtask slurm` runs it"]
fn ctrl_c_cancels_the_jobs() {
    let project = world();
    let mut child = start_until_tile_runs(&project).unwrap();
    crate::support::signal(&child, "INT");
    assert!(!child.wait().unwrap().success());
    assert_eq!(queue(&["--states=PENDING,RUNNING"]), "");
    wait_until(|| queue(&[]).is_empty());
    assert!(!project.path("all/height_x1_y1.r32").exists() && !project.path("all/import.json").exists());
}

#[test]
#[ignore = "it needs Slurm; `cargo xtask slurm` runs it"]
fn jobs_get_the_nodes_cores_unless_told_otherwise_and_are_seen_whatever_squeue_is_set_to_show() {
    for (flag, cpus) in [("", "2"), ("--cpus-per-task 1", "1")] {
        let project = world();
        let mut command =
            project.command(&format!("export . -o all --resolution 1025 --tiles 2 --slurm {flag} --json"));
        let child = command.env("SQUEUE_NAMES", "another").stdout(Stdio::piped()).spawn().unwrap();
        wait_until(|| !queue(&["--name=talweg-gather"]).is_empty());
        assert_eq!(queue(&["--name=talweg-gather", "--format=%c"]).trim(), cpus);
        let build: serde_json::Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        assert!(build["ok"] == true && stage(&build, "tiles")["submitted"] == 4.0, "{build}");
    }
}

/// A mock `sbatch` for a cluster `far` with nodes of 6 cores. It keeps each job as a script in `$QUEUE`.
#[cfg(unix)]
const FAR_SBATCH: &str = r#"#!/bin/sh
for word; do
    case $word in
    --cpus-per-task=*) [ "${word#*=}" -le 6 ] || exit 1 ;;
    --test-only) exit ;;
    --array=*) last=${word##*-} ;;
    esac
done
echo "$*" >>"$QUEUE/submitted"
id=$(wc -l <"$QUEUE/submitted" | tr -d ' ')
cat >"$QUEUE/$id.sh"
echo "for index in \$(seq 0 $last); do SLURM_ARRAY_TASK_ID=\$index sh '$QUEUE/$id.sh'; done" >"$QUEUE/$id.job"
printf 'Welcome to far.\n%s;far\n' "$id"
"#;

/// A mock `squeue` that lists the jobs and then runs them. The jobs are in a hidden partition, so only a command that
/// would find them there sees them.
#[cfg(unix)]
const FAR_SQUEUE: &str = r#"#!/bin/sh
case " $* " in *" --clusters=far "*"--all "*) ;; *) exit ;; esac
[ -z "$SQUEUE_PARTITION" ] || exit 0
echo "CLUSTER: far"
for job in "$QUEUE"/*.job; do
    if [ -e "$job" ]; then basename "$job" .job; sh "$job"; rm "$job"; fi
done
"#;

#[cfg(unix)]
#[expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]
fn run_far_away(project: &Project, words: &str) {
    use std::os::unix::fs::PermissionsExt;
    for (name, script) in [("far/sbatch", FAR_SBATCH), ("far/squeue", FAR_SQUEUE)] {
        project.write(name, script);
        std::fs::set_permissions(project.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let mut command = project.command(words);
    command.env("PATH", format!("{}:{}", project.path("far").display(), std::env::var("PATH").unwrap()));
    Outcome::of(command.env("QUEUE", project.path("far")).env("SQUEUE_PARTITION", "debug")).succeeds();
}

#[test]
#[cfg(unix)]
#[ignore = "it is slow; `cargo xtask soak` runs it"]
fn slow_tiles_that_guessed_a_lake_wrongly_are_amended_by_jobs_of_their_own() {
    let project = super::alike::notched_basin();
    run_far_away(&project, "export . -o all --tiles 2 --map lake --slurm");
    assert!(crate::support::largest_difference(&joined(&project, "all/lake", 2), &project.export("--map lake")) < 1e-3);
    assert!(project.read("far/submitted").contains("talweg-lakes --array=0-3"));
}

#[test]
#[cfg(unix)]
fn jobs_are_followed_to_another_cluster_and_a_hidden_partition() {
    let project = hills("");
    run_far_away(&project, "export . -o all --resolution 65 --tiles 2 --slurm");
    assert_eq!(joined(&project, "all/height", 2).dims().columns, 65);
    let submitted = project.read("far/submitted");
    let with = |flag: &str| Vec::from_iter(submitted.lines().map(|line| line.contains(flag)));
    assert_eq!([with("--cpus-per-task=4"), with("--clusters=far")], [[true, true, true], [false, true, true]]);
}

#[test]
fn without_slurm_it_says_what_is_missing() {
    Outcome::of(hills("").command("export . -o all --tiles 2 --slurm").env("PATH", ""))
        .fails_saying(&["cannot run `sbatch`"]);
}
