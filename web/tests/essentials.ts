// The short run that `cargo xtask test` has time for: the live loop, the same land, and a link.

import assert from "node:assert/strict";
import { test } from "node:test";
import { unzipSync } from "fflate";
import { Rig, until } from "./rig.js";
import { addExport, elevationOf, GREEN, GREY, linkTo, openScene, RED, writeCode } from "./scenes.js";

test("saved code shows, and an error leaves the last good land", () =>
  Rig.run(async (rig) => {
    const tab = await openScene(rig);
    await tab.page.keyboard.press("F3");
    await writeCode(tab, elevationOf("9.0"));
    await tab.seeLand(RED);
    await writeCode(tab, elevationOf("nothing"));
    await until("an error", () => rig.faults.length > 0);
    assert.match(rig.faults.pop() ?? "", /elevation\.wgsl:4:12.*nothing/s);
    await tab.seeLand(RED);
    await writeCode(tab, elevationOf("-lift"));
    await tab.seeLand(GREEN);
  }));

test("exported heights have the desktop's bytes", () =>
  Rig.run(async (rig) => {
    rig.talweg("new hills --template alpine");
    addExport(rig, "hills");
    rig.talweg("export hills");
    const tab = await rig.open(rig.talweg("share hills --set terrain.resolution=129"));
    await tab.seePrompt(false);
    const { name, bytes } = await tab.download("Control+E");
    const heights = name.endsWith(".zip") ? unzipSync(bytes)["height.r32"] : bytes;
    assert.ok(rig.read("hills/height.r32").equals(heights));
  }));

test("the desktop opens the browser's link, and a link opened again replaces nothing", () =>
  Rig.run(async (rig) => {
    const tab = await openScene(rig);
    assert.equal(tab.page.url(), rig.site);
    await tab.page.keyboard.press("F3");
    await writeCode(tab, elevationOf("9.0"));
    await tab.seeLand(RED);
    const second = await rig.open(linkTo(rig));
    await second.seeLand(GREY);
    rig.talweg(`new copy --from ${await tab.share()}`);
    assert.equal(String(rig.read("copy/elevation.wgsl")), elevationOf("9.0"));
  }));
