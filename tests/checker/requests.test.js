// Each way in which a request can be wrong gets its own refusal, and costs no query.

import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { assertGuarded, assertRefused, verdictOf } from "./expect.js";
import { CHECKER_ORIGIN, SITE_ORIGIN, startWorker, typical } from "./harness.js";

const worker = await startWorker();
after(worker.stop);
beforeEach(() => worker.resolver.reset(typical));

const check = (changes) => worker.check(typical.domain, changes);
const json = JSON.stringify({ domain: typical.domain });
const bytes = (text) => Buffer.from(text);
/** A body that is sent in chunks, and so without a Content-Length. */
const chunked = (text) => ReadableStream.from(text.match(/.{1,100}/g).map(bytes));
const preflight = (headers) => ({
  method: "OPTIONS",
  body: null,
  headers: { "access-control-request-method": "POST", "content-type": null, ...headers },
});

/** One test for each of `values`, which `change` turns into a part of the request. */
function refuses(status, error, values, change) {
  for (const value of values) {
    test(`${error}: refuses ${JSON.stringify(value).slice(0, 70)}`, async () => {
      const allowedOrigin = error === "origin" ? null : SITE_ORIGIN;
      await assertRefused(await check(change(value)), status, error, allowedOrigin);
      assert.deepEqual(worker.resolver.requests, []);
    });
  }
}

const lookAlikes = (origin) => [
  "https://other.example",
  origin.replace("https:", "http:"),
  origin.replace("//", "//www."),
  `${origin}.other.example`,
  `${origin}:8443`,
];

refuses(403, "origin", [null, "null", `${SITE_ORIGIN}/`, ...lookAlikes(SITE_ORIGIN)], (origin) => ({
  headers: { origin },
}));
refuses(403, "origin", ["a preflight from elsewhere"], () =>
  preflight({ origin: "https://other.example" }),
);
refuses(421, "host", lookAlikes(CHECKER_ORIGIN), (origin) => ({ url: `${origin}/v1/check` }));
refuses(
  404,
  "path",
  ["/", "/v2/check", "/v1/check/", "/V1/check", "//v1/check", "/v1/check?domain=example.com"],
  (path) => ({ url: CHECKER_ORIGIN + path }),
);
refuses(405, "method", ["GET", "OPTIONS"], (method) => ({ method, body: null }));
refuses(405, "method", ["PUT", "PATCH", "DELETE", "PROPFIND"], (method) => ({ method }));
refuses(405, "method", ["a preflight for PUT"], () =>
  preflight({ "access-control-request-method": "PUT" }),
);
refuses(
  415,
  "content-type",
  [
    null,
    "text/plain",
    "text/plain; application/json",
    "application/x-www-form-urlencoded",
    "application/json-seq",
    "application/json; charset=utf-16",
  ],
  (type) => ({ headers: { "content-type": type } }),
);
refuses(
  400,
  "shape",
  [
    "",
    "{}",
    "null",
    '"example.com"',
    '["example.com"]',
    '{"domain":null}',
    '{"domain":["example.com"]}',
    '{"Domain":"example.com"}',
    '{"domain":"example.com"',
    '{"domain":"example.com"}{}',
    '{"domain":"example.com","address":"ada@example.com"}',
    '{"domain":"example.com","domain":"example.net"}',
    '{"domain":"example.com","\\u0064omain":"example.com"}',
  ],
  (text) => ({ body: bytes(text) }),
);
refuses(400, "shape", ["bytes that are not UTF-8"], () => ({
  body: Buffer.from('{"domain":"\xff.com"}', "latin1"),
}));
refuses(
  422,
  "domain",
  [
    "",
    "localhost",
    "ada@example.com",
    "Example.com",
    "example.com.",
    " example.com",
    "example..com",
    "bücher.de",
    "example.com/path",
    "example.com:25",
    "example.com\u0000",
    "192.0.2.1",
    "192.0.513",
    "0xc0.0x0.0x2.0x1",
    "2001:db8::1",
    "[192.0.2.1]",
    `${"a".repeat(64)}.com`,
    `${"a.".repeat(126)}com`,
  ],
  (domain) => ({ body: bytes(JSON.stringify({ domain })) }),
);
refuses(413, "too-large", [1025, 20_000], (size) => ({ body: bytes(json.padEnd(size)) }));
refuses(413, "too-large", ["1025 bytes without a length"], () => ({
  body: chunked(json.padEnd(1025)),
}));

test("too-large: answers without waiting for the end of the body", async () => {
  const { promise: answered, resolve } = Promise.withResolvers();
  async function* unfinished() {
    yield bytes(json.padEnd(2000));
    await answered;
  }
  const response = await check({ body: ReadableStream.from(unfinished()) }).finally(resolve);
  await assertRefused(response, 413, "too-large");
});

/// Limit: A request to the checker | 1,024 bytes
test("accepts a body at the limit, with or without a length", async () => {
  for (const encode of [bytes, chunked]) {
    await verdictOf(await check({ body: encode(` ${json}`.padEnd(1024)) }));
  }
});

test("accepts the usual spellings of the content type", async () => {
  for (const type of ["application/json;charset=utf-8", 'Application/JSON; charset="UTF-8"']) {
    await verdictOf(await check({ headers: { "content-type": type } }));
  }
});

test("accepts an international domain, and one of the greatest length", async () => {
  for (const domain of ["xn--bcher-kva.de", `${"a.".repeat(125)}com`]) {
    assert.equal((await verdictOf(await worker.check(domain))).family, "no-mail");
  }
});

test("a preflight from the site allows POST with a content type, and no more", async () => {
  const response = await check(preflight({ "access-control-request-headers": "content-type, x" }));
  assert.equal(response.status, 204);
  assertGuarded(response);
  assert.equal(response.headers.get("access-control-allow-methods"), "POST");
  assert.equal(response.headers.get("access-control-allow-headers"), "content-type");
});

test("no request was logged", () => assert.deepEqual(worker.consoleLines, []));
