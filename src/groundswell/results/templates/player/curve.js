// The counts over time, in full colour up to the moment that is shown.

import { grouped, pointIn, svg } from "./elements.js";
import { line } from "./marks.js";

const WIDTH = 1000;
const HEIGHT = 100;
const MOST_DWARFING = 4; // times the others' peak; a larger first state would flatten them

function chartedStates(counts) {
  const peaks = counts[0].map((_, state) => Math.max(...counts.map((row) => row[state])));
  const moves = (state) => counts.some((row) => row[state] !== counts[0][state]);
  const others = [...peaks.keys()].slice(1).filter((state) => state === 1 || moves(state));
  const peak = Math.max(1, ...others.map((state) => peaks[state]));
  const showsFirst = others.length > 1 && peaks[0] <= MOST_DWARFING * peak;
  if (!showsFirst) return { states: others, peak };
  return { states: [0, ...others], peak: Math.max(peak, peaks[0]) };
}

export function setUpCurve(root, scene, position) {
  const chart = root.querySelector(".gs-curve svg");
  const { states, peak } = chartedStates(scene.counts);
  const across = scene.times.map((time) => (WIDTH * time) / (scene.times.at(-1) || 1));

  function steps(state, lastStop) {
    const heights = scene.counts.map((row) => HEIGHT * (1 - row[state] / peak));
    const moves = across.slice(0, lastStop + 1).map((x, stop) => `H${x}V${heights[stop]}`);
    return `M0,${heights[0]}${moves.join("")}${across.length === 1 ? `H${WIDTH}` : ""}`;
  }

  const look = (state) => line(state, scene.colours[state]);
  const ahead = states.map((state) =>
    svg("path", { class: "gs-ahead", d: steps(state, position.last), ...look(state) }),
  );
  const soFar = states.map((state) => svg("path", look(state)));
  const cursor = svg("path", { class: "gs-cursor" });
  chart.append(
    svg("path", { class: "gs-ceiling", d: `M0,0H${WIDTH}` }),
    ...ahead,
    ...soFar,
    cursor,
  );
  root.querySelector(".gs-top").textContent = `${grouped(peak)} ${peak > 1 ? "people" : "person"}`;

  chart.onclick = (event) => {
    const { x } = pointIn(chart, event);
    position.goTo(across.findLastIndex((at) => at <= x));
  };
  position.watch(() => {
    states.forEach((state, index) => {
      soFar[index].setAttribute("d", steps(state, position.stop));
    });
    cursor.setAttribute("d", `M${across[position.stop]},0V${HEIGHT}`);
  });
}
