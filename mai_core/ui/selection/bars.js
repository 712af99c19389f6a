// Small charts of the columns. Python counts the rows; this draws the counts and reports which bars were chosen.
// It runs again whenever `data` changes. Users' text is only ever set as text.
const LEVELS_SHOWN = 6;
const TOWERS = 3; // a bar that is this many times as high as the next is cut short
const FEW_ROWS = 0.05; // a selection of a smaller share is magnified where it would be too low to read
const MIN_VISIBLE = 0.2; // of a chart's height
const ZOOMS = [1, 3, 10, 30, 100, 300, 1e3, 3e3, 1e4, 3e4, 1e5];

function add(parent, tag, className, text) {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  if (text !== undefined) element.textContent = text;
  return element;
}

const number = (count) => count.toLocaleString("en-US");
const sum = (counts) => counts.reduce((total, count) => total + count, 0);
const percent = (share) => `${100 * Math.min(share, 1)}%`;

function rowsText(chart, first, last = first) {
  const [all, selected] = [chart.totals, chart.selected].map((counts) => counts && sum(counts.slice(first, last + 1)));
  return selected === null ? number(all) : `${number(selected)} of ${number(all)}`;
}

// Returns the count that fills a chart, and by how much the selection is magnified.
function scaleOf(chart, bars, mayCut) {
  const [highest, next] = chart.totals.slice(0, bars).sort((a, b) => b - a);
  const top = mayCut && next && highest > TOWERS * next ? 1.25 * next : highest;
  if (!chart.selected || sum(chart.selected) >= FEW_ROWS * sum(chart.totals)) return { top, zoom: 1 };
  const tallest = Math.max(...chart.selected.slice(0, bars).map((count, bar) => count / Math.max(top, chart.totals[bar])));
  return { top, zoom: ZOOMS.find((zoom) => zoom * tallest >= MIN_VISIBLE) ?? 1 };
}

// A bar that is cut short is filled by the share of it that is selected.
function fill(track, chart, bar, { top, zoom }, size) {
  const full = Math.max(top, chart.totals[bar]);
  if (chart.totals[bar]) add(track, "i", "all").style[size] = percent(chart.totals[bar] / full);
  if (chart.selected?.[bar]) add(track, "i", "part").style[size] = percent((zoom * chart.selected[bar]) / full);
}

function levelBar(section, chart, bar, scale, choose) {
  const button = add(section, "button", "level");
  button.dataset.focus = `${chart.column} ${bar}`;
  button.title = `${chart.labels[bar]}: ${rowsText(chart, bar)} rows`;
  button.disabled = bar === chart.pooled;
  button.setAttribute("aria-pressed", chart.chosen[bar]);
  button.onclick = () => choose([bar]);
  fill(button, chart, bar, scale, "width");
  add(button, "span", "name", chart.labels[bar]);
  add(button, "span", "count", number((chart.selected ?? chart.totals)[bar]));
}

function levels(section, chart, choose, memory) {
  const scale = scaleOf(chart, chart.totals.length, false);
  const bars = [...chart.totals.keys()].filter((bar) => chart.totals[bar]);
  const canFold = bars.length > LEVELS_SHOWN + 1;
  const isOpen = memory.open.has(chart.column);
  const shown = bars.filter((bar, at) => !canFold || isOpen || at < LEVELS_SHOWN || chart.chosen[bar]);
  for (const bar of shown) levelBar(section, chart, bar, scale, choose);
  if (canFold && (isOpen || shown.length < bars.length)) {
    const more = add(section, "button", "more", isOpen ? "Fewer" : `${bars.length - shown.length} more`);
    more.dataset.focus = `${chart.column} more`;
    more.onclick = () => {
      memory.open[isOpen ? "delete" : "add"](chart.column);
      memory.draw();
    };
  }
  return scale;
}

