// Clicks on the plot, the form for a figure, and SVG to PNG, since only the browser has fonts.
import { on, send } from "../boot/bridge.js";
import { $, element, hit } from "./dom.js";
import { download } from "./project/files.js";
import { tell } from "./status.js";

$("#dock-plots").addEventListener("click", (event) => {
  const dot = hit(event, "circle[data-image]");
  if (dot) send("find", { ...dot.dataset });
});

const dialog = $("#figure");
on("ask-figure", () => dialog.showModal());
dialog.querySelector("form").onsubmit = ({ target, submitter }) => {
  if (submitter.value) send("save-figure", Object.fromEntries(new FormData(target, submitter)));
};

on("rasterise", async ({ name, data }) => {
  const image = element("img", { src: URL.createObjectURL(new Blob([data], { type: "image/svg+xml" })) });
  try {
    await image.decode();
    const canvas = element("canvas", { width: image.naturalWidth, height: image.naturalHeight });
    canvas.getContext("2d").drawImage(image, 0, 0);
    const picture = await new Promise((resolve, reject) => canvas.toBlob((blob) => (blob ? resolve(blob) : reject())));
    download({ name, data: picture });
  } catch {
    tell("This browser could not draw so large a picture. Choose a smaller width, or SVG.", true);
  } finally {
    URL.revokeObjectURL(image.src);
  }
});
