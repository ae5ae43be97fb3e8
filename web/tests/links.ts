// Links between the desktop and the browser, and links from strangers.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { strToU8, zipSync } from "fflate";
import { PNG } from "pngjs";
import { Rig, until } from "./rig.js";
import { elevationOf, FILES, filesOf, linkTo, openScene, RED, sceneOf } from "./scenes.js";

function forgedLink(rig: Rig, files: Record<string, string>): string {
  const entries = Object.entries({ ...FILES, ...files }).map(([name, text]) => [name, strToU8(text)]);
  return `${rig.site}#scene=${Buffer.from(zipSync(Object.fromEntries(entries))).toString("base64url")}`;
}

test("a scene too large for a link travels as one file", () =>
  Rig.run(async (rig) => {
    const noise = Object.assign(new PNG({ width: 128, height: 128 }), { data: randomBytes(4 * 128 * 128) });
    rig.write("scene/noise.png", PNG.sync.write(noise));
    const tab = await openScene(rig);
    rig.write("scene/elevation.wgsl", `/// @texture("noise.png")\nvar noise: texture_2d<f32>;\n${elevationOf("9.0")}`);
    rig.talweg("share scene -o large.talweg");
    await tab.drop(rig.path("large.talweg"));
    await tab.discard();
    await tab.seeLand(RED);
    const { name, bytes } = await tab.download("Control+Shift+L");
    rig.write(name, bytes);
    rig.talweg(`new copy --from ${name}`);
    assert.ok(rig.read("copy/noise.png").equals(rig.read("scene/noise.png")));
  }));

test("a link that is cut short, too large or leads outside is refused by name", () =>
  Rig.run(async (rig) => {
    const outside = (path: string) => sceneOf(`(name: "survey", heightmap: (file: "${path}"))`);
    const links: [string, RegExp][] = [
      [linkTo(rig).slice(0, -20), /the link.*cut short/],
      [forgedLink(rig, { "spaces.txt": " ".repeat(5 << 20) }), /the link.*limit of 4/],
      [forgedLink(rig, { "scene.ron": outside("../alpine/scene.ron") }), /the link.*outside it/],
    ];
    for (const [link, cause] of links) {
      const tab = await rig.open(link);
      await tab.seePrompt(true);
      assert.match(rig.faults.pop() ?? "", cause);
      await tab.page.close();
    }
  }));

test("a link's names stay text, and its endless loop is stopped", () =>
  Rig.run(async (rig) => {
    const name = "<img src=x onerror=alert(1)>";
    const tab = await rig.open(
      forgedLink(rig, {
        "scene.ron": sceneOf(`(name: "${name}", layer: (), shader: "endless.wgsl")`),
        "endless.wgsl": "fn elevation(p: Point) -> f32 { var h = 0.0; while h >= 0.0 { h = abs(h); } return h; }",
      }),
    );
    await until("an error", () => rig.faults.length > 0);
    assert.match(rig.faults.pop() ?? "", /endless\.wgsl.*loop/s);
    assert.ok(filesOf(await tab.share())["scene.ron"].includes(name));
    assert.equal(await tab.page.locator("img").count(), 0);
  }));
