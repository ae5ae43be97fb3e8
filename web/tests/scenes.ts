// A small scene whose pixels can be known exactly.

import { strFromU8, unzipSync } from "fflate";
import type { Colour, Rig, Tab } from "./rig.js";

const CODE: Colour = [0x17, 0x19, 0x1d];
export const GREY: Colour = [0x80, 0x80, 0x80];
export const RED: Colour = [0xff, 0, 0];
export const GREEN: Colour = [0, 0xff, 0];

export function sceneOf(more = ""): string {
  return `(version: 3, entities: [
    (name: "terrain", terrain: (size: 100, resolution: 65, close_ups: false), shader: "colour.wgsl"),
    (name: "ground", layer: (), shader: "elevation.wgsl"),
    (name: "sky", sky: (intensity: 0, ambient: 1)),
    (name: "sun", enabled: false, sun: ()),
    (name: "camera", camera: (elevation: 90, azimuth: 180, distance: 200, tone_mapping: "none")),
    ${more}
])`;
}

export function elevationOf(expression: string): string {
  return `/// @range(-5, 10)
var<private> lift: f32 = 2.0;
fn elevation(p: Point) -> f32 {
    return ${expression};
}
`;
}

/** The land is grey, red above 5 m, and green below 0. */
export const FILES = {
  "scene.ron": sceneOf(),
  "elevation.wgsl": elevationOf("lift"),
  "colour.wgsl": `/// @colour(#808080)
var<private> grey: vec3f;
fn colour(s: Surface) -> Material {
    var m = material(vec3f(0.0));
    m.roughness = 1.0;
    m.emission = select(select(grey, vec3f(1.0, 0.0, 0.0), s.height > 5.0), vec3f(0.0, 1.0, 0.0), s.height < 0.0);
    return m;
}
`,
};

/** Writes the scene into the folder `scene`, with any other files, and returns the desktop's link to it. */
export function linkTo(rig: Rig, files: Record<string, string> = {}): string {
  for (const [name, text] of Object.entries({ ...FILES, ...files })) {
    rig.write(`scene/${name}`, text);
  }
  return rig.talweg("share scene");
}

export async function openScene(rig: Rig, files: Record<string, string> = {}): Promise<Tab> {
  const tab = await rig.open(linkTo(rig, files));
  await tab.seeLand(GREY);
  return tab;
}

/** Has the scene in `folder` export its heights as floats, at 513 a side. */
export function addExport(rig: Rig, folder: string): void {
  const scene = String(rig.read(`${folder}/scene.ron`));
  const exported = '(name: "export", export: (path: "height.r32", resolution: (513, 513))),';
  rig.write(`${folder}/scene.ron`, scene.replace("entities: [", `entities: [${exported}`));
}

/** The text of each file in a link. */
export function filesOf(link: string): Record<string, string> {
  const files = unzipSync(Buffer.from(link.split("#scene=")[1], "base64url"));
  return Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, strFromU8(bytes)]));
}

/** The elevation shader as it stands, saved or not. */
export async function codeOf(tab: Tab): Promise<string> {
  return filesOf(await tab.share())["elevation.wgsl"];
}

/** Replaces the text in the code panel, which must be open. */
export async function writeCode(tab: Tab, text: string, { saves = true } = {}): Promise<void> {
  await tab.see("the code panel", (screen) => screen.has(CODE, 1200, 620));
  await tab.page.mouse.click(1200, 620);
  await tab.page.keyboard.press("Control+A");
  await tab.page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await tab.page.keyboard.press("Control+V");
  if (saves) {
    await tab.page.keyboard.press("Control+S");
  }
}
