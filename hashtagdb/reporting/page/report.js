const count = (number) => number.toLocaleString("en");
const folded = (text) => text.normalize("NFKC").toLowerCase();

function makeSearchable(rows) {
  const input = document.getElementById("search");
  const texts = rows.map((row) =>
    [...row.querySelectorAll(".text")].map((cell) => cell.textContent).join(" "),
  );
  const filter = () => {
    const words = folded(input.value).split(/\s+/);
    rows.forEach((row, i) => (row.hidden = !words.every((word) => texts[i].includes(word))));
    const found = rows.filter((row) => !row.hidden).length;
    document.getElementById("found").value = `${count(found)} of ${count(rows.length)} tags`;
  };
  input.addEventListener("input", filter);
  filter();
}

// Empty cells come last in either direction, and equal ones keep the order of the ranking.
function makeSortable(table, rows) {
  for (const button of table.tHead.querySelectorAll("button")) {
    const heading = button.parentElement;
    const isText = heading.classList.contains("text");
    const key = (row) => {
      const cell = row.cells[heading.cellIndex];
      return isText ? cell.textContent : cell.dataset.value;
    };
    const compare = isText ? new Intl.Collator().compare : (a, b) => a - b;
    button.addEventListener("click", () => {
      const reversed = { ascending: "descending", descending: "ascending" };
      const order = reversed[heading.getAttribute("aria-sort")] ?? heading.dataset.first ?? "descending";
      const sign = order === "ascending" ? 1 : -1;
      table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", order);
      const sorted = rows.filter(key).sort((a, b) => sign * compare(key(a), key(b)));
      table.tBodies[0].append(...sorted, ...rows.filter((row) => !key(row)));
    });
  }
}

const table = document.getElementById("ranking");
if (table) {
  const rows = [...table.tBodies[0].rows];
  makeSearchable(rows);
  makeSortable(table, rows);
}
for (const chart of document.querySelectorAll(".chart")) {
  const spec = JSON.parse(chart.nextElementSibling.textContent);
  await vegaEmbed(chart, spec, { actions: false, renderer: "svg" });
  await new Promise((resume) => setTimeout(resume)); // lets the page paint and take clicks
}
document.body.dataset.drawn = "";
