import { parseCsv } from '../../salesforce/csv.js';
import { type SentBatch, UNKNOWN, UNSENT } from '../bulkApi.js';
import type { LineResult } from '../transport.js';
import type { EchoFile } from './echoFile.js';
import { echoesIn, type JobFiles } from './jobFiles.js';
import { type LineKeys, matchByKey } from './lineKeys.js';
import { matchEchoes } from './matchResults.js';

/** Gives each line of a batch the result of its own echo. Echoes are numbered through all the files. */
export function resultsOfLines(
  batch: SentBatch,
  { files, restIsUnsent }: JobFiles,
  keys: LineKeys | undefined,
  keyColumn = '',
): LineResult[] {
  const hashes = files.flatMap((file) => file.hashes);
  const matches = (keys && matchByKey(keys, hashes)) ?? matchByValues(batch, files, keyColumn);
  // An echo that no line has taken may be that of any line left.
  const rest =
    restIsUnsent && matches.filter((echo) => echo !== undefined).length === echoesIn(files) ? UNSENT : UNKNOWN;
  const results = files.flatMap((file) => file.results);
  return matches.map((echo) => (echo === undefined ? rest : results[echo]));
}

function matchByValues(batch: SentBatch, files: EchoFile[], keyColumn: string): Array<number | undefined> {
  const [header, ...lines] = parseCsv(batch.evidence());
  const echoes = files.flatMap((file) => file.cellsOf(header));
  return matchEchoes(lines, echoes, header.indexOf(keyColumn));
}
