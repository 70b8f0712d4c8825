// The study that explorer/content.py packed. A gene is its position; the network's come first.

let study;
let positions; // of the genes, by identifier
let valuesText;
const NO_COLOUR = "#bbbbbb";
const MISSING = 64 * 64 - 1;
const DIGITS = new Uint8Array(128);
[..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/"].forEach((letter, i) => {
  DIGITS[letter.charCodeAt(0)] = i;
});

async function loadStudy() {
  study = await (await unpack(document.getElementById("study"))).json();
  valuesText = document.getElementById("values").textContent;
  positions = new Map(study.genes.gene.map((id, gene) => [id, gene]));
  let row = 0;
  for (const [level, { list, tests, terms }] of Object.entries(study.sets)) {
    for (const set of list) {
      Object.assign(set, { level, number: set[level], row: row++, tests: [], terms: [] });
    }
    for (const test of records(tests)) list[test[level] - 1].tests.push(test);
    for (const term of records(terms)) list[term[level] - 1].terms.push(term);
  }
  for (const trait of study.traits.filter((trait) => !trait.isNumber)) {
    trait.levels = [...new Set(trait.values)].filter((level) => level !== null).sort(collator.compare);
  }
}

function records(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, i) => Object.fromEntries(names.map((n) => [n, columns[n][i]])));
}

// One row of explorer/values.py, with NaN for a missing value.
function valuesOf(row) {
  const samples = study.samples.sample.length;
  const [low, high] = [study.rows.low[row], study.rows.high[row]];
  return range(samples).map((sample) => {
    const at = 2 * (row * samples + sample);
    const code = 64 * DIGITS[valuesText.charCodeAt(at)] + DIGITS[valuesText.charCodeAt(at + 1)];
    return code === MISSING ? NaN : low + (code * (high - low)) / (MISSING - 1);
  });
}

const hasExpression = (gene) => study.rows.ofGene[gene] >= 0;
const expressionOf = (gene) => valuesOf(study.rows.ofGene[gene]);
const expressionUnit = () => (study.adjusted ? "adjusted log expression" : "log expression");
const geneId = (gene) => study.genes.gene[gene];
const geneLabel = (gene) => study.genes.symbol[gene] || geneId(gene);
const geneAddress = (gene) => address(["gene", geneId(gene)]);
const geneLink = (gene, text = geneLabel(gene)) => html("a", { href: geneAddress(gene) }, text);
const edgeAddress = (a, b) => address(["edge", geneId(a), geneId(b)]);
const fromLog = (minusLog) => 10 ** -minusLog;
const capital = (word) => word[0].toUpperCase() + word.slice(1);

// A set is a module or a submodule.
const allModules = () => study.sets.module.list;
const setNumbered = (level, number) => study.sets[level].list[number - 1];
const setOf = (level, gene) => setNumbered(level, study.nodes[level][gene]);
const setName = (set) => `${capital(set.level)} ${set.number}`;
const setTitle = (set) => setName(set) + (set.top_set ? `: ${set.top_set}` : "");
const setAddress = (set) => address([set.level, set.number]);
const geneColour = (gene) => setOf("module", gene)?.colour ?? NO_COLOUR;
const kmeOf = (level, gene) => study.nodes[level === "module" ? "kme" : "submodule_kme"][gene];

function setLink(set, text = String(set.number)) {
  const swatch = html("span", { class: "swatch", style: `background: ${set.colour}` });
  return html("a", { href: setAddress(set) }, swatch, text);
}

// The most central first.
function membersOf({ level, number }) {
  const members = range(study.nodes[level].length).filter((g) => study.nodes[level][g] === number);
  return members.sort((a, b) => Math.abs(kmeOf(level, b)) - Math.abs(kmeOf(level, a)));
}

// The strongest first, each as its place among the edges and the gene at its other end.
function edgesOf(gene) {
  const { source, target } = study.edges;
  const found = [];
  for (let edge = 0; edge < source.length; edge++) {
    if (source[edge] === gene) found.push({ edge, gene: target[edge] });
    else if (target[edge] === gene) found.push({ edge, gene: source[edge] });
  }
  return found;
}

function edgesAmong(genes) {
  const { source, target } = study.edges;
  const chosen = new Uint8Array(study.nodes.module.length);
  for (const gene of genes) chosen[gene] = 1;
  return range(source.length).filter((edge) => chosen[source[edge]] && chosen[target[edge]]);
}

const traitNamed = (name) => study.traits.find((trait) => trait.name === name);
const traitLink = (name) => html("a", { href: address(["trait", name]) }, name);
const testName = ({ trait, level }) => (level ? `${trait} = ${level}` : trait);
const comparisonName = ({ trait, level, versus }) => (level ? `${trait}: ${level} against ${versus}` : trait);
