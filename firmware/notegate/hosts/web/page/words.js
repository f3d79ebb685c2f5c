// How the API's words and numbers read. Amounts stay strings: a float could change them.

export const grouped = (amount) =>
  String(amount).replace(/^\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, "\u202f"));

export const worth = ({ currency, value }) => `${currency} ${grouped(value)}`;

export const sums = ({ amounts }) =>
  Object.entries(amounts).map(([currency, value]) => worth({ currency, value })).join(" + ");

export const noteCount = (count) => `${grouped(count)} ${count === 1 ? "note" : "notes"}`;

export const notesIn = (money) => money.notes.reduce((sum, { count }) => sum + count, 0);

const UNCLEAR = { unknown: "Not recognised", partial: "Partial match", uv_glow: "Glows under UV" };

export const phrase = (word) =>
  UNCLEAR[word] ??
  word.replaceAll("_", " ").replace(/\buv\b/, "UV").replace(/^./, (first) => first.toUpperCase());

export function when(moment) {
  const date = new Date(moment);
  const today = date.toDateString() === new Date().toDateString();
  const style = today ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" };
  return date.toLocaleString([], { ...style, hourCycle: "h23" });
}
