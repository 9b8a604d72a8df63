import { isReadable } from '../../mapping/comparing/sameValue.js';
import { OrgRefusal, ResumableStop, unlessRefused } from '../../model/errors.js';
import { isDelete } from '../../model/plan.js';
import type { Resolver } from '../references/resolver.js';
import type { RoundScope } from '../rounds/roundStage.js';
import type { Column, StepRows } from '../stepRows.js';
import { readAccess } from './access.js';
import type { RecordReader } from './currentValues.js';
import { messages } from './messages.js';
import { assignedFields } from './oldValues.js';
import { readRecords, recordKeysOf } from './recordKeys.js';
import { pathOf, RoundRecords } from './roundRecords.js';

/** Why a round reads its records. */
export type Reading = {
  /** Fields that are wanted for other ends, such as locks. */
  fields: string[];
  compares: boolean;
  keepsOld: boolean;
  read?: RecordReader;
  /** Hears what the user may not read. */
  tell?(text: string): void;
};

/** Undefined where nothing needs reading, or the user may not query the records and the load can do without. */
export async function readRound(
  scope: RoundScope,
  resolvers: Map<Column, Resolver>,
  reading: Reading,
): Promise<RoundRecords | undefined> {
  const { pass, org, isFirst } = scope;
  const { rows } = pass;
  const isNeeded = reading.keepsOld || pass.match !== undefined;
  const wanted = fieldsOf(scope, reading);
  if (!pass.identity || (wanted.length === 0 && !isNeeded)) return undefined;

  const keys = recordKeysOf(pass, resolvers);
  const read = async (fields: string[]): Promise<RoundRecords> =>
    new RoundRecords(
      scope,
      keys,
      await readRecords(
        org,
        keys,
        fields.filter((name) => name !== 'Id'),
        isFirst,
        reading.read,
      ),
    );
  // Without the lock keys, lock failures are sent again. Without a comparison, every row is sent.
  if (!isNeeded && !reading.compares) return unlessRefused(read(wanted));

  const readAllowed = async (error: unknown): Promise<RoundRecords | undefined> => {
    if (!(error instanceof OrgRefusal)) throw error;
    const by = keys.by.map(({ name }) => name);
    const { refusal, hidden } = await readAccess(org.client, rows.object, [...new Set([...wanted, ...by])]);
    const isBlind = refusal !== undefined || by.some((name) => hidden.includes(name));
    if ((isBlind && pass.match) || (!isBlind && hidden.length === 0)) throw error;
    if (isBlind) reading.tell?.(blindNote(rows, refusal ?? error.message));
    else if (reading.keepsOld) reading.tell?.(unreadableNote(rows, hidden));
    return isBlind ? undefined : read(wanted.filter((name) => !hidden.includes(name)));
  };
  return read(wanted)
    .catch(readAllowed)
    .catch((error: unknown) => {
      if (!(error instanceof OrgRefusal)) throw error;
      const tokens = [rows.step.name, rows.object.name, error.message];
      if (isNeeded)
        throw new ResumableStop(messages.createError(pass.match ? 'error.cannotMatch' : 'error.noOldValues', tokens));
      reading.tell?.(blindNote(rows, error.message));
      return undefined;
    });
}

function fieldsOf({ pass, slots }: RoundScope, { fields, compares, keepsOld }: Reading): string[] {
  const loaded = isDelete(pass.operation) ? [] : slots.filter(({ field }) => isReadable(field));
  // A suspect cell is held against its record's value, whatever else is read.
  const own = loaded.filter(({ columns }) => compares || keepsOld || columns.some(({ maySuspect }) => maySuspect));
  const paths = compares ? loaded.flatMap((slot) => pathOf(slot) ?? []) : [];
  const currency = pass.rows.hasCurrencies && !pass.isLinking ? ['CurrencyIsoCode'] : [];
  const names = [...own.map(({ field }) => field.name), ...(keepsOld ? assignedFields(pass) : [])];
  return [...new Set([...fields, ...names, ...paths, ...currency, ...(compares ? ['Id'] : [])])];
}

export const blindNote = ({ step, object }: StepRows, reason: string): string =>
  messages.getMessage(step.undo === false ? 'note.notCompared' : 'note.mayNotQuery', [step.name, object.name, reason]);

export const unreadableNote = ({ step }: StepRows, fields: string[]): string =>
  messages.getMessage('note.unreadable', [step.name, fields.join(', ')]);
