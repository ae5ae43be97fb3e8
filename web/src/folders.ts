// Real folders, which the editor sees under `/folders`.

import * as database from "./database.js";
import type { Content } from "./messages.js";

export const FOLDERS = "/folders/";
/** Files are held in memory, so this is the limit of a folder and of a drop. */
export const MAX_BYTES = 1.5 * 2 ** 30;
const MAX_FILES = 4096;

export type GiveFile = (path: string, bytes: Content) => void;

/** The path of the real folder that `path` lies in. */
export function rootOf(path: string): string {
  return path.split("/", 3).join("/");
}

function stampOf(file: File): string {
  return `${file.lastModified} ${file.size}`;
}

async function list(folder: FileSystemDirectoryHandle, path: string, files: Map<string, File>): Promise<void> {
  for await (const [name, entry] of folder.entries()) {
    // The browser writes a file by way of a swap file.
    if (name.startsWith(".") || name.endsWith(".crswap")) {
      continue;
    }
    if (entry instanceof FileSystemFileHandle) {
      files.set(`${path}/${name}`, await entry.getFile());
    } else {
      await list(entry as FileSystemDirectoryHandle, `${path}/${name}`, files);
    }
    if (files.size > MAX_FILES) {
      throw new Error(`it has more than the limit of ${MAX_FILES} files`);
    }
  }
}

class Folder {
  readonly #stamps = new Map<string, string>();
  #lastTask: Promise<unknown> = Promise.resolve();

  constructor(
    readonly path: string,
    readonly handle: FileSystemDirectoryHandle,
    readonly giveFile: GiveFile,
  ) {}

  /** Reads and writes take turns, or a read could hand the editor what it has just replaced. */
  #inTurn(task: () => Promise<void>): Promise<void> {
    const result = this.#lastTask.then(task);
    this.#lastTask = result.catch(() => {});
    return result;
  }

  /** Gives the editor what has changed since the last call. */
  refresh(): Promise<void> {
    return this.#inTurn(async () => {
      const files = new Map<string, File>();
      await list(this.handle, this.path, files);
      if ([...files.values()].reduce((sum, file) => sum + file.size, 0) > MAX_BYTES) {
        throw new Error("it is over the limit of 1.5 GiB");
      }
      for (const [path, file] of files) {
        if (this.#stamps.get(path) !== stampOf(file)) {
          this.giveFile(path, new Uint8Array(await file.arrayBuffer()));
          this.#stamps.set(path, stampOf(file));
        }
      }
      for (const path of this.#stamps.keys()) {
        if (!files.has(path)) {
          this.giveFile(path, undefined);
          this.#stamps.delete(path);
        }
      }
    });
  }

  write(path: string, bytes: Content): Promise<void> {
    return this.#inTurn(async () => {
      const names = path.slice(this.path.length + 1).split("/");
      const name = names.pop() ?? "";
      let folder = this.handle;
      for (const part of names) {
        folder = await folder.getDirectoryHandle(part, { create: true });
      }
      const handle = await folder.getFileHandle(name, { create: true });
      if (bytes === undefined) {
        this.#stamps.delete(path);
        return folder.removeEntry(name);
      }
      const stream = await handle.createWritable();
      await stream.write(bytes);
      await stream.close();
      this.#stamps.set(path, stampOf(await handle.getFile()));
    });
  }
}

export class Folders {
  readonly #open = new Map<string, Folder>();

  constructor(
    readonly giveFile: GiveFile,
    readonly onFailure: (folder: string, cause: unknown) => void,
  ) {}

  /** Reads a folder, watches it, and returns its path. A folder has the same path each time, in every tab. */
  async open(handle: FileSystemDirectoryHandle): Promise<string> {
    const path = await this.#pathOf(handle);
    if (!this.#open.has(path)) {
      const folder = new Folder(path, handle, this.giveFile);
      await folder.refresh();
      this.#open.set(path, folder);
      // A file that is replaced while it is read fails once, and the second try finds it settled.
      const refresh = () => folder.refresh().catch(() => folder.refresh());
      const observer = new FileSystemObserver(() => refresh().catch((cause) => this.onFailure(handle.name, cause)));
      await observer.observe(handle, { recursive: true });
      // A denied store has been reported already, and the folder works without it.
      await database.write("folders", [[path, handle]]).catch(() => {});
    }
    return path;
  }

  async #pathOf(handle: FileSystemDirectoryHandle): Promise<string> {
    const known = await knownFolders();
    for (const [path, folder] of this.#open) {
      known.set(path, folder.handle);
    }
    for (let number = 1; ; number++) {
      const path = `${FOLDERS}${handle.name}${number === 1 ? "" : `_${number}`}`;
      const other = known.get(path);
      if (!other || (await other.isSameEntry(handle))) {
        return path;
      }
    }
  }

  async write(path: string, bytes: Content): Promise<void> {
    const folder = this.#open.get(rootOf(path));
    if (!folder) {
      throw new Error("its folder is not open; choose it with Browse");
    }
    await folder.write(path, bytes);
  }
}

/** The folders that have been opened before, by their paths. */
export function knownFolders(): Promise<Map<string, FileSystemDirectoryHandle>> {
  return database.read<FileSystemDirectoryHandle>("folders").catch(() => new Map());
}
