// Tables that sort, filter and download. A column is {name, value(row)}, and may add `numeric`,
// `format(value)`, `show(row)` for a cell that is more than text, and `tint(row)`.

const FIRST_ROWS = 15;
const MORE_ROWS = 200;
const collator = new Intl.Collator("en", { numeric: true });
const cellLinkers = []; // each may turn a cell of a written table into links

function cellText(column, row) {
  const value = column.value(row);
  return isBlank(value) ? "" : (column.format?.(value, row) ?? String(value));
}

// "module 3" asks for that value in that column, and so does "3" in a table of modules.
// Any other word may be a whole number, or part of a text.
function rowTest(columns, query) {
  const named = (word) => columns.find((column) => column.name.toLowerCase() === word);
  const holds = (column, row, word) =>
    column.numeric
      ? column.value(row) === Number(word) || cellText(column, row) === word
      : cellText(column, row).toLowerCase().includes(word);
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const tests = [];
  while (words.length) {
    let word = words.shift();
    let only = /^\d+$/.test(word) && named("module");
    if (named(word)?.numeric && words.length) [only, word] = [named(word), words.shift()];
    tests.push((row) => (only ? [only] : columns).some((column) => holds(column, row, word)));
  }
  return (row) => tests.every((test) => test(row));
}

// Blank cells go last in either direction.
function sortedRows(rows, column, direction) {
  const compare = column.numeric ? (a, b) => (a > b) - (a < b) : collator.compare;
  const keyed = rows.map((row) => [column.value(row), row]);
  const known = keyed.filter(([key]) => !isBlank(key));
  known.sort(([a], [b]) => direction * compare(a, b));
  return [...known, ...keyed.filter(([key]) => isBlank(key))].map(([, row]) => row);
}

function tableRow(columns, row) {
  const cells = columns.map((column) => {
    const attributes = { class: column.numeric && "n", style: column.tint?.(row) };
    return html("td", attributes, column.show?.(row) ?? cellText(column, row));
  });
  return html("tr", {}, cells);
}

// `key` names the table in the address. `actions(rows)` adds buttons; `rows()` gives those in view.
function dataTable({ key, title, caption, columns, rows, actions, file = title, filter = true }) {
  const body = html("tbody");
  const count = html("output");
  const more = button("Show more", () => draw(body.rows.length + MORE_ROWS));
  let kept = rows;

  function draw(most) {
    if (most <= body.rows.length) return;
    body.append(...kept.slice(body.rows.length, most).map((row) => tableRow(columns, row)));
    more.hidden = most >= kept.length;
    const parts = [
      kept.length < rows.length && `${whole(kept.length)} of ${whole(rows.length)} rows match.`,
      !more.hidden && `Showing ${whole(most)} of ${whole(kept.length)}.`,
    ];
    count.textContent = present(parts).join(" ");
  }

  function update() {
    const order = Number(choices.get(`${key}.sort`)); // the column from 1, negative if descending
    const by = columns[Math.abs(order) - 1];
    kept = rows.filter(rowTest(columns, choices.get(`${key}.filter`) ?? ""));
    if (by) kept = sortedRows(kept, by, Math.sign(order));
    headings.forEach((heading, i) => {
      if (columns[i] === by) heading.setAttribute("aria-sort", order > 0 ? "ascending" : "descending");
      else heading.removeAttribute("aria-sort");
    });
    body.replaceChildren();
    draw(Math.max(FIRST_ROWS, Math.min(kept.length, Number(choices.get(`${key}.rows`)))));
  }

  function change(what, value) {
    choose(`${key}.${what}`, value);
    update();
  }

  more.addEventListener("click", () => choose(`${key}.rows`, body.rows.length));
  const headings = columns.map((column, i) => {
    const sort = () => change("sort", Number(choices.get(`${key}.sort`)) === i + 1 ? -i - 1 : i + 1);
    const name = column.name.split(/(?<=_)/).map((part) => [part, html("wbr")]);
    return html("th", { scope: "col", class: column.numeric && "n" }, button(name, sort));
  });
  const input = html("input", {
    type: "search",
    placeholder: "Filter rows",
    "aria-label": `Filter ${title}`,
    autocomplete: "off",
    value: choices.get(`${key}.filter`),
    oninput: () => change("filter", input.value),
  });
  const save = () => {
    const cells = kept.map((row) => columns.map((column) => column.value(row)));
    download(`${file}.tsv`, tsv([columns.map((column) => column.name), ...cells]));
  };
  update();
  const table = html("table", {}, html("thead", {}, html("tr", {}, headings)), body);
  return html(
    "figure",
    { class: "table", "data-key": key },
    html("header", {}, html("h4", {}, title), filter && rows.length > 5 && input),
    html("div", { class: "rows", tabindex: 0, role: "region", "aria-label": title }, table),
    html("p", { class: "tools" }, count, more, button("Download", save), actions?.(() => kept)),
    caption && html("figcaption", {}, caption),
  );
}

// A section's tables are written into the page, so that it also reads without scripts.
const writtenTables = new Map();

function readTable(figure) {
  const headings = [...figure.querySelectorAll("th")];
  const names = headings.map((heading) => heading.textContent);
  const columns = names.map((name, i) => {
    const numeric = headings[i].classList.contains("n");
    const number = (text) => (text ? Number(text.replace("inf", "Infinity")) : null);
    const beside = (row) => (other) => row[names.indexOf(other)];
    return {
      name,
      numeric,
      value: (row) => (numeric ? number(row[i]) : row[i]),
      format: (_, row) => row[i],
      show: (row) => cellLinkers.map((link) => link(name, row[i], beside(row))).find(Boolean),
    };
  });
  const texts = (row) => [...row.cells].map((cell) => cell.textContent.trim());
  const source = [...figure.querySelector(".tools").children];
  return {
    key: figure.dataset.key,
    title: figure.querySelector("h4").textContent,
    caption: [...figure.querySelector("figcaption").childNodes],
    columns,
    rows: [...figure.querySelector("tbody").rows].map(texts),
    actions: () => source,
  };
}

// Each visit draws the table anew, for the choices in the address.
function reviveTable(figure) {
  const id = `${figure.closest("section").id}/${figure.dataset.key}`;
  if (!writtenTables.has(id)) writtenTables.set(id, readTable(figure));
  figure.replaceWith(dataTable(writtenTables.get(id)));
}
