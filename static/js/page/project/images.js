// The list of images in the dock. Python says what each row holds, and draws the thumbnails that come into sight.
import { on, onDocument, send } from "../../boot/bridge.js";
import { dock, docked } from "../parts/dock.js";
import { $, element, hit, root } from "../dom.js";

const MARKS = { failed: "✕", outlier: "!", notice: "i", own: "≠" };
const FILTERS = {
  all: () => true,
  flagged: ({ flags }) => Boolean(flags.failed || flags.outlier || flags.notice),
  unreviewed: ({ reviewed, excluded }) => !reviewed && !excluded,
};
const [strip, condition, filter] = [$("#tiles"), $("#condition"), $("#image-filter")];
const images = new Map(); // By id: the `row` that Python sent, its `tile`, and whether that is `drawn` or `visible`.
let order = [];
let current = null;
let selected = new Set();
let anchor = null;

const rows = (ids) => [...ids].map((id) => images.get(id).row);
const listed = () => order.filter((id) => !images.get(id).tile.hidden);

const watcher = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) Object.assign(images.get(target.dataset.id) ?? {}, { visible: isIntersecting });
    askForThumbnails();
  },
  { root: strip, rootMargin: "0px 200px" },
);

function askForThumbnails() {
  const ids = order.filter((id) => images.get(id).visible && !images.get(id).drawn);
  if (ids.length) send("thumbnails", { ids });
}

on("thumbnail", ({ id, width, pixels }) => {
  const image = images.get(id);
  if (image) image.drawn = true;
  if (!image || !pixels) return;
  const picture = new ImageData(new Uint8ClampedArray(pixels), width);
  Object.assign(image.tile.querySelector("canvas"), { width, height: picture.height }).getContext("2d").putImageData(picture, 0, 0);
  image.tile.dataset.drawn = "";
});

function newTile(id) {
  const words = ["name", "figure", "condition"].map((className) => element("span", { className }));
  const tile = element("button", { type: "button", className: "tile" }, element("canvas", { width: 1, height: 1 }), ...words, element("span", { className: "marks" }));
  tile.dataset.id = id;
  watcher.observe(tile);
  return tile;
}

function fill({ tile, row }) {
  const [, name, figure, group, marks] = tile.children;
  const flags = Object.entries(row.flags);
  name.textContent = row.name;
  figure.textContent = row.figure?.[1] ?? { waiting: "…", unmarked: "No strokes", failed: "Failed" }[row.state] ?? "";
  group.textContent = row.condition;
  const shown = [...flags.map(([kind]) => [kind, MARKS[kind]]), ...(row.reviewed ? [["reviewed", "✓"]] : [])];
  marks.replaceChildren(...shown.map(([className, sign]) => element("b", { className }, sign)));
  const said = [row.figure?.join(": "), row.hint, ...flags.map(([, text]) => text), row.reviewed && "Reviewed", row.excluded && "Excluded"].filter(Boolean);
  tile.title = [row.source, ...said].join("\n");
  tile.dataset.state = row.state;
  tile.toggleAttribute("data-excluded", row.excluded);
}

/** Bring the selection, the counts and the buttons up to date. */
function refresh() {
  for (const [id, { tile, row }] of images) {
    const shown = { ariaCurrent: id === current ? "true" : null, ariaPressed: String(selected.has(id)), tabIndex: id === current ? 0 : -1, hidden: id !== current && !FILTERS[filter.value](row) };
    for (const [name, value] of Object.entries(shown)) if (tile[name] !== value) tile[name] = value;
  }
  const [all, chosen] = [rows(order), rows(selected)];
  const waiting = all.length > 1 ? all.filter(({ state }) => state === "waiting").length : 0;
  const counts = [[waiting, "to compute"], [all.filter(FILTERS.flagged).length, "flagged"], [all.filter((row) => row.reviewed).length, "reviewed"], [all.filter((row) => row.excluded).length, "excluded"]];
  const place = chosen.length > 1 ? `${chosen.length} of ${all.length} selected` : `${order.indexOf(current) + 1} of ${all.length}`;
  $("#image-counts").textContent = [place, ...counts.filter(([n]) => n).map((count) => count.join(" "))].join(" · ");
  $("#image-remark").textContent = chosen.length === 1 ? [chosen[0].flags.failed, chosen[0].flags.outlier].filter(Boolean).join(" ") : "";
  for (const name of ["reviewed", "excluded"]) $(`#mark-${name}`).ariaPressed = String(chosen.every((row) => row[name]));
  const conditions = new Set(chosen.map((row) => row.condition));
  if (document.activeElement !== condition) Object.assign(condition, { value: conditions.size === 1 ? [...conditions][0] : "", placeholder: conditions.size > 1 ? "Several" : "None" });
  $("#conditions").replaceChildren(...[...new Set(all.map((row) => row.condition))].filter(Boolean).map((value) => element("option", { value })));
  Object.assign(root.dataset, { images: all.length, waiting });
}

