// "Copy as text" on the read-out.

export default function mount(button, { signal }) {
  const label = button.textContent;
  button.hidden = false;
  button.addEventListener(
    "click",
    async () => {
      button.textContent = (await copy(button.dataset.text)) ? "Copied" : "Could not copy";
      button.focus();
      setTimeout(() => (button.textContent = label), 2000);
    },
    { signal },
  );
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
