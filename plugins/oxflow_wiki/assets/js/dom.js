// Builds elements. Text goes in as text, never as markup.

export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const parts = (element, ...selectors) => selectors.map((selector) => element.querySelector(selector));

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Waits a moment, and says whether a field is still as it was. Not every keystroke is then a download. */
export async function settled(input) {
  const text = input.value;
  await new Promise((resolve) => setTimeout(resolve, 160));
  return text === input.value;
}

/** A locked site's worker answers 401 once its key opens nothing. */
async function whyNotLoaded() {
  if (location.protocol === "file:") return "This needs a web server. It cannot work in a site that is opened as files.";
  const probe = fetch(new URL("../../build.json", import.meta.url), { cache: "no-cache", signal: AbortSignal.timeout(3000) });
  const { status } = await probe.catch(() => ({}));
  if (status === 401) return "This site's key has been replaced, or your sign-in has ended. Reload to go on.";
  const advice = status >= 500 ? "The host is failing, or you are offline: try again in a moment." : "Check the connection and try again.";
  return `The data could not be loaded. ${advice}`;
}

/**
 * Makes a function that shows what `prepare` finds, unless a later call has overtaken it.
 * `prepare` does the waiting, and resolves to a function that changes the page.
 * If it fails, `clear` takes away what answered an earlier question.
 */
export function latestOnly(prepare, status, clear = () => {}) {
  let latest = 0;
  return async (...args) => {
    const turn = ++latest;
    const show = await prepare(...args).catch(async (error) => {
      console.warn(error);
      const cause = await whyNotLoaded();
      return () => {
        clear();
        status.textContent = cause;
      };
    });
    if (turn === latest) show();
  };
}
