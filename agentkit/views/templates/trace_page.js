for (const run of document.querySelectorAll("article")) {
  const slider = run.querySelector("input"), list = run.querySelector(".list");
  if (!slider) continue;
  const details = [...run.querySelectorAll("template")];
  const numbers = details.map(detail => Number(detail.dataset.number));
  const show = place => {
    slider.value = place;  // which keeps it in range
    const number = numbers[slider.value];
    slider.setAttribute("aria-valuetext", "step " + number);
    run.querySelector(".detail").replaceChildren(details[slider.value].content.cloneNode(true));
    for (const old of run.querySelectorAll("[aria-current]")) old.removeAttribute("aria-current");
    for (const now of run.querySelectorAll(`[data-step="${number}"]`))
      now.setAttribute("aria-current", "step");
    const row = list.querySelector("[aria-current]"), top = row.offsetTop - list.scrollTop;
    if (top < 0 || top + row.offsetHeight > list.clientHeight)
      list.scrollTop = row.offsetTop - list.clientHeight / 2;
  };
  const move = by => show(Number(slider.value) + by);
  const follow = event => {
    const target = event.target.closest("[data-step]");
    if (target) show(numbers.indexOf(Number(target.dataset.step)));
  };
  for (const link of run.querySelectorAll(":not([role=img]) > span[data-step]")) {
    link.tabIndex = 0;
    link.setAttribute("role", "button");
  }
  slider.addEventListener("input", () => move(0));
  for (const button of run.querySelectorAll("button"))
    button.addEventListener("click", () => move(Number(button.value)));
  run.addEventListener("click", follow);
  run.addEventListener("keydown", event => {
    const by = {ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1}[event.key];
    if (by && event.target === list) move(by);
    else if (["Enter", " "].includes(event.key) && event.target.dataset.step) follow(event);
    else return;
    event.preventDefault();
  });
  move(0);
}
