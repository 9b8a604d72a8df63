import { CLEAR } from '../mapping/columns/binding.js';
import { looksLikeId, shortId } from '../model/ids.js';
import { CurrentValues, type FoundRecords, keyTextFor, type CurrentRequest } from '../rows/current/currentValues.js';
import type { Slot } from '../rows/rounds/slots.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, fieldNamed } from '../salesforce/describe.js';

/** `values` is absent once the record is deleted. */
type Planned = { id: string; values?: Record<string, string | undefined> };

const emptyValue = (field?: Field): string => (field?.type === 'boolean' ? 'false' : '');

/** The records of one object as the lines so far would leave them, for a load that comes back to that object. */
export class PlannedRecords {
  private readonly byId = new Map<string, Planned>();

  public save(id: string, slots: Slot[], sent: string[]): void {
    const values = this.byId.get(shortId(id))?.values ?? {};
    slots.forEach(({ field }, place) => {
      if (sent[place] !== '' && field.type !== 'id')
        values[field.name] = sent[place] === CLEAR ? emptyValue(field) : sent[place];
    });
    this.byId.set(shortId(id), { id, values });
  }

  public delete(id: string): void {
    this.byId.set(shortId(id), { id });
  }

  public hasDeleted(id: string): boolean {
    return this.byId.has(shortId(id)) && !this.byId.get(shortId(id))?.values;
  }

  /** Reads the org, and lays the planned records over what it holds. */
  public readonly read = async (org: ConnectedOrg, request: CurrentRequest): Promise<FoundRecords> => {
    if (this.byId.size === 0) return CurrentValues.read(org, request);
    const [keyOf, byKey] = [keyTextFor(request.by), await this.index(org, request)];
    const current = await CurrentValues.read(org, request);
    return {
      columns: current.columns,
      find: (key) => [
        ...current.find(key).filter(([id]) => !this.byId.has(shortId(id))),
        ...(byKey.get(keyOf(key)) ?? []),
      ],
      dispose: () => current.dispose(),
    };
  };

  private async index(
    org: ConnectedOrg,
    { object, by, fields, path }: CurrentRequest,
  ): Promise<Map<string, string[][]>> {
    const names = [...new Set(['Id', ...fields, ...by.map(({ name }) => name)])];
    const empty = names.map((name) => emptyValue(fieldNamed(object, name)));
    const live = [...this.byId.values()].filter(({ values }) => values);
    const keys = live.filter(({ id }) => looksLikeId(id)).map(({ id }) => [id]);
    const request = { object, by: [fieldNamed(object, 'Id') as Field], fields: names.slice(1), path };
    const before = await CurrentValues.read(org, { ...request, count: keys.length, keys: () => keys });
    const records = live.map(({ id, values = {} }) => {
      const stored = before.find([id]).at(0) ?? empty;
      return names.map((name, place) => (name === 'Id' ? id : (values[name] ?? stored[place])));
    });
    before.dispose();
    const keyOf = keyTextFor(by);
    return Map.groupBy(records, (record) => keyOf(by.map(({ name }) => record[names.indexOf(name)])));
  }
}
