import { Readable } from 'node:stream';
import { LostReply, OrgRefusal } from '../../model/errors.js';
import { longId } from '../../model/ids.js';
import type { Request } from '../../salesforce/client.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { asJson, type Reply } from '../../salesforce/reply.js';
import { fieldsOfLine } from '../jsonRecord.js';
import { LATEST_LANDING_MS } from '../landing.js';
import type { LineResult } from '../transport.js';
import { type Answer, type Call, columnsOf, finalAnswer } from './call.js';

type Problem = { statusCode?: string; message?: string; fields?: string[] };
type SaveResult = { id?: string; success?: boolean; created?: boolean; errors?: Problem[] };

/** Nothing says that the org has rolled back all that it did before these. */
const BREAKS_OFF = /^(QUERY_TIMEOUT|REQUEST_RUNNING_TOO_LONG|UNKNOWN_EXCEPTION)$/;

/**
 * Makes a call, and never repeats it after a lost reply. The org cannot have it before `onSending` is called, which a
 * connection that fails to open never gets to.
 */
export async function makeCall(org: ConnectedOrg, call: Call, onSending = (): void => {}): Promise<Answer> {
  const { client } = org;
  const headers = {
    accept: 'application/json',
    // REST runs the active assignment rule unless told not to, and Bulk only when told to.
    'sforce-auto-assign': call.assignmentRuleId ?? 'FALSE',
    ...(call.allowsDuplicates && { 'sforce-duplicate-rule-header': 'allowSave=true' }),
  };
  const path = client.rest('composite/sobjects');
  let request: Request;
  if (call.operation === 'delete') {
    onSending();
    const ids = call.lines.map(([id]) => encodeURIComponent(id));
    request = { method: 'DELETE', path: `${path}?ids=${ids.join()}&allOrNone=false`, headers };
  } else {
    const json = Buffer.from(JSON.stringify({ allOrNone: false, records: await recordsOf(org, call) }));
    const open = function* (): Generator<Buffer> {
      onSending();
      yield json;
    };
    request = {
      method: call.operation === 'insert' ? 'POST' : 'PATCH',
      path: call.operation === 'upsert' ? `${path}/${call.object}/${call.externalId}` : path,
      headers: { ...headers, 'content-type': 'application/json', 'content-length': String(json.length) },
      body: { length: json.length, open: () => Readable.from(open(), { objectMode: false }) },
    };
  }
  return client
    .send({ ...request, once: true, workMs: LATEST_LANDING_MS }, async (reply) => answerIn(reply, call))
    .catch((error: unknown) => {
      throw error instanceof OrgRefusal && BREAKS_OFF.test(error.errorCode) ? new LostReply(error.message) : error;
    });
}

async function recordsOf({ schema }: ConnectedOrg, call: Call): Promise<object[]> {
  const columns = await columnsOf(schema, call);
  const base = { attributes: { type: call.object }, ...(call.externalId === 'Id' && { Id: null }) };
  return call.lines.map((values) => ({ ...base, ...fieldsOfLine(columns, values) }));
}

async function answerIn(reply: Reply, { operation, header, lines }: Call): Promise<Answer> {
  const results = await asJson<SaveResult[] | null>(reply);
  if (!Array.isArray(results) || results.length !== lines.length) throw new LostReply('the reply lacks results');
  const idPlace = header.indexOf('Id');
  const resultOf = ({ id, success, created, errors }: SaveResult, line: number): LineResult => {
    if (success === false) return { state: 'failed', error: asBulkWordsIt(errors?.[0]) };
    const savedId = id || lines[line][idPlace];
    if (success !== true || !savedId) throw new LostReply('the reply lacks results');
    return { state: 'saved', id: longId(savedId), created: operation === 'insert' || created === true };
  };
  return finalAnswer(results.map(resultOf), reply.orgTime);
}

export const asBulkWordsIt = ({ statusCode = 'UNKNOWN_EXCEPTION', message = '', fields }: Problem = {}): string =>
  `${statusCode}:${message}:${(fields ?? []).map((field) => `${field} `).join('')}--`;
