// Real Chromium on a plain host. A test presses keys and buttons, and judges by pixels and files.

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, type BrowserContext, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { PNG } from "pngjs";
import sirv from "sirv";

export const SITE = process.env.TALWEG_WEB ?? assert.fail("run this by `cargo xtask platforms browser`");
const PROGRAM = process.env.TALWEG_PROGRAM ?? assert.fail("run this by `cargo xtask platforms browser`");
const PATIENCE_MS = 120_000;
const WEBGPU_FLAGS =
  "--enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader --use-webgpu-adapter=swiftshader " +
  "--use-angle=swiftshader";

export type Colour = readonly [number, number, number];
const PANEL: Colour = [0x22, 0x25, 0x2a];
const DIMMED_PANEL: Colour = [0x15, 0x16, 0x1a];
export const SELECTION: Colour = [0x3d, 0x7a, 0x9e];

export function templateNames(): string[] {
  return readdirSync("../scenes").filter((name) => !name.includes("."));
}

export class Screen {
  constructor(readonly png: PNG) {}

  at(x: number, y: number): Colour {
    const start = 4 * (y * this.png.width + x);
    return [this.png.data[start], this.png.data[start + 1], this.png.data[start + 2]];
  }

  has(colour: Colour, x: number, y: number): boolean {
    return this.at(x, y).every((value, channel) => Math.abs(value - colour[channel]) <= 1);
  }

  count(colour: Colour, [left, top, right, bottom] = [0, 0, this.png.width, this.png.height]): number {
    let count = 0;
    for (let y = top; y < bottom; y++) {
      for (let x = left; x < right; x++) {
        count += Number(this.has(colour, x, y));
      }
    }
    return count;
  }
}

export async function until(what: string, condition: () => unknown): Promise<void> {
  const start = performance.now();
  while (!(await condition())) {
    assert.ok(performance.now() - start < PATIENCE_MS, `never saw ${what}`);
    await sleep(100);
  }
}

export class Tab {
  constructor(readonly page: Page) {}

  async screen(): Promise<Screen> {
    return new Screen(PNG.sync.read(await this.page.screenshot({ scale: "css", timeout: PATIENCE_MS })));
  }

  async see(what: string, condition: (screen: Screen) => boolean): Promise<void> {
    await until(what, async () => condition(await this.screen()));
  }

  /** Waits for this colour in the middle of the editor's picture. */
  seeLand(colour: Colour): Promise<void> {
    return this.see(`${colour} in the middle`, (screen) => screen.has(colour, 475, 400));
  }

  /** A prompt dims the menu bar. */
  seePrompt(isOpen: boolean): Promise<void> {
    return this.see(isOpen ? "a prompt" : "no prompt", (screen) => screen.has(isOpen ? DIMMED_PANEL : PANEL, 1000, 4));
  }

  /** Opens a prompt with `keys`, and gives it a path or a link. */
  async answer(keys: string, text: string): Promise<void> {
    await this.page.keyboard.press(keys);
    await this.see("the path selected", (screen) => screen.count(SELECTION, [420, 150, 860, 570]) > 100);
    await this.page.keyboard.insertText(text);
    await this.page.keyboard.press("Enter");
  }

  /** Shares the open scene, and returns the link. */
  async share(): Promise<string> {
    await this.page.bringToFront();
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.page.keyboard.press("Control+Shift+L");
    const clipboard = () => this.page.evaluate(() => navigator.clipboard.readText());
    await until("a link on the clipboard", clipboard);
    return clipboard();
  }

  /** Waits until the editor has built and drawn all that it has to. */
  async settle(): Promise<void> {
    await this.page.locator("#view[aria-busy=false]").waitFor();
  }

  async drop(path: string): Promise<void> {
    const devTools = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files: [path], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"] as const) {
      await devTools.send("Input.dispatchDragEvent", { type, x: 400, y: 300, data });
    }
  }

  /** Opens the folder that the picker gives. */
  async browse(): Promise<void> {
    await this.page.keyboard.press("Control+O");
    await this.seePrompt(true);
    await this.page.mouse.click(493, 404);
    await this.page.waitForTimeout(2000);
    await this.page.mouse.click(432, 404);
    await this.discard();
    await this.seePrompt(false);
  }

  /** Answers the question that comes on leaving a scene which has no folder. */
  async discard(): Promise<void> {
    await this.seePrompt(true);
    await this.page.waitForTimeout(1000);
    await this.page.mouse.click(487, 386);
  }

  /** Writes in the picker's folder, as another editor would. */
  writeInFolder(name: string, text: string): Promise<void> {
    const write = async ([name, text]: string[]) => {
      const folder = await window.showDirectoryPicker?.({ mode: "readwrite" });
      const stream = await (await folder?.getFileHandle(name, { create: true }))?.createWritable();
      await stream?.write(text);
      await stream?.close();
    };
    return this.page.evaluate(write, [name, text]);
  }

  readInFolder(name: string): Promise<string> {
    const read = async (name: string): Promise<string> => {
      const folder = await window.showDirectoryPicker?.({ mode: "readwrite" });
      const file = await (await folder?.getFileHandle(name))?.getFile();
      // A file cannot be read if it has been replaced since `getFile`.
      return file?.text().catch(() => read(name)) ?? "";
    };
    return this.page.evaluate(read, name);
  }

  async download(keys: string): Promise<{ name: string; bytes: Buffer }> {
    const started = this.page.waitForEvent("download");
    await this.page.keyboard.press(keys);
    const download = await started;
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }
}

