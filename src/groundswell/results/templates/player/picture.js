// The people and the arrows between them. Each layer is one path, which redraws quickly.

import { head, length, shaft } from "./arrows.js";
import { svg } from "./elements.js";
import { circle, mark, paint } from "./marks.js";
import { chainOf, stateAt } from "./people.js";

const MARGIN = 45;
const SMALLEST = 4; // radius, where the picture is 1000 wide
const LARGEST = 20;
const CROWDING = 150;
const RADII_AN_ARROW = 4.5;
const HEAD_LENGTH = 1.8; // in usual radii
const RING = 9; // between a pinned person's mark and the ring around it

function frame(points) {
  if (points.length === 1) return "0 0 1000 1000";
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top] = [xs, ys].map((values) => Math.min(...values) - MARGIN);
  const [right, bottom] = [xs, ys].map((values) => Math.max(...values) + MARGIN);
  return [left, top, right - left, bottom - top].join(" ");
}

// Smaller in a crowd, and small enough that most arrows show between their ends.
function radiusFor(drawn, linked) {
  const lengths = linked.map(length).sort((one, other) => one - other);
  const short = lengths[Math.floor(lengths.length / 4)] ?? Infinity;
  const fitting = Math.min(CROWDING / Math.sqrt(drawn.length), short / RADII_AN_ARROW);
  return Math.max(SMALLEST, Math.min(fitting, LARGEST));
}

export function setUpPicture(picture, scene, people, position) {
  const drawn = people.filter((person) => person.point);
  const linked = drawn.filter((person) => person.parent);
  const usualRadius = radiusFor(drawn, linked);
  for (const person of drawn) {
    person.radius = usualRadius * (1 + Math.log1p(person.passed) / 6);
  }

  const edges = scene.edges.map(([one, other]) => `M${scene.points[one]}L${scene.points[other]}`);
  const dashes = scene.isInferred ? "gs-inferred" : "";
  const older = svg("path", { class: `gs-arrows ${dashes}` });
  const newest = svg("path", { class: `gs-arrows gs-newest ${dashes}` });
  const heads = svg("path", { class: "gs-heads" });
  const chain = svg("path", { class: "gs-chain" });
  const marks = scene.colours.map((colour, state) =>
    svg("path", { "data-state": scene.states[state], ...paint(state, colour) }),
  );
  picture.setAttribute("viewBox", frame(scene.points));
  picture.append(svg("path", { class: "gs-edges", d: edges.join("") }));
  picture.append(older, newest, heads, ...marks, chain);

  function draw(path, some, piece) {
    path.setAttribute("d", some.map(piece).join(""));
  }

  function chainPiece(person) {
    const ring = person === position.pinned ? circle(person.point, person.radius + RING) : "";
    return ring + (person.parent ? shaft(person) : "");
  }

  position.watch(() => {
    const { stop, pinned } = position;
    const reached = linked.filter((person) => person.stop <= stop);
    const isNew = (person) => person.stop === stop && stop < position.last;
    draw(older, reached, shaft);
    draw(newest, reached.filter(isNew), shaft);
    draw(heads, reached, (person) => head(person, HEAD_LENGTH * usualRadius));
    marks.forEach((path, state) => {
      const inState = drawn.filter((person) => stateAt(person, stop) === state);
      draw(path, inState, (person) => mark(state, person.point, person.radius));
    });
    const pinnedChain = chainOf(pinned).filter((person) => person.point);
    draw(chain, pinnedChain, chainPiece);
  });
}
