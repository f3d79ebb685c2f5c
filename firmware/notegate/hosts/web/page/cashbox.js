// What is in the cashbox, and its collections.

import { $, ask, html, showList, telling, toast } from "./dom.js";
import { grouped, noteCount, notesIn, sums, when, worth } from "./words.js";

/** One row of a list: a name, a bar for its share of the largest count, and the count. */
export function barRow(name, count, largest) {
  const bar = html("span", { class: "bar" });
  bar.style.setProperty("--share", count / largest);
  return html("li", { class: "barred" }, html("span", {}, name), bar, html("span", {}, grouped(count)));
}

export function showCashbox({ cashbox, taken }, collections) {
  const largest = Math.max(...cashbox.notes.map(({ count }) => count));
  const since = collections.length ? ` since ${when(collections[0].at)}` : "";
  $("#cashbox").replaceChildren(
    html("p", { class: "figure" }, sums(cashbox) || "Empty"),
    html("p", { class: "muted" }, noteCount(notesIn(cashbox)), since, sums(taken) && ` · ${sums(taken)} taken in all`),
    html("ul", { class: "rows" }, cashbox.notes.map((one) => barRow(worth(one), one.count, largest))),
  );
  showList($("#collections"), collections, ({ at, taken }) =>
    html(
      "li",
      {},
      html("span", {}, html("strong", {}, sums(taken) || "Nothing counted"), ` · ${noteCount(notesIn(taken))}`),
      html("time", { class: "muted" }, when(at)),
    ),
  );
}

export function offerCollect(api, about) {
  $("#collect").disabled = about.role !== "operator";
  $("#collect").onclick = telling(async () => {
    const { period, cashbox, flagged } = await api.get("/totals");
    const body = html(
      "div",
      {},
      html("p", { class: "figure" }, sums(cashbox) || "Empty"),
      html("p", {}, `${noteCount(notesIn(cashbox))}. Empty the cashbox first: its count starts again from zero.`),
      flagged > 0 && html("p", { class: "bad" }, `Still to resolve: ${noteCount(flagged)}.`),
    );
    if (!(await ask("Record a collection?", body, "Record collection"))) return;
    await api.post("/collect", { period });
    toast("The cashbox now counts as empty.");
  });
}
