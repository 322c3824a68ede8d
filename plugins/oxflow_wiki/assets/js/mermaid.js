// Draws a Mermaid diagram. If Mermaid cannot be loaded or cannot read it, its source stays on the page.

import { el } from "./dom.js";

/** Below this its labels cannot be read, so a wider diagram scrolls in its box. */
const SMALLEST_SCALE = 0.7;
const KNOWN_HASHES = {
  "https://unpkg.com/mermaid@11.17.2/dist/mermaid.min.js":
    "sha384-EOXBFmc3gx5mb+vn0vPvvGqACToJD24hhacX5Yx+8NUUQrHIle/Qi5Bg9o3zKwW2",
};

let library;
let drawn = 0;

/** A script from another host runs only if it has the hash that follows the `#` of its address. */
async function load(address) {
  const [src, integrity = KNOWN_HASHES[src]] = address.split("#");
  if (!integrity && new URL(src, location).origin !== location.origin) return null;
  return new Promise((resolve) => {
    const done = () => resolve(window.mermaid?.render && window.mermaid);
    document.body.append(el("script", { src, integrity, crossorigin: "anonymous", load: done, error: done }));
  });
}

export default async function mount(element, { signal }) {
  const source = element.textContent;
  const mermaid = await (library ??= load(element.dataset.mermaid));
  if (!mermaid) return;
  element.tabIndex = 0; // So that the keyboard can scroll it.

  async function draw() {
    const theme = document.body.dataset.mdColorScheme === "slate" ? "dark" : "neutral";
    mermaid.initialize({ theme, startOnLoad: false, securityLevel: "strict", suppressErrorRendering: true });
    try {
      element.innerHTML = (await mermaid.render(`ox-mermaid-${drawn++}`, source)).svg;
      const drawing = element.querySelector("svg");
      drawing.style.minWidth = `${SMALLEST_SCALE * drawing.viewBox.baseVal.width}px`;
    } catch (error) {
      console.warn(error);
    }
  }

  const scheme = new MutationObserver(draw);
  scheme.observe(document.body, { attributeFilter: ["data-md-color-scheme"] });
  signal.addEventListener("abort", () => scheme.disconnect());
  draw();
}