function histogram(section, chart, choose, memory) {
  const bins = chart.totals.length - 1;
  const scale = scaleOf(chart, bins, true);
  const plot = add(section, "div", "plot");
  plot.tabIndex = 0;
  plot.dataset.focus = chart.column;
  plot.setAttribute("role", "group");
  plot.setAttribute("aria-label", `${chart.title}: arrow keys move, Shift extends, Enter selects, Escape clears`);
  const tracks = chart.totals.slice(0, bins).map((total, bar) => {
    const track = add(plot, "div", total > scale.top ? "bin cut" : "bin");
    fill(track, chart, bar, scale, "height");
    return track;
  });
  const axis = add(section, "div", "axis");
  axis.setAttribute("aria-live", "polite");

  let anchor = 0;
  let reach = 0;
  const point = (from, to) => {
    [anchor, reach] = [from, to];
    const [first, last] = [Math.min(from, to), Math.max(from, to)];
    tracks.forEach((track, bar) => track.classList.toggle("under", bar >= first && bar <= last));
    const bounds = [chart.labels[first].split(", ")[0], chart.labels[last].split(", ").at(-1)];
    axis.replaceChildren();
    add(axis, "span", "name", first === last ? chart.labels[first] : bounds.join(" to "));
    add(axis, "span", "count", rowsText(chart, first, last));
  };
  const rest = () => {
    tracks.forEach((track) => track.classList.remove("under"));
    axis.replaceChildren();
    const tower = chart.totals.slice(0, bins).findIndex((total) => total > scale.top);
    const share = Math.min(Math.round((100 * chart.totals[tower]) / sum(chart.totals)), 99);
    add(axis, "span", "", chart.ends[0]);
    if (tower >= 0) add(axis, "span", "name", `${share}% are ${chart.labels[tower]}`);
    else if (bins > 2) add(axis, "span", "name", chart.middle); // since bins may widen along a tail
    add(axis, "span", "", chart.ends[1]);
  };
  const within = (bar) => Math.max(0, Math.min(bins - 1, bar));
  const barAt = ({ clientX }) => {
    const box = plot.getBoundingClientRect();
    return within(Math.floor(((clientX - box.left) / box.width) * bins));
  };
  const release = () => {
    memory.isDragging = false;
    if (memory.isBehind) memory.draw();
  };
  rest();

  plot.onpointerdown = (event) => {
    if (event.button) return;
    memory.isDragging = true;
    plot.setPointerCapture(event.pointerId);
    point(barAt(event), barAt(event));
  };
  plot.onpointermove = (event) => point(memory.isDragging ? anchor : barAt(event), barAt(event));
  plot.onpointerup = (event) => {
    if (memory.isDragging) choose([anchor, barAt(event)]);
    release();
  };
  plot.onpointercancel = release; // a finger went on to scroll
  plot.onpointerleave = plot.onblur = rest;
  plot.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -bins, End: bins }[event.key];
    if (step) point(event.shiftKey ? anchor : within(reach + step), within(reach + step));
    else if (event.key === "Enter" || event.key === " ") choose([anchor, reach]);
    else if (event.key === "Escape" && chart.isAsked) choose([]);
    else return;
    event.preventDefault();
  };
  if (chart.totals[bins]) levelBar(section, chart, bins, { top: sum(chart.totals), zoom: 1 }, choose);
  return scale;
}

function drawChart(list, chart, memory) {
  const choose = (bars) => memory.report("brush", { column: chart.column, bars });
  const section = add(list, "section", chart.selected ? "has-selection" : "");
  section.dataset.column = chart.column;
  const heading = add(section, "header", chart.isAsked ? "asked" : "");
  add(heading, "b", "name", chart.title).title = chart.title;
  const { zoom } = (chart.ends ? histogram : levels)(section, chart, choose, memory);
  if (zoom > 1) add(heading, "span", "zoom", `×${number(zoom)}`).title = `The selection is drawn ${number(zoom)} times its size`;
  if (chart.isAsked) {
    const clear = add(heading, "button", "clear", "✕");
    clear.setAttribute("aria-label", `Drop the condition on ${chart.title}`);
    clear.onclick = () => choose([]);
  }
}

// New clusters rank the columns anew, but no chart may move from under the pointer.
function inOrder(charts, memory) {
  const columns = charts.map((chart) => chart.column);
  const canStay = memory.isPointedAt && columns.every((column) => memory.order?.includes(column));
  if (!canStay) memory.order = columns;
  memory.isOutOfOrder = columns.some((column, at) => column !== memory.order[at]);
  return [...charts].sort((a, b) => memory.order.indexOf(a.column) - memory.order.indexOf(b.column));
}

export default function ({ data, parentElement, setTriggerValue }) {
  const list = parentElement.querySelector(".charts") ?? add(parentElement, "div", "charts");
  const memory = (list.memory ??= { open: new Set() });
  memory.report = setTriggerValue;
  memory.draw = () => {
    memory.isBehind = memory.isDragging; // a page run must not take the chart from under a drag
    if (memory.isBehind) return;
    const focused = list.getRootNode().activeElement?.dataset.focus;
    const scrolled = list.scrollTop;
    list.style.setProperty("--height", `${data.height}px`);
    list.replaceChildren();
    for (const chart of inOrder(data.charts, memory)) drawChart(list, chart, memory);
    list.scrollTop = scrolled;
    [...list.querySelectorAll("[data-focus]")].find((each) => each.dataset.focus === focused)?.focus({ preventScroll: true });
  };
  list.onpointerenter = () => (memory.isPointedAt = true);
  list.onpointerleave = () => {
    memory.isPointedAt = false;
    if (memory.isOutOfOrder) memory.draw();
  };
  const drawn = JSON.stringify(data);
  if (drawn !== memory.drawn) memory.draw();
  memory.drawn = drawn;
}
