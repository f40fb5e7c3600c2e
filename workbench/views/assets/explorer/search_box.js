// The type-ahead search. The chosen attribute becomes a chip or, after "Merge into…", the target.

class SearchBox {
  // The attribute that is being merged, or null.
  mergedName = null;
  #view;
  // The text that the visible options belong to.
  #listedText = null;

  constructor(view) {
    this.#view = view;
    view.addListener("input", "[name=search]", () => this.#requestSuggestions());
    view.addListener("focusout", "[name=search]", () => this.#setListVisible(false));
    view.addListener("mousedown", "[role=listbox]", (_, event) => event.preventDefault());
    view.addListener("click", "[role=option]", (option) => this.acceptName(readData(option, "name")));
    view.addListener("click", "[data-merge]", (button) => this.#startMerge(readData(button, "merge")));
    // In the capture phase, so that these run before the protocol's own listeners.
    view.root.addEventListener("keydown", (event) => this.#handleKey(event), true);
    view.root.addEventListener("click", (event) => this.#handleMergeClick(event), true);
  }

  get #input() {
    return this.#view.findElement("[name=search]");
  }

  get #list() {
    return this.#view.findElement("[role=listbox]");
  }

  acceptName(name) {
    if (this.mergedName) this.#view.sendRequest("merge", [this.mergedName, name]);
    else this.#view.sendRequest("add", [name]);
    this.#resetInput();
  }

  #resetInput() {
    this.#input.value = "";
    this.#setListVisible(false);
    this.#setMergedName(null);
  }

  #setMergedName(name) {
    this.mergedName = name;
    this.#view.findElement(".wb-merge-prompt").textContent = name ? `Merge ${name} into` : "";
  }

  #setListVisible(isVisible) {
    this.#list.hidden = !isVisible;
    this.#input.ariaExpanded = String(isVisible);
  }

  #startMerge(name) {
    this.#resetInput();
    this.#setMergedName(name);
    this.#input.focus();
    this.#requestSuggestions();
  }

  // During a merge, a click on a node or a row with one attribute chooses it as the target.
  #handleMergeClick(event) {
    const link = this.mergedName && event.target.closest("[data-action]");
    // The graph redirects a pointer's click to the nearest item, as an untrusted event.
    if (!link || (event.isTrusted && link.closest(".wb-graph"))) return;
    const names = link.matches(".wb-node") ? [readData(link, "name")] : readData(link, "arguments", []);
    if (!link.matches(".wb-node, .wb-row-link:has(.wb-name:only-child)")) return this.#resetInput();
    event.stopPropagation();
    this.acceptName(names.at(-1));
  }

  async #requestSuggestions() {
    const [text, mergedName] = [this.#input.value, this.mergedName];
    if (!text.trim() && !mergedName) return this.#setListVisible(false);
    const reply = await this.#view.connection.sendLatestRequest("_render_suggestions", [text, mergedName]);
    const isCurrent = this.#input.value === text && this.mergedName === mergedName;
    if (!reply?.value || !isCurrent || document.activeElement !== this.#input) return;
    this.#list.innerHTML = reply.value;
    this.#listedText = text;
    this.#setListVisible(true);
  }

  #handleKey(event) {
    if (event.key === "Escape" && this.mergedName) return this.#resetInput();
    if (event.target !== this.#input || event.isComposing) return;
    const text = this.#input.value;
    const isListCurrent = !this.#list.hidden && this.#listedText === text;
    const options = isListCurrent ? [...this.#list.querySelectorAll("[role=option]")] : [];
    const index = options.findIndex((option) => option.ariaSelected === "true");
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && options.length) {
      event.preventDefault();
      const nextOption = options.at((index + step) % options.length);
      for (const option of options) option.ariaSelected = String(option === nextOption);
      nextOption.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && options.length) {
      this.acceptName(readData(options[index], "name"));
    } else if (event.key === "Enter" && text.trim()) {
      // The kernel takes the first suggestion, so that the user can type on without waiting.
      this.#view.sendRequest("_accept_search", [text, this.mergedName]);
      this.#resetInput();
    } else if (event.key === "Escape") {
      this.#setListVisible(false);
    }
  }
}
