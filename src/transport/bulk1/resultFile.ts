import { LostReply } from '../../model/errors.js';
import { longId } from '../../model/ids.js';
import type { OrgClient } from '../../salesforce/client.js';
import { eachReplyRow } from '../../salesforce/csv.js';
import { asText, type ReplyReader } from '../../salesforce/reply.js';
import {
  type BatchStatus,
  MOST_SHORT_READS,
  orRefusal,
  type Reading,
  type ResultFiles,
  UNKNOWN,
  UNSENT,
} from '../bulkApi.js';
import { ResultList } from '../resultList.js';
import type { LineResult } from '../transport.js';

/** The results of a batch that has ended. The file is in the order of the lines, and ends where the org stopped. */
export async function fetchResults(
  client: OrgClient,
  path: string,
  lines: number,
  { state, rowsProcessed }: BatchStatus,
): Promise<ResultFiles> {
  const isWhole = state === 'completed';
  let shortReads = 0;
  const read: ReplyReader<ResultList> = async (reply) => {
    const results = resultsIn(await asText(reply), lines);
    const isShort = results.length < (isWhole ? lines : rowsProcessed);
    if (isShort && (isWhole || ++shortReads < MOST_SHORT_READS)) throw new LostReply('a result file is cut short');
    return results;
  };
  const fetch = async (): Promise<Reading<ResultList>> => orRefusal(client.send({ path, insists: true }, read));
  const agrees = ({ file }: Reading<ResultList>): boolean =>
    !isWhole && file?.length === rowsProcessed && rowsProcessed < lines;

  let reading = await fetch();
  // A count that is too low can agree with a file that was cut on its way, and v1 has no list of the rest.
  if (agrees(reading)) reading = await fetch();
  const { file, refusal } = reading;
  // The org's words are "Records not processed".
  const hasNoFile = !isWhole && rowsProcessed === 0 && refusal?.errorCode === 'InvalidBatch';
  const rest = hasNoFile || agrees(reading) ? UNSENT : UNKNOWN;
  const results = file && file.length <= lines ? file : undefined;
  return {
    lines: { length: lines, at: (line) => results?.at(line) ?? rest },
    refusal: hasNoFile ? undefined : refusal,
  };
}

const SAVED_LINE = /"(\w{18})","true","(true|false)",""\r?\n/y;

/** Most files hold only saved rows, which are all alike. The CSV parser takes over at the first line that is not. */
function resultsIn(text: string, lines: number): ResultList {
  const results = new ResultList(lines);
  let position = (SAVED_LINE.lastIndex = text.indexOf('\n') + 1 || text.length);
  for (let match; (match = SAVED_LINE.exec(text)); position = SAVED_LINE.lastIndex) {
    results.push({ state: 'saved', id: match[1], created: match[2] === 'true' });
  }
  eachReplyRow(text.slice(position), (cells) => results.push(resultOf(cells)));
  return results;
}

function resultOf([id, success, created, error]: string[]): LineResult {
  if (success === 'true')
    return { state: 'saved', id: id.length === 15 ? longId(id) : id, created: created === 'true' };
  if (success !== 'false' || !error) throw new LostReply('a result file is cut short');
  return { state: 'failed', error };
}
