// The browser's half of the widget protocol: it paints the kernel's panels and sends actions.
//
// Attributes in a panel's HTML:
//   data-panel="name"        is filled with the panel of that name
//   data-key="id"            identifies an element among its siblings across repaints
//   data-action, data-arguments, data-keywords
//                            call a method on a click, or on a form's submission, whose named
//                            fields become keywords
//   data-repeatable          a double click acts twice; by default the second click is ignored
//   data-submit="change"     the form is also submitted when an edited field loses the focus
//   data-submit="input"      the form is submitted as the user types
//   data-clear               the field is emptied on submission, and refilled after an error
//   data-multiple            the checkboxes of this name are sent as a list of checked values
//   data-local               the element's children belong to the browser
//   data-list, data-item     arrow keys move the focus among the items
//   data-menu                a <details> that Escape or a click elsewhere closes

const SHELL_HTML = `
  <p class="wb-notice wb-connection" role="status" hidden></p>
  <div data-panel="status"></div>
  <div data-panel="root"></div>`;
const DISCONNECTED_MESSAGE =
  "The kernel is gone, so this view no longer responds. Run the cell again, and it offers your unsaved work back.";
const SLOW_MESSAGE = "Waiting for the kernel, which is busy or disconnected.";

function readData(element, name, defaultValue) {
  return name in element.dataset ? JSON.parse(element.dataset[name]) : defaultValue;
}

function readFields(inputs) {
  const fields = {};
  for (const input of inputs) {
    if ("multiple" in input.dataset) (fields[input.name] ??= []).push(...(input.checked ? [input.value] : []));
    else if (input.type === "checkbox") fields[input.name] = input.checked;
    else if (input.type !== "radio" || input.checked) fields[input.name] = input.value;
  }
  return fields;
}

class WidgetView {
  // Functions that run after every repaint.
  paintListeners = [];
  #model;
  #paintedHtml = new WeakMap();
  #unsentForms = new WeakSet();
  #isPointerDown = false;
  #isPainting = false;

  constructor(model, container, className) {
    this.#model = model;
    this.root = container.appendChild(document.createElement("div"));
    this.root.className = `wb wb-widget ${className} mathjax_ignore tex2jax_ignore`;
    this.root.innerHTML = SHELL_HTML;
    this.connection = new Connection(model, () => this.#updateConnectionStatus());
    model.on("change:_panels", () => this.paintPanels());
    model.on("change:_pending_panels", () => this.paintPanels());
    attachKeyboard(this.root, (form) => this.submitForm(form));
    this.#attachPointer();
    this.#attachForms();
  }

  findElement(selector) {
    return this.root.querySelector(selector);
  }

  findElements(selector) {
    return [...this.root.querySelectorAll(selector)];
  }

  // Call `listener(element, event)` for events on or inside an element that matches `selector`.
  addListener(type, selector, listener) {
    this.root.addEventListener(type, (event) => {
      const element = event.target.closest(selector);
      if (element && this.root.contains(element)) listener(element, event);
    });
  }

  sendRequest(action, args, keywords) {
    return this.connection.sendRequest(action, args, keywords);
  }

  paintPanels() {
    // Between mousedown and click, a repaint would put another element under the pointer.
    if (this.#isPointerDown) return;
    const focusedElement = this.root.contains(document.activeElement) ? document.activeElement : null;
    const focusAncestors = [];
    for (let node = focusedElement; node && node !== this.root; node = node.parentElement) {
      focusAncestors.push(node);
    }
    this.#isPainting = true;
    this.#paintNestedPanels(this.root);
    updateTabStops(this.root);
    if (focusedElement) this.#restoreFocus(focusAncestors);
    this.#isPainting = false;
    for (const listener of this.paintListeners) listener();
    this.#updateConnectionStatus();
  }

  async submitForm(form) {
    this.#unsentForms.delete(form);
    const inputs = [...form.elements].filter((input) => input.name && !input.matches("button"));
    const keywords = { ...readData(form, "keywords", {}), ...readFields(inputs) };
    const sentInputs = inputs.map((input) => ({ input, value: input.value, checked: input.checked }));
    const clearedInputs = inputs.filter((input) => "clear" in input.dataset);
    for (const input of clearedInputs) input.value = "";

    const request = [form.dataset.action, readData(form, "arguments", []), keywords];
    const reply = await (form.dataset.submit === "input"
      ? this.connection.sendLatestRequest(...request)
      : this.sendRequest(...request));
    if (!reply) return null;

    const canRefill = clearedInputs.every((input) => input.value === "");
    for (const { input, value, checked } of sentInputs) {
      if (clearedInputs.includes(input)) {
        if (reply.error && canRefill) input.value = value;
      } else if (input.value !== value || input.checked !== checked) {
        continue; // It was edited again while the request was in flight.
      } else if (reply.error && input.matches(TEXT_INPUT)) {
        // Rejected text stays for correction, and is marked as not applied.
        if (editedInputs.has(input) && input.hasAttribute("value")) input.ariaInvalid = "true";
      } else if (form.dataset.submit === "input" && input === document.activeElement && input.matches(TEXT_INPUT)) {
        editedInputs.delete(input);
      } else {
        acceptInput(input);
      }
    }
    return reply;
  }

  #paintNestedPanels(parent) {
    const panels = this.#model.get("_panels");
    const pendingNames = this.#model.get("_pending_panels");
    for (const panel of parent.querySelectorAll("[data-panel]")) {
      const html = panels[panel.dataset.panel] ?? "";
      panel.ariaBusy = String(pendingNames.includes(panel.dataset.panel));
      if (this.#paintedHtml.get(panel) === html) continue;
      this.#paintedHtml.set(panel, html);
      morphChildren(panel, parseHtml(html));
      this.#paintNestedPanels(panel);
    }
  }

  // If the focused element was removed or disabled, focus its nearest surviving ancestor.
  #restoreFocus([focusedElement, ...ancestors]) {
    if (focusedElement.isConnected && !focusedElement.disabled) {
      return focusedElement.focus({ preventScroll: true });
    }
    const ancestor = ancestors.find((node) => node.isConnected && node.checkVisibility()) ?? this.root;
    const target = ancestor.querySelector("[data-item][tabindex='0']") ?? ancestor;
    if (!target.hasAttribute("tabindex")) target.dataset.localAttributes ??= "tabindex";
    if (!target.hasAttribute("tabindex")) target.tabIndex = -1;
    target.focus({ preventScroll: true });
  }

  #updateConnectionStatus() {
    const { isBusy, isSlow, isDisconnected } = this.connection;
    const notice = this.findElement(".wb-connection");
    notice.textContent = isDisconnected ? DISCONNECTED_MESSAGE : isSlow ? SLOW_MESSAGE : "";
    notice.hidden = !notice.textContent;
    this.root.classList.toggle("wb-disconnected", isDisconnected);
    const hasPendingPanel = !isDisconnected && this.#model.get("_pending_panels").length > 0;
    this.root.ariaBusy = String(isBusy || hasPendingPanel);
    // Slow panels are requested one at a time and only when idle, so that actions go first.
    if (hasPendingPanel && !isBusy) this.sendRequest("render_pending_panel");
  }

