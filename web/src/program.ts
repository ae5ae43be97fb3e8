// A page's handle on its worker.

import type { Content, FromWorker, ToWorker } from "./messages.js";
import { element, make, showNotice } from "./page.js";

/** Says so on the page if this browser cannot run Talweg. */
export async function checkBrowser(): Promise<boolean> {
  const adapter = await navigator.gpu?.requestAdapter();
  if (adapter && "Suspending" in WebAssembly) {
    return true;
  }
  const needs =
    "Talweg needs WebGPU, and WebAssembly's promise integration (JSPI). Chrome and Edge have both from version 137, " +
    "where graphics acceleration is turned on.";
  element("loading").hidden = true;
  showNotice("browser", isSecureContext ? needs : "Browsers offer WebGPU only to pages on https or on localhost.");
  return false;
}

export interface Listener<Post> {
  onPost(message: Post): void;
  onFailure(cause: string): void;
  onKeep?(path: string, bytes: Content): void;
}

export class Program<Event, Post> {
  readonly #worker = new Worker("worker.js", { type: "module" });

  /** Starts to download `name`'s WebAssembly. */
  constructor(name: string, listener: Listener<Post>) {
    const fail = (cause: string) => {
      this.#worker.onmessage = null;
      this.#worker.onerror = null;
      this.#worker.terminate();
      element("loading").hidden = true;
      listener.onFailure(cause);
    };
    this.#worker.onerror = (event) => fail(event.message ?? "worker.js cannot be loaded");
    this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      switch (data.kind) {
        case "post":
          return listener.onPost(JSON.parse(data.json));
        case "needsCanvas":
          return this.#giveCanvas();
        case "fail":
          return fail(data.cause);
        case "keep":
          return listener.onKeep?.(data.path, data.bytes);
        case "download":
          return download(data.name, data.bytes);
      }
    };
    this.#tell({ kind: "load", program: `./talweg_web_${name}.js` });
  }

  #tell(message: ToWorker, transfer: Transferable[] = []): void {
    this.#worker.postMessage(message, transfer);
  }

  /** Moves `bytes` to the worker, which leaves them empty here. */
  giveFile(path: string, bytes: Content): void {
    this.#tell({ kind: "file", path, bytes }, bytes ? [bytes.buffer] : []);
  }

  run(argument: string): void {
    this.#tell({ kind: "run", argument });
  }

  #giveCanvas(): void {
    const shown = make("canvas");
    element("view").replaceChildren(shown);
    const canvas = shown.transferControlToOffscreen();
    this.#tell({ kind: "canvas", canvas }, [canvas]);
  }

  send(event: Event): void {
    this.#tell({ kind: "event", json: JSON.stringify(event) });
  }
}

function download(name: string, bytes: NonNullable<Content>): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes]));
  link.download = name;
  link.click();
  // The download has taken hold of the bytes long before this.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
