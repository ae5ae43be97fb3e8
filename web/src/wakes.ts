// Resuming the program's suspended threads. `crates/hosts/platform/src/browser/threads.rs` decides whose turn it is.

/** `setTimeout` takes a longer delay for none. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

const waiting = new Set<() => void>();
const woken: (() => void)[] = [];

// Each thread resumes in a task of its own, so that the page's messages and the GPU's answers come in between.
// A timer would do, but a browser slows a chain of them down.
const tasks = new MessageChannel();
tasks.port1.onmessage = () => woken.shift()?.();

/** Settles at the next `wake`, or after `milliseconds`. */
export function nextWake(milliseconds: number): Promise<void> {
  return new Promise((resolve) => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const resume = () => {
      clearTimeout(timer);
      waiting.delete(resume);
      woken.push(resolve);
      tasks.port2.postMessage(null);
    };
    if (milliseconds <= 0) {
      return resume();
    }
    waiting.add(resume);
    if (milliseconds < LONGEST_TIMEOUT_MS) {
      timer = setTimeout(resume, Math.ceil(milliseconds));
    }
  });
}

export function wake(): void {
  for (const resume of waiting) {
    resume();
  }
}
