import { join } from 'node:path';
import { XMLBuilder } from 'fast-xml-parser';
import type { Session } from '../salesforce/session.js';
import { type Deferral, METADATA_NAMESPACE } from '../salesforce/sharing.js';
import type { OpenOutput } from '../store/outputSet.js';
import { shellWord } from './shellWord.js';
import { words } from './wording.js';
import { wrap } from './wrap.js';

/** The commands to run before and after the load, and all the steps as text, which sharing-steps.txt holds too. */
export type SharingFiles = { folder: string; suspend: string[]; resume: string[]; instructions: string };

const SETTINGS = { rules: 'deferSharingRules', groups: 'deferGroupMembership' };

/**
 * The rules' setting cannot change while groups are suspended, so each change is a deployment of its own, with the rules
 * outermost. What the org has suspended already is left as it is.
 */
export function writeSharingFiles(
  open: OpenOutput,
  folder: string,
  now: Deferral | undefined,
  { username, apiVersion }: Session,
): SharingFiles {
  const kinds = (['rules', 'groups'] as const).filter((kind) => !now?.[kind]);
  const write = (path: string, text: string): void => open(path, { flag: '--sharing-dir' }).write(text);
  let written = 0;
  const deployment = (kind: keyof typeof SETTINGS, isSuspended: boolean): string => {
    const path = join(folder, `${++written}-${isSuspended ? 'suspend' : 'resume'}-${kind}`);
    write(
      join(path, 'package.xml'),
      xmlOf('Package', {
        types: { members: 'Sharing', name: 'Settings' },
        version: apiVersion,
      }),
    );
    write(join(path, 'settings', 'Sharing.settings'), xmlOf('SharingSettings', { [SETTINGS[kind]]: isSuspended }));
    return `sf project deploy start --metadata-dir ${shellWord(path)} --target-org ${shellWord(username)}`;
  };
  const suspend = kinds.map((kind) => deployment(kind, true));
  const resume = kinds.toReversed().map((kind) => deployment(kind, false));
  const instructions = [
    wrap(words('sharing.before'), '1. '),
    ...suspend.map((command) => `   ${command}`),
    wrap(words('sharing.load'), '2. '),
    wrap(words('sharing.after'), '3. '),
    ...resume.map((command) => `   ${command}`),
    wrap(words('sharing.check'), '4. '),
  ].join('\n');
  write(join(folder, 'sharing-steps.txt'), `${instructions}\n`);
  return { folder, suspend, resume, instructions };
}

function xmlOf(root: string, content: object): string {
  const xml = new XMLBuilder({ ignoreAttributes: false, format: true }).build({
    [root]: { '@_xmlns': METADATA_NAMESPACE, ...content },
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n${xml}`;
}
