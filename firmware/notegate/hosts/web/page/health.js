// The plots of acceptance and of time per note, and the figures that sum them up.

import { barRow } from "./cashbox.js";
import { $, html, svg } from "./dom.js";
import { noteCount, notesIn, phrase, sums } from "./words.js";

const WINDOW = 20;
const FEWEST_SLOTS = 10;
const MARGIN = { left: 52, right: 4, top: 10, bottom: 20 };

const creditedShare = (notes) =>
  (100 * notes.filter(({ outcome }) => outcome === "credited").length) / notes.length;

/** Draw axes up to `top`, then whatever `marks` makes of the scales. The newest note is last. */
function plot(element, notes, { top, ticks, unit, marks }) {
  const { width, height } = element.getBoundingClientRect();
  if (!width) return;
  const [left, right, floor] = [MARGIN.left, width - MARGIN.right, height - MARGIN.bottom];
  const slot = (right - left) / Math.max(notes.length, FEWEST_SLOTS);
  const x = (index) => right - (notes.length - index - 0.5) * slot;
  const y = (value) => floor - ((floor - MARGIN.top) * Math.min(value, top)) / top;
  const level = (value, kind) => svg("line", { class: kind, x1: left, x2: right, y1: y(value), y2: y(value) });
  const bar = (index, value, tone, title) => {
    const thickness = Math.max(1, Math.min(slot * 0.7, 12));
    const box = { x: x(index) - thickness / 2, width: thickness, y: y(value), height: floor - y(value) };
    return svg("rect", { ...box, "data-tone": tone }, svg("title", {}, `Note ${notes[index].id}: ${title}`));
  };
  const label = (text, x, y, anchor, kind = "") => svg("text", { x, y, "text-anchor": anchor, class: kind }, text);
  element.replaceChildren(
    ...ticks.flatMap((tick) => [level(tick, "grid"), label(`${tick}${unit}`, left - 5, y(tick) + 4, "end")]),
    label(notes.length ? `last ${noteCount(notes.length)} →` : "No notes yet", right, height - 4, "end"),
    ...marks({ x, y, left, level, bar, label, foot: height - 4 }),
  );
}

function plotAcceptance(notes) {
  const shares = notes.map((_, index) => creditedShare(notes.slice(Math.max(0, index + 1 - WINDOW), index + 1)));
  plot($("#acceptance"), notes, {
    top: 100,
    ticks: [0, 50, 100],
    unit: "%",
    marks: ({ x, y, left, bar, label, foot }) => [
      ...notes.map(({ outcome, reason }, index) =>
        outcome === "credited" ? bar(index, 6, "good", outcome) : bar(index, 14, "warn", phrase(reason ?? outcome)),
      ),
      svg("polyline", { points: shares.map((share, index) => `${x(index)},${y(share)}`).join(" ") }),
      label(`line: credited of the last ${WINDOW}`, left, foot, "start"),
    ],
  });
}

function plotTiming(notes, budget) {
  const slowest = Math.max(...notes.map((note) => note.verdict_ms));
  const top = budget * (slowest > budget * 1.2 ? 2 : 1.2);
  plot($("#timing"), notes, {
    top,
    ticks: [0, budget / 2, budget, budget * 2].filter((tick) => tick <= top),
    unit: " ms",
    marks: ({ y, left, level, bar, label }) => [
      ...notes.map(({ verdict_ms: ms }, index) => bar(index, ms, ms > budget ? "bad" : "busy", `${ms.toFixed(0)} ms`)),
      level(budget, "budget"),
      label(`${budget} ms budget`, left + 2, y(budget) - 5, "start", "budget"),
    ],
  });
}

let redraw = () => {};
new ResizeObserver(() => redraw()).observe($("#acceptance").parentElement);

export function showHealth(newestFirst, totals, { budget_ms: budget }) {
  const notes = [...newestFirst].reverse();
  const timed = notes.filter((note) => note.verdict_ms !== null);
  const times = timed.map((note) => note.verdict_ms).sort((a, b) => a - b);
  const late = times.filter((ms) => ms > budget).length;
  const share = notes.length ? `${Math.floor(creditedShare(notes))}%` : "";
  const median = times.length ? `${times[times.length >> 1].toFixed(0)} ms` : "";
  redraw = () => (plotAcceptance(notes), plotTiming(timed, budget));
  redraw();
  $("#acceptance-summary").textContent = share && `${share} credited`;
  $("#timing-summary").textContent = median && `median ${median} · ${late || "none"} late`;

  const tile = (name, figure, gloss) =>
    html("div", { class: "card" }, html("h2", {}, name), html("p", { class: "figure" }, figure || "–"), html("p", { class: "muted" }, gloss));
  $("#tiles").replaceChildren(
    tile("Cashbox", sums(totals.cashbox) || "Empty", noteCount(notesIn(totals.cashbox))),
    tile("Credited", share, share ? `of the last ${notes.length}` : "no notes yet"),
    tile("Time per note", median, `budget ${budget} ms`),
  );

  const reasons = Object.entries(totals.reasons).sort(([, a], [, b]) => b - a);
  $("#reasons").replaceChildren(...reasons.map(([reason, count]) => barRow(phrase(reason), count, reasons[0][1])));
}
