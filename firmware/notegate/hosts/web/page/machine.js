// The simulated machine from above, in millimetres along the note's path.

import { $, svg } from "./dom.js";

const OUTSIDE = 62; // How much of the way before the inlet is shown.
const LANE = 42; // Half the width of the path.
const NOTE = 33; // Half the width of a drawn note.
const STAGE = 88; // Half the length of the glass.
const BOX = 74;

const span = (kind, from, to, half, more = {}) =>
  svg("rect", { class: kind, x: from, width: to - from, y: -half, height: 2 * half, rx: 3, ...more });
const label = (text, x, y, kind = "") => svg("text", { x, y, class: kind }, text);

function drawPaper({ name, length_mm: length }) {
  const text = name.length > 22 ? `${name.slice(0, 21)}…` : name;
  return svg(
    "g",
    { class: "paper" },
    span("sheet", -length, 0, NOTE),
    span("print", 5 - length, -5, NOTE - 5),
    label(text, -length / 2, 5, text.length > 10 ? "long" : ""),
  );
}

/** Draws the machine, and returns the function that shows a scene in it. */
export function drawMachine(layout) {
  const { stage_mm: stage, gate_mm: gate, exit_mm: exit } = layout;
  const mouth = exit + 12;
  const beam = (part, x) =>
    svg("g", { class: "beam", "data-part": part }, [-1, 1].map((side) => svg("circle", { cx: x, cy: side * (LANE + 5), r: 3.2 })));
  const papers = svg("g", { "clip-path": "url(#before-box)" });
  const [stacked, waiting] = [label("", mouth + BOX / 2, 8, "count"), label("", -OUTSIDE / 2 - 6, LANE + 22)];
  const machine = $("#machine");
  machine.setAttribute("viewBox", `${-OUTSIDE} ${-LANE - 12} ${OUTSIDE + mouth + BOX + 2} ${2 * LANE + 39}`);
  machine.replaceChildren(
    svg("clipPath", { id: "before-box" }, span("", -OUTSIDE, mouth + 4, LANE)),
    span("case", -12, mouth + 8, LANE + 11, { rx: 8 }),
    span("lane", -12, mouth + 8, LANE, { rx: 0 }),
    ...layout.rollers_mm.map((x) => span("roller", x - 5, x + 5, LANE - 3, { "data-part": "feed_forward feed_reverse" })),
    svg("path", { class: "way-in", d: "M-46 0h22m-8-8l8 8l-8 8" }),
    papers,
    span("glass", stage - STAGE, stage + STAGE, LANE - 2),
    span("light white", stage - STAGE, stage + STAGE, LANE - 2, { "data-part": "white_lamp" }),
    span("light uv", stage - STAGE, stage + STAGE, LANE - 2, { "data-part": "uv_lamp" }),
    span("gate", gate - 1.5, gate + 1.5, LANE, { "data-part": "accept_gate", rx: 1 }),
    beam("inlet", 0),
    beam("stage", stage),
    beam("exit", exit),
    svg("g", { class: "box", "data-part": "cashbox" }, span("", mouth, mouth + BOX, LANE + 11, { rx: 8 }), stacked),
    label("Inlet", 0, LANE + 23),
    label("Camera stage", stage, LANE + 23),
    label("Gate", gate, LANE + 23),
    label("Cashbox", mouth + BOX / 2, LANE + 23),
    waiting,
  );
  return (scene) => {
    for (const part of machine.querySelectorAll("[data-part]")) {
      part.classList.toggle("on", part.dataset.part.split(" ").some((name) => scene.active.includes(name)));
    }
    const key = scene.papers.map(({ name, length_mm }) => name + length_mm).join();
    if (papers.key !== key) Object.assign(papers, { key }).replaceChildren(...scene.papers.map(drawPaper));
    scene.papers.forEach(({ front_mm }, index) => (papers.children[index].style.transform = `translateX(${front_mm}px)`));
    stacked.textContent = scene.stacked;
    waiting.textContent = scene.waiting ? `+${scene.waiting}` : "";
  };
}
