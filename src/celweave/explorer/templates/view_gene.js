// One gene, and a pair of genes.

const LEFT_OUT = {
  control: "it is a control",
  too_many_missing: "too many of its values are missing",
  no_spread: "it has one value in most samples",
  not_expressed: "it does not rise above the background",
  other_probeset: "another probeset stands for its gene",
  less_variable: "it varies less than those chosen",
};
const NO_VALUES = "To keep this file small, the expression was left out. It is under expression/ in the results folder.";

// The gene's place in each comparison that holds it, the clearest first.
function geneTests(gene) {
  const tests = study.comparisons.map((comparison, number) => ({ comparison, number, i: comparison.gene.indexOf(gene) }));
  return tests.filter(({ i }) => i >= 0).sort((a, b) => b.comparison.logP[b.i] - a.comparison.logP[a.i]);
}

function effectColumns(placeOf) {
  const from = (name) => (row) => placeOf(row).comparison[name][placeOf(row).i];
  return [
    numberColumn("effect", from("effect"), (effect) => significant(effect)),
    chanceColumn("p", (row) => fromLog(from("logP")(row))),
    chanceColumn("q", (row) => fromLog(from("logQ")(row))),
  ];
}

function geneTestsTable(gene, tests) {
  const name = ({ comparison }) => comparisonName(comparison);
  const link = (test) => html("a", { href: address(["trait", test.comparison.trait], { comparison: test.number }) }, name(test));
  const caption = [
    "The effect is on the log scale: the difference between two levels, the range of several, or the change for each unit.",
    tests.length < study.comparisons.length && " Comparisons in which it is not among the clearest genes are left out.",
  ];
  const columns = [textColumn("comparison", name, link), ...effectColumns((test) => test)];
  return dataTable({ key: "traits", title: "Traits", file: `${geneLabel(gene)} traits`, caption, columns, rows: tests });
}

function neighboursTable(gene, edges) {
  const r = (row) => study.edges.r[row.edge];
  const show = (row) => html("a", { href: edgeAddress(gene, row.gene) }, r(row).toFixed(3));
  const columns = [
    geneColumns((row) => row.gene),
    setColumn("module", (row) => setOf("module", row.gene)),
    { ...numberColumn(study.measure, r, fixed(3)), show },
    study.measure !== "pearson" && numberColumn("pearson", (row) => study.edges.pearson[row.edge], fixed(3)),
    chanceColumn("q", (row) => fromLog(study.edges.logQ[row.edge])),
  ];
  return dataTable({
    key: "neighbours",
    title: "Neighbours",
    file: `${geneLabel(gene)} neighbours`,
    caption: "Its strongest significant partners, and the genes that count it among theirs. A correlation opens its scatter plot.",
    columns: present(columns),
    rows: edges,
    actions: (rows) => copyButton(() => rows().map((row) => row.gene)),
  });
}

function standing(gene, edges) {
  const symbol = study.genes.symbol[gene];
  const twins = symbol ? range(study.genes.gene.length).filter((g) => g !== gene && study.genes.symbol[g] === symbol) : [];
  const reason = LEFT_OUT[study.genes.status[gene]];
  const sentences = present([
    reason && `It was measured, but is not in the network: ${reason}. `,
    gene < study.nodes.module.length && !edges.length && `It has no edge at a false discovery rate of ${percent(study.fdr)}. `,
    twins.length > 0 && [`${symbol} is also measured by `, joined(twins.slice(0, 20).map((g) => geneLink(g, geneId(g)))), "."],
  ]);
  return sentences.length > 0 && note(sentences);
}

views.set("gene", (id) => {
  const gene = positions.get(id);
  if (gene === undefined) return unknown(`gene with the identifier ${id}`);
  const [edges, tests] = [edgesOf(gene), geneTests(gene)];
  const membership = (level) => {
    const set = setOf(level, gene);
    return set && [setLink(set, setTitle(set)), set.kind === "technical" && " (technical)", ` · kME ${fixed(3)(kmeOf(level, gene))}`];
  };
  const width = figureWidth(edges.length ? 2 : 1);
  const expression = () => ({
    key: "expression",
    title: "Expression",
    file: `${geneLabel(gene)} expression`,
    menu: traitMenu("trait", "by", tests[0]?.comparison.trait),
    draw: (name) => traitPlot(expressionOf(gene), `${short(geneLabel(gene), 16)}, ${expressionUnit()}`, traitNamed(name), width),
  });
  const around = () => neighbourGraph(gene, edges, figureWidth(2));
  return [
    geneLabel(gene),
    facts(
      geneLabel(gene) !== id && id,
      membership("module") ?? (study.nodes.module[gene] === 0 && "in no module"),
      membership("submodule"),
      study.nodes.degree[gene] > 0 && counted(study.nodes.degree[gene], "significant partner"),
    ),
    standing(gene, edges),
    panels(
      hasExpression(gene) ? panel(expression()) : note(NO_VALUES),
      edges.length > 0 && panel({ key: "graph", title: "Neighbours", file: `${geneLabel(gene)} neighbours`, draw: around }),
    ),
    edges.length > 0 && neighboursTable(gene, edges),
    tests.length > 0 && geneTestsTable(gene, tests),
  ];
});

