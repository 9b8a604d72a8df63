import type { Finding, Heavy } from '../../analysis/finding.js';
import { childrenOf, SKEW_THRESHOLD } from '../../analysis/weigh.js';
import { count, duration, shortened } from '../../model/text.js';
import { counted } from '../counted.js';
import { heavyText, type Table, tallyText, words } from '../wording.js';
import { type Bar, bars } from './charts.js';
import { type Content, type Markup, markup } from './markup.js';
import { STYLE } from './style.js';

export type Figure = [label: string, value: string, note?: string];

const LONGEST_DETAIL = 500;
const BARS_FOR_SCALE = 3;

/** One file with no script, and a policy under which it could neither run one nor fetch anything. */
export const page = (
  head: { kind: string; title: string; subtitle: string },
  figures: Figure[],
  body: Content,
): string =>
  markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="sf bulkload"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${head.kind}: ${head.title}</title><style>${STYLE}</style></head>
<body><main><div class="kicker">${head.kind}</div><h1>${head.title}</h1><p class="soft">${head.subtitle}</p>
<div class="figures">${figures.map(figureOf)}</div>
${body}
<footer>${words('report.footer', new Date().toISOString().slice(0, 16).replace('T', ' '))}</footer></main></body></html>
`.source;

const figureOf = ([label, value, note]: Figure): Markup =>
  markup`<div class="figure"><span class="soft">${label}</span><b>${value}</b><span class="soft">${note}</span></div>`;

export const section = (title: string, ...content: Content[]): Markup =>
  markup`<section><h2>${title}</h2>${content}</section>`;

export const pair = (...halves: Content[]): Markup => markup`<div class="pair">${halves}</div>`;

export const note = (text: string): Markup => markup`<p class="soft">${text}</p>`;

export function table({ header, rows, hasAmounts }: Table & { hasAmounts?: boolean }): Markup {
  const classOf = (column: number): string =>
    typeof rows[0]?.[column] === 'number' || (hasAmounts && column > 0) ? 'number' : '';
  const cell = (value: string | number, column: number): Markup =>
    markup`<td class="${String(value).length > 40 ? 'long' : classOf(column)}">${typeof value === 'number' ? count(value) : value}</td>`;
  const names = header.map((name, column) => markup`<th class="${classOf(column)}">${name}</th>`);
  return markup`<table><tr>${names}</tr>${rows.map((row) => markup`<tr>${row.map(cell)}</tr>`)}</table>`;
}

export const findingsSection = (findings: Finding[]): Content =>
  findings.length > 0 && section(tallyText(findings), findings.map(article));

function article({ code, severity, step, title, details, heaviest, costSeconds, action }: Finding): Markup {
  const cost = Boolean(costSeconds) && markup`<span class="cost">${words('cost', duration(costSeconds ?? 0))}</span>`;
  return markup`<article class="${severity}">
<div class="soft">${cost}<span class="badge">${words(`severity.${severity}`)}</span>${[step, code].filter(Boolean).join(' · ')}</div>
<h3>${title}</h3>${heaviest && skewChart(heaviest)}
${details.length > 0 && markup`<ul>${details.map((detail) => markup`<li>${shortened(detail, LONGEST_DETAIL)}</li>`)}</ul>`}
${action !== '' && markup`<p class="action"><b>${words('action')}</b> ${action}</p>`}</article>`;
}

function skewChart(heaviest: Heavy[]): Markup {
  const skewed = heaviest.filter((heavy) => childrenOf(heavy) > SKEW_THRESHOLD).length;
  const rows = heaviest.slice(0, skewed + BARS_FOR_SCALE).map((heavy): Bar => {
    const [all, inOrg] = [childrenOf(heavy), heavy.inOrg ?? 0];
    const parts: Bar['parts'] = [
      ['plain', inOrg],
      [all > SKEW_THRESHOLD ? 'hot' : '', all - inOrg],
    ];
    return { label: shortened(heavy.name, 80), parts, figure: heavyText(heavy) };
  });
  return markup`${bars(rows, SKEW_THRESHOLD)}${note(words('report.skewKey', count(SKEW_THRESHOLD)))}`;
}

/** A title for a load of any number of steps. */
export const loadTitle = (steps: Array<{ name: string }>, rows: number): string =>
  words('report.title', counted(rows, 'row'), shortened(steps.map(({ name }) => name).join(', '), 90));
