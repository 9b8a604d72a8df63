import { OrgRefusal, unlessRefused } from '../../model/errors.js';
import { longId } from '../../model/ids.js';
import type { OrgClient } from '../../salesforce/client.js';
import type { ObjectDescribe } from '../../salesforce/describe.js';
import { query } from '../../salesforce/query.js';

/** `refusal` is the org's reason where the user may not query the object at all. */
export type ReadAccess = { refusal?: string; hidden: string[] };

/** These say nothing of what the user may read. */
const NO_ANSWER = /TIMEOUT|LIMIT|TOO_LONG|TOO_LARGE|UNKNOWN_EXCEPTION|UNAVAILABLE|MALFORMED_ID|FILTER_OPERATOR/;

/** Asks for `fields` of a record that does not exist, which shows what the user may read and costs the org nothing. */
export async function readAccess(client: OrgClient, object: ObjectDescribe, fields: string[]): Promise<ReadAccess> {
  const nobody = longId((object.keyPrefix ?? '').padEnd(15, '0'));
  const refusalOf = async (some: string[]): Promise<string | undefined> => {
    try {
      await query(
        client,
        `SELECT ${[...new Set(['Id', ...some])].join(', ')} FROM ${object.name} WHERE Id = '${nobody}'`,
      );
      return undefined;
    } catch (error) {
      if (error instanceof OrgRefusal && !NO_ANSWER.test(error.errorCode)) return error.message;
      throw error;
    }
  };
  const hiddenAmong = async (some: string[]): Promise<string[]> => {
    if (some.length === 0 || !(await refusalOf(some))) return [];
    if (some.length === 1) return some;
    const half = some.length >> 1;
    return [...(await hiddenAmong(some.slice(0, half))), ...(await hiddenAmong(some.slice(half)))];
  };

  if (!(await refusalOf(fields))) return { hidden: [] };
  const refusal = await refusalOf([]);
  return refusal ? { refusal, hidden: fields } : { hidden: await hiddenAmong(fields) };
}

/** None where the org gives no answer: the query that follows then speaks for itself. */
export const hiddenFields = async (...question: Parameters<typeof readAccess>): Promise<string[]> =>
  (await unlessRefused(readAccess(...question)))?.hidden ?? [];
