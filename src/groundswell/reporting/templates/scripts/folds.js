// The details of a section unfold for a link to it, for printing, and on request.

function unfoldTarget() {
  const target = document.getElementById(location.hash.slice(1));
  const fold = target?.querySelector(".fold");
  if (fold) fold.open = true;
}

function unfoldForPrint() {
  const closed = [...document.querySelectorAll(".fold:not([open])")];
  for (const fold of closed) fold.open = true;
  const foldAgain = () => {
    for (const fold of closed) fold.open = false;
  };
  addEventListener("afterprint", foldAgain, { once: true });
}

export function setUpFolds() {
  const button = document.getElementById("unfold");
  button.hidden = false;
  button.addEventListener("click", () => {
    for (const fold of document.querySelectorAll("details")) fold.open = true;
  });
  addEventListener("hashchange", unfoldTarget);
  addEventListener("beforeprint", unfoldForPrint);
  unfoldTarget();
}
