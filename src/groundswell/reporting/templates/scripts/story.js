// One item of many, opened from its row.

import { drawChart } from "./chart.js";
import { drawTree } from "./tree.js";

const STORY_PARTS = {
  curve: (holder, series) => drawChart(holder, series, "People so far"),
  forecast: (holder, series) => drawChart(holder, series, "Further people"),
  tree: drawTree,
};

export function openStory(story) {
  const dialog = document.getElementById("story");
  dialog.querySelector("h2").textContent = story.title;
  dialog.querySelector(".about").textContent = story.about;
  dialog.showModal(); // before the drawing, which needs the widths
  for (const [name, draw] of Object.entries(STORY_PARTS)) {
    const figure = dialog.querySelector(`.${name}`);
    const holder = figure.querySelector("div");
    holder.replaceChildren();
    figure.hidden = !story[name];
    if (!story[name]) continue;
    figure.querySelector("figcaption").textContent = story[name].caption;
    draw(holder, story[name]);
  }
}
