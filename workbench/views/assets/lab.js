// The template lab's behavior in the browser, on top of protocol.js.
//
//   data-open-tab="name"   opens a tab of the editor without waiting for the kernel
//   data-grid, data-row    one row is in the tab order, and the up and down arrows change rows
//   data-scroll-key        the element scrolls to its top when this value changes

const ROW_CONTROL = "input, textarea, button";

function attachTabs(view) {
  let requestedTab = null;
  function showTab() {
    const tab = requestedTab ?? view.findElement("aside").dataset.tab;
    for (const button of view.findElements("[role=tab][data-open-tab]")) {
      button.ariaSelected = String(button.dataset.openTab === tab);
    }
    for (const section of view.findElements("[role=tabpanel]")) section.hidden = section.dataset.key !== tab;
    updateTabStops(view.root);
  }
  async function openTab(tab) {
    if (!view.findElement(`[role=tabpanel][data-key=${tab}]`).hidden) return;
    requestedTab = tab;
    showTab();
    if (await view.connection.sendLatestRequest("show_tab", [tab])) requestedTab = null;
  }
  view.paintListeners.push(showTab);
  view.addListener("click", "[data-open-tab]", (button) => openTab(button.dataset.openTab));
  return openTab;
}

function attachGrids(view) {
  const activeIndexes = new WeakMap();
  const listRows = (grid) => [...grid.querySelectorAll("[data-row]")];
  const listControls = (row) => [...row.querySelectorAll(ROW_CONTROL)];

  function updateGrid(grid) {
    const rows = listRows(grid);
    const focusedIndex = rows.findIndex((row) => row.contains(document.activeElement));
    const activeIndex = focusedIndex >= 0 ? focusedIndex : Math.min(activeIndexes.get(grid) ?? 0, rows.length - 1);
    activeIndexes.set(grid, Math.max(activeIndex, 0));
    rows.forEach((row, index) => {
      for (const control of listControls(row)) control.tabIndex = index === activeIndex ? 0 : -1;
    });
    // The focused row was removed, so the focus moves to the row that took its position.
    if (grid === document.activeElement && rows.length) {
      listControls(rows[activeIndex]).at(-1).focus({ preventScroll: true });
    }
  }
  view.paintListeners.push(() => view.findElements("[data-grid]").forEach(updateGrid));
  view.addListener("focusin", "[data-row]", (row) => updateGrid(row.closest("[data-grid]")));
  view.addListener("keydown", "[data-row]", (row, event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.target.matches("textarea")) return;
    const rows = listRows(row.closest("[data-grid]"));
    const nextRow = rows[rows.indexOf(row) + step];
    if (nextRow) listControls(nextRow)[listControls(row).indexOf(event.target)].focus();
    event.preventDefault();
    event.stopPropagation();
  });
}

function attachScrollResets(view) {
  const scrollKeys = new WeakMap();
  view.paintListeners.push(() => {
    for (const element of view.findElements("[data-scroll-key]")) {
      if (scrollKeys.get(element) !== element.dataset.scrollKey) element.scrollTop = 0;
      scrollKeys.set(element, element.dataset.scrollKey);
    }
  });
}

// Save waits for the edits in flight, and is refused while a field shows a rejected edit.
function attachSaving(view, openTab) {
  const submitForm = view.submitForm.bind(view);
  const rejectedForms = new WeakSet();
  let lastSubmission = null;

  function findRejectedForm() {
    return view
      .findElements("aside form")
      .find((form) => form.querySelector("[aria-invalid]") || (form.matches(".lab-rule:not([data-row])") && rejectedForms.has(form)));
  }
  async function submitAndRecord(form) {
    const reply = await submitForm(form);
    if (reply?.error) rejectedForms.add(form);
    else rejectedForms.delete(form);
    return reply;
  }
  async function saveTemplate(form) {
    await lastSubmission;
    const rejectedForm = findRejectedForm();
    if (!rejectedForm) {
      const reply = await submitForm(form);
      view.findElement(".wb-notice [data-key=dismiss]:not(.lab-icon)")?.focus(); // A question.
      return reply;
    }
    const tabChange = openTab(rejectedForm.closest("[role=tabpanel]").dataset.key);
    rejectedForm.querySelector("textarea, [aria-invalid]").focus();
    await tabChange;
    return submitAndRecord(rejectedForm); // This shows its error again.
  }
  view.submitForm = (form) => {
    if (form.matches(".lab-save")) return saveTemplate(form);
    return (lastSubmission = submitAndRecord(form));
  };
  view.addListener("input", "form", (form) => rejectedForms.delete(form));
}

