// Runs the editor or the viewer away from the page's thread. `crates/hosts/platform/src/browser/host.rs` declares
// these calls for Rust.

import type { Content, FromWorker, ToWorker } from "./messages.js";
import { nextWake, wake } from "./wakes.js";

interface Program {
  default(): Promise<unknown>;
  run(argument: string): Promise<void>;
  deliver(json: string): void;
  take_file(path: string, bytes: Content): void;
}

function tell(message: FromWorker, bytes?: Content): void {
  postMessage(message, { transfer: bytes ? [bytes.buffer] : [] });
}

function fail(cause: unknown): void {
  tell({ kind: "fail", cause: String(cause) });
}

const held = new Map<string, { release: () => void; ended: Promise<unknown> }>();
let allReleased: Promise<unknown> = Promise.resolve();

function claim(name: string): Promise<boolean> {
  return new Promise((answer) => {
    const hold = (lock: Lock | null) => {
      answer(lock !== null);
      return lock && new Promise<void>((release) => held.set(name, { release, ended }));
    };
    // A browser that denies its store denies locks too, and then no other tab has these files.
    const request = () => navigator.locks.request(name, { ifAvailable: true }, hold).catch(() => answer(true));
    // A lock that has just been released is still taken for a moment.
    const ended: Promise<unknown> = allReleased.then(request);
  });
}

function release(name: string): void {
  const lock = held.get(name);
  held.delete(name);
  lock?.release();
  allReleased = Promise.all([allReleased, lock?.ended]);
}

let takeCanvas: (canvas: OffscreenCanvas) => void;

function newCanvas(): Promise<OffscreenCanvas> {
  tell({ kind: "needsCanvas" });
  return new Promise((resolve) => {
    takeCanvas = resolve;
  });
}

const talwegHost = {
  post: (json: string) => tell({ kind: "post", json }),
  keep: (path: string, bytes: Content) => tell({ kind: "keep", path, bytes }, bytes),
  download: (name: string, bytes: NonNullable<Content>) => tell({ kind: "download", name, bytes }, bytes),
  fail,
  newCanvas,
  claim,
  release,
  nextWake,
  wake,
};
Object.assign(globalThis, { talwegHost });

let program: Program;

async function take(message: ToWorker): Promise<void> {
  switch (message.kind) {
    case "load":
      program = await import(message.program);
      await program.default();
      break;
    case "file":
      program.take_file(message.path, message.bytes);
      break;
    case "run":
      program.run(message.argument).catch(fail);
      break;
    case "canvas":
      takeCanvas(message.canvas);
      break;
    case "event":
      program.deliver(message.json);
      break;
  }
}

// Messages wait, in order, while the program loads.
let taken = Promise.resolve();
addEventListener("message", (event: MessageEvent<ToWorker>) => {
  taken = taken.then(() => take(event.data)).catch(fail);
});
addEventListener("unhandledrejection", (event) => fail(event.reason));
addEventListener("error", (event) => fail(event.message));
