const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGBREAK', 'SIGHUP'] as const;

export const INTERRUPTED_EXIT_CODE = 130;

/** Replaces the handlers of `SfCommand`, which end the process without a word. After `once`, a second signal kills. */
export function onInterruption(listen: 'on' | 'once', listener: () => void): void {
  for (const signal of SIGNALS) process.removeAllListeners(signal)[listen](signal, listener);
}

/** Rejects on Ctrl-C. */
export const interruption = async (errorFor: () => Error): Promise<never> =>
  new Promise((_resolve, reject) => onInterruption('once', () => reject(errorFor())));
