// Scrolls a page to its end, so that it loads what it shows only then. It shares the world of world.js.

// screensPerSweep is how many screens before the end a sweep passes one by one. A jump to the very end would miss the
// end of a list that a tall footer follows.
const screensPerSweep = 10;
const maxSweeps = 40, maxBoxes = 8, minBoxHeight = 100;

let sweeps = 0, sweeping = false, sweptSize = "";

const position = (box) => read(Element, "scrollTop", box);
const height = (box) => read(Element, "clientHeight", box);
const lastPosition = (box) => read(Element, "scrollHeight", box) - height(box);
const hasMore = (box) => lastPosition(box) - position(box) > 1;

// Observers and scroll events run once a frame. The timer stands in if the tab draws none.
const nextFrame = () => new Promise((done) => {
  requestAnimationFrame(() => setTimeout(done));
  setTimeout(done, 100);
});

// boxes returns the page and its largest scrolling containers, if they are not at their ends.
function boxes() {
  const page = document.scrollingElement, found = [];
  walk((node) => {
    if (!(node instanceof Element) || node === page || height(node) < minBoxHeight || !hasMore(node)) return;
    if (["auto", "scroll"].includes(getComputedStyle(node).overflowY)) found.push(node);
  });
  const area = (box) => height(box) * read(Element, "clientWidth", box);
  found.sort((a, b) => area(b) - area(a));
  return [page, ...found.slice(0, maxBoxes)].filter((box) => box instanceof Element && hasMore(box));
}

async function sweep(box) {
  const end = lastPosition(box), screen = Math.max(height(box), minBoxHeight);
  for (let top = Math.max(position(box), end - screensPerSweep * screen); top < end; ) {
    top += screen;
    Element.prototype.scrollTo.call(box, { top, behavior: "instant" });
    await nextFrame();
  }
}

// scrollOn starts a sweep if the DOM has changed since the last. It reports whether one is under way.
function scrollOn(size) {
  if (sweeping || size === sweptSize || sweeps >= maxSweeps) return sweeping;
  sweptSize = size;
  const all = boxes();
  if (all.length) {
    sweeps++;
    sweeping = true;
    Promise.allSettled(all.map(sweep)).then(() => (sweeping = false));
  }
  return sweeping;
}

// progress returns the size of the DOM, and scrolls on if it may.
function progress(mayScroll) {
  const size = domSize();
  return { size, scrolling: mayScroll && size !== "" && scrollOn(size) };
}
