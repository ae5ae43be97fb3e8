//! The examples at the end of each command's `--help`.

pub const PROGRAM: &str = "\
Examples:
  talweg new hills --template valleys        Start a scene
  talweg new alps --from N46E008.hgt.zip     Start one from real heights
  talweg hills                               Edit it; its shaders reload as you save them
  talweg render hills -o hills.png           Draw it
  talweg export hills -o game --for unreal   Write a folder for an engine";

pub const NEW: &str = "\
Examples:
  talweg new hills --template valleys
  talweg new site --from survey.tif
  talweg new isle --from isle.png --size 4000 --height-range -40..600
  talweg new gorge --from 803.png --encoding terrarium --cell-size 61.8";

pub const SHARE: &str = "\
Examples:
  talweg share hills
  talweg share survey -o survey.talweg";

pub const CHECK: &str = "\
Examples:
  talweg check hills
  talweg check hills/elevation.wgsl --json";

pub const RENDER: &str = "\
Examples:
  talweg render hills -o hills.png --size 1920x1080
  talweg render hills -o flow.png --view flow --watch
  talweg render hills -o film/turn.png --turntable";

pub const EXPORT: &str = "\
Examples:
  talweg export hills -o hills.png --resolution 2017
  talweg export hills -o flow.exr --map flow
  talweg export hills -o hills.glb --mesh-error 0.5
  talweg export hills -o game/land --for unity --tiles 2 --map wear
  talweg export hills -o world --resolution 32769 --tiles 16 --memory 4G
  talweg export hills --watch                # as the scene's `export` says";

pub const SIMULATE: &str = "\
Examples:
  talweg simulate valley --seconds 120 --json
  talweg simulate valley --seconds 600 -o carved.r32
  talweg simulate valley --seconds 60 -o depth.exr --map water
  talweg simulate wolves --seconds 600 --series numbers.csv --every 2";

pub const SWEEP: &str = "\
Examples:
  talweg sweep wolves --seconds 300 -o runs.csv --vary wolves.speed=6..12:4 --seeds 5
  talweg sweep wolves --seconds 300 -o runs.csv --vary deer.count=200,800 --every 10";

pub const UPGRADE: &str = "\
Examples:
  talweg upgrade hills --dry-run
  talweg upgrade hills";

pub const INFO: &str = "\
Examples:
  talweg info survey.tif
  talweg info strip.r16 --raw-size 1024x512 --json";

pub const BENCH: &str = "\
Examples:
  talweg bench
  talweg bench --json > my-card.json";

pub const LSP: &str = "\
Examples:
  talweg lsp                 # as the command that an editor starts for .wgsl and .ron files";

pub const COMPLETIONS: &str = "\
Examples:
  talweg completions bash > ~/.local/share/bash-completion/completions/talweg
  talweg completions fish > ~/.config/fish/completions/talweg.fish";

pub const ADAPTERS: &str = "\
Examples:
  talweg adapters
  talweg adapters --json";
