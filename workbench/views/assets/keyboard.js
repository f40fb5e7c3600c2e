// Keyboard access inside a notebook: lists with one tab stop, menus, Enter and Escape.

const ARROW_STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 10, PageUp: -10 };
const TEXT_INPUT = "textarea, input:not([type=checkbox], [type=radio], [type=hidden])";

function listItems(list) {
  const items = [...list.querySelectorAll("[data-item]")];
  return items.filter((item) => item.closest("[data-list]") === list);
}

// Roving tabindex: of the `data-item` elements in a `data-list`, only one is a tab stop.
function updateTabStops(root) {
  for (const list of root.querySelectorAll("[data-list]")) {
    const items = listItems(list);
    const activeItem =
      items.find((item) => item.contains(document.activeElement)) ??
      items.find((item) => item.matches("[aria-selected=true], [aria-pressed=true]")) ??
      items.find((item) => item.getAttribute("tabindex") === "0") ??
      items[0];
    for (const item of items) item.setAttribute("tabindex", item === activeItem ? 0 : -1);
  }
}

function moveFocusInList(item, key) {
  const items = listItems(item.closest("[data-list]"));
  const index = { Home: 0, End: Infinity }[key] ?? items.indexOf(item) + ARROW_STEPS[key];
  items[Math.max(0, Math.min(index, items.length - 1))].focus();
}

function closeMenus(root, clickTarget) {
  for (const menu of root.querySelectorAll("details[data-menu][open]")) {
    const isUsed = menu.contains(clickTarget) && !clickTarget.closest("button");
    if (isUsed) continue;
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
}

function attachKeyboard(root, submitForm) {
  root.addEventListener("focusin", ({ target }) => {
    // Otherwise JupyterLab treats keys as commands, and "dd" on a button deletes the cell.
    target.dataset.lmSuppressShortcuts = "true";
    if (target.closest("[data-item]")) updateTabStops(root);
  });
  root.addEventListener("click", ({ target }) => closeMenus(root, target));
  root.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.isComposing || event.cancelBubble) return;
    if (key === "Escape") {
      if (target.matches(TEXT_INPUT) && target.hasAttribute("value")) acceptInput(target);
      closeMenus(root, null);
    } else if (target.matches("[data-item]") && (key in ARROW_STEPS || ["Home", "End"].includes(key))) {
      moveFocusInList(target, key);
    } else if (key === "Enter" && target.matches(TEXT_INPUT)) {
      // JupyterLab cancels the default action of Enter, so it is implemented here.
      if (target.matches("textarea")) return event.stopPropagation();
      if (target.form?.dataset.action) submitForm(target.form);
    } else if (target.matches("select")) {
      return event.stopPropagation();
    } else if (key === "Enter" || (key === " " && !target.matches("input, textarea"))) {
      target.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, shiftKey: event.shiftKey }));
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  });
}
