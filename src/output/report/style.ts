import { Markup } from './markup.js';

export const STEP_COLORS = ['#2563c9', '#0f9488', '#7c4dcc', '#c2691a', '#c03d78', '#5b7a1e'];

export const STYLE = new Markup(`
:root { --ink: #17202e; --soft: #566175; --line: #dfe4ec; --blue: #2563c9; --error: #b42318; --warning: #a15c07; --info: #566175 }
* { box-sizing: border-box; print-color-adjust: exact }
body { margin: 0; background: #f4f6f9; color: var(--ink); font: 15px/1.5 system-ui, 'Segoe UI', Roboto, sans-serif; overflow-wrap: anywhere }
main { max-width: 1040px; margin: auto; padding: 32px 24px }
h1 { margin: 2px 0; font-size: 27px; line-height: 1.25 }
h2 { margin: 0 0 12px; font-size: 17px }
h3 { margin: 6px 0; font-size: 15px }
p, ul { margin: 6px 0 }
ul { padding-left: 20px }
.soft, th, footer { color: var(--soft); font-size: 13px }
.kicker { color: var(--blue); font-size: 13px; font-weight: 600; letter-spacing: .06em; text-transform: uppercase }
section, .figure { background: #fff; border: 1px solid var(--line); border-radius: 10px }
section { margin: 14px 0; padding: 18px 20px; overflow-x: auto }
.figures, .pair { display: grid; gap: 14px }
.figures { grid-template-columns: repeat(auto-fit, minmax(170px, 1fr)); margin-top: 18px }
.pair { grid-template-columns: repeat(auto-fit, minmax(min(400px, 100%), 1fr)); margin: 14px 0 }
.pair section { margin: 0 }
.figure { padding: 12px 16px }
.figure span { display: block }
.figure b { display: block; font-size: 24px; line-height: 1.3 }
table { width: 100%; border-collapse: collapse }
th, td { padding: 6px 12px 6px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; overflow-wrap: normal }
td.long { overflow-wrap: anywhere }
tr:last-child td { border: 0 }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
article { padding: 14px 0; border-top: 1px solid var(--line); break-inside: avoid }
article:last-child { padding-bottom: 0 }
article.info h3 { font-weight: 400 }
.badge { margin-right: 8px; padding: 2px 9px; border-radius: 99px; background: var(--info); color: #fff; font-size: 12px; font-weight: 600 }
.error .badge { background: var(--error) }
.warning .badge { background: var(--warning) }
.cost { float: right; color: var(--ink); font-weight: 600 }
.action { margin: 8px 0 0; padding: 8px 12px; border-radius: 6px; background: #eff4fc }
.bars { display: grid; grid-template-columns: fit-content(32%) minmax(60px, 1fr) fit-content(36%); gap: 5px 12px; align-items: center; margin: 10px 0; font-size: 13px }
.track { position: relative; display: flex; height: 14px }
.track i { min-width: 2px; background: var(--blue) }
.track .plain { background: #aab4c5 }
.track .hot { background: #d97f16 }
.track .mark { position: absolute; inset: -3px auto; min-width: 0; border-left: 1px dashed var(--ink); background: none }
svg { display: block; width: 100% }
svg text { fill: var(--soft); font-size: 12px }
svg line { stroke: var(--line) }
.swatch { display: inline-block; width: 10px; height: 10px; margin: 0 5px 0 12px; border-radius: 2px }
@media print { body { background: none } main { padding: 0 } }
`);
