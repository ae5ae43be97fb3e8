// Runs the editor or the viewer away from the page's thread. `crates/hosts/platform/src/browser/host.rs` declares
// these calls for Rust.

import type { Content, FromWorker, ToWorker } from "./messages.js";
import { nextWake, wake } from "./wakes.js";

interface Program {
  default(): Promise<unknown>;
  run(canvas: OffscreenCanvas, argument: string): Promise<void>;
  deliver(json: string): void;
  take_file(path: string, bytes: Content): void;
}

function tell(message: FromWorker, bytes?: Content): void {
  postMessage(message, { transfer: bytes ? [bytes.buffer] : [] });
}

function fail(cause: unknown): void {
  tell({ kind: "fail", cause: String(cause) });
}

const releases = new Map<string, () => void>();

function claim(name: string): Promise<boolean> {
  return new Promise((answer) => {
    const hold = (lock: Lock | null) => {
      answer(lock !== null);
      return lock && new Promise<void>((release) => releases.set(name, release));
    };
    // A browser that denies its store denies locks too, and then no other tab has these files.
    navigator.locks.request(name, { ifAvailable: true }, hold).catch(() => answer(true));
  });
}

function release(name: string): void {
  releases.get(name)?.();
  releases.delete(name);
}

const talwegHost = {
  post: (json: string) => tell({ kind: "post", json }),
  keep: (path: string, bytes: Content) => tell({ kind: "keep", path, bytes }, bytes),
  download: (name: string, bytes: NonNullable<Content>) => tell({ kind: "download", name, bytes }, bytes),
  fail,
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
      program.run(message.canvas, message.argument).catch(fail);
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
