// The pages work without this. It follows answers under way, and spares a reload at each thumb.
const chat = document.querySelector(".chat");
const asking = document.getElementById("asking");
const box = asking.elements.question;
const send = asking.querySelector("button");
const trouble = asking.querySelector(".error");
const transcript = chat.querySelector("main");
const draftKey = `draft ${chat.dataset.person} ${asking.getAttribute("action")}`;
const UNDER_WAY = 'article[data-stop=""]';
const TICKS_BETWEEN_APPROVAL_CHECKS = 5;

function say(text) {
  trouble.textContent = text;
  trouble.hidden = !text;
}

async function redraw(article, address, options) {
  let response;
  try {
    response = await fetch(address, { headers: { "X-Answer-Alone": "1" }, ...options });
  } catch {
    return say(chat.dataset.offline);
  }
  if (new URL(response.url).pathname === "/sign-in") return location.reload();
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("article");
  if (!fresh) return say(page.querySelector(".error")?.textContent ?? chat.dataset.offline);
  if (options || trouble.textContent === chat.dataset.offline) say("");
  const shown = document.getElementById(article.id);
  if (options || Number(fresh.dataset.events) > Number(shown.dataset.events)) {
    const follows = transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 80;
    shown.replaceWith(fresh);
    if (follows && !fresh.nextElementSibling) fresh.scrollIntoView({ block: options ? "end" : "start" });
  } else {
    // Alone, or a click on Stop could be lost.
    shown.querySelector(".left")?.replaceChildren(fresh.querySelector(".left")?.textContent ?? "");
  }
  send.disabled = Boolean(chat.querySelector(UNDER_WAY));
}

async function follow(tick) {
  const watched = tick % TICKS_BETWEEN_APPROVAL_CHECKS ? UNDER_WAY : `${UNDER_WAY}, [data-stop="needs_approval"]`;
  await Promise.all([...chat.querySelectorAll(watched)].map((one) => redraw(one, `/runs/${one.dataset.run}`)));
  // An answer is coming in another conversation: the server must know that its reader is still here.
  if ("busy" in chat.dataset && !chat.querySelector(UNDER_WAY)) {
    const { busy } = await fetch("/here").then((reply) => reply.json()).catch(() => ({ busy: true }));
    if (!busy) delete chat.dataset.busy;
  }
  setTimeout(follow, 700, tick + 1);
}

transcript.addEventListener("submit", (event) => {
  const article = event.target.closest("article");
  // A changed reading is a new answer, so the whole page follows.
  if (!article || event.target.matches(".editor")) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(event.target, event.submitter));
  redraw(article, event.target.getAttribute("action"), { method: "POST", body });
});

transcript.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-part]");
  if (!link) return;
  event.preventDefault();
  const article = link.closest("article");
  const asked = new URLSearchParams({ run: article.dataset.run, part: link.dataset.part });
  document.getElementById("editor")?.remove();
  await redraw(article, `/runs/${article.dataset.run}?${asked}`, {});
  document.querySelector("#editor :is(select, input:not([type=hidden]))")?.focus();
});

// The values that are suggested are those of the chosen column.
transcript.addEventListener("change", async ({ target }) => {
  if (!target.matches('.editor [name="column"]') || !target.form.querySelector("datalist")) return;
  const run = target.closest("article").dataset.run;
  const asked = new URLSearchParams({ run, part: target.form.elements.part.value, column: target.value });
  const text = await fetch(`/runs/${run}?${asked}`).then((reply) => reply.text(), () => "");
  const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("datalist");
  target.form.querySelector("datalist").replaceChildren(...(fresh?.children ?? []));
});

asking.addEventListener("submit", () => {
  send.disabled = true;
  sessionStorage.setItem("sent", draftKey);
});
asking.querySelector(".within")?.addEventListener("change", () => {
  const shown = asking.querySelector(".within b");
  shown.textContent = new FormData(asking).getAll("within").join(", ") || shown.dataset.all;
});
box.addEventListener("input", () => sessionStorage.setItem(draftKey, box.value));
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (!send.disabled) asking.requestSubmit();
});
addEventListener("pagehide", () => {
  if ("busy" in chat.dataset || chat.querySelector(UNDER_WAY)) navigator.sendBeacon("/leaving");
});
addEventListener("pageshow", () => (send.disabled = Boolean(chat.querySelector(UNDER_WAY))));

// What was typed is kept until the server has taken it, which it shows by pointing at the new answer.
if (location.hash) sessionStorage.removeItem(sessionStorage.getItem("sent"));
sessionStorage.removeItem("sent");
box.value ||= sessionStorage.getItem(draftKey) ?? "";
if (!location.hash) transcript.querySelector("article:last-of-type")?.scrollIntoView();
if (matchMedia("(pointer: fine)").matches) addEventListener("load", () => box.focus({ preventScroll: true }));
follow(1);
