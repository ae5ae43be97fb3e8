import talweg::materials::{finished, grain, over, rock, sand, turf};
import talweg::noise::{value3};
import talweg::relief::{joints, ledges};
import talweg::shape::{fade};
import talweg::strata::{bedding_at};

/// From the sea to the top of the cliffs.
/// @gradient(#80694e, 0.14 #c0a070, 0.24 #94643c, 0.33 #d8c49c, 0.45 #b47c44, 0.56 #dcc8a0, 0.68 #a0683c, 0.8 #d0b88c, #b09568)
var<private> beds: Gradient;

/// How much light comes off the cave's floor.
/// @range(0, 1)
var<private> bounce: f32 = 0.55;

/// @splat(rock, sand, turf)
fn colour(s: Surface) -> Material {
    let g = grain(s);
    let place = vec3f(s.pos.x, s.height, s.pos.y);
    let bed = bedding_at(place);
    let stone = gradient_at(beds, bed / 20.0) * (1.0 + 0.45 * value3(vec3f(s.pos / 25.0, 1.3 * bed)));
    let gentle = fade(42.0, 28.0, s.slope + 8.0 * g.patches);
    let sandy = gentle * fade(2.2, 1.6, s.height);
    let grassy = gentle * fade(15.0, 17.0, s.height);
    var paint = finished(s, over(over(rock(g, stone), sand(g, vec3f(0.4, 0.28, 0.15)), sandy), turf(g, vec3f(0.11, 0.16, 0.04)), grassy));

    // Spray keeps the foot of the cliff wet, and weed grows there.
    let wet = (1.0 - sandy) * fade(1.9, 0.7, s.height + 0.7 * value3(0.8 * place));
    paint.albedo *= mix(vec3f(1.0), vec3f(0.25, 0.27, 0.17), wet);
    paint.roughness = mix(paint.roughness, 0.3, wet);
    // The sunlit beach and shallows light the dome from below.
    let to_beach = vec3f(6.0, 0.0, -3.0) - place;
    let facing = 0.25 * sandy + pow(0.52 + 0.48 * dot(normalize(s.normal + 1.5 * paint.bump), normalize(to_beach)), 3.0);
    paint.emission = bounce * paint.albedo * vec3f(1.0, 0.84, 0.62) * facing * fade(31.0, 6.0, length(to_beach));
    paint.displacement = (1.0 - sandy - grassy) * (ledges(s, 1.6) + 0.2 * joints(s, 3.0));
    paint.splat[0] = 1.0 - sandy - grassy;
    paint.splat[1] = sandy;
    paint.splat[2] = grassy;
    return paint;
}
