// A camera socket that reconnects by itself, and pairs each reply with the frame it answers.

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;
// A network that vanishes closes nothing, so long silence is the only sign of it. It must outlast
// the server's wait for a locked database.
const RESPONSE_TIMEOUT_MS = 30_000;
const CLOSE_FORBIDDEN = 4403;
const CLOSE_TOO_MANY_CONNECTIONS = 4429;

export class ReconnectingSocket {
  #url;
  #handlers;
  #socket = null;
  #sequenceNumber = 0;
  #unanswered = new Map();
  #retryMs = FIRST_RETRY_MS;
  #timer;

  /** handlers: onOpen(), onReply(reply, frame), onDisconnect(), onRejected({title, advice, signIn}). */
  constructor(path, handlers) {
    this.#url = new URL(path, location.href.replace(/^http/, "ws"));
    this.#handlers = handlers;
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  get framesInFlight() {
    return this.#unanswered.size;
  }

  get oldestFrameInFlight() {
    return this.#unanswered.values().next().value;
  }

  open() {
    this.close();
    this.#socket = new WebSocket(this.#url);
    this.#socket.onopen = () => this.#handlers.onOpen();
    this.#socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    this.#socket.onclose = (event) => this.#closed(event);
  }

  close() {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (this.#socket) {
      Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null });
      this.#socket.close();
    }
    this.#socket = null;
    this.#sequenceNumber = 0;
    this.#unanswered.clear();
  }

  /** frame comes back with the reply. */
  sendFrame(jpeg, frame) {
    if (!this.isOpen) return;
    this.#socket.send(jpeg);
    this.#unanswered.set(++this.#sequenceNumber, frame);
    if (this.#unanswered.size === 1) this.#awaitReply();
  }

  sendOption(option) {
    if (!this.isOpen) return;
    this.#socket.send(JSON.stringify(option));
    this.#sequenceNumber += 1;
  }

  #awaitReply() {
    clearTimeout(this.#timer);
    if (this.#unanswered.size) this.#timer = setTimeout(() => this.#closed({}), RESPONSE_TIMEOUT_MS);
  }

  #receive(reply) {
    const frame = this.#unanswered.get(reply.frame);
    // The server answers only the newest frame, so no reply to an earlier one will come.
    for (const position of this.#unanswered.keys()) {
      if (position <= reply.frame) this.#unanswered.delete(position);
    }
    this.#retryMs = FIRST_RETRY_MS;
    this.#awaitReply();
    if (frame) this.#handlers.onReply(reply, frame);
  }

  #closed({ code, reason }) {
    this.close();
    if (code === CLOSE_FORBIDDEN) return this.#refuseSignedOut();
    if (code === CLOSE_TOO_MANY_CONNECTIONS) {
      return this.#handlers.onRejected({ title: "Too many cameras", advice: reason });
    }
    this.#handlers.onDisconnect();
    // Jitter keeps a room of cameras from all coming back in the same instant.
    this.#timer = setTimeout(() => this.#retry(), this.#retryMs * (0.75 + Math.random() / 2));
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
  }

  async #retry() {
    const timer = this.#timer;
    // A browser hides why a handshake failed. The page has the socket's rules, and does tell.
    const page = await fetch(location.pathname, {
      method: "HEAD",
      redirect: "manual",
      signal: AbortSignal.timeout(LAST_RETRY_MS),
    }).catch(() => null);
    if (timer !== this.#timer) return;
    if (page?.type === "opaqueredirect") this.#refuseSignedOut();
    else this.open();
  }

  #refuseSignedOut() {
    const advice = "You are signed out, and this page is for people who are signed in.";
    this.#handlers.onRejected({ title: "Sign in to go on", advice, signIn: true });
  }
}
