// The front page: how far each exercise has come, and the box that settles a claim.
import { Checker } from "./checker.js";
import { byId, element, say, typeset } from "./dom.js";
import { download } from "./files.js";
import { keepFields, progressOf, workBeside } from "./storage.js";

export function frontPage(data) {
  const showProgress = () => {
    for (const place of document.querySelectorAll(".so-far")) {
      const progress = progressOf(place.dataset.page);
      const isOutdated = progress.summary && progress.version !== place.dataset.version;
      const { summary = "", tone = "" } = isOutdated ? { summary: "changed since you began", tone: "doubt" } : progress;
      Object.assign(place, { textContent: summary, className: `so-far ${tone}` });
    }
  };
  showProgress();
  addEventListener("pageshow", showProgress);
  addEventListener("storage", showProgress);
  showLeftWork();
  claimBox(data);
}

// Work on a page that has been renamed or withdrawn is still in this browser, and can be had from here.
function showLeftWork() {
  const pages = [...document.querySelectorAll("a")].map((link) => link.getAttribute("href"));
  for (const { page, text } of workBeside().filter(({ page }) => !pages.includes(page))) {
    const file = page.replace(/^\w+-(.*)\.html$/, "$1.md");
    const button = element("button", { onclick: () => download(file, text) }, "Download");
    byId("left-work").hidden = false;
    byId("left-work").lastElementChild.append(element("li", {}, file, button));
  }
}

function claimBox(data) {
  let hasAsked = false;

  function show(event) {
    if (event.type === "started") say("Searching…");
    if (event.type === "stopped") say(`Stopped by ${event.limit}`, "doubt");
    if (event.type === "claim") {
      say("");
      byId("settled").replaceChildren(typeset(event.html));
      byId("settled").scrollIntoView({ block: "nearest" });
    }
  }

  function settle() {
    hasAsked = true;
    byId("settled").replaceChildren();
    const givens = byId("givens").value.split("\n").filter((line) => line.trim());
    checker.ask({ goal: byId("goal").value, givens });
  }

  const checker = new Checker(data, { show, askAgain: () => (hasAsked ? settle() : checker.start()) });
  keepFields([byId("goal"), byId("givens")]);
  // Someone who only reads does not pay for the download.
  byId("claim").addEventListener("focusin", () => checker.start(), { once: true });
  // A verdict, and a search for one, are of the text that was there.
  byId("claim").oninput = () => {
    checker.cancel();
    byId("settled").replaceChildren();
    if (!checker.isLoading) say("");
  };
  byId("claim").onsubmit = (event) => {
    event.preventDefault();
    settle();
  };
}
