// A temporary sf home and working folder, practice orgs in this process, and the real commands as child processes.
//
//   const home = useHome();                       // in a describe: made before its tests, removed after them
//   const org = await home.startOrg(settings);    // alias "org", or startOrg(settings, { alias, refreshable })
//   const [id] = org.insert('Account', [{ Name: 'A', Ext__c: 'A1' }]);
//   home.write('memos.csv', 'Name,Account__r.Ext__c\nM,A1\n');          // also home.read(name), home.path(name)
//   const { code, stdout, stderr, json, result } = await home.bulkload('run -o org -f memos.csv -s Memo__c --json');
//   await home.sf(['data', 'query', '-o', 'org', '-q', 'SELECT Id FROM Account']);   // an array keeps spaces
//   const running = home.bulkload('run ...', { env, input });
//   await org.when('addBatch', 2); running.child.kill('SIGKILL'); await running;
//
// An org answers at once unless its settings give a `speed` or a `clock`. Starting another under the same alias moves
// the alias. See src/simulator: practiceOrg.ts (what an org offers), settings.ts, http/faultSpec.ts and
// schema/businessObjects.ts. Never run a command synchronously: the org could not answer it. The testkit's `execCmd`
// gives no child to kill, so commands are spawned here.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  type WriteFileOptions,
  writeFileSync,
} from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { TestSession } from '@salesforce/cli-plugins-testkit';
import { type PracticeOrg, startPracticeOrg } from '../../src/simulator/practiceOrg.js';
import type { SettingsInput } from '../../src/simulator/settings.js';

type Environment = Record<string, string | undefined>;
type Login = { alias?: string; refreshable?: boolean; token?: string };
type CommandOptions = { env?: Environment; input?: string; cwd?: string };
type Finished = {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  json?: { result?: unknown };
  result?: unknown;
};
type Running = Promise<Finished> & { child: ChildProcess };

// Mocha's globals, which the benchmark's type check does not know.
type Hook = (work: () => Promise<void>) => void;
declare const before: Hook, after: Hook, beforeEach: Hook, afterEach: Hook;

export const inProject = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const newFolder = (): string => realpathSync(mkdtempSync(join(tmpdir(), 'bulkload-')));

/** A home in a testkit session, for all tests of the enclosing `describe`, or a new one for each. */
export function useHome({ perTest = false } = {}): Home {
  const home = new Home();
  const [setUp, tearDown] = perTest ? [beforeEach, afterEach] : [before, after];
  let session: TestSession;
  let outerHome: Environment;
  setUp(async () => {
    const { TestSession } = await import('@salesforce/cli-plugins-testkit');
    outerHome = { HOME: homedir(), USERPROFILE: homedir() };
    session = await TestSession.create({ sessionDir: newFolder(), devhubAuthStrategy: 'NONE' });
    home.open(session.dir);
  });
  tearDown(async () => {
    await session.clean();
    await home.close();
    // A session moves this process's home, and does not move it back.
    Object.assign(process.env, outerHome);
  });
  return home;
}

/** Windows has no signal that a process can catch, so it cannot be sent a Ctrl-C. */
export const hasSignals = process.platform !== 'win32';

/** A home for use outside mocha. The caller closes it. */
export const createHome = (sfPath?: string): Home => new Home(sfPath).open(newFolder());

class Home {
  dir = '';
  stateDir = '';
  env: Environment = {};

  #closings: Array<() => unknown> = [];
  #aliases: Record<string, string> = {};
  readonly #running = new Map<ChildProcess, Promise<Finished>>();
  readonly #sfPath: string;

  constructor(sfPath = inProject('node_modules/@salesforce/cli/bin/run.js')) {
    this.#sfPath = sfPath;
  }

