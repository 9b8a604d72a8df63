import type { Api, Step } from '../../model/plan.js';
import { holdsFile } from '../../rows/rounds/attachments.js';
import type { Pass } from '../../rows/rounds/pass.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { factsOf } from '../../salesforce/orgFacts.js';
import { messages } from '../../transport/messages.js';
import { CALLS_AT_ONCE, ROWS_IN_A_CALL } from '../../transport/rest/call.js';
import { mayMakeRecordTwice } from '../outcomes/settle.js';

/** The first in which sObject Collections can upsert. */
const FIRST_REST_VERSION = 46;

const tunesBatches = ({ serial, batchSize, maxParallel, maxBatches }: Step): boolean =>
  serial === true || (batchSize ?? maxParallel ?? maxBatches) !== undefined;

export const hasFiles = ({ columns }: Pass): boolean => columns.some(({ field }) => holdsFile(field));

const needsBulk = (pass: Pass): boolean =>
  pass.operation === 'hardDelete' || pass.operation === 'undelete' || hasFiles(pass);

/** Throws for a pass that the named API cannot do. */
export function refuseUnfitApi(pass: Pass): void {
  const { name, api = 'bulk1' } = pass.rows.step;
  if (hasFiles(pass) && api !== 'bulk1') throw messages.createError('error.filesNeedBulk1', [name], [api]);
  if (pass.operation === 'hardDelete' && api === 'rest')
    throw messages.createError('error.hardDeleteNeedsBulk', [name]);
}

/**
 * The API by which a pass starts, or undefined for whichever Bulk API the org takes. A small step is spared the Bulk
 * queue, but not in production where a lost reply could leave its rows unknown.
 */
export async function chooseApi(pass: Pass, org: ConnectedOrg): Promise<Api | undefined> {
  const { rows } = pass;
  if (rows.step.api) return pass.operation === 'undelete' ? undefined : rows.step.api;
  if (rows.count > ROWS_IN_A_CALL || needsBulk(pass) || tunesBatches(rows.step)) return undefined;
  if (Number(org.client.session.apiVersion) < FIRST_REST_VERSION) return undefined;
  return !pass.isLinking && mayMakeRecordTwice(rows) && (await factsOf(org)).isProduction ? undefined : 'rest';
}

/** The step with the limits that `api` puts on its batches. */
export const onApi = (step: Step, api: Api | undefined): Step =>
  api === 'rest'
    ? {
        ...step,
        batchSize: Math.min(step.batchSize ?? Infinity, ROWS_IN_A_CALL),
        maxParallel: Math.min(step.maxParallel ?? Infinity, CALLS_AT_ONCE),
      }
    : step;
