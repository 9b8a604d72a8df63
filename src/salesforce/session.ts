import { Connection } from '@salesforce/core';
import { failingOnCutReply } from './cutReplies.js';

export type Session = {
  readonly orgId: string;
  readonly username: string;
  readonly instanceUrl: string;
  readonly apiVersion: string;
  token(): string;
  /** Replaces `expired`, or rejects with the reason why it cannot be replaced. */
  renew(expired: string): Promise<void>;
};

export function sessionOf(connection: Connection, apiVersion = connection.getApiVersion()): Session {
  const username = connection.getUsername() ?? '';
  let token = connection.accessToken ?? '';
  let renewal: Promise<void> | undefined;

  // Not `refreshAuth`: it leaves alone a token that only Bulk v1 refuses, and loops when the new one is refused too.
  const fetchToken = async (): Promise<string> => {
    const { refreshFn } = connection.getAuthInfo().getConnectionOptions();
    if (!refreshFn) throw new Error('this login is a bare access token, which cannot be renewed');
    return new Promise((resolve, reject) => {
      void refreshFn(connection, async (error, renewed) =>
        Promise.resolve(renewed ? resolve(renewed) : reject(error ?? new Error('the org gave no token'))),
      );
    });
  };

  return {
    orgId: connection.getAuthInfoFields().orgId ?? '',
    username,
    instanceUrl: connection.instanceUrl.replace(/\/+$/, ''),
    apiVersion,
    token: () => token,
    async renew(expired) {
      if (expired !== token) return;
      // Once only: the call that was cut off keeps sf's lock on the login until this process ends.
      renewal ??= failingOnCutReply(fetchToken)
        .then((renewed) => void (token = renewed))
        .finally(() => (renewal = undefined));
      await renewal;
    },
  };
}