  open(dir: string): this {
    this.dir = dir;
    this.#closings = [];
    this.#aliases = {};
    this.stateDir = this.path('state');
    const inherited = Object.entries(process.env).filter(([name]) => !/^(SF|SFDX|XDG)_|^FORCE_COLOR$/.test(name));
    this.env = {
      ...Object.fromEntries(inherited),
      HOME: this.dir,
      USERPROFILE: this.dir,
      SF_BULKLOAD_DIR: this.stateDir,
      SF_DISABLE_TELEMETRY: 'true',
      SF_SKIP_NEW_VERSION_CHECK: 'true',
      SF_AUTOUPDATE_DISABLE: 'true',
      SF_DISABLE_AUTOUPDATE: 'true',
      SF_USE_GENERIC_UNIX_KEYCHAIN: 'true',
      SF_DISABLE_LOG_FILE: 'true',
      // sf colours its warnings even in a pipe when CI or COLORTERM is set.
      NO_COLOR: '1',
      // Measuring a command's coverage would cost more than running it.
      NODE_V8_COVERAGE: '',
      NODE_COMPILE_CACHE: join(tmpdir(), 'bulkload-compile-cache'),
    };
    // Made here, so that two first commands do not each make their own.
    this.#writeState('key.json', { service: 'sfdx', account: 'local', key: randomBytes(16).toString('hex') });
    return this;
  }

  async close(): Promise<void> {
    for (const child of this.#running.keys()) child.kill('SIGKILL');
    await Promise.all([...this.#running.values(), ...this.#closings.map((close) => close())]);
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }

  /** `close` is called when the home closes. */
  defer(close: () => unknown): void {
    this.#closings.push(close);
  }

  path(...names: string[]): string {
    return join(this.dir, ...names);
  }

  write(name: string, content: string | Uint8Array, options?: WriteFileOptions): string {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content, options);
    return this.path(name);
  }

  read(name: string): string {
    return readFileSync(this.path(name), 'utf8');
  }

  async startOrg(settings: SettingsInput = {}, login: Login = {}): Promise<PracticeOrg> {
    const org = await startPracticeOrg({ clock: settings.speed ? 'real' : 'instant', ...settings });
    this.defer(() => org.close());
    this.logIn(org, { token: org.token, ...login });
    return org;
  }

  /** Writes what `sf org login` would. Call it again to log in anew after a session has ended. */
  logIn(org: PracticeOrg, { alias = 'org', refreshable = true, token = org.logIn() }: Login = {}): void {
    this.#writeState(`${org.username}.json`, {
      username: org.username,
      orgId: org.orgId,
      instanceUrl: org.url,
      loginUrl: org.url,
      accessToken: token,
      ...(refreshable && { refreshToken: org.refreshToken, clientId: 'PlatformCLI' }),
      isDevHub: false,
      instanceApiVersion: org.apiVersion,
      instanceApiVersionLastRetrieved: new Date().toISOString(),
    });
    this.#aliases[alias] = org.username;
    this.#writeState('alias.json', { orgs: this.#aliases });
  }

  bulkload(args: string | string[], options?: CommandOptions): Running {
    return this.#run([inProject('bin/run.js'), 'bulkload'], args, options);
  }

  sf(args: string | string[], options?: CommandOptions): Running {
    return this.#run(['--no-deprecation', this.#sfPath], args, options);
  }

  node(args: string | string[], options?: CommandOptions): Running {
    return this.#run([], args, options);
  }

  #run(program: string[], args: string | string[], { env, input, cwd = this.dir }: CommandOptions = {}): Running {
    const words = Array.isArray(args) ? args : args.split(' ');
    const child = spawn(process.execPath, [...program, ...words], { cwd, env: { ...this.env, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const)
      child[name].setEncoding('utf8').on('data', (text: string) => (output[name] += text));
    child.stdin.end(input);
    const finished = new Promise<Finished>((resolve, reject) => {
      child.on('error', reject).on('close', (code, signal) => {
        this.#running.delete(child);
        const json = words.includes('--json') ? parseJson(output.stdout) : undefined;
        resolve({ code, signal, ...output, json, result: json?.result });
      });
    });
    this.#running.set(child, finished);
    return Object.assign(finished, { child });
  }

  #writeState(name: string, content: object): void {
    this.write(join('.sfdx', name), JSON.stringify(content), { mode: 0o600 });
  }
}

/** Undefined for a command that was killed before it had printed its result. */
function parseJson(text: string): Finished['json'] {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
