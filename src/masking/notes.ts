import type { MaskLevel } from '../model/masks.js';
import type { MaskListing } from './masker.js';
import { messages } from './messages.js';

type Masked = { mask: MaskLevel; masksInDoubt: boolean; objects: Array<MaskListing & { object: string }> };

/** What is masked, and which text is not. */
export const maskingNotes = ({ mask, masksInDoubt, objects }: Masked): string[] => [
  ...(mask === 'none' ? [] : [messages.getMessage(`note.${mask}`)]),
  ...(masksInDoubt ? [messages.getMessage('note.inDoubt')] : []),
  ...objects.flatMap(({ object, maskedFields, unmaskedText, isClassificationUnknown }) => {
    const replaced = maskedFields.filter(({ as }) => as !== 'invalid');
    const lists = {
      masked: replaced.flatMap(({ field, isForPeopleOnly }) => (isForPeopleOnly ? [] : field)),
      maskedForPeople: replaced.flatMap(({ field, isForPeopleOnly }) => (isForPeopleOnly ? field : [])),
      unmasked: unmaskedText,
    };
    return [
      ...Object.entries(lists).flatMap(([note, fields]) =>
        fields.length > 0 ? messages.getMessage(`note.${note}`, [object, fields.join(', ')]) : [],
      ),
      ...(isClassificationUnknown ? [messages.getMessage('note.unclassified', [object])] : []),
    ];
  }),
];
