package simulation

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// generator makes the page at a path and query.
type generator func(path string, query url.Values) page

// generated returns a web with one site, whose pages are made on demand.
func generated(g generator) *web {
	w := newWeb()
	w.seeds = []string{site + "/"}
	w.pages[site+"/robots.txt"] = page{text: "User-agent: *\n"}
	w.generate = func(address string) (page, bool) {
		u, err := url.Parse(address)
		if err != nil || u.Path == "/llms.txt" || u.Path == "/sitemap.xml" {
			return page{}, false
		}
		return g(u.Path, u.Query()), true
	}
	return w
}

func htmlPage(title, body string, menu ...string) page {
	var nav strings.Builder
	for _, href := range menu {
		fmt.Fprintf(&nav, `<a href="%s">More</a> `, href)
	}
	return page{mime: "text/html; charset=utf-8", text: fmt.Sprintf(
		`<!doctype html><html lang="en"><title>%s</title><nav>%s</nav><main><h1>%[1]s</h1>%[3]s</main>`, title, &nav, body)}
}

func randomFor(seed ...any) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE(fmt.Append(nil, seed...))), 0))
}

// paragraphs returns two paragraphs that depend on the seed.
func paragraphs(seed ...any) string {
	words := strings.Fields("the a tide keel harbour lifts rope past every mast and gull turns under pier fog slowly")
	rng, text := randomFor(seed...), ""
	for range 2 {
		text += "<p>"
		for range 40 {
			text += words[rng.IntN(len(words))] + " "
		}
		text += "again.</p>"
	}
	return text
}

// number returns the last number in s, or 0.
func number(s string) int {
	numbers := strings.FieldsFunc(s, func(c rune) bool { return c < '0' || c > '9' })
	if len(numbers) == 0 {
		return 0
	}
	n, _ := strconv.Atoi(numbers[len(numbers)-1])
	return n
}

func span(from, to int) (list []int) {
	for n := from; n < to; n++ {
		list = append(list, n)
	}
	return list
}

func hrefs(format string, numbers []int) (list []string) {
	for _, n := range numbers {
		list = append(list, fmt.Sprintf(format, n))
	}
	return list
}

func cards(items []int) string {
	text := "<ul>"
	for _, n := range items {
		text += fmt.Sprintf(`<li><a href="/real/%d">Glove %[1]d</a><p>%d pounds</p>`, n, n+5)
	}
	return text + "</ul>"
}

// withReal serves an article at each path under /real/, and leaves the others to g.
func withReal(g generator) generator {
	return func(path string, query url.Values) page {
		if strings.HasPrefix(path, "/real/") {
			return htmlPage(fmt.Sprint("Glove ", number(path)), paragraphs(number(path)))
		}
		return g(path, query)
	}
}

func with(query url.Values, name string, value any) string {
	query = maps.Clone(query)
	query.Set(name, fmt.Sprint(value))
	return "?" + query.Encode()
}

func queryFilters(_ string, query url.Values) page {
	var menu []string
	for _, name := range strings.Fields("colour size brand rope hull rig") {
		menu = append(menu, with(query, name, "red"), with(query, name, "wide"), with(query, name, 3))
	}
	shown := randomFor(query.Encode()).Perm(20)[:max(20-4*len(query), 2)]
	return htmlPage("Gloves", fmt.Sprintf("<p>%d results</p>%s", len(shown), cards(shown)), menu...)
}

func sortOrders(_ string, query url.Values) page {
	size, at := cmp.Or(number(query.Get("size")), 10), number(query.Get("page"))
	items := span(0, 60)
	if order := query.Get("sort") + query.Get("dir"); order != "" {
		items = randomFor(order).Perm(60)
	}
	menu := []string{with(query, "dir", "up"), with(query, "dir", "down"), with(query, "view", "grid"), with(query, "view", "list")}
	for i := range 5 {
		menu = append(menu, with(query, "sort", string(rune('a'+i))), with(query, "size", 5*i+5))
	}
	if (at+1)*size < len(items) {
		menu = append(menu, with(query, "page", at+1))
	}
	return htmlPage("Gloves", cards(items[min(at*size, 60):min((at+1)*size, 60)]), menu...)
}

