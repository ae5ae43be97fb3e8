// A browser has its own compiler of WGSL and its own limits, and every template must pass both.

import { test } from "node:test";
import { Rig, templateNames } from "./rig.js";

for (const name of templateNames()) {
  test(`${name} builds, draws and plays`, () =>
    Rig.run(
      async (rig) => {
        rig.talweg(`new scene --template ${name}`);
        rig.talweg("share scene -o page/scene.talweg --set terrain.resolution=129 --set terrain.close_ups=false");
        rig.copySite("page");
        const tab = await rig.open(`${rig.origin}/page/#beside`);
        await tab.page.locator("#view[aria-busy]").waitFor();
        const seePicture = () => tab.see("a picture", (screen) => screen.count([0, 0, 0], [0, 60, 200, 260]) < 39_000);
        await seePicture();
        // The first step stops land that drifts by itself, and the second is sure to come after the build.
        for (let step = 0; step < 2; step++) {
          await tab.page.keyboard.press("Period");
          await tab.page.waitForTimeout(1000);
          await tab.settle();
        }
        await seePicture();
      },
      { viewport: { width: 560, height: 320 } },
    ));
}
