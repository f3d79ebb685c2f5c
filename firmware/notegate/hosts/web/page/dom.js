// Building the page. Text only ever goes in as text nodes.

export const $ = (selector) => document.querySelector(selector);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Show `items` in `parent`, keeping the element of any that has not changed. */
export function showList(parent, items, make) {
  const kept = new Map([...parent.children].map((child) => [child.key, child]));
  const wanted = items.map((item) => {
    const key = JSON.stringify(item);
    const child = kept.get(key) ?? Object.assign(make(item), { key });
    kept.delete(key);
    return child;
  });
  for (const gone of kept.values()) gone.remove();
  wanted.forEach((child, place) => {
    if (parent.children[place] !== child) parent.insertBefore(child, parent.children[place] ?? null);
  });
}

/** Screen readers announce every write to a live region, changed or not. */
export function showText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

let toastTimer;

export function toast(message) {
  Object.assign($("#toast"), { textContent: message, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").hidden = true), 6000);
}

/** A handler whose failure is shown to the user. */
export const telling = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    toast(error instanceof TypeError ? "The device does not answer." : error.message);
  }
};

/** Open the dialog. With `yes`, resolves to whether that button was pressed. */
export function ask(title, body, yes) {
  const dialog = $("dialog");
  const cancel = { formnovalidate: "", type: "button", onclick: () => dialog.close() };
  let agreed = false;
  const buttons = html(
    "div",
    { class: "buttons end" },
    html("button", cancel, yes ? "Cancel" : "Close"),
    yes && html("button", { class: "primary" }, yes),
  );
  const form = { method: "dialog", onsubmit: () => (agreed = true) };
  dialog.replaceChildren(html("form", form, html("h2", { id: "dialog-title" }, title), body, buttons));
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(agreed)));
}
