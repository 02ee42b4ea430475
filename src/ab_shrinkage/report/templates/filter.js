// The filters hide an experiment's section with its row, so that printing gives just the ones chosen.
const form = document.querySelector(".filters");
const entries = [...document.querySelectorAll(".index tbody tr")].map((row) => {
  const section = document.getElementById(row.querySelector("a").hash.slice(1));
  const names = [...section.querySelectorAll("[data-column=metric], .harms, .harmed th")].map((name) => name.textContent);
  return { row, section, text: [row.textContent, ...names].join(" ").toLowerCase() };
});

function filter() {
  const wanted = form.elements.text.value.toLowerCase().split(/\s+/);
  const choices = [...form.querySelectorAll("select")].filter((choice) => choice.value);
  for (const { row, section, text } of entries) {
    const isChosen = choices.every((choice) => row.dataset[choice.name] === choice.value);
    row.hidden = section.hidden = !(isChosen && wanted.every((word) => text.includes(word)));
  }
  const shown = entries.filter(({ row }) => !row.hidden).length;
  document.getElementById("count").textContent = `${shown < entries.length ? shown + " of " : ""}${entries.length} experiments`;
}

form.hidden = false;
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
// A browser may put back what was typed before a reload.
addEventListener("pageshow", filter);
// A link to an experiment works even if the filters hide it.
addEventListener("hashchange", () => {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.hidden) {
    form.reset();
    filter();
    target.scrollIntoView();
  }
});
