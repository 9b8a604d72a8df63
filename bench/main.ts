import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { compareSync, compareUndo } from './changes.ts';
import { measureClientCost } from './clientCost.ts';
import { OURS, PEERS } from './contenders.ts';
import { INTERFACES } from './costTable.ts';
import { compareEstimates } from './estimates.ts';
import { HARD_LOADS, type Load, MAIN_LOADS } from './loads.ts';
import { measureMigration } from './migrationCost.ts';
import { compareSchedules } from './schedules.ts';
import { compareSmallPlan } from './smallPlan.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    scale: { type: 'string', default: '1' },
    columns: { type: 'string', default: '7' },
    only: { type: 'string', multiple: true },
    via: { type: 'string', default: 'terminal' },
    'no-peers': { type: 'boolean', default: false },
  },
});
const [seed, scale, withPeers] = [Number(values.seed), Number(values.scale), !values['no-peers']];
const [rows, columns] = [Math.round(1_000_000 * scale), Number(values.columns)];
const via = INTERFACES.find((name) => name === values.via);
if (!via) throw new Error(`--via takes one of: ${INTERFACES.join(', ')}.`);
const isChosen = (name: string): boolean => values.only?.some((start) => name.startsWith(start)) ?? true;
const chosen = (loads: Load[]): Load[] => loads.filter(({ name }) => isChosen(name));

const PARTS: Record<string, (() => Promise<void>) | undefined> = {
  peers: async () => compareSchedules(chosen(MAIN_LOADS), withPeers ? [OURS, ...PEERS] : [OURS], { seed, scale }),
  hard: async () => compareSchedules(chosen(HARD_LOADS), [OURS], { seed, scale }),
  sync: async () => compareSync({ seed, scale }),
  undo: async () => compareUndo({ seed, scale }),
  estimates: async () => compareEstimates(chosen(MAIN_LOADS), { seed, scale }),
  cost: async () => measureClientCost({ rows, columns, seed, via, withPeers, isChosen }),
  migration: async () => measureMigration({ rows, columns, via }),
  // Last, since it adds a plugin to sf.
  small: async () => compareSmallPlan({ seed, rows: Math.ceil(20 * scale), withPeers }),
};

console.log(`The org is a model. Seed ${seed}, Node ${process.version}, ${cpus().length} x ${cpus()[0].model}.`);
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  const part = PARTS[name];
  if (!part) throw new Error(`There is no part named ${name}. The parts are: ${Object.keys(PARTS).join(', ')}.`);
  await part();
}
