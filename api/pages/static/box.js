// The box that takes links and files.
//
// The browser hands a magnet link over as "#add=LINK". A fragment is never sent to a server, so it
// adds nothing by itself, and no proxy logs the passkey in it.

const byId = (id) => document.getElementById(id);
const HANDED = "#add=";

const signIn = byId("sign-in");
if (signIn) signIn.action += location.hash; // the redirect after it keeps the fragment

const box = byId("box");
if (box) {
  const source = byId("source");
  const files = byId("files");
  const chosen = byId("chosen");

  const takeHanded = () => {
    if (!location.hash.startsWith(HANDED)) return;
    const link = new URLSearchParams(location.hash.slice(1)).get("add");
    source.value = [source.value.trim(), link].filter(Boolean).join("\n");
    history.replaceState(null, "", location.pathname + location.search);
    byId("add").focus();
  };
  takeHanded();
  addEventListener("hashchange", takeHanded);

  const handler = byId("handler");
  handler.hidden = !navigator.registerProtocolHandler; // browsers offer it on HTTPS and localhost
  handler.addEventListener("click", () => {
    navigator.registerProtocolHandler("magnet", `${location.origin}${handler.dataset.to}${HANDED}%s`);
  });

  let held = [];
  const hold = (list) => {
    held = list;
    const transfer = new DataTransfer();
    held.forEach((file) => transfer.items.add(file));
    files.files = transfer.files;
    chosen.replaceChildren(...held.map(chip));
  };
  const chip = (file) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: file.name });
    button.setAttribute("aria-label", `${chosen.dataset.dropOne}: ${file.name}`);
    button.addEventListener("click", () => {
      hold(held.filter((other) => other !== file));
      source.focus();
    });
    const item = document.createElement("li");
    item.append(button);
    return item;
  };
  files.addEventListener("change", () => hold([...held, ...files.files]));

  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    box.classList.add("dropping");
  });
  document.addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) box.classList.remove("dropping");
  });
  document.addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    box.classList.remove("dropping");
    hold([...held, ...event.dataTransfer.files]);
    byId("add").focus();
  });

  source.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      box.requestSubmit();
    }
  });

  // What was refused stays in the box to be mended, and so does what was typed meanwhile.
  let sent;
  box.addEventListener("htmx:beforeRequest", () => (sent = { text: source.value, files: held }));
  box.addEventListener("htmx:afterSwap", () => {
    if (box.querySelector("#added .bad") || source.value !== sent.text || held !== sent.files) return;
    source.value = box.elements.context.value = "";
    hold([]);
  });
}
