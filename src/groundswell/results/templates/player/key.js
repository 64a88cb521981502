// Each state's mark, with the number of people who are in it now.

import { grouped, html, svg } from "./elements.js";
import { line, mark, paint } from "./marks.js";

export function setUpKey(root, scene, position) {
  const numbers = scene.states.map(() => html("b", {}));
  const entries = scene.states.map((name, state) => {
    const colour = scene.colours[state];
    const sample = svg(
      "svg",
      { viewBox: "-15 -6 30 12", "aria-hidden": true },
      svg("path", { d: "M-15,0H15", "stroke-width": 2, ...line(state, colour) }),
      svg("path", { d: mark(state, [0, 0], 5.5), ...paint(state, colour) }),
    );
    return html("span", {}, sample, `${name}: `, numbers[state]);
  });
  root.querySelector(".gs-key").append(...entries);

  position.watch(() => {
    scene.counts[position.stop].forEach((count, state) => {
      numbers[state].textContent = grouped(count);
    });
  });
}
