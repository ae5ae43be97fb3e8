//! A Slurm cluster of this one machine, which lasts as long as its tests.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, bail};

use crate::process::{finish, output_of};

const POLL_INTERVAL: Duration = Duration::from_millis(200);
const POLLS: usize = 300;

pub struct Cluster {
    folder: PathBuf,
    daemons: Vec<Child>,
}

impl Cluster {
    /// Starts a cluster with its own key, ports and state, so that any Slurm that the system runs is not touched.
    pub fn start() -> anyhow::Result<Self> {
        // A socket's path must be short, so the folder is not under `target`.
        let folder = std::env::temp_dir().join(format!("talweg-slurm-{}", std::process::id()));
        fs::create_dir(&folder)?;
        let mut cluster = Self { folder: folder.clone(), daemons: Vec::new() };
        fs::write(cluster.configuration(), configuration(&folder)?)?;
        let file = |flag: &str, name: &str| format!("--{flag}={}", folder.join(name).display());
        finish(Command::new("/usr/sbin/mungekey").args(["--create", &file("keyfile", "munge.key")]))?;
        let files = [
            ("key-file", "munge.key"),
            ("socket", "munge.socket"),
            ("pid-file", "munge.pid"),
            ("seed-file", "munge.seed"),
        ];
        cluster.spawn(
            Command::new("/usr/sbin/munged")
                .args(["--foreground", "--force"])
                .args(files.map(|(flag, name)| file(flag, name))),
        )?;
        cluster.wait_for("munged", || folder.join("munge.socket").exists())?;
        cluster.spawn(Command::new("/usr/sbin/slurmctld").arg("-D"))?;
        cluster.spawn(Command::new("/usr/sbin/slurmd").args(["-D", "-N", "node"]))?;
        let state = || {
            output_of(
                Command::new("sinfo").args(["--noheader", "--format=%T"]).env("SLURM_CONF", cluster.configuration()),
            )
        };
        cluster.wait_for("Slurm's node", || state().is_some_and(|state| state.trim() == "idle"))?;
        Ok(cluster)
    }

    /// The path to put in `SLURM_CONF`.
    pub fn configuration(&self) -> PathBuf {
        self.folder.join("slurm.conf")
    }

    fn spawn(&mut self, daemon: &mut Command) -> anyhow::Result<()> {
        let log = fs::File::options().create(true).append(true).open(self.folder.join("log"))?;
        self.daemons.push(daemon.env("SLURM_CONF", self.configuration()).stdout(log.try_clone()?).stderr(log).spawn()?);
        Ok(())
    }

    fn wait_for(&self, what: &str, is_ready: impl Fn() -> bool) -> anyhow::Result<()> {
        for _ in 0..POLLS {
            thread::sleep(POLL_INTERVAL);
            if is_ready() {
                return Ok(());
            }
        }
        bail!("{what} did not start:\n{}", fs::read_to_string(self.folder.join("log"))?)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for daemon in self.daemons.iter_mut().rev() {
            // SIGTERM, unlike `Child::kill`, lets the controller end its helper process too.
            _ = Command::new("sh").args(["-c", "kill \"$0\"", &daemon.id().to_string()]).status();
            _ = daemon.wait();
        }
        _ = fs::remove_dir_all(&self.folder);
    }
}

fn configuration(folder: &Path) -> anyhow::Result<String> {
    let answer =
        |program, flag| output_of(Command::new(program).arg(flag)).map(|line| line.trim().to_owned()).context(program);
    let user = answer("id", "-un")?;
    let host = answer("uname", "-n")?;
    let folder = folder.display();
    let host = host.split('.').next().unwrap_or_default();
    let sockets = [TcpListener::bind("127.0.0.1:0")?, TcpListener::bind("127.0.0.1:0")?];
    let controller_port = sockets[0].local_addr()?.port();
    let node_port = sockets[1].local_addr()?.port();
    // Without control groups or binding to cores, the cluster can run in a container and as any user.
    Ok(format!(
        "ClusterName=talweg
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8192
PartitionName=all Nodes=node Default=YES State=UP
"
    ))
}
