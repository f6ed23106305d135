package metadata

import "testing"

func datesOf(m Metadata) string { return m.Published + "|" + m.Modified }

func TestWaysToWriteADate(t *testing.T) {
	for _, c := range [][2]string{
		{"en", "Tuesday, March 5th, 2024 at 9:00"}, {"en", "5th of Mar. 2024"}, {"en", "2024/3/5"}, {"en", "05-Mar-2024"},
		{"en-GB", "05/03/2024"}, {"de", "5. März 2024"}, {"", "05.03.2024"}, {"fr", "le 5 mars 2024"}, {"fr", "05/03/2024"},
		{"es", "5 de marzo de 2024"}, {"pt", "5 de março de 2024"}, {"nl", "5 mrt 2024"}, {"pl", "5 marca 2024"},
		{"cs", "5. 3. 2024"}, {"fi", "5. maaliskuuta 2024"}, {"hu", "2024. március 5."}, {"ru", "5 марта 2024 г."},
		{"el", "5 Μαρτίου 2024"}, {"ja", "2024年3月5日"}, {"zh", "发布时间：2024年03月05日 09:00"}, {"ko", "2024년 3월 5일"},
		{"ko", "입력 2024.03.05. 09:00"}, {"en", "<b>5</b> <b>Mar</b> <b>2024</b>"},
	} {
		check(t, pageURL, datesOf, [][2]string{{`<html lang="` + c[0] + `">` + story + "<p>" + c[1], "2024-03-05|"}})
	}
}

func TestDatesInTheByline(t *testing.T) {
	check(t, pageURL, datesOf, [][2]string{
		{story + `<p>03/25/2024`, "2024-03-25|"},
		{story + `<p>By Ann Reed, 25/03/2024`, "2024-03-25|"},
		{story + `<p>Updated 2 May 2024 · Published 5 March 2024`, "2024-03-05|2024-05-02"},
		{story + `<dl><dt>Last updated<dd>2 May 2024</dl>`, "|2024-05-02"},
		{story + `<p><time datetime=2024-03-05T09:00:00Z>3 days ago</time>`, "2024-03-05T09:00:00Z|"},
		{story + `<p>Joined <time datetime=2011-01-01>2011</time><p>5 March 2024<p>Why?<p>6 March 2024`, "2024-03-05|"},
		{`<title>Oars</title><article><p>5 March 2024<h1>Oars</h1></article>`, "2024-03-05|"},
		{story + prose + `<ul><li id=footer-info-lastmod>This page was last edited on 2 May 2024, at 09:00.</ul>`, "|2024-05-02"},
		{`<meta name=date content=20240301>` + story + `<p>5 March 2024`, "2024-03-01|"},
		{`<meta name=date content=1970-01-01T00:00:00Z>` + story + `<p>5 March 2024`, "2024-03-05|"},
	})
}

func TestNoDate(t *testing.T) {
	var cases [][2]string
	for _, page := range []string{
		story + `<p>3 days ago`,
		story + `<p class=date>Yesterday, 5 March`,
		story + `<p>03/04/2024`,
		`<html lang=en-US>` + story + `<p>03/04/2024`,
		story + `<p>31 February 2024`,
		story + `<p>© 2024 Valley Post`,
		story + `<p>5–7 March 2024`,
		story + `<p class=event-date><time datetime=2024-03-05>5 March 2024</time>`,
		story + `<p>Deadline: 5 March 2024`,
		story + `<p>The lock will be shut from 5 March 2024.`,
		story + `<p>The works were finished by 5 March 2024, as planned.`,
		story + `<h2>1.2.0 — 2024-03-05</h2>`,
		story + "<ul><li>5 March 2024</li>\n<li>4 March 2024</li></ul>",
		story + prose + `<p>5 March 2024`,
		`<header><p class=date>Tuesday 5 March 2024</header>` + story,
		`<div><header><time datetime=2024-03-05>5 March 2024</time></header><div>` + story + `</div></div>`,
		story + `<div><time datetime=2024-03-05></time><h3><a href=/other>The lock is shut</a></h3></div>`,
		story + `<div id=comments><time class=published datetime=2024-03-05>5 March 2024</time></div>`,
		story + prose + `<div itemtype=https://schema.org/Review><meta itemprop=datePublished content=2024-03-05></div>`,
	} {
		cases = append(cases, [2]string{page, "|"})
	}
	check(t, pageURL, datesOf, cases)
}
