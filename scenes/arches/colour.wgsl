import talweg::materials::{finished, grain, over, rock, sand, scree};
import talweg::noise::{value3};
import talweg::relief::{joints, ledges, stones};
import talweg::shape::{band, fade};
import talweg::strata::{bedding_at};

/// From the foot of the arch to the tops of the walls.
/// @gradient(#8e5840, 0.2 #b07c5c, 0.28 #985e44, 0.36 #c29470, 0.44 #a86c4c, 0.52 #caa07c, 0.7 #9c6448, #c8a482)
var<private> beds: Gradient;

/// @colour(#c4845c)
var<private> dust: vec3f;

/// @splat(rock, sand)
fn colour(s: Surface) -> Material {
    let g = grain(s);
    let place = vec3f(s.pos.x, s.height, s.pos.y);
    let bed = bedding_at(place) + 0.5 * g.patches;
    let seams = value3(vec3f(s.pos / 30.0, 1.7 * bed));
    // Rain leaves dark varnish where it runs down a wall.
    let steep = fade(35.0, 60.0, s.slope);
    let varnish = steep * fade(0.1, 0.8, value3(place * vec3f(0.9, 0.06, 0.9)) + 0.6 * value3(place / 9.0));
    let stone = gradient_at(beds, bed / 70.0) * (1.0 + 0.16 * seams) * (1.0 - 0.45 * varnish);

    let rubble = band(16.0, 34.0, 6.0, s.slope + 8.0 * g.patches);
    let drifted = fade(13.0, 5.0, s.slope + 14.0 * g.patches);
    var paint = finished(s, over(over(rock(g, stone), scree(g, stone), 0.6 * rubble), sand(g, dust), drifted));
    paint.displacement = steep * (ledges(s, 1.3) + 0.5 * joints(s, 2.6)) + rubble * stones(s, 0.6);
    paint.splat[0] = 1.0 - drifted;
    paint.splat[1] = drifted;
    return paint;
}
