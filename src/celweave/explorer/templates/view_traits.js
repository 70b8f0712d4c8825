// The traits, one trait, and the samples.

const comparisonsOf = (name) => study.comparisons.filter((comparison) => comparison.trait === name);
const testsOf = (level, name) =>
  study.sets[level].list
    .flatMap((set) => set.tests.filter((test) => test.trait === name).map((test) => ({ set, test })))
    .sort((a, b) => a.test.p - b.test.p || b.test.explained - a.test.explained);

function describeTrait(trait) {
  if (trait.isNumber) return `from ${extent(trait.values).map((value) => significant(value, 4)).join(" to ")}`;
  const sizes = trait.levels.slice(0, 6).map((level) => `${level} (${trait.values.filter((value) => value === level).length})`);
  return sizes.join(", ") + (trait.levels.length > 6 ? ` and ${trait.levels.length - 6} more` : "");
}

views.set("traits", () => {
  const rows = study.traits.map((trait) => {
    const [tests, comparisons] = [testsOf("module", trait.name), comparisonsOf(trait.name)];
    const following = tests.filter(({ set, test }) => test.q <= study.fdr && set.kind !== "technical");
    return {
      trait,
      modules: tests.length ? new Set(following.map(({ set }) => set)).size : null,
      genes: comparisons.length ? Math.max(...comparisons.map((comparison) => comparison.significant)) : null,
    };
  });
  const columns = [
    textColumn("trait", ({ trait }) => trait.name, ({ trait }) => traitLink(trait.name)),
    textColumn("values", ({ trait }) => describeTrait(trait)),
    allModules().length > 0 && numberColumn("modules", (row) => row.modules),
    numberColumn("genes", (row) => row.genes),
  ];
  const caption = [
    "The numbers count what follows a trait significantly; for genes, in its comparison with the most.",
    rows.some((row) => row.genes === null) && " Blank: not tested, as a batch or a subject is not.",
  ];
  rows.sort((a, b) => (b.genes ?? -1) - (a.genes ?? -1));
  return ["Traits", dataTable({ key: "traits", title: "What follows each trait", caption, columns: present(columns), rows })];
});

function traitSetsTable(level, name) {
  const rows = testsOf(level, name);
  const columns = [
    setColumn(level, (row) => row.set),
    labelColumn(level, (row) => row.set),
    textColumn("kind", (row) => row.set.kind),
    testColumns((row) => row.test),
  ];
  const table = { key: `${level}s`, title: `${capital(level)}s`, file: `${name} ${level}s`, caption: testCaption() };
  return rows.length > 0 && dataTable({ ...table, columns: present(columns), rows });
}

function comparisonTable(comparison) {
  const geneOf = (i) => comparison.gene[i];
  const columns = [geneColumns(geneOf), setColumn("module", (i) => setOf("module", geneOf(i))), effectColumns((i) => ({ comparison, i }))];
  const listed = range(comparison.gene.length);
  const rows = comparison.significant ? listed.slice(0, comparison.significant) : listed.slice(0, 100);
  return dataTable({
    key: "genes",
    title: comparison.significant ? "Significant genes" : "The clearest genes, none of them significant",
    file: `${comparisonName(comparison)} genes`,
    caption: [`Effect: ${effectName(comparison)}, on the log scale.`, rows.length < comparison.significant && ` The report holds the first ${whole(rows.length)}.`],
    columns: present(columns),
    rows,
    actions: (inView) => copyButton(() => inView().map(geneOf)),
  });
}

function volcanoAndTable(comparisons) {
  const table = html("div");
  const draw = (number) => {
    const comparison = study.comparisons[number];
    const { significant: found, tested, gene, higher, lower } = comparison;
    table.replaceChildren(comparisonTable(comparison));
    const caption = [
      `Each dot is a gene. ${whole(found)} of ${whole(tested)} are significant at a false discovery rate of ${percent(study.geneFdr)}`,
      higher + lower ? `: ${whole(higher)} higher (red) and ${whole(lower)} lower (blue).` : found ? " (red)." : ".",
      gene.length < tested && ` Only the clearest ${whole(gene.length)} are drawn.`,
    ];
    return { picture: volcano(comparison, Math.min(figureWidth(), 820)), caption };
  };
  const value = (comparison) => String(study.comparisons.indexOf(comparison));
  const name = ({ trait, level, versus, compared }) => {
    const what = level ? `${level} against ${versus}` : traitNamed(trait).isNumber ? trait : "all levels";
    return compared === "samples" ? what : `${what} (${compared})`;
  };
  const first = value(comparisons.toSorted((a, b) => b.significant - a.significant)[0]);
  const menu = { name: "comparison", label: "Comparison", options: comparisons.map((c) => [value(c), name(c)]), first };
  return [panel({ key: "volcano", title: "Volcano plot", file: `${comparisons[0].trait} volcano`, menu, draw }), table];
}

views.set("trait", (name) => {
  const trait = traitNamed(name);
  if (!trait) return unknown(`trait called ${name}`);
  const comparisons = comparisonsOf(name);
  const parts = present([
    comparisons.length > 0 && volcanoAndTable(comparisons),
    traitSetsTable("module", name),
    traitSetsTable("submodule", name),
  ]);
  const given = counted(trait.values.filter((value) => value !== null).length, "sample");
  return [name, facts(given, describeTrait(trait)), parts.length ? parts : note("Nothing was tested against this column.")];
});

views.set("samples", () => {
  const { sample, advice, why, reason } = study.samples;
  const name = textColumn("sample", (i) => sample[i]);
  const traitColumn = ({ name, values, isNumber }) =>
    isNumber ? numberColumn(name, (i) => values[i], String) : textColumn(name, (i) => values[i] ?? "");
  const order = ["drop", "check", "keep"];
  const doubtful = range(sample.length).filter((i) => advice[i]).sort((a, b) => order.indexOf(advice[a]) - order.indexOf(advice[b]));
  const verdicts = [
    name,
    textColumn("advice", (i) => advice[i], (i) => html("strong", {}, advice[i])),
    textColumn("why", (i) => why[i]),
    textColumn("what was seen", (i) => reason[i] || "It is behind many of the pairs on which Pearson and the biweight disagree"),
  ];
  const caption = "All of them are in this analysis. To leave one out, set exclude in the sample sheet and run again.";
  return [
    counted(sample.length, "sample"),
    doubtful.length > 0 && dataTable({ key: "doubtful", title: "Doubtful samples", caption, columns: verdicts, rows: doubtful }),
    dataTable({ key: "samples", title: "Samples and their traits", columns: [name, ...study.traits.map(traitColumn)], rows: range(sample.length) }),
  ];
});
