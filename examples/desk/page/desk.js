// build_page.rs puts `initSync`, `Desk`, `WASM` and `SETTINGS` above this.

const MAX_SETTINGS_BYTES = 1 << 20;
const COLORS = 4;
const TITLES = { valid: "Valid", doubtful: "Valid, but not certain", mistake: "Not valid" };

const byId = (id) => document.getElementById(id);
const fromBase64 = (text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0));
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// Strings become text nodes, so nothing that a user gives is ever read as HTML.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// The library's messages start in lower case, and quote with backticks.
function message(text) {
  const sentence = text.replace(/^./, (c) => c.toUpperCase()).replace(/[^.?]$/, "$&.");
  const parts = sentence.split(/`([^`]+)`/);
  return element("p", "note", ...parts.map((part, i) => (i % 2 ? element("code", "", part) : part)));
}

function copyButton(number, ...face) {
  const button = element("button", "", ...face);
  button.title = `Copy ${number}`;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(number);
      byId("copied").textContent = `Copied ${number}`;
    } catch {
      byId("copied").textContent = `The browser refused to copy ${number}; select it instead.`;
    }
  });
  return button;
}

const joined = (pieces) => pieces.map(({ text }) => text).join("");

function candidateButton(pieces) {
  const face = pieces.map(({ text, label }) => (label ? element("mark", "", text) : text));
  return copyButton(joined(pieces), ...face);
}

function exampleButton(number) {
  const button = element("button", "", number);
  button.addEventListener("click", () => {
    byId("text").value = number;
    byId("text").focus();
    showResults();
  });
  return button;
}

function kindOf(card) {
  if (!card.is_valid) return "mistake";
  return card.is_doubtful ? "doubtful" : "valid";
}

function drawCard(card, title) {
  const number = element("p", "number");
  const labels = element("dl", "");
  let marks = 0;
  for (const { text, label } of card.pieces) {
    if (!label) {
      number.append(text);
      continue;
    }
    const mark = () => element("mark", `color-${marks % COLORS}`, text);
    number.append(mark());
    if (label.length) {
      labels.append(element("dt", "", element("code", "", mark())), element("dd", "", label.join("\n")));
    }
    marks += 1;
  }
  const parts = [number, labels, ...card.notes.map(message)].filter((part) => part.hasChildNodes());
  if (card.alternatives.length) {
    parts.push(
      element("p", "note", "Click one to copy it. Look it up, and confirm the match with the customer:"),
      element("div", "choices", ...card.alternatives.map(candidateButton)),
    );
  }
  return element("article", kindOf(card), element("h3", "", title), ...parts);
}

function showResults() {
  const text = byId("text").value;
  const { cards, is_cut } = JSON.parse(desk.read(text));
  const valid = cards.filter((card) => card.is_valid).length;
  const counts = [plural(valid, "valid number")];
  if (valid < cards.length) counts.push(plural(cards.length - valid, "mistake"));
  if (is_cut) counts.push("and more that are not shown");
  byId("summary").textContent = text.trim() ? counts.join(", ") : "";
  const title = (card) => [TITLES[kindOf(card)], card.format].filter(Boolean).join(": ");
  const drawResult = (card) => {
    const article = drawCard(card, title(card));
    if (card.is_valid) article.querySelector("h3").after(copyButton(joined(card.pieces), "Copy"));
    return article;
  };
  byId("copied").textContent = "";
  byId("results").replaceChildren(...cards.map(drawResult));
}

function showFormats() {
  const rows = JSON.parse(desk.formats()).map(({ name, template, example }) => {
    const row = element("li", "", element("span", "", name), exampleButton(example));
    row.title = template;
    return row;
  });
  byId("formats").replaceChildren(...rows);
}

function showTrial() {
  const inputs = ["template", "zone", "workers", "per-second"].map((id) => byId(id).value);
  const { card, facts, limits } = JSON.parse(desk.describe(...inputs));
  const article = drawCard(card, card.is_valid ? "Sample" : "Not valid");
  if (card.is_valid) {
    const fitting = limits.filter(([, reason]) => !reason).map(([name]) => name);
    const broken = limits.filter(([, reason]) => reason);
    const rows = [...facts, ["Fits", fitting.join(", ") || "none of the known systems"]];
    if (broken.length) {
      const names = element("summary", "misfits", broken.map(([name]) => name).join(", "));
      const reasons = broken.map(([, reason]) => message(reason));
      rows.push(["Does not fit", element("details", "", names, ...reasons)]);
    }
    const cells = rows.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]);
    article.append(element("dl", "facts", ...cells));
  }
  byId("trial").replaceChildren(article);
}

function decode(bytes) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw "the file is not UTF-8; save it as UTF-8, and choose it again";
  }
}

// A file that does not load leaves the current formats in place.
async function load(file, name) {
  try {
    if (file.size > MAX_SETTINGS_BYTES) throw "the file is over 1 MiB; give a smaller one";
    const loaded = new Desk(decode(await file.arrayBuffer()));
    desk?.free();
    desk = loaded;
  } catch (error) {
    byId("settings-error").textContent = `${name}: ${error}`;
    return;
  }
  byId("settings-error").textContent = "";
  byId("settings-name").textContent = `In use: ${name}, read at ${new Date().toLocaleTimeString()}`;
  showFormats();
  showResults();
  showTrial();
}

let desk;
initSync({ module: await WebAssembly.compile(fromBase64(WASM)) });
await load(new Blob([fromBase64(SETTINGS)]), "the built-in settings");

// Back restores what was typed into the inputs, and fires no event for it.
addEventListener("pageshow", () => desk && showTrial());
byId("text").addEventListener("input", () => desk && showResults());
byId("trial-inputs").addEventListener("input", () => desk && showTrial());
byId("settings").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (file) await load(file, file.name);
  // Otherwise the browser ignores the same file when it is edited and chosen again, and shows its
  // name after Back has brought back the built-in settings.
  target.value = "";
});
