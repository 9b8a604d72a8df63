import type { OrgClient } from '../salesforce/client.js';
import type { JobApi } from '../store/journal.js';
import { BulkTransport } from './bulk/bulkTransport.js';
import { Bulk1 } from './bulk1/bulk1Api.js';
import { Bulk2 } from './bulk2/bulk2Api.js';
import type { BulkApis } from './bulkApi.js';
import { RestTransport } from './rest/restTransport.js';
import { Router } from './router.js';
import { UndeleteTransport } from './soap/undeleteTransport.js';
import type { LoadSpec, Transport, TransportHost } from './transport.js';
import { UploadTransport } from './upload/uploadTransport.js';

export const bulkApisOf = (client: OrgClient): BulkApis => ({ bulk1: new Bulk1(client), bulk2: new Bulk2(client) });

/** The transport of a run, which serves every operation and API that a step can have. */
export function openTransport(host: TransportHost): Transport {
  const bulk = new BulkTransport(host, bulkApisOf(host.client));
  const [soap, upload] = [new UndeleteTransport(host), new UploadTransport(host, bulk)];
  return new Router({ bulk1: bulk, bulk2: bulk, rest: new RestTransport(host), soap, upload }, apiFor);
}

const apiFor = ({ operation, hasFiles, api = 'bulk1' }: LoadSpec): JobApi =>
  operation === 'undelete' ? 'soap' : hasFiles ? 'upload' : api;
