// Drives the built page from its file, in the Chromium that is on PATH or in CHROMIUM.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { after, afterEach, beforeEach, test } from "node:test";
import { chromium } from "playwright-core";

const ORDER = "26122521594451207424";
const MISTYPED = "2612 2521 5944 5120 7442";
const MARKUP = "<img src=x onerror=alert(1)>";

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
});
after(() => browser.close());

const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"] });
const problems = [];
page.on("pageerror", (error) => problems.push(error));
page.on("console", (message) => problems.push(message.text()));
page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));

beforeEach(async () => {
  await page.goto(new URL("../desk.html", import.meta.url).href);
  await page.waitForSelector("#formats button");
});
afterEach(() => assert.deepEqual(problems.splice(0), []));

const texts = (selector) => page.locator(selector).allTextContents();
const text = (selector) => page.textContent(selector);
const focused = () => page.evaluate(() => document.activeElement.id || document.activeElement.textContent);
const copied = async () => {
  await page.waitForSelector("#copied:not(:empty)");
  return page.evaluate(() => navigator.clipboard.readText());
};
const load = (settings) =>
  page.setInputFiles("#settings", { name: "own.toml", mimeType: "", buffer: Buffer.from(settings) });

test("a typed number has a label and a colour for each part", async () => {
  await page.fill("#text", " #2612 2521 5944 5120 7424\n");
  assert.deepEqual(await texts("#results .number mark"), ["261225", "21", "59445120742", "4"]);
  assert.equal((await texts("#results dd"))[1], "buyer id ends in 21");
  const colors = await page.$$eval("#results .number mark", (marks) =>
    marks.map((mark) => getComputedStyle(mark).color),
  );
  assert.equal(new Set(colors).size, 4);
});

test("a message gives its numbers and its mistakes, in order", async () => {
  await page.fill("#text", `你好，订单${MISTYPED}没到。\nCall 555 0100 about ${ORDER}-r1, or ${ORDER}.`);
  assert.deepEqual(await texts("#results h3"), ["Not valid", "Valid: refunds", "Valid: orders"]);
  assert.deepEqual(await texts("#results .number"), [MISTYPED, `${ORDER}-R1`, ORDER]);
  assert.equal(await text("#summary"), "2 valid numbers, 1 mistake");
});

test("Tab and Enter copy the number as printed", async () => {
  await page.fill("#text", "2612 2521 5944 5120 7424");
  await page.keyboard.press("Tab");
  assert.equal(await focused(), "Copy");
  await page.keyboard.press("Enter");
  assert.equal(await copied(), ORDER);
  await page.dblclick("#results .number mark");
  assert.equal(await page.evaluate(() => getSelection().toString().trim()), ORDER);
});

for (const [message, marked, offered] of [
  [`555 0100\n${MISTYPED}`, MISTYPED, ORDER],
  [`555 2612 ${MISTYPED}`, MISTYPED, ORDER],
  ["refund 26122521594451207442-R1, please", "26122521594451207442-R1", `${ORDER}-R1`],
  ["where is 2612252159445120724? It is late", "2612252159445120724", undefined],
]) {
  test(`the mistake in ${JSON.stringify(message)} has its card`, async () => {
    await page.fill("#text", message);
    assert.deepEqual(await texts("#results .mistake .number"), [marked]);
    assert.equal((await texts(".choices button")).find((number) => number === offered), offered);
  });
}

test("a slip after a Cyrillic prefix has its card", async () => {
  await load("formats.orders.template = 'ЗК-{counter:6}{check}'");
  await page.waitForSelector("#formats li:only-child");
  await page.fill("#text", "Где заказ ЗК-0005274?");
  assert.ok((await texts(".choices button")).includes("ЗК-0005724"));
});

test("phone numbers and mail headers have no card", async () => {
  for (const message of [
    "261 225 2159 445 120 7442",
    "2612252159\n4451207442",
    "Message-ID: <26122521594451207442.7@mail.example>",
  ]) {
    await page.fill("#text", message);
    assert.deepEqual(await texts("#results article"), [], message);
  }
});

test("a number that is quoted again has one card", async () => {
  await page.fill("#text", `x${ORDER}\n> ${ORDER}\n> > about ${MISTYPED} or ${ORDER}, I mean ${MISTYPED}`);
  assert.deepEqual(await texts("#results h3"), ["Valid: orders", "Not valid"]);
});

