import { unlessRefused } from '../model/errors.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { fieldNamed } from '../salesforce/describe.js';
import { streamQuery } from '../salesforce/query/streamQuery.js';
import { queryCount, query, soqlText } from '../salesforce/query.js';
import { fetchBy, type MigrationContext } from './context.js';
import { messages } from './messages.js';

type Row = { Id: string } & Record<string, string | undefined>;

/** What a user, queue, record type or set of business hours of the source is in the target. */
export type SetupRecordMatch = {
  name: string;
  target?: string;
  isInactive?: boolean;
  isPersonType?: boolean;
  /** The target's default stands in. */
  isDefault?: boolean;
};

export type SetupRecordMatches = { of: Map<string, SetupRecordMatch>; fallbackOwner: { id: string; username: string } };

type Kind = {
  fields: string[];
  /** The surest first. A key counts only if one record of the target has it. */
  keysOf(row: Row): Array<string | undefined>;
  nameOf(row: Row): string | undefined;
};

const fullName = ({ NamespacePrefix, DeveloperName }: Row): string =>
  [NamespacePrefix, DeveloperName].filter(Boolean).join('.');

const KINDS: Record<string, Kind> = {
  User: {
    fields: ['Username', 'FederationIdentifier', 'Email', 'IsActive'],
    // A sandbox appends its name to usernames, and ".invalid" to addresses.
    keysOf: ({ Username = '', FederationIdentifier, Email }) => [
      `name ${Username}`,
      `name ${Username.replace(/(?<=@.+\..+)\.[^.]+$/, '')}`,
      FederationIdentifier && `federated ${FederationIdentifier}`,
      Email && `email ${Email.replace(/\.invalid$/, '')}`,
    ],
    nameOf: ({ Username }) => Username,
  },
  Group: {
    fields: ['Type', 'DeveloperName', 'Name'],
    keysOf: ({ Type, DeveloperName, Name }) => [`${Type} ${DeveloperName || Name}`],
    nameOf: ({ DeveloperName, Name }) => DeveloperName || Name,
  },
  RecordType: {
    fields: ['SobjectType', 'NamespacePrefix', 'DeveloperName', 'IsPersonType'],
    keysOf: (row) => [`${row.SobjectType} ${fullName(row)} ${row.IsPersonType === 'true'}`],
    nameOf: fullName,
  },
  BusinessHours: { fields: ['Name', 'IsDefault'], keysOf: ({ Name }) => [Name], nameOf: ({ Name }) => Name },
};

/** Matches the users, queues, record types and business hours that the subset refers to. */
export async function matchSetupRecords(context: MigrationContext): Promise<SetupRecordMatches['of']> {
  const found = await Promise.all(
    Object.entries(KINDS).map(async ([object, kind]) => {
      const matches = matchKind(context, object, kind);
      // A case that names no business hours gets the default ones, so a user need not be able to read them.
      return object === 'BusinessHours' ? ((await unlessRefused(matches)) ?? []) : matches;
    }),
  );
  return new Map(found.flat());
}

export async function findFallbackOwner(
  target: ConnectedOrg,
  given?: string,
): Promise<SetupRecordMatches['fallbackOwner']> {
  const username = given ?? target.client.session.username;
  const soql = `SELECT Id FROM User WHERE Username = ${soqlText(username)} AND IsActive = true`;
  const [user] = await query<{ Id: string }>(target.client, soql);
  if (!user && given) throw messages.createError('error.fallbackOwner', [given]);
  // Without an Id, the org gives a new record to whoever makes it.
  return { id: user?.Id ?? '', username };
}

async function matchKind(
  { source, target, subset }: MigrationContext,
  object: string,
  kind: Kind,
): Promise<Array<[string, SetupRecordMatch]>> {
  const ids = subset.ids('object = ?', object);
  if (ids.count === 0 || !(await source.schema.find(object)) || !(await target.schema.find(object))) return [];
  const wanted: Row[] = [];
  const from = await fieldsIn(source, object, kind);
  await fetchBy(source, { object, by: 'Id', fields: from.fields }, ids, (cells) => {
    if (subset.find(cells[0])) wanted.push(from.rowOf(cells));
  });

  const keysOf = (row: Row): string[] => [
    ...new Set(kind.keysOf(row).flatMap((key) => (key ? key.toLowerCase() : []))),
  ];
  // A sandbox keeps production's users under their Ids.
  const allKeysOf = (row: Row): string[] => [...(object === 'User' ? [row.Id] : []), ...keysOf(row)];
  const candidates = new Map(wanted.flatMap(allKeysOf).map((key) => [key, [] as Row[]]));
  const to = await fieldsIn(target, object, kind);
  let byDefault: Row | undefined;
  const collect = (cells: string[]): void => {
    const row = to.rowOf(cells);
    if (row.IsDefault === 'true') byDefault = row;
    for (const key of allKeysOf(row)) candidates.get(key)?.push(row);
  };
  const count = await queryCount(target.client, `SELECT COUNT() FROM ${object}`);
  await streamQuery(target, { object, fields: to.fields, clauses: '', count }, collect);

  return wanted.map((row) => {
    const inTarget = allKeysOf(row)
      .map((key) => candidates.get(key) as Row[])
      .find((rows) => rows.length === 1)?.[0];
    const name = kind.nameOf(row) ?? row.Id;
    return [
      row.Id,
      {
        name,
        target: (inTarget ?? byDefault)?.Id,
        isDefault: !inTarget && byDefault !== undefined,
        isInactive: inTarget?.IsActive === 'false',
        isPersonType: row.IsPersonType === 'true',
      },
    ];
  });
}

/** The Id and those of the fields that the org has. */
export async function fieldsIn(
  { schema }: ConnectedOrg,
  object: string,
  kind: Pick<Kind, 'fields'>,
): Promise<{ fields: string[]; rowOf: (cells: string[]) => Row }> {
  const describe = await schema.describe(object);
  const fields = ['Id', ...kind.fields.filter((name) => fieldNamed(describe, name))];
  return { fields, rowOf: (cells) => Object.fromEntries(fields.map((name, place) => [name, cells[place]])) as Row };
}
