// Written by `hardwon install opencode`, which replaces any edits.
//
// Passes the events of OpenCode 1 or 2 to `hardwon hook opencode`, and its replies to the model. A
// plugin that throws fails the run, so whatever goes wrong here, a missing hardwon included, is
// passed over. OpenCode waits for hardwon at a prompt, before and after a shell command, after an
// edit, and before a call of hardwon's own tools. All else is recorded in the background.
import { spawn } from "node:child_process";

const HOOK_MILLISECONDS = 10_000;
const LAST_MILLISECONDS = 1500; // OpenCode 2 kills its server 3 s after asking it to end
const MOST_RECORDS = 50; // for one process
const SHELLS = ["bash", "shell"];
const EDITS = ["edit", "multiedit", "write", "patch", "apply_patch"];

/** The promise's value, or undefined if it takes longer. */
function within(milliseconds, promise) {
  let timer;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, milliseconds)));
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

const neverThrowing = (hook) => (...given) => hook(...given).catch(() => {});

/** Runs one hook at a time, in the order of the events. Those that pile up share a process. */
class Hooks {
  waiting = [];
  children = new Set();
  running; // settles when nothing is left to send
  hung = false; // the last process gave no answer, so nothing waits until one does

  /** Resolves to the reply. A record that `starts` a call and is not `urgent` goes with the next. */
  send(entry) {
    const reply = new Promise((resolve) => this.waiting.push({ ...entry, resolve }));
    this.running ??= this.drain();
    return reply;
  }

  async ask(entry) {
    const reply = this.send({ ...entry, urgent: true });
    return (!this.hung && (await within(HOOK_MILLISECONDS, reply))) || {};
  }

  /** Past `patience`, the rest starts at once: out of order is better than lost. */
  async close(patience) {
    if (!this.hung) await within(patience, this.running);
    const last = [this.running];
    for (let batch; !this.hung && (batch = this.take()); ) last.push(this.run(batch));
    if (!this.hung) await within(HOOK_MILLISECONDS, Promise.all(last));
    this.waiting = [];
    for (const child of this.children) child.kill("SIGKILL");
  }

  async drain() {
    await undefined; // so that `running` is set before it is cleared
    for (let batch; (batch = this.take()); ) await this.run(batch);
    this.running = undefined;
  }

  /** The next records of one session. The last decides what the reply may hold. */
  take() {
    const { waiting } = this;
    if (waiting.every((entry) => entry.starts && !entry.urgent)) return undefined;
    let size = 0;
    for (const [index, entry] of waiting.slice(0, MOST_RECORDS).entries()) {
      if (entry.session !== waiting[0].session) break;
      // The reply to a start has no room for advice on the results before it.
      if (!entry.starts || waiting.slice(0, index).every((other) => other.starts)) size = index + 1;
      if (entry.urgent) break;
    }
    return waiting.splice(0, size);
  }

  async run(batch) {
    const { name, record, resolve } = batch.pop();
    let reply = {};
    try {
      const earlier = batch.map((entry) => entry.record).join(",");
      reply = JSON.parse(await this.spawn(name, `${record.slice(0, -1)},"earlier":[${earlier}]}`));
    } catch {}
    for (const entry of batch) entry.resolve({});
    resolve(reply ?? {});
  }

  async spawn(name, input) {
    const child = spawn("hardwon", ["hook", "opencode", name], {
      stdio: ["pipe", "pipe", "ignore"],
      detached: process.platform !== "win32", // it may finish although OpenCode is killed
      windowsHide: true,
    });
    this.children.add(child);
    const chunks = [];
    const ended = new Promise((resolve) => {
      for (const event of ["error", "close"]) child.on(event, () => resolve(true));
    });
    child.stdout?.on("data", (chunk) => chunks.push(chunk));
    child.stdin?.on("error", () => {}).end(input);
    const hung = !(await within(HOOK_MILLISECONDS, ended));
    if (hung) child.kill("SIGKILL");
    if (hung && this.hung) for (const entry of this.waiting.splice(0)) entry.resolve({});
    this.hung = hung;
    this.children.delete(child);
    return Buffer.concat(chunks).toString();
  }
}

/** What both versions share. A call is `{sessionID, callID, tool, args}`. */
class Recorder {
  hooks = new Hooks();
  parents = new Map(); // a subagent's session -> the session that started it
  prompted = new Set(); // the user's own sessions
  unsaid = new Map(); // a session -> advice that goes with its next result

  constructor(directory) {
    this.directory = directory;
  }

  rootOf(session) {
    return this.parents.has(session) ? this.rootOf(this.parents.get(session)) : session;
  }

  /** Serialised at once, as OpenCode goes on changing its objects. */
  entry(name, session, fields, flags) {
    const parentID = this.parents.has(session) ? this.rootOf(session) : undefined;
    const record = { hook: name, ...fields, directory: this.directory, parentID, at: Date.now() };
    return { name, session, record: JSON.stringify(record), ...flags };
  }

