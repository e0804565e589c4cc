// The address is the only state: a view is drawn from it, and a control only changes it.
import type { Markup } from '../../report/page/html.ts';

export const element = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;
export const address = (): URLSearchParams => new URLSearchParams(location.search);

/** Markup is made only by `html`, which keeps all text as text. */
export function show(id: string, markup: Markup): void {
  element(id).innerHTML = markup.source;
}

/** A choice is a step that Back undoes. Typing is not, or each letter would be one. */
export function go(next: URLSearchParams, isStep: boolean): void {
  const search = String(next);
  history[isStep ? 'pushState' : 'replaceState'](null, '', search ? `?${search}` : location.pathname);
}

/** Draws now, and whenever a control of `form` or Back changes the address. */
export function follow(form: HTMLFormElement, draw: (address: URLSearchParams) => void): () => void {
  const controls = [...form.querySelectorAll<HTMLInputElement | HTMLSelectElement>('input, select')];
  function restore(): void {
    const now = address();
    for (const control of controls) {
      control.value = now.get(control.name) ?? '';
      if (control instanceof HTMLSelectElement && control.selectedIndex < 0) control.selectedIndex = 0;
    }
    draw(now);
  }
  form.addEventListener('input', ({ target }) => {
    const { name, value } = target as HTMLInputElement;
    const next = address();
    const isStep = target instanceof HTMLSelectElement || !next.has(name);
    next.delete('page');
    if (value) next.set(name, value);
    else next.delete(name);
    go(next, isStep);
    draw(next);
  });
  form.addEventListener('submit', (event) => event.preventDefault());
  addEventListener('popstate', restore);
  restore();
  return restore;
}
