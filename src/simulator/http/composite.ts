import { refuse } from '../refusal.js';
import { json, parseJson, REST, route, type Reply, type Request, type Route } from './route.js';

type Subrequest = {
  method: string;
  url: string;
  referenceId: string;
  body?: object;
  httpHeaders?: Record<string, string>;
};

const MOST = { subrequests: 25, costly: 5 };

/** Several requests as one API call, each a transaction of its own. */
export const compositeRoute = (answer: (request: Request) => Promise<Reply>): Route =>
  route('save', 'POST', `${REST}/composite`, async (_, request) => {
    const { compositeRequest: all = [], allOrNone } = parseJson<{ compositeRequest: Subrequest[]; allOrNone: boolean }>(
      request.body,
    );
    const costly = all.filter(({ url }) => /\/(?:composite\/sobjects|query(?:All)?)\b/.test(url));
    if (all.length > MOST.subrequests || costly.length > MOST.costly) {
      refuse(
        'LIMIT_EXCEEDED',
        `At most ${MOST.subrequests} subrequests, of which ${MOST.costly} collections or queries`,
      );
    }
    if (allOrNone && all.length > 1)
      refuse('INVALID_OPERATION', 'The practice org has no allOrNone across subrequests');
    const compositeResponse = [];
    for (const { method, url, referenceId, body, httpHeaders = {} } of all) {
      const { pathname: path, searchParams: query } = new URL(url, 'http://127.0.0.1');
      if (/\/(?:Body|VersionData|composite)$/.test(path)) refuse('INVALID_OPERATION', `${path} cannot be a subrequest`);
      const own = Object.entries(httpHeaders).map(([name, value]) => [name.toLowerCase(), value] as const);
      const headers = { ...Object.fromEntries(own), 'content-type': 'application/json' };
      const reply = await answer({
        ...request,
        method,
        path,
        query,
        headers,
        body: Buffer.from(JSON.stringify(body ?? {})),
      });
      const content: unknown = JSON.parse(reply.body.toString() || 'null');
      compositeResponse.push({ body: content, httpHeaders: {}, httpStatusCode: reply.status, referenceId });
    }
    return json({ compositeResponse });
  });
