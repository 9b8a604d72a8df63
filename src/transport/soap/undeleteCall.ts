import { Messages } from '@salesforce/core';
import { LostReply, OrgRefusal, ResumableStop, SessionEnded, unlessRefused } from '../../model/errors.js';
import { shortId } from '../../model/ids.js';
import type { OrgClient, Request } from '../../salesforce/client.js';
import { asText, type Reply } from '../../salesforce/reply.js';
import { readXml, SOAP_HEADERS, soapBody } from '../../salesforce/xml.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'undelete');

export const IDS_IN_A_CALL = 200;

const PARTNER_NAMESPACE = 'urn:partner.soap.sforce.com';

/** Before it, SOAP takes a token in JWT format for an expired one, however fresh it is. */
const FIRST_VERSION_FOR_JWT = 68;

type Problem = { statusCode?: string; message?: string };
type Result = { id?: string; success?: string; errors?: Problem | Problem[] };
type Envelope = { Body?: Record<string, { result?: Result | Result[] }> };

/** An error for each Id, or undefined where the record is back. */
export type Undeleted = { errors: Array<string | undefined>; orgTime?: number };

export class UndeleteRefused extends ResumableStop {}

/** Neither REST nor a Bulk API can undelete. */
export class UndeleteCall {
  private version?: Promise<string>;

  public constructor(private readonly client: OrgClient) {}

  /**
   * A call whose reply is lost is made again: the org refuses to undelete a live record, so none comes back twice.
   * Throws `UndeleteRefused` when the org will not take the call.
   */
  public async undelete(ids: string[]): Promise<Undeleted> {
    const { client } = this;
    const path = `/services/Soap/u/${await (this.version ??= this.findVersion())}`;
    const body = soapBody(PARTNER_NAMESPACE, { undelete: { ids } });
    const request: Request = { method: 'POST', path, headers: SOAP_HEADERS, body, slow: true };
    try {
      return await client.send(request, async (reply) => read(reply, ids));
    } catch (error) {
      if (error instanceof SessionEnded) {
        // This throws if the session has ended for the other APIs too.
        await unlessRefused(client.json({ path: client.rest('limits') }));
        throw new UndeleteRefused(messages.createError('error.jwt'));
      }
      throw error instanceof OrgRefusal
        ? new UndeleteRefused(messages.createError('error.undeleteRefused', [error.message]))
        : error;
    }
  }

  private get hasJwt(): boolean {
    return /^eyJ[\w-]*\.[\w-]+\./.test(this.client.session.token());
  }

  private async findVersion(): Promise<string> {
    const { apiVersion } = this.client.session;
    if (!this.hasJwt || Number(apiVersion) >= FIRST_VERSION_FOR_JWT) return apiVersion;
    const asking = this.client.json<Array<{ version: string }>>({ path: '/services/data/', optional: true });
    const versions = (await unlessRefused(asking))?.map(({ version }) => version) ?? [];
    return versions.find((version) => Number(version) >= FIRST_VERSION_FOR_JWT) ?? apiVersion;
  }
}

async function read(reply: Reply, ids: string[]): Promise<Undeleted> {
  const [response] = Object.values(readXml<Envelope>(await asText(reply), 'Envelope').Body ?? {});
  const results = [response?.result ?? []].flat();
  if (results.length !== ids.length) throw new LostReply('the reply lacks results');
  // No order is promised, but a failed result need not have its Id.
  const named = new Map(results.flatMap((result) => (result.id ? [[shortId(result.id), result]] : [])));
  const unnamed = results.filter(({ id }) => !id);
  const errors = ids.map((id) => {
    const { success, errors: problems = [] } = named.get(shortId(id)) ?? unnamed.shift() ?? {};
    const [{ statusCode = 'UNDELETE_FAILED', message = '' } = {}] = [problems].flat();
    return success === 'true' ? undefined : `${statusCode}:${message}`;
  });
  return { errors, orgTime: reply.orgTime };
}
