"use strict";

const chainsByArticle = new Map();
const help = document.getElementById("help");
const statusLine = document.getElementById("status");
let shown = null; // The chain that is lit.
let held = null; // The element that was clicked or focused last.

// Each document is indexed when it is first touched.
function chainOf(element) {
  const article = element.closest("article");
  if (!chainsByArticle.has(article)) {
    const chains = new Map();
    for (const item of article.querySelectorAll("li")) {
      chains.set(item.dataset.c, { article, item, parts: [], mentions: [] });
    }
    for (const part of article.querySelectorAll(".m")) {
      const chain = chains.get(part.dataset.c);
      chain.parts.push(part);
      if (part.hasAttribute("tabindex")) chain.mentions.push(part);
    }
    chainsByArticle.set(article, chains);
  }
  return chainsByArticle.get(article).get(element.dataset.c);
}

function light(chain, on) {
  if (!chain) return;
  for (const element of [chain.item, ...chain.parts]) element.classList.toggle("on", on);
  chain.article.classList.toggle("following", on);
}

function describe(element, chain) {
  const name = chain.item.querySelector("bdi").textContent;
  const count = chain.mentions.length;
  const place = chain.mentions.indexOf(element) + 1;
  if (!place) return `${name}: ${count} ${count === 1 ? "mention" : "mentions"}`;
  return `${name}: mention ${place} of ${count}, probability ${element.dataset.p}`;
}

function show(element) {
  const chain = element && chainOf(element);
  if (chain !== shown) {
    light(shown, false);
    light(chain, true);
    shown = chain;
  }
  help.hidden = Boolean(chain);
  statusLine.textContent = chain ? describe(element, chain) : "";
}

function hold(element) {
  held = element;
  show(element);
}

function step(element, direction) {
  const { mentions } = chainOf(element);
  const place = mentions.indexOf(element);
  const from = place < 0 && direction < 0 ? 0 : place;
  const next = mentions.at((from + direction) % mentions.length);
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
}

// A list is one tab stop, and the up and down arrows move within it.
function makeTabStop(list, item) {
  list.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
  item?.firstChild.setAttribute("tabindex", "0");
}

function moveInList(item, sibling) {
  do item = item[sibling];
  while (item?.hidden);
  item?.firstChild.focus();
}

const targetOf = (event) => event.target.closest?.("[data-c]") ?? null;

for (const list of document.querySelectorAll("ol")) makeTabStop(list, list.firstElementChild);

document.addEventListener("mouseover", (event) => show(targetOf(event) ?? held));
document.documentElement.addEventListener("mouseleave", () => show(held));

document.addEventListener("focusin", (event) => {
  const target = targetOf(event);
  if (target?.matches("li")) makeTabStop(target.parentNode, target);
  hold(target);
});

document.addEventListener("click", (event) => {
  const target = targetOf(event);
  if (event.target.closest("button")) step(target, 1);
  else hold(target);
});

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || !held) return;
  if (event.key === "Escape") {
    document.activeElement.blur();
    hold(null);
  } else if (event.key === "ArrowRight" || event.key === "ArrowLeft") {
    step(held, event.key === "ArrowRight" ? 1 : -1);
  } else if (held.matches("li") && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
    moveInList(held, event.key === "ArrowDown" ? "nextElementSibling" : "previousElementSibling");
  } else {
    return;
  }
  event.preventDefault();
});

document.addEventListener("input", (event) => {
  const wanted = event.target.value.trim().toLowerCase();
  const list = event.target.nextElementSibling;
  for (const item of list.children) {
    item.hidden = !item.querySelector("bdi").textContent.toLowerCase().includes(wanted);
  }
  makeTabStop(list, list.querySelector("li:not([hidden])"));
});
