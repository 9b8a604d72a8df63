export const MASK_LEVELS = ['personal', 'emails', 'none'] as const;

/** What a plan can say of one field: a kind of stand-in, "auto" for the kind that suits it, or "keep". */
export const FIELD_MASKS = [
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
  'auto',
  'keep',
] as const;

export type MaskLevel = (typeof MASK_LEVELS)[number];
export type FieldMask = (typeof FIELD_MASKS)[number];
