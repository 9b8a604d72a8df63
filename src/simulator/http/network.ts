import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Settings } from '../settings.js';
import type { Reply, Request } from './route.js';

const PIECES_A_SECOND = 20;

/** The time that a request takes to reach the org. */
export async function travel({ body }: Request, network: Settings['network'], signal: AbortSignal): Promise<void> {
  const seconds = network.delaySeconds + body.length / (network.bytesPerSecond ?? Infinity);
  if (seconds > 0) await sleep(seconds * 1000, undefined, { signal });
}

export async function send(
  response: ServerResponse,
  { status, headers, body }: Reply,
  bytesPerSecond?: number,
): Promise<void> {
  if (!bytesPerSecond || body.length === 0) return void response.writeHead(status, headers).end(body);
  const bytes = typeof body === 'string' ? Buffer.from(body) : body;
  const [piece, start] = [Math.ceil(bytesPerSecond / PIECES_A_SECOND), performance.now()];
  response.writeHead(status, headers);
  for (let sent = 0; sent < bytes.length && !response.destroyed; sent += piece) {
    const end = Math.min(sent + piece, bytes.length);
    await sleep(Math.max(0, start + (end / bytesPerSecond) * 1000 - performance.now()));
    response.write(bytes.subarray(sent, end));
  }
  response.end();
}
