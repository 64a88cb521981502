// Pointing and tapping. The nearest person counts, since marks can be far smaller than a finger.

import { pointIn, svg } from "./elements.js";

const REACH = 20; // pixels

export function setUpPointer(picture, people, position) {
  const drawn = people.filter((person) => person.point);
  const tip = svg("title", {});
  picture.prepend(tip);

  function pointedAt(event) {
    const { x, y } = pointIn(picture, event);
    const distances = drawn.map(({ point }) => Math.hypot(point[0] - x, point[1] - y));
    const least = Math.min(...distances);
    return least * picture.getScreenCTM().a <= REACH ? drawn[distances.indexOf(least)] : null;
  }

  picture.onclick = (event) => position.pin(pointedAt(event));
  picture.onpointermove = (event) => {
    const person = pointedAt(event);
    tip.textContent = person?.label ?? "";
    picture.classList.toggle("gs-pointed", person !== null);
  };
}
