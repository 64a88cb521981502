// All that is known about the pinned person.

import { button, grouped, html } from "./elements.js";
import { chainOf, stateAt } from "./people.js";

const MOST_NAMED = 8; // in a row of people

function joining(person) {
  if (!person.hasJoined) return "Never";
  return person.time ?? "Unknown: the log only names them";
}

function exposure({ before, neighbours, hasJoined }) {
  const which = hasJoined ? "heard from at the time had joined before" : "ever heard from joined";
  return `${grouped(before)} of the ${grouped(neighbours)} whom they ${which}`;
}

export function setUpCard(root, scene, position) {
  const card = root.querySelector(".gs-card");
  const state = html("span", { "aria-live": "off" });
  let shown;

  // The button that was pressed goes with the old card, so the focus needs a new place.
  function pinFromCard(person) {
    position.pin(person);
    (card.querySelector("header b") ?? root.querySelector(".gs-picture")).focus();
  }

  function link(person) {
    return button({ class: "gs-person" }, person.label, () => pinFromCard(person));
  }

  function chain(person) {
    const sources = chainOf(person).slice(1);
    const pieces = sources.slice(0, -1).slice(0, MOST_NAMED).map(link);
    const skipped = sources.length - 1 - pieces.length;
    if (skipped) pieces.push(`${grouped(skipped)} more `);
    return [...pieces, link(sources.at(-1))].flatMap((piece) => ["← ", piece]);
  }

  function children(person) {
    const named = person.children.slice(0, MOST_NAMED).map(link);
    const skipped = person.passed - named.length;
    if (!skipped) return named;
    return [...named, named.length ? `and ${grouped(skipped)} more` : grouped(skipped)];
  }

  // A change is known by the first stop that shows it, which may come a little after it.
  function changes({ history }) {
    const stops = history.filter((_, at) => at % 2 === 0);
    const named = stops
      .slice(0, MOST_NAMED)
      .map((stop, at) => `${scene.states[history[2 * at + 1]]} by ${scene.moments[stop]}`);
    if (stops.length > MOST_NAMED) named.push("and more");
    return named.join("; ");
  }

  function facts(person) {
    const { parent, item, id } = person;
    const hasTime = person.time !== null || !person.hasJoined;
    const didMoreThanJoin = person.history.length > (person.hasJoined ? 2 : 0);
    const rows = [
      ["Id", id !== null && id !== person.label && [id]],
      ["Item", item !== null && [item]],
      ["State now", [state]],
      ["Joined", [joining(person)]],
      ["Changes", didMoreThanJoin && [changes(person)]],
      [scene.parentWord, person.hasJoined && [parent ? link(parent) : scene.noParentWord]],
      ["Exposure", person.neighbours > 0 && hasTime && [exposure(person)]],
      ["Chain back to the start", parent?.parent && chain(person)],
      [scene.childrenWord, person.passed > 0 && children(person)],
      ["In the picture", !person.point && ["Not drawn"]],
    ];
    return rows
      .filter(([, content]) => content)
      .flatMap(([heading, content]) => [html("dt", {}, heading), html("dd", {}, ...content)]);
  }

  function content(person) {
    if (!person) return [html("p", {}, "Click a person, or find one, to see how it reached them.")];
    const name = html("b", { tabindex: -1 }, person.label);
    const unpin = button({}, "Unpin", () => pinFromCard(null));
    const goThere = button({}, "Go to that moment", () => position.goTo(person.stop));
    const parts = [html("header", {}, name, unpin), html("dl", {}, ...facts(person))];
    return person.time === null ? parts : [...parts, html("p", {}, goThere)];
  }

  position.watch(() => {
    const { pinned, stop } = position;
    if (pinned !== shown) card.replaceChildren(...content(pinned));
    if (pinned) state.textContent = scene.states[stateAt(pinned, stop)];
    shown = pinned;
  });
}
