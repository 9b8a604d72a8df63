import type { Api } from '../model/plan.js';
import type { BulkApi } from '../transport/bulkApi.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { RunStore } from '../store/runStore.js';
import { Bulk1 } from '../transport/bulk1/bulk1Api.js';
import { Bulk2 } from '../transport/bulk2/bulk2Api.js';
import { StopController } from './stopController.js';

/** What every part of a driven run works with. */
export type RunContext = {
  store: RunStore;
  org: ConnectedOrg;
  apis: Record<Api, BulkApi>;
  stop: StopController;
  /** Something that the user should know, which stays with the run. */
  note(text: string): void;
};

export const createContext = (store: RunStore, org: ConnectedOrg): RunContext => ({
  store,
  org,
  apis: { bulk1: new Bulk1(org.client), bulk2: new Bulk2(org.client) },
  stop: new StopController(org.client),
  note: (text) => void (store.record.notes.includes(text) || store.record.notes.push(text)),
});
