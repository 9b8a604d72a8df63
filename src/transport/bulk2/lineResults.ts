import { parseCsv } from '../../salesforce/csv.js';
import { type SentBatch, UNKNOWN, UNSENT } from '../bulkApi.js';
import type { LineResult, LineResults } from '../transport.js';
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
): LineResults {
  const hashes = ([] as number[]).concat(...files.map((file) => file.hashes));
  const matches = (keys && matchByKey(keys, hashes)) ?? matchByValues(batch, files, keyColumn);
  // An echo that no line has taken may be that of any line left.
  const rest =
    restIsUnsent && matches.filter((echo) => echo !== undefined).length === echoesIn(files) ? UNSENT : UNKNOWN;
  const at = (line: number): LineResult | undefined => {
    const echo = matches[line];
    return echo === undefined ? rest : resultOf(echo, files);
  };
  return { length: batch.lines, at };
}

function resultOf(echo: number, files: EchoFile[]): LineResult | undefined {
  let file = 0;
  while (echo >= files[file].results.length) echo -= files[file++].results.length;
  return files[file].results.at(echo);
}

function matchByValues(batch: SentBatch, files: EchoFile[], keyColumn: string): Array<number | undefined> {
  const [header, ...lines] = parseCsv(batch.evidence());
  const echoes = files.flatMap((file) => file.cellsOf(header));
  return matchEchoes(lines, echoes, header.indexOf(keyColumn));
}
