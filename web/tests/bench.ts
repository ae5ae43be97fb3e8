// `cargo xtask bench web`: the download, and the browser's times over the desktop's.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { Display } from "./display.js";
import { Rig, SITE } from "./rig.js";
import { addExport, linkTo } from "./scenes.js";

const RUNS = 5;

function print(what: string, figure: number, note = ""): void {
  console.log(`  ${what.padEnd(58)} ${figure.toFixed(2).padStart(9)} ${note}`);
}

function printAgainst(what: string, figure: number, most: number): void {
  print(what, figure, `   at most ${most}: ${figure <= most ? "met" : "MISSED"}`);
}

function median(values: number[]): number {
  return values.toSorted((first, second) => first - second)[Math.floor(values.length / 2)];
}

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function download(rig: Rig, name: string, address: string, mostMegabytes: number): Promise<void> {
  const names = new Set<string>();
  rig.context.on("request", (request) => names.add(basename(request.url())));
  const tab = await rig.open(address);
  await tab.page.getByText("Loading").waitFor({ state: "hidden" });
  // A scene and its picture are the user's own.
  const own = [...names].filter((file) => /\.(html|css|svg|js|wasm)$/.test(file));
  assert.ok(own.some((file) => file.endsWith(".wasm")));
  const files = own.map((file) => readFileSync(join(SITE, file)));
  const megabytes = (compress: (bytes: Buffer) => Buffer) =>
    files.reduce((sum, bytes) => sum + compress(bytes).length, 0) / 1e6;
  const params = { [constants.BROTLI_PARAM_LGWIN]: 24 };
  console.log(`\nThe ${name}'s download, in MB`);
  print(
    "as it is",
    megabytes((bytes) => bytes),
  );
  print(
    "with gzip",
    megabytes((bytes) => gzipSync(bytes, { level: 9 })),
  );
  printAgainst(
    "with Brotli",
    megabytes((bytes) => brotliCompressSync(bytes, { params })),
    mostMegabytes,
  );
}

async function building(rig: Rig): Promise<void> {
  console.log(`\nExporting alpine's heights at 513 on one thread; the median of ${RUNS}`);
  rig.talweg("new hills --template alpine");
  addExport(rig, "hills");
  const tab = await rig.open(rig.talweg("share hills --set terrain.resolution=129"));
  const native = [];
  const browser = [];
  for (let run = 0; run < RUNS; run++) {
    await tab.settle();
    native.push(await timed(() => rig.talweg("export hills --no-cache", { RAYON_NUM_THREADS: "1" })));
    browser.push(await timed(() => tab.download("Control+E")));
    await tab.page.waitForTimeout(1000);
  }
  print("on the desktop", median(native), "ms");
  print("in the browser, from the key to the download", median(browser), "ms");
  printAgainst("over the desktop's", median(browser) / median(native), 2.5);
}

async function timeSaves(display: Display, original: string, save: (text: string) => unknown): Promise<number> {
  assert.ok(original.includes("p.pos / wavelength"));
  const times = [];
  for (let run = 1; run <= RUNS; run++) {
    await display.settle();
    const text = original.replace("p.pos / wavelength", `p.pos / wavelength + ${run}.5`);
    times.push(await display.timeChange(() => save(text)));
  }
  return median(times);
}

async function saving(rig: Rig, display: Display): Promise<void> {
  console.log(`\nFrom saving elevation.wgsl of valleys to new pixels, on SwiftShader; the median of ${RUNS}`);
  rig.talweg("new hills --template valleys");
  const original = String(rig.read("hills/elevation.wgsl"));

  await rig.standInForPicker();
  const tab = await rig.open(linkTo(rig));
  await tab.settle();
  for (const name of rig.list("hills")) {
    await tab.writeInFolder(name, String(rig.read(`hills/${name}`)));
  }
  await tab.browse();
  const browser = await timeSaves(display, original, (text) => tab.writeInFolder("elevation.wgsl", text));
  await tab.page.close();

  const chromiumFiles = execFileSync("dpkg", ["--listfiles", "chromium", "chromium-common"], { encoding: "utf8" });
  const driver = chromiumFiles.split("\n").find((path) => path.endsWith("vk_swiftshader_icd.json"));
  // SwiftShader cannot draw in a window of Xlib's.
  const { compositor, socket } = await display.startWayland();
  const editor = rig.startEditor("hills", { WAYLAND_DISPLAY: socket, VK_ICD_FILENAMES: driver ?? assert.fail() });
  try {
    const native = await timeSaves(display, original, (text) => rig.write("hills/elevation.wgsl", text));
    print("in the desktop's window", native, "ms");
    print("in the browser's", browser, "ms");
    printAgainst("over the desktop's", browser / native, 2);
  } finally {
    for (const child of [editor, compositor].filter((child) => child.exitCode === null)) {
      child.kill();
      await once(child, "exit");
    }
  }
}

await Rig.run((rig) => download(rig, "editor", `${rig.site}index.html`, 6));
await Rig.run((rig) => {
  linkTo(rig);
  rig.talweg("export scene --for web -o page");
  return download(rig, "viewer", `${rig.origin}/page/index.html`, 3);
});
await Rig.run(building, { viewport: { width: 560, height: 320 } });
const display = await Display.start();
await Rig.run((rig) => saving(rig, display), {}, display.name).finally(() => display.stop());
