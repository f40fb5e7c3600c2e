// Make the report's graph interactive. Without this script, its links still open their sections.

for (const figure of document.querySelectorAll(".wb-figure")) {
  const graph = new InteractiveGraph(figure);
  const markTarget = () => graph.markSelection((link) => link.getAttribute("href") === location.hash);
  addEventListener("hashchange", markTarget);
  markTarget();
}
