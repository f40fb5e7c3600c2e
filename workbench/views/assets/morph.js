// Patch a panel in place, so that the focus, scroll positions and typed text survive a repaint.

// The inputs that the user has changed, and whose value the kernel has not accepted yet.
const editedInputs = new WeakSet();

// These attributes belong to the browser, as do those that `data-local-attributes` lists.
const LOCAL_ATTRIBUTES = ["open", "aria-busy", "aria-invalid", "data-lm-suppress-shortcuts"];

function parseHtml(html) {
  return Object.assign(document.createElement("template"), { innerHTML: html }).content;
}

// Nodes with the same identity are matched in document order.
function getNodeIdentity(node) {
  const key = node.dataset?.key ?? node.dataset?.panel ?? node.getAttribute?.("name");
  return `${node.nodeName} ${key ?? ""}`;
}

function morphChildren(parent, newParent) {
  const candidates = Map.groupBy(parent.childNodes, getNodeIdentity);
  const children = [...newParent.childNodes].map((newChild) => {
    const child = candidates.get(getNodeIdentity(newChild))?.shift();
    if (child) morphNode(child, newChild);
    return child ?? newChild;
  });
  for (const unmatched of [...candidates.values()].flat()) unmatched.remove();

  // Moving an element blurs it, so the other children are arranged around the focused one.
  let cursor = parent.firstChild;
  for (const child of children) {
    if (child === cursor || child.contains(document.activeElement)) cursor = child.nextSibling;
    else parent.insertBefore(child, cursor);
  }
}

function morphNode(node, newNode) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== newNode.nodeValue) node.nodeValue = newNode.nodeValue;
    return;
  }
  const localNames = [...LOCAL_ATTRIBUTES, ...(newNode.dataset.localAttributes?.split(" ") ?? [])];
  if (newNode.hasAttribute("data-item")) localNames.push("tabindex");
  for (const name of new Set([...node.getAttributeNames(), ...newNode.getAttributeNames()])) {
    const value = newNode.getAttribute(name);
    if (localNames.includes(name) || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  if (!node.matches("[data-panel], [data-local]")) morphChildren(node, newNode);
  if (node.matches("input, select, textarea") && !editedInputs.has(node)) syncInput(node);
}

// Show the value that the kernel rendered. A control that was rendered without one is unchanged.
function syncInput(input) {
  if (input.matches("select")) {
    input.value = input.querySelector("[selected]")?.value ?? input.value;
  } else if (input.matches("[type=checkbox], [type=radio]")) {
    input.checked = input.defaultChecked;
  } else if (input.matches("[value], textarea") && input.value !== input.defaultValue) {
    input.value = input.defaultValue;
  }
}

function acceptInput(input) {
  editedInputs.delete(input);
  input.removeAttribute("aria-invalid");
  syncInput(input);
}
