import { rowOf, type Fate } from '../data/table.js';
import type { Org } from '../org.js';
import type { Field } from '../schema/schema.js';
import { duplicateValue, RowError } from './cells.js';
import { planDeletion, type Deletion, type Link } from './deletion.js';
import { DELETED } from './prepare.js';
import { stampSaved, stampTouched } from './stamps.js';

const KEPT_MS = 15 * 86_400_000;
export const NOT_IN_BIN = new RowError('UNDELETE_FAILED', 'Entity is not in the recycle bin');

const isPromisedBack = ({ custom, name }: Field): boolean => custom || name === 'ParentId' || name === 'ReportsToId';

/** Deletes records, and keeps what it takes to bring them back. */
export class RecycleBin {
  /** By the record that was deleted, and only where that did more than delete it. */
  private readonly deletions = new Map<number, Deletion>();
  /** Oldest first. It is kept only while the bin has a limit. */
  private readonly held = new Set<number>();

  public constructor(private readonly org: Org) {}

  public delete(handle: number, hard: boolean, user?: number): RowError | undefined {
    const { database } = this.org;
    if (!database.isLive(handle)) return void this.purge(handle);
    const table = database.tableOf(handle);
    const deletion = planDeletion(database, table, rowOf(handle));
    if (deletion instanceof RowError) return deletion;
    const { doomed, cleared, lost } = deletion;
    for (const link of cleared) this.relink(link, null);
    for (const child of lost) this.purge(child);
    for (const one of doomed) {
      this.move(one, one === handle ? 'binned' : 'cascaded');
      stampSaved(this.org, one, user);
    }
    if (doomed.length > 1 || cleared.length > 0) this.deletions.set(handle, deletion);
    else this.deletions.delete(handle);
    if (hard || !table.type.undeletable) this.purge(handle);
    else this.makeRoomFor(handle);
    return undefined;
  }

  public purge(handle: number): void {
    for (const one of this.withChildren(handle)) this.move(one, 'purged');
    this.forget(handle);
  }

  public undelete(handle: number, user?: number): RowError | undefined {
    const { database, clock, settings } = this.org;
    const fate = database.fate(handle);
    const alone = fate === 'cascaded' && settings.quirks.cascadedChildUndeletesAlone;
    const isOverdue = clock.date() - Number(database.read(handle, 'LastModifiedDate')) > KEPT_MS;
    if ((fate !== 'binned' && !alone) || isOverdue) return NOT_IN_BIN;
    const needsParent = ({ field }: Link): boolean => field.required || field.onDelete === 'cascade';
    if (!alone && this.linksToDeleted(handle).some(needsParent)) return DELETED;
    const family = this.withChildren(handle);
    const clash = family.map((one) => this.clash(one)).find(Boolean);
    if (clash) return clash;

    for (const one of family) {
      this.move(one, 'live');
      stampSaved(this.org, one, user);
    }
    for (const link of family.flatMap((one) => this.linksToDeleted(one))) this.clearUntilUndeleted(link);
    for (const link of this.deletions.get(handle)?.cleared ?? []) {
      const comesBack = isPromisedBack(link.field) || settings.quirks.undeleteRestoresEveryLookup;
      if (comesBack && link.child.get(link.row, link.field) === null) this.relink(link, link.target);
    }
    this.forget(handle);
    return undefined;
  }

  public withChildren(handle: number): number[] {
    const children = this.deletions.get(handle)?.doomed.slice(1) ?? [];
    return [handle, ...children.filter((child) => this.org.database.fate(child) === 'cascaded')];
  }

  private move(handle: number, fate: Fate): void {
    const { database } = this.org;
    const table = database.tableOf(handle);
    database.storedKb += (Number(fate === 'live') - Number(database.isLive(handle))) * table.type.storageKb;
    table.setFate(rowOf(handle), fate);
  }

  private forget(handle: number): void {
    const deletion = this.deletions.get(handle);
    if (deletion) this.org.database.tableOf(handle).journal?.push(() => this.deletions.set(handle, deletion));
    this.deletions.delete(handle);
    this.held.delete(handle);
  }

  private makeRoomFor(handle: number): void {
    const { recycleBinRecords } = this.org.settings.allowances;
    if (recycleBinRecords === undefined) return;
    for (const oldest of this.held.add(handle)) {
      if (this.held.size <= recycleBinRecords) return;
      if (this.org.database.isLive(oldest)) this.held.delete(oldest);
      else this.purge(oldest);
    }
  }

  private relink({ child, field, row }: Link, target: number | null): void {
    child.set(row, field, target);
    stampTouched(this.org, child.handle(row));
  }

  private clearUntilUndeleted(link: Link): void {
    this.relink(link, null);
    const deletion = this.deletions.get(link.target) ?? { doomed: [link.target], cleared: [], lost: [] };
    deletion.cleared.push(link);
    this.deletions.set(link.target, deletion);
  }

  private linksToDeleted(handle: number): Link[] {
    const { database } = this.org;
    const [child, row] = [database.tableOf(handle), rowOf(handle)];
    return child.fields.flatMap((field) => {
      const target = field.type === 'reference' && field.createable ? child.stored(row, field) : null;
      return typeof target === 'number' && !database.isLive(target) ? [{ child, field, row, target }] : [];
    });
  }

  /** Another record may have taken a unique value meanwhile. */
  private clash(handle: number): RowError | undefined {
    const { database } = this.org;
    const table = database.tableOf(handle);
    for (const field of table.fields.filter(({ unique }) => unique)) {
      const [other] = table.matching(field, table.get(rowOf(handle), field));
      if (other !== undefined) return duplicateValue(field, database.idOf(table.handle(other)));
    }
    return undefined;
  }
}
