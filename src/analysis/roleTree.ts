import { shortId } from '../model/ids.js';
import type { Role } from '../salesforce/sharing.js';

/** An org's role hierarchy. The top is level 1. */
export class RoleTree {
  public readonly depth: number;
  private readonly roles: Map<string, Role>;

  public constructor(roles: Role[]) {
    this.roles = new Map(roles.map((role) => [shortId(role.Id), role]));
    this.depth = roles.reduce((deepest, role) => Math.max(deepest, this.levelOf(role)), 0);
  }

  public roleOf(id: string): { name: string; level: number } | undefined {
    const role = this.roles.get(shortId(id));
    return role && { name: role.Name, level: this.levelOf(role) };
  }

  private levelOf(role: Role | undefined): number {
    return role ? 1 + this.levelOf(this.roles.get(shortId(role.ParentRoleId ?? ''))) : 0;
  }
}
