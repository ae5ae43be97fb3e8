//! The pictures in the README, the manual and the start screen, each made by the command that a user would type.

use std::path::Path;

use anyhow::ensure;
use image::codecs::jpeg::JpegEncoder;
use image::{RgbImage, imageops};
use talweg_document::templates;

use crate::{root, talweg};

/// A picture of one or more tiles, each rendered with the common arguments and its own.
struct Sheet {
    name: &'static str,
    /// If this is empty, the first word of each of `tiles` is that tile's template.
    template: &'static str,
    tile_pixels: [u32; 2],
    columns: u32,
    common: &'static str,
    tiles: &'static [&'static str],
}

const PLAIN: Sheet =
    Sheet { name: "", template: "alpine", tile_pixels: [1280, 720], columns: 1, common: "", tiles: &[""] };
const WHOLE_LAND: &str = "--set camera.target=0 --set camera.distance=0 --set camera.elevation=40";

const SHEETS: &[Sheet] = &[
    Sheet { name: "alpine", tile_pixels: [1920, 900], common: "--set terrain.resolution=2049", ..PLAIN },
    Sheet {
        name: "ground",
        template: "",
        tile_pixels: [960, 540],
        columns: 2,
        common: "--set camera.field_of_view=50",
        tiles: &[
            "alpine --set camera.placement=ground --set camera.eye=(350,1.7,1250) --set camera.direction=(-0.5,0.1,-1)",
            "alpine --set camera.placement=ground --set camera.eye=(275,1.7,1190) --set camera.direction=(-1,0.12,-0.3)",
            "alpine --set fog.enabled=true --set sun.elevation=10 --set camera.distance=4200 --set camera.elevation=7",
            "alpine --set camera.placement=ground --set camera.eye=(-480,1.7,2130) --set camera.direction=(-0.6,0.25,-1) --set sun.elevation=-10 --set camera.exposure=1.3",
        ],
    },
    Sheet { name: "diorama", template: "diorama", ..PLAIN },
    Sheet {
        name: "diorama-options",
        template: "diorama",
        common: "--time 20 --set clouds.enabled=true --set frame.bevel=0.08 --set frame.texture=wood.png \
            --set terrain.biomes=true --set terrain.softness=0.5 --set terrain.texture_strength=0.5",
        ..PLAIN
    },
    Sheet { name: "river", template: "river", common: "--time 40", ..PLAIN },
    Sheet { name: "island", template: "island", ..PLAIN },
    Sheet { name: "canyon", template: "canyon", common: "--set terrain.resolution=1025", ..PLAIN },
    Sheet { name: "mesas", template: "mesas", common: "--set terrain.resolution=1537", ..PLAIN },
    Sheet { name: "arches", template: "arches", tile_pixels: [1920, 1080], ..PLAIN },
    Sheet { name: "sea-cave", template: "sea-cave", tile_pixels: [1920, 1080], ..PLAIN },
    Sheet { name: "floodplain", template: "floodplain", ..PLAIN },
    Sheet { name: "village", template: "village", tile_pixels: [1600, 800], ..PLAIN },
    Sheet {
        name: "village-road",
        template: "village",
        tile_pixels: [800, 450],
        columns: 2,
        tiles: &[
            "--set camera.placement=ground --set camera.eye=(285,1.9,539) --set camera.direction=(-1,0.07,0.12)",
            "--set camera.target=(167,188,-880) --set camera.distance=420 --set camera.elevation=35 --set camera.azimuth=200",
        ],
        ..PLAIN
    },
    Sheet {
        name: "continent",
        template: "continent",
        tile_pixels: [960, 540],
        columns: 2,
        tiles: &[
            "",
            "--window=-18000,36000,20000",
            "--window=-30000,48000,8000 --set camera.placement=ground --set camera.eye=(-30761,120,48828) \
                --set camera.direction=(0.7,-0.25,-1) --set camera.field_of_view=50",
            "--window=-44500,22500,60 --resolution 513 --set camera.placement=ground --set camera.eye=(-44500,1.7,22500) \
                --set camera.direction=(1,0.08,0.5) --set camera.field_of_view=50",
        ],
        ..PLAIN
    },
    Sheet { name: "glacier", template: "glacier", ..PLAIN },
    Sheet { name: "desert", template: "desert", ..PLAIN },
    Sheet { name: "coast", template: "coast", ..PLAIN },
    Sheet { name: "ridges", template: "ridges", ..PLAIN },
    Sheet { name: "valleys", template: "valleys", ..PLAIN },
    Sheet {
        name: "processes",
        template: "",
        tile_pixels: [640, 400],
        columns: 3,
        tiles: &["life", "lava --time 20", "wildfire --time 10", "trails", "flock", "raindrops --time 10"],
        ..PLAIN
    },
    Sheet {
        name: "sandbox",
        template: "",
        tile_pixels: [640, 400],
        columns: 3,
        tiles: &["wolves --time 60", "sluice --time 106", "settlers"],
        ..PLAIN
    },
    Sheet {
        name: "landforms",
        template: "../docs/gallery/landforms.ron",
        tile_pixels: [1600, 640],
        common: "--view clay",
        ..PLAIN
    },
    Sheet {
        name: "erosion",
        tile_pixels: [900, 620],
        columns: 2,
        common: WHOLE_LAND,
        tiles: &["--view clay --no-erosion", "--view clay"],
        ..PLAIN
    },
    Sheet {
        name: "views",
        tile_pixels: [640, 440],
        columns: 3,
        common: WHOLE_LAND,
        tiles: &["--view height", "--view slope", "--view flow", "--view wear", "--view deposit", "--view contours"],
        ..PLAIN
    },
];

/// Renders the pictures of these names, or all pictures if `names` is empty.
pub fn remake(names: &[String]) -> anyhow::Result<()> {
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|wanted| wanted == name);
    for sheet in SHEETS.iter().filter(|sheet| is_wanted(sheet.name)) {
        sheet.write_in(&root().join("docs/gallery"))?;
    }
    for template in templates::names().into_iter().filter(|name| is_wanted(name)) {
        let thumbnail = Sheet { name: template, template, tile_pixels: [400, 225], ..PLAIN };
        thumbnail.write_in(&root().join("scenes"))?;
    }
    Ok(())
}

impl Sheet {
    fn write_in(&self, folder: &Path) -> anyhow::Result<()> {
        let &Self { name, template, tile_pixels: [width, height], columns, common, tiles } = self;
        let scratch = tempfile::tempdir()?;
        let tile_path = scratch.path().join("tile.png");
        let mut sheet = RgbImage::new(width * columns, height * (tiles.len() as u32).div_ceil(columns));
        for (tile, at) in tiles.iter().zip(0..) {
            let (template, arguments) =
                if template.is_empty() { tile.split_once(' ').unwrap_or((tile, "")) } else { (template, *tile) };
            let mut render = talweg()?;
            render.arg("render").arg(root().join("scenes").join(template)).arg("-o").arg(&tile_path);
            let output =
                render.args(format!("--size {width}x{height} {common} {arguments}").split_whitespace()).output()?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            let corner = [at % columns * width, at / columns * height].map(i64::from);
            imageops::replace(&mut sheet, &image::open(&tile_path)?.into_rgb8(), corner[0], corner[1]);
        }
        let path = folder.join(name).with_extension("jpg");
        talweg_platform::disk::write_whole(&path, |file| {
            sheet.write_with_encoder(JpegEncoder::new_with_quality(file, 88)).map_err(std::io::Error::other)
        })?;
        println!("Wrote {}", path.display());
        Ok(())
    }
}
