// Every page works without this. It shows progress, and keeps what was typed.

const POLL_MILLISECONDS = 1000;

async function follow(section) {
  try {
    const response = await fetch(location.href);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const latest = page.querySelector("[data-live]");
    if (!latest) return location.reload();
    section.replaceChildren(...latest.childNodes);
  } catch {
    // The service may be restarting. The work goes on without us.
  }
  setTimeout(follow, POLL_MILLISECONDS, section);
}

for (const section of document.querySelectorAll("[data-live]")) {
  setTimeout(follow, POLL_MILLISECONDS, section);
}

// A second click would send the form twice.
addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (form.method !== "post") return;
  if (form.ariaBusy === "true") return event.preventDefault();
  form.ariaBusy = "true";
  const label = button?.innerText;
  if (button?.dataset.busy) button.textContent = button.dataset.busy;
  const reset = () => {
    form.ariaBusy = null;
    if (button?.dataset.busy) button.textContent = label;
  };
  addEventListener("pageshow", reset, { once: true });
});

// Otherwise a reload would offer to send the form again, which could create a second key.
history.replaceState(null, "", location.href);

// The browser does not refill a form with a subject after Back. What was typed into one is kept in
// this tab under the revision that it showed, so that it returns to that form and to no other.
const isReturning = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
const isDoneOrSignedOut = document.querySelector(".notice.good") || !document.querySelector(".who");
if (isDoneOrSignedOut && !isReturning) sessionStorage.clear();

for (const { form, value: seen } of document.querySelectorAll("[name=_seen]")) {
  const { _token: token, _action: action } = form.elements;
  for (const control of form.querySelectorAll("input:not([type=hidden]), select, textarea")) {
    const isTick = control.type === "checkbox" || control.type === "radio";
    const property = isTick ? "checked" : "value";
    const key = JSON.stringify([token.value, action.value, seen, control.name, isTick && control.value]);
    if (isReturning) control[property] = JSON.parse(sessionStorage.getItem(key)) ?? control[property];
    form.addEventListener("input", () => sessionStorage.setItem(key, JSON.stringify(control[property])));
  }
}

// On the page of drafts, one key acts on the first draft.
const DRAFT_KEYS = { k: "button.primary", e: "[name=choice]", d: ".actions button", s: ".actions a" };

for (const hint of document.querySelectorAll("[data-keys]")) {
  hint.hidden = false;
  addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input, textarea, select");
    if (isTyping && event.key === "Escape") event.target.blur();
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = DRAFT_KEYS[event.key] && document.querySelector("section.card")?.querySelector(DRAFT_KEYS[event.key]);
    if (!control) return;
    event.preventDefault();
    if (control.matches("input")) control.select();
    else control.click();
    control.focus();
  });
}
