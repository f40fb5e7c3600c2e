// Hit testing, zoom, pan and node dragging for the SVG of graph.html.
//
// Zoom moves the nodes apart without scaling them, so labels stay 12 px and crowded edges separate.

const EDGE_HIT_DISTANCE = 8;
const MIDPOINT_HIT_DISTANCE = 2; // Here an edge takes priority over a label or a crossing edge.
const DRAG_THRESHOLD = 4;
const ZOOM_STEP = 1.4;
const MAX_SCALE = 12;
const MIN_INITIAL_SCALE = 0.9; // Below this, labels overlap, so the graph is cropped instead.
const SCROLL_GESTURE_MILLISECONDS = 400;

function measureSegmentDistance(point, start, end) {
  const [dx, dy] = [end.x - start.x, end.y - start.y];
  const projection = ((point.x - start.x) * dx + (point.y - start.y) * dy) / (dx * dx + dy * dy || 1);
  const fraction = Math.max(0, Math.min(1, projection));
  return Math.hypot(point.x - start.x - fraction * dx, point.y - start.y - fraction * dy);
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value.toFixed(1));
}

class InteractiveGraph {
  #scale = 1;
  #offset = { x: 0, y: 0 };
  #isClickSuppressed = false;
  #lastScrollTime = -Infinity;
  #controller = new AbortController();

  constructor(figure) {
    this.figure = figure;
    this.svg = figure.querySelector(".wb-graph");
    this.layoutSize = { width: this.svg.viewBox.baseVal.width, height: this.svg.viewBox.baseVal.height };
    this.nodes = [...this.svg.querySelectorAll(".wb-node")].map((element) => {
      const [circle, label] = [element.querySelector("circle"), element.querySelector("text")];
      const [x, y, radius] = ["cx", "cy", "r"].map((name) => Number(circle.getAttribute(name)));
      return { element, circle, label, name: JSON.parse(element.dataset.name), x, y, radius };
    });
    const nodesByName = new Map(this.nodes.map((node) => [node.name, node]));
    this.edges = [...this.svg.querySelectorAll(".wb-edge")].map((element) => {
      const ends = JSON.parse(element.dataset.ends).map((name) => nodesByName.get(name));
      return { element, ends, line: element.querySelector("line") };
    });
    this.svg.removeAttribute("viewBox"); // From here on, a unit is a pixel.
    this.#attachListeners();
    const observer = new ResizeObserver(() => this.fitToFrame(MIN_INITIAL_SCALE));
    observer.observe(this.svg.parentElement);
    this.#controller.signal.addEventListener("abort", () => observer.disconnect());
    this.fitToFrame(MIN_INITIAL_SCALE);
  }

  detachListeners() {
    this.#controller.abort();
  }

  markSelection(isSelected) {
    for (const { element } of [...this.nodes, ...this.edges]) {
      element.classList.toggle("wb-selected", isSelected(element));
    }
  }

