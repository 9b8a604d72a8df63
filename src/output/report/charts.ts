import type { TimedBatch } from '../../analysis/forecast.js';
import { count, duration } from '../../model/text.js';
import { type Markup, markup } from './markup.js';
import { STEP_COLORS } from './style.js';

/** A bar of one or more parts, each a class of the style sheet and a size. */
export type Bar = { label: string; parts: Array<[kind: '' | 'plain' | 'hot', size: number]>; figure: string };

const TICK_SECONDS = [0.1, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600];
const AXIS_HEIGHT = 22;
const TIMELINE = { width: 960, mostHeight: 200, mostLanes: 100 };
const CURVE = { width: 440, height: 130, slices: 60 };

const round = (number: number): number => Math.round(number * 10) / 10;

/** `mark` draws a line across the bars at that size. */
export function bars(rows: Bar[], mark = 0): Markup {
  const longest = Math.max(mark, ...rows.map(({ parts }) => parts.reduce((sum, [, size]) => sum + size, 0))) || 1;
  const percent = (size: number): number => round((size / longest) * 100);
  const line = mark > 0 && markup`<i class="mark" style="left:${percent(mark)}%"></i>`;
  const drawn = rows.map(({ label, parts, figure }) => {
    const filled = parts.map(
      ([kind, size]) => size > 0 && markup`<i class="${kind}" style="width:${percent(size)}%"></i>`,
    );
    return markup`<span>${label}</span><span class="track">${filled}${line}</span><span>${figure}</span>`;
  });
  return markup`<div class="bars">${drawn}</div>`;
}

const endOf = (batches: TimedBatch[]): number => batches.reduce((last, { endMs }) => Math.max(last, endMs), 1);

function chart(label: string, size: { width: number; height: number }, endMs: number, content: Markup): Markup {
  const { width, height } = size;
  const tick = TICK_SECONDS.find((seconds) => (seconds * 1000 * width) / endMs > 80) ?? Math.ceil(endMs / 3.6e7) * 3600;
  const ticks = Array.from({ length: Math.floor(endMs / 1000 / tick) + 1 }, (_, place) => {
    const x = round((place * tick * 1000 * width) / endMs);
    const text = place === 0 ? '0' : duration(place * tick).replace(/ 0 (s|min)$|\.0/, '');
    const anchor = place === 0 ? 'start' : x > width - 30 ? 'end' : 'middle';
    return markup`<line x1="${x}" x2="${x}" y2="${height + 4}"/><text x="${x}" y="${height + 18}" text-anchor="${anchor}">${text}</text>`;
  });
  return markup`<svg viewBox="0 0 ${width} ${height + AXIS_HEIGHT}" role="img" aria-label="${label}">${ticks}${content}</svg>`;
}

/** A line for each worker. Batches too short to see are joined, so the size of the page does not grow with the load. */
export function timelineChart(label: string, batches: TimedBatch[], stepNames: string[]): Markup {
  const endMs = endOf(batches);
  const xOf = (ms: number): number => Math.round((ms / endMs) * TIMELINE.width);
  type Piece = { step: number; from: number; to: number };
  const lanes: Array<{ freeAt: number; pieces: Piece[] }> = [];
  for (const { step, startMs, endMs: freeAt } of batches.toSorted((one, other) => one.startMs - other.startMs)) {
    if (lanes.length < TIMELINE.mostLanes && lanes.every((lane) => lane.freeAt > startMs))
      lanes.push({ freeAt: 0, pieces: [] });
    const lane = lanes.find((each) => each.freeAt <= startMs) ?? lanes[lanes.length - 1];
    const last = lane.pieces.at(-1);
    if (last && xOf(startMs) - last.from < 6) last.to = Math.max(last.to, xOf(freeAt));
    else lane.pieces.push({ step, from: xOf(startMs), to: xOf(freeAt) });
    lane.freeAt = freeAt;
  }

  const pitch = Math.min(round(TIMELINE.mostHeight / lanes.length), 16);
  const colorOf = (step: number): string => STEP_COLORS[step % STEP_COLORS.length];
  const paths = stepNames.map((_, step) => {
    const strokes = lanes.flatMap(({ pieces }, lane) =>
      pieces
        .filter((piece) => piece.step === step)
        .map(({ from, to }) => `M${from} ${round((lane + 0.5) * pitch)}h${Math.max(to - from - 1, 1)}`),
    );
    return markup`<path d="${strokes.join('')}" stroke="${colorOf(step)}" stroke-width="${round(pitch * 0.75)}"/>`;
  });
  const legend = stepNames.map(
    (name, step) => markup`<i class="swatch" style="background:${colorOf(step)}"></i>${name}`,
  );
  const size = { width: TIMELINE.width, height: round(lanes.length * pitch) };
  return markup`${chart(label, size, endMs, markup`${paths}`)}${stepNames.length > 1 && markup`<p class="soft">${legend}</p>`}`;
}

/** The sum of `levelOf` over the batches that run, as time passes. */
export function levelChart(label: string, batches: TimedBatch[], levelOf: (batch: TimedBatch) => number): Markup {
  const { width, height, slices } = CURVE;
  const endMs = endOf(batches);
  const sliceMs = endMs / slices;
  const levels = new Array<number>(slices).fill(0);
  for (const batch of batches) {
    for (let slice = Math.floor(batch.startMs / sliceMs); slice < slices && slice * sliceMs < batch.endMs; slice++) {
      const overlapMs = Math.min(batch.endMs, (slice + 1) * sliceMs) - Math.max(batch.startMs, slice * sliceMs);
      levels[slice] += (levelOf(batch) * overlapMs) / sliceMs;
    }
  }
  const [peak, top] = [Math.max(...levels), 18];
  const outline = levels.map(
    (level, slice) =>
      `V${round(height - (level / (peak || 1)) * (height - top))}H${round(((slice + 1) * width) / slices)}`,
  );
  const area = markup`<line x2="${width}" y1="${top}" y2="${top}"/><text x="4" y="12">${count(peak)}</text><path d="M0 ${height}${outline.join('')}V${height}z" fill="#2563c92b" stroke="${STEP_COLORS[0]}"/>`;
  return chart(label, CURVE, endMs, area);
}
