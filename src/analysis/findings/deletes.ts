import { isDelete } from '../../model/plan.js';
import { type Cascade, countCascades } from '../../rows/cascade.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { type Finding, finding, say } from '../finding.js';
import type { StepPreview } from '../preview.js';

/** Salesforce advises a hard delete for volumes of this order, which would otherwise sit in the Recycle Bin. */
const MOST_FOR_RECYCLE_BIN = 500_000;

export async function deleteFindings(org: ConnectedOrg, { rows }: StepPreview): Promise<Finding[]> {
  const { operation, name } = rows.step;
  return isDelete(operation) && rows.count > 0
    ? judgeDelete({ name, rows: rows.count, isHard: operation === 'hardDelete' }, await countCascades(rows, org))
    : [];
}

export function judgeDelete(step: { name: string; rows: number; isHard: boolean }, cascades: Cascade[]): Finding[] {
  const { name, rows, isHard } = step;
  const children = cascades.reduce((sum, { count }) => sum + (count ?? 0), 0);
  const findings: Finding[] = [];
  if (cascades.length > 0) {
    const details = cascades.map(({ object, count, isEstimate }) =>
      count === undefined
        ? say('cascade.unknown', object)
        : say(isEstimate ? 'cascade.about' : 'cascade.exact', object, count),
    );
    const counts = Object.fromEntries(
      cascades.map(({ object, field, count }) => [`${object}.${field}`, count ?? null]),
    );
    findings.push(
      finding('CASCADE_DELETE', 'warning', [rows], { step: name, evidence: { rows: children, ...counts }, details }),
    );
  }
  const about = { step: name, evidence: { rows, children } };
  if (isHard) findings.push(finding('HARD_DELETE', 'warning', [rows], about));
  else if (rows > MOST_FOR_RECYCLE_BIN) findings.push(finding('HARD_DELETE_ADVISED', 'warning', [rows], about));
  return findings;
}
