export const MASK_LEVELS = ['personal', 'emails', 'none'] as const;

const INVENTED_KINDS = [
  'firstName',
  'lastName',
  'name',
  'company',
  'email',
  'phone',
  'street',
  'city',
  'code',
  'url',
  'text',
  'date',
  'number',
] as const;

/** What a plan can say of one field: a kind of stand-in, "auto" for the kind that suits it, or "keep". */
export const FIELD_MASKS = [...INVENTED_KINDS, 'auto', 'keep'] as const;

/** "choice" and "blank" are for types that take no invented value. */
export const STAND_IN_KINDS = [...INVENTED_KINDS, 'choice', 'blank'] as const;

export type StandInKind = (typeof STAND_IN_KINDS)[number];
export type MaskLevel = (typeof MASK_LEVELS)[number];
export type FieldMask = (typeof FIELD_MASKS)[number];
