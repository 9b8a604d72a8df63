import { readFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { startTarget } from './orgs.js';

/**
 * Fills `home` with what 0.1.0 left, and starts an org that has been asked all that it asked. With `losesLast`, the last
 * request never arrived. Gives the org, and what 0.1.0 said of the run.
 */
export async function openFixture(home, name, { losesLast = false } = {}) {
  for (const [path, content] of Object.entries(unzipSync(readFileSync(new URL(`${name}.zip`, import.meta.url)))))
    home.write(path, content);
  const org = await startTarget(home);
  const session = { authorization: `Bearer ${org.token}`, 'x-sfdc-session': org.token };
  const requests = JSON.parse(home.read('requests.json'));
  for (const { method, url, headers, body } of losesLast ? requests.slice(0, -1) : requests) {
    const sent = { method, headers: { ...headers, ...session }, body: body ? Buffer.from(body, 'base64') : undefined };
    await (await fetch(org.url + url, sent)).arrayBuffer();
  }
  return { org, old: JSON.parse(home.read('status.json')) };
}
