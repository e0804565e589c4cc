import { variablesOf } from './palette.ts';

export const STYLE = `
:root { color-scheme: light dark; ${variablesOf('light')} }
@media (prefers-color-scheme: dark) { :root { ${variablesOf('dark')} } }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  margin: 0 auto; padding: 3rem 1.25rem 4rem; max-width: 62rem; background: var(--paper); color: var(--ink);
  font: 1rem/1.5 system-ui, -apple-system, "Segoe UI", Inter, "Noto Sans", "Liberation Sans", sans-serif; overflow-wrap: anywhere;
}
h1 { margin: .5rem 0 .75rem; text-wrap: balance; font-size: clamp(1.55rem, 4.5vw, 2.25rem); line-height: 1.18; letter-spacing: -.015em; }
h2 { margin: 0; font-size: 1.2rem; }
h3 { margin: 1.5rem 0 .25rem; font-size: 1rem; }
p, ul { margin: .5rem 0; max-width: 46rem; }
ul { padding-left: 1.1rem; }
a { color: inherit; text-decoration-color: var(--soft); text-underline-offset: .2em; }
section { margin-top: 2.5rem; padding-top: 1.25rem; border-top: 1px solid var(--line); }
.context, .intro, .notes, footer, figcaption span, dt { color: var(--soft); }
.context, .intro, .notes, .legend, footer, details { font-size: .9rem; }
.lede { font-size: 1.1rem; }
.findings { margin: 1rem 0; padding: 0; list-style: none; font-size: .95rem; }
.findings li { margin-top: .5rem; }
.findings b { font-weight: 600; }
.remarks { color: var(--soft); }
.warn { color: var(--warn); }
.passed { color: var(--good); }
.failed { color: var(--bad); }
.not_checked { color: var(--soft); }
.charts { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 1.25rem 3rem; margin-top: 1.25rem; }
figure { margin: 0; break-inside: avoid; }
figure:only-child { grid-column: 1 / -1; }
figcaption { font-size: .95rem; font-weight: 600; }
figcaption span { display: block; font-size: .85rem; font-weight: 400; }
figure svg { display: block; width: 100%; height: auto; overflow: visible; font-family: inherit; }
figure [aria-label$="tick label"], figure [aria-label$="axis label"] { fill: var(--soft); }
.narrow { display: none; }
.legend { display: flex; flex-wrap: wrap; gap: 0 1rem; margin: .25rem 0; padding: 0; list-style: none; font-size: .82rem; }
.legend i { display: inline-block; width: .6rem; height: .6rem; margin-right: .35rem; border-radius: 50%; }
.scroll { overflow-x: auto; margin-top: .75rem; }
table { width: 100%; border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums; overflow-wrap: normal; }
th, td { padding: .45rem .9rem .45rem 0; text-align: left; vertical-align: baseline; }
th { color: var(--soft); font-weight: 500; vertical-align: bottom; }
th small { display: block; }
tbody { border-top: 1px solid var(--line); }
.number { text-align: right; }
td.number { white-space: nowrap; }
td.remarks { padding-top: 0; font-size: .8rem; }
td.remarks span { position: sticky; left: 0; display: block; max-width: min(56rem, 88vw); }
th button { all: unset; cursor: pointer; }
th button:focus-visible { outline: 2px solid var(--c0); }
th[aria-sort] { color: var(--ink); }
th[aria-sort=ascending] button::before { content: "↑ "; }
th[aria-sort=descending] button::before { content: "↓ "; }
.sheet th, .sheet td { padding: .45rem .3rem; white-space: nowrap; }
.sheet tbody { border-top: 0; }
.sheet tbody tr { border-top: 1px solid var(--line); }
.sheet thead th { padding-block: .15rem .3rem; }
.sheet thead .band { color: var(--ink); font-weight: 600; text-align: center; white-space: normal; line-height: 1.25; }
.sheet .band span { display: block; padding-bottom: .2rem; border-bottom: 1px solid var(--line); }
.sheet .band small { color: var(--soft); font-weight: 400; }
.sheet .start { padding-left: .8rem; }
.sheet tbody th { color: inherit; font-weight: 400; vertical-align: baseline; }
.sheet tbody th:first-child { position: sticky; left: 0; padding-left: .5rem; background: var(--paper); }
.sheet thead tr:last-child th:first-child { padding-left: .5rem; }
.sheet td small { display: block; color: var(--soft); font-size: .72rem; line-height: 1.1; }
.sheet .unbeaten th { font-weight: 600; }
.sheet .unbeaten th:first-child { box-shadow: inset 3px 0 var(--good); }
.sheet .best { color: var(--good); font-weight: 600; }
.sheet .best small { font-weight: 400; }
.faint { color: var(--soft); }
.footnotes { display: flex; flex-wrap: wrap; gap: 0 1.25rem; max-width: none; padding: 0; list-style: none; color: var(--soft); font-size: .8rem; }
.choices { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 17rem), 1fr)); gap: .75rem; max-width: none; margin: 1rem 0; padding: 0; list-style: none; }
.choices li { padding: .7rem .9rem; border-left: 3px solid var(--good); border-radius: 0 4px 4px 0; background: var(--wash); font-size: .9rem; }
.choices strong { display: block; font-size: 1rem; font-weight: 600; }
.save { float: right; }
.save button { margin-left: .25rem; padding: .1rem .4rem; border: 1px solid var(--line); border-radius: 4px; background: none; color: var(--soft); font: inherit; font-size: .7rem; font-weight: 400; cursor: pointer; }
.save button:hover { color: var(--ink); }
input { margin-top: .5rem; padding: .4rem .6rem; width: min(100%, 20rem); border: 1px solid var(--line); border-radius: 4px; background: none; color: inherit; font: inherit; }
details { padding: .5rem 0; border-bottom: 1px solid var(--line); }
summary { cursor: pointer; }
dl { display: grid; grid-template-columns: 13rem minmax(0, 1fr); gap: .2rem 1rem; margin: .75rem 0; }
dd { margin: 0; }
pre, code { font: .82rem/1.5 ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
pre { margin: .5rem 0; padding: .6rem .8rem; border-radius: 4px; background: var(--wash); white-space: pre-wrap; }
footer { margin-top: 2.5rem; }
@media (max-width: 44rem) {
  body { padding-top: 1.5rem; }
  .charts { grid-template-columns: minmax(0, 28rem); }
  .wide { display: none; }
  .narrow { display: block; }
  dl { grid-template-columns: 7rem minmax(0, 1fr); }
}
@media print { input, .save { display: none; } }
`;
