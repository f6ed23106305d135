package main

import (
	"fmt"
	"net/http"
	"os"
	"testing"
)

func TestALookThatFindsNoSitemap(t *testing.T) {
	for name, status := range map[string]int{"missing": 404, "forbidden": 403, "error": 500, "page": 200, "redirect": 302} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.page("@a/docs/one", "One")
			p.page("@a/docs/two", "Two")
			p.serve("@a/sitemap.xml", status, `<!doctype html><a href="/docs/three">Home</a>`, "Location", "/")
			_, summary := p.weft(0, "crawl @a/docs/one @a/docs/two --delay 0 --max-pages 2")
			wantText(t, summary, "2 pages", "!sitemap", "!pending", "!refused", "!max_pages")
			p.wantAsked("@a/docs/one", "@a/docs/two", "@a/sitemap.xml")
			p.wantRows("--all", map[string]string{"@a/docs/one": "ok", "@a/docs/two": "ok"})
			p.weft(0, "recrawl --all --delay 0")
			wantEqual(t, "the recrawl's requests, with robots.txt", len(p.requests()), 3)
		})
	}
}

func TestNoLookForASitemap(t *testing.T) {
	for _, c := range [][2]string{{"--max-depth 0"}, {"--sitemaps=false"}, {"--exclude xml"}, {"", "Disallow: /sitemap"}} {
		t.Run(c[0]+c[1], func(t *testing.T) {
			p := newProject(t)
			p.page("@a/", "Home")
			p.serve("@a/robots.txt", 200, "User-agent: *\n"+c[1])
			_, summary := p.weft(0, "crawl @a/ --delay 0 "+c[0])
			wantText(t, summary, "!refused", "!disallowed")
			wantEqual(t, "requests, with robots.txt", len(p.requests()), 2)
			p.wantRows("--all", map[string]string{"@a/": "ok"})
		})
	}
}

func TestALookThatFindsASitemap(t *testing.T) {
	p := newProject(t)
	for _, path := range []string{"", "unlinked", "new"} {
		p.page("@a/docs/"+path, "The page "+path)
	}
	p.serve("@a/sitemap.xml", 301, "", "Location", "/sitemap_index.xml")
	list := "<urlset><url><loc>@a/docs/unlinked</loc></url><url><loc>@a/outside.pdf</loc></url>"
	p.serve("@a/sitemap_index.xml", 200, list)
	_, summary := p.weft(0, "crawl @a/docs/ --delay 0")
	wantText(t, summary, "2 pages", "1, feeds included", "!pending")
	p.wantAsked("@a/docs/", "@a/sitemap.xml", "@a/sitemap_index.xml", "@a/docs/unlinked")
	p.serve("@a/sitemap_index.xml", 200, list+"<url><loc>@a/docs/new</loc></url>")
	p.weft(0, "recrawl --delay 0")
	p.wantAsked("@a/docs/", "@a/sitemap_index.xml", "@a/docs/new")
}

func TestDocumentsOutsideThePrefix(t *testing.T) {
	pdf, err := os.ReadFile("../../shared/extract/testdata/pdf/right-to-left.pdf")
	if err != nil {
		t.Fatal(err)
	}
	p := newProject(t)
	p.page("@a/docs/", "Reports", "/up/a.pdf", "/docs/get", "/up/page.pdf", "/up/draft.pdf", "/up/c.docx", "@b/d.pdf")
	p.serve("@a/docs/get", 302, "", "Location", "/up/b.pdf")
	p.page("@a/up/page.pdf", "A viewer")
	for _, url := range []string{"@a/up/a.pdf", "@a/up/b.pdf"} {
		p.handle(url, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Link", "</up/e.pdf>; rel=alternate; hreflang=fr")
			fmt.Fprintf(w, "%s\n%% %s", pdf, url)
		})
	}
	const flags = " --delay 0 --exclude draft"
	rows := map[string]string{
		"@a/docs/": "ok", "@a/docs/get": "redirect", "@a/up/a.pdf": "ok", "@a/up/b.pdf": "ok", "@a/up/page.pdf": "skipped",
	}
	for _, command := range []string{"crawl @a/docs/", "recrawl --all"} {
		p.weft(0, command+flags)
		p.wantAsked("@a/docs/", "@a/docs/get", "@a/up/a.pdf", "@a/up/b.pdf", "@a/up/page.pdf")
		p.wantRows("--all", rows)
	}
	explanation, _ := p.weft(0, "why @a/up/page.pdf")
	wantText(t, explanation, "scope", "not the document")
	p.weft(0, "crawl @a/docs/ --types html,pdf,office"+flags)
	p.wantAsked("@a/up/c.docx")
	p.weft(0, "crawl @a/docs/ --scope host"+flags)
	p.wantAsked("@a/up/page.pdf", "@a/up/e.pdf")
	wantText(t, p.export("")["@a/up/page.pdf"].Text, "A viewer")
}

func TestNofollowIgnored(t *testing.T) {
	p := newProject(t)
	p.page("@a/", `Home <a rel=nofollow href="/one">One</a>`)
	p.page("@a/one", `One <a rel=nofollow href="/two">Two</a>`)
	p.page("@a/two", "Two")
	p.weft(0, "crawl @a/ --delay 0")
	p.wantAsked("@a/")
	p.weft(0, "crawl @a/ --delay 0 --nofollow ignore")
	p.wantAsked("@a/one", "@a/two")
	p.weft(exitUsage, "crawl @a/ --nofollow never")
}

func TestPagesOfAFeed(t *testing.T) {
	p := newProject(t)
	p.page("@a/story", "A story")
	for i := range 8 {
		p.serve(fmt.Sprint("@a/feed/", i), 200, fmt.Sprintf(`{"items": [], "next_url": "/feed/%d"}`, i+1),
			"Content-Type", "application/feed+json")
	}
	p.serve("@a/feed/8", 200, `{"items": [{"url": "/story"}]}`, "Content-Type", "application/feed+json")
	p.weft(0, "crawl @a/feed/0 --delay 0 --max-depth 1 --scope host")
	p.wantRows("", map[string]string{"@a/story": "ok"})
}
