fn sky(r: SkyRay) -> vec3f {
    return r.clear;
}
