
// The arrow keys also move a stepper, once one of its buttons has the focus.
for (const stepper of document.querySelectorAll(".stepper")) {
  const [back, next] = stepper.querySelectorAll("button");
  stepper.addEventListener("keydown", (event) => {
    if (!event.altKey) ({ ArrowLeft: back, ArrowRight: next })[event.key]?.click();
  });
}
