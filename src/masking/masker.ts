import type { FieldMask, MaskLevel, StandInKind } from '../model/masks.js';
import type { OrgClient } from '../salesforce/client.js';
import type { Field, ObjectDescribe } from '../salesforce/describe.js';
import { classificationOf } from './classification.js';
import { invalidated } from './invalidated.js';
import type { MaskKey } from './key.js';
import { messages } from './messages.js';
import { ACCOUNT_MARKS, personalAccountTest } from './personalAccounts.js';
import { fits, holderOf, isRegion, isText, personalKind, spellsOutPerson, suitedKind } from './rules.js';
import type { Mask } from './standIns.js';

export type MaskedField = {
  field: string;
  /** "invalid" keeps the address, and appends ".invalid". */
  as: StandInKind | 'invalid';
  /** Only in person accounts and households. */
  isForPeopleOnly?: boolean;
};

export type MaskListing = {
  maskedFields: MaskedField[];
  /** Text fields that are copied as they are, under "personal". */
  unmaskedText: string[];
  /** The source will not say which fields it classifies as personal. */
  isClassificationUnknown?: boolean;
};

/** A field that is copied. */
export type MaskRequest = {
  source: Field;
  /** What the stand-in must fit: the target's field, or the source's where there is no target. */
  shape: Field;
  /** What the plan says of it. */
  stated?: FieldMask;
  /** Records are found by it. */
  isMatched: boolean;
  /** It is an account's Name, which in a person's would give away a part that the plan masks. */
  hasMaskedPart?: boolean;
};

export type ObjectMasks = {
  listing: MaskListing;
  /** Fields that `maskerOf` needs among those that are read. */
  marks: string[];
  /** Gives a function that masks, in place, the cells of the fields in `read`. */
  maskerOf(read: string[]): (cells: string[]) => void;
};

/** Decides what stands in for the source's values. It knows nothing of where they go. */
export class Masking {
  /** Undefined until a field gets a stand-in. */
  public usedKey?: MaskKey;

  public constructor(
    public readonly level: MaskLevel,
    private readonly source: OrgClient,
    private readonly readKey: () => MaskKey,
  ) {}

  public async of(object: ObjectDescribe, fields: MaskRequest[]): Promise<ObjectMasks> {
    const isPersonal = this.level === 'personal';
    const isClassified = isPersonal ? await classificationOf(this.source, object) : undefined;
    const masks: Array<MaskedField & { mask: Mask }> = [];
    const unmaskedText: string[] = [];
    for (const request of fields) {
      const masked = this.decide(object.name, request, isClassified?.(request.source));
      if (masked) masks.push({ field: request.source.name, ...masked, mask: await this.maskFor(masked.as, request) });
      else if (isPersonal && isText(request.source)) unmaskedText.push(request.source.name);
    }
    const sortsAccounts = masks.some(({ isForPeopleOnly }) => isForPeopleOnly);
    return {
      listing: {
        maskedFields: masks.map(({ mask: _, ...masked }) => masked),
        unmaskedText,
        ...(isPersonal && !isClassified && { isClassificationUnknown: true }),
      },
      marks: sortsAccounts ? ACCOUNT_MARKS : [],
      maskerOf(read) {
        const placed = masks
          .map(({ field, mask, isForPeopleOnly = false }) => ({ place: read.indexOf(field), mask, isForPeopleOnly }))
          .filter(({ place }) => place >= 0);
        const standsForPeople = sortsAccounts ? personalAccountTest(object, read) : undefined;
        return (cells) => {
          const isPeople = standsForPeople?.(cells);
          for (const { place, mask, isForPeopleOnly } of placed)
            if (cells[place] !== '' && (isPeople || !isForPeopleOnly)) cells[place] = mask(cells[place]);
        };
      },
    };
  }

  private decide(object: string, request: MaskRequest, isClassified = false): Omit<MaskedField, 'field'> | undefined {
    const { source, shape, stated } = request;
    if (stated === 'keep') return undefined;
    if (stated) return { as: statedKind(object, shape, stated) };
    if (request.hasMaskedPart) return { as: 'name', isForPeopleOnly: true };
    const type = [shape.type, source.type].find((each) => each === 'email' || each === 'phone');
    if (this.level === 'emails' && type === 'email') return { as: 'invalid' };
    if (this.level !== 'personal' || shape.type === 'reference') return undefined;
    if (type) return { as: fits(type, shape) ? type : suitedKind(shape) };
    if ((isClassified && !isRegion(shape)) || spellsOutPerson(source)) return { as: suitedKind(shape) };
    const holder = holderOf(object, source);
    const kind = holder && personalKind(shape);
    return kind && { as: kind, ...(holder === 'someAccounts' && { isForPeopleOnly: true }) };
  }

  private async maskFor(kind: MaskedField['as'], { source, shape, isMatched }: MaskRequest): Promise<Mask> {
    if (kind === 'invalid') return (value) => invalidated(value, shape.length);
    const { maskOf } = await import('./standIns.js');
    const isDistinct = isMatched || [source, shape].some(({ unique, externalId }) => unique || externalId);
    return maskOf(kind, shape, isDistinct, (this.usedKey ??= this.readKey()));
  }
}

function statedKind(object: string, field: Field, stated: Exclude<FieldMask, 'keep'>): StandInKind {
  if (field.type === 'reference') throw messages.createError('error.maskedLookup', [object, field.name], [], 2);
  if (stated === 'auto') return suitedKind(field);
  if (!fits(stated, field))
    throw messages.createError('error.wrongKind', [object, field.name, field.type, stated], [], 2);
  return stated;
}
