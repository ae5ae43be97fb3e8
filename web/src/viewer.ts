// The viewer's page: its buttons and sliders. The scene is built and drawn in a worker.

import { element, fetchScene, make, showNotice, watchSize } from "./page.js";
import { checkBrowser, Program } from "./program.js";
import { listenToPointers, listenToSteps, type ViewerEvent } from "./viewer_input.js";

interface Slider {
  entity: string;
  name: string;
  hint: string;
  low: number;
  high: number;
  isWhole: boolean;
  value: number;
}

interface State {
  hasPicture: boolean;
  canPlay: boolean;
  isPlaying: boolean;
  status: string | null;
  sliders: Slider[];
}

type Send = (event: ViewerEvent) => void;

const view = element("view");

function rowOf({ entity, name, hint, low, high, isWhole, value }: Slider, send: Send): HTMLElement {
  const input = Object.assign(make("input"), { type: "range", min: low, max: high, step: isWhole ? 1 : "any" });
  input.valueAsNumber = value;
  const shown = (number: number) => number.toLocaleString(undefined, { maximumSignificantDigits: 3 });
  const output = make("span", shown(value));
  input.oninput = () => {
    output.textContent = shown(input.valueAsNumber);
    send({ kind: "set", entity, name, value: input.valueAsNumber });
  };
  return Object.assign(make("label", make("span", name.replaceAll("_", " ")), input, output), { title: hint });
}

let shownSliders = "";

function showSliders(sliders: Slider[], send: Send): void {
  // Making them again for a new value would end the drag.
  const names = JSON.stringify(sliders.map(({ entity, name }) => [entity, name]));
  if (names === shownSliders) {
    return;
  }
  shownSliders = names;
  const rows: HTMLElement[] = [];
  for (const [index, slider] of sliders.entries()) {
    if (slider.entity !== sliders[index - 1]?.entity) {
      rows.push(make("h2", slider.entity));
    }
    rows.push(rowOf(slider, send));
  }
  element("sliders").replaceChildren(...rows);
  element("settings").hidden = rows.length === 0;
}

function showState(state: State, send: Send): void {
  element("picture").hidden = state.hasPicture;
  element("walk").hidden = !state.hasPicture;
  element("loading").textContent = state.status ?? (state.hasPicture ? "" : "Drawing…");
  const play = element("play");
  play.hidden = !state.canPlay;
  play.textContent = state.isPlaying ? "Pause" : "Play";
  play.onclick = () => send({ kind: "play", is_on: !state.isPlaying });
  showSliders(state.sliders, send);
}

function showFailure(cause: unknown): void {
  element("picture").hidden = false;
  showNotice("failure", `The viewer has stopped: ${cause}`, "Reload", () => location.reload());
}

async function show(): Promise<void> {
  const program = new Program<ViewerEvent, State>("viewer", {
    onPost: (state) => showState(state, send),
    onFailure: showFailure,
  });
  const send: Send = (event) => program.send(event);
  program.giveFile("/imports/scene.talweg", await fetchScene());
  program.run("/imports/scene.talweg");
  watchSize(view, (pixels) => send({ kind: "resized", pixels }));
  listenToPointers(view, send);
  listenToSteps(view, element("ahead"), send);
  const walk = element("walk");
  walk.onclick = () => {
    const isOn = walk.ariaPressed !== "true";
    walk.ariaPressed = String(isOn);
    element("ahead").hidden = !isOn;
    send({ kind: "walk", is_on: isOn });
    view.focus();
  };
}

if (await checkBrowser()) {
  await show().catch(showFailure);
}
