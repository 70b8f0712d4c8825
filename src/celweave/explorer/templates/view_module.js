// One module or submodule.

const NAMED_ROWS = 25;
const MOST_HEAT_CELLS = 24_000;

const facts = (...items) => html("p", { class: "facts" }, items.filter(Boolean).map((item) => html("span", {}, item)));
const panels = (...figures) => html("div", { class: "panels" }, figures);
const unknown = (what) => ["Not in this report", note(`This study has no ${what}.`)];

function kindNote(set) {
  if (set.kind === "technical") {
    const followed = set.quality_measure === "common_shift"
      ? "a small shift that all genes share, as normalization can leave,"
      : `a measure of the samples' quality (${set.quality_measure})`;
    const text = `This ${set.level} follows ${followed} more closely than any trait. Do not read it as biology.`;
    return html("p", { class: "warning" }, text);
  }
  if (set.kind !== "subgroup") return null;
  const shared = set.subgroup_levels ? ` They share ${set.subgroup_levels}.` : "";
  const samples = set.subgroup_samples.split("; ");
  const names = samples.slice(0, 12).join(", ") + (samples.length > 12 ? ` and ${samples.length - 12} more` : "");
  return html("p", { class: "finding" }, `These genes stand out together in a subgroup of samples: ${names}.${shared}`);
}

function testSentence(set, trait) {
  const test = set.tests.find((candidate) => candidate.trait === trait?.name);
  if (!test) return null;
  const what = test.pearson === null ? "Over all levels" : `For ${testName(test)}, r = ${test.pearson.toFixed(2)}`;
  return ` ${what}, q = ${significant(test.q, 2)}: ${test.q <= study.fdr ? "significant" : "this could be chance"}.`;
}

function eigengenePanel(set, first) {
  const draw = (name) => {
    const plot = traitPlot(valuesOf(set.row), "Eigengene (standard deviations)", traitNamed(name), figureWidth(2));
    return { ...plot, caption: [plot.caption, testSentence(set, traitNamed(name))] };
  };
  const menu = traitMenu("trait", "against", first);
  return panel({ key: "eigengene", title: "Eigengene", file: `${setName(set)} eigengene`, menu, draw });
}

function heatPanel(set, members, first) {
  const known = members.filter(hasExpression);
  const hubs = known.slice(0, NAMED_ROWS);
  const rows = Math.min(known.length, 150, Math.max(NAMED_ROWS, Math.floor(MOST_HEAT_CELLS / study.samples.sample.length)));
  const wide = choices.get("rows") === "all" && rows > hubs.length;
  const genes = wide ? range(rows).map((i) => known[Math.floor((i * known.length) / rows)]) : hubs;
  const which = genes.length === members.length ? "All genes" : wide ? `${rows} genes from across the ${set.level}` : `The top ${hubs.length} genes`;
  const draw = (name) => {
    const order = traitNamed(name) ? `${name}, then by the eigengene` : "the eigengene";
    const caption = `${which}, the most central first, each about its own mean. Columns are samples, ordered by ${order}.`;
    return { ...heatMap(genes, valuesOf(set.row), traitNamed(name), figureWidth(), !wide), caption };
  };
  const menu = traitMenu("order", "Samples by", first);
  const figure = panel({ key: "heat", title: "Heat map", file: `${setName(set)} heat map`, menu, draw });
  const toggle = button(wide ? "Show the top genes" : `Show the whole ${set.level}`, () => {
    choose("rows", wide ? "" : "all");
    const other = heatPanel(set, members, first);
    figure.replaceWith(other);
    other.querySelector(".tools").lastChild.focus();
  });
  if (rows > hubs.length) figure.querySelector(".tools").append(toggle);
  return figure;
}

function termsTable(set) {
  const columns = [
    textColumn("name", (term) => term.name),
    textColumn("set", (term) => term.set),
    numberColumn("overlap", (term) => term.overlap),
    numberColumn("fold", (term) => term.fold, fixed(1)),
    chanceColumn("q", (term) => term.q),
    textColumn("genes", (term) => term.genes, (term) => geneListLinks(term.genes)),
  ];
  const caption = `The leading gene sets, each of which stands for a group of near-identical ones. Overlap counts the genes
    in both, and fold is how many times more that is than by chance.`;
  return dataTable({ key: "terms", title: "Gene sets", file: `${setName(set)} gene sets`, caption, columns, rows: set.terms });
}

function membersTable(set, members) {
  const columns = [
    geneColumns(),
    numberColumn("kME", (gene) => kmeOf(set.level, gene), fixed(3)),
    set.submodules > 0 && setColumn("submodule", (gene) => setOf("submodule", gene)),
    numberColumn("partners", (gene) => study.nodes.degree[gene]),
  ];
  return dataTable({
    key: "genes",
    title: "Genes",
    file: `${setName(set)} genes`,
    caption: "kME is the correlation with the eigengene. Partners are the genes that it is significantly correlated with.",
    columns: present(columns),
    rows: members,
    actions: (rows) => [button("Cytoscape file", () => download(`${setName(set)}.xgmml`, xgmml(set, members))), copyButton(rows)],
  });
}

function setView(level, number) {
  const set = setNumbered(level, Number(number));
  if (!set) return unknown(`${level} ${number}`);
  const members = membersOf(set);
  const first = (strongestTest(set) ?? set.tests[0])?.trait;
  const inner = level === "module" ? study.sets.submodule.list.filter((part) => part.module === set.number) : [];
  const parent = setNumbered("module", set.module);
  const columns = [textColumn("trait", (test) => test.trait, (test) => traitLink(test.trait)), ...testColumns((test) => test)];
  const hubs = () => hubGraph(set, members, figureWidth(2));
  return [
    [html("span", { class: "swatch", style: `background: ${set.colour}` }), setTitle(set)],
    facts(
      counted(set.genes, "gene"),
      set.stability !== null && `stability ${set.stability.toFixed(2)} of 1`,
      `eigengene holds ${percent(set.variance_explained)} of the variation`,
      inner.length > 0 && counted(inner.length, "submodule"),
      parent !== set && ["in ", setLink(parent, setTitle(parent))],
    ),
    kindNote(set),
    panels(eigengenePanel(set, first), panel({ key: "hubs", title: "Hubs", file: `${setName(set)} hubs`, draw: hubs })),
    membersTable(set, members),
    set.terms.length > 0 && termsTable(set),
    heatPanel(set, members, first),
    inner.length > 0 && setsTable("submodule", inner),
    set.tests.length > 0 &&
      dataTable({ key: "traits", title: "Traits", file: `${setName(set)} traits`, caption: testCaption(), columns, rows: set.tests }),
  ];
}

views.set("module", (number) => setView("module", number));
views.set("submodule", (number) => setView("submodule", number));
