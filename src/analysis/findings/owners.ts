import { countWhere } from '../../model/counting.js';
import { shortId } from '../../model/ids.js';
import { userIdOf } from '../../salesforce/currentUser.js';
import { fieldNamed } from '../../salesforce/describe.js';
import { usersWithIds } from '../../salesforce/sharing.js';
import { type Finding, finding, listed, say } from '../finding.js';
import { type Lookup, type Target, targetsOf } from '../lookups.js';
import type { Preview, StepPreview } from '../preview.js';
import type { RoleTree } from '../roleTree.js';
import { childrenOf, SKEW_THRESHOLD, weigh } from '../weigh.js';
import { skewUnknown } from './skew.js';

const USER_PREFIX = '005';

/** The rows that give a record which exists to another owner. */
export function ownerChanges({ round }: StepPreview, owners: Lookup | undefined): number {
  const [named, current] = [owners?.named?.keys, owners?.current?.keys];
  if (!named || !current) return 0;
  return countWhere(round.work.rows, (row) => named[row] !== 0 && current[row] !== 0 && named[row] !== current[row]);
}

/** Ownership skew, with the heavy owners' roles, and inactive owners. */
export async function ownerFindings(
  preview: Preview,
  step: StepPreview,
  owners: Lookup | undefined,
  roles: RoleTree | undefined,
): Promise<Finding[]> {
  const { object, step: settings } = step.rows;
  const field = fieldNamed(object, 'OwnerId');
  const targets = field ? await ownersOf(preview, step, owners) : [];
  if (!field || targets.length === 0) return [];

  const userIds = targets.map(({ id }) => id).filter((id) => id.startsWith(USER_PREFIX));
  const users = await usersWithIds(preview.org.client, userIds);
  const { heaviest, skewed, skewedRows, isComplete } = await weigh(preview, object.name, field, targets);
  const findings = isComplete ? [] : [skewUnknown(settings.name, field.name)];
  if (skewed > 0) {
    const roleOf = (id = ''): string => {
      if (!id.startsWith(USER_PREFIX)) return say('owner.queue');
      const roleId = users?.get(shortId(id))?.UserRoleId;
      if (roleId === null) return say('owner.noRole');
      const role = roleId && roles?.roleOf(roleId);
      return role ? say('owner.role', role.name, role.level - 1) : say('owner.unknownRole');
    };
    const most = childrenOf(heaviest[0]);
    findings.push(
      finding('OWNERSHIP_SKEW', 'warning', [SKEW_THRESHOLD, object.name, skewed, most], {
        step: settings.name,
        evidence: { owners: targets.length, skewed, rows: skewedRows, mostRecords: most },
        details: heaviest.slice(0, Math.min(skewed, 3)).map(({ name, id }) => `${name}: ${roleOf(id)}`),
        heaviest,
      }),
    );
  }

  if (!users)
    return [...findings, finding('OWNERS_UNKNOWN', 'warning', [], { step: settings.name, evidence: { rows: null } })];
  const inactive = targets.filter(({ id, added }) => added > 0 && users.get(shortId(id))?.IsActive === false);
  const rows = inactive.reduce((sum, { added }) => sum + added, 0);
  if (rows === 0) return findings;
  const names = inactive.map(({ id, added }) => say('owner.rows', users.get(shortId(id))?.Name ?? id, added));
  const about = { step: settings.name, evidence: { owners: inactive.length, rows }, details: [listed(names)] };
  return [...findings, finding('INACTIVE_OWNERS', 'error', [rows], about)];
}

/** A new record that names no owner goes to the running user. */
async function ownersOf({ org }: Preview, { rows, round }: StepPreview, owners: Lookup | undefined): Promise<Target[]> {
  const targets = owners ? targetsOf(owners, round.work.rows) : [];
  if (rows.step.operation !== 'insert' && rows.step.operation !== 'upsert') return targets;
  const unowned = countWhere(round.work.rows, (row) => !owners?.named?.keys[row] && !owners?.current?.keys[row]);
  const id = unowned > 0 ? await userIdOf(org.client) : undefined;
  if (!id) return targets;
  const own = targets.find((target) => shortId(target.id) === shortId(id));
  const user = { id, rows: unowned + (own?.rows ?? 0), added: unowned + (own?.added ?? 0) };
  return [user, ...targets.filter((target) => target !== own)].sort((one, other) => other.rows - one.rows);
}
