/** Follows one thread's exceptions, from the step that throws each to wherever it ends up. */
import type { Step } from './model';

export class Exceptions {
  /** The exception under way. Unless a `throw` statement began it, only its end tells which it is. */
  #flying: { step: Step | undefined; at: number; number: number } | undefined;
  /** By the error's number. */
  #origins = new Map<number, number>();

  isFlying(number = 0): boolean {
    return !!this.#flying && (!number || !this.#flying.number || this.#flying.number === number);
  }

  /** Without a step, it goes on after a `finally`. */
  begin(step: Step | undefined, at: number, number = 0): void {
    this.#flying = { step, at, number };
  }

  /** The program throws or rejects with it, which makes this its origin even if it has had another. */
  originate(number: number, at: number): void {
    this.#origins.set(number, at);
  }

  /** The exception under way, if there is one, turns out to be this error. */
  identify(number: number, text: number): void {
    const flying = this.#flying;
    if (!flying?.step || !number || !this.isFlying(number)) return;
    flying.number = number;
    flying.step.value = text;
    if (!this.#origins.has(number)) this.originate(number, flying.at);
  }

  end(): void {
    this.#flying = undefined;
  }

  originOf(number: number): number | undefined {
    return number ? this.#origins.get(number) : this.#flying?.at;
  }
}
