//! The model, as a plain loop over one droplet at a time.

use std::ops::Range;

use glam::Vec2;

use super::{Bed, Droplet, MARGIN, MAX_LOAD, MassBalance, Model, ROAM, SETTLE_RADIUS};

pub(super) fn rain_on(bed: &mut Bed, model: &Model, droplets: Range<u32>) -> MassBalance {
    let mut balance = MassBalance::default();
    for number in droplets {
        follow(Droplet::falling(number, model, bed), bed, model, &mut balance);
    }
    balance
}

fn follow(mut droplet: Droplet, bed: &mut Bed, model: &Model, balance: &mut MassBalance) {
    let first = Vec2::splat(MARGIN as f32 - ROAM);
    let last = bed.cells + MARGIN as f32 + ROAM;
    while droplet.age_steps < model.life_steps {
        balance.steps += 1;
        let (height, gradient) = ground_at(bed, droplet.position);
        let push = droplet.heading * model.inertia - gradient * (1.0 - model.inertia);
        if push.length() < 1e-12 {
            break;
        }
        droplet.heading = push * (1.0 / push.length());
        let next = droplet.position + droplet.heading;
        if next.cmplt(first).any() || next.cmpgt(last).any() {
            balance.carried_off += f64::from(droplet.load);
            return;
        }

        let (next_height, _) = ground_at(bed, next);
        let drop = height - next_height;
        // Capacity fades over the last quarter of life and is gone at sea, so that a load is laid down gradually.
        let age_fade = (4.0 - droplet.age_steps * (4.0 / model.life_steps)).min(1.0);
        let vigour = if next_height > model.sea_level { age_fade } else { 0.0 };
        let capacity =
            (drop.max(model.least_slope) * droplet.speed * droplet.water * model.capacity * vigour).min(MAX_LOAD);
        let (amount, limit) = if drop < 0.0 {
            ((-drop).min(droplet.load), next_height)
        } else if droplet.load > capacity {
            ((droplet.load - capacity) * model.deposition, droplet.last_height.max(height))
        } else {
            (-((capacity - droplet.load) * model.erosion).min(drop).min(model.deepest_cut), next_height)
        };
        let laid = brush(bed, droplet.position, model.radius as usize, amount, limit);
        balance.moved += f64::from((-laid).max(0.0));

        droplet.load -= laid;
        droplet.position = next;
        droplet.speed = (droplet.speed * droplet.speed + drop * model.gravity).max(0.0).sqrt();
        droplet.water *= model.retention;
        droplet.last_height = height;
        droplet.age_steps += 1.0;
    }
    let radius = SETTLE_RADIUS.max(model.radius as usize);
    brush(bed, droplet.position, radius, droplet.load.max(0.0), f32::INFINITY);
}

/// The bilinear height and its gradient.
#[inline(always)]
fn ground_at(bed: &Bed, position: Vec2) -> (f32, Vec2) {
    let cell = position.as_ivec2();
    let t = position - cell.as_vec2();
    let index = cell.y as usize * bed.stride + cell.x as usize;
    let north = Vec2::from_slice(&bed.heights[index..]);
    let down = Vec2::from_slice(&bed.heights[index + bed.stride..]) - north;
    let across = north + down * t.y;
    (across.x + (across.y - across.x) * t.x, Vec2::new(across.y - across.x, down.x + (down.y - down.x) * t.x))
}

/// Spreads `amount` under a tent, moving no sample past `limit`, and returns how much that allowed. With a limit for
/// each sample, a cut beside a cliff cannot dig into its foot, and heights cannot run away.
#[inline(always)]
fn brush(bed: &mut Bed, position: Vec2, radius: usize, amount: f32, limit: f32) -> f32 {
    let cell = position.as_ivec2();
    let t = position - cell.as_vec2();
    let corner = (cell.y as usize - radius) * bed.stride + cell.x as usize - radius;
    let softness = bed.softness.as_ref().filter(|_| amount < 0.0);
    let mut laid = 0.0;
    let mut lay = |x: usize, y: usize, weight: f32| {
        let index = corner + y * bed.stride + x;
        let before = bed.heights[index];
        let wanted = before + amount * weight * softness.map_or(1.0, |softness| softness[index]);
        let after = if amount < 0.0 { wanted.max(limit.min(before)) } else { wanted.min(limit.max(before)) };
        bed.heights[index] = after;
        laid += after - before;
    };
    if radius == 0 {
        lay(0, 0, (1.0 - t.x) * (1.0 - t.y));
        lay(1, 0, t.x * (1.0 - t.y));
        lay(0, 1, (1.0 - t.x) * t.y);
        lay(1, 1, t.x * t.y);
    } else {
        let reach = radius as f32 + 1.0;
        let tent = |step: usize, t: f32| (reach - (step as f32 - radius as f32 - t).abs()) / (reach * reach);
        for y in 0..2 * radius + 2 {
            for x in 0..2 * radius + 2 {
                lay(x, y, tent(x, t.x) * tent(y, t.y));
            }
        }
    }
    laid
}