  fitToFrame(minScale = 0) {
    const frame = this.svg.getBoundingClientRect();
    this.#scale = Math.max(this.#computeFitScale(), minScale);
    this.#offset = {
      x: (frame.width - this.#scale * this.layoutSize.width) / 2,
      y: (frame.height - this.#scale * this.layoutSize.height) / 2,
    };
    this.#drawGraph();
  }

  zoomBy(factor, anchor) {
    const frame = this.svg.getBoundingClientRect();
    const { x, y } = anchor ?? { x: frame.width / 2, y: frame.height / 2 };
    const scale = Math.min(this.#scale * factor, MAX_SCALE);
    if (scale <= this.#computeFitScale()) return this.fitToFrame();
    const ratio = scale / this.#scale;
    this.#offset = { x: x - (x - this.#offset.x) * ratio, y: y - (y - this.#offset.y) * ratio };
    this.#scale = scale;
    this.#drawGraph();
  }

  // Return the node under the pointer, by its circle or label, or else the nearest edge.
  findItem(event) {
    const point = this.#getPointerPosition(event);
    const circleNode = this.nodes.find((node) => {
      const center = this.#toScreen(node);
      return Math.hypot(center.x - point.x, center.y - point.y) <= node.radius + 1;
    });
    if (circleNode) return circleNode;
    const measureMidpointDistance = (start, end) =>
      Math.hypot((start.x + end.x) / 2 - point.x, (start.y + end.y) / 2 - point.y);
    return (
      this.#findNearestEdge(measureMidpointDistance, MIDPOINT_HIT_DISTANCE) ??
      this.nodes.find((node) => node.label === event.target) ??
      this.#findNearestEdge((start, end) => measureSegmentDistance(point, start, end), EDGE_HIT_DISTANCE)
    );
  }

  #findNearestEdge(measureDistance, maxDistance) {
    let [nearestEdge, nearestDistance] = [null, maxDistance];
    for (const edge of this.edges) {
      const distance = measureDistance(...edge.ends.map((node) => this.#toScreen(node)));
      if (distance < nearestDistance) [nearestEdge, nearestDistance] = [edge, distance];
    }
    return nearestEdge;
  }

  #computeFitScale() {
    const frame = this.svg.getBoundingClientRect();
    return Math.min(frame.width / this.layoutSize.width, frame.height / this.layoutSize.height);
  }

  #toScreen({ x, y }) {
    return { x: x * this.#scale + this.#offset.x, y: y * this.#scale + this.#offset.y };
  }

  #getPointerPosition({ clientX, clientY }) {
    const frame = this.svg.getBoundingClientRect();
    return { x: clientX - frame.left, y: clientY - frame.top };
  }

  #drawGraph() {
    for (const node of this.nodes) {
      const { x, y } = this.#toScreen(node);
      setAttributes(node.circle, { cx: x, cy: y });
      setAttributes(node.label, { x, y });
    }
    for (const { ends, line } of this.edges) {
      const [start, end] = ends.map((node) => this.#toScreen(node));
      setAttributes(line, { x1: start.x, y1: start.y, x2: end.x, y2: end.y });
    }
  }

  // Name `item` in the readout and, if it is a node, dim all but its neighbors.
  #emphasizeItem(item) {
    const incidentEdges = this.edges.filter((edge) => edge.ends.includes(item));
    const neighborhood = new Set([item, ...incidentEdges, ...incidentEdges.flatMap((edge) => edge.ends)]);
    for (const other of [...this.nodes, ...this.edges]) {
      other.element.classList.toggle("wb-hovered", other === item);
      other.element.classList.toggle("wb-dimmed", Boolean(item?.circle) && !neighborhood.has(other));
    }
    this.svg.parentElement.style.cursor = item ? "pointer" : "";
    this.figure.querySelector(".wb-readout").textContent = item?.element.ariaLabel ?? "";
  }

  #startDrag(downEvent) {
    const item = this.findItem(downEvent);
    const position = item?.circle ? item : this.#offset;
    const divisor = item?.circle ? this.#scale : 1;
    const origin = { x: position.x, y: position.y };
    const dragController = new AbortController();
    const options = { signal: AbortSignal.any([dragController.signal, this.#controller.signal]) };
    this.#isClickSuppressed = false;
    addEventListener("pointermove", ({ clientX, clientY }) => {
      const [dx, dy] = [clientX - downEvent.clientX, clientY - downEvent.clientY];
      this.#isClickSuppressed ||= Math.hypot(dx, dy) > DRAG_THRESHOLD;
      if (!this.#isClickSuppressed) return;
      Object.assign(position, { x: origin.x + dx / divisor, y: origin.y + dy / divisor });
      this.#drawGraph();
    }, options);
    addEventListener("pointerup", () => dragController.abort(), options);
    addEventListener("pointercancel", () => dragController.abort(), options);
  }

  // Deliver a pointer's click to the nearest item, rather than to the topmost element.
  #redirectClick(event) {
    if (!event.isTrusted || event.detail === 0) return;
    event.preventDefault();
    event.stopPropagation();
    const element = this.#isClickSuppressed ? null : this.findItem(event)?.element;
    element?.dispatchEvent(new MouseEvent(event.type, { bubbles: true, cancelable: true, detail: event.detail }));
  }

  // The wheel zooms, unless the page is already scrolling or the graph is fully zoomed out.
  #handleWheel(event) {
    const isScrolling = event.timeStamp - this.#lastScrollTime < SCROLL_GESTURE_MILLISECONDS;
    const isZoomedOut = event.deltaY > 0 && this.#scale <= this.#computeFitScale();
    if (!this.svg.contains(event.target) || (!event.ctrlKey && (isScrolling || isZoomedOut))) {
      this.#lastScrollTime = event.timeStamp;
    } else {
      event.preventDefault();
      this.zoomBy(ZOOM_STEP ** Math.max(-1, Math.min(1, -event.deltaY / 100)), this.#getPointerPosition(event));
    }
  }

  #handleFocus(element) {
    const item = [...this.nodes, ...this.edges].find((candidate) => candidate.element === element);
    if (!item || !element.matches(":focus-visible")) return;
    this.#emphasizeItem(item);
    const frame = this.svg.getBoundingClientRect();
    const { x, y } = this.#toScreen(item.ends?.[0] ?? item);
    if (x > 0 && y > 0 && x < frame.width && y < frame.height) return;
    this.#offset = { x: this.#offset.x + frame.width / 2 - x, y: this.#offset.y + frame.height / 2 - y };
    this.#drawGraph();
  }

  #attachListeners() {
    const commands = {
      "zoom-in": () => this.zoomBy(ZOOM_STEP),
      "zoom-out": () => this.zoomBy(1 / ZOOM_STEP),
      fit: () => this.fitToFrame(),
      svg: () => downloadSvg(this.figure),
      png: () => downloadPng(this.figure),
    };
    const frame = this.svg.parentElement;
    const listeners = [
      [this.figure, "click", ({ target }) => commands[target.dataset.graphCommand]?.()],
      [frame, "click", (event) => this.#redirectClick(event)],
      [frame, "dblclick", (event) => this.#redirectClick(event)],
      [frame, "dragstart", (event) => event.preventDefault()],
      [frame, "pointerdown", (event) => event.button === 0 && this.#startDrag(event)],
      [frame, "pointermove", (event) => event.buttons || this.#emphasizeItem(this.findItem(event))],
      [frame, "pointerleave", () => this.#emphasizeItem(null)],
      [frame, "focusin", ({ target }) => this.#handleFocus(target)],
      [frame, "focusout", () => this.#emphasizeItem(null)],
      [document.body, "wheel", (event) => this.#handleWheel(event)],
    ];
    for (const [target, type, listener] of listeners) {
      target.addEventListener(type, listener, { capture: true, passive: false, signal: this.#controller.signal });
    }
  }
}
