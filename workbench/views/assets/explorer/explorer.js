// What the explorer adds to the protocol: the search box, the graph, and the selection's markers.

const CAPTION_HEIGHT = 58; // Pixels below the graph, for its legend and note.
const RESIZE_DELAY_MILLISECONDS = 100;

// The selection is marked here, so that a click does not render the table and graph again.
function markSelection(view) {
  const marker = view.findElement("[data-selection]");
  const { names, isBaseline } = marker ? readData(marker, "selection") : { names: [] };
  for (const link of view.findElements("[data-action=select]")) {
    const members = link.matches(".wb-node") ? [readData(link, "name")] : readData(link, "arguments");
    const isSameSide = readData(link, "keywords", { is_baseline: false }).is_baseline === isBaseline;
    const isWholeSet = !link.matches(".wb-row-link") || members.length === names.length;
    const isSelected = isSameSide && isWholeSet && members.every((name) => names.includes(name));
    link.classList.toggle("wb-selected", isSelected);
  }
}

function scrollToTarget(documentElement) {
  const target = documentElement.querySelector(".wb-target");
  if (target) documentElement.scrollTop = target.offsetTop - documentElement.clientHeight / 3;
}

// Report the graph panel's size, so that the kernel lays the graph out with labels at full size.
function createSizeObserver(view) {
  let [timer, reportedSize] = [null, ""];
  return new ResizeObserver((entries) => {
    const { width, height } = entries.at(-1).contentRect;
    clearTimeout(timer);
    timer = setTimeout(() => {
      const size = [Math.floor(width), Math.floor(height) - CAPTION_HEIGHT];
      // A widget that is scrolled out of the notebook's window has no size, and needs no layout.
      if (!view.root.offsetWidth || String(size) === reportedSize) return;
      reportedSize = String(size);
      view.sendRequest("_resize_graph", size);
    }, RESIZE_DELAY_MILLISECONDS);
  });
}

function setUpExplorer(view) {
  new SearchBox(view);
  const sizeObserver = createSizeObserver(view);
  let [graph, graphPanel, documentElement] = [null, null, null];

  view.paintListeners.push(() => {
    if (graphPanel !== (graphPanel = view.findElement("[data-panel=graph]"))) {
      sizeObserver.disconnect();
      if (graphPanel) sizeObserver.observe(graphPanel);
    }
    const svg = view.findElement(".wb-graph");
    if (svg !== (graph?.svg ?? null)) {
      graph?.detachListeners();
      graph = svg && new InteractiveGraph(svg.closest(".wb-figure"));
    }
    if (documentElement !== (documentElement = view.findElement(".wb-document")) && documentElement) {
      scrollToTarget(documentElement);
    }
    markSelection(view);
  });
  view.addListener("dblclick", "[data-action=select]", (link) => {
    view.sendRequest("choose", link.matches(".wb-node") ? [readData(link, "name")] : readData(link, "arguments"));
  });
  return () => {
    sizeObserver.disconnect();
    graph?.detachListeners();
  };
}

export default defineWidget("wb-explorer", setUpExplorer);
