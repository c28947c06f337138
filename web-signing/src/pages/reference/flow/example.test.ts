import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { curlCommand, withNewId } from "./example";

test("a shell hands curl the body unchanged, and expands only the key", () => {
  const body = { command: 'send $25 of Bob\'s `MEME` to "rent" \\ $(date)!\nnow' };
  const command = curlCommand("http://[::1]:8080/v1/tools/a", body);

  const printed = execFileSync("sh", ["-c", `curl() { printf '%s\\0' "$@"; }\n${command}`], {
    env: { PATH: process.env.PATH, COUNTERSIGN_API_KEY: "key" },
    encoding: "utf8",
  });

  const [url, , authorization, , , , data] = printed.split("\0");
  expect([url, authorization]).toEqual(["http://[::1]:8080/v1/tools/a", "Authorization: Bearer key"]);
  expect(JSON.parse(data)).toEqual(body);
});

test("no two examples share a request id", () => {
  const body = { command: "buy", client_request_id: "fixed" };

  const [first, second] = [withNewId(body), withNewId(body)];

  expect(first.command).toBe("buy");
  expect(first.client_request_id).not.toBe(second.client_request_id);
});
