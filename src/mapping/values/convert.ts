import { isDelete, type Step } from '../../model/plan.js';
import type { Field } from '../../salesforce/describe.js';
import { type Binding, CLEAR, isKey, valueField } from '../columns/binding.js';
import { BadCell, badCell, type Converter, wrongType } from './badCell.js';
import { parseBoolean } from './booleans.js';
import { isClearAsText } from './clearAsText.js';
import type { ColumnFormat, ColumnFormats } from './formats.js';
import { LONGEST_CELL } from './limits.js';
import { dateConverter, dateTimeConverter, timeConverter } from './moments.js';
import { isNumeric, numberConverter } from './numbers.js';
import { multiPicklistConverter, picklistConverter } from './picklists.js';
import { PlainCells } from './plainCells.js';
import { idConverter } from './recordIds.js';
import { suspicionOf } from './suspects.js';

export { BadCell };

// Excel's own, with the German, French and Spanish for the common ones, and the hashes of a column that is too narrow.
export const SPREADSHEET_ERROR =
  /^#(?:(?:N\/A|REF|VALUE|DIV\/0|NUM|NULL|SPILL|CALC|ERROR|FIELD|BEZUG|WERT|ZAHL|VALEUR|NOMBRE|¡REF|¡VALOR|¡DIV\/0)!|(?:NAME|NOM|¿NOMBRE)\?|NV|N\/D|#{6,254})$/;

/** Gives the unquoted Bulk API value of a cell: '' leaves the field alone, and #N/A clears it. */
export function converterFor(binding: Binding, step: Step, formats: ColumnFormats): Converter {
  const { blank, clear } = emptyValues(binding, step);
  const format = { dateFormat: step.dateFormat, decimalSeparator: step.decimalSeparator, ...formats[binding.column] };
  const convert = typedConverter(binding, step, format);
  // The org trims what it saves, so a key with spaces around it is the same key.
  const keepsSpaces = !convert && !binding.lookup && !binding.fromSteps && !isKey(binding, step);
  const checkLength = lengthCheck(convert || binding.lookup || binding.fromSteps ? 0 : binding.field.length);
  const spreadsheetError = wrongType('spreadsheetError');
  const takesLostLetters = step.encoding ?? step.assumedEncoding ?? (binding.isVerbatim && !binding.layout?.isLegacy);
  const lostLetter = takesLostLetters ? undefined : wrongType('replacementCharacter');
  const suspect = suspicionOf(binding, step);

  const convertAny: Converter = (raw) => {
    const text = raw.trim();
    if (text === '') return blank;
    if (text[0] === '#') {
      if (isClearAsText(raw, binding)) {
        const value = convert?.(text) ?? text;
        return value === CLEAR ? raw : value;
      }
      if (text === CLEAR) return clear;
      if (SPREADSHEET_ERROR.test(text)) return spreadsheetError;
    }
    if (lostLetter && text.includes('\uFFFD')) return lostLetter;
    const fault = checkLength(text) ?? suspect?.(text);
    if (fault) return fault;
    if (convert) return convert(text);
    return keepsSpaces && raw.length <= LONGEST_CELL ? raw : text;
  };
  const plain = new PlainCells(binding, format);
  return (raw) => (plain.has(raw) ? raw : convertAny(raw));
}

function emptyValues(binding: Binding, step: Step): Record<'blank' | 'clear', string | BadCell> {
  const { field } = binding;
  if (isKey(binding, step)) {
    const missing = badCell('MISSING_ARGUMENT', 'noKey', [
      field.name,
      isDelete(step.operation) ? 'delete' : step.operation,
    ]);
    // An upsert on Id inserts the rows that have none.
    return { blank: field.type === 'id' && step.operation === 'upsert' ? '' : missing, clear: missing };
  }
  const clear = field.type === 'boolean' ? 'false' : CLEAR;
  const blankClears = step.blankClears && !binding.conditional && (field.nillable || field.type === 'boolean');
  return { blank: blankClears ? clear : '', clear };
}

/** Undefined for text, which stays as it is. */
function typedConverter(binding: Binding, step: Step, format: ColumnFormat): Converter | undefined {
  if (binding.fromSteps) return undefined;
  const field = valueField(binding);
  const isLegacy = binding.layout?.isLegacy;
  if (isNumeric(field)) return numberConverter(field, format.decimalSeparator, isLegacy);
  switch (field.type) {
    case 'id':
    case 'reference':
      return idConverter({ ...binding, field });
    case 'boolean': {
      const notABoolean = wrongType('notABoolean');
      return (text) => parseBoolean(text) ?? notABoolean;
    }
    case 'date':
      return dateConverter(format.dateFormat);
    case 'datetime':
      return dateTimeConverter(format.dateFormat, step.timeZone);
    case 'time':
      return timeConverter();
    case 'picklist':
      return picklistConverter(field);
    case 'multipicklist':
      return multiPicklistConverter(field, isLegacy);
    case 'email':
      return binding.lookup ? undefined : emailConverter(field);
    default:
      return undefined;
  }
}

/** The finer rules for an address are left to the org. */
function emailConverter(field: Field): Converter {
  const checkLength = lengthCheck(field.length);
  const notAnAddress = badCell('INVALID_EMAIL_ADDRESS', 'notAnEmail');
  return (text) => checkLength(text) ?? (text.includes('@') ? text : notAnAddress);
}

/** Counts in the way that is kindest to the text: a CRLF is one character, and so is an emoji. */
function lengthCheck(fieldLength: number): (text: string) => BadCell | undefined {
  const limit = fieldLength || LONGEST_CELL;
  return (text) => {
    if (text.length <= limit) return undefined;
    const length = text.replace(/\r\n|[\u{10000}-\u{10FFFF}]/gu, ' ').length;
    return length > limit ? badCell('STRING_TOO_LONG', 'tooLong', [length, limit]) : undefined;
  };
}
