// Making the elements of a picture. Text is only ever set as text.

export function drawn(parent, name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  parent.append(element);
  return element;
}

/** One unit is one pixel of `holder`, so that text keeps its size on a phone. */
export function canvasIn(holder, height, label) {
  const width = holder.clientWidth;
  const viewBox = `0 0 ${width} ${height}`;
  return { width, svg: drawn(holder, "svg", { viewBox, role: "img", "aria-label": label }) };
}
