import { unlessRefused } from '../../model/errors.js';
import { shortId } from '../../model/ids.js';
import type { OrgClient } from '../../salesforce/client.js';
import { userIdOf } from '../../salesforce/currentUser.js';
import { contentPath, FILE_OBJECTS } from '../../salesforce/files.js';
import { query, type QueryRecord, soqlText, soqlTime } from '../../salesforce/query.js';
import type { Reply } from '../../salesforce/reply.js';
import { setsAuditFields } from '../auditFields.js';
import { CLOCK_SLACK_MS } from '../landing.js';
import type { Upload } from '../transport.js';
import { digestOf } from './uploadCall.js';

export type SentFile = Upload & { object: string; checksum: string };

/** Asks the org what it holds of the files that were sent to it. */
export class StoredFiles {
  private userId?: Promise<string | undefined>;

  public constructor(private readonly client: OrgClient) {}

  /** False only where the org says that the record holds something else. It keeps no checksum of an attachment. */
  public async isIntact(id: string, { object, file, checksum }: SentFile): Promise<boolean> {
    const [field, expected] = object === 'Attachment' ? ['BodyLength', file.bytes] : ['Checksum', checksum];
    const [record] = (await this.ask(`SELECT ${field} FROM ${object} WHERE Id = ${soqlText(id)}`)) ?? [];
    return String((record?.[field] as string | number | undefined) ?? expected).toLowerCase() === String(expected);
  }

  /** The record that a request sent at `since` has made, null if it has made none so far, or undefined if that is unclear. */
  public async find(
    sent: SentFile,
    since: number,
    isTaken: (id: string) => boolean,
  ): Promise<string | null | undefined> {
    const { object, fields, file } = sent;
    const { size, marks } = FILE_OBJECTS[object];
    const given = marks.filter((name) => typeof fields[name] === 'string');
    if (setsAuditFields(Object.keys(fields))) return undefined;
    const userId = await (this.userId ??= userIdOf(this.client));
    const conditions = [
      `${size} = ${file.bytes}`,
      `CreatedDate >= ${soqlTime(since - CLOCK_SLACK_MS)}`,
      ...(userId ? [`CreatedById = ${soqlText(userId)}`] : []),
    ];
    const selected = ['Id', ...given, ...(object === 'Attachment' ? [] : ['Checksum'])];
    const records = await this.ask(`SELECT ${selected.join(', ')} FROM ${object} WHERE ${conditions.join(' AND ')}`);
    if (!records) return undefined;

    const alike = [];
    for (const record of records.filter(({ Id }) => !isTaken(Id as string))) {
      const checksum = await this.checksumOf(sent, record);
      if (!checksum || checksum === sent.checksum) alike.push(record);
    }
    // A file that was given away may be out of sight.
    if (alike.length === 0)
      return object !== 'Attachment' && ('OwnerId' in fields || 'Owner' in fields) ? undefined : null;
    // One with another title may be this one, renamed by a trigger.
    const same = alike.filter((record) => given.every((name) => isSame(name, record[name], fields[name])));
    return same.length === 1 ? (same[0].Id as string) : undefined;
  }

  private async checksumOf({ object, file }: SentFile, { Id, Checksum }: QueryRecord): Promise<string | undefined> {
    if (object !== 'Attachment') return (Checksum as string | null)?.toLowerCase();
    const path = contentPath(this.client, object, Id as string);
    const read = async ({ body }: Reply): Promise<string | undefined> => {
      const { md5, bytes } = await digestOf(body);
      // A reply of another size, such as a maintenance page, says nothing about the record.
      return bytes === file.bytes ? md5 : undefined;
    };
    return unlessRefused(this.client.send({ path, isFile: true }, read));
  }

  private async ask(soql: string): Promise<QueryRecord[] | undefined> {
    return unlessRefused(query(this.client, soql));
  }
}

function isSame(field: string, stored: unknown, sent: unknown): boolean {
  const plain = (value: unknown): string => (field.endsWith('Id') ? shortId(String(value)) : String(value).trim());
  return plain(stored) === plain(sent);
}
