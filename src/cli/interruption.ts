import { messages } from '../output/messages.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGBREAK', 'SIGHUP'] as const;

export const INTERRUPTED_EXIT_CODE = 130;

export const interruptedError = (): Error => messages.createError('error.interrupted', [], [], INTERRUPTED_EXIT_CODE);

/** Replaces the handlers of `SfCommand`, which end the process with a stack trace. After `once`, a second signal kills. */
export function onInterruption(listen: 'on' | 'once', listener: () => void): void {
  for (const signal of SIGNALS) process.removeAllListeners(signal)[listen](signal, listener);
}

/** Aborted by Ctrl-C. */
export function interruption(errorFor: () => Error): AbortSignal {
  const aborter = new AbortController();
  onInterruption('once', () => aborter.abort(errorFor()));
  return aborter.signal;
}
