import { longId, looksLikeId, shortId } from '../../model/ids.js';

const NUMBER = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;
const TIME = /^((?:\d{4}-\d\d-\d\dT)?\d\d:\d\d:\d\d)(?:\.\d+)?(?:Z|\+00:?00)?$/;

/** A value without the differences that Bulk 2.0 may make when it echoes it. Text is folded too: that is only more careful. */
function plain(cell: string): string {
  const text = cell.trim();
  if (text === '#N/A') return '';
  if (NUMBER.test(text)) return Number(text).toPrecision(15);
  if (looksLikeId(text) && longId(text).startsWith(text)) return shortId(text);
  return TIME.exec(text)?.[1] ?? text.toLowerCase().replace(/\s{2,}|[^\S ]/g, ' ');
}

const signatureOf = (cells: string[], columns: number[]): string =>
  columns.length === 1
    ? plain(cells[columns[0]] ?? '')
    : JSON.stringify(columns.map((column) => plain(cells[column] ?? '')));

/** What tells a cell from others, however it is echoed. The org may round a number or a time into another line's. */
export const tellingText = (cell: string): string | undefined =>
  NUMBER.test(cell) || TIME.test(cell) ? undefined : plain(cell);

/** A column of text in which no two lines are alike, or -1. */
function tellingColumn(lines: string[][]): number {
  return (lines[0] ?? []).findIndex((_, column) => {
    const seen = new Set<string>();
    return lines.every((cells, line) => {
      const text = tellingText(cells[column]);
      return text !== undefined && seen.add(text).size > line;
    });
  });
}

/** Lines that differ from an earlier one only in ways that the echo may erase. Equal lines are interchangeable. */
export function confusableLines([header, ...lines]: string[][]): Set<number> {
  const columns = [...header.keys()];
  const firstSeen = new Map<string, string[]>();
  const confusable = new Set<number>();
  lines.forEach((cells, line) => {
    const signature = signatureOf(cells, columns);
    const first = firstSeen.get(signature);
    if (!first) firstSeen.set(signature, cells);
    else if (cells.some((cell, column) => cell !== first[column])) confusable.add(line);
  });
  return confusable;
}

/**
 * For each sent line, the index of the echo that answers it, or undefined. Lines are matched by key, then by all values,
 * and then by the columns that the org is seen to have echoed faithfully, wherever that leaves no doubt.
 */
export function matchEchoes(lines: string[][], echoes: string[][], keyColumn: number): Array<number | undefined> {
  const matches = lines.map((): number | undefined => undefined);
  const taken = new Set<number>();
  const openLines = (): number[] => [...lines.keys()].filter((line) => matches[line] === undefined);
  const openEchoes = (): number[] => [...echoes.keys()].filter((echo) => !taken.has(echo));

  const matchBy = (columns: number[]): void => {
    const waiting = Map.groupBy(openLines(), (line) => signatureOf(lines[line], columns));
    for (const [signature, answers] of Map.groupBy(openEchoes(), (echo) => signatureOf(echoes[echo], columns))) {
      const candidates = waiting.get(signature) ?? [];
      const isEqual = (line: number): boolean =>
        lines[line].every((cell, column) => cell === lines[candidates[0]][column]);
      if (answers.length > candidates.length || !candidates.every(isEqual)) continue;
      answers.forEach((echo, place) => taken.add((matches[candidates[place]] = echo)));
    }
  };

  const columns = [...(lines[0] ?? []).keys()];
  const firstColumn = keyColumn >= 0 ? keyColumn : tellingColumn(lines);
  if (firstColumn >= 0) matchBy([firstColumn]);
  if (taken.size < echoes.length) matchBy(columns);
  if (taken.size < echoes.length) {
    const isFaithful = (column: number): boolean => {
      const sent = new Set(openLines().map((line) => plain(lines[line][column])));
      return openEchoes().every((echo) => sent.has(plain(echoes[echo][column] ?? '')));
    };
    matchBy(columns.filter(isFaithful));
  }
  return matches;
}
