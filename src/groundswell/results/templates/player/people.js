// The scene's lists of facts as one object a person. Only some of them are drawn.

export function peopleOf(scene) {
  const lists = scene.people;
  const people = lists.parent.map((_, index) => ({
    id: lists.node?.[index] ?? null,
    label: lists.name?.[index] ?? lists.node?.[index] ?? "Someone unknown",
    item: lists.item?.[index] ?? null,
    time: lists.time[index],
    stop: lists.stop[index],
    hasJoined: lists.stop[index] < scene.times.length,
    neighbours: lists.neighbours[index],
    before: lists.before[index],
    history: lists.history[index],
    point: scene.points[index],
    passed: lists.passed[index], // to so many, of whom the page may list only some
    children: [],
  }));
  people.forEach((person, index) => {
    person.parent = people[lists.parent[index]];
  });
  for (const person of inOrderOfJoining(people, lists.turn)) person.parent?.children.push(person);
  return people;
}

export function inOrderOfJoining(people, turns) {
  return turns.map((index) => people[index]);
}

export function stateAt(person, stop) {
  let state = 0;
  for (let at = 0; person.history[at] <= stop; at += 2) state = person.history[at + 1];
  return state;
}

// From the person back to whoever started it.
export function chainOf(person) {
  const chain = [];
  for (let link = person; link; link = link.parent) chain.push(link);
  return chain;
}
