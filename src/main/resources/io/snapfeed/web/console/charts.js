// A branch's trend: four charts with one point for each snapshot that it stood at.

import { h } from "./dom.js";
import * as format from "./format.js";
import { showRange } from "./range.js";
import { atEvent, go } from "./route.js";
import uPlot from "./uplot.js";

const HEIGHT = 132;
const LONE_POINT_SECONDS = 60;
const steps = (base, multiples) => Array.from({ length: 16 }, (_, power) => multiples.map((m) => m * base ** power)).flat();
const WHOLE_STEPS = steps(10, [1, 2, 5]);
const CHARTS = [
  { title: "Total size", tone: "blue", of: (p) => p.totals?.bytes, spell: format.bytes, tick: format.bytes, steps: steps(1024, [1, 2, 5, 10, 20, 50, 100, 200, 512]) },
  { title: "Records", tone: "green", of: (p) => (p.totals?.records >= 0 ? p.totals.records : null), spell: (_, p) => format.records(p.totals), tick: format.compact, steps: WHOLE_STEPS },
  { title: "Files", tone: "amber", of: (p) => p.totals && format.fileCount(p.totals), spell: format.count, tick: format.compact, steps: WHOLE_STEPS },
  { title: "Schema version", tone: "violet", of: (p) => p.schema_id, spell: (id) => `v${id}`, tick: (id) => `v${id}`, steps: WHOLE_STEPS },
];

const secondsOf = (point) => (point.drawn_at_ms ?? point.changed_at_ms) / 1000;

export function trendCharts() {
  const charts = CHARTS.map(chart);
  return {
    element: h("div.charts", charts.map(({ element }) => element)),
    /** Takes the points newest first. One may say where it is `drawn_at_ms`. A writer's clock may run backwards, but an axis cannot. */
    show(points) {
      const byTime = points.toReversed().sort((a, b) => secondsOf(a) - secondsOf(b));
      charts.forEach((each) => each.show(byTime, points[0]));
    },
    close: () => charts.forEach((each) => each.close()),
  };
}

function chart({ title, tone, of, spell, tick, steps }) {
  const [value, caption, area] = [h("strong"), h("span.caption"), h("div.plot", { role: "img" })];
  let points = [], latest, plot;

  const describe = (point) => {
    value.textContent = point && of(point) != null ? spell(of(point), point) : "–";
    caption.textContent = point && point !== latest ? `${format.localTime(point.changed_at_ms).slice(5)} · ${format.words(point.change ?? "moved")}` : "";
  };
  const data = () => [points.map(secondsOf), points.map((point) => of(point) ?? null)];
  const open = (index) => points[index] && go(atEvent(points[index]));
  const resizer = new ResizeObserver(() => {
    if (!area.clientWidth) return;
    plot ??= new uPlot(options({ tone, tick, steps, open, hover: (index) => describe(points[index] ?? latest) }), data(), area);
    plot.setSize({ width: area.clientWidth, height: HEIGHT });
  });
  resizer.observe(area);

  return {
    element: h("figure.card.chart", h("figcaption", h("span.label", title), caption, value), area),
    show(byTime, newest) {
      [points, latest] = [byTime, newest];
      describe(latest);
      area.setAttribute("aria-label", `${title} over time`);
      plot?.setData(data());
    },
    close() {
      resizer.disconnect();
      plot?.destroy();
    },
  };
}

function options({ tone, tick, steps, open, hover }) {
  const style = getComputedStyle(document.documentElement);
  const color = (name, alpha = "") => () => style.getPropertyValue(`--${name}`).trim() + alpha;
  const axis = { stroke: color("muted"), font: `11px ${style.fontFamily}`, ticks: { show: false }, gap: 6 };
  const select = (plot) => {
    const { left, width } = plot.select;
    const [from, to] = [left, left + width].map((x) => plot.posToVal(x, "x") * 1000);
    if (width > 4) showRange(Math.floor(from), Math.ceil(to));
  };
  return {
    width: 1,
    height: HEIGHT,
    padding: [8, 16, 0, 0],
    legend: { show: false },
    cursor: {
      y: false,
      points: { size: 8 },
      // The charts share the pointer, but a drag belongs to one. A hand that trembles still clicks.
      sync: { key: "trend", filters: { pub: (type) => type === "mousemove" } },
      drag: { setScale: false, dist: 4, click: () => {} },
    },
    scales: {
      x: { range: (plot) => timeSpan(plot.data[0]) },
      y: { range: (plot, min, max) => [0, Math.max(1, max ?? 0) * 1.12] },
    },
    axes: [
      { ...axis, size: 24, space: 76, grid: { show: false }, values: (plot, times, index, space, step) => times.map((time) => timeTick(time, step)) },
      { ...axis, size: 58, space: 26, incrs: steps, grid: { stroke: color("line"), width: 1 }, values: (plot, values) => values.map(tick) },
    ],
    series: [{}, {
      stroke: color(`${tone}-solid`),
      fill: color(`${tone}-solid`, "1c"),
      width: 1.75,
      paths: uPlot.paths.stepped({ align: 1 }),
      points: { size: 3.5, space: 2.5, fill: color(`${tone}-solid`) },
    }],
    hooks: {
      setCursor: [(plot) => hover(plot.cursor.idx)],
      setSelect: [select],
      setScale: [(plot) => plot.root.parentNode?.setAttribute("aria-description", describeAxis(plot.scales.x))],
      ready: [(plot) => plot.over.addEventListener("click", () => plot.select.width <= 4 && open(plot.cursor.idx))],
    },
  };
}

/** Left to itself, the library gives a lone point an axis of years. */
function timeSpan(times) {
  if (!times.length) return [null, null];
  const [first, last] = [times[0], times.at(-1)];
  return first === last ? [first - LONE_POINT_SECONDS, last + LONE_POINT_SECONDS] : [first, last];
}

const describeAxis = ({ min, max }) => (min == null ? "No points" : `From ${format.localTime(min * 1000)} to ${format.localTime(max * 1000)}`);

function timeTick(seconds, step) {
  if (step < 1) return format.localTime(Math.round(seconds * 1000), { exact: true }).slice(14, 23);
  const text = format.localIso(seconds * 1000);
  if (step >= 28 * 86_400) return text.slice(0, 7);
  if (step >= 86_400 || text.endsWith("00:00:00")) return text.slice(5, 10);
  return text.slice(11, step >= 60 ? 16 : 19);
}
