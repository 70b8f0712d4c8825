// Turns the genes and modules that the written sections name into links, and starts the page.

// For each column that names a gene, the column that holds its identifier.
const GENE_COLUMNS = new Map([
  ...["gene", "probeset", "source", "target", "top_hub", "top_gene"].map((name) => [name, name]),
  ...["source", "target", "top_hub"].map((name) => [`${name}_symbol`, name]),
  ["symbol", "gene"],
  ["top_symbol", "top_gene"],
]);
const LISTED_GENES = 12;

function geneListLinks(text) {
  const link = (name) => (genesNamed(name).length ? geneLink(genesNamed(name)[0], name) : name);
  const names = text.split(", ");
  const list = html("span", {}, joined(names.slice(0, LISTED_GENES).map(link)));
  const more = button(`and ${names.length - LISTED_GENES} more…`, () => {
    list.replaceChildren(...joined(names.map(link)));
    list.children[LISTED_GENES]?.focus();
  });
  return fill(list, {}, [names.length > LISTED_GENES && [" ", more]]);
}

function linkCell(column, text, beside) {
  if (!text) return null;
  const geneIn = (name) => positions.get(beside(name));
  const gene = geneIn(GENE_COLUMNS.get(column));
  if (gene !== undefined) return geneLink(gene, text);
  if (["module", "submodule"].includes(column) && setNumbered(column, text)) return setLink(setNumbered(column, text));
  if (column === "genes" && Number.isNaN(Number(text))) return geneListLinks(text);
  const pair = [geneIn("source"), geneIn("target")];
  return column === study.measure && !pair.includes(undefined) && html("a", { href: edgeAddress(...pair) }, text);
}

// "module 3", and "modules 1, 4 and 7".
const SET_MENTION = /\b((?:sub)?module)(?: \d+\b|s \d+(?:, \d+)*(?: and \d+\b(?! more))?)/gi;

function linkMentions(text) {
  const parts = [];
  let done = 0;
  for (const mention of text.data.matchAll(SET_MENTION)) {
    const level = mention[1].toLowerCase();
    const link = (part) => {
      const set = setNumbered(level, part.match(/\d+$/)?.[0]);
      return set ? html("a", { href: setAddress(set) }, part) : part;
    };
    parts.push(text.data.slice(done, mention.index), ...mention[0].split(/(, | and )/).map(link));
    done = mention.index + mention[0].length;
  }
  if (parts.length) text.replaceWith(...parts, text.data.slice(done));
}

function linkProse(section) {
  for (const holder of section.querySelectorAll("p, li, figcaption")) {
    [...holder.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE).forEach(linkMentions);
  }
}

async function startExplorer() {
  document.getElementById("search").addEventListener("submit", searchFromContents);
  await loadStudy();
  cellLinkers.push(linkCell);
  sectionFinishers.push(linkProse);
  startRouter();
  setTimeout(indexNames, 100); // before the first search needs it
}
