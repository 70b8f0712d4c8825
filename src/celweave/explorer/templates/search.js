// Finding genes by name. Only a whole name ever opens a gene by itself.

let namesOfGenes;
let genesByName;

function indexNames() {
  if (genesByName) return;
  genesByName = new Map();
  namesOfGenes = study.genes.gene.map((id, gene) => {
    const symbol = study.genes.symbol[gene].toLowerCase();
    const names = [...new Set([id.toLowerCase(), symbol, ...symbol.split(" /// ")])].filter(Boolean);
    for (const name of names) genesByName.get(name)?.push(gene) ?? genesByName.set(name, [gene]);
    return `\n${names.join("\n")}`;
  });
}

// The network's genes come first.
function genesNamed(name) {
  indexNames();
  return genesByName.get(name.trim().toLowerCase()) ?? [];
}

// Whole names, then names that start with the query, then those that hold it.
function findGenes(query) {
  const exact = new Set(genesNamed(query));
  const wanted = query.toLowerCase();
  const [starting, holding] = [[], []];
  namesOfGenes.forEach((names, gene) => {
    if (!exact.has(gene) && names.includes(wanted)) (names.includes(`\n${wanted}`) ? starting : holding).push(gene);
  });
  return [...exact, ...starting, ...holding];
}

function searchVerdict(query, found) {
  if (!query || genesNamed(query).length) return "";
  const others = found.length ? ` ${counted(found.length, "name")} below ${found.length === 1 ? "contains" : "contain"} it.` : "";
  if (!hasSymbols()) {
    return `No identifier is “${query}”.${others} This run has no gene symbols, so a gene can be found only by an identifier
      such as ${geneId(0)}. To add symbols, run again with --annotation.`;
  }
  return `No gene ${study.allGenes ? "of this study" : "in this report"} is named “${query}”.${others}`;
}

function openIfNamed(query) {
  const named = genesNamed(query);
  if (named.length === 1) location.hash = geneAddress(named[0]);
  return named.length === 1;
}

views.set("genes", () => {
  const [verdict, results] = [html("p", { role: "status" }), html("div")];
  const columns = present([
    geneColumns(),
    setColumn("module", (gene) => setOf("module", gene)),
    labelColumn("module", (gene) => setOf("module", gene)),
    study.nodes.module.length > 0 && textColumn("in the network", (gene) => (gene < study.nodes.module.length ? "yes" : "no")),
  ]);
  const search = () => {
    const query = input.value.trim();
    const rows = query ? findGenes(query) : range(study.genes.gene.length);
    verdict.textContent = searchVerdict(query, rows);
    const title = query ? "Matches" : "All genes";
    results.replaceChildren(rows.length ? dataTable({ key: "genes", title, columns, rows, filter: false }) : "");
  };
  const input = html("input", {
    id: "gene-query",
    type: "search",
    value: choices.get("q"),
    placeholder: hasSymbols() ? "A symbol or an identifier" : `An identifier, such as ${geneId(0)}`,
    "aria-label": "Gene symbol or identifier",
    autocomplete: "off",
    spellcheck: "false",
    oninput: () => {
      choose("q", input.value);
      search();
    },
    onkeydown: ({ key }) => key === "Enter" && openIfNamed(input.value),
  });
  search();
  return ["Find a gene", input, verdict, results];
});

function searchFromContents(event) {
  event.preventDefault();
  const query = event.target.querySelector("input").value;
  event.target.reset();
  rememberScroll();
  if (!openIfNamed(query)) location.hash = address(["genes"], { q: query });
}
