import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import type { Org } from '../org.js';
import { Refusal } from '../refusal.js';
import { Api } from './api.js';
import { doomNewBatch, FaultPlan, INCIDENTS } from './faults.js';
import type { Fault, RequestKind } from './faultSpec.js';
import { send, travel } from './network.js';
import { json, LATEST_VERSION, reply, type Reply, type Request } from './route.js';

/** `status` is missing while the org has not acted on the request. */
export type LoggedRequest = { kind?: RequestKind; method: string; url: string; fault?: Fault['kind']; status?: number };

const MOST_URI_AND_HEADER_BYTES = 16_384;
const INTERNAL_ERROR =
  'An unexpected error occurred. Please include this ErrorId if you contact support: 1234567890-12345 (987654321)';
const MAINTENANCE_PAGE = '<html><body><h1>We are down for maintenance.</h1></body></html>';

/** The org's side of the network, with all that can go wrong on it. Emits `request` just before each reply. */
export class Server extends EventEmitter<{ request: [LoggedRequest] }> {
  public readonly log: LoggedRequest[] = [];
  public faults: FaultPlan;
  private readonly api: Api;
  private readonly closing = new AbortController();
  private downUntil = 0;
  private readonly http = createServer({ maxHeaderSize: MOST_URI_AND_HEADER_BYTES, keepAliveTimeout: 120_000 });

  public constructor(private readonly org: Org) {
    super();
    this.api = new Api(org);
    this.faults = new FaultPlan(org);
    this.http.on('request', (incoming, response) => {
      this.serve(incoming, response).catch((error: Error) => {
        if (!response.headersSent)
          void send(response, json([{ message: error.stack, errorCode: 'UNKNOWN_EXCEPTION' }], 500));
      });
    });
  }

