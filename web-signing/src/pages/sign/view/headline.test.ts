import { expect, test } from "vitest";
import { signingAt } from "../flow/server.fixture";
import { headlineOf } from "./headline";

test.each(["queued", "signing"] as const)(
  "a request that is %s under a grant is not called approved, nor an embedded wallet's",
  (status) => {
    const signing = { ...signingAt(1, status), embedded: true, is_permitted: true };
    const { title, detail } = headlineOf(signing, { phase: "idle" }, false);

    expect(title).toBe("Going ahead under your grant");
    expect(detail).not.toContain("embedded");
  },
);
