// The banner, and the faults with their remedies.

import { $, html, showList, showText } from "./dom.js";
import { phrase, when, worth } from "./words.js";

const STATES = {
  disabled: ["Disabled", "off"],
  idle: ["Ready", "good"],
  feeding: ["Taking a note in", "busy", "The note is being measured on its way to the stage."],
  reading: ["Reading the note", "busy", "It is photographed in white and ultraviolet light."],
  escrow: ["In escrow", "busy", "The note waits for the host to stack or return it."],
  stacking: ["Stacking", "busy", "It is credited once the exit beam has seen it pass."],
  returning: ["Returning", "warn", "The note is on its way back."],
  faulted: ["Out of service", "bad"],
};
const HOSTS = { http: "HTTP", ssp: "SSP", ccnet: "CCNET", id003: "ID-003" };

function showBanner(name, tone, why) {
  $("#state").dataset.tone = tone;
  showText($("#state-name"), name);
  showText($("#state-why"), why);
  document.title = `${name} · Notegate`;
}

export function showController({ controller }) {
  $("#controller").textContent = controller ? `Host: ${HOSTS[controller] ?? controller}` : "";
}

export function showOffline() {
  document.body.classList.add("offline");
  showBanner("No connection", "bad", "What is shown may be out of date. Trying again…");
}

/** `last` is the event that finished the last note, if one has since the page was opened. */
export function showStatus(status, about, last) {
  document.body.classList.remove("offline");
  let [name, tone, why] = STATES[status.state];
  why ??= `${status.explanation} ${status.detail}`;
  if (status.value) name += ` · ${worth(status)}`;
  if (status.state === "faulted" && status.faults.length) name += ` · ${phrase(status.faults[0].fault)}`;
  if (status.state === "returning" && status.reason) why = `${phrase(status.reason)}. ${why}`;
  if (status.state === "idle" && !status.accepting) [name, tone] = ["Not ready", "warn"];
  if (status.why === "not_set_up") [name, tone] = ["Not set up", "warn"];
  if (status.accepting && status.enabled.length < about.values.length) {
    why += ` ${status.enabled.length} of ${about.values.length} values are enabled.`;
  }
  if (status.accepting && last) {
    why += ` The last was ${last.kind}: ${last.reason ? phrase(last.reason) : worth(last)}.`;
  }
  showBanner(name, tone, why);
  const alerts = [
    ...status.faults.map(({ fault, remedy }) => ["bad", phrase(fault), remedy]),
    ...status.needs_service.map((sentence) => ["warn", "Needs service", sentence]),
  ];
  showList($("#faults"), alerts, ([tone, title, text]) =>
    html("p", { class: "alert", "data-tone": tone }, html("strong", {}, title), text),
  );
}

export function showPastFaults(faults) {
  showList($("#past-faults"), faults, ({ fault, at, remedy, detail }) =>
    html(
      "li",
      {},
      html("strong", {}, phrase(fault)),
      html("time", { class: "muted" }, when(at)),
      html("p", { class: "muted" }, detail && `${detail}. `, remedy),
    ),
  );
}
