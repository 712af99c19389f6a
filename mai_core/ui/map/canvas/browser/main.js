// The component: its panels, toolbar, legend and tooltip, and what it hears from Python and tells it.

import { loadArrays } from "./arrays.js";
import { cssColour, readTheme } from "./colours.js";
import { element, remPixels } from "./dom.js";
import { Gestures } from "./gestures.js";
import { legendLine, legendsOf } from "./legend.js";
import { Player } from "./player.js";
import { Plot } from "./plot.js";
import { Reel } from "./reel.js";
import { Toolbar } from "./toolbar.js";
import { Tooltip } from "./tooltip.js";

const MAX_KEPT_MAPS = 6;
const RETRY_MS = [300, 1000, 3000];
const OUTLINE_MS = 2500; // an outline stays until the selection is back, or for this long if that changes nothing
const MIN_FULL_HEIGHT = 240; // a lower map alone is a thumbnail, with no legend and with tools only under the pointer
const HINT_MS = 1400;
const keptMaps = new Map(); // by key, so that a map keeps its view and its points when Streamlit mounts it afresh

/** Streamlit calls this whenever the data, the theme or the place on the page has changed. */
export default function mount({ data, parentElement, setTriggerValue }) {
  const place = JSON.stringify([data.key, data.table]); // another table's map must not stand in for this one's
  const map = keptMaps.get(place) ?? new MapComponent();
  keptMaps.delete(place);
  keptMaps.set(place, map);
  for (const [key, old] of keptMaps) {
    if (keptMaps.size <= MAX_KEPT_MAPS || old.root.isConnected || old === map) continue;
    old.life.abort();
    old.tooltip.life.abort();
    keptMaps.delete(key);
  }
  for (const other of parentElement.querySelectorAll(".map")) if (other !== map.root) other.remove();
  if (map.root.parentNode !== parentElement) parentElement.append(map.root);
  map.send = (gesture) => setTriggerValue("select", gesture);
  map.update(data);
}

class MapComponent {
  plots = [];
  chosenTool = null;
  root = element("div", "map");
  grid = element("div", "panels");
  legend = element("div", "legend");
  foot = element("div", "foot");
  hint = element("div", "hint");
  tooltip = new Tooltip();
  toolbar = new Toolbar(this);
  life = new AbortController();
  player = new Player(this);
  ruler = element("div", "ruler"); // 1rem wide, so that it tells when the root font size changes

  constructor() {
    this.foot.append(this.legend, this.toolbar.root);
    this.root.append(this.grid, this.player.transport.root, this.foot, this.tooltip.root, this.ruler);
    const followRem = () => this.theme && this.theme.rem !== remPixels() && this.update(this.data);
    new ResizeObserver(followRem).observe(this.ruler);
  }

  get tool() {
    return this.data.canSelect ? (this.chosenTool ?? "lasso") : "pan";
  }

  /** Until the user chooses a tool, the wheel and an upward swipe scroll the page. */
  chooseTool(tool) {
    this.chosenTool = tool;
    this.showTool();
  }

  showTool() {
    this.root.dataset.tool = this.tool;
    this.root.classList.toggle("holds-touch", Boolean(this.chosenTool));
    this.toolbar.refresh();
  }

  async update(data, attempt = 0) {
    this.data = data;
    this.layOut();
    let arrays;
    try {
      const loadEnds = (panel) => Promise.all([loadArrays(panel.arrays), loadArrays(panel.toward?.arrays)]);
      arrays = await Promise.all(data.panels.map(loadEnds));
    } catch {
      return this.retry(data, attempt);
    }
    if (data !== this.data || !this.root.isConnected) return; // newer data has come meanwhile
    this.theme = readTheme(this.root);
    this.root.style.setProperty("--backdrop", cssColour(this.theme.backdrop));
    const filmId = data.panels.find((panel) => panel.film)?.film.id;
    const reels = [];
    this.plots.forEach((plot, index) => {
      const panel = data.panels[index];
      if (panel.film && panel.film.id === filmId) return reels.push(new Reel(plot, panel, arrays[index]));
      plot.setFilmState("still");
      plot.show(panel, arrays[index], this.theme);
    });
    this.player.update(reels).catch(() => this.retry(data, attempt));
    if (!this.plots.some((plot) => plot.pointed)) this.tooltip.hide();
    this.showLegend();
  }

