// A client for Notegate's HTTP API. The operator's page uses it, and so may a kiosk's.
// EventSource cannot send a token, so the stream is read through fetch.

const SILENCE_MS = 7000; // The device speaks every two seconds.
const RETRY_MS = 1000;

/** A refused request: `status` is HTTP's, and `error` a stable word such as "too_late". */
export class Refused extends Error {
  constructor(status, { error, message }) {
    super(message);
    Object.assign(this, { status, error });
  }
}

export class Notegate {
  constructor(url, token) {
    Object.assign(this, { url: url.replace(/\/$/, ""), token });
  }

  async request(path, { headers, ...options } = {}) {
    const response = await fetch(`${this.url}/api${path}`, {
      ...options,
      headers: { ...headers, Authorization: `Bearer ${this.token}` },
    });
    if (response.ok) return response;
    const plain = { error: "http", message: response.statusText };
    throw new Refused(response.status, await response.json().catch(() => plain));
  }

  async get(path) {
    return (await this.request(path)).json();
  }

  /** `body` is sent as JSON, unless it is a file. */
  async post(path, body) {
    const isFile = body instanceof Blob;
    const response = await this.request(path, {
      method: "POST",
      headers: { "Content-Type": isFile ? "application/octet-stream" : "application/json" },
      body: isFile ? body : JSON.stringify(body),
    });
    return response.json();
  }

  /**
   * Yields each event after `seq` of `journal` once, and the statuses between them. Without a
   * position it starts now. It yields {kind: "offline"} and resumes when the connection fails.
   */
  async *follow({ journal, seq } = {}) {
    for (;;) {
      try {
        for await (const news of this.#stream(seq === undefined ? {} : { journal, after: seq })) {
          ({ journal, seq } = news);
          yield news;
        }
      } catch (error) {
        if (error instanceof Refused && error.status < 500 && error.status !== 429) throw error;
      }
      yield { kind: "offline" };
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }

  async *#stream(query) {
    const hangUp = new AbortController();
    const inTime = (promise) => {
      const timer = setTimeout(() => hangUp.abort(), SILENCE_MS);
      return promise.finally(() => clearTimeout(timer));
    };
    try {
      const path = `/events?${new URLSearchParams(query)}`;
      const response = await inTime(this.request(path, { signal: hangUp.signal }));
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = "", part; !(part = await inTime(reader.read())).done; ) {
        const lines = (rest + part.value).split("\n");
        rest = lines.pop();
        for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
      }
    } finally {
      hangUp.abort();
    }
  }
}
