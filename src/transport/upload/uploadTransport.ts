import { setTimeout as sleep } from 'node:timers/promises';
import { Messages } from '@salesforce/core';
import pLimit from 'p-limit';
import { LostReply, OrgRefusal } from '../../model/errors.js';
import { longId } from '../../model/ids.js';
import type { InFlightBatch, Progress } from '../../schedule/inFlightBatch.js';
import type { Attempt } from '../../store/journal.js';
import { LATEST_LANDING_MS } from '../landing.js';
import type { Delivery, EndedBatch, LineResult, LoadSpec, Send, Transport, TransportHost } from '../transport.js';
import { type SentFile, StoredFiles } from './storedFiles.js';
import { checksumOfFile, FileChanged, upload } from './uploadCall.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'files');

/** A Developer org allows five long requests at once. */
const UPLOADS_AT_ONCE = 4;
const LOOKS_WHILE_WAITING = 10;

/** The journal's mark of a request that may have reached the org whole. `since` is by the org's clock. */
type Doubt = { checksum: string; since: number };

type FileResult = { line: LineResult; unknownError?: string; isProvisional?: boolean };

const UNSENT: FileResult = { line: { state: 'unsent' } };
const failed = (error: string): FileResult => ({ line: { state: 'failed', error } });
const unknown = (reason: string, tokens: string[] = []): FileResult => ({
  line: { state: 'unknown' },
  unknownError: messages.getMessage(`row.${reason}`, tokens),
});

function failedIfChanged(error: unknown): FileResult {
  if (!(error instanceof FileChanged)) throw error;
  return failed(`FILE_NOT_LOADED:${messages.getMessage('row.fileChanged')}`);
}

/**
 * Sends a batch that is one file as a request of its own, and leaves other batches to `others`. Such a batch's Id in the
 * journal is that of its record, so that no record is ever taken for the work of two rows.
 */
export class UploadTransport implements Transport {
  public readonly needsPolling = false;

  private readonly stored: StoredFiles;
  private readonly workers = pLimit(UPLOADS_AT_ONCE);
  private readonly lastByChecksum = new Map<string, Promise<unknown>>();
  private readonly stopper = new AbortController();

  public constructor(
    private readonly host: TransportHost,
    private readonly others: Transport,
  ) {
    this.stored = new StoredFiles(host.client);
  }

  public open(spec: LoadSpec): Send {
    const { journal, stop } = this.host;
    const job = { id: `upload-${spec.step.index}`, step: spec.step.index, api: 'upload', isOpen: false } as const;
    const sendOther = this.others.open(spec);
    return async (maker, rows) => {
      const alone = maker.uploadOf?.(rows);
      if (!alone) return sendOther(maker, rows);
      if (stop.reason) return { unsent: rows };
      journal.addJob(job);
      const evidence = Buffer.from(JSON.stringify({ ...alone, object: spec.object }));
      const attempt = journal.begin(job, maker.manifestOf(rows), evidence);
      return {
        delivery: this.deliveryOf(attempt, async () => this.workers(async () => this.send(attempt))),
        unsent: [],
      };
    };
  }

  public async recover(attempts: Attempt[]): Promise<Delivery[]> {
    const { journal } = this.host;
    const deliveries = attempts.flatMap((attempt) => {
      const mark = journal.markOf(attempt);
      if (mark === undefined) return (journal.forget(attempt), []);
      const { checksum, since } = JSON.parse(mark) as Doubt;
      const sent = this.fileOf(attempt, checksum);
      const settle = async (): Promise<FileResult> =>
        attempt.batchId ? this.confirm(attempt, sent, attempt.batchId) : this.lookFor(attempt, sent, since);
      return this.deliveryOf(attempt, async () => this.inTurn(checksum, settle));
    });
    return Promise.resolve(deliveries);
  }

  public async poll(): Promise<Array<[InFlightBatch, Progress]>> {
    return Promise.resolve([]);
  }

  public abandon(reason: Error): void {
    this.stopper.abort(reason);
  }

  // Nothing waits in the org, and no upload starts once the run is stopping.
  public async cancel(): Promise<void> {}
  public async close(): Promise<void> {}

