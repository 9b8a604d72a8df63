/** Grade__c for acme__Grade__c. A part of a compound field, Place__Latitude__s, has three parts of its own. */
function withoutNamespace(name: string): string {
  const parts = name.split('__');
  // In Account.acme__Key__c, what stands before the field is no namespace.
  if (/\W/.test(parts[0])) return name;
  return parts.length > (parts.at(-1) === 's' ? 3 : 2) ? parts.slice(1).join('__') : name;
}

/** One name is the other with a namespace in front. The names of two packages never match. */
export function differsByNamespace(one: string, other: string): boolean {
  if (one.length === other.length || !one.includes('__') || !other.includes('__')) return false;
  const [short, long] = one.length < other.length ? [one, other] : [other, one];
  return withoutNamespace(long.toLowerCase()) === short.toLowerCase();
}

/** The items that have this name; failing that, those that have it but for a namespace. */
export function namedLike<T>(name: string, items: T[], nameOf: (item: T) => string): T[] {
  const named = items.filter((item) => nameOf(item).toLowerCase() === name.toLowerCase());
  return named.length > 0 ? named : items.filter((item) => differsByNamespace(nameOf(item), name));
}
