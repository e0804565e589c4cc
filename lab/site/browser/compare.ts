import { count } from '../../base/phrases.ts';
import { html } from '../../report/page/html.ts';
import { MOST_SIDES, type Side, sideBySide, sidesFile } from '../views/side-by-side.ts';
import { address, show } from './address.ts';

declare global {
  var aiglabSides: Side[][] | undefined;
}

/** Nothing else of the address may become part of a script's name. */
const ENTRY_ID = /^[0-9a-f]{16}(-\d+)?$/;

function load(src: string): Promise<unknown> {
  return new Promise((settle) => {
    document.head.append(Object.assign(document.createElement('script'), { src, onload: settle, onerror: settle }));
  });
}

export async function compareResults(): Promise<void> {
  const ids = [...new Set(address().getAll('r'))].slice(0, MOST_SIDES);
  await Promise.all([...new Set(ids.filter((id) => ENTRY_ID.test(id)).map(sidesFile))].map(load));
  const known = (globalThis.aiglabSides ?? []).flat();
  const sides = ids.flatMap((id) => known.find((side) => side.id === id) ?? []);
  const missing = ids.length - sides.length;
  const back = `results.html?${new URLSearchParams(sides.map(({ id }) => ['r', id]))}`;
  show(
    'view',
    html`${missing > 0 && html`<p class="notice">The address names ${count(missing, 'result')} that this site does not have.</p>`}
      ${sides.length > 0 && html`<div class="card">${sideBySide(sides)}</div>`}
      <p class="actions"><a class="button" href="${back}">${sides.length > 0 ? 'Add or change results' : 'Choose results'}</a></p>`,
  );
}