  /** The server drops arrays between two runs that are cut short, and serves them again with the next. */
  retry(data, attempt) {
    if (attempt < RETRY_MS.length)
      setTimeout(() => data === this.data && this.update(data, attempt + 1), RETRY_MS[attempt]);
    else if (data === this.data)
      Object.assign(this.legend, { hidden: false, textContent: "The map could not be loaded. Reload the page." });
  }

  layOut() {
    const { panels, height, across } = this.data;
    while (this.plots.length > panels.length) this.plots.pop().root.remove();
    while (this.plots.length < panels.length) {
      const plot = new Plot(
        () => this.boxesOver(plot),
        () => this.showLegend(),
      );
      new Gestures(plot, this);
      this.plots.push(plot);
      this.grid.append(plot.root);
    }
    for (const plot of this.plots) plot.area.dataset.state = "loading";
    this.root.style.setProperty("--height", `${height}px`);
    this.root.style.setProperty("--across", Math.min(across, panels.length));

    // The toolbar lies in the corner of a map that is alone. Any other would give up room to it, so it goes below.
    const isDocked = panels.length > 1 || panels.some((panel) => panel.toward);
    for (const plot of this.plots) plot.keepHeadroom(!isDocked);
    const anyHas = (part) => panels.some((panel) => panel[part] || panel.toward?.[part]);
    const classes = {
      docked: isDocked,
      small: height < MIN_FULL_HEIGHT && !isDocked,
      titled: anyHas("title") || anyHas("badge") || anyHas("toward"),
      subtitled: anyHas("subtitle"),
      noted: anyHas("note"),
    };
    for (const [name, isOn] of Object.entries(classes)) this.root.classList.toggle(name, isOn);
    this.player.transport.root.hidden = !anyHas("film");
    this.legend.hidden = !this.data.hasLegend;
    this.showTool();
  }

  showLegend() {
    const shown = JSON.stringify([
      this.plots.map((plot) => [plot.panel?.legend, plot.panel?.arrays.shades]),
      this.theme,
    ]);
    if (shown === this.shownLegend && this.legend.childElementCount) return; // a click may be under way
    this.shownLegend = shown;
    const select = this.data.canSelect && ((plot, gesture) => this.select(plot, gesture));
    this.legend.replaceChildren(...legendsOf(this.plots).map((legend) => legendLine(legend, this.theme, select)));
  }

  /** Return the toolbar's box in a plot's pixels, if it lies over that plot. */
  boxesOver(plot) {
    const [bar, area] = [this.toolbar.root, plot.area].map((part) => part.getBoundingClientRect());
    const overlaps = bar.bottom > area.top && bar.top < area.bottom && bar.left < area.right && bar.right > area.left;
    return overlaps ? [[bar.left - area.left, bar.top - area.top, bar.width, bar.height]] : [];
  }

  selectsOn(plot) {
    return this.data.canSelect && !plot.isWaiting && !plot.panel.isNullReference;
  }

  select(plot, gesture) {
    if (!this.selectsOn(plot)) return;
    const where = {
      panel: this.plots.indexOf(plot),
      side: plot.side,
      frame: plot.panel.step === undefined ? null : { film: plot.panel.film.id, step: plot.panel.step },
      mixture: plot.look.mixture,
      positions: plot.panel.arrays.positions,
      rows: plot.look.shades.length,
    };
    this.send({ ...gesture, ...where });
    const { outline } = plot;
    setTimeout(() => {
      if (plot.outline === outline) plot.outline = null;
      plot.requestPaint();
    }, OUTLINE_MS);
  }

  /** Ring what is under the pointer and show its tooltip, or with null neither. */
  point(plot, pointed) {
    if (plot.panel.isNullReference) return;
    if (!pointed) this.tooltip.hide();
    if (pointed?.index === plot.pointed?.index && pointed?.of === plot.pointed?.of) return;
    plot.pointed = pointed;
    plot.requestPaint();
    if (pointed) this.tooltip.show(plot, pointed, this.data.hover[pointed.of]);
  }

  hintAtZoom(plot) {
    this.hint.textContent = `Hold ${/Mac/.test(navigator.userAgent) ? "⌘" : "Ctrl"} and scroll to zoom`;
    if (this.hint.parentNode !== plot.area) plot.area.append(this.hint);
    clearTimeout(this.hintTimer);
    this.hintTimer = setTimeout(() => this.hint.remove(), HINT_MS);
  }
}
