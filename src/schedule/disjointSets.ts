/** Union-find over the numbers below `size`. A set is named by its smallest member. */
export class DisjointSets {
  private readonly parents: Uint32Array;

  public constructor(size: number) {
    this.parents = new Uint32Array(size).map((_, member) => member);
  }

  public find(member: number): number {
    const { parents } = this;
    while (parents[member] !== member) {
      parents[member] = parents[parents[member]];
      member = parents[member];
    }
    return member;
  }

  public join(one: number, other: number): void {
    const [first, second] = [this.find(one), this.find(other)];
    this.parents[Math.max(first, second)] = Math.min(first, second);
  }
}
