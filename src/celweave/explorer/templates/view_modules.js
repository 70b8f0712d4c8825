// The map of all modules.

const MOST_MAPPED = 120;
const ALIKE = 0.5; // the least correlation of two eigengenes that the map draws
const KIND_COLOURS = { coexpression: "#4393c3", subgroup: "#e69f00", technical: NO_COLOUR };
const MOST_TRAIT_COLUMNS = 12;

// The tests of numbers and of single levels, the clearest first: by name, each module's test.
function signedTests() {
  const tests = allModules().flatMap((module) => module.tests.filter((test) => test.pearson !== null));
  const byName = new Map();
  for (const test of tests.sort((a, b) => a.p - b.p || b.explained - a.explained)) {
    if (!byName.has(testName(test))) byName.set(testName(test), new Map());
    byName.get(testName(test)).set(test.module, test);
  }
  return byName;
}

function moduleColours(choice, tests) {
  if (choice === "(module)") return { look: (module) => ({ colour: module.colour }), key: [] };
  if (choice === "(kind)") {
    const kinds = [...new Set(allModules().map((module) => module.kind))];
    return { look: ({ kind }) => ({ colour: KIND_COLOURS[kind] }), key: kinds.map((kind) => [KIND_COLOURS[kind], kind]) };
  }
  const look = (module) => {
    const test = tests.get(choice).get(module.number);
    const ring = test?.q <= study.fdr ? INK : "#d5dae0";
    return test ? { colour: signedColour(test.pearson), ring, said: ` · r = ${test.pearson.toFixed(2)}` } : { colour: NO_COLOUR };
  };
  const scale = [-1, -0.5, 0, 0.5, 1].map((r) => [signedColour(r), String(r)]);
  return { look, key: [[null, `r with ${short(choice, 30)}:`], ...scale], caption: " A dark ring marks a significant one." };
}

function moduleMap(tests) {
  const width = figureWidth();
  const modules = allModules().slice(0, MOST_MAPPED);
  const letters = clamp(Math.floor((width * 55) / modules.length / 45), 0, 26);
  const largest = Math.max(...modules.map((module) => module.genes));
  const nodes = modules.map((module) => {
    const name = module.kind === "technical" ? "(technical)" : module.top_set || geneLabel(positions.get(module.top_hub));
    const text = letters < 10 ? `${module.number}` : `${module.number} ${name.length > letters ? `${name.slice(0, letters - 1)}…` : name}`;
    return { module, text, radius: 5 + Math.min(24, width / 24) * Math.sqrt(module.genes / largest), href: setAddress(module) };
  });
  const area = total(nodes.map((node) => 2 * halfWidth(node) * (2 * node.radius + LABEL_HEIGHT)));
  const height = Math.round(Math.max(modules.length > 3 ? 380 : 180, (2.6 * area) / width));
  const r = allPairs(modules.map((module) => valuesOf(module.row)), pearson);
  placeByDistance(nodes, (i, j) => Math.sqrt(1.001 - (r[i][j] || 0)), width, height);
  const links = strongestPairs(r.map((row) => row.map((value) => (value >= ALIKE ? value : NaN))), 2);

  const draw = (choice) => {
    const { look, key, caption } = moduleColours(choice, tests);
    const painted = nodes.map((node) => {
      const { said = "", ...colours } = look(node.module);
      return { ...node, ...colours, tip: `${setTitle(node.module)} · ${counted(node.module.genes, "gene")}${said}` };
    });
    const lines = links.map(([i, j]) => ({ a: painted[i], b: painted[j], r: r[i][j] }));
    return {
      picture: withKey(graph(painted, lines, width, height), key),
      caption: [
        "A larger disc has more genes, and modules that behave alike lie close.",
        lines.length > 0 && ` Lines lead to a module's two nearest, if their eigengenes correlate at ${ALIKE} or more.`,
        letters >= 10 && modules.some((module) => !module.top_set) && " A module without a label is named after its top hub.",
        caption,
        allModules().length > modules.length && ` The first ${modules.length} modules are drawn.`,
      ],
    };
  };
  const names = [...tests.keys()];
  const options = [["(module)", "module"], ["(kind)", "kind"], ...names.toSorted(collator.compare).map((name) => [name, name])];
  const first = names.find((name) => [...tests.get(name).values()].some((test) => test.q <= study.fdr));
  return panel({ key: "map", title: "Map", file: "modules", menu: { name: "colour", label: "Colour by", options, first }, draw });
}

function traitGrid(tests) {
  const column = ([name, byModule]) => ({
    ...correlationColumn(name, (module) => byModule.get(module.number)?.pearson),
    format: (r, module) => r.toFixed(2) + (byModule.get(module.number).q <= study.fdr ? "*" : "\u2007"),
  });
  const shown = [...tests].slice(0, MOST_TRAIT_COLUMNS).sort(([a], [b]) => collator.compare(a, b));
  const columns = present([setColumn("module", (set) => set), labelColumn("module", (set) => set), shown.map(column)]);
  const caption = [
    `Each eigengene's correlation with a trait. A star marks a false discovery rate of ${percent(study.fdr)}.`,
    tests.size > shown.length && ` These are the clearest ${shown.length} of ${tests.size}; each trait has its own view.`,
  ];
  return dataTable({ key: "grid", title: "Modules against traits", caption, columns, rows: allModules() });
}

views.set("modules", () => {
  const modules = allModules();
  if (!modules.length) return ["Modules", note("This study has no modules.")];
  const tests = signedTests();
  const members = whole(total(modules.map((module) => module.genes)));
  const intro = `A module is a group of genes that rise and fall together, and its eigengene is their typical profile.
    ${members} of the network's ${whole(study.nodes.module.length)} genes are in one. Choose a module to open it.`;
  return [counted(modules.length, "module"), note(intro), moduleMap(tests), setsTable("module", modules), tests.size > 0 && traitGrid(tests)];
});
