// The read-out's two buttons: "Copy as text", and "Present", which leaves the screen to the read-out.

import { parameter, remember } from "./address.js";

const STEPS = { ArrowLeft: "prev", PageUp: "prev", ArrowRight: "next", PageDown: "next" };

export default function mount(readout, { signal }) {
  offerCopy(readout.querySelector("[name=copy]"), signal);
  offerPresenting(readout, readout.querySelector("[name=present]"), signal);
}

/** The address holds the choice, so that it outlasts a step to another sprint and can be bookmarked. */
function offerPresenting(readout, button, signal) {
  const { classList } = document.documentElement;
  const isOn = () => classList.contains("ox-presenting");
  function present(on) {
    classList.toggle("ox-presenting", on);
    button.setAttribute("aria-pressed", on);
    for (const link of readout.querySelectorAll("header [rel]")) link.search = on ? "present=1" : "";
    remember({ present: on ? "1" : "" });
  }
  function onKey(event) {
    if (!isOn() || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (event.key === "Escape") present(false);
    else if (event.key in STEPS) readout.querySelector(`header [rel=${STEPS[event.key]}]`)?.click();
  }
  button.hidden = false;
  button.addEventListener("click", () => present(!isOn()), { signal });
  addEventListener("keydown", onKey, { signal });
  // Material's instant navigation keeps the document, and so the class, for whatever page comes next.
  signal.addEventListener("abort", () => classList.toggle("ox-presenting", Boolean(parameter("present"))));
  if (parameter("present")) present(true);
}

function offerCopy(button, signal) {
  const label = button.textContent;
  button.hidden = false;
  async function press() {
    button.textContent = (await copy(button.dataset.text)) ? "Copied" : "Could not copy";
    button.focus();
    setTimeout(() => (button.textContent = label), 2000);
  }
  button.addEventListener("click", press, { signal });
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A wiki on plain HTTP has no clipboard API.
    const field = Object.assign(document.createElement("textarea"), { value: text, style: "position:fixed;top:0" });
    document.body.append(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    return copied;
  }
}
