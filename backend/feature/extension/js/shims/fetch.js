const { Buffer, TextDecoder, bytesOf } = shim("buffer");
const { Headers } = shim("headers");
const { ReadableStream, fromAsync } = shim("stream");

const streamOf = (bytes) =>
  new ReadableStream({ start: async (controller) => (controller.enqueue(await bytes), controller.close()) });

class Body {
  bodyUsed = false;

  constructor(body, headers) {
    this.headers = new Headers(headers);
    this.body = body ?? null;
    if (this.body === null || body instanceof ReadableStream) return;
    const binary = body instanceof ArrayBuffer || ArrayBuffer.isView(body);
    if (!binary && !this.headers.has("content-type")) {
      const form = typeof body === "object" && body instanceof URLSearchParams;
      this.headers.set("content-type", `${form ? "application/x-www-form-urlencoded" : "text/plain"};charset=UTF-8`);
    }
    this.body = streamOf(new Uint8Array(bytesOf(binary ? body : String(body))));
  }

  async arrayBuffer() {
    if (this.bodyUsed) throw new TypeError("Body is unusable: Body has already been read");
    this.bodyUsed = this.body !== null;
    return Buffer.concat(await fromAsync(this.body ?? [])).buffer;
  }

  async bytes() {
    return new Uint8Array(await this.arrayBuffer());
  }

  async text() {
    return new TextDecoder().decode(await this.arrayBuffer());
  }

  async json() {
    return JSON.parse(await this.text());
  }
}

class Request extends Body {
  constructor(input, init) {
    const from = input instanceof Request ? input : { url: String(input) };
    const option = (name) => init?.[name] ?? from[name];
    super(option("body"), option("headers"));
    if (!URL.canParse(from.url)) throw new TypeError(`Failed to parse URL from ${from.url}`);
    this.url = new URL(from.url).href;
    this.method = (option("method") ?? "GET").toUpperCase();
    this.redirect = option("redirect") ?? "follow";
    this.signal = option("signal");
  }
}

class Response extends Body {
  url = "";
  redirected = false;

  constructor(body, { status = 200, statusText = "", headers } = {}) {
    super(body, headers);
    Object.assign(this, { status, statusText, ok: status >= 200 && status < 300 });
  }

  clone() {
    const bytes = this.bytes();
    Object.assign(this, { body: streamOf(bytes), bodyUsed: false });
    return Object.assign(new Response(streamOf(bytes), this), { url: this.url });
  }

  static json(value, init) {
    const headers = new Headers(init?.headers);
    if (!headers.has("content-type")) headers.set("content-type", "application/json");
    return new Response(JSON.stringify(value), { ...init, headers });
  }
}

const fetch = (input, init) => send(input, init);

// With limits, the request may reach only a public address.
async function send(input, init, limits) {
  const request = new Request(input, init);
  const { url, method, redirect, signal, headers } = request;
  const sent = await request.bytes();
  signal?.throwIfAborted();
  if (!headers.has("accept")) headers.set("accept", "*/*");
  const exchange = native.fetch({ url, method, redirect, headers: [...headers], public: limits }, sent);
  const forget = shim("abort").onAbort(signal, () => exchange.cancel());
  const end = () => (forget(), exchange.cancel());
  const fail = (cause) => {
    end();
    signal?.throwIfAborted();
    throw Object.assign(new TypeError(`fetch failed: ${cause.message}`, { cause }), limits && { code: cause.code });
  };

  const head = await exchange.head.catch(fail);
  const body = new ReadableStream({
    cancel: end,
    async pull(controller) {
      signal?.throwIfAborted();
      const chunk = await exchange.read().catch(fail);
      if (chunk) return controller.enqueue(new Uint8Array(chunk));
      end();
      controller.close();
    },
  });
  const pairs = Object.entries(head.headers).flatMap(([name, values]) => values.map((value) => [name, value]));
  return Object.assign(new Response(body, { ...head, headers: pairs }), { url: head.url, redirected: head.redirected });
}

return { fetch, send, Request, Response };
