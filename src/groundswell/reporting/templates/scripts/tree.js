// A cascade from left to right. Each dot comes after the one that it links to.

import { canvasIn, drawn } from "./svg.js";

const ROW_HEIGHT = 16;
const TREE_HEIGHTS = { least: 80, most: 380 };
const TREE_MARGIN = 22;
const NAME_ROOM = { width: 130, height: 15 };
const LARGEST_RADIUS = 15;

/** For each dot: its depth, and its row, which is the middle of its leaves' rows. */
function arranged(links) {
  const leaves = links.map(() => 0);
  for (let dot = links.length - 1; dot >= 0; dot--) {
    leaves[dot] ||= 1;
    if (links[dot] >= 0) leaves[links[dot]] += leaves[dot];
  }
  const places = [];
  links.forEach((link, dot) => {
    const above = places[link] ?? { depth: -1, nextRow: 0 };
    const row = above.nextRow + leaves[dot] / 2;
    places.push({ depth: above.depth + 1, row, nextRow: above.nextRow });
    above.nextRow += leaves[dot];
  });
  return { places, rows: leaves[0] };
}

/** The largest branches come first, and a name is left out where it would cover another. */
function drawNames(svg, names, spots, width) {
  const taken = [];
  names.forEach((name, dot) => {
    const { x, y, radius } = spots[dot];
    const isNear = (other) =>
      Math.abs(other.x - x) < NAME_ROOM.width && Math.abs(other.y - y) < NAME_ROOM.height;
    if (!name || taken.some(isNear)) return;
    taken.push({ x, y });
    const side = x > width - NAME_ROOM.width ? -1 : 1;
    const place = {
      x: x + side * (radius + 3),
      y: y + 4,
      "text-anchor": side > 0 ? "start" : "end",
    };
    drawn(svg, "text", { class: "name", ...place }, name);
  });
}

export function drawTree(holder, tree) {
  const { places, rows } = arranged(tree.links);
  const height = Math.min(Math.max(rows * ROW_HEIGHT, TREE_HEIGHTS.least), TREE_HEIGHTS.most);
  const { svg, width } = canvasIn(holder, height + 2 * TREE_MARGIN, tree.caption);
  const deepest = Math.max(1, ...places.map((place) => place.depth));
  const mostFolded = Math.max(...tree.folded, 100);
  const spots = places.map(({ depth, row }, dot) => ({
    x: TREE_MARGIN + (depth / deepest) * (width - 2 * TREE_MARGIN),
    y: TREE_MARGIN + (row / rows) * height,
    radius: 3.5 + LARGEST_RADIUS * Math.sqrt(tree.folded[dot] / mostFolded),
  }));

  tree.links.forEach((link, dot) => {
    if (link < 0) return;
    const [from, to] = [spots[link], spots[dot]];
    const middle = (from.x + to.x) / 2;
    const d = `M${from.x},${from.y} C${middle},${from.y} ${middle},${to.y} ${to.x},${to.y}`;
    drawn(svg, "path", { class: "link", d });
  });
  spots.forEach(({ x, y, radius }, dot) => {
    const circle = drawn(svg, "circle", {
      class: dot ? "dot" : "dot starter",
      cx: x,
      cy: y,
      r: radius,
    });
    const below = (tree.branches[dot] - 1).toLocaleString("en");
    if (tree.names[dot]) drawn(circle, "title", {}, `${tree.names[dot]}: ${below} below`);
  });
  drawNames(svg, tree.names, spots, width);
}