func pathFilters(path string, _ url.Values) page {
	chosen := strings.Fields(strings.ReplaceAll(path, "/", " "))
	var menu []string
	for _, filter := range strings.Fields("red blue green small large wool leather cheap lined waxed") {
		if !slices.Contains(chosen, filter) {
			menu = append(menu, path+filter+"/")
		}
	}
	shown := hrefs(`<a href="/real/%d">Glove %[1]d</a>`, randomFor(path).Perm(20)[:max(20-4*len(chosen), 2)])
	return htmlPage("Gloves "+strings.Join(chosen, ", "), "<p>"+strings.Join(shown, ", ")+"</p>", menu...)
}

// folderFilters has paths that do not grow, such as /colour-b/size-a/wool-c/rig-a/hull-d/.
func folderFilters(path string, _ url.Values) page {
	chosen := strings.Fields(strings.ReplaceAll(cmp.Or(path[1:], "colour-a size-a wool-a rig-a hull-a"), "/", " "))
	var menu []string
	for i, folder := range chosen {
		for _, value := range "abcde" {
			other := slices.Clone(chosen)
			other[i] = folder[:len(folder)-1] + string(value)
			menu = append(menu, "/"+strings.Join(other, "/")+"/")
		}
	}
	return htmlPage("Gloves", cards(randomFor(path).Perm(20)[:8]), menu...)
}

// sessionPaths gives each visitor a new session, as it does not know one by its path.
func sessionPaths(path string, _ url.Values) page {
	session := fmt.Sprintf("/s/%.6x", sha256.Sum256([]byte(path)))
	n := 0
	if path != "/" {
		n = number(path)
	}
	next := slices.DeleteFunc([]int{0, 1, 2, 3, 2 * n, 2*n + 1}, func(n int) bool { return n >= 60 })
	return htmlPage("Notes", paragraphs(n)+`<img src="/logo.png">`, hrefs(session+"/real/%d", next)...)
}

// dayCalendar has a page for each day and month since the year 1000, which names its date. link makes a day's URL.
func dayCalendar(link func(day time.Time) string, read func(string, url.Values) (time.Time, error)) generator {
	first := time.Date(1999, time.March, 10, 0, 0, 0, 0, time.UTC)
	return func(path string, query url.Values) page {
		day, err := read(path, query)
		if err != nil {
			day = first
		}
		body := fmt.Sprintf("<p>Nothing is planned for %s.</p><p>Made at %s.</p>",
			day.Format("Monday, 2 January 2006"), time.Now().Format(time.DateTime))
		if n := int(day.Sub(first).Hours() / 24); n >= 0 && n < 15 && n%3 == 0 {
			body = cards([]int{n / 3})
		}
		var menu []string
		for _, step := range []int{-365, -30, -7, -3, -2, -1, 1, 2, 3, 7, 30} {
			menu = append(menu, link(day.AddDate(0, 0, step)))
		}
		return htmlPage(day.Format("Diary for Jan 2, 2006"), body, menu...)
	}
}

// monthCalendar has an event in every fifth month for ten years, and a page for each day.
func monthCalendar(path string, _ url.Values) page {
	var month, day int
	if n, _ := fmt.Sscanf(path, "/diary/%d/%d", &month, &day); n == 2 {
		return htmlPage(fmt.Sprintf("Day %d of month %d", day, month), "<p>Nothing is planned for this day.</p>")
	}
	month = cmp.Or(month, 600)
	body := "<p>Nothing is planned.</p>"
	if month >= 600 && month < 720 && month%5 == 0 {
		body = cards([]int{month})
	}
	days := hrefs(fmt.Sprintf("/diary/%d/%%d", month), span(1, 8))
	return htmlPage(fmt.Sprint("Month ", month), body, append(days, hrefs("/diary/%d", []int{month - 1, month + 1})...)...)
}

func pastTheLastPage(_ string, query url.Values) page {
	at := number(query.Get("page"))
	return htmlPage(fmt.Sprint("Gloves, page ", at), cards(span(min(5*at, 30), min(5*at+5, 30))),
		hrefs("/?page=%d", span(at+1, at+10))...)
}

func everyPath(path string, _ url.Values) page {
	return htmlPage("Welcome", paragraphs("front")+"<p>You are at "+path+"</p>", "fares/", "boats/", "piers/", "crew/", "/real/1")
}

