"use strict";
// Every number was worked out when the report was made. These only choose which ones to show.
document.documentElement.classList.add("has-script");

for (const stepper of document.querySelectorAll(".stepper")) {
  const rounds = [...stepper.querySelectorAll(".round")];
  const [back, next] = stepper.querySelectorAll("button");
  let current = 0;
  const show = (wanted) => {
    current = Math.max(0, Math.min(wanted, rounds.length - 1));
    rounds.forEach((round, number) => (round.hidden = number !== current));
    stepper.querySelector("output").textContent = `Round ${current + 1} of ${rounds.length}`;
    back.setAttribute("aria-disabled", current === 0);
    next.setAttribute("aria-disabled", current === rounds.length - 1);
  };
  const turn = (wanted) => {
    show(wanted);
    stepper.dispatchEvent(new CustomEvent("round-chosen", { detail: current, bubbles: true }));
  };
  back.addEventListener("click", () => turn(current - 1));
  next.addEventListener("click", () => turn(current + 1));
  stepper.addEventListener("show-round", (event) => show(event.detail));
  show(0);
}

for (const slider of document.querySelectorAll(".slider")) {
  const stops = JSON.parse(slider.dataset.stops);
  const input = slider.querySelector("input");
  const chart = slider.closest(".chart");
  const show = () => {
    const stop = stops[input.value];
    slider.querySelector("output").textContent = stop.at;
    input.setAttribute("aria-valuetext", stop.at);
    chart.querySelectorAll(".legend output").forEach((output, curve) => {
      output.textContent = stop.values[curve];
    });
    Object.assign(chart.querySelector(".cursor").style, { left: stop.left, bottom: stop.bottom });
  };
  input.addEventListener("input", show);
  addEventListener("pageshow", show);
  show();
}

for (const map of document.querySelectorAll(".map")) {
  map.querySelectorAll(".node").forEach((node, number) => {
    const light = (on) => {
      for (const edge of map.querySelectorAll(`[data-ends~="${number}"]`)) {
        edge.classList.toggle("lit", on);
      }
    };
    for (const name of ["focus", "mouseenter"]) node.addEventListener(name, () => light(true));
    for (const name of ["blur", "mouseleave"]) node.addEventListener(name, () => light(false));
  });
}



// A long heading gets smaller type, so that all of it stands in its node of the map.
function fitNodes() {
  for (const node of document.querySelectorAll(".node")) {
    const overflows = (part) => part.scrollHeight > part.clientHeight + 1;
    node.style.fontSize = "";
    let size = parseFloat(getComputedStyle(node).fontSize);
    while (size > 6 && [node, ...node.children].some((part) => part.clientHeight && overflows(part))) {
      node.style.fontSize = `${(size -= 0.5)}px`;
    }
  }
}
addEventListener("resize", fitNodes);
document.fonts.ready.then(fitNodes);
