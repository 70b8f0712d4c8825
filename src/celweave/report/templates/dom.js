// Making elements and files. Names reach the page only as text nodes, never as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

// Lets a caller write `condition && element`, and nest lists.
function present(children) {
  return children.flat(Infinity).filter((child) => child != null && child !== false);
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const button = (text, onclick) => html("button", { type: "button", onclick }, text);
const note = (...text) => html("p", { class: "note" }, text);
const joined = (items, between = ", ") => items.flatMap((item, i) => (i ? [between, item] : [item]));
const range = (length) => Array.from({ length }, (_, i) => i);

const isBlank = (value) => value == null || value === "" || Number.isNaN(value);
const thousands = new Intl.NumberFormat("en");
const whole = (number) => thousands.format(number);
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const fixed = (decimals) => (number) => (isBlank(number) ? "" : number.toFixed(decimals));
const percent = (share) => `${Number((100 * share).toPrecision(2))}%`;

function significant(number, digits = 3) {
  if (isBlank(number)) return "";
  const tiny = number !== 0 && Math.abs(number) < 0.001;
  return tiny ? number.toExponential(1) : String(Number(number.toPrecision(digits)));
}

async function unpack(holder) {
  const packed = atob(holder.textContent);
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = packed.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  html("a", { href, download: name.replace(/[^\p{L}\p{N}.-]+/gu, "_") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// As in celweave's own tables: NA for a missing number, and no text that a spreadsheet would run.
function tsvCell(value) {
  if (Number.isInteger(value)) return String(value);
  if (typeof value !== "string") return isBlank(value) ? "NA" : String(Number(value.toPrecision(7)));
  const text = /^'*(?![+-]?[\d.]*$)[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const tsv = (rows) => rows.map((row) => `${row.map(tsvCell).join("\t")}\n`).join("");
