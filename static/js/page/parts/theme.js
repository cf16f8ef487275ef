// Light or dark: the system's choice, until the user makes one.
import { $, kept, root } from "../dom.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const repaintCharts = () => [...(window.Bokeh?.index.query((view) => view.model.type === "Plot") ?? [])].forEach((plot) => plot.request_repaint());
prefersDark.addEventListener("change", repaintCharts);

const theme = kept("localStorage", "theme");
if (theme.get()) root.dataset.theme = theme.get();
$("#theme").onclick = () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : prefersDark.matches;
  theme.set((root.dataset.theme = dark ? "light" : "dark"));
  repaintCharts();
};
