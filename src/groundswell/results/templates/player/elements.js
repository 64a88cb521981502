// Making elements. Strings become text, so an id can never turn into markup.

const SVG = "http://www.w3.org/2000/svg";

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS(SVG, tag), attributes, children);
}

export function button(attributes, text, action) {
  const element = html("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", action);
  return element;
}

export function grouped(number) {
  return number.toLocaleString("en");
}

// Where a pointer is, in the units of the picture.
export function pointIn(picture, event) {
  const onScreen = new DOMPoint(event.clientX, event.clientY);
  return onScreen.matrixTransform(picture.getScreenCTM().inverse());
}
