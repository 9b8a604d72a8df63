import type { Org } from '../org.js';
import { refuse } from '../refusal.js';
import { route, type Reply, type Request } from './route.js';
import { readXml, soapReply } from './xml.js';

type Envelope = { Envelope?: { Body?: { readMetadata?: { type: string; fullNames: string | string[] } } } };

export const metadataRoutes = [route('metadata', 'POST', '/services/Soap/m/[\\d.]+(?:/\\w+)?', readMetadata)];

function readMetadata(org: Org, { body }: Request): Reply {
  const { type, fullNames } =
    readXml<Envelope>(body).Envelope?.Body?.readMetadata ??
    refuse('INVALID_OPERATION', 'The practice org supports only readMetadata');
  if (!org.settings.permissions.setup) {
    refuse(
      'INSUFFICIENT_ACCESS',
      'use of the Metadata API requires a user with the ModifyAllData or ModifyMetadata permissions',
    );
  }
  const records = [fullNames].flat().map((fullName) => {
    const content = component(org, type, fullName);
    return content ? { '@_xsi:type': type, fullName, ...content } : { '@_xsi:nil': 'true' };
  });
  return soapReply('http://soap.sforce.com/2006/04/metadata', { readMetadataResponse: { result: { records } } });
}

function component({ settings, database }: Org, type: string, name: string): object | undefined {
  const { deferGroupMembership, deferSharingRules, permissions, sharingRules } = settings;
  if (type === 'SharingSettings') {
    return { ...(permissions.deferSharing && { deferGroupMembership, deferSharingRules }), enableManagerGroups: false };
  }
  if (type !== 'SharingRules') refuse('INVALID_TYPE', `The practice org has no metadata of type ${type}`);
  const rule = (_: unknown, at: number): object => ({
    fullName: `Rule_${at + 1}`,
    accessLevel: 'Read',
    label: `Rule ${at + 1}`,
    sharedTo: { group: 'All_Staff' },
  });
  return database.find(name) && { sharingCriteriaRules: Array.from({ length: sharingRules[name] ?? 0 }, rule) };
}
