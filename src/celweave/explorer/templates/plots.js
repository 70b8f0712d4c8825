// Figures with axes, and the heat map.

function ticks(low, high, most) {
  const rough = (high - low) / most;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  return range(Math.floor(high / step) - first + 1).map((i) => Number(((first + i) * step).toPrecision(10)));
}

function scaleOf(values, from, to) {
  let [low, high] = finite(values).length ? extent(values) : [0, 1];
  const margin = 0.05 * (high - low) || 0.5;
  [low, high] = [low - margin, high + margin];
  const place = (value) => tenth(from + ((value - low) / (high - low)) * (to - from));
  return Object.assign(place, { ticks: ticks(low, high, Math.max(4, Math.abs(to - from) / 60)) });
}

// An axis is {name, values}; the horizontal one may be {name, levels} instead.
function axes(width, height, across, up) {
  const names = across.levels?.map((level) => short(level, 18)) ?? [];
  const [left, right] = [54, width - 10];
  const band = (right - left) / names.length;
  const longest = LETTER * Math.max(0, ...names.map((name) => name.length));
  const named = band >= 11;
  const turned = named && longest > band - 4;
  const bottom = height - 42;
  height += turned ? Math.ceil(longest) - 10 : 0;
  const x = across.levels ? (i) => tenth(left + (i + 0.5) * band) : scaleOf(across.values, left, right);
  const y = scaleOf(up.values, bottom, 8);
  const levelLabel = (name, i) =>
    turned
      ? label(0, 0, name, "end", { transform: `translate(${x(i) + 4} ${bottom + 7}) rotate(-90)` })
      : label(x(i), bottom + 17, name);
  const picture = drawing(
    width,
    height,
    y.ticks.map((tick) => [line(left, y(tick), right, y(tick), { stroke: "#edf0f3" }), label(left - 6, y(tick) + 4, tick, "end")]),
    x.ticks?.map((tick) => [line(x(tick), bottom, x(tick), bottom + 4), label(x(tick), bottom + 17, tick)]),
    named && names.map(levelLabel),
    svg("path", { d: `M${left} 8V${bottom}H${right}`, fill: "none", stroke: GREY }),
    label((left + right) / 2, height - 6, short(across.name, 44)),
    label(0, 0, short(up.name, 42), "middle", { transform: `translate(13 ${bottom / 2}) rotate(-90)` }),
  );
  return { picture, x, y, band };
}

const dotSize = () => clamp(tenth(27 / Math.sqrt(study.samples.sample.length)), 2, 4.5);

function sampleDot(sample, x, y, colour, text) {
  const look = { fill: colour, "fill-opacity": 0.8, class: "sample" };
  return dot(x, y, dotSize(), look, tip(`${study.samples.sample[sample]}: ${text}`));
}

// One value for each sample, against a number, by level, or in the samples' own order.
function traitPlot(values, name, trait, width) {
  const samples = study.samples.sample;
  const along = trait?.values ?? samples.map((_, i) => i + 1);
  const shown = range(values.length).filter((i) => along[i] !== null && !Number.isNaN(values[i]));
  const across = { name: trait?.name ?? "Sample, in the order of the table", levels: trait?.levels, values: along };
  const { picture, x, y, band } = axes(width, 320, across, { name, values: shown.map((i) => values[i]) });
  const half = Math.min(0.32 * band, 34);
  trait?.levels?.forEach((level, i) => {
    const sorted = ascending(values.filter((_, sample) => along[sample] === level));
    if (!sorted.length) return;
    const [low, middle, high] = [0.25, 0.5, 0.75].map((share) => y(quantile(sorted, share)));
    const box = { x: x(i) - half, y: high, width: 2 * half, height: low - high };
    if (sorted.length >= 5) picture.append(svg("rect", { ...box, fill: "#eef1f5", stroke: "#b9c1cb" }));
    picture.append(line(x(i) - half, middle, x(i) + half, middle, { stroke: INK, "stroke-width": 1.5 }));
  });
  const { colour } = traitColours(trait?.levels && trait);
  for (const i of shown) {
    const jitter = 1.6 * half * (((i * 0.618034) % 1) - 0.5);
    const place = trait?.levels ? x(trait.levels.indexOf(along[i])) + jitter : x(along[i]);
    picture.append(sampleDot(i, place, y(values[i]), colour(i), values[i].toFixed(2)));
  }
  const absent = values.length - shown.length;
  const caption = [
    "Each dot is a sample.",
    trait?.levels && " Lines are medians.",
    picture.querySelector("rect") && " Boxes span the middle half.",
    absent > 0 && ` Not drawn, for lack of a value: ${counted(absent, "sample")}.`,
  ];
  const rows = () => samples.map((sample, i) => [sample, along[i], values[i]]);
  return { picture, caption, values: () => [["sample", trait?.name ?? "order", name], ...rows()] };
}

// The samples by a trait, and within its levels by `values`.
function sampleOrder(trait, values) {
  const key = (i) => (trait?.values[i] == null ? Infinity : (trait.levels?.indexOf(trait.values[i]) ?? trait.values[i]));
  return range(values.length).sort((a, b) => key(a) - key(b) || values[a] - values[b]);
}

function standardized(values) {
  const known = finite(values);
  const { mx, sx } = moments(known, known, known.map(() => 1));
  return values.map((value) => (value - mx) / sx);
}

const HEAT_LIMIT = 2.5; // standard deviations

