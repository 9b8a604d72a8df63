import { gunzipSync } from 'node:zlib';
import type { Org } from '../org.js';
import { notFound, Refusal, refuse } from '../refusal.js';
import { bulk1Reply, bulk1Routes } from './bulk1.js';
import { bulk2Routes } from './bulk2.js';
import { collectionRoutes } from './collections.js';
import { compositeRoute } from './composite.js';
import { describeRoutes } from './describe.js';
import { loginRoutes, openRoutes } from './login.js';
import { metadataRoutes } from './metadata.js';
import { PARTNER, partnerRoutes } from './partner.js';
import { queryRoutes } from './query.js';
import { recordRoutes } from './records.js';
import { restRoutes } from './rest.js';
import { json, LATEST_VERSION, type Reply, type Request, type Route } from './route.js';
import { treeRoutes } from './tree.js';
import { soapReply } from './xml.js';

const OLDEST_VERSION = 31;

const isBulk1 = ({ path }: Request): boolean => path.startsWith('/services/async/');
const isSoap = ({ path }: Request): boolean => path.startsWith('/services/Soap/');

/** Answers requests as the org does when nothing is wrong with the network or the service. */
export class Api {
  private readonly routes: Route[] = [
    ...[...collectionRoutes, ...recordRoutes, ...treeRoutes],
    compositeRoute((request) => this.answer(request, this.routeOf(request), true)),
    ...[...bulk1Routes, ...bulk2Routes, ...queryRoutes(), ...describeRoutes],
    ...[...restRoutes, ...metadataRoutes, ...partnerRoutes, ...loginRoutes, ...openRoutes],
  ];

  public constructor(private readonly org: Org) {}

  public routeOf({ method, path }: Request): Route | undefined {
    return this.routes.find((route) => route.method === method && route.pattern.test(path));
  }

  public async answer(request: Request, route: Route | undefined, admitted = false): Promise<Reply> {
    try {
      if (!admitted && (!route || !openRoutes.includes(route))) this.admit(request);
      if (!route) throw isBulk1(request) ? new Refusal('InvalidUrl', `Unknown URL: ${request.path}`) : notFound();
      const reply = await route.handle(this.org, unzipped(request), ...route.pattern.exec(request.path)!.slice(1));
      const { allowances, quirks } = this.org.settings;
      if (!isBulk1(request) || quirks.bulk1LimitHeader) {
        reply.headers['Sforce-Limit-Info'] = `api-usage=${allowances.apiCallsUsed}/${allowances.apiCalls}`;
      }
      return reply;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return this.refusal(request, error);
    }
  }

  public refusal(request: Request, { code, message, status }: Refusal): Reply {
    if (isSoap(request)) {
      return soapReply(
        PARTNER,
        { 'soapenv:Fault': { faultcode: `sf:${code}`, faultstring: `${code}: ${message}` } },
        500,
      );
    }
    if (!isBulk1(request)) return json([{ message, errorCode: code }], status);
    const bulk1Status = code === 'InvalidSessionId' ? 400 : this.org.settings.quirks.bulk1ErrorStatus;
    return bulk1Reply(request, 'error', { exceptionCode: code, exceptionMessage: message }, bulk1Status);
  }

  private admit(request: Request): void {
    const { sessions, settings, statistics } = this.org;
    const bulk1 = isBulk1(request);
    if (isSoap(request) && (settings.quirks.jwtSessions || !sessions.has(tokenOf(request) ?? ''))) {
      // SOAP takes a token in JWT format only from a version later than this org's.
      refuse('INVALID_SESSION_ID', 'Invalid Session ID found in SessionHeader: Illegal Session');
    }
    if (!sessions.has(tokenOf(request) ?? '') || (bulk1 && !settings.permissions.bulk1)) {
      if (bulk1) refuse('InvalidSessionId', 'Invalid session id');
      if (settings.quirks.jwtSessions) refuse('INVALID_AUTH_HEADER', 'INVALID_JWT_FORMAT', 401);
      refuse('INVALID_SESSION_ID', 'Session expired or invalid', 401);
    }
    if (Number(request.version) > LATEST_VERSION) throw notFound();
    if (Number(request.version) < OLDEST_VERSION) refuse('UNSUPPORTED_API_VERSION', 'The API version is retired', 410);
    if (settings.allowances.apiCallsUsed >= settings.allowances.apiCalls) {
      refuse(bulk1 ? 'ExceededQuota' : 'REQUEST_LIMIT_EXCEEDED', 'TotalRequests Limit exceeded.', 403);
    }
    if (!bulk1) this.org.calls.refuseAtLongRequestCap();
    settings.allowances.apiCallsUsed++;
    statistics.apiCalls++;
  }
}

function tokenOf(request: Request): string | undefined {
  if (isBulk1(request)) return String(request.headers['x-sfdc-session']);
  if (isSoap(request)) return /sessionId>([^<]+)</.exec(request.body.toString())?.[1];
  return /^(?:Bearer|OAuth) (.+)$/.exec(request.headers.authorization ?? '')?.[1];
}

function unzipped(request: Request): Request {
  if (request.headers['content-encoding'] !== 'gzip') return request;
  try {
    return { ...request, body: gunzipSync(request.body) };
  } catch {
    return refuse('ClientInputError', 'The body is not in gzip format');
  }
}