  #attachPointer() {
    this.root.addEventListener("pointerdown", ({ button, target }) => {
      // A native drop-down list swallows the pointerup event.
      if (button !== 0 || target.closest("select, input[list]")) return;
      this.#isPointerDown = true;
      const controller = new AbortController();
      const resumePainting = () => {
        controller.abort();
        this.#isPointerDown = false;
        setTimeout(() => this.paintPanels()); // After the click event.
      };
      for (const type of ["pointerup", "pointercancel", "contextmenu"]) {
        window.addEventListener(type, resumePainting, { capture: true, signal: controller.signal });
      }
    });
    this.addListener("click", "[data-action], a[href], button, input, select, summary", (element, event) => {
      if (!element.matches("[data-action]:not(form)")) return;
      event.preventDefault();
      if (event.detail > 1 && !("repeatable" in element.dataset)) return;
      if (element.ariaDisabled === "true") return;
      this.sendRequest(element.dataset.action, readData(element, "arguments", []), readData(element, "keywords", {}));
    });
    this.addListener("click", "form button:not([type=button])", (_, event) => {
      if (event.detail > 1) event.preventDefault();
    });
  }

  #attachForms() {
    this.addListener("submit", "form", (form, event) => {
      event.preventDefault();
      if (form.dataset.action) this.submitForm(form);
    });
    this.addListener("input", "input, select, textarea", (input) => {
      editedInputs.add(input);
      const trigger = input.form?.dataset.submit;
      if (trigger === "input" || (trigger && !input.matches(TEXT_INPUT))) this.submitForm(input.form);
      else if (trigger) this.#unsentForms.add(input.form);
    });
    // The change event is unreliable here: its baseline is stale after an intercepted Enter.
    this.addListener("focusout", "input, textarea", ({ form }) => {
      if (!this.#isPainting && this.#unsentForms.has(form)) this.submitForm(form);
    });
  }
}

// Return an anywidget module. `setUpView(view)` adds listeners, and may return a cleanup function.
function defineWidget(className, setUpView = () => {}) {
  return {
    render({ model, el }) {
      const view = new WidgetView(model, el, className);
      const cleanUp = setUpView(view);
      view.paintPanels();
      return cleanUp;
    },
  };
}
