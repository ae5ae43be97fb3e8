// Keeping each file that the editor writes, and telling the other tabs of it.

import * as database from "./database.js";
import { FOLDERS, type Folders, type GiveFile } from "./folders.js";
import type { Content } from "./messages.js";
import { hideNotice, showNotice } from "./page.js";

const DRAFTS = "/talweg/drafts/";
const RETRY_MS = 3000;

function draftOf(path: string): string | undefined {
  return path.startsWith(DRAFTS) ? `${path.split("/", 4).join("/")}/` : undefined;
}

function warn(path: string, cause: unknown): void {
  let fault = `This browser does not let Talweg store anything (${cause}).`;
  if (path.startsWith(FOLDERS)) {
    fault = `${path} cannot be written (${cause}).`;
  } else if (cause instanceof DOMException && cause.name === "QuotaExceededError") {
    fault = "This browser's store is full.";
  }
  showNotice("store", `${fault} Your work will go with this tab, unless you keep it by File, Share.`);
}

export class Store {
  /** What is still to be written, in the order of the editor's writes. */
  readonly #pending = new Map<string, Content>();
  readonly #tabs = new BroadcastChannel("talweg files");
  readonly #tabName = crypto.randomUUID();
  #isWriting = false;
  #hasFailed = false;
  #leaveDraft = () => {};

  constructor(
    readonly giveFile: GiveFile,
    readonly folders: Folders,
  ) {
    addEventListener("beforeunload", (event) => {
      if (this.#pending.size > 0) {
        event.preventDefault();
      }
    });
  }

  /** Gives the editor every stored file, and from then on each that another tab writes. */
  async load(): Promise<void> {
    const loaded = this.#giveAll("").catch((cause) => warn("", cause));
    this.#tabs.onmessage = async ({ data }: MessageEvent<[string, Content][]>) => {
      await loaded;
      for (const [path, bytes] of data) {
        // This tab's own write will land later, and so stands.
        if (!this.#pending.has(path)) {
          this.giveFile(path, bytes);
        }
      }
    };
    await loaded;
  }

  async #giveAll(prefix: string): Promise<void> {
    for (const [path, bytes] of await database.read<Content>("files", prefix)) {
      this.giveFile(path, bytes);
    }
  }

  /** Says which scene this tab has open. The editor deletes an unchanged draft on leaving it, and another tab may need it. */
  use(scenePath: string): void {
    this.#leaveDraft();
    const held = new Promise<void>((release) => {
      this.#leaveDraft = release;
    });
    navigator.locks.request(`${draftOf(scenePath)}${this.#tabName}`, () => held).catch(() => {});
  }

  keep(path: string, bytes: Content): void {
    this.#pending.delete(path);
    this.#pending.set(path, bytes);
    if (!this.#isWriting) {
      void this.#writeAll();
    }
  }

  async #writeAll(): Promise<void> {
    this.#isWriting = true;
    while (this.#pending.size > 0) {
      const batch = [...this.#pending];
      const inFolders = batch.filter(([path]) => path.startsWith(FOLDERS));
      const inStore = batch.filter(([path]) => !path.startsWith(FOLDERS));
      let isWritten = true;
      for (const entry of inFolders) {
        isWritten = (await this.#attempt([entry], () => this.folders.write(...entry))) && isWritten;
      }
      // An autosave is removed when its work has been saved, so it must outlast a save that has failed.
      const safe = inStore.filter(([, bytes]) => isWritten || bytes !== undefined);
      if (safe.length > 0) {
        isWritten = (await this.#attempt(safe, () => this.#writeToStore(safe))) && isWritten;
      }
      if (isWritten) {
        hideNotice("store");
      } else {
        await new Promise((retry) => setTimeout(retry, RETRY_MS));
      }
      this.#hasFailed = !isWritten;
    }
    this.#isWriting = false;
  }

  async #attempt(entries: [string, Content][], write: () => Promise<void>): Promise<boolean> {
    try {
      await write();
    } catch (cause) {
      if (!this.#hasFailed) {
        warn(entries[0][0], cause);
      }
      return false;
    }
    for (const [path, bytes] of entries) {
      if (this.#pending.get(path) === bytes) {
        this.#pending.delete(path);
      }
    }
    return true;
  }

  async #writeToStore(entries: [string, Content][]): Promise<void> {
    const left = new Set(entries.flatMap(([path, bytes]) => (bytes ? [] : (draftOf(path) ?? []))));
    const locks = left.size > 0 ? ((await navigator.locks.query()).held ?? []) : [];
    const others = locks.map((lock) => lock.name ?? "").filter((name) => !name.endsWith(this.#tabName));
    const needed = [...left].filter((draft) => others.some((name) => name.startsWith(draft)));
    const changes = entries.filter(([path, bytes]) => bytes || !needed.includes(draftOf(path) ?? ""));
    await database.write("files", changes);
    this.#tabs.postMessage(changes);
    for (const draft of needed) {
      await this.#giveAll(draft);
    }
  }
}
