// Drawings of networks. A node is {text, radius, colour, href, tip}, and gets an x and a y.

const LABEL_HEIGHT = 15;
const halfWidth = (node) => Math.max(node.radius, (LETTER * node.text.length) / 2) + 3;

// Moves the nodes until each two lie about `distance(i, j)` apart, and stretches them to the box.
function placeByDistance(nodes, distance, width, height) {
  const x = nodes.map((_, i) => 0.1 * Math.sqrt(i + 1) * Math.cos(2.4 * i));
  const y = nodes.map((_, i) => 0.1 * Math.sqrt(i + 1) * Math.sin(2.4 * i));
  const wanted = nodes.map((_, i) => range(i).map((j) => distance(i, j)));
  for (let pull = 0.5; pull > 0.005; pull *= 0.92) {
    for (let i = 0; i < nodes.length; i++) {
      for (let j = 0; j < i; j++) {
        const [dx, dy] = [x[i] - x[j], y[i] - y[j]];
        const move = pull * (1 - wanted[i][j] / (Math.sqrt(dx * dx + dy * dy) || 1));
        x[i] -= move * dx;
        y[i] -= move * dy;
        x[j] += move * dx;
        y[j] += move * dy;
      }
    }
  }
  const [across, up] = [scaleOf(x, 30, width - 30), scaleOf(y, 10, height - 25)];
  nodes.forEach((node, i) => Object.assign(node, { x: across(x[i]), y: up(y[i]) }));
}

// Pushes apart the nodes whose discs or labels overlap, and keeps all within the box.
function separate(nodes, width, height) {
  const halves = nodes.map(halfWidth);
  for (let round = 0, moved = true; round < 150 && moved; round++) {
    moved = false;
    nodes.forEach((a, i) => {
      for (let j = 0; j < i; j++) {
        const b = nodes[j];
        const inX = halves[i] + halves[j] - Math.abs(a.x - b.x);
        const inY = a.radius + b.radius + LABEL_HEIGHT + 2 - Math.abs(a.y - b.y);
        if (inX <= 0 || inY <= 0) continue;
        // The shorter way out, but now and then the other, or a row could jam between the walls.
        const sideways = round % 10 === 9 ? inX >= inY : inX < inY;
        const [axis, depth] = sideways ? ["x", inX] : ["y", inY];
        const push = (depth / 2 + 0.5) * (a[axis] < b[axis] ? -1 : 1);
        a[axis] += push;
        b[axis] -= push;
        moved = true;
      }
    });
    nodes.forEach((node, i) => {
      node.x = clamp(node.x, halves[i], width - halves[i]);
      node.y = clamp(node.y, node.radius + 3, height - node.radius - LABEL_HEIGHT - 2);
    });
  }
}

// A link is {a, b, r}, and may add `href`, `tip` and `faint`. Tables give keyboards the same links.
function graph(nodes, links, width, height) {
  separate(nodes, width, height);
  const drawLink = ({ a, b, r, href, tip: text, faint }) => {
    const ends = [a.x, a.y, b.x, b.y].map(tenth);
    const look = { stroke: r < 0 ? BLUE : "#8d97a3", "stroke-dasharray": r < 0 && "5 3" };
    const weight = faint ? { "stroke-opacity": 0.35 } : { "stroke-width": tenth(0.5 + 2 * r ** 4), "stroke-opacity": 0.75 };
    const seen = line(...ends, { ...look, ...weight });
    const reach = line(...ends, { class: "reach", "stroke-width": 10, "stroke-opacity": 0 });
    return href ? svg("a", { href, tabindex: -1, class: "edge" }, tip(text), seen, reach) : seen;
  };
  const drawNode = (node) =>
    svg(
      "a",
      { href: node.href, class: "node" },
      tip(node.tip),
      dot(node.x, node.y, tenth(node.radius), { fill: node.colour, stroke: node.ring ?? "#fff", "stroke-width": 1.5 }),
      clearLabel(node.x, node.y + node.radius + 12, node.text, "middle", { "font-size": 11 }),
    );
  return drawing(width, height, links.map(drawLink), nodes.map(drawNode));
}

