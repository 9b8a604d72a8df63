import { plainDecimal } from '../../model/decimals.js';
import { NULL_CELL, numberCell, textCell } from '../typedCell.js';

/** A number as JSON spells it, where a float would lose a digit. */
export class ExactNumber {
  public constructor(public readonly text: string) {}
}

/** The cell for a value of JSON or of a script. Null clears a field. Undefined for what no cell can hold. */
export function cellOf(value: unknown): string | undefined {
  if (typeof value === 'string') return textCell(value);
  if (typeof value === 'number') return Number.isFinite(value) ? cellOfNumber(String(value)) : undefined;
  if (typeof value === 'boolean' || typeof value === 'bigint') return String(value);
  if (value === undefined) return '';
  if (value === null) return NULL_CELL;
  if (value instanceof ExactNumber) return cellOfNumber(value.text);
  return value instanceof Date && !Number.isNaN(value.getTime()) ? value.toISOString() : undefined;
}

function cellOfNumber(text: string): string {
  if (/e/i.test(text)) return numberCell(plainDecimal(text));
  return numberCell(text.endsWith('0') && /^-0|\./.test(text) ? plainDecimal(text) : text, text);
}
