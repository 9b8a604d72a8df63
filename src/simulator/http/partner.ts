import { isId } from '../data/ids.js';
import type { Org } from '../org.js';
import { shuffle } from '../random.js';
import { refuse } from '../refusal.js';
import { errorParts, RowError } from '../saving/cells.js';
import { undelete } from '../saving/undelete.js';
import { hasType, route, type Reply, type Request } from './route.js';
import { readXml, soapReply } from './xml.js';

type Ids = { ids?: string | string[] };
type Envelope = {
  Header?: { AllOrNoneHeader?: { allOrNone?: string } };
  Body?: { undelete?: Ids; emptyRecycleBin?: Ids };
};

export const PARTNER = 'urn:partner.soap.sforce.com';
const MOST_IDS = 200;

export const partnerRoutes = [route('undelete', 'POST', '/services/Soap/u/[\\d.]+(?:/\\w+)?', answer)];

async function answer(org: Org, request: Request): Promise<Reply> {
  const { permissions, quirks } = org.settings;
  if (!permissions.soap) refuse('API_DISABLED_FOR_ORG', 'The SOAP API is not enabled for this user');
  if (!hasType(request, 'text/xml')) refuse('Client', "content-type of the request should be 'text/xml'");
  if (request.headers.soapaction === undefined) refuse('Client', 'SOAPAction HTTP header missing');
  const { Header, Body } = readXml<{ Envelope?: Envelope }>(request.body).Envelope ?? {};
  const call = request.body.includes(PARTNER) ? (Body?.undelete ?? Body?.emptyRecycleBin) : undefined;
  if (call === undefined) refuse('Client', 'No operation available for request');
  const ids = [call.ids ?? []].flat();
  const purging = Body?.undelete === undefined;
  if (ids.length > MOST_IDS && (purging || quirks.undeleteTakesOnly200)) {
    refuse('EXCEEDED_ID_LIMIT', `record limit reached. cannot submit more than ${MOST_IDS} records into this call`);
  }

  const allOrNone = Header?.AllOrNoneHeader?.allOrNone === 'true';
  const errors = purging ? ids.map((id) => purge(org, id)) : await undelete(org, ids, allOrNone);
  const shuffled = !purging && quirks.shuffleUndeleteResults;
  const result = errors.map((error, at) => {
    const { fields, message, statusCode } = errorParts(error?.text ?? '');
    const handle = org.database.handleOf(ids[at]);
    // Results out of order could not be told apart without their Ids.
    const id = handle === undefined || (error && !shuffled) ? { '@_xsi:nil': true } : org.database.idOf(handle);
    return { errors: error && { fields, message, statusCode }, id, success: !error };
  });
  if (shuffled) shuffle(result, org.random);
  return soapReply(PARTNER, { [purging ? 'emptyRecycleBinResponse' : 'undeleteResponse']: { result } });
}

function purge({ database, recycleBin }: Org, id: string): RowError | undefined {
  const handle = isId(id) ? database.handleOf(id) : undefined;
  if (handle !== undefined && database.fate(handle) === 'binned') return void recycleBin.purge(handle);
  return new RowError('INVALID_ID_FIELD', 'invalid record id; no recycle bin entry found');
}
