import { isValue } from '../../mapping/matchKey.js';
import type { BadCell } from '../../mapping/values/badCell.js';
import { SuspectCell } from '../../mapping/values/suspects.js';
import type { Line } from '../rounds/roundStage.js';
import type { Column } from '../stepRows.js';
import type { RoundRecords } from './roundRecords.js';

/** Judges a cell again in the light of its record: by the record's currency, or because the record has that very text. */
export function besideRecord(fault: BadCell, column: Column, line: Line, records: RoundRecords): string | BadCell {
  if (!(fault instanceof SuspectCell)) return fault;
  const value = onceAccepted(fault, column, line.cells);
  if (fault.kind !== 'uncheckedCurrency') return records.valueOf(line, column.field.name) === value ? value : fault;

  const stored = line.likelyRecord ? line.likelyRecord[records.placeOf('CurrencyIsoCode')] : null;
  const currency = isValue(line.currency ?? '') ? line.currency : stored;
  return column.check?.(line.cells, currency) ?? value;
}

/** What is sent for a cell whose record has cleared it of suspicion. */
export function onceAccepted(fault: BadCell, column: Column, cells: string[]): string | BadCell {
  if (!(fault instanceof SuspectCell)) return fault;
  const text = column.read(cells);
  return fault.kind === 'uncheckedCurrency' ? (column.convert?.(text) ?? fault) : text.trim();
}
