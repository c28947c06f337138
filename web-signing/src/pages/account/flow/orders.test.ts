import { expect, test } from "vitest";
import { dateAndTime } from "../../../format/time";
import { stopLoss } from "../../../mandate/mandate.fixture";
import { difference, termsOf } from "./orders";

test("a summary is parted into its terms, which end in local time, and its rule", () => {
  const summary =
    "Sell 5 MEME at $25000.12345, until 2026-04-09 11:30 UTC. The stop fires late. It never sells low.";
  expect(termsOf(stopLoss({ summary }))).toEqual({
    terms: `Sell 5 MEME at $25,000.12345, until ${dateAndTime("2026-04-09T11:30:00Z")}.`,
    rule: "The stop fires late. It never sells low.",
  });
});

test("the difference between two terms leaves no changed word out", () => {
  expect(difference("buy $9 daily up to $5 in all", "buy $5 daily up to $9 in all")).toEqual([
    "buy ",
    "$9 daily up to $5 ",
    "in all",
  ]);
  expect(difference("buy it now", "buy it it now")).toEqual(["buy it ", "", "now"]);
});
