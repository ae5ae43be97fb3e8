// The editor in a browser: what it draws, takes in and gives out.

import assert from "node:assert/strict";
import { test } from "node:test";
import { unzipSync } from "fflate";
import { Rig, until } from "./rig.js";
import { codeOf, elevationOf, filesOf, GREY, linkTo, openScene, RED, sceneOf, writeCode } from "./scenes.js";

test("a first visit offers the templates, and one of them draws", () =>
  Rig.run(async (rig) => {
    const tab = await rig.open();
    await tab.seePrompt(true);
    await tab.page.mouse.click(430, 120);
    await tab.seePrompt(false);
    await tab.see("green land", (screen) => screen.at(475, 360)[1] > 60);
    assert.match(filesOf(await tab.share())["scene.ron"], /A place to start/);
  }));

test("text comes by keys, completion, the clipboard, another layout and an input method", () =>
  Rig.run(async (rig) => {
    const tab = await openScene(rig);
    const { keyboard } = tab.page;
    await keyboard.press("F3");
    await writeCode(tab, elevationOf("9.0"));
    await tab.seeLand(RED);
    await tab.page.evaluate(() => navigator.clipboard.writeText("// pasted\r\n"));
    await keyboard.press("Control+V");
    await keyboard.type("const a = smoothst", { delay: 100 });
    await keyboard.press("Tab", { delay: 500 });
    await keyboard.type(" // ");
    const devTools = await rig.context.newCDPSession(tab.page);
    // A German keyboard has z where an American one has y, and Windows reports its AltGr as Ctrl and Alt.
    await devTools.send("Input.dispatchKeyEvent", { type: "keyDown", code: "KeyY", key: "z", text: "z" });
    await devTools.send("Input.dispatchKeyEvent", { type: "keyDown", code: "Quote", key: "ä", text: "ä" });
    await devTools.send("Input.imeSetComposition", { text: "やま", selectionStart: 2, selectionEnd: 2 });
    await devTools.send("Input.insertText", { text: "山" });
    assert.match(await codeOf(tab), /\/\/ pasted\nconst a = smoothstep\S* \/\/ zä山/);
  }));

test("a slider and a brush work on a dense screen", () =>
  Rig.run(
    async (rig) => {
      const tab = await openScene(rig);
      const { mouse, keyboard } = tab.page;
      const width = () => tab.page.evaluate(() => document.querySelector("canvas")?.width);
      await until("a canvas of the screen's pixels", async () => (await width()) === 1920);
      await mouse.click(1170, 459);
      await tab.seeLand(RED);
      await keyboard.press("Control+Z");
      await tab.seeLand(GREY);
      await keyboard.press("3");
      await mouse.move(470, 360);
      await mouse.down();
      await mouse.move(480, 360, { steps: 4 });
      await mouse.up();
      await until("a stroke", async () => filesOf(await tab.share())["scene.ron"].includes('("raise"'));
    },
    { deviceScaleFactor: 1.5 },
  ));

test("an engine's folder is one download", () =>
  Rig.run(async (rig) => {
    const tab = await openScene(rig, { "scene.ron": sceneOf('(name: "export", export: (engine: "unity"))') });
    const { name, bytes } = await tab.download("Control+E");
    rig.talweg("export scene");
    assert.equal(name, "export.zip");
    assert.deepEqual(Object.keys(unzipSync(bytes)).sort(), rig.list("scene/export"));
  }));

test("a dropped heightmap is imported", () =>
  Rig.run(async (rig) => {
    const tab = await openScene(rig, { "elevation.wgsl": elevationOf("p.below") });
    rig.write("survey.asc", "ncols 2\nnrows 2\ncellsize 100\n9 9 9 9");
    await tab.drop(rig.path("survey.asc"));
    await tab.seePrompt(true);
    await tab.page.keyboard.press("Enter");
    await tab.seeLand(RED);
  }));

test("the page answers during a long build, which a newer edit cancels", () =>
  Rig.run(async (rig) => {
    const slow = '(name: "erosion", droplets: (droplets: 100000000, life: 500))';
    const ridges = elevationOf("lift + 0.01 * sin(p.pos.x)");
    const tab = await rig.open(linkTo(rig, { "scene.ron": sceneOf(slow), "elevation.wgsl": ridges }));
    await tab.seeLand(GREY);
    assert.equal(await tab.page.getAttribute("#view", "aria-busy"), "true");
    await tab.page.keyboard.press("F3");
    await writeCode(tab, elevationOf("9.0 + 0.01 * sin(p.pos.x)"));
    await tab.seeLand(RED);
    await tab.page.mouse.click(817, 163);
    await tab.settle();
  }));

test("Play runs a live solver", () =>
  Rig.run(async (rig) => {
    const tab = await openScene(rig, {
      "scene.ron": sceneOf('(name: "rise", solver: (steps: 0, dt: 0.1, live: true), shader: "rise.wgsl")'),
      "rise.wgsl": `struct State { height: f32 }
        fn start(c: Cell) -> State { return State(c.below); }
        fn update(c: Cell) -> State { return State(min(state_at(0, 0).height + 1.0, 9.0)); }`,
    });
    await tab.page.keyboard.press("Space");
    await tab.seeLand(RED);
  }));
