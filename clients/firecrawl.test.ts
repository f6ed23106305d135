// Firecrawl's own SDK and MCP server, against bin/weft and a site on loopback.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { after, describe, test } from "node:test";
import { type Document, Firecrawl } from "@mendable/firecrawl-js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

// The SDK would send its requests to a proxy that the environment names.
process.env.no_proxy = process.env.NO_PROXY = "*";

async function listen(handler: RequestListener): Promise<string> {
  const server = createServer(handler).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function page(title: string, ...links: string[]): string {
  const menu = links.map((link) => `<a href="${link}">${link}</a>`).join(" ");
  return `<html lang="en"><title>${title}</title><nav>${menu}</nav><main><h1>${title}</h1>
    <p>All that is known about ${title} stands in <b>this</b> paragraph. <img src="/map.png" alt="A map"></p></main>`;
}

const pages: Record<string, string> = {
  "/docs/": page("Docs", "tides", "waves", "secret", "lost", "/about"),
  "/docs/tides": page("Tides"),
  "/docs/waves": page("Waves"),
  "/docs/winds": page("Winds"),
  "/about": page("About"),
};
const site: string = await listen(({ url = "" }, response) => {
  const send = (type: string, body: string) => response.writeHead(200, { "Content-Type": type }).end(body);
  if (url === "/robots.txt") send("text/plain", "User-agent: *\nDisallow: /docs/secret");
  else if (url === "/sitemap.xml") send("text/xml", `<urlset><url><loc>${site}/docs/winds</loc></url></urlset>`);
  else if (url === "/old") response.writeHead(301, { Location: "/docs/tides" }).end();
  else if (url.startsWith("/endless/")) send("text/html", page(url, `${Number(url.split("/")[2]) + 1}`));
  else if (pages[url]) send("text/html", pages[url]);
  else response.writeHead(404).end();
});

const folder = await mkdtemp(join(tmpdir(), "weft-clients-"));
await writeFile(join(folder, "weft.yaml"), "defaults: {delay: 0, allow_private: true}");
const apiKey = "a-key-for-this-test";
const weft = spawn(join(import.meta.dirname, "../bin/weft"), ["serve", "--api", "--port", "0"], {
  cwd: folder,
  env: { WEFT_API_KEY: apiKey },
  stdio: ["ignore", "pipe", "inherit"],
});
after(async () => {
  weft.kill("SIGINT");
  await once(weft, "exit");
  await rm(folder, { recursive: true });
});
const [apiUrl] = (await once(createInterface(weft.stdout), "line")) as [string];

const paths = (urls: (string | undefined)[]) => urls.map((url) => url?.replace(site, "")).sort();
const sources = (documents: Document[]) => paths(documents.map((d) => d.metadata?.sourceURL));
const crawled = ["/docs/", "/docs/lost", "/docs/tides", "/docs/waves", "/docs/winds"];

describe("firecrawl-js", { concurrency: true, timeout: 60_000 }, () => {
  const firecrawl = new Firecrawl({ apiKey, apiUrl });

  test("scrapes", async () => {
    const d = await firecrawl.scrape(`${site}/old`, { formats: ["markdown", "html", "rawHtml", { type: "images" }] });
    assert.match(d.markdown ?? "", /about Tides stands in \*\*this\*\* paragraph/);
    assert.match(d.html ?? "", /<p>All that is known/);
    assert.equal(d.rawHtml, pages["/docs/tides"]);
    assert.deepEqual(d.images, [`${site}/map.png`]);
    const { sourceURL, url, title, statusCode } = d.metadata ?? {};
    assert.deepEqual([sourceURL, url, title, statusCode], [`${site}/old`, `${site}/docs/tides`, "Tides", 200]);
  });

  test("is told what weft refuses", async () => {
    await assert.rejects(firecrawl.scrape(site, { formats: ["screenshot"] }), { status: 400, message: /screenshot/ });
    await assert.rejects(firecrawl.search("tides"), { status: 404, message: /search/ });
    await assert.rejects(new Firecrawl({ apiKey: "wrong", apiUrl }).getCreditUsage(), { status: 401 });
    assert.ok((await firecrawl.getCreditUsage()).remainingCredits > 0);
  });

  test("maps", async () => {
    const { links } = await firecrawl.map(`${site}/docs/`, { search: "/docs/w" });
    assert.deepEqual(paths(links.map((link) => link.url)), ["/docs/waves", "/docs/winds"]);
  });

  test("crawls", async () => {
    const job = await firecrawl.crawl(`${site}/docs/`, { pollInterval: 1 });
    assert.equal(job.status, "completed");
    assert.deepEqual(sources(job.data), crawled);
    assert.deepEqual(paths((await firecrawl.getCrawlErrors(job.id)).robotsBlocked), ["/docs/secret"]);
  });

  test("batches, with a webhook", async () => {
    const events: string[] = [];
    const ended = Promise.withResolvers<void>();
    const webhook = await listen(async (request, response) => {
      const { type } = (await json(request)) as { type: string };
      events.push(type);
      response.end();
      if (type === "batch_scrape.completed") ended.resolve();
    });
    const job = await firecrawl.batchScrape([`${site}/old`, `${site}/about`], { webhook, pollInterval: 1 });
    assert.deepEqual(sources(job.data), ["/about", "/old"]);
    await ended.promise;
    assert.deepEqual(
      events,
      ["started", "page", "page", "completed"].map((event) => `batch_scrape.${event}`),
    );
  });

  test("watches", async () => {
    const watcher = firecrawl.watcher((await firecrawl.startCrawl(`${site}/docs/`)).id);
    const documents: Document[] = [];
    watcher.on("document", (d: Document) => documents.push(d));
    const [[end]] = await Promise.all([once(watcher, "done"), watcher.start()]);
    assert.equal(end.status, "completed");
    assert.deepEqual(sources(documents), crawled);
  });

  test("cancels", async () => {
    const { id } = await firecrawl.startCrawl(`${site}/endless/1`, { delay: 0.1, crawlEntireDomain: true });
    assert.ok((await firecrawl.getActiveCrawls()).crawls.some((crawl) => crawl.id === id));
    assert.ok(await firecrawl.cancelCrawl(id));
    assert.equal((await firecrawl.getCrawlStatus(id)).status, "cancelled");
  });
});

test("firecrawl-mcp scrapes and crawls", { timeout: 60_000 }, async (t) => {
  const mcp = new Client({ name: "weft-test", version: "1" });
  t.after(() => mcp.close());
  // With FIRECRAWL_API_URL and without CLOUD_SERVICE it calls no other address. The folder has no .env to say otherwise.
  await mcp.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [join(import.meta.dirname, "node_modules/firecrawl-mcp/dist/index.js")],
      cwd: folder,
      env: { FIRECRAWL_API_URL: apiUrl, FIRECRAWL_API_KEY: apiKey },
    }),
  );
  async function call<T>(name: string, url: string): Promise<T> {
    const result = await mcp.callTool({ name, arguments: { url } });
    assert.ok(!result.isError, JSON.stringify(result.content));
    return result.structuredContent as T;
  }
  assert.match((await call<Document>("firecrawl_scrape", `${site}/about`)).markdown ?? "", /known about About/);
  assert.deepEqual(sources((await call<{ data: Document[] }>("firecrawl_crawl", `${site}/docs/`)).data), crawled);
});
