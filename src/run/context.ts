import type { ConnectedOrg } from '../salesforce/connect.js';
import type { RunStore } from '../store/runStore.js';
import type { Transport } from '../transport/transport.js';
import { openTransport } from '../transport/transports.js';
import { makersOf } from './outcomes/recordMakers.js';
import { StopController } from './stopController.js';

/** What every part of a driven run works with. */
export type RunContext = {
  store: RunStore;
  org: ConnectedOrg;
  transport: Transport;
  stop: StopController;
};

export function createContext(store: RunStore, org: ConnectedOrg): RunContext {
  const stop = new StopController(org.client);
  const transport = openTransport({
    ...org,
    journal: store.journal,
    stop,
    note: (text) => store.note(text),
    makersOf: (load, createdAt) => makersOf(store, load, createdAt),
  });
  return { store, org, stop, transport };
}
