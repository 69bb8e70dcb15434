import { once } from "node:events";

import type { ClientDuplexStream } from "@grpc/grpc-js";

interface Wire<Call, Request, Response> {
  open(): ClientDuplexStream<Request, Response>;
  encode(call: Call): Request;
  decode(response: Response): Response;
  unavailable(cause: Error): Error;
  timeoutMs: number;
}

/** Yields one answer for each call, or throws. A deadline would not do, since a stream may idle for hours. */
export async function* exchange<Call, Request, Response>(
  calls: Iterable<Call> | AsyncIterable<Call>,
  wire: Wire<Call, Request, Response>,
): AsyncGenerator<Response, void> {
  const stream = wire.open();
  const finished = new AbortController();
  let asked = 0;
  let answered = 0;
  let allAsked = false;
  let listening = true;
  let failure: { error: unknown } | undefined;

  function fail(error: unknown): void {
    failure ??= { error };
    stream.cancel();
  }

  async function ask(): Promise<void> {
    for await (const call of calls) {
      if (finished.signal.aborted) return;
      const hasRoom = stream.write(wire.encode(call));
      asked += 1;
      if (!hasRoom) await once(stream, "drain", { signal: finished.signal });
    }
    allAsked = true;
    stream.end();
  }

  let stuckAt: number | undefined;
  const watchdog = setInterval(() => {
    const awaited = listening && (asked > answered || allAsked) ? answered : undefined;
    if (awaited !== undefined && awaited === stuckAt)
      fail(wire.unavailable(new Error("the stream timed out")));
    stuckAt = awaited;
  }, wire.timeoutMs).unref();

  stream.on("error", (error: Error) => fail(wire.unavailable(error)));
  ask().catch(fail);
  try {
    for await (const response of stream as AsyncIterable<Response>) {
      answered += 1;
      listening = false;
      yield wire.decode(response);
      listening = true;
    }
    if (!allAsked || answered !== asked) throw new Error("the stream ended early");
  } catch (error) {
    throw failure ? failure.error : wire.unavailable(error as Error);
  } finally {
    clearInterval(watchdog);
    finished.abort();
    stream.cancel();
  }
}
