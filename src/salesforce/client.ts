import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { Messages } from '@salesforce/core';
import { EnvHttpProxyAgent, errors, request as httpRequest } from 'undici';
import { LostReply, OrgOutage, OrgRefusal, SessionEnded } from '../model/errors.js';
import { acceptReply, asJson, InternalError, Redirect, type ReplyReader } from './reply.js';
import type { Session } from './session.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'salesforce');

export type Request = {
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** From the instance's root, as `client.rest` and `client.async` build it. */
  path: string;
  headers?: Record<string, string>;
  /** SOAP wants the token in the body. A stream is opened anew for each try. */
  body?: string | Uint8Array | ((token: string) => string) | { length: number; open(): Readable };
  /** The reply is a stored file, which may well be a web page. */
  isFile?: boolean;
  /** The request must not take effect twice, so a lost reply is thrown to the caller instead of retried. */
  once?: boolean;
  /** Work can go on without the answer, so after a few tries a lost reply counts as a refusal. */
  optional?: boolean;
  /** The org should have what is asked for, so a refusal is believed only after a few tries. */
  insists?: boolean;
  /** A query: the org may think for two minutes before it answers, and an internal error that repeats is a refusal. */
  slow?: boolean;
  /** How long the org may work on it, where that is longer than usual. */
  workMs?: number;
};

export type ClientOptions = {
  /** Hears of each failure that is about to be tried again. */
  onTrouble?: (reason: string) => void;

  /** How long the org may keep failing before work stops. Default: `SF_BULKLOAD_PATIENCE` seconds, or two minutes. */
  patienceMs?: number;
};

const DEFAULT_PATIENCE_SECONDS = 120;
const FIRST_CONTACT_PATIENCE_MS = 15_000;
const USUAL_REPLY_MS = 60_000;
const SLOW_REPLY_MS = 130_000;
/** One of several uploads that share a poor link. */
const SLOWEST_BYTES_PER_MS = 20;
const FEW_RETRIES = 4;
const MOST_INTERNAL_ERRORS = 5;
const MOST_REDIRECTS = 3;
const MOST_RENEWALS_FOR_A_REQUEST = 3;

/** The only way to an org: adds the session, renews it, and tries again for a bounded time. */
export class OrgClient {
  public apiCalls = 0;
  /** How far the org's clock is ahead of this computer's; up to a second too little. */
  public clockAheadMs = 0;
  public readonly patienceMs: number;

  private hasAnswered = false;
  private readonly onTrouble: ClientOptions['onTrouble'];
  private readonly stopper = new AbortController();
  private readonly dispatcher = new EnvHttpProxyAgent({ allowH2: false });

  public constructor(
    public readonly session: Session,
    { patienceMs, onTrouble }: ClientOptions = {},
  ) {
    this.onTrouble = onTrouble;
    this.patienceMs = patienceMs ?? (Number(process.env.SF_BULKLOAD_PATIENCE) || DEFAULT_PATIENCE_SECONDS) * 1000;
  }

  /** By the org's clock, erring early. */
  public get orgTime(): number {
    return Date.now() + this.clockAheadMs;
  }

  public rest(path: string): string {
    return `/services/data/v${this.session.apiVersion}/${path}`;
  }

  public async(path: string): string {
    return `/services/async/${this.session.apiVersion}/${path}`;
  }

  public async json<T>(request: Omit<Request, 'body'> & { json?: object }): Promise<T> {
    const headers = { accept: 'application/json', 'content-type': 'application/json', ...request.headers };
    return this.send({ ...request, headers, body: request.json && JSON.stringify(request.json) }, asJson<T>);
  }

  public async send<T>(request: Request, read: ReplyReader<T>): Promise<T> {
    let { path } = request;
    let waitedMs = 0;
    for (let failures = 0, renewals = 0, redirects = 0, refusals = 0, internalErrors = 0; ;) {
      const token = this.session.token();
      const startedAt = performance.now();
      try {
        return await this.sendOnce({ ...request, path }, token, read);
      } catch (error) {
        this.stopper.signal.throwIfAborted();
        if (isSessionRefusal(error)) {
          // Fresh sessions are refused too, so it is the question that the org objects to.
          if (request.optional && renewals === MOST_RENEWALS_FOR_A_REQUEST) throw error;
          await this.renewSession(token, ++renewals, error);
          continue;
        }
        if (error instanceof Redirect) {
          path = this.pathAfter(error, path, ++redirects);
          continue;
        }
        const reason = this.passingReason(error, request.insists === true && refusals < FEW_RETRIES);
        if (error instanceof OrgRefusal) refusals++;
        if (request.once && !(error instanceof OrgRefusal)) throw new LostReply(reason);
        if (request.optional && failures >= FEW_RETRIES) throw new OrgRefusal(0, 'NO_ANSWER', reason);
        if (request.slow && error instanceof InternalError && ++internalErrors > MOST_INTERNAL_ERRORS)
          throw new OrgRefusal(500, 'NO_ANSWER', reason);
        // Capped, so that the hours in which a laptop was closed do not use up the patience.
        waitedMs += Math.min(performance.now() - startedAt, this.patienceMs / 2);
        waitedMs += await this.backOff(failures++, waitedMs, reason);
      }
    }
  }

