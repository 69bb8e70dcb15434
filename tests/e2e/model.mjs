// A model that plays back a script, in the wire formats of three vendors.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const event = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;

// For each format: the stream that makes one call (or, without one, ends the turn),
// and the tool results in a request, as [call id, result].
const anthropic = {
  stream(call, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta, stop_reason] = call
      ? [
          { type: "tool_use", id, name: call.tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
          "tool_use",
        ]
      : [{ type: "text", text: "" }, { type: "text_delta", text: "Done." }, "end_turn"];
    const message = {
      id: `msg_${id}`,
      type: "message",
      role: "assistant",
      model: "scripted",
      content: [],
      usage,
    };
    return [
      event("message_start", { message }),
      event("content_block_start", { index: 0, content_block }),
      event("content_block_delta", { index: 0, delta }),
      event("content_block_stop", { index: 0 }),
      event("message_delta", { delta: { stop_reason }, usage }),
      event("message_stop"),
    ].join("");
  },
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => content)
      .filter((block) => block.type === "tool_result")
      .map((block) => [block.tool_use_id, block.content]),
};

const openai = {
  stream(call, call_id) {
    let item = { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
    if (typeof call?.input === "string") {
      item = { type: "custom_tool_call", call_id, name: call.tool, input: call.input };
    } else if (call) {
      const { tool: name, namespace, input } = call;
      item = { type: "function_call", call_id, name, namespace, arguments: JSON.stringify(input) };
    }
    const response = { id: `resp_${call_id}` };
    return [
      event("response.created", { response }),
      event("response.output_item.done", { item }),
      event("response.completed", { response }),
    ].join("");
  },
  results: ({ input }) => input.filter((item) => "output" in item).map((item) => [item.call_id, item.output]),
};

const google = {
  stream(call, id) {
    const part = call ? { functionCall: { id, name: call.tool, args: call.input } } : { text: "Done." };
    const candidates = [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }];
    return `data: ${JSON.stringify({ candidates })}\n\n`;
  },
  results: ({ contents }) =>
    contents
      .flatMap(({ parts }) => parts)
      .filter((part) => part.functionResponse)
      .map(({ functionResponse }) => [functionResponse.id, functionResponse.response]),
};

const FORMATS = [
  [/\/v1\/messages(\?|$)/, anthropic],
  [/\/v1\/responses$/, openai],
  [/:streamGenerateContent/, google],
];

/** In a script, ends the turn of the agent that is running, such as a sub-agent. */
export const END_TURN = null;

/** Serves `script`, one `{ tool, input }` a request. `results[i]` becomes what the model was told of call `i`. */
export async function startModel(script) {
  const results = [];
  // A resumed session brings along the calls of an earlier script.
  const prefix = `call_${randomUUID().slice(0, 8)}_`;
  let next = 0;
  const server = createServer(async (request, response) => {
    const format = FORMATS.find(([route]) => route.test(request.url))?.[1];
    if (!format) return response.writeHead(404).end();
    const body = await json(request);
    for (const [id, result] of format.results(body)) {
      const [, step] = id.split(prefix);
      if (step) results[parseInt(step)] = typeof result === "string" ? result : JSON.stringify(result);
    }
    // A request without tools is housekeeping, such as making up a title.
    const step = body.tools?.length ? next++ : script.length;
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(format.stream(script[step], prefix + step));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, results, stop: () => server.close() };
}
