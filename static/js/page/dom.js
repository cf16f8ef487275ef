export const $ = (selector) => document.querySelector(selector);
export const root = document.documentElement;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (label, onclick, properties = {}) =>
  element("button", { type: "button", onclick, ...properties }, label);

/** The innermost element under an event that matches `selector`, looking through shadow trees. */
export const hit = (event, selector) => event.composedPath().find((node) => node.matches?.(selector));

/** All in `tree` that match `selector`, in order, looking through shadow trees. */
export const within = (tree, selector) =>
  [...tree.querySelectorAll("*")].flatMap((node) => (node.shadowRoot ? within(node.shadowRoot, selector) : node.matches(selector) ? [node] : []));

/** A small value kept by the browser, apart from other copies of the site. Where storage is refused, none is kept. */
export function kept(storage, name) {
  const key = `limner:${new URL(".", location.href).pathname}:${name}`;
  const attempt = (use) => {
    try {
      return use(window[storage]);
    } catch {
      return null;
    }
  };
  return {
    key,
    get: () => attempt((store) => JSON.parse(store.getItem(key))),
    set: (value) => attempt((store) => (value === null ? store.removeItem(key) : store.setItem(key, JSON.stringify(value)))),
  };
}
