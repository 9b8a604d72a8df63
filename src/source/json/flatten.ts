import { quoted } from '../../model/quoted.js';
import { sourceMessages as messages } from '../messages.js';
import { isObject, type JsonObject, type JsonRecord } from './jsonRecords.js';

/** Tells each value of a record with the name of its column: Account.Name for a parent's. */
export function flatten(
  { value: record, line }: JsonRecord,
  path: string,
  onValue: (column: string, value: unknown) => void,
): void {
  const visit = (object: JsonObject, prefix: string): void => {
    for (const key of Object.keys(object)) {
      const value = object[key];
      if (!isObject(value)) {
        // A parent's empty field says nothing of the lookup, so it must not clear it.
        onValue(prefix + key, value === null && prefix ? undefined : value);
      } else if (key === 'attributes' && 'type' in value) {
        if (value.type === 'AggregateResult') throw messages.createError('error.aggregate', [path]);
      } else if (Array.isArray(value) || Array.isArray(value.records)) {
        throw messages.createError('error.jsonList', [path, line, quoted(prefix + key)]);
      } else if (isCompound(key, value)) {
        for (const [part, each] of Object.entries(value)) {
          const field = partOfCompound(key, part);
          // A query may have selected the part as well, and that is where it would be edited.
          if (!prefix && !Object.hasOwn(object, field) && each !== null) visit({ [field]: each }, '');
        }
      } else visit(value, `${prefix}${key}.`);
    }
  };
  visit(record, '');
}

/** An address or a location, as a query gives it. */
const isCompound = (key: string, value: JsonObject): boolean =>
  /(?:Address|__c)$/.test(key) && 'latitude' in value && 'longitude' in value;

/** BillingCity for the city of BillingAddress, and Site__Latitude__s for the latitude of Site__c. */
function partOfCompound(key: string, part: string): string {
  const name = part.charAt(0).toUpperCase() + part.slice(1);
  return key.endsWith('__c') ? `${key.slice(0, -1)}${name}__s` : key.slice(0, -'Address'.length) + name;
}
