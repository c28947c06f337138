import { Sandbox } from "./sandbox.js";

/** Of each kind. Each slows the start and lengthens the Sandbox Wallet's list, so there are few to spare. */
const CUSTOMERS = 50;
/** A `customer` and a `stranger`. */
const MOST_TAKEN_BY_A_TEST = 2;

/** The sandbox that one worker's tests share. It is replaced when its customers run out. */
export class SharedSandbox {
  #sandbox;
  #manifest;

  /** Its sandbox.json, from which tests remove the customers that they take. */
  async manifest() {
    const hasEnough = (customers) => customers.length >= MOST_TAKEN_BY_A_TEST;
    if (!this.#manifest || !Object.values(this.#manifest.customers).every(hasEnough)) {
      await this.stop();
      this.#sandbox = new Sandbox(["dev", "--port", "0", "--customers", String(CUSTOMERS)]);
      this.#manifest = await this.#sandbox.ready();
    }
    return this.#manifest;
  }

  async stop() {
    await this.#sandbox?.stop();
  }
}
