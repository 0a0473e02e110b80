// What leaves the Worker, and what it makes of a resolver that misbehaves.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import dnsPacket from "dns-packet";
import { Response } from "miniflare";
import { assertRefused, verdictOf } from "./expect.js";
import { modulesBehind, startWorker, typical } from "./harness.js";
import { wireResponse } from "./resolver.js";

const RESOLVER = "https://cloudflare-dns.com/dns-query";
const { domain } = typical;

const worker = await startWorker();
const { resolver } = worker;
after(worker.stop);

function assertOnlyTheResolverWasAsked() {
  const targets = new Set(resolver.requests.map(({ method, url }) => `${method} ${url}`));
  assert.deepEqual([...targets], [`POST ${RESOLVER}`]);
}

const withCode = (code) => (message) => ({ ...message, flags: (message.flags & ~15) | code });
const asking = (change) => (message) => ({
  ...message,
  questions: [{ ...message.questions[0], ...change }],
});
const padded = (message, size) => Buffer.concat([dnsPacket.encode(message)], size);
const redirect = (status) => () =>
  new Response(null, { status, headers: { location: "https://other.example/dns-query" } });
const endless = (start) => new ReadableStream({ start: (stream) => stream.enqueue(start) });

function aliasLoop(message) {
  const { name } = message.questions[0];
  const answers = [
    { name, type: "CNAME", data: "loop.example" },
    { name: "loop.example", type: "CNAME", data: name },
  ];
  return { ...withCode(0)(message), answers };
}

const faults = [
  ["timeout", "no answer", () => new Promise(() => {})],
  ["timeout", "a body that stalls", () => wireResponse(endless(Buffer.alloc(4)))],
  ["redirect", "302", redirect(302)],
  ["redirect", "307", redirect(307)],
  ["server-failure", "SERVFAIL", withCode(2)],
  ["server-failure", "REFUSED", withCode(5)],
  ["server-failure", "HTTP 503", (m) => wireResponse(dnsPacket.encode(m), { status: 503 })],
  ["truncated", "the TC bit", (m) => ({ ...m, flags: m.flags | dnsPacket.TRUNCATED_RESPONSE })],
  ["oversized", "a byte too many", (m) => wireResponse(padded(m, 32 * 1024 + 1))],
  ["oversized", "a body without end", (m) => wireResponse(endless(padded(m, 70_000)))],
  ["mismatched", "another name", asking({ name: "other.example" })],
  ["mismatched", "another type", asking({ type: "AAAA" })],
  ["mismatched", "another id", (m) => ({ ...m, id: m.id ^ 1 })],
  ["malformed", "half a message", (m) => wireResponse(dnsPacket.encode(m).subarray(0, 20))],
  ["malformed", "another content type", (m) => new Response(dnsPacket.encode(m))],
  ["cname-loop", "two aliases of each other", aliasLoop],
];

for (const [fault, what, tamper] of faults) {
  test(`resolver-${fault}: ${what}`, async () => {
    resolver.reset({ ...typical, tamper });
    const status = fault === "timeout" ? 504 : 502;
    await assertRefused(await worker.check(domain), status, `resolver-${fault}`);
    assertOnlyTheResolverWasAsked();
  });
}

/// Limit: A wave of the checker's questions | 3 s
test("a wave may take three seconds", { skip: !process.env.SLOW_TESTS }, async () => {
  resolver.reset({ ...typical, delay: 2700 });
  assert.equal((await worker.check(domain)).status, 200);
  resolver.reset({ ...typical, delay: 3300 });
  await assertRefused(await worker.check(domain), 504, "resolver-timeout");
});

test("resolver-unreachable: the connection fails", async (t) => {
  // Miniflare turns a failure of the fake resolver into HTTP 500, so `fetch` itself fails here.
  const modules = modulesBehind(`
    globalThis.fetch = async () => { throw new Error("Network connection lost."); };
    export default Checker;`);
  const cutOff = await startWorker({ modules });
  t.after(cutOff.stop);
  await assertRefused(await cutOff.check(domain), 502, "resolver-unreachable");
  assert.deepEqual(cutOff.consoleLines, []);
});

test("a failed MX look-up is not taken for a domain without mail", async () => {
  resolver.reset({ tamper: (m) => (m.questions[0].type === "MX" ? withCode(2)(m) : m) });
  await assertRefused(await worker.check(domain), 502, "resolver-server-failure");
});

test("a failed look-up that cannot change the verdict does not prevent it", async () => {
  const tamper = (m) => (m.questions[0].type === "TXT" ? withCode(2)(m) : m);
  resolver.reset({ ...typical, tamper });
  assert.equal((await verdictOf(await worker.check(domain))).family, "google");
});

test("the resolver gets the question in the body, and nothing about the visitor", async () => {
  resolver.reset(typical);
  const visitor = ["cookie", "authorization", "user-agent", "referer", "x-forwarded-for"];
  const headers = Object.fromEntries(visitor.map((name) => [name, "203.0.113.7"]));
  await verdictOf(await worker.check(domain, { headers }));
  assertOnlyTheResolverWasAsked();
  for (const { headers, question } of resolver.requests) {
    assert.equal(headers["content-type"], "application/dns-message");
    assert.doesNotMatch(JSON.stringify(headers), /203\.0\.113\.7|typical-company/);
    assert.ok(["MX", "TXT", "CNAME", "SRV"].includes(question.type));
  }
});

test("a host that DNS names is neither contacted nor repeated", async () => {
  const records = [
    { name: domain, type: "MX", data: "10 named-by-dns.example." },
    { name: `autodiscover.${domain}`, type: "CNAME", data: "named-by-dns.example." },
    { name: `_imaps._tcp.${domain}`, type: "SRV", data: "0 1 993 named-by-dns.example." },
  ];
  resolver.reset({ records });
  const response = await worker.check(domain);
  const verdict = await verdictOf(response);
  assert.equal(verdict.family, "standards");
  assert.doesNotMatch(JSON.stringify([verdict, ...response.headers]), /named-by|typical-company/);
  assertOnlyTheResolverWasAsked();
});

test("nothing is remembered from one check to the next", async () => {
  resolver.reset(typical);
  assert.equal((await verdictOf(await worker.check(domain))).family, "google");
  resolver.reset();
  assert.equal((await verdictOf(await worker.check(domain))).family, "no-mail");
});

test("no check was logged", () => assert.deepEqual(worker.consoleLines, []));
