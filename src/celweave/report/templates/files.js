// The written figures at full size, and the files that travel inside the report.

function enlarge(picture) {
  const large = html("img", { src: picture.src, alt: picture.alt });
  const close = button("Close", () => dialog.close());
  const scroller = html("div", { tabindex: 0, role: "region", "aria-label": picture.alt }, large);
  const dialog = html("dialog", { onclose: () => dialog.remove() }, close, scroller);
  document.body.append(dialog);
  dialog.showModal();
}

async function saveAttached(path) {
  const holder = [...document.querySelectorAll("script[data-path]")].find(
    (attached) => attached.dataset.path === path,
  );
  download(path.split("/").pop(), await (await unpack(holder)).blob());
}

addEventListener("click", ({ target }) => {
  const picture = target.closest("figure")?.querySelector("img");
  if (target.matches("figure img, [data-enlarge]")) enlarge(picture);
  if (target.matches("button[data-path]")) saveAttached(target.dataset.path);
  if (target.matches("[data-picture]")) {
    const suffix = picture.src.startsWith("data:image/png") ? "png" : "jpg";
    html("a", { href: picture.src, download: `${target.dataset.picture}.${suffix}` }).click();
  }
});