  private deliveryOf(attempt: Attempt, work: () => Promise<FileResult>): Delivery {
    const untilEnded = async (flight?: InFlightBatch): Promise<EndedBatch> => {
      const startedAt = performance.now();
      // Else it would pass for a sign that the org's workers are all busy.
      if (flight) flight.startedAt = startedAt;
      const { line, unknownError = '', isProvisional = false } = await work();
      return {
        rowsProcessed: Number(line.state !== 'unsent'),
        rowsFailed: Number(line.state === 'failed'),
        processingMs: performance.now() - startedAt,
        apexMs: 0,
        orgTime: this.host.client.orgTime + 1000,
        isAllSaved: line.state === 'saved',
        hasStalled: false,
        hasTimedOut: false,
        message: this.host.stop.reason?.message ?? '',
        results: async () => Promise.resolve({ lines: [line], unknownError, isProvisional, mayRepeat: false }),
      };
    };
    return { attempt, untilEnded };
  }

  private fileOf(attempt: Attempt, checksum = ''): SentFile {
    return { ...(JSON.parse(this.host.journal.evidenceOf(attempt).toString()) as SentFile), checksum };
  }

  /** Files with the same content go one after another, since a search could take the one for the other. */
  private async inTurn(checksum: string, work: () => Promise<FileResult>): Promise<FileResult> {
    const mine = Promise.resolve(this.lastByChecksum.get(checksum)).then(work);
    this.lastByChecksum.set(checksum, mine);
    return mine.finally(() => this.lastByChecksum.get(checksum) === mine && this.lastByChecksum.delete(checksum));
  }

  private async send(attempt: Attempt): Promise<FileResult> {
    if (this.host.stop.reason) return UNSENT;
    const sent = this.fileOf(attempt);
    try {
      sent.checksum = await checksumOfFile(sent.file.path);
    } catch (error) {
      return failedIfChanged(error);
    }
    // Caught within the turn, whose error would end the turns after it too.
    return this.inTurn(sent.checksum, async () => this.keepTrying(attempt, sent).catch(failedIfChanged));
  }

  private async keepTrying(attempt: Attempt, sent: SentFile): Promise<FileResult> {
    const { client, journal, stop } = this.host;
    for (let failures = 0, waitedMs = 0; !stop.reason; failures++) {
      let since: number | undefined;
      const answer = await upload(client, sent.object, sent, () => {
        since = client.orgTime;
        journal.mark(attempt, JSON.stringify({ checksum: sent.checksum, since } satisfies Doubt));
      }).catch((error: unknown) => {
        if (error instanceof OrgRefusal || error instanceof LostReply) return error;
        throw error;
      });
      if (typeof answer === 'string') return this.confirm(attempt, sent, answer);
      if (answer instanceof OrgRefusal) return failed(`${answer.errorCode}:${answer.reason}`);
      if (since !== undefined) return this.lookFor(attempt, sent, since);
      waitedMs += await client.backOff(failures, waitedMs, answer.message);
    }
    return UNSENT;
  }

  private async confirm(attempt: Attempt, sent: SentFile, id: string): Promise<FileResult> {
    this.host.journal.accept(attempt, longId(id));
    if (!(await this.stored.isIntact(id, sent))) return unknown('damaged', [id]);
    return { line: { state: 'saved', id: longId(id), created: true } };
  }

  /** A file goes again only once its request can no longer land. Who runs out of patience first leaves it for a resume. */
  private async lookFor(attempt: Attempt, sent: SentFile, since: number): Promise<FileResult> {
    const { client, journal, stop } = this.host;
    const isTaken = (id: string): boolean => journal.hasBatch(longId(id));
    for (let looks = 0; looks < LOOKS_WHILE_WAITING; looks++) {
      const isTooLate = client.orgTime > since + LATEST_LANDING_MS;
      const id = await this.stored.find(sent, since, isTaken);
      if (id) return this.confirm(attempt, sent, id);
      if (id === undefined) return unknown('cannotTell');
      if (isTooLate) return UNSENT;
      if (stop.reason) break;
      await sleep(client.patienceMs / LOOKS_WHILE_WAITING / 2, undefined, { signal: this.stopper.signal });
    }
    return { ...unknown('mayLand'), isProvisional: true };
  }
}