function attachEntryForm(view, openTab) {
  const listId = `wb-lab-categories-${crypto.getRandomValues(new Uint32Array(1))}`;
  view.paintListeners.push(() => {
    view.findElement("datalist").id = listId;
    for (const input of view.findElements("[data-categories]")) input.setAttribute("list", listId);
  });
  // The new entry is painted at the top of the list.
  const submitForm = view.submitForm.bind(view);
  view.submitForm = (form) => {
    if (form.matches(".lab-add-name")) view.findElement("[data-panel=entries] [data-grid]").scrollTop = 0;
    return submitForm(form);
  };
  view.addListener("click", "article p", (_, { target }) => {
    const words = String(getSelection()).trim() || target.closest("mark")?.textContent;
    if (!words) return;
    openTab("namelist");
    const { category, value } = view.findElement(".lab-add-name").elements;
    value.value = words.replace(/\s+/g, " ");
    (category.value ? value : category).focus({ preventScroll: true });
  });
}

function attachSuggestions(view) {
  function updateSelection() {
    const checkboxes = view.findElements("[name=suggestion]");
    const selectedCount = checkboxes.filter((checkbox) => checkbox.checked).length;
    const selectAll = view.findElement("[data-select-all]");
    selectAll.checked = selectedCount > 0 && selectedCount === checkboxes.length;
    selectAll.indeterminate = selectedCount > 0 && !selectAll.checked;
    view.findElement(".lab-accept .wb-primary").textContent = `Add ${selectedCount || ""} selected`;
  }
  view.paintListeners.push(updateSelection);
  view.addListener("input", "[name=suggestion]", updateSelection);
  view.addListener("input", "[data-select-all]", ({ checked }) => {
    for (const checkbox of view.findElements("[name=suggestion]")) {
      checkbox.checked = checked;
      editedInputs.add(checkbox);
    }
    updateSelection();
  });
  view.addListener("click", "[data-accept]", async (button, event) => {
    if (event.detail > 1) return;
    const { category } = button.form.elements;
    const keywords = readData(button.form, "keywords", {});
    const { error } = await view.sendRequest("accept", [button.dataset.accept, category.value], keywords);
    if (error && !category.value) category.focus();
  });
}

function attachPassages(view) {
  view.addListener("click", "[data-expand]", (button) => {
    button.closest("article").dataset.expanded = "";
    button.closest("[role=region]").focus({ preventScroll: true });
  });
  view.addListener("mouseover", "article mark", (mark) => {
    view.findElement(".lab-inspector").textContent = mark.title;
  });
  view.addListener("click", "[data-keep-example]", async (button, event) => {
    if (event.detail > 1) return;
    await view.submitForm(button.form); // The last keystrokes may not have been sent yet.
    view.sendRequest("keep_example");
  });
  view.addListener("input", "[name=containing]", (input) => {
    if (!input.value) view.submitForm(input.form);
  });
}

export default defineWidget("lab", (view) => {
  const openTab = attachTabs(view);
  attachGrids(view);
  attachScrollResets(view);
  attachSaving(view, openTab);
  attachEntryForm(view, openTab);
  attachSuggestions(view);
  attachPassages(view);
  // The editor's text areas hold one line that wraps, so Enter submits them.
  view.addListener("keydown", "aside textarea:not([data-multiline])", (textarea, event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    view.submitForm(textarea.form);
  });
  view.addListener("click", "[data-copy]", () => {
    navigator.clipboard?.writeText(view.findElement(".lab-menu pre").textContent);
  });
});