function geneNode(gene, radius) {
  const module = setOf("module", gene);
  const where = module ? setTitle(module) : "No module";
  const text = short(geneLabel(gene), 12);
  return { gene, text, radius, colour: geneColour(gene), href: geneAddress(gene), tip: `${geneLabel(gene)} · ${where}` };
}

function geneLinkage(a, b, r, faint) {
  const text = `${geneLabel(a.gene)} and ${geneLabel(b.gene)}: ${r.toFixed(2)}`;
  return { a, b, r, faint, href: edgeAddress(a.gene, b.gene), tip: text };
}

// The pairs [i, j] in which one is among the `most` strongest partners of the other.
function strongestPairs(r, most) {
  const pairs = new Map();
  r.forEach((row, i) => {
    const partners = range(row.length).filter((j) => j !== i && Number.isFinite(row[j]));
    partners.sort((a, b) => Math.abs(row[b]) - Math.abs(row[a]));
    for (const j of partners.slice(0, most)) pairs.set(`${Math.min(i, j)} ${Math.max(i, j)}`, [i, j]);
  });
  return [...pairs.values()];
}

function allPairs(items, measure) {
  const r = items.map(() => items.map(() => 1));
  items.forEach((a, i) => range(i).forEach((j) => (r[i][j] = r[j][i] = measure(a, items[j]))));
  return r;
}

const HUBS = 20;

// Hubs are seldom each other's listed edges, so their correlations are computed here.
function hubGraph(set, members, width) {
  const hubs = members.filter(hasExpression).slice(0, HUBS);
  const scores = hubs.map((gene) => robustScores(expressionOf(gene)));
  const r = allPairs(scores, (a, b) => correlate(a, b, 0.005).r);
  const nodes = hubs.map((gene) => geneNode(gene, 4 + 6 * kmeOf(set.level, gene) ** 4));
  placeByDistance(nodes, (i, j) => 1.01 - (Math.abs(r[i][j]) || 0), width, 340);
  const links = strongestPairs(r, 3).map(([i, j]) => geneLinkage(nodes[i], nodes[j], r[i][j]));
  const [low, high] = extent(r.flatMap((row, i) => row.slice(0, i))).map(fixed(2));
  const caption = `The ${hubs.length} most central genes, each joined to the three that it follows most closely. All their
    pairs correlate between ${low} and ${high}. A gene or a line opens its view.`;
  return { picture: graph(nodes, links, width, 340), caption };
}

const NEIGHBOURS = 14;

function neighbourGraph(gene, edges, width) {
  const [height, shown] = [340, edges.slice(0, NEIGHBOURS)];
  const centre = Object.assign(geneNode(gene, 13), { x: width / 2, y: height / 2 - 8, ring: INK });
  const ring = shown.map((partner, i) => {
    const angle = (2 * Math.PI * i) / shown.length;
    const place = { x: centre.x + (width / 2 - 42) * Math.sin(angle), y: centre.y - (height / 2 - 22) * Math.cos(angle) };
    return Object.assign(geneNode(partner.gene, 8), place);
  });
  const { source, target, r } = study.edges;
  const nodeOf = new Map(ring.map((node) => [node.gene, node]));
  const links = [
    ...edgesAmong([...nodeOf.keys()]).map((e) => geneLinkage(nodeOf.get(source[e]), nodeOf.get(target[e]), r[e], true)),
    ...shown.map(({ edge }, i) => geneLinkage(centre, ring[i], r[edge])),
  ];
  const modules = [...new Set([centre, ...ring].map((node) => setOf("module", node.gene)))];
  const key = modules.map((module) => (module ? [module.colour, setName(module)] : [NO_COLOUR, "No module"]));
  const caption = [
    edges.length > shown.length ? `The ${shown.length} strongest of ${edges.length} edges` : "Its edges",
    ", clockwise from the top. Choose a gene to walk on, or a line for its scatter plot.",
    links.some((link) => link.r < 0) && " Dashed lines are negative.",
  ];
  return { picture: withKey(graph([centre, ...ring], links, width, height), key), caption };
}
