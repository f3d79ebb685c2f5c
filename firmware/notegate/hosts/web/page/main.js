// Signing in, and keeping the page in step with the device's events.

import { offerCollect, showCashbox } from "./cashbox.js";
import { $ } from "./dom.js";
import { showHealth } from "./health.js";
import { Notegate, Refused } from "./notegate.js";
import { Notes } from "./notes.js";
import { startSimulator } from "./simulator.js";
import { showController, showOffline, showPastFaults, showStatus } from "./state.js";

const TOKEN = "notegate-token";
const PLOTTED_NOTES = 200;
const RETRY_MS = 2000;

function signOut(problem = "") {
  localStorage.removeItem(TOKEN);
  sessionStorage.setItem("problem", problem);
  location.reload();
}

function offerSignIn() {
  $("#sign-in").hidden = false;
  $("#sign-in-problem").textContent = sessionStorage.getItem("problem");
  $("#sign-in").onsubmit = (event) => {
    event.preventDefault();
    localStorage.setItem(TOKEN, $("#token").value.trim());
    location.reload();
  };
}

/** Returns a function that asks for `work`. Requests made while it runs become one more run. */
function coalescing(work) {
  let [wanted, running] = [false, false];
  return async (again) => {
    wanted ||= again;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
      }
    } catch {
      wanted = true; // The next status tries again.
    }
    running = false;
  };
}

async function watch(api) {
  const about = await api.get("/device");
  const notes = new Notes(api, about);
  const simulate = about.simulated && (await startSimulator(api, about));
  showController(about);
  offerCollect(api, about);

  const refresh = coalescing(async () => {
    const paths = ["/totals", `/notes?limit=${PLOTTED_NOTES}`, "/flagged?limit=10", "/faults?limit=5", "/collections?limit=10"];
    const [totals, recent, flagged, faults, collections] = await Promise.all([...paths.map((path) => api.get(path)), notes.refresh()]);
    showCashbox(totals, collections);
    showHealth(recent.notes, totals, about);
    showPastFaults(faults);
    notes.showFlagged(flagged, totals.flagged);
  });

  let seq, last;
  for await (const news of api.follow()) {
    if (news.kind === "offline") showOffline();
    // A device that has started again may have another pack, another host or a newer page.
    if (news.kind === "started" && seq !== undefined) location.reload();
    if (["credited", "returned", "uncertain"].includes(news.kind)) last = news;
    if (news.kind !== "status") continue;
    showStatus(news, about, last);
    if (simulate) simulate(news);
    refresh(news.seq !== seq);
    seq = news.seq;
  }
}

async function start(token) {
  if (!/^[!-~]+$/.test(token)) return signOut("That is not a token.");
  $("main").hidden = $("nav").hidden = $("#sign-out").hidden = false;
  for (;;) {
    try {
      await watch(new Notegate(location.origin, token));
    } catch (error) {
      if (error instanceof Refused && error.status === 401) return signOut("The device does not know that token.");
      showOffline();
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
      // Reloading while the device is away would leave the browser's error page for good.
      if (await fetch("/").then(({ ok }) => ok, () => false)) return location.reload();
    }
  }
}

for (const tab of document.querySelectorAll("nav button")) {
  tab.onclick = () => {
    document.body.dataset.tab = tab.dataset.tab;
    for (const other of tab.parentElement.children) other.setAttribute("aria-current", other === tab);
    scrollTo(0, 0);
  };
}
$("#sign-out").onclick = () => signOut();
onhashchange = () => location.reload();

// A link's token comes after the "#", which browsers do not send. It leaves the address at once.
const linked = new URLSearchParams(location.hash.slice(1)).get("token");
if (linked) {
  localStorage.setItem(TOKEN, linked);
  history.replaceState(null, "", location.pathname);
}
const token = localStorage.getItem(TOKEN);
if (token === null) offerSignIn();
else start(token);
