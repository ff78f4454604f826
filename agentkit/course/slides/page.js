// Moves through the slides, and gives each the largest type at which it fits.
const slides = [...document.querySelectorAll("section")];
const [stage, notes, place] = ["main", "aside", "#place"].map(s => document.querySelector(s));
const LARGEST = { title: 36, idea: 42, ask: 38, points: 34, picture: 30, quiz: 30, cell: 28 };
const SMALLEST = 18, PAGED = 19;
let current = 0, step = 0, twin = window.opener;

const bodyOf = slide => slide.querySelector(".body");
const pagesOf = slide => Math.round(bodyOf(slide).scrollWidth / bodyOf(slide).clientWidth);
const holds = slide => (slide.querySelector(".held") ? 1 : 0);
const lastStep = slide => holds(slide) + pagesOf(slide) - 1;

// Code and tracebacks are kept small enough not to wrap. Other output need not be.
const keepsLines = pre => pre.matches(".code, .quiz pre") || pre.textContent.includes("Traceback (");

function fitLines(pre, width) {
  Object.assign(pre.style, { width: "max-content", fontSize: "20px" });
  const size = Math.max(SMALLEST, Math.floor((20 * (width - 24)) / pre.offsetWidth));
  Object.assign(pre.style, { width: "", fontSize: `min(${size}px, var(--size))` });
}

function fit(slide) {
  const body = bodyOf(slide);
  body.style.transform = "";
  [...body.querySelectorAll("pre")].filter(keepsLines).forEach(pre => fitLines(pre, body.clientWidth));
  for (let size = LARGEST[slide.classList[0]]; size >= SMALLEST; size--) {
    body.style.setProperty("--size", `${size}px`);
    if (pagesOf(slide) === 1 && body.scrollHeight <= body.clientHeight) return;
  }
  body.style.setProperty("--size", `${PAGED}px`);
}

// A slide's steps are: as it opens, with its answer if it holds one back, then its further pages.
function show(number, wanted, tell = true) {
  slides[current].hidden = true;
  current = Math.max(0, Math.min(number, slides.length - 1));
  const slide = slides[current];
  slide.hidden = false;
  fit(slide);
  step = Math.min(wanted, lastStep(slide));
  const page = Math.max(0, step - holds(slide)), pages = pagesOf(slide);
  slide.classList.toggle("revealed", step > 0);
  bodyOf(slide).style.transform = `translateX(${-100 * page}%)`;
  notes.replaceChildren(slide.querySelector("template").content.cloneNode(true));
  const part = pages > 1 ? `page ${page + 1} of ${pages} · ` : "";
  place.textContent = `${part}${current + 1} / ${slides.length}`;
  document.querySelector("#progress").style.width = `${(100 * (current + 1)) / slides.length}%`;
  history.replaceState(null, "", `#${current + 1}`);
  if (tell) twin?.postMessage([current, step], "*");
}

function forward() {
  if (step < lastStep(slides[current])) show(current, step + 1);
  else if (current < slides.length - 1) show(current + 1, 0);
}

function back() {
  if (step > 0) show(current, step - 1);
  else if (current > 0) show(current - 1, Infinity);
}

function scale() {
  const { clientWidth, clientHeight } = stage.parentElement;
  stage.style.transform = `scale(${Math.min(clientWidth / 1280, clientHeight / 720)})`;
}

const KEYS = {
  arrowright: forward, arrowdown: forward, pagedown: forward, " ": forward,
  arrowleft: back, arrowup: back, pageup: back,
  home: () => show(0, 0),
  end: () => show(slides.length - 1, 0),
  n: () => { notes.hidden = !notes.hidden; scale(); },
  p: () => { twin = window.open(location.href, "notes", "popup,width=1000,height=800"); },
  f: () => document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen(),
};
const followAddress = tell => show((parseInt(location.hash.slice(1)) || 1) - 1, 0, tell);

addEventListener("keydown", event => {
  const act = KEYS[event.key.toLowerCase()];
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
});
stage.addEventListener("click", event => {
  if (getSelection().isCollapsed) (event.clientX < innerWidth / 4 ? back : forward)();
});
addEventListener("message", event => event.source === twin && show(...event.data, false));
addEventListener("hashchange", () => followAddress(true));
addEventListener("resize", scale);
addEventListener("load", () => followAddress(false)); // by then the pictures have their sizes
notes.hidden = window.name !== "notes";
scale();
