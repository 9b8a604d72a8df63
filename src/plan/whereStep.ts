import { Messages } from '@salesforce/core';
import { isDelete, type Step } from '../model/plan.js';
import { quoted } from '../model/quoted.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'where');

const TEXT = /'(?:[^'\\]|\\.)*'/gs;
const CLAUSE =
  /^\s*(?:WHERE|SELECT)\b|\b(?:(?:ORDER|GROUP)\s+BY|(?:LIMIT|OFFSET)\s+\d+|FOR\s+(?:UPDATE|VIEW|REFERENCE)|UPDATE\s+(?:TRACKING|VIEWSTAT)|USING\s+SCOPE|ALL\s+ROWS|WITH|HAVING)\b/i;
/** Marks that SOQL has no use for outside text, and behind which a bracket could hide. */
const STRAY_MARK = /["\\;]|\/[*/]|--/;

const KEYS_OF_FILES = ['sheet', 'externalId', 'matchOn', 'idColumn', 'mapping'] as const;

/** Refuses a step without a file that could do anything but change or delete the records which meet its condition. */
export function checkWhereStep(step: Step, where: string): void {
  const fault = faultIn(where);
  if (fault) throw messages.createError('error.notOneCondition', [quoted(where), fault]);
  const key = KEYS_OF_FILES.find((each) => step[each] !== undefined);
  if (key) throw messages.createError('error.needsFile', [step.name, key]);
  const sets = Object.keys({ ...step.constants, ...step.formulas }).length > 0;
  if (sets ? step.operation !== 'update' : !isDelete(step.operation))
    throw messages.createError('error.setOrDelete', [step.object]);
}

/** The condition goes into a query between brackets. What it means there is for the org to judge. */
function faultIn(condition: string): string | undefined {
  const code = condition.replace(TEXT, '0');
  if (code.trim() === '') return messages.getMessage('fault.empty');
  if (code.includes("'")) return messages.getMessage('fault.quote');
  const mark = STRAY_MARK.exec(code)?.[0];
  if (mark) return messages.getMessage('fault.mark', [mark]);
  const clause = CLAUSE.exec(code)?.[0];
  if (clause) return messages.getMessage('fault.clause', [quoted(clause.trim())]);
  let depth = 0;
  for (const [bracket] of code.matchAll(/[()]/g)) if ((depth += bracket === '(' ? 1 : -1) < 0) break;
  return depth === 0 ? undefined : messages.getMessage('fault.brackets');
}
