import type { Binding } from '../mapping/columns/binding.js';
import { bindLayout } from '../mapping/columns/bindLayout.js';
import type { Layout } from '../mapping/columns/layout.js';
import { isMatchedOn } from '../mapping/columns/matchOn.js';
import { isValue } from '../mapping/matchKey.js';
import { namesOwner, ownerColumnKey } from '../mapping/shaping/replacedOwners.js';
import { type Scan, type Shaping } from '../mapping/shaping/shaping.js';
import { messages } from '../mapping/shaping/shapingMessages.js';
import { converterFor } from '../mapping/values/convert.js';
import { detached } from '../model/detached.js';
import { quoted } from '../model/quoted.js';
import { count, firstFew } from '../model/text.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, fieldNamed } from '../salesforce/describe.js';
import { fetchRecords } from '../salesforce/query/fetchRecords.js';
import { query, soqlText } from '../salesforce/query.js';
import { findInOrg } from './references/orgLookup.js';

const MOST_NAMED = 10;

type Replaced = { text: string; rows: number; reason: 'missing' | 'inactive' };

/** Finds the owners that the org lacks or has deactivated, and gives their rows to the step's fallback owner. */
export async function replaceOwners(
  bindings: Binding[],
  scan: Scan,
): Promise<{ bindings: Binding[]; notes: string[] }> {
  const [shaping, layout] = [bindings[0].shaping as Shaping, bindings[0].layout as Layout];
  const { step, schema } = shaping.table;
  if (!step.fallbackOwner) return { bindings, notes: [] };
  const soql = `SELECT Id FROM User WHERE Username = ${soqlText(step.fallbackOwner)} AND IsActive = true`;
  const [user] = await query<{ Id: string }>(schema.client, soql);
  if (!user) throw messages.createError('error.fallbackOwner', [step.fallbackOwner]);

  const all: Replaced[] = [];
  // Where the owner says which record a row is for, another owner would be another record.
  for (const binding of bindings.filter((each) => namesOwner(each) && !isMatchedOn(each.field, step))) {
    const replaced = await replacedIn(binding, shaping, scan);
    if (replaced.length === 0) continue;
    const { replaces } = (layout.fallbackOwner ??= { id: user.Id, replaces: {} });
    const key = ownerColumnKey(binding);
    replaces[key] = (replaces[key] ?? []).concat(replaced.map(({ text }) => text));
    for (const each of replaced) all.push(each);
  }
  const notes = [...Map.groupBy(all, ({ reason }) => reason)].map(([reason, owners]) => {
    const rows = owners.reduce((sum, each) => sum + each.rows, 0);
    const named = owners
      .sort((one, other) => other.rows - one.rows)
      .map((each) => `${quoted(each.text)} (${count(each.rows)})`);
    const list = firstFew(named, MOST_NAMED);
    return messages.getMessage(`note.owner.${reason}`, [step.name, step.fallbackOwner, count(rows), list]);
  });
  return { bindings: await bindLayout(shaping.table, layout), notes };
}

async function replacedIn(binding: Binding, shaping: Shaping, scan: Scan): Promise<Replaced[]> {
  const { step, object, schema } = shaping.table;
  const org = { client: schema.client, schema };
  const rowsByText = new Map<string, number>();
  await scan((cells) => {
    const text = shaping.keeps(cells) ? binding.read(cells).trim() : '';
    const rows = rowsByText.get(text) ?? 0;
    rowsByText.set(rows > 0 ? text : detached(text), rows + 1);
  });
  // A cell that can name no owner at all fails its row, as ever.
  const convert = converterFor(binding, step, {});
  const named = [...rowsByText].flatMap(([text, rows]) => {
    const value = convert(text);
    return isValue(value) ? { text, rows, value } : [];
  });
  if (named.length === 0) return [];
  const values = new Set(named.map(({ value }) => value));
  const idsOf = binding.lookup
    ? await findInOrg(org, object, binding.field, binding.lookup, values)
    : (id: string) => [id];
  const isActive = await activityOf(org, new Set([...values].flatMap(idsOf)));
  return named.flatMap(({ text, rows, value }): Replaced[] => {
    // Queues are never inactive, and are left for the org to judge.
    const states = idsOf(value).map((id) => (id.startsWith('005') ? isActive.get(id) : true));
    return states.includes(true) ? [] : [{ text, rows, reason: states.includes(false) ? 'inactive' : 'missing' }];
  });
}

async function activityOf(org: ConnectedOrg, ids: Set<string>): Promise<Map<string, boolean>> {
  const by = fieldNamed(await org.schema.describe('User'), 'Id') as Field;
  const isActive = new Map<string, boolean>();
  const request = { object: 'User', by, fields: ['Id', 'IsActive'], count: ids.size, values: () => ids };
  await fetchRecords(org, request, ([id, active]) => void isActive.set(id, active === 'true'));
  return isActive;
}