  mark(name, sessionID) {
    if (this.parents.has(sessionID)) return;
    const urgent = name === "session.created"; // it needs the time of a whole process
    this.hooks.send(this.entry(name, sessionID, { input: { sessionID } }, { urgent }));
  }

  async prompt(name, sessionID, parts) {
    if (this.parents.has(sessionID)) return {};
    this.prompted.add(sessionID);
    const fields = { input: { sessionID }, output: { parts } };
    const reply = await this.hooks.ask(this.entry(name, sessionID, fields));
    this.unsaid.delete(sessionID); // it was about the last turn
    return reply;
  }

  /** Resolves to a guard's denial, if there is one. */
  async start(call) {
    const entry = this.entry("tool.execute.before", call.sessionID, { input: call }, { starts: true });
    // hardwon's MCP server finds its caller's task by the call that is running.
    if (!SHELLS.includes(call.tool) && !call.tool.startsWith("hardwon_")) this.hooks.send(entry);
    else return (await this.hooks.ask(entry)).denial;
  }

  finish(call, { output, content, metadata, isError }) {
    const { exit, status, timeout, signal, error } = metadata ?? {};
    const result = {
      output: typeof output === "string" ? output : undefined,
      content: Array.isArray(content) ? content.filter((block) => block.type === "text") : content,
      metadata: { exit, status, timeout, signal, error },
      isError,
    };
    return this.end("tool.execute.after", call, { input: call, output: result });
  }

  fail(call, state) {
    const part = { ...call, args: undefined, state: { ...state, status: "error", input: call.args } };
    return this.end("message.part.updated", call, { payload: { properties: { part } } });
  }

  async end(name, { sessionID, tool }, fields) {
    const entry = this.entry(name, sessionID, fields);
    const keep = ({ context }) => {
      if (typeof context !== "string" || !context) return;
      this.unsaid.set(sessionID, [...(this.unsaid.get(sessionID) ?? []), context]);
    };
    if (SHELLS.includes(tool) || EDITS.includes(tool)) keep(await this.hooks.ask(entry));
    else this.hooks.send(entry).then(keep);
  }

  /** What there is to tell the model, which is then taken as told. */
  advice(sessionID) {
    const texts = this.unsaid.get(sessionID) ?? [];
    this.unsaid.delete(sessionID);
    return texts.join("\n\n");
  }

  close(patience) {
    for (const sessionID of this.prompted) this.mark("dispose", sessionID);
    return this.hooks.close(patience);
  }
}

/** The one throw that is meant: it stops a call that trips a guard, and the model reads why. */
const denying = (hook) => async (...given) => {
  const denial = await neverThrowing(hook)(...given);
  if (typeof denial === "string" && denial) throw new Error(denial);
};

/** OpenCode 1. */
async function server({ directory, client }) {
  const recorder = new Recorder(directory);
  const errorNotes = new Map(); // a failed call -> what to tell the model with its error

  return {
    event: neverThrowing(async ({ event }) => {
      const { sessionID, info, part } = event.properties;
      if (event.type.startsWith("session.") && info?.parentID) {
        recorder.parents.set(info.id, info.parentID);
      }
      if (["session.created", "session.compacted", "session.idle"].includes(event.type)) {
        recorder.mark(event.type, sessionID ?? info.id);
      } else if (part?.type === "tool" && part.state.status === "error") {
        // A tool that fails gets no `tool.execute.after`. A fork's copies are no new failures.
        const { sessionID, callID, tool, state } = part;
        if (errorNotes.has(part.id) || !recorder.prompted.has(recorder.rootOf(sessionID))) return;
        const sent = recorder.fail({ sessionID, callID, tool, args: state.input }, state);
        errorNotes.set(part.id, sent.then(() => recorder.advice(sessionID)));
      }
    }),

    "chat.message": neverThrowing(async ({ sessionID }, { message, parts }) => {
      const texts = parts.filter((part) => part.type === "text" && !part.synthetic);
      const { context, notice } = await recorder.prompt("chat.message", sessionID, texts);
      if (context) {
        const id = `${parts.at(-1).id}h`; // parts are ordered by id
        const text = { type: "text", text: context, synthetic: true };
        parts.push({ id, sessionID, messageID: message.id, ...text });
      }
      if (notice) client.tui.showToast({ body: { message: notice, variant: "info" } }).catch(() => {});
    }),

    "tool.execute.before": denying(async (input, { args }) => recorder.start({ ...input, args })),

    "tool.execute.after": neverThrowing(async (input, output) => {
      await recorder.finish(input, output);
      const text = recorder.advice(input.sessionID);
      if (!text) return;
      if (Array.isArray(output.content)) output.content.push({ type: "text", text });
      else output.output = `${output.output ?? ""}\n\n${text}`;
    }),

    // The only way to add to an error. It is not saved, so it is done again for each request.
    "experimental.chat.messages.transform": neverThrowing(async (_, { messages }) => {
      for (const part of messages.flatMap((message) => message.parts)) {
        const text = await errorNotes.get(part.id);
        if (text && !part.state.error.endsWith(text)) part.state.error += `\n\n${text}`;
      }
    }),

    // `opencode run` waits for this, and not for `session.idle`.
    dispose: neverThrowing(() => recorder.close(HOOK_MILLISECONDS)),
  };
}

