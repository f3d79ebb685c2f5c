// Playing the customer, causing faults and, if no program does, playing the kiosk.

import { $, html, showText, telling, toast } from "./dom.js";
import { drawMachine } from "./machine.js";
import { Notegate } from "./notegate.js";
import { phrase } from "./words.js";

const MOVING_MS = 35;
const STILL_MS = 1000;
const PHOTOGRAPH_LIMIT_MB = 30;

/** Stands in for a kiosk program, with the kiosk's token, while its menu says so. */
async function standInKiosk(api) {
  const kiosk = new Notegate(api.url, (await api.get("/simulator/kiosk-token")).token);
  const menu = $("#kiosk");
  let status;
  const decide = (what) => kiosk.post(`/notes/${status.note_id}/${what}`);
  const act = async () => {
    const inEscrow = status.state === "escrow";
    $("#decide").hidden = !(menu.value === "ask" && inEscrow);
    if (menu.value === "off") return;
    await (inEscrow ? decide(menu.value === "ask" ? "hold" : "stack") : kiosk.post("/enable"));
  };
  menu.onchange = telling(() => (menu.value === "off" ? kiosk.post("/disable") : act()));
  $("#stack").onclick = telling(() => decide("stack"));
  $("#give-back").onclick = telling(() => decide("return"));
  return {
    hear(news) {
      status = news;
      act().catch(() => {}); // The note has moved on, or the banner says what is wrong.
    },
    async volunteer() {
      if (menu.value !== "off" || !["not_enabled", "host_silent"].includes(status?.why)) return false;
      menu.value = "stack";
      toast("No kiosk program is running, so this page stands in for one.");
      await act();
      return true;
    },
  };
}

/** Keeps the drawing up to date: quickly while something moves. Returns a way to hurry it. */
function animate(api, layout) {
  const draw = drawMachine(layout);
  let [last, movedAt, wake] = ["", 0, () => {}];
  (async () => {
    for (;;) {
      const scene = !document.hidden && (await api.get("/simulator/scene").catch(() => null));
      if (scene) {
        const key = JSON.stringify(scene.papers);
        if (key !== last) [last, movedAt] = [key, performance.now()];
        draw(scene);
        const stuck = scene.papers.length && $("#faults").childElementCount;
        $("#caused").hidden = !scene.faults.length && !stuck;
        showText($("#caused span"), scene.faults.map((word) => layout.faults[word]).join(" ") || "There is paper in the path.");
        showText($("#mend"), scene.faults.length ? "Mend" : "Take it out");
      }
      const pause = performance.now() - movedAt < STILL_MS ? MOVING_MS : STILL_MS;
      await new Promise((resume) => setTimeout((wake = resume), pause));
    }
  })();
  return () => ((movedAt = performance.now()), wake());
}

/** Shows the simulator's card. Returns the function that takes each status. */
export async function startSimulator(api, about) {
  const layout = await api.get("/simulator/layout");
  const kiosk = about.controller === "http" && about.role === "operator" ? await standInKiosk(api) : null;
  const hurry = animate(api, layout);
  let state;
  const act = async (action, body) => (await api.post(`/simulator/${action}`, body), hurry());
  const insert = async (action, body) => {
    await act(action, body);
    if (await kiosk?.volunteer()) return;
    if (state === "disabled" || state === "faulted") toast("The note waits until the device takes notes.");
  };
  const offer = (menu, names, choose) => {
    menu.append(...names.map((name) => html("option", { value: name }, phrase(name))));
    menu.onchange = telling(() => {
      const name = menu.value;
      menu.value = "";
      return choose(name);
    });
  };

  const button = (note) => html("button", { class: "banknote", onclick: telling(() => insert("insert", { note })) }, note);
  $("#test-notes").replaceChildren(...layout.notes.map(button));
  offer($("#fakes"), layout.fakes, (note) => insert("insert", { note }));
  offer($("#cause"), Object.keys(layout.faults), (fault) => act("fault", { fault }));
  $("#mend").onclick = telling(() => act("mend"));
  $("#upload").onclick = () => $("#photograph").click();
  $("#photograph").onchange = telling(async ({ target }) => {
    const [file] = target.files;
    target.value = "";
    if (!file) return;
    if (!file.size) throw new Error(`${file.name} is empty.`);
    if (file.size > PHOTOGRAPH_LIMIT_MB << 20) throw new Error(`${file.name} is over ${PHOTOGRAPH_LIMIT_MB} MB: scale it down.`);
    await insert("photograph", file);
  });
  $("#notes").dataset.empty += " Press a test note above to insert it.";
  $("#kiosk").hidden = !kiosk;
  $("#simulator").hidden = $("#simulated").hidden = false;

  return (status) => {
    if (status.state !== state) hurry();
    state = status.state;
    kiosk?.hear(status);
  };
}
