// A virtual screen whose pixels can be read at once, so that a window and a browser are timed alike.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, fstatSync, mkdtempSync, openSync, readSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "./rig.js";

const WIDTH = 1280;
const HEIGHT = 720;
/** A run of pixels in the middle of the editor's picture. */
const WATCHED = { x: 350, y: 400, length: 250 };
/** Longer than a software driver takes to sharpen a picture. */
const STILL_MS = 8000;
const PATIENCE_MS = 180_000;

export class Display {
  private constructor(
    readonly name: string,
    readonly server: ChildProcess,
    readonly folder: string,
    readonly file: number,
  ) {}

  static async start(): Promise<Display> {
    const folder = mkdtempSync(join(tmpdir(), "talweg-"));
    const options = `-displayfd 1 -noreset -nolisten tcp -screen 0 ${WIDTH}x${HEIGHT}x24 -fbdir`;
    const server = spawn("Xvfb", [...options.split(" "), folder]);
    const [number] = await once(server.stdout, "data");
    return new Display(`:${Number(number)}`, server, folder, openSync(join(folder, "Xvfb_screen0"), "r"));
  }

  stop(): void {
    closeSync(this.file);
    this.server.kill();
    rmSync(this.folder, { recursive: true });
  }

  /** Starts a Wayland compositor that fills the screen. Returns it, and the path of its socket. */
  async startWayland(): Promise<{ compositor: ChildProcess; socket: string }> {
    const options = `--backend=x11-backend.so --use-pixman --shell=kiosk-shell.so --width=${WIDTH} --height=${HEIGHT}`;
    const env = { ...process.env, DISPLAY: this.name, XDG_RUNTIME_DIR: this.folder };
    const compositor = spawn("weston", [...options.split(" "), "--socket=wayland"], { env, stdio: "ignore" });
    const socket = join(this.folder, "wayland");
    await until("the compositor's socket", () => existsSync(socket));
    return { compositor, socket };
  }

  /** Xvfb's file ends with the pixels. */
  #look(): Buffer {
    const pixels = Buffer.alloc(4 * WATCHED.length);
    const start = fstatSync(this.file).size - 4 * ((HEIGHT - WATCHED.y) * WIDTH - WATCHED.x);
    readSync(this.file, pixels, 0, pixels.length, start);
    return pixels;
  }

  async #changesWithin(before: Buffer, milliseconds: number): Promise<boolean> {
    const start = performance.now();
    while (this.#look().equals(before)) {
      if (performance.now() - start > milliseconds) {
        return false;
      }
      await sleep(2);
    }
    return true;
  }

  /** Waits until there is a picture, and it has stopped changing. */
  async settle(): Promise<void> {
    const start = performance.now();
    while ((await this.#changesWithin(this.#look(), STILL_MS)) || new Set(this.#look()).size < 32) {
      if (performance.now() - start > PATIENCE_MS) {
        throw new Error("the picture never settled");
      }
    }
  }

  /** The milliseconds from the start of `act` to a new picture. */
  async timeChange(act: () => unknown): Promise<number> {
    const before = this.#look();
    const start = performance.now();
    await act();
    if (!(await this.#changesWithin(before, PATIENCE_MS))) {
      throw new Error("the picture never changed");
    }
    return performance.now() - start;
  }
}
