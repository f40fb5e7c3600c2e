// The graph as a standalone SVG or PNG file: as arranged, uncropped, with its legend, on white.

const EXPORT_MARGIN = 16;
const LEGEND_LINE_HEIGHT = 18;
const PNG_SCALE = 3;

function createSvgElement(name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return element;
}

function buildStandaloneSvg(figure) {
  const svg = figure.querySelector(".wb-graph");
  const bounds = svg.getBBox();
  const [left, top] = [bounds.x - EXPORT_MARGIN, bounds.y - EXPORT_MARGIN];
  const width = Math.ceil(Math.max(bounds.width, 240) + 2 * EXPORT_MARGIN);
  const shapes = [...svg.querySelectorAll("line, circle, text")].map((shape) => shape.cloneNode(true));

  let [x, y] = [bounds.x, bounds.y + bounds.height + 1.5 * LEGEND_LINE_HEIGHT];
  for (const entry of figure.querySelectorAll(".wb-legend [data-color]")) {
    const entryWidth = entry.offsetWidth + 16;
    if (x > bounds.x && x + entryWidth > left + width) [x, y] = [bounds.x, y + LEGEND_LINE_HEIGHT];
    shapes.push(
      createSvgElement("circle", { cx: x + 4, cy: y - 4, r: 4.5, fill: entry.dataset.color }),
      createSvgElement("text", { x: x + 13, y, fill: "#5f6975", "text-anchor": "start" }, entry.textContent.trim()),
    );
    x += entryWidth;
  }

  const height = Math.ceil(y - top + EXPORT_MARGIN);
  const root = createSvgElement("svg", { width, height, viewBox: `${left} ${top} ${width} ${height}` });
  for (const name of ["font-family", "font-size", "text-anchor"]) root.setAttribute(name, svg.getAttribute(name));
  root.append(createSvgElement("rect", { x: left, y: top, width, height, fill: "#fff" }), ...shapes);
  return { markup: new XMLSerializer().serializeToString(root), width, height };
}

function downloadSvg(figure) {
  saveFile("graph.svg", new Blob([buildStandaloneSvg(figure).markup], { type: "image/svg+xml" }));
}

async function downloadPng(figure) {
  const { markup, width, height } = buildStandaloneSvg(figure);
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(markup)}` });
  await image.decode();
  // Browsers limit the size of a canvas, which a zoomed graph could exceed.
  const scale = Math.min(PNG_SCALE, 4096 / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.round(width * scale), Math.round(height * scale));
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  saveFile("graph.png", await canvas.convertToBlob());
}
