// Each state has a shape and a kind of line, so that nothing rests on colour alone.

const DASHES = ["2 3", "none", "8 4", "12 3 2 3", "4 4", "16 5", "1 6"];
const OUTLINES = [
  corners(4, 1.25, Math.PI / 4),
  corners(3, 1.45, 0),
  corners(4, 1.3, 0),
  corners(3, 1.45, Math.PI),
  corners(10, 1.5, 0, 0.45),
  corners(8, 1.6, Math.PI / 4, 0.35),
];
const FIRST_STATE_SIZE = 0.6;

// Of a polygon, or of a star if every other corner is drawn in.
function corners(count, radius, turn, drawnIn = 1) {
  return Array.from({ length: count }, (_, corner) => {
    const angle = turn + (2 * Math.PI * corner) / count;
    const reach = corner % 2 ? radius * drawnIn : radius;
    return [reach * Math.sin(angle), -reach * Math.cos(angle)];
  });
}

export function circle([x, y], radius) {
  const half = `a${radius},${radius} 0 1 1`;
  return `M${x - radius},${y}${half} ${2 * radius},0${half} ${-2 * radius},0Z`;
}

// The first state is a small ring, the second a disc, and the others are polygons.
export function mark(state, [x, y], radius) {
  if (state === 0) return circle([x, y], radius * FIRST_STATE_SIZE);
  if (state === 1) return circle([x, y], radius);
  const outline = OUTLINES[(state - 2) % OUTLINES.length];
  return `M${outline.map(([dx, dy]) => [x + dx * radius, y + dy * radius]).join("L")}Z`;
}

export function paint(state, colour) {
  if (state === 0) return { fill: "Canvas", stroke: colour };
  return { fill: colour, stroke: "Canvas", "stroke-width": 0.6, class: "gs-filled" };
}

export function line(state, colour) {
  return { stroke: colour, "stroke-dasharray": DASHES[state % DASHES.length] };
}
