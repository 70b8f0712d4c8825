"""Reads a report in headless Chromium as a user does: from a file, by mouse, touch or keyboard."""

from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
WAYS = {"mouse": DESKTOP, "keyboard": DESKTOP, "phone": PHONE}


@contextmanager
def launched(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@contextmanager
def reading(browser, report, way="mouse"):
    """Whatever is done with the report must raise no error and fetch nothing."""
    context = browser.new_context(**WAYS[way], permissions=["clipboard-read", "clipboard-write"])
    tab, errors, requests = context.new_page(), [], set()
    tab.on("console", lambda message: errors.append(message.text))
    tab.on("pageerror", lambda error: errors.append(str(error)))
    tab.on("request", lambda request: requests.add(request.url.split("#")[0]))
    tab.goto(report.as_uri())
    tab.wait_for_selector("body[data-section]")
    yield Reader(tab, way)
    assert tab.evaluate("window.hacked") is None
    assert errors == []
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} == {report.as_uri()}
    context.close()


class Reader:
    def __init__(self, tab, way):
        self.tab, self.way = tab, way

    def find(self, selector):
        return self.tab.locator(f".shown {selector}")

    def figure(self, key, kind=""):
        return self.find(f'figure{kind}[data-key="{key}"]')

    def table(self, key):
        return self.figure(key, ".table")

    @property
    def title(self):
        return self.find(":is(h1, h2)").first.text_content()

    def press(self, target):
        if self.way == "keyboard":
            assert target.evaluate("element => element.tabIndex") >= 0
            target.focus()
            self.tab.keyboard.press("Enter")
        elif self.way == "phone":
            target.tap()
        else:
            target.click()

    @contextmanager
    def moving(self):
        """Waits for the view that an action leads to."""
        self.tab.evaluate(
            "() => { window.moved = new Promise(done => addEventListener('hashchange', done)) }"
        )
        yield
        self.tab.evaluate("window.moved.then(() => null)")
        overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
        assert self.tab.evaluate(overflow) == 0

    def follow(self, link):
        # In a drawing, a pointer aims at the disc.
        if self.way != "keyboard" and link.locator("circle").count():
            link = link.locator("circle")
        with self.moving():
            self.press(link)

    def open(self, entry):
        """An entry of the contents."""
        if self.way == "phone":
            self.press(self.tab.locator("#menu"))
        self.follow(self.tab.locator("#contents").get_by_role("link", name=entry, exact=True))

    def go(self, address):
        with self.moving():
            self.tab.evaluate("address => { location.hash = address }", address)

    def back(self):
        with self.moving():
            self.tab.evaluate("history.back()")

    def reload(self):
        self.tab.reload()
        self.tab.wait_for_selector("body[data-section]")

    def search(self, query):
        with self.moving():
            self.tab.fill("#search input", query)
            self.tab.keyboard.press("Enter")

    def choose(self, figure, text):
        menu = figure.locator("select")
        if self.way == "keyboard":
            menu.focus()
            steps = menu.locator("option").all_text_contents().index(text)
            for key in ["Home", *["ArrowDown"] * steps]:
                self.tab.keyboard.press(key)
        else:
            menu.select_option(label=text)

    def use(self, figure, button):
        self.press(figure.get_by_role("button", name=button).first)

    def download(self, figure, button):
        with self.tab.expect_download() as started:
            self.use(figure, button)
        return Path(started.value.path())

    def column(self, figure, name):
        place = figure.locator("th").all_text_contents().index(name) + 1
        return [
            text.strip() for text in figure.locator(f"td:nth-child({place})").all_text_contents()
        ]

    def numbers(self, figure, name):
        texts = self.column(figure, name)
        return [float(text.strip("*").replace(",", "") or "nan") for text in texts]
