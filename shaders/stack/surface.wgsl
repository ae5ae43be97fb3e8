// What a mask or colour shader is told about one sample of a strip.

import super::strip::{strip, maps, height_at, begin_sample, position_of, cell_meters};

fn surface_at(id: vec2u) -> Surface {
    let at = vec2u(id.x, strip.first_row + id.y);
    let before = max(at, vec2u(1u)) - 1u;
    let after = min(at + 1u, strip.dims - 1u);
    let height = height_at(at.x, at.y);
    let behind = vec2f(height_at(before.x, at.y), height_at(at.x, before.y));
    let ahead = vec2f(height_at(after.x, at.y), height_at(at.x, after.y));
    let cell = cell_meters();
    let gradient = (ahead - behind) / (vec2f(after - before) * cell);
    let bend = select(vec2f(0.0), (2.0 * height - ahead - behind) / (cell * cell), after - before == vec2u(2u));
    let index = id.y * strip.dims.x + id.x;

    var s: Surface;
    s.uv = begin_sample(at.x, at.y);
    s.pos = position_of(s.uv);
    s.time = strip.time_secs;
    s.height = height;
    s.sea_level = strip.sea_level_meters;
    s.normal = normalize(vec3f(-gradient.x, 1.0, -gradient.y));
    s.slope = degrees(atan(length(gradient)));
    s.curvature = bend.x + bend.y;
    s.footprint = max(cell.x, cell.y);
    if strip.has_maps != 0u {
        s.flow = maps[index];
        s.wear = maps[index + strip.map_stride];
        s.deposit = maps[index + 2u * strip.map_stride];
        s.water_depth = maps[index + 3u * strip.map_stride];
    }
    s.water_depth = max(s.water_depth, strip.flood_level_meters - height);
    return s;
}
