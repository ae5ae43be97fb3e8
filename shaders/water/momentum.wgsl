// One sub-step of the full shallow water equations, on the staggered grid of Stelling and Duinmeijer (2003).
//
// A face takes on the velocity of the water that has just flowed into it, which conserves momentum across a bore. It is
// pushed by the slope of the surface alone, so a still lake stays still over any bed.

import super::state::{tick, cells, faces, Faces, index_of, wrapped, ahead_of, behind, meters, FULL_QUANTA, GRAVITY, MAX_SHARE};
import super::transport::{stable_gravity, dragged, froude_limit, move_water};

// A face reads its neighbours, so the new faces wait here until `advance`.
@group(1) @binding(0) var<storage, read_write> next_faces: array<Faces>;

// Bores lose their own energy, so this model needs less damping than `flow.wgsl` does, and eddies last.
const DAMPING_PER_SEC = 0.01;
const MAX_FROUDE = 3.0;
// Faces that close in on each other also trade momentum, as in von Neumann and Richtmyer's viscosity. Without that, a bore
// leaves ripples a cell long behind it.
const SHOCK_VISCOSITY = 1.5;
// Without friction, water thinner than this share of a cell is held still. Such a film would speed up without end.
const FILM = 1e-3;
// A bank steeper than this is a wall. Water runs up a gentler one as a sheet, pushed from behind.
const WALL_SLOPE = 0.5;

fn clamped_index(sample: vec2i) -> u32 {
    return index_of(vec2u(clamp(wrapped(sample), vec2i(0), vec2i(tick.dims) - 1)));
}

// The faces of `sample`. Off the grid, they are the last sample's, through which nothing flows.
fn faces_at(sample: vec2i) -> Faces {
    let at = vec2u(wrapped(sample));
    return faces[select(tick.dims.x * tick.dims.y - 1u, index_of(at), all(at < tick.dims))];
}

// The velocity at the east and south faces, once the last sub-step's flows have brought their momentum in. `mine` and
// `theirs` are the depths on either side of those faces.
fn advected(sample: vec2i, mine: vec2f, theirs: vec2f) -> vec2f {
    let own = faces_at(sample);
    let west = faces_at(sample - vec2i(1, 0));
    let east = faces_at(sample + vec2i(1, 0));
    let north = faces_at(sample - vec2i(0, 1));
    let south = faces_at(sample + vec2i(0, 1));
    let north_east = faces_at(sample + vec2i(1, -1)).square_meters_per_sec;
    let south_west = faces_at(sample + vec2i(-1, 1)).square_meters_per_sec;

    // Twice what flows in from each side, to the east face in x and to the south face in y.
    let flow = own.square_meters_per_sec;
    let from_west = west.square_meters_per_sec.x + vec2f(flow.x, south_west.x);
    let from_east = -flow.x - vec2f(east.square_meters_per_sec.x, south.square_meters_per_sec.x);
    let from_north = north.square_meters_per_sec.y + vec2f(north_east.y, flow.y);
    let from_south = -flow.y - vec2f(east.square_meters_per_sec.y, south.square_meters_per_sec.y);

    let velocity = own.meters_per_sec;
    let closing_behind = mine * max(vec2f(west.meters_per_sec.x, north.meters_per_sec.y) - velocity, vec2f(0.0));
    let closing_ahead = theirs * max(velocity - vec2f(east.meters_per_sec.x, south.meters_per_sec.y), vec2f(0.0));
    let shock = SHOCK_VISCOSITY * vec4f(closing_behind, closing_ahead);

    let to_meters = tick.step_secs / tick.cell_meters;
    let across = (0.5 * max(vec4f(from_west, from_east), vec4f(0.0)) + vec4f(shock.x, 0.0, shock.z, 0.0)) * to_meters.x;
    let down = (0.5 * max(vec4f(from_north, from_south), vec4f(0.0)) + vec4f(0.0, shock.y, 0.0, shock.w)) * to_meters.y;
    let brought = across.xy * west.meters_per_sec + across.zw * east.meters_per_sec
        + down.xy * north.meters_per_sec + down.zw * south.meters_per_sec;
    let arrived = across.xy + across.zw + down.xy + down.zw;
    return velocity + (brought - arrived * velocity) / max(max(0.5 * (mine + theirs), arrived), vec2f(1e-12));
}

