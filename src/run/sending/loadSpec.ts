import { looksLikeId } from '../../model/ids.js';
import type { Pass } from '../../rows/rounds/pass.js';
import type { StepRows } from '../../rows/stepRows.js';
import type { OrgClient } from '../../salesforce/client.js';
import { sameName } from '../../salesforce/describe.js';
import { query, soqlText } from '../../salesforce/query.js';
import type { LoadSpec } from '../../transport/transport.js';
import { messages } from '../messages.js';
import { hasFiles } from './chooseApi.js';

export async function loadSpecOf(pass: Pass, client: OrgClient): Promise<LoadSpec> {
  const { rows, operation, identity, isLinking } = pass;
  return {
    step: { index: rows.index, name: rows.step.name },
    object: rows.object.name,
    operation,
    externalId: operation === 'upsert' ? identity?.field.name : undefined,
    assignmentRuleId: isLinking ? undefined : await assignmentRuleId(rows, client),
    serial: rows.step.serial === true,
    hasFiles: hasFiles(pass),
  };
}

/** The step's rule, given by Id or by name. */
export async function assignmentRuleId({ step, object }: StepRows, client: OrgClient): Promise<string | undefined> {
  const rule = step.assignmentRule;
  if (rule === undefined) return undefined;
  if (object.name !== 'Case' && object.name !== 'Lead')
    throw messages.createError('error.noAssignmentRules', [object.name]);
  if (looksLikeId(rule) && rule.startsWith('01Q')) return rule;
  const rules = await query<{ Id: string; Name: string }>(
    client,
    `SELECT Id, Name FROM AssignmentRule WHERE SobjectType = ${soqlText(object.name)}`,
  );
  const named = rules.find(({ Name }) => sameName(Name, rule));
  if (!named)
    throw messages.createError('error.unknownAssignmentRule', [
      object.name,
      rule,
      rules.map(({ Name }) => Name).join(', ') || '-',
    ]);
  return named.Id;
}
