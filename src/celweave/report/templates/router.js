// Each view has an address, such as #module/3?trait=age, that holds all that the reader chose.

const views = new Map(); // by the address's first word; each returns a title and the content
const sectionFinishers = []; // each is called once with a written section, when it is first shown
const stage = document.getElementById("view");
let choices = new URLSearchParams();

function address(words, chosen = {}) {
  const query = String(new URLSearchParams(chosen));
  return `#${words.map(encodeURIComponent).join("/")}${query && `?${query}`}`;
}

function currentWords() {
  const words = location.hash.slice(1).split("?")[0].split("/");
  try {
    return words.map(decodeURIComponent);
  } catch {
    return words; // a mail program cut the address short
  }
}

// A choice changes the address without adding a step to the history.
function choose(name, value) {
  if (value) choices.set(name, value);
  else choices.delete(name);
  history.replaceState(history.state, "", address(currentWords(), choices));
}

function drawView(name, words) {
  const [title, ...content] = views.get(name)(...words);
  stage.replaceChildren(html("h2", {}, title), ...present(content));
}

function show() {
  const [name, ...words] = currentWords();
  choices = new URLSearchParams(location.hash.split("?")[1]);
  const target = views.has(name) ? stage : document.getElementById(name);
  const section = target?.closest("main > section") ?? document.getElementById("summary");
  for (const other of document.querySelectorAll("main > section")) {
    other.classList.toggle("shown", other === section);
  }
  document.body.dataset.section = section.id;
  if (section === stage) drawView(name, words);
  else finishSection(section);

  const heading = target?.matches("h3") ? target : section.querySelector("h1, h2");
  document.title = `${section.id === "summary" ? "" : `${heading.textContent} · `}${REPORT_TITLE}`;
  markContents(section === stage ? name : section.id);
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
  if (history.state) scrollTo(0, history.state.scrolled);
  else if (heading === target) heading.scrollIntoView();
  else scrollTo(0, 0);
}

function finishSection(section) {
  if (!section.dataset.finished) sectionFinishers.forEach((finish) => finish(section));
  section.dataset.finished = true;
  section.querySelectorAll("figure.table").forEach(reviveTable);
}

function markContents(name) {
  document.querySelector("#menu").setAttribute("aria-expanded", false);
  for (const link of document.querySelectorAll("nav li > a")) {
    // A module's view belongs under "modules".
    const here = [name, `${name.replace("submodule", "module")}s`].includes(link.hash.slice(1));
    if (here) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
}

const REPORT_TITLE = document.title;
const rememberScroll = () => history.replaceState({ scrolled: scrollY }, "");

function startRouter() {
  history.scrollRestoration = "manual";
  addEventListener("hashchange", show);
  addEventListener("beforeunload", rememberScroll);
  addEventListener("click", (event) => event.target.closest("a") && rememberScroll());
  // Figures are drawn for the width that they have.
  let width = innerWidth;
  addEventListener("resize", () => {
    const [name, ...words] = currentWords();
    if (width !== innerWidth && views.has(name)) drawView(name, words);
    width = innerWidth;
  });
  document.querySelector("#menu").addEventListener("click", ({ target }) => {
    target.setAttribute("aria-expanded", target.getAttribute("aria-expanded") === "false");
  });
  show();
}
