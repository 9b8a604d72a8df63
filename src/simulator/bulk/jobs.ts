import type { Org } from '../org.js';
import { refuse } from '../refusal.js';
import { assigneeOf, isAssignmentRuleOf } from '../saving/assignment.js';
import { OPERATIONS } from '../saving/change.js';
import { PLAIN_CSV } from './csv.js';
import { isQuery, type Job } from './job.js';

export type JobRequest = Partial<Record<'object' | 'operation' | 'externalIdFieldName' | 'assignmentRuleId', string>>;

const DAY_SECONDS = 24 * 60 * 60;

export function createJob(org: Org, request: JobRequest, traits: Pick<Job, 'type' | 'version'> & Partial<Job>): Job {
  const { database, settings, clock } = org;
  const classic = traits.type === 'Classic';
  const invalid = (message: string): never => refuse(classic ? 'InvalidJob' : 'INVALIDJOB', message);
  const queries = ['query', 'queryAll'] as const;
  const allowed = classic ? [...OPERATIONS, ...queries] : traits.type === 'V2Query' ? queries : OPERATIONS;
  const operation =
    allowed.find((one) => one === request.operation) ?? invalid(`Invalid operation: ${request.operation}`);
  const table = database.find(request.object ?? '') ?? invalid(`Unable to find object: ${request.object}`);
  if (!table.type.bulk) {
    refuse(classic ? 'InvalidEntity' : 'INVALIDENTITY', `Entity '${table.name}' is not supported by the Bulk API.`);
  }
  if (!isQuery({ operation }) && (table.type.access || (/delete/i.test(operation) && !table.type.deletable))) {
    invalid(`Entity '${table.name}' does not support ${operation}`);
  }
  if (operation === 'hardDelete' && !settings.permissions.hardDelete) {
    const message =
      'hardDelete operation requires special user profile permission, please contact your system administrator';
    refuse(classic ? 'FeatureNotEnabled' : 'FEATURENOTENABLED', message);
  }

  const { externalIdFieldName: keyName, assignmentRuleId: ruleId } = request;
  if (operation === 'upsert' && !keyName)
    invalid(`External ID was blank for ${table.name}. An External ID must be specified for upsert.`);
  if (operation !== 'upsert' && keyName) invalid('External ID field can be specified only for upsert');
  const key = keyName ? table.field(keyName) : undefined;
  if (keyName && !key?.idLookup)
    invalid(`Field name provided, ${keyName} does not match an External ID for ${table.name}`);
  if (ruleId && !isAssignmentRuleOf(org, table, ruleId)) {
    invalid(`Invalid assignment rule id: ${ruleId}`);
  }

  const job: Job = {
    ...{ id: org.nextId('750'), operation, table, key, state: 'Open', batches: [], ...PLAIN_CSV },
    ...{ createdDate: clock.date(), modifiedDate: clock.date(), createdAt: clock.now },
    ...{ serial: false, contentType: 'CSV', retriesBatches: true },
    assignee: ruleId || settings.quirks.bulkRunsAssignmentRules ? assigneeOf(org, table) : undefined,
    ...traits,
  };
  org.jobs.set(job.id, job);
  return job;
}

/** The job as it is by now: no longer open after a day, and gone after a week. */
export function findJob(org: Org, id: string): Job | undefined {
  const job = org.jobs.get(id) ?? org.jobs.values().find((one) => one.id.slice(0, 15) === id);
  const age = job ? org.clock.now - job.createdAt : 0;
  if (job && age > DAY_SECONDS) closeOverdue(org, job);
  return age > 7 * DAY_SECONDS ? undefined : job;
}

export function setState(org: Org, job: Job, state: Job['state']): void {
  job.state = state;
  job.modifiedDate = org.clock.date();
  if (state === 'Aborted') for (const batch of job.batches) batch.abort();
}

export function closeOverdue(org: Org, job: Job): void {
  if (job.state === 'Open') setState(org, job, job.type === 'Classic' ? 'Closed' : 'Aborted');
}

/** Charges one batch to the day's allowance, and says whether there was one left. */
export function chargeBatch({ settings: { allowances }, statistics }: Org): boolean {
  if (allowances.batchesUsed >= allowances.batches) return false;
  allowances.batchesUsed++;
  statistics.batches++;
  return true;
}
