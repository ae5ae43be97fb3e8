// Nothing is lost: not by a reload, a closed tab, a second tab, a lost device or a store that fails.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Rig, type Tab, until } from "./rig.js";
import { codeOf, elevationOf, FILES, filesOf, GREEN, GREY, linkTo, openScene, RED, writeCode } from "./scenes.js";

/** Drags the land up by its slider, which is an unsaved edit, and waits for the autosave. */
async function raise(tab: Tab): Promise<void> {
  await tab.page.mouse.click(1170, 459);
  await tab.seeLand(RED);
  await tab.page.waitForTimeout(1000);
}

test("unsaved edits and code outlast a reload and a closed tab", () =>
  Rig.run(async (rig) => {
    const tab = await openScene(rig);
    await raise(tab);
    await tab.page.reload();
    await tab.seeLand(RED);
    await tab.page.keyboard.press("F3");
    await writeCode(tab, "// half written", { saves: false });
    await tab.page.waitForTimeout(2000);
    await tab.page.close();
    const next = await rig.open();
    await next.seeLand(RED);
    assert.equal(await codeOf(next), "// half written");
  }));

test("two tabs on one scene each take the other's saves, and keep their own edits", () =>
  Rig.run(async (rig) => {
    const first = await openScene(rig);
    await raise(first);
    const second = await rig.open();
    await second.seeLand(GREY);
    await second.page.keyboard.press("F3");
    await writeCode(second, elevationOf("-lift"));
    await second.seeLand(GREEN);
    await first.seeLand(GREEN);
    assert.match(filesOf(await first.share())["scene.ron"], /"lift": (9|10)/);
  }));

test("a draft stays while another tab has it open", () =>
  Rig.run(async (rig) => {
    const first = await rig.open();
    await first.seePrompt(true);
    await first.page.mouse.click(430, 120);
    await first.seePrompt(false);
    const second = await rig.open();
    await second.seePrompt(false);
    await first.answer("Control+O", linkTo(rig));
    await first.seeLand(GREY);
    assert.match(await codeOf(second), /How high the hills rise/);
  }));

test("the editor goes on after the graphics process has crashed", () =>
  Rig.run(async (rig) => {
    const tab = await openScene(rig);
    await raise(tab);
    await (await rig.browser.newBrowserCDPSession()).send("Browser.crashGpuProcess");
    await tab.page.waitForTimeout(2000);
    await tab.page.keyboard.press("Control+Z");
    await tab.seeLand(GREY);
    await tab.page.keyboard.press("Control+Y");
    await tab.seeLand(RED);
  }));

test("a full store is said at once, and the work is kept once there is room", () =>
  Rig.run(async (rig) => {
    const tab = await rig.open("about:blank");
    const devTools = await rig.context.newCDPSession(tab.page);
    await devTools.send("Storage.overrideQuotaForOrigin", { origin: rig.origin, quotaSize: 1 });
    await tab.page.goto(linkTo(rig));
    const notice = tab.page.getByText("store is full");
    await notice.waitFor();
    await tab.seeLand(GREY);
    await raise(tab);
    await devTools.send("Storage.overrideQuotaForOrigin", { origin: rig.origin });
    await notice.waitFor({ state: "detached" });
    await tab.page.reload();
    await tab.seeLand(RED);
  }));

test("a denied store is said at once, and the editor works without it", () =>
  Rig.run(async (rig) => {
    await rig.context.addInitScript(() => {
      const deny = () => {
        throw new DOMException("denied", "SecurityError");
      };
      indexedDB.open = deny;
      Object.defineProperties(window, { localStorage: { get: deny }, sessionStorage: { get: deny } });
    });
    const tab = await openScene(rig);
    await tab.page.getByText("does not let Talweg store anything").waitFor();
    assert.deepEqual(filesOf(await tab.share()), FILES);
  }));

test("a real folder is read, watched, written and opened again", () =>
  Rig.run(async (rig) => {
    await rig.standInForPicker();
    const tab = await openScene(rig, { "elevation.wgsl": elevationOf("1.0") });
    for (const [name, text] of Object.entries({ ...FILES, "elevation.wgsl": elevationOf("-lift") })) {
      await tab.writeInFolder(name, text);
    }
    await tab.browse();
    await tab.seeLand(GREEN);
    await tab.writeInFolder("elevation.wgsl", elevationOf("lift"));
    await tab.seeLand(GREY);
    await raise(tab);
    await tab.page.keyboard.press("Control+S");
    await until("the scene saved", async () => (await tab.readInFolder("scene.ron")).includes('"lift"'));
    await tab.page.reload();
    await tab.seeLand(RED);
  }));
