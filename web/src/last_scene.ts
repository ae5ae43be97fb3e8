// The scene that a tab goes on with: its own after a reload, or else the last that any tab has opened.

const KEY = "talweg scene";

/** A browser that denies its store throws at the mere mention of these. */
function stores(): Storage[] {
  try {
    return [sessionStorage, localStorage];
  } catch {
    return [];
  }
}

export function lastScene(): string | undefined {
  return stores().flatMap((store) => store.getItem(KEY) ?? [])[0];
}

export function noteScene(path: string): void {
  for (const store of stores()) {
    store.setItem(KEY, path);
  }
}

export function forgetScene(): void {
  for (const store of stores()) {
    store.removeItem(KEY);
  }
}
