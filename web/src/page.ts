// The parts of the page that the editor and the viewer share.

export function element<Kind extends HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** Makes an element. Its text is never read as markup, since it may come from a stranger's link. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const notices = new Map<string, HTMLElement>();

/** Shows `text` over the page, in place of the last notice on the same topic. Its button does `act` and closes it. */
export function showNotice(topic: string, text: string, label = "Close", act = () => {}): void {
  hideNotice(topic);
  const button = make("button", label);
  button.onclick = () => {
    hideNotice(topic);
    act();
  };
  const notice = make("div", make("span", text), button);
  notice.role = "alert";
  notices.set(topic, notice);
  element("notices").append(notice);
}

export function hideNotice(topic: string): void {
  notices.get(topic)?.remove();
  notices.delete(topic);
}

/** Calls `onResize` now, and whenever the size or the density of `view` changes. */
export function watchSize(view: HTMLElement, onResize: (pixels: number[], ratio: number) => void): void {
  const measure = () => {
    const box = view.getBoundingClientRect();
    const pixels = [box.width, box.height].map((side) => Math.round(side * devicePixelRatio));
    onResize(pixels, devicePixelRatio);
  };
  const watchDensity = () => {
    measure();
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watchDensity, { once: true });
  };
  watchDensity();
  addEventListener("resize", measure);
}

/** The archive that `talweg export --for web` has put beside the page. */
export async function fetchScene(): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch("scene.talweg");
  if (!response.ok) {
    throw new Error(`scene.talweg cannot be fetched: status ${response.status}`);
  }
  return new Uint8Array(await response.arrayBuffer());
}