func thread(_ string, query url.Values) page {
	at := number(query.Get("page"))
	return htmlPage("Which rope?", paragraphs("first post")+fmt.Sprintf("<p>Me too, on boat %d.</p>", 1000+7*at),
		hrefs("/real?page=%d", span(at+1, min(at+12, 500)))...)
}

func gallery(path string, _ url.Values) page {
	n := number(path)
	return htmlPage("Regatta", fmt.Sprintf(`<img src="/photos/%d.jpg">`, n), hrefs("/real/%d", span(n+1, min(n+10, 200)))...)
}

// manuals has twenty versions of one manual, in each of which one chapter is new.
func manuals(path string, _ url.Values) page {
	var version, chapter int
	switch n, _ := fmt.Sscanf(path, "/v%d/real-%d", &version, &chapter); n {
	case 0:
		return htmlPage("Versions", "", hrefs("/v%d/", span(0, 20))...)
	case 1:
		return htmlPage("Contents", "", hrefs(path+"real-%d", span(0, 12))...)
	}
	text := paragraphs(chapter)
	if version == 19 && chapter == 11 {
		text += paragraphs("news")
	}
	return htmlPage(fmt.Sprint("Version ", version), text, hrefs("real-%d", span(0, 12))...)
}

// translations has the same chapters in six folders, and each chapter links only to the next ten.
func translations(path string, _ url.Values) page {
	if path == "/" {
		return htmlPage("Languages", "", "/en/real-0", "/da/real-0", "/de/real-0", "/es/real-0", "/fr/real-0", "/tr/real-0")
	}
	n := number(path)
	return htmlPage("Manual", paragraphs(n), hrefs("real-%d", span(n+1, min(n+11, 50)))...)
}

// bareNumbers is a catalogue whose items say nothing but the number in their URL.
func bareNumbers(path string, query url.Values) page {
	if path != "/" {
		return htmlPage(fmt.Sprint("Part ", number(path)), "<p>In stock.</p>")
	}
	at := number(query.Get("page"))
	return htmlPage("Parts", cards(span(50*at, 50*at+50)), with(query, "page", min(at+1, 5)))
}

// readings has tables whose every line soon repeats, in other combinations.
func readings(path string, _ url.Values) page {
	n := number(path)
	body := fmt.Sprintf("<p>High: %d</p><p>Low: %d</p><p>Wind: %d</p>", 1000+n%5, 2000+n/5%5, 3000+n/25)
	return htmlPage("Readings", body, hrefs("/real/%d", span(n+1, min(n+10, 200)))...)
}

// scans is a list without text of files without text.
func scans(path string, query url.Values) page {
	if path != "/" {
		return page{mime: "image/gif", text: "GIF89a\x01\x00\x01\x00\x00\x00\x00;" + path}
	}
	at := number(query.Get("page"))
	return htmlPage("Scans", "", append(hrefs("/?page=%d", span(at+1, min(at+10, 100))), fmt.Sprintf("/real/%d.gif", at))...)
}

// mostlyMissing links to 200 pages that are gone before it links to the real ones.
func mostlyMissing(path string, _ url.Values) page {
	switch n := number(path); {
	case path == "/":
		return htmlPage("Stock", "", hrefs("/real/%d", span(0, 201))...)
	case n < 200:
		return page{status: 404}
	default:
		return htmlPage("Stock", paragraphs(n), hrefs("/real/%d", span(n, min(n+3, 220)))...)
	}
}

func urlset(format string, numbers []int) page {
	entries := strings.Join(hrefs("<url><loc>"+site+format+"</loc><priority>1</priority></url>", numbers), "")
	return page{xml: true, text: `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">` + entries + "</urlset>"}
}

// sitemapFirst lists its items in a sitemap. Its archive shows them again, and at its end one that is not listed.
func sitemapFirst(path string, query url.Values) page {
	if path == "/list.xml" {
		return urlset("/real/%d", span(0, 80))
	}
	at := number(query.Get("page"))
	return htmlPage("Archive", fmt.Sprintf(`<p><a href="/real/%d">Glove %[1]d</a></p>`, at), hrefs("/?page=%d", span(at+1, min(at+10, 81)))...)
}
