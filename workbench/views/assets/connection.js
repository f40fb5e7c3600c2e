// Requests to the kernel, matched to their replies by id.

const SLOW_REPLY_MILLISECONDS = 8000;
const DISCONNECTED_STATUSES = ["restarting", "autorestarting", "terminating", "dead"];

class Connection {
  isDisconnected = false;
  isSlow = false;
  #model;
  #onChange;
  #resolvers = new Map();
  #channels = new Map();
  #slowTimer;

  // `onChange` is called whenever `isBusy`, `isSlow` or `isDisconnected` may have changed.
  constructor(model, onChange) {
    this.#model = model;
    this.#onChange = onChange;
    model.on("msg:custom", (reply, buffers) => this.#handleReply(reply, buffers));
    model.on("comm:close", () => this.#disconnect());
    const kernel = model.widget_manager?.kernel;
    kernel?.disposed?.connect(() => this.#disconnect());
    kernel?.statusChanged?.connect((_, status) => {
      if (DISCONNECTED_STATUSES.includes(status)) this.#disconnect();
    });
  }

  get isBusy() {
    return this.#resolvers.size > 0;
  }

  // Resolve to {error, value}. The kernel runs requests in order, and none is dropped.
  sendRequest(action, args = [], keywords = {}) {
    if (this.isDisconnected) return Promise.resolve({ error: "The kernel is gone." });
    // Replies reach every view of the widget, so an id must be unique among all of them.
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    const { promise, resolve } = Promise.withResolvers();
    if (!this.isBusy) this.#restartSlowTimer();
    this.#resolvers.set(id, resolve);
    this.#model.send({ id, action, arguments: args, keywords });
    this.#onChange();
    return promise;
  }

  // For requests sent as the user types. One per action is in flight at a time, and one that a
  // later call supersedes resolves to null.
  async sendLatestRequest(action, args = [], keywords = {}) {
    const channel = this.#channels.get(action) ?? { sequenceNumber: 0, reply: null };
    this.#channels.set(action, channel);
    const sequenceNumber = ++channel.sequenceNumber;
    await channel.reply;
    if (sequenceNumber !== channel.sequenceNumber) return null;
    const reply = await (channel.reply = this.sendRequest(action, args, keywords));
    return sequenceNumber === channel.sequenceNumber ? reply : null;
  }

  #handleReply(reply, buffers) {
    const resolve = this.#resolvers.get(reply.id);
    if (!resolve) return;
    this.#resolvers.delete(reply.id);
    if (reply.file_name) saveFile(reply.file_name, new Blob(buffers));
    this.#restartSlowTimer();
    this.#onChange();
    resolve(reply);
  }

  #restartSlowTimer() {
    clearTimeout(this.#slowTimer);
    this.isSlow = false;
    this.#slowTimer = setTimeout(() => {
      this.isSlow = this.isBusy;
      this.#onChange();
    }, SLOW_REPLY_MILLISECONDS);
  }

  #disconnect() {
    this.isDisconnected = true;
    for (const resolve of this.#resolvers.values()) resolve({ error: "The kernel is gone." });
    this.#resolvers.clear();
    this.#onChange();
  }
}
