// What a page and its worker say to each other.

/** A file's content, or `undefined` for a file that has been removed. */
export type Content = Uint8Array<ArrayBuffer> | undefined;

export type ToWorker =
  | { kind: "load"; program: string }
  | { kind: "file"; path: string; bytes: Content }
  | { kind: "run"; argument: string }
  | { kind: "canvas"; canvas: OffscreenCanvas }
  | { kind: "event"; json: string };

export type FromWorker =
  | { kind: "post"; json: string }
  | { kind: "needsCanvas" }
  | { kind: "fail"; cause: string }
  | { kind: "keep"; path: string; bytes: Content }
  | { kind: "download"; name: string; bytes: Uint8Array<ArrayBuffer> };
