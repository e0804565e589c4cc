/** Sorts and filters the table. The page is whole without it, so it also makes its own controls. */
export const SCRIPT = `
const table = document.querySelector('#results table');
const bodies = table ? [...table.tBodies] : [];
const headings = table ? [...table.tHead.rows[0].cells] : [];
const collator = new Intl.Collator('en', { numeric: true });

function sortBy(column) {
  const heading = headings[column];
  const isNumber = heading.classList.contains('number');
  const now = heading.getAttribute('aria-sort');
  const descends = now ? now === 'ascending' : isNumber;
  for (const other of headings) other.removeAttribute('aria-sort');
  heading.setAttribute('aria-sort', descends ? 'descending' : 'ascending');
  const keyOf = (body) => (isNumber ? body.rows[0].cells[column].dataset.value : body.rows[0].cells[column].textContent);
  const order = (a, b) => (!a || !b ? !a - !b : (descends ? -1 : 1) * (isNumber ? a - b : collator.compare(a, b)));
  for (const body of [...bodies].sort((a, b) => order(keyOf(a), keyOf(b)))) table.append(body);
}

if (bodies.length > 1) {
  for (const [column, heading] of headings.entries()) {
    const button = document.createElement('button');
    button.append(...heading.childNodes);
    button.addEventListener('click', () => sortBy(column));
    heading.append(button);
  }
  const filter = Object.assign(document.createElement('input'), { type: 'search', placeholder: 'Filter rows' });
  filter.setAttribute('aria-label', 'Filter rows');
  filter.addEventListener('input', () => {
    const words = filter.value.toLowerCase().split(/\\s+/);
    for (const body of bodies) body.hidden = !words.every((word) => body.textContent.toLowerCase().includes(word));
  });
  table.parentElement.before(filter);
}

addEventListener('hashchange', () => document.querySelector('details:target')?.setAttribute('open', ''));
`;
