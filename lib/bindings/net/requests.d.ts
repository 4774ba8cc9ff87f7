/** The head of a response, as text; a piece of its body; its end, as null; or why it failed, in an array. */
type RequestEvent = string | Uint8Array<ArrayBuffer> | null | [failure: string];

/** `headers` are lines that each end in CRLF. */
type OutsideRequest = [method: string, url: string, headers: string, body: Uint8Array | null, usesCookies: boolean];

interface Bindings {
  /** A page's requests. Each event is a task, and `kind` is its word in reports. */
  requests: {
    /** With no request, the only event is the end, at a moment when an answer could arrive. */
    start(
      kind: string,
      key: string,
      onEvent: (event: RequestEvent) => void,
      request?: OutsideRequest,
    ): {
      cancel(): void;
      /** Reading stops, and no longer keeps the loop alive, while much of the body has not been consumed. */
      consumed(length: number): void;
    };
    /** Waits for all of the events. */
    wait(request: OutsideRequest): RequestEvent[];
  };
}
