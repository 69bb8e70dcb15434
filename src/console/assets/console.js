// Keeps the live parts of a page current. The server renders them; this only fetches and swaps.
//
//   data-live="ADDRESS"  where the element's content comes from
//   data-from="ID"       a form or field whose values are the query; it is fetched as they change
//   data-every="MS"      it is fetched again and again
//   data-lazy            it is fetched once the page is shown

const TYPING_PAUSE_MS = 120;
const REACTION_TIME_MS = 700;

/** The HTML that each live element's children were made from. */
const sources = new WeakMap();

function showLocalTimes(root) {
  const today = new Date().toDateString();
  for (const element of root.querySelectorAll("time")) {
    const time = new Date(element.dateTime);
    const day = time.toDateString() === today ? {} : { month: "short", day: "numeric" };
    const clock = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
    element.textContent = time.toLocaleString(undefined, { ...day, ...clock });
    element.title = element.dateTime;
  }
}

/** Children that have not changed stay in place, and keep their focus, selection and typed text. */
function swap(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const old = [...element.children];
  const wanted = [...template.content.children].map((child) => {
    const source = child.outerHTML;
    const same = old.findIndex((candidate) => sources.get(candidate) === source);
    if (same >= 0) return old.splice(same, 1)[0];
    sources.set(child, source);
    showLocalTimes(child);
    return child;
  });
  // The next request slides into the place of one that goes, and must not get a click meant for it.
  if (old.some((child) => child.matches(".request")))
    element.animate({ pointerEvents: ["none", "none"] }, REACTION_TIME_MS);
  old.forEach((child) => child.remove());
  wanted.forEach((child, index) => {
    if (element.children[index] !== child)
      element.insertBefore(child, element.children[index] ?? null);
  });
}

function queryOf(source) {
  if (!source) return "";
  return new URLSearchParams(
    source instanceof HTMLFormElement ? new FormData(source) : [[source.name, source.value]],
  );
}

function keepLive(element) {
  const { live, from, every, lazy } = element.dataset;
  const source = from && document.getElementById(from);
  let timer;
  let latest = 0;

  function refreshIn(delay) {
    clearTimeout(timer);
    timer = setTimeout(refresh, delay);
  }

  async function refresh() {
    const turn = ++latest;
    const started = performance.now();
    const response = await fetch(`${live}?${queryOf(source)}`).catch(() => null);
    const html = response?.ok ? await response.text().catch(() => null) : null;
    if (turn !== latest) return;
    document.getElementById("offline").hidden = html !== null;
    if (html !== null) swap(element, html);
    // A slow answer, as from a search of a long log, is asked for less often.
    if (every) refreshIn(Math.max(Number(every), 3 * (performance.now() - started)));
  }

  for (const child of element.children) sources.set(child, child.outerHTML);
  source?.addEventListener("input", () => {
    latest++;
    refreshIn(TYPING_PAUSE_MS);
    // A reload then shows the same.
    if (source instanceof HTMLFormElement) history.replaceState(null, "", `?${queryOf(source)}`);
  });
  if (lazy !== undefined) refresh();
  else if (every) refreshIn(Number(every));
}

/** Editors on Windows may save UTF-16, which starts with a byte-order mark. */
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8";
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}

function fillFromFile(input) {
  input.addEventListener("change", async () => {
    if (input.files.length === 0) return;
    const text = await textOf(input.files[0]).catch(() => null);
    document.getElementById(input.dataset.fills).value = text ?? "";
    if (text === null) {
      input.setCustomValidity("This file is not UTF-8 text.");
      input.reportValidity();
      input.addEventListener("blur", () => input.setCustomValidity(""), { once: true });
    }
  });
}

// The second half of a double click would land on the next request, once the page has reloaded.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".request button")) event.preventDefault();
});
document.querySelectorAll("[data-live]").forEach(keepLive);
document.querySelectorAll("[data-fills]").forEach(fillFromFile);
showLocalTimes(document);