function scatter(genes, points, trait) {
  const [across, up] = ["x", "y"].map((side, i) => ({
    name: `${short(geneLabel(genes[i]), 16)}, ${expressionUnit()}`,
    values: points.map((point) => point[side]),
  }));
  const width = Math.min(figureWidth(), 640);
  const { picture, x, y } = axes(width, Math.min(width, 440), across, up);
  const { colour, key } = traitColours(trait);
  const aside = points.filter((point) => point.aside).sort((a, b) => a.weight - b.weight);
  const name = (point) => study.samples.sample[point.sample];
  fill(picture, {}, [
    points.map((p) => sampleDot(p.sample, x(p.x), y(p.y), colour(p.sample), `${p.x.toFixed(2)}, ${p.y.toFixed(2)}`)),
    aside.map((p) => dot(x(p.x), y(p.y), dotSize() + 3, { fill: "none", stroke: RED, "stroke-width": 1.5, class: "aside" })),
    pointLabels(aside.map((p) => ({ x: x(p.x) + 2, y: y(p.y), text: short(name(p), 18) })), width, 8),
  ]);
  let verdict = ` The ${study.measure === "biweight" ? "biweight set none aside" : "network's measure sets none aside"}.`;
  if (aside.length) verdict = ` Ringed in red: ${counted(aside.length, "sample")} that the biweight set aside.`;
  return { picture: withKey(picture, key), caption: `Each dot is a sample.${verdict}` };
}

function pairPoints(genes) {
  const [x, y] = genes.map(expressionOf);
  const { shared, weights, r } = correlate(robustScores(x), robustScores(y));
  const points = shared.map((sample, i) => {
    const weight = weights?.[i];
    return { sample, x: x[sample], y: y[sample], weight, aside: weight < study.setAsideBelow };
  });
  return { points, r, pearson: pearson(points.map((p) => p.x), points.map((p) => p.y)) };
}

function pairTable(genes, points, file) {
  const columns = [
    textColumn("sample", (point) => study.samples.sample[point.sample]),
    ["x", "y"].map((side, i) => numberColumn(geneLabel(genes[i]), (point) => point[side], fixed(2))),
    study.measure === "biweight" && [
      numberColumn("weight", (point) => point.weight, fixed(2)),
      textColumn("set aside", (point) => (point.aside ? "yes" : "")),
    ],
  ];
  const caption = study.measure === "biweight" && `A sample's weight runs from 1 to 0, and below ${study.setAsideBelow} it counts as set aside.`;
  const rows = points.toSorted((a, b) => a.weight - b.weight);
  return dataTable({ key: "samples", title: "Samples", file, caption, columns: present(columns), rows });
}

views.set("edge", (...ids) => {
  const genes = ids.map((id) => positions.get(id));
  if (genes.length !== 2 || genes.includes(undefined)) return unknown("such pair of genes");
  const title = joined(genes.map((gene) => geneLink(gene)), " and ");
  const edge = edgesOf(genes[0]).find((partner) => partner.gene === genes[1])?.edge;
  const fit = genes.every(hasExpression) ? pairPoints(genes) : null;
  // A listed edge shows the numbers of its table; others have only the page's rounded values.
  const [r, plain] = edge === undefined ? [fit?.r, fit?.pearson].map(fixed(2)) : [study.edges.r[edge], study.edges.pearson[edge]].map(fixed(3));
  const numbers = facts(
    r !== "" && `${study.measure} ${r}`,
    plain !== "" && study.measure !== "pearson" && `pearson ${plain}`,
    edge === undefined ? "not among the listed edges" : `q = ${significant(fromLog(study.edges.logQ[edge]), 2)}`,
  );
  if (!fit) return [title, numbers, note(NO_VALUES)];
  const file = genes.map(geneLabel).join(" and ");
  const menu = traitMenu("trait", "Colour by", geneTests(genes[0])[0]?.comparison.trait);
  const draw = (name) => scatter(genes, fit.points, traitNamed(name));
  return [title, numbers, panel({ key: "scatter", title: "Scatter plot", file, menu, draw }), pairTable(genes, fit.points, file)];
});
