// Which rows of a table are wanted, and in which order. A row is its place in each column.

/** Numbers are found with or without their commas. */
function searchable(text) {
  return text.toLowerCase().replaceAll(",", "");
}

/** Those in `group`, if one is chosen, that hold every word of `search`. */
export function matchingRows(data, search, group) {
  const words = searchable(search).split(/\s+/).filter(Boolean);
  const holdsWords = (row) => {
    const text = searchable(data.cells.map((column) => column[row]).join(" "));
    return words.every((word) => text.includes(word));
  };
  const rows = [...(data.cells[0] ?? []).keys()];
  return rows.filter((row) => (!group || data.cells[data.group][row] === group) && holdsWords(row));
}

/** What must follow any count of rows, lest it be taken for that of the whole table. */
export function unlistedRows(data) {
  return data.unlisted ? ` (${data.unlisted.toLocaleString("en")} more rows are not listed)` : "";
}

/** Blanks come last, whichever way the others go. */
export function sortedRows(rows, ranks, isDescending) {
  const sign = isDescending ? -1 : 1;
  const keyOf = (row) => (ranks[row] === null ? ranks.length + 1 : sign * ranks[row]);
  return rows.toSorted((one, other) => keyOf(one) - keyOf(other));
}
