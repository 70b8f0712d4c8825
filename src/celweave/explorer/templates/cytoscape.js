// One module as XGMML, in the form that formats/xgmml.py writes for the whole network.

function xgmml(set, members) {
  const xml = (text) => String(text).replace(/\p{Cc}/gu, " ").replace(/[<>&"]/g, (c) => `&#${c.charCodeAt(0)};`);
  const att = (name, type, value) => (isBlank(value) ? "" : `<att name="${name}" type="${type}" value="${xml(value)}"/>`);
  const { nodes, edges } = study;
  const node = (gene) =>
    [
      `<node id="n${gene}" label="${xml(geneLabel(gene))}">`,
      att("gene", "string", geneId(gene)),
      att("symbol", "string", study.genes.symbol[gene]),
      ...["module", "submodule", "degree"].map((name) => att(name, "integer", nodes[name][gene])),
      ...["kme", "submodule_kme"].map((name) => att(name, "real", nodes[name][gene])),
      `<graphics x="${nodes.x[gene]}" y="${nodes.y[gene]}" fill="${set.colour}"/></node>`,
    ].join("");
  const edge = (e) =>
    [
      `<edge id="e${e}" label="e${e}" source="n${edges.source[e]}" target="n${edges.target[e]}" cy:directed="0">`,
      att(study.measure, "real", edges.r[e]),
      study.measure === "pearson" ? "" : att("pearson", "real", edges.pearson[e]),
      att("q", "real", fromLog(edges.logQ[e]).toPrecision(3)),
      "</edge>",
    ].join("");
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<graph label="${xml(setTitle(set))}" directed="0" xmlns="http://www.cs.rpi.edu/XGMML" xmlns:cy="http://www.cytoscape.org">`,
    ...members.map(node),
    ...edgesAmong(members).slice(0, Math.max(0, study.mostElements - members.length)).map(edge),
    "</graph>\n",
  ].join("\n");
}
