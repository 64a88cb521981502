// The arrow from a person's source to them, as pieces of a path.

const HEAD_WIDTH = 0.4; // on each side, as a share of its length

// The point at this distance from the person towards their source, and so far to one side.
function towardsSource(person, distance, aside = 0) {
  const [x, y] = person.point;
  const angle = Math.atan2(person.parent.point[1] - y, person.parent.point[0] - x);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [x + distance * cos - aside * sin, y + distance * sin + aside * cos];
}

export function length({ point, parent }) {
  return Math.hypot(parent.point[0] - point[0], parent.point[1] - point[1]);
}

export function shaft(person) {
  return `M${person.parent.point}L${person.point}`;
}

export function head(person, size) {
  const tip = towardsSource(person, person.radius);
  const left = towardsSource(person, person.radius + size, size * HEAD_WIDTH);
  const right = towardsSource(person, person.radius + size, -size * HEAD_WIDTH);
  return `M${tip}L${left}L${right}Z`;
}
