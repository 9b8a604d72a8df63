import type { Field } from '../../salesforce/describe.js';
import { CLEAR } from '../columns/binding.js';
import { type SameValue, sameValueFor, searchKeyFor, withStoredBreaks } from './sameValue.js';

/** Before a load, a value that the org may rewrite is in doubt, and is sent. After it, that rewriting is no difference. */
export function holdsFor(field: Field): SameValue {
  const isSame = sameValueFor(field);
  const rewrite = rewritingOf(field);
  return (sent, stored) =>
    isSame(sent, stored) ||
    (sent !== CLEAR && rewrite(sent, stored).some((value) => value !== '' && isSame(value, stored)));
}

/** What the org may make of a value. */
function rewritingOf(field: Field): (sent: string, stored: string) => string[] {
  switch (field.type) {
    case 'datetime':
      return (sent) =>
        [Math.floor, Math.ceil].map((cut) => new Date(cut(Date.parse(sent) / 1000) * 1000).toJSON() ?? sent);
    case 'picklist':
    case 'multipicklist':
    case 'email': {
      const keyOf = searchKeyFor(field);
      return (sent, stored) => (keyOf(sent.toLowerCase()) === keyOf(stored.toLowerCase()) ? [stored] : []);
    }
    case 'textarea':
      return (sent) => [sent, withStoredBreaks(field, sent)].flatMap(orTrimmed);
    default:
      return (sent) => [sent, withStoredBreaks(field, sent), sent.replace(/[\r\n]/g, ' ')].flatMap(orTrimmed);
  }
}

/** The org may take any Unicode space for white space, such as the no-break one. */
const orTrimmed = (text: string): string[] => [text, text.trim()];
