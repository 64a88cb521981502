// A table that sorts, filters and turns its pages.

import { copyPeople } from "./copy.js";
import { matchingRows, sortedRows, unlistedRows } from "./rows.js";
import { openStory } from "./story.js";
import { unpackOnClick } from "./unpack.js";

class ReportTable {
  constructor(holder) {
    this.holder = holder;
    this.data = JSON.parse(this.find("script").textContent);
    this.headers = [...holder.querySelectorAll("th")];
    this.status = this.find("[role=status]");
    this.sorting = null;
    this.rows = [];
    this.first = 0;
  }

  find(selector) {
    return this.holder.querySelector(selector);
  }

  /** Numbers start with the largest, and text with A. */
  sortBy(column) {
    const header = this.headers[column];
    const isAgain = this.sorting?.column === column;
    const isDescending = isAgain ? !this.sorting.isDescending : header.className === "number";
    this.sorting = { column, isDescending };
    for (const other of this.headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
    this.refresh();
  }

  refresh() {
    const search = this.find("input")?.value ?? "";
    this.rows = matchingRows(this.data, search, this.find("select")?.value);
    if (this.sorting) {
      const { column, isDescending } = this.sorting;
      this.rows = sortedRows(this.rows, this.data.ranks[column], isDescending);
    }
    this.showFrom(0);
  }

  turn(pages) {
    const first = this.first + pages * this.data.page;
    if (first >= 0 && first < this.rows.length) this.showFrom(first);
  }

  showFrom(first) {
    this.first = first;
    const shown = this.rows.slice(first, first + this.data.page);
    const last = first + shown.length;
    this.find("tbody").replaceChildren(...shown.map((row) => this.lineOf(row)));
    this.find(".previous").ariaDisabled = first === 0;
    this.find(".next").ariaDisabled = last === this.rows.length;
    const [from, to, all] = [first + 1, last, this.rows.length].map((n) => n.toLocaleString("en"));
    const found = shown.length ? `Rows ${from} to ${to} of ${all}` : "No row matches";
    this.status.textContent = found + unlistedRows(this.data);
  }

  lineOf(row) {
    const line = document.createElement("tr");
    this.data.cells.forEach((column, at) => {
      const cell = line.insertCell();
      cell.className = this.headers[at].className;
      cell.textContent = column[row];
    });
    if (this.data.stories) {
      const button = document.createElement("button");
      button.type = "button";
      button.ariaHasPopup = "dialog";
      button.textContent = line.cells[0].textContent;
      button.addEventListener("click", () => openStory(this.data.stories[row]));
      line.cells[0].replaceChildren(button);
    }
    return line;
  }

  copy() {
    this.find(".pager").hidden = false;
    copyPeople(this.data, this.rows, this.find("textarea"), this.status);
  }
}

export function setUpTable(holder) {
  const table = new ReportTable(holder);
  for (const control of holder.querySelectorAll(".tools > [hidden]")) control.hidden = false;
  table.headers.forEach((header, column) => {
    header.addEventListener("click", () => table.sortBy(column));
  });
  table.find(".tools").addEventListener("input", () => table.refresh());
  table.find(".previous").addEventListener("click", () => table.turn(-1));
  table.find(".next").addEventListener("click", () => table.turn(1));
  table.find(".copy")?.addEventListener("click", () => table.copy());
  holder.querySelectorAll("a[download$='.gz']").forEach(unpackOnClick);
  table.refresh();
  table.find(".pager").hidden = table.rows.length <= table.data.page;
}