const MARKS = {
  "session.execution.succeeded": "session.idle",
  "session.execution.failed": "session.idle",
  "session.execution.interrupted": "session.idle",
  "session.compaction.ended": "session.compacted",
};

/** OpenCode 2. */
async function setup(ctx) {
  if (!ctx.tool?.hook || !ctx.session?.hook) return undefined; // a preview of it in OpenCode 1
  const recorder = new Recorder(ctx.location.directory);
  const sessions = new Map(); // those of this folder, each with the promise of its parents
  const contexts = new Map(); // a prompt's id -> what to tell the model with it
  const open = new Map(); // a call's id -> its call and, for a script, the calls that it has made

  const meet = (sessionID) => {
    const lookUp = neverThrowing(async () => {
      const { parentID } = await ctx.session.get({ sessionID });
      if (!parentID) return recorder.mark("session.created", sessionID);
      recorder.parents.set(sessionID, parentID);
      await meet(parentID);
    });
    if (!sessions.has(sessionID)) sessions.set(sessionID, lookUp());
    return sessions.get(sessionID);
  };

  await ctx.session.hook("prompt", neverThrowing(async ({ sessionID, messageID, prompt }) => {
    await meet(sessionID);
    const parts = [{ type: "text", text: prompt.text }];
    const { context } = await recorder.prompt("prompt", sessionID, parts);
    if (context) contexts.set(messageID, context);
  }));

  // Added to each request, and not to the prompt, which would then show it as typed.
  await ctx.session.hook("context", neverThrowing(async (request) => {
    request.messages = request.messages.map((message) => {
      const text = contexts.get(message.id);
      return text ? { ...message, content: [...message.content, { type: "text", text }] } : message;
    });
  }));

  // MCP tools are called from a script, `execute`, and under its id. They count in its place.
  await ctx.tool.hook("execute.before", denying(async ({ sessionID, id, tool, input }) => {
    await meet(sessionID);
    const key = `${sessionID} ${id}`;
    const call = { sessionID, callID: id, tool, args: input };
    const script = open.get(key)?.call.tool === "execute" && open.get(key);
    if (!script) open.set(key, { call, steps: [], made: 0 });
    else {
      if (++script.made > 1) call.callID += `-${script.made}`;
      script.steps.push(call);
    }
    return tool === "execute" ? undefined : recorder.start(call);
  }));

  await ctx.tool.hook("execute.after", neverThrowing(async (event) => {
    const { sessionID, id, tool, input, result, error } = event;
    const key = `${sessionID} ${id}`;
    const { call, steps, made } = open.get(key);
    const record = (ended) =>
      error
        ? recorder.fail(ended, { error: { type: "tool.execution", message: error.message } })
        : recorder.finish(ended, { content: result.content, metadata: result.metadata });
    if (call.tool === "execute" && tool !== "execute") {
      const same = steps.filter((step) => step.tool === tool);
      const step = same.find(({ args }) => JSON.stringify(args) === JSON.stringify(input)) ?? same[0];
      return record(steps.splice(steps.indexOf(step), 1)[0]);
    }
    if (error?.error?._tag?.startsWith("Permission.")) return; // only its event says who refused
    open.delete(key);
    if (!made) await record({ ...call, args: input });
    const text = recorder.advice(sessionID);
    if (!text) return;
    if (error) error.message += `\n\n${text}`;
    else if (typeof result.content === "string") {
      event.result = { ...result, content: `${result.content}\n\n${text}` };
    } else event.result = { ...result, content: [...result.content, { type: "text", text }] };
  }));

  // The events of every folder come here. A call that is refused or unknown ends only in one.
  const ending = new AbortController();
  const onEvent = neverThrowing(async ({ type, data }) => {
    if (!sessions.has(data.sessionID)) return;
    if (type in MARKS) recorder.mark(MARKS[type], data.sessionID);
    const key = `${data.sessionID} ${data.id}`;
    if (type !== "session.tool.failed" || !open.has(key)) return;
    const { call, steps, made } = open.get(key);
    open.delete(key);
    for (const each of made ? steps : [call]) recorder.fail(each, { error: data.error });
  });
  neverThrowing(async () => {
    for await (const event of ctx.event.subscribe({ signal: ending.signal })) onEvent(event);
  })();

  return neverThrowing(async () => {
    ending.abort();
    await recorder.close(LAST_MILLISECONDS);
  });
}

export default { id: "hardwon", server, setup };
