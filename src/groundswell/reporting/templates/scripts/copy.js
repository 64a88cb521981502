// Taking people out of a table, to paste elsewhere.

import { unlistedRows } from "./rows.js";

const BLANK = "–";

/** The box shows them selected, so that they can be copied by hand where the clipboard is shut. */
export async function copyPeople(data, rows, box, status) {
  const people = new Set(rows.flatMap((row) => data.people.map((at) => data.cells[at][row])));
  people.delete(BLANK);
  box.value = [...people].join("\n");
  box.hidden = false;
  box.select();
  try {
    await navigator.clipboard.writeText(box.value);
    const count = people.size.toLocaleString("en");
    status.textContent = `Copied ${count} to the clipboard${unlistedRows(data)}.`;
  } catch {
    status.textContent = "They are selected in the box above, ready to copy.";
  }
}