test("the page says which settings are in use", async () => {
  assert.match(await text("#settings-name"), /built-in/);
  for (const name of ["first", "edited"]) {
    await load(`formats.${name}.template = 'A{counter:5}'`);
    await page.waitForSelector(`#formats li:has-text("${name}")`);
    assert.match(await text("#settings-name"), /own.toml/);
    assert.equal(await page.inputValue("#settings"), "");
  }
  await load(Buffer.from("formats.a.template = '\xc7\xca-{counter:5}'", "latin1"));
  await page.waitForSelector("#settings-error:has-text('not UTF-8')");
  assert.match(await text("#formats li"), /edited/);

  await page.goto("about:blank");
  await page.goBack();
  await page.waitForSelector("#formats button");
  const isBuiltIn = (await texts("#formats li")).length === 3;
  assert.match(await text("#settings-name"), isBuiltIn ? /built-in/ : /own.toml/);
});

test("a doubtful find says so, and offers the other readings", async () => {
  await load("formats.gala.template = 'GALA-{counter:5}'");
  await page.waitForSelector("#formats li:only-child");
  await page.fill("#text", "GALA-0007 2 tickets");
  assert.deepEqual(await texts("#results h3"), ["Valid, but not certain: gala"]);
  assert.deepEqual(await texts(".choices button"), ["GALA-00007"]);
});

test("a mistake is marked and named", async () => {
  await page.fill("#text", "ＩＮＶ-2026-X0471109");
  assert.match(await text("#results .note"), /the nearest is invoices/);
  assert.deepEqual(await texts("#results mark"), ["X"]);
});

test("the keyboard alone corrects a number and reaches every control", async () => {
  await page.waitForSelector("#text:focus");
  await page.keyboard.type(MISTYPED);
  assert.match(await text("#results .note"), /check digit/);
  const suggestions = await texts("#results button");
  assert.ok(suggestions.includes(ORDER));
  for (let i = 0; i <= suggestions.indexOf(ORDER); i += 1) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await copied(), ORDER);
  assert.deepEqual(await texts(".choices button:focus mark"), ["24"]);
  assert.deepEqual([await page.inputValue("#text"), await text("#results h3")], [MISTYPED, "Not valid"]);

  const examples = await texts("#formats button");
  const controls = ["settings", "template", "zone", "workers", "per-second", await text("summary")];
  for (const control of [...suggestions.slice(suggestions.indexOf(ORDER) + 1), ...examples, ...controls]) {
    await page.keyboard.press("Tab");
    assert.equal(await focused(), control);
  }
});

test("a settings file replaces the formats, unless it is wrong", async () => {
  await load("[formats.a]\ntemplate = '{serial}'\nkey = 'c0ffee'");
  await page.waitForSelector("#settings-error:not(:empty)");
  assert.match(await text("#settings-error"), /^own.toml: line 3: unknown field `key`/);
  assert.equal((await texts("#formats li")).length, 3);

  await page.fill("#text", "h 000042");
  await load("\ufeff[formats.hidden]\r\ntemplate = 'H{counter:6,scrambled}'\r\n");
  await page.waitForSelector("text=Valid: hidden");
  assert.equal(await text("#settings-error"), "");
});

test("a template shows its sample, length, capacity and gateways", async () => {
  await page.fill("#template", "{date:%y%m%d}-{serial}");
  await page.fill("#workers", "100");
  assert.match(await text("#trial .note"), /both workers and ids a second/);
  await page.fill("#per-second", "10,000");
  const [length, capacity, , , fits, misfits] = await texts("#trial .facts > dd");
  assert.match(await text("#trial .number"), /^261225-\d{11}$/);
  assert.deepEqual([length, capacity], ["18 characters", "10000 a second for each of 100 workers"]);
  assert.match(fits, /Stripe/);
  assert.match(misfits, /Alipay does not allow '-'/);

  await page.fill("#template", "{date}-{counter:4}");
  assert.equal((await texts("#trial .facts > dd"))[1], "9,999 a day");

  await page.fill("#template", "订单{serail}");
  assert.deepEqual(await texts("#trial mark"), ["{serail}"]);
  await page.fill("#template", "{uuid}");
  assert.equal(await text("#trial h3"), "Sample");
});

test("markup in a message, a template or a settings file stays text", async () => {
  await load(`[formats."${MARKUP}"]\ntemplate = '${MARKUP}{counter:3}'`);
  await page.waitForSelector("#formats li:only-child");
  await page.fill("#text", `${MARKUP}042`);
  await page.fill("#template", `${MARKUP}{counter:3}`);
  assert.equal(await text("#results h3"), `Valid: ${MARKUP}`);
  assert.ok((await text("#trial .number")).startsWith(MARKUP));
  assert.equal(await page.locator("img").count(), 0);
});

test("a long text is cut, and a huge one refused", async () => {
  await page.fill("#text", Array.from({ length: 60 }, (_, n) => `${ORDER}-R${n + 1}`).join(" and "));
  assert.equal(await text("#summary"), "50 valid numbers, and more that are not shown");
  await page.fill("#text", "7".repeat(100_001));
  assert.match(await text("#results .note"), /over 100 kB/);
});
