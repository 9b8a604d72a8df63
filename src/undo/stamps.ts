import { fieldNamed, type ObjectDescribe } from '../salesforce/describe.js';

export const STAMPS = [
  'IsDeleted',
  'CreatedDate',
  'CreatedById',
  'LastModifiedDate',
  'LastModifiedById',
  'SystemModstamp',
];

export type Stamps = {
  isDeleted: boolean;
  createdAt: number | null;
  modifiedAt: number | null;
  createdBy?: string;
  modifiedBy?: string;
};

/** Not every object has every audit field. `of` reads them from the end of a record's cells. */
export function stampsOf(
  object: ObjectDescribe,
  hidden: string[] = [],
): { fields: string[]; of(cells: string[]): Stamps } {
  const isThere = (name: string): boolean => fieldNamed(object, name) !== undefined && !hidden.includes(name);
  // SystemModstamp also moves for the org's own housekeeping, so it only stands in.
  const wanted = STAMPS.slice(0, -1).map((name) =>
    name === 'LastModifiedDate' && !isThere(name) ? 'SystemModstamp' : name,
  );
  const fields = wanted.filter(isThere);
  const places = wanted.map((name) => fields.indexOf(name));
  const of = (cells: string[]): Stamps => {
    const [isDeleted, created, createdBy, modified, modifiedBy] = places.map((place) =>
      place < 0 ? undefined : cells[cells.length - fields.length + place],
    );
    const [createdAt, modifiedAt] = [created, modified].map((date) => (date ? Date.parse(date) : null));
    return { isDeleted: isDeleted === 'true', createdAt, modifiedAt, createdBy, modifiedBy };
  };
  return { fields, of };
}
