import type { IncomingHttpHeaders } from 'node:http';
import type { Org } from '../org.js';
import { refuse } from '../refusal.js';
import type { RequestKind } from './faultSpec.js';

export type Request = {
  method: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** The API version in the path, such as `66.0`. */
  version: string;
};

export type Reply = { status: number; body: string | Buffer; headers: Record<string, string> };

export type Handler = (org: Org, request: Request, ...parameters: string[]) => Reply | Promise<Reply>;
export type Route = { kind: RequestKind; method: string; pattern: RegExp; handle: Handler };

export const LATEST_VERSION = 66;
export const REST = '/services/data/v[\\d.]+';

/** A `*` in the path stands for one segment, which the handler gets. */
export const route = (kind: RequestKind, method: string, path: string, handle: Handler): Route => ({
  kind,
  method,
  pattern: new RegExp(`^${path.replaceAll('*', '([^/]+)')}/?$`),
  handle,
});

export const reply = (type: string, body: string | Buffer, status = 200): Reply => ({
  status,
  body,
  headers: { 'content-type': type },
});

export const json = (value: unknown, status?: number): Reply =>
  reply('application/json;charset=UTF-8', JSON.stringify(value), status);

export const empty = (status: number): Reply => ({ status, body: '', headers: {} });

export const hasType = ({ headers }: Request, type: string): boolean =>
  headers['content-type']?.split(';')[0].trim().toLowerCase() === type;

export function parseJson<T extends object>(body: Buffer | string): Partial<T> {
  try {
    const value = JSON.parse(body.toString()) as T | null;
    if (typeof value !== 'object' || value === null) throw new Error('Expected a JSON object');
    return value;
  } catch (error) {
    return refuse('JSON_PARSER_ERROR', (error as Error).message);
  }
}

export function readJson(body: Buffer | string): Record<string, string | undefined> {
  const entries = Object.entries(parseJson<Record<string, string | null>>(body));
  return Object.fromEntries(entries.filter(([, value]) => value !== null).map(([key, value]) => [key, String(value)]));
}
