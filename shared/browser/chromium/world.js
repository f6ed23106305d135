// Runs before the page's scripts, which cannot see or change it.

const start = location.href;
let navigatedTo = "";

// Cancel navigations here. By the time their request is refused, they have already stopped the parser.
globalThis.navigation?.addEventListener("navigate", (event) => {
  if (event.destination.sameDocument) return;
  event.preventDefault();
  const byForm = event.formData || event.sourceElement instanceof HTMLFormElement;
  if (!byForm && event.downloadRequest === null) navigatedTo ||= event.destination.url;
});

// The page's own handlers must not hear of a submission either, since they may send the fields by other means.
addEventListener("submit", (event) => {
  event.preventDefault();
  event.stopImmediatePropagation();
}, true);

// A form's fields hide its properties of the same name, so these helpers use the prototypes.
const read = (type, name, node) => Reflect.get(type.prototype, name, node);
const append = (parent, node) => Node.prototype.appendChild.call(parent, node);

// shown returns the children of a node as a reader sees them.
function shown(node) {
  if (!(node instanceof Element)) return [];
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  return assigned.length ? assigned : read(Node, "childNodes", read(Element, "shadowRoot", node) ?? node);
}

// walk visits the nodes in order, without recursion. visit gets what it returned for the node's
// parent, and returns null to skip the children.
function walk(visit, top) {
  const stack = document.documentElement ? [[document.documentElement, top]] : [];
  while (stack.length) {
    const [node, parent] = stack.pop();
    const mine = visit(node, parent);
    const children = mine === null ? [] : shown(node);
    for (let i = children.length; i--; ) stack.push([children[i], mine]);
  }
}

// domSize counts nodes and characters, so it ignores attributes that animations set. It is "" until the page is parsed.
function domSize() {
  // readyState alone will not do: it is "interactive" before modules run, and a late document.write sets it back.
  const [timing] = performance.getEntriesByType("navigation");
  if (document.readyState !== "complete" && !timing?.domContentLoadedEventStart) return "";
  let nodes = 0, text = 0;
  walk((node) => {
    nodes++;
    if (node instanceof Text) text += node.length;
  });
  return `${nodes} ${text}`;
}

// snapshot returns the DOM as HTML, or none if it has over limit characters.
function snapshot(limit) {
  // Nothing loads or runs in this document.
  const inert = document.implementation.createHTMLDocument();
  const top = inert.createElement("div");
  walk((node, parent) => {
    if (node instanceof Element && Element.prototype.matches.call(node, 'noscript, meta[charset], meta[http-equiv="content-type" i]')) return null;
    if (node instanceof HTMLSlotElement) return parent;
    if (node instanceof CDATASection) return append(parent, inert.createTextNode(node.data));
    return append(parent, inert.importNode(node, node instanceof HTMLTemplateElement));
  }, top);

  const element = (name, attribute, value) => {
    const made = inert.createElement(name);
    made.setAttribute(attribute, value);
    return made;
  };
  const head = top.querySelector("head");
  // A router may have moved the address that relative links start from.
  if (new URL(".", start).href !== new URL(".", location.href).href && !top.querySelector("base[href]")) {
    head?.prepend(element("base", "href", location.href));
  }
  head?.prepend(element("meta", "charset", "utf-8"));
  const html = "<!DOCTYPE html>" + top.innerHTML;
  return { html: html.length > limit ? "" : html, navigatedTo: navigatedTo.slice(0, 8192) };
}
