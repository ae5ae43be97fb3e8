// The pointer and the keyboard, as events for the editor. `crates/hosts/web-editor/src/input.rs` reads them.

export type EditorEvent =
  | { kind: "resized"; pixels: number[]; ratio: number }
  | { kind: "focused"; is_focused: boolean }
  | { kind: "modifiers"; alt: boolean; ctrl: boolean; shift: boolean; command: boolean }
  | { kind: "moved" | "wheel"; x: number; y: number }
  | { kind: "button"; x: number; y: number; button: number; is_down: boolean }
  | { kind: "zoom"; factor: number }
  | { kind: "key"; key: string; code: string; is_down: boolean }
  | { kind: "text" | "composing" | "composed" | "paste"; text: string }
  | { kind: "left" | "copy" | "cut" }
  | { kind: "chosen" | "dropped"; path: string };

type Send = (event: EditorEvent) => void;

/** With Ctrl, these keys stay the browser's: the clipboard, zoom and reloading. */
const BROWSERS_KEYS = new Set(["KeyC", "KeyV", "KeyX", "KeyR", "c", "v", "x", "r", "+", "=", "-", "0"]);

function sendModifiers(event: KeyboardEvent | MouseEvent, send: Send): void {
  // Windows reports AltGr as Ctrl and Alt, and many layouts need it for brackets.
  const isAltGr = event.getModifierState("AltGraph");
  const alt = event.altKey && !isAltGr;
  const ctrl = event.ctrlKey && !isAltGr;
  send({ kind: "modifiers", alt, ctrl, shift: event.shiftKey, command: event.metaKey });
}

export function listenToPointer(view: HTMLElement, keyboard: HTMLElement, send: Send): void {
  const sendPointer = (event: PointerEvent) => {
    if (!event.isPrimary) {
      return;
    }
    const place = { x: event.clientX, y: event.clientY };
    sendModifiers(event, send);
    send({ kind: "moved", ...place });
    // A second button goes down or up within a move. `buttons` has the middle and the right one the other way round.
    const button = event.type === "pointercancel" ? 0 : event.button;
    if (button >= 0) {
      send({ kind: "button", ...place, button, is_down: (event.buttons & [1, 4, 2, 8, 16][button]) !== 0 });
    }
  };
  view.onpointerdown = (event) => {
    view.setPointerCapture(event.pointerId);
    sendPointer(event);
  };
  view.onpointermove = sendPointer;
  view.onpointerup = sendPointer;
  view.onpointercancel = sendPointer;
  view.onpointerleave = () => send({ kind: "left" });
  view.onmousedown = (event) => {
    event.preventDefault();
    keyboard.focus();
  };
  view.oncontextmenu = (event) => event.preventDefault();
  const sendWheel = (event: WheelEvent) => {
    event.preventDefault();
    sendModifiers(event, send);
    send({ kind: "wheel", x: -event.deltaX, y: -event.deltaY });
  };
  view.addEventListener("wheel", sendWheel, { passive: false });
}

/** Whether the browser must act on a key: to make text of it, or because it is one of the browser's own. */
function isForBrowser(event: KeyboardEvent): boolean {
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey && !event.getModifierState("AltGraph");
  if (event.key === "Insert" || event.key === "F11" || (event.key === "Delete" && event.shiftKey)) {
    return true;
  }
  if (isShortcut) {
    return BROWSERS_KEYS.has(/^[ -~]$/.test(event.key) ? event.key.toLowerCase() : event.code);
  }
  return [...event.key].length === 1 || event.key === "Dead" || event.key === "Unidentified";
}

/** `keyboard` is a text field that cannot be seen, so that layouts, dead keys and input methods are the browser's job. */
export function listenToKeyboard(keyboard: HTMLTextAreaElement, send: Send): void {
  const sendKey = (event: KeyboardEvent) => {
    // An input method has a use of its own for Enter and the arrows.
    if (event.isComposing || event.key === "Process") {
      return;
    }
    sendModifiers(event, send);
    send({ kind: "key", key: event.key, code: event.code, is_down: event.type === "keydown" });
    if (!isForBrowser(event)) {
      event.preventDefault();
    }
  };
  keyboard.onkeydown = sendKey;
  keyboard.onkeyup = sendKey;
  keyboard.addEventListener("input", (event) => {
    if (!(event as InputEvent).isComposing) {
      send({ kind: "text", text: keyboard.value });
      keyboard.value = "";
    }
  });
  keyboard.addEventListener("compositionupdate", (event) => send({ kind: "composing", text: event.data }));
  keyboard.addEventListener("compositionend", (event) => {
    send({ kind: "composed", text: event.data });
    keyboard.value = "";
  });
  keyboard.onpaste = (event) => {
    event.preventDefault();
    send({ kind: "paste", text: event.clipboardData?.getData("text/plain") ?? "" });
  };
  keyboard.oncopy = () => send({ kind: "copy" });
  keyboard.oncut = () => send({ kind: "cut" });
  keyboard.onfocus = () => send({ kind: "focused", is_focused: true });
  keyboard.onblur = () => send({ kind: "focused", is_focused: false });
  keyboard.focus();
}
