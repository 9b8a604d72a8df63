import { takesGroupLock } from '../../locks/rules.js';
import { isDelete } from '../../model/plan.js';
import type { OrgClient } from '../../salesforce/client.js';
import { sharingModel } from '../../salesforce/setup.js';
import { type Deferral, deferralSettings, groupCount, sharingRuleCounts } from '../../salesforce/sharing.js';
import { type Finding, finding, say } from '../finding.js';
import type { StepPreview } from '../preview.js';
import type { RoleTree } from '../roleTree.js';

/** Null is unknown. */
export type StepSharing = {
  step: string;
  object: string;
  model: string | null;
  sharingRules: number | null;
  /** Rows that are saved, not deleted. */
  rows: number;
  ownerChanges: number;
  /** Its rows change roles, groups or their members. */
  changesGroups: boolean;
};

export type Verdict = 'defer' | 'notNeeded' | 'unknown';

export type Sharing = {
  verdict: Verdict;
  reason: string;
  roleDepth: number | null;
  queues: number | null;
  publicGroups: number | null;
  steps: StepSharing[];
  /** The org's settings now, where deferral is advised and they can be read. */
  deferral?: Deferral;
};

/** Below these, calculating as the rows arrive is cheaper than recalculating the whole org afterwards. */
const MANY = { rows: 10_000, groupChanges: 100 };

/** The records have no share rows of their own, or everyone may edit them anyway. */
const NEEDS_NO_SHARES = /^(ReadWrite|Edit|FullAccess|ControlledBy)/;

export async function sharingOf(
  client: OrgClient,
  steps: Array<{ step: StepPreview; ownerChanges: number }>,
  roles: RoleTree | undefined,
): Promise<Sharing> {
  const objects = [...new Set(steps.map(({ step }) => step.rows.object.name))];
  const [rules, queues, publicGroups] = await Promise.all([
    sharingRuleCounts(client, objects),
    groupCount(client, 'Queue'),
    groupCount(client, 'Regular'),
  ]);
  const ofSteps: StepSharing[] = [];
  for (const { step, ownerChanges } of steps) {
    const { object, columns, step: settings } = step.rows;
    const fields = columns.map(({ field }) => field);
    const changesGroups = takesGroupLock(object, settings.operation, fields);
    ofSteps.push({
      step: settings.name,
      object: object.name,
      model: (await sharingModel(client, object.name)) ?? null,
      sharingRules: rules?.[objects.indexOf(object.name)] ?? null,
      rows: isDelete(settings.operation) && !changesGroups ? 0 : step.round.work.rows.length,
      ownerChanges,
      changesGroups,
    });
  }
  const decision = decide(ofSteps);
  const deferral = decision.verdict === 'defer' ? await deferralSettings(client) : undefined;
  const figures = { roleDepth: roles?.depth ?? null, queues: queues ?? null, publicGroups: publicGroups ?? null };
  return { ...decision, ...figures, steps: ofSteps, deferral };
}

/** One step that calls for deferral decides it, since deferral is for the whole org. */
export function decide(steps: StepSharing[]): Pick<Sharing, 'verdict' | 'reason'> {
  const rowsWithShares = ({ model, rows }: StepSharing): number => (NEEDS_NO_SHARES.test(model ?? '') ? 0 : rows);
  const decisions = steps.toSorted((one, other) => rowsWithShares(other) - rowsWithShares(one)).map(decideStep);
  const having = (wanted: Verdict): (typeof decisions)[0] | undefined =>
    decisions.find(({ verdict }) => verdict === wanted);
  return (
    having('defer') ??
    having('unknown') ??
    decisions.at(0) ?? { verdict: 'notNeeded', reason: say('reason.small', MANY.rows) }
  );
}

function decideStep(step: StepSharing): Pick<Sharing, 'verdict' | 'reason'> {
  const { object, model, sharingRules, rows, ownerChanges } = step;
  const as = (verdict: Verdict, reason: string, ...tokens: Array<string | number>): ReturnType<typeof decideStep> => ({
    verdict,
    reason: say(`reason.${reason}`, ...tokens),
  });
  if (step.changesGroups && rows > MANY.groupChanges) return as('defer', 'groups', rows, object);
  if (model !== null && NEEDS_NO_SHARES.test(model)) return as('notNeeded', 'noShares', object, model);
  if (rows <= MANY.rows) return as('notNeeded', 'small', MANY.rows);
  if (model === null) return as('unknown', 'unknownModel', object);
  if (ownerChanges > MANY.rows) return as('defer', 'ownerChanges', ownerChanges, object, model);
  if (sharingRules === null) return as('unknown', 'unknownRules', object, model);
  return sharingRules > 0
    ? as('defer', 'rules', rows, object, model, sharingRules)
    : as('notNeeded', 'noRules', object);
}

export function sharingFindings({ verdict, reason, steps, deferral, ...figures }: Sharing): Finding[] {
  const known = (value: string | number | null): string | number => value ?? say('unknown');
  const details = [
    ...steps.map((step) =>
      say('sharing.step', step.step, known(step.model), known(step.sharingRules), step.ownerChanges),
    ),
    say('sharing.org', known(figures.roleDepth), known(figures.queues), known(figures.publicGroups)),
  ];
  const about = { evidence: figures, details };
  const findings = steps
    .filter(({ ownerChanges, model }) => ownerChanges > 0 && !NEEDS_NO_SHARES.test(model ?? ''))
    .map(({ step, ownerChanges: rows, model }) =>
      finding('OWNER_CHANGES', 'warning', [rows, known(model)], { step, evidence: { rows, model } }),
    );
  if (verdict === 'notNeeded') return [...findings, finding('NO_DEFERRAL', 'info', [reason], { ...about, action: '' })];
  if (verdict === 'unknown') return [...findings, finding('SHARING_UNKNOWN', 'warning', [reason], about)];
  if (deferral?.groups) return [...findings, finding('SHARING_DEFERRED', 'info', [reason], about)];
  if (deferral?.isEnabled !== true) details.push(say(deferral ? 'sharing.notEnabled' : 'sharing.maybeNotEnabled'));
  return [...findings, finding('DEFER_SHARING', 'warning', [reason], about)];
}
