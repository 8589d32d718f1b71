// The server renders everything, and every page works without this script. It only swaps the
// server's HTML in, so that the scroll position and the focus survive a click.
"use strict";

const POLL_MS = 250;
const TYPING_PAUSE_MS = 200;
const NOTICE_MS = 12000;

const byId = (id) => document.getElementById(id);
const busy = () => [...document.querySelectorAll('[aria-busy="true"]')];

// Each request takes a turn. The answer to one that a later one has overtaken is dropped.
let turn = 0;
let pollTimer, typingTimer, noticeTimer;

async function load(address, body) {
  const mine = ++turn;
  try {
    const response = await fetch(address, body && { method: "POST", body });
    if (response.status === 403) throw new Error("another panel has taken this port");
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    byId("offline").hidden = true;
    if (mine !== turn) return null;
    page.querySelectorAll("noscript").forEach((element) => element.remove());
    return { page, address: response.url };
  } catch {
    byId("offline").hidden = false;
    return null;
  }
}

async function swap(address, body) {
  clearTimeout(pollTimer);
  const focused = document.activeElement.id;
  const answer = await load(address, body);
  if (!answer) return;
  byId("main").replaceChildren(...answer.page.getElementById("main").childNodes);
  history.replaceState(null, "", answer.address);
  (byId(focused) ?? byId("notice") ?? byId("main")).focus({ preventScroll: true });
  settle();
}

function settle() {
  const address = new URL(location);
  if (address.searchParams.has("said")) {
    address.searchParams.delete("said"); // a reload should not repeat the notice
    history.replaceState(null, "", address);
  }
  const notice = byId("notice");
  speak(notice?.querySelector("p") ?? document.querySelector("[data-summary]"));
  clearTimeout(noticeTimer);
  if (notice && !notice.matches(".refused")) {
    noticeTimer = setTimeout(
      () => notice.matches(":hover, :focus-within") || notice.remove(),
      NOTICE_MS,
    );
  }
  watch();
}

function speak(element) {
  byId("spoken").textContent = element?.textContent ?? "";
}

function watch() {
  if (busy().length) pollTimer = setTimeout(poll, POLL_MS);
}

async function poll() {
  const answer = await load(location.href);
  if (!answer) return;
  for (const region of busy()) {
    const fresh = answer.page.getElementById(region.id);
    if (!fresh) return location.reload();
    if (fresh.getAttribute("aria-busy") === "false") {
      region.replaceWith(fresh);
      speak(fresh.querySelector("[data-summary]"));
    } else if (fresh.querySelector("progress")) {
      const [shown, latest] = [region, fresh].map((one) => one.querySelector(".empty:has(progress)"));
      if (!shown.isEqualNode(latest)) shown.replaceWith(latest);
    }
  }
  watch();
}

async function preview(form) {
  const answer = await load(form.dataset.preview, new URLSearchParams(new FormData(form)));
  if (!answer) return;
  const fresh = answer.page.getElementById("preview");
  byId("apply").disabled = answer.page.getElementById("apply")?.disabled ?? true;
  // Without a preview it is an error page. The form stays, so that the wording is not lost.
  byId("preview").replaceChildren(...(fresh ?? answer.page.getElementById("main")).childNodes);
}

function previewSoon(form) {
  byId("apply").disabled = true; // until the diff shows what was typed
  turn++;
  clearTimeout(typingTimer);
  typingTimer = setTimeout(preview, TYPING_PAUSE_MS, form);
}

function isEdited(field) {
  if (field.matches("select")) return field.selectedOptions[0]?.defaultSelected === false;
  return field.matches("textarea") && field.value !== field.defaultValue;
}

function closeNotice() {
  if (byId("notice")?.matches(":focus-within")) byId("main").focus({ preventScroll: true });
  byId("notice")?.remove();
}

function unfold(button) {
  const open = button.getAttribute("aria-pressed") === "false";
  button.setAttribute("aria-pressed", open);
  document.querySelectorAll(".timeline details").forEach((details) => (details.open = open));
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-in-place]")) return;
  event.preventDefault();
  if (form.matches(".sending")) return; // a double click
  form.classList.add("sending");
  await swap(form.action, new URLSearchParams(new FormData(form, event.submitter)));
  form.classList.remove("sending");
});

document.addEventListener("click", (event) => {
  // By the second click of a double click, another card's button may have moved under the pointer.
  if (event.detail > 1 && event.target.closest("form button")) return event.preventDefault();
  const control = event.target.closest("a[data-in-place], [data-close], [data-unfold]");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (control.matches("[data-close]")) closeNotice();
  else if (control.matches("[data-unfold]")) unfold(control);
  else swap(control.href);
});

document.addEventListener("input", ({ target: { form } }) => {
  if (form?.dataset.preview) previewSoon(form);
});

// A form can change unseen: by typing before this script ran, or when Back restores its fields.
window.addEventListener("pageshow", () => {
  const form = document.querySelector("form[data-preview]");
  if (form && !typingTimer && [...form.elements].some(isEdited)) previewSoon(form);
});

document.addEventListener("keydown", (event) => event.key === "Escape" && closeNotice());

document.documentElement.classList.add("scripted");
settle();
