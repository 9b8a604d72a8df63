const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGBREAK', 'SIGHUP'] as const;

export const INTERRUPTED_EXIT_CODE = 130;

/** Rejects on Ctrl-C. It replaces the handlers of `SfCommand`, which end the process without a word. */
export const interruption = async (errorFor: () => Error): Promise<never> =>
  new Promise((_resolve, reject) => {
    for (const signal of SIGNALS) process.removeAllListeners(signal).once(signal, () => reject(errorFor()));
  });
