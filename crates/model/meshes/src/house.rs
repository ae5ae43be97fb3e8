//! The built-in house, which is one unit high at its ridge.

use glam::Vec3;
use talweg_core::Mesh;
use talweg_core::modelling::{add_box, add_face};

const PLASTER: Vec3 = Vec3::new(0.72, 0.66, 0.54);
const STONE: Vec3 = Vec3::new(0.26, 0.24, 0.21);
const TILES: Vec3 = Vec3::new(0.3, 0.085, 0.04);
const TIMBER: Vec3 = Vec3::new(0.11, 0.06, 0.03);
const GLASS: Vec3 = Vec3::new(0.015, 0.022, 0.03);

const HALF_LENGTH: f32 = 0.62;
const HALF_WIDTH: f32 = 0.42;
const EAVES: f32 = 0.6;
const OVERHANG: f32 = 0.08;
/// The walls go this far into the ground, so that a house on a slope has no gap under it.
const FOOTING: f32 = 0.3;

pub fn house(has_details: bool) -> Mesh {
    let mut mesh = Mesh::default();
    let mut block = |corners, colour| add_box(&mut mesh, corners, colour, |corner| corner);
    block([[-HALF_LENGTH, -FOOTING, -HALF_WIDTH], [HALF_LENGTH, EAVES, HALF_WIDTH]], PLASTER);
    if has_details {
        // Each of these passes through the house, and so shows on two walls.
        let [length, width] = [HALF_LENGTH + 0.01, HALF_WIDTH + 0.01];
        block([[-length, -FOOTING, -width], [length, 0.06, width]], STONE);
        block([[-0.06, 0.0, -width - 0.005], [0.06, 0.27, width + 0.005]], TIMBER);
        for sill in [0.13, 0.4] {
            for x in [-0.38, 0.38] {
                block([[x - 0.12, sill, -width], [x + 0.12, sill + 0.13, width]], TIMBER);
                block([[x - 0.06, sill, -width - 0.005], [x + 0.06, sill + 0.13, width + 0.005]], GLASS);
            }
            for z in [-0.2, 0.2] {
                block([[-length, sill, z - 0.055], [length, sill + 0.13, z + 0.055]], GLASS);
            }
        }
        block([[0.22, 0.75, 0.08], [0.32, 1.0, 0.18]], STONE);
    }
    let pitch = (1.0 - EAVES) / HALF_WIDTH;
    for side in [-1.0, 1.0] {
        let gable = [(EAVES, -HALF_WIDTH), (EAVES, HALF_WIDTH), (0.98, 0.0)];
        add_face(&mut mesh, gable.map(|(y, z)| Vec3::new(side * HALF_LENGTH, y, z)), 2.0 * TIMBER);
        let roof = [[-HALF_LENGTH - OVERHANG, 0.97, 0.0], [HALF_LENGTH + OVERHANG, 1.0, HALF_WIDTH + OVERHANG]];
        add_box(&mut mesh, roof, TILES, |corner| Vec3::new(corner.x, corner.y - pitch * corner.z, side * corner.z));
    }
    mesh
}
