// The making of elements. Names from the program only ever become text nodes and titles.

/** @param {string} id */
const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const inputById = id => /** @type {HTMLInputElement} */ (byId(id));

/** @type {(tag: string, properties: object, ...children: (Node | string)[]) => HTMLElement} */
const element = (tag, properties, ...children) => {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
};

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
const text = (tag, className, ...children) => element(tag, { className }, ...children);

/** @type {(className: string, onclick: () => void, ...children: (Node | string)[]) => HTMLElement} */
const button = (className, onclick, ...children) => element("button", { className, onclick }, ...children);

/**
 * A row whose background is a bar of `part` in `all`.
 * @type {(label: Node, figure: string, part: number, all: number) => HTMLElement}
 */
const shareRow = (label, figure, part, all) => {
  const row = text("div", "share", label, text("span", "amount", figure));
  row.style.setProperty("--share", percent(part, all));
  return row;
};

/** Such as `file:line`. One click or tap selects all of it, and nothing else. @param {string} source */
const place = source => element("span", { className: "place", onclick: keepToItself }, source);
/** @param {Event} event */
function keepToItself(event) {
  event.stopPropagation();
}

/**
 * A name, which may be cut short, and its place, which never is.
 * @type {(name: string, source: string, onclick?: () => void) => HTMLElement}
 */
const namedPlace = (name, source, onclick) => text("span", "named code",
  element(onclick ? "button" : "span", { className: "name", title: name, onclick }, name), source && place(source));

/**
 * Fills `parent` with a button for each choice, of which one is pressed.
 * @template {keyof View} K
 * @param {HTMLElement} parent @param {K} key @param {[View[K], string][]} options @param {Partial<View>} [alsoChanged]
 */
function addSwitch(parent, key, options, alsoChanged) {
  for (const [value, label] of options) {
    const choice = button("", () => changeView({ [key]: value, ...alsoChanged }), label);
    watch([key], () => { choice.ariaPressed = String(view[key] === value); });
    parent.append(choice);
  }
}

/** A link to a frame. @type {(frame: number, label: string) => HTMLElement} */
const frameLink = (frame, label) => element("button", {
  className: "link", title: `Show frame ${whole(frame)}`,
  onclick: () => {
    chooseFrame(frame);
    byId("frame").scrollIntoView({ block: "nearest" });
  },
}, label);
