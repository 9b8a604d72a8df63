import { refuse } from '../refusal.js';

const ROWS = { usual: 100_000, most: 250_000 };

/** The size of a v1 query's chunks, by its Sforce-Enable-PKChunking header. */
export function pkChunkRows(header: string, object = ''): number | undefined {
  if (/^false$/i.test(header)) return undefined;
  const rows = Number(/chunkSize=(\d+)/i.exec(header)?.[1] ?? ROWS.usual);
  if (rows < 1 || rows > ROWS.most) refuse('InvalidJob', `Invalid chunk size: ${rows}`);

  // Share and history objects are chunked by their parent's Ids. How Salesforce words this refusal is not documented.
  const parent = /parent=(\w+)/i.exec(header)?.[1].replace(/__c$/i, '__') ?? '';
  const needed = /^(?!LoginHistory$)(\w+?)(?:Share|(?:Field)?History)$/i.exec(object)?.[1] ?? '';
  if (parent.toLowerCase() !== needed.toLowerCase()) refuse('InvalidEntity', `Entity '${object}' is not supported.`);
  return rows;
}
