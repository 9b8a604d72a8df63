import { type Binding, valueField } from '../columns/binding.js';
import type { ColumnFormat } from './formats.js';
import { LONGEST_CELL } from './limits.js';
import { ISO_DATE } from './moments.js';
import { isNumeric, isWhole } from './numbers.js';
import { isCanonicalId } from './recordIds.js';
import { isText, mayBeSuspect } from './suspects.js';

const WHOLE = /^(?:0|-?[1-9]\d*)$/;
const DECIMAL = /^-?[1-9]\d*(?:\.\d*[1-9])?$/;
const HASH = 35;

/**
 * One cheap test for the cells that need no closer look: they are sent exactly as they are, and are not suspect. Nearly
 * all cells pass it. It is one class for all types, so that a row's loop calls one function.
 */
export class PlainCells {
  private readonly kind: 'text' | 'id' | 'boolean' | 'pattern' | 'none' = 'none';
  private readonly pattern: RegExp = ISO_DATE;
  private readonly longest: number;
  private readonly prefix: string;

  public constructor(binding: Binding, { decimalSeparator }: ColumnFormat) {
    const field = valueField(binding);
    this.longest = field.length || LONGEST_CELL;
    this.prefix = binding.idsOf?.[0].keyPrefix ?? '';
    if (binding.fromSteps) this.kind = 'text';
    else if (field.type === 'id' || field.type === 'reference') this.kind = 'id';
    else if (field.type === 'boolean') this.kind = 'boolean';
    else if (field.type === 'date' || isNumeric(field)) this.kind = 'pattern';
    else if (isText(field) && field.type !== 'email' && !field.type.endsWith('picklist')) this.kind = 'text';
    if (isNumeric(field)) this.pattern = decimalSeparator === '.' && !isWhole(field) ? DECIMAL : WHOLE;
  }

  public has(cell: string, isKnownAscii = false): boolean {
    const { length } = cell;
    if (length === 0 || length > this.longest) return false;
    switch (this.kind) {
      case 'text':
        return cell.charCodeAt(0) > HASH && cell.charCodeAt(length - 1) > 32 && !mayBeSuspect(cell, isKnownAscii);
      case 'id':
        return isCanonicalId(cell, this.prefix);
      case 'boolean':
        return cell === 'true' || cell === 'false';
      case 'pattern':
        return this.pattern.test(cell);
      default:
        return false;
    }
  }
}