function heatMap(genes, eigengene, trait, width, named) {
  const order = sampleOrder(trait, eigengene);
  const [left, rowHeight] = [92, named ? 14 : tenth(clamp(420 / genes.length, 2, 14))];
  const step = (width - left) / order.length;
  const edges = range(order.length + 1).map((column) => tenth(left + column * step));
  // One path for each colour is far quicker to draw than a shape for each cell.
  const paths = new Map();
  const paint = (top, height, colourOf) =>
    order.forEach((sample, column) => {
      const colour = colourOf(sample);
      const cell = `M${edges[column]} ${top}H${edges[column + 1]}v${height}H${edges[column]}z`;
      paths.set(colour, (paths.get(colour) ?? "") + cell);
    });
  const shades = range(21).map((shade) => signedColour(shade / 10 - 1));
  const heat = (scores) => (i) => shades[Math.round(10 + 10 * clamp(scores[i] / HEAT_LIMIT, -1, 1))] ?? NO_COLOUR;
  const { colour, key } = traitColours(trait);
  if (trait) paint(0, 12, colour);
  paint(16, 14, heat(eigengene));
  const top = (row) => tenth(36 + row * rowHeight);
  genes.forEach((gene, row) => paint(top(row), rowHeight, heat(standardized(expressionOf(gene)))));
  const rowName = (y, text, more) => label(left - 5, y, short(text, 13), "end", { "font-size": 11, ...more });
  const picture = drawing(
    width,
    top(genes.length) + 4,
    [...paths].map(([fill, d]) => svg("path", { d, fill, "shape-rendering": "crispEdges" })),
    trait && rowName(10, trait.name),
    rowName(27, "Eigengene", { "font-weight": "bold" }),
    named && genes.map((gene, row) => svg("a", { href: geneAddress(gene) }, rowName(top(row) + 11, geneLabel(gene), { fill: BLUE }))),
  );
  const scale = [-1, 0, 1].map((share) => [signedColour(share), `${share * HEAT_LIMIT}`]);
  const values = () => [
    ["gene", "symbol", ...order.map((i) => study.samples.sample[i])],
    ...genes.map((gene) => {
      const row = expressionOf(gene);
      return [geneId(gene), study.genes.symbol[gene], ...order.map((i) => row[i])];
    }),
  ];
  return { picture: withKey(withKey(picture, [[null, "Standard deviations:"], ...scale]), key), values };
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && Math.abs(a.y - b.y) < 13;

// Names beside points, leaving out those that would cover an earlier one.
function pointLabels(points, width, most) {
  const placed = [];
  for (const { x, y, text, href } of points) {
    const room = LETTER * 1.1 * text.length;
    const left = x + 7 + room < width ? x + 7 : x - 7 - room;
    const box = { left, right: left + room, y, text, href, after: left > x };
    if (placed.length < most && !placed.some((other) => overlap(box, other))) placed.push(box);
  }
  return placed.map(({ left, right, y, text, href, after }) => {
    const name = clearLabel(after ? left : right, y + 4, text, after ? "start" : "end", { "font-size": 11 });
    return href ? svg("a", { href }, name) : name;
  });
}

// A factor's overall test has no sign, and a number's effect is a slope.
function effectName({ trait, level, versus }) {
  if (level) return `${level} less ${versus}`;
  return traitNamed(trait)?.isNumber ? `Change for each unit of ${trait}` : "Highest level less lowest";
}

function volcano(comparison, width) {
  const { gene, effect, logP } = comparison;
  const across = { name: effectName(comparison), values: [0, ...extent(effect)] };
  const { picture, x, y } = axes(width, 400, across, { name: "−log10 p", values: [0, logP[0]] });
  const colourOf = (i) => (i >= comparison.significant ? NO_COLOUR : effect[i] > 0 ? RED : BLUE);
  const clouds = new Map([NO_COLOUR, BLUE, RED].map((colour) => [colour, new Set()]));
  gene.forEach((_, i) => clouds.get(colourOf(i)).add(`M${Math.round(x(effect[i]))} ${Math.round(y(logP[i]))}h.1`));
  for (const [stroke, marks] of clouds) {
    picture.append(svg("path", { d: [...marks].join(""), stroke, "stroke-width": 4, "stroke-linecap": "round" }));
  }
  const clearest = gene.slice(0, 40).map((g, i) => ({ x: x(effect[i]), y: y(logP[i]), text: short(geneLabel(g), 14), href: geneAddress(g) }));
  picture.append(...pointLabels(clearest, width, 14));

  // Any dot can be pointed at, and leads to its gene.
  const hint = tip("");
  const under = (event) => {
    const { x: px, y: py } = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
    let [nearest, least] = [undefined, 8];
    gene.forEach((candidate, i) => {
      const distance = Math.hypot(x(effect[i]) - px, y(logP[i]) - py);
      if (distance < least) [nearest, least] = [candidate, distance];
    });
    return nearest;
  };
  const onpointermove = (event) => {
    const found = under(event);
    hint.textContent = found === undefined ? "" : geneLabel(found);
    picture.style.cursor = found === undefined ? "" : "pointer";
  };
  const onclick = (event) => {
    const found = event.target.closest("a") ? undefined : under(event);
    if (found === undefined) return;
    rememberScroll();
    location.hash = geneAddress(found);
  };
  return fill(picture, { onpointermove, onclick }, [hint]);
}
