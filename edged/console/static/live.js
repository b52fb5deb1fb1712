// Fetches the page again and swaps in those of its data-live parts that have changed.
"use strict";

const PATIENCE_MS = 4000;

async function refresh() {
  const answer = await fetch(document.body.dataset.refresh, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (answer.redirected) return location.assign(answer.url); // the session has ended
  if (!answer.ok) throw new Error(answer.statusText);
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  for (const shown of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(shown.id);
    if (fresh && !fresh.isEqualNode(shown)) shown.replaceWith(fresh);
  }
  if (!page.body.dataset.refresh) delete document.body.dataset.refresh;
}

async function keepFresh() {
  while (document.body.dataset.refresh) {
    await new Promise((wake) => setTimeout(wake, document.body.dataset.everyMs));
    if (document.hidden) continue;
    document.getElementById("unreachable").hidden = await refresh().then(() => true, () => false);
  }
}

keepFresh();
