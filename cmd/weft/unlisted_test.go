package main

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
)

// posts serves some pages that nothing links to, and returns their URLs.
func (p *project) posts(n int) (list []string) {
	for i := range n {
		list = append(list, fmt.Sprint("@a/p", i))
		p.page(list[i], fmt.Sprint("Post ", i))
	}
	return list
}

// listing returns a root element with an entry for each URL, from a format with one verb.
func listing(root, entry string, list ...string) string {
	var text strings.Builder
	for _, url := range list {
		fmt.Fprintf(&text, entry, url)
	}
	return "<" + root + ">" + text.String() + "</" + root + ">"
}

func urlset(list ...string) string { return listing("urlset", "<url><loc>%s</loc></url>", list...) }

func (p *project) serveXML(url, body string) {
	p.serve(url, 200, body, "Content-Type", "application/xml", "ETag", fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE([]byte(body))))
}

// crawlSitemap crawls a site whose robots.txt names @a/map.xml.
func (p *project) crawlSitemap(body string) {
	p.page("@a/", "No links.")
	p.serve("@a/robots.txt", 200, "Sitemap: @a/map.xml")
	p.serveXML("@a/map.xml", body)
	p.weft(0, "crawl @a/ --delay 0")
	p.requests()
}

// wantChecked recrawls, and checks what was asked for beside the seed and the first sitemap.
func (p *project) wantChecked(list ...string) {
	p.t.Helper()
	p.weft(0, "recrawl")
	p.wantAsked(append([]string{"@a/", "@a/map.xml"}, list...)...)
}

func TestAPageThatLeavesTheSitemapIsCheckedOnce(t *testing.T) {
	p := newProject(t)
	posts := p.posts(4)
	p.crawlSitemap(urlset(append(posts, "@b/outside")...))
	p.wantChecked()
	p.serve(posts[0], 404, "")
	p.serveXML("@a/map.xml", urlset(posts[2:]...))
	p.wantChecked(posts[:2]...)
	p.wantRows("--since 1", map[string]string{posts[0]: "gone"})
	p.wantChecked()
	p.serveXML("@a/map.xml", urlset(posts[3], posts[2]))
	p.wantChecked()
}

func TestABrokenSitemapIsNotCompared(t *testing.T) {
	p := newProject(t)
	posts := p.posts(101)
	p.crawlSitemap(urlset(posts...))
	for _, body := range []string{urlset(), strings.TrimSuffix(urlset(posts[:5]...), "</urlset>"), "<html><p>Back soon."} {
		p.serveXML("@a/map.xml", body)
		p.wantChecked()
	}
	p.serve("@a/map.xml", 400, "")
	p.weft(exitIncomplete, "recrawl")
	p.wantAsked("@a/", "@a/map.xml")
	p.serveXML("@a/map.xml", urlset(posts[1:]...))
	p.wantChecked(posts[0])
}

func TestFeedsAndNewsRollOff(t *testing.T) {
	for root, entry := range map[string]string{
		"rss":    "<item><link>%s</link></item>",
		"urlset": "<url><loc>%s</loc><news:news><news:title>Today</news:title></news:news></url>",
	} {
		t.Run(root, func(t *testing.T) {
			p := newProject(t)
			posts := p.posts(3)
			p.crawlSitemap(listing(root, entry, posts[:2]...))
			p.serveXML("@a/map.xml", listing(root, entry, posts[2]))
			p.wantChecked(posts[2])
		})
	}
}

func TestTheSitemapsOfAnIndex(t *testing.T) {
	p := newProject(t)
	posts, maps := p.posts(4), []string{"@a/one.xml", "@a/two.xml", "@a/three.xml"}
	index := func(list []string) string {
		return listing("sitemapindex", "<sitemap><loc>%s</loc></sitemap>", list...)
	}
	p.serveXML(maps[0], urlset(posts[0], posts[1]))
	p.serveXML(maps[1], urlset(posts[2]))
	p.serveXML(maps[2], urlset(posts[3]))
	p.crawlSitemap(index(maps))

	p.serveXML(maps[0], urlset(posts[0]))
	p.serveXML(maps[1], urlset(posts[1], posts[2]))
	p.wantChecked(append(maps, posts[1])...)

	p.serveXML("@a/map.xml", index(maps[:2]))
	p.serve(posts[3], 404, "")
	p.wantChecked(append(maps, posts[3])...)

	p.serve(maps[0], 404, "")
	p.wantChecked(append(maps, posts[0])...)
	p.wantChecked(maps[1:]...)
	p.wantRows("--since 1", map[string]string{posts[3]: "gone"})
}

func TestManyDeletionsAreToldFromAnOutage(t *testing.T) {
	p := newProject(t)
	posts := p.posts(40)
	p.crawlSitemap(urlset(posts...))
	gone := map[string]string{}
	for _, url := range posts[:10] {
		p.serve(url, 404, "")
		gone[url] = "gone"
	}
	p.serveXML("@a/map.xml", urlset(posts[10:]...))
	p.wantChecked(posts[:21]...)
	p.wantRows("--since 1", gone)

	for _, url := range slices.Concat(posts[10:], []string{"@a/"}) {
		p.serve(url, 404, "")
	}
	p.serveXML("@a/map.xml", urlset())
	_, text := p.weft(exitIncomplete, "recrawl")
	wantText(t, text, "outage")
	p.wantRows("--since 1", gone)
}