// The depth half a cell on from `giver`, with van Leer's limiter, which sharpens fronts and makes no new peaks.
fn depth_at_face(upstream: vec2f, giver: vec2f, taker: vec2f) -> vec2f {
    let product = (giver - upstream) * (taker - giver);
    return giver + max(product, vec2f(0.0)) / select(vec2f(1.0), taker - upstream, product > vec2f(0.0));
}

fn depths_at(along_x: vec2i, along_y: vec2i) -> vec2f {
    return vec2f(meters(cells[clamped_index(along_x)].depth_quanta), meters(cells[clamped_index(along_y)].depth_quanta));
}

@compute @workgroup_size(64)
fn accelerate(@builtin(global_invocation_id) id: vec3u) {
    // A thread past the edge repeats the last sample. After an early return, a software driver would load each
    // member of `tick` anew for each thread.
    let here = min(id.xy, tick.dims - 1u);
    let sample = vec2i(here);
    let own = cells[index_of(here)];
    let east = cells[ahead_of(here).x];
    let south = cells[ahead_of(here).y];
    let their_quanta = vec2u(east.depth_quanta, south.depth_quanta);
    let rise = vec2f(east.bed_meters, south.bed_meters) - own.bed_meters;
    let mine = vec2f(meters(own.depth_quanta));
    let theirs = vec2f(their_quanta) * tick.quantum_meters;

    let fall = (mine - theirs - rise) / tick.cell_meters;
    let gravity = stable_gravity(max(max(mine, theirs), vec2f(1e-12)));
    let pushed = advected(sample, mine, theirs) + gravity * fall * tick.step_secs;

    let is_giving = pushed > vec2f(0.0);
    let giver = select(theirs, mine, is_giving);
    let film = FILM * tick.cell_meters * saturate(1.0 - tick.friction);
    let has_room = select(vec2u(own.depth_quanta), their_quanta, is_giving) < vec2u(2u * FULL_QUANTA);
    // The taker's share of the momentum would otherwise carry a little water up any wall.
    let has_head = giver + pushed * pushed / (2.0 * GRAVITY) > select(-rise, rise, is_giving) - WALL_SLOPE * tick.cell_meters;
    let is_open = (giver > film) & has_head & has_room & (here + 1u < tick.dims + tick.wraps);

    // A dry bank's push is a reaction, and must add nothing to the drag along the bank.
    let depth = max(giver, vec2f(1e-12));
    let slowed = dragged(select(vec2f(0.0), pushed, is_open), depth, rise, DAMPING_PER_SEC);
    let cell_a_step = tick.cell_meters / tick.step_secs;
    let fastest = min(froude_limit(MAX_FROUDE, depth), MAX_SHARE * cell_a_step);
    let velocity = clamp(slowed, -fastest, fastest);

    let to_upstream = select(vec2i(2), vec2i(-1), is_giving);
    let upstream = depths_at(sample + vec2i(to_upstream.x, 0), sample + vec2i(0, to_upstream.y));
    let flow = velocity * depth_at_face(upstream, giver, select(mine, theirs, is_giving));
    let most = MAX_SHARE * cell_a_step * min(giver, vec2f(meters(FULL_QUANTA)));
    let next = Faces(velocity, clamp(flow, -most, most));
    if id.x < tick.dims.x {
        next_faces[index_of(here)] = next;
    }
}

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= tick.dims.x {
        return;
    }
    let own = next_faces[index_of(id.xy)];
    let west = next_faces[behind(id.xy).x].square_meters_per_sec.x;
    let north = next_faces[behind(id.xy).y].square_meters_per_sec.y;
    faces[index_of(id.xy)] = own;
    move_water(id.xy, vec4f(west, north, own.square_meters_per_sec));
}
