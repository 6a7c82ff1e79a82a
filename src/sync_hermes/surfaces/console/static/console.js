// Every page works without this. It shows that something is under way.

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

// Else a reload would offer to send a form again, and make a second key, say.
history.replaceState(null, "", location.href);
