import { basename } from 'node:path';
import { isAboutLoad } from '../analysis/refusal.js';
import { DraftStep, type Inference, sampleColumns } from '../draft/draftStep.js';
import type { Draft } from '../draft/draftSteps.js';
import { matchColumns } from '../draft/inferColumns.js';
import type { PlanTarget } from '../draft/writePlan.js';
import { openStepFile } from '../mapping/columns/openStepFile.js';
import type { StepDraft } from '../model/plan.js';
import { printable } from '../model/text.js';
import { stepWithDefaults } from '../plan/planFile.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { ObjectDescribe } from '../salesforce/describe.js';
import { messages } from './messages.js';

/** `settings` hold for every step, and are never overruled. */
export type Surroundings = {
  org: ConnectedOrg;
  source?: ConnectedOrg;
  settings: Partial<StepDraft>;
  target: PlanTarget;
};

/** `checkOrder` is given the steps as they would load, and throws if the other tool's order is lost. */
export type ConvertedSteps = { draft: Draft; checkOrder?: (steps: DraftStep[]) => void };

/** The work on one file of another tool. It gathers all that is refused, so that the user hears of it at once. */
export class Conversion {
  public readonly differences: Inference[] = [];
  private readonly refusals = new Set<string>();

  public constructor(
    public readonly path: string,
    public readonly given: Surroundings,
  ) {}

  /** `place` is where in the file, as in objects[3].deleteOldData. */
  public refuse(place: string, key: string, ...tokens: string[]): void {
    this.refusals.add(`  ${printable(`${place}: ${messages.getMessage(`refuse.${key}`, tokens)}`)}`);
  }

  /** Tells of a difference in one step, or in the whole. A key that starts with "look." marks data that is left out. */
  public tell(step: string | undefined, key: string, ...tokens: string[]): void {
    const [about, text] = [step ?? basename(this.path), printable(messages.getMessage(key, tokens))];
    if (!this.differences.some((each) => each.step === about && each.text === text))
      this.differences.push({ step: about, text, needsLook: key.startsWith('look.') });
  }

  public tellOf(names: string[], step: string | undefined, key: string): void {
    if (names.length > 0) this.tell(step, key, [...new Set(names)].join(', '));
  }

  /** Turns what stops `work` into one more refusal. */
  public async attempt<T>(place: string, work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!isAboutLoad(error)) throw error;
      this.refuse(place, 'because', error.message);
      return undefined;
    }
  }

  public stopIfRefused(): void {
    if (this.refusals.size > 0)
      throw messages.createError('error.notConvertible', [this.path, [...this.refusals].join('\n')]);
  }

  public nothingToLoad(): Error {
    return messages.createError('error.nothingToLoad', [this.path]);
  }

  public async open(own: StepDraft, object: ObjectDescribe): Promise<DraftStep> {
    const { org, settings } = this.given;
    const step = {
      ...own,
      ...settings,
      columns: { ...own.columns, ...settings.columns },
      constants: (own.constants ?? settings.constants) && { ...own.constants, ...settings.constants },
    };
    const file = await openStepFile(stepWithDefaults(step, process.cwd()), step.file, org.schema);
    const draft = new DraftStep(step, object, file, await sampleColumns(file));
    await matchColumns(draft, org.schema);
    return draft;
  }
}

/** An object's first step has its name, and later ones a number too. */
export function stepName(object: string, earlier: Array<{ object: { name: string } }>): string {
  const before = earlier.filter((each) => each.object.name === object).length;
  return before === 0 ? object : `${object}-${before + 1}`;
}
