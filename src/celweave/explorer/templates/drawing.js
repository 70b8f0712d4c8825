// What all figures share. They are plain SVG with no style sheet, so that a saved one is whole.

const [INK, GREY, RED, BLUE] = ["#1d2530", "#6b7582", "#c8412b", "#2166ac"];
const FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif";
const LETTER = 6.7; // the room that one takes, in pixels
const DIVERGING = [[33, 102, 172], [146, 197, 222], [247, 247, 247], [244, 165, 130], [178, 24, 43]];
const SEQUENTIAL = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [223, 207, 37]];

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const tenth = (number) => Math.round(10 * number) / 10;
const extent = (values) => finite(values).reduce(([a, b], v) => [Math.min(a, v), Math.max(b, v)], [Infinity, -Infinity]);

function ramp(stops, share) {
  const place = clamp(share, 0, 1) * (stops.length - 1);
  const [from, to] = [stops[Math.floor(place)], stops[Math.ceil(place)]];
  return `rgb(${from.map((value, i) => Math.round(value + (place % 1) * (to[i] - value)))})`;
}

const signedColour = (value) => ramp(DIVERGING, (value + 1) / 2);

// Cut in the middle, since names often differ only at one end.
function short(name, most = 24) {
  const letters = [...name.replace(/\p{Cc}/gu, " ")];
  const tail = Math.floor((most - 1) / 2);
  if (letters.length > most) letters.splice(most - 1 - tail, letters.length - most + 1, "…");
  return letters.join("");
}

const label = (x, y, text, anchor = "middle", more = {}) =>
  svg("text", { x: tenth(x), y: tenth(y), "text-anchor": anchor, ...more }, text);
const line = (x1, y1, x2, y2, more = {}) => svg("line", { x1, y1, x2, y2, stroke: GREY, ...more });
const tip = (text) => svg("title", {}, text.replace(/\p{Cc}/gu, " "));
const dot = (x, y, r, more, ...inside) => svg("circle", { cx: tenth(x), cy: tenth(y), r, ...more }, inside);

// A label that may lie over lines, with white behind it.
const clearLabel = (x, y, text, anchor, more) =>
  label(x, y, text, anchor, { stroke: "#fff", "stroke-width": 3, "paint-order": "stroke", ...more });

function drawing(width, height, ...parts) {
  const box = { width, height, viewBox: `0 0 ${width} ${height}` };
  return svg("svg", { ...box, fill: INK, "font-family": FONT, "font-size": 12 }, parts);
}

// The room inside a figure, which may share its row with another. It follows report.css.
function figureWidth(perRow = 1) {
  const room = Math.max(stage.clientWidth, 280);
  return Math.floor(perRow === 2 && room >= 780 ? (room - 20) / 2 : room) - (innerWidth > 860 ? 32 : 22);
}

// Adds a key below a drawing: entries of [colour, text], in as many rows as they need.
function withKey(picture, entries) {
  const width = Number(picture.getAttribute("width"));
  let [x, y] = [0, Number(picture.getAttribute("height")) + 10];
  for (const [colour, name] of entries) {
    const text = short(name, 40);
    const room = (colour ? 30 : 8) + LETTER * text.length;
    if (x && x + room > width) [x, y] = [0, y + 18];
    if (colour) picture.append(dot(x + 6, y, 5, { fill: colour, stroke: GREY, "stroke-width": 0.4 }));
    picture.append(label(x + (colour ? 15 : 0), y + 4, text, "start"));
    x += room;
  }
  return entries.length ? fill(picture, { height: y + 10, viewBox: `0 0 ${width} ${y + 10}` }, []) : picture;
}

// Each sample's colour, and the key to them.
function traitColours(trait) {
  if (!trait) return { colour: () => BLUE, key: [] };
  const [low, high] = trait.isNumber ? extent(trait.values) : [];
  const ofValue = (value) =>
    trait.isNumber
      ? ramp(SEQUENTIAL, (value - low) / (high - low || 1))
      : study.palette[trait.levels.indexOf(value) % study.palette.length];
  const shown = trait.isNumber ? [low, (low + high) / 2, high] : trait.levels.slice(0, 12);
  const key = shown.map((value) => [ofValue(value), trait.isNumber ? significant(value) : value]);
  if (trait.levels?.length > shown.length) key.push([null, `and ${trait.levels.length - shown.length} more`]);
  if (trait.values.includes(null)) key.push([NO_COLOUR, "not given"]);
  return {
    colour: (sample) => (trait.values[sample] === null ? NO_COLOUR : ofValue(trait.values[sample])),
    key: [[null, `${trait.name}:`], ...key],
  };
}

function svgText(picture) {
  const copy = picture.cloneNode(true);
  copy.querySelectorAll(".reach").forEach((invisible) => invisible.remove());
  copy.querySelectorAll("a").forEach((link) => link.replaceWith(svg("g", {}, ...link.childNodes)));
  copy.prepend(svg("rect", { width: "100%", height: "100%", fill: "#fff" }));
  return new XMLSerializer().serializeToString(copy);
}

async function savePng(picture, name) {
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(svgText(picture))}` });
  await image.decode();
  const canvas = html("canvas", { width: 4 * image.width, height: 4 * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((png) => download(`${name}.png`, png));
}

// `draw()` gives {picture, caption, values}; it is called again whenever a menu changes.
// A menu is {name, label, options: [[value, text], ...], first}, and `draw` gets its value.
function panel({ key, title, file = title, menu, draw }) {
  const [holder, figcaption] = [html("div"), html("figcaption")];
  const select = menu && menuOf(menu, redraw);
  let drawn;
  function redraw() {
    drawn = draw(select?.value);
    holder.replaceChildren(fill(drawn.picture, { role: "group", "aria-label": title }, []));
    figcaption.replaceChildren(...present([drawn.caption]));
  }
  redraw();
  const tools = [
    button("SVG", () => download(`${file}.svg`, svgText(drawn.picture))),
    button("PNG", () => savePng(drawn.picture, file)),
    drawn.values && button("Values", () => download(`${file}.tsv`, tsv(drawn.values()))),
  ];
  const header = html("header", {}, html("h4", {}, title), select && html("label", {}, `${menu.label} `, select));
  return html("figure", { "data-key": key }, header, holder, html("p", { class: "tools" }, tools), figcaption);
}

function menuOf({ name, options, first }, changed) {
  const select = html("select", { name }, options.map(([value, text]) => html("option", { value }, text)));
  const offered = (wanted) => options.some(([value]) => value === wanted);
  select.value = [choices.get(name), first, options[0][0]].find(offered);
  select.addEventListener("change", () => {
    choose(name, select.value);
    changed();
  });
  return select;
}

const NO_TRAIT = "(none)";

function traitMenu(name, label, first) {
  const options = [...study.traits.map((trait) => [trait.name, trait.name]), [NO_TRAIT, NO_TRAIT]];
  return study.traits.length ? { name, label, options, first } : null;
}
