import type { Field } from '../../salesforce/describe.js';
import { isReadable } from './sameValue.js';

/** A field about which the org's answer tells nothing. */
export type Uncompared = { field: string; reason: 'richText' | 'masked' | 'file' | 'unreadable' };

export function whyUncompared(field: Field & { extraTypeInfo?: string | null }): Uncompared['reason'] | undefined {
  if (!isReadable(field)) return field.type === 'base64' ? 'file' : 'masked';
  return field.extraTypeInfo === 'richtextarea' ? 'richText' : undefined;
}
