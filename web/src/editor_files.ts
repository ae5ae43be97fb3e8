// Files and folders that the user drops on the editor, or chooses for it.

import { type Folders, type GiveFile, MAX_BYTES } from "./folders.js";
import { make } from "./page.js";

let importCount = 0;

/** Gives the editor some files for as long as the tab lives. Returns the path of the largest, since the rest describe it. */
async function importFiles(files: File[], giveFile: GiveFile): Promise<string | undefined> {
  if (files.reduce((sum, file) => sum + file.size, 0) > MAX_BYTES) {
    throw new Error(`${files[0].name} is over the limit of 1.5 GiB`);
  }
  const folder = `/imports/${++importCount}`;
  for (const file of files) {
    giveFile(`${folder}/${file.name}`, new Uint8Array(await file.arrayBuffer()));
  }
  const largest = files.toSorted((first, second) => second.size - first.size).at(0);
  return largest && `${folder}/${largest.name}`;
}

/** Returns the path of what was dropped, or the link. */
export async function takeDrop(drop: DataTransfer, folders: Folders): Promise<string | undefined> {
  // A drop can be read only before the first wait.
  const files = [...drop.files];
  if (files.length === 0) {
    const text = drop.getData("text/plain");
    return text.includes("#scene=") ? text : undefined;
  }
  const handle = await drop.items[0].getAsFileSystemHandle?.();
  if (handle instanceof FileSystemDirectoryHandle) {
    if ((await handle.requestPermission({ mode: "readwrite" })) !== "granted") {
      return undefined;
    }
    return folders.open(handle);
  }
  if (files.some((file) => file.name.toLowerCase().endsWith(".ron"))) {
    throw new Error("a scene needs the files beside it, so drop its whole folder, or a .talweg file");
  }
  return importFiles(files, folders.giveFile);
}

/** Returns the path of what the user chooses. Where a browser opens no folders, they choose a file. */
export async function choose(wantsFile: boolean, folders: Folders): Promise<string | undefined> {
  if (!wantsFile && window.showDirectoryPicker) {
    // The picker fails when the user declines.
    const handle = await window.showDirectoryPicker({ mode: "readwrite" }).catch(() => undefined);
    return handle && folders.open(handle);
  }
  const input = make("input");
  input.type = "file";
  input.multiple = true;
  await new Promise((resolve) => {
    input.onchange = resolve;
    input.oncancel = resolve;
    input.click();
  });
  return importFiles([...(input.files ?? [])], folders.giveFile);
}