  /** Waits before another try and gives the time waited, or throws `OrgOutage` when patience has run out. */
  public async backOff(failures: number, waitedMs: number, reason: string): Promise<number> {
    const patienceMs = this.hasAnswered ? this.patienceMs : Math.min(this.patienceMs, FIRST_CONTACT_PATIENCE_MS);
    if (waitedMs >= patienceMs) {
      throw new OrgOutage(messages.createError('error.orgUnreachable', [this.session.instanceUrl, reason]));
    }
    this.onTrouble?.(reason);
    const pauseMs = Math.min(50 * 2 ** failures, patienceMs / 12) * (1 + Math.random() / 2);
    await sleep(pauseMs, undefined, { signal: this.stopper.signal });
    return pauseMs;
  }

  /** Makes every request, present and future, fail at once with `reason`. */
  public abort(reason: Error): void {
    this.stopper.abort(reason);
  }

  private async sendOnce<T>(request: Request, token: string, read: ReplyReader<T>): Promise<T> {
    const body = typeof request.body === 'function' ? request.body(token) : request.body;
    // The wait for an answer starts with the upload, not after it.
    const workMs = request.workMs ?? (request.slow ? SLOW_REPLY_MS : USUAL_REPLY_MS);
    const answerMs = workMs + (body?.length ?? 0) / SLOWEST_BYTES_PER_MS;
    const isBulk1 = request.path.startsWith('/services/async/');
    this.apiCalls++;
    const sentAt = Date.now();
    const response = await httpRequest(this.session.instanceUrl + request.path, {
      method: request.method ?? 'GET',
      headers: {
        ...(isBulk1 ? { 'x-sfdc-session': token } : { authorization: `Bearer ${token}` }),
        'accept-encoding': 'gzip',
        ...request.headers,
      },
      body: typeof body === 'object' && 'open' in body ? body.open() : body,
      dispatcher: this.dispatcher,
      signal: AbortSignal.any([this.stopper.signal]),
      headersTimeout: Math.ceil((answerMs * this.patienceMs) / (DEFAULT_PATIENCE_SECONDS * 1000)),
      bodyTimeout: this.patienceMs / 2,
    });
    const orgTime = this.readClock(Date.parse(String(response.headers.date)), sentAt);
    this.hasAnswered = true;
    const reply = { ...(await acceptReply(response, request)), orgTime };
    // A reader meets the error when it reads, which need not be at once.
    reply.body.on('error', () => {});
    try {
      return await read(reply);
    } finally {
      reply.body.destroy();
    }
  }

  /** A slow reply may be dated by when its request came, so what earlier ones showed stands while it can be true. */
  private readClock(date: number, sentAt: number): number | undefined {
    if (!date) return undefined;
    const [least, most] = [date - Date.now(), date + 999 - sentAt];
    if (!this.hasAnswered || this.clockAheadMs < least || this.clockAheadMs > most) this.clockAheadMs = least;
    return Math.floor(this.orgTime / 1000) * 1000;
  }

  /** The token goes only to the host that sf logged in to: nothing shows that another one is the org's. */
  private pathAfter({ location }: Redirect, path: string, redirects: number): string {
    const { instanceUrl } = this.session;
    const target = URL.parse(location, instanceUrl + path);
    if (target?.origin === new URL(instanceUrl).origin && redirects <= MOST_REDIRECTS)
      return target.pathname + target.search;
    throw new OrgOutage(messages.createError('error.orgMoved', [instanceUrl, target?.origin ?? '?']));
  }

  private async renewSession(expired: string, renewals: number, refusal: OrgRefusal): Promise<void> {
    const { username, instanceUrl } = this.session;
    const ended = new AbortController();
    try {
      if (renewals > MOST_RENEWALS_FOR_A_REQUEST) throw refusal;
      // sf's own request would wait for half an hour.
      const signal = AbortSignal.any([this.stopper.signal, ended.signal]);
      const tooLate = sleep(this.patienceMs, undefined, { signal }).then(() => Promise.reject(refusal));
      await Promise.race([this.session.renew(expired), tooLate]);
    } catch (error) {
      const reason = (error as Error).message;
      throw new SessionEnded(messages.createError('error.sessionEnded', [username, reason], [instanceUrl]));
    } finally {
      ended.abort();
    }
  }

  /** Names a failure that may pass by itself, and throws any other. */
  private passingReason(error: unknown, doubtsRefusals: boolean): string {
    if (error instanceof OrgRefusal) {
      // One code stands both for the cap on concurrent requests, which clears at once, and for the daily allowance.
      if (/limit|quota/i.test(error.errorCode) && /concurrent/i.test(error.reason)) return error.message;
      if (error.errorCode === 'REQUEST_LIMIT_EXCEEDED' || /TotalRequests/i.test(error.reason)) {
        throw new OrgOutage(messages.createError('error.apiCallsUsedUp', [error.reason]));
      }
      if (doubtsRefusals) return error.message;
      throw error;
    }
    if (error instanceof LostReply || isNetworkError(error)) return error.message || error.name;
    throw error;
  }
}

/** The code of a 401 depends on the kind of token, and Bulk API v1 answers 400. */
const isSessionRefusal = (error: unknown): error is OrgRefusal =>
  error instanceof OrgRefusal &&
  (error.status === 401 || /^(INVALID_SESSION_ID|InvalidSessionId)$/.test(error.errorCode));

// Disk errors from a reader that writes what it reads have codes too, and must not be tried again.
const NETWORK_CODES =
  /^(UND_ERR|HPE_|Z_|ECONN|ENET|EHOST|EAI_|ENOTFOUND|ETIMEDOUT|EPIPE|EADDRNOTAVAIL|ERR_SSL|ERR_STREAM_PREMATURE)/;

const isNetworkError = (error: unknown): error is Error =>
  error instanceof Error &&
  (error instanceof errors.HTTPParserError || NETWORK_CODES.test(String((error as NodeJS.ErrnoException).code)));
