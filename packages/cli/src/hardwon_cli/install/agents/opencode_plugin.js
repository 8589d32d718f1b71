// Written by `hardwon install opencode`, which replaces any edits.
//
// Passes OpenCode's events to `hardwon hook opencode`, and its replies to the model. A plugin that
// throws fails the run, so whatever goes wrong here, a missing hardwon included, is passed over.
import { spawn } from "node:child_process";

const HOOK_MILLISECONDS = 10_000;

/** Resolves to the hook's reply, or to an empty one. */
function runHook(name, input) {
  return new Promise((resolve) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], windowsHide: true };
    const child = spawn("hardwon", ["hook", "opencode", name], options);
    const chunks = [];
    const finish = (reply) => {
      clearTimeout(timer);
      resolve(reply);
    };
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      finish("");
    }, HOOK_MILLISECONDS);
    child.on("error", () => finish(""));
    child.on("close", () => finish(Buffer.concat(chunks).toString()));
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", () => {});
    child.stdin.end(input);
  })
    .then((reply) => JSON.parse(reply) ?? {})
    .catch(() => ({}));
}

function neverThrowing(hooks) {
  const guarded = Object.entries(hooks).map(([name, hook]) => [
    name,
    (...args) => hook(...args).catch(() => {}),
  ]);
  return Object.fromEntries(guarded);
}

export const Hardwon = async ({ directory, client }) => {
  const parents = new Map(); // a subagent's session -> the session that started it
  const prompted = new Set(); // the user's own sessions
  const errorNotes = new Map(); // a failed call -> what to tell the model with its error
  let queue = Promise.resolve();

  const rootOf = (session) => (parents.has(session) ? rootOf(parents.get(session)) : session);

  // One hook at a time: OpenCode does not wait for `event`, and their order matters.
  const send = (name, session, record) => {
    const parentID = parents.has(session) ? rootOf(session) : undefined;
    const input = JSON.stringify({ ...record, directory, parentID });
    queue = queue.then(() => runHook(name, input));
    return queue;
  };
  const sendHook = (hook, input, output) => send(hook, input.sessionID, { hook, input, output });

  const hooks = neverThrowing({
    event: async ({ event }) => {
      const { sessionID, info, part } = event.properties;
      const record = { hook: "event", payload: event };
      if (event.type.startsWith("session.") && info?.parentID) parents.set(info.id, info.parentID);
      if (["session.created", "session.compacted", "session.idle"].includes(event.type)) {
        await send(event.type, sessionID ?? info.id, record);
      } else if (part?.type === "tool" && part.state.status === "error") {
        // A tool that fails gets no `tool.execute.after`.
        if (errorNotes.has(part.id)) return;
        errorNotes.set(part.id, send(event.type, part.sessionID, record));
      }
    },

    "chat.message": async (input, output) => {
      prompted.add(rootOf(input.sessionID));
      const { context, notice } = await sendHook("chat.message", input, output);
      if (context) {
        output.parts.push({
          id: `${output.parts.at(-1).id}h`, // parts are ordered by id
          sessionID: input.sessionID,
          messageID: output.message.id,
          type: "text",
          text: context,
          synthetic: true,
        });
      }
      if (notice) client.tui.showToast({ body: { message: notice, variant: "info" } }).catch(() => {});
    },

    "tool.execute.after": async (input, output) => {
      const { context } = await sendHook("tool.execute.after", input, output);
      if (!context) return;
      if (Array.isArray(output.content)) output.content.push({ type: "text", text: context });
      else output.output = `${output.output ?? ""}\n\n${context}`;
    },

    // The only way to add to an error. It is not saved, so it is done again for each request.
    "experimental.chat.messages.transform": async (_, output) => {
      for (const part of output.messages.flatMap((message) => message.parts)) {
        const { context } = (await errorNotes.get(part.id)) ?? {};
        if (context && !part.state.error.endsWith(context)) part.state.error += `\n\n${context}`;
      }
    },

    // `opencode run` waits for this, and not for `session.idle`.
    dispose: async () => {
      for (const sessionID of prompted) sendHook("dispose", { sessionID });
      await queue;
    },
  });

  // The one throw that is meant: it stops a call that trips a guard, and the model reads why.
  hooks["tool.execute.before"] = async (input, output) => {
    const ask = async () => sendHook("tool.execute.before", input, output);
    const { denial } = await ask().catch(() => ({}));
    if (typeof denial === "string" && denial) throw new Error(denial);
  };
  return hooks;
};
