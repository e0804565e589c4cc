export const STYLE = `
:root {
  color-scheme: light dark;
  --paper: #fdfdfb; --ink: #1b1d21; --soft: #5b616b; --line: #e1e2df; --wash: #f3f3f0; --warn: #96500a; --good: #19703f; --bad: #b3261e;
  --c0: #2563b0; --c1: #c2590e; --c2: #13826b; --c3: #8a4fb5; --c4: #b83a68; --c5: #7d7410;
}
@media (prefers-color-scheme: dark) {
  :root {
    --paper: #15171a; --ink: #e8e9e6; --soft: #a0a6af; --line: #30343a; --wash: #1f2226; --warn: #e7ab5c; --good: #6fcf97; --bad: #f28b82;
    --c0: #76aef2; --c1: #f09a55; --c2: #54c7ab; --c3: #c39aea; --c4: #ee8bb0; --c5: #cfc45c;
  }
}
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
figcaption span { display: inline-block; font-weight: 400; }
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
@media print { input { display: none; } }
`;
