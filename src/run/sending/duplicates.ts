import type { Pass } from '../../rows/rounds/pass.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { messages } from '../../transport/messages.js';
import { isDuplicate } from '../outcomes/rowErrors.js';
import { hasFiles } from './chooseApi.js';

/** The first in which REST can be told to save a duplicate. */
const FIRST_VERSION = 52;

const isAsked = (pass: Pass): boolean => pass.rows.step.allowDuplicates === true && !hasFiles(pass);

const isTooOld = ({ client }: ConnectedOrg): boolean => Number(client.session.apiVersion) < FIRST_VERSION;

/** Only REST can save what a duplicate rule alerts on, and files do not go by it. */
export const allowsDuplicates = (pass: Pass, org: ConnectedOrg): boolean => isAsked(pass) && !isTooOld(org);

/** Rows that failed with `error` may yet be saved. */
export const isAllowedDuplicate = (pass: Pass, org: ConnectedOrg, error: string): boolean =>
  isDuplicate(error) && allowsDuplicates(pass, org);

/** Defined where the step asks for duplicates to be saved, and the API version cannot do that. */
export const versionFault = (pass: Pass, org: ConnectedOrg): Error | undefined =>
  isAsked(pass) && isTooOld(org)
    ? messages.createError('error.duplicatesNeedVersion', [
        pass.rows.step.name,
        FIRST_VERSION,
        org.client.session.apiVersion,
      ])
    : undefined;
