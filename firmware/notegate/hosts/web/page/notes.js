// The last notes, and those that wait for the operator.

import { $, ask, html, showList, svg, telling, toast } from "./dom.js";
import { phrase, when, worth } from "./words.js";

const PAGE = 12;
const TONES = { credited: "good", returned: "warn", uncertain: "bad" };
const CHOICES = {
  in_cashbox: ["In the cashbox", "The totals will count it. No credit is sent to the host."],
  not_in_cashbox: ["Not in the cashbox", "The totals will not count it. The host's are not changed."],
  host_counted: ["Host counted it", "The journal will say that the customer got this credit."],
  host_missed: ["Host missed it", "The credit is not sent again: settle with the customer yourself."],
};

function doubt(note) {
  if (!note.choices.includes("in_cashbox")) {
    return "It is in the cashbox, but the host may not have heard of its credit. Check the host's records.";
  }
  const cause = note.alarm === "fraud" ? "It may have been pulled back out." : note.explanation;
  return `${cause ?? ""} Look for it in the cashbox.`;
}

export class Notes {
  #cursors = [];

  constructor(api, about) {
    Object.assign(this, { api, about });
    const turn = (change) => telling(() => (change(), this.refresh()));
    $("#outcome").onchange = turn(() => (this.#cursors = []));
    $("#older").onclick = turn(() => this.#cursors.push(this.next));
    $("#newer").onclick = turn(() => this.#cursors.pop());
  }

  #query() {
    const wanted = { limit: PAGE, before: this.#cursors.at(-1), outcome: $("#outcome").value };
    return String(new URLSearchParams(Object.entries(wanted).filter(([, value]) => value)));
  }

  async refresh() {
    const query = this.#query();
    const page = await this.api.get(`/notes?${query}`);
    if (query !== this.#query()) return;
    this.next = page.next;
    $("#older").hidden = !page.next;
    $("#newer").hidden = !this.#cursors.length;
    showList($("#notes"), page.notes, (note) => this.#card(note));
  }

  showFlagged(notes, total) {
    $("#flagged-card").hidden = $("#to-do").hidden = !notes.length;
    $("#to-do").textContent = total;
    $("#flagged-more").textContent = total > notes.length ? `the last ${notes.length} of ${total}` : "";
    showList($("#flagged"), notes, (note) => this.#flagged(note));
  }

  #picture(note) {
    if (!note.has_picture) return html("div", { class: "picture" }, "No picture");
    const { region_rows: rows, region_columns: columns } = this.about;
    const release = () => URL.revokeObjectURL(image.src);
    const image = html("img", { alt: `Note ${note.id}`, onload: release, onerror: release });
    const regions = svg(
      "svg",
      { viewBox: `0 0 ${columns} ${rows}`, preserveAspectRatio: "none" },
      note.failed_regions.map((region) =>
        svg("rect", { x: region % columns, y: Math.floor(region / columns), width: 1, height: 1 }),
      ),
    );
    const frame = html("div", { class: "picture" }, image, regions);
    this.api
      .request(`/notes/${note.id}/picture`)
      .then(async (response) => (image.src = URL.createObjectURL(await response.blob())))
      .catch(() => frame.replaceChildren("No picture"));
    return frame;
  }

  #card(note) {
    const title = note.outcome === "credited" ? worth(note) : phrase(note.reason ?? note.outcome);
    const button = html(
      "button",
      { class: "note", onclick: () => this.#details(note) },
      this.#picture(note),
      html("strong", {}, title),
      html(
        "span",
        { class: "line" },
        html("span", { class: "outcome", "data-tone": TONES[note.outcome] }, phrase(note.outcome)),
        html("time", { class: "muted" }, when(note.at)),
      ),
    );
    return html("li", {}, button);
  }

  #details(note) {
    const facts = {
      Value: note.value && worth(note),
      Reason: note.explanation,
      Measured: note.detail,
      Regions: note.failed_regions.length && `${note.failed_regions.length} failed, marked in red`,
      Size: note.width_mm && `${note.length_mm.toFixed(1)} × ${note.width_mm.toFixed(1)} mm`,
      "Read in": note.verdict_ms && `${note.verdict_ms.toFixed(0)} ms`,
      Inserted: when(note.at),
      "Told to host": note.delivery && note.delivery.replaceAll("_", " "),
      Resolved: note.resolution && CHOICES[note.resolution][0],
      File: note.file,
    };
    const rows = Object.entries(facts)
      .filter(([, fact]) => fact)
      .flatMap(([name, fact]) => [html("dt", {}, name), html("dd", {}, fact)]);
    const body = html("div", { class: "details" }, this.#picture(note), html("dl", {}, rows));
    ask(`Note ${note.id}: ${note.outcome}`, body);
  }

  #flagged(note) {
    const disabled = this.about.role !== "operator";
    const button = (choice) =>
      html("button", { disabled, onclick: telling(() => this.#resolve(note, choice)) }, CHOICES[choice][0]);
    return html(
      "li",
      {},
      this.#picture(note),
      html(
        "div",
        {},
        html("strong", {}, note.value ? worth(note) : "Value not read"),
        html("span", { class: "muted" }, ` · note ${note.id} · ${when(note.at)}`),
        html("p", {}, doubt(note)),
        html("div", { class: "buttons" }, note.choices.map(button)),
      ),
    );
  }

  async #resolve(note, resolution) {
    const [label, effect] = CHOICES[resolution];
    const { values } = this.about;
    const picker =
      resolution === "in_cashbox" &&
      !note.value &&
      html(
        "select",
        { required: "", "aria-label": "The note's value" },
        html("option", { value: "" }, "Choose its value…"),
        values.map((value, index) => html("option", { value: index }, worth(value))),
      );
    const body = html("div", {}, html("p", {}, effect, " This cannot be undone."), picker);
    if (!(await ask(`Note ${note.id}: ${label.toLowerCase()}?`, body, "Confirm"))) return;
    await this.api.post(`/notes/${note.id}/resolve`, { resolution, note: picker ? values[picker.value] : null });
    toast(`Note ${note.id} is resolved.`);
  }
}
