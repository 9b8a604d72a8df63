import { orgRoles } from '../salesforce/sharing.js';
import { byWeight, type Finding } from './finding.js';
import { automationFindings } from './findings/automation.js';
import { dataFindings, fileWarnings } from './findings/data.js';
import { deleteFindings } from './findings/deletes.js';
import { limitFindings } from './findings/limits.js';
import { lockFindings, type Timing } from './findings/locks.js';
import { ownerChanges, ownerFindings } from './findings/owners.js';
import { refusalFindings } from './findings/refusals.js';
import { type Sharing, sharingFindings, sharingOf } from './findings/sharing.js';
import { skewFindings, withFloorExplained } from './findings/skew.js';
import { unknownIdFindings } from './findings/unknownIds.js';
import type { TimedBatch } from './forecast.js';
import { isOwner, lookupsOf, targetsOf } from './lookups.js';
import { type Outline, outlineOf, type StepOutline } from './outline.js';
import type { Preview } from './preview.js';
import { RoleTree } from './roleTree.js';

export type Analysis = Omit<Outline, 'steps'> & {
  steps: Array<StepOutline & { timing: Timing }>;
  /** The weightiest first. */
  findings: Finding[];
  sharing: Sharing;
  /** What the analysis itself spent. */
  apiCalls: number;
};

/** Asks the org, and changes nothing in it. */
export async function analyze(preview: Preview): Promise<{ analysis: Analysis; timeline: TimedBatch[] }> {
  const { org } = preview;
  const { outline, timeline, sureStorageMb } = await outlineOf(preview);
  const allRoles = await orgRoles(org.client);
  const roles = allRoles && new RoleTree(allRoles);
  const findings = [
    ...refusalFindings(preview),
    ...limitFindings(outline.allowances, sureStorageMb),
    ...fileWarnings(preview.warnings),
  ];

  const steps: Analysis['steps'] = [];
  const changes = [];
  for (const [place, step] of preview.steps.entries()) {
    const { seconds } = outline.steps[place];
    const lookups = await lookupsOf(step, org);
    findings.push(...dataFindings(step));
    const skew = [];
    for (const lookup of lookups) {
      const targets = targetsOf(lookup, step.round.work.rows);
      findings.push(...(await unknownIdFindings(org, step, lookup, targets)));
      if (!isOwner(lookup)) skew.push(...(await skewFindings(preview, step, lookup, targets)));
    }
    const owners = lookups.find(isOwner);
    const locks = lockFindings(step, lookups, seconds, preview.shape);
    findings.push(
      ...(await ownerFindings(preview, step, owners, roles)),
      ...withFloorExplained(skew, locks.findings),
      ...(await automationFindings(preview, step, seconds)),
      ...(await deleteFindings(org, step)),
    );
    steps.push({ ...outline.steps[place], timing: locks.timing });
    changes.push({ step, ownerChanges: ownerChanges(step, owners) });
  }

  const sharing = await sharingOf(org.client, changes, roles);
  findings.push(...sharingFindings(sharing));
  return {
    analysis: { ...outline, steps, findings: byWeight(findings), sharing, apiCalls: org.client.apiCalls },
    timeline,
  };
}
