// Loads lunr.js, the first time that a query has words.

import { el } from "../dom.js";

let lunrLoaded;

/** lunr.js is a classic script, which a module cannot import. */
export function loadLunr(root) {
  lunrLoaded ??= new Promise((resolve, reject) => {
    const load = () => resolve(mended(window.lunr));
    const error = () => {
      lunrLoaded = null;
      reject(new Error("lunr.js could not be loaded"));
    };
    document.body.append(el("script", { src: new URL("assets/oxflow/lunr.js", root), load, error }));
  });
  return lunrLoaded;
}

/** lunr 2.3.9 names a node by its labels and ids run together, so among terms with digits it takes one for another. */
function mended(lunr) {
  lunr.TokenSet.prototype.toString = function () {
    const edges = Object.keys(this.edges).sort();
    return this._str ?? [this.final, ...edges.map((label) => label + this.edges[label].id)].join(" ");
  };
  return lunr;
}
