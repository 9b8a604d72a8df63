import { unlessRefused } from '../model/errors.js';
import type { OrgClient } from './client.js';

export type Allowance = { max: number; remaining: number };

/** An allowance is missing when this user may not read it. */
export type Allowances = {
  batches?: Allowance;
  apiCalls?: Allowance;
  storageMb?: Allowance;
  fileStorageMb?: Allowance;
  /** New file versions in a day. */
  publications?: Allowance;
};

export async function readAllowances(client: OrgClient): Promise<Allowances> {
  type Limits = Record<string, { Max: number; Remaining: number } | undefined>;
  const limits = (await unlessRefused(client.json<Limits>({ path: client.rest('limits'), optional: true }))) ?? {};
  const allowance = (key: string): Allowance | undefined =>
    limits[key] && { max: limits[key].Max, remaining: limits[key].Remaining };
  return {
    batches: allowance('DailyBulkApiBatches') ?? allowance('DailyBulkApiRequests'),
    apiCalls: allowance('DailyApiRequests'),
    storageMb: allowance('DataStorageMB'),
    fileStorageMb: allowance('FileStorageMB'),
    publications: allowance('ContentPublicationLimit'),
  };
}
