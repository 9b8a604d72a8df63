import type { Field } from '../schema/schema.js';
import type { Settings } from '../settings.js';

const ENTITIES: Record<string, string> = { '&': '&amp;', "'": '&#39;', '"': '&quot;' };
const KNOWN_TAG = /^<\/?(?:a|b|br|div|em|h\d|i|img|li|ol|p|span|strong|table|td|tr|u|ul)\b/i;
const MOST_PICKLIST_VALUES = 1000;

/** The values that loads have added to each unrestricted picklist, by their lower case. */
const inactiveValues = new WeakMap<Field, Map<string, string>>();

export const valueOf = (entry: string | [string, string]): string => (typeof entry === 'string' ? entry : entry[0]);

/** Text as the org keeps it, which is not always as it was sent. */
export function storedText(field: Field, sent: string, quirks: Settings['quirks']): string {
  const text = quirks.trimText ? sent.trim() : sent;
  if (field.type === 'email') return text.toLowerCase();
  if (field.richText) {
    return text.replace(
      /<[^>]*>|&(?!#?\w+;)|['"]/g,
      (found) => ENTITIES[found] ?? (KNOWN_TAG.test(found) ? found : ''),
    );
  }
  if (!quirks.foldLineBreaks || !(text.includes('\n') || text.includes('\r'))) return text;
  return field.type === 'textarea' ? text.replaceAll('\r\n', '\n') : text.replace(/\r\n|[\r\n]/g, ' ');
}

/** The field's own spelling of a choice. An unrestricted picklist takes a new one as it is first spelled. */
export function picklistValue(field: Field, choice: string): string | undefined {
  if (field.picklist?.includes(choice)) return choice;
  const lower = choice.toLowerCase();
  const defined = field.picklist?.find((entry) => valueOf(entry).toLowerCase() === lower);
  if (defined) return valueOf(defined);
  if (field.restricted) return undefined;
  const added = inactiveValues.get(field) ?? new Map<string, string>();
  if (!added.has(lower) && added.size < MOST_PICKLIST_VALUES) inactiveValues.set(field, added.set(lower, choice));
  return added.get(lower) ?? choice;
}

export function joinChoices({ picklist = [] }: Field, choices: string[], quirks: Settings['quirks']): string {
  const ordered = picklist.map(valueOf).filter((value) => choices.includes(value));
  for (const choice of choices) if (!ordered.includes(choice)) ordered.push(choice);
  return (quirks.multiSelectInDefinedOrder ? ordered : ordered.reverse()).join(';');
}
