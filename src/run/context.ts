import type { Api } from '../plan/schema.js';
import type { BulkApi } from '../salesforce/bulk/bulkApi.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { RunStore } from '../store/runStore.js';
import type { Halt } from './halt.js';

/** What every part of a driven run works with. */
export type RunContext = {
  store: RunStore;
  org: ConnectedOrg;
  apis: Record<Api, BulkApi>;
  halt: Halt;
  /** Something that the user should know, which stays with the run. */
  note(text: string): void;
};
