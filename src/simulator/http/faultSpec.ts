import { z } from 'zod';

/** What a request is for, in either Bulk API. In Bulk 2.0, `addBatch` is the upload and `closeJob` any change of state. */
export const REQUEST_KINDS = [
  ...(['createJob', 'addBatch', 'closeJob', 'deleteJob', 'poll', 'listJobs', 'batchRequest', 'results'] as const),
  ...(['query', 'describe', 'limits', 'record', 'metadata', 'login'] as const),
  ...(['undelete', 'save', 'upload', 'download'] as const),
] as const;

export const FAULT_KINDS = [
  // The org does not act on the request.
  ...([
    'dropBefore',
    'serverError',
    'tooManyRequests',
    'concurrencyLimit',
    'maintenancePage',
    'stall',
    'outage',
    'refusal',
    'internalError',
    'redirect',
  ] as const),
  // The org acts, but the client does not hear so.
  ...(['dropAfter', 'serverErrorAfter', 'stallAfter', 'landLate', 'cutOff', 'halfReply', 'shortFile'] as const),
  // Something happens in the org as the request arrives.
  ...(['expireSession', 'closeJobs', 'abortJobs', 'abortSlowJobs', 'purgeJobs', 'failBatch'] as const),
] as const;

export const patternSchema = z.string().refine((source) => {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}, 'Not a regular expression');

export const faultSchema = z.strictObject({
  kind: z.enum(FAULT_KINDS),
  /** The requests that match, by kind and by a regular expression on `METHOD /path?query`. */
  on: z.union([z.enum(REQUEST_KINDS), z.array(z.enum(REQUEST_KINDS))]).optional(),
  matching: patternSchema.optional(),
  /** The first matching request to be hit, counted from 1. */
  nth: z.int().positive().optional(),
  /** The share of matching requests that are hit. */
  rate: z.number().min(0).max(1).optional(),
  /** How often it strikes at most: once if `nth` is given without `rate`, else without end. */
  times: z.int().positive().optional(),
  /** Real seconds that a stall or outage lasts, that a late request takes to land, or that slow jobs stand still. */
  seconds: z.number().nonnegative().optional(),
  status: z.int().optional(),
  /** For `redirect`: the address that the request's path is added to. Default: the org's own. */
  location: z.string().optional(),
  /** For `failBatch`: the rows reached first (half, unless given), and how truly the org then reports them. */
  afterRows: z.int().nonnegative().optional(),
  report: z.enum(['agrees', 'shortFile', 'noFile', 'lowCount']).optional(),
});

export type Fault = z.infer<typeof faultSchema>;
export type RequestKind = (typeof REQUEST_KINDS)[number];
