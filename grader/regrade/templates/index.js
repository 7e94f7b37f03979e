const table = document.querySelector("#students table");
const rows = [...table.tBodies[0].rows];
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const texts = new Map(rows.map((row) => [row, plain(`${row.textContent} ${row.dataset.also}`)]));
const collator = new Intl.Collator(undefined, { numeric: true });

document.querySelector("#search").addEventListener("input", (event) => {
  const words = plain(event.target.value).split(/\s+/);
  for (const [row, text] of texts) row.hidden = !words.every((word) => text.includes(word));
  const shown = rows.filter((row) => !row.hidden).length;
  document.querySelector("#shown").textContent = `${shown} of ${rows.length}`;
});

for (const heading of table.tHead.rows[0].cells) {
  heading.addEventListener("click", () => {
    const direction = heading.ariaSort === "ascending" ? -1 : 1;
    for (const each of heading.parentElement.cells) each.ariaSort = null;
    heading.ariaSort = direction === 1 ? "ascending" : "descending";
    const text = (row) => row.cells[heading.cellIndex].textContent;
    // An empty cell is no change. A dash is no grade, and sorts last either way.
    const byNumber = (a, b) => isNaN(a) - isNaN(b) || direction * (a - b) || 0;
    const byText = (a, b) => direction * collator.compare(a, b);
    const compare = heading.classList.contains("number") ? byNumber : byText;
    table.tBodies[0].replaceChildren(...rows.sort((a, b) => compare(text(a), text(b))));
  });
}
