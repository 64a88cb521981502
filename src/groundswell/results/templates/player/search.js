// Finding a person by part of their name or id.

import { button, grouped, html } from "./elements.js";

const MOST_MATCHES = 6;

function plain(text) {
  return text.trim().toLowerCase().replace(/^@/, "");
}

// Exact matches come first, so that 7 is not lost among 17 and 70.
function matching(people, query) {
  const spellings = (person) => [person.label, person.id ?? ""].map(plain);
  const found = people.filter((person) => spellings(person).some((text) => text.includes(query)));
  const isExact = (person) => spellings(person).includes(query);
  return [...found.filter(isExact), ...found.filter((person) => !isExact(person))];
}

export function setUpSearch(root, people, position) {
  const box = root.querySelector(".gs-search");
  const list = root.querySelector(".gs-matches");
  let found = [];

  function choose(person) {
    box.value = "";
    show();
    box.focus();
    position.pin(person);
  }

  function choice(person) {
    const text = person.item === null ? person.label : `${person.label} (${person.item})`;
    return button({ class: "gs-person" }, text, () => choose(person));
  }

  function show() {
    const query = plain(box.value);
    found = query ? matching(people, query) : [];
    list.replaceChildren(...found.slice(0, MOST_MATCHES).map(choice));
    if (found.length > MOST_MATCHES)
      list.append(`and ${grouped(found.length - MOST_MATCHES)} more`);
    if (query && !found.length) {
      list.append(html("p", {}, `No match among the ${grouped(people.length)} in this player.`));
    }
  }

  box.oninput = show;
  box.onkeydown = (event) => {
    if (event.key === "Enter" && found.length) choose(found[0]);
  };
}
