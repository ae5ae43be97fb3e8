// The page that `talweg export --for web` writes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Rig, type Screen, Tab } from "./rig.js";
import { elevationOf, GREEN, GREY, linkTo, RED, sceneOf } from "./scenes.js";

const NAME = "<b>rise</b>";

function exportPage(rig: Rig): string {
  linkTo(rig, {
    "scene.ron": sceneOf(`(name: "${NAME}", solver: (steps: 0, dt: 0.1, live: true), shader: "rise.wgsl")`),
    "elevation.wgsl": elevationOf("lift"),
    "rise.wgsl": `/// @range(0, 2)
      var<private> rate: f32 = 1.0;
      struct State { height: f32 }
      fn start(c: Cell) -> State { return State(c.below); }
      fn update(c: Cell) -> State { return State(min(state_at(0, 0).height + rate, 9.0)); }`,
  });
  rig.talweg("export scene --for web -o page");
  return `${rig.origin}/page/`;
}

const greyArea = (screen: Screen) => screen.count(GREY);

test("in a frame it orbits, zooms, takes a slider, plays and leads to the editor", () =>
  Rig.run(async (rig) => {
    const address = exportPage(rig);
    rig.write(
      "outer.html",
      `<link rel="icon" href="page/icon.svg"><body style="margin: 0"><iframe src="${address}" width="950" height="720" style="border: 0">`,
    );
    const tab = await rig.open(`${rig.origin}/outer.html`);
    const frame = tab.page.frameLocator("iframe");
    await frame.getByRole("button", { name: "Walk" }).waitFor();
    await tab.seeLand(GREY);
    const fromAbove = greyArea(await tab.screen());
    const { mouse } = tab.page;
    await mouse.move(475, 500);
    await mouse.down();
    await mouse.move(475, 300, { steps: 3 });
    await mouse.up();
    await tab.see("the land from the side", (screen) => greyArea(screen) < 0.7 * fromAbove);
    await mouse.wheel(0, -600);
    await tab.see("the land from nearer", (screen) => greyArea(screen) > fromAbove);

    await frame.getByText("Settings").click();
    await frame.getByRole("heading", { name: NAME }).waitFor();
    await frame.getByLabel("lift").fill("-3");
    await tab.seeLand(GREEN);
    await frame.getByRole("button", { name: "Play" }).click();
    await tab.seeLand(RED);

    const opened = rig.context.waitForEvent("page");
    await frame.getByRole("link", { name: "Open in the editor" }).click();
    await new Tab(await opened).seeLand(GREY);
  }));

test("fingers pinch and walk", () =>
  Rig.run(
    async (rig) => {
      const tab = await rig.open(exportPage(rig));
      const walk = tab.page.getByRole("button", { name: "Walk" });
      await walk.waitFor();
      const whole = greyArea(await tab.screen());
      const devTools = await rig.context.newCDPSession(tab.page);
      const touch = (type: "touchStart" | "touchMove" | "touchEnd", ...points: number[][]) =>
        devTools.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
      await touch("touchStart", [100, 300], [300, 300]);
      await touch("touchMove", [170, 300], [230, 300]);
      await touch("touchEnd");
      await tab.see("the land from further", (screen) => greyArea(screen) < 0.5 * whole);

      await walk.tap();
      await tab.see("ground under foot", (screen) => screen.has(GREY, 200, 450) && !screen.has(GREY, 200, 100));
      const forward = await tab.page.getByRole("button", { name: "Forward" }).boundingBox();
      assert.ok(forward);
      await touch("touchStart", [forward.x + 9, forward.y + 9]);
      await tab.see("the land's edge", (screen) => !screen.has(GREY, 200, 450));
    },
    { hasTouch: true, viewport: { width: 400, height: 600 } },
  ));

test("without WebGPU the viewer shows its picture, and both pages name browsers that have it", () =>
  Rig.run(async (rig) => {
    await rig.context.addInitScript(() => Reflect.deleteProperty(Navigator.prototype, "gpu"));
    const viewer = await rig.open(exportPage(rig));
    await viewer.page.getByText("Chrome and Edge").waitFor();
    await viewer.seeLand(GREY);
    const editor = await rig.open();
    await editor.page.getByText("Chrome and Edge").waitFor();
  }));