/** A folder, a host that serves it with no special headers, and a browser with a store of its own. */
export class Rig {
  readonly folder = mkdtempSync(join(tmpdir(), "talweg-"));
  /** Errors on any console, and requests to other sites. */
  readonly faults: string[] = [];
  readonly #server = createServer(sirv(this.folder, { dev: true }));
  origin = "";
  browser!: Browser;
  context!: BrowserContext;

  /** Runs `work`, which fails if it leaves any fault. With an X `display`, the browser has a window there. */
  static async run(
    work: (rig: Rig) => Promise<void>,
    options: BrowserContextOptions = {},
    display?: string,
  ): Promise<void> {
    const rig = new Rig();
    try {
      await rig.#start(options, display);
      await work(rig);
      assert.deepEqual(rig.faults, []);
    } catch (failure) {
      const path = join(SITE, "../failure.png");
      await rig.context?.pages().at(-1)?.screenshot({ path });
      console.error([`The screen is in ${path}.`, ...rig.faults.slice(0, 5)].join("\n"));
      throw failure;
    } finally {
      await rig.browser?.close();
      rig.#server.close();
      rmSync(rig.folder, { recursive: true });
    }
  }

  async #start(options: BrowserContextOptions, display?: string): Promise<void> {
    mkdirSync(this.path("some"));
    symlinkSync(SITE, this.path("some/folder"));
    await new Promise<void>((resolve) => this.#server.listen(0, "127.0.0.1", resolve));
    this.origin = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    const inWindow = display ? { headless: false, env: { ...process.env, DISPLAY: display } } : {};
    this.browser = await chromium.launch({ executablePath, args: WEBGPU_FLAGS.split(" "), ...inWindow });
    const permissions = ["clipboard-read", "clipboard-write"];
    this.context = await this.browser.newContext({ viewport: { width: 1280, height: 720 }, permissions, ...options });
    this.context.setDefaultTimeout(PATIENCE_MS);
    this.context.on("weberror", (error) => this.faults.push(String(error.error())));
    this.context.on("console", (message) => {
      if (message.type() === "error" || /WGSL|\[Invalid /.test(message.text())) {
        this.faults.push(message.text());
      }
    });
    this.context.on("request", (request) => {
      if (new URL(request.url()).origin !== this.origin) {
        this.faults.push(`a request to ${request.url()}`);
      }
    });
  }

  get site(): string {
    return `${this.origin}/some/folder/`;
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  write(name: string, content: string | Uint8Array): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  read(name: string): Buffer {
    return readFileSync(this.path(name));
  }

  list(folder: string): string[] {
    return readdirSync(this.path(folder))
      .filter((name) => !name.startsWith("."))
      .sort();
  }

  copySite(folder: string): void {
    cpSync(SITE, this.path(folder), { recursive: true });
  }

  /** Runs the desktop's program, and returns what it prints. */
  talweg(words: string, variables: Record<string, string> = {}): string {
    const env = { ...process.env, TALWEG_SITE: this.site, XDG_CACHE_HOME: "/dev/null", ...variables };
    return execFileSync(PROGRAM, words.split(" "), { cwd: this.folder, env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** Opens the desktop's editor, which keeps its layout and autosaves in this folder. */
  startEditor(scene: string, variables: Record<string, string>): ChildProcess {
    const own = { XDG_CONFIG_HOME: this.folder, XDG_DATA_HOME: this.folder, XDG_CACHE_HOME: this.folder };
    const env = { ...process.env, ...own, ...variables };
    return spawn(PROGRAM, [scene], { cwd: this.folder, env, stdio: "inherit" });
  }

  /** No test can work the system's picker, so a folder of the browser's own stands in for the user's choice. */
  standInForPicker(): Promise<void> {
    return this.context.addInitScript(() => {
      window.showDirectoryPicker = async () =>
        (await navigator.storage.getDirectory()).getDirectoryHandle("hills", { create: true });
    });
  }

  async open(address = this.site): Promise<Tab> {
    const page = await this.context.newPage();
    await page.goto(address);
    return new Tab(page);
  }
}
