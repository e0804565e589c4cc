/** Sorts and filters the table, and saves charts. The page is whole without it, so it also makes its own controls. */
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

function pictureOf(figure) {
  const chart = figure.querySelector('.wide svg');
  const { width, height } = chart.viewBox.baseVal;
  const page = getComputedStyle(document.body);
  const add = (parent, name, attributes, text = '') => {
    const element = parent.appendChild(document.createElementNS(chart.namespaceURI, name));
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return Object.assign(element, { textContent: text });
  };
  const svg = add(new DocumentFragment(), 'svg', { 'font-family': page.fontFamily, 'font-size': 13, fill: page.color, color: page.color });
  add(svg, 'rect', { width: '100%', height: '100%', fill: page.backgroundColor });
  const caption = figure.querySelector('figcaption');
  const soft = getComputedStyle(caption.querySelector('span')).color;
  add(svg, 'text', { x: 24, y: 36, 'font-size': 16, 'font-weight': 600 }, caption.firstChild.textContent);
  let y = 36;
  const room = Math.floor(width / 7.5);
  for (const text of [caption.querySelector('span').textContent, document.querySelector('.context').textContent])
    for (const line of text.match(new RegExp('\\\\S.{0,' + room + '}(?= |$)|\\\\S+', 'g')) ?? []) add(svg, 'text', { x: 24, y: (y += 19), fill: soft }, line);
  for (const key of figure.querySelectorAll('.legend li')) {
    add(svg, 'text', { x: 38, y: (y += 19) }, key.textContent);
    add(svg, 'circle', { cx: 28, cy: y - 4, r: 4.5, fill: getComputedStyle(key.firstChild).backgroundColor });
  }
  const copy = svg.appendChild(chart.cloneNode(true));
  for (const [key, value] of Object.entries({ x: 24, y: y + 12, overflow: 'visible', 'font-family': page.fontFamily })) copy.setAttribute(key, value);
  const originals = chart.querySelectorAll('*');
  for (const [at, element] of copy.querySelectorAll('*').entries())
    for (const paint of ['fill', 'stroke']) element.setAttribute(paint, getComputedStyle(originals[at])[paint]);
  svg.setAttribute('width', width + 48);
  svg.setAttribute('height', y + height + 32);
  return 'data:image/svg+xml,' + encodeURIComponent(new XMLSerializer().serializeToString(svg));
}

async function asPng(src) {
  const image = Object.assign(new Image(), { src });
  await image.decode();
  const canvas = Object.assign(document.createElement('canvas'), { width: 2 * image.width, height: 2 * image.height });
  canvas.getContext('2d').drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

for (const figure of document.querySelectorAll('figure')) {
  const title = figure.querySelector('figcaption').firstChild.textContent.trim();
  const controls = Object.assign(document.createElement('div'), { className: 'save' });
  for (const format of ['svg', 'png']) {
    const button = controls.appendChild(Object.assign(document.createElement('button'), { textContent: format.toUpperCase() }));
    button.setAttribute('aria-label', 'Save ' + title + ' as ' + button.textContent);
    button.addEventListener('click', async () => {
      const href = format === 'png' ? await asPng(pictureOf(figure)) : pictureOf(figure);
      Object.assign(document.createElement('a'), { href, download: title.toLowerCase().replace(/\\W+/g, '-') + '.' + format }).click();
    });
  }
  figure.querySelector('figcaption').firstChild.after(controls);
}

addEventListener('hashchange', () => document.querySelector('details:target')?.setAttribute('open', ''));
`;
