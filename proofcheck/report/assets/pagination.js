
// A deck arrives with one slide for each section. This cuts them to size, by what the browser has measured.

// Shares of a slide's height: what slightly smaller type makes room for, what is left of that under
// a repeated goal, and what is too little to stand alone.
const [ROOM, ROOM_UNDER_GOAL, STRAY] = [1.06, 0.9, 0.16];
// What a slide may start with.
const STARTS = ":is(.body, .result, .cited, .indent, .quote, .failure, .long) > :not(.notes), .row + .row";
const PICTURE = "figure:has(> :not(figcaption))";

const boxOf = (element) => element.getBoundingClientRect();
const copies = (nodes) => [...nodes].map((node) => node.cloneNode(true));

function made(name, className, ...children) {
  const element = Object.assign(document.createElement(name), { className });
  element.append(...children);
  return element;
}

// The elements around a part of a slide's body, the outermost first.
function around(part) {
  return part.parentElement.matches(".body") ? [] : [...around(part.parentElement), part.parentElement];
}

function paginate(section) {
  const body = section.querySelector(".body");
  for (const block of body.querySelectorAll("p, pre, ol, ul, tbody")) {
    // An algorithm's lines share their slide with its title.
    const whole = block.matches("ol") ? (block.closest(".pseudocode") ?? block) : block;
    if (boxOf(whole).height > ROOM * boxOf(body).height) makeBreakable(block);
  }
  for (const list of body.querySelectorAll("ol")) {
    [...list.children].forEach((item, number) => (item.value = list.start + number));
  }
  const starts = [...body.querySelectorAll(STARTS)].filter(mayStartSlide);
  const reminders = new Map(starts.map((start) => [start, remindersAt(start)]));
  const slides = [section];
  for (let start; (start = nextStart(slides.at(-1), starts)); ) {
    starts.splice(0, starts.indexOf(start) + 1);
    slides.push(cutBefore(start, reminders.get(start)));
  }
  shareNotes(slides);
  for (const slide of slides) {
    if (slide.querySelector(".headline")) slide.querySelector("h2").textContent = "The theorem";
  }
}

// A paragraph can then be cut between its words, a listing between its lines, and a list or table between its items.
function makeBreakable(block) {
  block.classList.add("long");
  for (const node of [...block.childNodes].filter((child) => child instanceof Text)) {
    const pieces = node.data.split(block.matches("pre") ? /(?<=\n)/ : /(?<= )/);
    node.replaceWith(...pieces.map((piece) => made("span", "", piece)));
  }
}

// A sentence that leads up to something stays with it, and so does the last sentence of a proof.
function mayStartSlide(part) {
  if (part.matches(":is(.result, .indent) > p:last-child")) return false;
  return part.previousElementSibling?.matches(":not(.leads)") && !part.parentElement.closest("figure, .notes");
}

// The goal of the proof that the part is in, and each inner claim and case that is open there.
function remindersAt(part) {
  const goal = part.parentElement.closest(".result")?.querySelector(".statement > .display");
  const headings = around(part).flatMap((outer) => (outer.matches(".indent") ? [outer.previousElementSibling] : []));
  const lines = [...(goal ? [made("p", "", made("strong", "", "To show: "), ...copies(goal.childNodes))] : []), ...copies(headings)];
  for (const line of lines) line.querySelectorAll("math").forEach((formula) => formula.removeAttribute("displaystyle"));
  return lines;
}

// Where to cut the slide, if anywhere. If no cut makes it fit, it will get smaller type.
function nextStart(slide, starts) {
  const body = slide.querySelector(".body");
  const { height } = boxOf(body);
  const bottom = boxOf(body).top + ROOM * height;
  const top = body.querySelector(".goal") ? boxOf(body.querySelector(".goal")).bottom : boxOf(body).top;
  const end = Math.max(...[...body.children].map((part) => boxOf(part).bottom));
  const allowed = starts.filter((start) => Math.min(boxOf(start).top - top, end - boxOf(start).top) > STRAY * height);
  const fitting = allowed.filter((start) => boxOf(start).top <= bottom);
  // A picture has a slide to itself.
  const besidePicture = fitting.find((start) => start.matches(`${PICTURE}, ${PICTURE} ~ *`));
  if (besidePicture || end <= bottom) return besidePicture;
  const needsCutting = (part) => boxOf(part).height > (part.matches(".result") ? ROOM : ROOM_UNDER_GOAL) * height;
  const clean = allowed.filter((start) => around(start).every(needsCutting));
  if (fitting.includes(clean[0])) return clean.findLast((start) => fitting.includes(start));
  // A little too much on one slide is better than a cut through a short part.
  const excess = (clean.length ? boxOf(clean[0]).top : end) - bottom;
  return excess <= STRAY * height ? clean[0] : (fitting.at(-1) ?? allowed[0]);
}

// Moves `start` and all that follows it to a new slide. Each element around it goes on in a copy there.
function cutBefore(start, reminders) {
  const slide = start.closest(".slide");
  const originals = around(start);
  const rest = document.createRange();
  rest.selectNodeContents(slide.querySelector(".body"));
  rest.setStartBefore(start);
  const body = made("div", "body", rest.extractContents());
  around(start).forEach((copy, depth) => {
    copy.removeAttribute("id");
    copy.prepend(...copies(originals[depth].querySelectorAll(":scope > :is(thead, .title)")));
    if (copy.matches(".calculation")) continueChain(originals[depth], copy);
  });
  if (reminders.length) (start.closest(".result") ?? body).prepend(made("div", "goal", ...reminders));
  slide.after(made("section", "slide", slide.querySelector("h2").cloneNode(true), body));
  return slide.nextElementSibling;
}

// It starts again from the line that it had reached, without that line's relation and marks.
function continueChain(earlier, later) {
  const reached = made("div", "left", ...copies(earlier.querySelector(".row:last-child .formula").childNodes));
  reached.querySelector("mo").remove();
  for (const mark of reached.querySelectorAll(".changed")) mark.classList.remove("changed");
  later.className = "calculation wide";
  later.prepend(reached);
}

// A note is about all that stands between it and the previous one. A slide's notes share one box.
function shareNotes(slides) {
  const boxes = slides.map(() => made("div", "notes"));
  let firstUnnoted = 0;
  slides.forEach((slide, number) => {
    for (const note of slide.querySelectorAll(".notes")) {
      for (const box of boxes.slice(Math.min(firstUnnoted, number), number + 1)) box.append(...copies(note.childNodes));
      firstUnnoted = number + 1;
      note.remove();
    }
  });
  boxes.forEach((box, number) => box.hasChildNodes() && slides[number].querySelector(".body").append(box));
}
