// The keys that work while the picture has the focus.

export function setUpKeyboard(picture, inOrder, position) {
  function pinNext(by) {
    const place = position.pinned ? inOrder.indexOf(position.pinned) + by : Math.min(by, 0);
    position.pin(inOrder.at(place % inOrder.length));
  }

  function pinRelative(choose) {
    position.pin(position.pinned ? (choose(position.pinned) ?? position.pinned) : inOrder[0]);
  }

  const actions = new Map([
    [" ", () => position.playOrPause()],
    [",", () => position.goTo(position.stop - 1)],
    [".", () => position.goTo(position.stop + 1)],
    ["Home", () => position.goTo(0)],
    ["End", () => position.goTo(position.last)],
    ["ArrowLeft", () => pinNext(-1)],
    ["ArrowRight", () => pinNext(1)],
    ["ArrowUp", () => pinRelative((person) => person.parent)],
    ["ArrowDown", () => pinRelative((person) => person.children[0])],
    ["Escape", () => position.pin(null)],
  ]);

  picture.onkeydown = (event) => {
    const isBrowsers = event.altKey || event.ctrlKey || event.metaKey;
    if (isBrowsers || !actions.has(event.key)) return;
    event.preventDefault();
    actions.get(event.key)();
  };
}
