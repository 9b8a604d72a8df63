import { lockRules } from '../../locks/rules.js';
import { isDelete, type Operation } from '../../model/plan.js';
import type { OrgClient } from '../../salesforce/client.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { type ObjectDescribe, sameName } from '../../salesforce/describe.js';
import * as setup from '../../salesforce/setup.js';
import type { StateFolder } from '../../store/stateFolder.js';
import { toSeconds } from '../estimate.js';
import { type Finding, finding, listed, percent, say } from '../finding.js';
import type { Preview, StepPreview } from '../preview.js';

/** Names by kind. Undefined is unknown. */
type Fired = Record<string, string[] | undefined>;

/** Roll-ups that Salesforce allows over a standard lookup. */
const ROLLS_UP_AS_DETAIL = /^(Opportunity|OpportunityLineItem|CampaignMember)$/;

/** What the step fires on its object, and on each parent that a roll-up saves. `seconds` is the step's time. */
export async function automationFindings(
  { org, store }: Preview,
  step: StepPreview,
  seconds: number,
): Promise<Finding[]> {
  const { object, step: settings } = step.rows;
  const reached = [{ object, fired: await firedBy(org.client, object.name, settings.operation) }];
  // The list grows as it is walked, since a parent that is saved rolls up in turn.
  for (const { object: child, fired } of reached) {
    for (const [parent, rollUps] of await rollUpsOver(org, child)) {
      if (!rollUps) fired.rollUps = undefined;
      else if (rollUps.length > 0 && !reached.some((each) => each.object === parent))
        reached.push({ object: parent, fired: { rollUps, ...(await firedBy(org.client, parent.name, 'update')) } });
    }
  }

  const findings = reached.flatMap(({ object: { name }, fired }, place) => {
    const kinds = Object.entries(fired);
    const counts = Object.fromEntries(kinds.map(([kind, names]) => [kind, names?.length ?? null]));
    const about = { step: settings.name, evidence: { object: name, ...counts } };
    const details = kinds.flatMap(([kind, names]) => (names?.length ? `${say(`kind.${kind}`)}: ${listed(names)}` : []));
    const unknown = kinds.flatMap(([kind, names]) => (names ? [] : say(`kind.${kind}`).toLowerCase()));
    const severity = fired.triggers?.length || fired.flows?.length ? 'warning' : 'info';
    const [code, tokens] = place === 0 ? ['AUTOMATION', [settings.operation, name]] : ['PARENT_AUTOMATION', [name]];
    return [
      ...(details.length > 0 ? [finding(code, severity, tokens, { ...about, details })] : []),
      ...(unknown.length > 0 ? [finding('AUTOMATION_UNKNOWN', 'warning', [name, unknown.join(', ')], about)] : []),
    ];
  });
  if (findings.length === 0) {
    const about = { step: settings.name, evidence: { object: object.name }, action: '' };
    return [finding('NO_AUTOMATION', 'info', [settings.operation, object.name], about)];
  }

  const share = apexShareOf(store.state, step);
  const costly = findings.find(({ severity }) => severity === 'warning');
  if (costly && share) {
    costly.costSeconds = toSeconds(seconds * share * 1000);
    costly.details.push(say('apexShare', step.speed.runId ?? '', percent(share)));
  }
  return findings;
}

async function firedBy(client: OrgClient, object: string, operation: Operation): Promise<Fired> {
  const events = (['Insert', 'Update', 'Delete'] as const).filter((event) =>
    isDelete(operation)
      ? event === 'Delete'
      : event !== 'Delete' && (operation === 'upsert' || sameName(event, operation)),
  );
  const startsFlow = ({ TriggerType, RecordTriggerType }: setup.Flow): boolean => {
    const on = TriggerType === 'RecordBeforeDelete' ? 'Delete' : (RecordTriggerType ?? 'CreateAndUpdate');
    return TriggerType !== 'Scheduled' && events.some((event) => on.includes(event.replace('Insert', 'Create')));
  };
  const [triggers, flows] = await Promise.all([
    setup.activeTriggers(client, object),
    setup.activeFlows(client, object),
  ]);
  const fired = {
    triggers: triggers
      ?.filter((trigger) => events.some((event) => trigger[`UsageBefore${event}`] || trigger[`UsageAfter${event}`]))
      .map(({ NamespacePrefix, Name }) => (NamespacePrefix ? `${NamespacePrefix}.${Name}` : Name)),
    flows: flows?.filter(startsFlow).map(({ Label }) => Label),
  };
  if (isDelete(operation)) return fired;
  const [validationRules, workflowRules, duplicateRules] = await Promise.all(
    [setup.validationRules, setup.workflowRules, setup.duplicateRules].map(async (probe) => probe(client, object)),
  );
  return { ...fired, validationRules, workflowRules, duplicateRules };
}

/** Each master of `child`, with its roll-up summaries over `child`. */
async function rollUpsOver(
  { client, schema }: ConnectedOrg,
  child: ObjectDescribe,
): Promise<Array<[ObjectDescribe, string[] | undefined]>> {
  const masters = lockRules(child, 'update').filter(
    ({ reason }) => reason === 'masterDetail' || (reason === 'standard' && ROLLS_UP_AS_DETAIL.test(child.name)),
  );
  const found: Array<[ObjectDescribe, string[] | undefined]> = [];
  for (const { field } of masters) {
    const parent = await schema.find(field.referenceTo[0]);
    if (parent) found.push([parent, await setup.rollUpSummaries(client, parent.name, child)]);
  }
  return found;
}

/** The part of the org's time that went to Apex in the last run of this very load. */
function apexShareOf(state: StateFolder, { speed, rows }: StepPreview): number | undefined {
  if (speed.basis !== 'sameLoad' || !speed.runId) return undefined;
  return state.lookAt(speed.runId, ({ record, journal }) => {
    const { apexMs, processingMs } = journal.totals(
      record.plan.steps.findIndex(
        ({ object, operation }) => sameName(object, rows.object.name) && operation === rows.step.operation,
      ),
    );
    return processingMs > 0 ? Math.min(apexMs / processingMs, 1) : 0;
  });
}
