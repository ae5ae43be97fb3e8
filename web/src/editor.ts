// The editor's page. The editor itself runs in a worker, and draws on the canvas from there.

import { choose, takeDrop } from "./editor_files.js";
import { type EditorEvent, listenToKeyboard, listenToPointer } from "./editor_input.js";
import { Folders, type GiveFile, knownFolders, rootOf } from "./folders.js";
import { forgetScene, lastScene, noteScene } from "./last_scene.js";
import { element, fetchScene, showNotice, watchSize } from "./page.js";
import { checkBrowser, Program } from "./program.js";
import { Store } from "./store.js";

type Post =
  | { kind: "copy"; text: string }
  | { kind: "cursor"; name: string; caret: [number, number] | null }
  | { kind: "busy"; isBusy: boolean }
  | { kind: "diagnostic"; text: string; isError: boolean }
  | { kind: "scene"; title: string; path: string }
  | { kind: "choose"; wantsFile: boolean };

const view = element("view");
const keyboard = element<HTMLTextAreaElement>("keyboard");
const site = location.href.split("#")[0];

function refuse(cause: unknown): void {
  showNotice("open", `That cannot be opened: ${cause instanceof Error ? cause.message : cause}.`);
}

function copy(text: string): void {
  // A browser refuses if the user's last key or click was long ago, and takes another click as leave.
  navigator.clipboard
    .writeText(text)
    .catch(() => showNotice("copy", "The browser has kept Talweg from the clipboard.", "Copy", () => copy(text)));
}

/** Returns the link or the archive that the page's address asks for. */
async function takeShared(giveFile: GiveFile): Promise<string | undefined> {
  const link = location.href;
  const fragment = location.hash;
  // A reload goes on with the work, where the link would start it afresh.
  history.replaceState(null, "", site);
  if (fragment === "#beside") {
    giveFile("/imports/scene.talweg", await fetchScene());
    return "/imports/scene.talweg";
  }
  return fragment.startsWith("#scene=") ? link : undefined;
}

/** Opens the real folder that a scene lies in, if it lies in one. A browser may want a click for that. */
async function reopenFolder(scenePath: string, folders: Folders): Promise<void> {
  const handle = (await knownFolders()).get(rootOf(scenePath));
  if (!handle) {
    return;
  }
  if ((await handle.queryPermission({ mode: "readwrite" })) !== "granted") {
    const text = `Your last scene is in the folder ${handle.name}, and the browser will ask whether Talweg may open it.`;
    await new Promise<void>((resolve) => showNotice("folder", text, "Continue", resolve));
    await handle.requestPermission({ mode: "readwrite" });
  }
  await folders.open(handle);
}

async function edit(): Promise<void> {
  const program = new Program<EditorEvent, Post>("editor", {
    onPost: (post) => takePost(post),
    onKeep: (path, bytes) => store.keep(path, bytes),
    onFailure: (cause) => {
      // The scene may be the cause, and would then stop every later start.
      forgetScene();
      const text = `Talweg has stopped: ${cause}. After a reload it offers your unsaved work.`;
      showNotice("failure", text, "Reload", () => location.reload());
    },
  });
  const send = (event: EditorEvent) => program.send(event);
  const giveFile: GiveFile = (path, bytes) => program.giveFile(path, bytes);
  const folders = new Folders(giveFile, (name, cause) => showNotice("folder", `${name} cannot be read: ${cause}`));
  const store = new Store(giveFile, folders);
  const sendPath = (kind: "chosen" | "dropped", found: Promise<string | undefined>) =>
    found.then((path) => path && send({ kind, path }), refuse);

  function takePost(post: Post): void {
    switch (post.kind) {
      case "copy":
        copy(post.text);
        break;
      case "cursor":
        element("loading").hidden = true;
        view.style.cursor = post.name;
        keyboard.inputMode = post.caret ? "text" : "none";
        keyboard.style.left = `${post.caret?.[0] ?? 0}px`;
        keyboard.style.top = `${post.caret?.[1] ?? 0}px`;
        break;
      case "busy":
        view.ariaBusy = String(post.isBusy);
        break;
      case "diagnostic":
        console[post.isError ? "error" : "warn"](post.text);
        break;
      case "scene":
        document.title = post.title;
        store.use(post.path);
        noteScene(post.path);
        break;
      case "choose":
        void sendPath("chosen", choose(post.wantsFile, folders));
        break;
    }
  }

  await store.load();
  const shared = await takeShared(giveFile).catch(refuse);
  const last_scene = lastScene();
  if (last_scene && !shared) {
    await reopenFolder(last_scene, folders).catch(refuse);
  }
  program.run(JSON.stringify({ site, user_agent: navigator.userAgent, shared, last_scene }));
  watchSize(view, (pixels, ratio) => send({ kind: "resized", pixels, ratio }));
  listenToPointer(view, keyboard, send);
  listenToKeyboard(keyboard, send);
  addEventListener("hashchange", () => sendPath("dropped", takeShared(giveFile)));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer) {
      void sendPath("dropped", takeDrop(event.dataTransfer, folders));
    }
  });
  // A store that is not marked as lasting may be cleared when the disk fills.
  await navigator.storage.persist().catch(() => false);
}

if (await checkBrowser()) {
  await edit();
}
