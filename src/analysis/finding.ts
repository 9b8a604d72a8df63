import { Messages } from '@salesforce/core';
import { count } from '../model/text.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'findings');

/** From the gravest: rows will fail; the load will be slow or risky; worth knowing. */
export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = 'error' | 'warning' | 'info';

/** A parent or an owner. `inOrg` is null where the org's count is unknown. */
export type Heavy = { name: string; id?: string; rows: number; added: number; inOrg: number | null };

export type Finding = {
  /** Stable, for scripts. docs/findings.md lists them. */
  code: string;
  severity: Severity;
  step?: string;
  title: string;
  /** The figures behind the title. Null is unknown. */
  evidence: Record<string, number | string | null>;
  details: string[];
  heaviest?: Heavy[];
  /** The time that it adds to the load, where the schedule or an earlier run shows it. */
  costSeconds?: number;
  action: string;
};

type Tokens = Array<string | number>;

/** A text of messages/findings.md, with its numbers written for reading. */
export const say = (key: string, ...tokens: Tokens): string =>
  messages.getMessage(
    key,
    tokens.map((token) => (typeof token === 'number' ? count(token) : token)),
  );

/** The title is the message named `code`, and the action, unless given, is `<code>.action`. */
export const finding = (
  code: string,
  severity: Severity,
  tokens: Tokens,
  more: Partial<Finding> & Pick<Finding, 'evidence'>,
): Finding => ({
  code,
  severity,
  title: say(code, ...tokens),
  details: [],
  ...more,
  action: more.action ?? say(`${code}.action`),
});

export const isAtLeast = (severity: Severity, least: Severity): boolean =>
  SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(least);

/** By severity, then by cost in time, then by the rows concerned. */
export const byWeight = (findings: Finding[]): Finding[] =>
  findings.toSorted(
    (one, other) =>
      SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity) ||
      (other.costSeconds ?? 0) - (one.costSeconds ?? 0) ||
      Number(other.evidence.rows ?? 0) - Number(one.evidence.rows ?? 0),
  );

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

export const MOST_LISTED = 5;

export const listed = (items: string[], total = items.length): string =>
  items.slice(0, MOST_LISTED).join(', ') + (total > MOST_LISTED ? ` ${say('andMore', total - MOST_LISTED)}` : '');
