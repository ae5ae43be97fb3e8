// The mouse, fingers and keys, as events for the viewer. `crates/hosts/web-viewer/src/viewer.rs` reads them.

export type ViewerEvent =
  | { kind: "resized"; pixels: number[] }
  | { kind: "drag"; x: number; y: number }
  | { kind: "zoom"; factor: number }
  | { kind: "stride"; right: number; ahead: number }
  | { kind: "walk" | "play"; is_on: boolean }
  | { kind: "set"; entity: string; name: string; value: number };

type Send = (event: ViewerEvent) => void;

/** The wheel's travel that goes nearer by a factor of e. */
const ZOOM_PIXELS = 600;

export function listenToPointers(view: HTMLElement, send: Send): void {
  const held = new Map<number, PointerEvent>();
  const distance = (from: PointerEvent, to: PointerEvent) =>
    Math.max(1, Math.hypot(to.clientX - from.clientX, to.clientY - from.clientY));
  view.onpointerdown = (event) => {
    view.setPointerCapture(event.pointerId);
    held.set(event.pointerId, event);
  };
  view.onpointermove = (event) => {
    const before = held.get(event.pointerId);
    if (!before) {
      return;
    }
    held.set(event.pointerId, event);
    const other = [...held.values()].find((pointer) => pointer !== event);
    if (other) {
      send({ kind: "zoom", factor: distance(other, event) / distance(other, before) });
    } else {
      send({ kind: "drag", x: event.clientX - before.clientX, y: event.clientY - before.clientY });
    }
  };
  view.onpointerup = (event) => held.delete(event.pointerId);
  view.onpointercancel = (event) => held.delete(event.pointerId);
  const zoom = (event: WheelEvent) => {
    event.preventDefault();
    send({ kind: "zoom", factor: Math.exp(-event.deltaY / ZOOM_PIXELS) });
  };
  view.addEventListener("wheel", zoom, { passive: false });
}

/** Keys go by their places, so that W, A, S and D form a cross on any layout. `forward` is a key for a finger. */
export function listenToSteps(view: HTMLElement, forward: HTMLElement, send: Send): void {
  const held = new Set<string>();
  const hold = (code: string, isDown: boolean) => {
    if (isDown) {
      held.add(code);
    } else {
      held.delete(code);
    }
    const any = (...codes: string[]) => Number(codes.some((key) => held.has(key)));
    const right = any("KeyD", "ArrowRight") - any("KeyA", "ArrowLeft");
    send({ kind: "stride", right, ahead: any("KeyW", "ArrowUp") - any("KeyS", "ArrowDown") });
  };
  view.onkeydown = (event) => {
    // The arrows would scroll the page around a frame.
    if (event.code.startsWith("Arrow")) {
      event.preventDefault();
    }
    if (!event.repeat) {
      hold(event.code, true);
    }
  };
  view.onkeyup = (event) => hold(event.code, false);
  view.onblur = () => {
    for (const code of held) {
      hold(code, false);
    }
  };
  forward.onpointerdown = (event) => {
    // The view keeps the keys.
    event.preventDefault();
    forward.setPointerCapture(event.pointerId);
    hold("ArrowUp", true);
  };
  forward.onlostpointercapture = () => hold("ArrowUp", false);
  forward.oncontextmenu = (event) => event.preventDefault();
}