on("images", ({ order: relisted, rows: changed, current: open }) => {
  for (const row of changed) {
    if (!images.has(row.id)) images.set(row.id, { tile: newTile(row.id) });
    fill(Object.assign(images.get(row.id), { row }));
  }
  if (relisted) {
    const [kept, before] = [new Set(relisted), order.length];
    for (const [id, { tile }] of images) if (!kept.has(id)) watcher.unobserve(tile), images.delete(id);
    order = relisted;
    selected = new Set([...selected].filter((id) => kept.has(id)));
    strip.replaceChildren(...order.map((id) => images.get(id).tile));
    if (order.length > Math.max(before, 1) && !docked()) dock("images");
    if (order.length === 1 && before > 1 && docked() !== "table") dock(null);
  }
  const turned = open !== current && images.has(open);
  if (turned) current = open;
  if ((turned && !(selected.size > 1 && selected.has(open))) || !selected.size) selected = new Set([(anchor = current)]);
  refresh();
  if (!turned) return;
  const { tile } = images.get(current);
  const [box, view] = [tile, strip].map((each) => each.getBoundingClientRect());
  strip.scrollLeft += Math.max(box.right + 60 - view.right, 0) + Math.min(box.left - 60 - view.left, 0);
  if (strip.contains(document.activeElement)) tile.focus({ preventScroll: true });
});

/** Open an image, or with Shift select as far as it, or with Ctrl add it to the selection or take it out. */
function choose(id, event) {
  if (event.shiftKey) {
    const ends = [anchor, id].map((each) => Math.max(listed().indexOf(each), 0));
    selected = new Set(listed().slice(Math.min(...ends), Math.max(...ends) + 1));
  } else if (event.ctrlKey || event.metaKey) {
    if (!(selected.size > 1 && selected.delete(id))) selected.add(id);
  } else {
    selected = new Set([(anchor = id)]);
    send("image", { value: id });
  }
  refresh();
}

strip.onclick = (event) => {
  const id = hit(event, ".tile")?.dataset.id;
  if (id) choose(id, event);
};

// With Shift the arrows extend the selection. With Ctrl they move the focus alone, and the space bar selects there.
strip.onkeydown = (event) => {
  const [id, way] = [hit(event, ".tile")?.dataset.id, { ArrowLeft: -1, ArrowRight: 1, " ": 0 }[event.key]];
  if (!id || way === undefined || !(event.shiftKey || event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  const next = listed()[listed().indexOf(id) + way] ?? id;
  images.get(next).tile.focus();
  if (event.shiftKey || !way) choose(next, event);
};
strip.addEventListener("wheel", ({ deltaX, deltaY }) => deltaX || (strip.scrollLeft += deltaY), { passive: true });

const mark = (changes) => send("mark-images", { ids: [...selected], ...changes });
for (const name of ["reviewed", "excluded"]) $(`#mark-${name}`).onclick = ({ currentTarget }) => mark({ [name]: currentTarget.ariaPressed !== "true" });
condition.onchange = () => mark({ condition: condition.value.trim() });
condition.addEventListener("keydown", ({ key }) => key === "Enter" && condition.blur());
$("#remove-images").onclick = () => send("remove-images", { ids: [...selected] });
filter.onchange = () => {
  refresh();
  const first = order.find((id) => FILTERS[filter.value](images.get(id).row));
  if (first && !FILTERS[filter.value](images.get(current).row)) send("image", { value: first });
  filter.blur(); // The arrow keys then go through the images.
};

/** Go to the next or the previous image that the list shows. */
function step(count) {
  const next = listed()[listed().indexOf(current) + count];
  if (filter.value === "all") send("next-image", { value: count });
  else if (next) send("image", { value: next });
}

const KEYS = {
  arrowleft: () => step(-1),
  arrowright: () => step(1),
  k: () => (send("review", { value: "reviewed" }), step(1)),
  x: () => (send("review", { value: "excluded" }), step(1)),
};
$("#previous-image").onclick = KEYS.arrowleft;
$("#next-image").onclick = KEYS.arrowright;

addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (order.length < 2 || event.defaultPrevented || event.altKey || hit(event, 'dialog, textarea, select, input:not([type="checkbox"])')) return;
  if (key?.startsWith("arrow") && hit(event, "[role=slider], #dock-table")) return;
  if (event.ctrlKey || event.metaKey) {
    if (key !== "a" || docked() !== "images") return;
    selected = new Set(listed());
    refresh();
  } else if (KEYS[key]) KEYS[key]();
  else return;
  event.preventDefault();
});

onDocument((_, { restarted }) => restarted && askForThumbnails());

// The preview of files that seem to be channels.
const pairing = $("#pairing");
on("pairing", ({ channels, rows: fields, files, fields: count, others }) => {
  const line = (kind, cells) => element("tr", {}, ...cells.map((text) => element(kind, { className: text === null ? "lacking" : "" }, text ?? "missing")));
  const rest = others ? ` The other ${others === 1 ? "file is an image of its" : `${others} files are images of their`} own.` : "";
  pairing.querySelector(".hint").textContent = `By their names, ${files} files are ${count === 1 ? "one image" : `${count} images`} of ${channels.length} channels.${rest}`;
  pairing.querySelector("table").replaceChildren(line("th", ["Image", ...channels]), ...fields.map((cells) => line("td", cells)));
  pairing.returnValue = "";
  pairing.showModal();
});
pairing.onclose = () => {
  send("pairing", { value: pairing.returnValue });
  if (pairing.returnValue) document.activeElement.blur(); // Or Enter would ask for files again.
};