  public async listen(): Promise<string> {
    await once(this.http.listen(this.org.settings.port, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.http.address() as AddressInfo).port}`;
  }

  public async close(): Promise<void> {
    this.closing.abort();
    const closed = new Promise((resolve) => this.http.close(resolve));
    this.http.closeAllConnections();
    await closed;
  }

  /** Breaks every connection for so many real seconds. */
  public outage(seconds: number): void {
    this.downUntil = performance.now() + seconds * 1000;
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const request = await readRequest(incoming);
    await travel(request, this.org.settings.network, this.closing.signal);
    if (performance.now() < this.downUntil) return void response.destroy();
    const route = this.api.routeOf(request);
    const url = decodedUrl(request);
    const fault = this.faults.strike(route?.kind, `${request.method} ${url}`);
    const logged: LoggedRequest = { kind: route?.kind, method: request.method, url, fault: fault?.kind };
    this.log.push(logged);
    if (fault) this.org.statistics.faults++;
    response.setHeader('date', new Date(this.org.clock.date()).toUTCString());

    const act = async (): Promise<Reply> => {
      const { org } = this;
      org.clock.catchUp();
      if (fault && fault.kind in INCIDENTS) INCIDENTS[fault.kind as keyof typeof INCIDENTS](org);
      org.colleague.work();
      const answer = await this.api.answer(request, route);
      if (fault?.kind === 'failBatch' && answer.status < 300) doomNewBatch(org, request.path, fault);
      logged.status = answer.status;
      answer.headers.date = new Date(org.clock.date()).toUTCString();
      this.emit('request', logged);
      if (org.settings.quirks.gzipLabelOnEmptyReplies && answer.body.length === 0)
        answer.headers['content-encoding'] = 'gzip';
      return org.settings.quirks.gzipReplies && fault?.kind !== 'shortFile' ? zipped(request, answer) : answer;
    };
    const answer = fault ? await this.misbehave(fault, request, response, act) : await act();
    if (answer) void send(response, answer, this.org.settings.network.bytesPerSecond);
    else response.destroy();
    if (!this.closing.signal.aborted) this.org.clock.catchUp();
  }

  /** Gives the reply to send, or nothing if the connection is to break. */
  private async misbehave(
    fault: Fault,
    request: Request,
    response: ServerResponse,
    act: () => Promise<Reply>,
  ): Promise<Reply | void> {
    const wait = async (seconds: number): Promise<void> =>
      sleep((fault.seconds ?? seconds) * 1000, undefined, { signal: this.closing.signal });
    const serverError = reply('text/plain', 'upstream request failed', fault.status ?? 503);
    switch (fault.kind) {
      case 'dropBefore':
        return;
      case 'dropAfter':
        return void (await act());
      case 'outage':
        return this.outage(fault.seconds ?? 1);
      case 'serverError':
        return serverError;
      case 'serverErrorAfter':
        await act();
        return serverError;
      case 'tooManyRequests':
        return reply('text/plain', 'Too Many Requests', 429);
      case 'concurrencyLimit':
        return this.api.refusal(
          request,
          new Refusal('REQUEST_LIMIT_EXCEEDED', 'ConcurrentPerOrgLongTxn Limit exceeded.', 403),
        );
      case 'refusal': {
        const code = fault.status === 401 ? 'INVALID_AUTH_HEADER' : 'API_ERROR';
        return { ...this.api.refusal(request, new Refusal(code, 'Not now')), status: fault.status ?? 400 };
      }
      case 'internalError':
        return json([{ message: INTERNAL_ERROR, errorCode: 'UNKNOWN_EXCEPTION' }], 500);
      case 'redirect': {
        const location = `${fault.location ?? ''}${request.path}?${request.query.toString()}`;
        return { status: fault.status ?? 301, headers: { location }, body: '' };
      }
      case 'abortSlowJobs':
        this.org.clock.catchUp();
        INCIDENTS.abortJobs(this.org);
        this.org.clock.pause(fault.seconds ?? 1);
        return act();
      case 'maintenancePage':
        return reply('text/html', MAINTENANCE_PAGE, fault.status ?? 200);
      case 'stall':
        return wait(600);
      case 'stallAfter':
        await act();
        this.org.clock.catchUp();
        return wait(600);
      case 'landLate':
        response.destroy();
        await wait(1);
        return void (await act());
      case 'cutOff': {
        const { status, headers, body } = await act();
        const bytes = Buffer.from(body);
        response.writeHead(status, { ...headers, 'content-length': bytes.length });
        return new Promise((resolve) => response.write(bytes.subarray(0, bytes.length / 2), () => resolve()));
      }
      case 'halfReply': {
        const answer = await act();
        return { ...answer, body: Buffer.from(answer.body).subarray(0, answer.body.length / 2) };
      }
      case 'shortFile': {
        const answer = await act();
        const text = answer.body.toString();
        return { ...answer, body: text.slice(0, text.lastIndexOf('\n', text.length / 2) + 1) };
      }
      default:
        return act();
    }
  }
}

async function readRequest(incoming: IncomingMessage): Promise<Request> {
  const body = Buffer.concat(await incoming.toArray());
  // sf starts some paths with two slashes.
  const url = new URL(`http://127.0.0.1${incoming.url!.replace(/^\/*/, '/')}`);
  const version = /\/v?(\d+\.\d)(?:\/|$)/.exec(url.pathname)?.[1] ?? `${LATEST_VERSION}.0`;
  return {
    method: incoming.method!,
    path: url.pathname,
    query: url.searchParams,
    headers: incoming.headers,
    body,
    version,
  };
}

const decodedUrl = ({ path, query }: Request): string =>
  query.size === 0 ? path : `${path}?${[...query].map((pair) => pair.join('=')).join('&')}`;

const zipped = ({ headers }: Request, answer: Reply): Reply =>
  answer.body.length > 0 && headers['accept-encoding']?.includes('gzip')
    ? { ...answer, body: gzipSync(answer.body), headers: { ...answer.headers, 'content-encoding': 'gzip' } }
    : answer;
