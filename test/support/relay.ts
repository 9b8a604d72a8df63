// Stands between the loader and a practice org, for replies that the org itself never gives.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';

/**
 * Gives the org at another address, until `home` closes. `answer` gets "METHOD /path body", a way to ask the practice
 * org, and the request itself. Where it gives nothing, that org answers.
 */
export async function relayTo(home, org, answer) {
  const server = createServer(async (incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const body = await buffer(incoming);
    const ask = async () => {
      const [reply] = await once(request(org.url + url, { method, headers }).end(body), 'response');
      return { status: reply.statusCode, headers: reply.headers, body: String(await buffer(reply)) };
    };
    const reply = (await answer(`${method} ${url} ${body}`, ask, { method, url, headers, body })) ?? (await ask());
    outgoing.writeHead(reply.status, reply.headers).end(reply.body);
  });
  home.defer(() => server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.create(org, { url: { value: `http://127.0.0.1:${server.address().port}` } });
}

/** The org, but for what `change` does to its describe of `object`. */
export const redescribed = (home, org, object, change) =>
  relayTo(home, org, async (asked, ask) => {
    if (!asked.includes(`/sobjects/${object}/describe`)) return undefined;
    const reply = await ask();
    const described = JSON.parse(reply.body);
    change(described);
    return { ...reply, body: JSON.stringify(described) };
  });
