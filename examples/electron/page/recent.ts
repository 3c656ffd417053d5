const KEPT = 120;

/** The mean of the latest values. */
export class RecentMean {
  #values: number[] = [];

  add(...values: number[]): void {
    this.#values = [...this.#values, ...values].slice(-KEPT);
  }

  /** As text, or a dash while there are none. */
  format(digits: number, unit: string): string {
    if (this.#values.length === 0) return '–';
    const mean = this.#values.reduce((sum, value) => sum + value) / this.#values.length;
    return `${mean.toFixed(digits)}${unit}`;
  }
}
