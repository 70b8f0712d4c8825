// The columns that several tables share.

const textColumn = (name, value, show) => ({ name, value, show });
const numberColumn = (name, value, format = whole) => ({ name, value, format, numeric: true });
const chanceColumn = (name, value) => numberColumn(name, value, (p) => significant(p, 2));
const hasSymbols = () => study.genes.symbol.some(Boolean);

function geneColumns(geneOf = (row) => row) {
  const linked = (name, texts) =>
    textColumn(name, (row) => texts[geneOf(row)], (row) => texts[geneOf(row)] && geneLink(geneOf(row), texts[geneOf(row)]));
  return present([hasSymbols() && linked("symbol", study.genes.symbol), linked("gene", study.genes.gene)]);
}

// None where the study has no sets of that level.
function setColumn(level, setOfRow) {
  const show = (row) => (setOfRow(row) ? setLink(setOfRow(row)) : "");
  return study.sets[level].list.length > 0 && { ...numberColumn(level, (row) => setOfRow(row)?.number), show };
}

function labelColumn(level, setOfRow) {
  const labelled = study.sets[level].list.some((set) => set.top_set);
  return labelled && textColumn("label", (row) => setOfRow(row)?.top_set ?? "");
}

function correlationColumn(name, value) {
  const tint = (row) => !isBlank(value(row)) && `background: ${signedColour(0.6 * value(row))}`;
  return { ...numberColumn(name, value, fixed(2)), tint };
}

function testColumns(testOf) {
  return [
    textColumn("level", (row) => testOf(row).level || (testOf(row).correlation === null ? "(all levels)" : "")),
    correlationColumn("r", (row) => testOf(row).pearson),
    correlationColumn("rank r", (row) => testOf(row).correlation),
    numberColumn("explained", (row) => testOf(row).explained, fixed(2)),
    chanceColumn("p", (row) => testOf(row).p),
    chanceColumn("q", (row) => testOf(row).q),
  ];
}

const testCaption = () => `The clearest come first. r is the eigengene's correlation with the trait, or with one level against
  the others, and explained is a share of its variance. A q of ${study.fdr} or less is significant.`;

// The test that explains most of a set, among the significant ones with a sign.
function strongestTest(set) {
  const found = set.tests.filter((test) => test.q <= study.fdr && test.pearson !== null);
  return found.sort((a, b) => b.explained - a.explained)[0];
}

function setsTable(level, sets) {
  const follows = (set) => {
    const test = strongestTest(set);
    return test ? `${testName(test)} (r = ${test.pearson.toFixed(2)})` : "";
  };
  const hub = (set) => positions.get(set.top_hub);
  const columns = [
    setColumn(level, (set) => set),
    labelColumn(level, (set) => set),
    numberColumn("genes", (set) => set.genes),
    textColumn("kind", (set) => set.kind),
    numberColumn("stability", (set) => set.stability, fixed(2)),
    textColumn("top hub", (set) => geneLabel(hub(set)), (set) => geneLink(hub(set))),
    sets.some(strongestTest) && textColumn("follows", follows),
  ];
  const caption = `Stability, from 0 to 1, is how well a ${level} holds in samples that did not define it.`;
  return dataTable({ key: `${level}s`, title: `${capital(level)}s`, caption, columns: present(columns), rows: sets });
}

// Copies the genes in view, one on each line, as enrichment sites take them.
function copyButton(genesInView) {
  const said = html("span", { role: "status" });
  const copy = async () => {
    const names = [...new Set(genesInView().flatMap((gene) => geneLabel(gene).split(" /// ")))];
    try {
      await navigator.clipboard.writeText(names.join("\n"));
      said.textContent = `Copied ${counted(names.length, "name")}.`;
    } catch {
      said.textContent = "The browser does not allow copying. Use Download.";
    }
  };
  return [button("Copy names", copy), said];
}
