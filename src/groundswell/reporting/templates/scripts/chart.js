// A line over time, inside a band if it has `low` and `high`.

import { canvasIn, drawn } from "./svg.js";

const CHART_HEIGHT = 220;
const CHART_MARGIN = { left: 52, right: 22, top: 26, bottom: 42 };
const TICKS = 4;

/** Round numbers from 0 up to `highest` or just past it, at least `finest` apart. */
function ticksUpTo(highest, finest) {
  const rough = Math.max(highest / TICKS, finest) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each >= rough);
  const count = Math.max(Math.ceil(highest / step - 1e-9), 1);
  return Array.from({ length: count + 1 }, (_, at) => at * step);
}

function tickText(value) {
  return value.toLocaleString("en", { maximumSignificantDigits: 6 });
}

/** A count stays as it is until the next person comes. */
function asSteps(points) {
  return points.flatMap(([x, y], at) =>
    at
      ? [
          [x, points[at - 1][1]],
          [x, y],
        ]
      : [[x, y]],
  );
}

export function drawChart(holder, series, upward) {
  const { svg, width } = canvasIn(holder, CHART_HEIGHT, `${upward}. ${series.caption}`);
  const { left, right, top, bottom } = CHART_MARGIN;
  const floor = CHART_HEIGHT - bottom;
  const across = ticksUpTo(series.x.at(-1), 0);
  const up = ticksUpTo(Math.max(...(series.high ?? series.y)), 1);
  const xOf = (value) => left + (value / across.at(-1)) * (width - left - right);
  const yOf = (value) => floor - (value / up.at(-1)) * (floor - top);
  const pointsOf = (values) => values.map((value, at) => [xOf(series.x[at]), yOf(value)]);

  for (const tick of up) {
    const y = yOf(tick);
    drawn(svg, "line", { class: "grid", x1: left, x2: width - right, y1: y, y2: y });
    drawn(svg, "text", { x: left - 6, y: y + 4, "text-anchor": "end" }, tickText(tick));
  }
  for (const tick of across) {
    drawn(svg, "text", { x: xOf(tick), y: floor + 17, "text-anchor": "middle" }, tickText(tick));
  }
  drawn(svg, "text", { x: 0, y: 13 }, upward);
  drawn(svg, "text", { x: width / 2, y: CHART_HEIGHT - 5, "text-anchor": "middle" }, series.across);

  if (series.high) {
    const outline = [...pointsOf(series.high), ...pointsOf(series.low).reverse()];
    drawn(svg, "polygon", { class: "band", points: outline.join(" ") });
  }
  const points = pointsOf(series.y);
  const line = series.isWhole ? asSteps(points) : points;
  drawn(svg, "polyline", { class: "line", points: line.join(" ") });
  if (points.length === 1)
    drawn(svg, "circle", { class: "point", cx: left, cy: points[0][1], r: 4 });
}
